"""Which rows are complete, what the gaps in the others cost, and when that is too much."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from xlreg.data.cells.columns import BLANK, GAP, Columns
from xlreg.data.design.arguments import Table
from xlreg.formula.cells import NUM, VALUE, quoted
from xlreg.messages.notes import Refusal, Where, Words
from xlreg.models.arrays import Mask
from xlreg.options import MISSING, Options

# An argument, and which of its cells hold a value.
Present = tuple[Columns, Mask]


def complete_rows(table: Table, present: list[Present], options: Options) -> Mask:
    """The active rows with a value in every cell. Refuses if there is none."""
    rows = table.active
    for part, cells in present:
        if options[MISSING] == "error":
            _refuse_missing(part, table.active[:, None] & ~cells)
        rows = rows & cells.all(axis=1)
    if not rows.any():
        raise Refusal(NUM, *_no_rows(table, present))
    return rows


def with_unknowns(table: Table, kinds: NDArray[np.int8], with_y: Mask, whole: Mask) -> Table:
    """Marks the rows with a y and no x, if they all lie below the last whole row.

    `kinds` are those of the terms' cells, before any blank was filled in.
    """
    unknown = with_y & ~whole & ((kinds == BLANK) | (kinds == GAP)).all(axis=1)
    unknown &= unknown.argmax() > np.flatnonzero(whole)[-1]
    return replace(table, unknowns=np.flatnonzero(unknown).tolist())


def with_gaps_counted(table: Table, gaps: Mask | None, with_y: Mask, whole: Mask) -> Table:
    """Rows with no y after the last whole row are the future, and no loss."""
    end = np.flatnonzero(whole)[-1]
    has_x = (table.x.kinds[:end] != BLANK).any(axis=1)
    lacking_y = int(np.count_nonzero(table.active[:end] & ~with_y[:end] & has_x))
    counts = {table.y_name: lacking_y}
    if gaps is not None:
        counts |= zip(table.x_names, gaps.sum(axis=0).tolist(), strict=True)
    wanted = int(np.count_nonzero(with_y)) + lacking_y - len(table.unknowns)
    return replace(table, gaps={name: n for name, n in counts.items() if n}, rows_wanted=wanted)


def refuse_costly_gaps(table: Table, gaps: Mask, with_y: Mask) -> None:
    lost, rows = np.count_nonzero(gaps.any(axis=1)), np.count_nonzero(with_y)
    if 2 * lost < rows:
        return
    column = int(gaps.sum(axis=0).argmax())
    remedy, ways = "zero", "If a blank means 0, add the option missing=zero."
    if table.x.is_text(column, with_y):
        ways = (
            "If a blank means none, add the option missing=zero. If it means the same as above, "
            "add missing=above."
        )
        # Labels that are written once for each group start in the first row.
        remedy = "zero" if gaps[with_y.argmax(), column] else "above"
    raise Refusal(
        VALUE,
        f"Gaps in x, most of all in {quoted(table.x_names[column])}, would cost {lost:,} of "
        f"{rows:,} rows. {ways} To leave those rows out, add missing=skip.",
        remedy=("missing", remedy),
    )


def _refuse_missing(part: Columns, missing: Mask) -> None:
    if missing.any():
        place = part.place(*divmod(int(missing.argmax()), part.width))
        raise Refusal(
            VALUE,
            "A value is missing in ",
            place,
            ", and the option missing=error forbids that. Fill it in, or take the option out to "
            "skip such rows.",
        )


def _no_rows(table: Table, present: list[Present]) -> Words:
    if table.filtered and not table.active.any():
        return ("Every row has a weight of 0 or FALSE, so no row is left to fit.",)
    for part, cells in present:
        for column in np.flatnonzero(~cells[table.active].any(axis=0)).tolist():
            which = Where(part.name, column=column if part.width > 1 else None)
            return which, " has no values, so no row is complete. Check the range."
    return (
        "No row is complete: each has a blank or a missing value. Leave out the emptiest column.",
    )
