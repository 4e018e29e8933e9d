"""The runtime and dcg-run, built for arm64 Linux and run under QEMU."""

import re

import pytest
from hosts import CLANG, DCG, FETCHED, KERNEL_CASES, LLVM, ROOT, build_runtime, needs, output_of, relabelling, run_cases

pytestmark = needs("qemu-aarch64", CLANG, f"ld.lld-{LLVM}", "arm64-libraries")


@pytest.fixture(scope="module")
def runner():
    """Gives the command that runs dcg-run on a model of processor."""
    folder, libraries = FETCHED / "arm64-linux", FETCHED / "arm64-libraries"
    build_runtime(
        folder,
        "aarch64-linux-gnu",
        CMAKE_SYSTEM_NAME="Linux",
        CMAKE_SYSTEM_PROCESSOR="aarch64",
        CMAKE_FIND_ROOT_PATH=libraries,
        CMAKE_LIBRARY_ARCHITECTURE="aarch64-linux-gnu",
    )
    return lambda model: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", model, folder / "bin" / "dcg-run"]


def test_cases_on_the_first_arm64(tmp_path, runner):
    run_cases(tmp_path, KERNEL_CASES, runner("cortex-a53"), flags="--cpu=arm64-macos,arm64")


def test_the_code_for_macos_under_linux(tmp_path, runner):
    compiler = relabelling("arm64-macos", "arm64")
    run_cases(tmp_path, ["arithmetic", "core"], runner("max"), compiler, "--cpu=arm64-macos")


@pytest.mark.parametrize("variant", ["arm64", "arm64-macos"])
def test_code_keeps_to_apples_abi(variant):
    """x18 is never touched, and x29 only ever points to a frame. The decoder has many registers live."""
    code = output_of(DCG, "compile", ROOT / "examples" / "decoder.dcg", "--cpu", variant, "--emit", "asm")
    assert re.search(r"\bx28\b", code) and not re.search(r"\b[xw]18\b|\bw29\b", code)
    changes = set(re.findall(r"^\s*(\w+)\s+x29, (\w+)", code, re.M))
    assert changes <= {("stp", "x30"), ("ldp", "x30"), ("mov", "sp"), ("add", "sp")}
