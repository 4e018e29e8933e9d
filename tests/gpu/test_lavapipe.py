"""What lavapipe gets wrong by itself is either worked around or reported."""

import json
import math
import os
import subprocess
from fractions import Fraction

import numpy as np
import pytest

# No step can be regrouped, so one thread makes them all.
CHAIN = "graph chain(x: u32[N]) -> (y: u32[N]) { y[i] = scan[i](s = u32(1), (s * s) ^ x[i]) }"


def dcg(*words):
    return subprocess.run([os.environ["DCG"], *words], capture_output=True, text=True)


@pytest.fixture(scope="module")
def device():
    for each in json.loads(dcg("devices", "--json").stdout):
        if each["backend"] == "vulkan" and "llvmpipe" in each["device_name"]:
            return f"vulkan:{each['index']}"
    pytest.skip("needs lavapipe")


@pytest.fixture
def run(device, tmp_path):
    def run_source(source, **inputs):
        """Gives y, or the error."""
        (tmp_path / "case.dcg").write_text(source)
        for name, value in inputs.items():
            np.save(tmp_path / name, value)
        flags = [f"--in={name}={tmp_path / name}.npy" for name in inputs]
        done = dcg("run", tmp_path / "case.dcg", "--device", device, *flags, f"--out=y={tmp_path / 'y.npy'}")
        assert done.returncode in (0, 1)
        return done.stderr if done.returncode else np.load(tmp_path / "y.npy")

    return run_source


def chain(x):
    state = 1
    return [state := (state * state ^ int(each)) % 2**32 for each in x]


def test_a_loop_gets_past_the_limit_on_passes(run):
    x = np.arange(200_000, dtype=np.uint32)
    assert list(run(CHAIN, x=x)) == chain(x)


def test_a_loop_that_is_cut_short_is_reported(run):
    x = np.arange(1_000_000, dtype=np.uint32)
    y = run(CHAIN, x=x)
    assert "cut a long loop short" in y if isinstance(y, str) else list(y) == chain(x)


def nearest_f32(exact):
    if exact == 0:
        return 0.0
    step = Fraction(2) ** (math.frexp(exact)[1] - 24)
    return float(round(exact / step) * step)


def test_fma_rounds_once(run):
    random = np.random.default_rng(1)
    a, b = (np.ldexp(random.uniform(-1, 1, 6000), random.integers(-20, 20, 6000)).astype(np.float32) for _ in range(2))
    scales = np.concatenate([-np.ones(2000), np.ldexp(random.uniform(-1, 1, 4000), random.integers(-70, 70, 4000))])
    c = (a * b * scales).astype(np.float32)
    # Each product here lies on a tie between two f32, which the smallest addend breaks.
    a[:100], b[:100], c[:100] = 4097, 4097, np.ldexp(random.choice([-1.0, 1.0], 100), -np.arange(100))
    y = run("graph f(a: f32[N], b: f32[N], c: f32[N]) -> (y: f32[N]) { y = fma(a, b, c) }", a=a, b=b, c=c)
    exact = [Fraction(float(p)) * Fraction(float(q)) + Fraction(float(r)) for p, q, r in zip(a, b, c, strict=True)]
    wanted = np.array([nearest_f32(each) for each in exact])
    normal = (wanted == 0) | (abs(wanted) >= np.finfo(np.float32).tiny) & (abs(c) >= np.finfo(np.float32).tiny)
    assert (y[normal] == wanted[normal]).all()


def test_fma_has_no_overflow_on_the_way(run):
    big = np.finfo(np.float32).max
    a, b, c = np.array([[big, 2, -big], [big, 2, -np.inf], [big, 2, 1], [np.inf, 0, 1]], np.float32).T
    y = run("graph f(a: f32[N], b: f32[N], c: f32[N]) -> (y: f32[N]) { y = fma(a, b, c) }", a=a, b=b, c=c)
    np.testing.assert_array_equal(y, [big, -np.inf, np.inf, np.nan])


def test_a_zero_that_unrolling_reveals_still_meets_infinity(run):
    y = run("graph f(x: f32[20]) -> (y: f32) { y = sum[i](f32(i) * x[i]) }", x=np.full(20, np.inf, np.float32))
    assert np.isnan(y)


def test_functions_of_f64_are_refused(run):
    assert "exp of f64" in run("graph f(x: f64[N]) -> (y: f64[N]) { y = exp(x) }", x=np.ones(2))
