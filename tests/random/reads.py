"""Reads that stay inside their tensors, for every kind of reason that a compiler may or may not see."""

from dataclasses import replace

import expressions
import syntax as s
from elements import FLOATS, INTEGERS
from syntax import integer, offset, operation

EDGES = ("zero", "clamp", "wrap", "mirror")
SUBSCRIPT_TYPES = tuple(element for element in INTEGERS if element != "u64")  # those that may meet a size
MOST_INDIRECTIONS = 2


def last_of(size):
    return integer(size.value - 1) if isinstance(size, s.Literal) else offset(size, -1)


def _index_for(scope, size, taken):
    """An index with this very extent, if possible one that is not yet taken."""
    matching = [index.name for index in scope.counters + scope.indices if index.bound == size]
    free = [name for name in matching if name not in taken] or matching
    return scope.dice.choice(free) if free else None


def some_integer(scope, depth):
    if scope.indirections >= MOST_INDIRECTIONS:
        return integer(scope.dice.randint(-2, 5))
    scope = replace(scope, broadcast_shape=None, indirections=scope.indirections + 1)
    return s.converted("i64", expressions.expression(scope, scope.some_type(SUBSCRIPT_TYPES), depth, True))


def _any_position(scope, size, taken):
    """Near the tensor, but on either side of its ends."""
    dice, numbers = scope.dice, scope.numbers()
    if not numbers or dice.chance(0.15):
        return some_integer(scope, 0)
    index = _index_for(scope, size, taken) or dice.choice(numbers).name
    taken.append(index)
    others = [other.name for other in numbers if other.name != index]
    if others and dice.chance(0.3):
        index = operation(dice.choice("++-"), index, others[-1])
    elif dice.chance(0.15):
        index = operation("*", integer(dice.choice((2, 3, -1))), index)
    return offset(index, dice.choice((-1, -1, 1, 1, -2, 2, 0, -9, 17)))


def _permuted(scope, size, taken):
    index, dice = _index_for(scope, size, taken), scope.dice
    if index is None:
        return None
    taken.append(index)
    return dice.choice(
        (
            operation("-", last_of(size), index),
            operation("%", offset(index, dice.choice((1, -1, 5))), size),
            operation("%", operation("*", index, integer(dice.choice((3, 1000003)))), size),
            operation("/", index, integer(dice.choice((2, 3)))),
            operation("min", offset(index, 1), last_of(size)),
            operation("max", offset(index, -1), integer(0)),
        )
    )


def _affine(scope, size, taken):
    """Inside only because of the sizes that this run has."""
    dice, room, subscript = scope.dice, scope.value(size) - 1, None
    for index in dice.shuffled([index for index in scope.numbers() if index.bound])[:2]:
        stride = dice.choice((1, 1, 1, 2))
        reach = stride * max(scope.value(index.bound) - 1, 0)
        if reach <= room:
            room -= reach
            term = index.name if stride == 1 else operation("*", integer(stride), index.name)
            subscript = operation("+", subscript, term) if subscript else term
    return subscript and offset(subscript, min(room, dice.choice((0, 0, 1, 2))))


def _fixed(scope, size, taken):
    return scope.dice.choice((integer(0), last_of(size), operation("/", size, integer(2))))


def _gathered(scope, size, taken):
    if scope.inputs is None:
        return None
    indices = [index for index in scope.indices if index.bound and scope.dice.chance(0.7)][-2:]
    table = scope.new_input(scope.some_type(INTEGERS), [index.bound for index in indices], limit=size)
    scope.inputs.remove(table)  # so that nothing redefines it
    return s.read(table, [index.name for index in indices])


def _computed(scope, size, taken):
    position = some_integer(scope, scope.dice.choice((0, 0, 1)))
    if scope.dice.chance(0.5):
        return operation("%", position, size)
    return operation("clamp", position, integer(0), last_of(size))


def subscript_inside(scope, size, taken, plainness=0.82):
    """None where the axis is empty and no index has its extent."""
    index = _index_for(scope, size, taken)
    if index and (index == s.ELLIPSIS or scope.value(size) == 0 or scope.dice.chance(plainness)):
        taken.append(index)
        return index
    if scope.value(size) == 0:
        return None
    kinds = {_permuted: 4, _affine: 4, _fixed: 1.5, _gathered: 1.5, _computed: 1}
    return scope.dice.first_that_works(kinds, scope, size, taken)[1]


def guarded_subscripts(scope, shape):
    """Subscripts that may be outside, and the condition under which they are not."""
    taken, subscripts, conditions = [], [], []
    risky = scope.dice.randrange(shape[0] == s.ELLIPSIS, len(shape))
    for axis, size in enumerate(shape):
        subscript = None if axis == risky else subscript_inside(scope, size, taken)
        if subscript is None:
            subscript = _any_position(scope, size, taken)
            conditions += [operation(">=", subscript, integer(0)), operation("<", subscript, size)]
        subscripts.append(subscript)
    guard = conditions[0]
    for condition in conditions[1:]:
        guard = operation("&&", guard, condition)
    return subscripts, guard


def edge_read(scope, tensor):
    is_empty = any(scope.value(size) == 0 for size in tensor.shape)
    taken, subscripts = [], []
    for size in tensor.shape:
        index = _index_for(scope, size, taken)
        is_plain = index and (index == s.ELLIPSIS or (len(tensor.shape) > 1 and scope.dice.chance(0.4)))
        subscripts.append(index if is_plain else _any_position(scope, size, taken))
        taken.append(index)
    return scope.read(tensor, subscripts, "zero" if is_empty else scope.dice.choice(EDGES))


def _guarded_read(scope, tensor):
    subscripts, guard = guarded_subscripts(scope, tensor.shape)
    element = scope.read(tensor, subscripts)
    if tensor.type == "bool":
        return (
            operation("&&", guard, element)
            if scope.dice.chance(0.5)
            else operation("||", operation("!", guard), element)
        )
    other = expressions.literal(scope, tensor.type)
    if scope.dice.chance(0.7):
        return s.Select(tensor.type, guard, element, other)
    return s.Select(tensor.type, operation("!", guard), other, element)


def plain_read(scope, tensor, plainness=0.82):
    taken = []
    subscripts = [subscript_inside(scope, size, taken, plainness) for size in tensor.shape]
    return edge_read(scope, tensor) if None in subscripts else scope.read(tensor, subscripts)


def element_of(scope, tensor):
    if tensor.shape in ((), (s.ELLIPSIS,)):
        return plain_read(scope, tensor)
    return scope.dice.pick({plain_read: 10, edge_read: 1.5, _guarded_read: 1})(scope, tensor)


def _broadcasts(shape, into):
    return len(shape) <= len(into) and all(a in (b, integer(1)) for a, b in zip(shape[::-1], into[::-1], strict=False))


def part_of(scope, tensor):
    """As much of the tensor as broadcasts into the assignment's shape: all, a sub-tensor or an element."""
    rank = len(tensor.shape)
    dropped = next(count for count in range(rank + 1) if _broadcasts(tensor.shape[count:], scope.broadcast_shape))
    inner = replace(scope, broadcast_shape=None)
    subscripts = [subscript_inside(inner, size, []) for size in tensor.shape[:dropped]]
    if None in subscripts or (dropped == rank and rank):
        return element_of(inner, tensor)
    return scope.read(tensor, subscripts)


def _new_constant(scope, element):
    literal_sizes = [i.bound for i in scope.indices if isinstance(i.bound, s.Literal) and 0 < i.bound.value < 10]
    shape = tuple(literal_sizes[-2:]) or (integer(scope.dice.choice((1, 3, 4, 7))),)
    is_listed = element == "bf16" or scope.dice.chance(0.6)
    return s.Tensor(scope.draft.name("table"), element, shape, constant="list" if is_listed else "load")


def _new_input(scope, element, is_exact):
    dice = scope.dice
    if scope.broadcast_shape is not None:
        shape = scope.broadcast_shape[dice.choice((0, 0, 1, 1, 2)) :]
        return scope.new_input(element, [integer(1) if dice.chance(0.15) else size for size in shape], is_exact)
    shape = [index.bound for index in scope.indices if index.bound and dice.chance(0.8)][-3:]
    if len(shape) > 1 and dice.chance(0.25):
        shape = dice.shuffled(shape)
    if dice.chance(0.12) and scope.elements([*shape, size := dice.choice(scope.sizes)]) < 50_000:
        shape.insert(dice.randint(0, len(shape)), size)
    return scope.new_input(element, shape, is_exact)


def some_read(scope, element, is_exact):
    """Of any type. It is exact if that is asked for, or if an `element` could not be made of it otherwise."""
    dice = scope.dice
    usable = [tensor for tensor in scope.visible() if tensor.is_exact or (element in FLOATS and not is_exact)]
    bounds = {index.bound for index in scope.indices}.union(scope.broadcast_shape or ())
    aligned = [tensor for tensor in usable if bounds.issuperset(tensor.shape)]
    if dice.chance(0.015):
        tensor = _new_constant(scope, element)
    elif scope.inputs is not None and dice.chance(0.12 if aligned else 0.6 if usable else 1):
        tensor = _new_input(scope, element, is_exact)
    elif usable:
        tensor = scope.favourite(aligned if aligned and dice.chance(0.88) else usable)
    else:
        return None
    return element_of(scope, tensor) if scope.broadcast_shape is None else part_of(scope, tensor)
