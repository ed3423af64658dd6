"""Enters a workbook's REG_ formulas again, so that Excel for Windows binds them to the add-in."""

from collections import defaultdict
from typing import Any

import xlwings

from xlreg.buttons.host import HostError
from xlreg.buttons.open_sheets import NOT_ENTERED
from xlreg.excel.english import set_array_formula
from xlreg.excel.live.driver import succeeds
from xlreg.excel.live.writer import LONGEST_ARRAY_FORMULA, has_spills
from xlreg.formula.tokens import calls_add_in, renamed_calls
from xlreg.messages.wording import listed

_TOO_LONG = (
    "Fix links left {}, because Excel lets no program enter an array formula of more than about "
    "255 characters. If one shows #NAME? or a path, select it, press F2, delete any path before "
    "REG_, and press Ctrl+Shift+Enter."
)


def enter_again(book: xlwings.Book) -> int:
    """Enters every REG_ formula again, since unbound ones look no different, and counts them."""
    done, refused = set(), defaultdict(list)
    for sheet in book.sheets:
        member = "Formula2" if has_spills(sheet) else "Formula"
        used = sheet.api.UsedRange
        texts = used.Formula
        for row, line in enumerate(texts if isinstance(texts, tuple) else [[texts]], used.Row):
            for column, text in enumerate(line, used.Column):
                if not (str(text).startswith("=") and calls_add_in(text)):
                    continue
                cell = sheet.api.Cells(row, column)
                cells = cell.CurrentArray if cell.HasArray else cell
                place = f"{sheet.name}!{cells.Address.replace('$', '')}"
                if cell.HasFormula and place not in done:
                    done.add(place)
                    if not succeeds(_enter, cell, member):
                        refused[_why_refused(sheet.api, cell)].append(place)
    if refused:
        raise HostError("\n\n".join(why.format(listed(places)) for why, places in refused.items()))
    return len(done)


def _why_refused(sheet: Any, cell: Any) -> str:
    is_long = cell.HasArray and len(renamed_calls(cell.Formula)) > LONGEST_ARRAY_FORMULA
    return _TOO_LONG if is_long and not sheet.ProtectContents else NOT_ENTERED


def _enter(cell: Any, member: str) -> None:
    if cell.HasArray:
        set_array_formula(cell.CurrentArray, renamed_calls(cell.Formula))
    else:
        setattr(cell, member, renamed_calls(getattr(cell, member)))
