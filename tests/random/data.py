"""The contents of a program's inputs and constants, which follow from its seed and their names."""

import math
import zlib

import numpy as np
from elements import DTYPES, FLOATS, INTEGERS, limits
from values import Unusable, value_of

# "tidy" floats add and multiply exactly, so that one wrong term in thousands shows. "extreme" data are sprinkled with
# the values at which arithmetic has its special cases.
FLAVOURS = ("tidy", "rough", "extreme")
SPECIAL_FLOATS = (np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-40, 3e38, -3e9, 2.0**31, 2.0**63, 65520.0, 255.5, -0.5, 6e-8)
SPECIAL_SHARE = 0.08


def special_integers(element):
    low, high = limits(element)
    return [number for number in (low, low + 1, -1, 0, 1, 31, 32, 64, high // 2 + 1, high) if low <= number <= high]


def _sprinkled(random, numbers, specials):
    specials = np.array(specials, numbers.dtype)
    return np.where(random.random(len(numbers)) < SPECIAL_SHARE, random.choice(specials, len(numbers)), numbers)


def _floats(random, flavour, count):
    if flavour == "tidy":
        return random.integers(-12, 13, count) / random.choice((1, 2, 4))
    numbers = random.standard_normal(count) * random.choice((0.3, 1, 1, 10))
    return _sprinkled(random, numbers, SPECIAL_FLOATS) if flavour == "extreme" else numbers


def _integers(random, flavour, element, count):
    low, high = limits(element)
    if flavour == "tidy" or random.random() < 0.5:
        low, high = max(low, -20), 40
    numbers = random.integers(low, high, count, DTYPES[element], endpoint=True)
    return _sprinkled(random, numbers, special_integers(element)) if flavour == "extreme" else numbers


def contents(program, tensor, shape, limit=None):
    """With a `limit`, they are subscripts below it."""
    random = np.random.default_rng([program.seed, zlib.crc32(tensor.name.encode())])
    count = min(math.prod(shape), program.period or math.inf)
    if limit is not None:
        if limit < 1 and count > 0:
            raise Unusable("no subscript is inside")
        numbers = random.integers(0, max(1, min(limit, limits(tensor.type)[1] + 1)), count)
    elif tensor.type in FLOATS:
        numbers = _floats(random, program.flavour, count)
    elif tensor.type in INTEGERS:
        numbers = _integers(random, program.flavour, tensor.type, count)
    else:
        numbers = random.random(count) < random.choice((0.05, 0.5, 0.5, 0.95))
    return value_of(tensor.type, np.resize(numbers, shape))


def constant_contents(program, tensor):
    return contents(program, tensor, [size.value for size in tensor.shape])
