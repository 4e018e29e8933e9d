"""Code that was planned for large sizes gives the interpreter's results at every small and awkward one."""

import os
import platform
import subprocess

import numpy as np
import pytest

SIZES = [(2, 0), (1, 1), (3, 5), (4, 33), (5, 34), (7, 131)]
TAPS = "const TAPS: i32[5] = [1, 4, 6, 4, 1]\n"

# Each is the type and the trailing axes of x and y, and a body.
PROGRAMS = {
    "clamp": ("i32", "", "y[i, j] = x.clamp[i - 1, j] + 3 * x.clamp[i, j - 2] + 5 * x.clamp[i, j + 1]"),
    "wrap": ("i32", "", "y[i, j] = x.wrap[i, j - 1] + 3 * x.wrap[i + 1, j + 3]"),
    "mirror": ("i16", "", "y[i, j] = x.mirror[i, j - 3] + 3 * x.mirror[i, j + 2]"),
    "zero": ("u8", "", "y[i, j] = max[a < 3, b < 3](x.zero[i + a - 1, j + b - 1])"),
    "window": ("i32", ", 3", "y[i, j, c] = sum[b < 4, a < 3](x.mirror[i + a - 2, j + b - 1, c])"),
    "border": ("i32", "", "y[i, j] = j == 0 || j >= W - 2 ? 7 : x[i, j - 1] - x[i, j + 2]"),
    "strides": ("u8", "", "y[i, j] = x.clamp[i, 2 * j - 1] + 3 * x.zero[i, W - j] + x[i, W - 1 - j]"),
    "in place": ("i32", "", "y = x + 1; repeat 3 { y[i, j] = 3 * y[i, j] + x.clamp[i, j + 1] }"),
    "channels": (
        "u8",
        ", 3",
        """down[i < H, j, c] = sum[k](TAPS[k] * x.clamp[i + k - 2, j, c])
        soft[i, j < W, c] = (sum[k](TAPS[k] * down.clamp[i, j + k - 2, c]) + 128) >> 8
        y = clamp(2 * x - soft, 0, 255)""",
    ),
    "planes": ("u8", ", 3", "y[i, j, c] = (x[i, j, 0] + 2 * x[i, j, 1] + x[i, j, 2] + i32(c)) / 5"),
    "strided window": ("u8", "", "y[i, j] = sum[b < 17](x.zero[i - 1, 2 * j + b - 20] + x.zero[i, 9 - 3 * j + b])"),
    "narrow tail": ("i16", "", "y[i, j] = sum[k < 20](x[x.wrap[i, k] % H, j])"),
    "guarded rows": ("i32", "", "y[i, j] = sum[a < 17](x.zero[i + a - 8, j - 1] + x.zero[i - a, j + 1])"),
    "table": ("i32", "", "at[j < W] = 7 * j + 3; y[i, j] = x.clamp[i, at[j] / 11] + i32(at[j] % 13)"),
    "passes in rows": (
        "i32",
        "",
        """y = x; other = x + 1
        repeat t < 5 {
            from[j < W] = (j * (t + 3) + 1) % W
            new[i, j] = y[i, from[j]] + 3 * other[i, W - 1 - j]
            other[i, j] = other[i, from[j]] - y[i, W - 1 - j]
            y = new
        }""",
    ),
    "scan down columns": (
        "i32",
        "",
        """run[i, j] = scan[i](s = x[0, j], 3 * s + x[i, j])
        top[j] = max[i](run[i, j])
        y[i, j] = top[j] - run[H - 1 - i, j]""",
    ),
    "scan along rows": (
        "i32",
        "",
        """total[i] = sum[j](x[i, j])
        run[i, j] = scan[j](s = 0, (s ^ x[i, j]) + total[i])
        y[i, j] = run[i, W - 1] - run[i, j]""",
    ),
    "steps": (
        "i32",
        "",
        """y = x; old = x * 2
        repeat t < W % 23 {
            new[i, j] = y.clamp[i, j - 1] + y.zero[i + 1, j] - old[i, j] + i32(t)
            old = y; y = new
        }""",
    ),
}


def dcg(*arguments):
    done = subprocess.run([os.environ["DCG"], *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_the_interpreter(tmp_path, name):
    element, axes, body = PROGRAMS[name]
    source, module, x, y = (tmp_path / file for file in ("g.dcg", "g.dcgx", "x.npy", "y.npy"))
    source.write_text(f"{TAPS}graph g(x: {element}[H, W{axes}]) -> (y: {element}[H, W{axes}]) {{ {body} }}")
    dcg("compile", source, "-o", module, "--cpu", "native", "--hint", "H=2000", "--hint", "W=2000")
    random = np.random.default_rng(1)
    for size in SIZES:
        shape = (*size, 3) if axes else size
        np.save(x, random.integers(0, 256, shape).astype(f"{element[0]}{int(element[1:]) // 8}"))
        dcg("run", source, "--device", "reference", "--in", f"x={x}", "--out", f"y={y}")
        wanted = np.load(y)
        dcg("run", module, "--in", f"x={x}", "--out", f"y={y}")
        np.testing.assert_array_equal(np.load(y), wanted, err_msg=str(size))


@pytest.mark.parametrize("count", [1, 7, 100000])
def test_estimated_root_is_accurate(tmp_path, count):
    source, x, y = (tmp_path / file for file in ("g.dcg", "x.npy", "y.npy"))
    source.write_text("graph g(x: f32[N]) -> (y: f32[N]) { y = rsqrt(max(x, 1.2e-38)) }")
    bits = np.random.default_rng(1).integers(0x00900000, 0x7F800000, count, dtype=np.uint32)
    values = np.concatenate([np.float32([4, np.inf, np.nan, 3.4e38]), bits.view(np.float32)])[:count]
    np.save(x, values)
    dcg("run", source, "--device", "cpu", "--in", f"x={x}", "--out", f"y={y}")
    np.testing.assert_array_max_ulp(np.load(y), (1 / np.sqrt(np.float64(values))).astype(np.float32), 1)


@pytest.mark.parametrize("element", ["u8", "i16", "f32", "f64"])
def test_transposition_moves_every_element(tmp_path, element):
    source, module, x, y = (tmp_path / file for file in ("g.dcg", "g.dcgx", "x.npy", "y.npy"))
    source.write_text(f"graph g(x: {element}[H, W]) -> (y: {element}[W, H]) {{ y[i, j] = x[j, i] }}")
    dcg("compile", source, "-o", module, "--cpu", "native")
    for size in [(1, 1), (64, 4), (67, 263), (130, 3)]:
        values = np.random.default_rng(1).integers(0, 256, size).astype(f"{element[0]}{int(element[1:]) // 8}")
        np.save(x, values)
        dcg("run", module, "--in", f"x={x}", "--out", f"y={y}")
        np.testing.assert_array_equal(np.load(y), values.T)


@pytest.mark.parametrize("step", ["s + x[t]", "s + x[t] + x[t]", "s - -x[t]", "0.5 * s + x[t]", "x[t] - s"])
@pytest.mark.parametrize("start", ["-0.0", "0.0", "x[0]"])
def test_split_scan_keeps_the_sign_of_zero(tmp_path, step, start):
    source, x, y = (tmp_path / file for file in ("g.dcg", "x.npy", "y.npy"))
    source.write_text(f"graph g(x: f32[N]) -> (y: f32[N]) {{ y[t] = scan[t](s = {start}, {step}) }}")
    values = np.full(400001, -0.0, np.float32)
    values[300000] = 0
    np.save(x, values)
    dcg("run", source, "--device", "reference", "--in", f"x={x}", "--out", f"y={y}")
    wanted = np.load(y)
    dcg("run", source, "--device", "cpu", "--in", f"x={x}", "--out", f"y={y}")
    np.testing.assert_array_equal(np.load(y).view(np.int32), wanted.view(np.int32))


@pytest.mark.parametrize("cpu", ["native", "x86-64"])
@pytest.mark.parametrize(("left", "right"), [("i8", "i8"), ("u8", "i16"), ("i16", "i16"), ("u16", "i8")])
def test_product_of_narrow_integers_is_exact(tmp_path, left, right, cpu):
    if cpu != "native" and platform.machine() != "x86_64":
        pytest.skip("needs an x86 host")
    source, module, a, b, y = (tmp_path / file for file in ("g.dcg", "g.dcgx", "a.npy", "b.npy", "y.npy"))
    source.write_text(f"""graph g(a: {left}[M, K], b: {right}[K, N]) -> (y: i32[M, N]) {{
        y[i, j] = sum[k](i32(a[i, k]) * i32(b[k, j]))
    }}""")
    dcg("compile", source, "-o", module, "--cpu", cpu)
    random = np.random.default_rng(1)
    for rows, depth, columns in [(2, 0, 3), (1, 1, 1), (7, 2, 17), (13, 67, 40)]:
        factors = []
        for element, shape, path in [(left, (rows, depth), a), (right, (depth, columns), b)]:
            limits = np.iinfo(f"{element[0]}{int(element[1:]) // 8}")
            factors.append(random.choice(np.array([limits.min, limits.max, 0, 3], limits.dtype), shape))
            np.save(path, factors[-1])
        dcg("run", module, "--in", f"a={a}", "--in", f"b={b}", "--out", f"y={y}")
        np.testing.assert_array_equal(np.load(y), np.int32(factors[0]) @ np.int32(factors[1]))


@pytest.mark.parametrize("size", [1e-44, 1e-39, 1e-20, 1, 1e19, 3e36, 0, np.inf])
def test_reciprocal_of_a_sum_is_accurate_at_any_size(tmp_path, size):
    source, x, y = (tmp_path / file for file in ("g.dcg", "x.npy", "y.npy"))
    source.write_text("graph g(x: f32[R, C]) -> (y: f32[R, C]) { y[r, c] = x[r, c] / sum[k](x[r, k]) }")
    values = np.zeros((3, 100), np.float32)
    values[:, :4] = np.float32(size) * np.float32([1, 2, 32, 64])
    np.save(x, values)
    dcg("run", source, "--device", "reference", "--in", f"x={x}", "--out", f"y={y}")
    wanted = np.load(y)
    dcg("run", source, "--device", "cpu", "--in", f"x={x}", "--out", f"y={y}")
    np.testing.assert_allclose(np.load(y), wanted, rtol=4e-7)


@pytest.mark.parametrize(
    "body",
    [
        "y[i, d] = 7 + sum[k](a[k, i] * b[k, d])",
        "top[i] = max[k](a[k, i]); p[i, k] = top[i] - a[k, i]; y[i, d] = sum[k](p[i, k] * b[k, d])",
        "y[i, d] = sum[k]((a[k, i] ^ 5) * b[k, d])",
    ],
)
def test_deep_product_down_columns_has_every_term(tmp_path, body):
    source, module, a, b, y = (tmp_path / file for file in ("g.dcg", "g.dcgx", "a.npy", "b.npy", "y.npy"))
    source.write_text(f"graph g(a: i32[K, M], b: i32[K, D]) -> (y: i32[M, D]) {{ {body} }}")
    dcg("compile", source, "-o", module, "--cpu", "native", "--hint", "K=2000", "--hint", "M=1000", "--hint", "D=64")
    random = np.random.default_rng(1)
    for depth, rows, columns in [(0, 3, 5), (1, 1, 1), (256, 17, 7), (257, 33, 13), (1100, 70, 64)]:
        np.save(a, random.integers(-99, 99, (depth, rows), np.int32))
        np.save(b, random.integers(-99, 99, (depth, columns), np.int32))
        dcg("run", source, "--device", "reference", "--in", f"a={a}", "--in", f"b={b}", "--out", f"y={y}")
        wanted = np.load(y)
        dcg("run", module, "--in", f"a={a}", "--in", f"b={b}", "--out", f"y={y}")
        np.testing.assert_array_equal(np.load(y), wanted, err_msg=str(depth))


def test_sum_far_deeper_than_its_hint_stays_accurate(tmp_path):
    source, module, a, b, y = (tmp_path / file for file in ("g.dcg", "g.dcgx", "a.npy", "b.npy", "y.npy"))
    source.write_text("""graph g(a: f32[K, M], b: f32[K, N]) -> (y: f32[M, N]) {
        y[i, j] = sum[k](abs(a[k, i] - b[k, j]))
    }""")
    dcg("compile", source, "-o", module, "--cpu", "native", "--hint", "K=2000", "--hint", "M=500", "--hint", "N=500")
    np.save(a, np.full((4000000, 1), 0.1, np.float32))
    np.save(b, np.zeros((4000000, 1), np.float32))
    dcg("run", module, "--in", f"a={a}", "--in", f"b={b}", "--out", f"y={y}")
    np.testing.assert_allclose(np.load(y), 400000, rtol=1e-5)
