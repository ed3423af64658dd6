"""The hidden sheet that holds what Refresh needs of a report.

Column A has a mark and then JSON, in pieces. Column B has a formula on each range and sheet that
the JSON speaks of, since the host keeps formulas right when rows move or a sheet is renamed.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from xlreg.app.request import FileTable, Request, SheetRange
from xlreg.app.saved import from_json, to_json
from xlreg.buttons.footprint import Checksum, Footprint, WrittenBlock
from xlreg.buttons.host import Host, HostError
from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW, Box
from xlreg.formula.tokens import unquoted
from xlreg.report.sheets.description import Place, Sheet
from xlreg.report.sheets.panel import Pages

PART = "Saved"
_MARK = "xlreg keeps a report's request here, for the button Refresh."
_PIECE = 2000
# Deleting a few of a sheet's rows or columns leaves a reference to these cells whole.
_ANY_CELLS = Box(1, 1, 1000, 100)
# As Excel spells it, or Calc.
_REFERENCE = re.compile(r"=ROWS\(\$?(.+)[!.](\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?)\)")
_DAMAGED = "What Refresh needs of this report has been damaged. Make the report again."


@dataclass(frozen=True)
class Recipe:
    """How a report is made from its table. It names no file, since a workbook must open none."""

    request: Request
    live: bool
    ranked: bool
    # Whether the values run along rows, and whether the cells after the last were empty.
    along_rows: bool
    can_grow: bool
    # Of each row that the request leaves out, by which to find it after a sort.
    left_out: Sequence[Checksum]
    had_score: bool

    @property
    def table(self) -> SheetRange:
        assert isinstance(self.request.table, SheetRange)
        return self.request.table


@dataclass(frozen=True)
class SavedReport:
    recipe: Recipe
    # The name of the first sheet when it was made, which starts the others' names.
    stem: str
    # By part, of the sheets that are still there. This hidden sheet is among them.
    sheets: Mapping[str, str]
    footprints: Mapping[str, Footprint]
    # Where the table's areas and the cells after them lie now. None for what has been deleted.
    areas: Sequence[Place | None]
    after: Place | None


def cells_after(box: Box, along_rows: bool, count: int = 1) -> Box:
    """So many rows below the box, or columns to its right. At the sheet's edge, its last."""
    if along_rows:
        left, right = (min(box.right + at, LAST_COLUMN) for at in (1, count))
        return box._replace(left=left, right=right)
    top, bottom = (min(box.bottom + at, LAST_ROW) for at in (1, count))
    return box._replace(top=top, bottom=bottom)


def saved_sheet(name: str, recipe: Recipe, stem: str, parts: Mapping[str, Sheet]) -> Sheet:
    footprints = {part: Footprint.of(sheet) for part, sheet in parts.items()}
    fields = {**vars(recipe), "request": to_json(recipe.request)}
    text = json.dumps({"recipe": fields, "stem": stem, "footprints": footprints})
    panel, table = Pages(is_live=False).open(name), recipe.table
    panel.lines(1, [_MARK, *(text[at : at + _PIECE] for at in range(0, len(text), _PIECE))])
    after = cells_after(table.box, recipe.along_rows)
    places = [Place(table.sheet, box) for box in (after, *table.areas)]
    places += (Place(sheet.name, _ANY_CELLS) for sheet in parts.values())
    texts = [f"=ROWS({panel.ref(each)})" for each in places]
    panel.formulas(1, 2, texts, [float(each.box.shape[0]) for each in places])
    panel.sheet.is_hidden = True
    return panel.sheet


def saving_sheets(host: Host) -> Iterator[tuple[str, set[str]]]:
    """The hidden sheet of each report in the workbook, and the sheets that it refers to."""
    for name in host.sheet_names():
        if host.read(Place(name, Box.sized(1, 1))) == [[_MARK]]:
            yield name, {each.sheet for each in _places(host, name) if each}


def read_saved(host: Host, name: str) -> SavedReport:
    """Raises HostError if the sheet is damaged, and Refusal if a later version wrote it."""
    column = host.read(Place(name, host.used(name)).column(0))
    pieces, places = [cell for (cell,) in column if isinstance(cell, str)], _places(host, name)
    try:
        fields = json.loads("".join(pieces[1:]))
        recipe = _recipe(**fields["recipe"])
        footprints = {part: _footprint(*each) for part, each in fields["footprints"].items()}
        after, *areas = places[: -len(footprints)]
        found = zip(footprints, places[1 + len(recipe.table.areas) :], strict=True)
        sheets = {part: place.sheet for part, place in found if place}
        stem = str(fields["stem"])
    except (ValueError, TypeError, LookupError, AttributeError):
        raise HostError(_DAMAGED) from None
    own = Pages(is_live=False).open(name)
    own.lines(1, pieces)
    own.formulas(1, 2, [""] * len(places), [None] * len(places))
    footprints[PART] = Footprint.of(own.sheet)
    return SavedReport(recipe, stem, sheets | {PART: name}, footprints, areas, after)


def _places(host: Host, name: str) -> list[Place | None]:
    texts = host.entries(Place(name, host.used(name)).column(1))
    names, places = host.sheet_names(), list[Place | None]()
    for text in takewhile(bool, (text for (text,) in texts)):
        found = _REFERENCE.fullmatch(text)
        sheet = unquoted(found[1]) if found else ""
        places.append(Place(sheet, Box.named(found[2])) if found and sheet in names else None)
    return places


def _recipe(**fields: Any) -> Recipe:
    request = from_json(fields["request"])
    has_file = request.test_rows or isinstance(request.new_rows, FileTable)
    if has_file or not isinstance(request.table, SheetRange):
        raise ValueError("a request for a file")
    left_out = [Checksum(*each) for each in fields["left_out"]]
    return replace(Recipe(**fields), request=request, left_out=left_out)


def _footprint(
    blocks: list[Any], merges: list[Any], extent: list[int], charts: list[str]
) -> Footprint:
    return Footprint(
        [WrittenBlock(Box(*box), kind, Checksum(*checksum)) for box, kind, checksum in blocks],
        [Box(*each) for each in merges],
        Box(*extent),
        charts,
    )
