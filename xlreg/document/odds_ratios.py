"""The odds ratios of a yes/no fit, which a first page repeats from the summary."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xlreg.document.tables import SummaryTable
from xlreg.fits.descriptions import ODDS_RATIO
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import groups_of

TITLE = "Odds ratios"
MEANING = (
    "An odds ratio multiplies the odds, not the chance. It is for one unit more of a term, or for "
    "a level against the baseline, with any other terms held equal. Unlike the findings, its "
    "interval does not allow for the number of terms."
)
# The heading and the intercept come before the terms.
FIRST_TERM = 2


class OddsRatios(NamedTuple):
    """Which of the summary's tables holds them, and its columns: term, ratio, low, high and p."""

    table: int
    columns: list[int]


def odds_ratios_among(tables: Sequence[SummaryTable], fit: Fit[Any]) -> OddsRatios | None:
    """None unless the fit has one set of them."""
    if groups_of(fit) or fit.design.class_labels:
        return None
    for at, table in enumerate(tables):
        if ODDS_RATIO in table.rows[0] and table.has_columns and table.rows[FIRST_TERM:]:
            first = table.rows[0].index(ODDS_RATIO)
            return OddsRatios(
                at, [0, *range(first, first + 3), table.column_kinds.index("p-value")]
            )
    return None
