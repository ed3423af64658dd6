"""The reference problems for curves, and how a result is compared with them."""

import json
import runpy

import numpy as np

import xlreg
from xlreg.formula.expression import parse_expression
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.fitting import fit_curve
from xlreg.models.curve.named import NAMED
from xlreg.models.curve.sigmoid import clear_fit

# Where terms can swap or a sign can flip, the values are compared by size, in order of size.
RELABELLED = ("Lanczos", "Gauss", "MGH17", "ENSO", "Eckerle4")


def load(shared, name):
    return json.loads((shared / "curves" / f"{name}.json").read_text(encoding="utf-8"))


def generated(shared, seed, count):
    return runpy.run_path(str(shared / "curves" / "generated.py"))["problems"](seed, count)


def fitted(y, x, curve, options=None, weights=None):
    """The estimates and standard errors in alphabetical order, and the residual SS."""
    block = xlreg.REG_CURVE(y, x, curve, True, options, weights)
    if len(block) == 1:
        return np.array([np.nan]), np.array([np.nan]), np.inf
    values, errors = ([cell for cell in row[::-1] if isinstance(cell, float)] for row in block[:2])
    return np.array(values), np.array(errors), block[4][1]


def digits(values, certified, name=""):
    """The correct digits of the worst value."""
    if name.startswith(RELABELLED):
        values, certified = np.sort(np.abs(values)), np.sort(np.abs(certified))
    worst = np.abs(np.divide(values, certified) - 1).max()
    return float(-np.log10(max(worst, 1e-16))) if np.isfinite(worst) else 0.0


def four_pl(x, a, b, c, d):
    return d + (a - d) / (1 + (x / c) ** b)


def awkward_assay(random):
    """Doses, readings and any weights, often with a wild well, a hook or a second phase."""
    doses = 1e3 / random.choice([2.0, 3.0, 10.0]) ** np.arange(random.integers(6, 13))
    x = np.repeat(np.append(doses, [0] * random.integers(2)), random.integers(1, 4))
    b, (c, other) = (
        np.exp(random.uniform(-1, 1.8)),
        random.choice(doses, 2) * random.uniform(0.5, 2),
    )
    y = four_pl(x, 0.1, b, c, 1) + random.choice([0, 0, -0.3, 0.5]) * four_pl(x, 0, 3, other, 1)
    y += random.normal(0, random.choice([0.005, 0.03, 0.08]), len(x))
    y[random.integers(len(x))] += random.choice([0, 0, -0.4, 0.4])
    return x, y, None if random.random() < 0.7 else 1 / (np.abs(y) + 0.05) ** 2


def short_cut_and_search(x, y, weights):
    """Both fits of the 4PL, or None if the short cut declines."""
    equation = CurveEquation(parse_expression(NAMED["4pl"].equation), ("x",), tuple("abcd"))
    with np.errstate(all="ignore"):
        short = clear_fit(equation, {}, x, y, weights, False)
    return short and (short, fit_curve(equation, x[:, None], y, weights, positive="bc"))
