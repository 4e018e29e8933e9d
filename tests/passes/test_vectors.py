"""The shape of CPU vector code: its lanes, its accesses and its edges."""

import pytest

BLUR = """graph g(x: u8[1028, 1028]) -> (y: u8[1028, 1024], z: u8[1028]) {
    t = x * 3
    y[i, j] = (t[i, j] + 4 * t[i, j + 2] + t[i, j + 4]) / 18
    z[i] = t[i, i] >> 2
}"""


def test_temporary_has_the_narrowest_type(emit):
    assert "t[i0 < 1028, i1 < 1028]: i16" in emit("ir", BLUR)


def test_bytes_are_added_up_in_16_bits(emit):
    code = emit("asm", BLUR)
    assert "vpaddw" in code and "vpaddd" not in code


def test_index_of_a_fixed_size_has_32_bit_lanes(emit):
    code = emit("asm", "graph g(x: f32[4096]) -> (y: f32[4096]) { y[i] = x[i] * f32(3 * i + 1) }")
    assert "vpaddq" not in code and "vcvtdq2ps" in code


@pytest.mark.parametrize("subscript", ["2 * i", "3 * i + 1", "4095 - i"])
def test_short_stride_is_not_a_gather(emit, subscript):
    kernels = emit("kernels", f"graph g(x: f32[4096]) -> (y: f32[1024]) {{ y[i] = x[{subscript}] }}")
    assert "shuffle" in kernels and "lane_number" not in kernels


@pytest.mark.parametrize(("rows", "count"), [(100000, 1), (100, 0)])
def test_rows_of_a_large_table_are_fetched_ahead(emit, rows, count):
    source = f"graph g(t: f32[{rows}, 16], ids: i32[N]) -> (y: f32[N, 16]) {{ y[i, d] = t[ids[i], d] }}"
    assert emit("kernels", source).count("prefetch @t") == count


@pytest.mark.parametrize("sizes", [(), ("--dim", "W=1001")])
@pytest.mark.parametrize("edge", ["clamp", "wrap", "mirror", "zero"])
@pytest.mark.parametrize(("channels", "c"), [("", ""), (", 3", ", c")])
def test_stencil_has_no_gathers_and_no_masks(emit, channels, c, edge, sizes):
    source = f"""graph g(x: f32[H, W{channels}]) -> (y: f32[H, W{channels}]) {{
        y[i, j{c}] = x.{edge}[i, j - 1{c}] + x.{edge}[i, j + 2{c}]
    }}"""
    kernels = emit("kernels", source, *sizes)
    assert "f32x16 = load" in kernels and "lane_number" not in kernels


def test_transposition_is_done_in_registers(emit):
    kernels = emit("kernels", "graph g(x: f32[512, 512]) -> (y: f32[512, 512]) { y[i, j] = x[j, i] }")
    assert "f32x4 = load" in kernels and "shuffle" in kernels


def test_tiles_fetch_the_next_and_do_not_stream(emit):
    source = """graph g(x: f32[4096, 4096]) -> (y: f32[4094, 4094]) {
        t = exp(x)
        y[i, j] = t[i, j] + t[i + 1, j + 1] + t[i + 2, j + 2]
    }"""
    kernels = emit("kernels", source)
    assert "prefetch @x" in kernels and "stream" not in kernels
