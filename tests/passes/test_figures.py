"""The report's figures, worked out on paper from docs/reports.md and the x86-64-v3 record."""

import math

import pytest

N = 1_000_000
TENSOR = 4 * N

#        a
#      /   \
#     b     c
#      \   /
#        y
DIAMOND = f"""
graph diamond(x: f32[{N}]) -> (y: f32[{N}]) {{
    a = x * 2.0
    b = a + 1.0
    c = a - 3.0
    y = b * c
}}
"""

BYTES_PER_NS, DISPATCH_NS, SUBMISSION_NS = 30, 1000, 200
INSTRUCTIONS_PER_NS = 4 * 48 / 8  # 4 cores, each 48 operations in vectors of 8


def kernel_ns(loads, operations):
    """Each step of 8 elements also has a store and the loop's own instruction. Starting takes 18."""
    instructions = N / 8 * (loads + operations + 2) + 18
    return DISPATCH_NS + math.hypot(instructions / INSTRUCTIONS_PER_NS, (loads + 1) * TENSOR / BYTES_PER_NS)


def timed(nanoseconds):
    floor = 2 * TENSOR / BYTES_PER_NS  # x comes in and y goes out
    return dict(
        estimated_execution_time_ms=pytest.approx(nanoseconds / 1e6),
        optimization_score=pytest.approx(100 * floor / nanoseconds),
    )


DIAMOND_AS_WRITTEN = dict(
    node_count=4,
    critical_path_length=3,
    parallelism_opportunities=1,  # b beside c
    fusion_opportunities=3,
    memory_coalescing_opportunities=0,
    command_buffer_batching_opportunities=3,
    has_optimization_opportunities=True,
    estimated_memory_footprint=5 * TENSOR,  # x and y, and a, b and c while c is made
    **timed(3 * kernel_ns(loads=1, operations=1) + kernel_ns(loads=2, operations=1) + 4 * SUBMISSION_NS),
)


def counts(figures):
    keys = "node_count critical_path_length parallelism_opportunities fusion_opportunities".split()
    keys += ["memory_coalescing_opportunities", "command_buffer_batching_opportunities"]
    return [figures[key] for key in keys]


def test_diamond(report):
    graph = report(DIAMOND)
    assert graph["before"] == DIAMOND_AS_WRITTEN
    assert graph["after"] == dict(
        node_count=1,
        critical_path_length=1,
        parallelism_opportunities=0,
        fusion_opportunities=0,
        memory_coalescing_opportunities=0,
        command_buffer_batching_opportunities=0,
        has_optimization_opportunities=False,
        estimated_memory_footprint=2 * TENSOR,
        **timed(kernel_ns(loads=1, operations=4) + SUBMISSION_NS),
    )
    assert graph["placements"] == dict(a="inline", b="inline", c="inline", y="memory")
    assert [kernel["tensors"] for kernel in graph["kernels"]] == [["a", "b", "c", "y"]]


def test_unoptimised_plan_leaves_every_opportunity(report):
    graph = report(DIAMOND, "-O0")
    assert graph["before"] == graph["after"] == DIAMOND_AS_WRITTEN


def test_what_only_a_higher_level_fuses_remains_an_opportunity(report):
    source = """graph g(x: f32[R, C]) -> (y: f32[R, C]) {
        square = x * x
        twice = square + square
        total[r] = sum[c](x[r, c])
        y[r, c] = twice[r, c] / total[r]
    }"""
    assert counts(report(source, "-O1")["after"]) == [2, 2, 0, 1, 0, 0]
    assert counts(report(source)["after"]) == [1, 1, 0, 0, 0, 0]


def test_copies_and_fills(report):
    graph = report("""graph g(x: f32[N]) -> (same: f32[N], zeros: f32[N], ones: i32[N]) {
        first[i] = x[i]
        same[i] = first[i]
        zeros = 0.0
        ones = 1
    }""")
    assert counts(graph["before"]) == [4, 2, 2, 0, 3, 3]
    assert counts(graph["after"]) == [1, 1, 0, 0, 0, 0]


def test_reshape_is_no_node(report):
    graph = report("graph g(x: f32[N, 6]) -> (y: f32[N, 2, 3]) { v = reshape(x, [N, 2, 3]); y = v + 1.0 }", "-O0")
    assert counts(graph["before"]) == counts(graph["after"]) == [1, 1, 0, 0, 0, 0]


def test_repeat_counts_once_except_in_the_time(report):
    def after(passes):
        return report(f"graph g(inout u: f32[1000]) {{ repeat {passes} {{ u = u * 0.5 }} }}")["after"]

    assert counts(after(10)) == [1, 1, 0, 0, 0, 0]
    assert after(10)["estimated_execution_time_ms"] == pytest.approx(10 * after(1)["estimated_execution_time_ms"])


def test_host_call_divides_submissions(report):
    graph = report("""extern kernel tap(v: f32[N]) -> (w: f32[N])
    graph g(x: f32[N]) -> (y: f32[N]) { a = x + 1.0; b = a * a; c = tap(b); y = c - 1.0 }""")
    assert counts(graph["before"]) == [4, 4, 0, 1, 0, 1]
    assert counts(graph["after"]) == [3, 3, 0, 0, 0, 0]
