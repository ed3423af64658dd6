"""The prediction of a fit by groups in cell formulas: each group's steps, one under another."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from xlreg.data.cells.grids import number_cell
from xlreg.fits.capabilities import CellFormulas, require
from xlreg.fits.descriptions import Computed, Refer, Steps
from xlreg.fits.fit import Fit
from xlreg.formula.cells import NA, Cell
from xlreg.models.arrays import Floats
from xlreg.models.predictors import Predictor

_BLANK = '=""'


def group_steps(
    column: Predictor,
    fits: Mapping[int, Fit[Any]],
    cells: Mapping[Predictor, str],
    x: Floats,
    ref: Refer,
) -> Steps:
    """`fits` has each group's fit under the position of its level, and x is a group's own."""
    values: dict[str, list[Cell]] = defaultdict(list)
    texts: dict[str, list[str]] = defaultdict(list)
    top = 0
    for position, fit in fits.items():
        formulas = require(fit, CellFormulas, "This fit has no cell formulas")
        steps = formulas.steps(cells, x, partial(_moved, ref, top))
        answer = f"=IF({_knows_levels(fit, cells)},{steps.formula},NA())"
        saved = number_cell(fit.predict(x)[0]) if fit.design.has_levels_of(x)[0] else NA
        columns: dict[str, list[Cell] | Computed] = {
            **steps.columns,
            "Group": [column.levels[position]],
            "Its number": [position + 1.0],
            "Its prediction": Computed([answer], [saved]),
        }
        height = max(
            len(each.texts if isinstance(each, Computed) else each) for each in columns.values()
        )
        for name, each in columns.items():
            if isinstance(each, Computed):
                texts[name] += [*each.texts, *[_BLANK] * (height - len(each.texts))]
                values[name] += [*each.values, *[""] * (height - len(each.values))]
            else:
                values[name] += [*each, *[None] * (height - len(each))]
        top += height
    stacked = {
        name: Computed(texts[name], own) if name in texts else own for name, own in values.items()
    }
    numbers, answers = (ref(0, len(stacked) - back, top) for back in (2, 1))
    return Steps(stacked, f"INDEX({answers},MATCH({cells[column]},{numbers},0))")


def _moved(ref: Refer, down: int, row: int, column: int, height: int) -> str:
    return ref(row + down, column, height)


def _knows_levels(fit: Fit[Any], cells: Mapping[Predictor, str]) -> str:
    """The test that the group had each of the typed levels."""
    tests = []
    for each in fit.design.encoding.categories:
        seen = np.unique(each.values(fit.design.x)).astype(int) + 1
        if len(seen) < len(each.levels):
            cell = cells[each] if isinstance(each, Predictor) else each.formula(cells)
            tests.append(f"OR({cell}={{{','.join(map(str, seen))}}})")
    return f"AND({','.join(tests)})" if tests else "TRUE"
