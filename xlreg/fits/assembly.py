"""From a design and its options to a fit: by groups, on typed terms or ln y, or plain."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from xlreg.data.design.design import Design
from xlreg.fits.capabilities import chosen_by
from xlreg.fits.derived import Derived, core_design
from xlreg.fits.family import Family, Method
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import Group, Grouped, rows_by_level
from xlreg.fits.refusing import refusing
from xlreg.fits.weighting import weighted_by_rule
from xlreg.formula.cells import VALUE
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Floats, Ints
from xlreg.models.errors import NoAnswer
from xlreg.models.predictors import Predictor
from xlreg.options import SHARED, TRANSFORM, Options

# Gives a method's model, perhaps from a cache.
Solve = Callable[[Method[Any], Design, Options], object]


def _afresh(method: Method[Any], design: Design, options: Options) -> object:
    return method.solve(design, options)


def fit_of(family: Family, design: Design, options: Options, solve: Solve = _afresh) -> Fit[Any]:
    """The family's fit, in any wrappers that the options call for. Raises Refusal or NoAnswer."""
    if design.encoding.group:
        return _grouped(family, design, design.encoding.group, options, solve)
    if family.fit_together and options[SHARED]:
        reason = "shared needs groups to share among. Add by=, or y_columns=separate."
        raise Refusal(VALUE, reason)
    method = family.method_for(options)
    is_plain = not design.encoding.typed and options[TRANSFORM] == "none"
    own = _weighted(method, design if is_plain else core_design(design, options), options)
    core = method.fit(own, options, solve(method, own, options))
    return core if is_plain else Derived(replace(design, weights=own.weights), options, core)


def _weighted(method: Method[Any], design: Design, options: Options) -> Design:
    last: object = None

    def refit(weighted: Design) -> Floats:
        nonlocal last
        if last is not None and method.solve_reweighted:
            last = method.solve_reweighted(weighted, options, last)
        else:
            last = method.solve(weighted, options)
        return method.fit(weighted, options, last).predict(design.x)

    return weighted_by_rule(design, options, refit)


def _grouped(
    family: Family, design: Design, column: Predictor, options: Options, solve: Solve
) -> Grouped:
    encoding = design.encoding
    levels = encoding.levels_of(column)
    assert levels is not None
    within = replace(
        design, x=design.x[:, : encoding.width_within_group], encoding=encoding.within_group()
    )
    if options[TRANSFORM] == "log":
        # A y with no logarithm is a fault in the table, and not in one group.
        core_design(replace(within, encoding=replace(within.encoding, typed=None)), options)
    rows = rows_by_level(encoding.groups_of(design.x), len(column.levels))
    if family.fit_together and options[SHARED]:
        fits = family.fit_together(within, rows, options)
    else:
        fits = _each_alone(family, within, rows, options, solve)
    weights = design.row_weights.copy()
    for at, fit in fits.items():
        if isinstance(fit, Fit):
            weights[rows[at]] = fit.design.row_weights
    groups = map(Group, levels.cells, column.levels, rows, map(fits.__getitem__, range(len(rows))))
    design = design if np.all(weights == 1) else replace(design, weights=weights)
    return Grouped(design, options, tuple(groups))


def _each_alone(
    family: Family, design: Design, rows: list[Ints], options: Options, solve: Solve
) -> dict[int, Fit[Any] | Refusal]:
    fits: dict[int, Fit[Any] | Refusal] = {}
    # The largest goes first, and any choice that it makes, as of a curve, holds for the others.
    for at in sorted(range(len(rows)), key=lambda at: -len(rows[at])):
        try:
            with refusing():
                if not len(rows[at]):
                    raise NoAnswer("It has no rows.")
                fits[at] = fit = fit_of(family, design.subset(rows[at]), options, solve)
                options = options.having(**chosen_by(fit))
        except Refusal as refusal:
            fits[at] = refusal
    if not any(isinstance(each, Fit) for each in fits.values()):
        raise next(each for each in fits.values() if isinstance(each, Refusal))
    return fits
