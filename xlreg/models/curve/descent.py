"""Levenberg and Marquardt's descent, for many candidates at once or for one."""

import math
from collections.abc import Callable

import numpy as np

from xlreg.models.arrays import Floats
from xlreg.models.curve.problem import CandidateFits, Problem

LEAST_DAMPING = 1e-15


def descend(problem: Problem, starts: Floats, steps: int, tolerance: float) -> CandidateFits:
    """The candidates once a full step would gain under `tolerance` of each one's RSS."""
    best = problem.evaluate(starts.copy())
    damping, growth = np.full(len(starts), 1e-2), np.full(len(starts), 4.0)
    active = np.flatnonzero(np.isfinite(best.rss))
    for _ in range(steps):
        now = best.take(active)
        going = (predicted_reduction(now) > tolerance * now.rss) & (damping[active] < 1e9)
        if not going.any():
            break
        active, now = active[going], now.take(going)
        proposed = problem.evaluate(_stepped(problem, now, damping[active]))
        gains = proposed.rss < now.rss
        for kept, new in zip(best, proposed, strict=True):
            kept[active[gains]] = new[gains]
        # A step that gains far less than predicted overshot, so the next is shorter.
        predicted = np.vecdot(now.gradient, _solved(now, damping[active]))
        factors = np.where(now.rss - proposed.rss > predicted / 4, 0.15, 2.0)
        factors = np.where(gains, factors, growth[active])
        damping[active] = np.maximum(damping[active] * factors, LEAST_DAMPING)
        growth[active] = np.where(gains, 4.0, growth[active] * 2)
    return best


def descend_one(
    rss_at: Callable[[Floats], float],
    stepped: Callable[[Floats, float], tuple[Floats, float]],
    values: Floats,
    steps: int,
    tolerance: float,
) -> tuple[Floats, float]:
    """The values once a step would gain under `tolerance` of the RSS, and that RSS or infinity.

    From values and a damping, `stepped` gives the next values and the predicted fall in RSS.
    """
    rss, damping = rss_at(values), 1e-3
    if not math.isfinite(rss):
        return values, math.inf
    for _ in range(steps):
        proposed, gain = stepped(values, damping)
        if not gain > tolerance * rss or damping > 1e10:
            break
        if (new := rss_at(proposed)) < rss:
            damping = max(damping * (0.1 if rss - new > gain / 4 else 2), 1e-14)
            values, rss = proposed, new
        else:
            damping *= 10
    return values, rss


def finish(problem: Problem, candidates: CandidateFits) -> CandidateFits:
    """One candidate after Gauss-Newton steps, for as long as they shrink.

    The RSS cannot judge these steps, since it goes flat at half the digits of the parameters.
    """
    floor = 1e-28 * float(np.sum((problem.y * problem.root_weights) ** 2))
    for _ in range(100):
        proposed = problem.evaluate(_stepped(problem, candidates, np.array([LEAST_DAMPING])))
        slack = 1e-10 * candidates.rss[0] + np.sqrt(floor * candidates.rss[0]) + floor
        is_shorter = predicted_reduction(proposed)[0] < predicted_reduction(candidates)[0]
        if not (is_shorter and proposed.rss[0] <= candidates.rss[0] + slack):
            break
        candidates = proposed
        if predicted_reduction(candidates)[0] < 1e-27 * candidates.rss[0]:
            break
    return candidates


def predicted_reduction(candidates: CandidateFits) -> Floats:
    """The fall in RSS that a full step would bring, if the equation were linear."""
    least = np.full(len(candidates.rss), LEAST_DAMPING)
    return np.asarray(np.abs(np.vecdot(candidates.gradient, _solved(candidates, least))))


def _solved(candidates: CandidateFits, damping: Floats) -> Floats:
    identity = np.identity(candidates.gram.shape[1])
    # Twice the rounding of the diagonal, so that a matrix is hardly ever exactly singular.
    matrices = candidates.gram + (damping[:, None, None] + 2e-15 * len(identity)) * identity
    try:
        steps = np.linalg.solve(matrices, candidates.gradient[:, :, None])
        return np.asarray(steps[:, :, 0], float)
    except np.linalg.LinAlgError:
        # The sums of many rows can be rounded by more, and by chance by just that much.
        return _solved(candidates, 10 * damping)


def _stepped(problem: Problem, candidates: CandidateFits, damping: Floats) -> Floats:
    steps, old = _solved(candidates, damping) / candidates.lengths, candidates.searched
    if not problem.by_logarithm.any():
        return old + steps
    # A leap by many powers of ten lands on a plateau, from which no slope leads back.
    log_steps = np.abs(steps / old) / (1.5 + np.abs(np.log(np.abs(old))) / 20)
    steps /= log_steps.max(axis=1, where=problem.by_logarithm, initial=1.0, keepdims=True)
    return np.where(problem.by_logarithm, old * np.exp(steps / old), old + steps)
