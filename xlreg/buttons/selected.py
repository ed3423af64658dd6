"""The selected table, and its cells as a request reads them."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import cast

from xlreg.app.request import SheetRange
from xlreg.buttons.host import Host, HostError
from xlreg.buttons.own_columns import prediction_columns
from xlreg.data.tables.page import Page
from xlreg.formula.addresses import Box
from xlreg.formula.cells import Grid
from xlreg.report.sheets.description import Place
from xlreg.workbook.book import MOST_CELLS
from xlreg.workbook.number_formats import kind_of_format

_HOW = "Select a table with a column for y and at least one for x, or one cell of such a table."


def selected_range(host: Host) -> SheetRange:
    areas = host.selection()
    if sum(area.box.shape[1] for area in areas) < 2:
        raise HostError(_HOW)
    return SheetRange(areas[0].sheet, tuple(area.box for area in areas))


def block_around(host: Host, table: SheetRange) -> Box:
    """The table's range, with the filled cells that adjoin its first or last corner."""
    box = table.box
    corners = Box.sized(box.top, box.left), Box.sized(box.bottom, box.right)
    return reduce(Box.span, (host.region(Place(table.sheet, each)).box for each in corners), box)


def grown(table: SheetRange, before: Box, now: Box) -> SheetRange:
    """The table, grown with the block around it on each side where it reached that block's edge."""
    sides = zip(table.box, before, now, strict=True)
    box = Box(*(new if own == old else own for own, old, new in sides))
    if len(table.areas) == 1:
        return SheetRange(table.sheet, (box,))
    areas = (each._replace(top=box.top, bottom=box.bottom) for each in table.areas)
    return SheetRange(table.sheet, tuple(areas))


class HostWorkbook:
    """The host's workbook. A range is read once, however often the user is asked again."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self._pages: dict[SheetRange, Page] = {}
        self._format_of = cache(host.number_format)

    def page(self, cells: SheetRange) -> Page:
        if cells not in self._pages:
            self._pages[cells] = self._read([Place(cells.sheet, box) for box in cells.areas])
        return self._pages[cells]

    def number_format(self, sheet: str, cell: Box) -> str:
        return self._format_of(Place(sheet, cell))

    def _read(self, areas: list[Place]) -> Page:
        box = reduce(Box.span, (area.box for area in areas))
        height, width = box.shape
        if height * width > MOST_CELLS:
            raise HostError(f"The selection is past the limit of {MOST_CELLS:,} cells. {_HOW}")
        grid: Grid = [[None] * width for _ in range(height)]
        for area in areas:
            start = area.box.left - box.left
            for row, cells in zip(grid, self.host.read(area), strict=True):
                row[start : start + len(cells)] = cells
        self._mark_dates(grid, Place(areas[0].sheet, box))
        hidden = zip(*map(self.host.hidden, areas), strict=True)
        rows, columns = (frozenset[int]().union(*each) for each in hidden)
        own = prediction_columns(self.host, Place(areas[0].sheet, box), grid)
        return Page(grid, box[:2], hidden_rows=rows, hidden_columns=columns, prediction_columns=own)

    def _mark_dates(self, grid: Grid, place: Place) -> None:
        """Makes each number that is shown as a date or a time a Date or a Time, as in a file."""
        top, left = place.box[:2]
        for at, cells in enumerate(zip(*grid, strict=True)):
            rows = [row for row, cell in enumerate(cells, top) if type(cell) is float]
            for kind, run in self._runs(place.sheet, left + at, rows) if rows else ():
                for row in run if kind is not float else ():
                    grid[row - top][at] = kind(cast(float, cells[row - top]))

    def _runs(
        self, sheet: str, column: int, rows: Sequence[int]
    ) -> Iterator[tuple[type[float], Sequence[int]]]:
        """The rows in runs of one kind. Asking is slow, so a run's two ends speak for it."""
        ends = (Box.sized(row, column) for row in (rows[0], rows[-1]))
        first, last = (kind_of_format(self.number_format(sheet, each)) for each in ends)
        if first is last:
            yield first, rows
        else:
            yield from self._runs(sheet, column, rows[: len(rows) // 2])
            yield from self._runs(sheet, column, rows[len(rows) // 2 :])
