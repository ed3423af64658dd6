"""Parses a formula by Excel's precedence: -2^2 is 4, and 2^3^2 is 64."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from xlreg.formula.cells import Cell, CellError
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.syntax import Call, Chain, Constant, Node, Omitted
from xlreg.formula.tokens import Token, syntax_error, tokenize

# Excel allows 8,192 characters as shown; the stored prefixes add to that.
MOST_CHARACTERS = 16_384
# Excel nests functions 64 deep, and each level may have an operator or two.
MOST_DEPTH = 200

_PERCENT, _PREFIX = 6, 7
_BINDING = {
    **dict.fromkeys(("=", "<>", "<", "<=", ">", ">="), 1),
    **dict.fromkeys("²³", _PERCENT),
    **{"&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5, "%": _PERCENT, " ": 8, ":": 9, "#": 10},
}
_PREFIXES = {"-": "prefix -", "@": "SINGLE"}
_POSTFIXES = {"%": "%", "#": "ANCHORARRAY", "²": "²", "³": "³"}


def too_deep() -> CannotEvaluate:
    return CannotEvaluate(f"The formula is nested too deep: the limit is {MOST_DEPTH} levels.")


@lru_cache(maxsize=256)
def parse(formula: str) -> Node:
    """The leading = is optional. Raises CannotEvaluate, and nothing else, on any bad text."""
    if len(formula) > MOST_CHARACTERS:
        raise CannotEvaluate(f"The formula is past the limit of {MOST_CHARACTERS:,} characters.")
    formula = formula.lstrip().removeprefix("=")
    return _Parser(formula, tokenize(formula), _PREFIX).whole()


def parse_as_algebra(text: str, tokens: Iterator[Token]) -> Node:
    """Excel's precedence, except that a power binds before a leading minus: -2^2 is -4."""
    return _Parser(text, tokens, _BINDING["*"]).whole()


class _Parser:
    def __init__(self, formula: str, tokens: Iterator[Token], prefix_binding: int) -> None:
        self.formula = formula
        self.tokens = tokens
        self.prefix_binding = prefix_binding
        self.next = next(self.tokens)

    def whole(self) -> Node:
        # A defined name stores a union without brackets.
        node = self.union(0)
        if self.next.kind != "end":
            raise self.error()
        return node

    def union(self, depth: int) -> Node:
        parts = [self.expression(depth)]
        while self.take(","):
            parts.append(self.expression(depth))
        return Call(",", tuple(parts)) if parts[1:] else parts[0]

    def expression(self, depth: int, above: int = 0) -> Node:
        """Takes in the operators that bind more tightly than `above`."""
        if depth > MOST_DEPTH:
            raise too_deep()
        node = self.operand(depth + 1)
        steps: list[tuple[str, Node]] = []
        while (binding := _BINDING.get(sign := self.operator(), 0)) > above:
            self.take(sign)
            if sign not in _POSTFIXES:
                steps.append((sign, self.expression(depth + 1, binding)))
            else:
                node = Call(_POSTFIXES[sign], (Chain(node, tuple(steps)) if steps else node,))
                steps = []
        return Chain(node, tuple(steps)) if steps else node

    def operator(self) -> str:
        """A space between two operands is the intersection."""
        if self.next.kind == "sign" and self.next.text != "(":
            return self.next.text
        return " " if self.next.follows_space else ""

    def operand(self, depth: int) -> Node:
        token = self.next
        if token.node:
            self.advance()
            return token.node
        if token.kind == "call":
            self.advance()
            return Call(token.text, self.arguments(depth))
        if self.take("+"):
            return self.expression(depth, self.prefix_binding)
        if token.text in _PREFIXES and self.take(token.text):
            return Call(_PREFIXES[token.text], (self.expression(depth, self.prefix_binding),))
        if self.take("{"):
            return self.array()
        self.expect("(")
        node = self.union(depth)
        self.expect(")")
        return node

    def arguments(self, depth: int) -> tuple[Node, ...]:
        arguments: list[Node] = []
        while not self.take(")"):
            if arguments:
                self.expect(",")
            arguments.append(Omitted() if self.at(",") or self.at(")") else self.expression(depth))
        return tuple(arguments)

    def array(self) -> Node:
        rows = [[self.element()]]
        while not self.take("}"):
            if self.take(";"):
                rows.append([])
            else:
                self.expect(",")
            rows[-1].append(self.element())
        if len(set(map(len, rows))) > 1:
            raise CannotEvaluate("The rows of an array constant differ in length.")
        return Constant(np.array(rows, dtype=object))

    def element(self) -> Cell:
        is_negative = not self.take("+") and self.take("-")
        match self.next.node:
            case Constant(float(number)) if is_negative:
                self.advance()
                return -number
            case Constant(float() | bool() | str() | CellError() as cell) if not is_negative:
                self.advance()
                return cell
        raise self.error()

    def advance(self) -> None:
        self.next = next(self.tokens)

    def at(self, sign: str) -> bool:
        return self.next.kind == "sign" and self.next.text == sign

    def take(self, sign: str) -> bool:
        if found := self.at(sign):
            self.advance()
        return found

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise self.error()

    def error(self) -> CannotEvaluate:
        return syntax_error(self.formula, self.next.start)
