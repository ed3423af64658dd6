"""`xlreg fit --out report.html`: what the file holds, and which files it may replace."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import linregress

from tests.cli.test_fit import in_scratch_folder, run  # noqa: F401
from tests.report.cases import CASES
from xlreg.app.request import GivenRows, GivenTable, Request
from xlreg.app.running import run as run_request
from xlreg.report.html.content import content_of

X = [1, 2, 3, 4, 5, 6, 7, 8]
Y = [2.1, 3.9, 6.2, 7.8, 10.1, 12.2, 13.8, 16.1]
FIT = ["data.csv", "--y", "y", "--out", "report.html"]


def content_in(report):
    text = Path(report).read_text(encoding="utf-8")
    return json.loads(re.search('id="content">(.*?)</script>', text)[1])


def save(x=X, y=Y, top=""):
    rows = "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
    Path("data.csv").write_text(f"{top}x,y\n{rows}")


def reported(*arguments):
    result = run(*FIT, *arguments)
    assert result.exit_code == 0, result.stderr
    return content_in("report.html")


def test_its_figures_are_those_of_least_squares():
    save()
    [table] = (each for each in reported()["tables"] if "Estimate" in each.get("heading", ()))
    fit = sm.OLS(Y, sm.add_constant(X)).fit()
    assert table["rows"][1][:5] == [
        "x", f"{fit.params[1]:.4f}", f"{fit.bse[1]:.4f}", f"{fit.tvalues[1]:.2f}", "< 0.0001",
    ]  # fmt: skip


@pytest.mark.parametrize("unit", [1e6, 1e9, 1e12])
def test_a_slope_on_large_numbers_is_not_shown_as_0(unit):
    save(x := [unit * each for each in X], y := [60 + each for each in Y])
    [table] = (each for each in reported()["tables"] if "Estimate" in each.get("heading", ()))
    assert float(table["rows"][1][1]) == pytest.approx(linregress(x, y).slope, rel=0.01, abs=0)


@pytest.mark.parametrize("count", [8, 5000])
def test_each_point_tells_its_row_on_the_sheet(count):
    random = np.random.default_rng(0)
    x, y = np.round(random.normal(size=(2, count)), 4)
    save([*x[:3], 1, *x[3:]], [*y[:3], "", *y[3:]], top="A title\n\n")
    lines = Path("data.csv").read_text().splitlines()
    line, _, quantiles = (chart["data"][0] for chart in reported()["charts"])
    assert len(line["x"]) == min(count, 2000)
    for row, name, *point in zip(*map(line.get, ("customdata", "text", "x", "y")), strict=True):
        assert name == f"Row {row}"
        assert point == pytest.approx(list(map(float, lines[row - 1].split(","))))
    worst = sm.OLS(y, sm.add_constant(x)).fit().get_influence().resid_studentized_external.argmax()
    assert lines[quantiles["customdata"][-1] - 1] == f"{x[worst]},{y[worst]}"


def test_dates_are_dates_in_charts_and_forecasts():
    save([f"2024-{month:02}-01" for month in X])
    content = reported("--forecast", "2")
    chart = content["charts"][0]
    assert chart["layout"]["xaxis"]["type"] == "date"
    assert chart["data"][0]["x"] == [f"2024-{month:02}-01" for month in X]
    assert [row[0] for row in content["predictions"]["rows"]] == ["2024-09-01", "2024-10-01"]


@pytest.mark.parametrize("drivers", [[], ["--x", "price"]])
def test_a_forecast_totals_the_rows_that_it_lists(drivers):
    noise = np.random.default_rng(0).normal(size=(2, 48)).round(2)
    rows = (
        f"{2020 + at // 12}-{at % 12 + 1:02}-01,{a},{50 + b}" for at, (a, b) in enumerate(noise.T)
    )
    Path("data.csv").write_text("\n".join(["month,price,y", *rows]))
    Path("new.csv").write_text("month,price\n2024-01-01,0\n2024-02-01,1\n2024-03-01,0\n")
    content = reported("--x", "month", *drivers, "--model", "forecast", "--predict", "new.csv")
    at = content["predictions"]["heading"].index("Predicted y")
    total = sum(float(row[at]) for row in content["predictions"]["rows"])
    start = f"Over the 3 months to March 2024, y is forecast to total {total:.0f}"
    assert content["findings"][0]["text"].startswith(start)


def test_pooled_columns_of_y_are_a_warning_among_the_findings():
    rows = (f"{x},{y},{y + 0.1 * (-1) ** x}\n" for x, y in zip(X, Y, strict=True))
    Path("data.csv").write_text("x,y,y2\n" + "".join(rows))
    content = reported("--y", "y2", "--model", "curve", "--options", "curve=a+b*x")
    assert content["findings"][-1]["text"].startswith("The 2 columns of y were pooled")
    assert content["findings"][-1]["warns"]


def test_the_ends_of_a_narrow_usual_range_differ():
    rows = (f"{1000 + x / 100},{x % 3},{y}\n" for x, y in zip(X, Y, strict=True))
    Path("data.csv").write_text("mass,other,y\n" + "".join(rows))
    name, start, end, *_ = reported()["tables"][0]["rows"][0]
    assert name == "mass"
    assert 1000.01 <= float(start) < float(end) <= 1000.08


@pytest.mark.parametrize("levels", [("2134", "10001", "90210"), ("1000.125", "1000.126", "2000.5")])
def test_groups_that_are_numbers_keep_their_names(levels):
    save(levels * 4, [*Y, *Y[:4]])
    printed = run(*FIT, "--options", "categorical=x").stdout
    pairs = list(map(list, combinations(levels, 2)))
    lines = printed.partition("Against")[2].splitlines()[1:4]
    assert [line.split()[:2] for line in lines] == pairs
    tables = content_in("report.html")["tables"]
    [table] = (each for each in tables if "Against" in each.get("heading", ()))
    assert [row[:2] for row in table["rows"]] == pairs


def test_the_chances_of_a_rare_event_are_not_shown_as_0():
    Path("data.csv").write_text("x,y,n\n0,0.0001,1000000\n1,0.0002,1000000\n2,0.0004,1000000\n")
    Path("new.csv").write_text("x\n0\n2\n")
    content = reported("--model", "logit", "--weights", "n", "--predict", "new.csv")
    assert [row[1] for row in content["predictions"]["rows"]] == ["0.010%", "0.040%"]
    assert "the chance is 0.010% at 0 and 0.040% at 2" in str(content["findings"])


def test_printed_means_that_are_large_and_close_differ():
    save("aaabbb", [100_000 + each for each in (0.13, 0.14, 0.135, 0.24, 0.25, 0.245)])
    lines = run(*FIT).stdout.partition("Rows        Mean")[2].splitlines()[1:3]
    assert [line.split()[2] for line in lines] == ["100000.135", "100000.245"]


def test_it_says_when_it_holds_only_the_first_predictions():
    save()
    Path("new.csv").write_text("x\n" + "3\n" * 1200)
    table = reported("--predict", "new.csv")["predictions"]
    assert len(table["rows"]) == 1000
    assert "the first 1,000 of 1,200 rows" in table["remarks"][-1]


@pytest.mark.parametrize("name", CASES)
def test_every_kind_of_result_is_plain_json(name):
    case = CASES[name]
    table, new = GivenTable(*case[:3]), GivenRows(case.x[:4])
    result = run_request(Request(table, model=case.model, options=case.options, new_rows=new))
    content = json.loads(json.dumps(content_of(result), allow_nan=False))
    assert [each["text"] for each in content["findings"]] == result.findings(result.voice)
    assert len(content["predictions"]["rows"]) == 3
    assert sum(bool(node["leaf"]) for node in content["tree"]) == (
        len(result.tree.leaves) if result.tree else 0
    )


def test_it_replaces_its_own_file_but_not_one_that_was_edited():
    save()
    assert reported() == reported()
    edited = Path("report.html").read_bytes().replace(b"xlreg report", b"My own title")
    Path("report.html").write_bytes(edited)
    assert (run(*FIT).exit_code, Path("report.html").read_bytes()) == (2, edited)
    assert reported("--overwrite")["title"] == "y by x"


def test_it_cannot_be_live():
    save()
    result = run(*FIT, "--live")
    assert (result.exit_code, Path("report.html").exists()) == (2, False)
    assert "REPORT.xlsx" in result.stderr
