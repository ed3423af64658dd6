"""One fit for each level of the column that by= names."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from xlreg.data.design.baselines import baseline_of
from xlreg.fits.capabilities import (
    Agreeing,
    ByHand,
    CellFormulas,
    Checkable,
    Choosing,
    Classes,
    Differentiable,
    Forecasting,
    HeldOut,
    Invertible,
    LeastSquares,
    LinestForms,
    Quoting,
    Rules,
    Sharing,
    SharingResult,
    SumOfTerms,
    Surviving,
    Symbolic,
    held_out,
    linest_forms,
    per_class,
)
from xlreg.fits.descriptions import (
    Interval,
    LinestForm,
    Part,
    Refer,
    Section,
    Steps,
    figures,
    footnote,
    text_section,
)
from xlreg.fits.f_test import FTest
from xlreg.fits.fit import C, Fit, NewWeights
from xlreg.fits.group_steps import group_steps
from xlreg.fits.group_tables import potency_section, quoted_section, sharing_section
from xlreg.fits.influence import outliers
from xlreg.fits.refusing import refusing
from xlreg.fits.shared_slopes import shared_slopes
from xlreg.formula.cells import Cell, Grid
from xlreg.messages.notes import Note, Refusal
from xlreg.messages.wording import shortened
from xlreg.models.arrays import Floats, Ints
from xlreg.models.predictors import Predictor
from xlreg.models.results import Diagnostics
from xlreg.options import LEVEL

# The first figure in each group's part of the summary.
GROUP_ROWS = "Rows in the group"
T = TypeVar("T")


class Group(NamedTuple):
    level: Cell
    name: str
    # Among the fitted rows.
    rows: Ints
    fit: Fit[Any] | Refusal


def rows_by_level(positions: Floats | Ints, count: int) -> list[Ints]:
    order = np.argsort(positions, kind="stable")
    return np.split(order, np.searchsorted(positions[order], np.arange(1, count)))


class Grouped(Fit[tuple[Group, ...]], CellFormulas, Classes, HeldOut, LinestForms):
    """The last column of its matrix x is the group, and the first are each group's own x."""

    # A choice holds for all the groups.
    passed: ClassVar = (Choosing,)
    # These are true of one equation or one tree. Ask each of `groups` for them.
    declined: ClassVar = (
        *(Differentiable, Invertible, Symbolic, Rules, Checkable, SumOfTerms),
        *(LeastSquares, ByHand, Quoting, Sharing, Agreeing, Forecasting, Surviving),
    )

    def capability(self, kind: type[C]) -> C | None:
        own = self.first.capability(kind)
        if kind is CellFormulas and self.design.class_labels:
            # The classes share one table of steps, which cannot be stacked by group.
            return None
        return own if own is None or kind in self.passed else super().capability(kind)

    @property
    def column(self) -> Predictor:
        assert self.design.encoding.group
        return self.design.encoding.group

    @cached_property
    def groups(self) -> dict[str, Fit[Any]]:
        """By level, the fit of each group that has one."""
        return {each.name: each.fit for each in self.model if isinstance(each.fit, Fit)}

    @property
    def first(self) -> Fit[Any]:
        return next(iter(self.groups.values()))

    @property
    def title(self) -> str:
        return f"{self.first.title}, for each {self.column.name}"

    def _labelled(self, group: Group, part: Part) -> Part:
        own = {self.column.name: group.level, "Rows used": float(len(group.rows))}
        # A column of the user's may be called Leaf or Rule too.
        theirs = {f"{key} " if key in own else key: each for key, each in part.labels.items()}
        return replace(part, labels={**own, **theirs})

    @cached_property
    def parts(self) -> list[Part]:
        return [
            self._labelled(group, part)
            for group in self.model
            for part in (group.fit.parts if isinstance(group.fit, Fit) else self._failed())
        ]

    def _failed(self) -> Iterator[Part]:
        """Errors in the shape of a sound group's blocks, so that those below keep their rows."""
        classes = self.design.class_labels
        for part in self.first.parts if classes else self.first.parts[:1]:
            estimates = [each._replace(value=math.nan, error=math.nan) for each in part.estimates]
            statistics = dict.fromkeys(part.statistics, math.nan)
            labels = part.labels if classes else dict.fromkeys(part.labels, "")
            yield Part(estimates, statistics, part.block_rows, labels)

    @property
    def equations(self) -> list[str]:
        return [each for fit in self.groups.values() for each in fit.equations]

    def steps(self, cells: Mapping[Predictor, str], x: Floats, ref: Refer) -> Steps:
        fits = {at: each.fit for at, each in enumerate(self.model) if isinstance(each.fit, Fit)}
        own = x[:, : self.design.encoding.width_within_group]
        return group_steps(self.column, fits, cells, own, ref)

    def _asked(self, x: Floats, ask: Callable[[Fit[Any], Ints], Any]) -> Floats:
        """Each row's answer from its own group, or NaN. `ask` gets a fit and its rows of x."""
        answers = np.full((*np.shape(ask(self.first, np.arange(0)))[:-1], len(x)), np.nan)
        for group, rows in zip(self.model, rows_by_level(x[:, -1], len(self.model)), strict=True):
            if len(rows) and isinstance(group.fit, Fit):
                answers[..., rows] = ask(group.fit, rows)
        return answers

    def for_new(self, x: Floats, ask: Callable[[Fit[Any], Floats, Ints], Any]) -> Floats:
        """Each new row's answer from its own group. NaN for a level that the group never had."""

        def masked(fit: Fit[Any], rows: Ints) -> Floats:
            own = x[rows, : self.design.encoding.width_within_group]
            return np.where(fit.design.has_levels_of(own), ask(fit, own, rows), np.nan)

        return self._asked(x, masked)

    def predict(self, x: Floats) -> Floats:
        return self.for_new(x, lambda fit, own, _: fit.predict(own))

    @property
    def is_probability(self) -> bool:
        return self.first.is_probability

    @cached_property
    def per_class(self) -> Sequence[Fit[Any]]:
        def of_class(group: Group, at: int) -> Group:
            fit = group.fit
            return group._replace(fit=per_class(fit)[at]) if isinstance(fit, Fit) else group

        return [
            Grouped(self.design, self.options, tuple(of_class(each, at) for each in self.model))
            for at in range(len(self.design.class_labels))
        ]

    def why_no_interval(self, interval: str) -> str | None:
        return self.first.why_no_interval(interval)

    def bounds(self, x: Floats, new_weights: NewWeights | None) -> tuple[Floats, Floats]:
        weights = weights_by_rows(new_weights, len(x))
        low, high = self.for_new(x, lambda fit, own, rows: fit.bounds(own, weights(rows)))
        return low, high

    def tried(self, ask: Callable[[Fit[Any], str], T]) -> dict[str, T | Refusal]:
        """By level, each group's answer or why it has none. Refuses only if no group has one."""
        answers: dict[str, T | Refusal] = {}
        for _, name, _, fit in self.model:
            try:
                with refusing():
                    answers[name] = fit if isinstance(fit, Refusal) else ask(fit, name)
            except Refusal as refusal:
                answers[name] = refusal
        refusals = [each for name in self.groups if isinstance(each := answers[name], Refusal)]
        if len(refusals) == len(self.groups):
            raise refusals[0]
        return answers

    def sections_by_group(
        self, sections_of: Callable[[Fit[Any]], Sequence[Section]]
    ) -> list[Section]:
        """Each group's sections under its name, or the reason why it has no fit."""
        sections = []
        for level, own in self.tried(lambda fit, _: sections_of(fit)).items():
            name = f"{self.column.name} = {level}"
            if isinstance(own, Refusal):
                start = "" if level in self.groups else "No fit. "
                sections.append(text_section(name, start + own.reason))
            else:
                first, *rest = own
                heading = [shortened(f"{name}: {first.heading[0]}"), *first.heading[1:]]
                sections += [replace(first, heading=heading), *rest]
        return sections

    def diagnose(self, tails: float) -> Diagnostics:
        measures = np.full((5, len(self.design.y)), np.nan)
        for group in self.model:
            if isinstance(group.fit, Fit):
                measures[:, group.rows] = list(vars(group.fit.diagnose(tails)).values())
        residuals, studentized, leverage, distance, outlier = measures
        return Diagnostics(residuals, studentized, leverage, distance, outlier > 0)

    @cached_property
    def slope_test(self) -> FTest | None:
        return shared_slopes(list(self.groups.values()))

    @cached_property
    def sharing(self) -> SharingResult | None:
        own = self.first.capability(Sharing)
        return own.sharing if own else None

    @property
    def standard(self) -> str:
        """The level that potencies are relative to."""
        return self.column.levels[baseline_of(self.column.name, self.column.levels, self.options)]

    @cached_property
    def potencies(self) -> dict[str, Interval]:
        """Of each other group. Empty unless only the EC50 differs, and the standard has a fit."""
        if not (self.sharing and self.sharing.is_parallel and self.standard in self.groups):
            return {}
        return {
            name: own.potency(self.groups[self.standard])
            for name, fit in self.groups.items()
            if name != self.standard and (own := fit.capability(Sharing))
        }

    def describe(self) -> tuple[Grid, Sequence[Section]]:
        def sections_of(fit: Fit[Any]) -> list[Section]:
            opening, sections = fit.describe()
            rows = figures({GROUP_ROWS: len(fit.design.y)})
            remarks = (footnote(text) for text in absent_baselines(fit))
            return [Section([shortened(fit.title)], rows + opening), *sections, *remarks]

        column, level = self.column.name, self.options[LEVEL]
        fits, opening = {each.name: each.fit for each in self.model}, {"Groups": len(self.model)}
        tests = [self.slope_test.section("One slope for all")] if self.slope_test else []
        if sharing := self.sharing:
            tests.append(sharing_section(sharing))
            if self.potencies:
                is_sound = sharing.test.p >= 1 - level
                tests.append(potency_section(column, fits, self.potencies, is_sound, level))
        warning = "The sharing is doubtful" if sharing and sharing.test.p < 1 - level else ""
        quoted = quoted_section(column, fits, level, warning)
        sections = [*tests, *self.sections_by_group(sections_of), *quoted]
        return figures({**opening, **(sharing.statistics if sharing else {})}), sections

    def warnings(self) -> Iterator[Note]:
        for group in self.model:
            if isinstance(group.fit, Refusal):
                start = f"There is no fit for {self.column.name} = {group.name}. "
                yield Note("no fit", start, *group.fit.words, remedy=group.fit.remedy)
        if self.sharing and self.sharing.is_parallel and self.standard not in self.groups:
            text = f"There are no potencies, since the standard, {self.standard}, has no fit."
            yield Note("assumption", f"{text} Name another with baseline=.")
        yield from outliers(self)

    @cached_property
    def held_out(self) -> Floats | None:
        if any(held_out(fit) is None for fit in self.groups.values()):
            return None
        return self._asked(self.design.x, lambda fit, rows: np.asarray(held_out(fit))[: len(rows)])

    def for_linest(self) -> list[LinestForm]:
        return [
            form._replace(part=self._labelled(group, form.part))
            for group in self.model
            if isinstance(group.fit, Fit)
            for form in linest_forms(group.fit)
        ]


def groups_of(fit: Fit[Any]) -> Mapping[str, Fit[Any]]:
    """By level, the fit of each group that has one. Empty without by=."""
    return fit.groups if isinstance(fit, Grouped) else {}


def forecasts_of(fit: Fit[Any]) -> dict[str, Forecasting]:
    """By level, each group's forecast, or under "" the fit's own. Empty for other models."""
    fits = groups_of(fit) or {"": fit}
    return {name: own for name, each in fits.items() if (own := each.capability(Forecasting))}


def one_group(fit: Fit[Any]) -> Fit[Any]:
    """The first group's fit, which is of the same kind as the others. Without by=, the fit."""
    return fit.first if isinstance(fit, Grouped) else fit


def survival_of(fit: Fit[Any]) -> Surviving | None:
    """The fit or its first group's, if y is the time to an event."""
    return one_group(fit).capability(Surviving)


def by_group(
    fit: Fit[Any], sections_of: Callable[[Fit[Any]], Sequence[Section]]
) -> Sequence[Section]:
    """The sections of a fit, or of each of its groups."""
    return fit.sections_by_group(sections_of) if isinstance(fit, Grouped) else sections_of(fit)


def absent_baselines(fit: Fit[Any]) -> Iterator[str]:
    for name, level in fit.design.absent_baselines.items() if fit.parts else ():
        yield (
            f"No row has {name} = {level}, so the coefficients of {name} are no comparisons with "
            "that baseline. With baseline=, name a level that every group has."
        )


def weights_by_rows(weights: NewWeights | None, count: int) -> Callable[[Ints], NewWeights | None]:
    if weights is None:
        return lambda rows: None
    read = cache(weights)
    return lambda rows: lambda: np.broadcast_to(read(), count)[rows]
