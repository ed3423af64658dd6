"""Curves that share parameters. The figures are those of R's nls, confint and anova."""

import numpy as np
import pytest

import xlreg
from tests.curves import awkward_assay, four_pl, short_cut_and_search
from tests.grids import why_refused

DOSES = 1000 / 3.0 ** np.arange(8)
STANDARD = [2.416, 2.252, 2.205, 1.917, 1.434, 0.759, 0.397, 0.185]
BATCH = [2.26, 1.898, 1.425, 0.834, 0.374, 0.274, 0.159, 0.064]
PARALLEL = "curve=4pl; y_columns=separate; shared=a, b, d"
POTENCY = [0.11707755, 0.09990483, 0.13721158]


def cells(x=DOSES, **columns):
    return [[*columns], *np.transpose([*columns.values()]).tolist()], [["Dose"], *zip(x)]


def rows(summary, name):
    return [[cell for cell in row[1:] if cell != ""] for row in summary if row[0] == name]


def said(*arguments):
    return " ".join(text for (text,) in xlreg.REG_EXPLAIN(*arguments))


def test_the_joint_fit_is_that_of_nls():
    summary = xlreg.REG_SUMMARY(*cells(Standard=STANDARD, Batch=BATCH), PARALLEL)
    expected = {
        "a": [[0.092217236, 0.030774581, 0.0199371, 0.1575767]] * 2,
        "b": [[0.984410577, 0.055744994, 0.8649603, 1.1188185]] * 2,
        "c": [
            [9.4441929, 0.66713987, 8.097285, 11.043217],
            [80.66613, 5.6451231, 69.10088, 94.17942],
        ],
        "d": [[2.392712395, 0.035264277, 2.3177802, 2.4766211]] * 2,
    }
    for name, figures in expected.items():
        found = np.array([row[:6] for row in rows(summary, name)])
        assert found[:, :2] == pytest.approx(np.array(figures)[:, :2], rel=1e-6)
        assert found[:, 4:] == pytest.approx(np.array(figures)[:, 2:], rel=5e-4)
    assert rows(summary, "Parallel curves") == [pytest.approx([0.43705, 3, 8, 0.7326], rel=1e-4)]
    potency, ec50 = rows(summary, "Batch")
    assert potency == pytest.approx(POTENCY, rel=1e-4)
    assert ec50[1:] == rows(summary, "EC50")[1][2:] == rows(summary, "c")[1][4:6]


def test_many_groups_get_the_intervals_of_confint():
    noise = 0.08 * np.sin(np.arange(1, 97.0) ** 2).reshape(12, 8)
    y = four_pl(DOSES, 0.1, 1, 5 * 1.3 ** np.arange(1, 13)[:, None], 2.4) + noise
    summary = xlreg.REG_SUMMARY(y.round(3).T, DOSES, PARALLEL)
    assert all(each == rows(summary, "b")[0] for each in rows(summary, "b"))
    slope, midpoint = rows(summary, "b")[0], rows(summary, "c")[-1]
    assert slope[:2] + midpoint[:2] == pytest.approx([1.013709, 0.030605, 111.5924, 7.676965], 1e-5)
    assert slope[4:6] + midpoint[4:6] == pytest.approx([0.95415, 1.07651, 97.146, 128.193], 3e-3)
    assert rows(summary, "y12")[0] == pytest.approx([0.0627524, 0.0523112, 0.0752712], 1e-3)


def test_weights_by_rule_come_from_the_joint_fit():
    options = "y_columns=separate; shared=a, b, d; weighting=1/y^2"
    block = xlreg.REG_CURVE(*cells(Standard=STANDARD, Batch=BATCH), "4pl", True, options)
    assert block[5][:4] == pytest.approx([2.6278005, 95.06375, 0.7513404, 0.02443555], rel=1e-4)
    assert block[6][:4] == pytest.approx([0.2537625, 32.54215, 0.0826397, 0.02036581], rel=1e-4)


def test_log_doses_give_the_same_ec50s_and_potency():
    arguments = cells(np.log10(DOSES), Standard=STANDARD, Batch=BATCH)
    summary = xlreg.REG_SUMMARY(*arguments, PARALLEL.replace("4pl", "log_4pl"))
    potency, ec50 = rows(summary, "Batch")
    assert [*potency, *ec50] == pytest.approx([*POTENCY, 80.66613, 69.10088, 94.17942], rel=1e-4)


def test_baseline_names_the_standard_among_the_levels_of_by():
    names = ["Standard"] * 8 + ["Batch"] * 8
    x = [["Dose", "Lot"], *zip([*DOSES, *DOSES], names, strict=True)]
    arguments = [["OD"], *zip(STANDARD + BATCH)], x
    options = "curve=4pl; by=Lot; shared=a, b, d"
    assert "Relative to Batch, the potency of Standard is 8.5" in said(*arguments, options)
    assert "of Batch is 0.117 (0.100 to 0.137)" in said(*arguments, f"{options}; baseline=Standard")


def test_curves_that_are_not_parallel_get_no_potency_in_words():
    steep = four_pl(DOSES, 0.1, 2.5, 40, 2.4) + 0.03 * np.sin(np.arange(8))
    arguments = *cells(Standard=STANDARD, Batch=steep), PARALLEL
    assert "not parallel" in said(*arguments) and "Relative to" not in said(*arguments)
    assert rows(xlreg.REG_SUMMARY(*arguments), "Batch")[0][3] == "Not shown to be parallel"


def test_a_group_that_cannot_follow_the_shared_ec50_counts_against_it():
    options = "curve=4pl; y_columns=separate; shared=c"
    assert "EC50 differs by more than" in said(*cells(Standard=STANDARD, Batch=BATCH), options)


def test_half_a_curve_borrows_its_plateau_and_an_inert_compound_has_no_fit():
    wobble = 0.02 * np.cos(2 * np.arange(8))
    weak, inert = four_pl(DOSES, 0.1, 1, 2000, 2.4) + wobble, 0.05 + wobble[::-1]
    arguments = cells(Standard=STANDARD, Batch=BATCH, Weak=weak, Inert=inert)
    summary = xlreg.REG_SUMMARY(*arguments, PARALLEL)
    _, low, high, remark = rows(summary, "Weak")[-1]
    assert low < 2000 < high and remark == "Beyond the data"
    assert rows(summary, "Inert")[-1][-1] == "No fit"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("curve=4pl; y_columns=replicates; shared=a", "needs groups"),
        ("model=curve; y_columns=separate; shared=a", "needs a curve"),
        (f"{PARALLEL}, top", 'names "top"'),
        (f"{PARALLEL}; bounds=a>=0", "cannot be used with bounds"),
        ("curve=a*b*x+c; y_columns=separate; shared=a", "cannot tell"),
    ],
)
def test_sharing_that_has_no_meaning_is_refused(options, reason):
    arguments = cells(Standard=STANDARD, Batch=BATCH)
    assert reason in why_refused(xlreg.REG_SUMMARY, *arguments, options)


def test_the_short_cut_to_a_4pl_ends_where_the_search_does():
    random = np.random.default_rng(0)
    pairs = [both for _ in range(80) if (both := short_cut_and_search(*awkward_assay(random)))]
    assert len(pairs) > 10
    for short, searched in pairs:
        assert short.estimates == pytest.approx(searched.estimates, rel=1e-9)
        assert short.standard_errors == pytest.approx(searched.standard_errors, rel=1e-9)
