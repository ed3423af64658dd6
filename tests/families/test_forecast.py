"""REG_FORECAST and model=forecast, against the patterns that made the data."""

import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.structural import UnobservedComponents

import xlreg
from tests.grids import explained, row_named, why_refused
from tests.report.cases import table
from tests.series import DAY_ZERO, months
from xlreg import CellError
from xlreg.families.forecast.wandering import FitWindow, Targets, Wandering

MODEL = "model=forecast"
STEPS = np.arange(72)
WAVE = np.sin(STEPS * np.pi / 6)
GROWING = 100 * 1.02**STEPS * (1 + 0.2 * WAVE)
RISING = 200 + 3 * STEPS + 40 * WAVE


def noisy(pattern, size=0.02, seed=0):
    return pattern * np.exp(np.random.default_rng(seed).normal(0, size, len(pattern)))


def arguments(y, dates=None, **drivers):
    return table(Sales=y), table(Date=months(len(y)) if dates is None else dates, **drivers)


def forecast(y, dates=None, options=""):
    """The periods, the forecasts, and the low and high bounds."""
    return np.array(xlreg.REG_FORECAST(*arguments(y, dates), None, options)).T


def said(y, dates=None, options="", **drivers):
    return explained(*arguments(y, dates, **drivers), f"{MODEL}; {options}")


def figures_after(words, text):
    """The estimate and its bounds that follow these words."""
    found = re.search(rf"{words} ([\d,.]+)[^(]*\(([\d,.]+) to ([\d,.]+)\)", text)
    return [float(each.replace(",", "")) for each in found.groups()]


def test_a_wandering_level_is_forecast_as_by_a_kalman_filter():
    y = np.random.default_rng(1).normal(size=(2, 50)) * [[1], [0.7]]
    y, periods = y[0] + y[1].cumsum(), np.delete(np.arange(50), [7, 8, 30])
    window = FitWindow(periods, 1, 12, np.array([[0.5, 0, 0, 0]]))
    fit = Wandering.fit(window, y[periods], *window.whitened_products(y[periods]), False)
    mean, variance, _ = fit.predict(Targets(np.arange(50, 55)), np.zeros((47, 0)))
    model = UnobservedComponents(np.where(np.isin(np.arange(50), periods), y, np.nan), "llevel")
    expected = model.filter([1, 0.5]).get_forecast(5)
    assert mean == pytest.approx(expected.predicted_mean, rel=1e-6)
    assert variance / fit.variances[0] == pytest.approx(expected.var_pred_mean, rel=1e-6)


@pytest.mark.parametrize("pattern", [GROWING, RISING], ids=["by percentages", "by amounts"])
def test_a_trend_and_a_season_go_on_for_one_year(pattern):
    dates, values, low, high = forecast(noisy(pattern[:60], 0.01))
    assert dates.tolist() == months(72)[60:].tolist()
    assert values == pytest.approx(pattern[60:], rel=0.025)
    assert (low < pattern[60:]).all() and (pattern[60:] < high).all()


def test_the_findings_give_the_trend_the_season_and_the_total():
    y = noisy(RISING[:60], 0.005)
    text = said(y)
    assert "rise by about 3.0 a month" in text
    assert re.search(r"highest in April, about (39|40|41) above .* lowest in October", text)
    total, low, high = figures_after(
        "the 12 months to December 2024, Sales is forecast to total", text
    )
    _, values, lows, highs = forecast(y)
    assert total == pytest.approx(values.sum(), abs=0.5)
    assert lows.sum() < low < RISING[60:].sum() < high < highs.sum()
    assert "rise by about 2.0% a month" in said(noisy(GROWING[:60], 0.01))
    yearly = explained(noisy(2.5 ** STEPS[:12], 0.001), 2010 + STEPS[:12], MODEL)
    assert "rise by about 150% a year" in yearly


def test_the_check_is_a_forecast_from_the_earlier_rows():
    y = noisy(RISING[:60])
    summary = xlreg.REG_SUMMARY(*arguments(y), MODEL)
    miss = np.abs(forecast(y[:48])[1] - y[48:]).mean()
    assert row_named(summary, "This method")[0] == pytest.approx(miss)
    naive = np.abs(y[48:] - y[36:48]).mean()
    assert row_named(summary, "Repeating the last year")[0] == pytest.approx(naive)


def test_the_trend_and_the_season_add_up_to_the_forecast():
    known, new = arguments(noisy(RISING[:60], 0.005)), table(Date=months(72)[60:])
    value, trend, season = (
        np.ravel(xlreg.REG_PREDICT(*known, new, f"{MODEL}; output={each}")[1:])
        for each in ("value", "trend", "season")
    )
    assert trend + season == pytest.approx(value)
    assert season == pytest.approx(40 * WAVE[60:], abs=2.5)
    assert "needs model=forecast" in why_refused(xlreg.REG_PREDICT, *known, new, "output=trend")


@pytest.mark.parametrize("seed", range(4))
def test_order_units_and_spelling_change_nothing_and_gaps_little(seed):
    random, y, dates = np.random.default_rng(seed), noisy(GROWING[:60], seed=seed), months(60)
    plain, order = forecast(y), random.permutation(60)
    assert forecast(y[order], dates[order]) == pytest.approx(plain)
    assert forecast(y * 1e9)[1:] == pytest.approx(plain[1:] * 1e9)
    assert forecast(y, months(60, "1915-01"))[1:] == pytest.approx(plain[1:])
    digits = forecast(y, 201901 + STEPS[:60] // 12 * 100 + STEPS[:60] % 12)
    assert digits[0].tolist() == list(range(202401, 202413))
    assert digits[1:] == pytest.approx(plain[1:])
    kept = np.append(order[order < 59][:40], 59)
    assert forecast(y[kept], dates[kept])[:2] == pytest.approx(plain[:2], rel=0.08)


@pytest.mark.parametrize("season", [1, 4, 7, 12])
def test_a_counter_finds_its_season(season):
    random = np.random.default_rng(season)
    pattern = 100 + np.tile(random.uniform(0, 30, season), 84 // season)
    rows = np.array(xlreg.REG_FORECAST(pattern + random.normal(size=84)))
    assert rows[:, 0].tolist() == list(range(85, 85 + (season if season > 1 else 6)))
    assert rows[:, 1] == pytest.approx(pattern[: len(rows)], abs=2)


def test_the_season_can_be_set():
    y = 50 + 10 * (STEPS[:60] % 5 == 0) + np.random.default_rng(0).normal(0, 0.3, 60)
    assert forecast(y, options="season=5")[1] == pytest.approx([60, 50, 50, 50, 50], abs=1)
    flat = forecast(noisy(300 + 8 * WAVE[:60]), options="season=none")[1]
    assert len(flat) == 6 and np.ptp(np.diff(flat)) < 0.5
    assert "cannot be" in why_refused(xlreg.REG_FORECAST, y, None, None, "season=often")


@pytest.mark.parametrize(("at", "factor"), [(0, 9), (30, 6), (58, 0), (59, 0.1), (59, 10)])
def test_one_wild_month_is_passed_over_and_named(at, factor):
    y = noisy(RISING[:60])
    y[at] *= factor
    assert forecast(y)[1] == pytest.approx(RISING[60:], rel=0.05)
    month = (pd.Timestamp("2019-01") + pd.DateOffset(months=at)).strftime("%B %Y")
    assert f"passes over {month}" in said(y)


@pytest.mark.parametrize(("at", "month"), [(30, "July 2021"), (58, "November 2023")])
def test_a_new_level_is_neither_a_trend_nor_a_wild_month(at, month):
    y = noisy(np.where(STEPS[:60] < at, 200.0, 320.0), 0.01)
    assert forecast(y)[1] == pytest.approx(320, rel=0.02)
    assert f"jumped to a new level from {month} on" in said(y) and "passes over" not in said(y)


def test_only_a_series_that_was_never_negative_stops_at_0():
    y = 125 - 2 * STEPS[:60] + np.random.default_rng(0).normal(size=60)
    assert forecast(y)[1:].min() == 0
    assert "never been negative" in said(y) and "never been negative" not in said(y + 500)
    assert forecast(y - 20)[1] == pytest.approx(105 - 2 * STEPS[60:], abs=2)


def test_intermittent_demand_gets_its_average_and_bounds_that_hold():
    random, held, means = np.random.default_rng(2), [], []
    for _ in range(20):
        y = random.poisson(8, 72) * (random.random(72) < 0.25)
        _, values, low, high = forecast(y[:60])
        held.append((low <= y[60:]) & (y[60:] <= high))
        means.append(values.mean())
    assert np.mean(held) > 0.93 and np.mean(means) == pytest.approx(2, rel=0.15)
    assert "each forecast is an average" in said(y[:60])


def test_few_rows_get_no_season_and_fewer_a_refusal():
    assert "too few rows to find a season within each year: that takes 24 months" in said(
        RISING[:20]
    )
    assert "needs 3 periods" in why_refused(xlreg.REG_FORECAST, *arguments(RISING[:2]))


@pytest.mark.parametrize("pattern", [0 * STEPS, 5 + 0 * STEPS, 3 * STEPS, RISING, GROWING])
def test_an_exact_pattern_goes_on(pattern):
    assert forecast(pattern[:60])[1] == pytest.approx(pattern[60:], rel=1e-3, abs=1e-6)
    assert "nan" not in said(pattern[:60])


@pytest.mark.parametrize("kind", ["noise", "walk"])
def test_bounds_hold_and_chance_makes_no_trend_season_or_driver(kind):
    random, held, claims = np.random.default_rng(4), [], []
    for _ in range(30):
        y, other = random.normal(size=(2, 48))
        y, other = (500 + y.cumsum(), other.cumsum()) if kind == "walk" else (500 + y, other)
        _, _, low, high = forecast(y[:36])
        held.append((low < y[36:]) & (y[36:] < high))
        text = said(y, Other=other)
        claims.append(
            ["no clear trend" not in text, "is highest" in text, "link with Other" not in text]
        )
    assert 0.9 < np.mean(held) < 0.99
    assert np.mean(claims, axis=0).max() <= 0.14


def test_drivers_are_measured_beside_a_wandering_level():
    random = np.random.default_rng(5)
    price, promo = random.uniform(4, 6, 62), (random.random(62) < 0.3) * 1.0
    y = RISING[:62] + random.normal(0, 2, 62).cumsum() - 25 * price + 60 * promo
    drivers = {"Price": price[:60], "Promo": promo[:60], "Month": STEPS[:60] % 12 + 1.0}
    text = said(y[:60], **drivers)
    _, low, high = figures_after("Promo = 1 goes with", text)
    assert low < 60 < high < low + 6
    _, low, high = figures_after("unit of Price goes with", text)
    assert low < 25 < high
    assert "does not use Month" in text
    known = arguments(y[:60], **drivers)
    new = table(Date=months(62)[60:], Price=price[60:], Promo=promo[60:], Month=[1.0, 2.0])
    assert [row[1] for row in xlreg.REG_FORECAST(*known, new)] == pytest.approx(y[60:], abs=7)
    new[1][1] = None
    assert xlreg.REG_FORECAST(*known, new)[0] == [CellError("#N/A")] * 4
    assert 'future values of "Price", "Promo"' in why_refused(xlreg.REG_FORECAST, *known)


def test_each_group_is_forecast_as_if_alone():
    own = {"East": noisy(RISING[:60]), "West": noisy(GROWING[:60])}
    known = arguments(
        np.hstack([*own.values()]), np.tile(months(60), 2), Shop=np.repeat([*own], 60)
    )
    rows = xlreg.REG_FORECAST(*known, None, "by=Shop; periods=3")
    assert [row[4] for row in rows] == ["East"] * 3 + ["West"] * 3
    alone = np.hstack([forecast(y, options="periods=3") for y in own.values()]).T
    assert np.array([row[:4] for row in rows]) == pytest.approx(alone)
    text = explained(*known, f"{MODEL}; by=Shop; periods=3")
    assert figures_after("to total", text)[0] == pytest.approx(alone[:, 1].sum(), abs=0.5)
    assert "is rising for every Shop" in text
    assert "name that column in the option by=" in why_refused(xlreg.REG_FORECAST, *known)


def serials(times):
    return ((times.to_numpy() - DAY_ZERO) / np.timedelta64(1, "D")).astype(float)


@pytest.mark.parametrize("frequency", ["D", "B", "W"])
def test_days_have_a_week_beside_a_year(frequency):
    times = pd.date_range("2020-01-01", "2023-12-31", freq=frequency)
    days, ahead = serials(times), int((times.year == 2023).sum())
    pattern = (
        300
        + 0.04 * (days - days[0])
        + 50 * np.sin(2 * np.pi * times.day_of_year.to_numpy() / 365.25)
    )
    pattern = pattern + 40 * (times.day_of_week == 4)
    y = noisy(pattern, 0.01)[:-ahead]
    dates, values, _, _ = forecast(y, days[:-ahead], f"periods={ahead}")
    assert dates.tolist() == days[-ahead:].tolist()
    assert values == pytest.approx(pattern[-ahead:], rel=0.03)
    assert ("highest on Fridays" in said(y, days[:-ahead])) == (frequency != "W")


@pytest.mark.parametrize("is_always_open", [True, False])
def test_hours_have_a_day_beside_a_week(is_always_open):
    times = pd.date_range("2024-01-01", periods=24 * 7 * 9, freq="h")
    times = times if is_always_open else times[(times.hour >= 9) & (times.hour < 18)]
    pattern = 100 + 30 * np.exp(-((times.hour.to_numpy() - 13) ** 2) / 8)
    pattern, week = pattern * np.where(times.day_of_week > 4, 0.7, 1), len(times) // 9
    y, days = noisy(pattern, 0.01)[:-week], serials(times)
    dates, values, _, _ = forecast(y, days[:-week], f"periods={week}")
    assert dates == pytest.approx(days[-week:], abs=1e-6, rel=0)
    assert np.abs(values / pattern[-week:] - 1).mean() < 0.03
    assert "highest at 13:00" in said(y, days[:-week])
    fitted = np.ravel(xlreg.REG_PREDICT(*arguments(y, days[:-week]), None, MODEL)[1:])
    assert np.abs(fitted / pattern[:-week] - 1).mean() < 0.03


def test_the_comparison_scores_it_in_the_units_of_y():
    y = RISING[:60] + np.random.default_rng(6).normal(0, 12, 60).cumsum()
    rows = xlreg.REG_COMPARE(*arguments(y))
    steps = (forecast(y[:at], options="periods=10")[1] for at in (30, 40, 50))
    assert row_named(rows, "Forecast")[1] == pytest.approx(
        np.abs(np.hstack([*steps]) - y[30:]).mean()
    )
    assert "Forecast" not in [row[0] for row in xlreg.REG_COMPARE(*arguments(y), "folds=random")]


@pytest.mark.parametrize(
    ("x", "options", "reason"),
    [
        ([0.3, 1.7, 2.2, 5.9, 6.1, 9.8], "", "does not go on in even steps"),
        (
            [["Jan", "Feb", "Mar", "Apr", "May", "Jun"][at] + "." for at in range(6)],
            "",
            "needs a column of dates",
        ),
        ([202350, 202351, 202352, 202401, 202402, 202403], "", "does not go on in even steps"),
        (range(6), "const=false", "needs an intercept"),
        (range(6), "model=tree", "has a model of its own"),
        (range(6), "degree=2", "does not apply to a forecast model"),
    ],
)
def test_what_cannot_be_forecast_is_refused_with_its_cause(x, options, reason):
    known = table(y=[3.0, 5, 4, 6, 8, 7]), table(x=list(x))
    assert reason in why_refused(xlreg.REG_FORECAST, *known, None, options)
