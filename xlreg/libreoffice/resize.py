"""Resize to result: Calc does not spill, so an array formula must be as large as its result."""

from xlreg.addin.listeners import listening
from xlreg.buttons.explain import refusal_of
from xlreg.buttons.host import HostError
from xlreg.formula.addresses import LAST_COLUMN, Box, cell_name
from xlreg.formula.tokens import renamed_calls
from xlreg.libreoffice.calc import Calc
from xlreg.libreoffice.grammar import bare
from xlreg.libreoffice.menu import RESIZE
from xlreg.messages.wording import counted
from xlreg.report.sheets.description import Place

# Lets one number hold both the height and the width.
_BASE = LAST_COLUMN + 1


def resize(host: Calc) -> list[str]:
    """Resizes the formula of the first selected cell, and each array formula in the selection."""
    areas, (first, text) = host.selected(), host.active_formula()
    chosen = {first: text} if text else {}
    if [area.box.shape for area in areas] != [(1, 1)]:
        for place, text in host.formulas("="):
            near = (area.box for area in areas if area.sheet == place.sheet)
            if text.startswith("{") and any(map(place.box.overlap, near)):
                chosen[place] = text
    if not chosen:
        raise HostError("Select a cell with a formula first, or a cell of its result.")
    remarks = []
    for old, text in chosen.items():
        formula = renamed_calls(bare(text))
        try:
            new = _place_of_result(host, old, formula)
        except HostError as fault:
            remarks.append(f"{cell_name(old.box.top, old.box.left)}: {fault}")
            continue
        if new != old or not text.startswith("{"):
            host.replace_formulas(RESIZE.label, [(old, new, f"{{={formula}}}")])
    return remarks


def _place_of_result(host: Calc, old: Place, formula: str) -> Place:
    with listening() as calls:
        size = host.try_formula(old, f"{{=ROWS({formula})*{_BASE}+COLUMNS({formula})}}")
    if refusal := refusal_of(calls):
        raise HostError(refusal)
    if not isinstance(size, float):
        raise HostError(f"The formula gives {size}, so its result has no size. Try Explain.")
    height, width = divmod(int(size), _BASE)
    new = Place(old.sheet, Box.sized(old.box.top, old.box.left, height, width))
    if not new.box.is_on_sheet or any(old.box.span(box) != old.box for box in host.filled(new)):
        raise HostError(
            f"The result needs {counted(height, 'row')} and {counted(width, 'column')}, and "
            "something is in its way. Clear those cells, or move the formula."
        )
    return new
