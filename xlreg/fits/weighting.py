"""Weights by rule, for scatter that grows with x or with y."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from xlreg.data.design.design import Design
from xlreg.fits.fit import Fit, NewWeights
from xlreg.fits.known_errors import has_known_errors
from xlreg.formula.cells import NUM, VALUE
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Floats
from xlreg.models.errors import NoAnswer
from xlreg.models.predictors import Predictor
from xlreg.options import WEIGHTING, WEIGHTING_X, Options

MOST_REFITS = 200
# As a share of the top reading, the most by which a subtracted blank strays from 0.
SMALL_NOISE = 0.1


def new_row_noise(
    fit: Fit[Any], sigma: float, x: Floats, weights: NewWeights | None
) -> Floats | float:
    """The sd of one new value, where that of a row of weight 1 is sigma. 0 with no `weights`."""
    if not weights:
        return 0.0
    if (rule := fit.options[WEIGHTING]) == "none":
        return sigma / np.sqrt(weights())
    if "x" in rule:
        values = _rule_column(fit.design, rule).values(x)
    else:
        values = np.maximum(fit.predict(x), least_weighted_y(fit.design))
    return sigma / np.sqrt(weights() * _inverse(rule, values))


def weighted_by_rule(design: Design, options: Options, refit: Callable[[Design], Floats]) -> Design:
    """The design with the rule's weights times its own. `refit` gives a design's fitted values."""
    rule = options[WEIGHTING]
    if rule == "none":
        return design
    if "y" in rule:
        return _having(design, rule, _settled_or_explained(design, rule, refit))
    return _having(design, rule, _rule_column(design, rule).values(design.x))


def least_weighted_y(design: Design) -> float:
    """The y below which a rule in y gives no more weight. It is -inf unless the blank reads 0.

    A blank that was subtracted still scatters, so it gets the weight of the lowest clear standard.
    """
    if design.x_range is None or design.x_range[0] != 0:
        return -math.inf
    y, standard = design.y, np.unique(design.x[:, 0], return_inverse=True)[1]
    noise = np.abs(y[(standard == 0) | (y <= 0)]).max()
    if y[standard == 0].min() > 1e-12 * y.max() or noise >= SMALL_NOISE * y.max():
        return -math.inf
    means = np.bincount(standard, y) / np.bincount(standard)
    return float(min(means[means > 3 * noise], default=-math.inf))


def _rule_column(design: Design, rule: str) -> Predictor:
    """The x of a rule such as 1/x."""
    encoding = design.encoding
    column = (
        encoding.predictors[0] if encoding.levels == (None,) else encoding.column_for(WEIGHTING_X)
    )
    if column is None:
        reason = f"weighting={rule} needs one column of numbers as x. Try 1/y or 1/y^2."
        raise Refusal(VALUE, reason)
    return column


def without_rule(design: Design) -> Design:
    """The design as far as new rows' weights go: it is weighted only by the user's own figures."""
    given = design.table.weights
    if has_known_errors(design) or (
        given is not None and (given.values[design.rows, 0] != 1).any()
    ):
        return design
    return replace(design, weights=None)


def _inverse(rule: str, values: Floats) -> Floats:
    weights = 1 / (values**2 if rule.endswith("2") else values)
    return np.where(np.isfinite(weights) & (weights > 0), weights, np.nan)


def _having(design: Design, rule: str, values: Floats) -> Design:
    weights = _inverse(rule, values)
    if "y" in rule:
        # A fit that crosses 0 gives the rows near the crossing all the weight.
        weights[values * np.sign(values.sum()) < 0] = np.nan
    if np.isnan(weights).any():
        what = "the fitted y" if "y" in rule else "x"
        raise Refusal(
            NUM,
            f"weighting={rule} gives no weight where {what} is 0 or negative, as in ",
            design.places(np.isnan(weights)),
            ". Leave such rows out, for example with a weight of 0, or use another rule.",
            " If a blank was subtracted, use the readings as they were." if "y" in rule else "",
        )
    return replace(design, weights=weights * design.row_weights)


def _settled_or_explained(design: Design, rule: str, refit: Callable[[Design], Floats]) -> Floats:
    """Where a fit fails only under the rule, and y comes near 0, the refusal blames the rule."""
    try:
        return _settled_fit(design, rule, refit)
    except NoAnswer:
        if not (is_near_zero := design.y < 1e-3 * design.y.max()).any():
            raise
    refit(design)
    raise Refusal(
        NUM,
        f"weighting={rule} gives nearly all the weight to readings near 0, as in ",
        design.places(is_near_zero),
        ", and then there is no fit. If a blank was subtracted, use the readings as they were. "
        "Or use weighting=none.",
        remedy=(WEIGHTING.name, "none"),
    )


def _settled_fit(design: Design, rule: str, refit: Callable[[Design], Floats]) -> Floats:
    """The fitted values that come back when the rule makes weights of them."""
    least = least_weighted_y(design)
    sizes = np.abs(np.maximum(design.y, least))
    if not sizes.any():
        return sizes
    # The readings are only the first guess. Weights from them would favour those that fell low.
    sizes = np.maximum(sizes, sizes[sizes > 0].min())
    floor, share, before = 1e-9 * sizes.min(), 1.0, np.inf
    for _ in range(MOST_REFITS):
        fitted = np.maximum(refit(_having(design, rule, sizes)), least)
        changes = np.log(np.maximum(np.abs(fitted), floor) / sizes)
        change = float(np.abs(changes).max())
        if change < 1e-12 or before <= change < 1e-7:
            return fitted
        # Shorter steps end a swing between two fits.
        share = max(share / 2, 0.25) if change > 0.9 * before else share
        sizes, before = sizes * np.exp(share * changes), change
    _having(design, rule, fitted)
    raise Refusal(
        NUM,
        f"With weighting={rule} the weights and the fit never settle, as happens when y comes "
        "close to 0. Try weighting=1/x, or give weights of your own.",
    )
