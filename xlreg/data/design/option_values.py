"""The value of an option, from the text that was typed for it."""

import re

from xlreg.data.cells.quantities import MARKS, is_ambiguous, read_quantities
from xlreg.formula.cells import VALUE, quoted
from xlreg.messages.notes import Refusal
from xlreg.options import Choice, Number, Option, Switch

_SWITCHES = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}


def read_value(option: Option[object], text: str) -> object:
    """Raises KeyError for text that is no value of the option."""
    match option.kind:
        case _ if not text:
            raise KeyError(text)
        case Switch(words):
            return None if text.lower() == "auto" and "auto" in words else _SWITCHES[text.lower()]
        case Choice(words, otherwise):
            known = {_bare(word): word for word in words}
            return known.get(_bare(text), text) if otherwise else known[_bare(text)]
        case Number() as kind if text.lower() == kind.unlimited:
            return None
        case Number() as kind:
            if (number := typed_number(text)) is None or not kind.allows(number):
                raise KeyError(text)
            # Nobody writes one tree as 1.000.
            if kind.is_whole and is_ambiguous(text):
                raise KeyError(text)
            return int(number) if kind.is_whole else number
    return text


def typed_number(text: str) -> float | None:
    """A number in an option, with either decimal mark. Refuses 1,500, which has two meanings."""
    if "," in text and is_ambiguous(text) == MARKS:
        small, large = (text.replace(",", mark) for mark in (".", ""))
        reason = f"{quoted(text)} may mean {small} or {large}. Type the one that you mean."
        raise Refusal(VALUE, reason)
    return read_quantities([text.replace(",", ".")])[0]


def _bare(word: str) -> str:
    """So that 1/X² is 1/x^2, and Michaelis-Menten is michaelis_menten."""
    return re.sub(r"[-–_^\s]", "", word.lower()).replace("²", "2")
