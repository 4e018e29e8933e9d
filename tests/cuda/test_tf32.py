"""With --tf32, a product is that of its factors rounded to 11 bits."""

import numpy as np
import pytest


def rounded(array):
    return ((array.view(np.uint32) + 0x1000) & ~np.uint32(0x1FFF)).view(np.float32).astype(float)


@pytest.mark.parametrize(("left", "right"), [("ik", "kj"), ("ki", "jk")])
def test_factors_are_rounded_and_sums_are_not(simulation, tmp_path, left, right):
    def listed(letters):
        return ", ".join(letters)

    (tmp_path / "product.dcg").write_text(
        f"graph main(x: f32[{listed(left.upper())}], w: f32[{listed(right.upper())}]) -> (y: f32[I, J]) {{\n"
        f"    y[i, j] = sum[k](x[{listed(left)}] * w[{listed(right)}])\n}}"
    )
    module, random = tmp_path / "product.dcgx", np.random.default_rng(1)
    simulation.succeeds(simulation.dcg, "compile", tmp_path / "product.dcg", "--profile=h100", "--tf32", "-o", module)
    for sizes in (dict(i=68, j=132, k=140), dict(i=21, j=35, k=37)):
        x, w = (random.standard_normal([sizes[letter] for letter in side], np.float32) for side in (left, right))
        np.save(tmp_path / "x.npy", x)
        np.save(tmp_path / "w.npy", w)
        inputs = [f"--in={name}={tmp_path}/{name}.npy" for name in "xw"]
        simulation.succeeds(simulation.dcg_run, module, *inputs, f"--out=y={tmp_path}/y.npy")
        wanted = np.einsum(f"{left},{right}->ij", rounded(x), rounded(w))
        np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, atol=1e-4)
