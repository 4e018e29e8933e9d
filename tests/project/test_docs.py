"""Every ```dcg block in the manual is a whole file that the compiler accepts without a word."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks():
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]):
        text = page.read_text("utf-8")
        for block in re.finditer(r"^ *```dcg\n(.*?)^ *```", text, re.M | re.S):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.relative_to(ROOT)}:{line}")


def test_the_manual_has_examples():
    assert list(blocks())


@pytest.mark.parametrize("source", list(blocks()))
def test_an_example_compiles(source, tmp_path):
    path = tmp_path / "example.dcg"
    path.write_text(source, "utf-8")
    has_graph = re.search(r"^graph\b", source, re.M)
    words = ["compile", "--cpu", "native", "-o", tmp_path / "example.dcgx"] if has_graph else ["check"]
    done = subprocess.run([os.environ["DCG"], *words, path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_readme_shows_the_real_report(tmp_path):
    text = (ROOT / "README.md").read_text("utf-8")
    source, command, shown = re.search(r"```dcg\n(.*?)```\s*```console\n\$ dcg (.*?)\n(.*?)```", text, re.S).groups()
    (tmp_path / "softmax.dcg").write_text(source, "utf-8")
    dcg = Path(os.environ["DCG"]).resolve()
    assert subprocess.run([dcg, *command.split()], cwd=tmp_path, capture_output=True, text=True).stdout == shown
