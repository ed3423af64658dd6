"""What a calibration's report shows of REG_CALIBRATION: the recoveries, and a line's limits."""

from typing import NamedTuple, Self

import numpy as np

from xlreg.document.cells import Cells
from xlreg.document.fitted_data import FittedData
from xlreg.document.predictions import Predictions
from xlreg.fits.capabilities import Invertible, Quoting, quoted_by
from xlreg.functions.views.calibration import LIMITS
from xlreg.messages.notes import Refusal
from xlreg.options import WEIGHTING

TITLE = "How well the standards read back"
MEANING = (
    "Recovery is the amount read off the fit, as a percentage of the known amount. The CV is the "
    "scatter of a standard's read-backs, as a percentage of their mean."
)
# More values of x than this are no series of standards.
MOST_STANDARDS = 16


class Standards(NamedTuple):
    # All of REG_CALIBRATION, of which the others are parts.
    whole: Cells
    recoveries: Cells
    # Names and values, with no heading. None for a curve.
    limits: Cells | None

    @classmethod
    def of(cls, data: FittedData, new: Predictions | None) -> Self | None:
        """None unless the fit is a calibration."""
        if not _is_calibration(data, new):
            return None
        count = len(np.unique(data.fit.design.x[:, 0]))
        if count > MOST_STANDARDS:
            return None
        try:
            whole = data.view("REG_CALIBRATION")
        except Refusal:
            return None
        at = [row[0] for row in whole.rows].index(next(iter(LIMITS)))
        limits = whole.part(slice(at, at + len(LIMITS)), slice(2))
        recoveries = whole.part(slice(len(whole.rows) - count - 1, None))
        return cls(whole, recoveries, limits if isinstance(limits.rows[0][1], float) else None)


def _is_calibration(data: FittedData, new: Predictions | None) -> bool:
    """Whether amounts are read off it, or it is weighted by rule as calibrations are."""
    fit = data.fit
    if not fit.capability(Invertible) or fit.design.x_range is None:
        return False
    if (new and new.kind == "Readings") or fit.design.table.unknowns:
        return True
    is_weighted = data.options[WEIGHTING] != "none"
    return is_weighted and (not fit.capability(Quoting) or "EC50" in quoted_by(fit))
