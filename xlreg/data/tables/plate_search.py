"""Where the grids of plates lie in a reader's export, among the lines above and below them."""

from collections.abc import Iterator

import numpy as np

from xlreg.data.plates import are_column_numbers, are_row_letters
from xlreg.data.tables.page import Page
from xlreg.formula.addresses import Box
from xlreg.formula.cells import Cell, Grid

SHAPES = (16, 24), (8, 12)
# Only so much of a sheet is searched, and a longer one is no reader's export.
MOST_ROWS, MOST_COLUMNS = 1000, 100


def find_plates(page: Page) -> list[Box]:
    """The wells of each grid that has a plate's borders, or else of each bare one, top down."""
    if not 8 <= len(page.grid) <= MOST_ROWS:
        return []
    # A margin of empty cells lets any grid's neighbours be read. Empty wells may end the file.
    width = min(max(map(len, page.grid)), MOST_COLUMNS) + 26
    rows = [[None, *row[:MOST_COLUMNS]] for row in ([], *page.grid, *[[]] * 17)]
    rows = [[*row, *[None] * (width - len(row))] for row in rows]
    boxes = list(_bordered(rows)) or list(_bare(rows))
    top, left = page.corner
    return [Box.sized(top + box.top - 1, left + box.left - 1, *box.shape) for box in boxes]


def cells_in(page: Page, box: Box) -> Grid:
    """The cells of the box, with any that short lines lack."""
    height, width = box.shape
    rows = page.within(box).grid
    return [[*row, *[None] * (width - len(row))] for row in [*rows, *[[]] * (height - len(rows))]]


def _bordered(rows: Grid) -> Iterator[Box]:
    """Grids beside the letters of their rows, or under the numbers of their columns."""
    for top in range(1, len(rows) - 17):
        above, row, below = rows[top - 1 : top + 2]
        starts = {at + 1 for at, cell in enumerate(row) if cell == "A" and below[at] == "B"}
        ones = (at for at, cell in enumerate(above) if cell in (1, "1", "01"))
        starts |= {at for at in ones if are_column_numbers(above[at : at + 12])}
        for left in sorted(starts):
            boxes = (Box.sized(top, left, *shape) for shape in SHAPES)
            if box := next((each for each in boxes if _is_plate(rows, each)), None):
                yield box


def _is_plate(rows: Grid, box: Box) -> bool:
    """Whether the box has a border, and neither the border nor the readings go on past it."""
    lines = [row[box.left : box.right + 1] for row in rows[box.top - 1 : box.bottom + 2]]
    above, *wells, below = lines
    side = [row[box.left - 1] for row in rows[box.top : box.bottom + 2]]
    has_letters = are_row_letters(side[:-1]) and not are_row_letters(side)
    has_numbers = are_column_numbers(above)
    if are_column_numbers(rows[box.top - 1][box.left : box.right + 2]):
        return False
    count, size = sum(map(_count_numbers, wells)), len(wells) * len(above)
    if has_letters:
        return count >= 8 if has_numbers else 2 * count > size and not _is_header(above)
    # Other words down the side name a table's rows, or the wavelengths that take turns in them.
    is_ended = not _count_numbers(below) and not any(isinstance(cell, str) for cell in side[:-1])
    return has_numbers and is_ended and count >= 8


def _bare(rows: Grid) -> Iterator[Box]:
    """Grids of just a plate's shape, which are nearly all numbers and have no headings."""
    counts = np.array([_count_numbers(row) >= 8 for row in rows])
    for top, stop in np.flatnonzero(np.diff(counts)).reshape(-1, 2) + 1:
        filled = [
            at for at in range(len(rows[0])) if any(row[at] is not None for row in rows[top:stop])
        ]
        box = Box(int(top), filled[0], int(stop) - 1, filled[-1])
        if box.shape in SHAPES and not _is_header(rows[top - 1][box.left : box.right + 1]):
            yield box


def _count_numbers(cells: list[Cell]) -> int:
    return sum(type(cell) is float for cell in cells)


def _is_header(cells: list[Cell]) -> bool:
    return 2 * sum(isinstance(cell, str) for cell in cells) > len(cells)
