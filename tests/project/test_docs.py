"""Every ```dcg block in the manual is a whole file that dcg accepts without a word, and every ```c block compiles."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]):
        text = page.read_text("utf-8")
        for block in re.finditer(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(block[1], id=f"{page.relative_to(ROOT)}:{line}")


def write_loaded_files(folder):
    np.save(folder / "weight.npy", np.zeros((10, 4), np.float32))
    header = json.dumps({"head.bias": dict(dtype="F32", shape=[10], data_offsets=[0, 40])}).encode()
    (folder / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(40))


def test_the_manual_has_examples():
    assert list(blocks("dcg"))


@pytest.mark.parametrize("source", list(blocks("dcg")))
def test_an_example_compiles(source, tmp_path):
    path = tmp_path / "example.dcg"
    path.write_text(source, "utf-8")
    write_loaded_files(tmp_path)
    has_graph = re.search(r"^graph\b", source, re.M)
    words = ["compile", "--cpu", "native", "-o", tmp_path / "example.dcgx"] if has_graph else ["check"]
    done = subprocess.run([os.environ["DCG"], *words, path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


C_FOLDERS = [
    ROOT / "runtime/include",
    ROOT / "compiler/include",
    Path(os.environ["DCG"]).parents[1] / "examples/application.dcg_modules",
]
C_HEADERS = ["dcg/compiler.h", "dcg/observe.h", "dcg/prefetch.h", "dcg/submit.h", "filters.h", "stdio.h", "string.h"]
C_PRELUDE = "".join(f"#include <{name}>\n" for name in C_HEADERS) + "void die(const char *);\n"
C_CALLER = "void example(float *x, float *bias, float *y, int rows, int columns)"


@pytest.mark.parametrize("code", list(blocks("c")))
def test_a_c_example_compiles(code):
    """A block is a function, or statements that use the names in C_CALLER."""
    source = C_PRELUDE + (code if code.startswith("static") else f"{C_CALLER} {{\n{code}}}")
    words = ["cc", "-std=c17", "-Wall", "-Werror", "-fsyntax-only", *(f"-I{path}" for path in C_FOLDERS), "-xc", "-"]
    done = subprocess.run(words, input=source, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_readme_shows_the_real_report(tmp_path):
    text = (ROOT / "README.md").read_text("utf-8")
    source, command, shown = re.search(r"```dcg\n(.*?)```\s*```console\n\$ dcg (.*?)\n(.*?)```", text, re.S).groups()
    (tmp_path / "softmax.dcg").write_text(source, "utf-8")
    dcg = Path(os.environ["DCG"]).resolve()
    assert subprocess.run([dcg, *command.split()], cwd=tmp_path, capture_output=True, text=True).stdout == shown
