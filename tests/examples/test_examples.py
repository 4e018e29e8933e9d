"""Each program in examples/ gives what NumPy does, from source and as a compiled module."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

EXAMPLES = Path(__file__).parents[2] / "examples"
CHECKS = {}


def example(check):
    """Makes a function the check of the example that has its name."""
    CHECKS[check.__name__] = check
    return check


def succeed(folder, program, *words):
    """A warning counts as a failure."""
    path = Path(os.environ["DCG"]).absolute().with_name(program)
    done = subprocess.run([path, *words], cwd=folder, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


def runner(folder, command):
    """A function from the names of the results to fetch, and the inputs, to those results."""

    def run(*results, **inputs):
        words = [f"--out={name}=out_{name}.npy" for name in results]
        for name, value in inputs.items():
            if isinstance(value, np.ndarray):
                np.save(folder / f"{name}.npy", value)
                value = f"{name}.npy"
            words.append(f"--in={name}={value}")
        succeed(folder, *command, *words)
        return [np.load(folder / f"out_{name}.npy") for name in results]

    return run


def softmax(x):
    weights = np.exp(x - x.max())
    return weights / weights.sum()


@example
def normalize(run, random):
    x, gain, bias = random.normal(3, 2, (5, 37)), random.normal(size=37), random.normal(size=37)
    [y] = run("y", x=x, gain=gain, bias=bias)
    assert_allclose(
        y, (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gain + bias, atol=1e-5
    )


def decode_without_cache(model, tokens, heads, groups):
    """The chances after the last token, and every layer's keys and values, from all the tokens at once."""

    def rms_norm(x, gain):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * gain

    def split(x, count):
        return x.reshape(len(tokens), count, -1).transpose(1, 0, 2)

    def rotate(x):
        half = x.shape[-1] // 2
        angles = np.outer(np.arange(len(tokens)), 10000.0 ** (-np.arange(half) / half))
        points = (x[..., :half] + 1j * x[..., half:]) * np.exp(1j * angles)
        return np.concatenate([points.real, points.imag], -1)

    x, keys, values = model["embedding"][tokens], [], []
    for layer in range(len(model["w_query"])):
        w = {name: tensor[layer] for name, tensor in model.items()}
        normed = rms_norm(x, w["attention_gain"])
        query = rotate(split(normed @ w["w_query"].T, heads))
        keys.append(rotate(split(normed @ w["w_key"].T, groups)).astype(np.float16))
        values.append(split(normed @ w["w_value"].T, groups).astype(np.float16))
        scores = query @ keys[-1].repeat(heads // groups, 0).transpose(0, 2, 1) / np.sqrt(query.shape[-1])
        weights = np.apply_along_axis(softmax, -1, np.where(np.tri(len(tokens), dtype=bool), scores, -np.inf))
        x = x + np.hstack(weights @ values[-1].repeat(heads // groups, 0)) @ w["w_mix"].T
        normed = rms_norm(x, w["feed_gain"])
        gate = normed @ w["w_gate"].T
        x = x + (gate / (1 + np.exp(-gate)) * (normed @ w["w_up"].T)) @ w["w_down"].T
    return softmax(model["embedding"] @ rms_norm(x[-1], model["final_gain"])), np.array(keys), np.array(values)


@example
def decoder(run, random):
    layers, heads, groups, size, width, hidden, vocabulary, capacity = 2, 6, 2, 8, 20, 35, 50, 7
    shapes = dict(
        embedding=(vocabulary, width),
        w_query=(layers, heads * size, width),
        w_key=(layers, groups * size, width),
        w_value=(layers, groups * size, width),
        w_mix=(layers, width, heads * size),
        w_gate=(layers, hidden, width),
        w_up=(layers, hidden, width),
        w_down=(layers, width, hidden),
    )
    # bf16 holds these weights exactly.
    model = {name: random.integers(-100, 100, shape) / 256 for name, shape in shapes.items()}
    for name, shape in dict(final_gain=width, attention_gain=(layers, width), feed_gain=(layers, width)).items():
        model[name] = random.uniform(0.5, 1.5, shape)

    # The NaNs would spoil the results if a step read past its position.
    keys = values = np.full((layers, groups, capacity, size), np.nan, np.float16)
    tokens = [17, 3, 49]
    for position, token in enumerate(tokens):
        inputs = dict(token=token, position=position, H=heads, keys=keys, values=values, **model)
        candidates, chances, keys, values = run("candidates", "chances", "keys", "values", **inputs)
        wanted, *caches = decode_without_cache(model, tokens[: position + 1], heads, groups)
        assert_array_equal(candidates, np.argsort(-wanted)[:5])
        # A cached element beside a tie may round to the other f16, a part in a thousand away.
        assert_allclose(chances, wanted[candidates], rtol=1e-3)
        for cache, filled in zip((keys, values), caches, strict=True):
            assert_allclose(cache[:, :, : position + 1], filled, rtol=1e-3, atol=1e-4)
            assert np.isnan(cache[:, :, position + 1 :]).all()


def correlate(image, weights, edge):
    windows = sliding_window_view(np.pad(image, len(weights) // 2, edge), weights.shape)
    return (windows * weights).sum((2, 3))


@example
def edges(run, random):
    y, x = np.mgrid[:45, :67]
    scene = 60 + x + (np.hypot(y - 22, x - 30) < 15) * y * 2
    photo = (scene[..., None] + random.integers(0, 12, (45, 67, 3))).astype(np.uint8)
    low, high = 60, 400

    gray = photo @ np.array([77, 150, 29]) // 256
    even = np.searchsorted(np.sort(gray, None), gray, "right") * 255 // gray.size
    soft = (correlate(even, np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]), "reflect") + 128) // 256
    sobel = np.outer([1, 2, 1], [-1, 0, 1])
    dx, dy = correlate(soft, sobel, "edge"), correlate(soft, sobel.T, "edge")
    strength = abs(dx) + abs(dy)
    right, down = np.sign(dx) * (29 * abs(dx) > 12 * abs(dy)), np.sign(dy) * (29 * abs(dy) > 12 * abs(dx))
    padded = np.pad(strength, 1)
    peak = (strength > padded[y + 1 + down, x + 1 + right]) & (strength >= padded[y + 1 - down, x + 1 - right])

    strong, weak = ({*zip(*np.nonzero(peak & (strength > level)), strict=True)} for level in (high, low))
    wanted, pending = np.zeros_like(peak), list(strong)
    while pending:
        row, column = pending.pop()
        if (row, column) in weak and not wanted[row, column]:
            wanted[row, column] = True
            pending += [(row + i, column + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    assert len(strong) < wanted.sum() < len(weak), "the photo must have weak ridges of both kinds"
    assert_array_equal(*run("edge", photo=photo, low=low, high=high), wanted)


@example
def spectrogram(run, random):
    seconds = np.arange(2500) / 16000
    chirp = 8000 * np.sin(2 * np.pi * (300 + 20000 * seconds) * seconds)
    samples = (3000 + chirp + random.normal(0, 500, len(seconds))).astype(np.int16)

    sound = np.convolve(np.diff(samples / 32768, prepend=0), 0.97 ** np.arange(len(samples)))[: len(samples)]
    frames = sliding_window_view(np.pad(sound, 256, "reflect"), 512)[::160]
    power = abs(np.fft.rfft(frames * np.hanning(513)[:-1])) ** 2
    pitches = np.log1p(np.fft.rfftfreq(512, 1 / 16000) / 700)
    corners = sliding_window_view(np.linspace(0, pitches[-1], 42), 3)
    filters = np.array([np.interp(pitches, triangle, [0, 1, 0]) for triangle in corners])
    assert_allclose(*run("decibels", samples=samples), 10 * np.log10(power @ filters.T), atol=1e-3)


@example
def smoke(run, random):
    height, width, dt, steps = 18, 27, 0.8, 4
    y, x = np.mgrid[:height, :width]
    density = np.exp(-((y - 3) ** 2 + (x - 24) ** 2) / 20)
    u, v = 2 * np.sin(2 * np.pi * y / height), random.normal(0, 0.1, (height, width))
    results = run("density", "u", "v", density=density, u=u, v=v, dt=dt, steps=steps)

    def tents(places, size):
        """The weight of each cell of a periodic axis, for each place."""
        return np.maximum(1 - abs((places[..., None] - np.arange(size) + size / 2) % size - size / 2), 0)

    for _ in range(steps):
        v = v - dt * 0.5 * (density - density.mean())
        outflow = np.roll(u, -1, 1) - u + np.roll(v, -1, 0) - v
        pressure = np.zeros_like(u)
        for _ in range(40):
            pressure = (sum(np.roll(pressure, by, axis) for by in (-1, 1) for axis in (0, 1)) - outflow) / 4
        u, v = u - pressure + np.roll(pressure, 1, 1), v - pressure + np.roll(pressure, 1, 0)
        rows, columns = tents(y - dt * v, height), tents(x - dt * u, width)
        density, u, v = (np.einsum("yxi,ij,yxj->yx", rows, field, columns) for field in (density, u, v))
    assert_allclose(results, [density, u, v], atol=2e-5)


def random_normal(seed, counters):
    """The library's numbers, for a seed and counters below 2^32."""
    a, (b, c, d) = counters.astype(np.uint64), np.zeros((3, *counters.shape), np.uint64)
    for turn in range(10):
        (high0, low0), (high1, low1) = divmod(a * 0xD2511F53, 2**32), divmod(c * 0xCD9E8D57, 2**32)
        key0, key1 = (seed + turn * 0x9E3779B9) % 2**32, turn * 0xBB67AE85 % 2**32
        a, b, c, d = high1 ^ b ^ key0, low1, high0 ^ d ^ key1, low0
    return np.sqrt(-2 * np.log(((b >> 8) + 1) / 2**24)) * np.cos(np.pi * ((c >> 8) / 2**23 - 1))


@example
def options(run, random):
    paths, dates, strikes = 5003, 12, np.array([0.0, 90, 100, 120])
    market = dict(spot=100, rate=0.05, volatility=0.3, years=2)
    prices, errors = run("prices", "errors", strikes=strikes, seed=7, paths=paths, dates=dates, **market)

    times = np.arange(1, dates + 1) * 2 / dates
    motion = random_normal(7, np.arange(paths * dates).reshape(paths, dates)).cumsum(1) * np.sqrt(times[0])
    average = (100 * np.exp((0.05 - 0.3**2 / 2) * times + 0.3 * motion)).mean(1)
    payoffs = np.exp(-0.1) * np.maximum(average - strikes[:, None], 0)
    assert_allclose(prices, payoffs.mean(1), rtol=2e-5)
    assert_allclose(errors, payoffs.std(1, ddof=1) / np.sqrt(paths), rtol=2e-5)
    # With a strike of 0 the true price is known.
    assert abs(prices[0] - 100 * np.exp(0.05 * (times - 2)).mean()) < 3 * errors[0]


@example
def pagerank(run, random):
    pages = 101
    links = random.random((pages, pages)) < 0.03  # from the column to the row
    assert not links.any(0).all() and not links.any(1).all(), "some pages must lack links out, and some links in"
    rank, passes = run("rank", "passes", N=pages, first=np.append(0, links.sum(1).cumsum()), source=links.nonzero()[1])

    moves = links | ~links.any(0)
    wanted = np.linalg.solve(np.eye(pages) - 0.85 * moves / moves.sum(0), np.full(pages, 0.15 / pages))
    assert_allclose(rank, wanted, rtol=0, atol=1e-9)
    assert 1 < passes < 200


@example
def kmeans(run, random):
    points = (random.normal(0, 2, (5, 3))[random.integers(0, 5, 301)] + random.normal(size=(301, 3))).astype("f4")
    centers, cluster, inertia = run("centers", "cluster", "inertia", points=points, K=5)

    def distances(centers):
        return ((points[:, None] - np.array(centers, float)) ** 2).sum(2)

    wanted = [points[0]]
    while len(wanted) < 5:
        wanted.append(points[distances(wanted).min(1).argmax()])
    for _ in range(100):
        nearest = distances(wanted).argmin(1)
        wanted = [points[nearest == k].mean(0, float) for k in range(5)]
    assert_array_equal(cluster, nearest)
    assert_allclose(centers, wanted, atol=1e-5)
    assert_allclose(inertia, distances(wanted).min(1).sum(), rtol=1e-5)


def test_every_example_has_a_check_and_is_listed():
    names = {path.stem for path in EXAMPLES.glob("*.dcg")}
    assert names == set(CHECKS)
    assert names == set(re.findall(r"\]\((\w+)\.dcg\)", (EXAMPLES / "README.md").read_text("utf-8")))


@pytest.mark.parametrize("name", CHECKS)
def test_from_source(name, tmp_path):
    CHECKS[name](runner(tmp_path, ["dcg", "run", EXAMPLES / f"{name}.dcg"]), np.random.default_rng(1))


@pytest.mark.parametrize("name", CHECKS)
def test_as_a_module(name, tmp_path):
    succeed(tmp_path, "dcg", "compile", EXAMPLES / f"{name}.dcg", "--cpu", "native", "-o", "example.dcgx")
    CHECKS[name](runner(tmp_path, ["dcg-run", "example.dcgx"]), np.random.default_rng(1))


def test_the_commands_in_the_readme_work(tmp_path):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    commands = re.findall(r"^dcg.*", (EXAMPLES / "README.md").read_text("utf-8"), re.M)
    assert commands
    for command in commands:
        succeed(tmp_path, *shlex.split(command))
