"""Runs `dcg check` on a source that a test gives as text or as bytes."""

import os
import subprocess

import pytest


@pytest.fixture
def check(tmp_path):
    def run(source):
        (tmp_path / "main.dcg").write_bytes(source if isinstance(source, bytes) else source.encode())
        program = os.path.abspath(os.environ["DCG"])
        done = subprocess.run([program, "check", "main.dcg"], cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == (1 if "error:" in done.stderr else 0), done.stderr
        return done.stderr

    return run
