"""Random expressions of a given type.

One that is asked to be exact holds no float operation whose last bit a compiler may choose. Integers and bools are
always exact, so only exact floats reach a comparison, a conversion to an integer or a subscript.
"""

import math

import functions
import reads
import syntax as s
from data import special_integers
from elements import FLOATS, INTEGERS, TYPES, is_storage, limits, widened, width
from floats import EXACT_FUNCTIONS, MATH_FUNCTIONS
from syntax import converted, integer, offset, operation

ARITHMETIC_TYPES = tuple(element for element in INTEGERS + FLOATS if not is_storage(element))
SHORT_FLOATS = (0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 0.25, -1.5, 3.0, 7.0)  # every float type holds these
OTHER_FLOATS = (0.1, -0.3, 1e-3, 1e4, math.pi, math.inf, -math.inf, math.nan)
SMALL_INTEGERS = (0, 1, 1, 2, 2, 3, 4, 7, 8, 10, 16, 100, -1, -2, -5)

# Operations with their operand counts, and weights.
EXACT_FLOAT_OPERATIONS = {
    **{("+", 2): 8, ("-", 2): 5, ("min", 2): 2, ("max", 2): 3, ("negate", 1): 1, ("abs", 1): 1},
    **{(name, 1): 0.4 for name in (*EXACT_FUNCTIONS, "sqrt")},
}
FLOAT_OPERATIONS = {**EXACT_FLOAT_OPERATIONS, ("*", 2): 12, ("/", 2): 3, ("fma", 3): 1}
INTEGER_OPERATIONS = {
    **{("+", 2): 6, ("-", 2): 4, ("*", 2): 4, ("/", 2): 2, ("%", 2): 2, ("min", 2): 1, ("max", 2): 1},
    **{(op, 2): 1 for op in "&|^"},
    **{(op, 1): 0.5 for op in ("negate", "~", "abs", "sign", "popcount")},
}
BOOL_OPERATIONS = {("&&", 2): 3, ("||", 2): 3, ("!", 1): 2, **{(op, 2): 0.5 for op in ("&", "|", "^", "==", "!=")}}


def literal(scope, element):
    dice = scope.dice
    if element == "bool":
        return s.Literal(element, dice.chance(0.5))
    if element in FLOATS:
        is_short = is_storage(element) or scope.draft.is_tidy or dice.chance(0.75)
        value = dice.choice(SHORT_FLOATS if is_short else OTHER_FLOATS[: 8 if dice.chance(0.3) else 5])
    elif dice.chance(0.1):
        value = dice.choice(special_integers(element))
    else:
        value = dice.choice([number for number in SMALL_INTEGERS if number >= limits(element)[0]])
    return s.Literal(element, value, dice.chance(0.05))


def _as(scope, element, expression):
    return converted(element, expression, scope.dice.chance(0.8))


def _scalar(scope, element, is_exact):
    names = [name for name, is_name_exact in scope.scalars if is_name_exact or (element in FLOATS and not is_exact)]
    return scope.dice.choice(names) if names else None


def _position(scope, element, is_exact):
    names = [index.name for index in scope.numbers()] * 3 + [size for size in scope.sizes if isinstance(size, s.Name)]
    return scope.dice.choice(names) if names else None


def leaf(scope, element, is_exact):
    kinds = {reads.some_read: 10, _scalar: 12, _position: 1, lambda *_: literal(scope, element): 0.3}
    return _as(scope, element, scope.dice.first_that_works(kinds, scope, element, is_exact)[1])


def _operands(scope, element, count, depth, is_exact):
    """One goes deep, and the others are often literals or leaves."""
    dice = scope.dice
    others = [
        literal(scope, element) if dice.chance(0.25) else expression(scope, element, dice.randrange(depth), is_exact)
        for _ in range(count - 1)
    ]
    others.insert(0 if dice.chance(0.75) else len(others), expression(scope, element, depth - 1, is_exact))
    return others


def _positive(operand):
    return operation("+", operation("abs", operand), s.Literal(operand.type, 0.5))


def _within(operand, bound):
    return operation("clamp", operand, s.Literal(operand.type, -bound), s.Literal(operand.type, bound))


def _in_domain(scope, name, operand):
    """Mostly keeps an operand where the function is finite, since a NaN would hide what follows."""
    if scope.dice.chance(0.12):
        return operand
    if name in ("sqrt", "rsqrt", "log", "log2", "log10", "log1p", "pow", "/"):
        return _positive(operand)
    if name in ("asin", "acos"):
        return _within(operand, 0.75)
    return _within(operand, 7.0) if name in ("exp", "exp2", "expm1", "sinh", "cosh") else operand


def _arithmetic(scope, element, depth, is_exact):
    if element in FLOATS:
        choices = EXACT_FLOAT_OPERATIONS if is_exact else FLOAT_OPERATIONS
    else:
        choices = BOOL_OPERATIONS if element == "bool" else INTEGER_OPERATIONS
    op, count = scope.dice.pick(choices)
    operands = _operands(scope, element, count, depth, is_exact or op in EXACT_FUNCTIONS)
    if element in FLOATS and op in ("/", "sqrt") and not isinstance(operands[-1], s.Literal):
        operands[-1] = _in_domain(scope, op, operands[-1])
    return operation(op, *operands)


def _math(scope, element, depth, is_exact):
    name = scope.dice.choice([*MATH_FUNCTIONS, "exp", "exp", "tanh"])
    operands = _operands(scope, element, 2 if name in ("pow", "atan2") else 1, depth, False)
    return operation(name, _in_domain(scope, name, operands[0]), *operands[1:])


def _float_modulo(scope, element, depth, is_exact):
    return operation("%", *_operands(scope, element, 2, depth, True))


def _with_untyped_part(scope, element, depth, is_exact):
    dice = scope.dice
    if element in FLOATS and not is_exact and dice.chance(0.6):
        part = operation(dice.choice("*+"), converted(element, leaf(scope, "i64", True)), literal(scope, element))
    else:
        part = s.Select(element, expression(scope, "bool", 1, True), literal(scope, element), literal(scope, element))
    return operation("+", expression(scope, element, depth - 1, is_exact), part)


def _clamp(scope, element, depth, is_exact):
    bounds = sorted(scope.dice.sample(range(0 if element[0] == "u" else -4, 9), 2))
    return operation("clamp", expression(scope, element, depth - 1, is_exact), *(s.Literal(element, b) for b in bounds))


def _shift(scope, element, depth, is_exact):
    dice = scope.dice
    if dice.chance(0.6):
        count = s.Literal("i32", dice.choice((0, 1, 2, 5, 16, 31, 32, 33, 63, 64, -1)))
    else:
        count = leaf(scope, scope.some_type(INTEGERS), True)
    return operation(dice.choice(("<<", ">>")), expression(scope, element, depth - 1, True), count)


def _comparison(scope, element, depth, is_exact):
    dice, numbers = scope.dice, scope.numbers()
    op = dice.choice(("<", "<=", ">", ">=", "<", ">", "==", "!="))
    if numbers and dice.chance(0.3):
        other = dice.choice([*scope.sizes, *(index.name for index in numbers), integer(dice.randrange(9))])
        return operation(op, offset(dice.choice(numbers).name, dice.choice((0, 0, 1, -2))), other)
    if dice.chance(0.06):
        return operation(dice.choice(("isnan", "isinf")), decisive(scope, scope.some_type(("f32", "f64")), depth - 1))
    compared = scope.some_type(ARITHMETIC_TYPES)
    other = literal(scope, compared) if dice.chance(0.5) else leaf(scope, compared, True)
    return operation(op, decisive(scope, compared, depth - 1), other)


def decisive(scope, element, depth):
    """With tidy data a product or a sum is often exact too. The model refuses the program if it is not."""
    return expression(scope, element, depth, not (scope.draft.is_tidy and scope.dice.chance(0.1)))


def _select(scope, element, depth, is_exact):
    condition = expression(scope, "bool", max(depth - 1, 1), True)
    return s.Select(element, condition, *_operands(scope, element, 2, depth, is_exact))


def _conversion(scope, element, depth, is_exact):
    source = widened(element) if is_storage(element) and scope.dice.chance(0.75) else scope.some_type(TYPES)
    if source == element:
        return None
    return _as(
        scope,
        element,
        expression(scope, source, depth - (source != widened(element)), is_exact or element not in FLOATS),
    )


def _bitcast(scope, element, depth, is_exact):
    source = scope.dice.choice(
        [other for other in INTEGERS + FLOATS if width(other) == width(element) and other != element]
    )
    if source not in FLOATS:
        return s.Bitcast(element, expression(scope, source, depth - 1, True))
    operand = expression(scope, widened(source), depth - 1, True)
    return s.Bitcast(element, converted(source, operation("+", operand, s.Literal(operand.type, 0.0))))


def _reducer_range(scope, size):
    """The scope inside it, and its binder."""
    dice, outer = scope.dice, [index for index in scope.numbers() if index.bound]
    kind = dice.pick({"whole": 12, "triangular": 4 * bool(outer), "window": 2, "data": 3})
    if kind == "window":
        start = dice.randint(-2, 1)
        end = start + dice.choice((3, 3, 2, 5, 0, -1))
        inner, index = scope.with_index(None, end - start)
        return inner, s.Binder(index, integer(end), integer(start))
    if kind == "triangular" and scope.affords([(limit := dice.choice(outer)).bound]):
        inner, index = scope.with_index(limit.bound)
        if dice.chance(0.3):
            return inner, s.Binder(index, limit.bound, limit.name)
        return inner, s.Binder(index, offset(limit.name, dice.choice((0, 1, 1, -1))))
    inner, index = scope.with_index(size)
    if kind == "data":
        start, end = (reads.subscript_inside(scope, offset(size, 1), [], 0) for _ in range(2))
        if end.type == "i64" or dice.chance(0.5):
            end = operation("%", reads.some_integer(scope, 0), offset(size, 1))
        return inner, s.Binder(index, end, converted("i64", start) if end.type == "i64" and dice.chance(0.6) else None)
    return inner, s.Binder(index, size, is_inferred=dice.chance(0.7))


def some_reducer(scope, element, is_exact):
    if element == "bool":
        return scope.dice.choice(("any", "all"))
    may_round = element not in FLOATS or not is_exact
    finds = 8 * (element == "i64")
    return scope.dice.pick(
        {"sum": 8 * may_round, "prod": may_round, "min": 2, "max": 3, "argmin": finds, "argmax": finds}
    )


def reduction(scope, element, binders, make_term, is_exact):
    """`make_term` takes a type, and whether the term must be exact."""
    reducer = some_reducer(scope, element, is_exact)
    if reducer.startswith("arg") and len(binders) == 1:
        return s.Reduce(element, reducer, binders, make_term(scope.some_type(ARITHMETIC_TYPES), True))
    reducer = reducer.removeprefix("arg")
    term = make_term(element, is_exact)
    if reducer == "prod" and element in FLOATS:
        term = operation("+", operation("*", term, s.Literal(element, 1 / 64)), s.Literal(element, 1.0))
    elif reducer == "prod":
        term = operation("|", term, s.Literal(element, 1))  # or the product would soon be 0
    return s.Reduce(element, reducer, binders, term)


def _reduce(scope, element, depth, is_exact):
    inner, binders = scope, []
    for _ in range(scope.dice.choice((1, 1, 1, 1, 2))):
        axes = [size for tensor in scope.visible()[-3:] for size in tensor.shape if size != s.ELLIPSIS]
        sizes = [size for size in (*axes, *scope.sizes) if inner.affords([size])]
        if sizes and inner.affords([integer(5)]) and inner.index_count < 7:
            inner, binder = _reducer_range(inner, scope.dice.choice(sizes))
            binders.append(binder)
    if not binders:
        return None
    return reduction(scope, element, tuple(binders), lambda t, exact: expression(inner, t, depth - 1, exact), is_exact)


def expression(scope, element, depth, is_exact):
    if depth <= 0:
        return leaf(scope, element, is_exact)
    is_number, is_float = element in ARITHMETIC_TYPES, element in ("f32", "f64")
    kinds = {
        _arithmetic: 20 if is_number else 5 * (element == "bool"),
        _math: 6 * (is_float and not is_exact),
        _float_modulo: 0.3 * is_float,
        _with_untyped_part: 0.6 * is_number,
        _clamp: 0.5 * is_number,
        _shift: 2 * (is_number and not is_float),
        _comparison: 16 * (element == "bool"),
        _select: 2.5,
        _conversion: 16 if is_storage(element) else 2,
        _bitcast: 0.3 * (element != "bool"),
        _reduce: 4 * (not is_storage(element)),
        functions.call: 1.2 * (scope.nesting < 2),
    }
    return scope.dice.first_that_works(kinds, scope, element, depth, is_exact)[1]
