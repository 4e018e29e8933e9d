#!/usr/bin/env python3
"""Measures how long dcg takes to compile: each workload, and graphs of several forms at 1,000 and 10,000 nodes.

    compile_time.py --dcg build/release/bin/dcg [--flags="--target vulkan"] [NAME ...]

A figure is the least of a few runs, and includes starting the process. CPU time adds up all threads; on a busy
machine it is the only one to trust.
"""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SMALL, LARGE = 1_000, 10_000


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float


def factor(step: int) -> str:
    """Differs at each step, so that no two kernels are the same."""
    return f"{1 + step / 2**16}"


def element_wise(nodes: int) -> list[str]:
    steps = [f"t{n + 1}[i] = max(t{n}[i] * {factor(n)} - 0.5, x[i])" for n in range(nodes)]
    return ["graph g(x: f32[N]) -> (y: f32[N]) {", "t0 = x", *steps, f"y = t{nodes}", "}"]


def stencils(nodes: int) -> list[str]:
    steps = [f"t{n + 1}[i < N] = (t{n}.clamp[i - 1] + t{n}[i] + t{n}.clamp[i + 1]) * 0.33" for n in range(nodes)]
    return ["graph g(x: f32[N]) -> (y: f32[N]) {", "t0 = x", *steps, f"y = t{nodes}", "}"]


def layers(nodes: int) -> list[str]:
    count = nodes // 2
    steps = [
        line
        for n in range(count)
        for line in (f"p{n}[r, c] = sum[k](t{n}[r, k] * w[k, c])", f"t{n + 1}[r, c] = max(p{n}[r, c] + b[c], 0.0)")
    ]
    return [
        "graph g(x: f32[R, C], w: f32[C, C], b: f32[C]) -> (y: f32[R, C]) {",
        "t0 = x",
        *steps,
        f"y = t{count}",
        "}",
    ]


def wide(nodes: int) -> list[str]:
    """Independent reducers, added up in a tree."""
    count = nodes // 2
    leaves = [f"t{count + n}[r] = sum[c](abs(x[r, c] - {factor(n)}))" for n in range(count)]
    sums = [f"t{n} = t{2 * n} + t{2 * n + 1}" for n in reversed(range(1, count))]
    return ["graph g(x: f32[R, C]) -> (y: f32[R]) {", *leaves, *sums, "y = t1", "}"]


FORMS: list[Callable[[int], list[str]]] = [element_wise, stencils, layers, wide]


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"failed: {shlex.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def measure(options: argparse.Namespace, source: Path, folder: Path) -> Cost:
    command = [options.dcg, "compile", str(source), "-o", str(folder / "out.dcgx"), *shlex.split(options.flags)]
    command += ["--set=compute.enable_kernel_caching=false", "--set=compute.compilation_timeout_ms=0"]
    runs = [run_once(command) for _ in range(options.runs)]
    return Cost(min(run.wall_s for run in runs), min(run.cpu_s for run in runs), min(run.peak_mib for run in runs))


def measure_form(options: argparse.Namespace, lines: list[str], folder: Path) -> Cost:
    source = folder / "graph.dcg"
    source.write_text("\n".join(lines) + "\n")
    return measure(options, source, folder)


def print_row(name: str, cost: Cost, remark: str = "") -> None:
    print(f"{name:22}{cost.wall_s:9.2f}{cost.cpu_s:9.2f}{cost.peak_mib:9.0f}  {remark}".rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dcg", required=True)
    parser.add_argument("--flags", default="--cpu native", help="for dcg compile")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("names", nargs="*", help="workloads or forms; by default, all")
    options = parser.parse_args()
    workloads = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.dcg"))}
    forms = {form.__name__: form for form in FORMS}
    if unknown := set(options.names) - {*workloads, *forms}:
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join([*workloads, *forms])}")

    print(f"{'':22}{'wall s':>9}{'CPU s':>9}{'MiB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names or [*workloads, *forms]:
            if name in workloads:
                print_row(name, measure(options, workloads[name], Path(folder)))
                continue
            small, large = (measure_form(options, forms[name](nodes), Path(folder)) for nodes in (SMALL, LARGE))
            print_row(f"{name} {SMALL:,}", small)
            ratios = f"x{large.wall_s / small.wall_s:.1f} wall, x{large.cpu_s / small.cpu_s:.1f} CPU"
            print_row(f"{name} {LARGE:,}", large, ratios)


if __name__ == "__main__":
    main()
