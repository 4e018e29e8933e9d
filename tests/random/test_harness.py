"""The guard pages and the shrinker do their jobs; and faults that only a guard page shows stay fixed."""

import ctypes

import numpy as np
import pytest
import syntax as s
from configurations import Configuration
from guarded import GuardedArray
from library import Tensor
from model import run_model
from programs import Kind, generate
from sandbox import Died, Sandbox
from shrinking import shrink
from source import write_source
from values import Unusable

# LLVM once loaded the upper half of the last vector with no mask.
MASKED_TAIL = """
const C: i32[4] = [5, 6, 7, 8]
graph main(x: u64[11, 11], N: dim) -> (y: i16[11, 11]) {
    t[i, j < 11] = !(j + 1 < 11) ? 10 : x[j + 1, i]
    y[i, j] = bool(t[j, i]) ? 1 : C[N]
}
"""


def read_byte(dcg, folder, touches_end, place):
    array = GuardedArray(np.arange(5, dtype=np.uint8), touches_end, False)
    return ctypes.string_at(array.address + place, 1)[0]


@pytest.mark.parametrize(("touches_end", "inside", "outside"), [(True, 4, 5), (False, 0, -1)])
def test_one_byte_outside_is_fatal(build, touches_end, inside, outside):
    with Sandbox(build) as sandbox:
        with pytest.raises(Died):
            sandbox.call(read_byte, touches_end, outside)
        assert sandbox.call(read_byte, touches_end, inside) == inside


def run_masked_tail(dcg, folder):
    (folder / "tail.dcg").write_text(MASKED_TAIL)
    module = dcg.compile(folder / "tail.dcg", Configuration())
    contents = {"u64": np.zeros((11, 11), np.uint64), "i64": np.array(2), "i16": np.zeros((11, 11), np.int16)}
    arrays = {element: GuardedArray(array, True, True) for element, array in contents.items()}
    with dcg.loaded(module, 1) as run:
        run({}, (Tensor * 3)(*(Tensor.of(e, a.array.shape, a.address) for e, a in arrays.items())))
    return arrays["i16"].array.tolist()


def test_a_guarded_tail_of_wide_elements_reads_nothing_outside(build):
    with Sandbox(build) as sandbox:
        assert sandbox.call(run_masked_tail) == [[7] * 11] * 10 + [[1] * 11]


def reads_a_mirror(program):
    try:
        run_model(program)
    except Unusable:
        return False
    return ".mirror" in write_source(program).text


@np.errstate(all="ignore")
def test_shrinking_leaves_only_what_matters():
    programs = (generate(seed, Kind()).program for seed in range(1000))
    program = next(program for program in programs if len(program.body) > 3 and reads_a_mirror(program))
    small = shrink(program, reads_a_mirror)
    assert reads_a_mirror(small)
    assert len(small.body) == 1
    assert len(s.tensors_read(small.body)) <= 3
