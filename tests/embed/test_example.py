"""The example program runs on the shared runtime, which brings nothing else with it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["DCG"]).parents[1]
EMBED = BUILD / "examples/embed"
RUNTIME = BUILD / "lib/libdcgrt.so"


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_example_runs(tmp_path):
    module = tmp_path / "smooth.dcgx"
    output_of(os.environ["DCG"], "compile", ROOT / "examples/embed/smooth.dcg", "-o", module)
    assert output_of(EMBED, module) == "3 6 8 7 4 2 peaks at 2\n"


def test_the_application_runs():
    assert output_of(BUILD / "examples/application") == "10 20 10\n60 20 0\n"


def test_a_formula_is_compiled_at_run_time():
    assert output_of(BUILD / "examples/formula", "x * x + 1").endswith("f(4) = 17\n")
    done = subprocess.run([BUILD / "examples/formula", "x * z"], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("<text>:2:13: error:")


@pytest.mark.parametrize("path", [EMBED, RUNTIME])
def test_only_the_c_library_is_needed(path):
    needed = set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", output_of("readelf", "--dynamic", path)))
    assert "libc" in needed
    others = needed - {"libdcgrt", "libc", "libm", "libpthread", "libasan", "libubsan"}
    assert [name for name in others if not name.startswith("ld-linux")] == []


def test_the_runtime_is_small(tmp_path):
    if "CMAKE_BUILD_TYPE:STRING=Release" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("only a release is built for size")
    output_of("strip", RUNTIME, "-o", tmp_path / "stripped.so")
    assert (tmp_path / "stripped.so").stat().st_size < 150 * 1024


def test_the_header_works_in_cxx(tmp_path):
    compiler = shutil.which("c++") or shutil.which("clang++-19")
    if not compiler:
        pytest.skip("needs a C++ compiler")
    source = tmp_path / "use.cpp"
    source.write_text(
        "#include <dcg/compiler.h>\n#include <dcg/dlpack.h>\n#include <dcg/link.h>\n"
        "dcg_tensor matrix(const float *x, size_t n) { return dcg_tensor_f32(x, n, 3); }\n"
        "dcg_tensor scalars[] = {dcg_scalar_f32(0.5), dcg_tensor_f16(nullptr), dcg_dim(2)};\n"
    )
    flags = ["-std=c++11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", ROOT / "runtime/include"]
    output_of(compiler, *flags, "-I", ROOT / "compiler/include", "-c", source, "-o", tmp_path / "use.o")
    assert "dcg_tensor_of" in output_of("nm", "--undefined-only", "--just-symbols", tmp_path / "use.o").split()
