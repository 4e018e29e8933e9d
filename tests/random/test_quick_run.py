"""A short run of the generator, on fixed seeds."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAMS = 1000
SANITIZED_PROGRAMS = 200


def test_random_programs_agree(build):
    count = SANITIZED_PROGRAMS if "asan" in os.environ.get("LD_PRELOAD", "") else PROGRAMS
    words = [Path(__file__).with_name("fuzz.py"), "--build", build, f"--count={count}", "--max-failures=1"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{count} programs agree" in done.stdout
