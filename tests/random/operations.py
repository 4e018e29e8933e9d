"""The language's operators, built-in functions and conversions, on whole arrays."""

import floats
import numpy as np
from elements import DTYPES, FLOATS, from_memory, limits, round_to, to_memory, widened, width
from values import Unusable, Value, exactly

TESTS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "isnan": np.isnan,
    "isinf": np.isinf,
}


def _shift_count(a, count):
    return (count.astype(np.uint64) % np.uint64(8 * a.dtype.itemsize)).astype(a.dtype)


def _population(a):
    bits = np.unpackbits(np.array(a[..., None], order="C").view(np.uint8), axis=-1)
    return bits.sum(-1).astype(a.dtype)


# NumPy's integers already wrap, round down, and give 0 for a divisor of 0.
INTEGER_OPERATIONS = {
    "negate": np.negative,
    "~": np.invert,
    "!": np.logical_not,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.floor_divide,
    "%": np.remainder,
    "<<": lambda a, count: np.left_shift(a, _shift_count(a, count)),
    ">>": lambda a, count: np.right_shift(a, _shift_count(a, count)),
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "sign": np.sign,
    "popcount": _population,
    "ilog2": lambda a: np.maximum(np.frexp(a)[1] - 1, 0).astype(a.dtype),
}


def apply(op, element, operands, active):
    """`element` is the type of the operands, and `active` tells where the result matters."""
    if op == "clamp":
        value, low, high = operands
        return apply("min", element, (apply("max", element, (value, low), active), high), active)
    if op in TESTS:
        return Value(TESTS[op](*(exactly(operand, active) for operand in operands)))
    if element in FLOATS:
        return floats.apply(op, element, operands)
    return Value(INTEGER_OPERATIONS[op](*(np.asarray(operand.data) for operand in operands)))


def convert(element, source, value, active):
    if element == source:
        return value
    if element in FLOATS and source in FLOATS:
        return floats.settled(widened(element), *floats.monotone(lambda x: round_to(element, x), value))
    data = np.asarray(exactly(value, active))
    if element == "bool":
        return Value(data != 0)
    if element in FLOATS:
        return Value(round_to(element, data.astype(np.longdouble)))
    if source in FLOATS:
        low, high = np.array(limits(element), DTYPES[element]).astype(np.longdouble)
        data = np.clip(np.where(np.isnan(data), 0, data).astype(np.longdouble), low, high)
    return Value(data.astype(DTYPES[element]))


def bitcast(element, source, value, active, are_zeros_known):
    assert width(element) == width(source)
    data = exactly(value, active)
    if source in FLOATS and np.any((np.isnan(data) | ((data == 0) & (not are_zeros_known))) & active):
        raise Unusable("the bits of a NaN or the sign of a zero")
    return Value(from_memory(element, to_memory(source, data).view(DTYPES[element])))
