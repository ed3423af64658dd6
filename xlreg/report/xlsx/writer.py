"""Writes a report to an .xlsx file."""

import datetime as dt
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from xlreg.app.hosts import HostName
from xlreg.dates import DAYS_TO_1904, day_zero
from xlreg.document.colours import RULE
from xlreg.formula.addresses import Box
from xlreg.formula.cells import VALUE, CellError
from xlreg.formula.tokens import calls_add_in
from xlreg.report.saving import replacing
from xlreg.report.sheets.description import (
    Content,
    Formulas,
    Printing,
    Report,
    Sheet,
    Spill,
    Style,
    Values,
    box_of,
    formulas_of,
)
from xlreg.report.sheets.panel import address, corners
from xlreg.report.xlsx.addin_link import LinkedWorkbook
from xlreg.report.xlsx.charts import add_chart
from xlreg.report.xlsx.exact_sheet import ExactSheet, Saved

# Excel 365's. It recalculates a file from an older engine, and with no add-in loses the values.
CALCULATION_ENGINE = 191029


def write_report(
    report: Report, path: Path, created: dt.datetime | None = None, host: HostName = "excel"
) -> None:
    """Replaces any file at `path` in one step, and keeps its permissions.

    A symbolic link stays, and its target is written. On failure it raises OSError and changes
    nothing. With a fixed date as `created`, the same report gives the same bytes. Its REG_
    formulas are stored so that they bind to the add-in of `host`.
    """
    try:
        with (
            replacing(path) as partial,
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        ):
            _write(report, partial, scratch, created, host)
    except FileCreateError as fault:
        raise fault.args[0] from None


def _write(
    report: Report, path: Path, scratch: str, created: dt.datetime | None, host: HostName
) -> None:
    kind = LinkedWorkbook if host == "excel" and _needs_add_in(report) else Workbook
    settings = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
    book = kind(path, settings | {"date_1904": day_zero() == DAYS_TO_1904})
    book.set_properties({"author": "xlreg", "created": created or dt.datetime.now(dt.UTC)})
    book.set_calc_mode("auto", CALCULATION_ENGINE)
    book.calc_on_load = False

    @cache
    def format_of(style: Style) -> Any:
        return book.add_format(_properties(style))

    for sheet in report.sheets:
        target = book.add_worksheet(sheet.name, ExactSheet)
        target.host = host
        _set_up(target, sheet)
        _write_cells(target, sheet, format_of)
        for each in sheet.highlights:
            rule = {"type": "formula", "criteria": each.condition, "format": format_of(each.style)}
            target.conditional_format(*corners(each.box), rule)
        for menu in sheet.dropdowns:
            rule = {"validate": "list", "source": f"={address(menu.choices)}"}
            target.data_validation(*corners(Box.sized(menu.row, menu.column)), rule)
        for frame in sheet.frames:
            add_chart(book, target, frame, report)
    book.close()


def _needs_add_in(report: Report) -> bool:
    contents = (content for sheet in report.sheets for content in sheet.contents)
    return any(calls_add_in(text) for content in contents for text in formulas_of(content))


def _set_up(target: ExactSheet, sheet: Sheet) -> None:
    target.hide_gridlines(2)
    if sheet.is_hidden:
        target.hide()
    if sheet.frozen_rows:
        target.freeze_panes(sheet.frozen_rows, 0)
    _set_printing(target, sheet.printing)
    for row, height in sheet.heights.items():
        target.set_row(row - 1, height)
    # Not by merge_range, which would write the cells out of their turn.
    target.merge += map(corners, sheet.merges)
    for column, width in sheet.widths.items():
        target.set_column(column - 1, column - 1, width)


def _set_printing(target: ExactSheet, printing: Printing) -> None:
    if not printing.is_portrait:
        target.set_landscape()
    target.set_margins(0.4, 0.4, 0.5, 0.6)
    target.fit_to_pages(1, int(printing.is_one_page))
    target.set_footer("&L{}&R{}".format(*printing.footers), {"margin": 0.3})
    target.set_h_pagebreaks([row - 1 for row in printing.breaks])
    if printing.area:
        target.print_area(*corners(printing.area))
    if printing.heading_row:
        target.repeat_rows(printing.heading_row - 1)


def _write_cells(target: ExactSheet, sheet: Sheet, format_of: Callable[[Style], Any]) -> None:
    """Writes the cells row by row, since each row leaves memory once the next begins."""
    boxes = [*map(box_of, sheet.contents), *(each.box for each in sheet.formats)]
    size = max(box.bottom for box in boxes), max(box.right for box in boxes)
    numbers: dict[Style, int] = {}
    styles = np.zeros(size, dtype=np.uint16)
    for each in sheet.formats:
        top, left, bottom, right = each.box
        styles[top - 1 : bottom, left - 1 : right] = numbers.setdefault(
            each.style, len(numbers) + 1
        )
    formats = [None, *map(format_of, numbers)]

    starting = defaultdict(list)
    for content in sheet.contents:
        starting[content.top - 1].append(content)
    reaching: list[Content] = []
    # Between two edges, all rows have the same contents and formats.
    edges = sorted({edge for box in boxes for edge in (box.top - 1, box.bottom)})
    for start, stop in pairwise(edges):
        reaching = [each for each in reaching if box_of(each).bottom > start] + starting[start]
        own = [formats[number] for number in styles[start].tolist()]
        styled = np.flatnonzero(styles[start]).tolist()
        for row in range(start, stop):
            empty = set(styled)
            for content in reaching:
                empty.difference_update(_write_row(target, content, row, own))
            for column in empty:
                target.write_blank(row, column, None, own[column])


def _write_row(target: ExactSheet, content: Content, row: int, formats: list[Any]) -> range:
    """Returns the columns written."""
    at, left = row - content.top + 1, content.left - 1
    if isinstance(content, Formulas):
        target.save(row, left, Saved(content.values[at], formats[left], content.texts[at]))
        return range(left, left + 1)
    cells, numbers = content.rows[at], {}
    for column, cell in enumerate(cells, left):
        if at == 0 and column == left and isinstance(content, Spill):
            shape = box_of(content).shape
            target.save(row, column, Saved(cell, formats[column], content.text, shape))
        elif type(cell) is float:
            numbers[column] = cell
        elif cell is None or (isinstance(content, Values) and cell == ""):
            target.write_blank(row, column, None, formats[column])
        elif isinstance(content, Values) and isinstance(cell, str):
            target.write_string(row, column, cell, formats[column])
        elif isinstance(cell, CellError) and cell.code.startswith("Err:"):
            # An .xlsx file cannot hold Calc's own errors, and Calc too saves them as this one.
            target.save(row, column, Saved(VALUE, formats[column]))
        else:
            target.save(row, column, Saved(cell, formats[column]))
    target.save_numbers(row, numbers, formats)
    return range(left, left + len(cells))


def _properties(style: Style) -> dict[str, object]:
    properties: dict[str, object] = {
        "num_format": style.number_format,
        "bold": style.bold,
        "font_size": style.size,
        "font_color": style.colour,
        "bg_color": style.fill,
        "align": style.align,
        "text_wrap": style.wrap,
        "valign": "top" if style.wrap else None,
    }
    for side in style.borders:
        properties |= {side: 1, f"{side}_color": RULE}
    return {name: value for name, value in properties.items() if value}
