"""Two sets of values that draw one curve, and recipes that go wrong in the same way."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

import xlreg
from tests.families.test_curve_intervals import DOSE, READING
from tests.grids import assert_close, explained

HOURS = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
ORAL = "300*ka/(v*(ka-ke))*(EXP(-ke*Hours)-EXP(-ka*Hours))"
SIGMOID = "Bottom+(Top-Bottom)/(1+10^((LogEC50-x)*Hill))"
# Each subject's ka, ke and v.
SUBJECTS = np.array([[1.8, 0.05, 30], [0.7, 0.1, 35], [8, 0.2, 28], [0.4, 0.04, 40]])


def by_subject(function, *arguments):
    y, x = [["Level"]], [["Hours", "Subject"]]
    for at, (ka, ke, v) in enumerate(SUBJECTS):
        levels = 300 * ka / (v * (ka - ke)) * (np.exp(-ke * HOURS) - np.exp(-ka * HOURS))
        y += [[each] for each in levels]
        x += [[hour, f"S{at}"] for hour in HOURS]
    return function(y, x, *arguments)


@pytest.mark.parametrize(
    ("start", "is_fast"), [("", True), ("start=ka=0.1, ke=2", False), ("start=ka=0.35", True)]
)
def test_every_subject_gets_the_same_twin(start, is_fast):
    rows = by_subject(xlreg.REG_CURVE, ORAL, False, f"by=Subject; {start}")
    ka, ke, v = SUBJECTS.T
    wanted = [v, ke, ka] if is_fast else [v * ke / ka, ka, ke]
    assert_close(rows, np.transpose(wanted).tolist(), 1e-7)


def test_one_note_tells_of_the_twin():
    said = by_subject(explained, f"curve={ORAL}; by=Subject")
    assert said.count("twin: other values of ka, ke and v") == 1
    assert "with ka and ke exchanged" in said


@pytest.mark.parametrize("curve", ["4pl", "a*x/(b+x)", "a*EXP(-b*x)+c", "a*x^b/(c+x^d)"])
def test_a_curve_with_one_set_of_values_has_no_such_note(curve):
    assert "twin" not in explained(READING, DOSE, f"curve={curve}")


@pytest.mark.parametrize(
    ("hill", "start", "wanted"),
    [
        (1.2, "", [90, 1, 1.2, 5]),
        (-1.2, "", [90, 1, -1.2, 5]),
        (-1.2, "start=Hill=1", [5, 1, 1.2, 90]),
    ],
)
def test_the_top_is_above_the_bottom_unless_start_says_otherwise(hill, start, wanted):
    x = np.linspace(-1, 3, 9)
    y = 5 + 85 / (1 + 10 ** ((1 - x) * hill))
    assert_close(xlreg.REG_CURVE(y, x, SIGMOID, False, start), [wanted], 1e-7)


@pytest.mark.parametrize(("held", "wanted"), [("a=100, d=0", "a=0, d=100"), ("d=0", "a=0")])
def test_an_inhibition_that_rises_is_told_to_exchange_its_ends(held, wanted):
    said = explained(40 * READING, DOSE, f"curve=4pl; fix={held}")
    assert "rises with the dose" in said
    assert f"Use fix={wanted}." in said


def test_a_subtracted_blank_has_the_weight_of_the_lowest_standard():
    def curve(x, a, b, c, d):
        return d + (a - d) / (1 + (x / c) ** b)

    y = READING - READING[DOSE == 0].mean()
    values, least = [0, 1, 3, 2.4], y[DOSE == 0.1].mean()
    for _ in range(20):
        sigma = np.maximum(curve(DOSE, *values), least)
        values, _ = curve_fit(curve, DOSE, y, values, sigma, xtol=1e-14, ftol=1e-14, method="trf")
    [found] = xlreg.REG_CURVE(y, DOSE, "4pl", False, "weighting=1/y^2")
    assert found[::-1] == pytest.approx(values.tolist(), abs=1e-6)
    assert "below 0.0460" in explained(y, DOSE, "curve=4pl; weighting=1/y^2")


def test_readings_that_end_at_0_blame_the_rule_and_not_the_curve():
    y = READING[DOSE == 100].mean() - READING
    assert "blank was subtracted" in explained(y, DOSE, "curve=4pl; weighting=1/y^2")
