"""Any file that holds tables, as a workbook or as pages."""

import re
from dataclasses import replace
from pathlib import Path

from xlreg.data.tables.page import Page
from xlreg.dates import day_zero
from xlreg.formula import syntax
from xlreg.formula.addresses import column_letters
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.parser import parse
from xlreg.formula.syntax import Call, Chain, Node
from xlreg.workbook.book import Formula, Workbook
from xlreg.workbook.delimited import is_delimited, read_delimited

# A cell that applies one of these to its own column is a summary of it.
_SUMMARIES = re.compile(
    r"SUM|SUBTOTAL|AGGREGATE|AVERAGEA?|MEDIAN|MINA?|MAXA?|COUNTA?|(STDEV|VAR)(\.?[PS]|A)?"
)
_MAY_SUMMARISE = re.compile(rf"\b(?:{_SUMMARIES.pattern})\(", re.IGNORECASE)
_LETTERS = re.compile(r"[A-Z]+")


def open_book(path: Path, encoding: str | None = None, as_shown: bool = False) -> Workbook:
    """The sheets of a file of any format. As in Excel, a text file is one, named after the file."""
    if is_delimited(path):
        page = read_delimited(path, encoding)
        return replace(Workbook.of_rows(path.stem, page.grid), notes=page.notes)
    # The content decides, since an .xlsx file is often named .xls.
    if path.suffix.lower() in (".xls", ".xlsb", ".ods"):
        # Only these formats need python-calamine, which is a compiled library to load.
        from xlreg.workbook.other_formats import read_other_format

        if book := read_other_format(path):
            return book
    # Only here, so that a text file does not wait for openpyxl to load.
    from xlreg.workbook.reader import read_workbook

    return read_workbook(path, as_shown)


def page_of(book: Workbook, name: str) -> Page:
    sheet = book.sheet(name)
    proofs = [at for at, formula in sheet.formulas.items() if sums_own_column(formula, book)]
    return Page(
        sheet.rows(),
        merged=sheet.merged,
        proofs=proofs,
        date_offset=book.day_zero - day_zero(),
        hidden_columns=sheet.hidden_columns,
        hidden_rows=sheet.hidden_rows,
    )


def sums_own_column(formula: Formula, book: Workbook) -> bool:
    """Whether a cell's formula is a SUM, AVERAGE or the like of other rows of its own column."""
    if not (_MAY_SUMMARISE.search(formula.text) and _may_read_own_column(formula)):
        return False
    try:
        return _summarises(parse(formula.text), formula, book)
    except CannotEvaluate:
        return False


def _may_read_own_column(formula: Formula) -> bool:
    """A quick test, so that a long column of rows' sums is not parsed cell by cell."""
    if formula.shift[1] or "[" in formula.text:
        return True
    return column_letters(formula.box.left) in _LETTERS.findall(formula.text.upper())


def _summarises(node: Node, formula: Formula, book: Workbook) -> bool:
    # Such as ROUND(AVERAGE(B2:B9),2) and SUM(B2:B9)/8.
    if isinstance(node, Chain):
        return all(sign == "/" for sign, _ in node.steps) and _summarises(node.first, formula, book)
    if not isinstance(node, Call) or not node.arguments:
        return False
    if node.name in ("ROUND", "IFERROR"):
        return _summarises(node.arguments[0], formula, book)
    cell, rows = formula.box, 0
    for argument in node.arguments[node.name in ("SUBTOTAL", "AGGREGATE") :]:
        if isinstance(argument, syntax.TablePart):
            # A table's row of totals, unless the formula takes its own row.
            tables = (each for each in book.tables.values() if each.totals_rows)
            rows += 2 * any(
                each.box.bottom == cell.top and cell.overlap(each.box) for each in tables
            )
        elif isinstance(argument, syntax.RangeAddress) and argument.sheet is None:
            box = argument.box(formula.shift)
            if (box.left, box.right) != (cell.left, cell.left):
                return False
            rows += box.shape[0]
    return rows > 1 and bool(_SUMMARIES.fullmatch(node.name))
