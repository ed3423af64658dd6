"""REG_SUMMARY as a part of the report, under the charts that check the fit."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from xlreg.data.cells.grids import rectangle
from xlreg.document.cells import Cells
from xlreg.document.charts.chart import Chart
from xlreg.document.result import FitResult
from xlreg.document.tables import SummaryTable
from xlreg.formula.cells import Cell, Grid
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place, Style
from xlreg.report.sheets.panel import Panel, chart_rows
from xlreg.report.sheets.printing import rows_on_a_page
from xlreg.report.sheets.tables import with_room

# The widest summary, that of a logistic fit, has this many columns.
COLUMNS = 11
# Characters that fit across the page, and from its second column on.
PAGE, INDENTED = 140, 100
# In characters: the printed width that such text needs, and the most for a portrait page.
LEAST_WIDTH, WIDEST_PORTRAIT = 126, 130
# The least width of a column of figures in a report of values, where none can grow.
NARROW = 11
CHART_WIDTH, CHART_HEIGHT = 430, 260
# These kinds of figure have no units, so their format does not depend on their size.
_FIXED = {"p-value": styles.P_VALUE, "test statistic": "0.00", "ratio": "0.00"}


def add_summary(
    panel: Panel, result: FitResult, tables: list[SummaryTable], charts: list[Chart[Cells]]
) -> list[Place]:
    """Adds the charts and the summary's tables, and returns where each table starts."""
    panel.title(result.title)
    top = 3
    for at in range(0, len(charts), 2):
        panel.charts(top, 1, charts[at : at + 2], CHART_WIDTH, CHART_HEIGHT)
        top += chart_rows(CHART_HEIGHT)
    tables = tables if panel.is_live else [table.without_gaps() for table in tables]
    widths = _widths(tables, panel.is_live)
    panel.widths(1, widths)
    if panel.is_live:
        return _add_live(panel, top, result, tables)
    # The page has the title already.
    tables[0] = replace(tables[0], rows=[["Statistics"], *tables[0].rows[1:]])
    columns = max(len(row) for table in tables for row in table.rows)
    printing = panel.sheet.printing
    printing.is_portrait = sum(widths[:columns]) <= WIDEST_PORTRAIT
    while sum(widths[:columns]) < LEAST_WIDTH:
        columns += 1
    width = sum(widths[:columns])
    pager, places = _Pager(panel, top, rows_on_a_page(panel.sheet, width)), []
    for at, table in enumerate(tables):
        if result.has_groups and table.is_list:
            # Only a group's first table names it, so the others stay on its page.
            rest = takewhile(lambda each: not each.is_list, tables[at + 1 :])
            pager.keep_together(len(table.rows) + sum(len(each.rows) + 1 for each in rest))
        places.append(pager.add(table, widths))
    panel.fade_gaps(panel.place(top, 1, pager.row - top, len(widths)))
    panel.print_to(pager.row - 1, columns)
    return places


def column_formats(table: SummaryTable) -> list[str | None]:
    """One number format for each column. An estimate shares one with its error and bounds."""
    _, *body = rectangle(table.rows)
    columns = [(kind, [row[at] for row in body]) for at, kind in enumerate(table.column_kinds)]
    estimates = [
        cell for kind, cells in columns if kind in ("estimate", "standard error") for cell in cells
    ]
    shared = ("estimate", "standard error", "bound") if "estimate" in table.column_kinds else ()
    formats: list[str | None] = []
    for kind, cells in columns:
        if kind == "text":
            # A group's name may be a number, which rounding would change.
            formats.append(None)
        elif kind in _FIXED and all(abs(cell) < 1e9 for cell in cells if isinstance(cell, float)):
            formats.append(_FIXED[kind])
        else:
            formats.append(styles.figures_format(estimates if kind in shared else cells))
    return formats


def _widths(tables: Sequence[SummaryTable], is_live: bool) -> list[float]:
    rows = rectangle([row for table in tables for row in table.rows])
    labels = (row[0] for row in rows if row[1] != "")
    widths = [styles.text_width(labels, 34 if is_live else 24, 70)]
    listed = max((len(row) for table in tables if table.is_list for row in table.rows), default=0)
    widths += [
        styles.NUMBER_WIDTH if is_live or at < listed else NARROW
        for at in range(1, max(len(rows[0]), COLUMNS))
    ]
    for table in (table for table in tables if table.has_columns):
        columns = zip(zip(*rectangle(table.rows), strict=True), column_formats(table), strict=True)
        for at, (cells, pattern) in list(enumerate(columns))[1:]:
            least = max(widths[at], styles.number_width(cells, pattern))
            # A heading wraps between its words.
            widths[at] = styles.text_width(
                [*str(cells[0]).split(), *cells[1:]], least, max(least, 50)
            )
    return widths


def _flowed(row: list[Cell]) -> Grid:
    """The row as lines that fit the page. Long text runs on over the empty cells beside it."""
    *labels, text = row
    if not isinstance(text, str):
        return [row]
    indent: list[Cell] = [""] * len(labels)
    first, *rest = textwrap.wrap(text, INDENTED if labels else PAGE, break_on_hyphens=False) or [""]
    return [[*labels, first], *([*indent, piece] for piece in rest)]


class _Pager:
    """Keeps a short section on one page, and heads each page of a long one."""

    def __init__(self, panel: Panel, row: int, page: int) -> None:
        self.panel, self.row, self.page, self.start = panel, row, page, 1

    def add(self, table: SummaryTable, widths: Sequence[float]) -> Place:
        rows = table.rows
        if table.kind != "table":
            rows = [line for row in rows for line in _flowed(row)]
        # The further lines of a heading that wraps take the room of rows.
        headings = zip(map(str, rows[0]), widths, strict=False) if table.has_columns else ()
        wrapped = max([1, *(len(textwrap.wrap(text, int(width))) for text, width in headings)]) - 1
        self.keep_together(len(rows) + wrapped)
        self.start -= wrapped
        first = self.panel.place(self.row, 1)
        if table.kind == "footnote":
            self.panel.values(self.row, 1, rows, styles.NOTE)
            self.row += len(rows) + 1
            return first
        formats = column_formats(table) if table.has_columns else None
        heading, *body = rows
        while len(body) > (room := self.start + self.page - self.row - 1):
            self._add_rows([heading, *body[:room]], formats, table, widths[0])
            del body[:room]
            self._start_page()
            self.start -= wrapped
        self._add_rows([heading, *body], formats, table, widths[0])
        self.row += 1
        return first

    def keep_together(self, rows: int) -> None:
        """Starts a page if that keeps so many rows on one, and wastes no more than half of this."""
        if self.row + min(rows, self.page // 2) > self.start + self.page:
            self._start_page()

    def _start_page(self) -> None:
        self.start = self.row
        self.panel.start_page(self.row)

    def _add_rows(
        self, rows: Grid, formats: list[str | None] | None, table: SummaryTable, label_width: float
    ) -> None:
        panel = self.panel
        place = panel.values(self.row, 1, rows)
        for at, pattern in list(enumerate((formats or [])[: place.box.shape[1]]))[1:]:
            panel.style(place.column(at), Style(pattern, align="right"))
        for down, (name, *cells) in enumerate(rows[1:], 1):
            if len(str(name)) > label_width and cells:
                panel.style(place.cell(down), Style(wrap=True))
            for across, cell in enumerate(() if formats else cells, 1):
                if not isinstance(cell, str):
                    is_p = table.row_kinds.get(name) == "p-value"
                    pattern = styles.P_VALUE if is_p else styles.figure_format(cell)
                    panel.style(place.cell(down, across), Style(pattern, align="right"))
                elif across > 1 and cell:
                    # The name of a second figure in the row.
                    panel.style(place.cell(down, across), Style(align="right"))
        panel.style(panel.place(self.row, 1, 1, place.box.shape[1]), styles.COLUMN_HEADING)
        panel.style(place.cell(0), styles.LABEL_HEADING if formats else styles.HEADING)
        self.row += len(rows)


def _add_live(
    panel: Panel, top: int, result: FitResult, tables: Sequence[SummaryTable]
) -> list[Place]:
    """Adds REG_SUMMARY. An edit can move its tables, so conditional formats find the headings.

    The result's empty cells hold empty text, which long text cannot run over: it must wrap.
    """
    summary = result.data.view("REG_SUMMARY")
    place = with_room(panel.put(top, 1, summary))
    panel.style(place, Style(align="right", wrap=True))
    panel.style(place.column(0), Style(wrap=True))
    if any(isinstance(row[1], str) and row[1] and not any(row[2:3]) for row in summary.rows):
        panel.widths(2, [60])
        panel.style(place.column(1), Style(align="left", wrap=True))
    # A long line after a gap is a footnote.
    first = place.box.top
    over, beside, own = f"$A{first - 1}", f"$B{first - 1}", f"$A{first}"
    panel.highlight(place, f'=AND({over}&{beside}="",{own}<>"",LEN({own})<150)', styles.HEADING)
    panel.fade_gaps(place)
    places, longest = [], rows_on_a_page(panel.sheet, 0) // 2
    # The leaves of a tree come and go, and take their tables with them.
    is_steady = not result.tree
    for table in tables:
        height = len(table.rows)
        places.append(panel.place(top, 1, height, max(map(len, table.rows))))
        if is_steady:
            format_live(panel, places[-1], table)
        if is_steady and table.has_columns and height > longest:
            longest, panel.sheet.printing.heading_row = height, places[-1].box.top
        top += height + 1
    if not is_steady:
        panel.round_figures(place)
    return places


def format_live(panel: Panel, place: Place, table: SummaryTable) -> None:
    rows = table.rows
    if not table.has_columns:
        if place.box.shape[1] > 1 and len(rows) > 1:
            for down, (name, *_) in enumerate(rows):
                if table.row_kinds.get(name) == "p-value":
                    panel.highlight(place.cell(down, 1), "=ISNUMBER({})", Style(styles.P_VALUE))
            panel.round_figures(place.column(1, below=1))
        return
    for at, pattern in list(enumerate(column_formats(table)))[1:]:
        panel.style(place.column(at), Style(pattern, align="right", wrap=True))
        if pattern and pattern.startswith("#,##0"):
            # Should an edit change their size, no figure shows as 0 or overflows its cell.
            least = 10.0 ** -len(pattern.partition(".")[2])
            cells = [row[at] for row in rectangle(rows)]
            most = 100 * max((abs(cell) for cell in cells if isinstance(cell, float)), default=0)
            size = f"OR(ABS({{}})<{least:G},ABS({{}})>{max(most, 1e4):.0E})"
            odd = f"=IF(ISNUMBER({{}}),AND({{}}<>0,{size}))"
            panel.highlight(place.column(at), odd, Style(styles.SCIENTIFIC))
