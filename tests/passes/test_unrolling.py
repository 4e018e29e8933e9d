"""Which reducers and repeats are written out."""

import re

import pytest


def test_taps_become_constants(emit):
    source = """const TAPS: f32[3] = [0.25, 0.5, 0.125]
    graph g(x: f32[N]) -> (y: f32[N - 2]) { y[i] = sum[k](TAPS[k] * x[i + k]) }"""
    ir = emit("ir", source)
    assert "sum[" not in ir and "TAPS[" not in ir and "0.125" in ir


@pytest.mark.parametrize(
    ("inputs", "value", "loops"),
    [
        ("x: f32[M, N]", "max[a < 3, b < 3](x.clamp[i + a, j + b])", 0),
        ("x: f32[M, N], w: f32[5, 5]", "sum[a, b](x.zero[i + a, j + b] * w[a, b])", 0),
        ("x: f32[M, 3], w: f32[3, N]", "sum[k](x[i, k] * w[k, j])", 0),
        ("x: f32[M, 8], w: f32[8, N]", "sum[k](x[i, k] * w[k, j])", 1),
        ("x: f32[M, 3], w: f32[3, 3, N]", "sum[a, c](x.zero[i + a, c] * w[a, c, j])", 2),
        ("x: f32[M, N, C]", "sum[a < 3, c](x.zero[i + a, j, c])", 2),
        ("x: f32[M, N, 16]", "sum[c](x[i, j, c])", 1),
    ],
)
def test_only_short_reducers_outside_products_are_unrolled(emit, inputs, value, loops):
    ir = emit("ir", f"graph g({inputs}) -> (y: f32[M, N]) {{ y[i, j] = {value} }}")
    assert ir.count("sum[") + ir.count("max[") == loops


@pytest.mark.parametrize(
    ("count", "size", "value", "repeats"),
    [
        ("50", 10**6, "u.clamp[i - 1] + u.clamp[i + 1]", ["5"]),
        ("23", 10**6, "u.clamp[i - 1] + u.clamp[i + 1]", ["2", "3"]),
        ("T", 10**6, "u.clamp[i - 1] + u.clamp[i + 1]", ["T / 10", "T % 10"]),
        ("50", 1000, "u.clamp[i - 1] + u.clamp[i + 1]", ["50"]),
        ("50", 10**6, "u[i] + u[N - 1 - i] + u.clamp[i / 2]", ["50"]),
    ],
)
def test_steps_of_a_large_stencil_are_put_together(emit, count, size, value, repeats):
    source = f"graph g(inout u: f32[N], T: dim) {{ repeat t < {count} {{ u[i] = {value} }} }}"
    assert re.findall(r"repeat \S+ < (.*) \{", emit("ir", source, "--hint", f"N={size}")) == repeats


@pytest.mark.parametrize(
    ("term", "count"),
    [("x.clamp[i + a - 2, j + b - 2]", 1), ("x.clamp[i + a, j + b] * b", 0), ("x.clamp[2 * i + a, 2 * j + b]", 0)],
)
def test_only_a_sliding_window_is_separated(emit, term, count):
    ir = emit("ir", f"graph g(x: f32[M, N]) -> (y: f32[M, N]) {{ y[i, j] = sum[a < 5, b < 5]({term}) }}")
    assert ir.count("    y.columns[") == count
