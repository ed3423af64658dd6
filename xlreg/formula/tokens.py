"""Splits a formula, as Excel stores it or as a user types it, into operands and signs."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW, column_letters, column_number
from xlreg.formula.cells import REF, CellError, quoted
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.syntax import Constant, Edge, Name, Node, RangeAddress, TablePart

# Repeats are possessive, so that no input makes a pattern backtrack.
TEXT = r'"(?:[^"]|"")*+"'
NUMBER = r"(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
QUOTED_SHEET = r"'(?:[^']|'')++'"
BRACKETS = r"\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*+\])*+\]"
WORD = r"(?:[^\W\d]|\\|[^\x00-\x7f\s])(?:[\w.?\\]|[^\x00-\x7f\s])*+"

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
ERROR = r"\#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)"
_TOKEN = re.compile(
    rf"""(?P<space>\s*+)(?:
        (?P<sign><=|>=|<>|[-+*/^&=<>%(),;:{{}}@])
      | (?P<text>{TEXT})
      | (?:(?P<sheet>{QUOTED_SHEET}|(?:\[[^\[\]]++\])?(?:[\w.]|[^\x00-\x7f\s])*+|\#REF)!)?(?:
            (?P<call>{WORD})\(
          | (?P<range>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})
            (?![\w.?\\(\[!])
          | (?P<table>{WORD})?(?P<part>{BRACKETS})
          | (?P<name>{WORD})
          | (?P<error>(?i:{ERROR})))
      | (?P<number>{NUMBER})
      | (?P<spill>\#))""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_EDGE = re.compile(r"\$?(?:[A-Za-z]+|[0-9]+)")
_TABLE_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*+)\]")
# Excel saves an Office add-in's function with _xldudf_ and any namespace before its name.
_ADD_IN_CALL = re.compile(r"(?:.*\.)?(?:_XLDUDF_(?:.*_)?)?(REG_[A-Z]+)")
# Calc's own name for a function of the extension, which is all that its older versions save.
_CALC_CALL = re.compile(r"ORG\.XLREG\.FUNCTIONS\.REG([A-Z]+)")
# Text and sheet names are matched too, so that nothing inside them is taken for a call.
_CALL = re.compile(
    rf"{TEXT}|(?:(?:{QUOTED_SHEET}|\[[0-9]++\]|[\w.]++)!)?(?P<name>[\w.]++)\(|{QUOTED_SHEET}|[\w.]++"
)


class Token(NamedTuple):
    """`text` is the sign, or a call's function name. Only an operand has a `node`."""

    kind: Literal["sign", "call", "operand", "end"]
    text: str
    start: int
    follows_space: bool = False
    node: Node | None = None


def syntax_error(formula: str, start: int) -> CannotEvaluate:
    rest = formula[start:].strip()
    if not rest:
        return CannotEvaluate("The formula ends too soon. Is a bracket missing?")
    hint = " Write it in English form: commas between arguments, and a decimal point."
    return CannotEvaluate(
        f"The formula cannot be read from {quoted(rest)} on.{hint if rest[0] == ';' else ''}"
    )


def number_constant(text: str) -> Constant:
    """The number that matched `NUMBER`."""
    if not math.isfinite(number := float(text)):
        raise CannotEvaluate(f"The number {quoted(text)} is too large for Excel.")
    return Constant(number)


def function_name(stored: str) -> str:
    """The name without the prefixes that Excel stores for newer functions and for add-ins."""
    name = stored.upper()
    if in_calc := _CALC_CALL.fullmatch(name):
        return f"REG_{in_calc[1]}"
    own = _ADD_IN_CALL.fullmatch(name)
    return own[1] if own else name.removeprefix("_XLFN.").removeprefix("_XLWS.")


def renamed_calls(formula: str, pattern: str = "{}") -> str:
    """The formula with each REG_ call, however it was stored, spelt as `pattern` with its name."""

    def renamed(found: re.Match[str]) -> str:
        name = function_name(found["name"] or "")
        return f"{pattern.format(name)}(" if name.startswith("REG_") else found[0]

    return _CALL.sub(renamed, formula)


def calls_add_in(formula: str) -> bool:
    names = (function_name(found["name"] or "") for found in _CALL.finditer(formula))
    return any(name.startswith("REG_") for name in names)


def tokenize(formula: str) -> Iterator[Token]:
    start, stop = 0, len(formula.rstrip())
    while start < stop:
        found = _TOKEN.match(formula, start)
        if not found:
            raise syntax_error(formula, start)
        spaced = bool(found["space"])
        if sign := found["sign"] or found["spill"]:
            yield Token("sign", sign, start, spaced)
        elif found["call"]:
            name = function_name(found["call"])
            # [1]!SLOPE is a macro in another file, not Excel's function.
            is_foreign = found["sheet"] and not name.startswith("REG_")
            yield Token("call", f"{found['sheet']}!{name}" if is_foreign else name, start, spaced)
        else:
            yield Token("operand", "", start, spaced, _operand(found))
        start = found.end()
    yield Token("end", "", stop)


def moved(formula: str, shift: tuple[int, int]) -> str:
    """The text of a shared formula, as it reads `shift` rows and columns further on."""
    if shift == (0, 0):
        return formula
    pieces: list[str] = []
    done = 0
    for start, stop, edge, is_row in _relative_edges(formula):
        number = edge.moved(shift[0], LAST_ROW) if is_row else edge.moved(shift[1], LAST_COLUMN)
        pieces += formula[done:start], str(number) if is_row else column_letters(number)
        done = stop
    return "".join(pieces) + formula[done:]


@lru_cache(maxsize=256)
def _relative_edges(formula: str) -> list[tuple[int, int, Edge, bool]]:
    """Where each row or column with no $ stands in the text, and whether it is a row."""
    edges = []
    for token in _TOKEN.finditer(formula):
        if token["range"] and isinstance(_range(None, token["range"]), RangeAddress):
            for found in _EDGE.finditer(formula, *token.span("range")):
                if not found[0].startswith("$"):
                    is_row = found[0].isdigit()
                    number = int(found[0]) if is_row else column_number(found[0])
                    edges.append((*found.span(), Edge(number, False), is_row))
    return edges


def _operand(found: re.Match[str]) -> Node:
    if found["text"]:
        return Constant(found["text"][1:-1].replace('""', '"'))
    if found["number"]:
        return number_constant(found["number"])
    if found["error"] or found["sheet"] == "#REF":
        return Constant(CellError(found["error"].upper()) if found["error"] else REF)
    sheet = _sheet(found["sheet"])
    if found["range"]:
        return _range(sheet, found["range"])
    if found["part"]:
        return _table_part(found["table"] or "", found["part"][1:-1])
    if sheet is None and found["name"].upper() in ("TRUE", "FALSE"):
        return Constant(found["name"].upper() == "TRUE")
    return Name(sheet, found["name"])


def unquoted(sheet: str) -> str:
    """A sheet's name, from its spelling in a reference."""
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


def _sheet(prefix: str | None) -> str | None:
    if not prefix:
        return None
    # [0] is this workbook.
    name = unquoted(prefix).removeprefix("[0]")
    if "[" in name:
        raise CannotEvaluate("The formula refers to another workbook, and links are not followed.")
    if ":" in name:
        raise CannotEvaluate("A reference across several sheets is not supported.")
    return name or None


def _range(sheet: str | None, text: str) -> RangeAddress | Name:
    rows, columns = [], []
    for corner in text.split(":"):
        fix_column, column, fix_row, row = _CORNER.findall(corner)[0]
        if row:
            rows.append(Edge(int(row), bool(fix_row)))
        if column:
            columns.append(Edge(column_number(column), bool(fix_column)))
    rows = rows or [Edge(1, True), Edge(LAST_ROW, True)]
    columns = columns or [Edge(1, True), Edge(LAST_COLUMN, True)]
    # Beyond the sheet's edge, XYZ1 and X0 are ordinary names.
    if max(columns).number > LAST_COLUMN or max(rows).number > LAST_ROW or not min(rows).number:
        return Name(sheet, text)
    return RangeAddress(sheet, (rows[0], rows[-1]), (columns[0], columns[-1]))


def _table_part(table: str, inside: str) -> TablePart:
    rows = {"#this row"} if inside.startswith("@") else set()
    inside = inside.removeprefix("@")
    items = _TABLE_ITEM.findall(inside) if inside.lstrip().startswith("[") else [inside]
    rows |= {item.casefold() for item in items if item.startswith("#")}
    columns = (re.sub(r"'(.)", r"\1", item) for item in items if item and not item.startswith("#"))
    return TablePart(table, frozenset(rows), tuple(columns))
