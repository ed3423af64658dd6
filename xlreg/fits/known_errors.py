"""The option y_error=: each y has a known standard deviation, and χ² tests the scatter by it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from xlreg.data.cells.grids import number_cell
from xlreg.data.design.design import Design
from xlreg.fits.descriptions import Heading, figures
from xlreg.formula.cells import NA, Grid
from xlreg.messages.notes import Note
from xlreg.messages.rounding import about
from xlreg.models.inference import chi_squared_p_value
from xlreg.options import KNOWN_ERROR

# Scatter plainly disagrees with the bars if its chance is under this, and it is off by this factor.
PLAIN_CHANCE, LEAST_FACTOR = 0.01, 1.1


def has_known_errors(design: Design) -> bool:
    """Whether the weights are one over the squares of error bars."""
    return KNOWN_ERROR in design.by_role


class ChiSquaredTest(NamedTuple):
    chi_squared: float
    df: int

    @property
    def p(self) -> float:
        return chi_squared_p_value(self.chi_squared, self.df)

    @property
    def ratio(self) -> float:
        """The scatter, over that which the error bars allow."""
        return math.sqrt(self.chi_squared / self.df) if self.df else math.nan

    @property
    def bars_are_too_small(self) -> bool:
        return self.p < PLAIN_CHANCE and self.ratio > LEAST_FACTOR

    @property
    def figures(self) -> Grid:
        return [
            *figures({"χ²": self.chi_squared, "df of χ²": self.df}),
            ["Reduced χ²", number_cell(self.ratio**2, NA)],
            [Heading("p of χ²", "p-value"), number_cell(self.p, NA)],
        ]

    def notes(self) -> Iterator[Note]:
        test = f"(χ² is {about(self.chi_squared, 3)} on {self.df:,} df)"
        if not self.df:
            yield Note(
                "no df",
                "There are as many estimates as rows, so the fit is exact whatever the data. Its "
                "standard errors come from the error bars alone, which nothing checks.",
            )
        elif self.bars_are_too_small:
            yield Note(
                "assumption",
                f"The points scatter {about(self.ratio)} times as far as their error bars allow "
                f"{test}: the bars are too small or the form is wrong, so the standard errors and "
                "intervals are too narrow.",
            )
        elif self.p > 1 - PLAIN_CHANCE and self.ratio < 1 / LEAST_FACTOR:
            yield Note(
                "assumption",
                f"The points scatter far less than their error bars imply {test}: the bars may be "
                "too large, or hold an error that all the points share.",
            )
