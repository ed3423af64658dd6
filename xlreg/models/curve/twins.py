"""Twins: other values of the parameters that draw the very same curve, and which to show."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.fitting import problem_of, restated
from xlreg.models.curve.labels import like_terms, mirrored, negatives
from xlreg.models.curve.problem import Problem
from xlreg.models.curve.result import CurveFit
from xlreg.models.curve.surface import Surface

ROWS, MOST_MOVES = 200, 20
# Names that say which of two parameters is the larger.
TOP, BOTTOM = "top|max|upper|high", "bottom|min|lower|low"


class _Twin(NamedTuple):
    estimates: Floats
    # The two parameters that change places, unless they belong to terms of one form.
    pair: tuple[int, ...] = ()


def with_chosen_twin(
    fit: CurveFit,
    x: Floats,
    y: Floats,
    weights: Floats | None,
    start: Mapping[str, float],
    limits: tuple[Floats, Floats],
) -> CurveFit:
    """The fit under the values nearest to `start`, or else the usual ones, and with any twin."""
    if not fit.equation.searched:
        return fit
    with np.errstate(all="ignore"):
        few = x[:: len(x) // ROWS + 1]
        problem, now = problem_of(fit.equation, few, fit.predict(few))[0], fit.estimates
        for _ in range(MOST_MOVES):
            twins = [
                each
                for each in _twins(problem, now)
                if (np.clip(each.estimates, *limits) == each.estimates).all()
                if _draws(fit, each.estimates, x)
            ]
            better = [each for each in twins if _is_preferred(problem, each, now, start)]
            if not better:
                break
            now = better[0].estimates
        fit = fit if now is fit.estimates else restated(fit, now, x, y, weights)
        return replace(fit, twin=twins[0].estimates) if twins else fit


def _draws(fit: CurveFit, estimates: Floats, x: Floats) -> bool:
    curve = fit.predict(x)
    gaps = replace(fit, estimates=estimates).predict(x) - curve
    return bool(np.abs(gaps).max() <= 1e-9 * np.abs(curve).max())


def _moves(problem: Problem, estimates: Floats) -> Iterator[_Twin]:
    """The estimates with some exchanged or mirrored, and the others as they were."""
    equation = problem.equation
    searched = np.flatnonzero(np.isin(equation.parameters, equation.searched))
    alike = [pair for terms in like_terms(equation) for pair in combinations(terms, 2)]
    places = {at for first, second in alike for at in (*first, *second)}
    pairs = [([i], [j]) for i, j in combinations(range(len(searched)), 2) if not {i, j} <= places]
    for first, second in (*alike, *pairs):
        moved, own = estimates.copy(), searched[[*first, *second]]
        moved[own] = estimates[searched[[*second, *first]]]
        yield _Twin(moved, () if (first, second) in alike else tuple(own))
    for values in mirrored(problem, estimates[searched]):
        moved = estimates.copy()
        moved[searched] = values
        yield _Twin(moved)


def _twins(problem: Problem, estimates: Floats) -> list[_Twin]:
    """The moves that the other parameters can make good. The problem's y is the curve itself."""
    moves = list(_moves(problem, estimates))
    starts = np.array([each.estimates for each in moves])
    surface, free = Surface.of(problem).over(1e-7), starts == estimates
    # Those others act as factors, so the gap lies in the span of their Jacobian. Few moves pass.
    at = surface.normal_equations(starts)
    is_near = at.rss - at.step(free)[1] < 1e-7 * at.rss + 1e-4
    is_moved = (np.abs(starts - estimates) * at.sizes > 100).any(axis=1)
    if not len(passed := np.flatnonzero(is_near & is_moved)):
        return []
    ends = surface.minimised(starts[passed], free[passed])[0]
    return [moves[at]._replace(estimates=end) for at, end in zip(passed, ends, strict=True)]


def _is_preferred(problem: Problem, twin: _Twin, now: Floats, start: Mapping[str, float]) -> bool:
    equation = problem.equation
    if pull := _pull(equation, twin.estimates, now, start):
        return pull > 0
    is_searched = np.isin(equation.parameters, equation.searched)
    tops, bottoms = (
        [at for at, name in enumerate(equation.parameters) if re.search(words, name.lower())]
        for words in (TOP, BOTTOM)
    )

    def faults(values: Floats) -> tuple[bool, float, bool]:
        is_upside_down = len(tops) == len(bottoms) == 1 and values[tops[0]] < values[bottoms[0]]
        signs = negatives(problem, values[None, is_searched], values[None, ~is_searched])[0]
        # As absorption, ka, is faster than elimination, ke.
        is_first_smaller = bool(twin.pair) and values[twin.pair[0]] < values[twin.pair[1]]
        return is_upside_down, signs, is_first_smaller

    return faults(twin.estimates) < faults(now)


def _pull(equation: CurveEquation, twin: Floats, now: Floats, start: Mapping[str, float]) -> float:
    """Above 0 if `start` is nearer to the twin. Each parameter counts in units of its own gap."""
    pull = 0.0
    for name, there, here in zip(equation.parameters, twin, now, strict=True):
        if name in start and not np.isclose(there, here, rtol=1e-7, atol=0):
            values = np.array([start[name], there, here])
            wanted, there, here = np.log(values) if values.min() > 0 else values
            pull += (wanted - (there + here) / 2) / (there - here)
    return pull if abs(pull) > 1e-6 else 0.0
