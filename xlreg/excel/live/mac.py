"""Excel for Mac, where `.api` is an appscript reference in Excel's AppleScript terms."""

import subprocess
from typing import Any

import xlwings
from appscript import k  # type: ignore[import-not-found]
from xlwings.main import ChartAxis

from xlreg.buttons.host import Hidden, HostError
from xlreg.excel.live.desktop import TITLE, Desktop
from xlreg.excel.live.driver import SIDE_MARGIN
from xlreg.excel.wire import ERROR_NUMBERS
from xlreg.formula.addresses import Box
from xlreg.formula.cells import VALUE, Cell, CellError, Grid
from xlreg.functions.function import FunctionCall
from xlreg.report.sheets.description import Place, Printing

_SHOW = "display dialog (item 2 of argv) with title (item 1 of argv)"
_CANCELLED = "(-128)"
# Here the pages down a sheet must be a number, and Excel takes only as many as it needs.
_ANY_PAGES = 9999
_NO_FORMULAS = (
    "This button works on REG_ formulas, which this add-in cannot calculate on a Mac. Use the "
    "Office add-in, or save the workbook and run in Terminal: xlreg check FILE"
)


def tell(message: str) -> None:
    _dialog(f'{_SHOW} buttons {{"OK"}} default button 1', message)


class Mac(Desktop):
    has_formulas = False

    def tell(self, message: str) -> None:
        tell(message)

    def ask(self, question: str, default: str) -> str | None:
        return _dialog(
            f"text returned of ({_SHOW} default answer (item 3 of argv))", question, default
        )

    def active_cell(self) -> tuple[str, Cell]:
        raise HostError(_NO_FORMULAS)

    def recalculate_active_formula(self) -> list[FunctionCall]:
        raise HostError(_NO_FORMULAS)

    def fix_links(self) -> int:
        raise HostError(_NO_FORMULAS)

    def full_name(self, book: xlwings.Book) -> str:
        return str(book.api.full_name.get())

    def read(self, place: Place) -> Grid:
        source = self.range(place).api
        values, texts = _rows(source.value2.get()), _rows(source.string_value.get())
        return [list(map(_cell, *pair)) for pair in zip(values, texts, strict=True)]

    def hidden(self, place: Place) -> Hidden:
        (top, left, bottom, right), source = place.box, self.range(place).api
        return Hidden(
            _flagged(range(top, bottom + 1), source.entire_row.rows.hidden.get()),
            _flagged(range(left, right + 1), source.entire_column.columns.hidden.get()),
        )

    def counts_from_1904(self) -> bool:
        return self.book.api.date_1904.get() is True

    def count_from_1904(self) -> None:
        self.book.api.date_1904.set(True)

    def local_formula(self, cell: xlwings.Range) -> str:
        return str(cell.api.formula_local.get())

    def set_local_format(self, target: xlwings.Range, pattern: str) -> None:
        target.api.number_format_local.set(pattern)

    def set_rule_format(self, rule: xlwings.ConditionalFormat, pattern: str) -> None:
        rule.impl.api.number_format.set(pattern)

    def add_series(self, chart: xlwings.Chart) -> None:
        chart.api[1].make(new=k.series, at=chart.api[1].end)

    def set_series_ranges(
        self, series: xlwings.ChartSeries, x: xlwings.Range, y: xlwings.Range
    ) -> None:
        series.api.series_values.set(y.api)
        series.api.xvalues.set(x.api)

    def dash_series(self, series: xlwings.ChartSeries) -> None:
        series.api.border.line_style.set(k.dash)

    def show_name(self, series: xlwings.ChartSeries) -> None:
        series.api.apply_data_labels(show_series_name=True, show_value=False)
        series.api.data_labels[1].position.set(k.label_position_below)

    def add_whiskers(
        self, series: xlwings.ChartSeries, less: xlwings.Range, more: xlwings.Range
    ) -> None:
        series.api.error_bar(
            direction=k.error_bar_direction_y,
            include=k.error_bar_include_both,
            type=k.error_bar_type_custom,
            amount=more.api,
            minus_values=less.api,
        )

    def make_logarithmic(self, axis: ChartAxis) -> None:
        axis.api.scale_type.set(k.scale_logarithmic)

    def lower_labels(self, axis: ChartAxis) -> None:
        axis.api.tick_label_position.set(k.tick_label_position_low)

    def set_up_page(self, sheet: xlwings.Sheet, printing: Printing) -> None:
        page, heading = sheet.page_setup.api, printing.heading_row
        page.page_orientation.set(k.portrait if printing.is_portrait else k.landscape)
        page.zoom.set(False)
        page.fit_to_pages_wide.set(1)
        page.fit_to_pages_tall.set(1 if printing.is_one_page else _ANY_PAGES)
        page.left_margin.set(SIDE_MARGIN)
        page.right_margin.set(SIDE_MARGIN)
        page.left_footer.set(printing.footers[0])
        page.right_footer.set(printing.footers[1])
        page.print_title_rows.set(f"${heading}:${heading}" if heading else "")
        sheet.api.reset_all_page_breaks()
        for row in printing.breaks:
            sheet.api.rows[row].page_break.set(k.page_break_manual)

    def freeze_rows(self, count: int) -> None:
        window = self.book.api.windows[1]
        window.freeze_panes.set(False)
        window.split.set(False)
        window.scroll_row.set(1)
        window.split_column.set(0)
        window.split_row.set(count)
        window.freeze_panes.set(True)

    def is_protected(self, sheet: xlwings.Sheet) -> bool:
        return bool(sheet.api.protect_contents.get())

    def formula_area(self, cell: Place) -> Box:
        """AppleScript has no word for the cells that a formula spills over."""
        source = self.range(cell).api
        return Box.named(source.current_array.get_address()) if source.has_array.get() else cell.box

    def remove_legend_entry(self, chart: xlwings.Chart, number: int) -> None:
        chart.legend.api.legend_entries[number].delete()


def _dialog(statement: str, *texts: str) -> str | None:
    """Shown by osascript, which needs no right to control Excel. The texts go as arguments."""
    lines = ("on run argv", "activate", statement, "end run")
    command = ["/usr/bin/osascript", *(part for line in lines for part in ("-e", line))]
    shown = subprocess.run([*command, TITLE, *texts], capture_output=True, encoding="utf-8")
    if _CANCELLED in shown.stderr:
        return None
    if shown.returncode:
        # Without the texts, which may quote cells and would reach the log.
        raise subprocess.CalledProcessError(shown.returncode, command[0])
    return shown.stdout.removesuffix("\n")


def _rows(values: Any) -> list[list[Any]]:
    """AppleScript gives one cell as a value, and one row as a flat list."""
    row = values if isinstance(values, list) else [values]
    return row if isinstance(row[0], list) else [row]


def _flagged(numbers: range, flags: object) -> frozenset[int]:
    """AppleScript gives a list with a flag for each number, or one flag for them all."""
    each = flags if isinstance(flags, list) else [flags] * len(numbers)
    return frozenset(number for number, flag in zip(numbers, each, strict=True) if flag is True)


def _cell(value: object, shown: str) -> Cell:
    """An error has no value, like a blank, and is told by what the cell shows."""
    if value != "" and isinstance(value, bool | str):
        return value
    if isinstance(value, int | float):
        return float(value)
    if not shown.startswith("#"):
        return None
    return CellError(shown) if shown in ERROR_NUMBERS else VALUE
