"""Deming's line, for comparing two methods that both measure with error."""

from collections.abc import Iterator
from functools import cached_property

from xlreg.data.design.design import Design
from xlreg.families.linear.linear_model import LinearModel
from xlreg.families.linear.options import RATIO
from xlreg.families.linear.two_methods import agreement_figures, agreement_of, check_two_methods
from xlreg.fits.capabilities import Agreeing, Agreement
from xlreg.fits.descriptions import Section
from xlreg.fits.fit import titled
from xlreg.fits.influence import outliers
from xlreg.formula.cells import Grid
from xlreg.messages.notes import Note
from xlreg.models.deming import fit_deming
from xlreg.models.linear import LinearFit
from xlreg.options import Options


def solve(design: Design, options: Options) -> LinearFit:
    check_two_methods(design, options)
    return fit_deming(design.x, design.y, options[RATIO])


class Deming(LinearModel, Agreeing):
    _has_honest_errors = True

    @property
    def title(self) -> str:
        return titled(f"Deming regression (ratio {self.options[RATIO]:g})", self)

    @cached_property
    def agreement(self) -> Agreement:
        model = self.model
        tests = self.tests.withheld() if model.is_exact else self.tests
        intercept, slope = map(tests.interval, model.coefficients, model.standard_errors)
        return agreement_of(self, slope, intercept)

    def describe(self) -> tuple[Grid, list[Section]]:
        model, tests = self.model, self.tests
        (intercept, slope), errors = model.coefficients, model.standard_errors
        rows: Grid = [
            ["Slope of 1", *tests.cells(slope - 1, errors[1])],
            ["Intercept of 0", *tests.cells(intercept, errors[0])],
        ]
        section = Section(["Test of agreement", "Difference", *tests.headings], rows)
        return agreement_figures(model, self.agreement), [section, *self._term_sections(tests)]

    def warnings(self) -> Iterator[Note]:
        return self._unless_no_df(self._on_residuals())

    def _on_residuals(self) -> Iterator[Note]:
        if self.options[RATIO] == 1:
            yield Note(
                "ratio",
                "x and y are taken to be equally precise. If repeated readings show otherwise, "
                "give the variance of y's errors over that of x's as ratio=.",
            )
        yield from outliers(self)
