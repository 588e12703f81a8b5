"""The data and formulas that the CPU's and the GPU's peers share."""

from pathlib import Path
from typing import Any

import numpy as np

GENES, TISSUES, TUMOURS = 3051, 38, 11


def two_groups(first: int = 50, second: int = 50) -> Any:
    y = np.random.default_rng(1).normal(size=first + second)
    y[:first] += 0.3
    return y


def expression() -> Any:
    x = np.random.default_rng(2).normal(size=(TISSUES, GENES))
    x[:TUMOURS, :50] += 1.5
    return x


def welch(members: Any, x: Any, squares: Any) -> Any:
    """|t| for each row of 0s and 1s, by two matrix products. It works in numpy and in torch."""
    a, b = TUMOURS, TISSUES - TUMOURS
    sum_a, squares_a = members @ x, members @ squares
    sum_b, squares_b = x.sum(0) - sum_a, squares.sum(0) - squares_a
    spread = (squares_a - sum_a**2 / a) / (a * (a - 1)) + (squares_b - sum_b**2 / b) / (b * (b - 1))
    return abs(sum_a / a - sum_b / b) / spread**0.5


def table(path: Path, x: Any) -> str:
    """Saves an array, and gives the formula that reads it as a matrix."""
    x = x.reshape(len(x), -1)
    header = ",".join(f"c{k}" for k in range(x.shape[1]))
    np.savetxt(path, x, delimiter=",", header=header, comments="", fmt="%.17g")
    return f"matrix('{path}')"
