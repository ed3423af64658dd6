"""The robust line, which resists outliers."""

import math
from collections.abc import Iterator

import numpy as np

from xlreg.data.design.design import Design
from xlreg.families.linear import summary
from xlreg.families.linear.linear_model import LinearModel
from xlreg.families.linear.options import LAGS, SE
from xlreg.fits.capabilities import Checkable, FormChecks, LinestForms, SumOfTerms
from xlreg.fits.descriptions import LinestForm, Section
from xlreg.fits.fit import titled
from xlreg.fits.influence import EXACT
from xlreg.fits.likelihoods import information_criteria
from xlreg.fits.regression.term_testing import TermTester
from xlreg.formula.cells import NA, Grid
from xlreg.messages.notes import Note
from xlreg.models import influence
from xlreg.models.arrays import Mask
from xlreg.models.linear import LinearFit
from xlreg.models.results import Diagnostics
from xlreg.models.robust import RobustFit, fit_robust
from xlreg.options import CONST, Options


def solve(design: Design, options: Options) -> LinearFit:
    return fit_robust(
        design.x,
        design.y,
        const=options[CONST],
        weights=design.weights,
        degrees=design.encoding.degrees,
        errors=options[SE],
        lags=options[LAGS],
        clusters=summary.clusters_for(design, options),
    )


class Robust(LinearModel, Checkable, LinestForms, SumOfTerms):
    model: RobustFit

    @property
    def title(self) -> str:
        return titled("Robust regression (MM)", self, summary.errors_title(self))

    @property
    def _has_honest_errors(self) -> bool:
        return not self.model.rests_on_ties

    @property
    def _new_row_sigma(self) -> float:
        return self.model.new_row_sigma

    @property
    def _ignored(self) -> Mask:
        return np.asarray((self.model.robustness == 0) & self.diagnostics.outlier)

    def diagnose(self, tails: float) -> Diagnostics:
        design = self.design
        return influence.of_robust(self.model, design.x, design.y, design.row_weights, tails)

    def describe(self) -> tuple[Grid, list[Section]]:
        tests = self.tests._replace(critical=math.nan) if self.model.rests_on_ties else self.tests
        sections = [summary.anova(self, True, tests.df), *self._term_sections(tests)]
        if tester := self.tester:
            sections += tester.whole_tests()
        # It maximises no likelihood.
        criteria: Grid = [[name, NA] for name in information_criteria(math.nan, 0, 1)]
        return summary.opening_figures(self, "Robust scale") + criteria, sections

    @property
    def tester(self) -> TermTester | None:
        model, tests = self.model, self.tests
        if model.rests_on_ties or not tests.has_p_values or math.isnan(tests.critical):
            return None
        return TermTester(self.design, model.basis, model.df, None, wald=(self._sum.wald, tests.df))

    def warnings(self) -> Iterator[Note]:
        return self._unless_no_df(self._on_residuals())

    def _on_residuals(self) -> Iterator[Note]:
        if self.model.rests_on_ties:
            yield Note(
                "ties",
                "Over half the rows lie exactly on the fit, as tied values do, so the robust scale "
                "is 0 and there are no tests or intervals. For ratings or counts, use method=ols.",
            )
        elif self.model.is_exact:
            yield EXACT
        yield from [summary.FLAT] if self._is_flat else []
        if self._ignored.any():
            start = "The robust fit gives no weight to the outliers in "
            yield Note("outliers", start, self.design.places(self._ignored), ".")

    @property
    def form_checks(self) -> FormChecks:
        return summary.form_checks(self.options)._replace(ignored=self._ignored)

    def for_linest(self) -> list[LinestForm]:
        """Only the coefficients, since an iterated fit's other figures are not LINEST's."""
        weights = self.model.robustness * self.design.row_weights
        return [self._sum.linest_form(self.design.y, weights, [0])]
