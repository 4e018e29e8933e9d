"""The model's scans."""

import floats
import model
import numpy as np
import reductions
import shortcuts
import syntax as s
from elements import FLOATS
from values import Unusable, Value, value_of

SHORTCUT_STEPS = 40  # a shorter scan is taken step by step, which bounds it more tightly
MOST_SCAN_STEPS = 300  # that are taken one by one


def _allowing_for_regrouping(element, state, largest):
    """The steps of a scan with one state may be regrouped, and so round at other magnitudes."""
    is_tidy = (state.error == 0) & (state.data * 16 == np.rint(state.data * 16)) & (largest < 2**16)
    rounding = np.where(is_tidy | ~np.isfinite(state.data), 0, 2 * floats.last_place(element, largest))
    return floats.settled(element, state.data, state.error + rounding)


def _split_step(scan):
    """The operator, the state's factor or None, and the term, of a step such as `a * state + term`; or None."""
    state, step = scan.states[0], scan.steps[0]
    if len(scan.states) == 1 and getattr(step, "op", None) in ("+", "min", "max"):
        for previous, term in (step.operands, step.operands[::-1]):
            factors = previous.operands if step.op == "+" and getattr(previous, "op", None) == "*" else (previous,)
            others = [factor for factor in factors if factor != state]
            if len(others) == len(factors) - 1 and state not in s.walk((term, *others)):
                return step.op, others[0] if others else None, term
    return None


def _long_scan(frame, binder, scan, initial):
    """`frame` is inside the other binders. The steps lie along the first axis."""
    op, factor, term = _split_step(scan)
    inner = model.bind_sizes(frame, [binder])

    def after(first, expression):
        first = frame.in_arithmetic(scan.type, first).spread((1, *frame.grid))
        rest = frame.in_arithmetic(scan.type, model.evaluate(inner, expression)).spread(inner.grid)
        pairs = zip(np.broadcast_arrays(*first), np.broadcast_arrays(*rest), strict=True)
        return Value(*map(np.concatenate, pairs))

    if factor is None:
        states = reductions.running("sum" if op == "+" else op, scan.type, after(initial, term))
    else:
        states = shortcuts.linear_recurrence(scan.type, after(value_of(scan.type, 0), factor), after(initial, term))
    return states and frame.in_arithmetic(scan.type, states.moved(lambda array: array[1:]))


def run_scan(frame, binders, scan, shape):
    axis = [binder.index for binder in binders].index(scan.along)
    if 0 in shape:
        return value_of(scan.type, np.zeros(shape))
    frame = model.bind_sizes(frame, binders[:axis] + binders[axis + 1 :])
    states = [model.evaluate(frame, initial) for initial in scan.initial]
    if shape[axis] > SHORTCUT_STEPS and _split_step(scan) and (rows := _long_scan(frame, binders[axis], scan, *states)):
        return rows.moved(lambda array: np.moveaxis(array, 0, axis))
    if shape[axis] > MOST_SCAN_STEPS:
        raise Unusable("too many steps")
    may_round = scan.type in FLOATS and len(states) == 1 and getattr(scan.steps[0], "op", None) not in ("min", "max")
    rows, largest = [], 0.0
    for position in range(shape[axis]):
        inner = frame.naming((scan.along, *scan.states), (value_of("i64", position), *states))
        states = [model.evaluate(inner, step) for step in scan.steps]
        if may_round:
            largest = np.fmax(largest, np.abs(states[0].data))
            states = [_allowing_for_regrouping(scan.type, states[0], largest)]
        rows.append(np.broadcast_arrays(*states[0].spread(frame.grid)))
    return Value(*(np.stack(parts, axis) for parts in zip(*rows, strict=True)))
