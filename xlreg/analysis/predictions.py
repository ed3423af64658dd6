"""What a fit's predictions are called, which bounds they usually get, and how they rank rows."""

from typing import Any

import numpy as np

from xlreg.data.cells.levels import label
from xlreg.data.design.design import Design
from xlreg.fits.capabilities import Forecasting, Rules, linearised
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import Grouped, survival_of
from xlreg.fits.outlook import Component
from xlreg.fits.weighting import without_rule
from xlreg.formula.cells import VALUE
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Floats
from xlreg.models.binomial import log_odds_of
from xlreg.models.inference import Roc


def prediction_names(fit: Fit[Any]) -> list[str]:
    """One for each fit of `per_class`."""
    if survival := survival_of(fit):
        return [survival.prediction_name]
    design = fit.design
    classes = design.class_labels or (design.binary_labels[1:] if design.binary_labels else ())
    if not (fit.is_probability and classes):
        return [f"Predicted {design.y_name}"]
    return [f"Probability that {design.y_name} is {label(each)}" for each in classes]


def usual_interval(fit: Fit[Any]) -> str:
    """The interval that new rows get in a report. After a weighted fit, their noise is unknown."""
    if without_rule(fit.design).weights is None and not fit.why_no_interval("prediction"):
        return "prediction"
    return "none" if fit.why_no_interval("confidence") else "confidence"


def leaves_of(fit: Fit[Any], x: Floats) -> Floats:
    """Each row's leaf, from 0, or NaN where it has none."""
    if isinstance(fit, Grouped):
        return fit.for_new(x, lambda own, rows, _: leaves_of(own, rows))
    if (rules := fit.capability(Rules)) is None:
        raise Refusal(VALUE, "output=leaf needs model=tree.", remedy=("model", "tree"))
    return rules.leaf_of(x)


def component_of(fit: Fit[Any], x: Floats, which: Component) -> Floats:
    if isinstance(fit, Grouped):
        return fit.for_new(x, lambda own, rows, _: component_of(own, rows, which))
    if (forecast := fit.capability(Forecasting)) is None:
        reason = f"output={which} needs model=forecast."
        raise Refusal(VALUE, reason, remedy=("model", "forecast"))
    return forecast.component(x, which)


def roc_of(fit: Fit[Any]) -> Roc | None:
    """None unless the fit gives every known row the chance of one of two outcomes."""
    design = fit.design
    if not fit.is_probability or design.class_labels or survival_of(fit):
        return None
    near = linearised(fit, design.x)
    log_odds = near.linear if near else log_odds_of(fit.predict(design.x))
    return None if np.isnan(log_odds).any() else Roc.of(log_odds, design.y, design.weights)


def wants_log_axis(design: Design) -> bool:
    """Whether x is a series of dilutions, or as skewed. A dose of 0 may be among them."""
    if design.x_range is None or design.x_range[0] < 0:
        return False
    doses = np.unique(design.x[design.x > 0])
    return len(doses) > 3 and bool(doses[-1] >= max(30 * doses[0], 5 * np.median(doses)))
