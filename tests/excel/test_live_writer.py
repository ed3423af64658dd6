"""A described sheet, written into a running Excel."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xlreg import CellError
from xlreg.buttons.host import HostError
from xlreg.buttons.open_sheets import without_overlaps
from xlreg.document.charts.chart import Axis, Chart, Series
from xlreg.excel.live.writer import write_sheets
from xlreg.formula.addresses import Box
from xlreg.report.sheets.description import (
    Dropdown,
    Format,
    Formulas,
    Frame,
    Highlight,
    Place,
    Sheet,
    Spill,
    Style,
    Values,
)

NUMBERS = Values(1, 1, [[0.1 + 0.2], [2.0], [3.0]])
MANUAL = -4135


def write(user, *contents, **parts):
    remarks = write_sheets(user.desktop, [Sheet("New", list(contents), **parts)])
    return user.application.Worksheets("New"), remarks


def a_frame():
    column = Place("New", Box.named("A1:A3"))
    series = Series("Data", column, column, "points", "#000000")
    return Frame(Chart("Title", Axis("x"), Axis("y", "0%", 0, 1), (series,)), 5, 1, 8, 400, 320)


@pytest.mark.parametrize("last", [1e-300, CellError("#N/A")])
def test_text_stays_text_and_numbers_keep_every_digit(user, last):
    rows = [["=1+1", "1-2", "007", "'a", "#N/A", "TRUE", "+x", "@x", None, True, 0.1 + 0.2, last]]
    sheet, _ = write(user, Values(1, 1, rows))
    assert (user.rows("New"), sheet.UsedRange.HasFormula) == (rows, False)


@pytest.mark.parametrize("has_spills", [True, False])
@pytest.mark.parametrize("padding", ["", "+0" * 150], ids=["short", "long"])
def test_an_array_formula_fills_its_cells_in_any_excel(user, has_spills, padding):
    user.com.lacks.update(() if has_spills else ["Formula2"])
    sheet, _ = write(user, NUMBERS, Spill(1, 2, f"=$A$2:$A$3*2{padding}", [[0.0], [0.0]]))
    assert sheet.Range("B1:B2").Value2 == ((4,), (6,))
    assert sheet.Range("B2").HasArray is not has_spills


def test_a_later_format_replaces_an_earlier_one_whole(user):
    first = Style("0.00", bold=True, fill="#FF0000", borders=("bottom",))
    formats = [Format(Box.named("A1:A4"), first), Format(Box.named("A3"), Style(align="left"))]
    sheet, _ = write(user, NUMBERS, formats=formats, widths={1: 20})
    looks = [
        (c.NumberFormat, c.Font.Bold, c.Interior.Color, c.HorizontalAlignment, c.ColumnWidth)
        for c in map(sheet.Range, ("A2", "A3"))
    ]
    assert looks == [("0.00", True, 0x0000FF, 1, 20), ("General", False, 0xFFFFFF, -4131, 20)]
    assert sheet.Range("A1").Borders(9).LineStyle == 1
    assert user.application.ActiveWindow.DisplayGridlines is False


@given(st.lists(st.tuples(*[st.integers(1, 5)] * 4), max_size=6))
def test_each_cell_keeps_the_last_of_its_formats_and_no_other(sizes):
    def painted(formats):
        return [
            ((row, column), style)
            for (top, left, bottom, right), style in ((f.box, f.style) for f in formats)
            for row in range(top, bottom + 1)
            for column in range(left, right + 1)
        ]

    formats = [Format(Box.sized(*size), Style(size=at)) for at, size in enumerate(sizes)]
    cells = painted(without_overlaps(formats))
    assert dict(cells) == dict(painted(formats))
    assert len(cells) == len(dict(cells))


def test_rules_keep_their_order_and_are_entered_from_their_own_corner(user):
    highlights = [
        Highlight(Box.named("A2:A3"), "=A2>2", Style(bold=True)),
        Highlight(Box.named("A1:A3"), "=A1<1", Style("0.000")),
    ]
    menu = Dropdown(5, 1, Box.named("A1:A3"))
    sheet, remarks = write(user, NUMBERS, highlights=highlights, dropdowns=[menu])
    bold, rounded = user.com.rules
    assert (bold.Formula1, bold.seen_from, bold.Font.Bold) == ("=A2>2", "$A$2", True)
    assert (rounded.seen_from, rounded.NumberFormat) == ("$A$1", "0.000")
    assert sheet.Range("A5").Validation.Formula1.endswith("$A$1:$A$3")
    assert (remarks, user.formulas("New")) == ([], [])


def test_an_excel_with_decimal_commas_gets_rules_and_formats_in_its_own_terms(user, monkeypatch):
    user.com.translate = lambda text: text.replace(",", ";").replace(".", ",")
    patterns = []
    monkeypatch.setattr(user.desktop, "set_local_format", lambda _, text: patterns.append(text))
    box = Box.named("A1:A3")
    highlights = [
        Highlight(box, "=OR(A1>2.5,A1<0)", Style(bold=True)),
        Highlight(box, "=A1<1", Style("0.000")),
    ]
    write(user, NUMBERS, highlights=highlights, formats=[Format(box, Style("#,##0.0"))])
    assert [rule.Formula1 for rule in user.com.rules] == ["=OR(A1>2,5;A1<0)"]
    assert patterns == ["0,0"]


def test_a_chart_has_its_place_size_and_axes(user):
    write(user, NUMBERS, frames=[a_frame()])
    (frame,) = user.com.charts["New"]
    assert (frame.Left, frame.Top, frame.Width, frame.Height) == (6, 60, 300, 240)
    y = frame.Chart.Axes(2)
    assert (y.MinimumScale, y.MaximumScale, y.TickLabels.NumberFormat) == (0, 1, "0%")


def test_a_chart_that_fails_is_removed_and_the_numbers_stay(user, monkeypatch):
    monkeypatch.setattr(user.desktop, "set_series_ranges", lambda *_: 1 / 0)
    _, remarks = write(user, NUMBERS, frames=[a_frame()] * 2)
    assert remarks == ["The sheet New has all its numbers, but not all its charts."]
    assert (user.rows("New"), user.charts("New")) == (NUMBERS.rows, [])


@pytest.mark.parametrize("calculation", [-4105, MANUAL])
def test_a_cell_that_fails_leaves_no_sheet_and_every_setting_as_it_was(user, calculation):
    user.application.Calculation = calculation
    before = user.settings
    sheets = [Sheet("Good", [NUMBERS]), Sheet("Bad", [Formulas(1, 1, ["=SUM(("], [0.0])])]
    with pytest.raises(Exception, match=r"1004|formula|defined error"):
        write_sheets(user.desktop, sheets)
    assert (user.sheet_names, user.settings) == (["Sheet1"], before)


def test_a_setting_that_excel_refuses_does_not_leave_the_others_changed(user):
    before = user.settings
    user.com.lacks.add("Calculation")
    with pytest.raises(Exception, match="Calculation"):
        write(user, NUMBERS)
    user.com.lacks.clear()
    assert user.settings == before


def test_the_new_sheet_goes_after_the_last_visible_one(user):
    user.excel.run(
        'Worksheets.Add(, Worksheets(1)).Name = "Dec": Worksheets.Add(, Worksheets(2)).Name = "Own"'
        ': Worksheets("Own").Visible = 2: Worksheets(1).Activate'
    )
    write(user, NUMBERS)
    assert user.sheet_names == ["Sheet1", "Dec", "New", "Own"]


def test_a_protected_workbook_is_named_as_the_cause(user):
    user.excel.run("ActiveWorkbook.Protect , True")
    with pytest.raises(HostError, match="Protect Workbook"):
        write(user, NUMBERS)
