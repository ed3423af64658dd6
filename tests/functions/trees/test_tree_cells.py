"""REG_TREE, and trees in the views, as a user sees them."""

import csv
import re
import statistics
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xlreg
from tests.grids import row_named
from xlreg.messages.wording import cell_pieces

# y = 2 × years up to 10, and 100 - 3 × years from there on.
YEARS = [["years"], *([year] for year in range(1, 21))]
PRICE = [["price"], *([2 * year if year <= 10 else 100 - 3 * year] for (year,) in YEARS[1:])]


def rules(y, x, options="leaf=constant; prune=false"):
    headings, *rows = xlreg.REG_TREE(y, x, True, False, f"labels=true; {options}")
    return ["".join(row[headings.index("Rule") :]) for row in rows]


def texts(grid):
    return [cell for row in grid for cell in row if isinstance(cell, str)]


def test_each_leaf_has_its_equation_number_rows_bounds_and_rule():
    assert xlreg.REG_TREE(PRICE, YEARS, True, False, "labels=true") == [
        ["years", "Intercept", "Leaf", "Rows", "Lowest", "Highest", "Rule"],
        [2, 0, 1, 10, -9.99e307, 9.99e307, "years <= 10.5"],
        [-3, 100, 2, 10, -9.99e307, 9.99e307, "years > 10.5"],
    ]


def test_with_stats_a_block_is_reg_linest_on_the_leafs_rows():
    years = np.arange(1.0, 41)
    price = np.where(years <= 15, years, 100 - years) + (-1) ** years
    grid = xlreg.REG_TREE(price, years, True, True)
    assert [row[2] for row in grid] == [1] * 5 + [2] * 5
    assert [row[:2] for row in grid[5:]] == xlreg.REG_LINEST(price[15:], years[15:], True, True)
    assert [row[3:] for row in grid[1:5]] == [[""] * 4] * 4


@pytest.mark.parametrize("clip", ["true", "false"])
def test_a_prediction_is_the_median_of_the_bounds_and_the_equation(clip):
    slope, intercept, _, _, low, high, _ = xlreg.REG_TREE(
        PRICE, YEARS, True, False, f"clip={clip}"
    )[1]
    new = [12, 1000]
    assert xlreg.REG_PREDICT(PRICE, YEARS, new, f"model=tree; clip={clip}") == [
        [statistics.median([low, intercept + slope * year, high])] for year in new
    ]


def test_the_documented_reg_logit_calls_reproduce_logistic_leaves():
    dose = np.arange(30.0)
    cured = ((dose >= 12) & (dose % 3 > 0)) * 1.0
    grid = xlreg.REG_TREE(cured, dose, True, True, "prune=false; max_depth=1")
    pure = xlreg.REG_LOGIT(cured[:13], 0 * dose[:13], True, True, "method=firth")
    other = xlreg.REG_LOGIT(cured[13:], dose[13:], True, True, "method=ridge")
    assert [row[:2] for row in grid] == pure + other


def test_a_tree_of_one_leaf_has_a_rule_for_all_rows():
    assert rules([1, 2, 3, 4, 5], [2, 4, 6, 8, 10], "") == ["all rows"]


def test_a_rule_names_each_column_once():
    y = [0] * 4 + [50] * 4 + [200] * 4
    assert rules(y, range(1, 13)) == ["x1 <= 4.5", "4.5 < x1 <= 8.5", "x1 > 8.5"]


def test_awkward_names_and_levels_are_quoted():
    levels = ["a, b", "b}", 'c "d"', "plain one"]
    x = [["R and D"], *([level] for level in levels * 3)]
    assert rules(["y", *[0, 0, 9, 9] * 3], x) == [
        '"R and D" in {"a, b", "b}"}',
        '"R and D" in {"c ""d""", plain one}',
    ]


def test_columns_with_one_heading_are_told_apart():
    x = [["size", "size"], *([at % 2, at] for at in range(8))]
    assert rules(["y", *[0] * 4, *[9] * 4], x)[0] == "size (column 2) <= 3.5"


def test_a_long_rule_goes_on_in_further_cells():
    levels = [f"a rather long level, number {at:03}" for at in range(100)]
    y, x = [9 * (at % 2) for at in range(100)] * 2, levels * 2
    assert rules(y, x)[0] == "x1 in {" + ", ".join(f'"{one}"' for one in levels[::2]) + "}"
    options = "model=tree; leaf=constant"
    for grid in (
        xlreg.REG_TREE(y, x),
        xlreg.REG_SUMMARY(y, x, options),
        xlreg.REG_EXPLAIN(y, x, options),
    ):
        assert max(map(len, texts(grid))) <= 255


@pytest.mark.parametrize("text", ["x" * 700, "😀" * 300, "word " * 200])
def test_pieces_fit_a_cell_and_lose_nothing(text):
    pieces = cell_pieces(text)
    assert "".join(pieces) == text
    assert max(len(piece.encode("utf-16-le")) for piece in pieces) <= 2 * 255


def test_the_summary_shows_the_tree_its_gains_and_each_leaf():
    grid = [
        [cell for cell in row if cell != ""]
        for row in xlreg.REG_SUMMARY(PRICE, YEARS, "model=tree")
    ]
    prices = [price for (price,) in PRICE[1:]]
    sdr = np.std(prices) - (np.std(prices[:10]) + np.std(prices[10:])) / 2
    for row in (
        ["all rows", 20, pytest.approx(sdr), pytest.approx(1)],
        ["|  years <= 10.5", 10, 1],
        ["|  years > 10.5", 10, 2],
        ["years", 1],
        ["Equation", "price = 100 - 3 × years"],
    ):
        assert row in grid
    assert any("standard errors ignore the search" in text for text in texts(grid))


@pytest.mark.parametrize("clip", [True, False])
def test_the_explanation_says_that_a_clipped_tree_does_not_extrapolate(clip):
    said = " ".join(texts(xlreg.REG_EXPLAIN(PRICE, YEARS, f"model=tree; clip={clip}")))
    assert "splits on years into 2 leaves" in said
    assert ("does not extrapolate" in said) == clip


def meets(row, condition):
    if found := re.fullmatch(r"(\w+) in \{(.*)\}", condition):
        return row[found[1]] in found[2].split(", ")
    low, name, sign, bound = re.fullmatch(r"(?:(\S+) < )?(\w+) (<=|>) (\S+)", condition).groups()
    return float(row[name]) > float(low or "-inf") and (float(row[name]) > float(bound)) == (
        sign == ">"
    )


@pytest.mark.parametrize("split", ["auto", "sdr", "model"])
def test_the_printed_rules_for_servo_select_exactly_their_rows(shared, split):
    text = (shared / "datasets/regression/servo.csv").read_text(encoding="utf-8").splitlines()
    table = list(csv.reader(text))
    y, x = [row[-1:] for row in table], [row[:-1] for row in table]
    printed = rules(y, x, f"split={split}")
    assert 2 < len(printed) < 15
    leaves = xlreg.REG_PREDICT(y, x, None, f"model=tree; output=leaf; split={split}")[1:]
    for row, leaf in zip(csv.DictReader(text), leaves, strict=True):
        held = [all(meets(row, part) for part in rule.split(" and ")) for rule in printed]
        assert [at + 1 for at, holds in enumerate(held) if holds] == leaf


def test_the_manual_shows_the_current_rules_for_servo(shared):
    table = pd.read_csv(shared / "datasets/regression/servo.csv")
    page = (Path(__file__).parents[3] / "docs" / "trees.md").read_text(encoding="utf-8")
    shown = re.findall(r"^\| \d+ \|.*`(.*)` \|$", page, re.MULTILINE)
    assert shown == rules(table.iloc[:, -1], table.iloc[:, :-1], "")[:3]


@pytest.mark.parametrize("split", ["auto", "sdr", "model"])
def test_eight_rows_in_two_clear_groups_are_told_apart(split):
    y, groups = [10, 11, 9, 10.5, 50, 52, 49, 51], [*"AAAABBBB"]
    options = f"split={split}; leaf=constant"
    assert rules(y, groups, options) == ["x1 in {A}", "x1 in {B}"]
    assert rules(y, range(8), f"split={split}") == ["x1 <= 3.5", "x1 > 3.5"]
    predicted = xlreg.REG_PREDICT(y, groups, ["A", "B"], f"model=tree; split={split}")
    assert np.ravel(predicted) == pytest.approx([10.125, 50.5])


def test_the_summary_gives_a_leafs_bounds_where_it_has_any():
    plain = xlreg.REG_SUMMARY(PRICE, YEARS, "model=tree; prune=false; max_depth=1")
    bounds = [row[1] for row in plain if str(row[0]).endswith("est prediction")]
    assert bounds == [2, 20, 40, 67]
    assert "Lowest prediction" not in texts(xlreg.REG_SUMMARY(PRICE, YEARS, "model=tree"))


def test_a_rule_says_true_or_false_only_of_such_a_column():
    y, windy = ["y", 1, 1, 9, 9], [False, False, True, True]
    assert rules(y, ["Windy", *windy]) == ["Windy is FALSE", "Windy is TRUE"]
    assert rules(y, ["Windy", *map(int, windy)]) == ["Windy <= 0.5", "Windy > 0.5"]


def test_a_branch_lists_only_the_levels_that_reach_it():
    y, x = [0] * 4 + [10] * 4 + [100] * 4, [*"AAAABBBBCCCC"]
    outline = texts(xlreg.REG_SUMMARY(y, x, "model=tree; leaf=constant; prune=false"))
    assert [text for text in outline if text.startswith("|")] == [
        "|  x1 in {A, B}",
        "|  |  x1 in {A}",
        "|  |  x1 in {B}",
        "|  x1 in {C}",
    ]


def test_the_working_finds_each_columns_best_cut_as_a_search_of_all_does():
    random = np.random.default_rng(0)
    x, y = random.integers(8, size=(25, 3)) * 1.0, random.normal(size=25)
    grid, best = xlreg.REG_WORKING(y, x, "model=tree; prune=false"), []
    for at, column in enumerate(x.T, 1):
        lefts = [column <= value for value in np.unique(column)[:-1]]
        after = [on.mean() * y[on].std() + (~on).mean() * y[~on].std() for on in lefts]
        left = y[lefts[np.argmin(after)]]
        best.append(y.std() - min(after))
        assert row_named(grid, f"x{at}")[1:] == pytest.approx(
            [len(left), left.mean(), left.std(), len(left) / 25 * left.std(), best[-1]]
        )
    rule, sdr = row_named(grid, "Greatest SDR")[:2]
    assert rule.startswith(f"x{np.argmax(best) + 1} <=") and sdr == pytest.approx(max(best))
    assert row_named(grid, "The tree's first split")[0] == rule


@pytest.mark.parametrize(
    ("rows", "columns", "noise"), [(30, 10, 0.2), (30, 20, 0.1), (60, 30, 0.1)]
)
def test_on_many_related_columns_a_tree_predicts_about_as_well_as_a_line(rows, columns, noise):
    random, ratios = np.random.default_rng(0), []
    for _ in range(20):
        x = random.normal(size=(rows + 200, columns)) + random.normal(size=(rows + 200, 1))
        y = x.mean(axis=1) + noise * random.normal(size=len(x))
        terms = np.column_stack((np.ones(len(x)), x))
        line = terms[rows:] @ np.linalg.lstsq(terms[:rows], y[:rows])[0]
        tree = np.ravel(xlreg.REG_PREDICT(y[:rows], x[:rows], x[rows:], "model=tree"))
        ratios.append(np.linalg.norm(tree - y[rows:]) / np.linalg.norm(line - y[rows:]))
    assert np.mean(ratios) < 1.05
