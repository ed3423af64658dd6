"""Profile intervals: how far a quantity can move, with all else refitted, before the RSS objects.

Every bound of a fit is followed at once, as one row of each array.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlreg.formula.expression import names_in
from xlreg.formula.syntax import Name
from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.surface import Constraints, Surface

SIDES = np.array([-1.0, 1.0])
MOST_STEPS = 100
# A point higher than this says little of where the bound is.
OVERSHOOT = 1.5
# The last secant step leaves an error of about the square of this.
CLOSE = 1e-4


class _Walks(NamedTuple):
    """The state of each walk from the estimate towards a bound."""

    values: Floats
    # How far the quantity has come, and the root of the rise in RSS, which is 1 at the bound.
    distance: Floats
    height: Floats
    # The last step's gain in height, and the latest slope of the height by the distance.
    gain: Floats
    slope: Floats
    longest_step: Floats


def profile_bounds(
    surface: Surface,
    estimates: Floats,
    quantities: Sequence[CurveEquation],
    margins: Floats,
    rise: float,
) -> Floats:
    """For each quantity, the low and high at which the RSS has grown by the square of `rise`.

    A quantity is an expression in the parameters, and its margin is that of Wald's interval. Where
    the profile levels off short of a bound, that is infinite, or 0 if the sign cannot change. It is
    NaN where the profile cannot be followed.
    """
    with np.errstate(all="ignore"):
        # A function of one parameter takes that parameter's interval, so that the two agree.
        drivers = [_driver(each, estimates) for each in quantities]
        wanted = {
            driver: margin / abs(rate)
            for (driver, rate), margin in zip(drivers, margins, strict=True)
        }
        steps = np.repeat(list(wanted.values()), 2)
        ends, points = _Profile(surface.over(rise), estimates, list(wanted)).bounds(steps)
        if np.isfinite(np.append(surface.lower, surface.upper)).any():
            # A walk ends where its pivot meets a limit, so the other parameters get a turn too.
            for turn in range(1, max(len(names_in(each.expression)) for each in wanted)):
                other, _ = _Profile(surface.over(rise), estimates, list(wanted), turn).bounds(steps)
                ends = np.where(np.resize(SIDES, len(ends)) * (other - ends) > 0, other, ends)
        found = np.empty((len(quantities), 2))
        for at, (quantity, (driver, rate)) in enumerate(zip(quantities, drivers, strict=True)):
            sides = 2 * list(wanted).index(driver) + np.array([0, 1] if rate > 0 else [1, 0])
            is_own = driver == quantity
            found[at] = ends[sides] if is_own else _at_ends(quantity, estimates, points[sides])
        return found


def _with_gradients(quantity: CurveEquation, values: Floats) -> tuple[Floats, Floats]:
    steps = quantity.at(np.empty((1, 0)), values.T)
    return steps[-1], quantity.derivatives(steps, quantity.parameters, (len(values),)).T


def _driver(quantity: CurveEquation, estimates: Floats) -> tuple[CurveEquation, float]:
    """The only parameter that moves the quantity, or else the quantity, and the rate between."""
    [gradient] = _with_gradients(quantity, estimates[None])[1]
    if len(moving := np.flatnonzero(gradient)) != 1:
        return quantity, 1.0
    [at] = moving
    return replace(quantity, expression=Name(None, quantity.parameters[at])), float(gradient[at])


def _at_ends(quantity: CurveEquation, estimates: Floats, points: Floats) -> Floats:
    """The quantity at a low and a high point. A pole on the way, as of 1/b, leaves it no limit."""
    value, *ends = _with_gradients(quantity, np.vstack((estimates, points)))[0]
    return np.where(SIDES * (ends - value) < 0, SIDES * np.inf, ends)


class _Profile:
    """The walks for some quantities: rows 0 and 1 go down and up the first, and so on."""

    def __init__(
        self,
        surface: Surface,
        estimates: Floats,
        quantities: Sequence[CurveEquation],
        turn: int = 0,
    ) -> None:
        self.surface, self.estimates, self.quantities = surface, estimates, quantities
        self.least = float(surface.normal_equations(estimates[None]).rss[0])
        self.pivots: Ints = np.repeat([self._pivot(each, turn) for each in quantities], 2)
        self.rows, self.signs = np.arange(len(self.pivots)), np.tile(SIDES, len(quantities))
        self.is_parameter: Mask = np.repeat([len(each.steps) == 1 for each in quantities], 2)
        starts = np.tile(estimates, (len(self.rows), 1))
        self.origins, gradients = self._quantities_at(starts, self.rows)
        # A multiple of a parameter that keeps its sign moves by factors too.
        multiples = (gradients * estimates)[self.rows, self.pivots]
        is_multiple = np.isclose(multiples, self.origins, atol=0)
        self.by_logarithm = surface.by_logarithm[self.pivots] & is_multiple
        # A walk that is held at its parameter's limit is level, and so ends there.
        self.limits = [
            np.where(self.is_parameter, np.broadcast_to(limit, len(estimates))[self.pivots], none)
            for limit, none in ((surface.lower, -np.inf), (surface.upper, np.inf))
        ]

    def _pivot(self, quantity: CurveEquation, turn: int) -> int:
        """The parameter that is solved for, to hold the quantity. A linear one does best."""
        [gradient] = _with_gradients(quantity, self.estimates[None])[1]
        is_straight = np.array([quantity.degree([name]) == 1 for name in quantity.parameters])
        merits = (gradient != 0) * (1 + 2 * is_straight + self.surface.linear)
        return int(np.argsort(-merits, kind="stable")[turn % max(int(np.count_nonzero(merits)), 1)])

    def _quantities_at(self, values: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """Each row's own quantity, and its gradient."""
        found = values[np.arange(len(rows)), self.pivots[rows]]
        gradients = np.identity(values.shape[1])[self.pivots[rows]]
        for at in set((rows[~self.is_parameter[rows]] // 2).tolist()):
            own = rows // 2 == at
            found[own], gradients[own] = _with_gradients(self.quantities[at], values[own])
        return found, gradients

    def _targets(self, distance: Floats, rows: Ints) -> Floats:
        moves, origins = self.signs[rows] * distance, self.origins[rows]
        factors = np.exp(moves / origins)
        targets = np.where(self.by_logarithm[rows], origins * factors, origins + moves)
        return np.asarray(np.clip(targets, self.limits[0][rows], self.limits[1][rows]))

    def _refitted(self, values: Floats, distance: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """The best values with each row's quantity at its distance, and the height there."""
        targets = self._targets(distance, rows)

        def gaps(at: Floats, own: Ints) -> tuple[Floats, Floats]:
            found, gradients = self._quantities_at(at, rows[own])
            return targets[own] - found, gradients

        free = np.arange(values.shape[1]) != self.pivots[rows, None]
        values, rss = self.surface.minimised(values, free, Constraints(self.pivots[rows], gaps))
        return values, np.sqrt(np.maximum(rss - self.least, 0))

    def bounds(self, margins: Floats) -> tuple[Floats, Floats]:
        """Each row's bound, and the parameters there, with that bound in place of its pivot."""
        count, size = len(self.rows), np.abs(self.origins)
        values = np.tile(self.estimates, (count, 1))
        # A leap by many powers of ten would land where the other parameters cannot follow.
        ceiling = np.where(self.by_logarithm, 2 * size, np.inf)
        distance, height, gain = np.zeros((3, count))
        first_step = np.minimum(margins / 2, ceiling)
        walks = _Walks(values, distance, height, gain, 1 / margins, first_step)
        reached, rows = np.full(count, np.nan), self.rows[margins > 0]
        for _ in range(MOST_STEPS):
            if not len(rows):
                break
            is_done, reached[rows] = self._step(walks, rows)
            np.minimum(walks.longest_step, ceiling, out=walks.longest_step)
            rows = rows[~is_done]
        ends = self._targets(reached, self.rows)
        # A walk stops just short of 0 where the fit breaks down there.
        ends[np.abs(ends) < 1e-8 * np.minimum(size, margins)] = 0.0
        values[self.rows, self.pivots] = ends
        return ends, values

    def _step(self, walks: _Walks, rows: Ints) -> tuple[Mask, Floats]:
        """Moves these walks on. Returns which have ended, and the distance of any bound.

        A walk stays inside its interval, since a refit beyond it may slide into another valley.
        """
        values, distance, height, earlier_gain, slope, longest = (each[rows] for each in walks)
        step = np.fmin(np.abs((1 - height) / np.maximum(slope, 0)), longest)
        values, found = self._refitted(values, distance + step, rows)
        gain, gap = found - height, 1 - found
        is_inside, is_near, secant = found < 1, found < OVERSHOOT, gain / step
        for state, new in zip(walks[:4], (values, distance + step, found, gain), strict=True):
            state[rows[is_inside]] = new[is_inside]
        walks.slope[rows[is_near]] = secant[is_near]
        growth = np.select([~is_near, ~is_inside, gain < 0.05], [1 / 3, 1.0, 4.0], 2.0)
        walks.longest_step[rows] = step * growth

        is_close = np.abs(gap) < CLOSE
        walks.values[rows[is_close]] = values[is_close]
        last = np.where(secant > 0, np.minimum(gap / secant, step), 0)
        # A wall is a jump in the RSS. Where the curve ceases to exist there is none.
        is_stuck = step < 1e-9 * np.where(distance > 0, distance, 1 / slope)
        is_wall = is_stuck & ~np.isnan(found)
        # Gains that are small and shrink, though the steps do not, add up to less than the gap.
        is_fading = (gain > 0) & (gain < np.minimum(np.minimum(gap, found) / 50, earlier_gain / 2))
        is_fading &= (earlier_gain < gap / 5) & (step > distance / 5)
        is_level = is_fading | (np.abs(secant) * (distance + step) < 1e-3 * gap)
        reached = np.select(
            [is_close, is_wall, is_level], [distance + step + last, distance, np.inf], np.nan
        )
        return is_close | is_stuck | is_level, reached
