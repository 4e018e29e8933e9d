"""The stand-in for CUDA, and the engine under it, do what a GPU would and reject what it would."""

import sys
from pathlib import Path

import pytest

CALLS = Path(__file__).with_name("calls.py")
REJECTED = 70


@pytest.fixture(scope="module")
def play(simulation, tmp_path_factory):
    images = tmp_path_factory.mktemp("images")
    simulation.succeeds(sys.executable, CALLS, images)
    return lambda statements, **settings: simulation.run(sys.executable, "-S", CALLS, images, statements, **settings)


RIGHT = {
    "barriers and shuffles": "launch('total'); assert read()[:64] == [2016] * 64",
    "fresh memory is poisoned": "assert read() == [-1] * COUNT",
    "shared memory is poisoned for each group": "launch('stale', groups=3, threads=1); assert read()[:3] == [-1] * 3",
    "groups and threads are shuffled": (
        "launch('poke', threads=1); launch('arrive', groups=7); order = read()[1:449]\n"
        "groups, threads = [n // 64 for n in order], order[:64]\n"
        "assert sorted(order) == list(range(448)) and groups != sorted(groups) and threads != sorted(threads)"
    ),
    "a warp may shuffle alone": "launch('some_shuffle', 32)",
    "streams have no order among them": (
        "streams, last = [make('cuStreamCreate', 1) for _ in range(2)], set()\n"
        "for _ in range(30):\n"
        "    launch('fill', 1, stream=streams[0]); launch('fill', 2, stream=streams[1]); wait(); last.add(read()[0])\n"
        "assert last == {1, 2}\n"
        "for stream in streams: call('cuStreamDestroy_v2', stream)"
    ),
    "work is not done until it is waited for": (
        "host = make('cuMemHostAlloc', 256, 2); word = ctypes.c_int32.from_address(host)\n"
        "launch('fill', 5, y=host); assert word.value == -1; wait(); assert word.value == 5\n"
        "call('cuMemFreeHost', host)"
    ),
    "a copy is poison until its batch is waited for": (
        "launch('copies', 1, threads=1); assert read()[4:9] == [-1, 7, -1, 0, -1]"
    ),
    "ldmatrix deals out pairs of a row, or of a column": (
        "launch('blocks', 8, threads=32); pairs = [(word & 0xFFFF, word >> 16) for word in read()]\n"
        "assert pairs[4 * 13 + 2] == (128 + 26, 128 + 27) and pairs[128 + 4 * 13 + 2] == (128 + 19, 128 + 27)"
    ),
    "dynamic shared memory is poisoned": "launch('pooled', 63, dynamic=64, allowed=64); assert read()[0] == 255",
    "PTX runs too": "call('cuModuleUnload', module); module = load('PTX'); launch('fill', 7); assert read()[0] == 7",
}

WRONG = {
    "make('cuMemAlloc', 16)": "cuMemAlloc is an old version",
    "launch('fill', size=12)": "takes 16 bytes of arguments, not 12",
    "launch('fill', threads=128)": "launch bounds",
    "launch('peek', threads=1025)": "past the limit of 1024",
    "launch('peek', groups=1 << 31)": "past the limit of 2147483647",
    "launch('peek', groups=0)": "an empty launch",
    "ctypes.string_at(memory, 4)": "the host touched private device memory",
    "host = ctypes.create_string_buffer(256); launch('fill', y=ctypes.addressof(host))": "is not in device memory",
    "launch('peek', COUNT)": "out of the bounds of an allocation",
    "launch('poke', -1)": "wrote out of the bounds",
    "launch('pair', 1)": "undefined behaviour",
    "launch('stale', 4)": "undefined behaviour",
    "launch('fill'); call('cuMemFree_v2', memory)": "after its release",
    "host = make('cuMemHostAlloc', 8, 2); call('cuMemFreeHost', host); ctypes.string_at(host, 4)": "after its release",
    "launch('fill'); call('cuModuleUnload', module)": "a use of a function after its release",
    "call('cuMemFreeHost', memory)": "not a live allocation of this kind",
    "call('cuMemcpyAsync', memory + 4, memory, 8, 0)": "overlap",
    "prefetch(memory, 4, make('cuStreamCreate', 1))": "is not managed memory",
    "prefetch(make('cuMemAllocManaged', 8, 1), 9, make('cuStreamCreate', 1))": "pass the end",
    "prefetch(make('cuMemAllocManaged', 8, 1), 8, 0)": "would hold up",
    "m = make('cuMemAllocManaged', 8, 1); prefetch(m, 8, make('cuStreamCreate', 1)); call('cuMemFree_v2', m)": (
        "is in flight"
    ),
    "make('cuGraphCreate', 0)": "leak of 1 graph",
    "make('cuStreamCreate', 0)": "the context is released before its stream",
    "make('cuCtxPopCurrent_v2'); launch('fill')": "no context is current",
    "make('cuCtxCreate_v4', None, 0, 0); launch('fill')": "another context's",
    "load('PTX', lambda text: b' ' + text)": "source is not known",
    "launch('copies', 0, threads=1)": "has not waited for",
    "launch('blocks', 64, threads=32)": "bank conflict",
    "launch('blocks', 12, threads=32)": "not aligned",
    "launch('blocks', 8, threads=16)": "a whole subgroup",
    "launch('pooled', dynamic=64)": "bytes of dynamic shared memory",
    "launch('pooled', 64, dynamic=64, allowed=64)": "out of the bounds",
    "launch('some_wait', 32)": "divergent threads",
    "launch('some_wait', 1)": "divergent threads",
    "launch('two_barriers', 32)": "divergent threads",
    "launch('some_shuffle', 31)": "divergent threads",
}


@pytest.mark.parametrize("behaviour", RIGHT)
def test_a_right_program_runs(play, behaviour):
    done = play(RIGHT[behaviour])
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("statements", WRONG)
def test_a_wrong_program_is_rejected(play, statements):
    done = play(statements)
    assert done.returncode == REJECTED and WRONG[statements] in done.stderr, done.stderr


def test_too_much_shared_memory_is_rejected(play):
    assert "has 16 bytes of shared memory" in play("launch('stale')", max_shared_memory_per_block=15).stderr


@pytest.mark.parametrize(
    "settings, error",
    [
        (dict(devices=100), "cuModuleLoadDataEx gives 209"),
        (dict(devices=89), "cuModuleLoadDataEx gives 209"),
        (dict(memory=2047), "cuMemAlloc_v2 gives 2"),
        (dict(devices=""), "cuInit gives 100"),
    ],
    ids=str,
)
def test_what_a_right_program_can_meet_is_an_error(play, settings, error):
    assert play("", **settings).stderr.strip() == error
