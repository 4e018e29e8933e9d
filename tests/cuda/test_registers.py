"""Products on matrix units have nearly all of a thread's registers, and must spill none."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "tools" / "bench"


def assembler_log(toolkit, source):
    for builtins in toolkit.glob("lib*/libnvrtc-builtins.so.13.*"):
        ctypes.CDLL(str(builtins))
    nvrtc = ctypes.CDLL(str(next(toolkit.glob("lib*/libnvrtc.so.13"))))
    program, log = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 16)
    options = [b"-arch=sm_90", b"--fmad=false", b"--disable-warnings", b"--no-cache", b"--ptxas-options=-v"]
    assert not nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, None, None)
    assert not nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return log.value.decode()


@pytest.mark.parametrize("flag", ["--dim", "--hint"])
@pytest.mark.parametrize(
    ("workload", "sizes"),
    [("dense", "M=4096 N=4096 K=4096"), ("dense", "M=2047 N=2047 K=2047"), ("conv", "B=32 H=56 W=56 C=128")],
)
def test_nothing_spills(simulation, toolkit, workload, sizes, flag):
    words = [simulation.dcg, "compile", BENCH / f"{workload}_f16.dcg", "--profile", "h100", "--emit", "cuda"]
    source = subprocess.run(
        words + [f"{flag}={size}" for size in sizes.split()], capture_output=True, check=True
    ).stdout
    assert b"mma.sync" in source
    assert set(re.findall(r"(\d+) bytes spill", assembler_log(toolkit, source))) == {"0"}
