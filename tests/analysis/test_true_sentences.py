"""Sentences whose figures are those that the table was made with."""

import re

import numpy as np
import pytest
from scipy.stats import f_oneway

import xlreg
from tests.faulty_tables import month_starts
from tests.true_tables import a_walk_that_follows_another, cells, names, normal
from xlreg.app.request import GivenTable, Request
from xlreg.app.running import run


def said(y, x, options=""):
    _, *lines = xlreg.REG_EXPLAIN(cells(Sales=y), cells(**x), f"show=findings; {options}")
    return [line for [line] in lines if line]


def figures(lines, start):
    """The numbers after "goes with", in the line that starts so."""
    [line] = (each for each in lines if each.startswith(start))
    found = re.findall(r"-?\d[\d,]*\.?\d*", line.partition("goes with")[2])
    return [float(each.replace(",", "")) for each in found]


MONTHS, DATES = np.arange(180), month_starts(180)
NOISE = np.random.default_rng(0).normal(size=180)


@pytest.mark.parametrize(
    "terms",
    [
        "Date, MONTH(Date)",
        "Date, SIN(2*PI()*Date/365.25), COS(2*PI()*Date/365.25)",
        "Date, SIN(MONTH(Date)*PI()/6), COS(MONTH(Date)*PI()/6)",
    ],
)
def test_no_season_leaks_into_the_trend(terms):
    lines = said(
        500 + MONTHS + 200 * np.sin(MONTHS * np.pi / 6) + NOISE, {"Date": DATES}, f"terms={terms}"
    )
    assert figures(lines, "Each passing year")[0] == pytest.approx(12, rel=0.01)
    assert figures(lines, "Apart from any trend, April")[0] == pytest.approx(400, rel=0.01)


def test_a_logged_season_is_its_ratio():
    y = np.exp(MONTHS / 100 + NOISE / 1000) * np.where(MONTHS % 12 == 11, 1.5, 1)
    lines = said(y, {"Date": DATES}, "terms=Date, MONTH(Date); transform=log")
    assert figures(lines, "Apart from any trend, December")[0] == pytest.approx(50, abs=0.3)


def test_the_weekdays_are_told_beside_the_months():
    days = 44000.0 + np.arange(800)
    y = days / 50 + 10 * (days % 7 == 0) + 8 * np.sin(days * 2 * np.pi / 365.25)
    lines = said(
        np.random.default_rng(0).normal(y), {"Date": days}, "terms=Date, MONTH(Date), WEEKDAY(Date)"
    )
    assert figures(lines, "Apart from any trend, Saturday")[0] == pytest.approx(10, abs=0.4)
    assert figures(lines, "Each passing month")[0] == pytest.approx(30.44 / 50, rel=0.05)


@pytest.mark.parametrize("options", ["", "method=ridge; penalty=1e-9"])
def test_a_column_moves_with_its_square(options):
    years = np.arange(2010.0, 2024)
    y, x = 10 + (years - 2010) ** 2 + NOISE[:14] / 10, {"Year": years, "Square": years**2}
    lines = said(y, x, options)
    assert figures(lines, "A rise in Year from 2011 to 2022")[0] == pytest.approx(143, rel=0.03)
    _, *effects = xlreg.REG_EFFECTS(cells(y=y), cells(**x), options)
    assert [row[:4] for row in effects] == [["Year", 2011, 2022, pytest.approx(143, rel=0.03)]]


def test_a_column_made_as_a_product_is_told_through_its_factors():
    price, promo = np.random.default_rng(0).uniform(1, 5, 180), MONTHS % 2.0
    y = 50 - 2 * price - 3 * price * promo + NOISE / 10
    lines = said(y, {"Price": price, "Promo": promo, "Both": price * promo})
    assert "2.0 less Sales where Promo is 0, but about 5.0 less Sales where it is 1." in " ".join(
        lines
    )


def test_a_missing_intercept_turns_no_sign():
    price = np.random.default_rng(1).uniform(2, 9, 180)
    [line, *_] = said(100 - 2 * price + NOISE, {"Price": price}, "const=false")
    assert "less Sales" in line and "intercept" in line
    assert figures([line], "Each")[0] == pytest.approx(2, abs=0.1)


def test_elasticities_that_differ_by_shop_are_told_apart():
    price, shop = np.random.default_rng(1).uniform(2, 9, 180), MONTHS % 3
    y = 400 * price ** -np.array([1.0, 1.5, 2])[shop] * np.exp(NOISE / 100)
    options = "transform=log; terms=LN(Price), Shop, LN(Price)*Shop"
    lines = said(y, {"Price": price, "Shop": names("Shop", shop)}, options)
    steep, _, gentle, _ = figures(lines, "Each 10% rise in Price")
    assert [steep, gentle] == pytest.approx([100 - 100 / 1.1**2, 100 - 100 / 1.1], rel=0.03)


@pytest.mark.parametrize("options", ["by=Site", "by=Site; curve=a*x^b"])
def test_chance_seldom_passes_for_a_difference_between_groups(options):
    extremes = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        dose = random.uniform(1, 9, 96)
        x = {"x": dose, "Site": names("Site", np.arange(96) % 8)}
        extremes += "extreme" in " ".join(said(random.normal(3 * dose), x, options))
    assert extremes <= 2


def test_the_interval_of_a_link_between_walks_holds():
    held = []
    for seed in range(40):
        y, x, _ = a_walk_that_follows_another(np.random.default_rng(seed), 100)
        if (line := said(y, x)[0]).startswith("Each"):
            _, low, high = figures([line], "Each")[:3]
            held.append(low <= 0.6 <= high)
    assert len(held) > 30 and np.mean(held) > 0.85


def test_powers_are_offered_for_time_only_where_they_forecast_better():
    years = np.arange(40.0)
    curved = " ".join(said(years**2 + 10 * NOISE[:40], {"Year": 1980 + years}))
    assert "degree=2" in curved
    # Growth that stops. A parabola through it forecasts a collapse.
    stalled = " ".join(said(np.minimum(years, 8) * 10 + NOISE[:40], {"Year": 1980 + years}))
    assert "is not steady" in stalled and "degree=" not in stalled


def test_the_focus_gets_the_findings_and_the_first_chart():
    x = normal(np.random.default_rng(1), 180, 3)
    y = 5 * x["x1"] + x["x2"] + NOISE
    first, second, *_ = said(y, x, "focus=x2")
    assert figures([first], "Each extra unit of x2")[0] == pytest.approx(1, abs=0.2)
    assert second == "That is with x1 and x3 held equal."
    result = run(Request(GivenTable(cells(Sales=y), cells(**x)), options="focus=x2"))
    along, effects, *_ = result.charts().charts
    across, up = (np.ravel(each.rows) for each in (along.series[0].x, along.series[0].y))
    assert np.polyfit(across, up, 1)[0] == pytest.approx(1, abs=0.2)
    assert effects.series[0].x.rows == [["x1"], ["x2"], ["x3 (unclear)"]]


@pytest.mark.parametrize(("groups", "size"), [(2, 4), (3, 5), (2, 10)])
@pytest.mark.parametrize("layout", ["C", "F"], ids=["group by group", "interleaved"])
def test_sorting_each_group_makes_no_gap_and_no_drift(groups, size, layout):
    labels = np.repeat(names("Feed", range(groups)), size).reshape(groups, size)
    for seed in range(10):
        y = np.sort(np.random.default_rng(seed).normal(size=(groups, size)))
        lines = said(y.ravel(layout), {"Feed": labels.ravel(layout)})
        assert "drift" not in " ".join(lines)
        if f_oneway(*y).pvalue > 0.1:
            assert lines[0] == "The fit shows no clear link between Sales and Feed."
