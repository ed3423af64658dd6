"""The RSS as a function of all the parameters, and its minima with some of them held."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.curve.problem import GROUP, Problem

MOST_STEPS, NEWTON_STEPS = 40, 12
LEAST_DAMPING = 1e-13
# A refit ends when a step would gain less of the RSS, which is then in units of about 1.
TOLERANCE = 1e-8


class NormalEquations(NamedTuple):
    """J'J and J' times the residuals, with each column of J over its size. A row for each point."""

    rss: Floats
    gram: Floats
    gradient: Floats
    sizes: Floats

    def step(self, free: Mask, damping: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Levenberg and Marquardt's step in the free parameters, and the gain that it predicts."""
        is_usable = free & np.isfinite(self.rss)[:, None]
        gram = np.where(is_usable[:, :, None] & is_usable[:, None, :], self.gram, 0)
        gradient = np.where(is_usable, self.gradient, 0)
        diagonal = np.arange(gram.shape[1])
        gram[:, diagonal, diagonal] += (gram[:, diagonal, diagonal] + 1) * (damping + LEAST_DAMPING)
        steps = np.linalg.solve(gram, gradient[:, :, None])[:, :, 0]
        return steps / self.sizes, np.vecdot(steps, gradient)


class Constraints(NamedTuple):
    """For each point, a quantity that is held by solving for one parameter, its pivot."""

    pivots: Ints
    # For some points and their positions: how far each quantity falls short, and its gradient.
    gaps: Callable[[Floats, Ints], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Surface:
    # For rows of parameters: the weighted residuals, and the fit's Jacobian by parameter and row.
    residuals: Callable[[Floats], tuple[Floats, Floats]]
    rows: int
    # By parameter: those that least squares gives directly, and those that keep their sign.
    linear: Mask
    by_logarithm: Mask
    lower: Floats | float = -np.inf
    upper: Floats | float = np.inf

    @classmethod
    def of(cls, problem: Problem, unit: float = 1.0) -> Self:
        """`unit` undoes the scaling of the problem's weights."""
        equation, names = problem.equation, problem.equation.parameters
        root_weights = problem.root_weights * unit

        def residuals(values: Floats) -> tuple[Floats, Floats]:
            steps = equation.at(problem.x, values.T[:, :, None])
            jacobian = equation.derivatives(steps, names, (len(values), len(problem.y)))
            return (problem.y - steps[-1]) * root_weights, jacobian * root_weights

        scales = np.array(equation.searched)[problem.by_logarithm]
        return cls(
            residuals, len(problem.y), np.isin(names, equation.linear), np.isin(names, scales)
        )

    def over(self, unit: float) -> Self:
        """The surface with its residuals in this unit."""

        def residuals(values: Floats) -> tuple[Floats, Floats]:
            own, jacobian = self.residuals(values)
            return own / unit, jacobian / unit

        return replace(self, residuals=residuals)

    def normal_equations(self, values: Floats, mixing: Floats | None = None) -> NormalEquations:
        """`mixing` turns the Jacobian into that of the parameters that a constraint leaves."""
        size, parts = max(GROUP // self.rows, 1), []
        for at in range(0, len(values), size):
            residuals, jacobian = self.residuals(values[at : at + size])
            if mixing is not None:
                jacobian = mixing[at : at + size] @ jacobian
            sizes = np.abs(jacobian).max(axis=2)
            sizes[~(sizes > 1e-300)] = np.inf
            jacobian /= sizes[:, :, None]
            gram, gradient = jacobian @ jacobian.mT, np.vecdot(jacobian, residuals[:, None])
            rss = np.vecdot(residuals, residuals)
            rss = np.where(np.isfinite(gram.sum(axis=(1, 2))), rss, np.nan)
            parts.append((rss, gram, gradient, sizes))
        return NormalEquations(*map(np.concatenate, zip(*parts, strict=True)))

    def minimised(
        self, starts: Floats, free: Mask, constraints: Constraints | None = None
    ) -> tuple[Floats, Floats]:
        """The nearest minimum to each start, and its RSS. That is infinite outside the limits."""
        rows = np.arange(len(starts))
        values, best = self._settled(starts, free, constraints, rows)
        damping = np.zeros(len(starts))
        for _ in range(MOST_STEPS):
            now = NormalEquations(*(each[rows] for each in best))
            movable = free[rows] & ~self._is_pressed(values[rows], now)
            steps, gain = now.step(movable, damping[rows, None] * ~self.linear)
            if not (is_going := gain > TOLERANCE).any():
                break
            rows = rows[is_going]
            moved = self._moved(values[rows], steps[is_going])
            moved, proposed = self._settled(moved, free[rows], constraints, rows)
            gained = best.rss[rows] - proposed.rss
            is_better = gained > 0
            for kept, new in zip((values, *best), (moved, *proposed), strict=True):
                kept[rows[is_better]] = new[is_better]
            is_fair = gained > gain[is_going] / 4
            damping[rows] = np.where(is_fair, damping[rows] / 10, damping[rows] * 10 + 1e-6)
        slack = 1e-12 * (np.abs(values) + np.abs(starts))
        is_outside = ((values < self.lower - slack) | (values > self.upper + slack)).any(axis=1)
        return values, np.where(is_outside, np.inf, best.rss)

    def _settled(
        self, values: Floats, free: Mask, constraints: Constraints | None, rows: Ints
    ) -> tuple[Floats, NormalEquations]:
        """The values with the constraints met and the linear parameters solved for."""
        values, equations = self._constrained(values, constraints, rows)
        if (solved := free & self.linear & ~self._is_pressed(values, equations)).any():
            values = self._moved(values, equations.step(solved)[0])
            values, equations = self._constrained(values, constraints, rows)
        return values, equations

    def _constrained(
        self, values: Floats, constraints: Constraints | None, rows: Ints
    ) -> tuple[Floats, NormalEquations]:
        values = values.copy()
        if constraints is None:
            return values, self.normal_equations(values)
        own, pivots = np.arange(len(rows)), constraints.pivots[rows]
        for _ in range(NEWTON_STEPS):
            gaps, gradients = constraints.gaps(values, rows)
            moves = gaps / gradients[own, pivots]
            values[own, pivots] += moves
            if not (is_unmet := np.abs(moves) > 1e-10 * np.abs(values[own, pivots])).any():
                break
        values[is_unmet] = np.nan
        mixing = np.tile(np.identity(values.shape[1]), (len(rows), 1, 1))
        mixing[own, :, pivots] -= gradients / gradients[own, pivots, None]
        return values, self.normal_equations(values, mixing)

    def _is_pressed(self, values: Floats, equations: NormalEquations) -> Mask:
        """Which parameters rest on a limit that the RSS would have them pass."""
        return np.where(equations.gradient > 0, values >= self.upper, values <= self.lower)

    def _moved(self, values: Floats, steps: Floats) -> Floats:
        """The values after the steps, which are cut short of a leap by a large factor."""
        factors = np.abs(steps / values).max(axis=1, where=self.by_logarithm, initial=2.0)
        steps = steps * (2 / factors[:, None])
        moved = np.where(self.by_logarithm, values * np.exp(steps / values), values + steps)
        return np.asarray(np.clip(moved, self.lower, self.upper))
