"""Large patterns along one long axis: reducers, scans and updates."""

import math

import syntax as s
from configurations import USUALLY_HUGE
from elements import FLOATS, widened
from expressions import literal
from formulas import OPERAND_TYPES, Block, at, batch_sizes, chained, number, over, sizes_for
from syntax import integer, operation


def along_rows(block, reducer, tensor):
    def make_value(outer, *row):
        return over(outer, reducer, tensor.shape[-1:], lambda inner, j: at(inner, tensor, *row, j))

    return block.define("i64" if reducer.startswith("arg") else widened(tensor.type), tensor.shape[:-1], make_value)


def with_row_value(block, op, tensor, row_values, function=None):
    def make_value(inner, *indices):
        value = operation(op, at(inner, tensor, *indices), at(inner, row_values, *indices[:-1]))
        return operation(function, value) if function else value

    return block.define(widened(tensor.type), tensor.shape, make_value)


def _long_shape(scope, scale=1):
    """Few long rows, many short ones, or anything between."""
    dice = scope.dice
    letters = dice.choice(("n", "mn", "mn", "mn", "lmn"))
    few = {dice.choice(letters): dice.randint(1, 9)} if letters[1:] and dice.chance(0.5) else {}
    return list(sizes_for(scope, letters, scale, **few).values())


def normalised_rows(scope):
    block, dice = Block(scope), scope.dice
    source = block.operand(dice.choice(("f32", "f32", "f32", "f16", "bf16")), _long_shape(scope))
    if dice.chance(0.5):
        spread = with_row_value(block, "-", source, along_rows(block, "max", source), "exp")
        totals = along_rows(block, "sum", spread)
        if dice.chance(0.25):
            return block.statements
    else:
        spread = with_row_value(block, "-", source, along_rows(block, dice.choice(("sum", "min")), source))
        squares = block.define("f32", source.shape, lambda inner, *i: chained("*", [at(inner, spread, *i)] * 2))
        totals = along_rows(block, "sum", squares)
    block.epilogue(with_row_value(block, "/", spread, totals), source.type)
    return block.statements


def _masked(block, source):
    """With -inf from the start of each row, or to its end."""
    op, cut = block.dice.choice(("<", ">=")), integer(block.dice.randint(0, block.scope.value(source.shape[-1])))

    def make_value(inner, *indices):
        value = at(inner, source, *indices)
        return s.Select(value.type, operation(op, indices[-1], cut), number(value.type, -math.inf), value)

    return block.define(widened(source.type), source.shape, make_value)


def huge_softmax(scope):
    block, dice, batch = Block(scope), scope.dice, batch_sizes(scope)
    length = scope.draft.dimension(USUALLY_HUGE, scope.draft.elements // scope.elements(batch))
    source = block.operand(dice.choice(("f32", "f32", "f32", "f16", "bf16", "f64")), [*batch, length])
    scores = _masked(block, source) if dice.chance(0.4) else source
    top = along_rows(block, "max", scores)
    if dice.chance(0.6):
        weights = with_row_value(block, "-", scores, top, "exp")
        block.epilogue(with_row_value(block, "/", weights, along_rows(block, "sum", weights)), source.type)
        return block.statements

    def log_of_total(outer, *row):
        def make_term(inner, j):
            return operation("exp", operation("-", at(inner, scores, *row, j), at(inner, top, *row)))

        return operation("+", at(outer, top, *row), operation("log", over(outer, "sum", [length], make_term)))

    block.define(top.type, batch, log_of_total)
    return block.statements


def sibling_reducers(scope):
    block, dice, shape = Block(scope), scope.dice, _long_shape(scope)
    source = scope.new_input(dice.pick(OPERAND_TYPES), shape)
    axes = dice.sample(range(len(shape)), dice.choice((1, 1, 1, len(shape))))
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    reducers = ("sum", "sum", "sum", "min", "max", *(("argmin", "argmax") if len(axes) == 1 else ()))
    for reducer in dice.choices(reducers, k=dice.randint(1, 3)):

        def make_value(outer, *kept_indices, reducer=reducer):
            def make_term(inner, *indices):
                by_axis = dict(zip(kept + axes, kept_indices + indices, strict=True))
                term = at(inner, source, *(by_axis[axis] for axis in range(len(shape))))
                return operation("*", term, term) if reducer == "sum" and dice.chance(0.4) else term

            return over(outer, reducer, [shape[axis] for axis in axes], make_term)

        element = "i64" if reducer.startswith("arg") else widened(source.type)
        block.define(element, [shape[axis] for axis in kept], make_value)
    return block.statements


def long_scan(scope):
    block, dice, shape = Block(scope), scope.dice, _long_shape(scope)
    source = block.operand(dice.choice(("f32", "f32", "f32", "i32", "i32", "i64", "u8", "u32", "f16", "f64")), shape)
    element, axis = widened(source.type), dice.choice((-1, -1, 0))
    kind = dice.pick({"+": 5, "max": 1, "min": 1, "decay": 2, "gated": 2})

    def make_value(inner, *indices):
        state = previous = s.Name(element, scope.draft.name("s"))
        if kind in ("decay", "gated"):
            factor = number(element, dice.choice((0.5, -0.75, 0.96875) if element in FLOATS else (3, 31)))
            if kind == "gated":
                is_open = scope.read(inner.new_input("bool", shape), indices)
                factor = s.Select(element, is_open, number(element, 1), factor)
            previous = operation("*", *dice.shuffled([factor, state]))
        step = operation(kind if previous is state else "+", *dice.shuffled([previous, at(inner, source, *indices)]))
        return s.Scan(element, indices[axis], (state,), (literal(scope, element),), (step,))

    block.epilogue(block.define(element, shape, make_value), source.type)
    return block.statements


def _bin_count(dice):
    return {"k": dice.choice((1, 2, 7, 16, 100, 256, 1000))} if dice.chance(0.8) else {}


def colliding_update(scope):
    block, dice = Block(scope), scope.dice
    element = dice.choice(("f32", "f32", "f32", "i32", "i32", "i32", "u32", "i64", "f16", "u8", "f64"))
    has_columns = dice.chance(0.4)
    size = sizes_for(scope, "nd kd" if has_columns else "n k", **_bin_count(dice))
    columns = [size["d"]] if has_columns else []
    shape = [size["k"], *columns]
    is_fresh = dice.chance(0.7)
    bins = block.define(element, shape, lambda *_: number(element, 0)) if is_fresh else scope.new_input(element, shape)
    inner, binders = scope.with_shape([size["n"], *columns])
    n, *d = (binder.index for binder in binders)
    if dice.chance(0.8):
        keys = s.Tensor(scope.draft.name("x"), dice.choice(("i32", "i64", "u8")), (size["n"],), limit=size["k"])
        place = s.read(keys, [n])
    else:
        place = operation("%", operation("/", n, integer(dice.choice((1, 7, 100)))), size["k"])
    op = dice.choice(("+=", "+=", "+=", "min=", "max="))
    value = number(element, 1)
    if op != "+=" or dice.chance(0.7):
        value = scope.read(scope.new_input(element, [size["n"], *columns]), [n, *d])
    where = scope.read(scope.new_input("bool", [size["n"]]), [n]) if dice.chance(0.25) else None
    block.statements.append(s.Update(binders, s.read(bins, [place, *d]), op, value, where))
    block.epilogue(bins)
    return block.statements
