"""Statement patterns in index notation, in the shapes that an optimiser looks for."""

from dataclasses import replace

import reads
import syntax as s
from elements import FLOATS, widened
from expressions import ARITHMETIC_TYPES, expression, leaf, literal, reduction
from scans import MOST_SCAN_STEPS
from syntax import converted, operation
from targets import define, defining, new_tensor, some_shape, some_tensor


def _aligned(scope, tensor, element=None):
    return converted(element or widened(tensor.type), reads.plain_read(scope, tensor, plainness=1))


def _indices(scope):
    return [index.name for index in scope.indices]


def _joined(scope, a, b):
    """Exact where both are, unless they are floats."""
    ops = ("&&", "||", "^") if a.type == "bool" else ("+", "-", "-", "*", "max")
    return operation(scope.dice.choice(ops), a, converted(a.type, b))


def definition(scope):
    return define(scope, new_tensor(scope, scope.some_type(), some_shape(scope)))


def siblings(scope):
    shape = some_shape(scope)
    apart = [replace(scope, tensors=list(scope.tensors)) for _ in range(2)]
    statements = [define(inner, new_tensor(scope, scope.some_type(), shape))[0] for inner in apart]
    return [defining(scope, statement)[0] for statement in statements]


def _reduce_axes(scope, source, axes):
    element = "i64" if source.is_exact and source.type != "bool" and scope.dice.chance(0.2) else widened(source.type)
    kept = [axis for axis in range(len(source.shape)) if axis not in axes]
    target = new_tensor(
        scope, element, [source.shape[axis] for axis in kept], source.is_exact and scope.dice.chance(0.2)
    )

    def make_value(outer):
        inner, binders = outer.with_shape([source.shape[axis] for axis in axes])
        by_axis = dict(zip(kept + axes, _indices(inner), strict=True))
        subscripts = [by_axis[axis] for axis in range(len(source.shape))]

        def make_term(term_type, is_exact):
            term = converted(term_type, scope.read(source, subscripts))
            return term if is_exact or scope.dice.chance(0.5) else _joined(scope, term, leaf(inner, term_type, False))

        return reduction(scope, element, binders, make_term, target.is_exact)

    return define(scope, target, make_value), kept


def row_reduction(scope):
    """One or two reductions of a tensor's rows, along any axes, and then their use in each row."""
    dice = scope.dice
    source = some_tensor(scope, lambda tensor: set(tensor.shape) - {s.ELLIPSIS})
    if source is None:
        return None
    rank = len(source.shape)
    free = [axis for axis in range(rank) if source.shape[axis] != s.ELLIPSIS]
    axes = free[-1:] if dice.chance(0.55) else dice.sample(free, min(len(free), dice.choice((1, 1, 2))))
    statements = []
    for _ in range(dice.choice((1, 1, 2))):
        reduced, kept = _reduce_axes(scope, source, axes)
        statements += reduced
    if dice.chance(0.2):
        return statements

    def make_value(inner):
        indices = _indices(inner)
        value = converted(widened(source.type), scope.read(source, indices))
        for statement in statements:
            value = _joined(scope, value, scope.read(statement.target, [indices[axis] for axis in kept]))
        return value

    return statements + define(scope, new_tensor(scope, widened(source.type), source.shape, False), make_value)


def contraction(scope):
    left = some_tensor(scope, lambda tensor: tensor.shape and tensor.type != "bool")
    if left is None or scope.inputs is None:
        return None
    shape = list(left.shape)
    depth, columns = shape.pop(scope.dice.choice((-1, -1, 0))), scope.dice.choice(scope.sizes)
    if not scope.affords([*left.shape, columns]):
        return None
    right = scope.new_input(left.type, scope.dice.shuffled([depth, columns]))

    def make_value(outer):
        inner, binders = outer.with_shape([depth])
        product = operation("*", _aligned(inner, left), _aligned(inner, right))
        return s.Reduce(product.type, "sum", binders, product)

    return define(scope, new_tensor(scope, widened(left.type), (*shape, columns), False), make_value)


def stencil(scope):
    source = some_tensor(scope, lambda tensor: set(tensor.shape) - {s.ELLIPSIS})
    if source is None:
        return None
    element = widened(source.type)
    is_in_place = (not source.is_exact or element not in FLOATS) and scope.dice.chance(0.3)

    def make_value(inner):
        value = _aligned(inner, source)
        for _ in range(scope.dice.randint(1, 2)):
            neighbour = reads.edge_read(inner, source) if scope.dice.chance(0.7) else reads.plain_read(inner, source, 0)
            value = _joined(scope, value, neighbour)
        return value

    return define(scope, source if is_in_place else new_tensor(scope, element, source.shape, False), make_value)


def redefinition(scope, target=None):
    """The new value reads the old one, often at other positions."""
    target = target or some_tensor(scope)
    if target is None:
        return None
    element = widened(target.type)

    def make_value(inner):
        old = converted(element, reads.element_of(inner, target))
        other = expression(inner, element, scope.dice.randint(0, 1), target.is_exact)
        return operation("-", old, other) if target.is_exact and element in FLOATS else _joined(scope, old, other)

    return define(scope, target, make_value)


def combination(scope, tensors, target=None):
    """Reads each of the tensors, so that what it defines depends on them all."""
    element = widened((target or tensors[0]).type)

    def make_value(inner):
        value = converted(element, reads.plain_read(inner, tensors[0]))
        for tensor in tensors[1:]:
            value = _joined(scope, value, reads.plain_read(inner, tensor))
        return value

    return define(scope, target or new_tensor(scope, element, tensors[0].shape, False), make_value)


def scan(scope):
    dice, shape = scope.dice, some_shape(scope)
    axes = [axis for axis, size in enumerate(shape) if size != s.ELLIPSIS and scope.value(size) <= MOST_SCAN_STEPS]
    if not axes:
        return None
    target, axis = new_tensor(scope, scope.some_type(ARITHMETIC_TYPES), shape, False), dice.choice(axes)

    def make_value(inner):
        along = inner.indices[axis]
        states = [s.Name(target.type, scope.draft.name("s")) for _ in range(dice.choice((1, 1, 1, 2)))]
        across = replace(inner, indices=tuple(index for index in inner.indices if index != along))
        initial = [
            literal(scope, target.type) if dice.chance(0.6) else leaf(across, target.type, False) for _ in states
        ]
        stepping = inner.with_scalars(states, target.is_exact)
        previous = states[-1] if dice.chance(0.7) else operation("*", states[-1], literal(scope, target.type))
        term = expression(stepping if dice.chance(0.3) else inner, target.type, dice.randint(0, 1), False)
        steps = [operation(dice.choice(("+", "+", "-", "max", "min")), previous, term), *states[:-1]]
        return s.Scan(target.type, along.name, tuple(states), tuple(initial), tuple(steps))

    return define(scope, target, make_value)
