"""Every case's GPU code is accepted by a compiler, and gives the case's results in the simulator.

The simulator runs the printed source on the host. That checks the schedule and the printer, but not a vendor's
compiler, math library or memory model: nothing here runs on a GPU.
"""

import argparse
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
CASES = HERE.parent / "cases"
STAND_INS = HERE / "stand_ins"
DCG = os.environ["DCG"]
SIMULATOR = Path(DCG).parents[1] / "tests" / "gpu-simulator"
CLANG = shutil.which("clang-19") or shutil.which("clang")
PTXAS = shutil.which("ptxas")

AS_OPENCL = "-x cl -cl-std=clc++2021 -cl-no-stdinc -Xclang -cl-ext=-all,+cl_khr_fp16 -fsyntax-only -Werror".split()
# Undefined behaviour traps, so an index outside a shared array or a signed overflow fails the case.
FOR_HOST = "-x c++ -std=c++14 -shared -fPIC -ffp-contract=off -fsanitize=undefined -fsanitize-trap=all".split()
# Metal's attributes and pragmas mean nothing to Clang, and a program may well compare a value with itself.
WITH_STAND_INS = ["-Wno-unknown-attributes", "-Wno-unknown-pragmas", "-Wno-tautological-compare", f"-I{STAND_INS}"]
LONG_SOURCE = 20_000  # characters; optimising more takes longer than it saves

Case = runpy.run_path(str(CASES / "run"))["Case"]


def succeed(*words):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[:2000]


def argument_for(parameter, position):
    """What the simulator has for a parameter: its Metal slot, the built-in that it names, or else its position."""
    if slot := re.search(r"\[\[buffer\((\d+)\)\]\]", parameter):
        assert int(slot[1]) < 31, "Metal has 31 slots"
        return f"Argument{{{slot[1]}}}"
    if built_in := re.search(r"\[\[(\w+)\]\]", parameter):
        return f"simulation.{built_in[1]}"
    return f"Argument{{{position}}}"


def with_entries(source):
    """The source, and for each kernel the function by which the simulator calls it."""
    lines = [source]
    for name, parameters in re.findall(r" (\w+)\(((?:\n    .*)*)\)\n\{\n", source):
        arguments = [argument_for(parameter, i) for i, parameter in enumerate(parameters.splitlines()[1:])]
        lines.append(f'extern "C" void simulate_{name}() {{ {name}({", ".join(arguments)}); }}')
    return "\n".join(lines)


class SimulatedCase(Case):
    """Goes the way of `run --module`, with the simulator for dcg-run."""

    def emit(self, form):
        path = self.folder / f"case.{form}"
        succeed(DCG, "compile", self.source, "--emit", form, "-o", path, self.options.flags)
        return path

    def check_and_build_kernels(self, library):
        if self.options.module == "cuda":
            succeed(PTXAS, "--gpu-name=sm_75", "-O0", self.emit("ptx"), "-o", self.folder / "case.cubin")
            source = '#include "cuda_built_ins"\n' + self.emit("cuda").read_text()
        else:
            path = self.emit("msl")
            succeed(CLANG, *AS_OPENCL, *WITH_STAND_INS, path)
            source = path.read_text()
        (self.folder / "host.cpp").write_text(with_entries(source))
        level = "-O1" if len(source) < LONG_SOURCE else "-O0"
        succeed(CLANG, level, *FOR_HOST, *WITH_STAND_INS, self.folder / "host.cpp", "-o", library, "-lm")

    def dcg(self, *words, suffix=""):
        if not suffix:
            return super().dcg(*words)
        self.checks += 1
        library = self.folder / "kernels.so"
        if not library.exists():
            self.check_and_build_kernels(library)
        environment = os.environ | {"SIMULATED_BACKEND": self.options.module, "SIMULATED_KERNELS": str(library)}
        return subprocess.run([SIMULATOR, *words], capture_output=True, text=True, env=environment, timeout=300)


def cases_that_run(without=None):
    for path in sorted(CASES.glob("*.dcg")):
        line = 1
        for text in path.read_text("utf-8").split("// -----\n"):
            if re.search(r"^//>.*\b(check|fails)\(", text, re.MULTILINE) and not (without and without in text):
                yield pytest.param(text, id=f"{path.name}:{line}")
            line += text.count("\n") + 1


def play(text, folder, target):
    with np.errstate(all="ignore"):
        SimulatedCase(text, folder, argparse.Namespace(dcg=DCG, flags="-O2", module=target, seed=1)).play()


pytestmark = pytest.mark.skipif(not CLANG, reason="needs Clang")


@pytest.mark.skipif(not PTXAS, reason="needs the CUDA toolkit, with ptxas on the PATH")
@pytest.mark.parametrize("text", list(cases_that_run()))
def test_cuda(text, tmp_path):
    play(text, tmp_path, "cuda")


@pytest.mark.parametrize("text", list(cases_that_run(without="f64")))
def test_metal(text, tmp_path):
    play(text, tmp_path, "metal")
