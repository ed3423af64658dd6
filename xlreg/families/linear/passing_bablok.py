"""Passing and Bablok's line, for two methods whose readings may hold wild values."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlreg.data import limits
from xlreg.data.cells.grids import figure_cells
from xlreg.data.design.design import Design
from xlreg.families.linear.linear_model import LinearModel
from xlreg.families.linear.two_methods import agreement_figures, agreement_of, check_two_methods
from xlreg.fits.capabilities import Agreeing, Agreement
from xlreg.fits.descriptions import (
    ESTIMATE,
    Interval,
    P,
    Part,
    Section,
    estimate_bounds,
    text_section,
)
from xlreg.fits.fit import titled
from xlreg.fits.influence import outliers
from xlreg.formula.cells import NA, Grid
from xlreg.messages.notes import Note
from xlreg.messages.wording import shortened
from xlreg.models.linear import LinearFit
from xlreg.models.passing_bablok import CusumTest, cusum_test, fit_passing_bablok, rank_intervals
from xlreg.options import LEVEL, Options

# The slopes of all the pairs of so many rows take 100 MB.
MOST_ROWS = 5_000
# The intercept's interval fails where over this share of x lies on each side of 0.
ASTRIDE_ZERO = 0.2


def solve(design: Design, options: Options) -> LinearFit:
    check_two_methods(design, options)
    remedy = "Use method=deming, which has no such limit."
    limits.within(len(design.y), MOST_ROWS, "rows for method=passing_bablok", remedy)
    return fit_passing_bablok(design.x, design.y)


class PassingBablok(LinearModel, Agreeing):
    _has_honest_errors = False

    @property
    def title(self) -> str:
        return titled("Passing-Bablok regression", self)

    @property
    def parts(self) -> list[Part]:
        return [replace(self._sum.part, gap=NA)]

    def why_no_interval(self, interval: str) -> str | None:
        return (
            "Passing and Bablok's method gives intervals for the slope and the intercept, but none "
            "for a prediction. For those, use method=deming."
        )

    @cached_property
    def agreement(self) -> Agreement:
        ends = rank_intervals(self.design.x[:, 0], self.design.y, self.options[LEVEL])
        intercept, slope = map(Interval, self.model.coefficients.tolist(), *ends.T.tolist())
        return agreement_of(self, slope, intercept)

    @cached_property
    def _linearity(self) -> CusumTest:
        return cusum_test(self.design.x[:, 0], self.design.y, *self.model.coefficients.tolist())

    def describe(self) -> tuple[Grid, list[Section]]:
        agreement, names = self.agreement, [each.name for each in self._sum.part.estimates]
        terms: Grid = [
            [shortened(name), *figure_cells(*interval)]
            for name, interval in zip(names, (agreement.intercept, agreement.slope), strict=True)
        ]
        linearity: Grid = [["Cusum", *figure_cells(*self._linearity)]]
        return agreement_figures(self.model, agreement), [
            Section(["Term", ESTIMATE, *estimate_bounds(self.options[LEVEL])], terms),
            Section(["Test of linearity", "Largest sum", "H", P], linearity),
            text_section("Equation", *self.equations),
        ]

    def warnings(self) -> Iterator[Note]:
        yield from (Note("assumption", text) for text in self._failed_assumptions())
        yield from outliers(self)

    def _failed_assumptions(self) -> Iterator[str]:
        slope, x = self.agreement.slope, self.design.x
        if self._linearity.p < 1 - self.options[LEVEL]:
            yield (
                "The cusum test shows that the two methods do not follow one straight line, so do "
                "not rely on the slope and the intercept."
            )
        if math.isnan(slope.low):
            yield "These rows are too few or too scattered to give the slope an interval."
        elif slope.low == slope.high:
            yield (
                "So many pairs of rows have the very same slope that its interval has no width. "
                "If the readings were rounded, use more digits, or use method=deming."
            )
        elif min(np.mean(x < 0), np.mean(x > 0)) > ASTRIDE_ZERO:
            yield (
                "The readings lie on both sides of 0, where this method makes the intercept's "
                "interval too narrow. For that interval, use method=deming."
            )
