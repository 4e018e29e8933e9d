"""What packing the kit and running it agree on: the benchmark's workloads, and where their modules are."""

import importlib
import sys
from pathlib import Path
from typing import Any

Array = Any  # NumPy's, PyTorch's or JAX's

# The kit has this folder's files at its top, and the benchmark's below them.
HERE = Path(__file__).parent
BENCH = HERE / "bench" if (HERE / "bench").is_dir() else HERE.parent / "bench"
sys.path.append(str(BENCH))

WORKLOADS: dict[str, Any] = importlib.import_module("suite").WORKLOADS
COMMON = importlib.import_module("workload")
agree, listed = COMMON.agree, COMMON.listed


def draw_inputs(name: str, is_small: bool) -> dict[str, Array]:
    return dict(WORKLOADS[name].draw_inputs(is_small))


def module_path(kit: Path, name: str, is_small: bool) -> Path:
    return kit / "modules" / ("small" if is_small else "full") / f"{name}.dcgx"
