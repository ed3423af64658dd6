"""Tells one blank cell from a 0, which Calc hands over alike.

Calc does not say which cell is calling either. So the document's formulas that call the function
are read, and where they disagree, the one that is being calculated is looked for.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache, lru_cache, partial
from typing import Any

from xlreg.formula.addresses import column_number
from xlreg.formula.cells import VALUE
from xlreg.formula.tokens import QUOTED_SHEET, WORD, unquoted
from xlreg.functions.function import FLAGS, Function
from xlreg.libreoffice.channel import Channel
from xlreg.libreoffice.grammar import bare, calls_in
from xlreg.messages.notes import Refusal

# Functions that give a cell and not its value: one that they find, or one of their arguments.
_FINDING = ("INDEX", "OFFSET", "INDIRECT", "XLOOKUP")
_PASSING = ("", "IF", "IFS", "IFERROR", "IFNA", "CHOOSE", "SWITCH", "LET")
_CELL = re.compile(rf"(?:\$?({QUOTED_SHEET}|\w+)\.)?\$?([A-Z]{{1,3}})\$?([0-9]+)")
_NOT_ZERO = re.compile(r"-?[0.]*+[1-9][0-9.E+-]*+")
_MOST_NESTED = 20


class Zero(Enum):
    REAL = auto()
    BLANK = auto()
    UNKNOWN = auto()


# Where a value may come from: a cell's sheet, row and column, or else what a 0 from it means.
Origin = tuple[str, int, int] | Zero
# What each of a call's zeros means.
Meaning = tuple[Zero, ...]


def with_blanks(calc: Channel, function: Function, values: Sequence[Any]) -> list[Any]:
    """The values, with a range of one blank for each 0 that is one. Refuses if that is unsure."""
    values = list(values)
    zeros = [
        at
        for at, (argument, value) in enumerate(zip(function.arguments, values, strict=False))
        if value == 0 and argument.name not in FLAGS
    ]
    if not zeros:
        return values
    callers = _callers(calc, function.name, zeros)
    possible = set().union(*callers.values())
    if _may_come_from_a_name(calc, function.name, zeros):
        possible.add((Zero.UNKNOWN,) * len(zeros))
    if len(possible) > 1:
        # Blanks first, so that a dependency that Calc cannot trace never makes one a 0.
        cells = sorted(callers, key=lambda cell: callers[cell] == {(Zero.REAL,) * len(zeros)})
        running = calc("first_running", [[*cell, *cell[1:]] for cell in cells])
        possible = possible if running is None else callers[cells[running]]
    for at, seen in zip(zeros, map(set, zip(*possible, strict=True)), strict=False):
        if seen == {Zero.BLANK}:
            values[at] = {"rows": [[""]], "height": 1}
        elif seen != {Zero.REAL}:
            raise Refusal(
                VALUE,
                f"Calc gives {function.arguments[at].name} as 0, and does not say whether its cell "
                "is blank. Write the cell as a range, such as E2:E2, or add +0 if it is a number.",
            )
    return values


def _callers(calc: Channel, name: str, zeros: list[int]) -> dict[tuple[Any, ...], set[Meaning]]:
    """For each cell whose formula could pass these zeros, what they would mean."""
    named = cache(partial(calc, "named"))
    calls = [
        (tuple(place[:3]), [set(_origins(named, place[0], each)) for each in arguments])
        for place, text in calc("formulas", name.removeprefix("REG_"))
        for arguments in _given(bare(text), name, zeros)
    ]
    origins = {origin for _, arguments in calls for each in arguments for origin in each}
    cells = [origin for origin in origins if not isinstance(origin, Zero)]
    typed = dict(zip(cells, calc("typed", cells), strict=True))
    callers: dict[tuple[Any, ...], set[Meaning]] = {}
    for cell, arguments in calls:
        kinds = [_kinds(each, typed) for each in arguments]
        if all(kinds):
            meaning = tuple(each.pop() if len(each) == 1 else Zero.UNKNOWN for each in kinds)
            callers.setdefault(cell, set()).add(meaning)
    return callers


def _may_come_from_a_name(calc: Channel, name: str, zeros: list[int]) -> bool:
    """Whether a named expression calls the function with something that could be a blank."""
    calls = (each for text in calc("named_expressions") for each in _given(text, name, zeros))
    named = partial(calc, "named")
    origins = (_origins(named, "", each) for arguments in calls for each in arguments)
    return any(origin is not Zero.REAL for each in origins for origin in each)


def _given(formula: str, name: str, zeros: list[int]) -> Iterator[list[str]]:
    """The text of those arguments, for each call of the function that gives them all."""
    for called, arguments, _ in _calls(formula):
        if called == name and all(at < len(arguments) and arguments[at] for at in zeros):
            yield [arguments[at] for at in zeros]


def _kinds(origins: set[Origin], typed: Mapping[tuple[str, int, int], str]) -> set[Zero]:
    """What a 0 from these origins may mean. It is empty if none of them can give 0."""
    kinds = set()
    for origin in origins:
        if isinstance(origin, Zero):
            kinds.add(origin)
        elif not _NOT_ZERO.fullmatch(typed[origin]):
            kinds.add(Zero.REAL if typed[origin] else Zero.BLANK)
    return kinds


def _origins(named: Callable[..., str], sheet: str, text: str, depth: int = 0) -> Iterator[Origin]:
    """Where the value of an argument with this text may come from."""
    if found := _CELL.fullmatch(text):
        own, column, row = found.groups()
        if own:
            sheet = unquoted(own)
        yield sheet, int(row), column_number(column)
    elif depth > _MOST_NESTED:
        yield Zero.UNKNOWN
    elif re.fullmatch(WORD, text):
        meaning = named(sheet, text)
        # A relative name means another cell in each formula.
        if _CELL.fullmatch(meaning) and not re.search(r"\$[A-Z]+\$[0-9]+$", meaning):
            yield Zero.UNKNOWN
        else:
            yield from _origins(named, sheet, meaning, depth + 1)
    else:
        name, arguments, whole = (_calls(text) or [("", [], "")])[-1]
        if whole and whole == text and name in _PASSING:
            for argument in arguments:
                yield from _origins(named, sheet, argument, depth + 1)
        else:
            yield Zero.UNKNOWN if whole == text and name in _FINDING else Zero.REAL


@lru_cache(maxsize=20_000)
def _calls(formula: str) -> list[tuple[str, list[str], str]]:
    return list(calls_in(formula))
