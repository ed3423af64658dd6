"""The pane and the ribbon's buttons, through Microsoft's Excel.run, on a stand-in workbook."""

import datetime as dt

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from tests.analysing import FIRST, HEADINGS, LATER, add, settled, slopes, written_slopes
from tests.plates import bordered, elisa
from tests.web.office_host import OfficeHost
from tests.web.pane_workbook import PaneWorkbook
from xlreg.formula.addresses import Box
from xlreg.formula.cells import CellError

DATA = "Bo's data"
PRESS = """(id) => new Promise((completed) =>
    Office.actions._association.mappings[id.toUpperCase()]({completed}))"""
MARK = "async (edit) => (await import('./main.js')).actions.send('mark', ...edit)"


@pytest.fixture(scope="module")
def running(browser, site):
    with OfficeHost(browser, site, PaneWorkbook()) as excel:
        yield excel


@pytest.fixture
def excel(running):
    running.workbook = PaneWorkbook()
    running.workbook.Worksheets.Add(DATA)
    running.workbook.select(DATA, "B3")
    yield running
    assert running.faults == []


def press(excel, button, meanwhile=None):
    """Returns what the pane says of it."""
    excel.page.evaluate(PRESS, button)
    if meanwhile:
        meanwhile()
    return excel.page.locator("#notice p").inner_text()


def analyse(excel, rows, size):
    excel.workbook[DATA].fill("A1", rows)
    excel.page.evaluate(PRESS, "analyse")
    expect(excel.page.locator("#file")).to_contain_text(size, timeout=60_000)
    settled(excel.page)


def add_report(excel, kind):
    excel.page.get_by_role("tab", name="Save").click()
    settled(excel.page)
    excel.page.get_by_role("radio", name=kind).check()
    return add(excel.page)


def shops(rows):
    return [[price, region, sales] for price, _, region, sales in rows]


def contents(book):
    return {
        each.Name: (dict(each.constants), dict(each.formulas)) for each in book.Worksheets.items
    }


def test_a_live_report_is_added_and_refreshed_around_the_users_cells(excel, axe):
    book = excel.workbook
    book.Worksheets.Add("Report").fill("A1", [["Mine"]])
    analyse(excel, shops([HEADINGS, *FIRST]), "A1:C15 · 14 rows")
    width = excel.page.evaluate("document.documentElement.scrollWidth")
    assert (width, axe(excel.page)) == (320, [])
    before = contents(book)
    told = add_report(excel, "Live formulas")
    assert 'starts on the sheet "Linear"' in told and "do not show their intervals" in told
    assert "but not" not in told
    assert before.items() <= contents(book).items()
    assert written_slopes(book["Linear Coefficients"].rows(), 2) == pytest.approx(slopes(FIRST))
    assert book["Linear Saved"].Visibility == "Hidden"
    assert book.selected[0].sheet.Name == "Linear"
    charts = book["Linear"].Charts.items
    assert charts and "interval" not in str(charts[0].Axes.ValueAxis.Title.Text)
    for chart in charts:
        assert all(each.x.box.shape == each.y.box.shape for each in chart.Series.items)
        assert ["Double"] in chart.Series.items[0].y.ValueTypes

    book[DATA].fill("A16", shops(LATER))
    book["Linear"].fill("Z3", [["=my note"]])
    book["Linear"].Charts.Add("Pie", book[DATA].GetRange("A2:A4"), "Columns").Name = "Mine"
    copy = book["Linear"].Charts.Add("Pie", book[DATA].GetRange("A2:A4"), "Columns")
    copy.Name = charts[0].Name
    book.Calculate()
    before, count = contents(book), len(charts)
    book.refusals.append("Write Linear Coefficients")
    assert "the workbook is as it was" in press(excel, "refresh")
    assert contents(book) == before
    book.Calculate()
    assert "Refreshed the report from A1:C19" in press(excel, "refresh")
    expected = pytest.approx(slopes(FIRST + LATER))
    assert written_slopes(book["Linear Coefficients"].rows(), 3) == expected
    assert book["Linear"].constants[3, 26] == "=my note"
    assert (charts[0].Name, len(charts), book.names) == ("Mine", count, list(before))
    assert "Refreshed" in press(excel, "refresh")
    assert (charts[1], len(charts)) == (copy, count)


def test_blanks_text_and_dates_from_1904_keep_their_meaning(excel):
    book, sheet = excel.workbook, excel.workbook[DATA]
    book.counts_from_1904 = True
    days = [dt.date(2024, 1, 1) + dt.timedelta(at) for at in range(12)]
    y = [2.0, 4.5, None, 0.0, 9.0, 12.5, CellError("#N/A"), 15.0, 19.0, 20.5, 21.0, 24.5]
    serials = [float((day - dt.date(1904, 1, 1)).days) for day in days]
    sheet.formats = {(row, 1): "d mmm yy" for row in range(2, 14)}
    sheet.hidden_rows, sheet.hidden_columns = {3}, {3}
    rows = [["day", "=1+1", "secret"], *zip(serials, y, np.cos(serials).tolist(), strict=True)]
    analyse(excel, rows, "A1:C13")
    excel.page.locator(".fold").click()
    excel.page.get_by_label("Model", exact=True).select_option("linear")
    settled(excel.page)

    book.refusals += ["Add Linear Saved", "SetXAxisValues"]
    assert "would not add a sheet" in add_report(excel, "Values")
    assert book.names == [DATA]
    assert "has all its numbers, but not all its charts" in add(excel.page)
    kept = [(at, each) for at, each in enumerate(y) if type(each) is float]
    slope = np.polyfit(*np.array(kept).T, 1)[0]
    assert written_slopes(book["Linear Coefficients"].rows(), 1) == [pytest.approx(slope)]
    assert book["Linear"].Charts.items[0].Name == "xlreg chart (2)"
    sheets = [each for each in book.Worksheets.items[1:] if each.Name != "Linear Saved"]
    cells = [cell for each in sheets for cell in each.constants.values()]
    assert "=1+1" in cells and not any("=1+1" in each.formulas.values() for each in sheets)
    text = " ".join(cell for cell in cells if isinstance(cell, str))
    assert "2024-01-12" in text and "2020-" not in text and "secret" not in text
    assert "hidden" in text

    # A cell that is typed after Refresh has read the sheet, and before it writes.
    reads, used = [], book["Linear"].GetUsedRange

    def typed_meanwhile(values_only):
        if len(reads) == 1:
            book["Linear"].fill("A1", [["Mine"]])
        reads.append(used(values_only))
        return reads[-1]

    book["Linear"].GetUsedRange = typed_meanwhile
    assert "changed while xlreg worked" in press(excel, "refresh")
    assert book["Linear"].constants[1, 1] == "Mine"
    book["Linear"].Protection.Protected = True
    assert "The sheet Linear is protected" in press(excel, "refresh")


def test_means_have_their_names_and_the_ends_of_their_intervals(excel):
    gains = {"=A1": [3.0, 4.5, 5.0, 3.5], "Oats": [8.0, 7.0, 9.5, 8.5]}
    analyse(excel, [["feed", "gain"], *([at, y] for at in gains for y in gains[at])], "A1:B9")
    assert add_report(excel, "Live formulas").endswith('starts on the sheet "Linear".')
    series = {each.Name: each for each in excel.workbook["Linear"].Charts.items[0].Series.items}
    assert series["\u2060=A1"].DataLabels.ShowSeriesName is True
    y = np.array(list(gains.values()))
    half = stats.t.ppf(0.975, 6) * np.sqrt(y.var(axis=1, ddof=1).mean() / 4)
    for name, ends in (("Mean, low", y.mean(1) - half), ("Mean, high", y.mean(1) + half)):
        assert series[name].MarkerStyle == "Dash"
        assert np.ravel(series[name].y.Values) == pytest.approx(ends)


def test_a_plate_is_added_beside_a_sheet_of_its_name(excel):
    book, pairs = excel.workbook, {"replicates": "1x2", "order": "down"}
    book.Worksheets.Add("assay plate")
    analyse(excel, bordered(elisa(2, [100.0])[0]), "96 wells")
    for edit in (
        ["standards", [0, 0, 6, 1], pairs | {"amounts": "1000", "divisor": "2.5"}],
        ["samples", [0, 2, 0, 3], pairs | {"names": "=1+1"}],
    ):
        excel.page.evaluate(MARK, edit)
        settled(excel.page)
    excel.page.get_by_role("button", name="Add to workbook…").click()
    assert 'starts on the sheet "Assay 2"' in add(excel.page)
    [sample] = [row for row in book["Assay 2"].rows() if row[0] == "=1+1"]
    assert sample[4] < 100 < sample[5]
    assert book["Assay 2"].Charts.items and not any(each.formulas for each in book.Worksheets.items)


@pytest.mark.parametrize(
    ("x", "cell", "words"),
    [("A1:A4", "E1", "REG_LINEST works."), ("A1:A3", "D1", "REG_LINEST gives #VALUE!.")],
)
def test_explain_hears_the_call_of_the_cell_that_spills_here(x, cell, words, excel):
    book, sheet = excel.workbook, excel.workbook[DATA]
    sheet.fill("A1", [[1.0, 2.0], [2.0, 4.5], [3.0, 5.5], [4.0, 8.0]])
    sheet.formulas[1, 4] = f"=REG_LINEST(B1:B4,{x})"
    book.Calculate()
    book.select(DATA, cell)

    def calculate():
        excel.wait_until(lambda: book.recalculated == ["'Bo''s data'!D1"])
        ranges = sheet.GetRange("B1:B4"), sheet.GetRange(x)
        arguments, addresses = [each.Values for each in ranges], [each.Address for each in ranges]
        excel.start("REG_LINEST", arguments, f"{DATA}!D1", addresses)
        excel.start("REG_LOGIT", arguments, f"{DATA}!D9", addresses)

    assert press(excel, "explain", calculate).startswith(words)


def test_fix_links_enters_every_spelling_and_names_what_it_could_not(excel):
    book, sheet, call = excel.workbook, excel.workbook[DATA], "REG_LINEST($A$1:$A$4)"
    assert "No formula" in press(excel, "links")
    prefixes = ["", "_xldudf_", r"'C:\Ann\xlreg.xlam'!"]
    sheet.formulas = {(row, 3): f"={each}{call}" for row, each in enumerate(prefixes, 1)}
    # Calc saves an array of a fixed size. The two cells below it are alike, and no array.
    sheet.formulas |= {(5, at): "=ORG.XLREG.FUNCTIONS.REGLINEST($A$1:$A$4)" for at in (3, 4)}
    sheet.arrays.append(Box.named("C5:D5"))
    sheet.formulas |= {(1200, at): f"=SUM(_xldudf_{call})" for at in (3, 4)}
    sheet.fill("A9", [[f"=_xldudf_{call}"]])
    told = press(excel, "links")
    assert "Fixed 6 links" in told and f"{DATA}!C5 will now spill" in told
    assert sheet.formulas == {(row, 3): f"={call}" for row in (1, 2, 3, 5)} | {
        (1200, at): f"=SUM({call})" for at in (3, 4)
    }
    assert sheet.constants == {(9, 1): f"=_xldudf_{call}"}

    book.Worksheets.Add("Locked").formulas[2, 2] = f"={call}"
    book["Locked"].Protection.Protected = True
    assert "would not enter Locked!B2 again" in press(excel, "links")


def test_fix_links_writes_nothing_if_a_row_is_inserted_meanwhile(excel):
    sheet = excel.workbook[DATA]
    sheet.formulas[1, 1], ranges = "=REG_LINEST(B1:B4)", []

    def inserting(address):
        if len(ranges) == 1:
            sheet.formulas[2, 1] = sheet.formulas.pop((1, 1))
            sheet.fill("A1", [["Mine"]])
        ranges.append(type(sheet).GetRange(sheet, address))
        return ranges[-1]

    sheet.GetRange = inserting
    assert "changed while xlreg worked" in press(excel, "links")
    assert sheet.constants == {(1, 1): "Mine"}


def test_a_selection_that_is_no_table_or_too_large_is_refused(excel):
    book = excel.workbook
    assert "Select a table" in press(excel, "analyse")
    assert "Select a cell with a REG_ formula" in press(excel, "explain")
    assert "Go to a sheet of the report first" in press(excel, "refresh")
    book[DATA].constants |= {(1, 1): 1.0, (500_001, 2): 1.0}
    book.select(DATA, "A1:B500001")
    assert "limit of 1,000,000 cells" in press(excel, "analyse")
