"""`xlreg fit --forecast`, and the JSON of a fit to classes."""

import datetime as dt
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

from xlreg.cli.fit import command
from xlreg.workbook.check import check

LINE = "--model", "linear"


def run(path, times, *more, y=None, **others):
    y = 3.0 * np.arange(len(times)) + np.arange(len(times)) ** 2 % 7 if y is None else y
    pd.DataFrame({"when": times, **others, "sold": y}).to_csv(path / "t.csv", index=False)
    return CliRunner().invoke(command, [str(path / "t.csv"), "--y", "sold", *more])


def periods(path, times, count=3):
    result = run(path, times, "--forecast", str(count), "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["periods"]


FREQUENCIES = "D 3D B W-MON 2W 28D MS ME BME BMS WOM-2TUE LWOM-FRI 2MS QS QE 6ME YS YE h 15min"


@pytest.mark.parametrize("frequency", FREQUENCIES.split())
def test_the_calendar_goes_on_as_in_pandas_whatever_the_gaps_and_order(frequency, tmp_path):
    pattern = "%Y-%m-%d %H:%M:%S" if frequency in ("h", "15min") else "%Y-%m-%d"
    times = pd.date_range("1999-10-07", periods=34, freq=frequency).strftime(pattern).tolist()
    known = np.random.default_rng(0).permutation(np.delete(times[:20], [4, 13]))
    assert periods(tmp_path, known, 14) == times[20:]


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ([2019, 2020, 2021, 2022, 2023], [2024, 2025, 2026]),
        ([1, 2, 3, 4, 6, 7], [8, 9, 10]),
        ([0.1, 0.2, 0.3, 0.4], [0.5, 0.6, 0.7]),
        ([202407, 202408, 202409, 202410, 202411], [202412, 202501, 202502]),
        (range(20241226, 20241231), [20241231, 20250101, 20250102]),
        (["Oct 2024", "Nov 2024", "Dec 2024"], ["2025-01-01", "2025-02-01", "2025-03-01"]),
        (["2023-10-30", "2023-11-30", "2023-12-30"], ["2024-01-30", "2024-02-29", "2024-03-30"]),
        (["2021-01-01", "2022-01-01", "2023-01-01"], ["2024-01-01", "2025-01-01", "2026-01-01"]),
        # Monday to Friday of one week shows no weekend off, but the next Monday does.
        ([f"2024-04-0{day}" for day in "12345"], ["2024-04-06", "2024-04-07", "2024-04-08"]),
        ([f"2024-04-0{day}" for day in "123458"], ["2024-04-09", "2024-04-10", "2024-04-11"]),
        # A holiday moved the last Friday.
        (
            [f"2024-03-{day:02}" for day in (1, 8, 15, 22, 28)],
            ["2024-04-05", "2024-04-12", "2024-04-19"],
        ),
    ],
)
def test_counters_and_awkward_dates(times, following, tmp_path):
    assert periods(tmp_path, times) == following


def test_month_ends_get_the_predictions_and_bounds_of_statsmodels(tmp_path):
    times = pd.date_range("2024-01-31", periods=21, freq="ME")
    days, y = sm.add_constant((times - times[0]).days), np.random.default_rng(1).normal(50, 5, 18)
    best = sm.OLS(y, days[:18]).fit().get_prediction(days[18:]).summary_frame()
    found = json.loads(run(tmp_path, times[:18], "--forecast", "3", "--json", *LINE, y=y).stdout)
    keys = {"predictions": "mean", "prediction_low": "obs_ci_lower"}
    for ours, theirs in (keys | {"prediction_high": "obs_ci_upper"}).items():
        assert found[ours] == pytest.approx(best[theirs].tolist())


def test_the_forecast_is_printed_and_drawn_in_the_report(tmp_path):
    times, out = pd.date_range("2024-01-01", periods=12, freq="MS"), tmp_path / "report.xlsx"
    result = run(tmp_path, times, "--forecast", "2", "--out", str(out), "--live")
    assert "2025-02-01" in result.stdout and "Low 95%" in result.stdout
    assert "each month, on day 1" in result.stderr
    assert openpyxl.load_workbook(out)["New rows"]["A3"].value == dt.datetime(2025, 2, 1)
    assert check(out).exit_code() == 0


@pytest.mark.parametrize(
    ("times", "others", "reason"),
    [
        (range(2011, 2019), {"price": [3, 1, 4, 1, 5, 9, 2, 6]}, 'also needs "price"'),
        ([1.5, 2.25, 7, 7.1, 19, 40], {}, "even steps"),
        ([2023.1, 2023.2, 2023.3, 2023.4, 2024.1, 2024.2, 2024.3, 2024.4], {}, "even steps"),
        ([*range(1, 13), *range(1, 7)], {}, "even steps"),
        (["2024-01-03", "2024-01-19", "2024-03-02", "2024-03-07", "2024-06-30"], {}, "even steps"),
        (["east", "west"] * 4, {}, "needs dates or a counter"),
    ],
)
def test_what_cannot_be_continued_points_to_predict(times, others, reason, tmp_path):
    result = run(tmp_path, times, "--forecast", "2", **others)
    assert result.exit_code == 1
    assert reason in result.stderr and "--predict" in result.stderr


def test_bad_usage(tmp_path):
    assert run(tmp_path, range(9), "--forecast", "0").exit_code == 2
    assert run(tmp_path, range(9), "--forecast", "1", "--predict", "t.csv").exit_code == 2
    years = ["2021-01-01", "2022-01-01", "2023-01-01"]
    assert "year 9999" in run(tmp_path, years, "--forecast", "9000").stderr


def test_the_json_of_classes_has_a_part_for_each_equation_and_a_chance_for_each_class(tmp_path):
    y, x = np.array([0, 1, 0, 2, 1, 0, 2, 1, 2, 2]), np.arange(1.0, 11)
    best = sm.MNLogit(y, sm.add_constant(x)).fit(disp=0)
    more = "--model", "multinomial", "--forecast", "1", "--json"
    found = json.loads(run(tmp_path, x, *more, y=np.array(["a", "b", "c"])[y]).stdout)
    assert found["classes"] == ["a", "b", "c"]
    assert [part["class"] for part in found["parts"]] == ["b", "c"]
    terms = [[term["coefficient"] for term in part["terms"]] for part in found["parts"]]
    assert np.array(terms) == pytest.approx(best.params.T)
    assert np.array(found["predictions"]) == pytest.approx(best.predict([[1, 11]]))
    low, middle, high = (found[f"prediction{key}"][0] for key in ("_low", "s", "_high"))
    assert (np.diff([low, middle, high], axis=0) > 0).all()


@pytest.mark.parametrize("times", [range(1, 9), [f"2024-{month:02}-01" for month in range(1, 9)]])
def test_each_group_gets_its_own_forecast(times, tmp_path):
    y = np.random.default_rng(0).normal(size=16) + np.r_[np.arange(8), 50 - 3 * np.arange(8)]
    shops, out = ["York"] * 8 + ["Hull"] * 8, str(tmp_path / "r.xlsx")
    flags = "--options", "by=shop", "--forecast", "2", "--json", "--out", out, "--live", *LINE
    result = json.loads(run(tmp_path, [*times] * 2, *flags, y=y, shop=shops).stdout)
    assert result["groups"] == ["Hull", "Hull", "York", "York"]
    known, new = (
        pd.to_datetime(each).map(pd.Timestamp.toordinal) if isinstance(each[0], str) else each
        for each in ([*times], result["periods"][:2])
    )
    lines = [np.polyval(np.polyfit(known, own, 1), new) for own in (y[8:], y[:8])]
    assert result["predictions"] == pytest.approx(np.concatenate(lines))
    assert check(out).exit_code() == 0


def test_a_forecast_of_repeated_dates_says_that_it_is_no_total(tmp_path):
    times = [f"2024-{month:02}-01" for month in range(1, 9)]
    assert "not for their total" in run(tmp_path, times * 2, "--forecast", "2").stderr
    assert "not for their total" not in run(tmp_path, times, "--forecast", "2").stderr


def test_a_flag_given_twice_loses_nothing(tmp_path):
    twice = run(tmp_path, range(8), "--y", "other", other=np.arange(8.0) ** 2)
    assert (twice.exit_code, "y_columns=separate" in twice.stderr) == (1, True)
    flags = "--options", "degree=2", "--options", "const=false", "--json"
    terms = json.loads(run(tmp_path, range(8), *flags).stdout)["terms"]
    assert [each["name"] for each in terms] == ["when", "when²"]


def forecast_record(path, *more, months=48, **others):
    steps = np.arange(months)
    y = 300 + 2 * steps + 60 * np.sin(steps * np.pi / 6) + steps**2 % 3
    result = run(
        path, pd.date_range("2022-01", periods=months, freq="MS"), "--json", *more, y=y, **others
    )
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_with_no_model_named_it_finds_the_season_and_totals_the_periods_asked_for(tmp_path):
    record = forecast_record(tmp_path, "--forecast", "3")
    assert record["model"] == "forecast"
    assert record["predictions"] == pytest.approx([396, 428, 452], rel=0.01)
    total = re.search(r"total ([\d,.]+)", record["findings"][0])[1].replace(",", "")
    assert float(total) == pytest.approx(sum(record["predictions"]), abs=0.5)
    assert len(forecast_record(tmp_path, "--model", "forecast")["periods"]) == 12


@pytest.mark.parametrize(
    "more",
    [("--options", "terms=when, MONTH(when)"), ("--options", "const=false"), ("--model", "linear")],
)
def test_what_only_a_line_takes_still_means_a_line(more, tmp_path):
    assert forecast_record(tmp_path, "--forecast", "3", *more)["model"] == "linear"


def test_planned_drivers_get_a_total_and_a_live_report(tmp_path):
    plan, out = tmp_path / "plan.csv", tmp_path / "live.xlsx"
    plan.write_text("when,price\n2026-02-01,5\n2026-01-01,6\n")
    more = "--model", "forecast", "--predict", str(plan), "--out", str(out), "--live"
    record = forecast_record(tmp_path, *more, price=np.random.default_rng(0).uniform(4, 6, 48))
    assert record["findings"][0].startswith("Over the 2 months to February 2026")
    assert "no clear link with price" in " ".join(record["findings"])
    assert check(out).exit_code() == 0
