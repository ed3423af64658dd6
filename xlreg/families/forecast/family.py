"""The family of forecasts: a regression on time and any drivers, whose errors may wander."""

from xlreg.data.design.design import Design
from xlreg.data.design.response import read_numbers
from xlreg.data.design.timeline import USE_LINEAR, Timeline, is_series
from xlreg.data.design.times import time_column
from xlreg.families.forecast.forecast import Forecast, series_of
from xlreg.families.forecast.mixture import Mixture, fit_mixture
from xlreg.families.forecast.seasons import (
    PERIODS,
    SEASON,
    calendars_of,
)
from xlreg.fits.family import ButtonText, Candidates, Family, Method
from xlreg.formula.cells import VALUE
from xlreg.messages.notes import Refusal
from xlreg.options import CONST, Options


def _solve(design: Design, options: Options) -> Mixture:
    if design.weights is not None or not options[CONST]:
        reason = "A forecast needs an intercept, and takes no weights but 0 and 1."
        raise Refusal(VALUE, f"{reason} A line takes both: model=linear.", remedy=USE_LINEAR)
    timeline = Timeline.of(design)
    return fit_mixture(series_of(timeline), calendars_of(timeline, options))


def _candidates(design: Design, options: Options) -> Candidates:
    """Unless it is asked for, only where the folds are in time, since it is a way to forecast."""
    is_suited = design.weights is None and options[CONST]
    is_in_time = options.given.get("folds") != "random" and time_column(design)
    is_wanted = options.given["model"] == FAMILY.name or (is_in_time and not design.binary_labels)
    return {"Forecast": {}} if is_suited and is_wanted and is_series(design) else {}


FAMILY: Family = Family(
    "forecast",
    None,
    ButtonText(
        "Forecast",
        "ChartTypeLineInsertGallery",
        "Forecasts the next periods of a series, with bounds.",
    ),
    (PERIODS, SEASON),
    read_numbers,
    Method(Forecast, _solve, is_search=True, uses_calendar=True),
    _candidates,
    implied_by=(PERIODS, SEASON),
)
