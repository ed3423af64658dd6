"""A fault in a fit's form as one sentence, with a remedy that can be typed."""

from typing import Any

import numpy as np

from xlreg.data.design.terms import spelled
from xlreg.fits.capabilities import Checkable
from xlreg.fits.fit import Fit
from xlreg.messages.notes import Note, Remedy
from xlreg.models.arrays import Mask
from xlreg.models.predictors import Predictor
from xlreg.options import CATEGORICAL, DEGREE, TERMS

# The kinds of fault, from the gravest on.
OF_FORM = ("cycle", "season", "bend")
FAULTS = (*OF_FORM, "drift", "scatter")
# Where neighbouring residuals correlate by this much, se=hac helps but falls short.
WANDERING = 0.7


def remedies_of(fit: Fit[Any]) -> tuple[str, ...]:
    """The options that a warning about this fit's form may offer."""
    checkable = fit.capability(Checkable)
    return checkable.form_checks.remedies if checkable else ()


def ignored_rows(fit: Fit[Any]) -> Mask:
    """Those that a robust fit gives no weight to."""
    checkable = fit.capability(Checkable)
    ignored = checkable.form_checks.ignored if checkable else None
    return np.zeros(len(fit.design.y), dtype=bool) if ignored is None else ignored


def _offering(kind: str, fault: str, remedies: list[Remedy], otherwise: str) -> Note:
    typed = " or ".join("=".join(remedy) for remedy in remedies)
    advice = f"try {typed}" if remedies else otherwise
    return Note(kind, f"{fault}: {advice}.", remedy=remedies[0] if remedies else None)


def bend(fit: Fit[Any], predictor: Predictor, degree: int) -> Note:
    remedies = [("curve", "auto")] if fit.design.x_range and "curve" in remedies_of(fit) else []
    remedies += [("degree", str(degree))] if "degree" in remedies_of(fit) else []
    if fit.options[TERMS]:
        name = spelled(predictor.name)
        remedies.append(terms_remedy(fit, [name, *(f"{name}^{at}" for at in range(2, degree + 1))]))
    fault = (
        f"The data bend away from the fit along {predictor.name}, so it is too high in some "
        "stretches and too low in others"
    )
    otherwise = "try another form, such as those of REG_COMPARE"
    return _offering("bend", fault, remedies, otherwise)


def unsteady_trend(time: Predictor) -> Note:
    """A bend in time that powers would follow, but would forecast no better."""
    return Note(
        "bend",
        f"The trend along {time.name} is not steady, so a forecast from this fit is doubtful, and "
        "a curve forecasts the later rows no better: try model=forecast.",
        remedy=("model", "forecast"),
    )


def scatter(fit: Fit[Any], name: str, grows: bool, rule: str) -> Note | None:
    """None if the standard errors allow for it already."""
    checkable = fit.capability(Checkable)
    if checkable and checkable.form_checks.allows_for_scatter:
        return None
    remedies = [("weighting", rule)] if rule and "weighting" in remedies_of(fit) else []
    remedies += [("se", "hc3")] if "se=hc3" in remedies_of(fit) else []
    fault = (
        f"The scatter grows as {name} {'rises' if grows else 'falls'}, so the intervals are too "
        "narrow at one end and too wide at the other"
    )
    return _offering("scatter", fault, remedies, "give the noisier rows less weight")


def drift(
    fit: Fit[Any], time: Predictor | None, unsorted: Predictor | None, size: float
) -> Note | None:
    """`size` is the correlation of neighbours. None if the standard errors allow for it already."""
    fault = "The misses drift from one row to the next, so the summary's intervals are too narrow"
    if time:
        fault = (
            f"The misses drift, staying high or low from one {time.name} to the next, so the "
            "summary's intervals are too narrow and a forecast can miss several times running"
        )
    if "se=hac" not in remedies_of(fit):
        return Note("drift", f"{fault}, even with se=hac.") if size >= WANDERING else None
    fault += ", which no option wholly mends" if size >= WANDERING else ""
    first = f"sort the rows by {unsorted.name} and " if unsorted else ""
    return Note("drift", f"{fault}: {first}try se=hac.", remedy=("se", "hac"))


def cycle(fit: Fit[Any], predictor: Predictor, first: int, last: int, is_named: bool) -> Note:
    remedy = categorical_remedy(fit, predictor)
    otherwise = "" if is_named else " if they are labels such as months, or else degree=2"
    return Note(
        "cycle",
        f"{predictor.name} repeats the numbers {first} to {last}, which are fitted as an amount, "
        f"as if {last} were far from {first}: try {'='.join(remedy)}{otherwise}.",
        remedy=remedy,
    )


def season(fit: Fit[Any], predictor: Predictor, function: str) -> Note:
    period = "year" if function == "MONTH" else "week"
    fault = f"The misses repeat every {period}, a season that the fit leaves out"
    fault += ", and degree= cannot give" if fit.options[DEGREE] > 1 else ""
    remedy = terms_remedy(fit, [f"{function}({spelled(predictor.name)})"])
    return _offering("season", fault, [remedy], "")


def categorical_remedy(fit: Fit[Any], column: Predictor) -> Remedy:
    return CATEGORICAL.name, ", ".join(filter(None, (fit.options[CATEGORICAL], column.name)))


def terms_remedy(fit: Fit[Any], more: list[str]) -> Remedy:
    """terms= for the fit's own terms and these."""
    encoding = fit.design.encoding
    own = [
        spelled(each.name) + (f"^{power}" if power > 1 else "")
        for each in encoding.predictors
        for power in range(1, encoding.degrees[each.first] + 1 if each.width else 0)
    ]
    if encoding.typed:
        own = [name for name, _ in encoding.fitted.wholes]
        own = [spelled(name) if name in fit.design.table.x_names else name for name in own]
    return "terms", ", ".join(dict.fromkeys([*own, *more]))
