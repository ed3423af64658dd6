"""One rule for choosing among parameter values that draw the very same curve."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np

from xlreg.formula.expression import names_in, substituted
from xlreg.formula.syntax import Name, Node
from xlreg.models.arrays import Floats
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.problem import CandidateFits, Problem


def relabelled(problem: Problem, candidates: CandidateFits) -> CandidateFits:
    """The same curve with signs positive if possible, phases in [0, 2π), and like terms sorted."""
    phases = _phases(problem)
    # Judged on a few rows, since values that draw the same curve do so everywhere.
    few = problem.thinned(200)
    now = few.evaluate(candidates.searched, with_jacobian=False)
    slack = 1e-9 * now.rss[0] + 1e-24

    while count := negatives(problem, now.searched, now.linear)[0]:
        proposed = few.evaluate(mirrored(problem, now.searched[0]), with_jacobian=False)
        scores = negatives(problem, proposed.searched, proposed.linear)
        scores = np.where(np.abs(proposed.rss - now.rss[0]) <= slack, scores, np.inf)
        if scores.min() >= count:
            break
        now = proposed.take([scores.argmin()])
    wrapped = now.searched[0].copy()
    wrapped[phases] %= 2 * math.pi
    best = now.searched[0]
    for values in (wrapped, _in_order(problem, wrapped)):
        if abs(few.evaluate(values[None], with_jacobian=False).rss[0] - now.rss[0]) <= slack:
            best = values
    return candidates if (best == candidates.searched[0]).all() else problem.evaluate(best[None])


def _phases(problem: Problem) -> list[int]:
    """Where the searched parameters are that are angles in radians."""
    equation = problem.equation
    return [
        equation.searched.index(role.name)
        for role in problem.roles
        if role.kind == "phase" and isinstance(equation.steps[role.term].node, Name)
    ]


def negatives(problem: Problem, searched: Floats, linear: Floats) -> Floats:
    """A score for each row's minus signs. That of a searched one, such as a width, counts most."""
    signed = np.delete(searched, _phases(problem), axis=1)
    return np.asarray(100.0 * (signed < 0).sum(axis=1) + (linear < 0).sum(axis=1))


def mirrored(problem: Problem, values: Floats) -> Floats:
    """The values with one or two signs changed, or one phase turned by half a circle."""
    free, phases = np.flatnonzero(~problem.positive).tolist(), _phases(problem)
    flips = [*combinations(free, 1), *combinations(free, 2)]
    moved = np.tile(values, (len(flips) + len(phases) + 1, 1))
    for row, flip in zip(moved, flips, strict=False):
        row[list(flip)] *= -1
    moved[len(flips) + np.arange(len(phases)), phases] += math.pi
    return moved


def like_terms(equation: CurveEquation) -> list[list[list[int]]]:
    """For each form of term, such as a peak, where each such term's searched parameters are."""
    names = equation.searched
    alike: dict[Node, list[list[int]]] = defaultdict(list)
    for at in equation.terms(len(equation.steps) - 1):
        node = equation.steps[at].node
        own = [name for name in names_in(node) if name in equation.parameters]
        form = substituted(node, {name: f"#{place}" for place, name in enumerate(own)})
        if places := [names.index(name) for name in own if name in names]:
            alike[form].append(places)
    return [terms for terms in alike.values() if len(set(map(len, terms))) == 1]


def _in_order(problem: Problem, values: Floats) -> Floats:
    """Terms of one form are sorted by their searched parameters."""
    ordered = values.copy()
    for terms in like_terms(problem.equation):
        for places, held in zip(terms, sorted(values[t].tolist() for t in terms), strict=True):
            ordered[places] = held
    return ordered
