"""From a plate's readings and what the user has said of its wells, to its result."""

from contextlib import suppress
from typing import NamedTuple

from xlreg.app.files import pages_of
from xlreg.app.request import FileTable, PlateRequest
from xlreg.data.cells.columns import told_habits
from xlreg.data.plates import well_name
from xlreg.data.tables.page import Page
from xlreg.data.tables.plate_search import cells_in, find_plates
from xlreg.data.tables.table import TableError
from xlreg.document.plate import PlateResult
from xlreg.formula.cells import Grid, quoted
from xlreg.functions.known import Known
from xlreg.functions.options import read_options
from xlreg.functions.views.plate import Assay
from xlreg.messages.notes import Refusal, Voice, Where
from xlreg.options import Options
from xlreg.workbook.errors import UnreadableFile

_MOST_SHEETS = 10


class FoundPlate(NamedTuple):
    readings: Grid
    # Its range, with its sheet if there was a choice.
    place: str


def plates_on(page: Page, sheet: str = "") -> list[FoundPlate]:
    where = f" of sheet {quoted(sheet)}" if sheet else ""
    return [FoundPlate(cells_in(page, box), box.name + where) for box in find_plates(page)]


def plates_in(file: FileTable) -> list[FoundPlate]:
    """The plates on the first few sheets. A file that cannot be read has none."""
    found: list[FoundPlate] = []
    with suppress(UnreadableFile, TableError):
        for _, (sheet, read) in zip(
            range(_MOST_SHEETS), pages_of(file, "fit", told_habits(Options())), strict=False
        ):
            found += plates_on(read(), sheet)
    return found


class _PictureVoice(Voice):
    """For a reader who sees the plate, and no arguments."""

    def place(self, where: Where) -> str:
        return f"well {well_name(where.rows[0], where.column or 0)}"


def run_plate(request: PlateRequest, found: FoundPlate, file_name: str) -> PlateResult:
    """Raises Refusal, which names any well at fault."""
    options = read_options(request.options, "REG_PLATE")
    try:
        assay = Assay(Known(found.readings, request.layout, request.dilutions, options))
    except Refusal as refusal:
        reason = _PictureVoice().say(refusal.words)
        raise Refusal(refusal.error, reason, remedy=refusal.remedy) from None
    grids = {"Readings": found.readings, "Layout": request.layout, "Dilutions": request.dilutions}
    return PlateResult(assay, grids, f"The readings are from {found.place} in {file_name}.")
