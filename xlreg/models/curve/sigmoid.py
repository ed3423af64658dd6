"""A short cut to the 4PL, for data that show the whole curve clearly. Any others need the search.

With t the logarithm of the dose, the curve is d + (a - d) / (1 + exp(b * (t - m))).
"""

import math
from collections.abc import Mapping

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.result import CurveFit

MOST_ROWS, FEWEST_DF = 400, 3
MOST_STEPS, FRESH_STEPS = 40, 4
# The grid of starts: midpoints as shares of the span of t, and slopes times that span.
MIDPOINTS, SLOPES = np.linspace(-0.2, 1.2, 29), np.geomspace(2, 128, 7)
# A fit is clear if it leaves under this share of y's variation, and its errors are under these.
MOST_UNEXPLAINED, MOST_SLOPE_ERROR, MOST_MIDPOINT_ERROR = 0.1, 0.25, 0.4
# Stands for the logarithm of a dose of 0.
FAR_BELOW = -1e9


def clear_fit(
    equation: CurveEquation,
    fixed: Mapping[str, float],
    x: Floats,
    y: Floats,
    weights: Floats | None,
    is_of_logs: bool,
) -> CurveFit | None:
    """The least-squares fit, or None if there is any doubt. `equation` lacks what is `fixed`."""
    free = np.array([name not in fixed for name in "abcd"])
    df = len(y) - int(free.sum())
    if df < FEWEST_DF or len(y) > MOST_ROWS or not (free[1] or free[2]) or not np.ptp(y):
        return None
    weights = np.ones(len(y)) if weights is None else weights
    # Sorted, so that the order of the rows cannot change a single bit.
    order = np.lexsort((weights, y, x))
    x, y, weights = x[order], y[order], weights[order]
    centre, size, top = weights @ y / weights.sum(), np.ptp(y), weights.max()
    scaled, root_weights = (y - centre) / size, np.sqrt(weights / top)
    held = np.array([fixed.get(name, 1.0) for name in "abcd"])
    held[[0, 3]] = (held[[0, 3]] - centre) / size
    t, held[2] = (each * math.log(10) if is_of_logs else np.log(each) for each in (x, held[2]))
    ends = t[np.isfinite(t)][[0, -1]] if np.isfinite(t).any() else np.zeros(2)
    t = np.maximum(t, FAR_BELOW)
    try:
        start, least = _best_of_grid(t, ends, scaled, root_weights, held, free)
        values, rss, gram = _converged(t, scaled, root_weights, start, free)
        root = np.linalg.cholesky(np.linalg.inv(gram))
    except np.linalg.LinAlgError:
        return None
    total, errors = float(np.sum((scaled * root_weights) ** 2)), np.zeros(4)
    errors[free] = np.sqrt(rss / df * np.sum(root**2, axis=1))
    a, b, m, d = values.tolist()
    if not (
        1e-12 * total < rss < min(MOST_UNEXPLAINED * total, least * (1 + 1e-9))
        and ends[0] < m < ends[1]
        and errors[1] < MOST_SLOPE_ERROR * b
        and errors[2] * max(b, 1) < MOST_MIDPOINT_ERROR
        and max(errors[0], errors[3]) < 0.25
    ):
        return None
    c, rate = (m / math.log(10), 1 / math.log(10)) if is_of_logs else (math.exp(m),) * 2
    estimates = np.array([centre + size * a, b, c, centre + size * d])[free]
    unit = float(size * np.sqrt(top))
    root = root * np.array([size, 1, rate, size])[free, None] / unit
    total, residual = unit * math.sqrt(total), unit * math.sqrt(rss)
    return CurveFit(equation, estimates, root, df, residual / math.sqrt(df), total, residual, False)


def _best_of_grid(
    t: Floats, ends: Floats, y: Floats, root_weights: Floats, held: Floats, free: Mask
) -> tuple[Floats, float]:
    """The best values among a grid of slopes and midpoints, and their RSS."""
    span = ends[1] - ends[0]
    slopes = SLOPES / span if free[1] else held[1:2]
    midpoints = ends[0] + span * MIDPOINTS if free[2] else held[2:3]
    values = np.tile(held, (len(slopes) * len(midpoints), 1))
    values[:, 1], values[:, 2] = slopes.repeat(len(midpoints)), np.tile(midpoints, len(slopes))
    shares = 1 / (1 + np.exp(values[:, 1:2] * (t - values[:, 2:3])))
    columns = np.stack([shares, 1 - shares], axis=1) * root_weights
    is_solved = free[[0, 3]]
    rest, columns = y * root_weights - (held[[0, 3]] * ~is_solved) @ columns, columns[:, is_solved]
    gram = columns @ columns.mT + 1e-12 * np.identity(columns.shape[1])
    solved = np.linalg.solve(gram, columns @ rest[:, :, None])
    values[:, np.array([0, 3])[is_solved]] = solved[:, :, 0]
    rss = np.sum((rest - (solved.mT @ columns)[:, 0]) ** 2, axis=1)
    return values[rss.argmin()], float(rss.min())


def _converged(
    t: Floats, y: Floats, root_weights: Floats, values: Floats, free: Mask
) -> tuple[Floats, float, Floats]:
    """Where Gauss and Newton's steps end, with the RSS and J'J. The RSS is NaN if they do not."""
    for count in range(MOST_STEPS):
        a, b, m, d = values.tolist()
        shares = 1 / (1 + np.exp(b * (t - m)))
        slopes = (a - d) * shares * (1 - shares)
        jacobian = np.array([shares, slopes * (m - t), slopes * b, 1 - shares])[free] * root_weights
        residuals = (y - d - (a - d) * shares) * root_weights
        # After the first steps J'J hardly changes, and the end does not depend on it.
        if count < FRESH_STEPS:
            inverse = np.linalg.inv(jacobian @ jacobian.T)
        gradient, rss = jacobian @ residuals, float(residuals @ residuals)
        step = inverse @ gradient
        if abs(step @ gradient) <= 1e-20 * rss + 1e-29:
            return values, rss, jacobian @ jacobian.T
        values[free] += step
    return values, math.nan, np.identity(len(step))
