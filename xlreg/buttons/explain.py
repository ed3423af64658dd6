"""Explain: why the selected formula shows an error, or what its fit decided."""

import re

from xlreg.buttons.host import Host, HostError
from xlreg.formula.cells import NA, Cell, CellError
from xlreg.formula.tokens import TEXT
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.function import FunctionCall
from xlreg.functions.options import BLOCKS
from xlreg.functions.views.explain import sentences
from xlreg.functions.views.plate import Assay
from xlreg.functions.views.plate_findings import plate_sentences
from xlreg.messages.wording import counted

_WITH_NO_SINGLE_FIT = ("REG_COMPARE", "REG_EXPLAIN")


def selected_calls(host: Host) -> list[FunctionCall]:
    """The REG_ calls of the selected formula, which is calculated again to find them."""
    formula, shown = host.active_cell()
    calls = host.recalculate_active_formula() if formula else []
    if not calls:
        raise HostError(_why_no_call(host, re.sub(TEXT, '""', formula).upper(), shown))
    return calls


def _why_no_call(host: Host, formula: str, shown: Cell) -> str:
    names = re.findall(r"\b(?:_XLDUDF_)?(REG_\w*)\(", formula)
    if not names:
        return "Select a cell with a REG_ formula first, or a cell of its result."
    if unknown := [name for name in names if name not in FUNCTIONS]:
        has_help = any(each.id == "help" for each in host.buttons)
        where = "The button Help lists the functions." if has_help else "Check its spelling."
        return f"There is no function {unknown[0]}. {where}"
    if "!REG_" in formula or "_XLDUDF_REG_" in formula:
        return "The formula points at another copy of the add-in. Press Fix links."
    if shown == CellError("#NAME?"):
        return f"The formula shows {shown}. Press Fix links, and check the spelling of its names."
    if isinstance(shown, CellError) and host.name == "libreoffice":
        return (
            f"Calc did not call {names[0]}. It stops at a range that holds an error, at a union of "
            'ranges, and at too many arguments. For errors, write IFERROR(A2:A9;"") in an array '
            "formula. For a union, put the columns side by side."
        )
    if isinstance(shown, CellError):
        return (
            f"The formula shows {shown}, and {names[0]} gave no result. Check that it has the "
            "arguments that it needs, and enter it again. If that does not help, run: xlreg addin "
            "doctor"
        )
    return f"{host.program} did not need {names[0]} for this cell, so there is no fit to look at."


def refusal_of(calls: list[FunctionCall]) -> str | None:
    """The innermost refusal, since its error is passed on to the other calls."""
    refused = ((call.name, call.refusal) for call in calls if call.refusal)
    return next((f"{name} gives {why.error}. {why.reason}" for name, why in refused), None)


def explain(host: Host) -> list[str]:
    calls = selected_calls(host)
    if refusal := refusal_of(calls):
        return [refusal]
    call, shown = calls[-1], host.active_cell()[1]
    found = [_why_error(call, shown) if isinstance(shown, CellError) else f"{call.name} works."]
    if call.known and call.name == "REG_PLATE":
        found += plate_sentences(Assay(call.known))
    elif call.known and call.name not in _WITH_NO_SINGLE_FIT:
        found += sentences(call.known.fit)
    return found


def _why_error(call: FunctionCall, shown: CellError) -> str:
    size = f"{counted(len(call.rows), 'row')} and {counted(len(call.rows[0]), 'column')}"
    if shown.code == "#SPILL!":
        return (
            f"The result needs {size}, and something is in its way. Clear those cells. It cannot "
            "spread inside an Excel table or over merged cells."
        )
    if not any(shown in row for row in call.rows):
        return (
            f"{call.name} works, and gives {size}. The {shown} comes from the rest of the formula, "
            "or from a cell beyond that result."
        )
    if shown != NA:
        return f"{shown} stands for a figure that these data leave undefined or without end."
    if call.name == "REG_PLATE":
        return (
            "#N/A marks a figure that the wells do not give: an amount with no well inside the "
            "standards, a bound that the curve's band never reaches, or the CV of one well."
        )
    if call.name in BLOCKS:
        return "#N/A fills the cells that have no statistic, as in LINEST."
    return (
        "#N/A marks a row with a missing value or an unknown category, or a figure that does not "
        "apply to it."
    )
