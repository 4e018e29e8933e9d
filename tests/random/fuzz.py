#!/usr/bin/env python3
"""Compares the interpreter and compiled code with a NumPy model, on random programs. See docs/testing.md."""

import argparse
import os
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from census import Census
from gpus import GPUS
from programs import TILED_PATTERN_NAMES, Kind, generate
from sandbox import Sandbox
from source import write_source
from trials import Failure, report, try_seed

LONG_RUN = 5000  # programs; from here on even the rarest row of the table must have occurred
PROGRESS_EVERY = 1000  # programs


def kind_of(options: argparse.Namespace) -> Kind:
    return Kind(options.tiled or bool(options.pattern), options.device, options.pattern or "")


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.seeds = iter(range(options.seed, options.seed + options.count))
        self.lock = threading.Lock()
        self.kind = kind_of(options)
        self.census = Census(self.kind)
        self.floats: Counter[str] = Counter()
        self.agreed = self.failed = 0

    def next_seed(self) -> int | None:
        with self.lock:
            return next(self.seeds, None) if self.failed < self.options.max_failures else None

    def work(self) -> None:
        np.seterr(all="ignore")
        with Sandbox(self.options.build) as sandbox:
            while (seed := self.next_seed()) is not None:
                result = try_seed(sandbox, seed, self.kind)
                if isinstance(result, Failure):
                    with self.lock:
                        self.failed += 1
                    print(
                        report(sandbox, seed, self.kind, result, not self.options.no_shrink) + "\n// -----", flush=True
                    )
                    continue
                with self.lock:
                    self.agreed += 1
                    self.census.counts.update(result.rows)
                    self.floats.update(result.floats)
                    if self.agreed % PROGRESS_EVERY == 0:
                        print(f"{self.agreed} agree so far", file=sys.stderr, flush=True)

    def conclude(self) -> bool:
        print(self.census.table())
        shares = (f"{share / self.floats.total():.1%} {name}" for name, share in self.floats.items())
        print(f"float results: {', '.join(shares) or 'none'}")
        missing = self.census.missing() if self.options.count >= LONG_RUN and not self.kind.pattern else []
        for row in missing:
            print(f"never occurred: {row}")
        print(f"{self.agreed} programs agree, {self.failed} fail")
        return not self.failed and not missing


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="the folder that holds lib/")
    parser.add_argument("--seed", type=int, default=0, help="of the first program; the others follow it")
    parser.add_argument("--count", type=int, default=1, help="programs")
    parser.add_argument("--tiled", action="store_true", help="large programs, of the shapes that get special schedules")
    parser.add_argument("--pattern", choices=TILED_PATTERN_NAMES, help="as --tiled, with only this shape")
    parser.add_argument("--device", choices=("cpu", *GPUS), default="cpu", help="where compiled code runs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs at once")
    parser.add_argument("--max-failures", type=int, default=5, help="stop after this many")
    parser.add_argument("--no-shrink", action="store_true", help="print a failing program as it was generated")
    parser.add_argument("--show", action="store_true", help="print the programs, and run nothing")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.show:
        np.seterr(all="ignore")
        for seed in range(options.seed, options.seed + options.count):
            program = generate(seed, kind_of(options)).program
            source = write_source(program)
            print(f"// Seed {seed}, with {program.dimensions}\n{source.files.get('library.dcg', '')}{source.text}")
        return 0
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the sandboxes, which have a core each
    run = Run(options)
    with ThreadPoolExecutor(options.jobs) as pool:
        for worker in [pool.submit(run.work) for _ in range(min(options.jobs, options.count))]:
            worker.result()
    return 0 if run.conclude() else 1


if __name__ == "__main__":
    sys.exit(main())
