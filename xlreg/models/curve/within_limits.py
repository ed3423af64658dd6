"""The search for the least squares where the parameters have limits."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats
from xlreg.models.curve.descent import descend_one
from xlreg.models.curve.problem import Problem
from xlreg.models.curve.search import distinct, search
from xlreg.models.curve.seeds import Seeder
from xlreg.models.curve.soundness import weighted_jacobian
from xlreg.models.solvers.bounded import bounded_least_squares

SEEDS, STARTS_OF_A_KIND = 512, 6


class LimitedSearch(NamedTuple):
    """Arrays of estimates and of limits have the order of the equation's parameters."""

    problem: Problem
    low: Floats
    high: Floats

    def starts(self, seeder: Seeder, start: Mapping[str, float]) -> Iterator[Floats]:
        """The minima with no limits, moved inside them, and the best seeds that lie inside."""
        problem, equation = self.problem, self.problem.equation
        if not equation.searched:
            yield np.clip(np.zeros(len(self.low)), self.low, self.high)
            return
        places = [equation.parameters.index(name) for name in equation.searched]
        seeds, low, high = seeder.draw(SEEDS), self.low[places], self.high[places]
        inside = np.clip(seeds, low, high)
        # A seed beyond a limit goes anywhere between the two, or is mirrored in the only one.
        anywhere = low + (high - low) * seeder.random.random_sample(seeds.shape)
        moved = np.where(np.isfinite(anywhere), anywhere, 2 * inside - seeds)
        scored = problem.evaluate(np.where(seeds == inside, seeds, moved), with_jacobian=False)
        whole = self._whole(scored.searched, scored.linear)
        by_limited_fit = scored._replace(rss=np.array([self._rss(each) for each in whole]))
        best = (distinct(each, STARTS_OF_A_KIND, 1e-3) for each in (scored, by_limited_fit))
        for found in (search(problem, seeder, dict(start), False), *best):
            yield from self._whole(found.searched, found.linear)

    def _whole(self, searched: Floats, linear: Floats) -> Floats:
        """A row of estimates for each candidate, within the limits."""
        equation = self.problem.equation
        order = [[*equation.searched, *equation.linear].index(each) for each in equation.parameters]
        return np.clip(np.hstack([searched, linear])[:, order], self.low, self.high)

    def _residuals(self, estimates: Floats) -> Floats:
        problem = self.problem
        fitted = problem.equation.at(problem.x, estimates)[-1]
        return np.asarray((problem.y - fitted) * problem.root_weights)

    def _rss(self, estimates: Floats) -> float:
        """Infinite where the equation has no value, or a parameter that must be positive is not."""
        equation = self.problem.equation
        pairs = zip(equation.searched, self.problem.positive, strict=True)
        if any(estimates[equation.parameters.index(name)] <= 0 for name, held in pairs if held):
            return math.inf
        rss = float(np.sum(self._residuals(estimates) ** 2))
        return rss if math.isfinite(rss) else math.inf

    def descended(self, estimates: Floats, steps: int, tolerance: float) -> tuple[Floats, float]:
        """The estimates at the nearest minimum within the limits, and the RSS there."""
        return descend_one(self._rss, self._stepped, estimates, steps, tolerance)

    def _stepped(self, estimates: Floats, damping: float) -> tuple[Floats, float]:
        columns, lengths = weighted_jacobian(self.problem, estimates)
        if not np.isfinite(columns.sum() + lengths.sum()):
            return estimates, 0.0
        lengths, count = np.where(lengths > 0, lengths, 1.0), len(estimates)
        low, high = (self.low - estimates) * lengths, (self.high - estimates) * lengths
        matrix = np.vstack([columns, math.sqrt(damping) * np.identity(count)])
        target = np.concatenate([self._residuals(estimates), np.zeros(count)])
        step = bounded_least_squares(matrix, target, low, high)
        inside = np.clip(estimates + step / lengths, self.low, self.high)
        moved = np.where(step == low, self.low, np.where(step == high, self.high, inside))
        return moved, float(target @ matrix @ step)
