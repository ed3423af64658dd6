"""Reading the option terms=, which lists a model's terms as expressions of the headings."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import product

import numpy as np

from xlreg.data.cells.levels import Levels, unwrapped
from xlreg.data.cells.quantities import folded
from xlreg.data.design.arguments import Table
from xlreg.data.design.baselines import baseline_of
from xlreg.data.design.design import Design
from xlreg.data.design.history import key_of
from xlreg.data.design.stand_in_years import require_years
from xlreg.data.design.terms import spelled
from xlreg.data.design.typed_terms import (
    DATE_OPERATIONS,
    LOOKING_BACK,
    TERM_OPERATIONS,
    GroupRule,
    Made,
    Piece,
    TypedTerms,
)
from xlreg.data.limits import LEVELS, check_size, within
from xlreg.formula.cells import NUM, VALUE, quoted
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.expression import (
    IN_BRACKETS,
    calls_in,
    cell_formula,
    names_in,
    parse_expression,
    substituted,
)
from xlreg.formula.syntax import Call, Constant, Name, Node
from xlreg.messages.notes import Refusal
from xlreg.messages.wording import listed
from xlreg.models.arrays import Floats
from xlreg.models.predictors import Predictor
from xlreg.options import BY, CONST, GROUP, TERMS, WEIGHTING, WEIGHTING_X, Options

_BRACKETS_AND_COMMAS = re.compile(rf"\[{IN_BRACKETS}\]|[(),]")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# The functions that give categories, with each level's number and name in calendar order.
_CALENDARS = {
    "MONTH": dict(enumerate(_MONTHS, 1)),
    "QUARTER": {number: f"Q{number}" for number in range(1, 5)},
    "WEEKDAY": {2: "Mon", 3: "Tue", 4: "Wed", 5: "Thu", 6: "Fri", 7: "Sat", 1: "Sun"},
    "WEEKNUM": {number: str(number) for number in range(1, 55)},
    "HOUR": {number: str(number) for number in range(24)},
}
# Signs that people bring from cell formulas or from R, and what to write instead.
_HABITS = (
    (
        '"“',
        "A term holds no quoted text. A category's heading alone gives a 0/1 term for each level, "
        "and a heading with spaces goes in [square brackets].",
    ),
    (":~", "Write * for a product, put commas between the terms, and leave y out."),
)


def columns_in_terms(options: Options, headings: Sequence[str]) -> set[int]:
    items = term_items(options[TERMS], headings)
    return {column_of(name, headings) for item in items for name in names_in(item)}


def headings_in_terms(options: Options, headings: Sequence[str]) -> list[str]:
    """The headings that the terms use. Empty if they count columns, as x1 does."""
    keys = {
        folded(name) for item in term_items(options[TERMS], headings) for name in names_in(item)
    }
    is_by_heading = keys <= set(map(folded, headings))
    return [each for each in headings if is_by_heading and folded(each) in keys]


def group_rule(options: Options, headings: Sequence[str]) -> GroupRule | None:
    """The expression in by=. None if that is empty, or names a column."""
    text = options[BY]
    if not text or {folded(text), folded(unwrapped(text))} & set(map(folded, headings)):
        return None
    try:
        expression = parse_expression(text, TERM_OPERATIONS)
    except CannotEvaluate as reason:
        if "(" not in text:
            return None
        raise Refusal(VALUE, f"by={text} is no column of x, and no expression. {reason}") from None
    if not (isinstance(expression, Call) and names_in(expression)):
        return None
    columns = {name: column_of(name, headings, BY.name) for name in names_in(expression)}
    text = cell_formula(expression, {name: spelled(headings[at]) for name, at in columns.items()})
    return GroupRule(text, expression, tuple(columns.items()))


def group_levels(rule: GroupRule, table: Table, values: Floats) -> Levels:
    """The groups that these values of the rule make, in order. Months and days go by name."""
    require_years(table, rule.places, (call.name for call in calls_in(rule.expression)))
    numbers = np.unique(values).tolist()
    within(len(numbers), LEVELS, f"levels in {rule.text}", "Group by something coarser.")
    name = rule.expression.name if isinstance(rule.expression, Call) else ""
    if name not in ("MONTH", "QUARTER", "WEEKDAY"):
        return Levels(tuple(numbers), tuple(numbers))
    named = {float(number): each for number, each in _CALENDARS[name].items() if number in numbers}
    return Levels(tuple(named), tuple(named.values()))


def keyed(call: Call, headings: Sequence[str]) -> tuple[str, Node]:
    """The key of the earlier value that a call needs, and the expression whose value that is."""
    keys = {name: key_of(column_of(name, headings)) for name in names_in(call)}
    inner, *rest = (substituted(each, keys) for each in call.arguments)
    plain = (
        Call("CARRYOVER", (inner, *rest))
        if call.name == "CARRYOVER"
        else Call("LAG", (inner, *(rest or [Constant(1.0)])))
    )
    # No name in an expression can be like this, as its brackets would not match.
    key = "]" + cell_formula(plain, {each: each for each in keys.values()})
    return key, expanded(inner, list(map(key_of, range(len(headings)))))


def expanded(node: Node, headings: Sequence[str]) -> Node:
    """The expression as a function of one row, with a name for each earlier value."""
    if not isinstance(node, Call):
        return node
    arguments = tuple(expanded(each, headings) for each in node.arguments)
    if node.name not in LOOKING_BACK:
        return Call(node.name, arguments)
    earlier = Name(None, keyed(node, headings)[0])
    return (
        earlier
        if node.name == "LAG"
        else Call("-" if node.name == "DIFF" else "+", (arguments[0], earlier))
    )


def with_terms(design: Design, options: Options) -> Design:
    """The design with its typed terms. Refuses one that has no value in some row."""
    plain = design.encoding
    items = [
        _pieces(item, design, options) for item in term_items(options[TERMS], design.table.x_names)
    ]
    # Before anything is made, since a product of categories can be vast.
    sizes = (math.prod(max(len(each.levels) - 1, 1) for each in pieces) for pieces in items)
    check_size(len(design.y), sum(sizes))
    typed = _made_of(items, options[CONST])
    columns = {column for each in typed.made for column in each.columns}
    carried = [each for each in plain.roles if each[0] != GROUP]
    if "x" in options[WEIGHTING] and len(columns) == 1:
        carried += [(WEIGHTING_X, each) for each in columns if not each.levels]
    for role, column in carried:
        typed = typed.carrying(role, column)
    used = {column.first for column in columns}
    degrees = tuple(own if at in used else 0 for at, own in enumerate(plain.degrees))
    return replace(design, encoding=replace(plain, degrees=degrees, typed=typed))


def _made_of(items: list[list[Piece]], has_baseline: bool) -> TypedTerms:
    predictors: list[Predictor] = []
    made: list[Made] = []
    width = 0
    for pieces in items:
        factors = frozenset(
            replace(piece, expression=each).text
            for piece in pieces
            for each in _factors(piece.expression)
            if names_in(each)
        )
        for predictor, each in _predictors(pieces, has_baseline):
            predictors.append(replace(predictor, first=width, factors=factors))
            made.append(each)
            width += predictor.width
            has_baseline |= bool(predictor.levels)
    if not width:
        raise Refusal(NUM, "Each term has the same level in every row, so it explains nothing.")
    return TypedTerms(tuple(predictors), tuple(made))


def split_terms(text: str) -> list[str]:
    """The text of each item in the list."""
    texts, start, depth = [], 0, 0
    for found in _BRACKETS_AND_COMMAS.finditer(text):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if found[0] == "," and depth <= 0:
            texts.append(text[start : found.start()])
            start = found.end()
    return list(filter(None, map(str.strip, [*texts, text[start:]])))


def term_items(text: str, headings: Sequence[str]) -> list[Node]:
    """The expression of each item in the list. A whole heading needs no brackets."""
    items: list[Node] = []
    keys = set(map(folded, headings))
    for item in split_terms(text):
        try:
            is_heading = folded(item) in keys
            items.append(
                Name(None, item)
                if is_heading
                else parse_expression(item, TERM_OPERATIONS | LOOKING_BACK)
            )
        except CannotEvaluate as reason:
            bare = set(_BRACKETS_AND_COMMAS.sub("", item))
            advice = next((text for signs, text in _HABITS if set(signs) & bare), reason)
            raise Refusal(VALUE, f"The term {quoted(item)} cannot be read. {advice}") from None
        if not names_in(items[-1]):
            raise Refusal(
                VALUE,
                f"The term {quoted(item)} uses no column. Commas separate the terms, so write "
                "decimals with a point. The intercept needs no term.",
            )
    if not items:
        raise Refusal(VALUE, "The option terms lists no term.")
    return items


def column_of(name: str, headings: Sequence[str], option: str = TERMS.name) -> int:
    """The column that a name stands for. x1, x2 and so on count the columns."""
    keys, key = list(map(folded, headings)), folded(name)
    if keys.count(key) == 1:
        return keys.index(key)
    counted = [f"x{at + 1}" for at in range(len(keys))]
    if key not in keys and (key in counted or (key == "x" and len(keys) == 1)):
        return 0 if key == "x" else counted.index(key)
    near = [headings[keys.index(each)] for each in get_close_matches(key, keys, 1)]
    hint = f"Did you mean {spelled(near[0])}?" if near else ""
    hint = hint or f"The columns are {listed(list(map(spelled, headings)))}."
    if key in keys:
        raise Refusal(VALUE, f"{quoted(name)} heads several columns. Give each its own heading.")
    raise Refusal(VALUE, f"{quoted(name)} in {option} is no column of x. {hint}")


def _pieces(item: Node, design: Design, options: Options) -> list[Piece]:
    """The factors of a product with a category in it. Any other item is one piece."""
    pieces = [_piece(each, design, options) for each in _factors(item)]
    if pieces[1:] and not any(each.levels for each in pieces):
        return [_piece(item, design, options)]
    return pieces


def _factors(item: Node) -> list[Node]:
    match item:
        case Call("*", (left, right)):
            return _factors(left) + _factors(right)
        case Call("/", (left, right)) if names_in(left):
            return [*_factors(left), Call("/", (Constant(1.0), right))]
    return [item]


def _piece(expression: Node, design: Design, options: Options) -> Piece:
    names = names_in(expression)
    by_column = {each.column: each for each in design.encoding.predictors}
    columns = [by_column[column_of(name, design.table.x_names)] for name in names]
    piece = Piece(expression, tuple(zip(names, columns, strict=True)))
    if history := design.encoding.history:
        in_one_row = expanded(expression, design.table.x_names)
        own = (each for each in history.earlier if each.key in names_in(in_one_row))
        piece = replace(
            piece, in_one_row=in_one_row, earlier=tuple((each.key, each.predictor) for each in own)
        )
    for column in columns:
        if column.levels and not piece.is_column:
            raise Refusal(
                VALUE,
                f"{quoted(column.name)} is a category, so {piece.text} has no value. In terms, a "
                "category stands alone or in a product, and commas go between the terms.",
            )
    if piece.is_column:
        return replace(piece, levels=columns[0].levels)
    functions = (call.name for call in calls_in(expression))
    require_years(design.table, [each.place for each in columns], functions)
    values = piece.values(design.x)
    if (undefined := ~np.isfinite(values)).any():
        advice = (
            "A logarithm needs a number above 0, and a division one other than 0. Correct such "
            "rows, or give them a weight of 0."
        )
        if any(call.name in DATE_OPERATIONS for call in calls_in(expression)):
            advice = (
                "It needs dates. For a column of month numbers or names, put its heading alone in "
                "terms, and list it in categorical=."
            )
        where = design.places(undefined)
        raise Refusal(NUM, f"The term {piece.text} has no value in ", where, f". {advice}")
    if not (isinstance(expression, Call) and (calendar := _CALENDARS.get(expression.name))):
        return piece
    numbers = [number for number in calendar if number in values]
    first = baseline_of(piece.text, [calendar[each] for each in numbers], options)
    numbers.insert(0, numbers.pop(first))
    return replace(piece, levels=tuple(map(calendar.__getitem__, numbers)), numbers=tuple(numbers))


def _predictors(pieces: Sequence[Piece], has_baseline: bool) -> Iterator[tuple[Predictor, Made]]:
    """One for a piece alone. In a product, one for each mix of levels that has no baseline."""
    if len(pieces) == 1:
        [piece] = pieces
        column = piece.columns[0][1].column if piece.is_column else None
        name = piece.name if column is not None else _bracketed(piece)
        made = Made(((piece, None),))
        yield Predictor(name, 0, piece.levels, has_baseline or not piece.levels, column), made
        return
    source = "*".join(map(_bracketed, pieces))
    choices = [range(1, len(each.levels)) if each.levels else [None] for each in pieces]
    for levels in product(*choices):
        factors = tuple(zip(pieces, levels, strict=True))
        name = "*".join(
            _bracketed(piece) if level is None else f"({piece.name} = {piece.levels[level]})"
            for piece, level in factors
        )
        yield Predictor(name, 0, source=source), Made(factors)


def _bracketed(piece: Piece) -> str:
    """Its text, safe as a factor."""
    node = piece.expression
    is_loose = isinstance(node, Call) and not (node.name.isalnum() or node.name in "*/^")
    return f"({piece.text})" if is_loose else piece.text
