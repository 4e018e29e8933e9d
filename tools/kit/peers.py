"""PyTorch and JAX, each in processes of its own, which compile side by side and are timed in turn."""

import importlib.util
import multiprocessing
import os
import signal
import statistics
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from workloads import WORKLOADS, Array, agree, listed

PACKAGES = {"torch": "torch", "torch.compile": "torch", "jax": "jax"}

# As in `dcg bench`.
WARM_UP_SECONDS = 0.1
MEASURE_SECONDS = 0.3
LEAST_RUNS = 5

Step = Callable[[], list[Array]]


def installed_peers() -> list[str]:
    return [peer for peer, package in PACKAGES.items() if importlib.util.find_spec(package)]


def prepare_jax(name: str, arrays: list[Array]) -> tuple[Step, str]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or it takes most of the GPU's memory
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    workload = WORKLOADS[name]
    held = [jax.numpy.array(array) for array in arrays]
    compiled = jax.jit(lambda *a: workload.jax(jax, *a), donate_argnums=range(workload.in_place))

    def step() -> list[Array]:
        results: list[Array] = listed(jax.block_until_ready(compiled(*held)))
        held[: workload.in_place] = results[: workload.in_place]
        return results

    return step, f"{jax.__version__} on {jax.devices()[0].platform}"


def prepare_torch(name: str, arrays: list[Array], is_compiled: bool) -> tuple[Step, str]:
    import torch

    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    wait = getattr(torch, device).synchronize
    tensors = [torch.tensor(array, device=device) for array in arrays]
    function = WORKLOADS[name].torch
    run = torch.compile(function, dynamic=False) if is_compiled else function

    def step() -> list[Array]:
        results: list[Array] = listed(run(torch, *tensors))
        wait()
        return results

    return step, f"{torch.__version__} on {device}"


def prepare(peer: str, name: str, folder: Path) -> tuple[Step, str]:
    """Gives a function that runs the workload and waits for it, and what it runs on."""
    arrays = list(np.load(folder / name / "inputs.npz").values())
    step, place = prepare_jax(name, arrays) if peer == "jax" else prepare_torch(name, arrays, peer != "torch")
    results = [np.asarray(result.cpu() if peer != "jax" else result) for result in step()]
    wanted = [np.load(folder / name / f"cpu_{result}.npy").astype(float) for result in WORKLOADS[name].results]
    if not agree(results, wanted, max(WORKLOADS[name].tol, 1e-3)):
        raise ValueError("its results differ from dcg's on the CPU")
    return step, place


def times_of(step: Step, seconds: float, least_runs: int) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least_runs or time.perf_counter() < end:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return times


def run_out_of_time(*_: object) -> None:
    raise TimeoutError("there was no time left to prepare it")


def serve(peer: str, names: list[str], folder: Path, deadline: float, pipe: Connection) -> None:
    """Prepares what it can by the deadline, says how that went, and then answers each name with its time in ms."""
    steps, faults, place = {}, {}, ""
    signal.signal(signal.SIGALRM, run_out_of_time)  # so that one slow compilation does not lose those before it
    signal.alarm(max(1, round(deadline - time.time())))
    for name in names:
        try:
            if time.time() > deadline:
                run_out_of_time()
            steps[name], place = prepare(peer, name, folder)
        except Exception as error:  # a framework may raise anything, and the rest must still run
            faults[name] = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
    signal.alarm(0)
    pipe.send((place, faults))
    while True:
        step = steps[pipe.recv()]
        times_of(step, WARM_UP_SECONDS, 1)
        pipe.send(statistics.median(times_of(step, MEASURE_SECONDS, LEAST_RUNS)) * 1e3)


class Server:
    """One peer's process for some of the workloads. `faults` says why one of them has no time."""

    def __init__(self, peer: str, names: list[str], folder: Path, deadline: float) -> None:
        context = multiprocessing.get_context("spawn")
        self.peer, self.names, self.place = peer, names, ""
        self.faults: dict[str, str] = {}
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(peer, names, folder, deadline, far_end))
        self.process.start()
        far_end.close()

    def has_answer(self, deadline: float) -> bool:
        return self.pipe.poll(max(0, deadline - time.time()))

    def give_up(self, reason: str) -> None:
        self.stop()
        self.faults = dict.fromkeys(self.names, reason) | self.faults

    def wait_until_ready(self, deadline: float) -> None:
        try:
            if self.has_answer(deadline):
                self.place, self.faults = self.pipe.recv()
            else:
                self.give_up("it ran out of time")
        except EOFError:
            self.give_up("its process died")

    def median_ms(self, name: str, deadline: float) -> float | None:
        if name in self.faults:
            return None
        try:
            self.pipe.send(name)
            if self.has_answer(deadline):
                return float(self.pipe.recv())
            self.give_up("it ran out of time")
        except (EOFError, OSError):
            self.give_up("its process died")
        return None

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
