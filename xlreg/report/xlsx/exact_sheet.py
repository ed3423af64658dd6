"""An XlsxWriter sheet that saves values as Excel does.

XlsxWriter rounds numbers to 16 digits, has no error value without a formula, and guesses a
result's type from its text. A check of saved results needs all three exact.
"""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

from xlreg.app.hosts import HostName
from xlreg.formula.cells import Cell, CellError
from xlreg.report.xlsx.hosts import stored_formula

_KINDS = {bool: "b", str: "str", CellError: "e"}


class Saved(NamedTuple):
    value: Cell
    format: Any
    formula: str | None = None
    # The height and width of an array formula's result.
    shape: tuple[int, int] | None = None


class ExactSheet(Worksheet):  # type: ignore[misc]
    host: HostName = "excel"
    fh: Any
    # By column, for the numbers of the row that is not yet written out.
    _number_formats: Sequence[Any] = ()

    def save(self, row: int, column: int, cell: Saved) -> None:
        """Rows and columns count from 0. Text is saved as a formula's result."""
        # For its bookkeeping: the sheet's extent, and writing out the row before.
        self._write_number(row, column, 0)
        self.table[row][column] = cell
        if cell.shape:
            self.has_dynamic_arrays = True

    def save_numbers(self, row: int, numbers: dict[int, float], formats: Sequence[Any]) -> None:
        """Saves a row's plain numbers at once. `formats` has those of the whole row."""
        if numbers:
            self._write_number(row, min(numbers), 0)
            self._check_dimensions(row, max(numbers))
            self.table[row].update(numbers)
            self._number_formats = formats

    def _write_single_row(self, current_row_num: int = 0) -> None:
        # A write to the file takes as long as spelling a number, so each row is one write.
        file, self.fh = self.fh, io.StringIO()
        super()._write_single_row(current_row_num)
        file.write(self.fh.getvalue())
        self.fh = file

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if type(cell) is float:
            self.fh.write(f"{_opening(row, col, self._number_formats[col])}><v>{cell!r}</v></c>")
        elif isinstance(cell, Saved):
            self._write_saved(row, col, cell)
        else:
            super()._write_cell(row, col, cell)

    def _write_saved(self, row: int, col: int, cell: Saved) -> None:
        value, start = cell.value, _opening(row, col, cell.format)
        self.fh.write(f'{start} t="{_KINDS.get(type(value), "n")}"')
        self.fh.write(' cm="1">' if cell.shape else ">")
        formula = stored_formula(cell.formula or "", self.host).removeprefix("=")
        if formula and cell.shape:
            spill = xl_range(row, col, row + cell.shape[0] - 1, col + cell.shape[1] - 1)
            self._write_cell_array_formula(formula, spill)
        elif formula:
            self._xml_data_element("f", formula)
        if isinstance(value, int | float):
            self.fh.write(f"<v>{int(value) if isinstance(value, bool) else value}</v>")
        else:
            text = str(value)
            self._xml_data_element("v", text, [("xml:space", "preserve")] * (text != text.strip()))
        self._xml_end_tag("c")


def _opening(row: int, column: int, format: Any) -> str:
    """A cell's start tag, as far as its address and its format."""
    name = xl_rowcol_to_cell_fast(row, column)
    return f'<c r="{name}" s="{format._get_xf_index()}"' if format else f'<c r="{name}"'
