"""Stepwise selection by BIC, which adds and drops whole groups of columns, starting from none."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.errors import NoAnswer
from xlreg.models.solvers.centring import CentredTerms

# Each step refits so many of the moves, those that a least-squares estimate ranks best.
MOVES_TRIED = 4
# A direction with less than this share of a term's length is rounding.
_NEGLIGIBLE = 1e-11


class StepFit(NamedTuple):
    """Minus twice a fit's log-likelihood, its terms, and the least squares that it is near."""

    loss: float
    terms: int
    y: Floats
    weights: Floats
    # The variance of a row of weight 1.
    scale: float
    # Whether it is that least squares, with a loss of the rows times the log of its residual SS.
    is_least_squares: bool = False


def stepwise(
    x: Floats,
    groups: Sequence[Sequence[int]],
    const: bool,
    degrees: Sequence[int],
    fit: Callable[[Mask], StepFit],
) -> Mask:
    """The columns of x to use. `fit` fits the columns of a mask."""
    terms = CentredTerms.of(x, const, None, degrees)

    def columns(chosen: Collection[int]) -> Mask:
        use = np.zeros(x.shape[1], dtype=bool)
        use[[at for group in chosen for at in groups[group]]] = True
        return use

    owners = np.array([-1] * const + terms.columns, dtype=np.intp)
    members = [(owners >= 0) & columns([group])[owners] for group in range(len(groups))]

    def bic(trial: StepFit) -> float:
        return trial.loss + math.log(len(x)) * trial.terms

    chosen = frozenset[int]()
    best = fit(columns(chosen))
    triangle, near = _triangle(terms, x, best), best
    are_gains_sure = best.is_least_squares and _is_well_conditioned(triangle, terms, len(x))
    while True:
        # For least squares these never change, so one pass over the rows serves every step.
        if not (np.array_equal(best.y, near.y) and np.array_equal(best.weights, near.weights)):
            triangle, near = _triangle(terms, x, best), best
        inside = np.any([owners < 0, *(members[group] for group in chosen)], axis=0)
        gains, sizes = _moves(triangle, inside, members).T
        predicted_gains = gains / best.scale - math.log(len(x)) * sizes
        # Rounded, so that of columns which tie the first is taken.
        ranked = np.argsort(-predicted_gains.round(6), kind="stable")[:MOVES_TRIED].tolist()
        if are_gains_sure:
            ranked = _contenders(ranked, gains / best.scale, sizes, len(x))
        trials = []
        for group in ranked:
            try:
                trials.append((chosen ^ {group}, fit(columns(chosen ^ {group}))))
            except NoAnswer:
                # A column that separates the outcomes must not be passed over if it matters.
                if predicted_gains[group] > 0:
                    raise
        # A fit with no df left is exact whatever the data.
        trials = [each for each in trials if each[1].terms < len(x) - 1]
        better = [each for each in trials if bic(each[1]) < bic(best) - 1e-7]
        if not better:
            return columns(chosen)
        chosen, best = min(better, key=lambda each: round(bic(each[1]), 7))


def _triangle(terms: CentredTerms, x: Floats, trial: StepFit) -> Floats:
    """A small matrix with the same sums of products as the weighted terms and then y."""
    triangle = np.zeros((0, len(terms) + 1))
    for rows, matrix in terms.blocks(x):
        block = np.column_stack((matrix.T, trial.y[rows])) * np.sqrt(trial.weights[rows])[:, None]
        triangle = np.asarray(np.linalg.qr(np.vstack((triangle, block)), mode="r"))
    return triangle


def _is_well_conditioned(triangle: Floats, terms: CentredTerms, rows: int) -> bool:
    """Whether no choice of terms can be collinear or fit y exactly, even with rounded data."""
    if rows <= len(terms) + 1 or not np.isfinite(triangle).all():
        return False
    # A column far from 0 holds fewer digits of its changes.
    offset = max((abs(term.shift) for term in terms.each), default=0)
    return bool(np.linalg.svd(_unit_columns(triangle), compute_uv=False)[-1] > 1e-5 * (1 + offset))


def _contenders(moves: list[int], gains: Floats, sizes: Floats, rows: int) -> list[int]:
    """The moves of a least-squares fit that lower BIC the most, but for rounding, if any does."""
    changes = rows * np.log1p(-gains[moves] / rows) + math.log(rows) * sizes[moves]
    is_worse = changes > changes.min(initial=0) + 1e-4 * rows
    return [move for move, worse in zip(moves, is_worse, strict=True) if not worse]


def _unit_columns(columns: Floats) -> Floats:
    return np.asarray(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300))


def _moves(triangle: Floats, inside: Mask, members: list[Mask]) -> Floats:
    """For each group, the sum of squares and the terms that its move would add. Less for a drop."""
    terms, y = _unit_columns(triangle[:, :-1]), triangle[:, -1]
    current = _span(terms[:, inside])
    rest, explained = terms - current @ (current.T @ terms), np.sum((y @ current) ** 2)
    moves: list[tuple[float, int]] = []
    for member in members:
        if inside[member].any():
            span = _span(terms[:, inside & ~member])
            moves.append((np.sum((y @ span) ** 2) - explained, span.shape[1] - current.shape[1]))
        else:
            span = _span(rest[:, member])
            # A group that adds no term is no move at all.
            moves.append((np.sum((y @ span) ** 2) if span.size else -np.inf, span.shape[1]))
    return np.array(moves, dtype=float).reshape(-1, 2)


def _span(columns: Floats) -> Floats:
    if columns.shape[1] == 1 and (length := np.linalg.norm(columns)) > _NEGLIGIBLE:
        return np.asarray(columns / length)
    directions, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(directions[:, sizes > _NEGLIGIBLE], dtype=float)
