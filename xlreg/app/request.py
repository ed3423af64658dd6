"""What to fit, as plain data: where the table is, the columns' roles, the model and new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from xlreg.data import limits
from xlreg.formula.addresses import Box
from xlreg.formula.cells import VALUE, Grid
from xlreg.messages.notes import Refusal

Rows = Sequence[Sequence[object]]


@dataclass(frozen=True, eq=False)
class KeptCopy:
    """A host's own copy of a file. It never changes, so what was read from it is kept."""

    path: Path
    sheets: LRUCache[object, Any] = field(default_factory=lambda: LRUCache(4))
    tables: LRUCache[object, Any] = field(default_factory=lambda: LRUCache(1))


@dataclass(frozen=True)
class FileTable:
    """A table in a file. With no sheet or range, it is the first that has the columns."""

    path: Path
    sheet: str | None = None
    box: Box | None = None
    encoding: str | None = None
    # With a copy, the path is only the file's name, and is never opened.
    copy: KeptCopy | None = field(default=None, compare=False)


@dataclass(frozen=True)
class SheetRange:
    """A table in an open workbook. Its areas cover the same rows."""

    sheet: str
    areas: tuple[Box, ...]

    def __post_init__(self) -> None:
        if len({(area.top, area.bottom) for area in self.areas}) != 1:
            raise Refusal(VALUE, "The selected areas must all cover the same rows.")

    @property
    def box(self) -> Box:
        """The range around all the areas."""
        return reduce(Box.span, self.areas)


@dataclass(frozen=True)
class GivenTable:
    """Cells that are given as a function's arguments are, each under a header row."""

    known_y: Rows
    known_x: Rows
    known_weights: Rows | None = None
    # Excel's format by column name. Columns of date objects need none.
    number_formats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class GivenRows:
    """Rows of x to predict for, or else readings of y to find x for, under a header row."""

    new_x: Rows | None = None
    new_y: Rows | None = None
    new_weights: Rows | None = None
    # Columns that say which row is which.
    new_names: Rows | None = None


@dataclass(frozen=True)
class PlateRequest:
    """All of REG_PLATE's arguments but the readings, so that it suits the next plate too."""

    layout: Grid
    dilutions: Grid
    options: str = ""
    # Which of a file's grids holds the readings, counted from 0.
    grid: int = 0


@dataclass(frozen=True)
class Request:
    table: FileTable | SheetRange | GivenTable
    # Columns by name, which a GivenTable does not need. With no x, all that can explain y.
    y: str = ""
    x: tuple[str, ...] = ()
    weights: str | None = None
    # None leaves it to the options.
    model: str | None = None
    # As in a formula: "degree=2; se=hc3".
    options: str = ""
    # Whether to compare the models, in place of fitting one.
    compare: bool = False
    new_rows: FileTable | GivenRows | None = None
    # The columns that name the rows of a file of new rows. With none, its first column.
    ids: tuple[str, ...] = ()
    # How many periods to predict, after the last of the table's date or counter.
    forecast: int | None = None
    # Rows not to fit, by their numbers on the sheet.
    left_out: tuple[int, ...] = ()
    # A second table that has y too, on which to score the predictions.
    test_rows: FileTable | None = None
    # Further columns of y. The option y_columns says what they are.
    more_y: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        has_file = isinstance(self.new_rows, FileTable) or self.test_rows
        if self.forecast is not None and not 1 <= self.forecast <= limits.PERIODS:
            raise Refusal(VALUE, f"A forecast has from 1 to {limits.PERIODS:,} periods.")
        if self.compare + bool(self.forecast) + bool(self.new_rows) > 1:
            raise Refusal(VALUE, "Ask for only one of a comparison, a forecast and new rows.")
        if self.compare and self.test_rows:
            raise Refusal(VALUE, "Choose one model to score on the second file.")
        if self.more_y and self.test_rows:
            raise Refusal(VALUE, "Choose one column of y to score on the second file.")
        if (has_file or self.forecast or self.left_out) and isinstance(self.table, GivenTable):
            reason = "A forecast, a second file or rows to leave out need a table on a sheet."
            raise Refusal(VALUE, reason)
