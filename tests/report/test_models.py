"""Reports of typed terms, groups, selections and Deming's line: live, and in their calculators."""

import numpy as np
import openpyxl
import pytest
from scipy.stats import norm

import xlreg
from tests.families.sales import cells, sales
from tests.libreoffice import converted, needs_libreoffice
from tests.report.cases import table
from tests.report.support import cells_of, column_at, plain, position_of, sheet_named
from xlreg.report import Report, build_report, write_report
from xlreg.workbook.check import check

FRAME = sales(3, 48)
FRAME["Other"] = FRAME.Price + FRAME.w - 1
NEW = {"Date": 44_000.0, "Price": 9.25, "Promo": "yes", "Region": "West", "w": 1.5}
ALL = ("Date", "Price", "Promo", "Region")
CASES = {
    "terms": (
        "Sales",
        ALL,
        "linear",
        "transform=log; terms=Date, MONTH(Date), LN(Price)*Promo, Region",
    ),
    "quarters": ("Sales", ALL[:2], "linear", "terms=QUARTER(Date), -Price^2, 1/Price; const=false"),
    "power": ("Sales", ["Price"], "linear", "transform=log; terms=LN(Price), LN(Price)^2"),
    "tree": (
        "Sales",
        ALL[:3],
        "tree",
        "transform=log; terms=QUARTER(Date), LN(Price), Promo; prune=false; max_depth=2",
    ),
    "rates": ("Orders", ["w", "Price"], "poisson", "terms=LN(Price); exposure=w"),
    "lines": ("Sales", ["Region", "Price"], "linear", "by=Region"),
    "curves": ("Sales", ["Price", "Region"], "curve", "by=Region; curve=power"),
    "groups": ("Sales", ALL[1:], "linear", "by=Region; degree=2; transform=log"),
    "chances": ("Sold", ["Price", "Promo"], "logit", "by=Promo"),
    "stepwise": ("Sales", ["w", "Price", "Promo"], "linear", "select=stepwise; degree=2"),
    "lasso": ("Sales", ["w", "Price", "Promo"], "linear", "method=lasso; degree=2"),
    "logistic lasso": ("Sold", ["w", "Price"], "logit", "method=lasso; penalty=1"),
    "classes": ("Region", ["Price", "Promo"], "multinomial", "terms=LN(Price), Promo"),
    "deming": ("Other", ["Price"], "linear", "method=deming"),
    "limits": ("Sales", ALL[1:], "linear", "bounds=all>=0; degree=2"),
    "error bars": ("Sales", ["w", "Price", "Region"], "linear", "y_error=w; by=Region"),
    "both": ("Sales", ["w", "Price"], "curve", "curve=power; y_error=w; bounds=b>=-0.5"),
}


def report(name, **more):
    y, x, model, options = CASES[name]
    return build_report(cells(FRAME, y), cells(FRAME, *x), model=model, options=options, **more)


@pytest.mark.parametrize("name", CASES)
def test_a_live_report_passes_the_check(name, tmp_path):
    new_x = cells(FRAME[:2], *CASES[name][1])
    write_report(report(name, live=True, new_x=new_x), tmp_path / "report.xlsx")
    results = check(tmp_path / "report.xlsx").results
    assert results and [each for each in results if each.status != "match"] == []


@needs_libreoffice
def test_each_calculator_computes_its_terms_in_cells(tmp_path, converted_folder):
    paths, wanted = [], []
    for name, (y, x, model, options) in CASES.items():
        sheet = sheet_named(report(name), "Calculator")
        write_report(plain(Report((sheet,))), path := tmp_path / f"{name}.model.xlsx")
        book, (top, column) = openpyxl.load_workbook(path), position_of(sheet, "Your value")
        # A column of error bars is no input.
        inputs = [each for each in x if f"y_error={each}" not in options]
        for row, heading in enumerate(inputs, top + 1):
            book.active.cell(row, column).value = NEW[heading]
        if name == "power":
            row, _ = position_of(sheet, "Your Sales")
            book.active.cell(row, 2).value = 4300
        book.save(path)
        paths.append(path)
        new = [[NEW[heading] for heading in x]]
        wanted += xlreg.REG_PREDICT(
            cells(FRAME, y), cells(FRAME, *x), new, f"model={model}; {options}"
        )[0][:1]
    sheets = [
        openpyxl.load_workbook(each, data_only=True).active
        for each in converted(paths, converted_folder)
    ]
    assert [each["B4"].value for each in sheets] == pytest.approx(wanted)
    price = next(row[1] for row in sheets[2].values if row[0] == "The Price that gives it")
    curve = np.polyfit(np.log(FRAME.Price), np.log(FRAME.Sales), 2)
    assert np.exp(np.polyval(curve, np.log(price))) == pytest.approx(4300)


def test_a_calculator_saves_no_prediction_for_a_level_that_a_group_never_had():
    x = table(g=list("aaaabbbb"), Kind=list("ppqqqqrr"))
    found = build_report(table(y=[1, 3, 4, 6, 7, 9, 2, 5]), x, options="by=g")
    sheet = sheet_named(found, "Calculator")
    # The inputs are those of the first row, and only its own group has the kind p.
    row, column = position_of(sheet, "Its prediction")
    saved = [each for (at, left), each in cells_of(sheet).items() if left == column and at > row]
    assert [each for each in saved if each != ""] == [pytest.approx(2), xlreg.CellError("#N/A")]


def charts(name):
    return {frame.chart.title: frame.chart for frame in report(name).sheets[0].frames}


def test_the_groups_are_drawn_together_each_with_its_line():
    series = charts("lines")["Sales by Price, for each Region"].series
    assert [(each.name, each.look) for each in series[:2]] == [("East", "points"), ("East", "line")]
    assert len(series) == 6 and len({each.colour for each in series}) == 3


def test_the_limits_of_agreement_are_of_all_the_rows_though_the_chart_shows_a_sample():
    random = np.random.default_rng(0)
    x, gaps = random.uniform(50, 300, 9000), 2 + 5 * random.standard_t(3, 9000)
    found = build_report(table(y=x + gaps), table(x=x), options="method=deming; level=0.975")
    _, *lines = found.sheets[0].frames[1].chart.series
    assert [each.name for each in lines] == ["Mean gap", "97.5% limits", "97.5% limits"]
    limits = norm.interval(0.975, gaps.mean(), gaps.std(ddof=1))
    assert [column_at(found, each.y)[0] for each in lines] == pytest.approx([gaps.mean(), *limits])


def test_the_summary_leaves_out_the_columns_that_the_lasso_does_not_give():
    summary = sheet_named(report("lasso"), "Summary")
    (row, _), cells = position_of(summary, "Term"), cells_of(summary)
    assert [cells.get((row, at)) for at in (2, 3, 4)] == ["Estimate", "VIF", None]


def test_no_page_of_the_summary_starts_inside_a_group():
    x = table(g=list("abcdefgh") * 6, x=FRAME.Price.tolist())
    summary = sheet_named(build_report(cells(FRAME, "Sales"), x, options="by=g"), "Summary")
    starts = [cells_of(summary)[row, 1] for row in summary.printing.breaks]
    assert starts and all(text.startswith("g = ") for text in starts)


def test_a_season_gets_no_way_back_to_a_date():
    options = "terms=Date, MONTH(Date)"
    found = build_report(cells(FRAME, "Sales"), cells(FRAME, "Date"), options=options)
    assert "Your Sales" not in cells_of(sheet_named(found, "Calculator")).values()
