"""Comparing groups: the tables' own options, and the findings and charts that rest on them."""

import numpy as np
import pytest
from scipy import stats

import xlreg
from tests.grids import why_refused
from tests.true_tables import cells, treatments, verdicts
from xlreg.app.request import GivenTable, Request
from xlreg.app.running import run
from xlreg.formula.cells import NA
from xlreg.models.studentized_range import tukey_critical_values, tukey_p_values
from xlreg.report import build_report, write_report
from xlreg.report.html.content import content_of
from xlreg.workbook.check import check


def groups(sizes, means=0.0, scatter=1.0):
    y, x, _ = treatments(np.random.default_rng(1), sizes, means, scatter)
    return y, x


def crossed():
    """Feed 1 helps only the second sex."""
    random, cell = np.random.default_rng(2), np.tile(np.arange(6), 8)
    x = {"Feed": [f"Feed {at // 2}" for at in cell], "Sex": ["fm"[at % 2] for at in cell]}
    return random.normal(10 + 5 * (cell == 3)), x


def call(function, y, x, options=""):
    return function(cells(y=y), cells(**x), options)


def said(y, x, options=""):
    return [text for (text,) in call(xlreg.REG_EXPLAIN, y, x, f"show=findings; {options}")[1:]]


@pytest.mark.parametrize("count", [2, 3, 12, 50])
@pytest.mark.parametrize("df", [1, 3.5, 40, np.inf])
def test_the_studentized_range_is_scipys(count, df):
    [critical] = tukey_critical_values(0.01, count, np.array([df]))
    t = np.array([0.4, critical, 4.0])
    expected = stats.studentized_range.sf(t * 2**0.5, count, df)
    assert tukey_p_values(t, count, np.full(3, df)) == pytest.approx(expected, rel=1e-6)
    assert expected[1] == pytest.approx(0.01, rel=1e-6)


def test_far_out_a_pair_has_bonferronis_p():
    [p] = tukey_p_values(np.array([20.0]), 5, np.array([np.inf]))
    assert p == pytest.approx(10 * 2 * stats.norm.sf(20), rel=1e-4, abs=0)


def test_separate_variances_are_games_and_howells():
    y, x = groups([4, 9, 20], [0, 2, 3], [3, 1, 0.3])
    samples = np.split(y, [4, 13])
    rows = call(xlreg.REG_MEANS, y, x, "variances=separate")
    for row, own in zip(rows[1:4], samples, strict=True):
        assert row[4:6] == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())
    for row, (a, b) in zip(rows[6:9], [(0, 1), (0, 2), (1, 2)], strict=True):
        welch = stats.ttest_ind(samples[a], samples[b], equal_var=False)
        p = stats.studentized_range.sf(abs(welch.statistic) * 2**0.5, 3, welch.df)
        assert [row[2] / row[3], row[6]] == pytest.approx([welch.statistic, p], rel=1e-6)
    assert call(xlreg.REG_MEANS, y, x, "variances=auto") == rows


def test_a_column_is_tested_with_its_products():
    y, x = crossed()
    terms = "terms=Feed, Sex, Feed*Sex"
    table = np.reshape(y, (8, 3, 2))
    total, whole, by_sex = (
        ((table - table.mean(axis=axes, keepdims=True)) ** 2).sum() for axes in (None, 0, (0, 1))
    )
    name, df, squares, *_, change = call(xlreg.REG_ANOVA, y, x, f"{terms}; test=feed")[-1]
    assert (name, df) == ("Feed and Feed*Sex", 4)
    assert [squares, change] == pytest.approx([by_sex - whole, (by_sex - whole) / total])
    rows = call(xlreg.REG_ANOVA, y, x, f"{terms}; test=Feed * Sex")
    assert rows[-1][:6] == rows[3][:6]


@pytest.mark.parametrize("options", ["", "se=hc1"])
def test_an_empty_cell_costs_the_product_a_df_in_any_order(options):
    y, x = crossed()
    kept = np.arange(48) % 6 != 0
    y, x = y[kept], {name: np.array(each)[kept] for name, each in x.items()}
    usual, reordered = (
        {row[0]: row[1:] for row in call(xlreg.REG_ANOVA, y, x, f"terms={terms}; {options}")}
        for terms in ("Feed, Sex, Feed*Sex", "Feed*Sex, Sex, Feed")
    )
    assert usual["Feed*Sex"][0] == 1
    for name in ("Feed", "Sex", "Feed*Sex"):
        assert reordered[name] == pytest.approx(usual[name])


def test_each_group_of_by_has_its_own_means():
    y, x = crossed()
    rows = call(xlreg.REG_MEANS, y, x, "by=Sex")
    start = [row[0] for row in rows].index("Sex = m: Feed")
    expected = np.reshape(y, (8, 3, 2)).mean(axis=0)[:, 1]
    assert [row[2] for row in rows[start + 1 : start + 4]] == pytest.approx(expected)
    assert call(xlreg.REG_ANOVA, y, x, "by=Sex")[0][0] == "Sex = f: Source"


def test_past_the_limit_there_are_means_and_no_pairs():
    rows = call(xlreg.REG_MEANS, *groups([2] * 51))
    assert len(rows) == 54
    assert "the limit is 1,225" in rows[-1][0]


def test_one_row_in_each_group_gives_no_tests():
    y, x = np.array([1.0, 2, 4]), {"Group": [1, 2, 3]}
    assert call(xlreg.REG_ANOVA, y, x, "categorical=Group")[1][4:] == [NA, NA]
    assert call(xlreg.REG_MEANS, y, x, "categorical=Group")[3][:6] == [3, 1, 4, NA, NA, NA]


@pytest.mark.parametrize(
    ("function", "options", "reason"),
    [
        (xlreg.REG_ANOVA, "method=ridge", "no penalty"),
        (xlreg.REG_MEANS, "model=tree", "no penalty"),
        (xlreg.REG_MEANS, "select=stepwise", "selection"),
        (xlreg.REG_ANOVA, "test=Fed", 'Did you mean "Feed"'),
        (xlreg.REG_ANOVA, "terms=Feed; test=Sex", "no term of this fit uses"),
        (xlreg.REG_MEANS, "focus=Age", "categorical="),
        (xlreg.REG_MEANS, "terms=Age", "needs a category"),
        (xlreg.REG_MEANS, "focus=Sex; within=Sex", "besides within="),
        (xlreg.REG_MEANS, "se=hc3; variances=separate", "classic errors"),
    ],
)
def test_a_refusal_names_its_cause(function, options, reason):
    y, x = crossed()
    assert reason in why_refused(function, cells(y=y), cells(**x, Age=np.arange(48) % 7), options)


def test_explain_gives_the_cause_too():
    assert "no column of x" in call(xlreg.REG_EXPLAIN, *crossed(), "within=Age")[0][0]


def test_the_findings_name_the_pairs_that_tukey_finds():
    y, x = groups([12] * 4, [0, 0, 3, 3.3])
    tukey = stats.tukey_hsd(*np.split(y, 4))
    assert np.argwhere(np.triu(tukey.pvalue < 0.05)).tolist() == [[0, 2], [0, 3], [1, 2], [1, 3]]
    assert said(y, x)[0].endswith(
        "4 of the 6 pairs clearly differ: Group 2 and Group 3 are above Group 0 and Group 1."
    )


def test_a_wide_group_does_not_hide_two_tight_ones():
    y, x = groups([15] * 3, [0, 1, 0], [0.3, 0.3, 10])
    assert stats.f_oneway(*np.split(y, 3)).pvalue > 0.2
    assert verdicts(y, x) == {"Group": "linked"}
    lead, _, caution, *_ = said(y, x)
    assert lead.startswith("y is higher for Group = Group 1 than for Group 0")
    assert caution.startswith("The groups scatter unequally")


def test_a_product_is_told_within_levels():
    lead = said(*crossed(), "terms=Feed, Sex, Feed*Sex; focus=Feed")[0]
    assert lead.endswith(
        "for f, no pair clearly differs; for m, Feed 1 is above Feed 0 and Feed 2."
    )


@pytest.mark.parametrize(
    ("options", "cuts", "subject"),
    [("model=logit", [1], "The chance of y"), ("model=ordinal", [0, 1, 2], "y")],
)
def test_a_yes_or_a_rating_says_which_group_is_higher(options, cuts, subject):
    y, x = groups([50, 50], [1.7, 0.3])
    lead = said(np.digitize(y, cuts) * 1.0, x, options)[0]
    assert lead.startswith(f"{subject} is higher for Group = Group 0 than for Group 1")


def test_the_page_draws_each_groups_points_and_own_interval():
    y, x = groups([8, 20], [0, 5], [5, 0.5])
    content = content_of(run(Request(GivenTable(cells(y=y), cells(**x), None, {}))))
    chart = content["charts"][0]
    points, means = chart["data"]
    assert chart["layout"]["xaxis"]["ticktext"] == ["Group 0", "Group 1"]
    assert np.round(points["x"]).tolist() == [1] * 8 + [2] * 20
    highs = [stats.ttest_1samp(own, 0).confidence_interval().high for own in (y[:8], y[8:])]
    assert np.add(means["y"], means["error_y"]["array"]) == pytest.approx(highs)
    headings = [each["heading"][:2] for each in content["tables"] if "heading" in each]
    assert headings[-3:] == [("Source", "df"), ("Group", "Rows"), ("Group", "Against")]


@pytest.mark.parametrize("names", [("f", "m"), ("a*", "ab"), (" f", "m ")])
def test_a_live_report_passes_the_check(tmp_path, names):
    y, x = crossed()
    x["Sex"] = [names[each == "m"] for each in x["Sex"]]
    report = build_report(cells(y=y), cells(**x), options="terms=Feed, Sex, Feed*Sex", live=True)
    write_report(report, tmp_path / "live.xlsx")
    results = check(tmp_path / "live.xlsx").results
    assert {each.status for each in results} == {"match"}
    assert sum(each.sheet == "Groups" for each in results) == 5


@pytest.mark.parametrize("order", ["Feed, Sex, Feed*Sex", "Feed*Sex, Sex, Feed"])
def test_no_effect_rests_on_an_empty_cell_and_the_findings_name_it(order):
    y, x = crossed()
    means, kept = np.reshape(y, (8, 3, 2)).mean(axis=0), np.arange(48) % 6 != 0
    y, empty = y[kept], f"Feed = {x['Feed'][0]} with Sex = {x['Sex'][0]}"
    x = {name: np.array(each)[kept] for name, each in x.items()}
    changes = {row[0]: row[3] for row in call(xlreg.REG_EFFECTS, y, x, f"terms={order}")}
    assert abs(changes["Sex"]) == pytest.approx(abs(np.diff(means[1:]).mean()))
    text = str(call(xlreg.REG_EXPLAIN, y, x, f"terms={order}; show=findings"))
    assert "No row has" in text
    assert all(each in text for each in empty.split(" with "))
    assert "repeat what others hold" not in text


def test_a_row_is_an_outlier_only_by_the_scatter_of_its_own_group():
    def is_blamed(seed, error):
        y, x, _ = treatments(np.random.default_rng(seed), [20, 10, 20], [0, 5, 10], [1, 5, 1])
        y[15] += error
        return "Likely outliers" in str(call(xlreg.REG_EXPLAIN, y, x, ""))

    assert np.mean([is_blamed(seed, 0) for seed in range(30)]) < 0.25
    assert all(is_blamed(seed, 20) for seed in range(5))


@pytest.mark.parametrize("function", [xlreg.REG_ANOVA, xlreg.REG_MEANS])
@pytest.mark.parametrize(
    ("options", "cause"),
    [("bounds=Week>=0", "bounds="), ("y_error=Week", "y_error="), ("model=forecast", "forecast")],
)
def test_limits_error_bars_and_forecasts_are_refused_by_name(function, options, cause):
    y, x = crossed()
    assert cause in why_refused(
        function, cells(y=y), cells(Week=np.arange(1.0, 49), Feed=x["Feed"]), options
    )
