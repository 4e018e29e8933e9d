"""Four of the first set's workloads in half precision, for a GPU's matrix units."""

from dataclasses import replace
from typing import Any

import first_set
from workload import Array, Workload

# Frameworks round to f16 after each operator, and dcg only where the source says.
TOLERANCE = 2e-2


def in_half_precision(workload: Workload) -> Workload:
    def inputs(*arguments: Any) -> dict[str, Array]:
        return {name: array.astype("float16") for name, array in workload.inputs(*arguments).items()}

    return replace(workload, inputs=inputs, tol=TOLERANCE)


WORKLOADS = {
    f"{name}_f16": in_half_precision(first_set.WORKLOADS[name]) for name in ("dense", "attention", "encoder", "conv")
}
