"""A report as plain data, which a writer draws into a file or into live Excel.

Rows and columns count from 1. Formulas start with "=", are in English with commas, and use no
function newer than Excel 2007, so the same text serves a file and `Range.Formula2`.
The first sheet is the one to show.
"""

from dataclasses import dataclass, field
from typing import Literal

from xlreg.document.charts.chart import Chart
from xlreg.formula.addresses import Box
from xlreg.formula.cells import Cell, Grid


@dataclass(frozen=True)
class Values:
    """A rectangle of constants. Text stays text, even `=1+1`; None and "" are empty cells."""

    top: int
    left: int
    rows: Grid


@dataclass(frozen=True)
class Formulas:
    """A column of ordinary formulas, one a cell, and their values."""

    top: int
    left: int
    texts: list[str]
    values: list[Cell]


@dataclass(frozen=True)
class Spill:
    """One array formula, and the rectangle of values that it gives."""

    top: int
    left: int
    text: str
    rows: Grid


Content = Values | Formulas | Spill
# Charts are described in pixels, and Excel's object models take points.
POINTS_PER_PIXEL = 0.75


def box_of(content: Content) -> Box:
    if isinstance(content, Formulas):
        return Box.sized(content.top, content.left, len(content.texts))
    return Box.sized(content.top, content.left, len(content.rows), len(content.rows[0]))


def formulas_of(content: Content) -> list[str]:
    if isinstance(content, Values):
        return []
    return content.texts if isinstance(content, Formulas) else [content.text]


def as_values(content: Content) -> Values:
    """The same cells, with each formula's value in its place."""
    if isinstance(content, Formulas):
        return Values(content.top, content.left, [[value] for value in content.values])
    return Values(content.top, content.left, content.rows)


@dataclass(frozen=True)
class Style:
    """The look of cells. Colours are "#RRGGBB", and None leaves Excel's default."""

    number_format: str | None = None
    bold: bool = False
    size: int | None = None
    colour: str | None = None
    fill: str | None = None
    align: Literal["left", "right"] | None = None
    # Wrapped text sits at the top of its cell, and its row grows to fit.
    wrap: bool = False
    # Thin grey lines on these sides of every cell.
    borders: tuple[Literal["left", "top", "right", "bottom"], ...] = ()


@dataclass(frozen=True)
class Format:
    """The style of a range. Where two overlap, the later one replaces the earlier one whole."""

    box: Box
    style: Style


@dataclass(frozen=True)
class Highlight:
    """A conditional format of bold, colour, fill and number format.

    `condition` is a formula for the top left cell, relative as in Excel's own dialog.
    """

    box: Box
    condition: str
    style: Style


@dataclass(frozen=True)
class Dropdown:
    """A cell that offers the cells of `choices`, on the same sheet."""

    row: int
    column: int
    choices: Box


@dataclass(frozen=True)
class Place:
    sheet: str
    box: Box

    def column(self, at: int, below: int = 0) -> "Place":
        """One column, counted from 0, without its first `below` rows."""
        top, left, bottom, _ = self.box
        return Place(self.sheet, Box(top + below, left + at, bottom, left + at))

    def cell(self, down: int, across: int = 0) -> "Place":
        return Place(self.sheet, Box.sized(self.box.top + down, self.box.left + across))


@dataclass(frozen=True)
class Frame:
    """A chart, `offset` to the right of a cell's corner. Sizes are pixels, of 0.75 points."""

    chart: Chart[Place]
    row: int
    column: int
    offset: int
    width: int
    height: int


@dataclass
class Printing:
    """How a sheet is printed. It is always one page wide."""

    is_portrait: bool = False
    is_one_page: bool = False
    # None prints all of it.
    area: Box | None = None
    # The row that heads every later page, and the rows that start a page.
    heading_row: int | None = None
    breaks: list[int] = field(default_factory=list)
    # Stands at the foot of each page.
    remark: str = ""

    @property
    def footers(self) -> tuple[str, str]:
        """The left and the right, in Excel's codes."""
        return f"&8{self.remark}", "&8&A, page &P"


@dataclass
class Sheet:
    """A sheet's cells, formats and charts. It is drawn with no gridlines."""

    name: str
    contents: list[Content] = field(default_factory=list)
    formats: list[Format] = field(default_factory=list)
    # By column, in characters.
    widths: dict[int, float] = field(default_factory=dict)
    frames: list[Frame] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    dropdowns: list[Dropdown] = field(default_factory=list)
    frozen_rows: int = 0
    # By row, in points.
    heights: dict[int, float] = field(default_factory=dict)
    merges: list[Box] = field(default_factory=list)
    is_hidden: bool = False
    printing: Printing = field(default_factory=Printing)


@dataclass(frozen=True)
class Renewal:
    """What gives way when a sheet is written again in place."""

    # The cells to empty, as the host holds them now, so that a failure can put them back.
    contents: list[Content]
    merges: list[Box]
    # The cells that take the new formats. The user's own are not among them.
    region: list[Box]
    # The names of the charts that xlreg drew. A user's copy can share one, and comes after it.
    charts: list[str]


def chart_names(sheet: Sheet) -> list[str]:
    """What the sheet's charts are called in an open workbook, to tell them from the user's own."""
    # Calc gives a copy the next free number at its name's end, so these end otherwise.
    return [f"xlreg chart ({number})" for number in range(1, len(sheet.frames) + 1)]


@dataclass(frozen=True)
class Report:
    sheets: tuple[Sheet, ...]


@dataclass(frozen=True)
class Source:
    """Where the data already lie in an open workbook, header included."""

    sheet: str
    y: Box
    # Side by side, as in a union.
    x: tuple[Box, ...]
    weights: Box | None
