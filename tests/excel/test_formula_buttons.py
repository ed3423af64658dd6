"""Explain, Check against LINEST and Fix links. Here LINEST is pyOpenVBA's."""

import dataclasses

import pytest

from tests.excel.sample import TABLE
from xlreg.buttons import linest_check


@pytest.fixture(autouse=True)
def table(user):
    user.excel.fill("A1", TABLE)


@pytest.mark.parametrize(
    ("formula", "cell", "words"),
    [
        ("=REG_LINEST(A1:A10,B1:B9)", "H1", "REG_LINEST gives #REF!. "),
        ('=REG_LINEST(A1:A10,B1:B10,,,"degre=2")', "H1", "degree"),
        ("=ROUND(INDEX(REG_LOGIT(A1:A10,B1:B10),1),2)", "H1", "REG_LOGIT gives #VALUE!. "),
        ('=REG_PREDICT(A1:A10,B1:B10,{1;2;"3O"})', "H1", "new_x"),
        ("=REG_LINEST(A1:A10,(B1:B10,D1:D10),,TRUE)", "J4", "no statistic, as in LINEST"),
        ("=REG_PREDICT(A1:A10,B1:B10)", "H4", "a row with a missing value"),
        ("=REG_LINEST(A1:A10,B1:B10)", "I1", "Skipped 2 rows"),
        ("=REG_LOGIT(C1:C10,B1:B10)", "H1", "The positive class"),
        ("=REG_PLATE(A1:A9,B2:B9)", "H1", "those of layout fill 8 rows"),
        ('=REG_PLATE({1;2.1;3;9},{1;2;3;"S1"},,"degree=1")', "K2", "measure again: S1"),
        ("=REG_WORKING(A1:A10,B1:B10)", "H1", "REG_WORKING works"),
        ("=REG_EXPLAIN(A1:A10,B1:B9)", "H1", "REG_EXPLAIN works"),
        ("=REG_LINEST(A1:A10,B1:B10)/0", "H1", "from the rest of the formula"),
        ("=REG_LINREG(A1:A10)", "H1", "There is no function REG_LINREG"),
        ('=LEN("REG_LINEST(")', "H1", "Select a cell with a REG_ formula"),
        ("=IF(TRUE,1,REG_LINEST(A1:A10))", "H1", "did not need REG_LINEST"),
        ("=1", "A2", "Select a cell with a REG_ formula"),
    ],
)
def test_explain_gives_the_reason_and_changes_no_cell(user, formula, cell, words):
    user.enter("H1", formula)
    before = user.rows("Sheet1")
    assert words in user.press("explain", on=cell)
    assert user.rows("Sheet1") == before


def test_explain_says_how_much_room_a_blocked_result_needs(user):
    user.excel.fill("I3", [["in the way"]])
    user.enter("H1", "=REG_LINEST(A1:A10,B1:B10,,TRUE)")
    assert "needs 5 rows and 2 columns" in user.press("explain", on="H1")


def test_explain_works_from_any_cell_of_an_array_formula_in_older_excel(user):
    user.com.lacks.update(("Formula2", "HasSpill"))
    user.com.locale = 1033
    user.application.ActiveSheet.Range("H1:I2").FormulaArray = "=REG_LINEST(A1:A10,B1:B9)"
    assert "gives #REF!" in user.press("explain", on="I2")


def test_explain_sends_a_linked_formula_to_fix_links(user, monkeypatch):
    formula = r"='C:\Users\Other\xlreg.xlam'!REG_LINEST(A1:A10)"
    monkeypatch.setattr(type(user.desktop), "active_cell", lambda _: (formula, None))
    assert "Press Fix links" in user.press("explain", on="H1")


@pytest.mark.parametrize(
    ("formula", "figures"),
    [
        ("=REG_LINEST(A1:A10,B1:B10)", 10),
        ("=REG_LINEST(A1:A10,B1:B10,FALSE)", 8),
        ('=REG_LINEST(A1:A10,B1:C10,,,"degree=2")', 14),
        ("=REG_LINEST(A1:A10,(B1:B10,B1:B10,D1:D10))", 12),
        ('=REG_LINEST(A1:A10,B1:B10,,,"se=hc3")', 8),
        ("=REG_LINEST(A1:A10,B1:B10,,,,D1:D10)", 4),
        ('=REG_SUMMARY(A1:A10,B1:B10,"method=robust")', 2),
        ("=REG_LINEST({2;4;6;8},{1;2;3;4})", 2),
        ("=REG_LOGIT(C1:C10,B1:B10,,,,D1:D10)", 2),
        ('=REG_POISSON(D1:D10,B1:C10,,,"exposure=1")', 2),
        ('=REG_TREE(A1:A10,B1:B10,,,"leaf=constant;max_depth=1;prune=false")', 4),
        ('=REG_TREE(A1:A10,B1:B10,,,"min_rows=99;prune=false")', 10),
    ],
)
def test_linest_agrees_with_each_kind_of_fit(user, formula, figures):
    user.enter("H1", formula)
    told = user.press("check", on="H1")
    assert told == f"Excel's LINEST agrees with xlreg to six digits, in {figures} figures."
    assert all(text.startswith("=LINEST(") for text in user.formulas("LINEST check"))


def test_a_figure_that_is_wrong_in_its_fifth_digit_is_found(user, monkeypatch):
    def moved(part):
        sigma = part.statistics["sigma"] * 1.00001
        return dataclasses.replace(part, statistics={**part.statistics, "sigma": sigma})

    block = linest_check.block
    monkeypatch.setattr(
        linest_check,
        "block",
        lambda part, stats: block(moved(part), stats),
    )
    user.enter("H1", "=REG_LINEST(A1:A10,B1:B10)")
    assert "differs from xlreg in 1 of 10 figures" in user.press("check", on="H1")


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ('=REG_LOGIT(C1:C10,B1:B10,,,"method=firth")', "cannot repeat a penalised"),
        ("=REG_LINEST(A1:A10,B1:B9)", "There is no fit to check. REG_LINEST gives #REF!"),
        ("=REG_COMPARE(A1:A6,B1:B6)", "many fits"),
    ],
)
def test_what_linest_cannot_check_is_said_and_adds_no_sheet(user, formula, words):
    user.enter("H1", formula)
    assert words in user.press("check", on="H1")
    assert user.sheet_names == ["Sheet1"]


def test_fix_links_changes_only_links_to_other_copies_of_the_addin(user):
    own = user.application.ThisWorkbook.FullName
    others = [r"C:\data\sales.xlsx", r"C:\data\not xlreg.xlam"]
    user.com.links[:] = [r"C:\Users\Ann\XLREG.XLAM", "/Users/bo/xlreg.xlam", *others]
    assert "Fixed 2 links" in user.press("links")
    assert user.com.links == [own, own, *others]
    assert "No formula in this workbook" in user.press("links")


def test_a_link_that_excel_will_not_change_is_not_called_fixed(user):
    user.com.links[:] = [r"C:\Users\Ann\xlreg.xlam"]
    user.com.lacks.add("ChangeLink")
    assert "would not change the link to C:" in user.press("links")


@pytest.mark.parametrize("name", ["ORG.XLREG.FUNCTIONS.REGLINEST", "_xldudf_REG_LINEST"])
def test_fix_links_enters_bare_formulas_and_those_of_other_hosts_again(name, user):
    sheet = user.application.ActiveSheet
    user.enter("H1", "=REG_LINEST(A1:A10,B1:B10)")
    user.enter("H3", f"={name}(A1:A10,B1:B10)")
    user.desktop.set_array_formula(
        user.desktop.book.sheets[0].range("H5:I5"), "=ORG.XLREG.FUNCTIONS.REGLINEST(A1:A10,B1:B10)"
    )
    user.excel.fill("H7", [["=REG_LINEST(A1:A10)"]])
    user.enter("H8", '="ORG.XLREG.FUNCTIONS.REGLINEST("')
    assert "Fixed 3 links" in user.press("links")
    line = sheet.Range("H1:I1").Value2
    assert sheet.Range("H3:I3").Value2 == sheet.Range("H5:I5").Value2 == line
    assert sheet.Range("H7:H8").Value2 == (
        ("=REG_LINEST(A1:A10)",),
        ("ORG.XLREG.FUNCTIONS.REGLINEST(",),
    )


def test_fix_links_names_an_array_formula_that_is_too_long_to_enter(user):
    cells = user.desktop.book.sheets[0].range("H5:I5")
    user.desktop.set_array_formula(cells, "=REG_LINEST(A1:A10,B1:B10)" + "+0" * 100)
    user.enter("H1", "=REG_LINEST(A1:A10,B1:B10)")
    # Excel measures a formula in R1C1 style, which the simulation does not.
    user.com.lacks.add("FormulaArray")
    told = user.press("links")
    assert "left Sheet1!H5:I5, because" in told and "255 characters" in told
    assert "Unprotect" not in told
