"""The driver's own declarations of CUDA's API are those of NVIDIA's header."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
TYPES = ROOT / "runtime/drivers/cuda/types.h"
FUNCTIONS = ROOT / "runtime/drivers/cuda/functions.h"


def compile_c(text, toolkit, *flags):
    done = subprocess.run(
        ["cc", f"-I{toolkit}/include", "-xc", "-", *flags], input=text, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def facts_of_types():
    """An expression for every constant, and for the size and place of every type and field."""
    text = re.sub(r"//.*", "", TYPES.read_text())
    yield from re.findall(r"^    (\w+) = ", text, re.M) + re.findall(r"^#define (\w+)", text, re.M)
    for name in re.findall(r"^typedef [^{;]*?(\w+);", text, re.M):
        yield from (f"sizeof({name})", f"({name})-1")
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", text, re.S):
        yield f"sizeof({name})"
        for field in re.findall(r"(\w+)[,;]", body):
            yield from (f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})")


def test_types_and_constants(toolkit, tmp_path):
    facts = list(facts_of_types())
    assert {"CU_LAUNCH_PARAM_END", "CUDA_SUCCESS", "sizeof(CUstream)", "offsetof(CUDA_MEMCPY3D_v2, Depth)"} <= set(
        facts
    )
    body = "".join(f'printf("{fact} %lld\\n", (long long){fact});\n' for fact in facts)
    outputs = []
    for header in (TYPES, "cuda.h"):
        text = f'#include <stddef.h>\n#include <stdio.h>\n#include "{header}"\nint main(void) {{ {body} }}'
        compile_c(text, toolkit, "-o", tmp_path / "facts")
        outputs.append(subprocess.check_output([tmp_path / "facts"], text=True).splitlines())
    assert outputs[0] == outputs[1]


def test_functions_and_their_versions(toolkit):
    """If a function has a later version, cuda.h makes its name a macro for a longer one."""
    names = re.findall(r"X\(CUresult, (\w+)", FUNCTIONS.read_text())
    lines = [
        "#include <cuda.h>",
        f'#include "{FUNCTIONS}"',
        "#define SAME(Result, name, list) _Static_assert(_Generic(&name, Result(*) list: 1, default: 0), #name);",
        "CUDA_FUNCTIONS(SAME) CUDA_OPTIONAL_FUNCTIONS(SAME)",
        "#define QUOTED(name) #name",
        "#define SYMBOL(name) QUOTED(name)",
        *(f'_Static_assert(sizeof SYMBOL({name}) == sizeof "{name}", "{name} is old");' for name in names),
    ]
    assert "cuInit" in names
    compile_c("\n".join(lines), toolkit, "-fsyntax-only")
