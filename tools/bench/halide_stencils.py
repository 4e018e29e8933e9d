"""The three stencil workloads in Halide, scheduled by its autoschedulers. Halide lists the innermost axis first."""

from functools import cache
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np
from frameworks import CPUS, Step
from workload import Array

AUTOSCHEDULERS = ("Adams2019", "Mullapudi2016")
HEAT_STEPS = 50
FUSED_HEAT_STEPS = (1, 5)
TAPS = (1, 4, 6, 4, 1)

x, y = hl.Var("x"), hl.Var("y")


def stage(value: Any) -> Any:
    func = hl.Func()
    func[x, y] = value
    return func


def parameter_for(element: Any, shape: tuple[int, ...]) -> Any:
    """Its sizes are fixed, as they are for the other contestants."""
    image = hl.ImageParam(element, 2)
    for axis, extent in enumerate(reversed(shape)):
        image.dim(axis).set_bounds(0, extent).set_estimate(0, extent)
    return image


@cache
def load(autoscheduler: str) -> None:
    (plugin,) = Path(hl.install_dir()).glob(f"lib*/*autoschedule_{autoscheduler.lower()}.*")
    hl.load_plugin(str(plugin))


def compiled(image: Any, result: Any, shape: tuple[int, ...], autoscheduler: str) -> Any:
    load(autoscheduler)
    for axis, extent in enumerate(reversed(shape)):
        result.output_buffer().dim(axis).set_bounds(0, extent)
    result.set_estimates([(0, extent) for extent in reversed(shape)])
    pipeline, target = hl.Pipeline(result), hl.get_host_target()
    pipeline.apply_autoscheduler(target, hl.AutoschedulerParams(autoscheduler, {"parallelism": str(len(CPUS))}))
    return pipeline.compile_to_callable([image], target)


def step_of(run: Any, chain: list[Array], shape: tuple[int, ...]) -> Step:
    """Runs the pipeline from each array of the chain into the next."""
    buffers = [hl.Buffer(array) for array in chain]

    def step() -> list[Array]:
        for source, result in zip(buffers, buffers[1:], strict=False):
            run(source, result)
        return [chain[-1].reshape(shape)]

    return step


def harris(picture: Array, autoscheduler: str) -> list[Step]:
    def box(value: Any) -> Any:
        product = stage(value)
        down = stage(product[x, y] + product[x, y + 1] + product[x, y + 2])
        return stage(down[x, y] + down[x + 1, y] + down[x + 2, y])[x, y]

    g = parameter_for(hl.Float(32), picture.shape)
    dx, dy = stage(g[x + 2, y] - g[x, y]), stage(g[x, y + 2] - g[x, y])
    gx = stage((dx[x, y] + 2 * dx[x, y + 1] + dx[x, y + 2]) / 12)[x, y]
    gy = stage((dy[x, y] + 2 * dy[x + 1, y] + dy[x + 2, y]) / 12)[x, y]
    xx, yy, xy = box(gx * gx), box(gy * gy), box(gx * gy)
    response = stage(xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy))
    out = np.empty_like(picture[4:, 4:])
    return [step_of(compiled(g, response, out.shape, autoscheduler), [picture, out], out.shape)]


def sharpen(picture: Array, autoscheduler: str) -> list[Step]:
    """A row of pixels is one axis of bytes, so that vectors are dense, and sums have the 16 bits that they need."""
    rows = picture.reshape(len(picture), -1)
    height, width = rows.shape
    img = parameter_for(hl.UInt(8), rows.shape)
    column = hl.select(x < 0, x % 3, x >= width, width - 3 + x % 3, hl.likely(x))
    padded = stage(img[hl.unsafe_promise_clamped(column, 0, width - 1), hl.clamp(y, 0, height - 1)])
    down = stage(sum(tap * hl.u16(padded[x, y + k - 2]) for k, tap in enumerate(TAPS)))
    soft = (sum(tap * down[x + 3 * (k - 2), y] for k, tap in enumerate(TAPS)) + 128) >> 8
    out = stage(hl.u8(hl.clamp(2 * hl.i16(img[x, y]) - hl.i16(soft), 0, 255)))
    return [step_of(compiled(img, out, rows.shape, autoscheduler), [rows, np.empty_like(rows)], picture.shape)]


def heat_in_passes(start: Array, autoscheduler: str, fused_steps: int) -> Step:
    """A mirrored field stays mirrored as it diffuses, so only a pass's input needs an edge."""
    field = parameter_for(hl.Float(32), start.shape)
    u = (hl.BoundaryConditions.mirror_image if fused_steps > 1 else hl.BoundaryConditions.repeat_edge)(field)
    for _ in range(fused_steps):
        u = stage(hl.f32(0.2) * (u[x, y] + u[x, y - 1] + u[x, y + 1] + u[x - 1, y] + u[x + 1, y]))
    pair = np.empty_like(start), np.empty_like(start)
    chain = [start, *(pair[n % 2] for n in range(HEAT_STEPS // fused_steps))]
    return step_of(compiled(field, u, start.shape, autoscheduler), chain, start.shape)


def heat(start: Array, autoscheduler: str) -> list[Step]:
    return [heat_in_passes(start, autoscheduler, fused_steps) for fused_steps in FUSED_HEAT_STEPS]


def prepare_halide(name: str, arrays: list[Array]) -> list[Step]:
    """Gives every version that a user would try. The fastest counts."""
    versions = dict(harris=harris, sharpen=sharpen, heat=heat)[name]
    return [step for autoscheduler in AUTOSCHEDULERS for step in versions(arrays[0], autoscheduler)]
