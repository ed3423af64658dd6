"""The F test of whether groups have something in common."""

import math
from typing import NamedTuple, Self

from xlreg.data.cells.grids import number_cell
from xlreg.fits.descriptions import P, Section
from xlreg.models.inference import f_p_value


class FTest(NamedTuple):
    """The test of a model against a larger one that contains it."""

    f: float
    df: int
    residual_df: float
    p: float
    is_pooled: bool = True

    @classmethod
    def of(cls, gain: float, df: int, rss: float, residual_df: int) -> Self:
        """`gain` is how far the larger model's RSS lies below the other's."""
        if df < 1 or residual_df < 1 or math.isnan(gain):
            return cls(math.nan, df, residual_df, math.nan)
        f = max(gain, 0) / df / (rss / residual_df) if rss else math.inf
        return cls(f, df, residual_df, f_p_value(f, df, residual_df) if rss else 0.0)

    def section(self, name: str, leads: bool = False) -> Section:
        figures = map(number_cell, (self.f, self.df, self.residual_df, self.p))
        headings = ["Test of the groups", "F", "df", "Residual df", P]
        name += "" if self.is_pooled else ", with separate variances"
        return Section(headings, [[name, *figures]], leads=leads)
