"""What every family must do, in every view, in its report and in its calculator."""

import numpy as np
import openpyxl
import pytest

import xlreg
from tests.grids import explained, row_named, why_refused
from tests.libreoffice import converted, needs_libreoffice
from tests.report.cases import table
from tests.report.support import plain, position_of, sheet_named
from xlreg import CellError
from xlreg.families import FAMILIES
from xlreg.functions.known import Known
from xlreg.options import Options
from xlreg.report import Report, build_report, write_report
from xlreg.report.sheets.calculator import NO_EQUATION
from xlreg.workbook.check import check

pytestmark = pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)

RANDOM, ROWS = np.random.default_rng(3), 80
# In even steps, so that a forecast can take it for time.
DOSE, SITE = RANDOM.permutation(ROWS) / 20, RANDOM.choice(["East", "North", "West"], ROWS)
# 0 and 1 are numbers, classes and counts alike, so one table serves every family.
Y = table(hit=(RANDOM.uniform(size=ROWS) < 0.1 + DOSE / 6 + 0.2 * (SITE == "West")) * 1.0)
X, ONE_X = table(dose=DOSE, site=SITE), table(dose=DOSE)
NEW = [X[0], [1.5, "West"]]
REFUSED = [[CellError("#VALUE!")]]


def chosen(family):
    """The options that choose the family. A curve must be told which one, and Cox the events."""
    more = {"curve": "; curve=a+b*dose^2", "cox": "; event=all"}
    return f"model={family.name}" + more.get(family.name, "")


def test_the_block_has_five_rows_for_each_part_under_its_headings(family):
    if not family.function:
        assert not Known(Y, X, None, Options({"model": family.name})).fit.parts
        return
    third, names = True, ["site = West", "site = North", "dose", "Intercept"]
    if family.name == "ordinal":
        names[-1] = "Cut 0|1"
    if family.third_argument:
        third, names = "a+b*dose+c*dose^2+d*dose^3", ["d", "c", "b", "a"]
    options = "labels=true" + "; event=all" * (family.name == "cox")
    headings, *rows = getattr(xlreg, family.function.name)(Y, X, third, True, options)
    assert headings[:4] == names
    if family.name == "cox":
        assert [rows[0][3], rows[1][3]] == [0, CellError("#N/A")]
        rows[1][3] = 0.0
    assert rows and len(rows) % 5 == 0
    assert all(isinstance(cell, float) for row in rows[:2] for cell in row[:4])
    assert all(row[2:4] == [CellError("#N/A")] * 2 for row in rows[2:5])


def test_the_views_describe_one_fit(family):
    model = chosen(family)
    summary = xlreg.REG_SUMMARY(Y, X, model)
    assert row_named(summary, "Rows used")[0] == ROWS
    assert explained(Y, X, model).startswith(f"{summary[0][0]}, on {ROWS} rows.")
    predicted, y = np.array(xlreg.REG_PREDICT(Y, X, None, model)[1:]), np.ravel(Y[1:])
    assert np.corrcoef(predicted[:, -1], DOSE)[0, 1] > 0.3
    if predicted.shape[1] > 1:
        # With a chance for each class, a row is measured by that of its own.
        predicted, y = predicted[np.arange(ROWS), y.astype(int)], 1
    fitted, residuals = np.array([row[:2] for row in xlreg.REG_RESIDUALS(Y, X, model)[1:]]).T
    assert fitted == pytest.approx(np.ravel(predicted))
    if family.name == "cox":
        # Martingale residuals count events, and add up to 0.
        assert residuals.sum() == pytest.approx(0, abs=1e-9)
    else:
        assert fitted + residuals == pytest.approx(y)


@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_an_interval_holds_the_prediction_or_is_refused_with_a_reason(family, interval):
    options = f"{chosen(family)}; interval={interval}" + "; at=0.5" * (family.name == "cox")
    result = xlreg.REG_PREDICT(Y, X, NEW, options)
    if result == REFUSED:
        assert "interval" in explained(Y, X, options)
    else:
        values, bounds = np.split(result[1], [len(result[1]) // 3])
        assert (bounds[::2] < values).all() and (values < bounds[1::2]).all()


def test_the_inverse_undoes_a_prediction_or_is_refused(family):
    model = chosen(family)
    arguments = Y, ONE_X, xlreg.REG_PREDICT(Y, ONE_X, 2.0, model), model
    if family.takes_classes or family.name in ("tree", "forest", "forecast", "cox"):
        assert "only off one smooth equation" in why_refused(xlreg.REG_INVERSE, *arguments)
    else:
        assert xlreg.REG_INVERSE(*arguments)[0][0] == pytest.approx(2.0)


def test_the_comparison_tries_it_with_options_that_work(family):
    if family.name == "cox":
        assert "has not run out" in why_refused(xlreg.REG_COMPARE, Y, X, chosen(family))
        return
    rows = xlreg.REG_COMPARE(Y, X, chosen(family))[1:]
    own = [row for row in rows if row[5].startswith(f"model={family.name}")]
    assert own
    for row in own:
        assert isinstance(row[1], float)
        assert isinstance(xlreg.REG_PREDICT(Y, X, NEW, row[5])[1][0], float)


def test_another_familys_options_are_refused(family):
    own = {option.name for option in family.options}
    for name in {option.name for other in FAMILIES for option in other.options} - own:
        assert "does not apply" in explained(Y, X, f"model={family.name}; {name}=1")


@pytest.mark.parametrize("x", [X, ONE_X], ids=["two columns", "one column"])
def test_a_live_report_reads_its_data_once_and_passes_the_check(family, x, tmp_path, monkeypatch):
    reads, read = [], Known.read
    monkeypatch.setattr(Known, "read", lambda known: reads.append(1) or read(known))
    report = build_report(Y, x, model=family.name, options=chosen(family), new_x=x[:3], live=True)
    assert len(reads) == 1
    # Kaplan-Meier curves have their numbers at risk below them, and no second chart.
    assert len(report.sheets[0].frames) > (family.name != "cox")
    write_report(report, tmp_path / "report.xlsx")
    assert check(tmp_path / "report.xlsx").exit_code() == 0


@needs_libreoffice
def test_the_calculator_gives_the_prediction_for_typed_values(family, tmp_path, converted_folder):
    sheet = sheet_named(build_report(Y, X, model=family.name, options=chosen(family)), "Calculator")
    if not family.function:
        assert position_of(sheet, f"There is none. {NO_EQUATION}")
        return
    write_report(plain(Report((sheet,))), path := tmp_path / f"{family.name}.contract.xlsx")
    book, (top, column) = openpyxl.load_workbook(path), position_of(sheet, "Your value")
    for row, value in enumerate(NEW[1], top + 1):
        book.active.cell(row, column).value = value
    book.save(path)
    answer = openpyxl.load_workbook(*converted([path], converted_folder), data_only=True).active[
        "B4"
    ]
    assert answer.value == pytest.approx(xlreg.REG_PREDICT(Y, X, NEW, chosen(family))[1][0])
