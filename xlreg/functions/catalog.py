"""Every worksheet function, declared once.

The Python names, the UDFs, the VBA wrappers, the wizard's help, the headless evaluator and the
reference page all come from here.
"""

from dataclasses import replace

from xlreg.families import FAMILIES
from xlreg.fits.family import Family
from xlreg.functions.function import Argument, Function
from xlreg.functions.views.anova import anova
from xlreg.functions.views.block import block_view
from xlreg.functions.views.calibration import calibration
from xlreg.functions.views.compare import compare
from xlreg.functions.views.effects import effects
from xlreg.functions.views.explain import explain, explain_refusal
from xlreg.functions.views.forecast import forecast
from xlreg.functions.views.inverse import inverse
from xlreg.functions.views.means import means
from xlreg.functions.views.plate import plate
from xlreg.functions.views.predict import predict
from xlreg.functions.views.residuals import residuals
from xlreg.functions.views.summary import summary, working

KNOWN_Y = Argument("known_y", "The values to explain, with or without a header.", True, "known")
KNOWN_X = Argument(
    "known_x", "The predictors, numbers or text, one a column. Omitted: 1, 2, 3...", group="known"
)
CONST = Argument("const", "TRUE or omitted fits an intercept. FALSE sets it to 0.")
CURVE = Argument("curve", 'A name such as "4pl", or an equation such as "a*EXP(-b*x)+c".', True)
CURVE_X = (
    "The numbers that the curve is in. Beside one column, several columns of y are replicates."
)
AMOUNTS = replace(KNOWN_X, help="The known amounts, in one column.", required=True)
STATS = Argument("stats", "TRUE adds four rows of statistics. FALSE or omitted leaves them out.")
OPTIONS = Argument(
    "options", 'Text such as "degree=2; se=hc3", or two columns of names and values.'
)
WEIGHTS = Argument(
    "weights", "A weight for each row of known_y. 0 or FALSE leaves the row out.", group="known"
)
NEW_X = Argument("new_x", "The rows to predict for. Omitted: known_x.", group="new")
NEW_Y = Argument("new_y", "The readings to find x for.", True, "new")
NEW_WEIGHTS = Argument(
    "new_weights", "After a weighted fit, each new row's weight, for its interval.", group="new"
)

_FIT = (KNOWN_Y, KNOWN_X, CONST, STATS, OPTIONS, WEIGHTS)
_VIEW = (KNOWN_Y, KNOWN_X, OPTIONS, WEIGHTS)


def _block_function(family: Family, name: str, summary: str, example: str) -> Function:
    arguments = _FIT
    if family.third_argument:
        arguments = (KNOWN_Y, replace(KNOWN_X, help=CURVE_X, required=True), CURVE, *_FIT[3:])
    return Function(name, summary, arguments, block_view, example)


BLOCK_FUNCTIONS = [_block_function(each, *each.function) for each in FAMILIES if each.function]
REG_PREDICT = Function(
    "REG_PREDICT",
    "Predicts a value or a probability for each new row, with an interval if you ask for one.",
    (KNOWN_Y, KNOWN_X, NEW_X, OPTIONS, WEIGHTS, NEW_WEIGHTS),
    predict,
    '=REG_PREDICT(C1:C11, A1:A11, {10;25}, "interval=prediction")',
)
REG_FORECAST = Function(
    "REG_FORECAST",
    "Forecasts a series, with its trend and season: period, forecast, low, high.",
    (
        replace(KNOWN_Y, help="The values so far, with or without a header."),
        replace(KNOWN_X, help="Their dates or a counter, and any drivers. Omitted: 1, 2, 3..."),
        replace(NEW_X, help="The periods to forecast, with the drivers. Omitted: the next ones."),
        OPTIONS,
    ),
    forecast,
    '=REG_FORECAST(C1:C11, , , "periods=3")',
)
REG_INVERSE = Function(
    "REG_INVERSE",
    "Reads x off a calibration line or curve for each new y: x, low, high.",
    (KNOWN_Y, AMOUNTS, NEW_Y, OPTIONS, WEIGHTS, NEW_WEIGHTS),
    inverse,
    "=REG_INVERSE(C1:C11, A1:A11, 60)",
)
REG_CALIBRATION = Function(
    "REG_CALIBRATION",
    "Checks standards: each one's read-back, recovery and CV, the lack of fit, and a line's "
    "limits of detection and quantitation.",
    (KNOWN_Y, AMOUNTS, OPTIONS, WEIGHTS),
    calibration,
    '=REG_CALIBRATION({1.1;0.9;2.1;1.8;5.2;4.9;9.7;10.4}, {1;1;2;2;5;5;10;10}, "weighting=1/x")',
)
REG_PLATE = Function(
    "REG_PLATE",
    "Gives each sample's amount, with its bounds and CV, from a plate's readings and its layout.",
    (
        Argument(
            "readings", "The reader's grid, with or without its borders.", True, "known", "known_y"
        ),
        Argument(
            "layout",
            "For each well, a standard's amount, the word blank, a sample's name, or nothing.",
            True,
            "known",
            "known_x",
        ),
        Argument(
            "dilutions", "For each sample's well, such as 10. Empty: 1.", False, "known", "weights"
        ),
        OPTIONS,
    ),
    plate,
    "=REG_PLATE({0.05,0.06,0.91;0.55,0.57,0.95;1.22,1.18,2.6;1.93,2.01,2.7;2.33,2.25,0.4}, "
    '{"blank","blank","S1";1,1,"S1";3,3,"S2";10,10,"S2";30,30,"S3"})',
)
REG_SUMMARY = Function(
    "REG_SUMMARY",
    "A labelled report of a fit: its statistics, each term's test and interval, and the equation.",
    _VIEW,
    summary,
    "=REG_SUMMARY(C1:C11, A1:B11)",
)
REG_EFFECTS = Function(
    "REG_EFFECTS",
    "How far the prediction moves over each column's usual range, largest first, with intervals.",
    _VIEW,
    effects,
    "=REG_EFFECTS(C1:C11, A1:B11)",
)
REG_ANOVA = Function(
    "REG_ANOVA",
    "The analysis of variance: a test of type II for each column and product.",
    (KNOWN_Y, replace(KNOWN_X, help="The factors and any covariates.", required=True), *_VIEW[2:]),
    anova,
    '=REG_ANOVA(C1:C11, A1:B11, "test=Years")',
)
REG_MEANS = Function(
    "REG_MEANS",
    "Each group's mean with the other columns held equal, and each pair with Tukey's interval.",
    (
        KNOWN_Y,
        replace(KNOWN_X, help="The groups and any covariates.", required=True),
        *_VIEW[2:],
    ),
    means,
    "=REG_MEANS(C1:C11, B1:B11)",
)
REG_RESIDUALS = Function(
    "REG_RESIDUALS",
    "For each row: fitted value, residual, studentized residual, leverage, Cook's distance and "
    "whether it is an outlier.",
    _VIEW,
    residuals,
    "=REG_RESIDUALS(C1:C11, A1:A11)",
)
REG_COMPARE = Function(
    "REG_COMPARE",
    "Shows which model predicts best, on rows that it has not seen.",
    _VIEW,
    compare,
    "=REG_COMPARE(C1:C11, A1:A11)",
)
REG_EXPLAIN = Function(
    "REG_EXPLAIN",
    "Says what a fit found, what to distrust and what it decided, or why it gives an error.",
    _VIEW,
    explain,
    "=REG_EXPLAIN(C1:C11, A1:B11)",
    explain_refusal,
)
REG_WORKING = Function(
    "REG_WORKING",
    "A line as done by hand, with its sums and normal equations, or a tree's first split.",
    (
        KNOWN_Y,
        replace(KNOWN_X, help="For a line, one column of numbers. Omitted: 1, 2, 3..."),
        OPTIONS,
    ),
    working,
    "=REG_WORKING(C1:C11, A1:A11)",
)

FUNCTIONS = {
    each.name: each
    for each in [*BLOCK_FUNCTIONS, *globals().values()]
    if isinstance(each, Function)
}
