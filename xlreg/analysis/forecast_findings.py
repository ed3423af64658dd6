"""What a forecast found: its total, trend, season and drivers, and how it would have done."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np

from xlreg.analysis.effect_words import Wording
from xlreg.analysis.effects import effects_of
from xlreg.analysis.notes import notes_of
from xlreg.analysis.verdicts.judging import verdicts_of
from xlreg.data.design.timeline import Timeline
from xlreg.fits.descriptions import Interval
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import Grouped, forecasts_of, rows_by_level
from xlreg.fits.outlook import Course, Swing
from xlreg.messages.notes import Note, Voice
from xlreg.messages.rounding import about, percent, with_bounds
from xlreg.messages.wording import counted, either, listed, plain_name
from xlreg.models.arrays import Floats
from xlreg.options import LEVEL

MOST_NAMED = 3
# A move of this share of the level shows in the forecasts, so the findings must own to it.
VISIBLE = 0.04
_CAUTIONS = ("wild", "jump", "short", "zeros", "dropped", "gaps", "no fit")
_PATTERNS = {"day": "Within a day it", "week": "Within a week it", "year": "Over a year it"}


class ForecastFindings:
    def __init__(self, fit: Fit[Any], wording: Wording, new_x: Floats | None) -> None:
        """With no `new_x`, it speaks of the usual periods ahead, unless those need drivers."""
        self.fit, self.wording, self.forecasts = fit, wording, forecasts_of(fit)
        self.timeline, self.chance = Timeline.of(fit.design), 1 - fit.options[LEVEL]
        self.outcome, self.unit = wording.outcome, self.timeline.unit
        if new_x is None and not (self.timeline.drivers or fit.design.encoding.made_groups):
            horizon = max(each.horizon for each in self.forecasts.values())
            new_x = self.timeline.rows_at(self.timeline.following(horizon).values)
        self.ahead = {} if new_x is None else dict(self._by_group(new_x))

    def _by_group(self, x: Floats) -> Iterator[tuple[str, Floats]]:
        if not isinstance(self.fit, Grouped):
            yield "", x
            return
        width, groups = self.fit.design.encoding.width_within_group, self.fit.model
        for group, rows in zip(groups, rows_by_level(x[:, -1], len(groups)), strict=True):
            if group.name in self.forecasts and len(rows):
                yield group.name, x[rows, :width]

    def packed(self, room: int) -> list[Note]:
        """All of them, with the shortest neighbours joined until they fit the room."""
        on_series = self._on_groups() if isinstance(self.fit, Grouped) else self._on_series()
        found = [
            Note("finding", each) for each in (*self._on_totals(), *on_series, *self._on_drivers())
        ]
        found += [*(Note("accuracy", each) for each in self._on_backtest()), *self._cautions()]
        while len(found) > room:
            sizes = [len(Voice().say((*one.words, *other.words))) for one, other in pairwise(found)]
            at = sizes.index(min(sizes))
            found[at : at + 2] = [Note(found[at].kind, *found[at].words, " ", *found[at + 1].words)]
        return found

    def _on_totals(self) -> Iterator[str]:
        if (span := self._span()) is None:
            return
        totals = {name: self.forecasts[name].total(x) for name, x in self.ahead.items()}
        total = Interval(*map(sum, zip(*totals.values(), strict=True)))
        if not np.isfinite(total).all():
            return
        count, last = len(span), self.timeline.name(span[-1])
        start = f"Over the {counted(count, self.unit)} to {last}" if count > 1 else f"For {last}"
        if (np.diff(self.timeline.clock.periods(span)) > 1).any():
            start = f"Over {count:,} separate {self.unit}s up to {last}"
        if len(totals) == 1:
            [name] = totals
            subject = self.outcome + (f" for {self._group} = {plain_name(name)}" if name else "")
            mean = f", which is {about(total.value / count, 3)} {_each(self.unit)} on average"
            what = f"total {_figure(total)}{mean}" if count > 1 else f"be {_figure(total)}"
            yield f"{start}, {subject} is forecast to {what}."
            return
        yield (
            f"{start}, {self.outcome} is forecast to total {_figure(total)} across "
            f"{len(totals):,} groups, with bounds that hold even if they all err alike."
        )
        largest = sorted(totals, key=lambda each: -abs(totals[each].value))
        parts = [f"{_figure(totals[each])} for {plain_name(each)}" for each in largest[:MOST_NAMED]]
        which = "totals" if len(totals) <= MOST_NAMED else "largest totals"
        yield f"By {self._group}, the {which} are {listed(parts)}."

    def _span(self) -> Floats | None:
        """The new rows' times, if they are later periods, each once and the same in every group."""
        times = [np.sort(self.timeline.column.values(x)) for x in self.ahead.values()]
        if not times or not len(first := times[0]) or first[0] <= self.timeline.times[-1]:
            return None
        is_run = (np.diff(self.timeline.clock.periods(first)) > 0).all()
        return first if is_run and all(np.array_equal(first, each) for each in times) else None

    @property
    def _group(self) -> str:
        assert isinstance(self.fit, Grouped)
        return plain_name(self.fit.column.name)

    def _on_series(self) -> Iterator[str]:
        [forecast] = self.forecasts.values()
        course, swings = forecast.course, forecast.swings
        aside = ["its season"] * bool(swings) + ["the drivers"] * bool(self.timeline.drivers)
        start = f"Apart from {listed(aside)}, " if aside else ""
        level = f"{self.outcome} now stands at about {about(course.level, 3)}"
        yield f"{start}{level}{self._on_trend(course, forecast.horizon)}."
        yield from map(_on_swing, swings)
        if not swings and forecast.has_season:
            yield "It shows no clear season."

    def _on_trend(self, course: Course, horizon: int) -> str:
        step, size = abs(course.step), about(abs(course.step))
        if course.is_percent:
            # A daily growth of "under 0.1%" would hide a large yearly one.
            size = percent(step) if step >= 0.001 else f"{about(100 * step)}%"
        move = f"{'rise' if course.step > 0 else 'fall'} by about {size} {_each(self.unit)}"
        if course.p < self.chance:
            return f", and is forecast to {move}"
        if step * horizon > VISIBLE * (1 if course.is_percent else abs(course.level)):
            return f". It has no clear trend, though the forecast lets it {move}"
        return ", with no clear trend"

    def _on_groups(self) -> Iterator[str]:
        ways: dict[str, list[str]] = {}
        peaks: dict[str, list[str]] = {}
        for name, forecast in self.forecasts.items():
            course = forecast.course
            way = "is rising" if course.step > 0 else "is falling"
            ways.setdefault(way if course.p < self.chance else "has no clear trend", []).append(
                plain_name(name)
            )
            for each in forecast.swings[:1]:
                peaks.setdefault(f"highest {each.high} and lowest {each.low}", []).append(
                    plain_name(name)
                )
        clauses = (f"{way} for {self._some(names)}" for way, names in ways.items())
        yield f"{self.outcome} {'; it '.join(clauses)}."
        if peaks:
            peak = max(peaks, key=lambda each: len(peaks[each]))
            every, alike = self._some([*chain(*peaks.values())]), self._some(peaks[peak])
            end = f", {peak}." if len(peaks) == 1 else f". It is {peak} for {alike}."
            yield f"There is a clear season for {every}{end}"

    def _some(self, names: list[str]) -> str:
        return (
            f"every {self._group}"
            if len(names) == len(self.forecasts) > 1
            else listed(names, MOST_NAMED)
        )

    def _on_drivers(self) -> Iterator[str]:
        places = {each.place: each.name for each in self.timeline.drivers}
        if not places:
            return
        verdicts, told, others = verdicts_of(self.fit), set[int](), list[str]()
        effects = effects_of(self.fit, [each.name for each in self.wording.dated])
        for effect in effects:
            verdict, place = verdicts.of(effect.predictor), effect.predictor.place
            if place not in places or place in told or not verdict or verdict.word == "unclear":
                continue
            if (
                verdict.word == "linked"
                and effect.p < self.chance
                and len(told) - len(others) < MOST_NAMED
            ):
                text = self.wording.sentence(effect)
                yield (
                    f"For {self._group} = {plain_name(effect.group)}: {text}"
                    if effect.group
                    else text
                )
            else:
                others.append(plain_name(places[place]))
            told.add(place)
        # A driver with no effect at all was left out, and a caution says why.
        is_any_dropped = any(each.kind == "dropped" for each in notes_of(self.fit))
        used = {each.predictor.place for each in effects if each.change.value or not is_any_dropped}
        if others:
            also = "also " * (len(told) > len(others))
            yield f"There is {also}a link with {listed(others, MOST_NAMED)}."
        if unclear := [
            name for place, name in places.items() if place not in told and place in used
        ]:
            yield f"The data show no clear link with {either(unclear)}."

    def _on_backtest(self) -> Iterator[str]:
        tests = [test for each in self.forecasts.values() if (test := each.backtest)]
        if not tests:
            yield "There are too few rows to check the method on the latest ones."
            return
        counts = [each.periods for each in tests]
        error, naive = np.average(
            [(each.error, each.naive_error) for each in tests], axis=0, weights=counts
        )
        rounding = 1e-9 * np.abs(self.fit.design.y).max()
        digits = 2 if about(error) != about(naive) else 3
        ours, theirs = (about(each, digits) if each > rounding else "0" for each in (error, naive))
        kinds = {each.repeated for each in tests}
        repeated = kinds.pop() if len(kinds) == 1 else "season or value"
        latest = counted(counts[0], self.unit).removeprefix("1 ")
        latest = latest if len(set(counts)) == 1 else f"few {self.unit}s"
        yield (
            f"Forecasting the last {latest} from earlier ones, the method missed by {ours} on "
            f"average, against {theirs} for repeating the last {repeated}."
        )

    def _cautions(self) -> Iterator[Note]:
        notes = notes_of(self.fit)
        for kind in _CAUTIONS:
            yield from [each for each in notes if each.kind == kind][:1]
        if any(self.forecasts[name].is_floored(x) for name, x in self.ahead.items()):
            text = "has never been negative, so forecasts and bounds below 0 are given as 0."
            where = "In some groups, " * bool(self.fit.design.y.min() < 0)
            yield Note("caution", f"{where}{self.outcome} {text}")


def _on_swing(swing: Swing) -> str:
    start = _PATTERNS.get(swing.cycle, f"It repeats every {swing.periods:g} periods, and next")
    return (
        f"{start} is highest {swing.high}, about {about(swing.above)} above the trend, and lowest "
        f"{swing.low}, {about(swing.below)} below."
    )


def _figure(total: Interval) -> str:
    is_exact = total.high - total.low <= 1e-4 * abs(total.value)
    # People copy this figure into a budget, so it keeps more digits than its bounds deserve.
    value, low, high = Interval(total.value) if is_exact else total
    return "".join(with_bounds(value, low, high, digits=3 + (abs(value) >= 1000)))


def _each(unit: str) -> str:
    return "an hour" if unit == "hour" else f"a {unit}"
