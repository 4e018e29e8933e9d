"""What a statement defines: its shape, its name, and its place in the scope."""

import syntax as s
from elements import FLOATS
from expressions import expression
from syntax import converted, integer, offset, operation


def derived_size(scope, size):
    other = scope.dice.choice(scope.sizes)
    derived = scope.dice.choice(
        (
            *(offset(size, amount) for amount in (-1, -2, 1, 2)),
            operation("/", size, integer(2)),
            operation("*", integer(2), size),
            operation(">>", size, integer(1)),
            operation("%", size, integer(5)),
            operation("ilog2", size),
            *(operation(op, size, other) for op in ("+", "min", "max")),
        )
    )
    return derived if scope.value(derived) >= 0 else size


def some_shape(scope):
    """Mostly that of a recent tensor, or one made from it."""
    dice, shaped = scope.dice, [tensor for tensor in scope.visible() if tensor.shape]
    if shaped and dice.chance(0.8):
        shape = [size for size in scope.favourite(shaped).shape if size != s.ELLIPSIS]
    else:
        shape = dice.choices(scope.sizes, k=dice.choice((0, 1, 1, 2, 2, 2, 3, 4)))
    change = dice.pick({"none": 12, "permute": 1.5, "drop": 2, "add": 1.5, "derive": 1.5}) if shape else "none"
    if change == "permute":
        shape = dice.shuffled(shape)
    elif change == "drop":
        shape.pop(dice.randrange(len(shape)))
    elif change == "add" and len(shape) < 4:
        shape.insert(dice.randint(0, len(shape)), dice.choice(scope.sizes))
    elif change == "derive":
        axis = dice.randrange(len(shape))
        shape[axis] = derived_size(scope, shape[axis])
    leading = () if scope.leading_size is None else (s.ELLIPSIS,)
    while shape and not scope.affords([*leading, *shape]):
        shape.pop(dice.randrange(len(shape)))
    return (*leading, *shape)


def new_tensor(scope, element, shape, is_exact=None):
    is_exact = scope.dice.chance(0.2) if is_exact is None else is_exact
    return s.Tensor(scope.draft.name("t"), element, tuple(shape), is_exact or element not in FLOATS)


def some_tensor(scope, is_wanted=lambda tensor: True):
    tensors = [tensor for tensor in scope.visible() if scope.affords(tensor.shape) and is_wanted(tensor)]
    return scope.favourite(tensors) if tensors else None


def some_depth(scope):
    return scope.dice.choice((1, 1, 2, 2, 2, 3))


def define(scope, target, make_value=None):
    """`make_value` takes the scope inside the binders."""
    inner, binders = scope.with_shape(target.shape)
    value = make_value(inner) if make_value else expression(inner, target.type, some_depth(scope), target.is_exact)
    return defining(scope, s.Define(target, binders, converted(target.type, value)))


def defining(scope, statement):
    for target in s.targets_of(statement):
        if target in scope.tensors:
            scope.tensors.remove(target)
        if target not in (scope.inputs or ()):
            scope.tensors.append(target)
        scope.draft.read_counts[target.name] = 0
    return [statement]


def assign_new(scope, value, is_exact):
    return defining(scope, s.Assign((new_tensor(scope, value.type, s.shape_of(value), is_exact),), value))
