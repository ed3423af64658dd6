"""What the buttons need of a running spreadsheet program."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from xlreg.app.hosts import HostName
from xlreg.app.request import SheetRange
from xlreg.buttons.catalog import Button
from xlreg.formula.addresses import Box
from xlreg.formula.cells import Cell, Grid
from xlreg.functions.function import FunctionCall
from xlreg.report.sheets.description import Place, Renewal, Report, Sheet


class HostError(Exception):
    """A button cannot do its work. The message says what to do."""


class Hidden(NamedTuple):
    """Rows and columns, by their numbers on the sheet. Filtered rows count as hidden."""

    rows: frozenset[int]
    columns: frozenset[int]


class Host(Protocol):
    name: HostName
    # What messages call it.
    program: str
    buttons: Sequence[Button]
    # Whether REG_ formulas calculate here. Where they do not, the next three raise HostError.
    has_formulas: bool
    # The most letters that one dialog of `ask` shows.
    longest_question: int = 1000

    def active_cell(self) -> tuple[str, Cell]:
        """The formula that fills the active cell, or empty text, and the cell's value."""

    def recalculate_active_formula(self) -> list[FunctionCall]:
        """The REG_ calls that the formula makes, inner ones first."""

    def fix_links(self) -> int:
        """Points formulas at this copy of xlreg, and returns how many links or formulas changed."""

    def tell(self, message: str) -> None: ...

    def ask(self, question: str, default: str) -> str | None:
        """The user's answer, or None on Cancel. Of a long question, the last paragraph is short."""

    def selection(self) -> list[Place]:
        """The used part of each selected area. One cell stands for the block around it."""

    def region(self, cell: Place) -> Place:
        """The block around the cell, as far as blank rows and columns."""

    def open_page(self, table: SheetRange) -> None:
        """Starts a process that serves the page on the table, and does not wait for it."""

    def read(self, place: Place) -> Grid:
        """The cells as a formula sees them."""

    def hidden(self, place: Place) -> Hidden:
        """Those of the place's rows and columns that are hidden."""

    def number_format(self, cell: Place) -> str: ...

    def day_zero(self) -> int:
        """The day that the workbook's dates count from, for `dates.counting_from`."""

    def sheet_names(self) -> list[str]: ...

    def drawable(self, report: Report, is_live: bool) -> Report:
        """The report with a stand-in, and its cells, for what this host's charts cannot show."""
        return report

    def write_sheets(self, sheets: Sequence[Sheet]) -> list[str]:
        """Adds them all or none, and returns a sentence for each that lacks a chart or format."""

    def renew_sheets(self, sheets: Sequence[Sheet], old: Mapping[str, Renewal]) -> list[str]:
        """As `write_sheets`, but those named in `old` are written in place, all or none."""

    def active_sheet(self) -> str: ...

    def used(self, sheet: str) -> Box:
        """A range around all the sheet's filled cells."""

    def entries(self, place: Place) -> list[list[str]]:
        """What was entered in each cell. A formula is in English, and starts with = or {=."""

    def formula_area(self, cell: Place) -> Box:
        """The cells that this cell's formula fills."""

    def start_workbook(self) -> None:
        """Makes a new workbook the one that is written to."""

    def open_workbook(self, path: Path) -> None: ...


def free_sheet_name(host: Host, stem: str) -> str:
    taken = {name.casefold() for name in host.sheet_names()}
    names = (stem, *(f"{stem} {number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name.casefold() not in taken)
