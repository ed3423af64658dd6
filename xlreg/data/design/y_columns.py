"""A y of several columns, stacked into one: as replicates, or with each column as a group."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlreg.data import limits
from xlreg.data.cells.columns import BLANK, GAP, Columns
from xlreg.data.cells.quantities import folded
from xlreg.data.cells.ranges import Range, read_range
from xlreg.data.design.arguments import Table, check_weights, column_names, read_table
from xlreg.data.rows.header import Extent
from xlreg.formula.cells import REF, VALUE, quoted
from xlreg.messages.notes import Layout, Note, Refusal
from xlreg.models.disagreement import odd_column
from xlreg.options import BY, EVENT, HEADER, Y_COLUMNS, Options

MOST_REPLICATES = 200
_SEPARATE = Y_COLUMNS.name, "separate"
_CHOICE = (
    "For a fit of each, add the option y_columns=separate. If they are repeated readings of one "
    "thing, add y_columns=replicates."
)
_REPLICATE = re.compile(
    r"(?<![a-z])(?:rep|replicate|repeat|well|read|reading)[\W_]*(?:\d+|[a-z]\d*)\b"
)
_NUMBERING = re.compile(r"[\W\d_]|(?<![a-z])(?:[a-z]|first|second|third|left|right)(?![a-z])")
_SUMMARY = re.compile(r"(?<![a-z])(?:mean|average|avg|median|sd|stdev|sem|cv)(?![a-z])")
_THING = re.compile("^(?:compound|cmpd|cpd|drug|inhibitor|lot|batch|clone|mutant|strain|treatment)")


def read_stacked(
    known_y: object, known_x: object, weights: object, options: Options, pools: bool
) -> Table:
    """The table with y in one column. `pools` says whether auto takes columns for replicates."""
    if known_y is None:
        return read_table(known_y, known_x, weights, options)
    y, mode = read_range(known_y, "known_y"), options[Y_COLUMNS]
    is_wide = min(y.shape) > 1
    # A Range would lose the index by which pandas objects pair.
    known_y = known_y if hasattr(known_y, "iloc") else y
    is_separate = mode == "separate" and (is_wide or not options[BY])
    if not (is_wide or is_separate) or (mode == "auto" and known_x is None):
        return read_table(known_y, known_x, weights, options)
    x = None if known_x is None else read_range(known_x, "known_x", across=y.shape[0] == 1)
    layout = _layout(y, x)
    if layout is None:
        return read_table(known_y, known_x, weights, options)
    if mode == "auto" and x and min(x.shape) > 1:
        if options[HEADER] or (_has_headings(y, layout) and _has_headings(x, layout)):
            reason = f"y and x each have several {layout} with headings. {_CHOICE}"
            raise Refusal(VALUE, reason, remedy=_SEPARATE)
        return read_table(known_y, known_x, weights, options)
    count = y.shape[layout == "columns"]
    if mode == "auto" and not pools:
        raise Refusal(REF, f"y has {count} {layout}. {_CHOICE}", remedy=_SEPARATE)
    _refuse_clashes(options, count, is_separate)
    most = limits.LEVELS if is_separate else MOST_REPLICATES
    limits.within(count, most, f"{layout} of y", "Put y in one column, and repeat x.")
    wide = read_table(known_y, known_x, weights, options, layout)
    if mode == "auto":
        names = column_names(wide.y, wide.extent.header)
        _refuse_summaries(names)
        _refuse_disagreement(wide, _name_different_things(names))
        wide = replace(wide, is_pooled_unasked=not (options[BY] or _name_replicates(names)))
    elif any(column_names(wide.y, wide.extent.header)) or is_separate:
        wide = replace(wide, y_name=stacked_names(_headings(wide), wide.x_names)[0])
    return _with_groups(_stacked(wide, list(range(count))), wide) if is_separate else _pooled(wide)


def pooling_notes(table: Table) -> Iterator[Note]:
    """A caution, where only the lack of a plain difference made the columns replicates."""
    if table.is_pooled_unasked and table.replicates > 1:
        yield Note(
            "assumption",
            f"The {table.replicates} columns of y were pooled as replicates, into one curve. If "
            "they are different things, such as compounds, try y_columns=separate.",
            remedy=_SEPARATE,
        )


def _refuse_clashes(options: Options, count: int, is_separate: bool) -> None:
    if count > 1 and options[EVENT] and folded(options[EVENT]) != "all":
        raise Refusal(
            VALUE,
            f"y has {count} sets of times, but event= can say how only one of them ended. "
            "Put the times in one column, with each one's event beside it.",
        )
    if is_separate and options[BY]:
        raise Refusal(VALUE, "y_columns=separate makes groups of its own. Take by out.")


def _layout(y: Range, x: Range | None) -> Layout | None:
    """How the observations lie, or None if x is beside y in neither way."""
    rows, columns = (x or y).shape
    if y.shape[0] == rows > 1:
        return "columns"
    return "rows" if y.shape[1] == columns else None


def _has_headings(cells: Range, layout: Layout) -> bool:
    """Whether each column has a name, in pandas or in the first row that is whole."""
    if cells.names or cells.codes is None:
        return bool(cells.names)
    read = Columns.of(cells, "", layout)
    top = (read.kinds != BLANK).all(axis=1).argmax()
    return all(isinstance(read.cell(int(top), at), str) for at in range(read.width)) and bool(
        np.isnan(read.values[top]).all()
    )


def _headings(wide: Table) -> list[str]:
    names = column_names(wide.y, wide.extent.header)
    return [name or f"y{at}" for at, name in enumerate(names, 1)]


def _name_replicates(names: Sequence[str]) -> bool:
    """Whether the headings are all the same, but for words such as Rep 1 and Well B."""
    return all(names) and len({_REPLICATE.sub("", folded(name)).strip() for name in names}) == 1


def _name_different_things(names: Sequence[str]) -> bool:
    """Whether the headings differ in more than a numbering, or number things such as lots."""
    if not all(names) or _name_replicates(names):
        return False
    stems = {_NUMBERING.sub("", folded(name)) for name in names}
    return len(stems) > 1 or bool(_THING.search(stems.pop()))


def _refuse_summaries(names: Sequence[str]) -> None:
    """A column of the others' means would count them twice, and so narrow every interval."""
    found = [name for name in names if _SUMMARY.search(folded(name))]
    if found and len(found) < len(names):
        raise Refusal(
            VALUE,
            f"In y, {quoted(found[0])} seems to be worked out from the other columns, and to be no "
            "replicate. Leave it out of y. If it is a reading, add y_columns=replicates.",
        )


def _refuse_disagreement(wide: Table, is_expected: bool) -> None:
    x = wide.x.values[:, 0]
    rows, y = wide.active & np.isfinite(x), wide.y.values
    if wide.weights is not None:
        y = np.where(wide.weights.values > 0, y, np.nan)
    if (odd := odd_column(x[rows], y[rows], is_expected)) is not None:
        which = "The two columns of y differ"
        if wide.y.width > 2:
            which = f"In y, {quoted(_headings(wide)[odd])} differs from the rest"
        reason = f"{which} too much, and too steadily, for one curve to suit them. {_CHOICE}"
        raise Refusal(VALUE, reason, remedy=_SEPARATE)


def _pooled(wide: Table) -> Table:
    """A plate's layout may keep room, under a heading, for replicates that were not run."""
    was_run = ~np.isin(wide.y.kinds[wide.data], (BLANK, GAP)).all(axis=0)
    return _stacked(wide, np.flatnonzero(was_run).tolist() or [0])


def _stacked(wide: Table, columns: list[int]) -> Table:
    """A row for each of these columns' cells, row by row, so that the rows keep their order."""
    count, extent = len(columns), wide.extent
    limits.within(len(wide.data) * count, limits.ROWS, "cells in y", "Use fewer rows or columns.")
    limits.check_size(len(wide.data) * count, wide.x.width)
    data, active = np.repeat(wide.data, count), np.repeat(wide.active, count)
    y, weights = wide.y.stacked(columns), wide.weights
    if weights is not None:
        weights = weights.stacked(columns) if weights.width > 1 else weights.repeated(count)
        active &= weights.values[:, 0] != 0
        check_weights(weights, active & (y.kinds[:, 0] != BLANK))
    header = None if extent.header is None else extent.header * count
    return replace(
        wide,
        y=y,
        x=wide.x.repeated(count),
        weights=weights,
        extent=Extent(header, extent.start * count, extent.stop * count),
        data=data,
        active=active,
        totals=[row * count + at for row in wide.totals for at in range(count)],
    )


def _with_groups(table: Table, wide: Table) -> Table:
    """The table with a last column of x, which holds the heading of each y."""
    names = _headings(wide)
    cells = read_range([[each] for each in names] * len(wide.data), Y_COLUMNS.name)
    groups = Columns.of(cells, "known_x", "columns")
    _, group = stacked_names(names, wide.x_names)
    return replace(
        table,
        x=table.x.beside(groups),
        x_names=(*table.x_names, group),
        y_headings=tuple(names),
    )


def stacked_names(headings: list[str], x_names: tuple[str, ...]) -> tuple[str, str]:
    """The names of the stacked y and of the column of its headings, which no x has."""
    taken = set(map(folded, x_names))

    def free(name: str) -> str:
        return free(f"{name} of y") if folded(name) in taken else name

    return headings[0] if len(set(headings)) == 1 else free("Value"), free("Column")
