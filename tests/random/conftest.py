"""Gives tests the build whose libraries they load."""

import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def build(monkeypatch):
    """A child process can load a library built with AddressSanitizer only if it loads the sanitizer first."""
    folder = Path(os.environ["DCG"]).parents[1]
    needed = subprocess.run(["ldd", folder / "lib/libdcg.so"], capture_output=True, text=True, check=True).stdout
    if sanitizer := re.search(r"=> (\S*asan\S*)", needed):
        monkeypatch.setenv("LD_PRELOAD", sanitizer[1])
        monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    return folder
