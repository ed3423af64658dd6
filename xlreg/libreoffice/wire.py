"""Cells as they cross between the extension and the worker."""

from collections.abc import Sequence
from typing import Any

from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW
from xlreg.formula.cells import VALUE, Cell, CellError, Grid
from xlreg.functions.areas import Area, restore_arguments
from xlreg.functions.function import Argument

ERROR_CODES = {
    "#NUM!": 503,
    "#VALUE!": 519,
    "#NULL!": 521,
    "#REF!": 524,
    "#NAME?": 525,
    "#DIV/0!": 532,
    "#N/A": 32767,
}
_ERRORS = {number: CellError(code) for code, number in ERROR_CODES.items()}
# Calc does not say where a range starts. One this near to a sheet's size runs to its edge.
_SHORT_OF_THE_EDGE = 1000


def read_arguments(arguments: Sequence[Argument], values: Sequence[Any]) -> list[object]:
    """What Calc passed, as the catalog's functions take it."""
    areas = {at: [_area(**value)] for at, value in enumerate(values) if isinstance(value, dict)}
    ranges = restore_arguments(arguments, areas)
    return [ranges.get(at, value) for at, value in enumerate(values)]


def _area(rows: list[list[Any]], height: int) -> Area:
    width = len(rows[0])
    at_edges = height > LAST_ROW - _SHORT_OF_THE_EDGE, width > LAST_COLUMN - _SHORT_OF_THE_EDGE
    return Area(read_rows(rows), height, width, *at_edges)


def read_rows(rows: list[list[Any]]) -> Grid:
    """Calc gives a blank as empty text."""
    return [[cell if type(cell) is float else _read(cell) for cell in row] for row in rows]


def _read(cell: Any) -> Cell:
    if isinstance(cell, list):
        return _ERRORS.get(cell[0], VALUE)
    return None if cell == "" else cell


def sent_rows(rows: Grid) -> list[list[object]]:
    """An error is a list of its code. Calc has no TRUE and FALSE but 1 and 0."""
    return [[cell if type(cell) is float else _sent(cell) for cell in row] for row in rows]


def _sent(cell: Cell) -> object:
    if isinstance(cell, CellError):
        return [ERROR_CODES.get(cell.code, ERROR_CODES[VALUE.code])]
    return float(cell) if isinstance(cell, int | float) else cell or ""
