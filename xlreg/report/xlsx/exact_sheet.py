"""An XlsxWriter sheet that saves values as Excel does.

XlsxWriter rounds numbers to 16 digits, has no error value without a formula, and guesses a
result's type from its text. A check of saved results needs all three exact.
"""

from typing import Any, NamedTuple

from xlsxwriter.utility import xl_range, xl_rowcol_to_cell_fast
from xlsxwriter.worksheet import Worksheet

from xlreg.app.hosts import HostName
from xlreg.formula.cells import Cell, CellError
from xlreg.report.xlsx.hosts import stored_formula


class Saved(NamedTuple):
    value: Cell
    format: Any
    formula: str | None = None
    # The height and width of an array formula's result.
    shape: tuple[int, int] | None = None


class ExactSheet(Worksheet):  # type: ignore[misc]
    host: HostName = "excel"

    def save(self, row: int, column: int, cell: Saved) -> None:
        """Rows and columns count from 0. Text is saved as a formula's result."""
        # For its bookkeeping: the sheet's extent, and writing out the row before.
        self._write_number(row, column, 0)
        self.table[row][column] = cell
        if cell.shape:
            self.has_dynamic_arrays = True

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if not isinstance(cell, Saved):
            super()._write_cell(row, col, cell)
            return
        start = f'<c r="{xl_rowcol_to_cell_fast(row, col)}"'
        if cell.format:
            start += f' s="{cell.format._get_xf_index()}"'
        value = cell.value
        if type(value) is float and not cell.formula:
            self.fh.write(f"{start}><v>{value!r}</v></c>")
            return
        kind = {bool: "b", str: "str", CellError: "e"}.get(type(value), "n")
        self.fh.write(f'{start} t="{kind}"' + (' cm="1">' if cell.shape else ">"))
        formula = stored_formula(cell.formula or "", self.host).removeprefix("=")
        if formula and cell.shape:
            spill = xl_range(row, col, row + cell.shape[0] - 1, col + cell.shape[1] - 1)
            self._write_cell_array_formula(formula, spill)
        elif formula:
            self._xml_data_element("f", formula)
        text = str(int(value) if isinstance(value, bool) else value)
        self._xml_data_element("v", text, [("xml:space", "preserve")] * (text != text.strip()))
        self._xml_end_tag("c")
