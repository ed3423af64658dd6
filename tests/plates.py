"""Simulated ELISA plates, and the exports that readers make of them."""

import numpy as np

STANDARDS = [1000 / 2.5**step for step in range(7)]


def logistic(x, a=0.06, b=1.1, c=120.0, d=2.9):
    return d + (a - d) / (1 + (x / c) ** b)


def elisa(seed, amounts, dilutions=None, noise=lambda y: 0.02):
    """Readings, layout and dilutions. Columns 1 and 2 have the standards, and the blanks last.

    Samples S1, S2 and so on follow down each further pair of columns, with a pair of `dilutions`.
    """
    x = np.zeros((8, 12))
    layout, factors = ([[None] * 12 for _ in range(8)] for _ in range(2))
    for row, amount in enumerate([*STANDARDS, 0]):
        x[row, :2], layout[row][:2] = amount, [amount or "blank"] * 2
    for at, amount in enumerate(amounts):
        row, left = at % 8, 2 + at // 8 * 2
        for column, factor in enumerate(dilutions or (None, None), left):
            x[row, column], layout[row][column] = amount / (factor or 1), f"S{at + 1}"
            factors[row][column] = factor
    y = logistic(x)
    readings = y + noise(y) * np.random.default_rng(seed).normal(size=y.shape)
    return readings.round(4).tolist(), layout, factors


def bordered(rows, corner=None):
    lines = ([letter, *row] for letter, row in zip("ABCDEFGHIJKLMNOP", rows, strict=False))
    return [[corner, *range(1, len(rows[0]) + 1)], *lines]


def as_text(rows, delimiter="\t"):
    return "".join(delimiter.join("" if c is None else str(c) for c in row) + "\n" for row in rows)


def export(readings):
    """As a reader writes it, with its settings above the grid and a line below."""
    above = [["Software Version", "3.11.19"], [], ["Date", "2026-03-02"], ["Wavelength", 450], []]
    first, *rest = bordered(readings)
    grid = [[None, *first], *([None, *row, 450] for row in rest)]
    return as_text([*above, *grid, [], ["End Time", "10:42:07"]])
