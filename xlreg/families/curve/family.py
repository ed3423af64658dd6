"""The family of curves."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from xlreg.data.design.design import Design
from xlreg.data.design.response import read_numbers
from xlreg.families.curve.curve import Curve
from xlreg.families.curve.options import AUTO, CURVE, FIX, START
from xlreg.fits.family import ButtonText, Candidates, Family, FunctionText, Method
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Ints
from xlreg.models.curve.named import NAMED
from xlreg.options import BOUNDS, SHARED, WEIGHTING, Y_ERROR, Options

# The parser and the search are imported where they are used, so that other fits start no slower.
if TYPE_CHECKING:
    from xlreg.families.curve.solving import SolvedCurve


def _solve(design: Design, options: Options, near: "SolvedCurve | None" = None) -> "SolvedCurve":
    from xlreg.families.curve.choice import solve_any

    return solve_any(design, options, near)


def _fit_together(
    design: Design, rows: Sequence[Ints], options: Options
) -> Mapping[int, Curve | Refusal]:
    from xlreg.families.curve.shared_curve import fit_together

    return fit_together(design, rows, options)


def _solve_fold(design: Design, options: Options, near: "SolvedCurve") -> "SolvedCurve":
    # A peak, a wave or a corner would stay where the rows now held out had helped to put it.
    named = near.form.named
    return _solve(design, options, near if named and not named.roams else None)


def _candidates(design: Design, options: Options) -> Candidates:
    """The curve that was named, and with one numeric x the named ones that suit the data."""
    given, names = options[CURVE], []
    if design.encoding.levels == (None,) and not (
        design.binary_labels or options[FIX] or options[START]
    ):
        from xlreg.families.curve.choice import suited

        with np.errstate(all="ignore"):
            names = suited(design, options)
    found: Candidates = {
        named.title: {CURVE.name: name} for name, named in NAMED.items() if name in (*names, given)
    }
    return found if given in (AUTO, *NAMED) else {"Your equation": {CURVE.name: given}, **found}


FAMILY = Family(
    "curve",
    FunctionText(
        "REG_CURVE",
        "Fits a named curve or your own equation, with no starting values, in LINEST's layout.",
        '=REG_CURVE(C1:C11, A1:A11, "a*x^b", TRUE, "labels=true")',
    ),
    ButtonText(
        "Curve",
        "ChartTrendline",
        "Fits the named curve that suits the data best, or the one in an option such as curve=4pl.",
    ),
    (CURVE, SHARED, FIX, START, WEIGHTING, Y_ERROR, BOUNDS),
    read_numbers,
    Method(Curve, _solve, is_search=True, solve_reweighted=_solve, solve_fold=_solve_fold),
    _candidates,
    third_argument=CURVE,
    takes_replicates=True,
    fit_together=_fit_together,
)
