"""The data and the fit along one column: a dose, an amount or time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlreg.analysis.inverse import line_of
from xlreg.analysis.predictions import usual_interval, wants_log_axis
from xlreg.data.cells.levels import label
from xlreg.data.cells.quantities import folded
from xlreg.document.cells import Cells, Template
from xlreg.document.charts.axes import log_axis
from xlreg.document.charts.chart import Axis, Chart, Series
from xlreg.document.charts.chart_data import ChartColumn, only_numbers
from xlreg.document.charts.points import MOST_POINTS, PlottedRows
from xlreg.document.colours import GREEN, GREY, ORANGE
from xlreg.document.predictions import Predictions
from xlreg.fits.capabilities import Agreeing
from xlreg.fits.fit import Fit
from xlreg.messages.wording import plain_name
from xlreg.models.predictors import Predictor
from xlreg.options import TRANSFORM

CURVE_POINTS, PIECE_POINTS = 81, 400


class Doses(NamedTuple):
    """The one x on a log axis."""

    above_zero: ChartColumn
    # With any 0 at a tenth of the least dose.
    shown: ChartColumn
    axis: Axis


def doses_of(points: PlottedRows) -> Doses | None:
    """The doses, where x calls for a log axis. A line gets one only if y can have one too."""
    fit, table = points.fit, points.table
    if not wants_log_axis(fit.design) or (line_of(fit) and not _is_proportional(points)):
        return None
    [predictor] = points.design.encoding.predictors
    x, name = points.x(predictor), plain_name(predictor.name)
    numbers = np.where(x.numbers > 0, x.numbers, np.nan)
    above = table.add("x above 0", numbers, Template("IF({0}>0,{0},NA())", x))
    numbers = np.where(x.numbers == 0, above.ends[0] / 10, numbers)
    formula = Template("IF({0}=0,MIN({1})/10,{2})", x, only_numbers(above), above)
    shown = table.add("x as drawn", numbers, formula)
    axis = log_axis(name, shown.ends, points.is_live)
    if x.ends[0] == 0:
        axis = replace(axis, title=f"{name} (log scale, with 0 drawn at the far left)")
    return Doses(above, shown, axis)


def _is_proportional(points: PlottedRows) -> bool:
    fit, design = points.fit, points.design
    if design.weights is None or fit.why_no_interval("confidence"):
        return False
    return bool(min(design.x.min(), design.y.min(), fit.bounds(design.x, None)[0].min()) > 0)


def curve(points: PlottedRows, doses: Doses | None, with_data: bool = True) -> Chart[Cells]:
    fit, table, [predictor] = points.fit, points.table, points.design.encoding.predictors
    has_band = not fit.why_no_interval("confidence")
    in_pieces = not has_band and fit.capability(Agreeing) is None
    count, x = PIECE_POINTS if in_pieces else CURVE_POINTS, points.x(predictor)
    interval = "confidence" if has_band else usual_interval(fit)
    drawn = [*points.predicted.ends]
    if interval != "none":
        new_weights = None if interval == "confidence" else lambda: 1.0
        ends = fit.design.x[[fit.design.x.argmin(), fit.design.x.argmax()]]
        drawn += np.concatenate(fit.bounds(ends, new_weights)).tolist()
    drawn += x.ends if has_identity(fit) else ()
    across, up = points.x_axis(predictor, x.ends), points.y_axis(points.actual, beside=drawn)
    if doses:
        along = points.span("x of the curve", doses.above_zero, count, is_log=True)
        x, across = doses.shown, doses.axis
        if line_of(fit):
            up = log_axis(points.y_name, points.actual.ends, points.is_live)
    else:
        along = points.span("x of the curve", x, count)
    fitted = table.curve(points.data, along, interval)
    series = [points.observed(x, points.actual)] if with_data else []
    # Dots, since a line would join pieces that a tree keeps apart.
    series.append(Series("Fit", along, fitted.column(0), "dots" if in_pieces else "line", ORANGE))
    if interval != "none":
        name = points.level + (" of new values" if in_pieces else " band")
        series += band(name, along, fitted, ORANGE)
    if has_identity(fit):
        series.append(identity(along))
    title = f"{points.y_name} by {plain_name(predictor.name)}"
    if not with_data:
        return Chart(title, across, replace(up, high=None), tuple(series))
    return Chart(points.title(title), across, up, tuple(series))


def has_identity(fit: Fit[Any]) -> bool:
    """Whether it compares two methods that would agree where y equals x."""
    if not fit.capability(Agreeing) or fit.design.x_range is None:
        return False
    x = fit.design.x[:, 0]
    compared = np.log(np.where(x > 0, x, np.nan)) if fit.options[TRANSFORM] == "log" else x
    return bool(np.allclose(fit.core.design.x[:, 0], compared, rtol=1e-12, atol=0))


def identity(along: Cells) -> Series[Cells]:
    return Series("Line of identity", along, along, "dashes", GREY)


def over_time(points: PlottedRows, time: Predictor, new: Predictions | None) -> Chart[Cells]:
    x = points.x(time)
    series = [
        points.observed(x, points.actual, "Actual"),
        Series("Fitted", x, points.predicted, "line", ORANGE),
    ]
    (low, high), drawn = x.ends, [*points.predicted.ends]
    if new and (ahead := _times_of(points, time, new)):
        low, high = min(low, ahead.ends[0]), max(high, ahead.ends[1])
        results = new.results.part(slice(1, None))
        drawn += [cell for row in results.rows for cell in row if isinstance(cell, float)]
        is_alone = len(ahead.numbers) == 1
        later = [Series("Forecast", ahead, results.column(0), "line", GREEN)]
        if len(results.rows[0]) == 3:
            later += band(f"{points.level} bounds", ahead, results, GREEN)
        series += [replace(each, look="points") if is_alone else each for each in later]
    title = points.title(f"{points.y_name} by {plain_name(time.name)}")
    axes = points.x_axis(time, (low, high)), points.y_axis(points.actual, beside=drawn)
    return Chart(title, *axes, tuple(series))


def _times_of(points: PlottedRows, time: Predictor, new: Predictions) -> ChartColumn | None:
    """The new rows' times, unless a line through them would run back and forth."""
    times, rows = time.values(new.read.x), new.given.rows[1:]
    steps = np.diff(times)
    if not 0 < len(times) <= MOST_POINTS or len(times) < len(rows):
        return None
    if not ((steps > 0).all() or (steps < 0).all()):
        return None
    formula = points.data.as_fitted(time.name, new_column(new, time, below=1))
    return points.table.add("New x", times, formula)


def new_column(new: Predictions, column: Predictor, below: int = 0) -> Cells:
    """Its cells among the new rows, by its name or else by its place."""
    keys, key = [folded(label(name)) for name in new.given.rows[0]], folded(column.name)
    return new.given.column(keys.index(key) if key in keys else column.place, below)


def band(name: str, x: Cells, results: Cells, colour: str) -> list[Series[Cells]]:
    return [Series(name, x, results.column(at), "dashes", colour, at == 1) for at in (1, 2)]
