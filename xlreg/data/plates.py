"""A plate's readings, its layout and its dilutions, as standards and samples."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple, Self

from xlreg.data import limits
from xlreg.data.cells.levels import label
from xlreg.data.cells.quantities import Habits, folded, read_quantities
from xlreg.data.cells.ranges import read_range
from xlreg.formula.addresses import column_letters
from xlreg.formula.cells import REF, VALUE, Cell, CellError, Grid, quoted
from xlreg.messages.notes import Refusal, Where
from xlreg.messages.wording import counted

BLANK_WELL = "blank"
# What readers write for a signal that is too strong to measure.
_OVERFLOW = re.compile(r"#?(ovr|ovrflw|over|overflow|sat|saturated)|>.*")
_LEAVE_OUT = "To leave the well out, clear it in the layout."


class Well(NamedTuple):
    # Counted from 0, inside any borders.
    row: int
    column: int
    # Infinite where the reader overflowed.
    reading: float
    dilution: float = 1.0

    @property
    def name(self) -> str:
        return well_name(self.row, self.column)


@dataclass(frozen=True)
class Plate:
    """Each list of wells, and the samples, run along the rows."""

    # Each well with its amount.
    standards: Sequence[tuple[Well, float]]
    samples: dict[str, list[Well]]
    # Wells that have a reading and no use.
    unused: Sequence[Well]


def well_name(row: int, column: int) -> str:
    return f"{column_letters(row + 1)}{column + 1}"


def are_row_letters(cells: Sequence[Cell]) -> bool:
    """Whether the cells are A, B, C and so on."""
    letters = [label(cell).upper() for cell in cells if isinstance(cell, str)]
    return (
        len(cells) > 1
        and len(letters) == len(cells)
        and letters == [*ascii_uppercase[: len(cells)]]
    )


def are_column_numbers(cells: Sequence[Cell]) -> bool:
    """Whether the cells are 1, 2, 3 and so on, as numbers or as text such as 01."""
    texts = (f"{cell:.9g}" if type(cell) is float else label(cell).lstrip("0") for cell in cells)
    return len(cells) > 1 and all(text == str(at) for at, text in enumerate(texts, 1))


def is_blank_well(cell: Cell) -> bool:
    return isinstance(cell, str) and folded(cell) == BLANK_WELL


@dataclass(frozen=True)
class _WellGrid:
    """An argument's cells, of which the first row and the first column may be borders."""

    name: str
    rows: Grid
    top: int = 0
    left: int = 0

    @classmethod
    def of(cls, argument: object, name: str) -> Self:
        cells = read_range(argument, name)
        height, width = cells.shape
        limits.within(height * width, limits.WELLS, f"cells in {name}", "Select just the plate.")
        rows = [[cells.cell(row, column) for column in range(width)] for row in range(height)]
        return cls(name, [[None if _is_empty(cell) else cell for cell in row] for row in rows])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows) - self.top, len(self.rows[0]) - self.left

    def has_borders(self, top: int, left: int) -> bool:
        letters = not left or are_row_letters([row[0] for row in self.rows[top:]])
        return letters and (
            not top or (len(self.rows) > 1 and are_column_numbers(self.rows[0][left:]))
        )

    def inside_borders(self, shape: tuple[int, int] | None = None) -> Self | None:
        """Without its borders. Given a shape, only as many go as leave it, or the result is None.

        In a layout, A, B, C may be samples and 1, 2, 3 standards, so the readings must settle it.
        """
        for top, left in product((1, 0), repeat=2):
            if self.has_borders(top, left):
                inner = type(self)(self.name, self.rows, top, left)
                if shape in (None, inner.shape):
                    return inner
                if top and left:
                    break
        return None

    def cell(self, row: int, column: int) -> Cell:
        return self.rows[self.top + row][self.left + column]

    def place(self, row: int, column: int) -> Where:
        shape = len(self.rows), len(self.rows[0])
        return Where(self.name, [self.top + row], self.left + column, shape=shape)

    def refusal(self, row: int, column: int, rest: str) -> Refusal:
        """Says what a cell holds, and then the rest. An error is passed on."""
        cell = self.cell(row, column)
        error = cell if isinstance(cell, CellError) else VALUE
        holds = "nothing" if cell is None else quoted(cell)
        return Refusal(error, f"There is {holds} in ", self.place(row, column), rest)

    def numbers(self, habits: Habits) -> dict[Cell, float | None]:
        """The number that each piece of text spells, if any."""
        texts = list({cell for row in self.rows for cell in row if isinstance(cell, str)})
        return dict(zip(texts, read_quantities(texts, habits), strict=True))


def _is_empty(cell: Cell) -> bool:
    return isinstance(cell, str) and not folded(cell)


def read_plate(readings: object, layout: object, dilutions: object, habits: Habits) -> Plate:
    """Raises Refusal, which names the cell or the argument, where they do not match."""
    read = _WellGrid.of(readings, "readings").inside_borders()
    assert read
    marks, factors = _matched(_WellGrid.of(layout, "layout"), read), None
    if dilutions is not None and (given := _WellGrid.of(dilutions, "dilutions")).rows != [[None]]:
        factors = _matched(given, read)
    spelled = read.numbers(habits)
    standards, unused = list[tuple[Well, float]](), list[Well]()
    samples, names = dict[str, list[Well]](), dict[str, str]()
    for row, column in product(*map(range, read.shape)):
        mark, cell = marks.cell(row, column), read.cell(row, column)
        well = Well(row, column, _reading(cell, spelled))
        if mark is None:
            unused += [] if math.isnan(well.reading) else [well]
        elif isinstance(mark, str) and not is_blank_well(mark):
            if math.isnan(well.reading):
                rest = f", where the sample {quoted(mark)} needs a reading. {_LEAVE_OUT}"
                raise read.refusal(row, column, rest)
            well = well._replace(dilution=_dilution(factors, row, column))
            samples.setdefault(names.setdefault(folded(mark), label(mark)), []).append(well)
        else:
            standards.append((well, _amount(marks, row, column)))
            if not math.isfinite(well.reading):
                raise read.refusal(row, column, f", where a standard needs a reading. {_LEAVE_OUT}")
    if (count := len({amount for _, amount in standards})) < 2:
        raise Refusal(
            VALUE,
            f"The layout has {counted(count, 'standard')}, and a curve needs several. Give each "
            "standard's amount as a number, with no unit, since any text names a sample.",
        )
    return Plate(standards, samples, unused)


def _matched(grid: _WellGrid, readings: _WellGrid) -> _WellGrid:
    if inner := grid.inside_borders(readings.shape):
        return inner
    sizes = (
        f"{counted(each.shape[0], 'row')} and {counted(each.shape[1], 'column')}"
        for each in (readings, grid.inside_borders() or grid)
    )
    raise Refusal(
        REF,
        "The wells of readings fill {}, but those of {name} fill {}. Select the same wells in "
        "each.".format(*sizes, name=grid.name),
    )


def _reading(cell: Cell, spelled: dict[Cell, float | None]) -> float:
    """Infinity for an overflow, and NaN for any other cell that is no number."""
    if isinstance(cell, str):
        number = math.inf if _OVERFLOW.fullmatch(folded(cell)) else spelled[cell]
        return math.nan if number is None else number
    return cell if type(cell) is float and math.isfinite(cell) else math.nan


def _amount(marks: _WellGrid, row: int, column: int) -> float:
    mark = marks.cell(row, column)
    if is_blank_well(mark):
        return 0.0
    if type(mark) is float and 0 <= mark < math.inf:
        return mark
    rest = ". A well takes an amount of 0 or more, the word blank, a sample's name, or nothing."
    raise marks.refusal(row, column, rest)


def _dilution(factors: _WellGrid | None, row: int, column: int) -> float:
    if factors is None or (cell := factors.cell(row, column)) is None:
        return 1.0
    # Excel makes a time of 1:10, and 0.1 is as likely to mean a tenth as a tenfold concentrate.
    if type(cell) is float and 1 <= cell < math.inf:
        return cell
    rest = ". A dilution is a number of 1 or more, such as 10 for one part in ten."
    raise factors.refusal(row, column, rest)
