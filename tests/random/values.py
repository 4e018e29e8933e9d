"""What the model computes with: arrays that know how far a correct compiler may stray from them."""

from typing import NamedTuple

import numpy as np
from elements import DTYPES, FLOATS, round_to

UNKNOWN = np.inf  # as an error bound: any value is right, NaN too


class Unusable(Exception):
    """The language does not pin this program's results down, or it costs too much to evaluate."""


class Value(NamedTuple):
    """An integer's error is 0. That of an infinity or a NaN is 0 or UNKNOWN. A zero may have either sign."""

    data: np.ndarray
    error: np.ndarray | float = 0.0

    @property
    def is_exact(self):
        return not np.any(self.error)

    def moved(self, move):
        """The result of a function that only rearranges elements."""
        if self.is_exact:
            return Value(move(self.data))
        return Value(*map(move, np.broadcast_arrays(self.data, self.error)))

    def spread(self, shape):
        return self.moved(lambda array: np.broadcast_to(array, shape))


def value_of(element, numbers):
    if element in FLOATS:
        return Value(round_to(element, np.asarray(numbers, np.float64)))
    return Value(np.asarray(numbers, DTYPES[element]))


def select(condition, a, b):
    error = 0.0 if a.is_exact and b.is_exact else np.where(condition, a.error, b.error)
    return Value(np.where(condition, a.data, b.data), error)


def exactly(value, active):
    """The data of a value that is about to decide something, where a last bit could change everything."""
    if not value.is_exact and np.any((value.error != 0) & active):
        raise Unusable("an inexact float decides")
    return value.data
