"""That long serial work is cut into chunks, and which threads of a GPU share a task."""

from pathlib import Path

import pytest

WORKLOADS = Path(__file__).parents[2] / "tools" / "bench"
GPU = ("--target", "cuda", "--profile", "h100")
TALLY = "graph g(inout y: {0}[K], ids: i32[N], x: {0}[N]) {{ update[i] y[ids[i]] {1} x[i] }}"
SCAN = "graph g(x: f32[R, N]) -> (y: f32[R, N]) {{ y[r, t] = scan[t](s = 0.0, {}) }}"


def sizes(flag, **values):
    return [word for name, value in values.items() for word in (flag, f"{name}={value}")]


def schedules(graph):
    return [kernel["schedule"] for kernel in graph["kernels"]]


@pytest.mark.parametrize("flag", ["--dim", "--hint"])
def test_sums_of_points_go_to_copies_in_vectors(report, flag):
    graph = report((WORKLOADS / "kmeans.dcg").read_text(), *sizes(flag, N=1 << 18, D=32, K=64))
    assert graph["optimizations"]["updates_privatised"] == 2
    assert any(text.startswith("tasks over copy") and text.endswith("lanes along d") for text in schedules(graph))
    assert not any("lanes along copy" in text and "copy_" not in text for text in schedules(graph))


@pytest.mark.parametrize(
    ("op", "flags", "copied"),
    [
        ("+=", (), 1),
        ("max=", sizes("--dim", N=10**6, K=100), 1),
        ("=", sizes("--dim", N=10**6, K=100), 0),
        ("+=", sizes("--dim", N=10**6, K=10**6), 0),
        ("+=", sizes("--hint", N=100, K=100), 0),
    ],
)
def test_copies_are_for_many_points_and_few_elements(report, op, flags, copied):
    assert report(TALLY.format("f32", op), *flags)["optimizations"]["updates_privatised"] == copied


@pytest.mark.parametrize(
    ("element", "op", "copied", "is_atomic"),
    [("f32", "+=", 0, True), ("u32", "min=", 0, True), ("f32", "=", 0, False), ("f32", "max=", 1, True)],
)
def test_gpu_gives_each_point_of_a_large_update_a_thread(report, emit, element, op, copied, is_atomic):
    arguments = (TALLY.format(element, op), *GPU, *sizes("--dim", N=10**6, K=10**6))
    counts = report(*arguments)["optimizations"]
    assert (counts["updates_privatised"], counts["updates_unordered"]) == (copied, 1)
    assert ("atomic" in emit("kernels", *arguments)) == is_atomic


@pytest.mark.parametrize(
    ("step", "rows", "split"),
    [
        ("s + x[r, t]", 1, 1),
        ("max(x[r, t], s)", 2, 1),
        ("0.9 * s + x[r, t]", 1, 1),
        ("s + x[r, t]", 1000, 0),
        ("tanh(s) + x[r, t]", 1, 0),
        ("s * s + x[r, t]", 1, 0),
    ],
)
def test_scan_is_split_if_its_step_allows_and_rows_are_few(report, step, rows, split):
    assert report(SCAN.format(step), *sizes("--hint", R=rows, N=10**6))["optimizations"]["scans_split"] == split


def test_subgroup_scans_a_row(report):
    (schedule,) = schedules(report(SCAN.format("s + x[r, t]"), *GPU, *sizes("--dim", R=10**4, N=500)))
    assert schedule.startswith("subgroups over r")


@pytest.mark.parametrize("target", [(), GPU])
def test_size_with_no_hint_is_not_left_to_one_task(report, target):
    first, _, last = schedules(report("graph g(x: f32[N]) -> (y: f32[N]) { y = x / sum[i](x[i]) }", *target))
    assert "over chunk" in first
    assert "s over" in last


@pytest.mark.parametrize(("target", "words"), [((), "lanes along c"), (GPU, "threads over chunk")])
def test_columns_are_reduced_side_by_side(report, target, words):
    source = "graph g(x: f32[4096, 2048]) -> (y: f32[2048]) { y[c] = sum[r](x[r, c]) }"
    graph = report(source, *target)
    assert graph["optimizations"]["reducers_split"] == 1
    assert words in schedules(graph)[0]


@pytest.mark.parametrize("kernel", ["softmax", "log_softmax"])
def test_long_row_is_read_once_for_its_maximum_and_its_sum(report, kernel):
    source = f"graph g(x: f32[R, C]) -> (y: f32[R, C]) {{ y = {kernel}(x) }}"
    graph = report(source, *sizes("--hint", R=2, C=10**7))
    assert graph["optimizations"]["running_maxima_formed"] == 1
    assert sum(kernel["bytes"] for kernel in graph["kernels"]) < 3.1 * 2 * 10**7 * 4
    assert report(source, *sizes("--hint", R=2, C=1000))["optimizations"]["running_maxima_formed"] == 0


def test_sum_against_another_maximum_is_left_alone(report):
    source = "graph g(x: f32[N], z: f32[N]) -> (y: f32) { top = max[i](z[i]); y = sum[i](exp(x[i] - top)) }"
    assert report(source, "--hint", "N=10000000")["optimizations"]["running_maxima_formed"] == 0


@pytest.mark.parametrize("name", ["softmax", "layernorm"])
@pytest.mark.parametrize(("width", "worker", "barriers"), [(100, "subgroups", 0), (4096, "groups", 2)])
def test_team_suits_the_row(report, emit, name, width, worker, barriers):
    arguments = ((WORKLOADS / f"{name}.dcg").read_text(), *GPU, *sizes("--dim", R=10**5, C=width))
    (schedule,) = schedules(report(*arguments))
    assert schedule.startswith(worker)
    assert emit("kernels", *arguments).count("barrier") == barriers


def test_threads_that_read_each_others_elements_wait(emit):
    source = """graph g(x: f32[100000, 100]) -> (y: f32[100000, 100]) {
        e = pow(x, x)
        y[r, c] = e[r, 99 - c] / sum[k](e[r, k])
    }"""
    assert "barrier" in emit("kernels", source, *GPU)


def test_partial_results_stay_parallel_when_narrowed(report):
    source = "graph g(x: f32[N, M]) -> (y: i32) { y = sum[i](i32(sum[j](x[i, j]) > 0.0)) }"
    graph = report(source, *sizes("--hint", N=64, M=100000))
    assert graph["optimizations"]["tensors_narrowed"] == 1
    assert "too few results" in str([choice for choice in graph["decisions"] if choice["tensor"] == "y.partial"])
