"""Newton's method with step halving, for any smooth concave log-likelihood."""

import math
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from xlreg.models.arrays import Floats

# Past this ratio of its eigenvalues, the information matrix gives no trustworthy step.
WORST_CONDITION = 1e9
MOST_HALVINGS = 60


@dataclass(frozen=True)
class Point:
    """A likelihood and its derivatives at one estimate."""

    estimate: Floats
    # The linear predictor of each row, or a row of them.
    linear: Floats
    log_likelihood: float
    # The log-likelihood less any penalty. This is what is maximised.
    objective: float
    gradient: Floats
    # The inverse of the information matrix is `covariance_root` times its transpose.
    covariance_root: Floats
    well_conditioned: bool
    # The information leaves out part of the objective's curvature, as in Firth's method.
    may_overshoot: bool = False

    @classmethod
    def of(
        cls,
        estimate: Floats,
        linear: Floats,
        log_likelihood: float,
        gradient: Floats,
        information: Floats,
        ridge: Floats | None = None,
    ) -> Self:
        """The point with these derivatives, less the penalty `estimate @ ridge @ estimate / 2`.

        A log-likelihood that is not finite marks an estimate as impossible.
        """
        objective, units = log_likelihood, np.ones(len(estimate))
        if ridge is not None and ridge.any():
            objective -= float(estimate @ ridge @ estimate) / 2
            gradient, information = gradient - ridge @ estimate, information + ridge
            # A penalty of any size is harmless once each column is scaled by its own diagonal.
            units = np.sqrt(information.diagonal())
            information = information / units / units[:, None]
        if not np.isfinite(information.sum() + log_likelihood):
            return cls(estimate, linear, -math.inf, -math.inf, gradient, information, False)
        eigenvalues, eigenvectors = np.linalg.eigh(information)
        well_conditioned = bool((eigenvalues > eigenvalues[-1:] / WORST_CONDITION).all())
        root = eigenvectors / np.sqrt(np.maximum(eigenvalues, 1e-300)) / units[:, None]
        return cls(estimate, linear, log_likelihood, objective, gradient, root, well_conditioned)


class Likelihood(Protocol):
    """What a model gives to `maximise`. Its terms should be near orthonormal, as in a `Basis`."""

    def evaluate(self, estimate: Floats) -> Point:
        """The point at this estimate, usually from `Point.of`."""

    def largest_move(self, point: Point, step: Floats) -> float:
        """The most that this step would change any row's linear predictor."""


def usual_tolerance(rows: int) -> float:
    """The move in a linear predictor under which a search has converged."""
    # The last step squares this error in the estimate, but the standard errors keep it. A long
    # table averages it out over its rows, and saves a pass.
    return max(1e-9, 1e-12 * rows)


def maximise(
    likelihood: Likelihood, start: Floats, steps: int, tolerance: float | None = None
) -> tuple[Point, bool]:
    """The last point reached in so many steps, and whether it is the maximum.

    Under separation every Newton step moves some row's predictor by 1 or more. So a step that
    moves none by `tolerance` proves that the maximum exists, and no other test is needed.
    That last step is added to the estimate, and the rest of the point is not evaluated again.
    """
    point = likelihood.evaluate(start)
    tolerance = tolerance or usual_tolerance(len(point.linear))
    for _ in range(steps):
        if not point.well_conditioned:
            break
        step = point.covariance_root @ (point.gradient @ point.covariance_root)
        move = likelihood.largest_move(point, step)
        if move < tolerance:
            return replace(point, estimate=point.estimate + step), True
        # Rounding in the gradient can keep the steps above the tolerance for ever.
        stalled = move < 1e-6 and float(point.gradient @ step) < 1e-22 * abs(point.objective)
        higher = _halve_until_higher(likelihood, point, step)
        if higher is None or stalled:
            return higher or point, stalled
        point = higher
    return point, False


def _halve_until_higher(likelihood: Likelihood, point: Point, step: Floats) -> Point | None:
    """The end of the step, or of its half, quarter and so on, that is no lower but for rounding."""
    floor = point.objective - 1e-13 * (1 + abs(point.objective))
    for _ in range(MOST_HALVINGS):
        trial = likelihood.evaluate(point.estimate + step)
        overshot = point.may_overshoot and trial.gradient @ step < -0.5 * point.gradient @ step
        if trial.objective >= floor and not overshot:
            return trial
        step = step / 2
    return None
