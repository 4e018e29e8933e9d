"""NumPy's arrays reach a graph through `__dlpack__`, with no copy."""

import ctypes
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
DCG = Path(os.environ["DCG"]).resolve()
RUNTIME = DCG.parents[1] / "lib/libdcgrt.so"

pytestmark = pytest.mark.skipif(
    b"libasan" in RUNTIME.read_bytes(), reason="Python is not built with the sanitizer; unit/runtime_dlpack_test is"
)

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
NAMES = dict(zip(TYPES, "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64".split(), strict=True))
TENSOR_BYTES = 128

# It holds the header's own declarations to NumPy's capsules.
GLUE = """
#include <dcg/dlpack.h>
dcg_dlpack_tensor *inside(dcg_dlpack_managed *managed) { return managed->major == 1 ? &managed->dl_tensor : 0; }
int is_read_only(dcg_dlpack_managed *managed) { return managed->flags & DCG_DLPACK_READ_ONLY; }
void move_to_offset(dcg_dlpack_tensor *tensor) { tensor->data = (char *)tensor->data - 24; tensor->byte_offset += 24; }
"""

capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
capsule_pointer.restype = ctypes.c_void_p


class Error(ctypes.Structure):
    _fields_ = [("head", ctypes.c_uint64 * 8), ("message", ctypes.c_char * 1984)]


class Runtime:
    def __init__(self, folder):
        graphs = (f"graph {t}_copy(x: {t}[R, C]) -> (y: {t}[R, C]) {{ y = x }}\n" for t in NAMES.values())
        (folder / "g.dcg").write_text("".join(graphs) + "graph scalar(x: f32) -> (y: f32) { y = x + 1 }")
        (folder / "glue.c").write_text(GLUE)
        subprocess.run([DCG, "compile", "g.dcg", "-o", "g.dcgx", "--cpu", "native"], cwd=folder, check=True)
        words = ["cc", "-shared", "-fPIC", "-I", ROOT / "runtime/include", "glue.c", "-o", "glue.so"]
        subprocess.run(words, cwd=folder, check=True)
        self.library, self.glue = ctypes.CDLL(RUNTIME), ctypes.CDLL(folder / "glue.so")
        self.library.dcg_module_graph.restype = self.glue.inside.restype = ctypes.c_void_p
        context, self.module = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("dcg_context_create", None, ctypes.byref(context))
        self.call("dcg_module_load", context, bytes(folder / "g.dcgx"), ctypes.byref(self.module))

    def call(self, name, *arguments):
        error = Error()
        if getattr(self.library, name)(*arguments, ctypes.byref(error)):
            raise ValueError(error.message.decode())

    def run(self, graph, *arrays, form="versioned"):
        capsules = [array.__dlpack__(max_version=None if form == "legacy" else (1, 0)) for array in arrays]
        tensors = (ctypes.c_uint64 * (TENSOR_BYTES // 8) * len(arrays))()
        for capsule, tensor in zip(capsules, tensors, strict=True):
            pointer = ctypes.c_void_p(capsule_pointer(capsule, b"dltensor" + b"_versioned" * (form != "legacy")))
            if form != "legacy":
                pointer = ctypes.c_void_p(self.glue.inside(pointer))
            if form == "offset":  # NumPy itself adds a view's offset to the pointer
                self.glue.move_to_offset(pointer)
            self.call("dcg_tensor_from_dlpack", pointer, tensor)
        graph = ctypes.c_void_p(self.library.dcg_module_graph(self.module, graph.encode()))
        self.call("dcg_run", graph, tensors, ctypes.c_size_t(len(arrays)))


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    return Runtime(tmp_path_factory.mktemp("dlpack"))


def matrix(dtype="float32"):
    return (np.arange(24).reshape(4, 6) % 7).astype(dtype)


@pytest.mark.parametrize("dtype", TYPES)
def test_each_type(runtime, dtype):
    y = np.zeros((4, 6), dtype)
    runtime.run(f"{NAMES[dtype]}_copy", matrix(dtype), y)
    np.testing.assert_array_equal(y, matrix(dtype))


@pytest.mark.parametrize("form", ["legacy", "versioned", "offset"])
def test_views_that_start_inside_an_array(runtime, form):
    y = np.zeros((4, 6), np.float32)
    runtime.run("f32_copy", matrix()[1:3], y[2:], form=form)
    np.testing.assert_array_equal(y, np.vstack([np.zeros((2, 6)), matrix()[1:3]]))


@pytest.mark.parametrize(
    "x", [matrix()[1::5, 2:5], matrix()[2:3].T, matrix()[::-1][:1], matrix()[:0, ::2], matrix()[1][:, None]]
)
def test_a_stride_that_is_never_taken_does_not_matter(runtime, x):
    y = np.full(x.shape, -1, np.float32)
    runtime.run("f32_copy", x, y)
    np.testing.assert_array_equal(y, x)


def test_a_scalar(runtime):
    y = np.array(0, np.float32)
    runtime.run("scalar", np.array(2, np.float32), y)
    assert y == 3


@pytest.mark.parametrize(
    "x, words",
    [
        (matrix().T, "axis 1 .* stride of 6, not 1; pass a contiguous copy"),
        (matrix()[:, ::2], "axis 1 .* stride of 2, not 1"),
        (matrix()[:, :5], "axis 0 .* stride of 6, not 5"),
        (matrix()[::-1], "axis 0 .* stride of -6, not 6"),
        (np.broadcast_to(matrix()[0], (4, 6)), "axis 0 .* stride of 0, not 6"),
        (matrix("complex64"), "no element type is DLPack's code 5 with 64 bits"),
        (np.zeros([1] * 9, np.float32), r"rank \(9\)"),
        (matrix("float64"), "'x'.*f64"),
    ],
)
def test_what_would_be_misread_is_refused(runtime, x, words):
    with pytest.raises(ValueError, match=words):
        runtime.run("f32_copy", x, np.zeros(x.shape[:2], np.float32))


@pytest.mark.parametrize("is_writable", [True, False])
def test_the_read_only_flag(runtime, is_writable):
    x = matrix()
    x.flags.writeable = is_writable
    capsule = x.__dlpack__(max_version=(1, 0))
    assert runtime.glue.is_read_only(ctypes.c_void_p(capsule_pointer(capsule, b"dltensor_versioned"))) != is_writable


@pytest.mark.parametrize("first, second", [("dlpack", "dcg"), ("dcg", "dlpack")])
def test_the_header_goes_with_dlpacks_own(first, second):
    if not Path("/usr/include/dlpack/dlpack.h").exists():
        pytest.skip("needs libdlpack-dev, which tools/test.sh installs")
    same = {name: name for name in ("data", "ndim", "shape", "strides", "byte_offset")}
    same |= {name: f"device.{name}" for name in ("device_type", "device_id")}
    same |= {name: f"dtype.{name}" for name in ("code", "bits", "lanes")}
    facts = [f"offsetof(dcg_dlpack_tensor, {ours}) == offsetof(DLTensor, {theirs})" for ours, theirs in same.items()]
    for name in "CPU CUDA CUDA_Host Metal CUDA_Managed Int UInt Float Bfloat".split():
        facts.append(f"+DCG_DLPACK_{name.upper()} == +kDL{name.replace('_', '')}")
    source = f"#include <{first}/dlpack.h>\n#include <{second}/dlpack.h>\n"
    source += "".join(f'_Static_assert({fact}, "");\n' for fact in facts)
    source += "int f(const DLTensor *given, dcg_tensor *x) { return dcg_tensor_from_dlpack(given, x, NULL); }"
    words = ["cc", "-Werror", "-fsyntax-only", "-I", ROOT / "runtime/include", "-xc", "-"]
    subprocess.run(words, input=source, text=True, check=True)
