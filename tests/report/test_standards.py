"""The standards' recoveries and a line's limits, on a report's first page and on the page."""

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm

from xlreg.app.request import GivenRows, GivenTable, Request
from xlreg.app.running import run
from xlreg.report.building import report_of
from xlreg.report.html.content import content_of
from xlreg.report.xlsx.writer import write_report
from xlreg.workbook.check import check

AMOUNT = np.repeat([1.0, 5, 20, 100], 2)
AREA = np.array([21.2, 20.3, 102, 98, 395, 408, 2050, 1960])
LINE = sm.WLS(AREA, sm.add_constant(AMOUNT), AMOUNT**-2).fit()
RECOVERIES = (100 * (AREA - LINE.params[0]) / LINE.params[1] / AMOUNT).reshape(4, 2).mean(axis=1)


def result_of(options, readings=None):
    y, x = [["Area"], *AREA[:, None].tolist()], [["Amount"], *AMOUNT[:, None].tolist()]
    new_rows = GivenRows(None, readings, None)
    return run(Request(GivenTable(y, x, None, {}), options=options, new_rows=new_rows))


@pytest.mark.parametrize("live", [False, True])
def test_the_first_page_has_the_recoveries_and_the_limits(tmp_path, live):
    write_report(report_of(result_of("weighting=1/x^2"), live), path := tmp_path / "report.xlsx")
    rows = list(openpyxl.load_workbook(path, data_only=True)["Report"].values)
    names = [row[0] for row in rows]
    top = names.index("Standard") + 1
    assert [row[4] for row in rows[top : top + 4]] == pytest.approx(RECOVERIES)
    limit = rows[names.index("Limit of detection")][1]
    assert limit == pytest.approx(3.3 * np.sqrt(LINE.scale) / LINE.params[1])
    assert {each.status for each in check(path).results} <= {"match"}


def test_the_page_has_the_recoveries_first():
    table = content_of(result_of("weighting=1/x^2"))["tables"][0]
    at = table["heading"].index("Recovery %")
    assert [row[at] for row in table["rows"]] == [f"{each:.1f}" for each in RECOVERIES]


def test_a_plain_line_has_them_only_if_it_is_read_back():
    assert result_of("").standards is None
    assert len(result_of("", [["Area"], [60.0]]).standards.recoveries.rows) == 5
