"""REG_COX: how it reads its times, what it refuses, and its declaration."""

import numpy as np

from xlreg.data.cells.columns import Columns
from xlreg.data.design.design import Design
from xlreg.data.design.response import Response
from xlreg.families.cox.cox import AT, Cox, solve
from xlreg.fits.family import Candidates, Family, FunctionText, Method
from xlreg.formula.cells import NUM, VALUE, quoted
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Mask
from xlreg.options import CLUSTER, CONST, DEGREE, EVENT, EVENT_VALUE, TERMS, Options


def _read_times(y: Columns, rows: Mask, options: Options, has_trials: bool) -> Response:
    if not options[EVENT]:
        raise Refusal(
            VALUE,
            "A Cox fit must know which times ended in the event, and which had not run out yet. "
            "Name the column that says so, with an option such as event=Died. If every time ended "
            "in the event, use event=all.",
        )
    for text in (each for each in y.texts(0, rows) if each.strip().endswith("+")):
        # The usual advice, to mark it as missing, would drop the rows that lasted longest.
        raise Refusal(
            VALUE,
            f"The time {quoted(text)} is text. Take out each +, and say in the column of events "
            "that those rows have not had the event.",
        )
    y.refuse_text(0, rows)
    if (is_negative := rows & (y.values[:, 0] < 0)).any():
        row = int(np.argmax(is_negative))
        raise Refusal(
            NUM,
            f"The time {quoted(y.cell(row, 0))} in ",
            y.place(row),
            " is negative. A time runs from the row's own start, so it is 0 or more.",
        )
    return Response(y.values[:, 0], None)


def _candidates(design: Design, options: Options) -> Candidates:
    if options.given["model"] == FAMILY.name:
        raise Refusal(
            VALUE,
            "A comparison measures how far predictions miss, which is unknown for a time that has "
            "not run out. Compare Cox fits of the same rows by the AIC in their summaries.",
        )
    return {}


FAMILY: Family = Family(
    "cox",
    FunctionText(
        "REG_COX",
        "Fits the time to an event that some rows have not had yet, in LINEST's layout with log "
        "hazard ratios.",
        "=REG_COX({5;8;12;20;9;15;24;30}, {0,1;0,1;0,1;0,0;1,1;1,1;1,0;1,1}, TRUE, TRUE, "
        '"event=2")',
    ),
    None,
    (DEGREE, TERMS, EVENT, EVENT_VALUE, AT, CLUSTER),
    _read_times,
    Method(Cox, solve),
    _candidates,
    implied_by=(EVENT,),
    fixed_options={CONST.name: True},
)
