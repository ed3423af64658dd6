"""Faults that must be caught, and right results that must pass."""

import json

import numpy as np
import pytest
import statsmodels.api as sm

from tests.workbook.building import (
    build,
    checked,
    edited,
    exact_linest,
    float_linest,
    rewrite,
    table,
)
from xlreg.formula.cells import NA, NUM, VALUE, CellError
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.known import Known
from xlreg.workbook.least_squares import solving

RANDOM = np.random.default_rng(4)
X = RANDOM.uniform(1, 9, (12, 2)).round(2)
Y = (X @ [2.0, -3.0] + 40 + RANDOM.normal(size=12)).round(2)
ROWS = table(Y, X)
BLOCK = exact_linest(Y, X)
SLOPE, INTERCEPT = exact_linest(Y, X[:, 0])[0]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def run(tmp_path):
    """The results of checking a workbook that holds these formulas."""

    def results(*formulas, rows=ROWS, **options):
        return checked(build(tmp_path / "book.xlsx", rows, formulas, **options))

    return results


@pytest.fixture
def status(run):
    def of_one(formula, saved, *kind, **options):
        [result] = run(("Z1", formula, saved, *kind), **options)
        return result.status

    return of_one


def every_edit(block):
    for (row, column), cell in np.ndenumerate(np.array(block, dtype=object)):
        yield edited(block, row, column, cell * 1.0001 if isinstance(cell, float) else 0.0)


def stacked(formula, blocks):
    return [(f"Z{1 + 6 * number}", formula, block) for number, block in enumerate(blocks)]


@pytest.mark.parametrize("function", ["LINEST", "REG_LINEST"])
class TestBlocks:
    def test_an_edit_in_any_cell_is_caught(self, run, function):
        formula = f"={function}(A1:A12,B1:C12,TRUE,TRUE)"
        right, *edits = run(*stacked(formula, [BLOCK, *every_edit(BLOCK)]))
        assert right.status == "match"
        assert [result.status for result in edits] == ["mismatch"] * 15

    def test_a_mismatch_names_the_cell_and_both_values(self, run, function):
        [result] = run(("E2", f"={function}(A1:A12,B1:C12,,TRUE)", edited(BLOCK, 3, 1, 8.0)))
        assert (result.sheet, result.cell) == ("Data", "E2")
        assert result.detail == "F5 is saved as 8, but the right value is 9."

    def test_a_result_gone_stale_is_caught(self, status, function):
        rows = edited(ROWS, 7, 0, ROWS[7][0] + 0.01)
        assert status(f"={function}(A1:A12,B1:C12)", BLOCK[:1], rows=rows) == "mismatch"

    def test_a_tiny_coefficient_is_not_hidden_by_a_huge_one(self, run, function):
        for x, y in [(X * [1e-9, 1e12], Y), (X, X @ [1e5, 1e-3] + 1e-4 * Y)]:
            right = float_linest(y, x)[:1]
            formula = f"={function}(A1:A12,B1:C12)"
            blocks = [right, edited(right, 0, 0, right[0][0] * 1.0001)]
            results = run(*stacked(formula, blocks), rows=table(y, x))
            assert [result.status for result in results] == ["match", "mismatch"]

    @pytest.mark.parametrize("saved", [BLOCK[:4], [row[:2] for row in BLOCK], [*BLOCK, [NA] * 3]])
    def test_a_spill_must_have_the_right_size_but_a_fixed_array_need_not(
        self, status, function, saved
    ):
        formula = f"={function}(A1:A12,B1:C12,,TRUE)"
        assert status(formula, saved) == "mismatch"
        assert status(formula, saved, "array") == "match"

    def test_the_noise_of_an_exact_fit_passes_but_not_a_real_residual(self, run, function):
        y = X @ [0.1, 0.0] + 5.7e6
        noisy = float_linest(y, X)
        assert noisy[4][1] > 0
        blocks = [
            noisy,
            *(edited(noisy, *edit) for edit in [(3, 0, NUM), (3, 0, 250.0), (2, 1, 0.01)]),
        ]
        results = run(*stacked(f"={function}(A1:A12,B1:C12,,TRUE)", blocks), rows=table(y, X))
        assert [result.status for result in results] == ["match", "match", "mismatch", "mismatch"]


def awkward_data(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(8, 60), random.integers(1, 5)
    x = random.normal(size=(rows, columns))
    if seed % 3 == 1:
        x = (2000.0 + np.arange(rows))[:, None] ** np.arange(1, min(columns, 3) + 1)
    elif seed % 3 == 2:
        x = x[:, :1] + x * 10.0 ** random.integers(-6, 0) + 10.0 ** random.integers(0, 4)
    x = x * 10.0 ** random.integers(-8, 8, x.shape[1])
    slopes = random.integers(-3, 4, x.shape[1]) / x.std(axis=0)
    slopes[0] = slopes[0] or 1 / x[:, 0].std()
    noise = random.choice([0, 0, 1e-13, 1e-9, 1e-3, 1, 1e3]) * random.normal(size=rows)
    return x @ slopes + random.choice([0, 1, 1e6]) + noise, x


@pytest.mark.parametrize("seed", [*range(30), 61])
def test_a_float_solvers_noise_passes_on_awkward_data(run, seed):
    y, x = awkward_data(seed)
    data = f"A1:A{len(y)},B1:{'ABCDE'[x.shape[1]]}{len(y)}"
    block = float_linest(y, x)
    fitted = x @ block[0][-2::-1] + block[0][-1]
    results = run(
        ("H1", f"=LINEST({data},,TRUE)", block),
        ("H7", f"=REG_LINEST({data},,TRUE)", block),
        ("P1", f"=A1:A{len(y)}-TREND({data})", (y - fitted)[:, None].tolist()),
        rows=table(y, x),
    )
    assert [result.detail for result in results] == [""] * 3


@pytest.mark.parametrize("seed", [8, 79, 124, 148])
@pytest.mark.parametrize("function", ["LINEST", "REG_LINEST"])
def test_a_large_offset_in_y_hides_no_edit(run, function, seed):
    y, x = awkward_data(seed)
    y, x = (np.vectorize(lambda number: float(f"{number:.16g}"))(each) for each in (y, x))
    right = exact_linest(y, x)
    # In an exact fit, the statistics are all rounding.
    places = [(0, 0), (0, 1), *([(2, 0), (3, 0)] if right[2][1] > 0.1 else [])]
    blocks = [right, *(edited(right, r, c, right[r][c] * 1.0001) for r, c in places)]
    formula = f"={function}(A1:A{len(y)},B1:{'ABCDE'[x.shape[1]]}{len(y)},,TRUE)"
    results = run(*stacked(formula, blocks), rows=table(y, x))
    assert [result.status for result in results] == ["match"] + ["mismatch"] * len(places)


def test_an_edit_is_caught_even_in_an_ill_conditioned_fit(run):
    x = np.linspace(-9, -3, 40)[:, None] ** np.arange(1, 11)
    y = np.sin(np.arange(40.0))
    right = exact_linest(y, x)[:1]
    blocks = [float_linest(y, x)[:1], *every_edit(right)]
    noisy, *edits = run(*stacked("=LINEST(A1:A40,B1:K40)", blocks), rows=table(y, x))
    assert noisy.status == "match"
    assert {result.status for result in edits} == {"mismatch"}
    assert "Excel itself may be wrong" in edits[0].detail


def test_no_coefficient_passes_for_zero_just_because_the_fit_is_ill_conditioned(run):
    x = (1500.0 + np.arange(15))[:, None] ** np.arange(1, 6)
    y = (100 + 10 * np.sin(np.arange(15.0))).round(2)
    right = exact_linest(y, x)[:1]
    results = run(*stacked("=LINEST(A1:A15,B1:F15)", [right, *every_edit(right)]), rows=table(y, x))
    assert [result.status for result in results] == ["match"] + ["mismatch"] * 6


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("=ROUND(SLOPE(A1:A12,B1:B12),2)", round(SLOPE, 2), round(SLOPE, 2) + 0.01),
        ('=IF(SLOPE(A1:A12,B1:B12)>0,"up","down")', "up", "down"),
        ("=IFERROR(INTERCEPT(A1:A12,B1:B12),0)", INTERCEPT, 0),
        ("=IFERROR(LINEST(A1:A13,B1:B13),-1)", -1, SLOPE),
        ("=FORECAST(10,A1:A12,B1:B12)-40", 10 * SLOPE + INTERCEPT - 40, VALUE),
        ("=SLOPE(A1:A12,B1:B12)>0", True, 1),
        ('="b = "&SLOPE(A1:A12,B1:B12)', f"b = {SLOPE + 1e-14:.15g}", f"b = {SLOPE * 1.0001}"),
        ('=TEXT(SLOPE(A1:A12,B1:B12),"0.00")', f"{SLOPE:.2f}", f"{SLOPE + 0.01:.2f}"),
        ("=_xlfn.LET(_xlpm.m,LINEST(A1:A12,B1:B12),INDEX(_xlpm.m,2))", INTERCEPT, SLOPE),
        ("=2*Twice", 4 * SLOPE, 2 * SLOPE),
        ("=INDEX(reg_linest(A:A,(B:B,C:C)),1,2)", BLOCK[0][1], BLOCK[0][0]),
    ],
)
def test_a_regression_is_checked_through_what_is_around_it(run, formula, right, wrong):
    names = {"Fit": "=SLOPE(Data!$A$1:$A$12,Data!$B$1:$B$12)", "Twice": "=Fit+Fit"}
    results = run(("Z1", formula, right), ("Z2", formula, wrong), names=names)
    assert [result.status for result in results] == ["match", "mismatch"]


@pytest.mark.parametrize(
    ("formula", "passing", "failing"),
    [
        ("=ROUND(SLOPE({0,1,2},{0,4,8}),1)", [0.2, 0.3], [0.25, 0.4]),
        ("=IF(SLOPE({1,2,1},{1,2,3})>0,10,20)", [10, 20], [15]),
        ("=1/SLOPE({1,2,1},{1,2,3})", [CellError("#DIV/0!"), -3e16], [7, NA]),
        ("=STEYX({0.1,0.2,0.3},{1,2,3})", [0, 1.9e-9], [1e-5]),
        ("=TREND({5700000,11400000},{1,2},0)", [0, 4.8e-7], [0.01]),
    ],
)
def test_rounding_may_tip_a_step_but_give_nothing_in_between(run, formula, passing, failing):
    results = run(*stacked(formula, passing + failing))
    expected = ["match"] * len(passing) + ["mismatch"] * len(failing)
    assert [result.status for result in results] == expected


def test_a_value_that_is_all_noise_is_unchecked(status):
    fit = "LINEST({1;2;3;4},{1,5;2,3;3,8;4,1},,TRUE)"
    assert status(f"=INDEX({fit},1,1)/INDEX({fit},2,1)", 17.3) == "unchecked"


class TestCollinearColumns:
    x = np.column_stack([X * 100, (X * 100).round().sum(axis=1)]).round()
    rows = table(Y, x)
    fit = "LINEST(A1:A12,B1:D12,,TRUE)"

    def cells(self, values):
        return [(f"Z{n}", f"=INDEX({self.fit},1,{n})", value) for n, value in enumerate(values, 1)]

    @pytest.mark.parametrize("drop", [0, 1, 2])
    def test_any_choice_passes_in_a_block_and_inside_index(self, run, drop):
        block = exact_linest(Y, self.x, [drop])
        prediction = float(np.dot(block[0], [7, 2, 1, 1]))
        results = run(
            *self.cells(block[0]),
            ("H1", f"={self.fit}", block),
            ("H9", "=TREND(A1:A12,B1:D12,{1,2,7})", prediction),
            rows=self.rows,
        )
        assert [result.status for result in results] == ["match"] * 6

    def test_cells_of_one_fit_must_agree_on_the_choice(self, run):
        # Each 0 is right under some choice, but no choice drops two columns.
        results = run(*self.cells([0, 0]), rows=self.rows)
        assert [result.status for result in results] == ["match", "mismatch"]
        assert "no one choice" in results[1].detail

    def test_a_column_that_is_not_collinear_may_not_be_dropped(self, status):
        x = np.column_stack([X[:, 0], 2 * X[:, 0], X[:, 1]])
        saved = exact_linest(Y, x, [1, 2])[:1]
        assert status("=LINEST(A1:A12,B1:D12)", saved, rows=table(Y, x)) == "mismatch"

    def test_an_edit_is_named_under_the_choice_that_was_saved(self, run):
        saved = edited(exact_linest(Y, self.x, [2]), 1, 1, 5.0)
        [result] = run(("H1", f"={self.fit}", saved), rows=self.rows)
        assert result.detail.startswith("I2 is saved as 5,")
        assert result.detail.count("is saved as") == 1

    def test_a_block_shows_its_choice_among_thousands(self, run):
        random = np.random.default_rng(1)
        x = np.hstack([np.identity(6)[random.permutation(48) % 6] for _ in range(3)])
        y = random.normal(size=48)
        block = exact_linest(y, x, [4, 11, 17])
        formula, rows = "=LINEST(A1:A48,B1:S48)", table(y, x)
        assert run(("Z1", formula, block[:1]), rows=rows)[0].status == "match"
        [hidden] = run(("Z1", f"=SUM({formula[1:]})", sum(block[0])), rows=rows)
        assert hidden.status == "unchecked"


@pytest.mark.parametrize(
    "name",
    [
        "[1]!REG_LINEST",
        "[1]!Formulas.REG_LINEST",
        "[0]!Reg_Linest",
        "Module1.REG_LINEST",
        "_xludf.REG_LINEST",
        "_xll.REG_LINEST",
        "_xldudf_XLREG_REG_LINEST",
        "_xldudf_REG_LINEST",
        r"'C:\Add ins\xlreg.xlam'!REG_LINEST",
    ],
)
def test_each_stored_form_of_a_call_is_checked(run, name):
    results = run(*stacked(f"={name}(A1:A12,B1:B12)", [SLOPE, INTERCEPT]))
    assert [result.status for result in results] == ["match", "mismatch"]


def test_a_logistic_fit_is_checked(run):
    wins = np.array([0, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1, 0.0])
    right = [sm.Logit(wins, sm.add_constant(X)).fit(disp=0).params[::-1].tolist()]
    blocks = [right, *every_edit(right)]
    results = run(*stacked("=REG_LOGIT(A1:A12,B1:C12)", blocks), rows=table(wins, X))
    assert [result.status for result in results] == ["match"] + ["mismatch"] * 3


def test_a_trees_rule_is_checked_as_well_as_its_numbers(run):
    rows = [[10.0 * (level == "b"), level] for level in "aaaabbbb"]
    formula = '=INDEX(REG_TREE(A1:A8,B1:B8,,,"leaf=constant; prune=false"),2,7)'
    results = run(*stacked(formula, ["x1 in {b}", "x1 in {a}"]), rows=rows)
    assert [result.status for result in results] == ["match", "mismatch"]


def test_a_prediction_on_whole_columns_ends_where_the_data_do(status):
    fitted = (SLOPE * X[:, :1] + INTERCEPT).tolist()
    assert status("=REG_PREDICT(A:A,B:B)", fitted) == "match"
    assert status("=REG_PREDICT(A:A,B:B)", fitted[:-1]) == "mismatch"


def test_words_that_only_look_like_calls_are_not_regressions(run):
    formulas = ['="SLOPE(A1)"', "=MYSLOPE(A1)", "=FORECAST.ETS(1,A1:A3,B1:B3)", "=Trend+1"]
    assert run(*((f"Z{n}", text, 1) for n, text in enumerate(formulas, 1))) == []


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("=IFERROR(SLOPE(A1:A12,BESSELJ(B1:B12,1)),0)", "BESSELJ is not supported"),
        ("=SLOPE([1]Other!A1:A12,B1:B12)", "another workbook"),
        ("=[1]!SLOPE(A1:A12,B1:B12)", "not supported"),
        ("=SLOPE(Loop,B1:B12)", "circular"),
        ("=Mine(A1:A12)", "MINE is not supported"),
        ("=SLOPE(A:XFD,A:XFD)", "past the limit"),
        ("=" + "(" * 500 + "SLOPE(A1:A12,B1:B12)" + ")" * 500, "nested too deep"),
        ("=SLOPE(A1:A12,B1:B12", "ends too soon"),
    ],
)
def test_what_cannot_be_checked_is_never_a_pass(run, formula, reason):
    names = {"Loop": "=Pool+1", "Pool": "=Loop", "Mine": "=LAMBDA(y,LINEST(y))"}
    [result] = run(("Z1", formula, 0), names=names)
    assert result.status == "unchecked"
    assert reason in result.detail


def test_a_formula_or_an_input_with_no_saved_value_is_unchecked(tmp_path):
    formulas = [("E1", "=SLOPE(A1:A12,B1:B12)", 777), ("E2", "=SLOPE(A1:A13,B1:B13)", SLOPE)]
    path = build(tmp_path / "book.xlsx", ROWS, [*formulas, ("A13", "=A12", 777)])
    rewrite(path, SHEET, lambda xml: xml.replace("<v>777</v>", "<v></v>"))
    own, fed = checked(path)
    assert own.status == fed.status == "unchecked"
    assert "no saved value" in own.detail
    assert "Data!A13" in fed.detail


def test_a_range_fed_by_an_array_with_no_saved_value_is_unchecked(tmp_path):
    formulas = [("E1", "=B1:C12", edited(X.tolist(), 0, 0, 777)), ("H1", "=RSQ(A5:A9,F5:F9)", 1)]
    path = build(tmp_path / "book.xlsx", ROWS, formulas)
    rewrite(path, SHEET, lambda xml: xml.replace("<v>777</v>", ""))
    assert "Data!F5 is a formula with no saved value" in checked(path)[0].detail


def test_a_filter_that_lacks_ctrl_shift_enter_is_told_from_a_stale_one(run):
    filtered = exact_linest(Y[X[:, 0] > 3], X[X[:, 0] > 3, 0])[0][0]
    assert X[0, 0] > 3 > X[:, 0].min()
    results = run(*stacked("=SLOPE(IF(B1:B12>3,A1:A12),B1:B12)", [SLOPE, filtered, 9.0, VALUE]))
    assert [result.status for result in results] == ["unchecked", "match", "mismatch", "unchecked"]
    assert "Ctrl+Shift+Enter" in results[0].detail


# A plate needs text among its x, and tests/functions/test_plate.py checks one.
@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "REG_PLATE"])
def test_each_function_of_the_add_in_passes_and_no_number_in_it_escapes(run, name):
    """The functions' own tests show that they are right. This shows that they get their cells."""
    y = (np.arange(12) % 3 == 0) * 1.0 if name in ("REG_LOGIT", "REG_COX") else Y
    more = {"REG_INVERSE": [30]} | dict.fromkeys(("REG_LINEST", "REG_LOGIT", "REG_TREE"), (1, 1))
    more |= {"REG_CURVE": ("a+b*x", 1), "REG_COX": (1, 1, "event=all")}
    more["REG_MEANS"] = ["categorical=1"]
    right = FUNCTIONS[name](y, X[:, 0], *more.get(name, ()))
    formula = f"={name}({','.join(['A1:A12', 'B1:B12', *map(json.dumps, more.get(name, ()))])})"
    wrong = [[cell * 1.0001 if type(cell) in (int, float) else cell for cell in r] for r in right]
    changed = np.count_nonzero(np.array(wrong, dtype=object) != np.array(right, dtype=object))
    same, other = run(("E1", formula, right), ("E101", formula, wrong), rows=table(y, X))
    assert same.status == "match"
    assert other.detail.count("is saved as") == min(changed, 3)
    assert changed <= 3 or f"In all, {changed} cells differ." in other.detail


def test_a_blocked_spill_is_unchecked_but_a_stale_error_is_a_mismatch(status):
    assert status("=LINEST(A1:A12,B1:B12)", [[VALUE]]) == "mismatch"
    blocked = [ROWS[0] + [None] * 23 + ["in the way"], *ROWS[1:]]
    assert status("=LINEST(A1:A12,B1:B12)", [[VALUE]], rows=blocked) == "unchecked"


@pytest.mark.parametrize(
    ("call", "right"),
    [
        ("REG_PREDICT(A:A,B:B,{})", lambda x: SLOPE * x + INTERCEPT),
        ("REG_INVERSE(A:A,B:B,{})", lambda y: (y - INTERCEPT) / SLOPE),
    ],
)
def test_a_filled_column_of_the_add_ins_reads_its_data_once(run, monkeypatch, call, right):
    formulas = [(f"E{n}", "=" + call.format(f"C{n}"), right(X[n - 1, 1])) for n in range(1, 13)]
    fits, read = [], Known.read
    monkeypatch.setattr(Known, "read", lambda known: fits.append(1) or read(known))
    assert [result.status for result in run(*formulas)] == ["match"] * 12
    assert len(fits) == 1
    stale = run(*formulas, rows=edited(ROWS, 0, 0, ROWS[0][0] + 0.01))
    assert [result.status for result in stale] == ["mismatch"] * 12


def test_a_filled_column_is_followed_where_its_formula_changes(run):
    rows_read = [1, 2, 2, 3, 9, 10]
    formulas = [
        (f"E{n}", f"=TREND(A$1:A$12,B$1:B$12,B{row})", SLOPE * X[row - 1, 0] + INTERCEPT)
        for n, row in enumerate(rows_read, 1)
    ]
    results = run(*formulas)
    assert [(r.formula, r.status) for r in results] == [(text, "match") for _, text, _ in formulas]


def test_shared_formulas_move_and_their_fit_is_solved_once(tmp_path, monkeypatch):
    text = "TREND($A$1:$A$12,$B$1:$B$12^{1},B1)"
    saved = edited((SLOPE * X[:, :1] + INTERCEPT).tolist(), 8, 0, 1.0)
    formulas = [(f"E{n}", f"={text}" if n == 1 else "=0", saved[n - 1][0]) for n in range(1, 13)]
    path = build(tmp_path / "book.xlsx", ROWS, formulas)
    follower, leader = '<f t="shared" si="0"/>', '<f t="shared" ref="E1:E12" si="0">'
    rewrite(path, SHEET, lambda xml: xml.replace("<f>0</f>", follower).replace("<f>", leader))
    fits, fit_linear = [], solving.fit_linear
    monkeypatch.setattr(
        solving, "fit_linear", lambda *a, **k: fits.append(a) or fit_linear(*a, **k)
    )
    results = checked(path)
    assert [(r.cell, r.formula) for r in results if r.status != "match"] == [
        ("E9", "=TREND($A$1:$A$12,$B$1:$B$12^{1},B9)")
    ]
    assert (len(results), len(fits)) == (12, 1)
