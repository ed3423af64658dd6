"""One sheet of the tour: a question, a table on the left, and a chart above its formulas."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlreg import REG_LINEST
from xlreg.document import colours
from xlreg.document.cells import Cells
from xlreg.document.charts.chart import Axis, Chart, Series
from xlreg.document.charts.chart_data import ChartData
from xlreg.document.fitted_data import FittedData
from xlreg.fits.descriptions import Section
from xlreg.formula.cells import Grid
from xlreg.messages.notes import Voice
from xlreg.report.sheets import styles, tables
from xlreg.report.sheets.chart_sheet import ChartSheet
from xlreg.report.sheets.description import Place, Style
from xlreg.report.sheets.panel import Panel, chart_rows
from xlreg.report.tour.samples import Sample

TOP = 6
# Results start this far to the right of those beside them, so that formulas can be read in full.
BESIDE = 5
FORMATS = {"date": "mmm yyyy"}
_FORMULA = Style(colour=colours.GREEN)


class Lesson:
    """A sheet of the tour. With a `table` panel, the data lie there and not beside the results."""

    def __init__(self, panel: Panel, chart_sheet: ChartSheet, table: Panel | None = None) -> None:
        self.panel, self.chart_sheet, self.table = panel, chart_sheet, table or panel
        self.chart_data = ChartData()
        panel.sheet.printing.is_one_page = True
        self.question, self.left = "", 1
        # The first row of the latest result, and of the next.
        self.top = self.row = TOP + chart_rows()

    def ask(self, question: str, answer: str, sample: Sample, weighted: bool = False) -> FittedData:
        """Writes the question and its table. Any weights are the column before y."""
        self.question = question
        self.panel.title(question)
        self.panel.lines(2, answer.splitlines())
        self.panel.lines(TOP - 2, [sample.origin], styles.NOTE)
        is_beside = self.table is self.panel
        whole, width = Cells(sample.cells), len(sample.cells[0])
        tables.add_columns(self.table, TOP if is_beside else 1, 1, whole, FORMATS)
        if is_beside:
            self.panel.widths(width + 1, [3])
            self.left = width + 2
        self.panel.widths(self.left, [styles.NUMBER_WIDTH] * 2 * BESIDE)
        x, y = whole.part(across=slice(width - 1 - weighted)), whole.column(width - 1)
        return FittedData.of_cells(y, x, whole.column(width - 2) if weighted else None)

    def show(self, caption: str, result: Cells, across: int = 0, headed: bool = True) -> Place:
        """Adds a result below the last one, or `across` columns along and level with it."""
        if not across:
            self.top, self.row = self.row, self.row + len(result.rows) + 3
        panel, top, left = self.panel, self.top, self.left + across
        panel.values(top, left, [[caption]], styles.SUBTITLE)
        panel.values(top + 1, left, [[panel.formula_of(result).replace("$", "")]], _FORMULA)
        place = panel.put(top + 2 + (not headed), left, result, Style(align="right"))
        panel.round_figures(place)
        panel.fade_gaps(place)
        if headed:
            heading = panel.place(top + 2, left, 1, len(result.rows[0]))
            panel.style(heading, replace(styles.HEADING, align="right"))
        return place

    def style_sections(self, place: Place, sections: Sequence[Section]) -> None:
        """Marks the headings of a result that stacks these sections, and lets its labels wrap."""
        self.panel.style(place.column(0), Style(align="left", wrap=True))
        top, width = place.box.top, place.box.shape[1]
        for section in sections:
            if section.kind != "footnote":
                heading = self.panel.place(top, self.left, 1, width)
                self.panel.style(heading, styles.COLUMN_HEADING)
                self.panel.style(heading.cell(0), styles.HEADING)
            top += len(section.grid(Voice())) + 1

    def show_line(self, caption: str, data: FittedData, linest: Cells | None = None) -> None:
        """REG_LINEST, and Excel's own LINEST beside it."""
        self.show(caption, data.having(labels=True).view("REG_LINEST"))
        if linest is None:
            rows = REG_LINEST(data.y.rows[1:], data.x.rows[1:], True, True)
            linest = Cells(rows, f"LINEST({self.body(data.y)},{self.body(data.x)},TRUE,TRUE)")
        self.show("Excel's own LINEST", linest, BESIDE, headed=False)

    def typed(self, caption: str, cells: Grid) -> Cells:
        """A small table to type in, with a header."""
        self.panel.values(self.row, self.left, [[caption]], styles.SUBTITLE)
        self.panel.put(self.row + 1, self.left, typed := Cells(cells), styles.INPUT)
        heading = self.panel.place(self.row + 1, self.left, 1, len(cells[0]))
        self.panel.style(heading, styles.COLUMN_HEADING)
        self.row += len(cells) + 2
        return typed

    def body(self, columns: Cells) -> str:
        """The range without its header, as Excel's own functions need it."""
        return self.panel.ref(columns.part(slice(1, None)))

    def curve(
        self, name: str, data: FittedData, colour: str = colours.ORANGE, is_log: bool = False
    ) -> Series[Cells]:
        known = np.array([row[0] for row in data.x.rows[1:]], dtype=float)
        over, ends = below_heading(data.x), (known.min(), known.max())
        in_pieces = len(data.fit.parts) > 1
        x = self.chart_data.span(
            f"{self.panel.name}: x", over, ends, 200 if in_pieces else 41, is_log
        )
        y = self.chart_data.curve(data, x)
        return Series(name, x, y, "dots" if in_pieces else "line", colour)

    def plot(
        self, data: FittedData, *curves: Series[Cells], x: Axis | None = None, y: Axis | None = None
    ) -> None:
        x_name, y_name = (str(each.rows[0][0]) for each in (data.x, data.y))
        points = Series(
            "Data", below_heading(data.x), below_heading(data.y), "points", colours.BLUE
        )
        self.draw(
            Chart(f"{y_name} by {x_name}", x or Axis(x_name), y or Axis(y_name), (points, *curves))
        )

    def plot_predictions(self, data: FittedData) -> None:
        name, actual = data.y.rows[0][0], below_heading(data.y)
        predicted = below_heading(self.chart_data.keep(self.panel.name, data.view("REG_PREDICT")))
        series = (
            Series("Data", predicted, actual, "points", colours.BLUE),
            Series("Perfect prediction", actual, actual, "line", colours.ORANGE),
        )
        axes = Axis(f"Predicted {name}"), Axis(str(name))
        self.draw(Chart("Actual against predicted", *axes, series))

    def draw(self, chart: Chart[Cells]) -> None:
        self.chart_sheet.add_all(self.chart_data)
        self.panel.charts(TOP, self.left, [chart], 620)


def below_heading(columns: Cells) -> Cells:
    return columns.column(0, below=1)
