"""The Office add-in's formulas, through Microsoft's dispatcher and Pyodide, beside CPython's."""

import json

import pytest

import xlreg
from tests.functions.test_cases import CASES
from tests.grids import decoded
from tests.web.calling_workbook import CallingWorkbook
from tests.web.office_host import EDITING_A_CELL, OfficeHost
from xlreg.formula.addresses import LAST_ROW
from xlreg.functions.catalog import FUNCTIONS
from xlreg.web.office.formulas import answer_call

# How builds of Excel pass an empty cell.
BOTH_WAYS = pytest.mark.parametrize("blank", [None, 0])
GAP, X = [[2], [4], [None], [8]], [[1], [2], [3], [4]]
GENERAL_FAILURE = 5001
# Weekly from a Friday in the 1900 system, with y 10 more on each next day.
DAYS = [[45296 + 7 * week + day] for week in range(3) for day in range(2)]
SALES = [[1], [11], [2], [12], [3], [13]]


@pytest.fixture(scope="module")
def host(browser, site):
    with OfficeHost(browser, site, CallingWorkbook()) as host:
        yield host


@pytest.fixture
def excel(host):
    host.workbook, host.interference = CallingWorkbook(), None
    yield host
    faults, host.faults = host.faults, []
    assert faults == []


@pytest.fixture
def sheet(excel):
    return excel.workbook.sheet("Zoë's data")


def start(excel, sheet, name, *arguments, blank=None, formula=None):
    """Calls from ZZ1. An argument is an address, the rows of an array, or None if it is omitted."""
    arguments += (None,) * (len(FUNCTIONS[name].arguments) - len(arguments))
    typed = (each if type(each) is str else "{1}" if each else "" for each in arguments)
    sheet.cells[1, 702] = formula or f"={name}({','.join(typed)})"
    values = [sheet.passed(each, blank) if type(each) is str else each for each in arguments]
    addresses = [f"{sheet.name}!{each}" if type(each) is str else "" for each in arguments]
    return excel.start(name, values, f"{sheet.name}!ZZ1", addresses)


def call(excel, *arguments, **how):
    return excel.result(start(excel, *arguments, **how))


def line(slope, intercept):
    return [[pytest.approx(slope), pytest.approx(intercept, abs=1e-12)]], ""


def assert_refused(result, words, code="#VALUE!"):
    assert result[0] == [[{"error": code}]]
    assert words in result[1]


def test_a_call_waits_for_python_and_a_cancelled_one_is_dropped(excel, sheet):
    """It is the first, so that Python has not started."""
    dropped, y = excel.workbook.sheet("Dropped"), sheet.add(GAP)
    cancelled = start(excel, dropped, "REG_LINEST", dropped.add(GAP), blank=0)
    excel.cancel(cancelled)
    assert call(excel, sheet, "REG_LINEST", y, X, blank=0) == line(2, 0)
    assert_refused(excel.result(cancelled), "cancelled")
    assert sheet.read and not dropped.read


def has_blanks(case):
    return any(None in row for each in case["args"] if type(each) is list for row in each)


def shown(cell):
    """A result of CPython as Excel gets it from a custom function, which cannot give #REF!."""
    if isinstance(cell, xlreg.CellError):
        return {"error": cell.code.replace("#REF!", "#VALUE!")}
    return pytest.approx(cell, rel=1e-5, abs=1e-9) if isinstance(cell, float) else cell


# With no blank, the two ways are one.
SENT = [(case, blank) for case in CASES for blank in (None, 0)[: 1 + has_blanks(case)]]


def placed(sheet, argument):
    if argument in ("__omitted__", None):
        return None
    return sheet.add(argument) if type(argument) is list else [[argument]]


@pytest.fixture(scope="module")
def results(host):
    """Of every case, called together as when a workbook opens."""
    host.workbook, numbers = CallingWorkbook(), []
    with host.together():
        for at, (case, blank) in enumerate(SENT):
            sheet = host.workbook.sheet(f"Case {at}")
            arguments = [placed(sheet, each) for each in case["args"]]
            numbers.append(start(host, sheet, case["function"], *arguments, blank=blank))
    return [host.result(number)[0] for number in numbers]


@pytest.mark.parametrize("at", range(len(SENT)), ids=[f"{c['id']}-{blank}" for c, blank in SENT])
def test_each_case_gives_what_cpython_gives(excel, results, at):
    case, _ = SENT[at]
    expected = getattr(xlreg, case["function"])(*decoded(case["args"]))
    assert results[at] == [list(map(shown, row)) for row in expected]


@BOTH_WAYS
def test_a_blank_is_a_gap_and_a_zero_is_a_number(excel, sheet, blank):
    y, x = sheet.add([[0], *GAP]), sheet.add([[0], *X])
    assert call(excel, sheet, "REG_LINEST", y, x, blank=blank) == line(2, 0)
    rows, _ = call(excel, sheet, "REG_LINEST", y, x, None, [[True]], blank=blank)
    # Four rows less two coefficients.
    assert rows[3][1] == 2


def test_a_range_with_no_address_is_found_in_the_formula(excel, sheet):
    def fit(typed):
        sheet.cells[1, 26] = f"=REG_LINEST({typed})"
        passed = [sheet.passed("A1:A4", 0)]
        return excel.result(excel.start("REG_LINEST", passed, f"{sheet.name}!Z1", None))

    sheet.names["Sales"] = "=$A$1:$A$4"
    assert fit(sheet.add(GAP)) == fit("Sales") == line(2, 0)
    assert_refused(fit("Shops[Sales]"), "could not read known_y")


def test_an_array_is_taken_as_it_comes(excel, sheet):
    excel.interference = GENERAL_FAILURE
    assert call(excel, sheet, "REG_LINEST", [[2], [4], [0], [8]], X) == line(1.4, 0)


@BOTH_WAYS
def test_one_blank_cell_is_neither_zero_nor_an_omitted_argument(excel, sheet, blank):
    y, empty = sheet.add([[3], [5], [7], [9]]), sheet.add([[None]])
    assert call(excel, sheet, "REG_LINEST", y, X, empty, blank=blank) == line(70 / 30, 0)
    omitting = "=REG_LINEST(A1:A4,{1;2;3;4},)"
    assert call(excel, sheet, "REG_LINEST", y, X, [[blank]], formula=omitting) == line(2, 1)
    rows, _ = call(excel, sheet, "REG_PREDICT", y, X, empty, blank=blank)
    assert rows == [list(map(shown, row)) for row in xlreg.REG_PREDICT([3, 5, 7, 9], X, [[None]])]


def test_a_failed_or_late_read_refuses_only_a_range_that_may_hide_a_blank(excel, sheet):
    y = sheet.add(GAP)
    excel.page.evaluate("""() => { const wait = setTimeout;
        window.setTimeout = (work, time, ...rest) =>
            wait(work, time === 20000 && window.isHurried ? 0 : time, ...rest); }""")
    for excel.interference in (GENERAL_FAILURE, ""):
        excel.page.evaluate("(it) => { window.isHurried = it; }", excel.interference == "")
        assert_refused(call(excel, sheet, "REG_LINEST", y, X, blank=0), "could not read known_y")
        assert call(excel, sheet, "REG_LINEST", y, X, blank=None) == line(2, 0)
    excel.page.evaluate("() => { window.isHurried = false; }")


def test_a_read_waits_while_the_user_types_in_a_cell(excel, sheet):
    excel.interference = EDITING_A_CELL
    number = start(excel, sheet, "REG_LINEST", sheet.add(GAP), X, blank=0)
    requests = excel.requests
    excel.wait_until(lambda: excel.requests > requests + 2)
    excel.interference = None
    assert excel.result(number) == line(2, 0)


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("[Other.xlsx]Data!A1:A4", "could not read known_y"),
        ("Data!A1:A9", "could not read known_y"),
        ("'Data'!B1:B4", "known_y changed"),
    ],
)
def test_an_address_that_is_not_the_ranges_is_refused_and_spoils_no_other_call(
    excel, address, words
):
    sheet = excel.workbook.sheet("Data")
    y, _ = sheet.add(GAP), sheet.add([[None], [1], [None], [1]])
    bad = excel.start("REG_LINEST", [sheet.passed(y, 0)], "Data!Z1", [address])
    assert call(excel, sheet, "REG_LINEST", y, blank=0) == line(2, 0)
    assert_refused(excel.result(bad), words)


@BOTH_WAYS
def test_a_whole_column_ends_at_its_last_value(excel, sheet, blank):
    sheet.add([[6], [None], [2], [0]])
    column = sheet.passed("A1:A4", blank) + [[blank]] * (LAST_ROW - 4)
    number = excel.start("REG_PREDICT", [column], f"{sheet.name}!Z1", [f"{sheet.name}!A:A"])
    rows, _ = excel.result(number)
    assert [row[0] for row in rows] == pytest.approx([6, 4, 2, 0])


@pytest.mark.parametrize(("rows", "requests"), [(100, 1), (2000, 3)])
def test_large_reads_are_sent_apart(excel, sheet, rows, requests):
    before, questions = excel.requests, [["lastRow", sheet.name, f"{c}1:AA{rows}"] for c in "ABC"]
    ask = "async (all) => Promise.all(all.map((await import('./office/lookups.js')).lookUp))"
    assert excel.page.evaluate(ask, questions) == [0] * 3
    assert excel.requests - before == requests


def test_a_range_past_the_limit_is_refused(excel, sheet):
    rows = [[row % 2] * 1000 for row in range(1001)]
    assert_refused(call(excel, sheet, "REG_LINEST", X, rows), "known_x has 1,001,000 cells")


def test_a_result_that_the_web_cannot_take_is_refused():
    y = {"rows": [[n % 7] for n in range(60_000)], "height": 60_000, "cells": 60_000, "address": ""}
    message = {"name": "REG_RESIDUALS", "arguments": [y], "cell": "", "isOnTheWeb": True}
    reply = answer_call(json.dumps(message | {"answers": [[["date"], 1462]]}))
    assert "too large for Excel on the web" in json.loads(reply)["reason"]


def test_errors_go_in_and_out_as_errors(excel, sheet):
    y = sheet.add([[2], [4], [{"error": "#DIV/0!"}], [8]])
    assert_refused(call(excel, sheet, "REG_LINEST", y), "row 3 of known_y", "#DIV/0!")
    assert_refused(call(excel, sheet, "REG_LINEST", X, X[:3]), "known_x")
    rows, _ = call(excel, sheet, "REG_LINEST", SALES, [[n, n * n] for n in range(6)], None, [[1]])
    assert rows[2][2] == {"error": "#N/A"}
    assert "#DIV/0!" in call(excel, sheet, "REG_EXPLAIN", y)[0][0][0]


@pytest.fixture
def plane(sheet):
    """y = 1 + 2 B + 3 D in column A, but for a row whose D is blank."""
    b, d = [0, 1, 2, 3, 4, 5], [1, 0, 4, None, 2, 7]
    sheet.add(
        [[1 + 2 * u + 3 * (5 if v is None else v), u, 9, v] for u, v in zip(b, d, strict=True)]
    )
    sheet.names["Both"] = "='Zoë''s data'!$B$1:$B$6,Last"
    return [[pytest.approx(each) for each in (3, 2, 1)]], ""


@pytest.mark.parametrize(
    "formula",
    [
        "=REG_LINEST(A1:A6,(B1:B6,D1:D6))",
        "=IFERROR(_xldudf_REG_LINEST(A1:A6,(B1:B6,'Zoë''s data'!D1:D6)),\"(a,b)\")",
        "=REG_LINEST(A1:A6,Both)",
    ],
)
def test_a_union_is_read_whole(excel, sheet, plane, formula):
    excel.workbook.names["Last"] = "='Zoë''s data'!$D$1:$D$6"
    assert call(excel, sheet, "REG_LINEST", "A1:A6", "B1:B6", formula=formula) == plane


@pytest.mark.parametrize(
    "formula",
    [
        "=LET(x,(B1:B6,D1:D6),REG_LINEST(A1:A6,x))",
        "=REG_LINEST(A1:A6,IF(TRUE,Both))",
        "=REG_LINEST(A1:A6,(B1:B6,Sales[Price]))",
        "=REG_LINEST(A1:A6,(B1:B6,D1:D6))-REG_LINEST(A1:A6,B1:B6)",
        "=REG_LINEST(A1:A6,(B1:B6,D1:D6))*[Other.xlsx]Data!A1",
        "=REG_LINEST(A1:A6,Both)",
        "=Fit(A1:A6)",
    ],
)
def test_a_union_that_cannot_be_traced_is_refused(excel, sheet, plane, formula):
    excel.workbook.names.update(Last="=D1:D6", FIT="=LAMBDA(y,REG_LINEST(y,IF(1,Both)))")
    result = call(excel, sheet, "REG_LINEST", "A1:A6", "B1:B6", formula=formula)
    assert_refused(result, "only the first area of a union")


def test_a_formula_beyond_the_parser_is_answered_if_it_has_no_union(excel, sheet):
    formula = "=REG_LINEST(A1:A4,{1;2;3;4})*SUM('[a, b.xlsx]Data'!A1,(1+2),T[[#All],[x]])"
    assert call(excel, sheet, "REG_LINEST", sheet.add(GAP), X, formula=formula) == line(2, 0)


@pytest.mark.parametrize(("first_day", "later_day"), [(1462, "Saturday"), (0, "Friday")])
def test_the_calendar_is_the_workbooks(excel, sheet, first_day, later_day):
    excel.workbook.first_day_of_1904 = first_day
    options = [["terms=WEEKDAY(x1); labels=true"]]
    rows, _ = call(excel, sheet, "REG_LINEST", SALES, DAYS, None, None, options)
    assert later_day[:3] in rows[0][0]
    assert rows[1] == pytest.approx([10, 2])


def test_only_a_fit_that_uses_the_calendar_needs_it(excel, sheet):
    excel.workbook.first_day_of_1904 = None
    assert call(excel, sheet, "REG_LINEST", sheet.add(GAP), X) == line(2, 0)
    # A search is cached, whatever its size.
    search = [["method=passing_bablok"]]
    assert call(excel, sheet, "REG_LINEST", X, X, None, None, search) == line(1, 0)
    assert excel.workbook.date_lookups == 0
    by_day = [["terms=WEEKDAY(x1); labels=true"]]
    assert_refused(call(excel, sheet, "REG_LINEST", SALES, DAYS, None, None, by_day), "1904")
    by_year = [["terms=YEAR(x1)-YEAR(x1)+x1"]]
    days = [[45400 + day] for day in range(4)]
    assert call(excel, sheet, "REG_LINEST", X, days, None, None, by_year) == line(1, -45399)
