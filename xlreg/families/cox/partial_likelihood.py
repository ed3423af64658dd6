"""Fitting Cox's model: each row's hazard is one baseline, times e to the power of its terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.families.cox.risk_sets import Hazards, RiskSets
from xlreg.models.arrays import Floats, Mask
from xlreg.models.errors import NoAnswer, Separated
from xlreg.models.likelihood import LikelihoodFit
from xlreg.models.poisson import POISSON
from xlreg.models.solvers.least_squares import find_basis
from xlreg.models.solvers.newton import Point, maximise
from xlreg.models.solvers.separation import median_centred_terms, separating_direction, term_columns
from xlreg.models.solvers.solution import Basis

MOST_STEPS = 50
# Log hazards this far apart may have stopped rising only because of rounding.
SUSPECT_RANGE = 25


@dataclass(frozen=True)
class _PartialLikelihood:
    sets: RiskSets
    z: Floats

    def evaluate(self, estimate: Floats) -> Point:
        at = Hazards(self.sets, self.z, estimate)
        return Point.of(estimate, at.linear, at.log_likelihood, at.gradient(), at.information())

    def largest_move(self, point: Point, step: Floats) -> float:
        return float(np.abs(step @ self.z).max())


def sorted_terms(basis: Basis, x: Floats, sets: RiskSets) -> Floats:
    """The mixtures but the constant, as `Hazards` takes them."""
    z = basis.rows(x).T[1:].take(sets.order, axis=1)
    # A row that left before the first event is in no risk set, and must not set the scale.
    z[:, : sets.events[0]] = 0
    return z


def fit_cox(
    x: Floats,
    times: Floats,
    events: Mask,
    weights: Floats,
    degrees: Sequence[int],
    use: Mask | None = None,
) -> LikelihoodFit:
    """The log hazard against an average row. The constant's estimate and variance are 0."""
    sets = RiskSets(times, events, weights)
    counted = times >= sets.event_times[0]
    shares = weights[counted] / weights[counted].max() if np.ptp(weights) else None
    basis = find_basis(x if counted.all() else x[counted], True, shares, degrees, use)
    likelihood = _PartialLikelihood(sets, z := sorted_terms(basis, x, sets))
    point, converged = maximise(likelihood, start := np.zeros(len(z)), MOST_STEPS, 1e-7)
    if not converged or np.ptp(point.linear) > SUSPECT_RANGE:
        _refuse_runaway(basis, x, sets)
    if not converged:
        raise NoAnswer(
            "The Cox fit did not converge: there are too few events for its terms, or a column has "
            "an extreme value. Check the largest values, or use fewer terms."
        )
    estimate, root = np.append(0.0, point.estimate), np.pad(point.covariance_root, ((1, 0), (1, 0)))
    return LikelihoodFit(
        coefficients=basis.terms.in_user_units(basis.plain @ estimate),
        standard_errors=basis.standard_errors(root),
        basis=basis,
        distribution=POISSON,
        rows=len(times),
        log_likelihood=point.log_likelihood,
        null_log_likelihood=Hazards(sets, z, start).log_likelihood,
        deviance=-2 * point.log_likelihood if point.log_likelihood < 0 else math.nan,
        estimate=estimate,
        covariance_root=root,
        dispersion=1.0,
    )


def _refuse_runaway(basis: Basis, x: Floats, sets: RiskSets) -> None:
    """Raises Separated if, along some direction, each event falls on the riskiest row left."""
    terms = median_centred_terms(basis, x)[sets.order, 1:]
    # One row stands for each event time, so that the comparisons are no more than the rows.
    leaders, counted = terms[sets.events[sets.first_events]], sets.reached > 0
    gaps = np.vstack(
        (
            leaders[:-1] - leaders[1:],
            leaders[sets.reached[counted] - 1] - terms[counted],
            terms[sets.events] - leaders[sets.time_of_event],
        )
    )
    if (direction := separating_direction(gaps[gaps.any(axis=1)])).any():
        raise Separated(tuple(np.unique(term_columns(basis)[direction != 0]).tolist()))
