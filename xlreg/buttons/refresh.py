"""Refresh and Copy as values, which make a report again from its table as that now stands."""

import re
from dataclasses import replace
from functools import cache, reduce
from typing import NamedTuple

from xlreg.app.request import SheetRange
from xlreg.app.running import run
from xlreg.buttons import saved_report
from xlreg.buttons.footprint import Checksum, Footprint
from xlreg.buttons.host import Host, HostError, free_sheet_name
from xlreg.buttons.renewing import SheetNow, WouldLoseWork
from xlreg.buttons.report_sheets import (
    WATCHED_ROWS,
    has_entries,
    lay_out,
    lines_of,
    recipe_of,
    sheet_name,
    unwritten_notes,
    with_row_predictions,
    write_new,
)
from xlreg.buttons.saved_report import Recipe, SavedReport, cells_after
from xlreg.buttons.selected import HostWorkbook, block_around
from xlreg.data.tables.table import TableError
from xlreg.document.result import FitResult
from xlreg.formula.addresses import Box
from xlreg.messages.notes import Refusal
from xlreg.messages.wording import counted, listed
from xlreg.report.building import report_of
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place, Sheet
from xlreg.report.sheets.panel import Pages

_NO_REPORT = (
    "Go to a sheet of the report first. If this is one, it has no saved request, as it came from a "
    "file or an earlier version of xlreg. Then select the table and make the report again, with "
    "Analyse or a button that fits."
)
_AGAIN = "Select the table, and make the report again."
# A user's formula may refer to a figure of these by its position.
_WITH_FIGURES = ("Report", "Summary", "Groups", "Coefficients", "Calculator", "New rows")


class Refit(NamedTuple):
    recipe: Recipe
    result: FitResult
    # What could not be done as before.
    remarks: list[str]

    @property
    def origin(self) -> str:
        table = self.recipe.table
        return f"{', '.join(area.name for area in table.areas)} of the sheet {table.sheet}"


def refresh(host: Host) -> list[str]:
    saved = active_report(host)
    if saved.recipe.live and not host.has_formulas:
        raise HostError("This report's formulas do not calculate here. Press Copy as values.")
    refit = _refitted(host, saved)
    try:
        remarks = _write_in_place(host, saved, refit)
    except WouldLoseWork as work:
        remarks = write_new(host, refit.recipe, refit.result)
        said = f"{work} So that report stays as it is, and this is a new one from {refit.origin}."
        return [said, *refit.remarks, *remarks]
    return [f"Refreshed the report from {refit.origin}.", *refit.remarks, *remarks]


def copy_as_values(host: Host) -> list[str]:
    refit = _refitted(host, active_report(host))
    result, notes = with_row_predictions(refit.recipe, refit.result)
    sheets = report_of(result, notes=notes).sheets
    host.start_workbook()
    said = (
        f"This new workbook has the report as values, from {refit.origin}, and needs no add-in. "
        "It has nothing that you added to the report. Save it to pass it on."
    )
    return [said, *refit.remarks, *unwritten_notes(result), *host.write_sheets(sheets)]


def active_report(host: Host) -> SavedReport:
    """The report that the active sheet is a part of, or else the only one that is made from it."""
    active = host.active_sheet()
    names = [name for name, sheets in saved_report.saving_sheets(host) if active in sheets]
    reports = [saved_report.read_saved(host, name) for name in names]
    reports = [each for each in reports if active in each.sheets.values()] or reports
    if len(reports) > 1:
        raise HostError("Several reports are made from this sheet. Go to the one that you mean.")
    if not reports:
        raise HostError(_NO_REPORT)
    return reports[0]


def _refitted(host: Host, saved: SavedReport) -> Refit:
    old, workbook = saved.recipe, HostWorkbook(host)
    table = _table_now(host, saved)
    left_out = _left_out_now(workbook, table, old)
    request = replace(old.request, table=table, left_out=left_out)
    try:
        result = run(request, workbook)
    except (Refusal, TableError) as fault:
        raise HostError(f"{fault}\n\nThe report stays as it was.") from None
    remarks = []
    if lost := len(old.left_out) - len(left_out):
        remarks.append(
            f"The report left out {counted(lost, 'row')} that the table no longer has. A row "
            "that you have edited is now fitted."
        )
    if old.had_score:
        remarks.append("The score on a second file is left off. To score again, use Analyse.")
    beyond = cells_after(table.box, old.along_rows, WATCHED_ROWS)
    if has_entries(host, Place(table.sheet, beyond)):
        remarks.append(
            "The cells after that range are not fitted. If they are more of the table, select all "
            "of it and make a new report."
        )
    return Refit(recipe_of(host, request, result, old.live, old.ranked), result, remarks)


def _table_now(host: Host, saved: SavedReport) -> SheetRange:
    """The table where it lies now, with the rows that were added at its end."""
    old, areas = saved.recipe, [each for each in saved.areas if each]
    if len(areas) < len(saved.areas) or len({each.sheet for each in areas}) != 1:
        raise HostError(f"The table that this report was made from has been deleted. {_AGAIN}")
    table = SheetRange(areas[0].sheet, tuple(each.box for each in areas))
    _refuse_moved_letters(old, table)
    ends = [table.box, *([block_around(host, table)] if old.can_grow else [])]
    if saved.after and saved.after.sheet == table.sheet:
        # Rows that were inserted just above those that followed the table.
        top, left, *_ = saved.after.box
        ends.append(Box.sized(top - 1, left - 1))
    end = reduce(Box.span, ends)
    if old.along_rows:
        *others, last = sorted(table.areas)
        return replace(table, areas=(*others, last._replace(right=end.right)))
    return replace(table, areas=tuple(each._replace(bottom=end.bottom) for each in table.areas))


def _refuse_moved_letters(old: Recipe, table: SheetRange) -> None:
    """A column that was named by its letter may be another one now."""
    request, sides = old.request, slice(0 if old.along_rows else 1, None, 2)
    columns = request.y, *request.more_y, *request.x, request.weights or "", *request.ids
    names = " ".join([*columns, request.options])
    has_moved = [each[sides] for each in table.areas] != [each[sides] for each in old.table.areas]
    if has_moved and re.search(r"(?i)\b(?:column [A-Z]{1,3}|row \d+)\b", names):
        raise HostError(f"The report names columns by their places, and they have moved. {_AGAIN}")


def _left_out_now(workbook: HostWorkbook, table: SheetRange, old: Recipe) -> tuple[int, ...]:
    """The rows that hold what those left out did. Of rows that are alike, it takes the nearest."""
    lines = lines_of(workbook, table, old.along_rows) if old.left_out else {}
    free, found = {row: Checksum.of(cells) for row, cells in lines.items()}, []
    for before, checksum in zip(old.request.left_out, old.left_out, strict=False):
        if alike := [(abs(row - before), row) for row in free if free[row].matches(checksum)]:
            found.append(min(alike)[1])
            del free[found[-1]]
    return tuple(found)


def _write_in_place(host: Host, saved: SavedReport, refit: Refit) -> list[str]:
    @cache
    def name_of(part: str) -> str:
        part = "Report" if part == "Comparison" else part
        return saved.sheets.get(part) or free_sheet_name(host, sheet_name(saved.stem, part))

    parts = lay_out(host, refit.recipe, refit.result, name_of)
    for part, name in saved.sheets.items():
        if part not in parts and part != saved_report.PART:
            parts[part] = _emptied(name)
    record = saved_report.saved_sheet(name_of(saved_report.PART), refit.recipe, saved.stem, parts)
    sheets, renewals, moved = [], {}, []
    for part, sheet in (*parts.items(), (saved_report.PART, record)):
        if part in saved.sheets:
            old = saved.footprints[part]
            if part in _WITH_FIGURES and _boxes(old) != _boxes(Footprint.of(sheet)):
                moved.append(sheet.name)
            sheet, renewals[sheet.name] = SheetNow(host, sheet.name, old).renewal(sheet)
        sheets.append(sheet)
    caution = f"Figures may have moved on {listed(moved)}. Check any formula of yours on them."
    remarks = [*unwritten_notes(refit.result), *([caution] if moved else [])]
    return [*remarks, *host.renew_sheets(sheets, renewals)]


def _emptied(name: str) -> Sheet:
    """A sheet that the report no longer needs. To delete it could break a formula."""
    panel = Pages(is_live=False).open(name)
    panel.lines(1, ["The report no longer needs this sheet. You may delete it."], styles.NOTE)
    return panel.sheet


def _boxes(footprint: Footprint) -> list[Box]:
    return [each.box for each in footprint.blocks]
