"""Tries one seed in a sandbox, and turns a failure into a small case."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
from case_text import case_text
from census import rows_of
from comparison import Disagreement, compare, save
from configurations import Configuration, configurations_for
from elements import FLOATS
from model import run_model
from programs import generate
from sandbox import Died
from shrinking import shrink
from source import write_source
from values import UNKNOWN, Unusable


@dataclass
class Summary:
    """Of a program that passed."""

    rows: Counter = field(default_factory=Counter)
    floats: Counter = field(default_factory=Counter)  # how tightly the model pinned down its float results


@dataclass
class Failure:
    configuration: Configuration
    kind: str
    details: str


def _dimensions(program, source):
    return {name: program.dimensions[name] for name in source.dimensions}


def _adapted(configuration, program, source):
    """For a program whose dimensions have shrunk or gone."""
    fixed = {name: program.dimensions[name] for name in configuration.fixed if name in source.dimensions}
    hints = {name: value for name, value in configuration.hints.items() if name in source.dimensions}
    return replace(configuration, fixed=fixed, hints=hints)


def _tightness(program, outcome):
    """Each float result counts as one, shared among its elements."""
    shares = Counter()
    for output in program.outputs:
        if output.type in FLOATS and output.name in outcome.outputs and outcome.outputs[output.name].data.size:
            error = np.broadcast_arrays(*outcome.outputs[output.name])[1]
            exact, unknown = np.mean(error == 0), np.mean(error == UNKNOWN)
            shares.update({"exact": exact, "bounded": 1 - exact - unknown, "unchecked": unknown})
    return shares


# ---- These run inside the sandbox.


def _summarise_if_right(dcg, folder, seed, kind):
    """Otherwise it says what went wrong."""
    sample = generate(seed, kind)
    program, outcome = sample.program, sample.outcome
    source = write_source(program)
    path, rows = save(source, folder), rows_of(sample, source)
    optimisations, dimensions = {}, _dimensions(program, source)
    try:
        for configuration in configurations_for(seed, kind, dimensions):
            optimisations |= compare(dcg, path, program, source, outcome, configuration)
            rows |= {("configurations", name) for name in configuration.names(dimensions)}
    except Disagreement as disagreement:
        return f"{disagreement.kind}: {disagreement.details}"
    summary = Summary(Counter(rows), _tightness(program, outcome))
    summary.rows.update({("optimisations", name): int(count > 0) for name, count in optimisations.items()})
    return summary


def _disagreement(dcg, folder, program, configuration):
    try:
        outcome = run_model(program)
        source = write_source(program)
        compare(dcg, save(source, folder), program, source, outcome, _adapted(configuration, program, source))
    except Unusable:
        return None
    except Disagreement as disagreement:
        return Failure(configuration, disagreement.kind, disagreement.details)
    return None


# ---- These run outside it.


def _failure(sandbox, program, configuration):
    try:
        return sandbox.call(_disagreement, program, configuration)
    except Died as death:
        return Failure(configuration, f"died: {death}", "the process ended")


def try_seed(sandbox, seed, kind):
    """Gives a Summary or a Failure."""
    try:
        first_try = sandbox.call(_summarise_if_right, seed, kind)
    except Died as death:
        first_try = f"died: {death}"
    if isinstance(first_try, Summary):
        return first_try
    program = generate(seed, kind).program
    configurations = configurations_for(seed, kind, _dimensions(program, write_source(program)))
    failures = (_failure(sandbox, program, configuration) for configuration in configurations)
    return next(
        filter(None, failures),
        Failure(configurations[-1], "intermittent", f"it passed on a second try, after {first_try}"),
    )


def report(sandbox, seed, kind, failure, should_shrink):
    """The failing program as a case."""

    def still_fails(candidate):
        found = _failure(sandbox, candidate, failure.configuration)
        return found is not None and found.kind == failure.kind

    program = generate(seed, kind).program
    if should_shrink and failure.kind not in ("intermittent", "died: hang"):
        program = shrink(program, still_fails)
        failure = _failure(sandbox, program, failure.configuration) or failure
    source = write_source(program)
    flags = _adapted(failure.configuration, program, source).flags()
    return case_text(program, source, run_model(program), f"Seed {seed}, {flags}: {failure.kind}\n{failure.details}")
