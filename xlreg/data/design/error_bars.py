"""Weights from the column of error bars that y_error= names."""

from dataclasses import replace

import numpy as np

from xlreg.data.design.design import Design
from xlreg.formula.cells import NUM, VALUE
from xlreg.messages.notes import Refusal
from xlreg.options import KNOWN_ERROR, TRANSFORM, WEIGHTING, Options


def weighted_by_error_bars(design: Design, options: Options) -> Design:
    """The design with one over each squared error as its weights, if it has error bars."""
    if (errors := design.by_role.get(KNOWN_ERROR)) is None:
        return design
    if design.weights is not None or options[WEIGHTING] != "none":
        raise Refusal(
            VALUE,
            "y_error= sets each row's weight, so it takes no rule for weights, and no other "
            "weights but 0 and 1.",
        )
    if options[TRANSFORM] == "log":
        raise Refusal(
            VALUE,
            "y_error= gives errors in the units of y, and transform=log fits ln y. Take one out, "
            "or fit y itself with a curve such as curve=exponential.",
        )
    if len(wrong := np.flatnonzero((errors < 1e-150) | (errors > 1e150))):
        table, value = design.table, errors[wrong[0]]
        raise Refusal(
            NUM,
            f"y_error= needs each error bar to be {'of a usual size' if value > 0 else 'above 0'}"
            f", but there is {value:g} in ",
            table.x.place(int(design.positions[wrong[0]]), table.roles[KNOWN_ERROR]),
            ". Correct it, or clear it to leave the row out.",
        )
    return replace(design, weights=errors**-2)
