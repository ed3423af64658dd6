"""A table of an open workbook as it was when it was read, so that the page need not ask again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from xlreg.app.request import SheetRange
from xlreg.data.tables.page import Page
from xlreg.data.tables.table import NoTable
from xlreg.dates import Date, Time
from xlreg.formula.addresses import Box


@dataclass(frozen=True)
class SheetCopy:
    """An OpenWorkbook, for the selected cells and any part of them."""

    selected: SheetRange
    whole: Page
    # The format of each column's first date or time, by the column's number.
    date_formats: Mapping[int, str]
    # Whether REG_ formulas calculate in the workbook.
    has_formulas: bool
    _parts: LRUCache[Box, Page] = field(default_factory=lambda: LRUCache(2), compare=False)

    def within(self, box: Box | None) -> SheetRange:
        """The selected cells that lie in the box."""
        areas = [part for each in self.selected.areas if (part := each.overlap(box or each))]
        if not areas:
            raise NoTable("That range is outside the selection. Select it, and press Analyse.")
        return SheetRange(self.selected.sheet, tuple(areas))

    def page(self, cells: SheetRange) -> Page:
        if cells == self.selected:
            return self.whole
        if (box := cells.box) not in self._parts:
            # As the workbook itself would give it, so that Refresh finds the same table.
            self._parts[box] = replace(self.whole.within(box), is_one_table=False)
        return self._parts[box]

    def number_format(self, sheet: str, cell: Box) -> str:
        top, left = self.whole.corner
        is_dated = isinstance(self.whole.grid[cell.top - top][cell.left - left], Date | Time)
        return self.date_formats[cell.left] if is_dated else "General"
