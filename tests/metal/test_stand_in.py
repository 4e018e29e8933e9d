"""The Metal stand-in is strict: it runs what is right, and rejects or refuses what Metal would."""

import sys
from pathlib import Path

import pytest
from simulated import REJECTED, simulate, succeeds

CLIENT = [sys.executable, "-S", Path(__file__).with_name("client.py")]

MISUSES = {
    "send(device, 'newBufferWithLength:', 4)": "unrecognized selector newBufferWithLength:",
    "metal.objc_msgSend(c.c_uint64(device), c.create_string_buffer(b'name', 32))": "never registered",
    "pipeline(chosen=options())": "fast math is left on",
    "pipeline(chosen=options(setMathMode=0))": "fast math is left on",
    "pipeline(chosen=options(setMathMode=0, setMathFloatingPointFunctions=0))": "fast math is left on",
    "send(buffer(storage=PRIVATE), 'contents')": "contents of a private buffer",
    "buffer(send(device, 'maxBufferLength') + 1)": "past maxBufferLength",
    "buffer(0)": "a buffer of no bytes",
    "send(buffer(), 'release'); send(owned[-1], 'length')": "MTLBuffer after its release",
    "x = integers(buffer()); send(owned.pop(), 'release'); x[0]": "memory after its release",
    "name = send(device, 'name'); end_pool(); send(name, 'UTF8String')": "NSString after its release",
    "send(device, 'release')": "MTLDevice is released too often",
    "send(buffer(), 'retain')": "leak of 1 MTLBuffer",
    "send(device, 'retain')": "leak of 1 MTLDevice",
    "end_pool(); send(queue, 'commandBuffer')": "autoreleased with no pool",
    "begin()": "an encoder is left open",
    "begin(); send(commands, 'commit')": "a commit with an encoder left open",
    "begin(); send(commands, 'computeCommandEncoderWithDispatchType:', 0)": "a second encoder",
    "begin(); finish(); send(encoder, 'memoryBarrierWithScope:', 1)": "after endEncoding",
    "begin(); finish(); send(commands, 'commit')": "committed twice",
    "begin(); send(commands, 'waitUntilCompleted')": "not committed",
    "begin(); send(encoder, 'setBytes:length:atIndex:', bytes(4097), 4097, 0)": "setBytes of 4097 bytes",
    "run(pipeline(), *[buffer()] * 32)": "buffer index 31",
    "run(pipeline(), queue)": "an MTLCommandQueue where an MTLBuffer is needed",
    "run(pipeline(), buffer(), offset=256)": "past the end of its buffer",
    "run(pipeline(), buffer(), offset=2)": "misaligned offset",
    "run(pipeline(), buffer(), threads=1025)": "past maxTotalThreadsPerThreadgroup",
    "run(pipeline(), buffer(), threads=65)": "out of the bounds",
    "run(pipeline(parameters='device int *x [[buffer(1)]]'), buffer())": "nothing bound at index 1",
    "run_through_table(0)": "not resident for writing",
    "run_through_table(READ)": "not resident for writing",
    "run_through_table(WRITE, 'contents')": "not resident for writing",
    "run(pipeline('if (i < 40) threadgroup_barrier(mem_flags::mem_threadgroup);'), buffer())": "divergent",
    "run(pipeline('threadgroup int t[8]; t[i] = 1;'), buffer())": "undefined behaviour",
}


@pytest.mark.parametrize("code", MISUSES)
def test_a_misuse_is_rejected(code):
    done = simulate(*CLIENT, code)
    assert done.returncode == REJECTED and MISUSES[code] in done.stderr, done.stderr


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("'double y = 1;'", "poisoned"),
        ("'thread int *y = (thread int *)x;'", "address space"),
        ("'x[i] = 1;', 'constant int *x [[buffer(0)]]'", "read-only"),
        ("'', 'int *x [[buffer(0)]]'", "address space"),
        ("'', 'device int *x [[buffer(31)]]'", "out of bounds"),
        ("'', 'device int *x [[buffer(0)]], device int *y [[buffer(0)]]'", "taken"),
        ("'', 'device int *x [[bufer(0)]]'", "unknown attribute"),
        ("'x[i] = int(precise::erf(1.0f));'", "erf"),
        ("'x[i] = int(simd_shuffle_xor(long(i), 1));'", "no 64-bit integer"),
        ("'threadgroup int t[8193]; t[i] = 1;'", "threadgroup memory"),
    ],
)
def test_wrong_msl_gets_an_error(arguments, words):
    done = simulate(*CLIENT, f"pipeline({arguments})")
    assert done.returncode == 1 and words in done.stderr, done.stderr


def test_a_selector_of_a_later_macos_is_unknown():
    assert "unrecognized selector setMathMode:" in simulate(*CLIENT, "options(setMathMode=0)", macos=14).stderr


def test_buffers_are_bound_by_their_indices():
    code = """
x, y = buffer(), buffer()
integers(y)[:] = range(64)
run(pipeline('x[i] = simd_shuffle_xor(y[i], 3);', 'device int *y [[buffer(1)]], device int *x [[buffer(0)]]'), x, y)
print(integers(x)[:5], run_through_table(READ | WRITE))
"""
    assert succeeds(*CLIENT, code) == "[3, 2, 1, 0, 7] 7\n"


@pytest.mark.parametrize(
    "order, between, result",
    [("SERIAL", "", 2), ("CONCURRENT", "send(encoder, 'memoryBarrierWithScope:', 1)", 2), ("CONCURRENT", "", 1)],
)
def test_only_barriers_order_a_concurrent_encoder_and_results_wait(order, between, result):
    code = f"""
x = buffer()
begin({order})
dispatch(pipeline('x[i] = 1;'), x)
{between}
dispatch(pipeline(), x)
send(encoder, 'endEncoding')
send(commands, 'commit')
early = integers(x)[0]
send(commands, 'waitUntilCompleted')
print(early, integers(x)[0])
"""
    assert succeeds(*CLIENT, code) == f"-1 {result}\n"


def test_arithmetic_flushes_subnormals():
    code = """
x = buffer()
integers(x)[0] = 5
run(pipeline('x[1] = x[0] * 2.0f; x[2] = x[0];', 'device float *x [[buffer(0)]]'), x)
print(integers(x)[1:3])
"""
    assert succeeds(*CLIENT, code) == "[0, 5]\n"
