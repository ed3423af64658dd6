"""REG_MEANS."""

import math
from typing import Any

import numpy as np

from xlreg.analysis.factors import Factor, factors_of
from xlreg.analysis.means.estimates import AdjustedMeans, Mean, Pair, has_means
from xlreg.analysis.means.variances import can_separate, needs_separate
from xlreg.data import limits
from xlreg.data.cells.grids import figure_cells
from xlreg.data.design.encoding import chosen_columns
from xlreg.fits.descriptions import STANDARD_ERROR, Heading, P, Section, estimate_bounds, footnote
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import by_group, survival_of
from xlreg.formula.cells import VALUE, Cell, Grid, quoted
from xlreg.functions.known import Known
from xlreg.functions.views.anova import required_tester
from xlreg.functions.views.summary import stacked
from xlreg.messages.notes import Refusal
from xlreg.messages.wording import shortened
from xlreg.options import CATEGORICAL, FOCUS, LEVEL, VARIANCES, WITHIN, Option, Options

MEAN, LOW_MEAN, HIGH_MEAN, OTHER_LEVEL = 2, 4, 5, 6
_PAIRS = {"plain": "Difference", "log": "Ratio", "count": "Rate ratio", "odds": "Odds ratio"}
SEPARATE = "Each group has its own variance here, as with variances=separate in REG_MEANS."
POOLED = (
    "The groups scatter unequally, and these intervals pool their variances. For sound ones, add "
    "variances=separate."
)
TOO_MANY = (
    f"The pairs are left out, since the limit is {math.comb(limits.PAIRED_LEVELS, 2):,}, those of "
    f"{limits.PAIRED_LEVELS} levels. To compare some levels, give the others' rows a weight of 0."
)


def means(known: Known) -> Grid:
    return stacked(by_group(known.fit, lambda fit: means_sections(means_asked(fit, known.options))))


def means_asked(fit: Fit[Any], options: Options) -> AdjustedMeans:
    """The means that the options ask for. Raises Refusal."""
    required_tester(fit, "REG_MEANS")
    if survival_of(fit):
        raise Refusal(
            VALUE,
            "A Cox fit has no means, since some times may not have run out. REG_SUMMARY has its "
            "hazard ratios and the groups' median times.",
        )
    if not has_means(fit):
        reason = "Classes with no order have no mean. Use REG_EFFECTS, or give them an order=."
        raise Refusal(VALUE, reason)
    within = _named(fit, WITHIN, options)
    others = (each for each in factors_of(fit.design) if each != within)
    factor = _named(fit, FOCUS, options) or next(others, None)
    if factor is None or factor == within:
        raise Refusal(
            VALUE,
            f"REG_MEANS needs a category among the terms{' besides within=' * bool(within)}"
            ". If the groups are numbered, list their column in categorical=.",
        )
    if options[VARIANCES] == "separate" and not can_separate(fit):
        raise Refusal(
            VALUE, f"variances=separate needs least squares with the classic errors: {fit.title}."
        )
    is_called_for = options[VARIANCES] == "auto" and needs_separate(fit)
    return AdjustedMeans(fit, factor, within, is_called_for or options[VARIANCES] == "separate")


def _named(fit: Fit[Any], option: Option[str], options: Options) -> Factor | None:
    if not options[option]:
        return None
    names = fit.design.table.x_names
    places = chosen_columns(option, options, names)
    if len(places) != 1:
        raise Refusal(VALUE, f"{option.name} takes one column.")
    for each in factors_of(fit.design):
        if each.column.place in places:
            return each
    raise Refusal(
        VALUE,
        f"{option.name} names {quoted(names[min(places)])}, which is no category among the terms. "
        f"If its numbers are labels, list it in {CATEGORICAL.name}=.",
    )


def means_sections(own: AdjustedMeans) -> list[Section]:
    factor, within = own.factor, own.within
    name, errors = (
        shortened(factor.name),
        [STANDARD_ERROR, *estimate_bounds(own.fit.options[LEVEL])],
    )
    last = [Heading(shortened(within.name), "text")] if within else []

    def mean_row(mean: Mean) -> list[Cell]:
        value, *bounds = mean.estimate
        figures = figure_cells(mean.rows, value, mean.error, *bounds)
        return [_level(factor, mean.level), *figures, *other_level(mean)]

    def pair_row(pair: Pair) -> list[Cell]:
        (value, *bounds), error = pair.difference, pair.error
        if own.scale != "plain":
            value, *bounds = np.exp(pair.difference).tolist()
            error *= value
        levels = (_level(factor, each.level) for each in (pair.first, pair.second))
        return [*levels, *figure_cells(value, error, *bounds, pair.p), *other_level(pair.first)]

    def other_level(mean: Mean) -> list[Cell]:
        return [_level(within, mean.within)] if within else []

    heading = [name, "Rows", Heading("Mean", "estimate"), *errors, *last]
    sections = [Section(heading, list(map(mean_row, own.means)))]
    if own.has_too_many_pairs:
        sections.append(footnote(TOO_MANY))
    else:
        gap = Heading(_PAIRS[own.scale], "estimate")
        heading = [name, Heading("Against", "text"), gap, *errors, P, *last]
        sections.append(Section(heading, list(map(pair_row, own.pairs))))
    if own.is_separate:
        return [*sections, footnote(SEPARATE)]
    return [*sections, footnote(POOLED)] if needs_separate(own.fit) else sections


def _level(factor: Factor, at: int) -> Cell:
    cell = factor.cells[at]
    return shortened(cell) if isinstance(cell, str) else cell
