"""Which products go to a GPU's matrix units, and how their factors get there. The cases check their results."""

import re
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "tools" / "bench"
H100 = ("--target", "cuda", "--profile", "h100")
APPLE = ("--target", "metal", "--profile", "apple-m2")


def product(term="x[i, k] * w[k, j]", x="f16[M, K]", w="f16[K, N]"):
    return f"graph main(x: {x}, w: {w}) -> (y: f16[M, N]) {{ y[i < M, j < N] = sum[k < K]({term}) }}"


def sizes(**values):
    return [f"--dim={name}={value}" for name, value in values.items()]


ROUND = sizes(M=1024, N=1024, K=1024)


@pytest.mark.parametrize("gpu", [H100, APPLE])
@pytest.mark.parametrize(
    ("workload", "flags", "products"),
    [
        ("dense", [], 1),
        ("conv", sizes(B=4, H=56, W=56, C=64), 2),
        ("attention", sizes(H=12, S=1024, D=64), 2),
        ("encoder", sizes(S=512), 6),
    ],
)
def test_the_workloads_products_use_them(report, gpu, workload, flags, products):
    graph = report((BENCH / f"{workload}_f16.dcg").read_text(), *gpu, *flags)
    assert graph["optimizations"]["products_on_matrix_units"] == products


@pytest.mark.parametrize(
    ("profile", "form", "word"),
    [("h100", "cuda", "mma.sync"), ("a100", "cuda", "cp.async"), ("apple-m2", "msl", "simdgroup_multiply_accumulate")],
)
def test_each_vendor_gets_its_own_instructions(emit, profile, form, word):
    target = "cuda" if form == "cuda" else "metal"
    assert word in emit(form, product(), "--target", target, "--profile", profile)


@pytest.mark.parametrize("target", ["cuda", "vulkan"])
def test_a_profile_with_none_has_plain_arithmetic(report, target):
    counts = report(product(), "--target", target)["optimizations"]
    assert (counts["products_on_matrix_units"], counts["products_in_shared_tiles"]) == (0, 1)


@pytest.mark.parametrize(
    ("source", "is_exact"),
    [
        (product(x="bf16[M, K]", w="bf16[K, N]"), True),
        (product(w="i8[K, N]"), True),
        (product("max(x[i, k], 0.5) * -w[k, j]"), True),
        (product("f16(x[i, k] * 0.1) * w[k, j]"), True),
        (product("(x[i, k] * 0.1) * w[k, j]"), False),
        (product("max(x[i, k], 0.1) * w[k, j]"), False),
        (product(w="bf16[K, N]"), False),
        (product(w="i16[K, N]"), False),
        (product(w="f32[K, N]"), False),
        (product("f32(x[i, k]) * f32(w[k, j])", "i8[M, K]", "i8[K, N]"), False),
    ],
)
def test_a_unit_takes_only_factors_that_it_holds_exactly(report, source, is_exact):
    assert report(source, *H100)["optimizations"]["products_on_matrix_units"] == is_exact


@pytest.mark.parametrize(
    ("source", "flags", "copied", "wide", "narrow"),
    [
        (product(), ROUND, "wx", "", ""),
        (product("x[k, i] * w[j, k]", "f16[K, M]", "f16[N, K]"), ROUND, "wx", "", ""),
        (product("x.zero[i - 1, k] * w[k, j]"), ROUND, "wx", "", ""),
        (product("abs(x[i, k]) * w[k, j]"), ROUND, "w", "x", ""),
        (product(), sizes(M=1023, N=1024, K=1020), "w", "x", ""),
        (product(), sizes(M=1024, N=1023, K=1024), "x", "", "w"),
        (product(), [], "wx", "", "wx"),
    ],
)
def test_a_factor_takes_the_widest_way_that_is_aligned(emit, source, flags, copied, wide, narrow):
    text = emit("kernels", source, *H100, *flags)
    ways = (r"copy \S+ from @([wx])\.", r"f16x4 = load @([wx])\.", r"f16 = load @([wx])\.")
    assert ["".join(sorted(set(re.findall(way, text)))) for way in ways] == [copied, wide, narrow]


@pytest.mark.parametrize(("gpu", "takes_f32"), [(H100, True), (APPLE, False), (("--target", "cuda"), False)])
def test_tf32_needs_the_flag_and_the_unit(report, gpu, takes_f32):
    source = product(x="f32[M, K]", w="f32[K, N]")
    assert report(source, *gpu)["optimizations"]["products_on_matrix_units"] == 0
    assert report(source, *gpu, "--tf32")["optimizations"]["products_on_matrix_units"] == takes_f32


def test_an_epilogue_is_fused_and_wide(emit):
    text = emit("kernels", (BENCH / "dense_f16.dcg").read_text(), *H100, *ROUND)
    assert text.count("kernel dense") == text.count("store @y.") == 1
    assert "f16x4 = load @bias." in text and "f16x4 = with_lane" in text


def test_a_tile_fits_the_shared_memory_of_a_device(emit, tmp_path):
    record = tmp_path / "small.json"
    record.write_text('{"backend": "cuda", "gpu_family": "sm_90", "max_threadgroup_memory_length": 16384}')
    text = emit("cuda", product(), "--target", "cuda", "--profile", record)
    assert "mma.sync" in text and int(re.search(r" pool\[(\d+)\]", text)[1]) <= 16384
