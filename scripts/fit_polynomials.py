"""Fits the polynomials of src/simd/maths.h, and prints them as C.

    pip install mpmath numpy
    python scripts/fit_polynomials.py > src/simd/polynomials.h

One for float32 has the least worst error relative to the function that it is a part of. One for
float64 is Chebyshev's, which is nearly as good.
"""

import math
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import mpmath as mp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

POINTS = 2000
ROUNDS = 200
ERF_TERMS = 8
PIECES = 8  # The entries that simd.h's table_entry takes.


@dataclass(frozen=True)
class Polynomial:
    """P, where function(x) = head(x) + x**factor * P(x**power) for x from `low` to `high`."""

    name: str
    meaning: str
    function: Callable[[Array], Array]
    head: Callable[[Array], Array]
    factor: int
    power: int
    low: float
    high: float
    terms: int
    c_type: str = "float"

    def fit(self) -> list[float]:
        nodes = np.cos(np.pi * (np.arange(POINTS) + 0.5) / POINTS)
        x = (self.low + self.high + (self.high - self.low) * nodes) / 2
        whole = self.function(x)
        rest = (whole - self.head(x)) / whole
        basis = np.stack([x ** (self.factor + self.power * k) / whole for k in range(self.terms)])
        return list(map(float, _minimax(basis.T, rest)))


@dataclass(frozen=True)
class DoublePolynomial:
    """P, where P(u) = function(u) for u from `low` to `high`."""

    name: str
    meaning: str
    function: Callable[[Any], Any]
    low: float
    high: float
    terms: int
    c_type: str = "double"

    def fit(self) -> list[float]:
        with mp.workdps(60):
            highest_first = mp.chebyfit(self.function, [self.low, self.high], self.terms)
        return [float(each) for each in reversed(highest_first)]


def _minimax(basis: Array, target: Array) -> Array:
    """Lawson's iteration: least squares, with ever more weight where the error is largest."""
    weights = np.ones(len(target))
    for _ in range(ROUNDS):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights = weights * (np.abs(basis @ solution - target) + 1e-30)
        weights /= weights.sum()
    return np.asarray(solution, np.float64)


def _x(x: Array) -> Array:
    return x


def _odd(name: str, high: float, terms: int) -> DoublePolynomial:
    def function(u: Any) -> Any:
        return (getattr(mp, name)(mp.sqrt(u)) / mp.sqrt(u) - 1) / u

    meaning = f"{name}(x) = x + x^3 P(u), for u = x^2"
    return DoublePolynomial(f"DOUBLE_{name.upper()}", meaning, function, 0, high, terms)


def _scaled_erfc(u: Any) -> Any:
    x = 2 * (1 + u) / (1 - u)
    return mp.erfc(x) * mp.exp(x * x)


_HALF_LN2 = 0.347
_ODD = "{}(x) = x + x^3 P(x^2)"

POLYNOMIALS: list[Polynomial | DoublePolynomial] = [
    Polynomial("EXP", "exp(x) = 1 + x + x^2 P(x)", np.expm1, _x, 2, 1, -_HALF_LN2, _HALF_LN2, 5),
    Polynomial("LOG", "log(1 + x) = x + x^2 P(x)", np.log1p, _x, 2, 1, -0.293, 0.415, 8),
    Polynomial("TANH", _ODD.format("tanh"), np.tanh, _x, 3, 2, 0, 0.625, 5),
    Polynomial("SIN", _ODD.format("sin"), np.sin, _x, 3, 2, 0, 0.8, 3),
    Polynomial("COS", "cos(x) = 1 + x^2 P(x^2)", np.cos, np.ones_like, 2, 2, 0, 0.8, 4),
    Polynomial("ASIN", _ODD.format("asin"), np.arcsin, _x, 3, 2, 0, 0.7, 8),
    Polynomial("WIDE_TAN", _ODD.format("tan"), np.tan, _x, 3, 2, 0, 0.786, 7, "double"),
    Polynomial("WIDE_ATAN", _ODD.format("atan"), np.arctan, _x, 3, 2, 0, 1, 9, "double"),
    DoublePolynomial(
        "DOUBLE_EXP",
        "exp(x) = 1 + x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        -0.347,
        0.348,
        11,
    ),
    _odd("atanh", 0.0295, 7),
    _odd("tanh", 0.391, 12),
    _odd("sin", 0.62, 6),
    DoublePolynomial(
        "DOUBLE_COS",
        "cos(x) = 1 + u P(u), for u = x^2",
        lambda u: (mp.cos(mp.sqrt(u)) - 1) / u,
        0,
        0.62,
        7,
    ),
    DoublePolynomial(
        "DOUBLE_ERF",
        "erf(x) = x + x P(u), for u = x^2",
        lambda u: mp.erf(mp.sqrt(u)) / mp.sqrt(u) - 1,
        0,
        1,
        13,
    ),
    DoublePolynomial(
        "DOUBLE_ERFC",
        "erfc(x) = exp(-x^2) P(u), for u = (x - 2) / (x + 2)",
        _scaled_erfc,
        -0.334,
        0.5,
        18,
    ),
]


def _erf_piece(piece: int) -> list[float]:
    """Each starts from its left end, so that no term is larger than the result."""

    def erf(x: Array) -> Array:
        return np.array([math.erf(piece / 2 + each) for each in x])

    if piece == 0:
        return [0.0, *Polynomial("", "", erf, _x, 1, 1, 0, 0.5, ERF_TERMS - 1).fit()]
    return Polynomial("", "", erf, np.zeros_like, 0, 1, 0, 0.5, ERF_TERMS).fit()


def _listed(numbers: Iterable[float], c_type: str) -> str:
    return ", ".join(f"{np.float32(n)!s}F" if c_type == "float" else repr(n) for n in numbers)


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 100, initial_indent=" " * 4, subsequent_indent=" " * indent)


def main() -> None:
    print("// Printed by scripts/fit_polynomials.py. The lowest coefficient comes first.")
    print("#ifndef OPWEAVE_SIMD_POLYNOMIALS_H\n#define OPWEAVE_SIMD_POLYNOMIALS_H\n")
    print("// clang-format off")
    for each in POLYNOMIALS:
        print(f"// {each.meaning}, from {each.low} to {each.high}.")
        print(f"static const {each.c_type} {each.name}[] = {{")
        print(_wrapped(_listed(each.fit(), each.c_type) + "};", 4), end="\n\n")
    print("// erf(k / 2 + x) = P(x), from 0 to 0.5, with a column for each k. For k = 0, add x.")
    print(f"static const float ERF[][{PIECES}] = {{")
    for row in zip(*map(_erf_piece, range(PIECES)), strict=True):
        print(_wrapped(f"{{{_listed(row, 'float')}}},", 5))
    print("};\n// clang-format on\n\n#endif")


if __name__ == "__main__":
    main()
