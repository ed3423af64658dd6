"""Figures and sentences that a table cannot support are withheld, or allow for what it shows."""

import datetime as dt

import numpy as np
import pytest
from scipy import stats

import xlreg
from tests.grids import explained, row_named, why_refused
from xlreg import CellError

NA = CellError("#N/A")


def column(name, values):
    return [[name], *([each] for each in np.asarray(values).tolist())]


def days_with_no_year():
    """Ten weeks of 2024, whose Saturdays are high. In 2025 those days are Sundays."""
    days = [dt.date(2024, 3, 1) + dt.timedelta(at) for at in range(70)]
    sales = np.random.default_rng(0).normal([20 + 5 * (day.weekday() == 5) for day in days], 0.5)
    return column("Sales", sales), column("Date", [f"{day:%d-%b}" for day in days])


@pytest.mark.parametrize(
    "options", ["terms=WEEKDAY(Date)", "terms=Date, WEEKNUM(Date)", "by=YEAR(Date)"]
)
def test_days_with_no_year_have_no_weekday_week_or_year(options):
    reason = why_refused(xlreg.REG_SUMMARY, *days_with_no_year(), options)
    assert "Write each date with its year" in reason


@pytest.mark.parametrize("options", ["", "model=forecast", "terms=SIN(2*PI()*Date/7)"])
def test_a_weekly_pattern_in_days_with_no_year_names_no_weekday(options):
    text = explained(*days_with_no_year(), options)
    assert "Sunday" not in text and "Saturday" not in text


def test_a_forecast_of_days_with_no_year_gives_a_date_for_its_high():
    text = explained(*days_with_no_year(), "model=forecast")
    saturdays = (dt.date(2024, 3, 2) + dt.timedelta(7 * at) for at in range(20))
    assert any(f"highest on the weekday of {day.day} {day:%B}" in text for day in saturdays), text


def two_groups(random, sizes, scatters):
    groups = np.repeat([0, 1], sizes)
    x = random.normal(size=len(groups))
    y = random.normal(2 * x, np.take(scatters, groups))
    table = [["x", "Group"], *([each, "AB"[at]] for each, at in zip(x, groups, strict=True))]
    return x, y, groups, xlreg.REG_SUMMARY(column("y", y), table, "by=Group")


def test_two_slopes_with_unequal_scatter_get_welchs_test():
    x, y, groups, summary = two_groups(np.random.default_rng(1), (40, 8), (1, 5))
    fits = [stats.linregress(x[groups == at], y[groups == at]) for at in (0, 1)]
    variances = np.array([each.stderr**2 for each in fits])
    f = (fits[0].slope - fits[1].slope) ** 2 / variances.sum()
    df = variances.sum() ** 2 / np.sum(variances**2 / [38, 6])
    found = row_named(summary, "One slope for all, with separate variances")
    assert found[:4] == pytest.approx([f, 1, df, stats.f.sf(f, 1, df)])


def test_a_small_group_that_scatters_most_seldom_passes_for_another_slope():
    random = np.random.default_rng(2)
    summaries = (two_groups(random, (40, 8), (1, 5))[-1] for _ in range(100))
    tests = [row for each in summaries for row in each if str(row[0]).startswith("One slope")]
    assert len(tests) == 100 and sum(row[4] < 0.05 for row in tests) <= 10


def test_a_reading_off_a_line_that_may_be_flat_has_no_bounds():
    y, x = [2.1, 1.7, 3.4, 2.2, 3.6], [1, 2, 3, 4, 5]
    assert stats.linregress(x, y).pvalue > 0.2
    [[found, *bounds]] = xlreg.REG_INVERSE([[each] for each in y], [[each] for each in x], 2.6)
    assert (found, bounds) == (pytest.approx(3), [NA, NA])


def test_a_fit_to_coin_tosses_is_not_said_to_beat_guessing():
    random = np.random.default_rng(3)
    y, x = random.integers(2, size=(40, 1)) * 1.0, random.normal(size=(40, 10))
    assert "guessing" not in explained(y, x, "model=logit")
    assert "guessing" in explained(y, x[:, :1] + 1.5 * y, "model=logit")


def test_a_wild_last_period_may_be_a_new_level():
    y = [*np.random.default_rng(4).normal(100, 1, 35), 130]
    assert "starts a new level" in explained(column("y", y), None, "model=forecast")


def test_a_mix_of_levels_that_no_row_has_gets_no_prediction():
    x = [["Feed", "Sex"], *[["hay", "f"], ["hay", "m"], ["oats", "f"]] * 3]
    y = column("Gain", [4, 7, 9, 5, 8, 10, 6, 9, 11])
    new = [["oats", "f"], ["oats", "m"]]
    found = xlreg.REG_PREDICT(y, x, new, "terms=Feed, Sex, Feed*Sex")
    assert found == [[pytest.approx(10)], [CellError("#NUM!")]]
    assert xlreg.REG_PREDICT(y, x, new) == [[pytest.approx(10)], [pytest.approx(13)]]


def test_a_column_of_means_is_no_replicate():
    y = [["Well 1", "Well 2", "Mean"], *([at, at + 0.2, at + 0.1] for at in range(1, 7))]
    reason = why_refused(xlreg.REG_CURVE, y, column("Dose", range(1, 7)), "a+b*x")
    assert "Mean" in reason and "no replicate" in reason


def test_pooled_means_say_when_the_groups_scatter_unequally():
    groups = np.repeat(["A", "B", "C"], [20, 20, 5])
    y = column("y", np.random.default_rng(5).normal(0, np.where(groups == "C", 5, 1)))
    assert "variances=separate" in xlreg.REG_MEANS(y, column("Group", groups))[-1][0]
