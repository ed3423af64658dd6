"""Excel for Windows, where `.api` is Excel's COM object model."""

from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

import xlwings
from xlwings.main import ChartAxis

from xlreg.addin.listeners import listening
from xlreg.buttons.failures import log_failure
from xlreg.buttons.host import Hidden, HostError
from xlreg.excel import english
from xlreg.excel.live.desktop import TITLE, Desktop
from xlreg.excel.live.driver import SIDE_MARGIN
from xlreg.excel.live.links import enter_again
from xlreg.excel.wire import read_cell, read_rows
from xlreg.formula.addresses import Box
from xlreg.formula.cells import Cell, Grid
from xlreg.functions.function import FunctionCall
from xlreg.report.sheets.description import Place, Printing
from xlreg.report.xlsx.addin_link import ADDIN_FILE

# Excel's constants: an InputBox for text, xlExcelLinks and msoLineDash.
_TEXT, _EXCEL_LINKS, _DASHED = 2, 1, 4
# xlY, xlErrorBarIncludeBoth, xlErrorBarTypeCustom, xlScaleLogarithmic, xlTickLabelPositionLow.
_ALONG_VALUES, _BOTH_WAYS, _CUSTOM, _LOGARITHMIC, _LOW = 1, 1, -4114, -4133, -4134
# xlCellTypeVisible, xlPortrait and xlLandscape.
_VISIBLE, _PORTRAIT, _LANDSCAPE = 12, 1, 2
# xlLabelPositionBelow.
_BELOW = 1
_ATTEMPTS = 50


class Windows(Desktop):
    has_formulas = True
    longest_question = 255

    def __init__(self, app: xlwings.App, addin: str) -> None:
        """`addin` is the path of the add-in that this Excel has loaded."""
        super().__init__(app)
        self.addin = addin

    def tell(self, message: str) -> None:
        self.app.alert(message, TITLE)

    def ask(self, question: str, default: str) -> str | None:
        if len(question) > self.longest_question:
            first, _, question = question.rpartition("\n\n")
            self.tell(first)
        answer = self.app.api.InputBox(Prompt=question, Title=TITLE, Default=default, Type=_TEXT)
        return None if answer is False else str(answer)

    def refuse_if_busy(self) -> None:
        """Excel takes no orders while a cell is edited, and xlwings would try again for ever."""
        engine = vars(xlwings)["_xlwindows"]
        before, engine.N_COM_ATTEMPTS = engine.N_COM_ATTEMPTS, _ATTEMPTS
        try:
            self.app.interactive = self.app.interactive
        except Exception:
            raise HostError(
                "Excel is busy. Finish the cell that you are editing, or close its dialog, and try "
                "again."
            ) from None
        finally:
            engine.N_COM_ATTEMPTS = before

    def full_name(self, book: xlwings.Book) -> str:
        return str(book.api.FullName)

    def read(self, place: Place) -> Grid:
        # xlwings would round money, and take errors for blanks.
        values = self.range(place).api.Value2
        rows: Any = read_rows(values if isinstance(values, tuple) else [values])
        return list(map(list, rows))

    def hidden(self, place: Place) -> Hidden:
        """Asked of several rows or columns, Excel's Hidden answers only for the first."""
        sheet, (top, left, bottom, right) = self.book.sheets[place.sheet].api, place.box
        rows, columns = range(top, bottom + 1), range(left, right + 1)
        visible = [each for each in columns if not sheet.Cells(top, each).EntireColumn.Hidden]
        if visible and top < bottom and not sheet.ProtectContents:
            runs = self.range(place.column(visible[0] - left)).api.SpecialCells(_VISIBLE).Areas
            spans = ((run.Row, run.Count) for run in runs)
            shown = [first + at for first, count in spans for at in range(count)]
        else:
            # SpecialCells takes one cell for the whole sheet, and a protected sheet may refuse it.
            shown = [each for each in rows if not sheet.Cells(each, left).EntireRow.Hidden]
        return Hidden(frozenset(rows).difference(shown), frozenset(columns).difference(visible))

    def set_array_formula(self, target: xlwings.Range, formula: str) -> None:
        english.set_array_formula(target.api, formula)

    def add_name(self, sheet: xlwings.Sheet, name: str, formula: str) -> None:
        english.add_name(sheet.api, name, formula)

    def number_format(self, cell: Place) -> str:
        return english.number_format(self.range(cell).api)

    def set_number_format(self, target: xlwings.Range, pattern: str) -> None:
        english.set_number_format(target.api, pattern)

    def set_axis_format(self, axis: ChartAxis, pattern: str) -> None:
        english.set_number_format(axis.api.TickLabels, pattern)

    def counts_from_1904(self) -> bool:
        return bool(self.book.api.Date1904)

    def count_from_1904(self) -> None:
        self.book.api.Date1904 = True

    def local_formula(self, cell: xlwings.Range) -> str:
        return str(cell.api.FormulaLocal)

    def set_local_format(self, target: xlwings.Range, pattern: str) -> None:
        target.api.NumberFormatLocal = pattern

    def set_rule_format(self, rule: xlwings.ConditionalFormat, pattern: str) -> None:
        rule.impl.api.NumberFormat = pattern

    def add_series(self, chart: xlwings.Chart) -> None:
        chart.api[1].SeriesCollection().NewSeries()

    def set_series_ranges(
        self, series: xlwings.ChartSeries, x: xlwings.Range, y: xlwings.Range
    ) -> None:
        series.api.Values = y.api
        series.api.XValues = x.api

    def dash_series(self, series: xlwings.ChartSeries) -> None:
        line = series.api.Format.Line
        line.DashStyle, line.Weight = _DASHED, 1

    def show_name(self, series: xlwings.ChartSeries) -> None:
        series.api.HasDataLabels = True
        labels = series.api.DataLabels()
        labels.ShowSeriesName, labels.ShowValue, labels.Position = True, False, _BELOW

    def add_whiskers(
        self, series: xlwings.ChartSeries, less: xlwings.Range, more: xlwings.Range
    ) -> None:
        series.api.ErrorBar(_ALONG_VALUES, _BOTH_WAYS, _CUSTOM, more.api, less.api)

    def make_logarithmic(self, axis: ChartAxis) -> None:
        axis.api.ScaleType = _LOGARITHMIC

    def lower_labels(self, axis: ChartAxis) -> None:
        axis.api.TickLabelPosition = _LOW

    def set_up_page(self, sheet: xlwings.Sheet, printing: Printing) -> None:
        page, heading = sheet.page_setup.api, printing.heading_row
        page.Orientation = _PORTRAIT if printing.is_portrait else _LANDSCAPE
        # False is as many pages as it takes.
        page.Zoom, page.FitToPagesWide, page.FitToPagesTall = False, 1, printing.is_one_page and 1
        page.LeftMargin = page.RightMargin = SIDE_MARGIN
        page.LeftFooter, page.RightFooter = printing.footers
        page.PrintTitleRows = f"${heading}:${heading}" if heading else ""
        sheet.api.ResetAllPageBreaks()
        for row in printing.breaks:
            sheet.api.HPageBreaks.Add(sheet.api.Cells(row, 1))

    def freeze_rows(self, count: int) -> None:
        window = self.book.api.Windows(1)
        window.FreezePanes, window.Split, window.ScrollRow = False, False, 1
        window.SplitColumn, window.SplitRow, window.FreezePanes = 0, count, True

    def is_protected(self, sheet: xlwings.Sheet) -> bool:
        return bool(sheet.api.ProtectContents)

    def formula_area(self, cell: Place) -> Box:
        source = self.range(cell).api
        # Excel 2019 and older do not know HasSpill.
        with suppress(Exception):
            if source.HasSpill:
                return Box.named(source.SpillParent.SpillingToRange.Address)
        return Box.named(source.CurrentArray.Address) if source.HasArray else cell.box

    def remove_legend_entry(self, chart: xlwings.Chart, number: int) -> None:
        chart.legend.api.LegendEntries(number).Delete()

    def active_cell(self) -> tuple[str, Cell]:
        cells = self._formula_cells()
        formula = str(cells.Cells(1, 1).Formula) if cells.HasFormula else ""
        return formula, read_cell(self._active_cell().Value2)

    def recalculate_active_formula(self) -> list[FunctionCall]:
        with listening() as calls:
            self._formula_cells().Calculate()
        return calls

    def fix_links(self) -> int:
        stale = self._stale_links()
        try:
            for link in stale:
                self.book.api.ChangeLink(link, self.addin, _EXCEL_LINKS)
        except Exception as fault:
            log_failure(fault)
        if left := self._stale_links():
            raise HostError(
                f"Excel would not change the link to {left[0]}. Unprotect any protected sheet, and "
                "try again."
            )
        return max(len(stale), enter_again(self.book))

    def _stale_links(self) -> list[str]:
        links = self.book.api.LinkSources(_EXCEL_LINKS) or ()
        paths = ((link, PureWindowsPath(link)) for link in links)
        own = (PureWindowsPath(self.addin), PureWindowsPath(ADDIN_FILE))
        return [link for link, path in paths if path.name.lower() == ADDIN_FILE and path not in own]

    def _active_cell(self) -> Any:
        return self.selected_cells().api.Application.ActiveCell

    def _formula_cells(self) -> Any:
        cell = self._active_cell()
        # Excel 2019 and older do not know HasSpill.
        with suppress(Exception):
            if cell.HasSpill:
                return cell.SpillParent
        return cell.CurrentArray if cell.HasArray else cell
