"""Each change that the page can ask for, as a function from one analysis to the next.

The page sends the name of an edit and its arguments, so it needs to know no option or column.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from xlreg.data import limits
from xlreg.data.design.terms import spelled
from xlreg.families import FAMILIES
from xlreg.formula.cells import VALUE
from xlreg.functions.options import COMMON, MODEL, OWNERS
from xlreg.messages.notes import Refusal
from xlreg.options import BASELINE, BY, CATEGORICAL, DEGREE, NUMBERS, TERMS, Y_COLUMNS
from xlreg.page import terms
from xlreg.page.analysis import (
    Analysis,
    FileName,
    applying,
    option_named,
    options_in,
    takes,
    with_options,
)
from xlreg.page.columns import kind_of
from xlreg.page.setup import Setup


def _with_terms(setup: Setup, listed: Sequence[str], x: Sequence[str]) -> Analysis:
    listed = list(dict.fromkeys(listed))
    is_plain = set(listed) == set(map(spelled, x)) and not _is_grouped_by(setup, x)
    changes = {TERMS.name: "" if is_plain else ", ".join(listed), DEGREE.name: ""}
    return with_options(replace(setup.settled(), x=x), changes)


def _is_grouped_by(setup: Setup, names: Sequence[str]) -> bool:
    """Whether by= reads any of these columns. Only terms= can then make it a term."""
    return BY.name in setup.options and not set(names).isdisjoint(setup.read_too)


def _with_x(setup: Setup, names: Sequence[str]) -> Analysis:
    x = [name for name in setup.columns if name in names]
    if TERMS.name not in setup.options and not _is_grouped_by(setup, x):
        return replace(setup.analysis, x=x)
    kept = [each for each in terms.terms_of(setup) if set(terms.columns_of(setup, each)) <= set(x)]
    return _with_terms(setup, [*kept, *(spelled(name) for name in x if name not in setup.x)], x)


def _without(setup: Setup, name: str) -> Analysis:
    """The analysis with a column freed for another use."""
    is_automatic = setup.analysis.x is None and TERMS.name not in setup.options
    rest = [each for each in setup.x if each != name]
    analysis = setup.analysis if is_automatic else _with_x(setup, rest)
    if name in setup.roles:
        analysis = with_options(analysis, {setup.roles[name].name: ""})
    return replace(analysis, weights=None) if name == analysis.weights else analysis


def _y(setup: Setup, name: str) -> Analysis:
    """A new y gets a new proposal, and keeps only the options that every model takes."""
    analysis = _without(setup, name)
    common = {each.name for each in COMMON} - {BASELINE.name, Y_COLUMNS.name}
    options = {key: value for key, value in analysis.options.items() if key in common}
    return replace(analysis, y=name, x=analysis.x or None, model=None, options=options, more_y=())


def _more_y(setup: Setup, numbers: str) -> Analysis:
    """Columns go by their numbers, since a heading may hold a comma. At first each gets a fit."""
    names = [
        name for name, each in setup.columns.items() if str(each.number) in numbers.split(", ")
    ]
    analysis = setup.analysis
    if analysis.x is not None or TERMS.name in setup.options:
        analysis = _with_x(setup, [name for name in setup.x if name not in names])
    usual = "replicates" if setup.has_groups else "separate"
    mode = analysis.options.get(Y_COLUMNS.name, "") if setup.ys[1:] else usual
    analysis = replace(analysis, y=setup.y, more_y=names)
    return with_options(analysis, {Y_COLUMNS.name: mode if names else ""})


def _tick(setup: Setup, name: str, is_ticked: bool) -> Analysis:
    others = [each for each in setup.x if each != name]
    return _with_x(setup, [*others, name] if is_ticked else others)


def _weights(setup: Setup, name: str) -> Analysis:
    return replace(_without(setup, name), weights=name or None)


def _option(setup: Setup, name: str, value: str) -> Analysis:
    """Sets an option. It brings another model if only that takes it, or in place of a proposal."""
    if name == MODEL.name:
        x = setup.x if TERMS.name in setup.options else setup.analysis.x
        return with_options(replace(setup.analysis, model=value, x=x), {})
    owners = (model for each, models in OWNERS.items() if each.name == name for model in models)
    implied = [each.name for each in FAMILIES if name in (own.name for own in each.implied_by)]
    models = (*([] if setup.analysis.model else implied), setup.model, *owners)
    model = next((each for each in models if takes(each, name, value)), setup.model)
    option = option_named(name, model)
    analysis = _without(setup, value) if option and option.role and value else setup.analysis
    if option not in COMMON:
        analysis = replace(analysis, model=model)
    if name == TERMS.name:
        return with_options(replace(analysis, x=setup.x), {name: value, DEGREE.name: ""})
    return with_options(analysis, {name: value})


def _compared(setup: Setup, text: str) -> Analysis:
    """The model of a row of the comparison, with the options that the comparison had."""
    changes = options_in(text)
    model = changes.pop(MODEL.name, setup.model)
    shared = applying(setup.options, setup.model, "REG_COMPARE")
    # The comparison sets these itself, for each of its models.
    options = {name: value for name, value in shared.items() if name not in ("degree", "select")}
    return with_options(replace(setup.analysis, model=model, options=options), changes)


def _kind(setup: Setup, name: str, kind: str) -> Analysis:
    """Ticks the column too. Any terms that it had as another kind give way to a plain one."""
    analysis, changes = _tick(setup, name, True), {}
    if TERMS.name in setup.options:
        own = [each for each in terms.terms_of(setup) if name not in terms.columns_of(setup, each)]
        analysis = _with_terms(setup, [*own, spelled(name)], analysis.x or ())
    for option, stands_for in ((CATEGORICAL, "labels"), (NUMBERS, "numbers")):
        is_listed = kind == stands_for != kind_of(setup.column(name))
        others = [each for each in setup.listed(option) if each != name]
        changes[option.name] = ", ".join([*others, name] if is_listed else others)
    return with_options(analysis, changes)


def _shape(setup: Setup, name: str, shape: str) -> Analysis:
    return _with_terms(setup, terms.with_shape(setup, name, shape), setup.x)


def _product(setup: Setup, *names: str) -> Analysis:
    if len(set(names)) < len(names):
        raise Refusal(VALUE, "Choose two different columns.")
    return _with_terms(setup, [*terms.terms_of(setup), terms.product_of(setup, names)], setup.x)


def _drop_term(setup: Setup, term: str) -> Analysis:
    return _with_terms(setup, [each for each in terms.terms_of(setup) if each != term], setup.x)


def _baseline(setup: Setup, category: str, level: str) -> Analysis:
    others = [each for each in setup.baselines if not each.startswith(f"{category}=")]
    own = [f"{category}={level}"] if level else []
    return with_options(setup.analysis, {BASELINE.name: ",".join([*others, *own])})


def _rows(setup: Setup, rows: Sequence[int], are_fitted: bool) -> Analysis:
    before = set(setup.analysis.left_out)
    return replace(
        setup.settled(), left_out=sorted(before - {*rows} if are_fitted else before | {*rows})
    )


def _periods(setup: Setup, text: str) -> Analysis:
    if not re.fullmatch("[0-9]{1,9}", text.strip()) or not 1 <= int(text) <= limits.PERIODS:
        raise Refusal(VALUE, f"A forecast has from 1 to {limits.PERIODS:,} periods.")
    return replace(setup.analysis, periods=int(text))


def _second_file(field: str) -> Callable[..., Analysis]:
    def edit(setup: Setup, file: Sequence[str] | None) -> Analysis:
        changes: dict[str, Any] = {field: file and FileName(*file)}
        if field == "new_file":
            changes |= {"predicting": "file" if file else "values"}
        return replace(setup.analysis, **changes)

    return edit


EDITS: dict[str, Callable[..., Analysis]] = {
    "y": _y,
    "more y": _more_y,
    "x": _with_x,
    "tick": _tick,
    "weights": _weights,
    "option": _option,
    "compared": _compared,
    "kind": _kind,
    "shape": _shape,
    "product": _product,
    "drop term": _drop_term,
    "baseline": _baseline,
    "rows": _rows,
    "predicting": lambda setup, source: replace(setup.analysis, predicting=source),
    "typed": lambda setup, rows: replace(setup.analysis, typed=rows),
    "periods": _periods,
    "order": lambda setup, order: replace(setup.analysis, is_ranked=bool(order)),
    "new file": _second_file("new_file"),
    "test file": _second_file("test_file"),
}
