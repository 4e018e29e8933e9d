"""Running a command under the Metal stand-in."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
REJECTED = 70  # the exit status


def simulate(*words, **settings):
    """A setting such as `macos=14` is the stand-in's SIMULATION_MACOS."""
    environment = os.environ | {f"SIMULATION_{key.upper()}": str(value) for key, value in settings.items()}
    command = [ROOT / "tools" / "simulate.sh", "metal", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def succeeds(*words, **settings):
    done = simulate(*words, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
