"""A call's arguments as the sheet holds them, which is not always as Excel passes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from xlreg.formula.cells import VALUE, CellError, Grid
from xlreg.functions.areas import Area, Rows, restore_arguments
from xlreg.functions.function import FLAGS, Function
from xlreg.messages.notes import Refusal
from xlreg.web.office.calling_cell import CallingCell
from xlreg.web.office.lookups import Lookups, SheetReference, at_once, check_limit


@dataclass(frozen=True)
class PassedRange:
    """An argument as static/office/functions.js sends it. Its last row repeats down to `height`."""

    rows: Grid
    height: int
    # It is empty for an array.
    address: str

    def first_rows(self, count: int) -> Grid:
        return [*self.rows[:count], *[self.rows[-1]] * (count - len(self.rows))]


def read_arguments(function: Function, message: Mapping[str, Any]) -> dict[str, object]:
    """The arguments that were given, by name. Raises Refusal or Unanswered."""
    lookups = Lookups(message["answers"])
    for argument, sent in zip(function.arguments, message["arguments"], strict=False):
        check_limit(sent["cells"], argument.name)
    cell = CallingCell(SheetReference.at(message["cell"]), function.name, lookups)
    passed = {
        place: PassedRange(
            _with_errors(sent["rows"]), sent["height"], sent["address"] or cell.address(place)
        )
        for place, sent in enumerate(message["arguments"])
    }

    def areas(place: int) -> list[Area]:
        name, given = function.arguments[place].name, passed[place]
        if union := cell.union(place, SheetReference.at(given.address)):
            whole = at_once(lambda area: _read_again(area, name, lookups), union)
            check_limit(sum(len(area.cells) * area.width for area in whole), name)
            return whole
        return [_area(given, name, lookups)]

    places = [place for place in passed if not _is_omitted(passed[place], cell.omits(place))]
    ranges = restore_arguments(
        function.arguments, dict(zip(places, at_once(areas, places), strict=True))
    )
    return {function.arguments[place].name: value for place, value in ranges.items()}


def _is_omitted(given: PassedRange, in_formula: bool) -> bool:
    """Only its address tells a blank cell from an argument that was left out."""
    if given.address or given.height > 1:
        return False
    return given.rows == [[None]] or (in_formula and given.rows in ([[0]], [[""]]))


def _with_errors(rows: list[list[Any]]) -> Grid:
    if dict not in set(map(type, chain.from_iterable(rows))):
        return rows
    return [
        [CellError(cell.get("code", VALUE.code)) if type(cell) is dict else cell for cell in row]
        for row in rows
    ]


def _area(given: PassedRange, name: str, lookups: Lookups) -> Area:
    rows, width, reference = given.rows, len(given.rows[0]), SheetReference.at(given.address)
    if reference and reference.box.shape != (given.height, width):
        reference = None
    if given.address and name not in FLAGS and _may_hide_blanks(rows):
        if not reference:
            raise _unread(name)
        return reference.area(_with_blanks(given, _read_again(reference, name, lookups), name))
    if any(cell is not None for cell in rows[-1]):
        check_limit(given.height * width, name)
        rows = given.first_rows(given.height)
    return reference.area(rows) if reference else Area(rows, given.height, width)


def _may_hide_blanks(rows: Grid) -> bool:
    """An Excel that passes one blank of a range as null passes none of them as 0."""
    cells = list(chain.from_iterable(rows))
    return None not in cells and any(cell == 0 and cell is not False for cell in cells)


def _read_again(reference: SheetReference, name: str, lookups: Lookups) -> Area:
    if (rows := lookups.cells(reference, name)) is None:
        raise _unread(name)
    return reference.area(rows)


def _with_blanks(given: PassedRange, read: Area, name: str) -> Rows:
    """The passed rows, with the sheet's own cell for each that may have been passed for a blank."""
    # One more row than was read stands for all the empty ones below.
    rows = given.first_rows(min(given.height, max(len(given.rows), len(read.cells) + 1)))
    pairs = list(zip_longest(rows, read.cells, fillvalue=[None] * read.width))
    if any(list(map(bool, row)) != list(map(bool, held)) for row, held in pairs):
        raise Refusal(VALUE, f"{name} changed while it was being read. Enter the formula again.")
    return [[cell or kept for cell, kept in zip(row, held, strict=True)] for row, held in pairs]


def _unread(name: str) -> Refusal:
    return Refusal(
        VALUE,
        f"xlreg could not read {name} from the sheet, as it must to tell a blank from 0 or to see "
        "all of a union. Enter the formula again, with a range in this workbook.",
    )
