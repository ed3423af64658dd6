"""REG_ANOVA and REG_MEANS against R's car and emmeans. from_r.R wrote the figures."""

import json
from pathlib import Path

import pytest

import xlreg
from tests.true_tables import cells
from xlreg.formula.cells import NA

FROM_R = json.loads(Path(__file__).with_name("from_r.json").read_text(encoding="utf-8"))
EACH_CASE = pytest.mark.parametrize("case", FROM_R["cases"].values(), ids=FROM_R["cases"])


def called(function, case, more=""):
    table = FROM_R["tables"][case["table"]]
    y, x = ({name: table[name] for name in names} for names in ([case["y"]], case["x"]))
    weights = cells(w=table[case["weights"]]) if "weights" in case else None
    return function(cells(**y), cells(**x), f"{case['options']}; {more}", weights)


def like(figures, rel=1e-7, abs=0.0):
    return [NA if each is None else pytest.approx(each, rel=rel, abs=abs) for each in figures]


@EACH_CASE
def test_the_tests_are_those_of_car(case):
    _, *rows = called(xlreg.REG_ANOVA, case)
    rows = rows[: len(case["sources"])]
    assert [row[0].replace("LN", "log") for row in rows] == case["sources"]
    assert [[row[1], row[4]] for row in rows] == list(map(like, case["tests"]))
    if "p" in case:
        assert [row[5] for row in rows] == like(case["p"], 1e-6)
    if "squares" in case:
        assert [row[2] for row in rows] == like(case["squares"])


@EACH_CASE
def test_the_summary_has_the_same_tests(case):
    summary = called(xlreg.REG_SUMMARY, case)
    start = [row[0] for row in summary].index("Tested as a whole")
    found = {row[0]: row[1:3] for row in summary[start:]}
    for name, test in zip(case["sources"], case["tests"], strict=True):
        if test[0] > 1:
            assert found[name] == like(test)


@EACH_CASE
def test_the_means_and_pairs_are_those_of_emmeans(case):
    _, *rows = called(xlreg.REG_MEANS, case, case["means_options"])
    count = len(case["means"])
    assert [row[2:6] for row in rows[:count]] == [like(each, 1e-5) for each in case["means"]]
    assert set(rows[count]) == {""}
    # R finds Tukey's quantile to about four digits.
    pairs = [like(each, 1e-4, 1e-5) for each in case["pairs"]]
    assert [row[2:7] for row in rows[count + 2 :] if row[1] != ""] == pairs
