"""Hidden columns and filtered rows under the menu, in a running Calc."""

import numpy as np
import pytest

from tests.calc.cells import TABLE, fill


def cells_of(sheet):
    cursor = sheet.createCursor()
    cursor.gotoEndOfUsedArea(True)
    return [cell for row in cursor.getDataArray() for cell in row if cell != ""]


def assert_is_the_line_of_y_on_a(cells):
    a, y = np.array([row[:2] for row in TABLE[1:]], dtype=float).T
    assert all(pytest.approx(each) in cells for each in np.polyfit(a, y, 1))


def test_a_hidden_column_is_not_offered_or_fitted(office):
    document = office.open()
    debts = ["Secret debt", *(987654 + at**3 % 11 for at in range(12))]
    fill(document.Sheets[0], [[*row[:2], debt] for row, debt in zip(TABLE, debts, strict=True)])
    document.Sheets[0].Columns[2].IsVisible = False
    told = office.press(document, "Linear", None, on="A2")
    cells = cells_of(document.Sheets[1])
    assert_is_the_line_of_y_on_a(cells)
    assert "y by a" in cells
    assert "Secret" not in f"{told}{cells}"
    assert "column C" in str(cells)


def test_a_selection_over_filtered_rows_is_fitted_whole(office, document):
    from com.sun.star.sheet import TableFilterField
    from com.sun.star.sheet.FilterOperator import EQUAL

    table = document.Sheets[0].getCellRangeByName("A1:E13")
    rule = table.createFilterDescriptor(True)
    rule.ContainsHeader = True
    rule.setFilterFields(
        (TableFilterField(Field=3, Operator=EQUAL, IsNumeric=True, NumericValue=1),)
    )
    table.filter(rule)
    office.press(document, "Linear", "y", on="A1:B13")
    cells = cells_of(document.Sheets[1])
    assert_is_the_line_of_y_on_a(cells)
    assert "6 hidden" in str(cells)


def test_hiding_a_column_that_was_selected_by_itself_hides_no_rows(office, document):
    sheet = document.Sheets[0]
    areas = document.createInstance("com.sun.star.sheet.SheetCellRanges")
    areas.addRangeAddresses([sheet[each].RangeAddress for each in ("A1:B13", "D1:D13")], False)
    document.CurrentController.select(areas)
    office.press(document, "Linear", "y")
    sheet.Columns[3].IsVisible = False
    assert "Refreshed" in office.press(document, "Refresh")
    said = str(cells_of(document.Sheets[1]))
    assert "Left out column D" in said
    assert "hidden or filtered row" not in said
