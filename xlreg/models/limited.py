"""A least-squares fit with limits on its coefficients, and intervals that keep within them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.linear import LinearFit, with_coefficients
from xlreg.models.solvers.bounded import bounded_least_squares


class _Nearest(NamedTuple):
    """The least-squares solution within some limits."""

    # From the fit with no limits, in its orthonormal basis. Its square adds to the residual SS.
    shift: Floats
    # Lagrange's, for each lower limit and then each upper one. 0 where a limit does not bind.
    multipliers: Floats


@dataclass(frozen=True)
class LimitedProblem:
    """A fit with no limits, and the limits of each of its kept coefficients.

    It is solved in the fit's orthonormal basis, since the coefficients themselves can be all but
    collinear, as those of the powers of a date are.
    """

    free: LinearFit
    low: Floats
    high: Floats

    @cached_property
    def _errors(self) -> Floats:
        """The standard errors, were that of y 1. A move is measured in these."""
        return np.asarray(np.hypot.reduce(self.free.unit_root, axis=1))

    @cached_property
    def _root(self) -> Floats:
        """Times a shift, each coefficient's move."""
        return self.free.unit_root / self._errors[:, None]

    def _moves(self, coefficients: Floats) -> Floats:
        return (coefficients - self.free.coefficients[self.free.kept]) / self._errors

    def _nearest(self, low: Floats, high: Floats, start: _Nearest | None = None) -> _Nearest:
        """The shortest shift with moves between these, by Lawson and Hanson's least distance."""
        rows, floors = np.vstack((self._root, -self._root)), np.append(low, -high)
        multipliers = np.zeros(len(floors))
        if not (floors > 0).any():
            return _Nearest(np.zeros(len(low)), multipliers)
        # A limit that is infinite, or as good as that, never binds.
        dual = np.vstack((rows.T, np.maximum(floors / floors.max(), -1e100)))
        guess = multipliers if start is None else np.sign(start.multipliers)
        binds = bounded_least_squares(dual, np.append(np.zeros(len(low)), 1.0), start=guess) > 0
        inverse = np.linalg.pinv(rows[binds])
        shift = inverse @ floors[binds]
        multipliers[binds] = np.abs(shift @ inverse)
        return _Nearest(shift, multipliers)

    def _unit_errors(self, is_held: Mask) -> Floats:
        """`_errors` for a fit in which these coefficients are held, and so have 0."""
        open_directions = np.linalg.qr(self._root[is_held].T, "complete")[0][:, is_held.sum() :]
        shares = np.linalg.norm(self._root @ open_directions, axis=1)
        return np.where(is_held, 0.0, shares * self._errors)

    def solved(self, error_sd: float | None) -> LinearFit:
        """The best fit within the limits. `error_sd` is that of a row of weight 1, if it is known.

        The standard errors take a coefficient on its limit as held. The covariance, from which
        bands are made, does not, since other data might leave it free.
        """
        free = self.free
        shift, multipliers = self._nearest(self._moves(self.low), self._moves(self.high))
        values = free.coefficients[free.kept] + self._root @ shift * self._errors
        values = np.select(np.split(multipliers > 0, 2), (self.low, self.high), values)
        coefficients, errors = np.zeros((2, len(free.kept)))
        coefficients[free.kept] = values = np.clip(values, self.low, self.high)
        fit, is_held = free, (values == self.low) | (values == self.high)
        if is_held.any():
            fit = with_coefficients(free, coefficients, shift, int(is_held.sum()))
            fit = _with_statistics(fit, int((~is_held[free.const :]).sum()))
        sd = fit.sigma if error_sd is None else error_sd
        errors[free.kept] = sd * (self._unit_errors(is_held) if is_held.any() else self._errors)
        root = np.ldexp(sd * np.identity(len(values)), -fit.y_exponent - fit.weight_exponent)
        return replace(fit, standard_errors=errors, covariance_root=root)

    def profile_intervals(self, margin: float) -> Floats:
        """Each coefficient's low and high: where the best residual SS has risen by margin²."""
        low, high = self._moves(self.low), self._moves(self.high)
        best = self._nearest(low, high)
        # With no other limit in the way, a coefficient could move just this far.
        radius = math.hypot(*best.shift, margin)
        moves = np.array(
            [[self._crossing(at, side, radius, best) for at in range(len(low))] for side in (-1, 1)]
        )
        ends = self.free.coefficients[self.free.kept] + moves * self._errors
        return np.where(moves == low, self.low, np.where(moves == high, self.high, ends)).T

    def _crossing(self, at: int, side: int, radius: float, nearest: _Nearest) -> float:
        """The move down (-1) or up (1) that needs a shift of length `radius`, or else its limit.

        That length is convex in the move, so Newton's steps inwards never overshoot.
        """
        low, high = self._moves(self.low), self._moves(self.high)
        move = float(np.clip(side * radius, low[at], high[at]))
        for _ in range(60):
            low[at], high[at] = (move, math.inf) if side > 0 else (-math.inf, move)
            nearest = self._nearest(low, high, nearest)
            length = math.hypot(*nearest.shift)
            multiplier = nearest.multipliers[at + len(low) * (side < 0)]
            if length <= radius * (1 + 1e-12) or not multiplier:
                break
            move -= side * (length - radius) * length / multiplier
        return move


def _with_statistics(fit: LinearFit, slopes: int) -> LinearFit:
    """With the R² and F of its own sums of squares, where so many slopes are free."""
    explained, total = fit.ss_regression, fit.ss_regression + fit.ss_residual
    f = explained / slopes / fit.sigma**2 if slopes and fit.sigma and explained >= 0 else math.nan
    return replace(fit, r_squared=explained / total if total else math.nan, f_statistic=f)
