"""The files that the page gives: a report in either format, and the analysis to use again."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from xlreg.app.saved import to_json
from xlreg.page.setup import Setup
from xlreg.page.views import whole
from xlreg.report.building import report_of
from xlreg.report.html.document import html_report
from xlreg.report.sheets.description import Report


def workbook_bytes(report: Report) -> bytes:
    # Only here, so that a first result does not wait for XlsxWriter.
    from xlreg.report.xlsx.writer import write_report

    with TemporaryDirectory() as folder:
        write_report(report, path := Path(folder, "report.xlsx"))
        return path.read_bytes()


def _workbook(setup: Setup) -> bytes:
    _, result, _ = whole(setup)
    with setup.step("Writing the report"):
        return workbook_bytes(report_of(result))


def _web_page(setup: Setup) -> bytes:
    _, result, _ = whole(setup)
    with setup.step("Writing the report"):
        return html_report(result)


def _analysis(setup: Setup) -> bytes:
    """The settings alone. The columns are named, so that another table's extra ones stay out."""
    request = replace(whole(setup)[0], new_rows=None, test_rows=None)
    return to_json(replace(request, x=request.x or tuple(setup.x))).encode()


# By the ending of the file's name.
DOWNLOADS: dict[str, Callable[[Setup], bytes]] = {
    "report.xlsx": _workbook,
    "report.html": _web_page,
    "analysis.json": _analysis,
}
