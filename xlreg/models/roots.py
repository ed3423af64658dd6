"""The x at which a smooth function of one column gives each y, within a range."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from xlreg.models.arrays import Floats, Ints

Function = Callable[[Floats], Floats]
# Several functions at once: it takes an x for each, and their positions.
Functions = Callable[[Floats, Ints], Floats]
POINTS = 2001
HALVINGS = 52
DOUBLINGS = 40


@dataclass(frozen=True)
class SampledFunction:
    """A function at points so close that it only rises or only falls between neighbours."""

    function: Function
    x: Floats
    y: Floats

    @classmethod
    def of(cls, function: Function, known: Floats) -> Self:
        """The function from the lowest known x to the highest."""
        known = np.unique(known)
        low, high = known[0], known[-1]
        grids = [np.linspace(low, high, POINTS), known[:: len(known) // POINTS + 1]]
        if low >= 0 and high > 0:
            # Doses change most near 0.
            grids.append(np.geomspace(low or known[known > 0][0] * 1e-12, high, POINTS))
        x = np.unique(np.concatenate(grids))
        # Points that differ by rounding alone would make a smooth curve seem to turn.
        x = x[np.append(np.diff(x) > 1e-12 * np.abs(x[1:]), True)]
        x[0] = low
        x = np.union1d(x, _turning_points(function, x))
        return cls(function, x, function(x))

    def extended(self) -> Self:
        """The function up to ten spans past each end, for as long as it keeps its direction."""
        reach = np.ptp(self.x) * np.geomspace(1e-6, 10, POINTS)
        before = self.x[0] - reach
        if self.x[0] > 0:
            before = np.union1d(before, self.x[0] * np.geomspace(1e-9, 0.99, POINTS))[::-1]
        sides = []
        for more, (inner, end) in ((before, self.y[1::-1]), (self.x[-1] + reach, self.y[-2:])):
            goes_on = np.diff(self.function(more), prepend=end) * np.sign(end - inner) >= 0
            sides.append(more[np.logical_and.accumulate(goes_on)])
        x = np.concatenate((sides[0][::-1], self.x, sides[1]))
        return type(self)(self.function, x, self.function(x))

    def stretches(self) -> list[tuple[int, int]]:
        """The first and last point of each stretch in which it only rises or only falls."""
        rises = np.sign(np.diff(self.y))
        moving = np.flatnonzero(np.abs(np.diff(self.y)) > self.slack)
        turns = moving[1:][rises[moving[1:]] != rises[moving[:-1]]].tolist()
        return list(zip([0, *turns], [*turns, len(self.x) - 1], strict=True))

    @property
    def slack(self) -> float:
        """The rounding error of a value."""
        return 1e-14 * float(np.abs(self.y).max(where=np.isfinite(self.y), initial=0))

    def count(self, y: Floats) -> Floats:
        """How many x give each y."""
        return self._cells(y)[0]

    def x_giving(self, y: Floats) -> Floats:
        """The x that gives each y, or NaN where none does, or more than one."""
        count, cell, y = self._cells(y)
        found, is_single = np.full(len(y), np.nan), count == 1
        cell, y = cell[is_single].astype(np.intp), y[is_single]
        low, high, rises = self.x[cell], self.x[cell + 1], self.y[cell + 1] > self.y[cell]
        for _ in range(HALVINGS if len(y) else 0):
            middle = (low + high) / 2
            is_short = (self.function(middle) < y) == rises
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        # A jump or a pole is passed over, not met.
        jump = np.abs(self.function(high) - self.function(low))
        is_met = jump <= 1e-3 * np.abs(self.y[cell + 1] - self.y[cell]) + 100 * self.slack
        found[is_single] = np.where(is_met, (low + high) / 2, np.nan)
        return found

    def _cells(self, y: Floats) -> tuple[Floats, Floats, Floats]:
        """How many gaps between points hold each y, the sum of their positions, and that y."""
        for end, inner in (self.y[:2], self.y[:-3:-1]) if len(self.y) > 1 else ():
            # A reading that an end gives, but for rounding, is inside.
            inside = np.nextafter(end, inner)
            y = np.where(np.abs(y - end) <= self.slack, inside, y)
        ends = np.sort([self.y[:-1], self.y[1:]], axis=0)
        cells = np.flatnonzero(np.isfinite(ends).all(axis=0))
        count, total = np.zeros(len(y)), np.zeros(len(y))
        for sign, edges in zip((1, -1), ends[:, cells], strict=True):
            order = np.argsort(edges)
            passed = np.searchsorted(edges[order], y, side="right")
            count += sign * passed
            total += sign * np.append(0, np.cumsum(cells[order]))[passed]
        # Along a level stretch, many x give one value.
        return count + 2 * np.isin(y, ends[0][ends[0] == ends[1]]), total, y


def _turning_points(function: Function, x: Floats) -> Floats:
    rises = np.sign(np.diff(function(x)))
    at = np.flatnonzero(rises[1:] * rises[:-1] < 0)
    low, high, sign = x[at], x[at + 2], rises[at]
    for _ in range(30 if len(at) else 0):
        left, right = low + (high - low) / 3, high - (high - low) / 3
        is_beyond = (function(right) - function(left)) * sign > 0
        low, high = np.where(is_beyond, left, low), np.where(is_beyond, high, right)
    return (low + high) / 2


def first_crossings(functions: Functions, starts: Floats, steps: Floats) -> Floats:
    """Where each function first rises above 0, going from its start by a step that doubles.

    NaN if it never does, or if it ceases to have a value first.
    """
    found = np.full(len(starts), np.nan)
    # Each holds a row of x, and a row of the values there.
    inside, outside = np.array([starts, found]), np.array([found, found])
    going = np.flatnonzero(np.isfinite(starts))
    if len(going):
        inside[1, going] = np.minimum(functions(starts[going], going), 0)
    going = np.flatnonzero(np.isfinite(inside[1]))
    for doubling in range(DOUBLINGS):
        if not len(going):
            break
        x = starts[going] + steps[going] * 2.0**doubling
        point = np.array([x, functions(x, going)])
        is_inside = point[1] <= 0
        outside[:, going[~is_inside]] = point[:, ~is_inside]
        going = going[is_inside]
        inside[:, going] = point[:, is_inside]
    which = np.flatnonzero(np.isfinite(outside[0]))
    found[which] = _bracketed(functions, which, inside[:, which], outside[:, which])
    return found


def _bracketed(functions: Functions, which: Ints, new: Floats, far: Floats) -> Floats:
    """The crossing between two points of each function, by Chandrupatla's method."""
    found, going = np.full(len(which), np.nan), np.arange(len(which))
    share, floor = np.full(len(which), 0.5), 1e-18 * np.abs(far[0] - new[0])
    while len(going):
        x = new[0] + share * (far[0] - new[0])
        point = np.array([x, functions(x, which[going])])
        is_same_side = (point[1] <= 0) == (new[1] <= 0)
        old, far, new = np.where(is_same_side, new, far), np.where(is_same_side, far, new), point
        least = (1e-14 * np.abs(x) + floor[going]) / np.abs(far[0] - x)
        is_done = ~(least < 0.5)
        found[going[is_done]] = np.where(np.isfinite(new[1] + far[1]), x, np.nan)[is_done]
        share = np.clip(_interpolated(new, far, old), least, 1 - least)[~is_done]
        going, new, far = going[~is_done], new[:, ~is_done], far[:, ~is_done]
    return found


def _interpolated(new: Floats, far: Floats, old: Floats) -> Floats:
    """The share of the way from new to far at which an inverse parabola is 0, or else a half."""
    (a, at_a), (b, at_b), (c, at_c) = new, far, old
    along, up = (a - b) / (c - b), (at_a - at_b) / (at_c - at_b)
    share = at_a / (at_b - at_a) * at_c / (at_b - at_c)
    share += (c - a) / (b - a) * at_a / (at_c - at_a) * at_b / (at_c - at_b)
    is_monotone = (up**2 < along) & ((1 - up) ** 2 < 1 - along)
    return np.where(is_monotone & np.isfinite(share), share, 0.5)
