"""Keeps the cells that a fit does not use out of a report's copy of the data."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from xlreg.data.cells.levels import label
from xlreg.data.cells.quantities import folded
from xlreg.data.design.arguments import Table
from xlreg.data.design.design import Design
from xlreg.data.design.new_rows import KnownColumns, read_new_rows
from xlreg.formula.cells import VALUE, Grid
from xlreg.functions.known import Known
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Mask
from xlreg.options import GROUP, Y_COLUMNS

# A mark and not a blank, so that a live formula still counts the row as skipped.
WITHHELD = "n/a"
_CANNOT_BE_LIVE = (
    "The cells that this fit leaves out settle how others are read, as when only they show the "
    "order of day and month. A live report does not copy them, so its formulas would give another "
    "fit. Write a report of values instead."
)


def known_to_copy(
    known: Known, design: Design, cells: dict[str, Grid], is_live: bool, new_x: object = None
) -> dict[str, Grid]:
    """The arguments' cells, with a mark for those in rows of no weight and in unused columns.

    Each cell keeps its place, since notes and options give rows and columns by position. A live
    copy keeps what terms look back to from a fitted row, or from a row of `new_x`.
    """
    table = design.table
    rows, unused = _rows_of_no_weight(table), table.unused
    if not rows and not unused:
        return cells
    y, x = (list(map(list, cells[name])) for name in ("known_y", "known_x"))
    if table.recoding.repeats_above:
        # A blank may stand for a cell above it that is about to go.
        for row, column in product(np.flatnonzero(table.active).tolist(), range(table.x.width)):
            x[row][column] = table.x.cell(row, column)
    _withhold(y, rows, [0])
    read = _cells_looked_back_to(design, new_x) if is_live else {}
    if is_live and known.options[Y_COLUMNS] == "separate" and GROUP in table.roles:
        # These groups are the headings of y, which are read from rows of any weight.
        read[table.roles[GROUP]] = table.data
    for column in range(table.x.width):
        _withhold(x, [row for row in rows if column not in read or not read[column][row]], [column])
    _withhold(x, range(table.extent.start, len(x)), unused)
    if is_live and not _reads_alike(known, replace(known, y=y, x=x)):
        raise Refusal(VALUE, _CANNOT_BE_LIVE)
    return cells | {"known_y": y, "known_x": x}


def new_x_to_copy(design: Design, cells: Grid) -> Grid:
    """New rows under their header, with a mark for the cells that no prediction needs."""
    needed = {folded(each.name) for each in design.encoding.predictors}
    unused = set(map(folded, design.table.x_names)) - needed
    columns = [at for at, heading in enumerate(cells[0]) if folded(label(heading)) in unused]
    copy = list(map(list, cells))
    _withhold(copy, range(1, len(copy)), columns)
    return copy


def _rows_of_no_weight(table: Table) -> list[int]:
    """Those whose weight is 0, FALSE or missing."""
    if table.weights is None:
        return []
    rows: list[int] = np.flatnonzero(table.data & ~(table.weights.values[:, 0] > 0)).tolist()
    return rows


def _cells_looked_back_to(design: Design, new_x: object) -> dict[int, Mask]:
    """By column of x, the rows whose cells some other row's earlier values need."""
    encoding, history = design.encoding, design.encoding.history
    if history is None:
        return {}
    takers = history.keys[design.rows]
    if new_x is not None:
        keys = read_new_rows(new_x, "new_x", KnownColumns.of(design), True).keys
        takers = takers if keys is None else np.concatenate([takers, keys])
    columns = {
        *history.numbers,
        *(each.column for each in (encoding.clock, encoding.group) if each),
    }
    columns |= encoding.made_groups.rule.places if encoding.made_groups else set()
    return dict.fromkeys((each for each in columns if each is not None), history.lenders_to(takers))


def _withhold(cells: Grid, rows: Iterable[int], columns: Collection[int]) -> None:
    for row, column in product(rows, columns):
        if cells[row][column] is not None:
            cells[row][column] = WITHHELD


def _reads_alike(known: Known, copied: Known) -> bool:
    with suppress(Refusal):
        one, other = known.read(), copied.read()
        # A value that stands in for a blank may differ, since no term reads it.
        idle = one.encoding.history.only_earlier if one.encoding.history else ()
        read = ~np.isin(
            np.arange(one.x.shape[1]),
            [each.first for each in one.encoding.predictors if each.column in idle],
        )
        return (
            np.array_equal(one.rows, other.rows)
            and one.x.shape == other.x.shape
            and np.array_equal(one.x[:, read], other.x[:, read])
            and np.array_equal(one.y, other.y)
            and one.encoding.levels == other.encoding.levels
            and all(map(np.array_equal, one.by_role.values(), other.by_role.values()))
        )
    return False
