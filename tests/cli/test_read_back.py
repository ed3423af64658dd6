"""`xlreg fit --predict` with a file of readings."""

import json

import openpyxl
import pytest

from tests.cli.test_fit import LINE, in_scratch_folder, run, saved  # noqa: F401
from xlreg.workbook.check import check

# y = 10x / (2 + x), so x = 2y / (10 - y).
KINETICS = "x,y\n" + "".join(f"{x},{10 * x / (2 + x)}\n" for x in (0.5, 1, 2, 4, 8, 18))


def read_back(standards, readings, *options):
    result = run(saved(standards), "--y", "y", "--predict", saved(readings, "new.csv"), *options)
    assert result.exit_code == 0, result.output
    return result


def test_a_line_is_read_at_any_distance_and_marks_what_lies_outside():
    found = json.loads(read_back(LINE, "well,y\nA1,4\nA2,\nA3,8.2\n", "--json").stdout)
    assert found["predictions"] == [pytest.approx(3), {"error": "#N/A"}, pytest.approx(10)]
    assert found["outside"] == [False, False, True]


def test_a_reading_has_bounds_only_where_the_slope_is_clear():
    clear = "x,y\n1,2.1\n2,3.9\n3,6\n4,7.9\n5,10.1\n"
    found = json.loads(read_back(clear, "y\n6\n", "--json").stdout)
    assert found["prediction_low"][0] < 3 < found["prediction_high"][0]
    # LINE's slope has a p of 0.12, so its band holds the reading however far x goes.
    found = json.loads(read_back(LINE, "y\n4\n", "--json").stdout)
    assert found["prediction_low"] == found["prediction_high"] == [{"error": "#N/A"}]


def test_a_curve_gives_no_x_outside_its_standards_and_its_report_passes_the_check():
    options = ["--options", "curve=michaelis_menten", "--json", "--live", "--out", "report.xlsx"]
    result = read_back(KINETICS, "y\n6\n9.5\n", *options)
    assert json.loads(result.stdout)["predictions"] == [pytest.approx(3), {"error": "#N/A"}]
    assert "Outside the standards: row 3." in result.stderr
    assert check("report.xlsx").exit_code() == 0


def test_a_file_with_both_columns_gets_predictions():
    found = json.loads(read_back(LINE, "x,y\n10,4\n", "--json").stdout)
    assert found["predictions"] == [pytest.approx(8.2)]


def test_a_file_with_neither_column_is_refused():
    result = run(saved(LINE), "--y", "y", "--predict", saved("z\n1\n", "new.csv"))
    assert result.exit_code == 2
    assert '"x"' in result.stderr


def test_an_empty_column_of_readings_is_named():
    result = run(saved(LINE), "--y", "y", "--predict", saved("well,y\nA1,\nA2,\n", "new.csv"))
    assert 'The column "y" has no readings.' in result.stderr


def test_ids_keep_their_zeros_and_a_last_sample_with_no_reading_keeps_its_row():
    samples = "id,y\n007,4\n010,5\nLate one,\nSource: bench book\n"
    result = read_back(LINE, samples, "--json", "--out", "report.xlsx")
    found, ids = json.loads(result.stdout), ["007", "010", "Late one"]
    assert found["ids"] == {"id": ids} and found["predictions"][2] == {"error": "#N/A"}
    sheet = openpyxl.load_workbook("report.xlsx")["New rows"]
    assert [row[0] for row in sheet.values][1:] == ids
