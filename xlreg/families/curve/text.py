"""A fitted curve as text and as cell formulas."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from xlreg.families.curve.solving import SolvedCurve
from xlreg.fits.descriptions import Computed, Refer, Steps
from xlreg.formula.cells import Cell
from xlreg.formula.expression import cell_formula, number_text, parse_expression
from xlreg.messages.wording import listed
from xlreg.models.arrays import Floats
from xlreg.models.curve.result import CurveFit
from xlreg.models.predictors import Predictor
from xlreg.models.roots import SampledFunction


def equation_with_values(solved: SolvedCurve, x: Floats) -> str:
    """In Excel's grammar, to six digits or as many more as it takes to draw the same curve."""
    fit, form = solved.fit, solved.form
    x = x[:: len(x) // 200 + 1, form.columns]
    curve = fit.predict(x)
    for digits in range(6, 16):
        rounded = np.array([float(f"{value:.{digits}g}") for value in fit.estimates])
        if np.abs(replace(fit, estimates=rounded).predict(x) - curve).max() <= 1e-4 * np.ptp(curve):
            break
    texts = {name: f"{value:.{digits}G}" for name, value in solved.values.items()}
    texts = {name: f"({text})" if text[0] == "-" else text for name, text in texts.items()}
    for name, column in form.inputs.items():
        texts[name] = column.name if column.name.isidentifier() else f"[{column.name}]"
    return cell_formula(form.expression, texts)


def twin_sentences(fit: CurveFit, twin: Floats) -> str:
    """They give no values, so that groups share one note."""
    names, own = np.array(fit.equation.parameters), fit.estimates
    differs = ~np.isclose(twin, own, atol=0)
    mirrored = names[(twin * own < 0) & ~np.isin(names, fit.exchanged)].tolist()
    hints = [f"{listed(fit.exchanged, 6)} exchanged"] if fit.exchanged else []
    hints += [f"the other sign for {listed(mirrored)}"] if mirrored else []
    such = f", with {' and '.join(hints)}" if hints else ""
    return (
        f"This fit has a twin: other values of {listed(names[differs].tolist(), 6)} draw the very "
        f"same curve, so the data cannot say which are right. To show the twin, give rough values "
        f"in the option start{such}."
    )


def whole_formula(solved: SolvedCurve, cells: Mapping[Predictor, str]) -> str:
    numbers = {name: number_text(value) for name, value in solved.values.items()}
    inputs = {name: cells[column] for name, column in solved.form.inputs.items()}
    return cell_formula(solved.form.expression, numbers | inputs)


def forward_steps(solved: SolvedCurve, cells: Mapping[Predictor, str], ref: Refer) -> Steps:
    columns, references = _table(solved, ref)
    references |= {name: cells[column] for name, column in solved.form.inputs.items()}
    return Steps(columns, cell_formula(solved.form.expression, references))


def closed_inverse(
    solved: SolvedCurve, trace: SampledFunction, cell: str, ref: Refer
) -> Steps | None:
    """None unless the curve has a closed inverse, and keeps one direction over the known x."""
    named = solved.form.named
    if not (named and named.inverse) or len(trace.stretches()) > 1:
        return None
    ends = {"Lowest reading": float(trace.y.min()), "Highest reading": float(trace.y.max())}
    columns, references = _table(solved, ref, ends)
    x = cell_formula(parse_expression(named.inverse), references | {"y": cell})
    lowest, highest = (references[name] for name in ends)
    return Steps(columns, f"IF(AND({cell}>={lowest},{cell}<={highest}),{x},NA())")


def _table(
    solved: SolvedCurve, ref: Refer, more: Mapping[str, float] | None = None
) -> tuple[dict[str, list[Cell] | Computed], dict[str, str]]:
    """The table of parameters, and the reference to each value in it."""
    values = {**solved.values, **(more or {})}
    references = {name: ref(row, 1, 1) for row, name in enumerate(values)}
    return {"Parameter": [*values], "Value": [*values.values()]}, references
