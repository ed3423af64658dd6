"""The studentized range of several means, on which Tukey's tests and intervals rest."""

import math
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev

from xlreg.formula.special import normal_cdf, normal_density
from xlreg.models.arrays import Floats
from xlreg.models.inference import critical_value, p_value

# A range of standard normals is wider than this with a chance under 1e-270.
_WIDEST = 50.0
# With more df, the standard deviation is as good as known.
_MOST_DF = 1e10
_NODES = np.linspace(0, 1, 320)


def tukey_p_values(t: Floats, count: int, df: Floats) -> Floats:
    """For each t, the chance that some pair among `count` equal means has a larger one."""
    if count <= 2:
        return np.array(list(map(p_value, t.tolist(), df.tolist())))
    return _tail(np.abs(t) * math.sqrt(2), count, df)


def tukey_critical_values(tails: float, count: int, df: Floats) -> Floats:
    """For each df, the t that some pair among `count` equal means exceeds with chance `tails`."""
    df, places = np.unique(df, return_inverse=True)
    # It lies between the t of one pair and Bonferroni's, where the secant method starts.
    before, t = (
        np.log([critical_value(tails / pairs, each) for each in df.tolist()])
        for pairs in (1, max(math.comb(count, 2), 1))
    )

    def excess(log_t: Floats) -> Floats:
        return np.log(tukey_p_values(np.exp(log_t), count, df) / tails)

    if count > 2:
        earlier = excess(before)
        for _ in range(30):
            found = excess(t)
            if not (is_open := np.abs(found) > 1e-10).any():
                break
            step = found * (t - before) / np.where(is_open, found - earlier, np.inf)
            before, earlier, t = t, found, t - step
    return np.asarray(np.exp(t)[places])


@np.errstate(all="ignore")
def _tail(q: Floats, count: int, df: Floats) -> Floats:
    """The mean over s of the chance that the range is above q·s, by the trapezoid rule in ln s."""
    q, df = np.minimum(q, 1e100)[:, None], np.minimum(df, _MOST_DF)[:, None]
    deviation = 1 / np.sqrt(2 * df)
    below, above = 9 * deviation + 20 / df, 11 * deviation
    # About the peak of the density of ln s, and about that of its product with the range's tail.
    plain = (above + below) * _NODES - below
    shifted = plain - np.log1p(q * q / (2 * df)) / 2

    def log_density(log_s: Floats) -> Floats:
        return np.asarray(df * (log_s - np.expm1(2 * log_s) / 2))

    width = q * np.exp(shifted)
    log_tail = _smooth_part(count)(np.sqrt(np.minimum(width, _WIDEST))) - width**2 / 4
    tails = np.exp(log_density(shifted) + log_tail).sum(axis=1)
    return np.asarray(np.minimum(tails / np.exp(log_density(plain)).sum(axis=1), 1.0))


@lru_cache(maxsize=32)
def _smooth_part(count: int) -> Chebyshev:
    """ln P(range > w) + w²/4 for so many standard normals, as a function of √w."""

    def values(roots: Floats) -> Floats:
        width, step = roots[:, None] ** 2, 0.15
        # The largest of them is z, and at least one other lies under z - w.
        z = width / 2 + np.arange(-8, 9, step)
        under = normal_cdf(z)
        with np.errstate(divide="ignore"):
            none = (count - 1) * np.log1p(-np.minimum(normal_cdf(z - width) / under, 1))
        density = count * normal_density(z) * under ** (count - 1) * -np.expm1(none)
        return np.asarray(np.log(step * density.sum(axis=1)) + roots**4 / 4)

    return Chebyshev.interpolate(values, 110, (0, math.sqrt(_WIDEST)))
