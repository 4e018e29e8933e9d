"""What the programs and libraries need, what they export, and what is installed."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["DCG"]).resolve().parents[1]

# The C library's parts, and what a sanitizer build adds.
SYSTEM = re.compile(r"(lib(c|m|dl|pthread|asan|ubsan)|ld-linux.*)\.so")


def output_of(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("path", ["bin/dcg-run", "lib/libdcgrt.so", "examples/embed"])
def test_running_a_module_needs_no_compiler_and_no_cpp(path):
    needed = re.findall(r"NEEDED\s+(\S+)", output_of("objdump", "--private-headers", BUILD / path))
    assert "libc.so.6" in needed
    assert [name for name in needed if not SYSTEM.match(name) and not name.startswith("libdcgrt.")] == []
    assert not re.search(r" (LLVM|nvrtc|_Z)", output_of("nm", BUILD / path))


@pytest.mark.parametrize("library, header", [("libdcg", "compiler"), ("libdcgrt", "runtime")])
@pytest.mark.parametrize("extension, table", [(".so", "--dynamic"), (".a", "--extern-only")])
def test_a_library_exports_its_header_and_nothing_else(library, header, extension, table):
    text = "".join(path.read_text() for path in (Path(__file__).parents[2] / header / "include/dcg").glob("*.h"))
    declared = set(re.findall(r"^DCG_API [^(]*?(\w+)\(", text, re.M))
    symbols = output_of("nm", "--defined-only", table, BUILD / "lib" / (library + extension))
    exported = set(re.findall(r"^\w+ \w (\S+)$", symbols, re.M))
    if extension == ".a":  # the runtime's files call each other by a prefix of their own
        exported = {name for name in exported if not name.removeprefix("__odr_asan.").startswith("dcgrt_")}
    assert exported == declared


def test_install(tmp_path):
    output_of("cmake", "--install", BUILD, "--prefix", tmp_path)
    installed = {path.name for path in tmp_path.rglob("*")}
    assert installed >= {"compiler.h", "runtime.h", "libdcg.so", "libdcg.a", "libdcgrt.so", "libdcgrt.a"}
    for program in ("dcg", "dcg-run"):
        assert output_of(tmp_path / "bin" / program, "--version").startswith(f"{program} ")
