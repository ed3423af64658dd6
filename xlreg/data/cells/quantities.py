"""Quantities stored as text. A spelling with two meanings is read only if others settle it."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal

from xlreg import dates
from xlreg.data.cells import short_dates
from xlreg.data.cells.short_dates import KnownDates
from xlreg.models.arrays import Floats, is_monotone

_MISSING = re.compile(r"n[./]? ?a\.?|nan|nat|null|missing|not (available|applicable)|[*.?…]+|:")
# The conventions that a table is known to follow: decimal marks, and orders of day and month.
Habits = frozenset[str]
MARKS, ORDERS = frozenset(".,"), frozenset({"dmy", "mdy"})
# East Asian keyboards type full-width forms of the ASCII letters and digits.
FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
# Zero-width spaces and joiners, marks of direction, the soft hyphen and the byte order mark.
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\u200e\u200f\u00ad\ufeff"), "")
_SPACING = FULL_WIDTH | _INVISIBLE | str.maketrans("\u2212–\u00a0\u202f\u2009’", "--   '")
_CURRENCY = "[$€£¥₹₩₽₺₪]"
_LOGICALS = {"true": 1.0, "false": 0.0}
_DIGIT = re.compile("[0-9]")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_FORMATTED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>(?:e[-+]?\d{1,3})?)"
    rf" ?(?P<after>{_CURRENCY}|%|)",
    re.ASCII,
)
# Keyed by the decimal mark. Lakh grouping, as in 12,34,567, comes only with a decimal point.
_NUMERALS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d+)?"),
}
# Such as 2nd, 18-25, 65+ and 1 - Poor.
_LABEL = re.compile(
    r"\d+(st|nd|rd|th)\b.*|(?!\d{4}-\d\d$)[\d.,]+ ?(-|to) ?[\d.,]+\D*|\d+ ?\+\D*"
    r"|\d+ ?[-.:)] ?[^\W\d]\D*"
)
_MONEY = r"(?:usd|eur|gbp|chf|jpy|cny|cad|aud|nzd|inr|sek|nok|dkk|pln|czk|brl|zar|kr|rs|zł|kč)\.?"
# Text that starts like a number or a date, such as 5 kg, USD 20 or Mar 3rd.
_UNSURE = re.compile(
    rf"[-+(~≈']? ?(?:{_CURRENCY}|[a-z]{{1,2}}\$|{_MONEY})? ?-?[.,]?\d[^<>=]*|r ?\d+[.,]\d\d"
    rf"|(?:[a-z]{{3,9}},? )?(?:\d\d?[-/. ]+)?{dates.MONTH_NAME}[-/., ]+\d.*"
)
# A letter for the first digit counts only before a decimal mark, as O2 and L1 are names.
_MISTYPED = re.compile(r"[-+(]?(?:[oli]\d*[.,]|[.,])?\d[\d.,:/' oli%)+-]*")
_ENDS_IN_TWO_DIGITS = re.compile(rf"({dates.MONTH_NAME}|\d{{4}}|\d\d[-/.]\d\d)[-/.](\d\d)")
_ROUND_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
# As the World Bank heads a year's column.
_LABELLED_YEAR = re.compile(r"(\d{4}) \[yr\1\]")
SHORT_DATE = re.compile(r"\d\d[-/.]\d\d[-/.]\d\d")
# No number or date is longer, and the patterns need never see a paragraph.
_LONGEST = 60


def read_quantities(
    texts: Sequence[str], *habits: Habits, known: KnownDates | None = None
) -> list[float | None]:
    """The number that each text of one column spells, or None if none or not for sure.

    A spelling with two meanings, such as 1,234, is settled by the column's other texts, or else by
    the first of the `habits` that bears on it. Dates with no century or no year follow any `known`.
    """
    tidy = list(map(_normalised, texts))
    if not any(map(_may_spell_number, tidy)):
        return [None] * len(tidy)
    plain = [float(text) if _PLAIN.fullmatch(text) else None for text in tidy]
    # Evidence for both marks leaves 3.410 unread, where no evidence at all would read it as plain.
    fallback = MARKS if _may_be_thousands(tidy) else frozenset[str]()
    is_all_plain = None not in plain and not fallback and not any("," in each for each in habits)
    if is_all_plain or _mixes_currencies(tidy):
        return list(map(_finite, plain))
    tidy = short_dates.with_years(tidy, known)
    if _has_ambiguous_years(tidy) and not any(ORDERS & each for each in habits):
        return list(map(_finite, plain))
    readings = list(map(_readings, short_dates.with_centuries(tidy, known)))
    return _resolved(readings, plain, (_proven_habits(readings), *habits, fallback))


def _resolved(
    readings: list[dict[str, float]], plain: list[float | None], evidence: Sequence[Habits]
) -> list[float | None]:
    """One number for each text. Of two readings, the first `evidence` that bears on them picks."""
    chosen = {
        pair: next(filter(None, (pair & each for each in evidence)), None)
        for pair in (MARKS, ORDERS)
    }

    def resolve(found: dict[str, float], as_plain: float | None) -> float | None:
        if len(set(found.values())) < 2:
            return next(iter(found.values()), as_plain)
        if (habits := chosen[frozenset(found)]) is None:
            return as_plain
        return found[min(habits)] if len(habits) == 1 else None

    return [_finite(resolve(*each)) for each in zip(readings, plain, strict=True)]


def _mixes_currencies(texts: Sequence[str]) -> bool:
    return len(set(re.findall(_CURRENCY, "".join(filter(_FORMATTED.fullmatch, texts))))) > 1


def habits_of(texts: Iterable[str]) -> Habits:
    """What the texts prove, as 1,5 proves the decimal comma and 25/01/2024 the order dmy."""
    tidy = list(map(_normalised, texts))
    if _may_start_with_year(tidy):
        tidy = [text for text in tidy if not SHORT_DATE.fullmatch(text)]
    return _proven_habits(map(_readings, tidy))


def is_ambiguous(text: str) -> Habits:
    """MARKS or ORDERS if the text has a different value under each of the two, else nothing."""
    found = _readings(_normalised(text))
    return frozenset(found if len(set(found.values())) > 1 else ())


def _proven_habits(readings: Iterable[dict[str, float]]) -> Habits:
    """The habits that some text needs, as it has no other reading."""
    return frozenset(habit for found in readings if len(found) == 1 for habit in found if habit)


def _may_be_thousands(texts: Sequence[str]) -> bool:
    """Whether texts are such as 950 and 3.410, which would keep its last 0 only as thousands."""
    if not any(len(text) == 3 and text.isdigit() for text in texts):
        return False
    return any(_ROUND_THOUSANDS.fullmatch(text) for text in texts)


def _has_ambiguous_years(texts: Sequence[str]) -> bool:
    """Whether the last two digits may be days, as in Jan-05, or end a season, as in 2010-11."""
    ends = [found for text in texts if (found := _ENDS_IN_TWO_DIGITS.fullmatch(text))]
    starts, lasts = {found[1] for found in ends}, {int(found[2]) for found in ends}
    if len(lasts) < 2 or any(len(start) == 4 and start.isdigit() for start in starts):
        return len(lasts) > 1 and all(found[1][2:] == f"{int(found[2]) - 1:02}" for found in ends)
    return (len(lasts) > max(12, len(starts)) and max(lasts) <= 31) or _may_start_with_year(texts)


def _may_start_with_year(texts: Sequence[str]) -> bool:
    """Whether dates such as 24-01-16 and 24-02-07 are better read with the year first."""
    days = [(text[:2], text[3:5], text[6:]) for text in texts if SHORT_DATE.fullmatch(text)]
    if len(days) < 5 or any(
        year >= "30" or month > "12" or day > "31" for year, month, day in days
    ):
        return False
    lasts = [day for _, _, day in days]
    # Read as years, the last parts would go back and forth, or pass over more than twelve.
    is_odd = not is_monotone(lasts) or len(set(lasts)) > 12
    return is_monotone(list(map("".join, days))) and is_odd


def note_on_short_dates(name: str, texts: Iterable[str]) -> str | None:
    """Says how texts such as Mar-08 were read, where that is not evident."""
    return short_dates.note(name, list(map(_normalised, texts)))


def are_days_with_no_year(texts: Iterable[str]) -> bool:
    return short_dates.are_days(list(map(_normalised, texts)))


def known_dates(texts: Iterable[str], serials: Floats) -> KnownDates | None:
    """What a column's texts and numbers show of its dates, if it holds any."""
    return KnownDates.of(list(map(_normalised, texts)), serials)


def is_missing_mark(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.strip().casefold()))


def looks_like_quantity(text: str) -> bool:
    """Whether text is such as 5 kg or 03/04/2024, but not a label such as 2nd, 18-25 or 65+."""
    tidy = _normalised(text)
    if not _DIGIT.search(tidy):
        return False
    is_label = _LABEL.fullmatch(tidy) and not re.fullmatch(rf"\d+\W+{dates.MONTH_NAME}", tidy)
    return not is_label and bool(_UNSURE.fullmatch(tidy) or _MISTYPED.fullmatch(tidy))


def could_be_name(text: str) -> bool:
    """Whether text is unlike 1O.5, a dash or <LOD, which stand where a number should."""
    tidy = _normalised(text)
    return not (_MISTYPED.fullmatch(tidy) or tidy in ("-", "—") or tidy.startswith(("<", ">")))


def _normalised(text: str) -> str:
    """The text as the patterns expect it: trimmed, in lower case, with ASCII digits and signs."""
    text = text.strip()
    if len(text) > _LONGEST:
        return "text"
    return (text if text.isascii() else text.translate(_SPACING)).lower()


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _may_spell_number(text: str) -> bool:
    return text in _LOGICALS or bool(_DIGIT.search(text))


def _readings(text: str) -> dict[str, float]:
    """Each number that the text may be, keyed by the convention that makes it so."""
    if not _may_spell_number(text):
        return {}
    if text in _LOGICALS:
        return {"": _LOGICALS[text]}
    if year := _LABELLED_YEAR.fullmatch(text):
        return {"": float(year[1])}
    return _number_readings(text) or dates.readings(text)


def _number_readings(text: str) -> dict[str, float]:
    """The values of text such as $1,234.50, 12% or (5), keyed by the decimal mark."""
    bracketed = text.startswith("(") and text.endswith(")")
    match = _FORMATTED.fullmatch(text[1:-1] if bracketed else text)
    if not match:
        return {}
    signs = match["sign"] + match["inner"] + "-" * bracketed
    if len(signs) > 1 or (match["before"] and match["after"]):
        return {}
    found = {}
    for mark, numeral in _NUMERALS.items():
        if numeral.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
            number = Decimal(signs + digits + match["exponent"])
            found[mark] = float(number.scaleb(-2) if match["after"] == "%" else number)
    # A leading $ or £ goes with a decimal point, and nobody groups a mantissa or a percentage.
    if len(found) == 2 and match["before"] in ("$", "£"):
        del found[","]
    elif len(found) == 2 and (match["exponent"] or (match["after"] == "%" and "." in text)):
        del found["." if "," in text else ","]
    return found


def unspaced(text: str) -> str:
    """Text for comparing: without odd or invisible spaces, wide letters or separate accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(FULL_WIDTH | _INVISIBLE))
    return " ".join(text.split())


def folded(text: str) -> str:
    """Text for comparing, in which capitals do not count either."""
    return unspaced(text.casefold())
