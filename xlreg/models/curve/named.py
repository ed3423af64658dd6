"""The named curves. Each is an equation, a convention, and plain names for what it shows."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

Values = Mapping[str, float]


class Quantity(NamedTuple):
    """A figure that people quote, as an expression in the parameters."""

    name: str
    expression: str
    # Its name where the expression is negative. Its size is then shown.
    if_negative: str = ""
    # Whether it is a value of x or a stretch of x, which the known x should cover.
    of_x: Literal["", "place", "length"] = ""


@dataclass(frozen=True)
class NamedCurve:
    title: str
    equation: str
    # By parameter.
    meanings: Mapping[str, str]
    quantities: tuple[Quantity, ...] = ()
    # x as an expression in y, where the curve only rises or only falls.
    inverse: str = ""
    # The parameters that are held above 0.
    positive: tuple[str, ...] = ()
    takes: Literal["any x", "x of 0 or more", "x above 0"] = "any x"
    # Of values that draw the same curve, the ones to show.
    convention: Callable[[Values], Values] = lambda values: values
    # What to try when the data cannot settle it.
    simpler: str = ""
    # Whether it can place a feature anywhere, and so fit noise better than its size suggests.
    roams: bool = False
    # Of a dose-response curve: the potency from its c and that of a parallel standard, s.
    potency: str = ""
    # Whether x is the logarithm of a dose, and so is that potency.
    is_of_logs: bool = False


def _fast_first(p: Values) -> Values:
    return p if p["b"] > p["d"] else {"a": p["c"], "b": p["d"], "c": p["a"], "d": p["b"]}


def _upright(p: Values) -> Values:
    phase = p["c"] if p["a"] > 0 else p["c"] + math.pi
    # Twice, since the remainder of a tiny negative number rounds to the whole circle.
    return {**p, "a": abs(p["a"]), "c": phase % math.tau % math.tau}


HILL_SLOPE = "Hill slope"
_DOSE = {"a": "Response at zero dose", "b": HILL_SLOPE, "d": "Response at infinite dose"}

# From the fewest parameters to the most.
NAMED = {
    "logarithmic": NamedCurve(
        "Logarithmic curve",
        "a+b*LN(x)",
        {"a": "Value at x = 1", "b": "Change for each factor of e in x"},
        (Quantity("Change when x doubles", "b*LN(2)"),),
        "EXP((y-a)/b)",
        takes="x above 0",
    ),
    "exponential": NamedCurve(
        "Exponential curve",
        "a*EXP(b*x)",
        {"a": "Value at x = 0", "b": "Growth rate"},
        (
            Quantity("Doubling time", "LN(2)/b", "Half-life"),
            Quantity("Growth per unit of x, %", "100*(EXP(b)-1)", "Fall per unit of x, %"),
        ),
        "LN(y/a)/b",
    ),
    "power": NamedCurve(
        "Power curve",
        "a*x^b",
        {"a": "Value at x = 1", "b": "Exponent"},
        (Quantity("Factor when x doubles", "2^b"),),
        "(y/a)^(1/b)",
        takes="x of 0 or more",
    ),
    "michaelis_menten": NamedCurve(
        "Michaelis-Menten curve",
        "a*x/(b+x)",
        {"a": "Vmax, the plateau", "b": "Km, the x that gives half of it"},
        (Quantity("Vmax", "a"), Quantity("Km", "b", of_x="place"), Quantity("Vmax / Km", "a/b")),
        "b*y/(a-y)",
        ("b",),
        "x of 0 or more",
        simpler="power",
    ),
    "decay": NamedCurve(
        "Exponential decay",
        "a*EXP(-b*x)+c",
        {"a": "Distance from the plateau at x = 0", "b": "Rate constant", "c": "Plateau"},
        (Quantity("Half-life", "LN(2)/b", "Doubling time"), Quantity("Value at x = 0", "a+c")),
        "-LN((y-c)/a)/b",
        simpler="exponential",
    ),
    "logistic": NamedCurve(
        "Logistic curve",
        "a/(1+EXP(-b*(x-c)))",
        {"a": "Plateau", "b": "Growth rate", "c": "Midpoint"},
        (
            Quantity("Plateau", "a"),
            Quantity("Midpoint", "c", of_x="place"),
            Quantity("Steepest slope", "a*b/4"),
        ),
        "c-LN(a/y-1)/b",
        simpler="exponential",
    ),
    "gompertz": NamedCurve(
        "Gompertz curve",
        "a*EXP(-EXP(-b*(x-c)))",
        {"a": "Plateau", "b": "Growth rate", "c": "Inflection"},
        (
            Quantity("Plateau", "a"),
            Quantity("Inflection", "c", of_x="place"),
            Quantity("Steepest slope", "a*b/EXP(1)"),
        ),
        "c-LN(-LN(y/a))/b",
        simpler="exponential",
    ),
    "4pl": NamedCurve(
        "Four-parameter logistic curve (4PL)",
        "d+(a-d)/(1+(x/c)^b)",
        {**_DOSE, "c": "EC50 or IC50, the dose halfway between them"},
        (Quantity("EC50", "c", of_x="place"), Quantity("Span", "d-a")),
        "c*((a-y)/(y-d))^(1/b)",
        ("b", "c"),
        "x of 0 or more",
        simpler="power",
        potency="s/c",
    ),
    "log_4pl": NamedCurve(
        "Four-parameter logistic curve (4PL) in log dose",
        "d+(a-d)/(1+10^(b*(x-c)))",
        {**_DOSE, "c": "Logarithm of the EC50 or IC50"},
        (
            Quantity("EC50", "10^c"),
            Quantity("Log EC50", "c", of_x="place"),
            Quantity("Span", "d-a"),
        ),
        "c+LOG10((a-y)/(y-d))/b",
        ("b",),
        simpler="a+b*x",
        potency="s-c",
        is_of_logs=True,
    ),
    "biexponential": NamedCurve(
        "Biexponential curve",
        "a*EXP(-b*x)+c*EXP(-d*x)",
        {
            "a": "First part at x = 0",
            "b": "First rate",
            "c": "Second part at x = 0",
            "d": "Second rate",
        },
        (
            # b is the faster, unless fix= holds it lower.
            Quantity("Fast half-life", "LN(2)/MAX(b,d)", "First doubling time"),
            Quantity("Slow half-life", "LN(2)/MIN(b,d)", "Second doubling time"),
        ),
        convention=_fast_first,
        simpler="decay",
    ),
    "two_lines": NamedCurve(
        "Two joined lines",
        "a+b*x+c*MAX(x-d,0)",
        {"a": "Intercept", "b": "First slope", "c": "Change of slope", "d": "Breakpoint"},
        (
            Quantity("Breakpoint", "d", of_x="place"),
            Quantity("Value at the breakpoint", "a+b*d"),
            Quantity("Second slope", "b+c"),
        ),
        simpler="a+b*x",
        roams=True,
    ),
    "gaussian": NamedCurve(
        "Gaussian peak",
        "a*EXP(-0.5*((x-b)/c)^2)+d",
        {"a": "Height above the baseline", "b": "Centre", "c": "Width (sd)", "d": "Baseline"},
        (
            Quantity("Peak position", "b", of_x="place"),
            Quantity("Value at the peak", "a+d"),
            Quantity("Full width at half height", "c*SQRT(8*LN(2))", of_x="length"),
            Quantity("Area above the baseline", "a*c*SQRT(2*PI())"),
        ),
        positive=("c",),
        simpler="a+b*x+c*x^2",
        roams=True,
    ),
    "sine": NamedCurve(
        "Sine wave",
        "a*SIN(b*x+c)+d",
        {"a": "Amplitude", "b": "Radians per unit of x", "c": "Phase", "d": "Mean level"},
        (Quantity("Period", "2*PI()/b", of_x="length"), Quantity("Value at the peak", "d+ABS(a)")),
        positive=("b",),
        convention=_upright,
        simpler="a+b*x+c*x^2",
        roams=True,
    ),
    "5pl": NamedCurve(
        "Five-parameter logistic curve (5PL)",
        "d+(a-d)/(1+(x/c)^b)^g",
        {**_DOSE, "c": "Dose scale, which is not the EC50", "g": "Asymmetry"},
        (
            Quantity("EC50", "c*(2^(1/g)-1)^(1/b)", of_x="place"),
            Quantity("Span", "d-a"),
        ),
        "c*(((a-d)/(y-d))^(1/g)-1)^(1/b)",
        ("b", "c", "g"),
        "x of 0 or more",
        simpler="4pl",
        potency="s/c",
    ),
}
