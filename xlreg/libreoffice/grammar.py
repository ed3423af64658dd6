"""Formulas as Calc's API spells them: =SUM($Data.A1:A9;{1;2|3;4})."""

import re
from collections.abc import Iterator

from xlreg.formula.tokens import QUOTED_SHEET, TEXT, function_name
from xlreg.report.xlsx.hosts import as_array

_EXCEL_PIECE = re.compile(rf"{TEXT}|(?P<sheet>{QUOTED_SHEET}|[\w.]++)!|[\w.]++|[,;{{}}]")
_CALC_PIECE = re.compile(rf"{TEXT}|{QUOTED_SHEET}|(?P<name>[\w.]*+)\(|[\w.]++|[;){{}}]")
_AREA = re.compile(rf"(?:\$?({QUOTED_SHEET}|\w++)\.)?(\$?[A-Z]++\$?(\d++):\$?[A-Z]++\$?(\d++))")
_UNION = re.compile(rf"\({_AREA.pattern}(?:~{_AREA.pattern})++\)")


def in_calc(formula: str) -> str:
    """A report's formula, which is in Excel's grammar."""
    in_array = False

    def translated(found: re.Match[str]) -> str:
        nonlocal in_array
        if found["sheet"]:
            return "$'{}'.".format(found["sheet"].removeprefix("'").removesuffix("'"))
        in_array = {"{": True, "}": False}.get(found[0], in_array)
        return {",": ";", ";": "|" if in_array else ";"}.get(found[0], found[0])

    return _EXCEL_PIECE.sub(translated, formula)


def without_unions(formula: str) -> str:
    """An array formula, with an array for each union of columns that a REG_ function is given."""
    calls = calls_in(formula) if formula.startswith("{") else ()
    given = [text for name, arguments, _ in calls if name.startswith("REG_") for text in arguments]
    for union in filter(_UNION.fullmatch, given):
        areas = _AREA.findall(union)
        if len({(top, bottom) for *_, top, bottom in areas}) == 1:
            names = (f"{sheet}!{cells}" if sheet else cells for sheet, cells, *_ in areas)
            formula = formula.replace(union, in_calc(as_array(",".join(names))))
    return formula


def bare(formula: str) -> str:
    """Without the = and the braces of an array formula."""
    return (formula[1:-1] if formula.startswith("{") else formula).removeprefix("=")


def calls_in(formula: str) -> Iterator[tuple[str, list[str], str]]:
    """Each call's name, arguments and whole text, inner ones first. Mere brackets have no name."""
    opened: list[tuple[str, int, list[int]]] = []
    for found in _CALC_PIECE.finditer(formula):
        if found["name"] is not None or found[0] == "{":
            opened.append((function_name(found["name"] or ""), found.start(), [found.end()]))
        elif opened and found[0] == ";":
            opened[-1][2].append(found.end())
        elif opened and found[0] in (")", "}"):
            name, start, starts = opened.pop()
            spans = zip(starts, [*starts[1:], found.end()], strict=True)
            if found[0] == ")":
                arguments = [formula[first : stop - 1].strip() for first, stop in spans]
                yield name, arguments, formula[start : found.end()]
