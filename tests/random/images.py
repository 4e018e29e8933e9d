"""Large patterns on grids: chains of stencils, interleaved channels, stencils in a repeat, and transpositions."""

from dataclasses import replace

import syntax as s
from elements import FLOATS, widened
from formulas import Block, at, chained, number, over, scaled, sizes_for, strided, touched
from reads import EDGES
from syntax import integer, offset, operation

GRID_TYPES = {"f32": 8, "i32": 2, "f16": 0.5, "u8": 1, "i16": 0.5, "f64": 0.5}


def _weighted(dice, value):
    if dice.chance(0.5):
        return value
    weights = (0.25, 0.5, 2, -1) if value.type in FLOATS else (2, 3, 4, 6, -1)
    return operation("*", number(value.type, dice.choice(weights)), value)


def _taps(scope, sources, reaches, read_at):
    """Neighbours added one by one or by a reducer. `read_at` takes a scope, a source, and a step along each axis,
    which is a number or an index, from 0 to that axis's reach."""
    dice, moving = scope.dice, [axis for axis, reach in enumerate(reaches) if reach]
    if moving and dice.chance(0.3) and sum(reaches) <= 4:

        def make_term(inner, *indices):
            steps = dict(zip(moving, indices, strict=True))
            term = read_at(inner, sources[0], [steps.get(axis, 0) for axis in range(len(reaches))])
            if dice.chance(0.5):
                return term
            shape = tuple(integer(reaches[axis] + 1) for axis in moving)
            table = s.Tensor(scope.draft.name("table"), term.type, shape, constant="list")
            return operation("*", s.read(table, indices), term)

        windows = [integer(reaches[axis] + 1) for axis in moving]
        return over(scope, dice.choice(("sum", "sum", "sum", "max")), windows, make_term)
    corners = [[0] * len(reaches), reaches]
    others = [[dice.randint(0, reach) for reach in reaches] for _ in range(dice.randint(0, 3))]
    terms = [_weighted(dice, read_at(scope, dice.choice(sources), steps)) for steps in corners + others]
    return chained(dice.choice(("+", "+", "+", "-", "max")), terms)


def _stepped(index, step, back):
    return offset(index, step - back) if isinstance(step, int) else offset(operation("+", index, step), -back)


def _stage(block, sources, axes, edge, element=None, stride=1, target=None, finish=None):
    """A stencil along `axes` of tensors of one shape. With no edge mode its result is smaller."""
    dice, shape = block.dice, sources[0].shape
    moving = axes if dice.chance(0.55) else [dice.choice(axes)]
    reaches = [dice.choice((2, 2, 2, 1, 4)) * (axis in moving) for axis in range(len(shape))]
    strides = [stride if axis in axes else 1 for axis in range(len(shape))]
    sizes = shape if edge else [offset(size, -reach) for size, reach in zip(shape, reaches, strict=True)]

    def make_value(outer, *indices):
        def read_at(inner, source, steps):
            places = zip(map(scaled, strides, indices), steps, reaches, strict=True)
            subscripts = [_stepped(index, step, reach // 2 if edge else 0) for index, step, reach in places]
            return at(inner, source, *subscripts, edge=edge)

        value = _taps(outer, sources, reaches, read_at)
        return finish(outer, value) if finish else value

    return block.define(element or widened(sources[0].type), list(map(strided, sizes, strides)), make_value, target)


def _enlarged(block, source, axes):
    shape = [operation("*", integer(2), size) if axis in axes else size for axis, size in enumerate(source.shape)]

    def make_value(inner, *indices):
        halved = (operation("/", index, integer(2)) if axis in axes else index for axis, index in enumerate(indices))
        return at(inner, source, *halved)

    return block.define(widened(source.type), shape, make_value)


def _grid(scope, scale):
    """A shape, and the axes along which its stencils reach."""
    kind = scope.dice.pick({"hw": 10, "w": 1, "dhw": 1.5, "chw": 1.5, "hwc": 1.5})
    channels = {"c": scope.dice.randint(2, 4)} if "c" in kind else {}
    shape = list(sizes_for(scope, kind, scale, **channels).values())
    return shape, [axis for axis, letter in enumerate(kind) if letter != "c"]


def stencil_chain(scope):
    block, dice = Block(scope), scope.dice
    shape, axes = _grid(scope, 1)
    stages, usual_edge = [block.operand(dice.pick(GRID_TYPES), shape)], dice.choice((None, None, *EDGES))
    for _ in range(dice.choice((1, 2, 2, 3, 3, 4))):
        latest = stages[-1] if dice.chance(0.8) else dice.choice(stages)
        sources = [latest, *(stage for stage in stages if stage.shape == latest.shape and dice.chance(0.3))]
        edge = usual_edge if dice.chance(0.75) else dice.choice((None, *EDGES))
        finish = touched if dice.chance(0.2) else None
        stride = 2 if dice.chance(0.12) else 1
        stages.append(_stage(block, sources, axes, edge, stride=stride, finish=finish))
        if stride == 2 and dice.chance(0.4):
            stages.append(_enlarged(block, stages[-1], axes))
    block.epilogue(stages[-1], stages[0].type)
    return block.statements


def _narrowed(scope, value):
    """Back to about a byte's range, as filters in integers do."""
    bits = scope.dice.randint(1, 6)
    value = operation(">>", operation("+", value, number("i32", 1 << (bits - 1))), number("i32", bits))
    return operation("clamp", value, number("i32", 0), number("i32", 255)) if scope.dice.chance(0.6) else value


def interleaved_channels(scope):
    block, dice = Block(scope), scope.dice
    count = dice.choice((2, 3, 3, 3, 4))
    height, width, channels = sizes_for(scope, "hwc", c=count).values()
    image = latest = scope.new_input(dice.choice(("u8", "u8", "u8", "i8", "u16", "i16")), [height, width, channels])
    for _ in range(dice.choice((0, 1, 2, 2))):
        element = dice.choice(("i32", "i32", "i16", image.type))
        finish = _narrowed if element == image.type or dice.chance(0.3) else None
        latest = _stage(block, [latest], [0, 1], dice.choice(("clamp", *EDGES)), element, finish=finish)
    kind = dice.pick({"blend": 4, "grey": 1, "planes": 1, "reversed": 1})

    def make_value(inner, *indices):
        if kind == "grey":
            terms = [_weighted(dice, at(inner, latest, *indices, integer(c))) for c in range(count)]
            return _narrowed(inner, chained("+", terms))
        y, x, c = (*indices[1:], indices[0]) if kind == "planes" else indices
        other = operation("-", offset(channels, -1), c) if kind == "reversed" else c
        return _narrowed(
            inner, operation("-", _weighted(dice, at(inner, image, y, x, c)), at(inner, latest, y, x, other))
        )

    shapes = {"grey": [height, width], "planes": [channels, height, width]}
    block.define(image.type, shapes.get(kind, image.shape), make_value)
    return block.statements


def stencil_loop(scope):
    block, dice = Block(scope), scope.dice
    passes = dice.choice((0, 1, 2, 3, 4, 5, 6, 7, 9, 13))
    shape, axes = _grid(scope, 3 / max(passes, 3))
    element, edge = dice.choice(("f32", "f32", "i32")), dice.choice(("clamp", *EDGES))

    def start():
        source = scope.new_input(element, shape)
        return block.define(element, shape, lambda inner, *indices: at(inner, source, *indices))

    def damped(inner, value):
        return operation("*", number("f32", 0.25), value) if element == "f32" else value

    fields = [start() for _ in range(dice.choice((1, 1, 1, 2)))]
    forcing = [scope.new_input(element, shape)] * dice.chance(0.3)
    body = Block(replace(scope, tensors=list(scope.tensors)))
    for field in fields:
        between = [_stage(body, fields, axes, edge)] * 2 if dice.chance(0.2) else []
        _stage(body, between + fields + forcing, axes, edge, target=field, finish=damped)
    count = integer(passes) if dice.chance(0.6) else scope.draft.dimension("N", passes)
    block.statements.append(s.Repeat(s.Name("i64", scope.draft.name("n")), count, tuple(body.statements)))
    for field in fields:
        scope.draft.read_counts[field.name] = 0
    return block.statements


def transposition(scope):
    block, dice = Block(scope), scope.dice
    shape = list(sizes_for(scope, dice.choice(("ab", "ab", "ab", "abc", "abc", "abcd")), 2).values())
    source = block.operand(dice.choice(("f32", "f32", "f32", "u8", "f16", "i16", "i32", "i64", "f64")), shape)
    order = dice.shuffled(range(len(shape)))
    order = order[::-1] if order == sorted(order) else order

    def make_value(inner, *indices):
        return scope.read(source, [indices[order.index(axis)] for axis in range(len(shape))])

    block.epilogue(block.define(source.type, [shape[axis] for axis in order], make_value))
    return block.statements
