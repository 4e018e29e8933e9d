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


@pytest.mark.parametrize("library, folder", [("libdcg", "compiler"), ("libdcgrt", "runtime")])
@pytest.mark.parametrize("extension, table", [(".so", "--dynamic"), (".a", "--extern-only")])
def test_a_library_exports_its_headers_and_nothing_else(library, folder, extension, table):
    text = "".join(path.read_text() for path in (Path(__file__).parents[2] / folder).glob("include/dcg/*.h"))
    declared = set(re.findall(r"^DCG_API [^(]*?(\w+)\(", text, re.M))
    symbols = output_of("nm", "--defined-only", table, BUILD / "lib" / (library + extension))
    exported = set(re.findall(r"^\w+ \w (\S+)$", symbols, re.M))
    assert exported == declared


def test_one_file_of_the_runtime_allocates_and_none_prints():
    symbols = output_of("nm", "--undefined-only", "--print-file-name", BUILD / "lib/libdcgrt_static.a")
    allocating = r"[cm]alloc|realloc(array)?|free|strn?dup|aligned_alloc|posix_memalign|v?asprintf|getline"
    assert {match[0] for match in re.findall(rf":(\S+):\s+U ({allocating})$", symbols, re.M)} == {"allocator.c.o"}
    assert not re.search(r" U (stdout|stderr|v?printf|puts|perror|v?syslog)$", symbols, re.M)


def test_install(tmp_path):
    output_of("cmake", "--install", BUILD, "--prefix", tmp_path)
    installed = {path.name for path in tmp_path.rglob("*")}
    assert installed >= {"compiler.h", "runtime.h", "libdcg.so", "libdcg.a", "libdcgrt.so", "libdcgrt.a"}
    for program in ("dcg", "dcg-run"):
        assert output_of(tmp_path / "bin" / program, "--version").startswith(f"{program} ")
