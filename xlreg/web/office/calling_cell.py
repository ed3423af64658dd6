"""Reads the formula of the cell that calls, since Excel passes only a union's first area."""

import re
from collections.abc import Iterator

from xlreg.formula.cells import VALUE
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.parser import parse
from xlreg.formula.syntax import Call, Chain, Name, Node, Omitted, RangeAddress, TablePart
from xlreg.formula.tokens import BRACKETS, QUOTED_SHEET, TEXT, WORD
from xlreg.messages.notes import Refusal
from xlreg.web.office.lookups import Lookups, SheetReference, at_once

_LITERALS = re.compile(rf"{TEXT}|{QUOTED_SHEET}|{BRACKETS}|\{{[^}}]*+\}}")
# Of a range that cannot be read again, and so is refused if a 0 in it could be a blank.
_UNKNOWN_ADDRESS = "?"


class CallingCell:
    """The calls of one function that a cell makes, itself or through defined names.

    It has none if its formula cannot be read. It raises Refusal for a union that may be cut short
    and that cannot be traced to an argument.
    """

    def __init__(self, cell: SheetReference | None, function: str, lookups: Lookups) -> None:
        self._sheet = cell.sheet if cell else ""
        self._definitions: dict[Name, Node | None] = {}
        nodes = self._with_names(_parsed(lookups.formula(cell)) if cell else None, lookups)
        self._calls = [node for node in nodes if isinstance(node, Call) and node.name == function]
        for parent in nodes:
            is_traced = isinstance(parent, Call) and parent.name.startswith(("REG_", ","))
            if not is_traced and any(_is_union(self._resolved(each)) for each in _children(parent)):
                raise _untraced()

    def omits(self, place: int) -> bool:
        return set(map(type, self._arguments(place))) == {Omitted}

    def address(self, place: int) -> str:
        """The address of an argument that is a range, should Excel give none."""
        arguments = self._arguments(place)
        match list(map(self._resolved, arguments)):
            case [RangeAddress() as only] if _is_fixed(only) or only in arguments:
                return f"{only.sheet or self._sheet}!{only.box((0, 0)).name}"
            case [RangeAddress() | TablePart()]:
                return _UNKNOWN_ADDRESS
        return ""

    def union(self, place: int, first: SheetReference | None) -> list[SheetReference]:
        """The areas of an argument whose address is `first`, or none if it is no union."""
        unions = {
            tuple(self._areas(node)) if _is_union(self._resolved(node)) else ()
            for node in self._arguments(place)
        }
        if not any(unions):
            return []
        areas, *others = unions
        if others or (first and first.box != areas[0].box):
            raise _untraced()
        return list(areas)

    def _arguments(self, place: int) -> list[Node]:
        return [(*call.arguments[place:], Omitted())[0] for call in self._calls]

    def _areas(self, node: Node, named: tuple[Name, ...] = ()) -> Iterator[SheetReference]:
        if isinstance(node, Name) and node not in named and (meant := self._definitions[node]):
            yield from self._areas(meant, (*named, node))
        elif isinstance(node, Call) and _is_union(node):
            for part in node.arguments:
                yield from self._areas(part, named)
        # In a name, a range with no $ means other cells in each formula.
        elif isinstance(node, RangeAddress) and (_is_fixed(node) or not named):
            yield SheetReference(node.sheet or self._sheet, node.box((0, 0)))
        else:
            raise _untraced()

    def _resolved(self, node: Node) -> Node:
        """What a name stands for, through any other names."""
        for _ in self._definitions:
            if isinstance(node, Name):
                node = self._definitions.get(node) or node
        return node

    def _with_names(self, formula: Node | None, lookups: Lookups) -> list[Node]:
        """Every node of the formula and of the names that it uses, which are looked up."""
        nodes = list(_descendants(formula))
        while names := sorted(set(_names(nodes)) - self._definitions.keys(), key=repr):
            texts = at_once(lambda it: lookups.definition(it.sheet or self._sheet, it.name), names)
            for name, text in zip(names, texts, strict=True):
                self._definitions[name] = meant = _parsed(text)
                nodes += _descendants(meant)
        return nodes


def _parsed(formula: str) -> Node | None:
    """None for no formula, or for one with no union that is beyond the parser."""
    try:
        return parse(formula) if formula else None
    except CannotEvaluate:
        if _has_union(formula):
            raise _untraced() from None
        return None


def _has_union(formula: str) -> bool:
    """Whether a comma stands outside the brackets of a call."""
    in_call = [False]
    for token in re.findall(r"[\w.]*+\(|[\w.]++|[),]", _LITERALS.sub("_", formula)):
        if token.endswith("("):
            in_call.append(token != "(")
        elif token == ")" and in_call[1:]:
            in_call.pop()
        elif token == "," and not in_call[-1]:
            return True
    return False


def _is_union(node: Node) -> bool:
    return isinstance(node, Call) and node.name == ","


def _is_fixed(node: RangeAddress) -> bool:
    return all(edge.is_fixed for edge in (*node.rows, *node.columns))


def _children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Chain):
        return node.first, *(operand for _, operand in node.steps)
    return node.arguments if isinstance(node, Call) else ()


def _descendants(node: Node | None) -> Iterator[Node]:
    if node:
        yield node
        for child in _children(node):
            yield from _descendants(child)


def _names(nodes: list[Node]) -> Iterator[Name]:
    """What may be a defined name. That includes a function, which may be a LAMBDA."""
    for node in nodes:
        if isinstance(node, Name):
            yield node
        elif isinstance(node, Call) and re.fullmatch(rf"(?!REG_){WORD}", node.name):
            yield Name(None, node.name)


def _untraced() -> Refusal:
    return Refusal(
        VALUE,
        "Excel gives this add-in only the first area of a union. Write the union as plain ranges "
        "in the argument itself, such as (A1:A9,C1:C9), or put its columns side by side.",
    )
