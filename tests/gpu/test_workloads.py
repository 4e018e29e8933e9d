"""The benchmark's workloads, at its small sizes, give on each GPU what the reference interpreter gives.

`tools/bench/race --small` makes the same check against PyTorch, which is too large to install for the tests.
"""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

TOOLS = Path(__file__).parents[2] / "tools"
DCG = os.environ["DCG"]
sys.path.append(str(TOOLS / "bench"))
WORKLOADS = importlib.import_module("suite").WORKLOADS
agree = importlib.import_module("workload").agree
LAUNCHERS = {
    "cuda": [TOOLS / "simulate.sh", "cuda"],
    "metal": [TOOLS / "simulate.sh", "metal"],
    "vulkan": [TOOLS / "lavapipe.sh"],
}


def results_on(device, name, folder, flags):
    paths = {result: folder / f"{device}_{result}.npy" for result in WORKLOADS[name].results}
    words = [*LAUNCHERS.get(device, ()), DCG, "run", TOOLS / f"bench/{name}.dcg", "--device", device, *flags]
    subprocess.run([*words, *(f"--out={result}={path}" for result, path in paths.items())], check=True)
    return [np.load(path).astype(float) for path in paths.values()]


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_workload_agrees_with_the_interpreter(name, tmp_path):
    flags = []
    for key, array in WORKLOADS[name].draw_inputs(is_small=True).items():
        np.save(tmp_path / f"{key}.npy", array)
        flags.append(f"--in={key}={tmp_path}/{key}.npy")
    wanted = results_on("reference", name, tmp_path, flags)
    for device in LAUNCHERS:
        assert agree(results_on(device, name, tmp_path, flags), wanted, WORKLOADS[name].tol), device


@pytest.mark.parametrize("target", LAUNCHERS)
@pytest.mark.parametrize("name", ["softmax", "layernorm"])
def test_a_normalisation_is_one_dispatch(name, target):
    words = [DCG, "report", TOOLS / f"bench/{name}.dcg", "--target", target, "--format", "json"]
    (graph,) = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["graphs"]
    assert graph["after"]["node_count"] == 1
