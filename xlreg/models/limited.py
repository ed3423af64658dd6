"""A least-squares fit with limits on its coefficients, and intervals that keep within them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.linear import LinearFit, with_coefficients
from xlreg.models.solvers.bounded import bounded_least_squares


@dataclass(frozen=True)
class LimitedProblem:
    """A fit with no limits, and the limits of each of its kept coefficients."""

    free: LinearFit
    low: Floats
    high: Floats

    @cached_property
    def _errors(self) -> Floats:
        """The standard errors, were that of y 1. A move is measured in these."""
        return np.asarray(np.hypot.reduce(self.free.unit_root, axis=1))

    @cached_property
    def _matrix(self) -> Floats:
        """The squared length of this times a move is what the move adds to the residual SS."""
        return np.asarray(np.linalg.inv(self.free.unit_root / self._errors[:, None]), dtype=float)

    def _moves(self, coefficients: Floats) -> Floats:
        return (coefficients - self.free.coefficients[self.free.kept]) / self._errors

    def _best(self, low: Floats, high: Floats, start: Floats | None = None) -> tuple[Floats, Mask]:
        """The best moves between these, and which of them rest on a limit."""
        moves = bounded_least_squares(self._matrix, np.zeros(len(low)), low, high, start)
        return moves, (moves == low) | (moves == high)

    def _unit_errors(self, is_held: Mask) -> Floats:
        """`_errors` for a fit in which these coefficients are held, and so have 0."""
        shares = np.zeros(len(is_held))
        shares[~is_held] = np.linalg.norm(np.linalg.pinv(self._matrix[:, ~is_held]), axis=1)
        return shares * self._errors

    def solved(self, error_sd: float | None) -> LinearFit:
        """The best fit within the limits. `error_sd` is that of a row of weight 1, if it is known.

        The standard errors take a coefficient on its limit as held. The covariance, from which
        bands are made, does not, since other data might leave it free.
        """
        free, low = self.free, self._moves(self.low)
        moves, is_held = self._best(low, self._moves(self.high))
        coefficients, errors = np.zeros((2, len(free.kept)))
        inside = free.coefficients[free.kept] + moves * self._errors
        limits = np.where(moves == low, self.low, self.high)
        coefficients[free.kept] = np.where(is_held, limits, inside)
        fit = free
        if is_held.any():
            fit = with_coefficients(free, coefficients, int(is_held.sum()))
            fit = _with_statistics(fit, int((~is_held[free.const :]).sum()))
        sd = fit.sigma if error_sd is None else error_sd
        errors[free.kept] = sd * (self._unit_errors(is_held) if is_held.any() else self._errors)
        root = np.ldexp(sd * np.identity(len(moves)), -fit.y_exponent - fit.weight_exponent)
        return replace(fit, standard_errors=errors, covariance_root=root)

    def profile_intervals(self, margin: float) -> Floats:
        """Each coefficient's low and high: where the best residual SS has risen by margin²."""
        low, high = self._moves(self.low), self._moves(self.high)
        best, _ = self._best(low, high)
        most = float(np.sum((self._matrix @ best) ** 2)) + margin**2
        # With no other limit in the way, a coefficient could move just this far.
        starts = np.clip([[-math.sqrt(most)], [math.sqrt(most)]], low, high)
        moves = np.array(
            [
                [self._crossing(at, each, most, best) for at, each in enumerate(side)]
                for side in starts
            ]
        )
        ends = self.free.coefficients[self.free.kept] + moves * self._errors
        return np.where(moves == low, self.low, np.where(moves == high, self.high, ends)).T

    def _crossing(self, at: int, move: float, most: float, moves: Floats) -> float:
        """Where the profile is `most`. It is convex, so Newton's steps inwards never overshoot.

        Each step starts from the `moves` that were best at the one before.
        """
        low, high = self._moves(self.low), self._moves(self.high)
        for _ in range(60):
            low[at] = high[at] = move
            moves, _ = self._best(low, high, moves)
            gaps = self._matrix @ moves
            if (excess := float(gaps @ gaps) - most) <= 1e-11 * most:
                break
            move -= excess / float(2 * gaps @ self._matrix[:, at])
        return move


def _with_statistics(fit: LinearFit, slopes: int) -> LinearFit:
    """With the R² and F of its own sums of squares, where so many slopes are free."""
    explained, total = fit.ss_regression, fit.ss_regression + fit.ss_residual
    f = explained / slopes / fit.sigma**2 if slopes and fit.sigma and explained >= 0 else math.nan
    return replace(fit, r_squared=explained / total if total else math.nan, f_statistic=f)
