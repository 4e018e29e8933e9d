"""One workload's contest: all prepare side by side, their results are checked, and then they are timed in turn."""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
from record import DCG, Row
from server import Fault, Server
from suite import WORKLOADS
from workload import Array, agree

HALIDE_WORKLOADS = ("harris", "sharpen", "heat")
REST_SECONDS = 0.25  # the contestant before may still have threads spinning
FRAMEWORK_TOLERANCE = 1e-3  # some approximate more than dcg may


class Dcg:
    """Runs the command line, and is asked the same things as a Server."""

    def __init__(self, program: str, flags: list[str]) -> None:
        self.program, self.flags = program, flags

    def call(self, verb: str, *flags: str) -> str:
        source = Path(__file__).with_name(f"{self.name}.dcg")
        words = [self.program, verb, str(source), *self.flags, *self.input_flags, *flags]
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode:
            raise Fault(done.stderr.partition("\n")[0] or f"exit status {done.returncode}")
        return done.stdout

    def begin(self, name: str, folder: Path) -> None:
        self.name = name
        self.input_flags = [f"--in={path.stem}={path}" for path in (folder / "inputs").iterdir()]

    def results(self, folder: Path) -> list[list[Array]]:
        paths = {result: folder / f"{result}.npy" for result in WORKLOADS[self.name].results}
        self.call("run", *(f"--out={result}={path}" for result, path in paths.items()))
        return [[np.load(path) for path in paths.values()]]

    def median_ms(self) -> float:
        return float(json.loads(self.call("bench", "--json"))["median_ms"])


Contestants = dict[str, Dcg | Server]


def takes_part(who: str, name: str) -> bool:
    return name in HALIDE_WORKLOADS if who == "halide" else who not in WORKLOADS[name].unable


def save_inputs(inputs: dict[str, Array], folder: Path) -> None:
    np.savez(folder / "inputs.npz", **inputs)
    (folder / "inputs").mkdir()
    for key, array in inputs.items():
        np.save(folder / "inputs" / f"{key}.npy", array)


def check(row: Row, contestants: Contestants, folder: Path) -> None:
    """Eager PyTorch is first among the contestants, and says what is right."""
    tol = WORKLOADS[row.name].tol
    want: list[Array] = []
    for who, contestant in contestants.items():
        try:
            versions = contestant.results(folder)
            if who == "torch":
                want = [result.astype(float) for result in versions[0]]
                row.bytes_written = sum(result.nbytes for result in versions[0])
            if not all(agree(got, want, tol if who in DCG else max(tol, FRAMEWORK_TOLERANCE)) for got in versions):
                raise Fault("its result differs from eager PyTorch's")
        except Fault as fault:
            row.faults[who] = str(fault)


def time_round(row: Row, contestants: Contestants) -> None:
    for who, contestant in contestants.items():
        if who not in row.faults:
            time.sleep(REST_SECONDS)
            try:
                ms = contestant.median_ms()
                row.rounds_ms.setdefault(who, []).append(ms)
            except Fault as fault:
                row.faults[who] = str(fault)


def contest(row: Row, everyone: Contestants, is_small: bool, rounds: int, folder: Path) -> None:
    """Fills the row in."""
    inputs = WORKLOADS[row.name].draw_inputs(is_small)
    row.bytes_read = sum(array.nbytes for array in inputs.values())
    save_inputs(inputs, folder)
    contestants = {who: contestant for who, contestant in everyone.items() if takes_part(who, row.name)}
    for contestant in contestants.values():
        contestant.begin(row.name, folder)
    check(row, contestants, folder)
    for _ in range(rounds):
        time_round(row, contestants)
