"""The sheet of cells that a report's charts are tied to."""

from xlreg.document.cells import Cells
from xlreg.document.charts.chart_data import ChartColumn, ChartData
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Style
from xlreg.report.sheets.panel import Panel

TOP = 5


class ChartSheet:
    def __init__(self, panel: Panel) -> None:
        self.panel, self.left = panel, 1
        # Hiding is the only way to keep a whole sheet from being printed.
        panel.sheet.is_hidden = True
        panel.title("Chart data", "The charts are tied to these cells.")

    def add_all(self, data: ChartData) -> None:
        for cells, headings in data.headings.items():
            self.add(headings, cells)

    def add(self, headings: list[str], cells: Cells) -> None:
        panel, left = self.panel, self.left
        panel.values(TOP - 1, left, [[*headings]], styles.COLUMN_HEADING)
        panel.widths(left, [styles.text_width([name]) for name in headings])
        self.left += len(headings)
        first, rest = cells, []
        if panel.is_live and isinstance(cells, ChartColumn) and cells.cell_formulas:
            pairs = zip(cells.rows, cells.cell_formulas, strict=True)
            first, *rest = (Cells([row], formula) for row, formula in pairs)
            panel.places[cells] = (panel.place(TOP, left, len(cells.rows)),)
        if first.formula:
            panel.fade_gaps(panel.put(TOP, left, first, Style(align="right")))
        else:
            panel.put(TOP, left, first)
        for row, cell in enumerate(rest, TOP + 1):
            panel.put(row, left, cell)
