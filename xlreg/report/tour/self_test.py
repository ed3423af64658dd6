"""A workbook that shows whether the formulas work in the program that opens it.

Each expected figure is one of the program's own functions, or a fixed code. No test passes until
a number is typed that changes every y, so saved results cannot pass for calculated ones.
"""

import datetime as dt
from statistics import correlation, fmean, linear_regression
from typing import NamedTuple

from xlreg import REG_LINEST
from xlreg.dates import serial
from xlreg.document import colours
from xlreg.document.cells import Cells
from xlreg.formula.cells import NA, Cell, CellError, Grid
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Report, Style
from xlreg.report.sheets.panel import Pages, Panel

SELF_TEST = "self-test.xlsx"
_X = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
_Y = [2.5, 3.5, 6.75, 7.25, 11.0, 11.5, 14.25, 17.0]
# The position of the row that holds a blank or an error. The row after it holds a real 0.
_GAP = 2
_TYPED, _FIRST_TEST, _DATA = "$B$4", 8, "Data!${0}$2:${0}$9"
_COLUMNS = {
    name: _DATA.format(letter)
    for name, letter in zip(
        ("x", "y", "y_blank", "x_blank", "y_zero", "y_na", "y_error", "shop", "day"),
        "ABCDEFGHI",
        strict=True,
    )
}
_WORD = Style(align="right")
_WAITING = "Type a number in the yellow cell."
_PASSED = "Every test passes. The formulas work in this program."
_FAILED = "A test fails. Do not trust the formulas in this program until it passes."


class SelfTest(NamedTuple):
    what: str
    found: str
    expected: str
    # What both give before a number is typed.
    saved: Cell
    # Calc calls no add-in on a range that holds an error.
    runs_in_calc: bool = True


def self_test() -> Report:
    pages = Pages(is_live=True)
    panel = pages.open("Tests")
    tests = _tests(_add_data(pages.open("Data")))
    panel.title(
        "Does xlreg work here?",
        "If a test shows #NAME?, press Fix links. If one shows #BUSY!, wait for xlreg to start.",
    )
    panel.widths(1, [58, 16, 16, 14])
    panel.values(4, 1, [["Type any number from 1 to 9:"]], styles.SUBTITLE)
    panel.values(4, 2, [[None]], styles.INPUT)
    panel.headings(_FIRST_TEST - 1, 1, ["Test", "xlreg gives", "It should give", "Outcome"])
    figure = Style("0.0000", align="right")
    for row, test in enumerate(tests, _FIRST_TEST):
        panel.values(row, 1, [[test.what]])
        for column, formula in enumerate((test.found, test.expected), 2):
            cells = Cells([[test.saved]], formula.format(**_COLUMNS))
            panel.put(row, column, cells, figure if type(test.saved) is float else _WORD)
    texts = [_outcome(row, test) for row, test in enumerate(tests, _FIRST_TEST)]
    outcomes = panel.formulas(_FIRST_TEST, 4, texts, ["Waiting"] * len(tests), _WORD)
    verdict = (
        f'=IF(N({_TYPED})<1,"{_WAITING}",'
        f'IF(COUNTIF({panel.ref(outcomes)},"Fails")=0,"{_PASSED}","{_FAILED}"))'
    )
    told = panel.formulas(5, 1, [verdict], [_WAITING], Style(bold=True, size=12))
    for place, passes in ((outcomes, "Passes"), (told, _PASSED)):
        panel.highlight(place, f'={{}}="{passes}"', Style(bold=True, colour=colours.GREEN))
    for place, fails in ((outcomes, "Fails"), (told, _FAILED)):
        panel.highlight(place, f'={{}}="{fails}"', styles.WARNING)
    remark = "To test the 1904 date system too, turn it on in this workbook's options."
    panel.lines(_FIRST_TEST + len(tests) + 1, [remark], styles.NOTE)
    return Report(tuple(each.sheet for each in pages.panels))


def _outcome(row: int, test: SelfTest) -> str:
    found, expected = f"B{row}", f"C{row}"
    agrees = f"IF(ISTEXT({expected}),{found}={expected},ABS({found}/{expected}-1)<1E-9)"
    outcome = f'IF(IFERROR({agrees},FALSE),"Passes","Fails")'
    if not test.runs_in_calc:
        # Only in Calc does TRUE equal 1.
        outcome = f'IF(TRUE=1,"Not in Calc",{outcome})'
    return f'=IF(N({_TYPED})<1,"Waiting",{outcome})'


def _add_data(panel: Panel) -> float:
    """Writes the table and two blocks that spill, and returns the sum of a block."""
    headings: list[Cell] = ["x", "y", "y, a blank", "x, a blank", "y, a 0", "y, #N/A", "y, #DIV/0!"]
    panel.values(1, 1, [[*headings, "Shop", "Day"]], styles.COLUMN_HEADING)
    panel.widths(1, [styles.NUMBER_WIDTH] * len(_COLUMNS))
    for at, (x, y) in enumerate(zip(_X, _Y, strict=True)):
        row, day = at + 2, dt.date(2024, 1, 28) + dt.timedelta(at)
        same_y, same_x = (f"=B{row}", y), (f"=A{row}", x)
        cells: dict[int, tuple[str, Cell]] = {2: (f"={y}+Tests!{_TYPED}*A{row}", y)}
        if at == _GAP:
            cells |= {6: ("=NA()", NA), 7: ("=1/0", CellError("#DIV/0!"))}
        else:
            cells |= {3: same_y, 4: same_x, 5: same_y, 6: same_y, 7: same_y}
        if at == _GAP + 1:
            del cells[5]
            panel.values(row, 5, [[0.0]])
        for column, (text, value) in cells.items():
            panel.formulas(row, column, [text], [value])
        panel.values(row, 1, [[x]])
        panel.values(row, 8, [[("East", "West")[at % 2]]], _WORD)
        date = f"=DATE({day.year},{day.month},{day.day})"
        panel.formulas(row, 9, [date], [serial(day)], Style("yyyy-mm-dd"))
    block: Grid = REG_LINEST([[y] for y in _Y], [[x] for x in _X], True, True)
    for left, name in ((1, "REG_LINEST"), (4, "LINEST")):
        panel.values(11, left, [[name]], styles.SUBTITLE)
        panel.put(12, left, Cells(block, f"{name}($B$2:$B$9,$A$2:$A$9,TRUE,TRUE)"), Style("0.0000"))
    return sum(cell for row in block for cell in row if isinstance(cell, int | float))


def _tests(block_sum: float) -> list[SelfTest]:
    x, y = _X[:_GAP] + _X[_GAP + 1 :], _Y[:_GAP] + _Y[_GAP + 1 :]
    whole, skipped = linear_regression(_X, _Y).slope, linear_regression(x, y).slope
    with_zero = linear_regression(x, [*y[:_GAP], 0.0, *y[_GAP + 1 :]]).slope

    def slope(what: str, ours: str, theirs: str, saved: float) -> SelfTest:
        return SelfTest(what, f"INDEX(REG_LINEST({ours}),1,1)", f"SLOPE({theirs})", saved)

    def error(what: str, ours: str, code: int, at: str = "1,1") -> SelfTest:
        formula = f"INDEX(REG_LINEST({ours}),{at})"
        return SelfTest(
            f"{what}, whose ERROR.TYPE is {code}", f"ERROR.TYPE({formula})", f"{code}", code
        )

    return [
        slope("A slope", "{y},{x}", "{y},{x}", whole),
        SelfTest(
            "An argument can be left out",
            "INDEX(REG_LINEST({y},{x},,TRUE),3,1)",
            "RSQ({y},{x})",
            correlation(_X, _Y) ** 2,
        ),
        SelfTest("A result spills", "SUM(Data!$A$12:$B$16)", "SUM(Data!$D$12:$E$16)", block_sum),
        slope(
            "A blank in y is skipped, and not read as 0", "{y_blank},{x}", "{y_blank},{x}", skipped
        ),
        slope("So is a blank in x", "{y},{x_blank}", "{y},{x_blank}", skipped),
        slope("A real 0 beside a blank is fitted", "{y_zero},{x}", "{y_zero},{x}", with_zero),
        slope("A row with #N/A is skipped", "{y_na},{x}", "{y_blank},{x}", skipped)._replace(
            runs_in_calc=False
        ),
        error("#DIV/0! in the data gives that error", "{y_error},{x}", 2)._replace(
            runs_in_calc=False
        ),
        error("A wrong option gives #VALUE!", '{y},{x},TRUE,TRUE,"no=such"', 3),
        error("A gap in a result is #N/A", "{y},Data!$H$2:$I$9,TRUE,TRUE", 7, "3,3"),
        SelfTest(
            "Text is read as a category",
            "INDEX(REG_LINEST({y},{shop}),1,1)",
            'AVERAGEIF({shop},"West",{y})-AVERAGEIF({shop},"East",{y})',
            fmean(_Y[1::2]) - fmean(_Y[::2]),
        ),
        SelfTest(
            "Text comes back as text",
            'INDEX(REG_LINEST(Data!$B$1:$B$9,Data!$A$1:$A$9,TRUE,TRUE,"labels=true"),1,1)',
            "Data!$A$1",
            "x",
        ),
        SelfTest(
            "Dates fall in the right months",
            'INDEX(REG_LINEST({y},{day},TRUE,TRUE,"terms=MONTH(x1)"),1,1)',
            "SLOPE({y},MONTH({day}))",
            fmean(_Y[4:]) - fmean(_Y[:4]),
        ),
    ]
