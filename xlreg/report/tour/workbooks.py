"""Which lessons go in which example workbook."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from xlreg.app.hosts import HostName
from xlreg.fits.descriptions import LEAST_SQUARES_ROWS
from xlreg.formula.tokens import calls_add_in
from xlreg.report.sheets import styles
from xlreg.report.sheets.chart_sheet import ChartSheet
from xlreg.report.sheets.description import Report, Sheet, as_values, formulas_of
from xlreg.report.sheets.panel import Pages, Panel
from xlreg.report.tour import classes, lines
from xlreg.report.tour.forecast import forecast
from xlreg.report.tour.lesson import TOP, Lesson
from xlreg.report.tour.self_test import SELF_TEST, self_test
from xlreg.report.xlsx.writer import write_report

LESSONS: dict[str, Callable[[Lesson], None]] = {
    "By hand": lines.by_hand,
    "Salary": lines.salary,
    "Heights": lines.heights,
    "Both ways": lines.both_ways,
    "Two predictors": lines.two_predictors,
    "Outlier": lines.outlier,
    "Curve": lines.curve,
    "Forecast": forecast,
    "Acceptance": classes.acceptance,
    "Weather tree": classes.weather,
    "Logistic leaves": classes.seeds,
    "Calibration": lines.calibration,
    "Assay": lines.assay,
}


CHART_DATA = "Chart data"
_FOLLOWS = "The results are saved in the file. With the xlreg add-in they follow your changes."
_STAYS = "This edition needs no add-in: REG_ results and fitted lines do not follow your changes."


def example_reports(values: bool = False) -> dict[str, Report]:
    """The example workbooks by file name. With `values` they need no add-in."""
    reports = {
        "tour.xlsx": _tour(_STAYS if values else _FOLLOWS),
        "salary.xlsx": _with_plain_table("Salary"),
        "weather.xlsx": _with_plain_table("Weather tree"),
    }
    if values:
        return {name: Report(tuple(map(_frozen, each.sheets))) for name, each in reports.items()}
    return reports | {SELF_TEST: self_test()}


def _frozen(sheet: Sheet) -> Sheet:
    """The sheet with values for its REG_ formulas. LINEST stays, as a second opinion."""
    contents = [
        as_values(content)
        if sheet.name == CHART_DATA or any(map(calls_add_in, formulas_of(content)))
        else content
        for content in sheet.contents
    ]
    frozen = replace(sheet, contents=contents, formats=list(sheet.formats))
    if sheet.name in LESSONS:
        Panel(sheet.name, frozen, is_live=False).lines(TOP - 1, [_STAYS], styles.NOTE)
    return frozen


def write_examples(
    folder: Path, host: HostName = "excel", values: bool = False
) -> dict[Path, bool]:
    """Each example's path, and whether it was written: a file that exists is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, report in example_reports(values).items():
        path = folder / name
        written[path] = not (path.exists() or path.is_symlink())
        if written[path]:
            write_report(report, path, host=host)
    return written


def _tour(edition: str) -> Report:
    pages = Pages(is_live=True)
    contents = pages.open("Contents")
    panels = [pages.open(name) for name in LESSONS]
    chart_sheet = ChartSheet(pages.open(CHART_DATA))
    contents.title(
        "A tour of regression",
        "Each sheet asks a question, and answers it with a chart and formulas, printed in green.",
        edition,
    )
    contents.values(5, 1, [["Sheet", "Question"]], styles.HEADING)
    contents.widths(1, [20, 75])
    for row, panel in enumerate(panels, 6):
        lesson = Lesson(panel, chart_sheet)
        LESSONS[panel.name](lesson)
        contents.values(row, 1, [[panel.name, lesson.question]])
    top = len(panels) + 8
    contents.values(top, 1, [["LINEST's rows", "The last term comes first"]], styles.HEADING)
    meanings = enumerate(
        ("Coefficients", "Their standard errors", *(row.meaning for row in LEAST_SQUARES_ROWS)), 1
    )
    contents.values(top + 1, 1, [[f"Row {row}", meaning] for row, meaning in meanings])
    return Report(tuple(panel.sheet for panel in pages.panels))


def _with_plain_table(name: str) -> Report:
    """The first sheet holds the table alone, for the ribbon and `xlreg fit`."""
    pages = Pages(is_live=True)
    table, panel = pages.open("Data"), pages.open(name)
    LESSONS[name](Lesson(panel, ChartSheet(pages.open(CHART_DATA)), table))
    return Report(tuple(each.sheet for each in pages.panels))
