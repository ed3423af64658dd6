"""REG_PLATE, against scipy's fit and the closed inverse of the 4PL, and in simulated assays."""

import numpy as np
import pytest
from scipy import optimize, stats

import xlreg
from tests.grids import assert_close, explained, row_named, why_refused
from tests.plates import bordered, elisa, logistic
from tests.workbook.building import build, checked
from xlreg import CellError

NA = CellError("#N/A")
AMOUNTS = [25.0, 80.0, 250.0, 5000.0]


def plate(**more):
    return elisa(1, AMOUNTS, **more)


def scipy_fit(readings, layout):
    """The parameters, their covariance, and the variance of a reading."""
    x = np.array([0.0 if cell == "blank" else cell for row in layout for cell in row[:2]])
    y = np.array(readings)[:, :2].ravel()
    best, covariance = optimize.curve_fit(
        logistic, x, y, [0.06, 1.1, 120, 2.9], xtol=1e-13, ftol=1e-13
    )
    return best, covariance, np.sum((y - logistic(x, *best)) ** 2) / 12


def read_back(y, a, b, c, d):
    return c * ((a - d) / (np.array(y) - d) - 1) ** (1 / b)


def test_amounts_cvs_and_bounds_are_those_of_scipys_curve():
    readings, layout, dilutions = plate(dilutions=(2, 2))
    best, covariance, variance = scipy_fit(readings, layout)
    wells = readings[1][2:4]
    amounts = 2 * read_back(wells, *best)

    def beyond_band(x):
        gradient = optimize.approx_fprime(best, lambda each: logistic(x, *each), 1e-7 * best)
        margin = stats.t.ppf(0.975, 12) * np.sqrt(gradient @ covariance @ gradient + variance / 2)
        return abs(logistic(x, *best) - np.mean(wells)) - margin

    low, high = (2 * optimize.brentq(beyond_band, amounts.mean() / 2, end) for end in (1, 500))
    result = xlreg.REG_PLATE(readings, layout, dilutions)
    assert result[0] == [
        "Sample",
        "Wells",
        "Mean reading",
        "Amount",
        "Low 95%",
        "High 95%",
        "CV %",
        "Remark",
    ]
    cv = 100 * amounts.std(ddof=1) / amounts.mean()
    assert_close([result[2]], [["S2", 2, np.mean(wells), amounts.mean(), low, high, cv, ""]], 1e-4)


@pytest.mark.parametrize(
    ("noise", "dilutions", "options"),
    [
        (lambda y: 0.02, (4, 16), ""),
        (lambda y: 0.05 * y, (4, 4), ""),
        (lambda y: 0.05 * y, (4, 8), "weighting=1/y^2"),
    ],
    ids=["two dilutions", "growing scatter", "weighted"],
)
def test_the_bounds_hold_their_level(noise, dilutions, options):
    amounts, held = np.tile([200.0, 1200.0], 20), []
    for seed in range(20):
        result = xlreg.REG_PLATE(*elisa(seed, amounts, dilutions, noise), options)
        bounds = (row_named(result, f"S{at + 1}")[3:5] for at in range(40))
        for amount, (low, high) in zip(amounts, bounds, strict=True):
            held.append(low <= amount and (high == NA or amount <= high))
    assert min(np.mean(held[::2]), np.mean(held[1::2])) > 0.9


@pytest.mark.parametrize("sign", [1, -1], ids=["rising", "falling"])
@pytest.mark.parametrize("options", ["", "model=linear"])
def test_a_well_outside_the_standards_is_counted_and_its_side_goes_by_amount(sign, options):
    readings, layout, _ = plate()
    readings[0][3], readings[3][2:4], readings[1][2:4] = -1.0, [9.0, 9.0], [1.5, 1.5]
    readings[0][2] = 1.5
    result = xlreg.REG_PLATE(sign * np.array(readings), layout, None, options)
    alone = result[2][3]
    assert result[1][:4] == ["S1", 2, sign * 0.25, pytest.approx(alone)]
    assert result[1][6:] == [NA, "1 well below the standards"]
    assert result[4] == ["S4", 2, sign * 9.0, NA, NA, NA, NA, "2 wells above the standards"]


def test_borders_are_passed_over_on_any_of_the_grids():
    grids = plate(dilutions=(2, 4))
    clean = xlreg.REG_PLATE(*grids)
    readings, layout, dilutions = (bordered(each, "<>") for each in grids)
    assert xlreg.REG_PLATE(readings, layout, dilutions) == clean
    assert xlreg.REG_PLATE(readings, *grids[1:]) == clean
    assert xlreg.REG_PLATE(grids[0], layout[1:], [row[1:] for row in dilutions]) == clean
    # The numbers alone would pass for twelve standards.
    assert (
        xlreg.REG_PLATE(*([row[1:] for row in each] for each in (readings, layout, dilutions)))
        == clean
    )


def test_samples_named_like_borders_or_numbers_are_samples():
    readings = [[1.0, 0.1], [2.0, 1.1], [1.5, 2.1], [0.5, 3.1]]
    layout = [["A", " Blank"], ["B", 1], ["C", 2], ["D", 3]]
    result = xlreg.REG_PLATE(readings, layout, None, "model=linear")
    assert_close(result[1:], [["A", 1, 1.0, 0.9], ["B", 1, 2.0, 1.9], ["C"], ["D"]])
    layout[0][0], layout[1][0] = "007", "7"
    assert [row[0] for row in xlreg.REG_PLATE(readings, layout, None, "degree=1")[1:3]] == [
        "007",
        "7",
    ]


def test_an_overflow_is_above_the_standards_and_any_text_may_stand_in_an_unused_well():
    readings, layout, _ = plate()
    readings[3][2], readings[7][11], readings[0][0] = "OVRFLW", "?????", str(readings[0][0])
    result, clean = xlreg.REG_PLATE(readings, layout), xlreg.REG_PLATE(*plate())
    assert result[:4] == clean[:4]
    assert result[4] == ["S4", 2, NA, NA, NA, NA, NA, "2 wells above the standards"]


@pytest.mark.parametrize(
    ("grid", "row", "column", "cell", "said"),
    [
        (
            0,
            0,
            1,
            "OVRFLW",
            '#VALUE! There is "OVRFLW" in row 2, column 3 of readings, where a standard',
        ),
        (0, 1, 2, None, 'There is nothing in row 3, column 4 of readings, where the sample "S2"'),
        (0, 1, 2, CellError("#DIV/0!"), "#DIV/0! There is #DIV/0! in row 3, column 4 of readings"),
        (1, 2, 0, -5, "There is -5 in row 3, column 1 of layout"),
        (2, 0, 2, 0, "There is 0 in row 1, column 3 of dilutions"),
        (2, 0, 2, "1:10", 'There is "1:10" in row 1, column 3 of dilutions'),
        (2, 0, 2, 70 / 1440, "such as 10 for one part in ten"),
    ],
)
def test_a_cell_that_cannot_be_used_is_named(grid, row, column, cell, said):
    grids = plate()
    grids[grid][row][column] = cell
    readings, layout, dilutions = bordered(grids[0]), *grids[1:]
    assert said in why_refused(xlreg.REG_PLATE, readings, layout, dilutions)
    assert said.split("! ", 1)[-1] in explained(readings, layout, "show=plate", dilutions)


def test_a_grid_of_another_shape_is_named():
    readings, layout, dilutions = plate()
    said = why_refused(xlreg.REG_PLATE, readings, layout[:7])
    assert said.startswith("#REF!") and "layout fill 7 rows and 12 columns" in said
    assert "of dilutions fill" in why_refused(xlreg.REG_PLATE, readings, layout, dilutions[1:])
    # Of the right size, but selected from the corner of its borders.
    shifted = [row[:12] for row in bordered(layout)[:8]]
    assert "layout fill 7 rows and 11 columns" in explained(readings, shifted, "show=plate")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("by=1", "does not apply to a plate"),
        ("transform=log", "does not apply to a plate"),
        ("model=tree", "model=curve or model=linear"),
        ("curve=log_4pl", "not logarithms"),
        ("weighting=1/x", "wells H1 and H2"),
    ],
)
def test_options_that_do_not_suit_are_refused(options, said):
    assert said in why_refused(xlreg.REG_PLATE, *plate(), options)


def test_the_explanation_names_samples_and_wells():
    readings, layout, _ = plate()
    readings[0][3], readings[3][0] = 0.9, 1.4
    said = explained(readings, layout, "show=plate")
    assert "dilute and measure again: S4." in said and "CV over 20%, in S1." in said
    assert "Check well D1" in said and "known_y" not in said
    assert "bend away" in explained(*plate()[:2], "show=plate; model=linear")


@pytest.mark.parametrize(("factor", "status"), [(1, "match"), (1.001, "mismatch")])
def test_the_check_evaluates_a_plate_above_its_layout(tmp_path, factor, status):
    readings, layout, _ = plate()
    saved = xlreg.REG_PLATE(readings, layout)
    saved[1][3] *= factor
    rows = [*bordered(readings), [None] * 13, *bordered(layout)]
    formulas = [("P1", "=REG_PLATE(A1:M9,B12:M19)", saved)]
    [result] = checked(build(tmp_path / "book.xlsx", rows, formulas))
    assert result.status == status


def test_with_no_replicates_the_bounds_allow_for_growing_scatter():
    held = []
    for seed in range(60):
        readings, layout, _ = elisa(seed, [250.0] * 8, noise=lambda y: 0.05 * y)
        for row in layout:
            row[1] = row[3] = None
        for *_, low, high, _, _ in xlreg.REG_PLATE(readings, layout)[1:]:
            held += [(low == NA or low <= 250) and (high == NA or high >= 250)]
    # Those of constant scatter hold under 80%.
    assert np.mean(held) > 0.85
    assert "too few replicates" in explained(readings, layout, "show=plate")
