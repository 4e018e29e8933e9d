"""A whole random program from a seed."""

from dataclasses import dataclass, replace

import reads
import statements
import syntax as s
from data import FLAVOURS
from elements import TYPES
from model import Outcome, run_model
from scope import Dice, Draft, Scope
from syntax import integer, offset, operation
from targets import new_tensor, some_shape
from values import Unusable

TINY_SIZES = (1, 1, 2, 2, 3, 3, 4, 5, 6, 7)
VECTOR_SIZES = tuple(width + step for width in (8, 16, 32, 64) for step in (-1, 0, 1))
PRIMES = (11, 13, 37, 67, 101, 131, 257)
LARGE_SIZES = (511, 1023, 1024, 1025, 2049, 3001, 4099, 9001, 33001, 70001)  # past chains, tiles and one thread's share

TYPE_WEIGHTS = {**dict.fromkeys(TYPES, 1), "f32": 9, "i32": 3, "f64": 1.5}
FAULT_SHARE = 0.05
DEAD_SHARE = 0.12  # of the tensors that nothing reads

PATTERN_NAMES = (*(pattern.__name__ for pattern in statements.PATTERNS), "duplicate", "dead statement", "planted fault")


@dataclass
class Sample:
    program: s.Program
    outcome: Outcome
    patterns: set


def _size(draft):
    dice = draft.dice
    value = dice.choice(dice.pick({(0,): 1.2, TINY_SIZES: 10, VECTOR_SIZES: 10, PRIMES: 4, LARGE_SIZES: 3}))
    return integer(value) if dice.chance(0.15) else draft.dimension("N", value)


def _first_scope(dice, flavour):
    palette = [dice.pick(TYPE_WEIGHTS)] * 3 + [dice.pick(TYPE_WEIGHTS)]
    draft = Draft(dice, palette, flavour == "tidy")
    return Scope(draft, tuple(_size(draft) for _ in range(dice.choice((1, 2, 2, 3, 3)))), [], [])


def _fault(scope):
    """A statement whose result needs an element that is not there."""
    dice, vectors = scope.dice, [tensor for tensor in scope.visible() if len(tensor.shape) == 1]
    source = scope.favourite(vectors) if vectors else scope.new_input(scope.some_type(), [dice.choice(scope.sizes)])
    size = source.shape[0]
    inner, binders = scope.with_shape([size])
    index = binders[0].index
    outside = dice.choice((size, integer(-1), integer(2**31 - 1), integer(2**32), integer(-(2**63))))
    lone_place = operation("==", index, integer(dice.randrange(max(scope.value(size), 1))))
    gathered = s.converted("i64", reads.subscript_inside(inner, size, [], 0))
    subscript = dice.choice(
        (
            offset(index, dice.choice((1, -1))),
            s.Select("i64", lone_place, outside, index),
            s.Select("i64", lone_place, outside, gathered),
            operation("%", offset(index, 1), offset(size, 1)),
        )
    )
    element = scope.read(source, [subscript])
    if dice.chance(0.25):
        return s.Update(binders, element, "=", s.Literal(source.type, 1))
    if dice.chance(0.3):
        element = s.Select(source.type, operation(">=", subscript, integer(0)), element, s.Literal(source.type, 1))
    return s.Define(new_tensor(scope, source.type, [size], source.is_exact), binders, element)


def _outputs(scope, body):
    """Mostly what nothing else reads, and now and then a tensor that is also read."""
    dice, outputs = scope.dice, []
    changed = {target for item in s.walk(body) for target in s.targets_of(item)}
    changed |= {
        item.arguments[0].tensor for item in s.walk(body) if isinstance(item, s.KernelCall) and item.kernel.inouts
    }
    for tensor in scope.visible():
        is_read = scope.draft.read_counts[tensor.name] > 0
        if tensor in scope.inputs:
            is_output = dice.chance(0.8 if tensor in changed else 0.02)
        else:
            is_output = dice.chance(0.15 if is_read else 1 - DEAD_SHARE)
            if not is_read and not is_output:
                scope.draft.patterns.add("dead statement")
        if is_output:
            outputs.append(tensor)
    return outputs or scope.visible()[-1:]


def _draft_program(dice):
    flavour = dice.pick(dict(zip(FLAVOURS, (4, 4, 1.5), strict=True)))
    scope = _first_scope(dice, flavour)
    draft, body = scope.draft, []
    dimensions = list(draft.dimensions)
    scope.new_input(scope.some_type(), some_shape(scope) or some_shape(scope) or scope.sizes[:1])
    for _ in range(dice.choice((1, 2, 2, 3, 3, 4, 5))):
        body += statements.some_statements(scope)
        if isinstance(body[-1], s.Define) and dice.chance(0.08):
            body += statements.duplicate(scope, body[-1])
            draft.patterns.add("duplicate")
    outputs = _outputs(scope, tuple(body))
    fault = _fault(scope) if dice.chance(FAULT_SHARE) else None
    if fault:
        body.append(fault)
        outputs += s.targets_of(fault)
    program = s.Program(
        dimensions={name: draft.dimensions[name] for name in dimensions},
        const_dimensions=frozenset(name for name in dimensions if dice.chance(0.05)),
        body=tuple(body),
        outputs=tuple(dict.fromkeys(outputs)),
        seed=dice.getrandbits(32),
        flavour=flavour,
    )
    return replace(program, imports=dice.chance(0.15), fault=fault), draft.patterns


def generate(seed):
    """Drafts programs until the model accepts one."""
    dice = Dice(seed)
    while True:
        program, patterns = _draft_program(dice)
        try:
            outcome = run_model(program)
        except Unusable:
            continue
        return Sample(program, outcome, patterns | ({"planted fault"} if outcome.left_tensor else set()))
