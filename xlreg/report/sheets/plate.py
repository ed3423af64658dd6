"""A plate's report on sheets: the samples, the curve and its checks, and the plate itself."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace

from xlreg.document.cells import literal
from xlreg.document.plate import PlateResult
from xlreg.formula.addresses import Box
from xlreg.formula.cells import NA, Grid
from xlreg.messages.wording import lines
from xlreg.report.sheets import styles
from xlreg.report.sheets.chart_sheet import ChartSheet
from xlreg.report.sheets.description import Printing, Report, Style
from xlreg.report.sheets.new_rows import REMARK
from xlreg.report.sheets.panel import Pages, Panel, chart_rows
from xlreg.report.sheets.summary import add_summary

GAPS = (
    "An amount needs a well inside the standards, and a CV needs two. A bound is absent where the "
    "curve's band never reaches the reading."
)
# The samples' columns in characters, which are so many pixels and hold so many letters of prose.
_WIDTHS, _PIXELS, _LETTERS = (19, 10, 14, 16, 12, 12, 8, 29), 850, 124
_CHART_HEIGHT = 340
_PERCENT = "0.0"


def sample_formats(rows: Grid) -> list[str | None]:
    """A number format for each column of REG_PLATE. An amount shares one with its bounds."""
    readings, amounts = (styles.figures_format(row[at] for row in rows) for at in (2, 3))
    return [None, None, readings, *[amounts] * 3, _PERCENT, None]


def standard_formats(rows: Grid) -> list[str | None]:
    amounts, readings = (styles.figures_format(row[at] for row in rows) for at in (0, 2))
    return [amounts, None, readings, amounts or "#,##0.00", _PERCENT, _PERCENT]


def plate_report(result: PlateResult, sheet_name: Callable[[str], str] = str) -> Report:
    """The report, of values. Raises Refusal."""
    pages = Pages(is_live=False, sheet_name=sheet_name)
    front, summary, plate = map(pages.open, ("Report", "Summary", "Plate"))
    (curve, *checks), chart_data = result.charts()
    ChartSheet(pages.open("Chart data")).add_all(chart_data)
    standards, others = result.tables()
    add_summary(summary, result.of_standards, others, checks)
    _add_grids(plate, result)

    front.widths(1, _WIDTHS)
    front.title(result.title, result.opening)
    row = _add_sentences(front, 3, list(map(result.say, result.findings)), styles.FINDING) + 1
    front.charts(row, 1, [curve], _PIXELS, _CHART_HEIGHT)
    row += chart_rows(_CHART_HEIGHT)
    row = _add_table(front, row, standards.rows, standard_formats(standards.rows))
    samples, notes = result.samples, [result.origin, *map(result.say, result.notes)]
    # A few samples share the page of their curve.
    is_short = row + len(samples) + len(notes) < 70
    front.sheet.printing = Printing(is_portrait=True, is_one_page=is_short)
    if not is_short:
        front.start_page(row)
        front.sheet.printing.heading_row = row
    if samples[1:]:
        top, row = row, _add_table(front, row, samples, sample_formats(samples))
        front.style(
            front.place(top + 1, len(_WIDTHS), len(samples) - 1), replace(REMARK, wrap=True)
        )
        heading = replace(styles.LABEL_HEADING, number_format=styles.INDENTED)
        front.style(front.place(top, len(_WIDTHS)), heading)
    gaps = [GAPS] if any(NA in each for each in samples) else []
    row = _add_sentences(front, row, [*gaps, *notes], styles.NOTE)
    front.print_to(row - 1, len(_WIDTHS))
    return Report(tuple(panel.sheet for panel in pages.panels))


def plate_formula(shape: tuple[int, int], options: str) -> str:
    """REG_PLATE on the three grids of the report's sheet Plate."""
    ranges = [f"Plate!{_wells(shape, at).name}" for at in range(3)]
    return f"=REG_PLATE({','.join([*ranges, *([literal(options)] if options else [])])})"


def _wells(shape: tuple[int, int], at: int) -> Box:
    """Where a grid's wells lie, under its title and inside its borders."""
    return Box.sized(3 + at * (shape[0] + 3), 2, *shape)


def _add_grids(panel: Panel, result: PlateResult) -> None:
    for at, (title, rows) in enumerate(result.grids.items()):
        height, width = len(rows), len(rows[0])
        top = _wells((height, width), at).top - 1
        panel.lines(top - 1, [title], styles.SUBTITLE)
        place = panel.values(
            top, 1, result.bordered(title), Style(align="right", borders=("bottom",))
        )
        panel.style(panel.place(top, 1, 1, width + 1), styles.COLUMN_HEADING)
        panel.style(place.column(0), styles.HEADING)
    names = [cell for row in result.grids["Layout"] for cell in row]
    panel.widths(1, [4, *[styles.text_width(names, 9, 16)] * width])
    panel.sheet.printing.is_one_page = True


def _add_sentences(panel: Panel, row: int, sentences: Sequence[str], style: Style) -> int:
    """Adds each across the page, and returns the next row."""
    for text in (line for each in sentences for line in lines(each)):
        panel.lines(row, [text])
        panel.paragraph(row, len(_WIDTHS), len(textwrap.wrap(text, _LETTERS)), style)
        row += 1
    return row


def _add_table(panel: Panel, top: int, rows: Grid, formats: Sequence[str | None]) -> int:
    """Adds a table under its headings, and returns the row after a gap."""
    place = panel.values(top, 1, rows)
    for at, pattern in enumerate(formats):
        panel.style(place.column(at), Style(pattern, align="right" if at else "left", wrap=not at))
        panel.style(place.cell(0, at), styles.COLUMN_HEADING if at else styles.LABEL_HEADING)
    panel.fade_gaps(place)
    return top + len(rows) + 1
