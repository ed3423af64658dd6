"""Fits a chart's trendlines again, from the cells that it plots."""

from contextlib import suppress
from itertools import count
from typing import NamedTuple

import numpy as np

from xlreg.data.cells.quantities import read_quantities
from xlreg.formula.cells import NA, Cell, CellError
from xlreg.formula.errors import CannotEvaluate
from xlreg.messages.wording import counted, listed
from xlreg.models.arrays import Floats, Mask
from xlreg.models.errors import NoAnswer
from xlreg.models.linear import fit_linear
from xlreg.workbook.charts import SavedSeries, SavedTrendline, SeriesValues
from xlreg.workbook.check.equations import TrendEquation
from xlreg.workbook.check.ranges import RegressionData, numbers_in
from xlreg.workbook.check.suspects import Flaw
from xlreg.workbook.evaluation.scenarios import SourceRanges
from xlreg.workbook.evaluation.values import Reference, cells_of, read_area
from xlreg.workbook.evaluator import Evaluator

# Months differ in length by a ninth, and rounded steps by about as much.
_EVEN_ENOUGH = 0.15
# Numbers that may be dates from 1927 to 2119, and the longest weekend among them.
_DATES, _LONGEST_BREAK = (10_000, 80_000), 5
_NO_FLAW = Flaw("", "", {})


class PlottedPoints(NamedTuple):
    """The points that a trendline is fitted to."""

    y: Floats
    x: Floats
    # The numbers in x's cells, if the chart uses 1, 2, 3 instead and that changes the line.
    meant_x: Floats | None
    # Where y is text or an error, which the chart draws as 0.
    is_false_zero: Mask


class PlottedSeries:
    def __init__(self, series: SavedSeries, evaluator: Evaluator) -> None:
        self.series = series
        self.sides = [_side(points, evaluator) for points in (series.y, series.x)]
        y, x = (side.areas if isinstance(side, Reference) else () for side in self.sides)
        self.sources = SourceRanges("chart", y, x, skips_text=True)
        self.data = RegressionData.of(self.sources)
        # A name in place of a range is how people make a chart grow, or keep to the latest rows.
        self.has_literal_range = "$" in series.y.formula

    @property
    def origin(self) -> str:
        if not self.sources.y:
            return "from the values kept in the chart"
        dates = ", with x as the date's serial number" if self.series.axis == "dates" else ""
        return f"from {listed(self.sources.y, 3)}{dates}"

    @property
    def unverified(self) -> str:
        """A sentence on a y or an x whose cells cannot be followed, or empty text."""
        formulas = self.series.y.formula, self.series.x.formula
        for xy, formula, side in zip("yx", formulas, self.sides, strict=True):
            if formula and not isinstance(side, Reference):
                return f"The chart's {xy} is not a range of this workbook, so it was not followed."
        return ""

    def explained(self, trend: SavedTrendline, equation: TrendEquation, flaw: Flaw) -> str:
        """The flaw and the corrected trendline, or empty text if that is still `equation`."""
        with suppress(CannotEvaluate):
            corrected = refit(trend, *self.points(flaw)[:2])
            if corrected != equation:
                return f"{flaw.cause} {flaw.remedy}, the trendline is {corrected.written(10)}."
        return ""

    def misplotting(self, trend: SavedTrendline, points: PlottedPoints) -> str:
        """Sentences on a chart that takes x as 1, 2, 3 or draws text as 0, or empty text."""
        y, x = points.y, points.x
        if points.meant_x is not None:
            name, x = listed(self.sources.x, 3) or "x", points.meant_x
            cause = f"The chart takes x as 1, 2, 3, since {name} holds text."
            remedy = "On its numbers"
            if self.series.axis == "categories":
                cause = f"This kind of chart takes x as 1, 2, 3, but {name} is unevenly spaced."
                remedy = "On a scatter chart"
        elif points.is_false_zero.any():
            cause = (
                f"{listed(self.sources.y, 3) or 'y'} has text or an error in "
                f"{counted(int(points.is_false_zero.sum()), 'cell')}, which the chart draws as 0. "
                "A chart skips only #N/A and empty cells."
            )
            remedy, y = "Without them", np.where(points.is_false_zero, np.nan, y)
        else:
            return ""
        with suppress(CannotEvaluate):
            return f"{cause} {remedy}, the trendline is {refit(trend, y, x).written(10)}."
        return cause

    def points(self, flaw: Flaw = _NO_FLAW) -> PlottedPoints:
        """The points that the chart plots, or would with the flaw corrected."""
        y_cells, x_cells = (self._cells(side, flaw) for side in self.sides)
        has_x = any(cell is not None for cell in x_cells)
        x_cells = (x_cells + [None] * len(y_cells))[: len(y_cells)]
        y = np.array([self._plotted_y(cell) for cell in y_cells], dtype=float)
        x, meant_x = numbers_in(np.array(x_cells, dtype=object)), None
        texts = [at for at, cell in enumerate(x_cells) if isinstance(cell, str)]
        if texts or not has_x or self.series.axis == "categories":
            numbers = read_quantities([str(x_cells[at]) for at in texts])
            x[texts] = np.array(numbers, dtype=float)
            # On a scatter chart, one cell of text is enough to set all the numbers aside.
            is_set_aside = self.series.axis == "numbers" and len(texts) < len(x) / 2
            meant_x = x if _is_miscounted(x, y, is_set_aside) else None
            x = np.arange(1.0, len(y) + 1)
        elif self.series.axis == "dates":
            x = np.floor(x)
        # In accounts a dash does mean 0.
        is_text = [isinstance(c, str | CellError) and c not in (NA, "-", "–") for c in y_cells]
        return PlottedPoints(y, x, meant_x, np.array(is_text, dtype=bool) & ~np.isnan(x))

    def _plotted_y(self, cell: Cell) -> float:
        """NaN for #N/A, which a chart leaves out, and 0 for text and other errors."""
        if cell == NA or (cell is None and not self.series.are_blanks_zero):
            return np.nan
        return cell if isinstance(cell, float) else 0.0

    def _cells(self, side: Reference | list[Cell], flaw: Flaw) -> list[Cell]:
        if not isinstance(side, Reference):
            return side
        shown: list[Cell] = []
        for area in side.areas:
            # A corrected copy has nothing hidden.
            hidden = area.sheet.hidden_rows, area.sheet.hidden_columns
            area = flaw.corrected.get(area, area).used()
            cells, (top, left, *_) = read_area(area), area.box
            if min(cells.shape) > 1:
                # Categories on several levels are labels.
                return ["label"] * max(cells.shape)
            rows, columns = ((), ()) if self.series.shows_hidden else hidden
            places = (at for at in count() if at not in flaw.left_out)
            for cell, at in zip(cells.flat, places, strict=False):
                row, column = (top + at, left) if len(cells) > 1 else (top, left + at)
                if row not in rows and column not in columns:
                    shown.append(cell)
        return shown


def _side(points: SeriesValues, evaluator: Evaluator) -> Reference | list[Cell]:
    """The cells that the chart points to or, where they are out of reach, its own copy."""
    try:
        value = evaluator.value(evaluator.book.sheet(), points.formula)
    except CannotEvaluate:
        return points.copy
    if isinstance(value, Reference):
        return value
    return points.copy if isinstance(value, CellError) else cells_of(value).ravel().tolist()


def _is_miscounted(x: Floats, y: Floats, is_set_aside: bool) -> bool:
    """Whether x is mostly numbers, which a chart that counts 1, 2, 3 then misrepresents."""
    known = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    if len(known) <= max(2, np.count_nonzero(~np.isnan(y)) / 2) or (x[known] == known + 1).all():
        return False
    return is_set_aside or not _is_evenly_spaced(x[~np.isnan(x)])


def _is_evenly_spaced(x: Floats) -> bool:
    """Whether x counts consecutive periods, such as months, quarters or working days."""
    # Such as 202401.
    if ((x // 100 >= 1900) & (x // 100 < 2100) & (x % 100 >= 1) & (x % 100 <= 12)).all():
        x = x // 100 * 12 + x % 100
    steps = np.diff(x)
    usual = np.median(steps)
    is_usual = abs(steps - usual) <= _EVEN_ENOUGH * abs(usual)
    # Months, weeks or hours that start again.
    is_restart = (steps * usual < 0) & np.isin(x[1:], (0, 1, x.min()))
    are_workdays = _DATES[0] < x.min() and x.max() < _DATES[1] and abs(usual) == 1
    if (is_usual | is_restart).all() or (are_workdays and abs(steps).max() <= _LONGEST_BREAK):
        return True
    # Codes such as 2020.1 to 2020.4, which jump by the same step at each new year.
    jumps = np.flatnonzero(~is_usual)
    return set(np.diff(jumps)) in ({4}, {12}) and bool(np.ptp(steps[jumps]) < 1e-9)


def refit(trend: SavedTrendline, y: Floats, x: Floats) -> TrendEquation:
    """The trendline's equation, fitted on logarithms where Excel does. Raises CannotEvaluate."""
    is_known = ~np.isnan(x) & ~np.isnan(y)
    y, x = y[is_known], x[is_known]
    logs_y, logs_x = trend.type in ("exponential", "power"), trend.type in ("logarithmic", "power")
    fixed = None if logs_x else trend.intercept
    if len(set(x.tolist())) < trend.order + (fixed is None):
        raise CannotEvaluate("The series has too few points for this trendline.")
    least_y = y.min() if fixed is None else min(y.min(), fixed)
    if (logs_y and least_y <= 0) or (logs_x and x.min() <= 0):
        raise CannotEvaluate("This trendline takes logarithms, and the series has 0 or less.")
    y = np.log(y) if logs_y else y
    if fixed is not None:
        y = y - (np.log(fixed) if logs_y else fixed)
    terms = (np.log(x) if logs_x else x)[:, None]
    try:
        fit = fit_linear(terms, y, const=fixed is None, degrees=[trend.order])
    except NoAnswer:
        raise CannotEvaluate("The numbers of the series are too large to fit.") from None
    constant, *slopes = fit.coefficients.tolist()
    if logs_y:
        with np.errstate(over="ignore"):
            equation = TrendEquation(trend.type, (fixed or float(np.exp(constant)), *slopes))
    else:
        kind = "logarithmic" if logs_x else "polynomial"
        equation = TrendEquation(kind, (*slopes[::-1], constant if fixed is None else fixed))
    if not np.isfinite(equation.coefficients).all():
        raise CannotEvaluate("The numbers of the series are too large to fit.")
    return equation
