"""What stands in for error bars, whose lengths Excel lets no Office add-in give."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlreg.data.cells.grids import cells_of
from xlreg.document.cells import Cells
from xlreg.document.charts.chart import Series
from xlreg.report.sheets import styles
from xlreg.report.sheets.chart_sheet import TOP
from xlreg.report.sheets.description import Frame, Place, Report, box_of
from xlreg.report.sheets.panel import Panel
from xlreg.report.xlsx.charts import stored_numbers

_INTERVAL = re.compile(r", with its \S+ interval$")


def mark_ends(report: Report, is_live: bool) -> None:
    """Gives each point a dash at both ends of its whiskers. Only bars keep theirs, undrawn."""
    for sheet in report.sheets:
        sheet.frames = [_marked(frame, report, is_live) for frame in sheet.frames]


def _marked(frame: Frame, report: Report, is_live: bool) -> Frame:
    chart = frame.chart
    if chart.series[0].look in ("bars", "beams"):
        chart = replace(chart, y=replace(chart.y, title=_INTERVAL.sub("", chart.y.title)))
    else:
        ends = [end for each in chart.series for end in _ends(each, report, is_live)]
        points = [replace(each, whiskers=None) for each in chart.series]
        chart = replace(chart, series=(*points, *ends))
    return replace(frame, chart=chart)


def _ends(series: Series[Place], report: Report, is_live: bool) -> Iterator[Series[Place]]:
    """A series for the low ends and one for the high, on new columns of the charts' data."""
    for name, sign, lengths in zip(("Low", "High"), "-+", series.whiskers or (), strict=False):
        sheet = next(each for each in report.sheets if each.name == lengths.sheet)
        panel = Panel(sheet.name, sheet, is_live, margin=lengths.box.top - TOP)
        y, length = (np.array(stored_numbers(at, report), float) for at in (series.y, lengths))
        rows = [[cell] for cell in cells_of(y - length if sign == "-" else y + length)]
        left = 1 + max(box_of(each).right for each in sheet.contents)
        panel.values(TOP - 1, left, [[name]], styles.COLUMN_HEADING)
        place = panel.put(TOP, left, Cells(rows, panel.ref(series.y) + sign + panel.ref(lengths)))
        yield Series(
            f"{series.name}, {name.lower()}", series.x, place, "ends", series.colour, False
        )
