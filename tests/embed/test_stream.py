"""The streaming example gives each window's result, and the prefetcher follows it unasked."""

import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
STREAM = Path(os.environ["DCG"]).parents[1] / "examples/stream"


def test_the_example_runs(tmp_path):
    module, audio, window = tmp_path / "levels.dcgx", tmp_path / "audio.raw", 48_000
    command = [os.environ["DCG"], "compile", ROOT / "examples/stream/levels.dcg", "--cpu", "native", "-o", module]
    subprocess.run(command, check=True)
    samples = (np.arange(100 * window + 77) ** 2 % 60_001 - 30_000).astype(np.int16)
    samples.tofile(audio)
    done = subprocess.run([STREAM, module, audio, str(window)], capture_output=True, text=True, check=True)
    wanted = [np.sqrt(np.mean((samples[at : at + window] / 32768) ** 2)) for at in range(0, samples.size, window)]
    np.testing.assert_allclose(np.array(done.stdout.split(), float), wanted, rtol=1e-4)
    assert done.stderr.startswith("98 windows were seen as sequential")
