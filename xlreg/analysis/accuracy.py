"""How far a fit's predictions typically miss, as a sentence."""

import math
from typing import Any

import numpy as np

from xlreg.analysis.classes import hits_sentence
from xlreg.analysis.effect_words import Wording
from xlreg.analysis.survival import concordance_sentence
from xlreg.fits.capabilities import held_out, linearised
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import groups_of
from xlreg.messages.rounding import about, percent
from xlreg.models.arrays import Floats
from xlreg.models.binomial import log_odds_of
from xlreg.models.inference import Roc, root_mean_square
from xlreg.models.tenths import FEWEST_ROWS, tenths


def honest_predictions(fit: Fit[Any]) -> tuple[Floats, Floats, Floats]:
    """y, its predictions and the weights, on held-out rows where the fit has them."""
    design, unseen = fit.design, held_out(fit)
    predicted = fit.predict(design.x) if unseen is None else unseen
    seen = np.isfinite(predicted)
    return design.y[seen], predicted[seen], design.row_weights[seen]


def beats_guessing(fit: Fit[Any]) -> bool:
    y, predicted, weights = honest_predictions(fit)
    if len(y) < 2:
        return False
    guess = root_mean_square(y - np.average(y, weights=weights), weights)
    return root_mean_square(y - predicted, weights) < 0.99 * guess


def accuracy_sentence(fit: Fit[Any], wording: Wording) -> str | None:
    """None where the fit has no residuals to go by."""
    if fit.design.class_labels:
        return hits_sentence(fit, wording)
    if wording.event:
        return concordance_sentence(fit)
    y, predicted, weights = honest_predictions(fit)
    is_held_out = held_out(fit) is not None
    own = () if is_held_out else groups_of(fit).values() or [fit]
    df = len(y) - sum(near.parameters for near in map(linearised, own) if near)
    if len(y) < 3 or df < 1 or not np.ptp(y):
        return None
    opening = "On rows held out of the fit, predictions" if is_held_out else "Predictions"
    if fit.is_probability:
        return _for_chances(y, predicted, weights, wording.outcome, is_held_out)
    # The fit was drawn towards these rows, so their residuals are a little too small.
    fair = math.sqrt(len(y) / df)
    if predicted.min() > 0 and (wording.scale == "log" or _is_relative(predicted, weights)):
        share = fair * root_mean_square(y / predicted - 1, None)
        return f"{opening} of {wording.outcome} typically miss by about {about(100 * share)}%."
    error = fair * root_mean_square(y - predicted, None)
    guess = root_mean_square(y - y.mean(), None) * math.sqrt(len(y) / (len(y) - 1))
    if error <= 1e-10 * guess:
        return None
    than = "against" if error < 0.85 * guess else "little better than the"
    than = than if error < 0.99 * guess else "no better than the"
    return (
        f"{opening} typically miss by about {about(error)}, {than} {about(guess)} for always "
        f"guessing the average {wording.outcome}."
    )


def _is_relative(predicted: Floats, weights: Floats) -> bool:
    """Whether the weights say that an error is nearer a fixed share than a fixed amount."""
    logs = np.log(weights)
    return bool(np.std(logs + 2 * np.log(predicted)) < 0.8 * np.std(logs))


def _for_chances(
    y: Floats, predicted: Floats, trials: Floats, outcome: str, is_held_out: bool
) -> str:
    where = "On rows held out of the fit" if is_held_out else "In these rows"
    if ((y > 0) & (y < 1)).any():
        miss = about(100 * root_mean_square(y - predicted, trials))
        return f"{where}, the predicted share typically misses by about {miss} percentage points."
    base = float(np.average(y, weights=trials))
    if len(y) < FEWEST_ROWS or np.ptp(predicted) < 1e-9:
        area = Roc.of(log_odds_of(predicted), y, trials).area
        return (
            f"{where}, a case of {outcome} gets a higher chance than a row without it "
            f"{percent(area)} of the time, against 50% by guessing."
        )
    top = tenths(predicted, y, trials)
    return (
        f"{where}, {percent(top.observed[0])} of those rated likeliest (the top "
        f"{percent(top.shares[0])}) are cases of {outcome}, against {percent(base)} of all."
    )
