"""Prints a grid of cells for people."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click
from rich.cells import cell_len

from xlreg.formula.cells import Cell, CellError, Grid

# A terminal shows the start and end of a result that is longer than this. A pipe gets all of it.
_MOST_ROWS = 200
_NARROWEST_TEXT = 30
_GAP = "  "
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text must not move the cursor or set colours."""
    return _CONTROL.sub(" ", text)


def print_grid(grid: Grid) -> None:
    """Nothing is cut: long text is wrapped, and columns that do not fit go on below."""
    if not sys.stdout.isatty():
        click.echo("\n".join(grid_lines(grid, sys.maxsize)))
        return
    if len(grid) > _MOST_ROWS:
        click.echo(
            f"Of {len(grid):,} rows, these are the first and last {_MOST_ROWS // 2}. "
            "Send the output to a file to get them all.",
            err=True,
        )
        gap: list[Cell] = ["..."] * len(grid[0])
        grid = [*grid[: _MOST_ROWS // 2], gap, *grid[-_MOST_ROWS // 2 :]]
    click.echo("\n".join(grid_lines(grid, shutil.get_terminal_size().columns)))


def grid_lines(grid: Grid, width: int) -> Iterator[str]:
    # A title or a note runs on over the empty cells beside it, as it does in Excel.
    notes = {row: _text(cells[0]) for row, cells in enumerate(grid) if _is_note(cells)}
    tabular = ([] if row in notes else cells for row, cells in enumerate(grid))
    columns = [_Column(cells) for cells in zip_longest(*tabular)]
    panels = _panels(columns, width)
    first = 1
    for panel in panels:
        if len(panels) > 1:
            yield "\n" * (first > 1) + f"Columns {first} to {first + len(panel) - 1}:"
            first += len(panel)
        for row in range(len(grid)):
            if row in notes:
                if panel is panels[0]:
                    yield from textwrap.wrap(notes[row], width)
                continue
            for parts in zip_longest(*(column.lines(row) for column in panel), fillvalue=""):
                yield _GAP.join(map(_Column.aligned, panel, parts)).rstrip()


def _is_note(cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell not in (None, "")]
    return len(filled) == 1 and filled[0] is cells[0] and isinstance(cells[0], str)


class _Column:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self.texts = [_text(cell) for cell in cells]
        self.full_width = self.width = max(map(cell_len, self.texts))
        self.has_numbers = any(isinstance(cell, float | int | CellError) for cell in cells)

    def lines(self, row: int) -> list[str]:
        text = self.texts[row]
        return [text] if cell_len(text) <= self.width else textwrap.wrap(text, self.width)

    def aligned(self, text: str) -> str:
        padding = " " * (self.width - cell_len(text))
        return padding + text if self.has_numbers else text + padding


def _panels(columns: list[_Column], width: int) -> list[list[_Column]]:
    """Fills each panel with columns at their narrowest, then lets text use the room left."""
    panels: list[list[_Column]] = [[]]
    for column in columns:
        column.width = min(column.full_width, _NARROWEST_TEXT)
        if panels[-1] and _total_width([*panels[-1], column]) > width:
            panels.append([])
        panels[-1].append(column)
    for panel in panels:
        for column in sorted(panel, key=lambda column: column.full_width):
            room = max(0, width - _total_width(panel))
            column.width = min(column.full_width, column.width + room)
    return panels


def _total_width(panel: list[_Column]) -> int:
    return sum(column.width + len(_GAP) for column in panel) - len(_GAP)


def _text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e10 <= abs(cell) < 1e15 else f"{cell + 0.0:.10g}"
    return "" if cell is None else printable(str(cell))
