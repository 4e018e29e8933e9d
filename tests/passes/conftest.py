"""Asks dcg what it makes of a program, always for one CPU so that the answers are the same on any host."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def ask(tmp_path):
    def run(command, source, *flags):
        path = tmp_path / "program.dcg"
        path.write_text(source)
        target = [] if "--target" in flags else ["--cpu", "x86-64-v3"]
        done = subprocess.run([os.environ["DCG"], command, path, *target, *flags], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def report(ask):
    """The analysis of the first graph, with its placements by tensor name added."""

    def run(source, *flags):
        graph = json.loads(ask("report", source, "--format", "json", *flags))["graphs"][0]
        graph["placements"] = {decision["tensor"]: decision["placement"] for decision in graph["decisions"]}
        return graph

    return run


@pytest.fixture
def emit(ask):
    return lambda form, source, *flags: ask("compile", source, "--emit", form, *flags)
