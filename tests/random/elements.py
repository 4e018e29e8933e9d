"""The language's element types, and how NumPy holds them."""

import numpy as np

SIGNED = ("i8", "i16", "i32", "i64")
UNSIGNED = ("u8", "u16", "u32", "u64")
INTEGERS = SIGNED + UNSIGNED
FLOATS = ("f16", "bf16", "f32", "f64")
TYPES = ("bool", *INTEGERS, *FLOATS)  # in the order of dcg_type

_WIDENED = {"f16": "f32", "bf16": "f32", "i8": "i32", "i16": "i32", "u8": "i32", "u16": "i32"}

# How an element lies in memory. NumPy has no bf16, so that is held as its bits.
DTYPES = {
    "bool": np.dtype(bool),
    "bf16": np.dtype(np.uint16),
    **{name: np.dtype(f"{name[0]}{int(name[1:]) // 8}") for name in (*INTEGERS, "f16", "f32", "f64")},
}


def widened(element):
    return _WIDENED.get(element, element)


def is_storage(element):
    return element in _WIDENED


def width(element):
    return 8 * DTYPES[element].itemsize


def limits(element):
    """The lowest and the highest value."""
    if element in FLOATS:
        return -np.inf, np.inf
    facts = np.iinfo(DTYPES[element])
    return facts.min, facts.max


def promotes(narrow, wide):
    """Whether an operand of type `narrow` that meets one of type `wide` becomes that."""
    if narrow in INTEGERS and wide in INTEGERS:
        return limits(wide)[0] <= limits(narrow)[0] and limits(narrow)[1] <= limits(wide)[1]
    if narrow in FLOATS and wide in FLOATS:
        return width(narrow) < width(wide)
    return narrow in INTEGERS and wide in FLOATS


def round_to(element, reals):
    """Rounds once, to nearest even. Floats of every type are held as float64."""
    if element != "bf16":
        return np.asarray(reals).astype(DTYPES[element]).astype(np.float64)
    last_place = np.maximum(np.frexp(reals)[1], -125) - 8
    return round_to("f32", np.ldexp(np.rint(np.ldexp(reals, -last_place)), last_place))


def to_memory(element, values):
    if element == "bf16":
        return np.asarray(np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return np.asarray(values).astype(DTYPES[element])


def from_memory(element, stored):
    if element == "bf16":
        stored = np.asarray(stored.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return stored.astype(np.float64) if element in FLOATS else stored
