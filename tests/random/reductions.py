"""Reducers and updates: many terms into one element, in any grouping."""

import floats
import numpy as np
from elements import DTYPES, FLOATS, limits, round_to
from values import UNKNOWN, Unusable, Value, exactly, select, value_of

# Multiples of one of these add exactly in any order, until their total outgrows the significand.
QUANTA = (1.0, 2.0**-4, 2.0**-10)
SPARE_ROUNDINGS = 4  # for a factor that is moved out of a sum


class Rows:
    """Gathers terms along the first axis."""

    @staticmethod
    def fold(function, terms, identity):
        return function.reduce(terms, axis=0, initial=identity, dtype=terms.dtype)


class Prefixes:
    """Gathers, for each place along the first axis, the terms up to it."""

    @staticmethod
    def fold(function, terms, identity):
        return function.accumulate(terms, axis=0, dtype=terms.dtype)


class Bins:
    """Gathers each term into the element at its position."""

    def __init__(self, positions, size):
        self.positions, self.size = positions, size

    def fold(self, function, terms, identity):
        totals = np.full(self.size, identity, terms.dtype)
        function.at(totals, self.positions, terms)
        return totals


def _sum_floats(element, terms, groups):
    data, errors = np.broadcast_arrays(*terms)
    is_finite = np.isfinite(data)
    total = groups.fold(np.add, data, 0)
    carried = groups.fold(np.add, errors, 0)
    mass = groups.fold(np.add, np.where(is_finite, np.abs(data), 0), 0) + carried
    count = groups.fold(np.add, np.ones(data.shape), 0)
    error = carried + (count + SPARE_ROUNDINGS) * floats.last_place(element, mass)
    facts = floats.FORMATS[element]
    is_exact = ~groups.fold(np.logical_and, is_finite, True) & (mass < float(facts.max) / 2)
    for quantum in QUANTA:
        are_multiples = groups.fold(np.logical_and, np.rint(data / quantum) * quantum == data, True)
        is_exact |= are_multiples & (carried == 0) & (mass <= quantum / float(facts.eps))
        if np.all(is_exact | (carried != 0)):
            break
    error = np.where(is_exact, 0, np.where(mass < float(facts.max) / 2, error, UNKNOWN))
    return floats.settled(element, round_to(element, total), error)


def _multiply_floats(element, terms, groups):
    data, errors = np.broadcast_arrays(*terms)
    product = groups.fold(np.multiply, data, 1)
    largest = groups.fold(np.multiply, np.abs(data) + errors, 1)
    error = largest - np.abs(product) + (len(data) + 1) * floats.last_place(element, largest)
    # Some grouping might overflow or underflow on the way.
    rise = groups.fold(np.multiply, np.maximum(np.abs(data) + errors, 1), 1)
    fall = groups.fold(np.multiply, np.where(data == 0, 1, np.minimum(np.abs(data), 1)), 1)
    facts = floats.FORMATS[element]
    is_safe = (rise < float(facts.max) / 2) & (fall > 2 * float(facts.smallest_normal))
    return floats.settled(element, round_to(element, product), np.where(is_safe, error, UNKNOWN))


def _identity(reducer, element):
    if reducer in ("min", "max"):
        return limits(element)[reducer == "min"]
    return {"sum": 0, "prod": 1, "any": False, "all": True}[reducer]


FUNCTIONS = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "any": np.logical_or,
    "all": np.logical_and,
}


def _combine(reducer, element, terms, groups):
    if element in FLOATS and reducer in ("sum", "prod"):
        return (_sum_floats if reducer == "sum" else _multiply_floats)(element, terms, groups)
    data = groups.fold(FUNCTIONS[reducer], terms.data, _identity(reducer, element))
    if terms.is_exact:
        return Value(data)
    return floats.settled(element, data, groups.fold(np.maximum, np.broadcast_arrays(*terms)[1], 0))


def reduce(reducer, element, terms, in_range):
    """Along the first axis, of the terms that are `in_range`."""
    if not in_range.all():
        terms = select(in_range, terms, value_of(element, _identity(reducer, element)))
    return _combine(reducer, element, terms, Rows)


def running(reducer, element, terms):
    return _combine(reducer, element, terms, Prefixes)


def find_extreme(reducer, element, terms, in_range, active):
    """The first position of the extreme, or -1. The terms in range come before the others."""
    if len(in_range) == 0:
        return np.full(in_range.shape[1:], -1)
    neutral = value_of(element, _identity(reducer.removeprefix("arg"), element))
    data = np.where(in_range, exactly(terms, active), neutral.data)
    return np.where(in_range[0], getattr(np, reducer)(data, axis=0), -1)


def _overwrite(element, old, positions, terms):
    """Where values collide any may stay, so the bound spans them all."""
    data, errors = (np.array(array) for array in np.broadcast_arrays(*old))
    data[positions] = terms.data
    kept = data[positions]
    agrees = (kept == terms.data) | ((kept != kept) & (terms.data != terms.data))
    if element not in FLOATS:
        if not agrees.all():
            raise Unusable("integers collide")
        return Value(data)
    gaps = np.abs(kept - terms.data)
    errors[positions] = 0
    np.maximum.at(errors, positions, np.where(agrees, 0, np.where(np.isnan(gaps), UNKNOWN, gaps * 1.01)) + terms.error)
    return Value(data, errors)


def update(op, element, old, positions, terms):
    """All are flat, and of the widened type `element`."""
    if op == "=":
        return _overwrite(element, old, positions, terms)
    size = len(old.data)
    pairs = zip(np.broadcast_arrays(*old), np.broadcast_arrays(*terms), strict=True)
    data, errors = (np.concatenate(pair) for pair in pairs)
    assert element in FLOATS or data.dtype == DTYPES[element]
    bins = Bins(np.concatenate([np.arange(size), positions]), size)
    new = _combine({"+=": "sum", "min=": "min", "max=": "max"}[op], element, Value(data, errors), bins)
    return select(np.bincount(positions, minlength=size) > 0, new, old)
