"""The option terms= as a shape for each column and a list of products, so that none is typed."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from xlreg.data.cells.quantities import folded
from xlreg.data.design.option_values import typed_number
from xlreg.data.design.term_reading import headings_in_terms, split_terms
from xlreg.data.design.terms import spelled
from xlreg.messages.notes import Refusal
from xlreg.messages.wording import plain_name
from xlreg.options import DEGREE, TERMS, Options
from xlreg.page.columns import numbers_of
from xlreg.page.setup import Setup

# The terms of each shape, with {} for the column.
PLAIN, _LOGARITHM = "{0}", "LN({0})"
_OF_NUMBERS = {
    PLAIN: "Straight",
    _LOGARITHM: "Logarithm",
    "{0}, {0}^2": "One bend",
    "{0}, {0}^2, {0}^3": "Two bends",
}
_OVER_TIME = {
    "{0}, LAG({0})": "This period and the last",
    "CARRYOVER({0})": "With carry-over",
    "DIFF({0})": "Change from the last period",
}
_HOURS = {
    "{0}, HOUR({0})": "Trend and hour",
    "{0}, WEEKDAY({0}), HOUR({0})": "Trend, weekday and hour",
    "HOUR({0})": "Hour only",
}
_OF_DATES = {
    PLAIN: "Trend",
    "{0}, MONTH({0})": "Trend and month",
    "{0}, QUARTER({0})": "Trend and quarter",
    "{0}, WEEKDAY({0})": "Trend and weekday",
    "{0}, MONTH({0}), WEEKDAY({0})": "Trend, month and weekday",
    "MONTH({0})": "Month only",
    "WEEKDAY({0})": "Weekday only",
}


def shapes_of(setup: Setup, name: str) -> dict[str, str]:
    """The label of each shape that the column can take, by its terms."""
    kind, values = setup.kind(name), numbers_of(setup.column(name))
    if kind not in ("numbers", "dates") or len(np.unique(values[:10_000])) < 3:
        return {}
    is_dated = kind == "dates" and values.min() >= 1
    shapes = _OF_DATES if is_dated else _OF_NUMBERS
    if kind == "dates" and (values % 1).any():
        shapes = shapes | (_HOURS if is_dated else {"HOUR({0})": "Hour only"})
    elif kind == "numbers" and setup.clocks and name not in setup.clocks:
        shapes = shapes | _OVER_TIME
    return {
        pattern.format(spelled(name)): label
        for pattern, label in shapes.items()
        if pattern != _LOGARITHM or values.min() > 0
    }


def yearly_groups(setup: Setup) -> dict[str, str]:
    """The label of each expression for by= that gives a group for each year of some dates."""
    return {
        f"YEAR({spelled(name)})": f"Year of {name}"
        for name in setup.dates
        if setup.column(name).name == name and np.ptp(numbers_of(setup.column(name))) > 366
    }


def terms_of(setup: Setup) -> list[str]:
    """The terms as they stand, whether or not terms= lists them."""
    if typed := setup.options.get(TERMS.name):
        return [spelled(each) if each in setup.columns else each for each in split_terms(typed)]
    powers = range(1, int(typed_number(setup.options.get(DEGREE.name, "1")) or 1) + 1)
    return [
        spelled(name) + (f"^{power}" if power > 1 else "")
        for name in setup.x
        for power in powers
        if power == 1 or shapes_of(setup, name)
    ]


def columns_of(setup: Setup, term: str) -> list[str]:
    """The columns that a term uses. Only those in its text are tried, as a table may be wide."""
    text = folded(term)
    near = [name for name in setup.columns if name.casefold() in text]
    with suppress(Refusal):
        return headings_in_terms(Options({TERMS.name: term}), near)
    return []


def shape_of(setup: Setup, name: str, terms: Sequence[str]) -> str:
    """The terms that use this column alone, spelled as one of its shapes if they are one."""
    own = [term for term in terms if name.casefold() in term.casefold()]
    text = ", ".join(term for term in own if columns_of(setup, term) == [name])
    return next((each for each in shapes_of(setup, name) if folded(each) == folded(text)), text)


def with_shape(setup: Setup, name: str, shape: str) -> list[str]:
    """The terms, with the column's own replaced where the first of them stood."""
    terms = terms_of(setup)
    is_own = [columns_of(setup, term) == [name] for term in terms]
    others = [term for term, own in zip(terms, is_own, strict=True) if not own]
    at = is_own.index(True) if any(is_own) else len(others)
    return [*others[:at], *split_terms(shape), *others[at:]]


def product_of(setup: Setup, names: Sequence[str]) -> str:
    """The product of the columns' first terms, such as LN(Price)*Promo."""
    firsts = (split_terms(shape_of(setup, name, terms_of(setup))) for name in names)
    return "*".join([*own, spelled(name)][0] for own, name in zip(firsts, names, strict=True))


def change_label(setup: Setup, listed: str) -> str:
    """What these terms change, such as "Fit Price with one bend" or "Add Price × Promo"."""
    before, after = terms_of(setup), split_terms(listed)
    changed = {name for term in set(before) ^ set(after) for name in columns_of(setup, term)}
    if len(changed) == 1:
        [name] = changed
        own = sorted(split_terms(shape_of(setup, name, after)))
        for shape, label in shapes_of(setup, name).items():
            if sorted(split_terms(shape)) == own:
                return f"Fit {plain_name(name)} with {label.lower().removeprefix('with ')}"
    added = [shown(setup, term) for term in after if term not in before]
    return f"{'Add' if set(before) <= set(after) else 'Use'} {', '.join(added)}"


def shown(setup: Setup, term: str) -> str:
    """A term for reading, and not for typing."""
    for name in columns_of(setup, term):
        term = term.replace(spelled(name), name)
    return term.replace("*", " × ")
