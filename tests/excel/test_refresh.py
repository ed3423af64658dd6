"""Refresh, Copy as values and lists of predictions, from the click, in the simulated Excel."""

import statistics
from dataclasses import replace

import pytest

from xlreg.app.request import FileTable, Request, SheetRange
from xlreg.app.running import run
from xlreg.buttons.report_sheets import add_report
from xlreg.buttons.selected import HostWorkbook
from xlreg.excel.live import writer
from xlreg.formula.addresses import Box
from xlreg.report.sheets.description import Place
from xlreg.report.sheets.out_of_date import OUT_OF_DATE

HEADER = ["name", "years", "salary"]
STAFF = [["Ann", 1.0, 32.0], ["Bo", 2.0, 35.0], ["Cy", 3.0, 41.0], ["Di", 4.0, 44.0]]
STAFF += [["Ed", 6.0, 48.0], ["Flo", 7.0, 53.0]]
MORE = [["Gus", 9.0, 70.0], ["Hal", 5.0, 40.0]]
UNPAID = [["Ivy", 2.5, None], ["Jo", 6.5, None], ["Kim", 3.5, None]]
REQUEST = Request(SheetRange("Sheet1", (Box.named("A1:C7"),)), "salary", model="linear")


def line(rows):
    return statistics.linear_regression(*list(zip(*rows, strict=True))[1:])


def has_line(user, rows, report="Linear"):
    block = next(row for row in user.rows(f"{report} Coefficients") if row[0] == "Coefficient")
    return block[1:3] == pytest.approx(list(line(rows)))


def first_rows(user):
    sheets = [each for each in user.application.Worksheets if each.Visible][1:]
    return {each.Range("A1").Value2 for each in sheets}


def cell(user, sheet, name):
    return user.application.Worksheets(sheet).Range(name)


def everything(user):
    def filled(name):
        return {at: row for at, row in enumerate(user.rows(name)) if row.count(None) < len(row)}

    return {name: (filled(name), user.formulas(name)) for name in user.sheet_names}


def add(user, request=REQUEST, **how):
    result = run(request, HostWorkbook(user.desktop))
    return add_report(user.desktop, request, result, **{"live": False} | how)


@pytest.fixture
def user(user):
    user.excel.fill("A1", [HEADER, *STAFF])
    return user


@pytest.mark.parametrize("lacks", [(), ("Formula2", "HasSpill")], ids=["365", "2019"])
def test_rows_below_are_noticed_and_refresh_keeps_what_the_user_added(user, lacks):
    user.com.lacks.update(lacks)
    user.press("linear", None, on="A1")
    names, settings = user.sheet_names, user.settings
    user.excel.fill("C2", [[30.0]])
    assert first_rows(user) == {""}
    for heading, line_shown in (("age", OUT_OF_DATE), ("years", "")):
        user.excel.fill("B1", [[heading]])
        assert first_rows(user) == {line_shown}
    cell(user, "Linear", "A2").Value = "My own title"
    note = cell(user, "Linear Coefficients", "B30")
    note.Formula, note.Font.Bold = "=B6*12", True
    cell(user, "Sheet1", "F1").Formula = "='Linear Coefficients'!B6"
    mine = user.application.Worksheets("Linear").ChartObjects().Add(0, 0, 9, 9)
    mine.Name = "Chart 4"

    user.excel.fill("A8", MORE)
    assert first_rows(user) == {OUT_OF_DATE}
    assert user.press("refresh") == "Refreshed the report from A1:C9 of the sheet Sheet1."
    table = [["Ann", 1.0, 30.0], *STAFF[1:], *MORE]
    assert has_line(user, table)
    assert (user.sheet_names, user.settings, first_rows(user)) == (names, settings, {""})
    assert cell(user, "Sheet1", "F1").Value2 == pytest.approx(line(table).slope)
    assert (note.Value2, note.Font.Bold) == (pytest.approx(12 * line(table).slope), True)
    assert cell(user, "Linear", "A2").Value2 == "My own title"
    assert (len(user.charts("Linear")), user.com.charts["Linear"][0]) == (4, mine)


def test_a_failure_while_writing_puts_the_old_report_back(user, monkeypatch):
    add(user, live=True)
    user.excel.fill("A8", MORE)
    user.application.Calculate()
    before, write = everything(user), writer._write_cells

    def failing(driver, target, contents):
        write(driver, target, contents)
        assert target.name != "Linear Residuals" or len(contents) == 1

    monkeypatch.setattr(writer, "_write_cells", failing)
    assert "could not finish" in user.press("refresh")
    user.application.Calculate()
    assert everything(user) == before
    assert cell(user, "Linear", "B3").MergeCells


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('Worksheets(1).Range("C1") = "pay"', 'no column "salary"'),
        ('Worksheets("Linear Data").Range("B9") = 1', "needs B9 of the sheet Linear Data"),
        ('Worksheets("Linear Summary").Protect', "Linear Summary is protected"),
        ('Worksheets("Linear Data").Rows(3).Hidden = True', "Clear its filter"),
        ('Worksheets("Linear Saved").Range("A2") = "{"', "damaged"),
        ('Worksheets(1).Columns("A:C").Delete', "has been deleted"),
    ],
)
def test_where_it_cannot_refresh_it_says_why_and_changes_nothing(user, change, words):
    add(user)
    user.excel.fill("A8", MORE)
    user.excel.run(change)
    before = everything(user)
    assert words in user.press("refresh")
    assert everything(user) == before


def test_a_part_that_the_user_changed_stays_and_the_new_report_goes_beside_it(user):
    add(user)
    user.excel.run('Worksheets("Linear Summary").Rows(20).Insert')
    user.excel.fill("A9", MORE)
    before = everything(user)
    told = user.press("refresh")
    assert "of the sheet Linear Summary. So that report stays" in told
    assert "The cells after that range are not fitted" in told
    assert everything(user).items() >= before.items()
    assert has_line(user, STAFF, "Linear 2")


def test_a_sheet_with_no_saved_request_is_told_what_to_do(user):
    assert all("make the report again" in user.press(each) for each in ("refresh", "values"))


def test_it_follows_a_table_that_moved_and_makes_a_deleted_sheet_again(user):
    user.excel.fill("A8", [["Total", 23.0, 253.0]])
    add(user)
    user.excel.run(
        "Worksheets(1).Rows(8).Insert: Worksheets(1).Columns(1).Insert"
        ": Application.DisplayAlerts = False"
        ': Worksheets("Linear Coefficients").Delete: Worksheets(1).Activate'
    )
    user.excel.fill("B8", MORE[:1])
    assert "from B1:D8 of the sheet Sheet1" in user.press("refresh")
    assert has_line(user, STAFF + MORE[:1])
    assert user.application.ActiveSheet.Name == "Linear"


def test_a_row_that_was_left_out_stays_out_after_a_sort(user):
    add(user, replace(REQUEST, left_out=(3,)), live=True)
    user.excel.fill("A2", STAFF[::-1])
    assert first_rows(user) == {OUT_OF_DATE}
    user.press("refresh")
    assert has_line(user, [STAFF[0], *STAFF[2:]])


def test_rows_with_no_y_are_ranked_beside_their_names_and_a_list_with_notes_is_kept(user):
    user.excel.fill("A8", UNPAID)
    user.press("linear", "salary; ranked; values", on="A1")
    slope, intercept = line(STAFF)
    listed = [row[:3] for row in user.rows("Linear New rows")[1:]]
    ranked = (UNPAID[at] for at in (1, 2, 0))
    assert listed == [[name, x, pytest.approx(slope * x + intercept)] for name, x, _ in ranked]

    cell(user, "Linear New rows", "J2").Value = "Called"
    user.excel.fill("A11", [["Lu", 8.0]])
    before = user.rows("Linear New rows")
    assert "that report stays as it is" in user.press("refresh")
    assert user.rows("Linear New rows") == before
    assert [row[0] for row in user.rows("Linear 2 New rows")] == ["name", "Lu", "Jo", "Kim", "Ivy"]


def test_loaded_rows_are_kept_as_shown_and_their_file_is_never_opened_again(user, tmp_path):
    (path := tmp_path / "new.csv").write_text("who,years,salary,secret\nMo,2,33,s1\nNat,5,46,s2\n")
    add(user, replace(REQUEST, new_rows=FileTable(path), test_rows=FileTable(path)), ranked=True)
    path.unlink()
    assert "s1" not in str(everything(user))
    user.excel.fill("A8", MORE)
    assert "score on a second file is left off" in user.press("refresh")
    slope, intercept = line(STAFF + MORE)
    first = user.rows("Linear New rows")[1][:3]
    assert first == ["Nat", 5, pytest.approx(5 * slope + intercept)]


def test_a_copy_of_values_has_charts_and_nothing_of_the_add_in_or_the_names(user):
    add(user, live=True)
    user.excel.fill("A8", MORE)
    assert "needs no add-in" in user.press("values")
    user.desktop.book = user.desktop.app.books.active
    assert "Linear" not in user.sheet_names
    assert user.desktop.read(Place("Coefficients", Box.named("B5:C5"))) == [
        pytest.approx(list(line(STAFF + MORE)))
    ]
    assert len(user.charts("Report")) == 3
    copied = str([everything(user)[name] for name in ("Report", "Summary", "Data", "Chart data")])
    assert not any(each in copied for each in ("REG_", "Sheet1", "Ann"))


@pytest.mark.parametrize("is_pasted", [False, True])
def test_predictions_beside_the_table_are_no_x(user, is_pasted):
    if is_pasted:
        rows = [[y + at % 2, y - at, y + at * at] for at, (_, _, y) in enumerate(STAFF)]
        user.excel.fill("D1", [["Predicted salary", "Low 95%", "High 95%"], *rows])
    else:
        user.excel.fill("D1", [["guess", "least", "most"]])
        user.enter("D2", '=REG_PREDICT(C2:C7,B2:B7,B2:B7,"interval=prediction")')
    user.press("linear", "salary; values", on="A1")
    assert user.com.questions[0][1] == "salary"
    assert has_line(user, STAFF)
    assert str(user.rows("Linear")).count("own predictions") == 3


def test_a_copy_of_one_of_its_charts_outlasts_every_refresh(user):
    add(user)
    drawn = len(user.charts("Linear"))
    copy = user.application.Worksheets("Linear").ChartObjects().Add(0, 0, 9, 9)
    copy.Name = user.com.charts["Linear"][0].Name
    for _ in range(2):
        assert "Refreshed" in user.press("refresh")
        assert (len(user.charts("Linear")), user.com.charts["Linear"][0]) == (drawn + 1, copy)


def test_areas_of_a_table_along_rows_may_be_selected_in_any_order(user):
    user.excel.fill("A11", [list(each) for each in zip(HEADER, *STAFF, strict=True)][1:])
    user.press("linear", "salary; values", on="E11:G12,A11:C12")
    fitted = [*STAFF[:2], *STAFF[3:]]
    assert has_line(user, fitted)
    assert "Refreshed" in user.press("refresh")
    assert has_line(user, fitted)


def test_a_chart_that_is_copied_to_another_sheet_of_the_report_stays(user):
    add(user)
    copy = user.application.Worksheets("Linear Coefficients").ChartObjects().Add(0, 0, 9, 9)
    copy.Name = user.com.charts["Linear"][0].Name
    assert "Refreshed" in user.press("refresh")
    assert copy in user.com.charts["Linear Coefficients"]
