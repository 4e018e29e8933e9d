"""What a workload is, where its inputs come from, and when two results agree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # NumPy's, PyTorch's or JAX's
Function = Callable[..., Array]


class Draw:
    """The same random arrays in every process."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(7)

    def normal(self, *shape: int) -> Array:
        return self.random.standard_normal(shape, np.float32)

    def uniform(self, low: float, high: float, *shape: int) -> Array:
        return self.random.uniform(low, high, shape).astype(np.float32)

    def integers(self, element: str, low: int, high: int, *shape: int) -> Array:
        return self.random.integers(low, high, shape).astype(element)

    def weight(self, *shape: int) -> Array:
        return self.normal(*shape) / shape[0] ** 0.5


@dataclass
class Workload:
    """A job's inputs, and the job as a fluent PyTorch and JAX user would write it, with their tuned operators.

    `inputs(r, n)` draws from r, and `n(full, small)` picks a size. `torch` and `jax` take the framework's module and
    then the inputs in order, and return the results in order.
    """

    inputs: Callable[..., dict[str, Array]]
    results: tuple[str, ...]
    torch: Function
    jax: Function
    flops: float = 0  # at full size, where arithmetic sets the floor
    in_place: int = 0  # how many leading inputs are updated
    tol: float = 1e-4
    unable: tuple[str, ...] = ()  # peers that cannot express it

    def draw_inputs(self, is_small: bool) -> dict[str, Array]:
        return self.inputs(Draw(), lambda full, small: small if is_small else full)


def listed(results: Any) -> list[Array]:
    return list(results) if isinstance(results, (tuple, list)) else [results]


def agree(got: list[Array], want: list[Array], tol: float) -> bool:
    return len(got) == len(want) and all(
        np.shape(g) == w.shape and np.allclose(np.asarray(g).astype(float), w, tol, tol * np.abs(w).mean())
        for g, w in zip(got, want, strict=True)
    )
