"""Passing and Bablok's line, against the steps of their paper in exact fractions."""

import math
from fractions import Fraction
from itertools import combinations
from statistics import median

import numpy as np
import pytest
from scipy import stats

import xlreg
from tests.grids import explained, row_named, why_refused
from tests.report.cases import table
from tests.report.support import column_at
from xlreg import CellError
from xlreg.report import build_report

METHOD = "method=passing_bablok"


def readings(seed, rows=30, decimals=1):
    """Rounded so coarsely that there are ties, and slopes of -1."""
    random = np.random.default_rng(seed)
    true = random.uniform(2, 6, rows)
    x, y = true + random.normal(0, 0.2, rows), 1.1 * true + random.standard_t(3, rows) * 0.2
    return x.round(decimals), y.round(decimals)


def by_the_paper(x, y, level):
    """The intercept and the slope, each with its low and high."""
    points = [(Fraction(str(a)), Fraction(str(b))) for a, b in zip(x, y, strict=True)]
    slopes = [
        (y1 - y2) / (x1 - x2) if x1 != x2 else math.copysign(math.inf, y1 - y2)
        for (x1, y1), (x2, y2) in combinations(points, 2)
        if (x1, y1) != (x2, y2)
    ]
    slopes = sorted(each for each in slopes if each != -1)
    n, count, shift = len(points), len(slopes), sum(each < -1 for each in slopes)
    slope = median(slopes[shift:] + [math.inf] * shift)
    width = stats.norm.ppf(0.5 + level / 2) * math.sqrt(n * (n - 1) * (2 * n + 5) / 18)
    first = round((count - width) / 2)
    low, high = slopes[first + shift - 1], slopes[count - first + shift]
    intercepts = [median(b - each * a for a, b in points) for each in (slope, high, low)]
    return list(map(float, intercepts)), list(map(float, (slope, low, high)))


@pytest.mark.parametrize("seed", range(12))
def test_the_line_and_its_intervals_follow_the_paper(seed):
    (x, y), level = readings(seed, 25 + seed), (0.95, 0.9)[seed % 2]
    intercept, slope = by_the_paper(x, y, level)
    summary = xlreg.REG_SUMMARY(table(New=y), table(Old=x), f"{METHOD}; level={level}")
    assert row_named(summary, "Intercept")[:3] == pytest.approx(intercept)
    assert row_named(summary, "Old")[:3] == pytest.approx(slope)
    block = xlreg.REG_LINEST(table(New=y), table(Old=x), True, True, METHOD)
    assert block[:2] == [pytest.approx([slope[0], intercept[0]]), [CellError("#N/A")] * 2]
    [[predicted]] = xlreg.REG_PREDICT(y[:, None], x[:, None], [[4.0]], METHOD)
    assert predicted == pytest.approx(intercept[0] + 4 * slope[0])


def test_the_cusum_is_kolmogorov_and_smirnovs_test_and_finds_a_bend():
    x = np.linspace(1, 20, 80)
    y = x + 0.03 * (x - 10) ** 2 + np.random.default_rng(0).normal(0, 0.1, 80)
    (intercept, *_), (slope, *_) = by_the_paper(x, y, 0.95)
    above, places = y > intercept + slope * x, y + x / slope
    statistic = stats.ks_2samp(places[above], places[~above]).statistic * math.sqrt(40 * 40 / 80)
    found = row_named(xlreg.REG_SUMMARY(table(New=y), table(Old=x), METHOD), "Cusum")
    assert found[1:3] == pytest.approx([statistic, stats.kstwobign.sf(statistic)])
    assert "do not follow one straight line" in explained(
        table(New=y), table(Old=x), f"{METHOD}; show=findings"
    )


def test_a_bound_of_1_in_typed_decimals_is_not_clearly_another_number():
    x = np.arange(11, 41) / 10
    y = (x + np.resize([0, 0, 0.1, 0, -0.1, 0], 30)).round(1)
    said = explained(table(New=y), table(Old=x), METHOD)
    assert "cannot be told from 1" in said and "cannot be told from 0" in said
    assert "has no width" in said


def test_too_few_rows_give_no_interval():
    y, x = table(New=[1.0, 2.2, 2.9, 4.3]), table(Old=[1.0, 2.0, 3.0, 4.0])
    assert row_named(xlreg.REG_SUMMARY(y, x, METHOD), "Old")[1:3] == [CellError("#N/A")] * 2
    assert "too few" in explained(y, x, METHOD)


@pytest.mark.parametrize(
    "y, reason",
    [
        (-0.5 * np.arange(9.0), "do not rise together"),
        (-np.arange(9.0), "do not rise together"),
        (np.ones(9), "do not rise together"),
        (np.arange(5001.0), "the limit is 5,000"),
    ],
)
def test_what_has_no_line_is_refused(y, reason):
    x = np.arange(float(len(y)))
    assert reason in why_refused(xlreg.REG_SUMMARY, y[:, None], x[:, None], METHOD)


@pytest.mark.parametrize("method", ["deming", "passing_bablok"])
@pytest.mark.parametrize(
    "more, is_drawn",
    [("", True), ("transform=log; terms=LN(Old)", True), ("by=Lab", True), ("terms=2*Old", False)],
)
def test_the_first_chart_has_the_line_of_identity(method, more, is_drawn):
    x, y = readings(0, decimals=3)
    labs = {"Lab": ["A", "B"] * 15} if "by" in more else {}
    report = build_report(table(New=y), table(Old=x, **labs), options=f"method={method}; {more}")
    series = report.sheets[0].frames[0].chart.series
    lines = [each for each in series if each.name == "Line of identity"]
    assert len(lines) == is_drawn
    for line in lines:
        across, up = column_at(report, line.x), column_at(report, line.y)
        assert across == up and [up[0], up[-1]] == pytest.approx([x.min(), x.max()])
