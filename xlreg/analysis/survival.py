"""What is shown of times to an event: Kaplan-Meier curves by group, and the concordance."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from xlreg.analysis.verdicts.judging import WORDS, verdicts_of
from xlreg.data.cells.grids import cells_of, number_cell
from xlreg.data.cells.levels import label
from xlreg.data.design.focus import focus_of
from xlreg.data.design.times import date_columns
from xlreg.fits.capabilities import Surviving, require
from xlreg.fits.clusters import cluster_name
from xlreg.fits.descriptions import Section
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import groups_of, one_group, survival_of
from xlreg.formula.cells import NA, Grid
from xlreg.messages.rounding import brief, decimals_for, percent
from xlreg.messages.wording import bound_headings, plain_name, shortened
from xlreg.models.arrays import Floats, Mask
from xlreg.models.inference import critical_value
from xlreg.models.kaplan_meier import KaplanMeier
from xlreg.models.predictors import Predictor
from xlreg.options import LEVEL

# As many curves as a chart has colours, and as many times as the tables of a report have room for.
MOST_CURVES, MOST_STEPS, RISK_TIMES = 8, 250, 5
# A column of numbers with no more values than this gets a curve for each.
FEW_VALUES = 5


class GroupCurve(NamedTuple):
    name: str
    # With any value that the column was split at, which an edit may change.
    full_name: str
    rows: Mask
    curve: KaplanMeier


def curve_columns(fit: Fit[Any]) -> list[Predictor]:
    """The columns that the curves could be by: those of few values, if there are any."""
    design = fit.design
    if named := design.encoding.group or focus_of(design, fit.options):
        return [named]
    own = [each for each in design.encoding.predictors if verdicts_of(fit).of(each)]
    counts = {each: len(np.unique(each.values(design.x))) for each in own}
    few = [each for each in own if 1 < counts[each] <= (MOST_CURVES if each.levels else FEW_VALUES)]
    return few or own or list(design.encoding.predictors[:1])


def curve_column(fit: Fit[Any]) -> Predictor:
    """That of by= or focus=, or else the one with the clearest link."""

    def rank(column: Predictor) -> tuple[int, float]:
        own = verdicts_of(fit).of(column)
        return (WORDS.index(own.word), own.test.p) if own else (len(WORDS), 1.0)

    return min(curve_columns(fit), key=rank)


def group_curves(fit: Fit[Any]) -> list[GroupCurve]:
    """The curves of the largest groups. They allow for censoring, and for no other column."""
    require(one_group(fit), Surviving, "Only a Cox fit has Kaplan-Meier curves, and this is")
    design = fit.design
    y, events, weights = design.y, design.events, design.row_weights
    return [
        GroupCurve(shortened(name), shortened(name + split), rows, curve)
        for name, split, rows in _groups(fit, curve_column(fit))
        for curve in [KaplanMeier.of(y[rows], events[rows], weights[rows])]
    ]


def _groups(fit: Fit[Any], column: Predictor) -> Iterator[tuple[str, str, Mask]]:
    name, values = plain_name(column.name), column.values(fit.design.x)
    different, counts = np.unique(values, return_counts=True)
    is_dated = column in date_columns(fit.design)
    if column.levels or len(different) <= (1 if is_dated else FEW_VALUES):
        largest = np.sort(np.argsort(-counts, kind="stable")[:MOST_CURVES])
        for value in different[largest].tolist():
            level = column.levels[int(value)] if column.levels else label(value)
            yield f"{name} = {plain_name(level)}", "", values == value
        return
    middle = float(different[np.abs(counts.cumsum()[:-1] - len(values) / 2).argmin()])
    if is_dated:
        yield from (
            (f"Earlier {name}", "", values <= middle),
            (f"Later {name}", "", values > middle),
        )
    else:
        yield f"Lower {name}", f" (up to {middle:.6g})", values <= middle
        yield f"Higher {name}", "", values > middle


def curve_steps(fit: Fit[Any]) -> Grid:
    """The corners of the curves, to chart. It has one size, so that cells can lie beside it."""
    groups = group_curves(fit)
    times = np.unique(np.concatenate([each.curve.times[each.curve.events > 0] for each in groups]))
    if len(times) > (room := MOST_STEPS - MOST_CURVES - 1):
        # Half go by rank and half by time, so that neither a steep nor a long stretch is coarse.
        by_rank = np.linspace(0, len(times) - 1, room // 2).astype(np.intp)
        by_time = np.searchsorted(times, np.linspace(0, times[-1], room // 2))
        times = times[np.union1d(by_rank, by_time)]
    times = np.union1d(times, [0.0, *(each.curve.times[-1] for each in groups)])
    corners = np.full((2 * MOST_STEPS, 1 + MOST_CURVES), np.nan)
    corners[: 2 * len(times), 0] = times.repeat(2)
    for at, (*_, curve) in enumerate(groups, 1):
        shares = np.append(1.0, curve.lasting_past(times[times <= curve.times[-1]])).repeat(2)[1:-1]
        corners[: len(shares), at] = shares
    names = [shortened(fit.design.y_name), *(each.name for each in groups)]
    return [[*names, *[""] * (MOST_CURVES - len(groups))], *map(cells_of, corners)]


def risk_times(longest: float) -> Floats:
    """Round times from 0 to at most the longest, which an axis can have as its labels."""
    widest = longest / (RISK_TIMES - 1) or 1.0
    digits = decimals_for(widest, 1)
    steps = (round(each / 10.0**digits, digits + 1) for each in (8, 6, 5, 4, 3, 2, 1.5, 1))
    step = next((each for each in steps if each <= widest), widest)
    return np.array([round(at * step, digits + 1) for at in range(RISK_TIMES)])


def at_risk_table(fit: Fit[Any]) -> Grid:
    """Each group's median time, and how many of it were still followed at some round times."""
    times = risk_times(float(fit.design.y.max()))
    headings = (f"At risk at {brief(each)}" for each in times.tolist())
    rows: Grid = [["Group", shortened(f"Median {fit.design.y_name}"), *headings]]
    for _, name, _, curve in group_curves(fit):
        median = number_cell(curve.median(), NA)
        rows.append([name, "Not reached" if median == NA else median])
        rows[-1] += curve.at_risk_at(times).tolist()
    return rows


def median_sections(fit: Fit[Any]) -> list[Section]:
    """For the summary, each group's events and median time. Empty for any other kind of fit."""
    if not (own := survival_of(fit)):
        return []
    level = fit.options[LEVEL]
    # Greenwood's errors take each row for so many independent cases.
    is_plain = own.weights_count_cases and not cluster_name(fit.design)
    critical = critical_value(1 - level, np.inf) if is_plain else np.nan
    rows = Grid()
    for _, name, chosen, curve in group_curves(fit):
        medians = (number_cell(curve.median(each), NA) for each in (0.0, -critical, critical))
        rows.append([name, float(chosen.sum()), float(curve.events.sum()), *medians])
    return [Section(["Kaplan-Meier", "Rows", "Events", "Median", *bound_headings(level)], rows)]


def concordance_sentence(fit: Fit[Any]) -> str | None:
    fits = groups_of(fit).values() or [fit]
    right, pairs = np.sum([own.concordance for own in map(survival_of, fits) if own], axis=0)
    if not pairs:
        return None
    events, rows = int(fit.design.events.sum()), len(fit.design.y)
    within = " in one group" if groups_of(fit) else ""
    return (
        f"The event happened in {events:,} of the {rows:,} rows. Of two of these rows{within}, the "
        f"fit picks the one that has it first {percent(right / pairs)} of the time, against 50% by "
        "guessing."
    )
