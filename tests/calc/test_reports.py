"""A button's report in a running Calc: its sheets, its printing, Refresh and Copy as values."""

import subprocess

import numpy as np
import pytest

from tests.calc.cells import chart_points, eventually, fill
from xlreg.report.sheets.out_of_date import OUT_OF_DATE

NOISE = np.random.default_rng(1).normal(size=30).round(1).tolist()
SALES = [
    [f"shop {at}", at % 7 + 1, region, 3 * (at % 7) + 5 * len(region) + NOISE[at]]
    for at, region in enumerate(["east", "north"] * 8 + ["central"] * 6)
]
HEADER = ["shop", "spend", "region", "sales"]


def rows(sheet):
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(True)
    return cursor.getDataArray()


def first_rows(document):
    return {each["A1"].String for each in list(document.Sheets)[1:] if each.IsVisible}


def slope(table):
    regions = [[row[2] == each for each in {row[2] for row in table}] for row in table]
    x = np.column_stack([[row[1] for row in table], regions])
    return pytest.approx(np.linalg.lstsq(x, [row[3] for row in table])[0][0])


def slope_shown(document):
    block = rows(document.Sheets["Linear Coefficients"])
    headings = next(row for row in block if "spend" in row)
    return block[block.index(headings) + 1][headings.index("spend")]


def printed(office, document, path):
    """The text of each page."""
    pdf = office.save(document, path)
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True)
    return text.stdout.split("\f")[:-1]


@pytest.fixture
def report(office):
    document = office.open()
    fill(document.Sheets[0], [HEADER, *SALES[:16]])
    office.press(document, "Linear", "sales", on="A1")
    return document


def test_refresh_takes_in_rows_and_a_group_and_keeps_what_the_user_added(office, report, tmp_path):
    sheets = report.Sheets
    front, summary = sheets["Linear"], sheets["Linear Summary"]
    assert (report.CurrentController.ActiveSheet.Name, first_rows(report)) == ("Linear", {""})
    fill(summary, [["mine", "=$Linear.A2"]], top=60)
    summary["A61"].CharWeight = 150
    summary.Annotations.insertNew(summary["A2"].CellAddress, "my comment")
    sheets[0]["H1"].Formula = "=$'Linear Calculator'.B5"
    sheets["Linear Calculator"]["B10"].Value = 4
    sheets[0].Name, summary.Name = "Bob's data", "Figures 1.0"
    names = sheets.ElementNames

    fill(sheets[0], SALES[16:], top=17)
    assert first_rows(report) == {OUT_OF_DATE}
    assert "Refreshed the report from A1:D23" in office.press(report, "Refresh")
    assert (sheets.ElementNames, first_rows(report)) == (names, {""})
    assert slope_shown(report) == slope(SALES)
    assert summary["A61:B61"].getDataArray() == (("mine", "sales by spend and region"),)
    assert (summary["A61"].CharWeight, summary["A2"].Annotation.String) == (150, "my comment")
    calculator = sheets["Linear Calculator"]
    assert calculator["B10"].Value == 4
    assert sheets[0]["H1"].Value == pytest.approx(calculator["B6"].Value)
    assert calculator["B11"].Validation.Formula1.endswith("$A$16")

    sales = [row[3] for row in SALES]
    for each in (report, office.open(office.save(report, tmp_path / "saved.ods"))):
        charts = each.Sheets["Linear"].Charts
        assert charts.Count == 3
        assert pytest.approx(sales) in [chart_points(chart)["values-y"] for chart in charts]
    sheets[0]["D2"].Value = sales[0] = 21
    edited = pytest.approx(sales)
    assert eventually(lambda: edited in [chart_points(each)["values-y"] for each in front.Charts])
    pages = printed(office, report, tmp_path / "report.pdf")
    (first,) = (page for page in pages if "Linear, page" in page)
    assert "sales by spend and region" in first
    assert "each row's prediction" in " ".join(first.split())
    assert all(f"{name}, page" in "".join(pages) for name in names[1:7])


def test_a_report_saved_as_xlsx_still_refreshes_and_gives_a_copy_of_values(
    office, report, tmp_path
):
    document = office.open(office.save(report, tmp_path / "saved.xlsx"))
    report.close(True)
    table = document.Sheets[0]
    table["C3"].String = "south"
    assert first_rows(document) == {OUT_OF_DATE}
    table["C3"].String = "north"
    assert first_rows(document) == {""}
    table.Rows.insertByIndex(4, 1)
    fill(table, SALES[16:17], top=4)
    assert first_rows(document) == {OUT_OF_DATE}
    assert "Refreshed" in office.press(document, "Refresh")
    assert (slope_shown(document), first_rows(document)) == (slope(SALES[:17]), {""})
    assert document.Sheets["Linear"].Charts.Count == 3

    assert "needs no add-in" in office.press(document, "Copy as values")
    (copy,) = (each for each in office.desktop.Components if each != document)
    formulas = [cell.Formula for each in copy.Sheets for cell in each.queryContentCells(16).Cells]
    assert formulas and not any("REG" in each.upper() for each in formulas)
    drawn = [chart_points(chart)["values-y"] for chart in copy.Sheets["Report"].Charts]
    assert pytest.approx(sorted(row[3] for row in SALES[:17])) in list(map(sorted, drawn))


def test_notes_that_outgrow_their_cells_are_out_of_date(office, report):
    table = report.Sheets[0]
    table["D2"].Value += 0.01
    assert first_rows(report) == {""}
    table["D3"].Formula = ""
    assert first_rows(report) == {OUT_OF_DATE}
    office.press(report, "Refresh")
    assert "Skipped 1 row" in str(rows(report.Sheets["Linear Notes"]))
    assert rows(report.Sheets["Linear New rows"])[2][0] == "shop 1"


def test_a_failure_half_way_leaves_the_old_report(office, report):
    sheets = report.Sheets
    fill(sheets[0], SALES[16:], top=17)
    # A merge that runs off the sheet stops Calc at the last part, with the others written.
    saved = sheets["Linear Saved"]
    *_, last = (saved[at, 0] for at in range(20) if "], [], [" in saved[at, 0].String)
    last.String = "], [[1, 1, 9999999, 1]], [".join(last.String.rsplit("], [], [", 1))
    before = [(each.Name, rows(each), each.Charts.Count) for each in sheets]
    assert "could not finish" in office.press(report, "Refresh")
    assert [(each.Name, rows(each), each.Charts.Count) for each in sheets] == before
    assert "write_sheets" in office.log.read_text()
    office.log.write_text("")


def test_a_column_of_predictions_is_left_out(office):
    document = office.open()
    sheet = document.Sheets[0]
    fill(sheet, [[*HEADER, "guess"], *([*row, None] for row in SALES)])
    sheet["E2:E23"].setArrayFormula("=REG_PREDICT(D2:D23;B2:B23)")
    office.press(document, "Linear", "sales; values", on="A1")
    assert slope_shown(document) == slope(SALES)
    assert "own predictions" in str(rows(document.Sheets["Linear"]))


def test_a_copy_of_one_of_its_charts_outlasts_every_refresh(office, report):
    sheet, view = report.Sheets["Linear"], report.CurrentController
    view.select(sheet.DrawPage[0])
    copied = view.getTransferable()
    view.select(sheet["T70"])
    view.insertTransferable(copied)
    *_, copy = sheet.DrawPage
    for _ in range(2):
        assert "Refreshed" in office.press(report, "Refresh", on="A1")
        assert (sheet.DrawPage.Count, sheet.DrawPage[0]) == (4, copy)


def test_of_several_selected_sheets_the_one_in_view_is_fitted(office):
    document = office.open()
    document.Sheets.insertNewByName("This year", 1)
    fill(document.Sheets[0], [HEADER, *SALES[:11]])
    fill(document.Sheets[1], [HEADER, *SALES[11:]])
    view = document.CurrentController
    view.setActiveSheet(document.Sheets[1])
    view.select(document.Sheets[1]["A1:D12"])
    dispatch = office.create("com.sun.star.frame.DispatchHelper").executeDispatch
    dispatch(view.Frame, ".uno:TableSelectAll", "", 0, ())
    office.press(document, "Linear", "sales")
    assert slope_shown(document) == slope(SALES[11:])
