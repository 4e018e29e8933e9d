"""Statement patterns that call a kernel, which is written for that call."""

from dataclasses import replace

import functions
import statements
import syntax as s
from definitions import definition, redefinition, row_reduction, stencil
from expressions import ARITHMETIC_TYPES, literal
from scope import Scope
from syntax import integer, operation
from targets import assign_new, defining, derived_size, new_tensor, some_tensor


def _kernel_body(inner, pattern_weights, inouts):
    body = []
    for _ in range(inner.dice.randint(1, 2)):
        body += inner.dice.first_that_works(pattern_weights, inner)[1]
    return tuple(body + [statement for inout in inouts for statement in redefinition(inner, inout)])


def _callee_scope(scope, sizes, parameters, leading_size=None):
    own = tuple(size for size in sizes if size != s.ELLIPSIS) or (integer(2),)
    return Scope(
        scope.draft, own, list(parameters), points=scope.points, leading_size=leading_size, nesting=scope.nesting + 1
    )


def _new_results(inner, parameters):
    return tuple([tensor for tensor in inner.tensors if tensor not in parameters][-inner.dice.choice((1, 1, 2)) :])


def _call(scope, kernel, arguments, shapes):
    first = kernel.results[0].type if kernel.results else "bool"
    call = s.KernelCall(first, kernel, tuple(arguments), shapes[0] if shapes else ())
    if len(shapes) == 1 and not kernel.inouts and first in ARITHMETIC_TYPES and scope.dice.chance(0.3):
        return assign_new(scope, operation("max", call, literal(scope, first)), kernel.results[0].is_exact)
    targets = [new_tensor(scope, r.type, shape, r.is_exact) for r, shape in zip(kernel.results, shapes, strict=True)]
    return defining(scope, s.Assign(tuple(targets), call))


def kernel_call(scope):
    dice = scope.dice
    tensors = list(dict.fromkeys(some_tensor(scope) for _ in range(2)))
    if None in tensors:
        return None
    dims = [derived_size(scope, dice.choice(scope.sizes))] if dice.chance(0.3) else []
    sizes = functions.own_sizes(scope, [tensor.shape for tensor in tensors])
    dim_names = [scope.draft.dimension("K", scope.value(size)) for size in dims]
    parameters = [s.Tensor(scope.draft.name("p"), t.type, tuple(map(sizes.get, t.shape)), t.is_exact) for t in tensors]
    inouts = tuple(parameters[:1]) if dice.chance(0.25) else ()
    inner = _callee_scope(scope, [*sizes.values(), *dim_names], parameters)
    body = _kernel_body(inner, statements.patterns_for(inner), inouts)
    results = () if inouts and dice.chance(0.5) else _new_results(inner, parameters)
    if not results and not inouts:
        return None
    keyword = "graph" if dice.chance(0.1) else "kernel"
    generic_type = tensors[0].type if keyword == "kernel" and dice.chance(0.5) else None
    kernel = s.Kernel(keyword, (*parameters, *dim_names), inouts, results, body, generic_type)
    to_caller = {own: size for size, own in sizes.items()} | dict(zip(dim_names, dims, strict=True))
    shapes = [s.substitute(result.shape, to_caller) for result in results]
    return _call(scope, kernel, [*map(scope.read, tensors), *dims], shapes)


def any_rank_kernel_call(scope):
    source = some_tensor(scope, lambda tensor: tensor.shape)
    if source is None:
        return None
    *leading, last = source.shape
    own = scope.draft.dimension("K", scope.value(last))
    parameter = s.Tensor(scope.draft.name("p"), source.type, (s.ELLIPSIS, own), source.is_exact)
    inner = _callee_scope(scope, [own], [parameter], scope.elements(leading))
    body = _kernel_body(inner, {row_reduction: 3, definition: 1, stencil: 1}, ())
    results = _new_results(inner, [parameter])
    if not results:
        return None
    kernel = s.Kernel("kernel", (parameter,), (), results, body, source.type)
    shapes = [(*leading, *s.substitute(result.shape[1:], {own: last})) for result in results]
    return _call(scope, kernel, [scope.read(source)], shapes)


def extern_call(scope):
    source = some_tensor(scope)
    if source is None:
        return None
    sizes = functions.own_sizes(scope, [source.shape])
    parameter = s.Tensor("given", source.type, tuple(map(sizes.get, source.shape)), source.is_exact)
    inouts = (parameter,) * scope.dice.chance(0.4)
    results = (replace(parameter, name="made"),) * scope.dice.chance(0.7)
    kernel = s.Kernel("extern kernel", (parameter,), inouts, results, ())
    return _call(scope, kernel, [scope.read(source)], [source.shape] * len(results))
