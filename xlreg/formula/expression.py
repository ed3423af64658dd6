"""Expressions in names, such as a*EXP(-b*[Days stored]). They are parsed, never run as code.

An expression is a tree of Constant, Name and Call. An operator is a Call of its sign.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from xlreg.formula.cells import quoted
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.operations import COMPARISONS, NEGATE, OPERATIONS, Operation
from xlreg.formula.parser import MOST_DEPTH, parse_as_algebra, too_deep
from xlreg.formula.syntax import Call, Chain, Constant, Name, Node
from xlreg.formula.tokens import NUMBER, Token, number_constant, syntax_error

Expression = Constant | Name | Call
Operations = Mapping[str, Operation]

MOST_CHARACTERS = 1_000
_WORD = r"[^\W\d²³](?:[^\W²³]|\.)*+"
# A heading may hold brackets of its own, as Conc [mg/L] does.
IN_BRACKETS = r"(?:[^\[\]]|\[[^\[\]]*+\])++"
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<sign><=|>=|<>|\*\*|[-+*/^=<>%(),−–×·÷²³])
      | (?P<number>{NUMBER})
      | (?P<call>{_WORD})\s*+\(
      | (?P<name>{_WORD})
      | \[(?P<bracketed>{IN_BRACKETS})\])""",
    re.VERBOSE,
)
# As equations are printed, or written in other languages.
_SIGNS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/"}
_BINDING = {**dict.fromkeys(COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}


def parse_expression(text: str, operations: Operations = OPERATIONS) -> Expression:
    """The tree, in which x1 and b2 are names, and -x^2 is -(x^2). Raises CannotEvaluate."""
    if len(text) > MOST_CHARACTERS:
        raise CannotEvaluate(f"It is past the limit of {MOST_CHARACTERS:,} characters.")
    text = text.strip().removeprefix("=")
    return _checked(parse_as_algebra(text, _tokens(text)), operations, 0)


def names_in(expression: Node) -> list[str]:
    """Each name once, as it was spelled, from left to right."""
    if isinstance(expression, Call):
        return list(dict.fromkeys(n for each in expression.arguments for n in names_in(each)))
    return [expression.name] if isinstance(expression, Name) else []


def calls_in(expression: Node) -> Iterator[Call]:
    """Each function or operator, the outer ones first."""
    if isinstance(expression, Call):
        yield expression
        for each in expression.arguments:
            yield from calls_in(each)


def substituted(expression: Node, values: Mapping[str, str | float]) -> Node:
    """The expression with some names replaced by other names, or by numbers."""
    if isinstance(expression, Call):
        return Call(expression.name, tuple(substituted(e, values) for e in expression.arguments))
    if isinstance(expression, Name) and expression.name in values:
        value = values[expression.name]
        return Name(None, value) if isinstance(value, str) else Constant(float(value))
    return expression


def with_call_replaced(expression: Node, call: Call, other: Node) -> Node:
    if expression == call or not isinstance(expression, Call):
        return other if expression == call else expression
    return Call(
        expression.name, tuple(with_call_replaced(e, call, other) for e in expression.arguments)
    )


def evaluate(
    expression: Node, values: Mapping[str, Any], operations: Operations = OPERATIONS
) -> Any:
    """The value for arrays that broadcast. It is NaN or infinite where Excel shows an error."""
    if isinstance(expression, Call):
        arguments = [evaluate(each, values, operations) for each in expression.arguments]
        with np.errstate(all="ignore"):
            return operations[expression.name].apply(*arguments)
    if isinstance(expression, Name):
        return values[expression.name]
    assert isinstance(expression, Constant)
    return np.float64(expression.value)


def cell_formula(expression: Node, references: Mapping[str, str], above: int = 0) -> str:
    """The text for a cell, with no leading =. `above` is how tightly its surroundings bind."""
    if isinstance(expression, Name):
        return references[expression.name]
    if isinstance(expression, Constant):
        return number_text(expression.value)
    assert isinstance(expression, Call)
    name, arguments = expression.name, expression.arguments
    if name == NEGATE:
        # In a cell the minus binds before a power, so the power needs brackets.
        text = f"-{cell_formula(arguments[0], references, _BINDING['^'])}"
        return f"({text})" if above >= _BINDING["*"] else text
    if name not in _BINDING:
        return f"{name}({','.join(cell_formula(each, references) for each in arguments)})"
    binding = _BINDING[name]
    left = cell_formula(arguments[0], references, binding - 1)
    text = f"{left}{name}{cell_formula(arguments[1], references, binding)}"
    return f"({text})" if binding <= above else text


def number_text(number: float) -> str:
    """A number in full, safe beside any operator."""
    text = repr(float(number)).removesuffix(".0").upper()
    return f"({text})" if text.startswith("-") else text


def _tokens(text: str) -> Iterator[Token]:
    start, follows_operand = 0, False
    while start < len(text):
        found = _TOKEN.match(text, start)
        if not found:
            raise syntax_error(text, start)
        if follows_operand and found["sign"] in (None, "("):
            raise CannotEvaluate(
                f"An operator is missing before {quoted(text[start:].strip())}. Write * for times, "
                "and put a name with spaces in [square brackets]."
            )
        if sign := found["sign"]:
            yield Token("sign", _SIGNS.get(sign, sign), start)
        elif found["call"]:
            yield Token("call", found["call"].upper(), start)
        else:
            yield Token("operand", "", start, node=_operand(found))
        follows_operand = not found["call"] and found["sign"] in (None, ")", "%", "²", "³")
        start = found.end()
    yield Token("end", "", start)


def _operand(found: re.Match[str]) -> Node:
    if found["number"]:
        return number_constant(found["number"])
    if (found["name"] or "").upper() in ("TRUE", "FALSE"):
        return Constant(float(found["name"].upper() == "TRUE"))
    return Name(None, found["name"] or found["bracketed"].strip())


def _checked(node: Node, operations: Operations, depth: int) -> Expression:
    """The tree with one operator to a node, and only calls that can be evaluated."""
    if depth > MOST_DEPTH:
        raise too_deep()
    if isinstance(node, Constant | Name):
        return node
    if isinstance(node, Chain):
        node = node.as_call()
    if not isinstance(node, Call):
        raise CannotEvaluate("An argument of a function is missing.")
    node = _respelled(node)
    if node.name == ",":
        raise CannotEvaluate("A comma stands outside a function. Write decimals with a point.")
    if node.name not in operations:
        near = get_close_matches(node.name, [name for name in operations if name.isalnum()], 1)
        hint = f"Did you mean {near[0]}?" if near else "To multiply, put * before the bracket."
        raise CannotEvaluate(f"The function {quoted(node.name)} cannot be used here. {hint}")
    _, fewest, most = operations[node.name]
    if not fewest <= len(node.arguments) <= most:
        counts = str(fewest) if fewest == most else f"from {fewest} to {most}"
        raise CannotEvaluate(f"The number of arguments of {node.name} must be {counts}.")
    return Call(node.name, tuple([_checked(e, operations, depth + 1) for e in node.arguments]))


def _respelled(call: Call) -> Call:
    """One spelling for what Excel can write in several ways."""
    match call.name, call.arguments:
        case "%", (number,):
            return Call("/", (number, Constant(100.0)))
        case (("²" | "³"), (base,)):
            return Call("^", (base, Constant(2.0 if call.name == "²" else 3.0)))
        case "POWER", (_, _):
            return Call("^", call.arguments)
        case "NORM.DIST", _:
            return Call("NORMDIST", call.arguments)
        case "NORM.S.DIST", (z, cumulative):
            return Call("NORMDIST", (z, Constant(0.0), Constant(1.0), cumulative))
        case (("SUM" | "PRODUCT"), (*earlier, last)) if earlier:
            first = Call(call.name, tuple(earlier)) if earlier[1:] else earlier[0]
            return Call("+" if call.name == "SUM" else "*", (first, last))
    return call
