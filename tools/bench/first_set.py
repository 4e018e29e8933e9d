"""Sixteen workloads, mostly at round sizes."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from workload import Array, Function, Workload


def black_scholes(xp: ModuleType, erf: Function, spot: Array, strike: Array, years: Array) -> tuple[Array, ...]:
    def cdf(x: Array) -> Array:
        return 0.5 * (1 + erf(x * 0.5**0.5))

    spread = 0.3 * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + 0.065 * years) / spread
    discounted = strike * xp.exp(-0.02 * years)
    call = spot * cdf(d1) - discounted * cdf(d1 - spread)
    return call, call - spot + discounted


def adam_torch(t: ModuleType, w: Array, m: Array, v: Array, grad: Array) -> tuple[Array, ...]:
    m.mul_(0.9).add_(grad, alpha=0.1)
    v.mul_(0.999).addcmul_(grad, grad, value=0.001)
    return w.addcdiv_(m, v.sqrt() + 1e-8, value=-0.001), m, v


def adam_jax(j: ModuleType, w: Array, m: Array, v: Array, grad: Array) -> tuple[Array, ...]:
    m, v = 0.9 * m + 0.1 * grad, 0.999 * v + 0.001 * grad * grad
    return w - 0.001 * m / (j.numpy.sqrt(v) + 1e-8), m, v


def harris(_: ModuleType, g: Array) -> Array:
    def box(p: Array) -> Array:
        p = p[:-2] + p[1:-1] + p[2:]
        return p[:, :-2] + p[:, 1:-1] + p[:, 2:]

    dx, dy = g[:, 2:] - g[:, :-2], g[2:] - g[:-2]
    gx, gy = (dx[:-2] + 2 * dx[1:-1] + dx[2:]) / 12, (dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]) / 12
    xx, yy, xy = box(gx * gx), box(gy * gy), box(gx * gy)
    return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)


def sharpen(join: Function, img: Array) -> Array:
    h, w, _ = img.shape
    p = join([img[:1]] * 2 + [img] + [img[-1:]] * 2, 0)
    down: Array = sum(tap * p[k : k + h] for k, tap in enumerate((1, 4, 6, 4, 1)))
    p = join([down[:, :1]] * 2 + [down] + [down[:, -1:]] * 2, 1)
    return (2 * img - (sum(tap * p[:, k : k + w] for k, tap in enumerate((1, 4, 6, 4, 1))) + 128) // 256).clip(0, 255)


def diffuse(p: Array) -> Array:
    return 0.2 * (p[1:-1, 1:-1] + p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:])


def heat_torch(t: ModuleType, u: Array) -> Array:
    for _ in range(50):
        u = diffuse(t.nn.functional.pad(u[None], (1, 1, 1, 1), mode="replicate")[0])
    return u


def attend_jax(j: ModuleType, q: Array, k: Array, v: Array) -> Array:
    return j.nn.softmax(q @ k.swapaxes(-1, -2) * q.shape[-1] ** -0.5) @ v


def attend_torch(t: ModuleType, q: Array, k: Array, v: Array) -> Array:
    return t.nn.functional.scaled_dot_product_attention(q[None], k[None], v[None])[0]


def encoder(
    attend: Function, norm: Function, gelu: Function, x: Array, w_qkv: Array, w_out: Array, w_up: Array, w_down: Array
) -> Array:
    qkv = (x @ w_qkv).reshape(-1, 3, 12, 32)
    mixed = attend(*(qkv[:, part].swapaxes(0, 1) for part in range(3)))
    a = norm(x + mixed.swapaxes(0, 1).reshape(-1, 384) @ w_out)
    return norm(a + gelu(a @ w_up) @ w_down)


def conv_torch(t: ModuleType, img: Array, w1: Array, w2: Array) -> Array:
    def conv(x: Array, w: Array) -> Array:
        return t.nn.functional.conv2d(x, w.permute(3, 2, 0, 1), padding=1)

    x = img.permute(0, 3, 1, 2)
    return (conv(conv(x, w1).relu(), w2) + x).relu().permute(0, 2, 3, 1)


def conv_jax(j: ModuleType, img: Array, w1: Array, w2: Array) -> Array:
    def conv(x: Array, w: Array) -> Array:
        return j.lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))

    return j.nn.relu(conv(j.nn.relu(conv(img, w1)), w2) + img)


def nbody(rsqrt: Function, stack: Function, pos: Array, mass: Array) -> Array:
    dx, dy, dz = (pos[c][None, :] - pos[c][:, None] for c in range(3))
    inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01)
    pull = mass * inverse * inverse * inverse
    return stack([(d * pull).sum(1) for d in (dx, dy, dz)])


def kmeans_torch(t: ModuleType, points: Array, centers: Array) -> Array:
    nearest = t.addmm((centers * centers).sum(1), points, centers.T, alpha=-2).argmin(1)
    count = t.zeros_like(centers[:, 0]).index_add(0, nearest, t.ones_like(points[:, 0]))
    return t.zeros_like(centers).index_add(0, nearest, points) / count.clamp(min=1)[:, None]


def kmeans_jax(j: ModuleType, points: Array, centers: Array) -> Array:
    nearest = ((centers * centers).sum(1) - 2 * points @ centers.T).argmin(1)
    count = j.numpy.bincount(nearest, length=len(centers))
    return j.ops.segment_sum(points, nearest, len(centers)) / j.numpy.maximum(count, 1)[:, None]


def decode(rsqrt: Function, silu: Function, x: Array, w_gate: Array, w_up: Array, w_down: Array) -> Array:
    n = x * rsqrt((x * x).mean() + 1e-5)
    return x + w_down @ (silu(w_gate @ n) * (w_up @ n))


def rows(
    r: Any, n: Callable[[int, int], int], count: int, width: int, *vectors: str, skip: bool = True
) -> dict[str, Array]:
    count, width = n(count, 9), n(width, 70)
    return dict(
        x=r.normal(count, width),
        **({"skip": r.normal(count, width)} if skip else {}),
        **{v: r.normal(width) for v in vectors},
    )


WORKLOADS = dict(
    gelu=Workload(
        lambda r, n: rows(r, n, 4096, 3072, "bias"),
        ("y",),
        lambda t, x, skip, bias: t.nn.functional.gelu(x + bias, approximate="tanh") + skip,
        lambda j, x, skip, bias: j.nn.gelu(x + bias) + skip,
    ),
    black_scholes=Workload(
        lambda r, n: {
            k: r.uniform(lo, hi, n(1 << 22, 999))
            for k, lo, hi in (("spot", 5, 30), ("strike", 1, 100), ("years", 0.25, 10))
        },
        ("call", "put"),
        lambda t, *a: black_scholes(t, t.erf, *a),
        lambda j, *a: black_scholes(j.numpy, j.lax.erf, *a),
    ),
    adam=Workload(
        lambda r, n: {k: r.uniform(0.1, 1, n(1 << 23, 999)) for k in ("w", "m", "v", "grad")},
        ("w", "m", "v"),
        adam_torch,
        adam_jax,
        in_place=3,
    ),
    softmax=Workload(
        lambda r, n: rows(r, n, 4096, 2048, skip=False),
        ("y",),
        lambda t, x: x.softmax(-1),
        lambda j, x: j.nn.softmax(x),
    ),
    layernorm=Workload(
        lambda r, n: rows(r, n, 8192, 1024, "gain", "bias"),
        ("y",),
        lambda t, x, skip, gain, bias: t.nn.functional.layer_norm(x + skip, gain.shape, gain, bias),
        lambda j, x, skip, gain, bias: j.nn.standardize(x + skip) * gain + bias,
    ),
    harris=Workload(lambda r, n: dict(g=r.uniform(0, 1, n(2160, 31), n(3840, 45))), ("response",), harris, harris),
    sharpen=Workload(
        lambda r, n: dict(img=r.uniform(0, 255, n(2160, 31), n(3840, 45), 3).astype("uint8")),
        ("out",),
        lambda t, img: sharpen(t.cat, img.int()).byte(),
        lambda j, img: sharpen(j.numpy.concatenate, img.astype("int32")).astype("uint8"),
        tol=0,
    ),
    heat=Workload(
        lambda r, n: dict(start=r.uniform(0, 1, n(2048, 31), n(2048, 45))),
        ("u",),
        heat_torch,
        lambda j, u: j.lax.fori_loop(0, 50, lambda _, u: diffuse(j.numpy.pad(u, 1, "edge")), u),
        flops=50 * 10 * 2048**2,
    ),
    dense=Workload(
        lambda r, n: dict(
            x=r.normal(n(1024, 9), n(1024, 70)), w=r.weight(n(1024, 70), n(1024, 33)), bias=r.normal(n(1024, 33))
        ),
        ("y",),
        lambda t, x, w, bias: t.addmm(bias, x, w).relu(),
        lambda j, x, w, bias: j.nn.relu(x @ w + bias),
        flops=2 * 1024**3,
    ),
    attention=Workload(
        lambda r, n: {k: r.normal(n(12, 2), n(1024, 37), 64) for k in "qkv"},
        ("o",),
        attend_torch,
        attend_jax,
        flops=4 * 12 * 1024**2 * 64,
    ),
    encoder=Workload(
        lambda r, n: dict(
            x=r.normal(n(128, 7), 384),
            w_qkv=r.weight(384, 1152),
            w_out=r.weight(384, 384),
            w_up=r.weight(384, 1536),
            w_down=r.weight(1536, 384),
        ),
        ("y",),
        lambda t, *a: encoder(
            lambda *b: attend_torch(t, *b), lambda x: t.nn.functional.layer_norm(x, (384,)), t.nn.functional.gelu, *a
        ),
        lambda j, *a: encoder(
            lambda *b: attend_jax(j, *b), j.nn.standardize, lambda x: j.nn.gelu(x, approximate=False), *a
        ),
        flops=2 * 128 * 384 * 4608 + 4 * 128**2 * 384,
    ),
    conv=Workload(
        lambda r, n: dict(
            img=r.normal(n(4, 1), n(56, 7), n(56, 9), n(64, 5)),
            **{k: r.normal(3, 3, n(64, 5), n(64, 5)) / 24 for k in ("w1", "w2")},
        ),
        ("out",),
        conv_torch,
        conv_jax,
        flops=2 * 2 * 4 * 56**2 * 9 * 64**2,
    ),
    nbody=Workload(
        lambda r, n: dict(pos=r.normal(3, n(4096, 101)), mass=r.uniform(0, 1, n(4096, 101))),
        ("accel",),
        lambda t, *a: nbody(t.rsqrt, t.stack, *a),
        lambda j, *a: nbody(j.lax.rsqrt, j.numpy.stack, *a),
        flops=20 * 4096**2,
    ),
    kmeans=Workload(
        lambda r, n: dict(points=r.normal(n(1 << 18, 500), 32), centers=r.normal(n(64, 5), 32)),
        ("moved",),
        kmeans_torch,
        kmeans_jax,
        flops=2 * 2**18 * 32 * 64,
        tol=5e-2,
        unable=("ort",),
    ),
    decode=Workload(
        lambda r, n: dict(
            x=r.normal(n(2048, 40)),
            w_gate=r.normal(n(5632, 99), n(2048, 40)) / 45,
            w_up=r.normal(n(5632, 99), n(2048, 40)) / 45,
            w_down=r.normal(n(2048, 40), n(5632, 99)) / 75,
        ),
        ("y",),
        lambda t, *a: decode(t.rsqrt, t.nn.functional.silu, *a),
        lambda j, *a: decode(j.lax.rsqrt, j.nn.silu, *a),
    ),
    tiny=Workload(
        lambda r, n: dict(x=r.normal(32), w1=r.weight(32, 64), w2=r.weight(64, 64), w3=r.weight(64, 8)),
        ("y",),
        lambda t, x, a, b, c: (((x @ a).tanh() @ b).tanh() @ c).tanh(),
        lambda j, x, a, b, c: j.numpy.tanh(j.numpy.tanh(j.numpy.tanh(x @ a) @ b) @ c),
    ),
)
