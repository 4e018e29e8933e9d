"""A framework's own process, which lasts for the whole race and holds one workload at a time.

A request and its reply are each a line of JSON. Results come back as files, for the race to check.
"""

import gc
import json
import os
import select
import signal
import statistics
import subprocess
import sys
import time
import traceback
from pathlib import Path
from typing import Any

import numpy as np
from frameworks import PREPARERS, Step
from suite import WORKLOADS
from workload import Array

# As in `dcg bench`.
MEASURE_SECONDS = 0.3
LEAST_RUNS = 5

# dcg writes into the caller's buffers, so the others get to keep their freed memory and pay no page faults either.
KEEP_MEMORY = dict(
    MALLOC_MMAP_MAX_="0", MALLOC_TRIM_THRESHOLD_=str(1 << 36), MALLOC_TOP_PAD_=str(1 << 26), MALLOC_ARENA_MAX="1"
)


class Fault(Exception):
    """Why a contestant has no time."""


def prepare(who: str, name: str, folder: Path) -> list[Step]:
    workload = WORKLOADS[name]
    arrays = list(np.load(folder / "inputs.npz").values())
    if who == "halide":
        from halide_stencils import prepare_halide

        steps = prepare_halide(name, arrays)
    else:
        steps = [PREPARERS[who](workload, arrays)]
    for version, step in enumerate(steps):
        np.savez(folder / f"results_{who}_{version}.npz", *map(np.asarray, step()))
    gc.collect()
    return steps


def median_ms(step: Step) -> float:
    step()
    times: list[float] = []
    end = time.perf_counter() + MEASURE_SECONDS
    while len(times) < LEAST_RUNS or time.perf_counter() < end:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def serve(who: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # frameworks print
    steps: list[Step] = []
    for request in map(json.loads, sys.stdin):
        reply: dict[str, Any] = {}
        try:
            if "prepare" in request:
                steps.clear()
                steps = prepare(who, request["prepare"], Path(request["folder"]))
            else:
                reply["ms"] = min(map(median_ms, steps))
        except Exception as error:  # a framework may raise anything, and the next workload must still run
            traceback.print_exc()
            reply["fault"] = " ".join(str(error).split())[:160] or type(error).__name__
        print(json.dumps(reply), file=replies, flush=True)


class Server:
    """The race's end. A process that dies or overruns is replaced at the next request."""

    def __init__(self, who: str, log: Path, patience_seconds: float | None) -> None:
        self.who, self.log, self.patience_seconds = who, log, patience_seconds
        self.process: subprocess.Popen[str] | None = None

    def start(self) -> "subprocess.Popen[str]":
        environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        with self.log.open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-B", __file__, self.who],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment | KEEP_MEMORY | {"JAX_PLATFORMS": "cpu"},
                process_group=0,  # so that its compilers can be stopped with it
            )

    def stop(self) -> None:
        if self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def send(self, **request: Any) -> None:
        self.process = self.process or self.start()
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        assert self.process and self.process.stdout
        is_ready = select.select([self.process.stdout], [], [], self.patience_seconds)[0]
        line = self.process.stdout.readline() if is_ready else ""
        if not line:
            self.stop()
            raise Fault("its process died" if is_ready else f"no answer in {self.patience_seconds} s")
        reply = json.loads(line)
        if "fault" in reply:
            raise Fault(reply["fault"])
        return reply

    def begin(self, name: str, folder: Path) -> None:
        self.send(prepare=name, folder=str(folder))

    def results(self, folder: Path) -> list[list[Array]]:
        """Those of each of its versions."""
        self.receive()
        return [list(np.load(path).values()) for path in folder.glob(f"results_{self.who}_*.npz")]

    def median_ms(self) -> float:
        self.send(time=True)
        return float(self.receive()["ms"])


if __name__ == "__main__":
    serve(sys.argv[1])
