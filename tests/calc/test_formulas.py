"""REG_ formulas in a running Calc, with the extension installed by its documented command."""

import os
import signal

import numpy as np
import openpyxl
import pytest

from tests.calc.cells import TABLE, chart_points, enter, eventually, fill
from tests.report.support import differing_formulas
from xlreg.functions.catalog import FUNCTIONS
from xlreg.libreoffice.grammar import in_calc
from xlreg.report import Report, write_report
from xlreg.report.sheets.description import Sheet, Spill, Values, box_of
from xlreg.report.tour import example_reports
from xlreg.report.xlsx.hosts import stored_formula
from xlreg.workbook.check import check

SLOPE, INTERCEPT = np.polyfit(*np.array([row[:2] for row in TABLE[1:]]).T, 1)


def examples(office, folder, *options):
    assert office.xlreg("examples", folder, *options).returncode == 0
    return office.open(folder / "tour.xlsx")


def values(document, sheet, content):
    top, left, bottom, right = box_of(content)
    sheet = document.Sheets.getByName(sheet.name)
    return sheet.getCellRangeByPosition(left - 1, top - 1, right - 1, bottom - 1).getDataArray()


def test_the_whole_tour_recalculates_to_its_saved_values_and_to_linest(office, tmp_path):
    tour, document = (
        example_reports()["tour.xlsx"],
        examples(office, tmp_path, "--host=libreoffice"),
    )
    # A wrong input first, so that no saved result can be left.
    for sheet in document.Sheets:
        cell = sheet.getCellRangeByName("A7")
        if cell.Type.value == "VALUE":
            cell.Value, own = 1e6, cell.Value
            document.calculateAll()
            cell.Value = own
    document.calculateAll()
    saved = office.save(document, tmp_path / "saved.xlsx")
    assert differing_formulas(tour, saved)[:5] == []
    assert {each.status for each in check(saved).results} == {"match"}

    compared = 0
    for sheet in tour.sheets:
        arrays = [each for each in sheet.contents if isinstance(each, Spill)]
        for ours in (each for each in arrays if each.text.startswith("=REG_LINEST(")):
            beside = (a for a in arrays if a.text.startswith("=LINEST(") and a.top == ours.top + 1)
            for native in (each for each in beside if "robust" not in ours.text):
                # With weights, LINEST's other rows are those of the scaled data.
                rows = 2 if sheet.name == "Calibration" else 5
                found = values(document, sheet, ours)[1 : rows + 1]
                for one, other in zip(found, values(document, sheet, native), strict=False):
                    expected = [n and pytest.approx(n, rel=1e-9, abs=1e-10) for n in other]
                    assert list(one) == expected[: len(one)]
                compared += 1
    assert compared >= 9


def test_fix_links_makes_an_array_of_excels_union(office, tmp_path):
    union = Spill(1, 8, "=REG_LINEST(B1:B13,('My data'!A1:A13,C1:C13))", [[0.0] * 3])
    sheets = Sheet("S", [Values(1, 1, TABLE), union]), Sheet("My data", [Values(1, 1, TABLE)])
    write_report(Report(sheets), tmp_path / "a.xlsx")
    document = office.open(tmp_path / "a.xlsx")
    assert "Fixed 1" in office.press(document, "Fix links")
    x, y, other = np.array([row[:3] for row in TABLE[1:] if None not in row]).T
    expected = np.linalg.lstsq(np.c_[other, x, np.ones(len(x))], y)[0]
    assert document.Sheets[0].getCellRangeByName("H1:J1").getDataArray() == (
        pytest.approx(expected),
    )


def test_the_self_test_fails_until_its_links_are_fixed_and_then_passes(office, tmp_path):
    write_report(example_reports()["self-test.xlsx"], tmp_path / "a.xlsx", host="office")
    document = office.open(tmp_path / "a.xlsx")
    cells = document.Sheets[0].getCellRangeByName
    assert cells("A5").String.startswith("Type a number")
    cells("B4").Value = 3
    assert cells("A5").String.startswith("A test fails")
    assert "Fixed" in office.press(document, "Fix links")
    outcomes = [each for (each,) in cells("D8:D20").getDataArray()]
    assert sorted(outcomes) == ["Not in Calc"] * 2 + ["Passes"] * 11
    assert cells("A5").String.startswith("Every test passes")


def test_an_edit_reaches_the_result_and_the_chart(office, tmp_path):
    sheet = examples(office, tmp_path, "--host", "libreoffice").Sheets.getByName("Salary")
    sheet.getCellRangeByName("B7").Value = 300
    x, y = np.array(sheet.getCellRangeByName("A7:B16").getDataArray()).T
    line = np.polyfit(x, y, 1)
    cells = [cell for row in sheet.getCellRangeByName("D1:E60").getDataArray() for cell in row]
    assert cells[cells.index("Intercept") + 1 :][:2] == pytest.approx(line)
    diagram = sheet.Charts[0].EmbeddedObject.FirstDiagram
    curve = diagram.CoordinateSystems[0].ChartTypes[0].DataSeries[1].DataSequences
    curve = {each.Values.Role: each.Values for each in curve}
    expected = pytest.approx(np.polyval(line, curve["values-x"].NumericalData))
    assert eventually(lambda: list(curve["values-y"].NumericalData) == expected)
    assert chart_points(sheet.Charts[0])["values-y"][0] == 300


def test_the_edition_of_values_shows_no_unknown_name(office, tmp_path):
    document = examples(office, tmp_path, "--values")
    document.calculateAll()
    errors = (cell for sheet in document.Sheets for cell in sheet.queryFormulaCells(4).Cells)
    assert {cell.String for cell in errors} == {"#N/A"}


def test_every_function_is_in_the_wizard_with_its_help(office):
    described = office.create("com.sun.star.sheet.FunctionDescriptions")
    for name, function in FUNCTIONS.items():
        found = {each.Name: each.Value for each in described.getByName(name)}
        assert found["Description"] == function.summary
        assert [(each.Name, each.Description) for each in found["Arguments"]] == [
            (each.name, each.help) for each in function.arguments
        ]


def test_an_empty_cell_of_a_plates_layout_is_no_standard(document):
    sheet = document.Sheets[0]
    rows = [[0.1, 9, "blank", None], [1.1, 1.6, 1, "S1"], [2.1, "OVRFLW", 2, None]]
    fill(sheet, rows, top=20)
    found = enter(sheet, "H1:K2", '=REG_PLATE(A21:B23;C21:D23;;"model=linear")')
    assert found[1] == ("S1", 1, 1.6, pytest.approx(1.5))


def test_errors_are_real(document):
    sheet = document.Sheets[0]
    assert enter(sheet, "H1", "=ISNA(INDEX(REG_LINEST(B1:B13;C1:D13;1;1);3;3))") == ((1,),)
    assert enter(sheet, "H2", "=ERROR.TYPE(INDEX(REG_LINEST(B1:B13;A1:A9);1;1))") == ((4,),)
    assert enter(sheet, "H3", '=ERROR.TYPE(INDEX(REG_LINEST(B1:B13;A1:A13;1;1;"no=1");1;1))') == (
        (3,),
    )


def test_a_blank_in_a_range_a_whole_column_and_a_mended_error_are_skipped(document):
    sheet, line = document.Sheets[0], pytest.approx([SLOPE, INTERCEPT])
    assert enter(sheet, "H1:I1", "=REG_LINEST(B:B;A:A)")[0] == line
    fill(sheet, [[None, 9], ["=1/0", 9]], top=13)
    assert enter(sheet, "H2:I2", "=REG_LINEST(B1:B14;A1:A14)")[0] == line
    assert enter(sheet, "H3:I3", "=REG_LINEST(B1:B15;A1:A15)") == ((None, None),)
    assert enter(sheet, "H4:I4", '=REG_LINEST(B1:B15;IF(ISNUMBER(A1:A15);A1:A15;""))')[0] == line


def test_one_blank_cell_is_not_taken_for_0(office, document, tmp_path):
    sheet = document.Sheets[0]
    document.Sheets.insertNewByName("Bob's", 1)
    corner = sheet.getCellRangeByName("A1").CellAddress
    document.NamedRanges.addNewByName("gap", "$Sheet1.$G$1", corner, 0)
    fill(sheet, [[None], [0]], left=6)
    blank, zero = "#N/A", pytest.approx(INTERCEPT)
    cases = {
        "G1": blank,
        "G2": zero,
        "0": zero,
        "G1+0": zero,
        "($G$1)": blank,
        "G1:G1": blank,
        "gap": blank,
        "$'Bob''s'.G2": blank,
        "INDEX(G1:G2;1)": "#VALUE!",
        "IF(1;G1;G2)": "#VALUE!",
        "IF(1;G2;5)": zero,
    }
    fill(sheet, [[f"=REG_PREDICT(B2:B13;A2:A13;{new})"] for new in cases], left=7)

    def shown(document):
        cells = (document.Sheets[0].getCellByPosition(7, at) for at in range(len(cases)))
        return [cell.String if cell.getError() else cell.Value for cell in cells]

    assert shown(document) == list(cases.values())
    document.calculateAll()
    assert shown(document) == list(cases.values())
    for name in ("again.ods", "again.xlsx"):
        again = office.open(office.save(document, tmp_path / name))
        assert shown(again) == list(cases.values())
    assert "such as E2:E2" in office.press(document, "Explain", on="H9")
    fill(sheet, [[0], [None]], left=6)
    assert shown(document)[:2] == [zero, blank]
    document.IsIterationEnabled = True
    document.calculateAll()
    assert shown(document)[:2] == ["#VALUE!", "#VALUE!"]


def test_blanks_and_zeros_are_told_apart_in_formulas_that_depend_on_each_other(document):
    sheet, call = document.Sheets[0], "=REG_PREDICT(B2:B13;A2:A13;G{})".format
    rows = [["=H2*0", call(1)], ["=H3*0", call(2)], [0, call(3)], [None, f"{call(4)}+H1"]]
    fill(sheet, [*rows, [None, call(5)], [2, call(6)]], left=6)
    for y in (2.0, 9.0):
        sheet.getCellRangeByName("B2").Value = y
        slope, intercept = np.polyfit(range(1, 13), [y, *(row[1] for row in TABLE[2:])], 1)
        for _ in range(2):
            cells = (sheet.getCellByPosition(7, row) for row in range(6))
            shown = [cell.String if cell.getError() else cell.Value for cell in cells]
            assert shown == pytest.approx([*[intercept] * 3, "#N/A", "#N/A", intercept + 2 * slope])
            document.calculateAll()


def test_a_blank_is_found_in_a_row_that_a_filter_hides(document):
    sheet = document.Sheets[0]
    fill(sheet, [["=REG_PREDICT(B2:B13;A2:A13;C4)"]], top=3, left=5)
    row = sheet.Rows[3]
    row.IsVisible, row.IsFiltered = False, True
    document.calculateAll()
    assert sheet.getCellRangeByName("F4").String == "#N/A"


def test_a_blank_in_a_named_expression_is_refused_and_a_cells_own_zero_is_not(document):
    sheet = document.Sheets[0]
    call = "REG_PREDICT($Sheet1.$B$2:$B$13;$Sheet1.$A$2:$A$13;{})".format
    corner = sheet.getCellRangeByName("A1").CellAddress
    document.NamedRanges.addNewByName("forecast", call("$Sheet1.$G$1"), corner, 0)
    fill(sheet, [["=forecast", f"={call(0)}"]], left=7)
    assert sheet.getCellRangeByName("H1").String == "#VALUE!"
    assert sheet.getCellRangeByName("I1").Value == pytest.approx(INTERCEPT)


def test_calc_calls_a_function_for_a_macro_with_no_document(office):
    call = office.create("com.sun.star.sheet.FunctionAccess").callFunction
    sheet = office.open().Sheets[0]
    fill(sheet, [[3, 1], [5, 2], [7, 3]])
    y, x = map(sheet.getCellRangeByName, ("A1:A3", "B1:B3"))
    assert call("REG_PREDICT", (y, x, 0.0)) == ((pytest.approx(1),),)


def test_a_wide_union_becomes_an_array_that_keeps_its_blanks(document):
    table = np.random.default_rng(0).normal(size=(60, 41))
    sheet, rows = document.Sheets[0], table.tolist()
    rows[7][30] = None
    fill(sheet, rows)
    formula = stored_formula("=REG_LINEST($C$1:$C$60,($A$1:$B$60,$D$1:$AO$60))", "libreoffice")
    table = np.delete(table, 7, axis=0)
    x = np.column_stack([np.ones(59), np.delete(table, 2, axis=1)])
    expected = np.linalg.lstsq(x, table[:, 2])[0][::-1]
    assert enter(sheet, "A70:AO70", in_calc(formula))[0] == pytest.approx(expected)


def test_a_killed_worker_is_replaced_at_the_next_call(office, document):
    sheet, line = document.Sheets[0], pytest.approx([SLOPE, INTERCEPT])
    assert enter(sheet, "H1:I1", "=REG_LINEST(B1:B13;A1:A13)")[0] == line
    (first,) = office.workers()
    os.kill(first, signal.SIGKILL)
    assert enter(sheet, "H2:I2", "=REG_LINEST(B1:B13;A1:A13)")[0] == line
    (second,) = office.workers()
    assert second != first
    # The call may have reached the worker as it died, which is logged.
    office.log.write_text("")


def test_a_live_report_for_calc_recalculates_to_its_saved_values(office, tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "report.xlsx"
    data.write_text("\n".join(",".join(str(cell or 0) for cell in row) for row in TABLE))
    done = office.xlreg("fit", data, "--y", "y", "--out", out, "--live", "--host", "libreoffice")
    assert done.returncode == 0, done.stderr
    document = office.open(out)
    document.Sheets.getByName("Data").getCellRangeByName("A2").Value = -3
    saved = office.save(document, tmp_path / "saved.xlsx")
    assert [(e.place, e.detail) for e in check(saved).results if e.status != "match"] == []
    old, new = (openpyxl.load_workbook(p, data_only=True)["Coefficients"] for p in (out, saved))
    assert isinstance(new["B5"].value, float)
    assert new["B5"].value != pytest.approx(old["B5"].value)


@pytest.mark.parametrize("host", ["excel", "office"])
def test_fix_links_mends_the_spellings_of_excel_and_of_older_calc(host, office, tmp_path):
    names = ("REG_LINEST", "ORG.XLREG.FUNCTIONS.REGLINEST")
    stale = [
        Spill(at, 8, f"={name}(B1:B13,A1:A13)", [[0.0, 0.0]]) for at, name in enumerate(names, 1)
    ]
    text = Values(3, 8, [["=reg_linest(B1:B13)"]])
    report = Report((Sheet("S", [Values(1, 1, TABLE), *stale, text]),))
    write_report(report, tmp_path / "a.xlsx", host=host)
    document = office.open(tmp_path / "a.xlsx")
    assert "Fix links" in office.press(document, "Explain", on="H1")
    assert "Fixed" in office.press(document, "Fix links")
    document.calculateAll()
    *lines, (kept, _) = document.Sheets[0].getCellRangeByName("H1:I3").getDataArray()
    assert (lines, kept) == ([pytest.approx([SLOPE, INTERCEPT])] * 2, text.rows[0][0])
    assert "No formula" in office.press(document, "Fix links")
    assert {e.status for e in check(office.save(document, tmp_path / "b.xlsx")).results} == {
        "match"
    }
