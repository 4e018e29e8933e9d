"""Random `fn`s, each written for the place that calls it."""

from dataclasses import replace

import expressions
import syntax as s
from elements import FLOATS
from scope import Scope
from syntax import integer, operation

MOST_PASSES = 5


def own_sizes(scope, shapes):
    """A callee's name for each size in these shapes. Literals stay as they are."""
    sizes = dict.fromkeys(size for shape in shapes for size in shape)
    return {
        size: size if isinstance(size, s.Literal) else scope.draft.dimension("K", scope.value(size)) for size in sizes
    }


def _let(scope, is_exact):
    name = s.Name(scope.some_type(), scope.draft.name("v"))
    is_exact = is_exact or name.type not in FLOATS
    return scope.with_scalars([name], is_exact), s.Let(name, expressions.expression(scope, name.type, 2, is_exact))


def _loop(scope, is_exact):
    dice = scope.dice
    count = integer(dice.randint(0, MOST_PASSES))
    if dice.chance(0.5):
        count = s.offset(operation("%", expressions.leaf(scope, "i64", True), integer(MOST_PASSES + 2)), -1)
    counter = s.Name("i64", scope.draft.name("n"))
    inner, body = scope.costing(MOST_PASSES).with_scalars([counter], True), []
    if dice.chance(0.3):
        inner, let = _let(inner, is_exact)
        body.append(let)
    variables = [pair for pair in scope.scalars if not pair[0].name.startswith("n")]
    for name, is_name_exact in dice.shuffled(variables)[: dice.randint(1, 2)]:
        body.append(s.Let(name, expressions.expression(inner, name.type, dice.randint(1, 2), is_name_exact)))
    if dice.chance(0.15) and inner.affords([integer(MOST_PASSES)]):
        body.append(_loop(inner, is_exact))
    until = expressions.expression(inner, "bool", 1, True) if dice.chance(0.5) else None
    return s.Repeat(counter, count, tuple(body), until)


def _tensor_argument(scope):
    """The parameter for a tensor that the fn may read, and the argument; or nothing."""
    tables = [tensor for tensor in scope.visible() if tensor.shape and s.ELLIPSIS not in tensor.shape]
    if not tables or scope.dice.chance(0.65):
        return (), ()
    table = scope.favourite(tables)
    sizes = own_sizes(scope, [table.shape])
    parameter = s.Tensor(scope.draft.name("p"), table.type, tuple(map(sizes.get, table.shape)), table.is_exact)
    return (parameter,), (scope.read(table),)


def call_with_results(scope, elements, depth, is_exact):
    dice, draft = scope.dice, scope.draft
    types = [elements[0], *(scope.some_type() for _ in range(dice.randint(0, 2)))]
    names = [s.Name(element, draft.name("a")) for element in types]
    exactness = [is_exact or element not in FLOATS or dice.chance(0.3) for element in types]
    arguments = [expressions.expression(scope, t, depth - 1, exact) for t, exact in zip(types, exactness, strict=True)]
    tables, table_arguments = _tensor_argument(scope)
    sizes = tuple(size for table in tables for size in table.shape) or (integer(3),)
    inner = Scope(draft, sizes, list(tables), points=scope.points, nesting=scope.nesting + 1)
    inner, body = replace(inner, scalars=tuple(zip(names, exactness, strict=True))), []
    if dice.chance(0.4):
        inner, let = _let(inner, is_exact)
        body.append(let)
    if dice.chance(0.45) and inner.affords([integer(MOST_PASSES)]):
        body.append(_loop(inner, is_exact))
    results = tuple(expressions.expression(inner, t, dice.randint(1, 2), is_exact or t not in FLOATS) for t in elements)
    function = s.Function((*names, *tables), tuple(body), results, elements[0] if dice.chance(0.25) else None)
    return s.FunctionCall(elements[0], function, (*arguments, *table_arguments))


def call(scope, element, depth, is_exact):
    return call_with_results(scope, [element], depth, is_exact)
