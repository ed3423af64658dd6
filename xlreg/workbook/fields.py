"""The fields of a text file as cells. The whole file settles whether 1,234 is about 1 or 1000."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from xlreg import dates
from xlreg.data.cells.quantities import (
    MARKS,
    ORDERS,
    Habits,
    habits_of,
    note_on_short_dates,
    read_quantities,
)
from xlreg.formula.addresses import cell_name
from xlreg.formula.cells import ERROR_CODES, Cell, CellError, quoted
from xlreg.workbook.container import SAVE_AS
from xlreg.workbook.errors import UnreadableFile

# Separates the fields of a column that is held as one string. No text file has it.
FIELD_END = "\0"

# What the cells are for: a sheet as Excel would show it, a fit, or a fit's new rows.
Use = Literal["sheet", "fit", "new rows"]

_CONSTANTS: dict[str, Cell] = {"": None, "TRUE": True, "FALSE": False}
_CONSTANTS |= {code: CellError(code) for code in (*ERROR_CODES, "#SPILL!", "#CALC!")}
# Calc has errors that Excel lacks, and saves them by number.
_CONSTANTS |= {f"ERR:{number}": CellError(f"Err:{number}") for number in range(500, 600)}
# Digits are alike in what they show of the decimal mark, so a million numbers have few shapes.
_SHAPE = str.maketrans("23456789", "11111111")
_LONG_RUN = re.compile(r"[01]{4,}")
_DAY_AND_MONTH = re.compile(r"(?<![^\0])\d\d?[-/.]\d\d?[-/.]\d{2,4}")
_HAS_MARK = re.compile(r"[.,][01]")
# With 1 for every digit, a date or a time is still one, and a column has few shapes.
_ONES = str.maketrans("023456789", "111111111")
# Ids such as 007, or too long for a number; and dates whose year or century the known rows settle.
_ID = r"0\d+|\d{16,}"
_FOR_THE_FIT = re.compile(
    rf"{_ID}|{dates.MONTH_AND_NUMBER.pattern}|\w+[-/. ]+\w+[-/., ]+[3-9]\d", re.IGNORECASE
)
# As programs write a field that Excel must not convert.
_GUARDED = re.compile(r'(?<![^\0])="([^"\0]*)"(?![^\0])')
# By decimal mark, the fields that need a second look. Nearly every field is a bare numeral.
_NOT_BARE = {
    mark: re.compile(rf"\0(?!(?!(?:{_ID})(?:\0|\Z))-?\d{{1,99}}{rest}(?:\0|\Z))([^\0]*)", re.ASCII)
    for mark, rest in (
        (".", r"(?:\.\d+)?(?:[eE][-+]?\d\d?)?"),
        (",", r"(?:,\d+)?(?:[eE][-+]?\d\d?)?"),
        (None, ""),
    )
}


def typed_columns(
    columns: list[str], delimiter: str, *given: Habits, use: Use = "sheet"
) -> tuple[Iterator[list[Cell]], Habits]:
    """Each column's cells, and the file's habits. Those `given` count if the file shows none."""
    columns = [_GUARDED.sub(r"\1", each) if '="' in each else each for each in columns]
    shown = [_habits(column) for column in columns]
    in_file = frozenset[str]().union(*shown)
    known = next(filter(None, (MARKS & each for each in given)), None)
    marks = (in_file & MARKS) or known or frozenset[str]()
    if delimiter == "," and not known:
        marks |= {"."}
    # Excel separates with semicolons where the comma is the decimal mark, but so do others.
    by_habit = frozenset("," if delimiter == ";" and not marks else "")
    orders = next(filter(None, (ORDERS & each for each in (in_file, *given))), frozenset[str]())

    def typed(at: int) -> list[Cell]:
        own = (shown[at] & MARKS) or marks or by_habit
        if "," in own and (len(own) > 1 or own is by_habit) and "." in columns[at]:
            _refuse_ambiguous_points(columns[at].split(FIELD_END), at + 1, use)
        return _cells(columns[at], own | orders, use)

    return map(typed, range(len(columns))), marks | orders


def _habits(column: str) -> Habits:
    """What the column proves, as 1,5 and 1.234.567 prove the decimal comma."""
    shapes = FIELD_END.join(set(column.translate(_SHAPE).split(FIELD_END)))
    short = set(_LONG_RUN.sub("1111", shapes).split(FIELD_END))
    marks = habits_of(filter(_HAS_MARK.search, short)) & MARKS
    if not _DAY_AND_MONTH.search(shapes):
        return marks
    return marks | (habits_of(dict.fromkeys(_DAY_AND_MONTH.findall(column))) & ORDERS)


def _refuse_ambiguous_points(fields: list[str], column: int, use: Use) -> None:
    """Left as text, 1,234 is refused wherever it is used, but 1.234 would pass for a decimal."""
    dotted = [field for field in dict.fromkeys(fields) if "." in field]
    readings = zip(
        dotted, *(read_quantities(dotted, frozenset(mark)) for mark in ".,"), strict=True
    )
    # A whole sheet is read for `xlreg eval`, which has no such flag.
    flags = 'Add --options "decimal=point" or --options "decimal=comma".'
    for field, as_point, as_comma in readings:
        if as_point != as_comma:
            raise UnreadableFile(
                f"{quoted(field)} in cell {cell_name(fields.index(field) + 1, column)} may mean "
                f"{quoted(as_point)} or {quoted(as_comma)}, and the rest of the file does not "
                f"settle it. {SAVE_AS if use == 'sheet' else flags}"
            )


@lru_cache(maxsize=1000)
def _kind(shape: str) -> type[float]:
    return dates.kind_of(shape.replace("1111", "2011"))


def _cells(column: str, habits: Habits, use: Use) -> list[Cell]:
    mark = min(marks) if len(marks := habits & MARKS) == 1 else None
    # Runs of bare numerals, with one other field between each two.
    parts = _NOT_BARE[mark].split(FIELD_END + column)
    rest = list(dict.fromkeys(parts[1::2]))
    others = {
        field: _CONSTANTS.get(
            field.strip().upper(),
            field if number is None else _kind(field.translate(_ONES))(number),
        )
        for field, number in zip(rest, read_quantities(rest, habits), strict=True)
    }
    # The fit reads these itself, so that it can say how, and can continue the known dates.
    if use == "new rows" or (use == "fit" and note_on_short_dates("", rest)):
        others |= {field: field for field in rest if _FOR_THE_FIT.fullmatch(field.strip())}
    cells: list[Cell] = []
    for at, part in enumerate(parts):
        if at % 2:
            cells.append(others[part])
        elif part:
            cells += map(float, part[1:].replace(",", ".").split(FIELD_END))
    return cells
