"""Groups that scatter unequally: whether they plainly do, and errors that pool no variances."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from xlreg.analysis.factors import Factor, crossed, factors_of, uses_numbers
from xlreg.analysis.notes import notes_of
from xlreg.fits.capabilities import Checkable, LeastSquares, linearised
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import rows_by_level
from xlreg.models.arrays import Floats, Ints
from xlreg.models.unequal_variances import UNEQUAL_CHANCE, bartlett_p

# With fewer rows in the average cell, only the compared factors' levels get variances.
CELL_ROWS = 3


def can_separate(fit: Fit[Any]) -> bool:
    """Whether it is least squares with the classic errors."""
    own = fit.core.capability(LeastSquares)
    return own is not None and own.classic_line is not None


def needs_separate(fit: Fit[Any]) -> bool:
    """The rule of variances=auto."""
    return can_separate(fit) and scatters_unequally(fit)


@cached(WeakKeyDictionary(), key=lambda fit: fit)
def scatters_unequally(fit: Fit[Any]) -> bool:
    """Whether its errors pool the variances of some factor's levels, though they plainly differ."""
    near, checkable = linearised(fit), fit.capability(Checkable)
    if not (near and checkable) or near.has_known_variance or near.covariance_root is None:
        return False
    if checkable.form_checks.allows_for_scatter:
        return False
    if not uses_numbers(fit.design) and any(note.kind == "scatter" for note in notes_of(fit)):
        return True
    factors = factors_of(fit.design)
    groupings = [each.positions for each in factors] + ([crossed(factors)] if factors[1:] else [])
    least = min((bartlett_p(*_variances(fit, each)) for each in groupings), default=1.0)
    return least * max(len(groupings), 1) < UNEQUAL_CHANCE


def _variances(fit: Fit[Any], groups: Ints) -> tuple[Floats, Floats]:
    """Each group's variance at a weight of 1, or NaN, and its share of the residual df."""
    diagnostics = fit.core.diagnostics
    squares = np.bincount(groups, fit.design.row_weights * diagnostics.residuals**2)
    df = np.bincount(groups, 1 - diagnostics.leverage)
    return squares / np.where(df > 1e-6, df, np.nan), np.asarray(df, dtype=float)


def separate_errors(
    fit: Fit[Any], compared: Sequence[Factor], jacobian: Floats, first: Ints, second: Ints
) -> tuple[Floats, Floats]:
    """The standard error and Satterthwaite's df of each mean, and then of each of these pairs."""
    design, cells = fit.core.design, crossed(factors_of(fit.design))
    if len(cells) < CELL_ROWS * (cells.max() + 1):
        cells = crossed(compared)
    near = linearised(fit.core, design.x)
    assert near
    # Its columns are orthogonal and of one length, so each mean is a known sum of the weighted y.
    basis = near.jacobian * np.sqrt(design.row_weights)[:, None]
    jacobian = jacobian / (basis[:, 0] @ basis[:, 0])
    variances, df = _variances(fit, cells)
    lengths = np.vecdot(jacobian, jacobian) * (basis[:, 0] @ basis[:, 0])
    rounding = 1e-12 * np.concatenate([lengths, lengths[first] + lengths[second]])
    total, squares = np.zeros((2, len(rounding)))
    for rows, variance, own_df in zip(rows_by_level(cells, len(df)), variances, df, strict=True):
        sums = basis[rows] @ jacobian.T
        shares = np.vecdot(sums.T, sums.T)
        products = (sums.T @ sums)[first, second] if len(first) else 0.0
        shares = np.concatenate([shares, shares[first] + shares[second] - 2 * products])
        parts = np.where(shares > rounding, variance * shares, 0.0)
        total += parts
        squares += np.where(parts > 0, parts**2 / own_df, 0.0)
    return np.sqrt(total), total**2 / squares
