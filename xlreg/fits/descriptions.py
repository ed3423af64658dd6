"""The plain data in which a fit describes itself."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self, cast

from xlreg.data.cells.grids import number_cell
from xlreg.formula.cells import NUM, Cell, CellError, Grid
from xlreg.messages.notes import Voice, Words
from xlreg.messages.wording import bound_headings, cell_pieces, lines, shortened
from xlreg.models.arrays import Floats

Entry = Cell | Words


class Estimate(NamedTuple):
    name: str
    value: float
    # None for an intercept that is held at 0.
    error: float | None
    kept: bool


class BlockRow(NamedTuple):
    """One of rows 3 to 5 of LINEST's layout: the keys of two statistics, and their names."""

    first: str
    second: str
    meaning: str


LEAST_SQUARES_ROWS = (
    BlockRow("r_squared", "sigma", "R², standard error of y"),
    BlockRow("f_statistic", "df", "F, residual df"),
    BlockRow("ss_regression", "ss_residual", "Regression SS, residual SS"),
)


LIKELIHOOD_ROWS = (
    BlockRow("r_squared", "log_likelihood", "McFadden's R², log-likelihood"),
    BlockRow("chi_squared", "df", "Likelihood-ratio χ², residual df"),
    BlockRow("chi_squared", "deviance", "Null less residual deviance, residual deviance"),
)


class Interval(NamedTuple):
    """An estimate and its bounds, which are NaN where no interval would be honest."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def times(self, factor: float) -> "Interval":
        low, high = sorted((self.low * factor, self.high * factor))
        return Interval(self.value * factor, low, high)


class Line(NamedTuple):
    intercept: float
    # 0 if it is flat but for rounding.
    slope: float
    # 0 for an intercept that is held.
    intercept_error: float


@dataclass(frozen=True)
class Part:
    # In natural order, with any intercept first.
    estimates: Sequence[Estimate]
    statistics: Mapping[str, float]
    block_rows: Sequence[BlockRow]
    # By heading, what stands beside the part's first row. The first stands beside every row.
    labels: Mapping[str, Entry] = field(default_factory=dict)
    # What stands for a standard error or statistic with no value: #N/A if the method has none.
    gap: CellError = NUM


FigureKind = Literal[
    "text", "number", "estimate", "standard error", "bound", "test statistic", "ratio", "p-value"
]


class Heading(str):
    """The name of a column, or of a row in a list of statistics, with the kind of its figures."""

    kind: FigureKind

    def __new__(cls, text: str, kind: FigureKind = "number") -> Self:
        heading = super().__new__(cls, text)
        heading.kind = kind
        return heading


ESTIMATE = Heading("Estimate", "estimate")
STANDARD_ERROR = Heading("Standard error", "standard error")
T, Z = Heading("t", "test statistic"), Heading("z", "test statistic")
P = Heading("p", "p-value")
LIKELIHOOD_RATIO_P = Heading("Likelihood-ratio p", "p-value")
WALD_P = Heading("Wald p", "p-value")
ODDS_RATIO = "Odds ratio"
VIF = Heading("VIF", "ratio")


def estimate_bounds(level: float) -> list[Heading]:
    """The headings of the low and high ends of the estimate's own interval."""
    return [Heading(name, "bound") for name in bound_headings(level)]


@dataclass(frozen=True)
class Section:
    """A piece of a summary. A table has figures in columns, and text is read line by line."""

    heading: Sequence[Cell]
    rows: Sequence[Sequence[Entry]] = ()
    kind: Literal["table", "text", "footnote"] = "table"
    # Whether a report repeats it under the findings, as what its reader will quote.
    leads: bool = False

    @property
    def column_kinds(self) -> list[FigureKind]:
        """The first column names the rows. Any other holds numbers, unless its Heading says."""
        rest = (each.kind if isinstance(each, Heading) else "number" for each in self.heading[1:])
        return ["text", *rest]

    @property
    def row_kinds(self) -> dict[Cell, FigureKind]:
        """By name, the rows that declare the kind of their figure."""
        return {row[0]: row[0].kind for row in self.rows if row and isinstance(row[0], Heading)}

    def grid(self, voice: Voice) -> Grid:
        """The heading and the rows as cells. Words too long for a cell go on below it."""
        grid: Grid = [list(self.heading)]
        for row in self.rows:
            grid.append(cells := cast(list[Cell], list(row)))
            if tuple in map(type, row):
                at, words = next(each for each in enumerate(row) if isinstance(each[1], tuple))
                cells[at], *rest = cell_pieces(voice.say(cast(Words, words)))
                grid += [[*[""] * at, piece] for piece in rest]
        for cells in grid if len(self.heading) == 1 else grid[:1]:
            # Hosts are sent plain text only.
            cells[:] = (str(cell) if isinstance(cell, Heading) else cell for cell in cells)
        return grid


def figures(named: Mapping[str, float]) -> Grid:
    return [[name, number_cell(value)] for name, value in named.items()]


def footnote(text: str) -> Section:
    return Section([shortened(text)], kind="footnote")


def text_section(heading: str, *texts: str) -> Section:
    return Section([shortened(heading)], [[line] for text in texts for line in lines(text)], "text")


class Computed(NamedTuple):
    """A column of cell formulas, and their values."""

    texts: list[str]
    values: list[Cell]


class Steps(NamedTuple):
    """A small table by heading, and the formula that gives the prediction from it."""

    columns: Mapping[str, list[Cell] | Computed]
    formula: str


# The reference to cells of that table, from their first row, column and height.
Refer = Callable[[int, int, int], str]


class LinestForm(NamedTuple):
    """Least squares on the terms that a part kept."""

    part: Part
    x: Floats
    y: Floats
    weights: Floats | None
    # The rows of the part's block, from 0, that LINEST must give too.
    agreeing: Sequence[int]
