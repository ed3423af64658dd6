"""How a formula is stored for each program that a file can be written for."""

import re

from xlreg.app.hosts import HostName
from xlreg.formula.addresses import Box
from xlreg.formula.tokens import QUOTED_SHEET, TEXT, renamed_calls
from xlreg.report.sheets.panel import address

_AREA = rf"((?:{QUOTED_SHEET}|[\w.]++)!)?([$A-Z0-9]++:[$A-Z0-9]++)"
_UNION = re.compile(rf"{TEXT}|{QUOTED_SHEET}|(?<=[(,])\((?P<areas>{_AREA}(?:,{_AREA})++)\)")
# The most that CHOOSE takes in Calc.
_MOST_CHOICES = 30


def stored_formula(formula: str, host: HostName) -> str:
    """The formula as a file for this host must hold it.

    Excel looks for a bare name in the workbook's own VBA, and Calc reads no other kind.
    """
    if "REG_" not in formula:
        return formula
    if host == "excel":
        return renamed_calls(formula, "[1]!{}")
    joined = _UNION.sub(lambda at: as_array(at["areas"]) if at["areas"] else at[0], formula)
    return renamed_calls(joined, "_xldudf_{}") if host == "office" else joined


def as_array(areas: str) -> str:
    """A union's columns side by side. Calc passes an add-in no union, and Office only one area."""
    columns = []
    for sheet, name in re.findall(_AREA, areas):
        box = Box.named(name.replace("$", ""))
        for at in range(box.left, box.right + 1):
            column = sheet + address(box._replace(left=at, right=at))
            columns.append(f'IF(ISBLANK({column}),"",{column})')
    return _chosen(columns, list(range(len(columns))))


def _chosen(columns: list[str], picks: list[int]) -> str:
    """An array with the column that each pick names. Many columns are chosen in two steps."""
    if len(columns) > _MOST_CHOICES:
        inner = [pick % _MOST_CHOICES for pick in picks]
        starts = range(0, len(columns), _MOST_CHOICES)
        columns = [_chosen(columns[start : start + _MOST_CHOICES], inner) for start in starts]
        picks = [pick // _MOST_CHOICES for pick in picks]
    numbers = ",".join(str(min(pick + 1, len(columns))) for pick in picks)
    return f"CHOOSE({{{numbers}}},{','.join(columns)})"
