"""Tests of whole columns and products. They are of type II, as from R's car::Anova."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from xlreg.data.cells.grids import number_cell
from xlreg.data.design.design import Design
from xlreg.fits.descriptions import P, Section
from xlreg.formula.cells import Grid
from xlreg.messages.wording import shortened
from xlreg.models.arrays import Mask
from xlreg.models.inference import f_p_value
from xlreg.models.solvers.solution import Basis

# From the columns of the matrix x that are kept, the df that are lost, and the rise in a measure.
Loss = Callable[[Mask], tuple[int, float]]


class Deviances(NamedTuple):
    """Those of a likelihood fit, or the sums of squares of least squares."""

    loss: Loss
    residual: float
    # What R² is a share of.
    total: float


class WholeTest(NamedTuple):
    df: int
    statistic: float
    p: float


@dataclass(frozen=True)
class TermTester:
    design: Design
    # Of the terms that the model was given.
    basis: Basis
    residual_df: int
    # None for a fit that has none, such as the robust line.
    deviances: Deviances | None
    # What a mean deviance is divided by to give F. Without it the tests are χ².
    dispersion: float | None = None
    # Wald's χ², where the standard errors are not the classic ones, and the df of its F.
    wald: tuple[Loss, float] | None = None
    _losses: dict[tuple[Loss, bytes], tuple[int, float]] = field(default_factory=dict)

    @property
    def statistic(self) -> str:
        return "Wald F" if self.wald else "χ²" if self.dispersion is None else "F"

    def test(self, columns: Collection[int]) -> WholeTest:
        """Whether these columns of x add to all the others but the products that contain them."""
        dispersion: float | None
        if self.wald:
            (df, gain), dispersion, test_df = self._gain(self.wald[0], columns), 1.0, self.wald[1]
        else:
            df, gain = self.explained(columns)
            dispersion, test_df = self.dispersion, self.residual_df
        if dispersion is None:
            return WholeTest(df, gain, f_p_value(gain / max(df, 1), df, math.inf))
        f = gain / df / dispersion if df and dispersion else math.nan
        return WholeTest(df, f, f_p_value(f, df, test_df))

    def explained(self, columns: Collection[int]) -> tuple[int, float]:
        """The df and the deviance that go with that test."""
        return self._gain(self.deviances.loss, columns) if self.deviances else (0, math.nan)

    def _gain(self, loss: Loss, columns: Collection[int]) -> tuple[int, float]:
        every = np.arange(self.design.x.shape[1])
        given = np.isin(every, self.basis.terms.columns)
        larger = given & ~np.isin(every, self.design.encoding.containing(columns))

        def lost(use: Mask) -> tuple[int, float]:
            if (key := (loss, use.tobytes())) not in self._losses:
                self._losses[key] = (0, 0.0) if (use == given).all() else loss(use)
            return self._losses[key]

        (df, gain), (outer_df, outer) = lost(larger & ~np.isin(every, [*columns])), lost(larger)
        return df - outer_df, max(gain - outer, 0.0) if df > outer_df else 0.0

    def whole_tests(self) -> Iterator[Section]:
        """The summary's section, with a row for each category or product of several terms."""
        given = set(self.basis.terms.columns)
        rows: Grid = [
            [shortened(name), *map(number_cell, self.test(columns))]
            for name, columns in self.design.encoding.wholes
            if len(columns) > 1 and not given.isdisjoint(columns)
        ]
        if rows:
            yield Section(["Tested as a whole", "df", self.statistic, P], rows)
