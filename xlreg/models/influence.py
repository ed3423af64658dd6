"""Each row's diagnostics. The definitions are R's rstudent, hatvalues and cooks.distance.

A row is an outlier if so large a studentized residual has a chance under `tails`.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from xlreg.models.arrays import Floats
from xlreg.models.inference import critical_value
from xlreg.models.likelihood import LikelihoodFit
from xlreg.models.linear import LinearFit
from xlreg.models.outliers import confirmed
from xlreg.models.results import Diagnostics
from xlreg.models.robust import RobustFit
from xlreg.models.sandwich import FULL_LEVERAGE

if TYPE_CHECKING:
    from xlreg.models.curve.result import CurveFit


def of_least_squares(
    fit: LinearFit, x: Floats, y: Floats, weights: Floats, tails: float
) -> Diagnostics:
    residuals, leverage = fit.residuals(x, y), fit.leverage(x, weights)
    sigma = math.nan if fit.is_exact else fit.sigma
    return _of_normal_errors(residuals, leverage, weights, sigma, fit.df, len(y) - fit.df, tails)


def of_curve(fit: "CurveFit", x: Floats, y: Floats, weights: Floats, tails: float) -> Diagnostics:
    """The diagnostics of the curve's linear approximation at its estimates."""
    leverage = np.minimum((np.sqrt(weights) * fit.unit_errors(x)) ** 2, 1)
    sigma = math.nan if fit.is_exact else fit.sigma
    rank = len(fit.estimates)
    return _of_normal_errors(y - fit.predict(x), leverage, weights, sigma, fit.df, rank, tails)


def _of_normal_errors(
    residuals: Floats,
    leverage: Floats,
    weights: Floats,
    sigma: float,
    df: int,
    rank: int,
    tails: float,
) -> Diagnostics:
    standardised = residuals * np.sqrt(weights / _one_minus(leverage)) / sigma
    squares = standardised**2
    # With the row left out the others may fit exactly, and only rounding remains.
    rest = np.where(df - squares < 1e-12 * df, 0, df - squares)
    studentized = standardised * np.sqrt((df - 1) / rest)
    return _diagnostics(rank, residuals, studentized, leverage, squares, tails, df - 1)


def of_robust(fit: RobustFit, x: Floats, y: Floats, weights: Floats, tails: float) -> Diagnostics:
    residuals, leverage = fit.residuals(x, y), fit.leverage(x, weights)
    # No one row moves the robust scale much, so there is no need to leave each out.
    studentized = residuals * np.sqrt(weights / _one_minus(leverage)) / fit.sigma
    if not fit.sigma:
        studentized = np.where(fit.robustness > 0, np.nan, np.inf)
    rows = _diagnostics(
        fit.basis.rank, residuals, studentized, leverage, fit.robustness * studentized**2, tails
    )
    if not fit.sigma or not rows.outlier.any():
        return rows
    z = fit.basis.rows(x) * np.sqrt(np.ldexp(weights, -2 * fit.weight_exponent))[:, None]
    # Far beyond any cut-off, a larger value changes nothing but could overflow.
    z, errors = (np.clip(a, -1e100, 1e100) for a in (z, residuals * np.sqrt(weights) / fit.sigma))
    return replace(rows, outlier=confirmed(z, errors, np.abs(studentized), tails))


def of_likelihood(
    fit: LikelihoodFit, x: Floats, y: Floats, weights: Floats, tails: float
) -> Diagnostics:
    linear, distribution = fit.linear(x), fit.distribution
    residuals, variance = y - distribution.mean(linear), distribution.variance(linear)
    leverage = np.minimum(weights * variance * fit.errors_at(x) ** 2 / fit.dispersion, 1)
    squares = np.where(residuals == 0, 0, weights * residuals**2 / variance) / _one_minus(leverage)
    change, df = weights * distribution.deviance(linear, y) + leverage * squares, math.inf
    if fit.dispersion > 1:
        # By the dispersion of the other rows, or an outlier would mask itself.
        df = fit.df - 1
        change /= np.maximum((fit.dispersion * fit.df - squares) / df, 1)
    studentized = np.sign(residuals) * np.sqrt(change)
    return _diagnostics(
        fit.basis.rank, residuals, studentized, leverage, squares / fit.dispersion, tails, df
    )


def of_held_out(
    y: Floats, fitted: Floats, held_out: Floats, weights: Floats, tails: float
) -> Diagnostics:
    """Diagnostics with no leverage: each row's held-out error, over the others' RMS error."""
    errors = (y - held_out) / (np.abs(y).max() or 1.0) * np.sqrt(weights / weights.max())
    df, total = int(np.count_nonzero(~np.isnan(errors))) - 1, np.nansum(errors**2)
    unknown = np.full(len(y), np.nan)
    # The errors of an exact fit are only rounding.
    studentized = errors * np.sqrt(df / (total - errors**2)) if total > 1e-26 * df else unknown
    outlier = np.abs(studentized) > critical_value(tails, df)
    return Diagnostics(y - fitted, studentized, unknown, unknown, outlier)


def _one_minus(leverage: Floats) -> Floats:
    """1 less the leverage, or NaN for a row that fixes a coefficient alone."""
    return np.where(leverage > FULL_LEVERAGE, np.nan, 1 - leverage)


def _diagnostics(
    rank: int,
    residuals: Floats,
    studentized: Floats,
    leverage: Floats,
    squares: Floats,
    tails: float,
    df: float = math.inf,
) -> Diagnostics:
    cooks_distance = squares * leverage / _one_minus(leverage) / rank
    outlier = np.abs(studentized) > critical_value(tails, df)
    return Diagnostics(residuals, studentized, leverage, cooks_distance, outlier)
