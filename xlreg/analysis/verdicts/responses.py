"""y as the reference regression takes it: a number and a weight for each row."""

from typing import Any, NamedTuple

import numpy as np

from xlreg.analysis.verdicts.hazards import event_chances, log_hazards
from xlreg.fits.capabilities import Scale, linearised
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import groups_of, one_group, survival_of
from xlreg.fits.known_errors import has_known_errors
from xlreg.formula.cells import Cell
from xlreg.models.arrays import Floats
from xlreg.models.binomial import log_odds_of
from xlreg.models.term_tests import ErrorModel
from xlreg.options import TRANSFORM

# With less information than this for each parameter, tests of log odds lose their power.
LEAST_INFORMATION = 2
# In fewer rows, the variance of a class is taken from its share and not from the residuals.
FEW_ROWS = 30


class WorkingResponse(NamedTuple):
    y: Floats
    weights: Floats
    scale: Scale
    noise: ErrorModel
    # The class whose chance it is, where y has several with no order.
    outcome: Cell = None


def responses_of(fit: Fit[Any]) -> list[WorkingResponse]:
    """One, or one for each class. Counts and odds take a step of reweighted least squares."""
    design = fit.design
    y, weights = design.y, design.row_weights
    if design.has_ordered_classes:
        shares = np.bincount(y.astype(np.intp), weights) / weights.sum()
        return [_of_cases((shares.cumsum() - shares / 2)[y.astype(np.intp)], weights)]
    if labels := design.class_labels:
        # Of two classes, one gains what the other loses.
        places = range(len(labels) == 2, len(labels))
        return [_of_cases((y == at) * 1.0, weights)._replace(outcome=labels[at]) for at in places]
    if survival := survival_of(fit):
        return [_of_events(fit, survival.weights_count_cases)]
    if fit.is_probability:
        return [_of_chances(fit)]
    if (near := linearised(one_group(fit))) and near.scale == "count":
        return [_of_counts(fit)]
    if fit.options[TRANSFORM] == "log":
        return [WorkingResponse(np.log(y), weights / weights.max(), "log", ErrorModel())]
    # Error bars set the least variance, and any scatter beyond them counts too.
    noise = ErrorModel(1 / float(weights.max()) if has_known_errors(design) else 0.0)
    return [WorkingResponse(y, weights / weights.max(), "plain", noise)]


def _cases(weights: Floats) -> float | None:
    return None if (weights == 1).all() else float(weights.sum())


def _of_cases(y: Floats, weights: Floats) -> WorkingResponse:
    """A class or a rank, in rows whose weights count cases."""
    noise = ErrorModel()
    if _cases(weights) or len(y) < FEW_ROWS:
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        noise = ErrorModel(float(variance), True, _cases(weights))
    return WorkingResponse(y, weights, "plain", noise)


def _of_chances(fit: Fit[Any]) -> WorkingResponse:
    """The log odds. A tree, or a fit whose outcomes are nearly separated, gets the plain chance."""
    y, trials = fit.design.y, fit.design.row_weights
    is_binary = bool(((y == 0) | (y == 1)).all())
    nears = [near for each in groups_of(fit).values() or [fit] if (near := linearised(each))]
    if nears:
        chances = np.clip(fit.predict(fit.design.x), 1e-6, 1 - 1e-6)
        variances = chances * (1 - chances)
        parameters = sum(near.jacobian.shape[1] for near in nears)
        if np.nansum(trials * variances) >= LEAST_INFORMATION * parameters:
            working = log_odds_of(chances) + (y - chances) / variances
            noise = ErrorModel(1.0, is_binary, _cases(trials) if is_binary else None)
            return WorkingResponse(working, trials * variances, "odds", noise)
    if is_binary:
        return _of_cases(y, trials)
    share = float(np.average(y, weights=trials))
    return WorkingResponse(y, trials, "plain", ErrorModel(share * (1 - share)))


def _of_events(fit: Fit[Any], are_cases: bool) -> WorkingResponse:
    """The log hazard, after a step of Fisher's scoring."""
    (linear, expected), weights = log_hazards(fit), fit.design.row_weights
    variances = event_chances(linear, fit.design)
    working = linear + (fit.design.events - expected) / variances
    noise = ErrorModel(1.0, True, _cases(weights) if are_cases else None)
    weights = weights if are_cases else weights / weights.mean()
    return WorkingResponse(working, weights * variances, "hazard", noise)


def _of_counts(fit: Fit[Any]) -> WorkingResponse:
    design = fit.design
    means = np.maximum(fit.predict(design.x), 1e-9 * design.y.max())
    working = np.log(means) + design.y / means - 1
    for role, column in design.encoding.roles:
        # The only role that a column of numbers has here is that of the exposure.
        working -= 0 if role.is_category else np.log(column.values(design.x))
    return WorkingResponse(working, design.row_weights * means, "count", ErrorModel(1.0))
