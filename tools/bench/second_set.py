"""Eight workloads of other kinds, at awkward sizes."""

from collections.abc import Callable
from types import ModuleType

import numpy as np
from workload import Array, Draw, Workload

Size = Callable[[int, int], int]


def embedding_inputs(r: Draw, n: Size) -> dict[str, Array]:
    rows = n(50021, 53)
    table = r.normal(rows, n(72, 11)).astype("float16")
    return dict(table=table, ids=r.integers("int32", 0, rows, n(8191, 13), n(37, 5)))


def pagerank_inputs(r: Draw, n: Size) -> dict[str, Array]:
    """A few pages get many of the links."""
    pages, links = n(200003, 101), n(2000003, 997)
    source = r.integers("int32", 0, pages, links)
    target = r.random.permutation(pages)[(r.random.random(links) ** 2 * pages).astype(int)].astype("int32")
    degree = np.bincount(source, minlength=pages).clip(1).astype("float32")
    return dict(rank=r.uniform(0.5, 1.5, pages), degree=degree, source=source, target=target)


def pagerank_torch(t: ModuleType, rank: Array, degree: Array, source: Array, target: Array) -> Array:
    return t.full_like(rank, 0.15).scatter_add(0, target.long(), (0.85 * rank / degree).index_select(0, source))


def pagerank_jax(j: ModuleType, rank: Array, degree: Array, source: Array, target: Array) -> Array:
    return 0.15 + j.ops.segment_sum((0.85 * rank / degree)[source], target, len(rank))


def separable_inputs(r: Draw, n: Size) -> dict[str, Array]:
    channels = n(144, 6)
    return dict(
        img=r.normal(n(3, 2), channels, n(75, 9), n(101, 13)),
        depthwise=r.normal(channels, 5, 5) / 3,
        bias=r.normal(channels),
        pointwise=r.normal(n(40, 5), channels) / 12,
    )


def separable_torch(t: ModuleType, img: Array, depthwise: Array, bias: Array, pointwise: Array) -> Array:
    f = t.nn.functional
    hidden = f.relu6(f.conv2d(img, depthwise[:, None], bias, stride=2, padding=2, groups=len(bias)))
    return f.conv2d(hidden, pointwise[:, :, None, None])


def separable_jax(j: ModuleType, img: Array, depthwise: Array, bias: Array, pointwise: Array) -> Array:
    filtered = j.lax.conv_general_dilated(img, depthwise[:, None], (2, 2), [(2, 2)] * 2, feature_group_count=len(bias))
    return j.numpy.einsum("fc,bcyx->bfyx", pointwise, j.nn.relu6(filtered + bias[:, None, None]))


def spectrogram_inputs(r: Draw, n: Size) -> dict[str, Array]:
    return dict(
        sound=r.integers("int16", -20000, 20000, n(480013, 1009)),
        window=np.hanning(512).astype("float32"),
        bands=r.uniform(0, 1, 257, n(80, 7)) ** 8,
    )


def spectrogram_torch(t: ModuleType, sound: Array, window: Array, bands: Array) -> Array:
    parts = t.view_as_real(t.stft(sound / 32768.0, 512, 160, window=window, center=False, return_complex=True))
    return ((parts[..., 0] ** 2 + parts[..., 1] ** 2).T @ bands + 1e-6).log()


def spectrogram_jax(j: ModuleType, sound: Array, window: Array, bands: Array) -> Array:
    starts = j.numpy.arange(0, len(sound) - 511, 160)
    frames = j.vmap(lambda start: j.lax.dynamic_slice(sound, (start,), (512,)))(starts)
    spectrum = j.numpy.fft.rfft(frames / 32768.0 * window)
    return j.numpy.log((spectrum.real**2 + spectrum.imag**2) @ bands + 1e-6)


def lstm_inputs(r: Draw, n: Size) -> dict[str, Array]:
    features, hidden = n(123, 5), n(250, 7)
    return dict(
        x=r.normal(n(47, 4), n(11, 3), features),
        w_input=r.normal(4 * hidden, features) / features**0.5,
        w_state=r.normal(4 * hidden, hidden) / hidden**0.5,
        bias=r.normal(4 * hidden),
    )


def lstm_torch(t: ModuleType, x: Array, w_input: Array, w_state: Array, bias: Array) -> Array:
    """The operator behind nn.LSTM, which lets the weights be arguments."""
    start = x.new_zeros(1, x.shape[1], w_state.shape[1])
    weights = [w_input, w_state, bias, t.zeros_like(bias)]
    return t.lstm(x, (start, start), weights, True, 1, 0.0, False, False, False)[1][0]


def lstm_jax(j: ModuleType, x: Array, w_input: Array, w_state: Array, bias: Array) -> Array:
    def step(state: tuple[Array, Array], driven: Array) -> tuple[tuple[Array, Array], None]:
        h, cell = state
        admit, forget, fresh, show = j.numpy.split(driven + h @ w_state.T, 4, axis=1)
        cell = j.nn.sigmoid(forget) * cell + j.nn.sigmoid(admit) * j.numpy.tanh(fresh)
        return (j.nn.sigmoid(show) * j.numpy.tanh(cell), cell), None

    start = j.numpy.zeros((x.shape[1], w_state.shape[1]), x.dtype)
    return j.lax.scan(step, (start, start), x @ w_input.T + bias)[0][0]


def quantized_inputs(r: Draw, n: Size) -> dict[str, Array]:
    """Weights have 7 bits, as is usual for AVX2, where the libraries' sums of pairs would saturate."""
    depth, outputs = n(1000, 67), n(761, 13)
    return dict(
        x=r.integers("int8", -128, 128, n(197, 19), depth),
        w=r.integers("int8", -64, 64, outputs, depth),
        bias=r.integers("int32", -9999, 9999, outputs),
        scale=r.uniform(0.01, 0.02, outputs) / depth**0.5,
    )


def quantized_torch(t: ModuleType, x: Array, w: Array, bias: Array, scale: Array) -> Array:
    """The exporter does not know that ONNX has the same product."""
    if t.onnx.is_in_onnx_export():
        total = t.onnx.ops.symbolic("MatMulInteger", (x, w.T), dtype=t.int32, shape=(len(x), len(w)), version=20)
    else:
        total = t._int_mm(x, w.T)
    return ((total + bias) * scale).round().clamp(-128, 127).to(t.int8)


def quantized_jax(j: ModuleType, x: Array, w: Array, bias: Array, scale: Array) -> Array:
    total = j.numpy.matmul(x, w.T, preferred_element_type="int32")
    return ((total + bias) * scale).round().clip(-128, 127).astype("int8")


def preprocess_inputs(r: Draw, n: Size) -> dict[str, Array]:
    frames = r.integers("uint8", 0, 256, n(3, 2), n(721, 19), n(1283, 29), 3)
    return dict(frames=frames, mean=r.uniform(100, 130, 3), deviation=r.uniform(55, 60, 3))


def preprocess_torch(t: ModuleType, frames: Array, mean: Array, deviation: Array) -> Array:
    _, h, w, _ = frames.shape
    resized = t.nn.functional.interpolate(frames.permute(0, 3, 1, 2).float(), (5 * h // 8, 5 * w // 8), mode="bilinear")
    return (resized.contiguous() - mean[:, None, None]) / deviation[:, None, None]


def preprocess_jax(j: ModuleType, frames: Array, mean: Array, deviation: Array) -> Array:
    b, h, w, c = frames.shape
    resized = j.image.resize(frames.astype("float32"), (b, 5 * h // 8, 5 * w // 8, c), "bilinear", antialias=False)
    return ((resized - mean) / deviation).transpose(0, 3, 1, 2)


def asian(xp: ModuleType, shocks: Array) -> Array:
    return ((100 * xp.exp((0.0002 + 0.02 * shocks).cumsum(0))).mean(0) - 95).clip(0)


WORKLOADS = dict(
    embedding=Workload(
        embedding_inputs,
        ("pooled",),
        lambda t, table, ids: t.nn.functional.embedding_bag(ids, table, mode="mean"),
        lambda j, table, ids: table[ids].mean(1),
        tol=4e-3,  # a few roundings to f16
    ),
    pagerank=Workload(pagerank_inputs, ("next",), pagerank_torch, pagerank_jax),
    separable=Workload(
        separable_inputs, ("out",), separable_torch, separable_jax, flops=2 * 3 * 144 * 38 * 51 * (25 + 40)
    ),
    spectrogram=Workload(
        spectrogram_inputs,
        ("level",),
        spectrogram_torch,
        spectrogram_jax,
        flops=2997 * (2.5 * 512 * 9 + 2 * 257 * 80),
    ),
    lstm=Workload(lstm_inputs, ("h",), lstm_torch, lstm_jax, flops=2 * 47 * 11 * 1000 * (123 + 250)),
    quantized=Workload(quantized_inputs, ("y",), quantized_torch, quantized_jax, tol=0),
    preprocess=Workload(
        preprocess_inputs,
        ("planes",),
        preprocess_torch,
        preprocess_jax,
        tol=2e-3,  # an f32 position near 1,000 is good to 1e-4 of a pixel, and neighbours differ by up to 4.5
    ),
    asian=Workload(
        lambda r, n: dict(shocks=r.normal(n(251, 23), n(20011, 37))),
        ("payoff",),
        asian,
        lambda j, shocks: asian(j.numpy, shocks),
    ),
)
