"""Where the model evaluates an expression: what its names mean, and over which points."""

import math
from dataclasses import dataclass, field, replace

import gpus
import numpy as np
import syntax as s
from values import Unusable

MOST_POINTS = 1_500_000  # of one expression; the generator aims well below this


@dataclass(frozen=True)
class Frame:
    program: s.Program
    scalars: dict
    tensors: dict
    declared: tuple = ()  # the results and inouts
    host_calls: list = field(default_factory=list)
    grid: tuple = ()  # the extents of the indices, innermost first
    active: np.ndarray | bool = True  # where the expression is really evaluated
    most_points: int = MOST_POINTS

    def where(self, condition):
        return replace(self, active=self.active & condition)

    def naming(self, names, values):
        return replace(self, scalars=self.scalars | {n.name: v for n, v in zip(names, values, strict=True)})

    def over(self, extents):
        grid = (*extents, *self.grid)
        if math.prod(max(extent, 1) for extent in grid) > self.most_points:
            raise Unusable("too many points")
        return replace(self, grid=grid, active=self.active & (0 not in grid))

    def in_arithmetic(self, element, value):
        """An operand or a result, with what the device may make of it."""
        return gpus.flushable(element, value) if self.program.is_for_gpu else value
