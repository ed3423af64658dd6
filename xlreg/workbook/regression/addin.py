"""The REG_ functions, given their arguments as the add-in gives them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from xlreg.data.cells.ranges import read_flag
from xlreg.fits.regression.linear_predictor import part_of
from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW
from xlreg.formula.cells import Grid
from xlreg.formula.syntax import Node
from xlreg.functions.areas import Area, restore_arguments
from xlreg.functions.catalog import FUNCTIONS as CATALOG
from xlreg.functions.function import Function
from xlreg.functions.known import Known
from xlreg.functions.views.block import block
from xlreg.messages.notes import Refusal
from xlreg.workbook.book import Cells
from xlreg.workbook.builtins.declaring import require_count
from xlreg.workbook.evaluation.memo import Memo
from xlreg.workbook.evaluation.scope import Implementation, Mode, Scope
from xlreg.workbook.evaluation.values import (
    Reference,
    Value,
    cells_of,
    cells_of_grid,
    number_cells,
    of_type,
    read_used,
    shape_of,
)
from xlreg.workbook.least_squares.noise import Noise, YScale
from xlreg.workbook.least_squares.rounding import RoundingBounds

# The saved result came from this same code, but perhaps from another processor's arithmetic or
# from data with a digit more. Moving y this little shows what that can do to each cell.
_Y_NOISE = 2.0**-45
# Iterated fits stop at slightly different points.
_RESULT_NOISE = 1e-7

# These are filled down with a new row in each cell, so their fit is kept apart from that row.
_ON_NEW_ROWS = ("REG_PREDICT", "REG_INVERSE")


@dataclass(frozen=True, eq=False)
class _SharedFit:
    known: Known
    floor: float
    y_scale: YScale
    size: int


def _call(function: Function, scope: Scope, nodes: Sequence[Node]) -> Value:
    required = sum(argument.required for argument in function.arguments)
    require_count(function.name, nodes, required, len(function.arguments))
    inner, run = scope.with_mode(Mode.UNSURE), scope.run
    values, _ = inner.y_and_x(function.name, nodes[:2])
    values += map(inner.value, nodes[2:])
    values += [None] * (len(function.arguments) - len(values))
    cells = _result(run.memo, function.name, None, values)
    y_scale = run.memo.call(_y_scale, values[0])
    run.log.y_scales.append(y_scale)
    if run.scenario.noise:
        with suppress(Refusal):
            noisy = _result(run.memo, function.name, run.scenario.noise, values)
            if noisy.shape == cells.shape:
                return noisy
    return cells


def _y_scale(y: Value) -> YScale:
    parts = [read_used(area) for area in y.areas] if isinstance(y, Reference) else [cells_of(y)]
    return YScale.of(np.concatenate([part[of_type(part, float)] for part in parts]).astype(float))


def _result(memo: Memo, name: str, noise: Noise | None, values: Sequence[Value]) -> Cells:
    if name not in _ON_NEW_ROWS:
        return memo.call(_whole, name, noise, *values)
    y, x, new, options, weights, new_weights = values
    fitted = memo.call(_fitted, name, noise, y, x, None, options, weights, None)
    return memo.call(_on_new_rows, name, noise, fitted, None, None, new, None, None, new_weights)


def _whole(name: str, noise: Noise | None, *values: Value) -> Cells:
    arguments, floor = _noisy_arguments(name, noise, values)
    if noise and name == "REG_LINEST" and arguments["options"] is arguments["weights"] is None:
        # Where the call is one that LINEST could make, its rounding has the same, closer bounds.
        fit = CATALOG[name].known(_arguments(name, values)).fit
        noisy = RoundingBounds(fit.design.x, fit.design.y, fit.model).statistics(noise)
        stats = read_flag(arguments["stats"], "stats", False)
        return cells_of_grid(block(part_of(noisy), stats))
    call = CATALOG[name].run(lambda: arguments)
    if call.refusal:
        raise call.refusal
    return _noisy_cells(noise, call.rows, floor, _y_scale(values[0]))


def _fitted(name: str, noise: Noise | None, *values: Value) -> _SharedFit:
    arguments, floor = _noisy_arguments(name, noise, values)
    known = CATALOG[name].known(arguments)
    size = known.fit.design.x.size + known.fit.design.y.size
    return _SharedFit(known, floor, _y_scale(values[0]), size)


def _on_new_rows(name: str, noise: Noise | None, fitted: _SharedFit, *values: Value) -> Cells:
    grid = CATALOG[name].show(fitted.known, _arguments(name, values))
    return _noisy_cells(noise, grid, fitted.floor, fitted.y_scale)


def _arguments(name: str, values: Sequence[Value]) -> dict[str, object]:
    function = CATALOG[name]
    given = {
        place: _areas(value)
        for place, value in enumerate(values)
        if isinstance(value, Reference | np.ndarray)
    }
    ranges = restore_arguments(function.arguments, given)
    return dict(function.bind(*(ranges.get(place, value) for place, value in enumerate(values))))


def _areas(value: Reference | Cells) -> list[Area]:
    if isinstance(value, np.ndarray):
        return [Area(value.tolist(), *shape_of(value))]
    used = [read_used(area) for area in value.areas]
    return [
        Area(cells.tolist(), *box.shape, box.bottom == LAST_ROW, box.right == LAST_COLUMN)
        for cells, (_, box) in zip(used, value.areas, strict=True)
    ]


def _noisy_arguments(
    name: str, noise: Noise | None, values: Sequence[Value]
) -> tuple[dict[str, object], float]:
    """The arguments with y moved, and a floor for error bounds where y cannot be moved."""
    arguments = _arguments(name, values)
    if not noise:
        return arguments, 0.0
    y, x = (each.name for each in CATALOG[name].arguments[:2])
    cells = np.array(arguments[y], dtype=object)
    is_number = of_type(cells, float)
    # Equal values stay equal. A y of two values may be a yes/no, and is left alone.
    distinct, places = np.unique(cells[is_number].astype(float), return_inverse=True)
    if len(distinct) <= 2:
        cells = np.array(arguments[x], dtype=object)
        largest_x = abs(cells[of_type(cells, float)].astype(float)).max(initial=1.0)
        return arguments, _Y_NOISE / largest_x
    cells[is_number] = (distinct * (1 + _Y_NOISE * noise.fractions(distinct)))[places]
    return arguments | {y: cells.tolist()}, 0.0


def _noisy_cells(noise: Noise | None, grid: Grid, floor: float, y_scale: YScale) -> Cells:
    cells = cells_of_grid(grid)
    if noise:
        is_number = of_type(cells, float)
        numbers = cells[is_number].astype(float)
        sizes = np.minimum(abs(numbers), abs(numbers - y_scale.midpoint) + y_scale.range)
        bounds = _RESULT_NOISE * sizes + floor
        cells[is_number] = number_cells(noise.added(numbers, bounds))
    return cells


FUNCTIONS: dict[str, Implementation] = {
    name: partial(_call, function) for name, function in CATALOG.items()
}
