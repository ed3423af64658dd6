"""Passing and Bablok's line (1983): a shifted median of the slopes between all pairs of rows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats
from xlreg.models.errors import NoAnswer
from xlreg.models.inference import critical_value
from xlreg.models.linear import LinearFit, fit_linear, with_coefficients

# Typed decimals are not exact in binary, so values that differ by under this share count as equal.
TIED = 1e-13


class CusumTest(NamedTuple):
    """Whether the rows above and below the line are mixed at random along it."""

    largest_sum: float
    statistic: float
    p: float


def fit_passing_bablok(x: Floats, y: Floats) -> LinearFit:
    """The line for one column of x. It has no standard errors."""
    if len(y) < 3 or not np.ptp(x):
        raise NoAnswer(
            "A Passing-Bablok line needs three rows, and an x that is not the same in all."
        )
    slopes = _pairwise_slopes(x[:, 0], y)
    slope = float(_ranked(slopes, (len(slopes) + 1) // 2, len(slopes) // 2 + 1).mean())
    if not 0 < slope < math.inf or _kendalls_sum(x[:, 0], y) <= 0:
        raise NoAnswer(
            "x and y do not rise together, as two methods that measure one thing do, so there is "
            "no Passing-Bablok line. For any other line that resists outliers, use method=robust.",
            ("method", "robust"),
        )
    intercept = float(np.median(_less(y, slope * x[:, 0])))
    line, coefficients = fit_linear(x, y), np.array([intercept, slope])
    shift = np.linalg.solve(line.unit_root, (coefficients - line.coefficients)[line.kept])
    line = with_coefficients(line, coefficients, np.asarray(shift, float))
    unknown = np.array([math.nan, math.nan])
    return replace(line, standard_errors=unknown, covariance_root=np.diag(unknown))


def rank_intervals(x: Floats, y: Floats, level: float) -> Floats:
    """Low and high of the intercept, then of the slope. NaN where the rows set no limit."""
    slopes, rows = _pairwise_slopes(x, y), len(y)
    width = critical_value(1 - level, math.inf) * math.sqrt(rows * (rows - 1) * (2 * rows + 5) / 18)
    rank = round((len(slopes) - width) / 2)
    ends = _ranked(slopes, rank, len(slopes) - rank + 1)
    if not np.isfinite(ends).all():
        return np.full((2, 2), math.nan)
    # Where x is negative, it is the steeper line that gives the higher intercept.
    intercepts = np.sort(_less(y, np.outer(ends, x)), axis=0)
    return np.array([np.median(intercepts, axis=1), ends])


def cusum_test(x: Floats, y: Floats, intercept: float, slope: float) -> CusumTest:
    residuals = _less(y, intercept + slope * x)
    above, below = int((residuals > 0).sum()), int((residuals < 0).sum())
    if not (above and below):
        return CusumTest(math.nan, math.nan, math.nan)
    scores = np.sign(residuals) * math.sqrt(below / above) ** np.sign(residuals)
    largest = float(np.abs(np.cumsum(scores[np.lexsort((x, y + x / slope))])).max())
    # This is Kolmogorov and Smirnov's statistic for the places of the two sets of rows.
    statistic, steps = largest / math.sqrt(above + below), np.arange(1, 1000)
    p = -2 * np.sum((-1.0) ** steps * np.exp(-2 * (steps * statistic) ** 2))
    return CusumTest(largest, statistic, float(np.clip(p, 0, 1)))


def _less(one: Floats, other: Floats) -> Floats:
    """The differences, with 0 for those that are only rounding."""
    gaps = one - other
    return np.where(np.abs(gaps) <= TIED * np.abs(one), 0.0, gaps)


def _pairwise_slopes(x: Floats, y: Floats) -> Floats:
    """The slopes, but for those of -1 and those of equal rows. A tie in x gives infinity."""
    slopes, count = np.empty(len(y) * (len(y) - 1) // 2), 0
    sizes = np.abs(x) + np.abs(y)
    for at in range(1, len(y)):
        run, rise = _less(x[:at], x[at]), _less(y[:at], y[at])
        rounding = TIED * (sizes[:at] + sizes[at])
        is_kept = np.abs(rise + run) > rounding
        with np.errstate(all="ignore"):
            own = np.where(np.abs(rise - run) <= rounding, 1.0, rise / run)[is_kept]
        slopes[count : count + len(own)] = own
        count += len(own)
    return slopes[:count]


def _ranked(slopes: Floats, *ranks: int) -> Floats:
    """The slopes at these ranks, counted from the first above -1. NaN if any rank has none."""
    places = np.array(ranks) - 1 + np.count_nonzero(slopes < -1)
    if min(ranks) < 1 or places.max() >= len(slopes):
        return np.full(len(ranks), math.nan)
    slopes.partition(places)
    return np.asarray(slopes[places])


def _kendalls_sum(x: Floats, y: Floats) -> float:
    """How many more pairs of rows rise together than move apart."""
    return float(sum(np.sign(x[:at] - x[at]) @ np.sign(y[:at] - y[at]) for at in range(len(y))))
