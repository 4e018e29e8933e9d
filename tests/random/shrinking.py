"""Makes a failing program smaller, one step at a time, for as long as it fails in the same way."""

from dataclasses import replace

import syntax as s

SMALLER_SIZES = (1, 2, 3, 5, 9, 17, 33, 65, 129, 1025)
PERIODS = (1, 3, 7, 61)

# The fields that hold lists of statements, and those that must stay as they are: a shape has to match its other uses.
BLOCKS = {(s.Repeat, "body"), (s.Kernel, "body"), (s.Function, "body")}
KEPT = {
    (s.Define, "binders"),
    (s.Binder, "index"),
    (s.Let, "name"),
    (s.Repeat, "counter"),
    (s.Scan, "along"),
    (s.Scan, "states"),
    (s.Function, "parameters"),
    (s.Kernel, "parameters"),
    (s.Reshape, "shape"),
    (s.KernelCall, "shape"),
    (s.KernelCall, "arguments"),
    (s.Require, "condition"),
}
OPTIONAL = {
    (s.Update, "where"),
    (s.Repeat, "until"),
    (s.Read, "edge"),
    (s.Kernel, "generic_type"),
    (s.Function, "generic_type"),
}


def _simpler_expressions(expression):
    if isinstance(expression, s.Literal | s.Name | s.Scan | s.KernelCall):
        return
    yield s.Literal(expression.type, 1)
    for part in list(s.walk(expression, (s.Function, s.Kernel, s.Tensor)))[1:]:
        if isinstance(part, s.Expression) and not isinstance(part, s.Literal):
            if part.type == expression.type:
                yield part
            elif isinstance(part, s.Read) and not (isinstance(expression, s.Convert) and expression.operand is part):
                yield s.Convert(expression.type, part)


def _shorter_blocks(statements):
    for place, statement in enumerate(statements):
        yield statements[:place] + statements[place + 1 :]
        if isinstance(statement, s.Repeat):
            once = s.substitute(statement.body, {statement.counter: s.integer(0)})
            yield statements[:place] + once + statements[place + 1 :]


def _variants(tree, is_replaceable=True):
    """The tree with one part made simpler."""
    if type(tree) is tuple:
        for place, item in enumerate(tree):
            yield from ((*tree[:place], variant, *tree[place + 1 :]) for variant in _variants(item))
        return
    if isinstance(tree, s.Tensor):
        return
    if isinstance(tree, s.Expression) and is_replaceable:
        yield from _simpler_expressions(tree)
    for name in s.field_names(type(tree)):
        place, part = (type(tree), name), getattr(tree, name)
        if place in BLOCKS:
            yield from (replace(tree, **{name: block}) for block in _shorter_blocks(part))
        if place in OPTIONAL and part:
            yield replace(tree, **{name: None})
        if place not in KEPT:
            must_keep_its_kind = place == (s.Update, "element") or (
                isinstance(tree, s.Assign) and len(tree.targets) != 1
            )
            yield from (replace(tree, **{name: variant}) for variant in _variants(part, not must_keep_its_kind))


def _fewer_statements(program):
    """A tensor whose definition goes becomes an input."""
    for place in range(1, len(program.body)):
        if targets := s.targets_of(program.body[place - 1]):
            yield replace(program, body=program.body[:place], outputs=targets)
    if len(program.outputs) > 1:
        yield from (
            replace(program, outputs=tuple(o for o in program.outputs if o != gone)) for gone in program.outputs
        )
    yield from (replace(program, body=body) for body in _shorter_blocks(program.body))


def _simpler_statements(program):
    yield from (replace(program, body=body) for body in _variants(program.body))


def _smaller_sizes(program):
    for name, value in program.dimensions.items():
        yield from (replace(program, dimensions=program.dimensions | {name: n}) for n in SMALLER_SIZES if n < value)


def _plainer_surroundings(program):
    if program.imports:
        yield replace(program, imports=False)
    if program.const_dimensions:
        yield replace(program, const_dimensions=frozenset())
    if program.flavour != "tidy":
        yield replace(program, flavour="tidy")
    yield from (replace(program, period=period) for period in PERIODS if period < (program.period or float("inf")))


def _exhaust(program, steps, still_fails):
    """After a step that works it goes on from the same place in the list, as those before it have just failed."""
    tried = 0
    while True:
        candidates = list(steps(program))[tried:]
        place = next((place for place, candidate in enumerate(candidates) if still_fails(candidate)), None)
        if place is None:
            return program
        program, tried = candidates[place], tried + place


def shrink(program, still_fails):
    while True:
        before = program
        for steps in (_fewer_statements, _smaller_sizes, _simpler_statements, _plainer_surroundings):
            program = _exhaust(program, steps, still_fails)
        if program is before:
            return program
