"""The options of execution, as the tools pass them on."""

import json
from pathlib import Path


def test_a_run_that_would_take_hours_times_out(shell):
    Path("long.dcg").write_text("graph long(inout u: f32[4], n: dim) { repeat n { u[i] = u.wrap[i + 1] + 1 } }")
    command = f"dcg run long.dcg --in u=random --in n={1 << 40} --out u=u.npy --set compute.execution_timeout_ms=20"
    shell.fails(command, "'long' timed out after 20 ms")


def test_without_optimizations_source_compiles_at_level_0(shell):
    def level(flags):
        return json.loads(shell.succeeds(f"dcg report scale.dcg --format json {flags}"))["optimization_level"]

    off = "--set execution.enable_optimizations=false"
    assert [level(""), level(off), level(f"{off} -O1")] == [2, 0, 1]
