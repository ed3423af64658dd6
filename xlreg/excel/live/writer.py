"""Writes a described report into the open workbook, on new sheets or in place of an old one."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import xlwings

from xlreg.buttons.failures import log_failure
from xlreg.buttons.host import HostError
from xlreg.buttons.open_sheets import NO_NEW_SHEET, as_typed, lack_remarks, protected_sheet
from xlreg.excel.live.charts import add_chart
from xlreg.excel.live.driver import ExcelDriver, cells, succeeds
from xlreg.excel.live.formats import Formatter
from xlreg.formula.addresses import Box
from xlreg.formula.cells import CellError
from xlreg.report.sheets.description import (
    Content,
    Formulas,
    Renewal,
    Sheet,
    Spill,
    Values,
    box_of,
    chart_names,
    formulas_of,
)

# FormulaArray takes 255 characters, counted in R1C1 style, where references are longer.
LONGEST_ARRAY_FORMULA = 180


def write_sheets(
    driver: ExcelDriver, sheets: Sequence[Sheet], old: Mapping[str, Renewal] | None = None
) -> list[str]:
    """Writes those named in `old` in place, adds the others at the end, and shows the first.

    If any cell fails, all is put back. Returns a sentence for each sheet that has all its cells
    but lacks a chart or a format.
    """
    # Asked for first, since Excel has no calculation mode without a workbook.
    book, old, remarks = driver.book, old or {}, []
    # While the page was open, the user may have turned to another workbook.
    book.impl.activate()
    with driver.busy(), ExitStack() as undoing:
        # All come first, or Excel would ask for a file in place of a sheet that is absent.
        for sheet in (each for each in sheets if each.name not in old):
            added = _add_sheet(book)
            undoing.callback(added.delete)
            added.name = sheet.name
        targets = [(book.sheets[sheet.name], sheet) for sheet in sheets]
        for target, sheet in targets:
            if renewal := old.get(sheet.name):
                _empty(driver, target, renewal, undoing)
            undoing.callback(_clear, target, sheet.contents)
            _write_cells(driver, target, sheet.contents)
        undoing.pop_all()
    if any(formulas_of(content) for sheet in sheets for content in sheet.contents):
        # Even where calculation is manual. One sheet at a time would use the others' stale cells.
        driver.app.calculate()
    with driver.busy():
        for target, sheet in targets:
            refused = _decorate(driver, target, sheet, old.get(sheet.name))
            remarks += lack_remarks(sheet.name, refused)
        _show(targets[0][0])
        for target in (target for target, sheet in targets if sheet.is_hidden):
            succeeds(setattr, target, "visible", False)
    return remarks


def _empty(driver: ExcelDriver, target: xlwings.Sheet, old: Renewal, undoing: ExitStack) -> None:
    """Empties the old report's cells, and leaves `undoing` the means to fill them again."""
    if driver.is_protected(target):
        raise HostError(protected_sheet(target.name))
    for box in old.merges:
        cells(target, box).unmerge()
        undoing.callback(cells(target, box).merge)
    for content in old.contents:
        own = cells(target, box_of(content))
        own.clear_contents()
        undoing.callback(_write_cells, driver, target, [content])
        # In a cell that is formatted as text, a formula would be taken for text.
        if own.shape == (1, 1) and own.number_format == "@":
            own.clear_formats()


def _clear(target: xlwings.Sheet, contents: Sequence[Content]) -> None:
    for content in contents:
        cells(target, box_of(content)).clear_contents()


def _show(target: xlwings.Sheet) -> None:
    # Excel activates no hidden sheet. Sheet.activate would look through every other Excel too.
    if target.visible not in (True, -1):
        target.visible = True
    target.impl.activate()


def _add_sheet(book: xlwings.Book) -> xlwings.Sheet:
    """Adds a sheet last, since one between others would join a sum such as SUM(Jan:Dec!A1)."""
    # Windows gives -1 for a visible sheet, and 2 for one that is very hidden.
    *_, last = (sheet for sheet in book.sheets if sheet.visible in (True, -1))
    try:
        return book.sheets.add(after=last)
    except Exception as fault:
        log_failure(fault)
        raise HostError(NO_NEW_SHEET) from fault


def _write_cells(driver: ExcelDriver, target: xlwings.Sheet, contents: Sequence[Content]) -> None:
    spills = has_spills(target)
    for content in contents:
        box = cells(target, box_of(content))
        if isinstance(content, Values):
            rows = [list(map(as_typed, row)) for row in content.rows]
            if any(isinstance(cell, CellError) for row in content.rows for cell in row):
                # Only here does Excel promise to read an error's name in English.
                box.formula = rows
            else:
                box.value = rows
        elif isinstance(content, Formulas):
            box.formula = [[text] for text in content.texts]
        elif spills:
            cells(target, Box.sized(content.top, content.left)).formula2 = content.text
        else:
            driver.set_array_formula(box, _short_enough(driver, target, content))


def has_spills(target: xlwings.Sheet) -> bool:
    """Tried by reading, because xlwings can retry for ever to write a property that is absent."""
    try:
        return target.range("A1").formula2 is not None
    except Exception:
        return False


def _short_enough(driver: ExcelDriver, target: xlwings.Sheet, spill: Spill) -> str:
    """A name may stand for a formula of any length, and is calculated as an array.

    But INDEX(range, array) may give one value there, so reports keep such formulas short.
    """
    if len(spill.text) <= LONGEST_ARRAY_FORMULA:
        return spill.text
    # A name of its own, so that an old formula can be put back.
    name = f"formula_{zlib.crc32(spill.text.encode())}"
    driver.add_name(target, name, spill.text)
    return f"={name}"


def _decorate(
    driver: ExcelDriver, target: xlwings.Sheet, sheet: Sheet, old: Renewal | None
) -> Iterator[str]:
    """Yields what Excel refused. Its versions differ most here, and the numbers do not suffer."""
    if sheet.is_hidden:
        return
    formatter = Formatter(driver, target, sheet)
    steps = [formatter.lay_out, formatter.style, formatter.highlight, formatter.add_dropdowns]
    steps = [partial(_show, target), *([partial(formatter.clear, old)] if old else []), *steps]
    for step in (*steps, formatter.freeze):
        if not succeeds(step):
            yield "all its formatting"
    succeeds(formatter.set_up_page)
    names = chart_names(sheet)
    if old and not succeeds(_delete_charts, target, old.charts, names):
        yield "all its charts up to date"
    for frame, name in zip(sheet.frames, names, strict=True):
        if not succeeds(add_chart, driver, target, frame, name):
            yield "all its charts"


def _delete_charts(target: xlwings.Sheet, old: list[str], new: list[str]) -> None:
    """Deletes those that xlreg drew, and renames any copy that would later pass for one."""
    charts = list(target.charts)
    names = [chart.name for chart in charts]
    # From the last, since macOS finds a chart by its position.
    for at, name in reversed(list(enumerate(names))):
        if name in old and name not in names[:at]:
            charts[at].delete()
        elif name in old or name in new:
            charts[at].name = f"Copy {at} of {name}"
