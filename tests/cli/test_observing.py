"""--trace, and what the programs show of profiles, metrics, telemetry, debug mode and cross-checking."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

INPUTS = "--in x=x.npy --in gain=gain.npy"
CHECKING = "--set compute.enable_production_debugging=true"
STEPS = """graph steps(x: f32[N, C]) -> (y: f32[N, C]) {
    shifted = x - 1
    y = sqrt(shifted)
}
"""


def events_of(path):
    return json.loads(Path(path).read_text())["traceEvents"]


def errors_of(shell, command):
    done = shell.run(command)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.parametrize("command", ["dcg run", "dcg bench", "dcg-run"])
def test_a_trace_has_one_run_with_its_dispatches_inside(shell, command):
    name = 'a "b\\.dcg'
    Path(name).write_text(STEPS)
    shell.succeeds(f"dcg compile '{name}' -O0 --cpu native -o m.dcgx")
    shell.succeeds(f"{command} m.dcgx --in x=x.npy --trace t.json --set prefetch.preset=off")
    first, second, run = events_of("t.json")
    assert [(event["cat"], event["name"], event["args"]) for event in (first, second, run)] == [
        ("dispatch", "shifted", dict(source=f"{name}:2")),
        ("dispatch", "y", dict(source=f"{name}:3")),
        ("run", "steps", {}),
    ]
    assert {(event["ph"], event["pid"], event["tid"]) for event in (first, second, run)} == {("X", 1, 1)}
    times = [run["ts"], first["ts"], first["ts"] + first["dur"], second["ts"], second["ts"] + second["dur"], run["dur"]]
    assert times[0] == 0
    assert np.all(np.diff(times) > -1e-6)


def test_a_trace_has_every_window(shell):
    Path("steps.dcg").write_text(STEPS)
    shell.succeeds("dcg run steps.dcg --in x=x.npy --window N=1 --trace t.json --out y=y.npy")
    assert sum(event["cat"] == "run" for event in events_of("t.json")) == len(np.load("y.npy")) == 2


def test_set_chooses_the_level_of_a_trace(shell):
    shell.succeeds(f"dcg run scale.dcg {INPUTS} --trace t.json --set execution.profiling_level=basic")
    assert [event["cat"] for event in events_of("t.json")] == ["run"]
    done = shell.run(f"dcg run scale.dcg {INPUTS} --trace - --set execution.profiling_level=none")
    assert json.loads(done.stdout) == dict(traceEvents=[])


def test_a_trace_replaces_nothing_else(shell):
    shell.fails(f"dcg run scale.dcg {INPUTS} --trace x.npy", "inputs are never changed")
    shell.fails(f"dcg run scale.dcg {INPUTS} --trace missing/t.json", "missing/t.json")
    shell.misused(f"dcg run scale.dcg {INPUTS} --trace y.npy --out y=y.npy", "two outputs")
    shell.misused(f"dcg run scale.dcg {INPUTS} --trace t.json --device reference", "--trace")


def test_only_what_is_asked_for_is_printed(shell):
    run = f"dcg run scale.dcg {INPUTS}"
    assert errors_of(shell, run) == ""
    assert re.search(
        r" 1  dispatch .*\(scale.dcg:1\)", errors_of(shell, f"{run} --set execution.profiling_level=detailed")
    )
    assert "log: run scale: " in errors_of(shell, f"{run} --set execution.profiling_level=debug")
    metrics = errors_of(shell, f"{run} --set execution.metrics_categories=error")
    assert metrics.split() == ["error.failed_runs", "0", "error.failed_loads", "0"]
    assert re.fullmatch(r".* to .* 1 run\n", errors_of(shell, f"{run} --set compute.enable_telemetry=true"))


def test_bench_has_them_in_its_json(shell):
    bench = f"dcg bench scale.dcg {INPUTS} --json"
    plain = json.loads(shell.succeeds(bench))
    assert (plain["profile"], plain["telemetry"]) == (None, None)
    assert plain["metrics"]["timing.runs"] > plain["runs"]
    full = json.loads(
        shell.succeeds(f"{bench} --set execution.profiling_level=detailed --set compute.enable_telemetry=true")
    )
    assert {(row["kind"], row["count"]) for row in full["profile"]} == {
        ("run", full["runs"]),
        ("dispatch", full["runs"]),
    }
    assert sum(bucket["runs"] for bucket in full["telemetry"]["latencies"]) == full["metrics"]["timing.runs"]


def test_the_manual_names_every_metric(shell):
    manual = (Path(__file__).parents[2] / "docs/observing.md").read_text("utf-8")
    for name in errors_of(shell, f"dcg run scale.dcg {INPUTS} --set execution.metrics_categories=all").split()[::2]:
        category, metric = name.split(".")
        assert re.search(rf"^\| `{category}` \|.*`{metric}`", manual, re.M), name


def test_debug_mode_names_the_line_of_a_nan(shell):
    Path("steps.dcg").write_text(STEPS)
    command = "dcg run steps.dcg --in x=x.npy --out y=y.npy --set execution.enable_debug_mode=true"
    shell.fails(command, "steps.dcg:3:", "made a NaN at element 0", "y = sqrt(shifted)")


def test_cross_checking_needs_a_module_that_was_compiled_for_it(shell):
    shell.succeeds("dcg compile scale.dcg --cpu native -o m.dcgx")
    shell.fails(f"dcg-run m.dcgx {INPUTS} {CHECKING}", "m.dcgx cannot be cross-checked", CHECKING)
    shell.succeeds(f"dcg compile scale.dcg --cpu native -o m.dcgx {CHECKING}")
    variants = json.loads(shell.succeeds("dcg inspect m.dcgx --json"))["variants"]
    assert [variant["is_for_checking"] for variant in variants] == [False, True]
    assert shell.succeeds(f"dcg-run m.dcgx {INPUTS} {CHECKING}") == shell.succeeds(f"dcg-run m.dcgx {INPUTS}")


def test_cross_checking_sees_what_a_fused_multiply_add_changes(shell):
    """Unfused, the product is rounded first, and the difference is exactly 0."""
    Path("rest.dcg").write_text("graph rest(x: f32, square: f32) -> (y: f32) { y = x * x - square }")
    x = np.float32(1.1)
    command = f"dcg run rest.dcg --in x={float(x)} --in square={float(x * x)}"
    shell.succeeds(f"{command} --out y=y.npy")
    if np.load("y.npy") == 0:
        pytest.skip("this CPU has no fused multiply-add")
    shell.fails(f"{command} {CHECKING}", "result 'y' differs at element 0", "its unfused plan on cpu gave 0")
    shell.succeeds(f"{command} {CHECKING} -O0")
