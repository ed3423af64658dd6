"""A described chart as a native chart in an .xlsx file."""

from typing import Any

from xlsxwriter.utility import quote_sheetname

from xlreg.document.charts.chart import Axis, Series
from xlreg.document.colours import FAINT, NAVY, RULE
from xlreg.formula.cells import Cell, CellError
from xlreg.messages.wording import for_xml
from xlreg.report.sheets.description import Frame, Place, Report, as_values, box_of
from xlreg.report.sheets.panel import address, corners

_KINDS = {"bars": {"type": "column"}, "beams": {"type": "bar"}}
_SCATTER = {"type": "scatter", "subtype": "straight_with_markers"}


def add_chart(book: Any, sheet: Any, frame: Frame, report: Report) -> None:
    """The chart stores its points too, since Protected View and previews draw only those."""
    described = frame.chart
    look = described.series[0].look
    chart = book.add_chart(_KINDS.get(look, _SCATTER))
    for series in described.series:
        cells = {"categories": _cells(series.x), "values": _cells(series.y)}
        extra = _points(series, report) | _look(series) | _whiskers(series, report)
        chart.add_series({"name": _text(series.name), **cells, **extra})
    chart.set_title({"name": _text(described.title), "name_font": {"size": 11}})
    gridlines = {"visible": True, "line": {"color": FAINT}}
    x, y = _axis(described.x), _axis(described.y) | {"major_gridlines": gridlines}
    if look == "beams":
        # XlsxWriter's x is the flat axis. The first label goes on top, and the scale stays below.
        x, y = y | {"label_position": "high"}, x | {"reverse": True, "interval_unit": 1}
    chart.set_x_axis(x)
    chart.set_y_axis(y)
    unlisted = [at for at, series in enumerate(described.series) if not series.in_legend]
    legend = {"position": "bottom", "font": {"size": 9}, "delete_series": unlisted}
    chart.set_legend(legend if described.has_legend else {"none": True})
    chart.set_chartarea({"border": {"color": FAINT}})
    chart.set_size({"width": frame.width, "height": frame.height})
    # It moves with its cell, and keeps its size.
    placing = {"x_offset": frame.offset, "object_position": 2}
    description = {"description": for_xml(described.title)}
    sheet.insert_chart(frame.row - 1, frame.column - 1, chart, placing | description)


def _cells(place: Place) -> list[object]:
    return [place.sheet, *corners(place.box)]


def _points(series: Series[Place], report: Report) -> dict[str, object]:
    x = _labels(series.x, report) if series.look in _KINDS else stored_numbers(series.x, report)
    return {"categories_data": x, "values_data": stored_numbers(series.y, report)}


def stored_numbers(place: Place, report: Report) -> list[float | None]:
    """None leaves a point out. XlsxWriter would store an error or text as 0."""
    cells = _column(place, report)
    return [float(cell) if isinstance(cell, int | float) else None for cell in cells]


def _labels(place: Place, report: Report) -> list[Cell]:
    return [for_xml(cell) if isinstance(cell, str) else cell for cell in _column(place, report)]


def _column(place: Place, report: Report) -> list[Cell]:
    """The values that the report has for a column of cells, with None for any error."""
    top, left, bottom, _ = place.box
    cells: list[Cell] = [None] * (bottom - top + 1)
    sheets = (sheet for sheet in report.sheets if sheet.name == place.sheet)
    for content in (content for sheet in sheets for content in sheet.contents):
        if shared := box_of(content).overlap(place.box):
            rows = as_values(content).rows
            for row in range(shared.top, shared.bottom + 1):
                cell = rows[row - content.top][left - content.left]
                cells[row - top] = None if isinstance(cell, CellError) else cell
    return cells


def _text(text: str) -> str:
    """The text with a word joiner after each "!", or XlsxWriter would read Sales!A1 as a range."""
    return for_xml(text).replace("!", "!\u2060")


def _axis(axis: Axis) -> dict[str, object]:
    return {
        "name": _text(axis.title) or None,
        "name_font": {"size": 9, "bold": False},
        "num_format": axis.number_format,
        "num_font": {"size": 9},
        "min": axis.low,
        "max": axis.high,
        "major_unit": axis.step,
        "log_base": 10 if axis.is_log else None,
        "crossing": "min" if axis.is_log else None,
        "label_position": "low",
        "major_tick_mark": "none",
        "line": {"color": RULE},
    }


def _whiskers(series: Series[Place], report: Report) -> dict[str, object]:
    if not series.whiskers:
        return {}
    less, more = (f"={quote_sheetname(at.sheet)}!{address(at.box)}" for at in series.whiskers)
    bars = {"type": "custom", "minus_values": less, "plus_values": more, "line": {"color": NAVY}}
    minus, plus = (stored_numbers(at, report) for at in series.whiskers)
    stored = {"minus_data": minus, "plus_data": plus}
    return {"x_error_bars" if series.look == "beams" else "y_error_bars": bars | stored}


def _look(series: Series[Place]) -> dict[str, object]:
    colour = {"color": series.colour}
    if series.look in _KINDS:
        return {"fill": colour, "gap": 60}
    if series.look == "label":
        name = {"series_name": True, "position": "below", "font": {"size": 9}}
        return {"line": {"none": True}, "marker": {"type": "none"}, "data_labels": name}
    if series.look in ("points", "dots"):
        size = 5 if series.look == "points" else 3
        marker = {"type": "circle", "size": size, "fill": colour, "border": {"none": True}}
        return {"line": {"none": True}, "marker": marker}
    line = {"width": 2} if series.look == "line" else {"width": 1, "dash_type": "dash"}
    return {"line": colour | line, "marker": {"type": "none"}}
