"""A curve's profile intervals, against R's confint and against refits by scipy."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq, minimize_scalar

import xlreg
from tests.grids import explained
from xlreg import CellError

NA = CellError("#N/A")
# R's Puromycin, the treated cells.
SUBSTRATE = np.repeat([0.02, 0.06, 0.11, 0.22, 0.56, 1.1], 2)
RATE = [76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200]
DOSE = np.tile([0, 0.1, 0.3, 1, 3, 10, 30, 100], 2)
READING = np.array([
    0.052, 0.094, 0.204, 0.548, 1.22, 1.93, 2.33, 2.41,
    0.049, 0.099, 0.196, 0.571, 1.18, 2.01, 2.25, 2.49,
])  # fmt: skip


def bounds_of(y, x, options):
    """By name, the low and high of each quantity and parameter in the summary."""
    found, at = {}, None
    for row in xlreg.REG_SUMMARY(y, x, options):
        if "Low 95%" in row or not row[0]:
            at = row.index("Low 95%") if row[0] else None
        elif at:
            found[row[0]] = row[at : at + 2]
    return found


# From R 4.2.2. For a quantity, the model was written with that quantity as a parameter.
CONFINT = {
    "curve=michaelis_menten": (RATE, SUBSTRATE, {
        "Vmax": [197.302128, 229.290065], "Km": [0.046925168, 0.086159953],
        "Vmax / Km": [2607.6135, 4295.5427],
    }),
    "curve=michaelis_menten; weighting=1/x": (RATE, SUBSTRATE, {
        "a": [154.359709, 235.294764], "b": [0.027025888, 0.073249564],
    }),
    "curve=4pl": (READING, DOSE, {
        "a": [0.013868096, 0.086774101], "b": [1.04840632, 1.23322601],
        "c": [3.03265273, 3.54755921], "d": [2.43767266, 2.54738195],
        "Span": [2.36825956, 2.51587482],
    }),
    "curve=5pl": (READING, DOSE, {
        "EC50": [3.00923892, 3.62374861], "g": [0.51976190, 2.22165908],
    }),
    "curve=decay": ([10.2, 7.1, 5.6, 4.0, 3.5, 2.7, 2.6, 2.1], np.arange(8), {
        "Half-life": [1.36715743, 2.06150683], "c": [1.10570706, 2.27537082],
    }),
}  # fmt: skip


@pytest.mark.parametrize("options", CONFINT)
def test_intervals_are_those_of_confint(options):
    y, x, wanted = CONFINT[options]
    found = bounds_of(y, x, options)
    for name, bounds in wanted.items():
        # R interpolates between a few points of the profile, and is that far off.
        assert found[name] == pytest.approx(bounds, abs=6e-4 * np.ptp(bounds))


def test_a_quantity_has_one_interval_wherever_it_is_shown():
    found = bounds_of(READING, DOSE, "curve=4pl")
    assert found["EC50"] == found["c"]
    assert "EC50 is 3.28 (3.03 to 3.55)" in explained(READING, DOSE, "curve=4pl")


def profile(y, shape, value):
    """The least RSS of a multiple of the shape."""
    column = shape(value)
    return y @ y - (y @ column) ** 2 / (column @ column)


def crossing(y, shape, within, far):
    least = minimize_scalar(lambda at: profile(y, shape, at), bounds=within)
    most = least.fun * (1 + stats.f.ppf(0.95, 1, len(y) - 2) / (len(y) - 2))
    return brentq(lambda at: profile(y, shape, at) - most, least.x, far, xtol=1e-14)


def test_a_km_that_the_data_do_not_bound_above_has_no_high():
    x, y = np.array([0.5, 1, 2, 3, 4, 6, 8, 10]), np.array([0.7, 0.3, 1.2, 1.0, 2.2, 2.3, 3.7, 3.8])
    found = bounds_of(y, x, "curve=michaelis_menten")
    low = crossing(y, lambda km: x / (km + x), (1, 1000), 0.1)
    assert found["Km"] == [pytest.approx(low), NA]
    assert "to no limit)" in explained(y, x, "curve=michaelis_menten")


def test_a_half_life_has_no_high_if_the_rate_may_be_0():
    x, y = np.arange(6.0), np.array([10.2, 9.1, 10.0, 9.0, 9.6, 8.9])
    fastest = crossing(y, lambda rate: np.exp(-rate * x), (-1, 1), 1)
    found = bounds_of(y, x, "curve=exponential")
    assert found["Half-life"] == [pytest.approx(np.log(2) / fastest), NA]


def test_the_interval_of_a_long_table_is_that_of_all_its_rows():
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 5000)
    y = 10 * x / (15 + x) + random.normal(0, 2, len(x))
    wanted = [crossing(y, lambda km: x / (km + x), (1, 100), far) for far in (1, 100)]
    assert bounds_of(y, x, "curve=michaelis_menten")["Km"] == pytest.approx(wanted, rel=1e-3)


def test_the_block_takes_no_profile(monkeypatch):
    monkeypatch.setattr("xlreg.families.curve.intervals.profile_bounds", None)
    assert xlreg.REG_CURVE(RATE, SUBSTRATE, "michaelis_menten", True)[0] == pytest.approx(
        [0.06412123, 212.6837], rel=1e-5
    )
