"""A live report's REG_ANOVA and REG_MEANS, apart from the summary, which needs room to grow."""

from collections.abc import Sequence

from xlreg.document.group_tables import GroupTable
from xlreg.document.tables import SummaryTable
from xlreg.messages.notes import Voice
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Style
from xlreg.report.sheets.panel import Panel
from xlreg.report.sheets.summary import format_live

# The rows left under each table of means, into which a new level's pairs can spill.
ROOM = 8


def add_group_sheet(panel: Panel, tables: Sequence[GroupTable]) -> None:
    panel.title("Groups", "The analysis of variance, each group's mean, and each pair of groups.")
    rows = [row for table in tables for row in table.cells.rows]
    panel.widths(1, [styles.text_width((row[0] for row in rows if row[1] != ""), 34, 70)])
    panel.widths(2, [styles.NUMBER_WIDTH + 2] * (max(map(len, rows)) - 1))
    top = 4
    for table in tables:
        place = panel.put(top, 1, table.cells)
        panel.style(place.column(0), Style(align="left", wrap=True))
        panel.fade_gaps(place)
        for section in (SummaryTable.of(each, Voice()) for each in table.sections):
            own = panel.place(top, 1, len(section.rows), len(section.rows[0]))
            if section.has_columns:
                format_live(panel, own, section)
                panel.style(panel.place(top, 2, 1, own.box.shape[1] - 1), styles.COLUMN_HEADING)
                panel.style(own.cell(0), styles.LABEL_HEADING)
            top += len(section.rows) + 1
        top += ROOM if table is not tables[0] else 1
