"""Runs commands under the stand-in for CUDA."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

GRAPHS = """
graph mirror(x: i32[N], gain: i32) -> (y: i32[N]) { y[i < N] = x[N - 1 - i] * gain }
graph totals(x: f32[R, C]) -> (y: f32[R]) { y[r] = sum[c](x[r, c]) }
graph chain(x: f32[N]) -> (y: f32[N]) {
    a[i < N] = x[N - 1 - i] + 1
    b[i < N] = a[N - 1 - i] * 2
    c[i < N] = b[N - 1 - i] + 3
    y[i < N] = c[N - 1 - i] * 4
}
"""


class Simulation:
    dcg = Path(os.environ["DCG"]).absolute()
    dcg_run = dcg.with_name("dcg-run")

    def run(self, *words, **settings):
        """A setting in lower case is one of the stand-in's, such as memory for SIMULATED_CUDA_MEMORY."""
        assignments = [
            f"{key if key.isupper() else 'SIMULATED_CUDA_' + key.upper()}={v}" for key, v in settings.items()
        ]
        command = [ROOT / "tools/simulate.sh", "cuda", "env", *assignments, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=600)

    def succeeds(self, *words, **settings):
        done = self.run(*words, **settings)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def compile(self, folder, *flags, **settings):
        (folder / "graphs.dcg").write_text(GRAPHS)
        module = folder / "graphs.dcgx"
        self.succeeds(self.dcg, "compile", folder / "graphs.dcg", "--target", "cuda", "-o", module, *flags, **settings)
        return module


@pytest.fixture(scope="session")
def toolkit():
    script = 'source "$1/tests/stand_ins/cuda/toolkit.sh"; find_cuda "$1"'
    found = subprocess.run(["bash", "-c", script, "-", ROOT], capture_output=True, text=True)
    if found.returncode:
        pytest.skip("needs CUDA's headers and NVRTC, which tools/test.sh installs")
    return Path(found.stdout.strip())


@pytest.fixture(scope="session")
def simulation(toolkit):
    return Simulation()
