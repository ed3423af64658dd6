"""The report's first page: the findings, the main charts, and the terms that matter."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from xlreg.data.cells.grids import rectangle
from xlreg.data.cells.levels import label
from xlreg.data.cells.quantities import folded
from xlreg.document import odds_ratios, standards
from xlreg.document.cells import Cells
from xlreg.document.charts.chart import Chart
from xlreg.document.charts.choice import USUAL_RANGE, FitCharts
from xlreg.document.charts.survival_plots import AT_RISK_REMARK, AT_RISK_TITLE
from xlreg.document.result import FitResult
from xlreg.document.tables import SummaryTable, is_all_gaps
from xlreg.fits.capabilities import per_class, quoted_by
from xlreg.fits.grouped import groups_of, one_group, survival_of
from xlreg.formula.addresses import Box
from xlreg.functions.views.effects import CHANGE, HIGH
from xlreg.functions.views.means import MEAN, OTHER_LEVEL
from xlreg.messages.wording import listed
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place, Printing, Style
from xlreg.report.sheets.new_rows import REMARK, NewRowColumns, StyledColumn
from xlreg.report.sheets.panel import Panel, chart_rows
from xlreg.report.sheets.summary import column_formats
from xlreg.report.sheets.tree_drawing import WIDTH, Drawing

# The page is WIDTH characters wide, which is so many pixels and holds so many letters of prose.
PIXELS, LETTERS = 850, 136
MAIN_HEIGHT, SMALL_HEIGHT = 360, 260
# More would shrink the page too far.
MOST_TERMS, MOST_NEW_ROWS, MOST_NOTE_LINES = 10, 24, 8
MOST_GROUPS = 16
# So few leave room for the small charts.
FEW_NEW_ROWS = 3
TABLE_COLUMNS, COLUMN_WIDTH = 7, 14.5
IN_POINTS = "A change is in percentage points of the predicted chance."


def _wrapped(text: str, letters: int = LETTERS) -> list[str]:
    return textwrap.wrap(text, letters, break_on_hyphens=False)


def _fits_page(new: NewRowColumns) -> bool:
    is_narrow = len(new.values) + len(new.remarks) < TABLE_COLUMNS
    return is_narrow and len(new.predictions.given.rows) <= 1 + MOST_NEW_ROWS


def _heading(column: StyledColumn) -> str:
    return label(column.cells.rows[0][0])


def _inputs_shown(new: NewRowColumns, room: int) -> list[StyledColumn]:
    """As many as there is room for: the first, then those that a remark names, then the others."""
    remarks = folded(" ".join(str(cell) for each in new.remarks for (cell,) in each.cells.rows[1:]))
    first, *rest = new.inputs
    rest.sort(
        key=lambda each: not re.search(rf" {re.escape(folded(_heading(each)))}(?!\w)", remarks)
    )
    chosen = [first, *rest][:room]
    return [each for each in new.inputs if each in chosen]


def _figures(table: Cells, formats: Sequence[str | None]) -> list[StyledColumn]:
    return [
        StyledColumn(column, Style(pattern, align="right"))
        for column, pattern in zip(table.columns()[:TABLE_COLUMNS], formats, strict=False)
        if not is_all_gaps([cell for (cell,) in column.rows])
    ]


def effects_format(charts: FitCharts, effects: Cells) -> str | None:
    """The number format of the changes and their bounds."""
    figures = (cell for row in effects.rows for cell in row[CHANGE : HIGH + 1])
    return (styles.chances_format if charts.effects_are_chances else styles.figures_format)(figures)


class FirstPage:
    """The first page. It is opened first, but written last, from the top down."""

    def __init__(self, panel: Panel, result: FitResult) -> None:
        self.panel, self.result, self.row, self.columns = panel, result, 1, TABLE_COLUMNS
        self.remarks: list[str] = []

    @staticmethod
    def has_room_for(notes: Sequence[str]) -> bool:
        return sum(len(note) // LETTERS + 1 for note in notes) <= MOST_NOTE_LINES

    def charts_shown(self, new: NewRowColumns | None) -> int:
        """How many charts the page has room for, beside a drawn tree or a table of new rows."""
        if (tree := self.result.tree) and len(tree.leaves) > 1:
            return 2 if len(tree.leaves) <= 12 else 0
        fit = self.result.data.fit
        if len(groups_of(fit)) > FEW_NEW_ROWS and quoted_by(one_group(fit)):
            return 1
        is_long = new and _fits_page(new) and len(new.predictions.given.rows) > 1 + FEW_NEW_ROWS
        return 1 if is_long or self.result.standards or survival_of(fit) else 3

    def open(self, found: list[str], live: Cells | None, warning: Place | None) -> None:
        """Adds the title, the findings and any tree. `live` holds the findings as a formula."""
        panel, result, tree = self.panel, self.result, self.result.tree
        drawing = Drawing(panel, result.data, tree) if tree and len(tree.leaves) > 1 else None
        if drawing:
            self.columns = drawing.set_widths()
        else:
            widths = [COLUMN_WIDTH] * (TABLE_COLUMNS - 1)
            panel.widths(1, [WIDTH - sum(widths), *widths])
        panel.lines(1, [result.subject], styles.TITLE)
        if live:
            texts = [str(text) for (text,) in live.rows]
            cells = [f"={panel.ref(live.cell(at))}" for at in range(len(texts))]
            panel.formulas(2, 1, cells, [*texts])
        else:
            panel.lines(2, texts := [result.opening, *found])
        for row, text in enumerate(texts, 2):
            # An edit may make a live sentence longer.
            lines = max(len(_wrapped(text, LETTERS * 11 // 12)), 2 if live and row > 2 else 1)
            panel.paragraph(row, self.columns, lines, styles.FINDING if row > 2 else styles.NOTE)
        self.row = len(texts) + 3
        if drawing:
            if warning:
                panel.formulas(self.row - 1, 1, [f"={panel.ref(warning)}"], [""], styles.WARNING)
            self.row = drawing.add_first_part(self.row)

    def add_charts(self, charts: list[Chart[Cells]]) -> None:
        """Adds one chart across the page, and two side by side."""
        wide = 0 if len(charts) == 2 and self.row > 12 else 1
        for own, height in ((charts[:wide], MAIN_HEIGHT), (charts[wide:], SMALL_HEIGHT)):
            if own:
                width = (PIXELS + 8) // len(own) - 8
                self.panel.charts(self.row, 1, own, width, height)
                self.row += chart_rows(height)

    def add_at_risk(self, table: Cells) -> None:
        self._remark(AT_RISK_TITLE, styles.SUBTITLE)
        self._add_table(
            _figures(table, list(map(styles.figures_format, zip(*table.rows, strict=True))))
        )
        self._remark(AT_RISK_REMARK)
        self.row += 1

    def add_new_rows(self, new: NewRowColumns) -> None:
        """Repeats a forecast or a few new rows here, since they are what the reader came for."""
        if self.columns != TABLE_COLUMNS or not _fits_page(new):
            kind = new.predictions.kind.lower()
            self._remark(f"The sheet {new.sheet} has the {kind}.", styles.SUBTITLE)
            self.row += 1
            return
        # Remarks are left off while there are none, unless an edit could bring some.
        remarks = [
            each for each in new.remarks if self.panel.is_live or any(map(any, each.cells.rows[1:]))
        ]
        bounds = new.bounds if len(new.values) == 1 else []
        outputs = [*new.values, *bounds, *remarks]
        inputs = _inputs_shown(new, TABLE_COLUMNS - len(outputs))
        self._remark(new.predictions.kind, styles.SUBTITLE)
        self._add_table([*inputs, *outputs])
        for note in new.predictions.bounds_notes if bounds else ():
            self._remark(note)
        absent = ["the bounds"] if new.bounds and not bounds else []
        if absent := absent + [_heading(each) for each in new.inputs if each not in inputs]:
            self._remark(f"The sheet {new.sheet} also has {listed(absent, 6)}.")
        self.row += 1

    def add_odds_ratios(self, tables: Sequence[SummaryTable], places: Sequence[Place]) -> None:
        if (found := odds_ratios.odds_ratios_among(tables, self.result.data.fit)) is None:
            return
        table, first = tables[found.table], odds_ratios.FIRST_TERM
        cells = self._placed(table, places[found.table]).part(slice(first + MOST_TERMS))
        formats, count = column_formats(table), len(table.rows) - first
        columns = [
            each for at in found.columns for each in _figures(cells.column(at), [formats[at]])
        ]
        some = f" (the first {MOST_TERMS} of {count:,})" if count > MOST_TERMS else ""
        self._remark(odds_ratios.TITLE + some, styles.SUBTITLE)
        self._add_table(columns, first)
        self._remark(odds_ratios.MEANING)
        self.row += 1

    def add_standards(self) -> None:
        if (own := self.result.standards) is None:
            return
        self._remark(standards.TITLE, styles.SUBTITLE)
        self._add_table(_figures(own.recoveries, styles.recovery_formats(own.recoveries.rows)))
        self._remark(standards.MEANING)
        if own.limits:
            place = self.panel.put(self.row, 1, own.limits.repeated())
            pattern = styles.figures_format(value for _, value in own.limits.rows)
            self.panel.style(place.column(1), Style(pattern, align="right"))
            self.row += len(own.limits.rows)
        self.row += 1

    def _add_leading(self, table: SummaryTable, place: Place) -> None:
        cells, count = self._placed(table, place), len(table.rows) - 1
        columns = _figures(cells.part(slice(1 + MOST_GROUPS)), column_formats(table))
        has_remarks = table.rows[0][-1] == "Remark" and (
            self.panel.is_live or any(row[-1] for row in table.rows[1 : 1 + MOST_GROUPS])
        )
        if has_room := _heading(columns[-1]) == "Remark":
            remarks = columns.pop().cells
            columns += [StyledColumn(remarks, REMARK)] * has_remarks
        self._add_table(columns)
        if has_remarks and not has_room:
            self._remark(f"The column Remark has no room here. Read it on the sheet {place.sheet}.")
        if count > MOST_GROUPS:
            self._remark(
                f"These are the first {MOST_GROUPS}. The sheet {place.sheet} has all {count:,}."
            )
        self.row += 1

    def _placed(self, table: SummaryTable, place: Place) -> Cells:
        """The cells of one of the summary's tables, where they lie."""
        cells = Cells(rows := rectangle(table.rows))
        box = Box.sized(place.box.top, place.box.left, len(rows), len(rows[0]))
        self.panel.places[cells] = (Place(place.sheet, box),)
        return cells

    def add_terms(
        self, charts: FitCharts, tables: Sequence[SummaryTable], places: Sequence[Place]
    ) -> None:
        """The columns that move the prediction most or, for one x, the summary's estimates."""
        if self.columns != TABLE_COLUMNS:
            return
        if leading := [each for each in zip(tables, places, strict=True) if each[0].leads]:
            for table, place in leading:
                self._add_leading(table, place)
            return
        if charts.means:
            self._add_means(
                charts.means.cells, charts.effects_are_chances and not charts.has_classes
            )
            return
        if charts.effects and charts.all_effects and charts.effects_come_first:
            self._add_effects(charts, charts.effects, len(charts.all_effects.rows) - 1)
            return
        for table, place in zip(tables, places, strict=True):
            if "estimate" in table.column_kinds and 1 < len(table.rows) <= 1 + MOST_TERMS:
                self._add_table(_figures(self._placed(table, place), column_formats(table)))
                break
        equations = () if self.panel.is_live else self.result.equations
        if len(equations) == 1 and len(equations[0]) < 3 * LETTERS:
            self._remark(equations[0], Style())

    def _add_means(self, means: Cells, are_chances: bool) -> None:
        figures = (cell for row in means.rows for cell in row[MEAN:OTHER_LEVEL])
        pattern = (styles.chances_format if are_chances else styles.figures_format)(figures)
        columns = _figures(means, [None, None, *[pattern] * 4, None])
        if len(means.rows[0]) > OTHER_LEVEL:
            columns.insert(0, columns.pop())
        self._add_table(columns)

    def _add_effects(self, charts: FitCharts, effects: Cells, rows: int) -> None:
        pattern = effects_format(charts, effects)
        ends = [cell for row in effects.rows for cell in row[1:CHANGE]]
        are_short = all(len(repr(cell)) < 9 for cell in ends if isinstance(cell, float))
        plain = None if are_short else styles.values_format(ends)
        # A column has a row for each class, and ranks by the class that moves most.
        classes = len(per_class(self.result.data.fit))
        shown, count = (len(effects.rows) - 1) // classes, rows // classes
        largest = f" (the {shown} of {count:,} that move it most)" if shown < count else ""
        each = " in each group" if self.result.has_groups else ""
        self._remark(f"{charts.effects_title}{each}{largest}", styles.SUBTITLE)
        columns = _figures(effects, [None, plain, plain, *[pattern] * 3, None])
        if charts.has_classes:
            # The class tells one column's rows apart, so it comes first. The verdict has no room.
            columns.insert(1, columns.pop())
        self._add_table(columns)
        self._remark(USUAL_RANGE)
        if charts.effects_are_chances:
            self._remark(IN_POINTS)

    def close(self, notes: Sequence[str]) -> None:
        self.row += 1
        for note in (each for each in notes if each not in self.remarks):
            self._remark(note)
        self.panel.sheet.printing = Printing(is_portrait=True, is_one_page=True)
        self.panel.print_to(self.row - 1, self.columns)

    def _remark(self, text: str, style: Style = styles.NOTE) -> None:
        self.panel.lines(self.row, lines := _wrapped(text), style)
        self.remarks.append(text)
        self.row += len(lines)

    def _add_table(self, columns: Sequence[StyledColumn], first: int = 1) -> None:
        """Repeats columns that lie elsewhere: their headings, and their rows from `first` on.

        The first column holds the rows' labels.
        """
        panel, height = self.panel, 1 + len(columns[0].cells.rows) - first
        for left, (column, style) in enumerate(columns, 1):
            if first == 1:
                panel.put(self.row, left, column.repeated())
            else:
                panel.put(self.row, left, column.cell(0).repeated())
                panel.put(self.row + 1, left, column.column(0, first).repeated())
            place = panel.place(self.row, left, height)
            # A remark runs on over the empty columns to its right, if they hold it.
            room = (TABLE_COLUMNS + 1 - left) * COLUMN_WIDTH
            runs_on = style == REMARK and all(len(str(cell)) < room for (cell,) in column.rows)
            runs_on &= left < TABLE_COLUMNS
            style = replace(style, align="left" if left == 1 else style.align, wrap=not runs_on)
            panel.style(place, style)
            heading = replace(styles.COLUMN_HEADING, align=style.align)
            panel.style(place.cell(0), replace(heading, number_format=style.number_format))
        panel.fade_gaps(panel.place(self.row, 1, height, len(columns)))
        self.row += height
