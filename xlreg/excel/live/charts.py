"""A described chart as a native chart on a live sheet."""

import xlwings
from xlwings.main import ChartAxis

from xlreg.buttons.open_sheets import chart_text
from xlreg.document.charts.chart import Axis, Series
from xlreg.excel.live.driver import ExcelDriver, cells, succeeds
from xlreg.formula.addresses import Box
from xlreg.report.sheets.description import POINTS_PER_PIXEL, Frame, Place

_BARS = {"bars": "column_clustered", "beams": "bar_clustered"}
# The plain look of Excel 2013 and later, which Excel 2010 lacks.
_STYLE, _FIRST_WITH_STYLE = 240, 15


def add_chart(driver: ExcelDriver, target: xlwings.Sheet, frame: Frame, name: str) -> None:
    described = frame.chart
    first = described.series[0]
    corner = cells(target, Box.sized(frame.row, frame.column))
    chart = target.charts.add(
        left=corner.left + frame.offset * POINTS_PER_PIXEL,
        top=corner.top,
        width=frame.width * POINTS_PER_PIXEL,
        height=frame.height * POINTS_PER_PIXEL,
        chart_type=_BARS.get(first.look, "xy_scatter"),
        # One column, in place of whatever Excel guesses from the cells around the selection.
        source=driver.range(first.y),
        plot_by="columns",
        style=_STYLE if driver.app.version.major >= _FIRST_WITH_STYLE else None,
    )
    try:
        chart.name = name
        _draw(driver, chart, frame)
    except Exception:
        # A chart that lacks its x values would mislead.
        chart.delete()
        raise


def _draw(driver: ExcelDriver, chart: xlwings.Chart, frame: Frame) -> None:
    described = frame.chart
    for _ in described.series[len(chart.series) :]:
        driver.add_series(chart)
    for drawn, series in zip(chart.series, described.series, strict=True):
        driver.set_series_ranges(drawn, driver.range(series.x), driver.range(series.y))
        drawn.name = chart_text(series.name)
        _style_series(driver, drawn, series)
        if series.whiskers:
            driver.add_whiskers(drawn, *map(driver.range, series.whiskers))
    chart.title = chart_text(described.title)
    _set_axis(driver, chart.category_axis, described.x)
    _set_axis(driver, chart.value_axis, described.y)
    if described.series[0].look == "beams":
        # The first label goes on top, and the scale stays below.
        chart.category_axis.reverse_order = True
        chart.category_axis.crosses = "maximum"
        driver.lower_labels(chart.category_axis)
    elif described.series[0].look == "bars":
        driver.lower_labels(chart.category_axis)
    else:
        # Or the labels would run through the middle of a plot of residuals.
        chart.category_axis.crosses = chart.value_axis.crosses = "minimum"
    chart.legend.visible = described.has_legend
    if described.has_legend:
        chart.legend.position = "bottom"
        for number, series in reversed(list(enumerate(described.series, 1))):
            if not series.in_legend:
                driver.remove_legend_entry(chart, number)


def _style_series(driver: ExcelDriver, drawn: xlwings.ChartSeries, series: Series[Place]) -> None:
    if series.look in _BARS:
        drawn.set(fill_color=series.colour)
    elif series.look == "label":
        drawn.set(chart_type="xy_scatter", marker_style="none")
        driver.show_name(drawn)
    elif series.look in ("points", "dots"):
        drawn.set(
            chart_type="xy_scatter",
            marker_style="circle",
            marker_size=5 if series.look == "points" else 3,
            marker_foreground_color=series.colour,
            marker_background_color=series.colour,
        )
    else:
        drawn.set(chart_type="xy_scatter_lines_no_markers", line_color=series.colour)
        if series.look == "dashes":
            driver.dash_series(drawn)


def _set_axis(driver: ExcelDriver, drawn: ChartAxis, axis: Axis) -> None:
    drawn.title = chart_text(axis.title) or None
    if axis.is_log:
        driver.make_logarithmic(drawn)
    if axis.step is not None:
        drawn.major_unit = axis.step
    if axis.number_format != "General":
        # The chart is still right without it.
        succeeds(driver.set_axis_format, drawn, axis.number_format)
    # The top first, since Excel moves a bottom that would lie above it.
    if axis.high is not None:
        drawn.maximum_scale = axis.high
    if axis.low is not None:
        drawn.minimum_scale = axis.low
