"""What the large patterns are written with: sizes that fit a budget, and definitions given as Python functions."""

import math

import syntax as s
from elements import FLOATS, is_storage, widened
from expressions import expression, literal
from syntax import converted, integer, offset, operation
from targets import define, new_tensor

OPERAND_TYPES = {"f32": 12, "f16": 1.5, "bf16": 1.5, "i8": 1.5, "u8": 0.5, "i16": 0.3, "i32": 1, "f64": 0.7}
LITERAL_SHARE = 0.15  # of the sizes
LONG_SHARE = 0.3  # of the programs: one size is far larger than the others
EMPTY_SHARE = 0.004


def size_of(scope, value, literal_share=LITERAL_SHARE):
    return integer(value) if scope.dice.chance(literal_share) else scope.draft.dimension("N", value)


def _awkward(dice, extent):
    """Mostly anything, and otherwise a whole number of vectors or tiles, or next to one."""
    unit = dice.choice((4, 8, 16, 16, 32, 64, 256))
    if extent >= unit and dice.chance(0.4):
        return round(extent / unit) * unit + dice.choice((0, 0, 0, 1, -1))
    return 0 if dice.chance(EMPTY_SHARE) else max(round(extent), 1)


def sizes_for(scope, tensors, scale=1, unit=1, **given):
    """A size for each letter, such that the largest of `tensors`, as in "mk kn mn", has about the draft's budget of
    elements times `scale`. Letters in `given` have those values, and the others are multiples of `unit`."""
    dice, tensors = scope.dice, tensors.split()
    letters = list(dict.fromkeys("".join(tensors)))
    shares = {letter: dice.uniform(0.35, 1) for letter in letters if letter not in given}
    if dice.chance(LONG_SHARE):
        shares[dice.choice(list(shares))] += 1.2
    rooms = (
        math.log(max(scope.draft.elements * scale / math.prod(given.get(letter, 1) for letter in tensor), 2))
        / sum(shares.get(letter, 0) for letter in tensor)
        for tensor in tensors
        if shares.keys() & set(tensor)
    )
    room = min(rooms)
    values = given | {letter: unit * _awkward(dice, math.exp(room * share) / unit) for letter, share in shares.items()}
    return {letter: size_of(scope, values[letter], 0.6 if letter in given else LITERAL_SHARE) for letter in letters}


def batch_sizes(scope):
    """Leading axes, often none."""
    return [size_of(scope, scope.dice.randint(1, 4)) for _ in range(scope.dice.choice((0, 0, 0, 1, 1, 2)))]


def number(element, value):
    return s.Literal(element, float(value) if element in FLOATS else value)


def at(scope, tensor, *subscripts, edge=None):
    return converted(widened(tensor.type), scope.read(tensor, subscripts, edge))


def scaled(factor, index):
    return index if factor == 1 else operation("*", integer(factor), index)


def strided(size, stride):
    """How many of `size` places are a multiple of `stride`."""
    return size if stride == 1 else operation("/", offset(size, stride - 1), integer(stride))


def chained(op, values):
    total = values[0]
    for value in values[1:]:
        total = operation(op, total, value)
    return total


def over(scope, reducer, sizes, make_term):
    """`make_term` takes the scope inside the reducer, and an index for each size."""
    inner, binders = scope.with_shape(sizes)
    term = make_term(inner, *(binder.index for binder in binders))
    return s.Reduce("i64" if reducer.startswith("arg") else term.type, reducer, binders, term)


class Block:
    """Collects the statements of a pattern."""

    def __init__(self, scope):
        self.scope, self.dice, self.statements = scope, scope.dice, []

    def define(self, element, shape, make_value, target=None):
        """`make_value` takes the scope inside the binders, and an index for each size."""
        target = target or new_tensor(self.scope, element, shape, False)
        self.statements += define(
            self.scope, target, lambda inner: make_value(inner, *(index.name for index in inner.indices))
        )
        return target

    def operand(self, element, shape):
        """An input, or a tensor that is cheap to compute from one."""
        source = self.scope.new_input(element, shape)
        if self.dice.chance(0.75):
            return source
        return self.define(element, shape, lambda inner, *indices: touched(inner, at(inner, source, *indices)))

    def shuffled_operand(self, element, shape, share):
        """Gives a function that reads an operand whose last two axes may lie the other way round."""
        order = list(range(len(shape)))
        if self.dice.chance(share):
            order[-2:] = order[:-3:-1]
        tensor = self.operand(element, [shape[axis] for axis in order])
        return lambda scope, *subscripts: at(scope, tensor, *(subscripts[axis] for axis in order))

    def epilogue(self, tensor, narrow_type=None):
        """Now and then, element-wise work on the tensor."""
        if self.dice.chance(0.45):
            return tensor
        element = narrow_type if narrow_type and is_storage(narrow_type) and self.dice.chance(0.5) else tensor.type

        def make_value(inner, *indices):
            value = at(inner, tensor, *indices)
            if indices and self.dice.chance(0.6):
                axes = self.dice.choice((slice(-1, None), slice(-1, None), slice(0, 1), slice(None)))
                other = at(inner, inner.new_input(value.type, tensor.shape[axes]), *indices[axes])
                value = operation(self.dice.choice("++*"), value, other)
            return touched(inner, value)

        return self.define(element, tensor.shape, make_value)


def touched(scope, value):
    """The value after a little element-wise work."""
    element = value.type
    kind = scope.dice.pick({"max": 4, "*": 2, "+": 2, "abs": 1, "tanh": element == "f32", "anything": 1.5})
    if kind in ("abs", "tanh"):
        return operation(kind, value)
    if kind == "anything":
        return operation("+", value, expression(scope, element, 1, element not in FLOATS))
    return operation(kind, value, number(element, 0) if kind == "max" else literal(scope, element))
