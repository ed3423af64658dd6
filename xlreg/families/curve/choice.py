"""Which named curves suit the data: for REG_COMPARE, and for a fit that names none."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from xlreg.data.design.design import Design
from xlreg.data.design.doses import dose_groups
from xlreg.data.design.times import passes_in_time
from xlreg.families.curve.form import check_one_x
from xlreg.families.curve.limited import solve_within_limits
from xlreg.families.curve.options import AUTO, CURVE, FIX, START
from xlreg.families.curve.solving import SolvedCurve, solve
from xlreg.fits.known_errors import has_known_errors
from xlreg.fits.refusing import refusing
from xlreg.formula.cells import VALUE
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Floats
from xlreg.models.curve.fitting import with_known_errors
from xlreg.models.curve.named import NAMED
from xlreg.models.errors import NoAnswer
from xlreg.models.linear import fit_linear
from xlreg.options import BOUNDS, Options

# Named curves are ranked on at most this many rows.
RANKING_ROWS = 2000
# On the scale of AIC: a gap that means little, and one that leaves a curve no support.
SLIGHT, DECISIVE = 2.0, 10.0
MOST_SUITED = 4

DOSE_RESPONSE = ("4pl", "5pl")
# Their parameters stand for doses and compartments, which a trend in time does not have.
NOT_FOR_TRENDS = (*DOSE_RESPONSE, "michaelis_menten", "biexponential")
# With fewer doses these pass through almost any means, and nothing tests what they do in between.
FLEXIBLE, FEWEST_FOR_FLEXIBLE = ("biexponential", "two_lines", "gaussian", "sine"), 7


def solve_any(design: Design, options: Options, near: SolvedCurve | None = None) -> SolvedCurve:
    """The fit of the curve in the options, or with curve=auto of the one that suits best."""
    if near is None and options[CURVE] == AUTO:
        options = options.having(curve=_best_named(design, options))
    solved = (solve_within_limits if options[BOUNDS] else solve)(design, options, near)
    if not has_known_errors(design):
        return solved
    x = design.x[:, solved.form.columns]
    return replace(solved, fit=with_known_errors(solved.fit, x, design.y, design.weights))


def suited(design: Design, options: Options) -> list[str]:
    """The few named curves that fit about as well as the best, and clearly better than a line."""
    design = _sample(design)
    line = fit_linear(design.x, design.y, weights=design.weights)
    scores = {} if line.is_exact else _scores(design, _unsuited(design, options))
    if not scores:
        return []
    bar = _score(design, line.sigma * math.sqrt(line.df), 2) - SLIGHT
    bar = min(bar, min(scores.values()) + DECISIVE)
    best = sorted(scores, key=scores.__getitem__)[:MOST_SUITED]
    return [name for name in scores if name in best and scores[name] < bar]


def _unsuited(design: Design, options: Options) -> tuple[str, ...]:
    """The named curves that a comparison leaves out, however well they fit."""
    if passes_in_time(design, options):
        return NOT_FOR_TRENDS
    doses = dose_groups(design, options)
    return FLEXIBLE if doses is not None and doses.max() + 1 < FEWEST_FOR_FLEXIBLE else ()


def _best_named(design: Design, options: Options) -> str:
    if options[FIX] or options[START]:
        raise Refusal(VALUE, "fix and start need a curve. Name one, as in curve=4pl.")
    if options[BOUNDS]:
        raise Refusal(VALUE, "bounds needs a curve. Name one, as in curve=4pl.")
    check_one_x(design, "A named curve")
    if not (scores := _scores(_sample(design))):
        raise NoAnswer(
            "No named curve suits these data, or there are too few rows to choose among them. "
            "Name one or type an equation, as in curve=a+b*x.",
            ("curve", "a+b*x"),
        )
    return next(name for name in scores if scores[name] <= min(scores.values()) + SLIGHT)


def _sample(design: Design) -> Design:
    if len(design.y) <= RANKING_ROWS:
        return design
    order = np.lexsort((design.row_weights, design.y, design.x[:, 0]))
    return design.subset(np.random.RandomState(0).permutation(order)[:RANKING_ROWS])


def _scores(design: Design, left_out: tuple[str, ...] = ()) -> dict[str, float]:
    """The AICc of each named curve that the data settle, from the simplest curve on."""
    scores, places, is_assay = {}, len(np.unique(design.x)), False
    for name, named in NAMED.items():
        count = len(named.meanings)
        # Nothing shows whether x is a logarithm, so a curve for those must be named.
        if name in left_out or named.is_of_logs or count >= places or count + 2 >= len(design.y):
            continue
        # However one curve fails, the others are still scored.
        with suppress(Refusal), refusing():
            solved = solve(design, Options({CURVE.name: name}), is_quick=True)
            fit, unseen = solved.fit, solved.unseen(design.x)
            # Part of a peak or of a wave can imitate any bend.
            if not (named.roams and unseen):
                # The best of many places or frequencies gains this much on noise alone.
                luck = 2 * math.log(places) if named.roams else 0.0
                scores[name] = _score(design, max(fit.residual, 1e-12 * fit.total), count) + luck
            is_assay |= name == "4pl" and not unseen and _is_dilution_series(design.x)
    # Dilutions on both sides of a midpoint were laid out for a dose-response curve. A curve that
    # merely passes for one, with no background or slope of its own, must be decisively better.
    bar = scores["4pl"] - DECISIVE if is_assay else math.inf
    return {
        name: score
        for name, score in scores.items()
        if math.isfinite(score) and (name in DOSE_RESPONSE or score < bar)
    }


def _score(design: Design, residual: float, parameters: int) -> float:
    rows, count = len(design.y), parameters + 1
    return float(2 * rows * np.log(residual)) + 2 * count * rows / (rows - count - 1)


def _is_dilution_series(x: Floats) -> bool:
    """Whether the doses rise by a factor at each step, over two powers of ten or more."""
    doses = np.unique(x[x != 0])
    if len(doses) < 2 or doses[0] < 0:
        return False
    return bool((doses[1:] / doses[:-1]).min() > 1.4 and doses[-1] >= 100 * doses[0])
