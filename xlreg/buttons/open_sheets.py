"""What the hosts share to write a described sheet in an open workbook."""

from collections.abc import Iterable, Sequence

from xlreg.formula.cells import Cell, CellError
from xlreg.report.sheets.description import Format

NO_NEW_SHEET = (
    "Excel would not add a sheet to this workbook. If it is protected, turn off Review > "
    "Protect Workbook, or copy the table to a new workbook."
)
NO_CELL_SELECTED = "Select a cell first. A chart or a shape is selected."
NOT_ENTERED = (
    "Excel would not enter {} again. Unprotect any protected sheet and try again, or enter those "
    "formulas yourself."
)


def as_typed(cell: Cell) -> Cell:
    """Without the apostrophe, Excel would take =1+1 for a formula and 1-2 for a date."""
    if isinstance(cell, CellError):
        return cell.code
    return f"'{cell}" if isinstance(cell, str) and cell else cell


def chart_text(text: str) -> str:
    """Excel takes a title that starts with = for a link. A word joiner does not show."""
    return f"\u2060{text}" if text.startswith("=") else text


def without_overlaps(formats: Sequence[Format]) -> list[Format]:
    """A later format replaces an earlier one whole, where Excel would blend the two."""
    kept: list[Format] = []
    for later in formats:
        kept = [Format(box, each.style) for each in kept for box in each.box.outside(later.box)]
        kept.append(later)
    return kept


def lack_remarks(sheet: str, refused: Iterable[str]) -> list[str]:
    """A sentence on what Excel refused of a sheet, such as "all its charts", if it refused any."""
    lacking = " and ".join(dict.fromkeys(refused))
    return [f"The sheet {sheet} has all its numbers, but not {lacking}."] if lacking else []


def protected_sheet(name: str) -> str:
    return f"The sheet {name} is protected. Turn off Review > Protect Sheet, and try again."
