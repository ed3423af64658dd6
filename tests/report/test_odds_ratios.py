"""The odds ratios on the first page of a yes/no fit, against statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from tests.report.cases import table
from tests.report.support import cells_of, position_of
from xlreg.app.request import GivenTable, Request
from xlreg.app.running import run
from xlreg.report import build_report
from xlreg.report.html.content import content_of

RANDOM = np.random.default_rng(0)
AGE, SMOKES = RANDOM.uniform(20, 80, 120), RANDOM.random(120) < 0.4
ILL = (0.05 * AGE + SMOKES + RANDOM.logistic(size=120) > 3) * 1.0
Y, X = table(Ill=ILL), table(Age=AGE, Smoker=np.where(SMOKES, "Yes", "No"))


def expected():
    fit = sm.Logit(ILL, np.c_[np.ones(120), AGE, SMOKES]).fit(disp=False)
    return np.exp(np.c_[fit.params, fit.conf_int()])[1:]


@pytest.mark.parametrize("live", [False, True])
def test_a_report_lists_them_with_no_intercept(live):
    sheet = build_report(Y, X, model="logit", live=live).sheets[0]
    (top, _), cells = position_of(sheet, "Odds ratio"), cells_of(sheet)
    assert [cells[top + at, 1] for at in (1, 2)] == ["Age", "Smoker = Yes"]
    found = [[cells[top + row, column] for column in (2, 3, 4)] for row in (1, 2)]
    assert np.array(found) == pytest.approx(expected())


def test_they_follow_the_findings_on_the_page():
    first = content_of(run(Request(GivenTable(Y, X, None, {}), model="logit")))["leading"][0]
    assert first["title"] == "Odds ratios"
    found = np.array([row[1:4] for row in first["rows"]], dtype=float)
    assert found == pytest.approx(expected(), abs=1e-3)
