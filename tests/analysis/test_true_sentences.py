"""Sentences whose figures are those that the table was made with."""

import re

import numpy as np
import pytest
from scipy.stats import f_oneway

import xlreg
from tests.faulty_tables import month_starts
from tests.true_tables import a_walk_that_follows_another, cells, names, normal
from xlreg.app.request import GivenRows, GivenTable, Request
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


PRICE, STAFF = np.random.default_rng(1).uniform(1, 5, (2, 180))


@pytest.mark.parametrize(
    ("other", "focus"),
    [
        (PRICE**2, "Price"),
        (PRICE**2, "Other"),
        (PRICE * STAFF, "Price"),
        (PRICE + STAFF, "Price"),
        (PRICE + NOISE[::-1] / 100, "Price"),
    ],
)
def test_a_column_that_moves_with_the_focus_is_not_held_equal(other, focus):
    x = {"Price": PRICE, "Staff": STAFF, "Other": other}
    assert said(PRICE + other + NOISE, x, f"focus={focus}")[1] == "That is with Staff held equal."


def test_a_focus_that_does_not_vary_speaks_only_for_itself():
    lines = said(PRICE + NOISE, {"Price": PRICE, "Shop": ["Leeds"] * 180}, "focus=Shop")
    assert lines[0] == "Shop does not vary, so it cannot go with Sales."


def test_what_fell_is_not_plainly_said_to_have_risen():
    random = np.random.default_rng(0)
    price = MONTHS[:60] / 2 + 3 * random.normal(size=60)
    y = MONTHS[:60] / 10 - 5 * price + random.normal(size=60).cumsum()
    assert np.polyfit(MONTHS[:60], y, 1)[0] < -2
    second = said(y, {"Date": DATES[:60], "Price": price})[1]
    assert second.startswith("Sales has risen over these rows once the other columns are allowed")


def test_one_column_is_not_called_many():
    random = np.random.default_rng(2)
    y, x = random.choice(list("xyz"), 90), random.normal(size=90)
    assert "with this many classes" in said(y, {"Price": x}, "model=multinomial")[0]


@pytest.mark.parametrize("options", ["", "model=logit", "model=poisson"])
def test_of_equal_groups_neither_is_higher(options):
    lines = said([1.0, 0, 0, 1, 0, 1, 0, 1, 1, 0], {"Feed": list("aaaabbbbbb")}, options)
    assert lines[1] == "The levels of Feed show no gap at all."


def test_a_plateau_is_no_turn():
    dose = np.geomspace(0.1, 1e4, 40)
    for noise in NOISE[:160].reshape(4, 40) / 20:
        y = 7.3 * dose**6 / (2**6 + dose**6) + noise
        assert said(y, {"Dose": dose}, "curve=a*x^n/(k^n+x^n)")[0].startswith("The fitted Sales ri")


def test_half_lives_are_not_pooled_with_doubling_times():
    x = {"Hour": MONTHS[:60] % 10.0, "Strain": names("Strain", MONTHS[:60] // 10)}
    y = 10 * np.exp(np.repeat([0.3, 0.3, -0.3] * 2, 10) * x["Hour"]) + NOISE[:60] / 10
    first = said(y, x, "curve=exponential; by=Strain")[0]
    assert first.endswith("a Doubling time for 4 groups and a Half-life for 2 groups.")


def test_two_methods_keep_their_level_and_their_grammar():
    y, x = PRICE + NOISE / 10, {"Old": PRICE}
    assert "about 99.9% of single gaps" in said(y, x, "method=deming; level=0.999")[0]
    lines = said(y, x | {"Lab": names("Lab", MONTHS % 6)}, "method=deming; by=Lab")
    assert lines[1].startswith("Over the 6 groups, the middle mean gap is")


@pytest.mark.parametrize(("factor", "words"), [(3, "200% a year"), (1.0005, "0.050% a day")])
def test_very_fast_and_very_slow_growth_have_their_figures(factor, words):
    steps = np.arange(12.0 if factor > 2 else 400.0)
    y = factor**steps * np.exp(np.resize(NOISE, len(steps)) / 1e5)
    x = {"Year": 2010 + steps} if factor > 2 else {"Date": 44000 + steps}
    assert said(y, x, "model=forecast")[1].endswith(f"rise by about {words}.")


def test_a_total_of_scattered_months_is_not_that_of_a_run():
    table = GivenTable(cells(Sales=500 + MONTHS[:48] + NOISE[:48]), cells(Date=DATES[:48]))
    new = GivenRows(cells(Date=np.array(DATES)[[48, 53, 59]]))
    result = run(Request(table, model="forecast", new_rows=new))
    assert result.findings(result.voice)[0].startswith("Over 3 separate months up to December")


def test_the_share_of_zeros_is_the_one_that_was_acted_on():
    weeks = np.arange(156.0)
    y = np.where(weeks % 52 < 26, 0, 8 + NOISE[:156])
    assert "is 0 in 50% of" in " ".join(said(y, {"Week": weeks}, "model=forecast; season=52"))


def test_only_some_groups_were_never_negative():
    y = np.append(np.linspace(30, 1, 24) + NOISE[:24] / 5, NOISE[24:48])
    x = {"Date": np.tile(DATES[:24], 2), "Shop": names("Shop", MONTHS[:48] // 24)}
    last = said(y, x, "model=forecast; by=Shop")[-1]
    assert "In some groups, Sales has never been negative" in last


def test_a_slope_on_its_limit_is_not_quoted_as_its_rounding():
    y, x = STAFF - PRICE + NOISE / 3, {"Price": PRICE, "Staff": STAFF}
    lines = said(y, x, "bounds=Price>=0")
    start, end = map(float, re.search(r"Price from (\S+) to (\S+)", lines[1]).groups())
    slope = np.linalg.lstsq(np.column_stack([PRICE, STAFF, np.ones(180)]), y)[0][0]
    assert figures(lines, "A rise in Price")[0] == pytest.approx(slope * (start - end), abs=0.01)


def test_the_chances_of_one_group_carry_its_name():
    shops = MONTHS % 2
    y = np.digitize(PRICE + NOISE, [2.5, 3.5]) + 1.0
    first = said(y, {"Price": PRICE, "Shop": names("S", shops)}, "model=ordinal; by=Shop")[0]
    own = shops == int(re.match(r"For Shop = S (\d): ", first)[1])
    alone = said(y[own], {"Price": PRICE[own]}, "model=ordinal")[0]
    assert re.findall(r"[\d.]+%", first) == re.findall(r"[\d.]+%", alone)


def test_an_exposure_is_not_said_to_be_constant():
    y = np.random.default_rng(0).poisson(PRICE) * 1.0
    first = said(y, {"Years": PRICE}, "model=poisson; exposure=Years")[0]
    assert first.startswith("No term of the fit varies")
