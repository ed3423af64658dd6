"""Several columns of y. The oracle is each column fitted by itself, or the rows stacked by hand."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import xlreg
from tests.curves import four_pl
from tests.grids import assert_close, explained, why_refused
from xlreg import CellError
from xlreg.cli import fit as fit_command
from xlreg.models.disagreement import odd_column

RANDOM = np.random.default_rng(0)
ROWS, NAMES = 48, ["Oak", "Elm", "Ash"]
X = np.column_stack([np.arange(1.0, ROWS + 1), RANDOM.normal(size=ROWS)])
AMOUNTS = 20 + X @ [[0.1, 0.2, -0.1], [1, 2, 3]] + RANDOM.normal(0, 2, (ROWS, 3))
RANKS = AMOUNTS.argsort(axis=0).argsort(axis=0)
BY_MODEL = {
    "linear": AMOUNTS,
    "logit": RANKS // 24.0,
    "poisson": RANKS // 6.0,
    "ordinal": RANKS // 16.0,
    "multinomial": RANKS // 16.0,
    "tree": AMOUNTS,
    "curve; curve=a+b*x1+EXP(c*x2)": AMOUNTS,
    "linear; transform=log; terms=x1, LAG(x2)": AMOUNTS,
}
SEPARATE = "y_columns=separate"
WIDE, HEADED = [NAMES, *AMOUNTS.tolist()], [["Week", "Market"], *X.tolist()]


@pytest.mark.parametrize("model", BY_MODEL)
def test_separate_columns_are_predicted_as_each_is_alone(model):
    y, options = BY_MODEL[model], f"model={model}"
    alone = [xlreg.REG_PREDICT(column, X, None, options) for column in y.T]
    together = xlreg.REG_PREDICT(y, X, None, f"{options}; {SEPARATE}")
    assert_close(together, [[*a, *b, *c] for a, b, c in zip(*alone, strict=True)], 1e-7)


@pytest.mark.parametrize("model", [*BY_MODEL][:6])
def test_replicates_are_the_rows_one_under_another(model):
    y, options = BY_MODEL[model], f"model={model}"
    stacked = xlreg.REG_PREDICT(y.T.ravel(), np.tile(X, (3, 1)), X, options)
    assert_close(xlreg.REG_PREDICT(y, X, None, f"{options}; y_columns=replicates"), stacked, 1e-7)


def test_an_empty_last_column_is_explained():
    y = [NAMES, *([oak, elm, None] for oak, elm, _ in AMOUNTS.tolist())]
    assert "There is no fit for Column = Ash." in explained(y, HEADED, SEPARATE)


def test_each_column_gets_its_own_forecast():
    rows = xlreg.REG_FORECAST(WIDE, [row[:1] for row in HEADED], None, f"periods=2; {SEPARATE}")
    alone = xlreg.REG_FORECAST(AMOUNTS[:, 1], X[:, 0], None, "periods=2")
    assert_close([row[:4] for row in rows if row[4] == "Elm"], alone, 1e-9)


def test_blocks_keep_the_order_of_the_columns_and_an_empty_one_keeps_its_place():
    y = [[row[0], "Yew" if row is NAMES else None, *row[1:]] for row in WIDE]
    weights = [["Weight"], *([at % 3] for at in range(ROWS))]
    block = xlreg.REG_LINEST(y, HEADED, True, False, SEPARATE, weights)
    assert [row[3] for row in block] == ["Oak", "Yew", "Elm", "Ash"]
    assert block[1][0] == CellError("#NUM!")
    roots = np.sqrt(np.arange(ROWS) % 3)[:, None]
    expected = np.linalg.lstsq(np.column_stack([np.ones(ROWS), X]) * roots, AMOUNTS * roots)[0]
    assert block[3][:3] == pytest.approx(expected[::-1, 2])
    across = [list(map(list, zip(*each, strict=True))) for each in (y, HEADED, weights)]
    assert xlreg.REG_LINEST(*across[:2], True, False, SEPARATE, across[2]) == block


def test_new_rows_are_for_every_column_unless_they_name_one():
    slopes = np.linalg.lstsq(np.column_stack([np.ones(ROWS), X]), AMOUNTS)[0]
    expected = [1, 60, 2] @ slopes
    assert xlreg.REG_PREDICT(WIDE, HEADED, [[60, 2]], SEPARATE) == [pytest.approx(expected)]
    assert xlreg.REG_PREDICT(WIDE, HEADED, [[60, 2, "Elm"]], SEPARATE) == [
        [pytest.approx(expected[1])]
    ]


def test_columns_under_one_heading_are_one_group():
    y = [["Oak", "Elm", "Oak"], *WIDE[1:]]
    assert [row[3:] for row in xlreg.REG_LINEST(y, HEADED, True, False, SEPARATE)] == [
        ["Oak", 2 * ROWS],
        ["Elm", ROWS],
    ]
    assert "same heading are replicates in one group: Oak" in str(
        xlreg.REG_EXPLAIN(y, HEADED, SEPARATE)
    )


@pytest.mark.parametrize(
    ("x", "options", "reason"),
    [
        (HEADED, "", "each have several columns with headings"),
        ([row[:1] for row in HEADED], "", "y has 3 columns"),
        (HEADED, f"{SEPARATE}; by=Week", "Take by out"),
        (HEADED, "y_columns=replicates; terms=LAG(Market)", "one y for each period"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(x, options, reason):
    assert reason in why_refused(xlreg.REG_SUMMARY, WIDE, x, options)


@pytest.mark.parametrize(
    ("midpoints", "sd", "cv", "least", "most"),
    [
        ((30, 30), 0.15, 0, 0, 0.03),
        ((30, 30, 30), 0, 0.1, 0, 0.04),
        ((30, 60), 0.04, 0, 0.78, 1),
        ((30, 270), 0.04, 0, 0.97, 1),
        ((30, 30, 270, 270), 0, 0.05, 0.97, 1),
    ],
)
def test_compounds_are_told_from_replicates(midpoints, sd, cv, least, most):
    random, doses = np.random.default_rng(1), 1000 / 3.0 ** np.arange(8)
    means = np.transpose([four_pl(doses, 0.1, 1, c, 2.4) for c in midpoints])
    plates = (random.normal(means, sd + cv * means) for _ in range(100))
    assert least <= np.mean([odd_column(doses, each) is not None for each in plates]) <= most


DOSES = 1000 / 3.0 ** np.arange(8)
DOSE_COLUMN = [["Dose"], *DOSES[:, None].tolist()]


def two_curves(seed, midpoint, sd):
    means = np.transpose([four_pl(DOSES, 0.1, 1, c, 2.4) for c in (30, midpoint)])
    return np.random.default_rng(seed).normal(means, sd).tolist()


@pytest.mark.parametrize(
    ("headings", "least", "most"),
    [
        (["Reference", "Batch 7"], 0.8, 1),
        (["Compound A", "Compound B"], 0.8, 1),
        (["OD1", "OD2"], 0.3, 0.7),
    ],
)
def test_headings_that_name_different_things_are_evidence(headings, least, most):
    tables = ([headings, *two_curves(seed, 90, 0.1)] for seed in range(40))
    refused = [xlreg.REG_CURVE(y, DOSE_COLUMN, "4pl") == [[CellError("#VALUE!")]] for y in tables]
    assert least <= np.mean(refused) <= most


@pytest.mark.parametrize(
    ("headings", "options", "is_said"),
    [
        (["OD1", "OD2"], "", True),
        (["Oak rep 1", "Elm rep 1"], "", True),
        (["Oak rep 1", "Oak rep 2"], "", False),
        (["OD", "OD"], "", False),
        (["OD1", "OD2"], "y_columns=replicates", False),
    ],
)
def test_the_findings_say_when_pooling_was_a_guess(headings, options, is_said):
    y = [headings, *two_curves(1, 30, 0.04)]
    text = explained(y, DOSE_COLUMN, f"curve=4pl; show=findings; {options}")
    assert ("pooled as replicates" in text and "try y_columns=separate" in text) == is_said


def test_fit_says_so_too_and_a_replicate_that_was_not_run_is_no_gap(tmp_path):
    rows = (f"{x},{a},{b}," for x, (a, b) in zip(DOSES, two_curves(1, 30, 0.04), strict=True))
    (path := tmp_path / "wells.csv").write_text("\n".join(["Dose,OD1,OD2,OD3", *rows]))
    arguments = [
        "--y",
        "OD1",
        "--y",
        "OD2",
        "--y",
        "OD3",
        "--x",
        "Dose",
        "--model",
        "curve",
        "--json",
    ]
    found = json.loads(CliRunner().invoke(fit_command.command, [str(path), *arguments]).stdout)
    assert "The 2 columns of y were pooled" in found["findings"][-1]
    assert "Gaps" not in str(found)
