"""A running Excel as a Host. A subclass adds what differs between Windows and macOS."""

import json
import re
import subprocess
import sys
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xlwings
from openpyxl.utils.cell import range_boundaries

from xlreg.app.request import SheetRange
from xlreg.buttons.catalog import BUTTONS
from xlreg.buttons.host import Host, HostError
from xlreg.buttons.open_sheets import NO_CELL_SELECTED
from xlreg.dates import DAYS_TO_1904, day_zero
from xlreg.excel.live.driver import ExcelDriver
from xlreg.excel.live.writer import write_sheets
from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW, Box
from xlreg.report.sheets.description import Place, Renewal, Sheet

TITLE = "xlreg"
_PAGE_MODULE = "xlreg.excel.page_process"


class Desktop(ExcelDriver, Host):
    name = "excel"
    program = "Excel"
    buttons = BUTTONS

    def start_workbook(self) -> None:
        self.book = self.app.books.add()
        # A copy's dates are the old workbook's serial numbers.
        if day_zero():
            self.count_from_1904()

    def open_workbook(self, path: Path) -> None:
        try:
            self.app.books.open(path).impl.activate()
        except ValueError:
            raise HostError(f"Close the other workbook named {path.name} first.") from None

    def selected_cells(self) -> xlwings.Range:
        book = self.book
        # A chart has no address, which pywin32 reports as a missing attribute.
        with suppress(AttributeError):
            if (selected := book.selection) is not None:
                return selected
        raise HostError(NO_CELL_SELECTED)

    def selection(self) -> list[Place]:
        selected = self.selected_cells()
        areas = _boxes(selected.address)
        if [area.shape for area in areas] == [(1, 1)]:
            areas = _boxes(selected.current_region.address)
        used = self.used(selected.sheet.name)
        return [Place(selected.sheet.name, box) for area in areas if (box := area.overlap(used))]

    def region(self, cell: Place) -> Place:
        # Excel gives no region on a protected sheet.
        with suppress(Exception):
            return Place(cell.sheet, *_boxes(self.range(cell).current_region.address))
        return cell

    def open_page(self, table: SheetRange) -> None:
        book = self.book
        origin = [self.app.pid, book.name, self.full_name(book), table.sheet, table.areas]
        # As this Python was started, so that it finds the same packages and no others.
        flags = ["-E", "-P", *["-s"] * sys.flags.no_user_site]
        command = [sys.executable, *flags, "-m", _PAGE_MODULE]
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=sys.stderr, stderr=sys.stderr
        )
        assert child.stdin
        with child.stdin as pipe:
            pipe.write(json.dumps(origin).encode())

    @abstractmethod
    def full_name(self, book: xlwings.Book) -> str:
        """With its folder or web address. xlwings' own would read settings from the workbook."""

    def number_format(self, cell: Place) -> str:
        return str(self.range(cell).number_format)

    def day_zero(self) -> int:
        # Help and Examples need no workbook.
        with suppress(HostError):
            return DAYS_TO_1904 if self.counts_from_1904() else 0
        return 0

    def sheet_names(self) -> list[str]:
        return [sheet.name for sheet in self.book.sheets]

    def write_sheets(self, sheets: Sequence[Sheet]) -> list[str]:
        return write_sheets(self, sheets)

    def renew_sheets(self, sheets: Sequence[Sheet], old: Mapping[str, Renewal]) -> list[str]:
        return write_sheets(self, sheets, old)

    def active_sheet(self) -> str:
        return str(self.book.sheets.active.name)

    def used(self, sheet: str) -> Box:
        return _boxes(self.book.sheets[sheet].used_range.address)[0]

    def entries(self, place: Place) -> list[list[str]]:
        # One cell comes as text, and on macOS one row as a flat list.
        texts = np.array(self.range(place).formula, dtype=object).reshape(place.box.shape)
        return [[str(text or "") for text in row] for row in texts.tolist()]


def _boxes(areas: str) -> list[Box]:
    """The areas of an address such as $A:$B,$D$1:$D$9."""
    bounds = map(range_boundaries, re.split("[,;]", areas))
    return [
        Box(top or 1, left or 1, bottom or LAST_ROW, right or LAST_COLUMN)
        for left, top, right, bottom in bounds
    ]
