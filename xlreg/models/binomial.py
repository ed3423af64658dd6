"""The binomial distribution, in terms of the log odds."""

import numpy as np

from xlreg.models.arrays import Floats, x_log_x
from xlreg.models.solvers.glm import Distribution


def probability(log_odds: Floats) -> Floats:
    odds = np.exp(-np.abs(log_odds))
    # The odds are at most 1, so this picks between them and 1, and is quicker than np.where.
    return np.asarray(np.maximum(odds, log_odds >= 0) / (1 + odds))


def log_odds_of(probabilities: Floats) -> Floats:
    """The log odds, finite even for a probability that has rounded to 0 or 1."""
    inside = np.clip(probabilities, 1e-15, 1 - 1e-15)
    return np.log(inside) - np.log1p(-inside)


def variance(log_odds: Floats) -> Floats:
    """p (1 - p), with no cancellation near 0 or 1."""
    odds = np.exp(-np.abs(log_odds))
    return np.asarray(odds / (1 + odds) ** 2)


def log_loss(log_odds: Floats, y: Floats) -> Floats:
    return np.asarray(np.log1p(np.exp(-np.abs(log_odds))) + ((log_odds > 0) - y) * log_odds)


def _deviance(log_odds: Floats, y: Floats) -> Floats:
    return np.asarray(2 * np.maximum(log_loss(log_odds, y) + x_log_x(y) + x_log_x(1 - y), 0))


def _derivatives(log_odds: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    odds = np.exp(-np.abs(log_odds))
    # Through the smaller of p and 1 - p, which keeps its digits.
    larger = 1 / (1 + odds)
    smaller, missed = odds * larger, ~np.signbit(log_odds) - y
    loss = np.log1p(odds) + missed * log_odds
    return loss, np.copysign(smaller, log_odds) - missed, smaller * larger


def _variance_slope(log_odds: Floats) -> Floats:
    return variance(log_odds) * (1 - 2 * probability(log_odds))


BINOMIAL = Distribution(probability, variance, _variance_slope, _deviance, _derivatives)
