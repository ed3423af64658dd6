"""A plate on the page, from a reader's export to its reports."""

import io
import json
import re

import numpy as np
import openpyxl
import pytest

import xlreg
from tests.page.shop import shop
from tests.plates import STANDARDS, as_text, bordered, elisa, export

READINGS, LAYOUT, DILUTIONS = elisa(2, [100.0, 300, 900, 50_000], (5, 5), lambda y: 0.05 * y)
USUAL = {"replicates": "1x2", "order": "down", "divisor": "2", "factor": "1", "names": ""}
LARGE = np.random.default_rng(0).uniform(0, 3, (16, 24)).round(3).tolist()
NUMBERS = [*range(1, 13)]


def mark(user, kind, corners, **typed):
    return user.edit("mark", kind, corners, USUAL | typed)


def shown(user, key="mark"):
    return [[well[key] for well in row] for row in user.described["plate"]["wells"]]


@pytest.fixture
def marked(user):
    user.open(export(READINGS), "plate.txt")
    mark(user, "standards", [6, 1, 0, 0], amounts="1000", divisor="2,5")
    mark(user, "blanks", [7, 0, 7, 1])
    mark(user, "samples", [0, 2, 3, 3])
    return mark(user, "dilutions", [0, 0, 7, 11], dilutions="5")


def amounts(user):
    rows = user.view()["content"]["predictions"]["rows"]
    return [float(row[3].replace(",", "")) for row in rows[:3]]


def expected(readings, options=""):
    """The formula's, which tests/functions/test_plate.py holds to scipy's."""
    rows = xlreg.REG_PLATE(readings, LAYOUT, DILUTIONS, options)[1:4]
    return pytest.approx([row[3] for row in rows], abs=0.051)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (export(READINGS), READINGS),
        (as_text(READINGS), READINGS),
        (as_text([["Plate 1"], *bordered(LARGE, "<>"), ["End"]], ","), LARGE),
        (as_text([["Run 4"], [], *READINGS, [], ["Done"]], ";").replace(".", ","), READINGS),
        (
            as_text(
                [["Temp", *NUMBERS], [24.5, *READINGS[0]], *([None, *r] for r in READINGS[1:])]
            ),
            READINGS,
        ),
    ],
    ids=["export", "bare", "384 wells", "decimal commas", "numbers only"],
)
def test_the_grid_is_found_among_other_lines(user, text, readings):
    found = np.array(shown(user.open(text, "plate.txt"), "reading"), float)
    assert found == pytest.approx(np.array(readings), rel=1e-3)


@pytest.mark.parametrize(
    "rows",
    [
        [[f"x{at}" for at in NUMBERS], *READINGS],
        [["Shop", *NUMBERS], *([f"Shop {at}", *row] for at, row in enumerate(READINGS))],
        # Two wavelengths take turns.
        [[None, *NUMBERS], *([s, *row] for s, *row in bordered(READINGS)[1:] for s in (s, None))],
    ],
)
def test_other_tables_of_that_size_are_no_plates(user, rows):
    assert "plate" not in user.open(as_text(rows)).described


def test_the_marks_give_the_formulas_result_and_a_remedy_is_a_button(marked):
    assert [row[0] for row in marked.analysis["plate"]["layout"][:7]] == pytest.approx(STANDARDS)
    assert amounts(marked) == expected(READINGS)
    findings = marked.view()["content"]["findings"]
    [remedy] = (each["remedy"] for each in findings if each["remedy"])
    assert amounts(marked.edit(*remedy["edit"])) == expected(READINGS, "weighting=1/y^2")
    marked.edit("curve", "curve=5pl")
    assert marked.analysis["plate"]["options"] == "weighting=1/y^2; curve=5pl"


def test_a_point_of_the_chart_leaves_its_well_out(marked):
    points = marked.view()["content"]["charts"][0]["data"][0]
    marked.edit("rows", [points["customdata"][points["text"].index("Well C2")]], False)
    assert shown(marked)[2][:2] == ["160", ""]


def test_series_and_replicates_run_either_way(user):
    user.open(as_text(READINGS))
    mark(user, "standards", [0, 0, 1, 2], amounts="1; 3; 10", replicates="2x1", order="back")
    mark(user, "samples", [2, 0, 2, 3], names="007", order="along")
    mark(user, "samples", [3, 0, 4, 3], names="Doe, J\nRoe, A\n", replicates="1x0")
    mark(user, "dilutions", [3, 0, 3, 3], dilutions="10", factor="3")
    assert [row[:4] for row in shown(user)[:5]] == [
        *[["10", "3", "1", ""]] * 2,
        ["007", "007", "008", "008"],
        ["Doe, J"] * 4,
        ["Roe, A"] * 4,
    ]
    assert shown(user, "dilution")[3][:5] == ["×10", "×10", "×30", "×30", ""]


@pytest.mark.parametrize(
    ("kind", "corners", "typed", "said"),
    [
        ("samples", [0, 4, 0, 6], {}, "1 row and 3 columns"),
        ("samples", [0, 4, 2, 5], {"names": "a, b"}, "2 names for 3 sets"),
        ("standards", [0, 4, 2, 5], {"amounts": "5 ng"}, '"ng" is no amount'),
        ("standards", [0, 4, 2, 5], {"amounts": "100,200,400"}, '"100,200,400" is no amount'),
        ("dilutions", [0, 2, 0, 3], {"dilutions": "1:10"}, '"1:10" is no dilution'),
        ("dilutions", [0, 0, 0, 1], {"dilutions": "10"}, "Only samples"),
    ],
)
def test_a_mark_that_cannot_be_made_changes_nothing(marked, kind, corners, typed, said):
    before = marked.analysis
    assert said in mark(marked, kind, corners, **typed).described["notice"]["text"]
    assert marked.analysis == before


def test_next_weeks_plate_takes_the_layout_and_a_fault_names_its_well(marked):
    marked.ask("download", name="analysis.json")
    saved, later = marked.download.decode(), elisa(3, [150.0, 350, 950, 10], (5, 5))[0]
    assert str(READINGS[0][0]) not in saved
    assert amounts(marked.open(as_text(later))) == expected(later)
    marked.open(shop()).edit("saved", saved)
    assert "8 × 12 wells" in marked.described["notice"]["text"]
    # As a browser writes them, whole numbers have no point.
    saved = json.dumps(
        json.loads(saved, parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    )
    assert amounts(marked.open(export(later)).edit("saved", saved)) == expected(later)
    later[1][0] = "OVRFLW"
    assert '"OVRFLW" in well B1' in marked.open(export(later)).view()["problem"]["text"]


def test_a_file_with_two_grids_offers_both(marked):
    later = elisa(3, [150.0, 350, 950, 10], (5, 5))[0]
    marked.open(export(READINGS) + export(later))
    assert len(marked.described["plate"]["controls"][0]["choices"]) == 2
    assert amounts(marked.edit("grid", "1")) == expected(later)


def test_the_report_has_the_samples_and_the_grids_for_its_formula(marked):
    mark(marked, "samples", [0, 2, 0, 3], names="007")
    marked.ask("download", name="report.xlsx")
    book = openpyxl.load_workbook(io.BytesIO(marked.download))
    rows = [row for row in book["Report"].values if row[0] in ("007", "S2", "S3")]
    assert [row[3] for row in rows] == expected(READINGS)
    formula = marked.view("save")["repeating"]["formula"]["text"]
    grids = (
        [[c.value for c in row] for row in book["Plate"][each]]
        for each in re.findall(r"!([\w:]+)", formula)
    )
    assert [row[3] for row in xlreg.REG_PLATE(*grids)[1:4]] == expected(READINGS)
