#!/usr/bin/env python3
"""Derives the constants of the inlined f32 functions, and prints them as a C header.

    tools/math/fit.py | clang-format-19 > passes/expand/coefficients.h

Each approximation has the least worst-case error of its form, on a dense grid. The last digits
depend on the linear algebra library, so measure the accuracy again after regenerating.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

GRID_POINTS = 2000  # even, so that no point of a symmetric grid is 0
REWEIGHTINGS = 300  # the worst error settles to three digits well before this
PI_BITS = 320  # of which the reduction of the largest f32 needs 224

PREAMBLE = """\
// Written by tools/math/fit.py. Polynomials start at their constant term, and errors are the worst
// relative ones in exact arithmetic.
#pragma once

#include <stdint.h>"""


@dataclass
class Table:
    name: str
    meaning: str
    values: Vector
    error: float | None = None


def grid(low: float, high: float) -> Vector:
    """Chebyshev points, which crowd at the ends as the extremes of a best fit's error do."""
    angles = (np.arange(GRID_POINTS) + 0.5) * math.pi / GRID_POINTS
    return np.asarray(low + (high - low) * (1 - np.cos(angles)) / 2)


def powers(x: Vector, count: int) -> Vector:
    return np.asarray(np.vander(x, count, increasing=True), np.float64)


def minimax(basis: Vector, wanted: Vector) -> Vector:
    """Lawson's iteration: least squares, with ever more weight where the error is largest."""
    lengths = np.linalg.norm(basis, axis=0)
    weights = np.ones_like(wanted)
    for _ in range(REWEIGHTINGS):
        roots = np.sqrt(weights)
        solution = np.linalg.lstsq(basis / lengths * roots[:, None], wanted * roots, rcond=None)[0]
        weights *= np.abs(basis @ (solution / lengths) - wanted) + 1e-30
        weights /= weights.max()
    return np.asarray(solution / lengths)


def minimax_f32(basis: Vector, wanted: Vector) -> Vector:
    """Rounds one coefficient at a time, so that those after it can make up for the rounding."""
    fixed = np.zeros(basis.shape[1])
    for i in range(len(fixed)):
        fixed[i] = np.float32(minimax(basis[:, i:], wanted - basis @ fixed)[0])
    return fixed


def fit(
    name: str,
    meaning: str,
    terms: Vector,
    *,
    exact: Vector,
    leading: Vector | float = 0.0,
    solve: Callable[[Vector, Vector], Vector] = minimax_f32,
) -> Table:
    """The multiples of `terms` that, added to `leading`, are relatively closest to `exact`."""
    basis, wanted = terms / exact[:, None], 1 - leading / exact
    values = solve(basis, wanted)
    return Table(name, meaning, values, float(np.abs(basis @ values - wanted).max()))


def series(first: Vector, ratio: Vector, count: int) -> Vector:
    return first[:, None] * powers(ratio, count)


def exponentials() -> list[Table]:
    # The reduction picks its multiple with a rounded product, so it can overshoot a little.
    x = grid(-0.5001, 0.5001)
    r = x * math.log(2)
    h = r / 2
    a = grid(0, 1)
    return [
        fit("EXP", "exp(r) = 1 + r P(r)", series(r, r, 5), exact=np.exp(r), leading=1),
        fit("EXP2", "2^r = 1 + r P(r)", series(x, x, 5), exact=np.exp2(x), leading=1),
        fit("PRECISE_EXP2", "2^r = P(r)", powers(x, 8), exact=np.exp2(x), solve=minimax),
        fit("EXPM1", "expm1(r) = r + r^2 P(r)", series(r * r, r, 5), exact=np.expm1(r), leading=r),
        fit(
            "COTH",
            "r coth(r) = 1 + r^2 P(r^2)",
            series(h * h, h * h, 2),
            exact=h / np.tanh(h),
            leading=1,
        ),
        odd("SINH", "sinh", a, np.sinh(a), 3),
    ]


def odd(name: str, function: str, x: Vector, exact: Vector, count: int) -> Table:
    meaning = f"{function}(r) = r + r^3 P(r^2)"
    return fit(name, meaning, series(x**3, x * x, count), exact=exact, leading=x)


def logarithms() -> list[Table]:
    f = grid(math.sqrt(0.5) - 1, math.sqrt(2) - 1)
    s = grid(0, 3 - math.sqrt(8))
    return [
        fit("LOG1P", "log1p(f) = f + f^2 P(f)", series(f * f, f, 8), exact=np.log1p(f), leading=f),
        fit(
            "PRECISE_LOG2",
            "log2((1 + s) / (1 - s)) = s P(s^2)",
            series(s, s * s, 5),
            exact=2 * np.arctanh(s) / math.log(2),
            solve=minimax,
        ),
    ]


def trigonometry() -> list[Table]:
    r = grid(0, 0.8)  # pi / 4, and what the reduction of a large angle overshoots by
    half, unit = grid(0, 0.5), grid(0, 1)
    return [
        odd("SIN", "sin", r, np.sin(r), 3),
        fit("COS", "cos(r) = 1 + r^2 P(r^2)", series(r * r, r * r, 4), exact=np.cos(r), leading=1),
        odd("TAN", "tan", r, np.tan(r), 7),
        odd("ASIN", "asin", half, np.arcsin(half), 5),
        odd("ATAN", "atan", unit, np.arctan(unit), 8),
    ]


def error_function() -> list[Table]:
    """The weights turn an error in u into the relative error that it causes in erf."""
    a = grid(0, 4)
    erf, erfc = np.vectorize(math.erf)(a), np.vectorize(math.erfc)(a)
    u = -8 * np.expm1(np.where(a < 1, np.log1p(-erf), np.log(erfc)) / 8)
    weights = erfc ** (7 / 8) / erf
    basis, wanted = series(a * weights, a, 8), (u - a) * weights
    values = minimax_f32(basis, wanted)
    error = float(np.abs(basis @ values - wanted).max())
    return [Table("ERF", "erf(a) = 1 - (1 - u / 8)^8, with u = a + a P(a)", values, error)]


def exact_pi() -> Fraction:
    """By Machin's formula."""

    def arccot(x: int) -> Fraction:
        terms = (Fraction((-1) ** k, (2 * k + 1) * x ** (2 * k + 1)) for k in range(PI_BITS // 4))
        return sum(terms, Fraction())

    return 16 * arccot(5) - 4 * arccot(239)


def split(value: Fraction, widths: list[int]) -> Vector:
    """Parts of so many significant bits each, whose sum is as close as can be to the value."""
    parts = []
    for width in widths:
        unit = Fraction(2) ** (math.frexp(value)[1] - width)
        parts.append(round(value / unit) * unit)
        value -= parts[-1]
    return np.array(parts, np.float64)


def splits() -> list[Table]:
    ln2, half_pi = Fraction(math.log(2)), exact_pi() / 2
    return [
        Table("LN2_PARTS", "Parts of log(2), the first of 16 bits", split(ln2, [16, 24])),
        Table("LOG10_OF_2_PARTS", "The same of log10(2)", split(Fraction(math.log10(2)), [16, 24])),
        Table("HALF_PI_PARTS", "Parts of pi / 2", split(half_pi, [24, 24, 24])),
        Table(
            "HALF_PI_SHORT_PARTS",
            "Parts of pi / 2, all but the last of 12 bits",
            split(half_pi, [12, 12, 12, 24]),
        ),
    ]


def main() -> None:
    print(PREAMBLE)
    for table in exponentials() + logarithms() + trigonometry() + error_function() + splits():
        error = f", within {table.error:.1e}" if table.error else ""
        digits = 17 if table.name.startswith("PRECISE") else 9
        values = ", ".join(f"{value:.{digits}g}" for value in table.values)
        print(f"\n// {table.meaning}{error}.\nstatic const double {table.name}[] = {{{values}}};")
    words = (int(2 / exact_pi() * 2 ** (32 * i)) % 2**32 for i in range(8))
    print("\n// 2 / pi in base 2^32, starting with its whole part.")
    print(f"static const uint32_t TWO_OVER_PI_WORDS[] = {{{', '.join(map(hex, words))}}};")


if __name__ == "__main__":
    main()
