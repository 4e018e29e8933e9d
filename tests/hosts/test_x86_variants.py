"""One module for every x86-64: the loader's choice on each kind of processor, and each variant's results."""

import json
from pathlib import Path

import pytest
from hosts import CLANG, DCG, HERE, KERNEL_CASES, needs, output_of, relabelling, run_cases

pytestmark = needs("qemu-x86_64", CLANG)

RUN = f"{DCG}-run"
FLAGS = set(Path("/proc/cpuinfo").read_text().split())
HAS_AVX2 = {"avx2", "bmi2", "fma", "f16c", "movbe"} <= FLAGS
HAS_AVX512 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= FLAGS


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "scale.dcg"
    path.write_text("graph scale(x: f32[64]) -> (y: f32[64]) {\n    y[i] = floor(x[i]) * x[i] + 1.0\n}\n")
    return path


def chosen_variant(source, *emulator):
    module = source.with_suffix(".dcgx")
    output_of(DCG, "compile", source, "-o", module)
    return json.loads(output_of(*emulator, RUN, module, "--in", "x=random", "--bench", "--json"))["variant"]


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
    assert chosen_variant(source, "qemu-x86_64", "-cpu", model) == variant


def test_the_loader_takes_the_best_that_this_processor_has(source):
    assert chosen_variant(source) == ("x86-64-v4" if HAS_AVX512 else "x86-64-v3" if HAS_AVX2 else "x86-64")


# Each model refuses the instructions of the next level. The other tests of the cases run all of them on each variant
# that the host has.
@pytest.mark.parametrize("model, variant", [("qemu64", "x86-64"), ("Haswell,check=off", "x86-64-v3")])
def test_a_variant_uses_only_its_own_instructions(tmp_path, model, variant):
    names = ["arithmetic"] if HAS_AVX2 else KERNEL_CASES
    run_cases(tmp_path, names, ["qemu-x86_64", "-cpu", model, RUN], flags=f"--cpu={variant}")


@pytest.mark.skipif(not HAS_AVX512, reason="this processor has no AVX-512, and QEMU does not emulate it")
def test_avx512(tmp_path):
    run_cases(tmp_path, KERNEL_CASES, [RUN], flags="--cpu=x86-64-v4")


@pytest.mark.skipif(HAS_AVX512 or not HAS_AVX2, reason="it is for a processor with AVX2 and no more")
def test_the_schedules_of_avx512_as_avx2(tmp_path, source):
    library = tmp_path / "without_avx512.so"
    output_of(CLANG, "-shared", "-fPIC", "-D_GNU_SOURCE", HERE / "without_avx512.c", "-o", library)
    preloading = ["env", f"LD_PRELOAD={library}"]
    assert "zmm" in output_of(DCG, "compile", source, "--cpu=x86-64-v4", "--emit=asm")
    compiler = [*preloading, *relabelling("x86-64-v4", "x86-64-v3")]
    run_cases(tmp_path, KERNEL_CASES, [RUN], compiler, "--cpu=x86-64-v4")
