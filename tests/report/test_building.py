"""What a report shows."""

import datetime as dt

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_curve

from tests.report.cases import CASES, Case, report_of, table
from tests.report.support import cells_of, column_at, position_of, sheet_named
from xlreg import CellError
from xlreg.formula.addresses import Box
from xlreg.messages.notes import Refusal
from xlreg.report import Source

EFFECTS = "Change in y over each column's usual range"
RATES = "Observed and predicted rate of y = yes"


def charts(report):
    return {frame.chart.title: frame.chart for sheet in report.sheets for frame in sheet.frames}


def plotted(report, series):
    pairs = zip(column_at(report, series.x), column_at(report, series.y), strict=True)
    return np.array([pair for pair in pairs if CellError not in map(type, pair)]).T


def numbers(rows):
    return np.array(rows[1:], dtype=float)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("line", ["y by a", "Residuals", "Normal quantile plot"]),
        ("origin", [EFFECTS, "Actual against predicted", "Residuals", "Normal quantile plot"]),
        ("logit", [RATES, "Lift", "y = yes by a", "ROC curve"]),
        ("pieces", ["y by day", "Residuals"]),
        ("tree", [EFFECTS, "Actual against predicted", "Residuals"]),
        ("logistic_tree", [RATES, "Lift", EFFECTS.replace("y", "y = yes", 1), "ROC curve"]),
        ("sales", ["y by day", EFFECTS, "Residuals", "Normal quantile plot"]),
    ],
)
def test_each_model_gets_its_charts(name, titles):
    assert list(charts(report_of(name))) == titles


@pytest.mark.parametrize("live", [False, True])
def test_the_line_its_band_and_the_quantiles_are_those_of_statsmodels(live):
    report, case = report_of("line", live), CASES["line"]
    oracle = sm.OLS(numbers(case.y), sm.add_constant(numbers(case.x))).fit()
    points, *curves = (plotted(report, each) for each in charts(report)["y by a"].series)
    assert points == pytest.approx(np.hstack([numbers(case.x), numbers(case.y)]).T)
    along = curves[0][0]
    assert along[[0, -1]] == pytest.approx([points[0].min(), points[0].max()])
    band = oracle.get_prediction(sm.add_constant(along))
    expected = np.vstack([band.predicted_mean, band.conf_int().T])
    assert np.array([curve[1] for curve in curves]) == pytest.approx(expected)

    quantiles, seen = plotted(report, charts(report)["Normal quantile plot"].series[0])
    assert seen == pytest.approx(np.sort(oracle.get_influence().resid_studentized_external))
    assert stats.norm.cdf(quantiles) == pytest.approx((np.arange(1, 61) - 0.375) / 60.25)


def test_the_roc_curve_is_that_of_scikit_learn():
    report, case = report_of("logit"), CASES["logit"]
    y = [row == ["yes"] for row in case.y[1:]]
    expected = roc_curve(y, numbers(case.x), drop_intermediate=False)[:2]
    found = plotted(report, charts(report)["ROC curve"].series[0])
    assert found == pytest.approx(np.array(expected))


@pytest.mark.parametrize("live", [False, True])
def test_rows_that_were_left_out_are_not_plotted(live):
    case = Case(table(y=[1, 2, None, 9, 5, 4]), table(x=range(6)), table(w=[1, 1, 1, 0, 1, 1]))
    report = case.report(live=live)
    found = plotted(report, charts(report)["y by x"].series[0])
    assert found == pytest.approx(np.array([[0, 1, 4, 5], [1, 2, 5, 4]]))


def test_a_long_table_is_plotted_as_a_sample_that_keeps_its_outlier_and_says_so():
    x = np.arange(6000.0)
    y = x + np.random.default_rng(1).normal(size=6000) + 500 * (x == 4321)
    report = Case(table(y=y), table(x=x)).report()
    shown, _ = plotted(report, charts(report)["y by x (2,000 of 6,000 rows)"].series[0])
    assert len(shown) == 2000
    assert {0, 4321, 5999} <= set(shown)
    assert max(cells_of(sheet_named(report, "Data")))[0] == 6001


def test_dates_are_shown_as_dates():
    report = report_of("pieces")
    assert charts(report)["y by day"].x.number_format == "yyyy-mm-dd"
    drawn = cells_of(sheet_named(report, "Tree")).values()
    assert {"day <= 2024-01-30", "day > 2024-01-30"} <= set(drawn)
    assert "day > 2024-01-30" in cells_of(report.sheets[0]).values()


def test_notes_number_rows_as_the_users_sheet_does():
    y, x = Box(10, 2, 70, 2), Box(10, 1, 70, 1)
    case = CASES["gaps"]._replace(weights=None)
    sheet, *_ = case.report(source=Source("Lab", y, (x,), None)).sheets
    [note] = (cell for cell in cells_of(sheet).values() if str(cell).startswith("Skipped"))
    assert note.endswith("rows 11, 12 and 70 of the sheet Lab.")


def test_the_drawing_gives_each_group_its_rows_and_average():
    windy = [at % 4 == 0 for at in range(40)]
    case = Case(table(y=[2.0 if each else 10.0 for each in windy]), table(windy=windy))
    sheet = sheet_named(case._replace(model="tree", options="prune=false").report(), "Tree")
    cells = cells_of(sheet)
    for box, below in {
        "All rows": "40 rows, average 8",
        "windy is FALSE": "30 rows, average 10",
        "windy is TRUE": "10 rows, average 2",
    }.items():
        row, column = position_of(sheet, box)
        assert cells[row + 1, column] == below


@pytest.mark.parametrize(
    ("usual", "rare", "said"),
    [
        (1000.1, 1010.1, "average 1000.1"),
        (dt.date(2024, 3, 1), dt.date(2024, 3, 2), "average 2024-03-01"),
        ("no", "yes", "0.4% are yes"),
    ],
)
def test_a_trees_average_is_not_rounded_away_nor_a_serial_number(usual, rare, said):
    case = Case(table(y=[rare, *[usual] * 249]), table(x=list(range(250))), model="tree")
    cells = cells_of(sheet_named(case.report(), "Tree")).values()
    assert f"250 rows, {said}" in cells


def test_the_first_page_has_the_callers_notes_and_the_fits_own():
    front = cells_of(CASES["gaps"].report(notes=["Left out the column id."]).sheets[0])
    assert "Left out the column id." in front.values()
    assert any(str(cell).startswith("Skipped") for cell in front.values())


def test_new_rows_get_prediction_intervals():
    case = CASES["line"]
    cells = cells_of(sheet_named(case.report(new_x=[["A"], [20.0], [None]]), "New rows"))
    oracle = sm.OLS(numbers(case.y), sm.add_constant(numbers(case.x))).fit()
    expected = oracle.get_prediction([1, 20]).conf_int(obs=True)[0]
    assert [cells[2, 3], cells[2, 4]] == pytest.approx(expected)
    assert cells[3, 2] == CellError("#N/A")


@pytest.mark.parametrize(
    ("change", "more", "reason"),
    [
        ({"options": "degre=2"}, {}, "Did you mean degree"),
        ({"model": "logit"}, {}, "more than two values"),
        ({"model": "tree", "options": "interval=confidence"}, {}, "A tree gives no interval"),
        ({}, {"new_x": [["b"], [1.0]]}, "Use the same names"),
    ],
)
def test_a_refusal_comes_with_its_reason(change, more, reason):
    with pytest.raises(Refusal, match=reason):
        CASES["line"]._replace(**change).report(**more)


CELLS = st.sampled_from([0.0, 1.0, 1.0, 2.5, -7.0, 1e-200, 1e150, None, True])


@settings(max_examples=80)
@given(
    st.lists(st.tuples(st.sampled_from([0.0, 1.0]) | CELLS, CELLS), min_size=1, max_size=8),
    st.sampled_from(["linear", "logit", "tree"]),
    st.booleans(),
)
def test_any_small_table_is_refused_or_gives_cells_that_excel_can_hold(rows, model, live):
    y, x = zip(*rows, strict=True)
    try:
        report = Case(table(y=y), table(x=x), model=model).report(live=live)
    except Refusal:
        return
    for sheet in report.sheets:
        for cell in cells_of(sheet).values():
            assert type(cell) in (int, bool, str, CellError, type(None)) or np.isfinite(cell)


@pytest.mark.parametrize("has_failed_group", [False, True])
def test_remarks_on_groups_are_pointed_to_where_the_first_page_has_no_room(has_failed_group):
    rates = [3.4, 4.9, 6.7, 8.1, 8.8, 9.5, 1.6, 2.6, 3.3, 4.0, 4.5, 4.7, 1.0]
    amounts, groups = [1, 2, 4, 8, 16, 32] * 2 + [1], [*"AAAAAABBBBBBC"]
    count = 12 + has_failed_group
    y, x = table(v=rates[:count]), table(s=amounts[:count], g=groups[:count])
    report = Case(y, x, model="curve", options="curve=michaelis_menten; by=g").report()
    assert ("No fit" in cells_of(sheet_named(report, "Summary")).values()) == has_failed_group
    said = "The column Remark has no room here. Read it on the sheet Summary."
    assert (said in cells_of(report.sheets[0]).values()) == has_failed_group
