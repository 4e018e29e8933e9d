"""One module for every x86-64: the loader's choice on each kind of processor, and each variant's results."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from hosts import CLANG, DCG, FETCHED, HERE, KERNEL_CASES, build_runtime, needs, output_of, run_cases

pytestmark = needs("qemu-x86_64", CLANG)

RUN = f"{DCG}-run"
FIRMWARE_FLAGS = "-O1 -ffreestanding -fno-pic -mgeneral-regs-only -nostdlib -static -fuse-ld=lld".split()
FLAGS = set(Path("/proc/cpuinfo").read_text().split())
HAS_AVX2 = {"avx2", "bmi2", "fma", "f16c", "movbe"} <= FLAGS
HAS_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= FLAGS


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "scale.dcg"
    path.write_text("graph scale(x: f32[64]) -> (y: f32[64]) {\n    y[i] = floor(x[i]) * x[i] + 1.0\n}\n")
    return path


def chosen_variant(source, *runner):
    module = source.with_suffix(".dcgx")
    output_of(DCG, "compile", source, "-o", module)
    return json.loads(output_of(*runner, module, "--device", "cpu", "--in", "x=random", "--bench", "--json"))["variant"]


@pytest.mark.parametrize(
    "model, variant",
    [
        ("qemu64", "x86-64"),
        ("IvyBridge", "x86-64"),  # AVX, but not AVX2
        ("Haswell", "x86-64-v3"),
        ("Haswell,-fma", "x86-64"),
        ("Haswell,-xsave", "x86-64"),  # the system would not save the wide registers
    ],
)
def test_the_loader_takes_the_best_that_an_emulated_processor_has(source, model, variant):
    assert chosen_variant(source, "qemu-x86_64", "-cpu", model, RUN) == variant


def test_the_loader_takes_the_best_that_this_processor_has(source):
    assert chosen_variant(source, RUN) == ("x86-64-v4" if HAS_AVX512 else "x86-64-v3" if HAS_AVX2 else "x86-64")


# Each model refuses the instructions of the next level. The other tests of the cases run all of them on each variant
# that the host has.
@pytest.mark.parametrize("model, variant", [("qemu64", "x86-64"), ("Haswell,check=off", "x86-64-v3")])
def test_a_variant_uses_only_its_own_instructions(tmp_path, model, variant):
    names = ["arithmetic"] if HAS_AVX2 else KERNEL_CASES
    run_cases(tmp_path, names, ["qemu-x86_64", "-cpu", model, RUN], flags=f"--cpu={variant}")


@pytest.fixture(scope="module")
def with_avx512():
    """The command that runs dcg-run on a processor with AVX-512: this one, or one that Bochs emulates."""
    if HAS_AVX512:
        return [RUN]
    if not shutil.which("bochs"):
        pytest.skip("needs AVX-512 or Bochs")
    folder, bochs = FETCHED / "x86-64-static", HERE / "bochs"
    build_runtime(folder, "x86_64-linux-gnu", "-static")
    output_of(CLANG, *FIRMWARE_FLAGS, "-T", bochs / "firmware.ld", bochs / "firmware.c", "-o", folder / "firmware")
    return [sys.executable, "-S", bochs / "run.py", folder / "firmware", folder / "bin" / "dcg-run"]


def test_the_loader_takes_avx512_where_there_is_any(source, with_avx512):
    assert chosen_variant(source, *with_avx512) == "x86-64-v4"


def test_avx512(tmp_path, with_avx512):
    run_cases(tmp_path, KERNEL_CASES, with_avx512, flags="--cpu=x86-64-v4")
