"""The committed workbooks, and the command that writes them."""

import shutil
from functools import cache
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from openpyxl.worksheet.formula import ArrayFormula

from tests.libreoffice import converted, needs_libreoffice
from tests.report.support import is_saved_as
from xlreg.cli.main import xlreg
from xlreg.formula.tokens import renamed_calls
from xlreg.workbook.check import check

FOLDER = Path(__file__).resolve().parents[2] / "workbooks"
NAMES = ["salary.xlsx", "self-test.xlsx", "tour.xlsx", "weather.xlsx"]
REBUILD = "run: python workbooks/build.py"


@cache
def with_formulas(path):
    return openpyxl.load_workbook(path)


def arrays(path, function):
    """Each sheet's array formulas that start with the function, as their ranges and texts."""
    return [
        (sheet.title, cell.value.ref, cell.value.text)
        for sheet in with_formulas(path)
        for row in sheet.rows
        for cell in row
        if isinstance(cell.value, ArrayFormula)
        and renamed_calls(cell.value.text).startswith(f"={function}(")
    ]


def grid(book, sheet, ref, _):
    return [[cell.value for cell in row] for row in book[sheet][ref]]


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert one == [
            cell if isinstance(cell, str) else pytest.approx(cell, rel=1e-9, abs=1e-10)
            for cell in other
        ]


@pytest.fixture(scope="module")
def tour():
    return openpyxl.load_workbook(FOLDER / "tour.xlsx", data_only=True)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory, converted_folder):
    """The tour as LibreOffice calculates it, once every saved result is wrong or gone."""
    path = Path(shutil.copy(FOLDER / "tour.xlsx", tmp_path_factory.mktemp("tour")))
    book = openpyxl.load_workbook(path)
    for sheet, ref, _ in arrays(FOLDER / "tour.xlsx", "LINEST"):
        book[sheet][ref][0][1].value = 12345
    book.save(path)
    return openpyxl.load_workbook(converted([path], converted_folder)[0], data_only=True)


def test_the_workbooks_pass_the_check():
    result = check(FOLDER)
    assert sorted(Path(file).name for file in result.files) == NAMES
    assert result.exit_code() == 0, REBUILD


def test_the_command_writes_what_is_committed(tmp_path):
    assert CliRunner().invoke(xlreg, ["examples", str(tmp_path / "new")]).exit_code == 0
    for name in NAMES:
        for data_only in (True, False):
            old, new = (
                {
                    (sheet.title, cell.coordinate): getattr(cell.value, "text", cell.value)
                    for sheet in openpyxl.load_workbook(folder / name, data_only=data_only)
                    for row in sheet.rows
                    for cell in row
                    if cell.value is not None
                }
                for folder in (FOLDER, tmp_path / "new")
            )
            assert old.keys() == new.keys(), REBUILD
            assert [at for at in old if not is_saved_as(old[at], new[at])] == [], REBUILD


def test_the_command_keeps_a_file_that_is_there(tmp_path):
    (tmp_path / "tour.xlsx").write_bytes(b"my notes")
    result = CliRunner().invoke(xlreg, ["examples", str(tmp_path)])
    assert (tmp_path / "tour.xlsx").read_bytes() == b"my notes"
    assert "Kept" in result.output
    assert sorted(path.name for path in tmp_path.iterdir()) == NAMES


def test_the_command_names_a_folder_that_it_cannot_make(tmp_path):
    (tmp_path / "file").touch()
    result = CliRunner().invoke(xlreg, ["examples", str(tmp_path / "file" / "below")])
    assert result.exit_code == 2
    assert "cannot be written" in result.output


def test_every_lesson_has_a_question_a_source_and_a_chart(tour):
    lessons = tour.worksheets[1:-1]
    assert len(lessons) == 13
    for sheet in lessons:
        assert sheet["A1"].value.endswith("?")
        assert any(words in sheet["A4"].value for words in ("made up", "textbook", "Kamber"))
        assert len(sheet._charts) == 1


def test_the_textbook_answers_are_saved(tour):
    found = [
        (each[0], grid(tour, *each)[1])
        for function in ("REG_LINEST", "REG_LOGIT")
        for each in arrays(FOLDER / "tour.xlsx", function)
    ]
    for sheet, coefficients in [
        ("By hand", [229 / 21, 473 / 15]),
        ("Both ways", [7 / 11, 6 / 11]),
        ("Both ways", [3 / 2, -1 / 2]),
        ("Heights", [3.2156521739130435, -60.74608695652174]),
        ("Salary", [3.5374756199498467, 23.208971858456394]),
        ("Two predictors", [0.07056674123788217, 3.4534601043997015, 21.595413870246084]),
        ("Acceptance", [0.5422673770905713, -3.638883337746639]),
    ]:
        assert (sheet, pytest.approx(coefficients, rel=1e-7)) in found


@needs_libreoffice
def test_libreoffice_gets_every_saved_linest_and_trend(tour, recalculated):
    natives = arrays(FOLDER / "tour.xlsx", "LINEST") + arrays(FOLDER / "tour.xlsx", "TREND")
    assert len(natives) >= 14
    for each in natives:
        assert_same(grid(recalculated, *each), grid(tour, *each))


@needs_libreoffice
def test_each_reg_linest_agrees_with_the_linest_beside_it(tour, recalculated):
    ours = arrays(FOLDER / "tour.xlsx", "REG_LINEST")
    natives = [each for each in arrays(FOLDER / "tour.xlsx", "LINEST") if "tree" not in each[0]]
    for one, native in zip(ours, natives, strict=True):
        found, expected = grid(tour, *one)[1:], grid(recalculated, *native)
        if "robust" in one[2]:
            assert found[0] == pytest.approx(expected[0][:2], rel=0.01)
        elif one[0] == "Calibration":
            assert_same(found[:2], [row[:2] for row in expected[:2]])
        else:
            assert_same(found, expected)


@needs_libreoffice
def test_each_leaf_of_the_weather_tree_agrees_with_linest_on_its_days(tour, recalculated):
    (tree,), natives = (
        [each for each in arrays(FOLDER / "tour.xlsx", function) if each[0] == "Weather tree"]
        for function in ("REG_TREE", "LINEST")
    )
    headings, *rows = grid(tour, *tree)
    assert len(rows) == 5 * len(natives) >= 10
    for at, native in enumerate(natives):
        leaf = rows[5 * at : 5 * at + 5]
        kept = [column for column in range(headings.index("Leaf")) if leaf[1][column]]
        expected = grid(recalculated, *native)
        assert_same([[row[column] for column in kept] for row in leaf[:2]], expected[:2])
        assert_same([row[:2] for row in leaf[2:]], [row[:2] for row in expected[2:]])
