"""The options of execution, as the tools pass them on."""

import json
from pathlib import Path

import pytest


def test_a_run_that_would_take_hours_times_out(shell):
    Path("long.dcg").write_text("graph long(inout u: f32[4], n: dim) { repeat n { u[i] = u.wrap[i + 1] + 1 } }")
    command = f"dcg run long.dcg --in u=random --in n={1 << 40} --out u=u.npy --set compute.execution_timeout_ms=20"
    shell.fails(command, "'long' timed out after 20 ms")


ENDLESS_TASKS = dict(
    loop="""fn churn(x: f32, n: i64) -> f32 { y = x; repeat n { y = 1.0 - y * y }; return y }
        graph long(u: f32[4], n: dim) -> (y: f32) { y = churn(u[0], n) }""",
    reducer="graph long(u: f32[4], n: dim) -> (y: f32[4096]) { y[i] = max[k < n](sin(u[0] * k + i)) }",
    nest="graph long(u: f32[M], n: dim) -> (y: f32[4096]) { y[i] = sum[k < n, j](sin(u[j] * k + i)) }",
)


@pytest.mark.parametrize("sizes", ["", "--symbolic"])
@pytest.mark.parametrize("form", ENDLESS_TASKS)
def test_a_single_task_that_would_take_hours_times_out(shell, form, sizes):
    Path("long.dcg").write_text(ENDLESS_TASKS[form])
    flags = f"--in u=random --in n={1 << 40} --out y=y.npy --set compute.execution_timeout_ms=20"
    shell.fails(f"dcg run long.dcg {flags} {sizes}", "'long' timed out after 20 ms", timeout=300)


def test_without_optimizations_source_compiles_at_level_0(shell):
    def level(flags):
        return json.loads(shell.succeeds(f"dcg report scale.dcg --format json {flags}"))["optimization_level"]

    off = "--set execution.enable_optimizations=false"
    assert [level(""), level(off), level(f"{off} -O1")] == [2, 0, 1]
