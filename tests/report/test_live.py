"""Reports that hold REG_ formulas, in a file and on one sheet beside the user's data."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import openpyxl
import pytest

from tests.libreoffice import converted, needs_libreoffice
from tests.report.cases import CASES, report_of, table
from tests.report.support import (
    cells_of,
    column_at,
    differing_formulas,
    plain,
    sheet_named,
    spills,
    stripped,
    without_add_in,
)
from xlreg.app.request import GivenTable, Request
from xlreg.app.running import run
from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW, Box
from xlreg.report import Report, Source, write_report
from xlreg.report.building import report_of as lay_out
from xlreg.report.sheets.calculator import CHANGED
from xlreg.report.sheets.description import Sheet, Spill, Values, box_of
from xlreg.workbook.check import check


def beside_data(name):
    """The data lie apart on the user's sheet, so that x is a union."""
    case = CASES[name]
    columns = [case.y, *([[row[at]] for row in case.x] for at in range(2)), case.weights]
    contents = [Values(4, 2 + 2 * at, cells) for at, cells in enumerate(columns)]
    y, *x, weights = map(box_of, contents)
    source = Source("Bob's data", y, tuple(x), weights)
    sheets = case.report(live=True, source=source, new_x=case.x[:3]).sheets
    return Report((*sheets, Sheet("Bob's data", contents)))


@cache
def live_report(name):
    return beside_data(name.removeprefix("beside_")) if "beside" in name else report_of(name, True)


def edited(case):
    return case._replace(y=[*case.y[:5], [case.y[5][0] + 0.5], *case.y[6:]])


NAMES = [*CASES, "beside_tree", "beside_ridge"]
CALCULATED = [
    "gaps",
    "sales",
    "assay",
    "dates",
    "text",
    "logit",
    "pieces",
    "beside_tree",
    "beside_ridge",
]


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_the_check(name, tmp_path):
    write_report(plain(live_report(name)), tmp_path / "live.xlsx")
    result = check(tmp_path / "live.xlsx")
    assert [(each.place, each.detail) for each in result.results if each.status != "match"] == []
    assert len(result.results) >= 6
    assert result.exit_code() == 0


@pytest.mark.parametrize("name", NAMES)
def test_nothing_is_in_the_way_of_a_result_that_grows(name):
    report = live_report(name)
    for sheet in report.sheets:
        boxes = []
        for content in sheet.contents:
            box, text = box_of(content), getattr(content, "text", "")
            if text.startswith(("=REG_SUMMARY", "=REG_EXPLAIN", "=REG_RESIDUALS", "=REG_EFF")):
                box = box._replace(bottom=LAST_ROW)
            elif text.startswith(("=REG_TREE", "=REG_LINEST", "=REG_LOGIT")):
                box = Box(box.top, box.left, LAST_ROW, LAST_COLUMN)
            boxes.append(box)
        assert [pair for pair in combinations(boxes, 2) if pair[0].overlap(pair[1])] == []


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory, converted_folder):
    reports = {name: without_add_in(live_report(name)) for name in CALCULATED}
    # The old calculator, among the results of edited data.
    after = without_add_in(edited(CASES["line"]).report(live=True))
    old = sheet_named(without_add_in(report_of("line", True)), "Calculator")
    sheets = (old if each.name == old.name else each for each in after.sheets)
    reports["edited"] = replace(after, sheets=tuple(sheets))
    folder = tmp_path_factory.mktemp("live")
    for name, report in reports.items():
        write_report(plain(report), folder / f"{name}.xlsx")
    paths = converted([stripped(folder / f"{name}.xlsx") for name in reports], converted_folder)
    return {path.stem: (reports[path.stem], path) for path in paths}


@needs_libreoffice
@pytest.mark.parametrize("name", CALCULATED)
def test_libreoffice_gets_the_saved_value_of_every_native_formula(recalculated, name):
    assert differing_formulas(*recalculated[name])[:5] == []


@needs_libreoffice
def test_the_calculator_says_when_the_data_have_changed(recalculated):
    sheet = openpyxl.load_workbook(recalculated["edited"][1], data_only=True)["Calculator"]
    assert CHANGED in [cell.value for cell in sheet["A"]]


@pytest.mark.parametrize("name", ["line", "text", "pieces"])
def test_the_charts_hold_no_number_that_an_edit_would_leave_behind(name):
    before, after = (
        sheet_named(case.report(live=True), "Chart data")
        for case in (CASES[name], edited(CASES[name]))
    )
    assert cells_of(before) != cells_of(after)
    for one, other in zip(before.contents, after.contents, strict=True):
        assert one.text == other.text if isinstance(one, Spill) else one == other


def test_a_report_of_values_needs_no_add_in_and_no_array_formula():
    assert spills(report_of("tree"), "") == []


def test_each_function_gets_the_options_that_it_takes():
    case = CASES["line"]._replace(options="const=false; level=0,9; interval=confidence")
    report = case.report(live=True, new_x=[["a"], [1]])
    texts = {each.text.split("(")[0]: each.text for _, each in spills(report, "=REG_")}
    assert texts["=REG_LINEST"].endswith(',FALSE,TRUE,"header=true; labels=true")')
    assert texts["=REG_SUMMARY"].endswith(',"header=true; const=false; level=0.9")')


@pytest.mark.parametrize("name", ["line", "logit"])
def test_a_comparison_passes_the_check_and_charts_each_model(name, tmp_path):
    report = lay_out(run(Request(GivenTable(*CASES[name][:3]), compare=True)), live=True)
    write_report(report, tmp_path / "compare.xlsx")
    assert check(tmp_path / "compare.xlsx").exit_code() == 0
    ((_, spill),) = spills(report, "REG_COMPARE")
    (bars,) = report.sheets[0].frames[0].chart.series
    assert bars.y.box.shape == (len(spill.rows) - 1, 1)


def test_the_best_models_error_keeps_its_digits_beside_far_larger_ones():
    x = np.arange(1.0, 41)
    y = np.exp(x / 3) * np.random.default_rng(0).normal(0.01, 1e-6, 40)
    report = lay_out(run(Request(GivenTable(table(y=y), table(x=x)), compare=True)))
    place = report.sheets[0].frames[0].chart.series[0].y
    errors = column_at(report, place)
    assert 0.1 < min(errors) < 1 < 1000 < max(errors)
    *_, style = (each.style for each in report.sheets[0].formats if each.box.overlap(place.box))
    assert style.number_format == "#,##0.000"
