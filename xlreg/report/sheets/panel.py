"""A part of a report, and the sheet that it is laid out on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from xlsxwriter.utility import quote_sheetname, xl_range_abs

from xlreg.data.cells.grids import rectangle
from xlreg.document import colours
from xlreg.document.cells import Cells, Excerpt, SideBySide
from xlreg.document.charts.chart import Chart
from xlreg.formula.addresses import Box, cell_name
from xlreg.formula.cells import NUM, Cell, Grid
from xlreg.messages.notes import Refusal
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import (
    Content,
    Format,
    Formulas,
    Frame,
    Highlight,
    Place,
    Printing,
    Sheet,
    Spill,
    Style,
    Values,
    box_of,
)

CHART_HEIGHT = 320


def chart_rows(height: int = CHART_HEIGHT) -> int:
    """The rows that a chart covers, at Excel's default of 20 pixels each, and one to spare."""
    return height // 20 + 1


def corners(box: Box) -> list[int]:
    """A box as XlsxWriter takes it, counted from 0."""
    return [side - 1 for side in box]


def address(box: Box) -> str:
    return str(xl_range_abs(*corners(box)))


@dataclass
class Panel:
    """A part of a report. Its rows count from 1 below any `margin`. It uses `width` columns."""

    name: str
    sheet: Sheet
    is_live: bool
    margin: int = 0
    width: int = 1
    # Where a result's cells lie. The panels of a report share it. A union has several places.
    places: dict[Cells, tuple[Place, ...]] = field(default_factory=dict)

    def place(self, top: int, left: int, height: int = 1, width: int = 1) -> Place:
        box = Box.sized(self.margin + top, left, height, width)
        if not box.is_on_sheet:
            raise Refusal(
                NUM,
                f"The report's part {self.name} does not fit on a sheet. Use fewer rows or terms, "
                "or a smaller tree with max_depth.",
            )
        self.width = max(self.width, left + width - 1)
        return Place(self.sheet.name, box)

    def place_of(self, cells: Cells) -> Place:
        """Where cells lie that have been laid out, or that are made of such cells."""
        if isinstance(cells, SideBySide):
            first, last = self.place_of(cells.first), self.place_of(cells.last)
            return Place(first.sheet, first.box.span(last.box))
        if not isinstance(cells, Excerpt):
            [place] = self.places[cells]
            return place
        areas = self.places.get(cells.whole) or (self.place_of(cells.whole),)
        rows = range(areas[0].box.top, areas[0].box.bottom + 1)[cells.down]
        columns = [at for each in areas for at in range(each.box.left, each.box.right + 1)]
        columns = columns[cells.across]
        return Place(areas[0].sheet, Box(rows.start, columns[0], rows.stop - 1, columns[-1]))

    def ref(self, target: Place | Cells) -> str:
        """The reference for a formula on this sheet. Cells that lie nowhere give their formula."""
        if isinstance(target, Cells):
            if target.formula and target not in self.places:
                return self.formula_of(target).removeprefix("=")
            areas = self.places.get(target) or (self.place_of(target),)
            refs = ",".join(map(self.ref, areas))
            return f"({refs})" if len(areas) > 1 else refs
        sheet = "" if target.sheet == self.sheet.name else f"{quote_sheetname(target.sheet)}!"
        return sheet + address(target.box)

    def formula_of(self, cells: Cells) -> str:
        formula = cells.formula
        return "=" + (formula if isinstance(formula, str) else formula.text(self.ref))

    def values(self, top: int, left: int, rows: Grid, style: Style | None = None) -> Place:
        return self._add(Values(self.margin + top, left, rectangle(rows)), style)

    def lines(self, top: int, texts: list[str], style: Style | None = None) -> None:
        if texts:
            self.values(top, 1, [[text] for text in texts], style)

    def title(self, text: str, *notes: str) -> None:
        self.lines(1, [text], styles.TITLE)
        self.lines(2, list(notes), styles.NOTE)

    def headings(self, top: int, left: int, names: list[Cell]) -> None:
        """Adds headings for a column of labels and then columns of numbers."""
        place = self.values(top, left, [names], styles.COLUMN_HEADING)
        self.style(place.cell(0), styles.LABEL_HEADING)

    def formulas(
        self, top: int, left: int, texts: list[str], values: list[Cell], style: Style | None = None
    ) -> Place:
        return self._add(Formulas(self.margin + top, left, texts, values), style)

    def put(self, top: int, left: int, cells: Cells, style: Style | None = None) -> Place:
        """Lays out cells: their formula in a live report, and their values in any other."""
        if self.is_live and cells.formula:
            spill = Spill(self.margin + top, left, self.formula_of(cells), cells.rows)
            place = self._add(spill, style)
        else:
            place = self.values(top, left, cells.rows, style)
        self.places[cells] = (place,)
        return place

    def _add(self, content: Content, style: Style | None) -> Place:
        place = self.place(content.top - self.margin, content.left, *box_of(content).shape)
        self.sheet.contents.append(content)
        if style:
            self.style(place, style)
        return place

    def style(self, place: Place, style: Style) -> None:
        self.sheet.formats.append(Format(place.box, style))

    def highlight(self, place: Place, condition: str, style: Style) -> None:
        """Adds a conditional format. In `condition`, {} stands for each cell."""
        corner = cell_name(place.box.top, place.box.left)
        self.sheet.highlights.append(Highlight(place.box, condition.replace("{}", corner), style))

    def fade_gaps(self, place: Place) -> None:
        self.highlight(place, "=ISNA({})", Style(colour=colours.RULE))

    def round_figures(self, place: Place) -> None:
        """Shows about five digits of each number, whatever size an edit gives it."""
        for low, high, pattern in styles.BANDS:
            rounded = f"OR({{}}<>INT({{}}),ABS({{}})>={styles.WHOLE:G})"
            size = f"AND({rounded},ABS({{}})>={low:G},ABS({{}})<{high:G})"
            self.highlight(place, f"=IF(ISNUMBER({{}}),{size})", Style(pattern))

    def widths(self, left: int, widths: Sequence[float]) -> None:
        self.place(1, left, 1, len(widths))
        self.sheet.widths.update(enumerate(widths, left))

    def paragraph(self, row: int, columns: int, lines: int, style: Style) -> None:
        """Wraps a row's first cell across columns, and sets its height, as Excel will not."""
        place = self.place(row, 1, 1, columns)
        self.style(place, replace(style, wrap=True))
        self.sheet.merges.append(place.box)
        self.sheet.heights[place.box.top] = 1.4 * (style.size or 11) * lines + 3

    def print_to(self, row: int, column: int) -> None:
        self.sheet.printing.area = Box(1, 1, self.margin + row, column)

    def start_page(self, row: int) -> None:
        self.sheet.printing.breaks.append(self.margin + row)

    def charts(
        self,
        top: int,
        left: int,
        charts: list[Chart[Cells]],
        width: int,
        height: int = CHART_HEIGHT,
    ) -> None:
        """Adds charts side by side, each `width` pixels wide."""
        for at, chart in enumerate(charts):
            placed = chart.mapped(self.place_of)
            frame = Frame(placed, self.margin + top, left, at * (width + 8), width, height)
            self.sheet.frames.append(frame)


class Pages:
    """Hands out panels. `sheet_name` gives the name of a part's sheet."""

    def __init__(
        self, is_live: bool, sheet_name: Callable[[str], str] = str, margin: int = 0
    ) -> None:
        self.is_live, self.sheet_name, self.margin = is_live, sheet_name, margin
        self.panels: list[Panel] = []
        self.places: dict[Cells, tuple[Place, ...]] = {}

    def open(self, name: str, has_headings: bool = False) -> Panel:
        """The margin stays in view, and so do the headings in a table's first row."""
        frozen = self.margin + has_headings
        printing = Printing(heading_row=frozen if has_headings else None)
        sheet = Sheet(self.sheet_name(name), frozen_rows=frozen, printing=printing)
        self.panels.append(Panel(name, sheet, self.is_live, self.margin, places=self.places))
        return self.panels[-1]
