"""The linear family: its function, its button, its methods, and what REG_COMPARE tries."""

from xlreg.data.design.design import Design
from xlreg.data.design.response import read_numbers
from xlreg.families.linear import deming, ordinary, passing_bablok, penalised, restricted, robust
from xlreg.families.linear.candidates import seasons_and_logarithms
from xlreg.families.linear.options import LAGS, METHOD, RATIO, SE
from xlreg.fits.family import ButtonText, Candidates, Family, FunctionText, Method
from xlreg.fits.regression.linear_predictor import level_means, polynomials
from xlreg.fits.regression.penalty import PENALTY, lasso_candidate
from xlreg.fits.regression.selection import SELECT, stepwise_candidate
from xlreg.options import BOUNDS, CLUSTER, DEGREE, TERMS, TRANSFORM, WEIGHTING, Y_ERROR, Options

_PENALISED = Method(penalised.Penalised, penalised.solve, is_search=True)
_RESTRICTED = Method(restricted.Restricted, restricted.solve)


def _candidates(design: Design, options: Options) -> Candidates:
    if design.binary_labels:
        return {}
    if options[Y_ERROR]:
        return polynomials("Line", options)
    return {
        **polynomials("Line", options),
        "Robust line": {"method": "robust"},
        **seasons_and_logarithms(design, options),
        **stepwise_candidate("Stepwise line", options),
        **lasso_candidate("Lasso", design),
        **level_means("Mean for each level", design, options),
    }


FAMILY = Family(
    "linear",
    FunctionText(
        "REG_LINEST",
        "Fits least squares, in LINEST's layout. Takes headers, gaps, text columns and weights.",
        '=REG_LINEST(C1:C11, A1:B11, TRUE, TRUE, "labels=true")',
    ),
    ButtonText(
        "Linear", "ChartTypeXYScatterInsertGallery", "Fits a line or a curve by least squares."
    ),
    (
        *(DEGREE, TERMS, TRANSFORM, SELECT, METHOD, PENALTY, RATIO),
        *(SE, LAGS, CLUSTER, WEIGHTING, Y_ERROR, BOUNDS),
    ),
    read_numbers,
    Method(ordinary.Ordinary, ordinary.solve),
    _candidates,
    other_methods={
        "robust": Method(robust.Robust, robust.solve, is_search=True),
        "ridge": _PENALISED,
        "lasso": _PENALISED,
        "deming": Method(deming.Deming, deming.solve),
        "passing_bablok": Method(
            passing_bablok.PassingBablok, passing_bablok.solve, is_search=True
        ),
    },
    methods_by_option={BOUNDS: _RESTRICTED, Y_ERROR: _RESTRICTED},
)
