"""A short run of the generator, on fixed seeds."""

import os
import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = 800
SANITIZED_PROGRAMS = 200


def sanitizer_environment(library):
    """Python can load a library that was built with AddressSanitizer only if the sanitizer is loaded first."""
    needed = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    found = re.search(r"=> (\S*asan\S*)", needed)
    return {"LD_PRELOAD": found[1], "ASAN_OPTIONS": "detect_leaks=0"} if found else {}


def test_random_programs_agree():
    build = Path(os.environ["DCG"]).parents[1]
    sanitizer = sanitizer_environment(build / "lib/libdcg.so")
    count = SANITIZED_PROGRAMS if sanitizer else PROGRAMS
    words = [Path(__file__).with_name("fuzz.py"), "--build", build, f"--count={count}", "--max-failures=1"]
    done = subprocess.run([sys.executable, *words], env=os.environ | sanitizer, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{count} programs agree" in done.stdout
