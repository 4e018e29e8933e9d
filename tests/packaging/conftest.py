"""An installed dcg, and a copy of the example application, both outside the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["DCG"]).resolve().parents[1]


def output_of(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session", autouse=True)
def without_sanitizers():
    if "-fsanitize" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("an ordinary application cannot link a sanitized library")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """It is moved after it is installed."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def application(tmp_path, monkeypatch):
    """The working folder."""
    folder = shutil.copytree(ROOT / "examples/application", tmp_path / "an application")
    monkeypatch.chdir(folder)
    return folder
