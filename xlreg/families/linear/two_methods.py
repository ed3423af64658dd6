"""What the lines for two methods of measuring share: their needs, and the gaps between the two."""

import math

import numpy as np

from xlreg.data.design.design import Design
from xlreg.families.linear.options import METHOD
from xlreg.fits.capabilities import Agreement
from xlreg.fits.descriptions import Interval, figures
from xlreg.fits.fit import Fit
from xlreg.fits.wald import WaldTests
from xlreg.formula.cells import VALUE, Grid
from xlreg.messages.notes import Refusal
from xlreg.models.inference import agreement_limits
from xlreg.models.linear import LinearFit
from xlreg.options import CONST, LEVEL, TERMS, TRANSFORM, Options


def check_two_methods(design: Design, options: Options) -> None:
    """Refuses anything but one column of numbers on the scale of y, with an intercept."""
    method = f"method={options[METHOD]}"
    if design.weights is not None or not options[CONST]:
        raise Refusal(
            VALUE,
            f"{method} needs an intercept, and takes no weights but 0 and 1. Where the "
            "errors grow with the readings, compare their logarithms, as with "
            "transform=log; terms=LN(x).",
        )
    if (design.encoding.levels, design.encoding.degrees) != ((None,), (1,)):
        raise Refusal(VALUE, f"{method} fits a straight line to one column of numbers.")
    if options[TRANSFORM] == "log" and not options[TERMS]:
        # Otherwise it would test the agreement of ln y with a plain x.
        raise Refusal(
            VALUE,
            f"transform=log takes the logarithm of y alone, but {method} compares x and y "
            "on one scale. Add terms=LN(x) for the logarithms of both, or terms=x if x already "
            "is a logarithm.",
        )


def agreement_of(fit: Fit[LinearFit], slope: Interval, intercept: Interval) -> Agreement:
    gaps = fit.design.y - fit.design.x[:, 0]
    limits = Interval(*agreement_limits(gaps, fit.options[LEVEL]))
    error = float(np.std(gaps, ddof=1)) / math.sqrt(len(gaps))
    bias = WaldTests.of(len(gaps) - 1, fit.options).interval(limits.value, error)
    return Agreement(bias, limits, slope, intercept)


def agreement_figures(model: LinearFit, agreement: Agreement) -> Grid:
    bias, low, high = agreement.limits
    named = {
        "R²": model.r_squared,
        "Standard error of y": model.sigma,
        "Mean of y less x": bias,
        "Lower limit of agreement": low,
        "Upper limit of agreement": high,
    }
    return figures(named)
