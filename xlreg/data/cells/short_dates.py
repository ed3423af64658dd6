"""Dates in text that lack their century or their year. The column as a whole supplies it.

Texts come in lower case, in the order of their rows, and are given back with four-digit years.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from xlreg import dates
from xlreg.dates import FIRST_DATE, LAST_DATE, MARCH_1900, MOST_STEPS
from xlreg.models.arrays import Floats, is_monotone

# Text such as Mar-08: its month, and the number beside it, which may be a day or a year.
MonthLabel = tuple[int, int]

# Days with no year start in one of these, so that 29 February can come where the steps need it.
STAND_IN_YEARS = (2025, 2024, 2023)
# The usual steps of a series of months or years, in months.
MONTH_STEPS = (1, 2, 3, 4, 6, 12, 24, 60, 120)
# Excel reads two digits as one of the hundred years from here.
EXCELS_FIRST_YEAR = 1930
HALF_YEAR = dt.timedelta(days=183)
_SHORT_YEAR = re.compile(
    rf"({dates.MONTH_NAME}[-/']|(?:\d\d?|{dates.MONTH_NAME})[-/. ]+(?:\d\d?|{dates.MONTH_NAME})"
    r"[-/., ]+)(\d\d)((?:[ t].*)?)",
    re.ASCII,
)


class KnownDates(NamedTuple):
    """The fitted rows' dates, which new rows continue."""

    first: dt.date
    last: dt.date
    # The date of each label. Empty if the labels are months, and None if there are no labels.
    days: Mapping[MonthLabel, dt.date] | None

    @classmethod
    def of(cls, texts: Sequence[str], serials: Floats) -> Self | None:
        if not len(serials) or serials.min() < MARCH_1900 or serials.max() > LAST_DATE:
            return None
        labels = _labels(texts)
        if not labels and serials.max() < FIRST_DATE:
            return None
        first, last = dates.as_days(np.array([serials.min(), serials.max()])).tolist()
        return cls(first, last, _days_if_likelier(list(labels.values())) if labels else None)


def with_years(texts: list[str], known: KnownDates | None) -> list[str]:
    """The texts, with those such as Mar-08 as whole dates if they are days."""
    labels = _labels(texts)
    if not labels:
        return texts
    own = list(labels.values())
    days: Mapping[MonthLabel, dt.date] = _days_if_likelier(own)
    if known and known.days is not None:
        days = known.days
    if known and days:
        days = {label: day for label in own if (day := _new_day(label, known))}
    spelled = {text: days[label].isoformat() for text, label in labels.items() if label in days}
    if not days and (known or _are_regular_months(own)):
        # 24-Mar is how some countries' Excel shows March 2024.
        spelled = {text: f"{text[3:]}-{text[:2]}" for text in labels if text[:2].isdigit()}
    return [spelled.get(text, text) for text in texts]


def with_centuries(texts: list[str], known: KnownDates | None) -> list[str]:
    """The texts, with two-digit years in the centuries that keep their run unbroken."""
    found = [_SHORT_YEAR.fullmatch(text) for text in texts]
    years = {int(each[2]) for each in found if each}
    first = _first_year(years)
    if known:
        first = max((known.first.year + known.last.year + 1) // 2 - 50, 1900)
    if not years or first == EXCELS_FIRST_YEAR:
        return texts

    def whole(match: re.Match[str]) -> str:
        start = match[1].replace("'", "-")
        return f"{start}{first + (int(match[2]) - first) % 100}{match[3]}"

    return [whole(each) if each else text for each, text in zip(found, texts, strict=True)]


def are_days(texts: Sequence[str]) -> bool:
    """Whether a column's labels are taken for days, and so get a stand-in year."""
    return bool(_days_if_likelier(list(_labels(texts).values())))


def note(name: str, texts: Sequence[str]) -> str | None:
    """Says how a column's labels were read, if they were taken for days or might have been."""
    labels = list(_labels(texts).values())
    if days := _days_if_likelier(labels):
        return (
            f"{name} holds days with no year, so they are counted as if they began in "
            f"{min(days.values()).year}. For weekdays, or days that come again, write the year."
        )
    if len({number for _, number in labels}) > 1 and _are_regular_days(_as_days(labels)):
        return (
            f"The numbers beside the months in {name} are read as years. If they are days, write "
            "each date with its year."
        )
    return None


def _labels(texts: Sequence[str]) -> dict[str, MonthLabel]:
    found = (dates.MONTH_AND_NUMBER.fullmatch(text) for text in texts)
    return {
        each[0]: (dates.MONTHS[each[1] or each[4]], int(each[2] or each[3]))
        for each in found
        if each
    }


def _days_if_likelier(labels: list[MonthLabel]) -> dict[MonthLabel, dt.date]:
    """The labels' dates if they are better read as days than as months, and else nothing."""
    days = _as_days(labels)
    if len(days) < 3:
        return {}
    as_days, as_months = _are_regular_days(days), _are_regular_months(labels)
    if as_days != as_months:
        return days if as_days else {}
    # Both readings fit, or neither does. Rows in the order of only one reading settle it.
    only_days = is_monotone(list(days.values())) and not is_monotone(_month_numbers(labels))
    return days if only_days else {}


def _as_days(labels: list[MonthLabel]) -> dict[MonthLabel, dt.date]:
    """The most regular run of dates that the labels can be, or nothing if one is no day."""
    labels = list(dict.fromkeys(labels))
    # Days of a year that has 12 months of 31 days, so that every label has a place in it.
    places = [31 * month + day for month, day in labels]
    for step in (1, -1):
        if all(0 < (b - a) % 372 < 186 for a, b in pairwise(places[::step])):
            in_order = labels[::step]
            break
    else:
        # In no order, so the run starts after its longest gap.
        in_order, places = sorted(labels), sorted(places)
        start = max(range(len(places)), key=lambda at: (places[at] - places[at - 1]) % 372)
        in_order = in_order[start:] + in_order[:start]
    runs = [_dates_from(year, in_order) for year in STAND_IN_YEARS]
    best = max(runs, key=lambda run: (bool(run), _commonest_step(_day_numbers(run))[1]))
    return {label: best[label] for label in labels} if best else {}


def _dates_from(year: int, labels: list[MonthLabel]) -> dict[MonthLabel, dt.date]:
    """The dates of labels in order that start in `year`, or nothing if one is no day."""
    run = {}
    for before, label in pairwise([(0, 0), *labels]):
        year += label < before
        try:
            run[label] = dt.date(year, *label)
        except ValueError:
            return {}
    return run


def _new_day(label: MonthLabel, known: KnownDates) -> dt.date | None:
    """A new row's day: that of a known row, or else the last one up to half a year past them."""
    if known.days and label in known.days:
        return known.days[label]
    for year in range(known.last.year + 1, known.last.year - 2, -1):
        with suppress(ValueError):
            if (day := dt.date(year, *label)) <= known.last + HALF_YEAR:
                return day
    return None


def _day_numbers(days: Mapping[MonthLabel, dt.date]) -> list[int]:
    return sorted(day.toordinal() for day in days.values())


def _month_numbers(labels: list[MonthLabel]) -> list[int]:
    first = _first_year({year for _, year in labels})
    return [12 * ((year - first) % 100) + month for month, year in dict.fromkeys(labels)]


def _are_regular_days(days: Mapping[MonthLabel, dt.date]) -> bool:
    """Whether most steps are one and the same of up to four weeks, or are working days."""
    numbers = _day_numbers(days)
    step, share = _commonest_step(numbers)
    short = sum(b - a <= 4 for a, b in pairwise(numbers))
    return (step <= 28 and share >= MOST_STEPS) or short >= MOST_STEPS * max(len(numbers) - 1, 1)


def _are_regular_months(labels: list[MonthLabel]) -> bool:
    step, share = _commonest_step(sorted(_month_numbers(labels)))
    return step in MONTH_STEPS and share >= MOST_STEPS


def _commonest_step(numbers: list[int]) -> tuple[int, float]:
    """The commonest step between sorted numbers, and its share of all the steps."""
    steps = Counter(b - a for a, b in pairwise(numbers))
    step, count = steps.most_common(1)[0] if steps else (0, 0)
    return step, count / max(steps.total(), 1)


def _first_year(years: set[int]) -> int:
    """The first of the hundred years that these two-digit ones lie among."""
    # Counted from 30, where Excel's rule would break the run.
    places = sorted((year - EXCELS_FIRST_YEAR) % 100 for year in years)
    gaps = [(b - a, b) for a, b in pairwise(places)]
    if not gaps or places[0] + 100 - places[-1] > min(10, max(gaps)[0] - 1):
        return EXCELS_FIRST_YEAR
    widest, start = max(gaps)
    first = (start + EXCELS_FIRST_YEAR) % 100
    # Of 1926 to 1935 and 2026 to 2035, the run whose middle is nearer to 2000.
    return first + (2000 if first + (100 - widest) / 2 < 50 else 1900)
