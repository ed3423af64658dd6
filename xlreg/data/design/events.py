"""Reading the column that says which times ended in the event. It never guesses."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from xlreg.data.cells.levels import NONE, Levels, label, unwrapped
from xlreg.data.cells.quantities import folded
from xlreg.data.design.arguments import Table
from xlreg.data.design.option_values import typed_number
from xlreg.formula.cells import VALUE, quoted
from xlreg.messages.notes import Note, Refusal
from xlreg.messages.wording import listed, plain_name
from xlreg.models.arrays import Floats, Mask
from xlreg.options import EVENT_ROLE, EVENT_VALUE, Options

if TYPE_CHECKING:
    from xlreg.data.design.design import Design

# These answer the heading, so their meaning turns on it.
_YES, _NO = {"1", "yes", "y", "true"}, {"0", "no", "n", "false", NONE}
_HAPPENED = {
    *("dead", "died", "death", "deceased", "event", "failed", "failure", "broken"),
    *("relapse", "relapsed", "recurred", "churned", "cancelled", "canceled"),
}
_NOT_YET = {"alive", "living", "survived", "censored", "no event", "active", "running", "working"}
# Under such a heading, a yes may well mean that the event did not happen.
_OF_LASTING = re.compile(
    r"(?<![a-z])(cens|alive|living|surviv|active|running|working|retained|stayed|ongoing|still"
    r"|suspen|current|(free|not?|ok)(?![a-z]))"
)


def are_event_words(words: Iterable[str]) -> bool:
    """Whether they say by themselves which rows had the event, as dead and alive do."""
    return set(map(folded, words)) <= _HAPPENED | _NOT_YET


def read_events(table: Table, column: int, rows: Mask, options: Options) -> Floats:
    """1 for each of these rows that had the event, and 0 for the others."""
    name = table.x_names[column]
    levels = Levels.of(table.x, column, rows, name)
    texts = _texts(table, column, levels)
    if named := unwrapped(options[EVENT_VALUE]):
        number = typed_number(named)
        pairs = zip(texts, levels.keys, strict=True)
        is_event = [folded(text) == folded(named) or key == number for text, key in pairs]
        if not any(is_event):
            raise Refusal(
                VALUE,
                f"{EVENT_VALUE.name} is {quoted(named)}, but {quoted(name)} holds {listed(texts)}, "
                "so no row had the event.",
            )
    else:
        is_event = _plain_events(name, texts, column in table.recoding.ticks)
    return np.array(is_event, dtype=float)[levels.find(table.x, column)[rows]]


def _texts(table: Table, column: int, levels: Levels) -> list[str]:
    """The levels as the user wrote them. A column of ticks holds 0 and 1 by now."""
    if (tick := table.recoding.ticks.get(column)) is None:
        return list(map(label, levels.cells))
    return [(tick or "1") if key else "blank" for key in levels.keys]


def _plain_events(name: str, texts: list[str], are_ticks: bool) -> list[bool]:
    words = list(map(folded, texts))
    # Any tick is a yes, unless it is itself a word such as N or alive.
    is_negated = are_ticks and not (_NO | _NOT_YET).isdisjoint(words)
    if are_ticks:
        words = ["no" if each == "blank" else "yes" for each in words]
    answers, is_of_lasting = set(words) <= _YES | _NO, _OF_LASTING.search(folded(name))
    if are_event_words(words) or (answers and not (is_of_lasting or is_negated)):
        return [each in _HAPPENED | _YES for each in words]
    likely = _HAPPENED | (_NO if is_of_lasting or are_ticks else _YES if len(words) > 2 else set())
    example = next(
        (text for text, each in zip(texts, words, strict=True) if each in likely), texts[-1]
    )
    others = (len(texts) > 2) * (
        " Every other value then counts as a time that had not run out, so list any that means "
        "unknown in the option na=."
    )
    raise Refusal(
        VALUE,
        f"{quoted(name)} holds {listed(texts)}, and a guess at which means that the event "
        f"happened could turn every finding round. Say which, with an option such as "
        f"{EVENT_VALUE.name}={example}.{others}",
        remedy=(EVENT_VALUE.name, example),
    )


def _values(design: "Design", rows: Mask) -> list[str]:
    """What the column of events holds in some of the fitted rows."""
    table, column = design.table, design.table.roles[EVENT_ROLE]
    chosen = np.zeros(len(design.rows), dtype=bool)
    chosen[design.positions[rows]] = True
    return _texts(table, column, Levels.of(table.x, column, chosen, table.x_names[column]))


def event_name(design: "Design") -> str:
    """Such as Died, or Status = 2."""
    if EVENT_ROLE not in design.table.roles:
        return "the event"
    name = plain_name(design.table.x_names[design.table.roles[EVENT_ROLE]])
    values = _values(design, design.events)
    if len(values) > 1:
        return "the event"
    is_enough = folded(values[0]) in _YES and "stat" not in folded(name)
    return name if is_enough else f"{name} = {plain_name(values[0])}"


def event_note(design: "Design") -> Note:
    """Says which values were taken for the event."""
    if EVENT_ROLE not in design.table.roles:
        return Note("events", "Every time is taken to have ended in the event.")
    name = design.table.x_names[design.table.roles[EVENT_ROLE]]
    text = f"The event happened where {quoted(name)} is {listed(_values(design, design.events))}."
    if not design.events.all():
        others = listed(_values(design, ~design.events))
        text += f" Rows with {others} are censored: they are known only to have lasted that long."
    return Note("events", text)
