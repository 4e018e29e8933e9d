"""A short run of the generator, on fixed seeds."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SANITIZED_SHARE = 0.2


@pytest.mark.parametrize(("flags", "count"), [([], 700), (["--tiled"], 300)], ids=["small", "tiled"])
def test_random_programs_agree(build, flags, count):
    if "asan" in os.environ.get("LD_PRELOAD", ""):
        count = round(count * SANITIZED_SHARE)
    words = [Path(__file__).with_name("fuzz.py"), "--build", build, f"--count={count}", "--max-failures=1", *flags]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{count} programs agree" in done.stdout
