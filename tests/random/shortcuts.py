"""Contractions and scans that are too large for the model to take term by term, with bounds for any grouping.

Each gives None where a float is not finite, or might not stay so.
"""

import math

import floats
import numpy as np
from elements import FLOATS, round_to
from reductions import SPARE_ROUNDINGS
from values import Value

QUANTA = (1.0, 2.0**-2, 2.0**-4, 2.0**-8)


def _multiplier(left_shape, right_shape, summed):
    """A function that multiplies arrays of these shapes and adds along the first `summed` axes, as one matmul."""
    free = range(summed, len(left_shape))
    rows = [axis for axis in free if right_shape[axis] == 1]
    columns = [axis for axis in free if left_shape[axis] == 1 and axis not in rows]
    batch = [axis for axis in free if axis not in rows + columns]
    shape = np.broadcast_shapes(left_shape, right_shape)

    def stacked(array, own_shape, own, unused):
        array = np.broadcast_to(array, (*shape[:summed], *own_shape[summed:]))
        groups = (batch, own, range(summed))
        extents = [math.prod(shape[axis] for axis in group) for group in groups]
        return array.transpose([*batch, *own, *range(summed), *unused]).reshape(extents)

    def multiply(left, right):
        product = stacked(left, left_shape, rows, columns) @ stacked(right, right_shape, columns, rows).swapaxes(1, 2)
        order = batch + rows + columns
        return product.reshape([shape[axis] for axis in order]).transpose(np.argsort(order).astype(int))

    return multiply


def _quantum(value):
    """The largest step that all the elements are multiples of, or 0."""
    fitting = (step for step in QUANTA if np.array_equal(np.rint(value.data / step) * step, value.data))
    return next(fitting, 0) if value.is_exact else 0


def _is_moderate(element, *arrays):
    return all(np.max(np.abs(array), initial=0) < math.sqrt(floats.FORMATS[element].max) for array in arrays)


def sum_of_products(element, left, right, grid, summed):
    """Along the first `summed` axes of the grid."""

    def shape_of(value):
        own = np.broadcast_shapes(np.shape(value.data), np.shape(value.error), (1,) * len(grid))
        return (*grid[:summed], *own[summed:])

    multiply = _multiplier(shape_of(left), shape_of(right), summed)
    if element not in FLOATS:
        return Value(multiply(left.data, right.data))
    left_most, right_most = np.abs(left.data) + left.error, np.abs(right.data) + right.error
    mass = multiply(left_most, right_most)
    if not _is_moderate(element, left_most, right_most, mass):
        return None
    data = round_to(element, multiply(left.data, right.data))
    if mass.max() <= _quantum(left) * _quantum(right) / float(floats.FORMATS[element].eps):
        return Value(data)
    error = (math.prod(grid[:summed]) + SPARE_ROUNDINGS) * floats.last_place(element, mass)
    if not left.is_exact:
        error += multiply(left.error, right_most)
    if not right.is_exact:
        error += multiply(np.abs(left.data), right.error)
    return Value(data, error)


def _recur(factors, terms):
    """Each state is its factor times the one before, plus its term. Every pass doubles the steps taken in."""
    factors, states, reach = np.array(factors), np.array(terms), 1
    while reach < len(states):
        states[reach:] += factors[reach:] * states[:-reach]
        factors[reach:] *= factors[:-reach].copy()
        reach *= 2
    return states


def linear_recurrence(element, factors, terms):
    """Along the first axis. The first term is the initial state."""
    if element not in FLOATS:
        return Value(_recur(factors.data, terms.data))
    if not factors.is_exact or not np.abs(factors.data).max() <= 1 or not _is_moderate(element, *terms):
        return None
    mass = _recur(np.abs(factors.data), np.abs(terms.data) + terms.error)
    roundings = 2 * np.arange(len(mass)).reshape(-1, *[1] * (mass.ndim - 1)) + SPARE_ROUNDINGS
    error = roundings * floats.last_place(element, mass)
    if not terms.is_exact:
        error += _recur(np.abs(factors.data), np.broadcast_to(terms.error, mass.shape))
    return Value(round_to(element, _recur(factors.data, terms.data)), error)
