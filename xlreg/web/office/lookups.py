"""What a call reads from the workbook. static/office/lookups.js is the other end.

Python cannot wait for Excel. So a lookup with no answer yet ends the call, which is sent again
with the answers so far. The answer to a lookup that failed is None.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from xlreg.dates import DAYS_TO_1904
from xlreg.formula.addresses import LAST_COLUMN, LAST_ROW, Box, cell_name
from xlreg.formula.cells import VALUE, Cell, CellError, Grid
from xlreg.formula.errors import CannotEvaluate
from xlreg.formula.parser import parse
from xlreg.formula.syntax import RangeAddress
from xlreg.formula.tokens import unquoted
from xlreg.functions.areas import Area, Rows
from xlreg.messages.notes import Refusal

T = TypeVar("T")
R = TypeVar("R")
MOST_CELLS = 1_000_000
# Excel on the web answers with at most 5 MB.
_CELLS_AT_ONCE = 50_000
NO_DATE_SYSTEM = (
    "xlreg could not learn whether this workbook's dates count from 1900 or from 1904. "
    "Open the workbook for editing, and {}."
)


class Unanswered(BaseException):
    """Ends a call. It is no Exception, so that no fit takes it for a failure of its own."""

    def __init__(self, questions: Sequence[Sequence[str]]) -> None:
        self.questions = questions


class SheetReference(NamedTuple):
    sheet: str
    box: Box

    @classmethod
    def at(cls, address: str | None) -> "SheetReference | None":
        """Reads one of Excel's addresses, whose sheet may be with or without its quotes."""
        sheet, _, cells = (address or "").rpartition("!")
        sheet = unquoted(sheet)
        with suppress(CannotEvaluate):
            if sheet and isinstance(node := parse(cells), RangeAddress):
                return cls(sheet, node.box((0, 0)))
        return None

    def area(self, cells: Rows) -> Area:
        """The area whose first rows are these."""
        at_edges = self.box.bottom == LAST_ROW, self.box.right == LAST_COLUMN
        return Area(cells, *self.box.shape, *at_edges)


class Lookups:
    def __init__(self, answers: Iterable[tuple[Sequence[str], Any]]) -> None:
        self._answers = {tuple(question): answer for question, answer in answers}

    def day_zero(self) -> int | None:
        """The date system, from Excel's serial number for 1 January 1904. None if it gave none."""
        return {0: DAYS_TO_1904, DAYS_TO_1904: 0}.get(self.ask("date"))

    def formula(self, cell: SheetReference) -> str:
        return str(self.ask("formula", cell.sheet, cell_name(*cell.box[:2])) or "")

    def definition(self, sheet: str, name: str) -> str:
        """The formula of a defined name, as that sheet sees it. It is empty if there is none."""
        return str(self.ask("name", sheet, name) or "")

    def cells(self, reference: SheetReference, argument: str) -> Grid | None:
        """A range's rows, perhaps without the empty ones at its end."""
        sheet, box = reference
        height, width = box.shape
        if height * width > _CELLS_AT_ONCE:
            if (last := self.ask("lastRow", sheet, box.name)) is None:
                return None
            height = max(1, last - box.top + 1)
        check_limit(height * width, argument)
        step = _CELLS_AT_ONCE // width
        parts = (
            Box.sized(box.top + start, box.left, min(step, height - start), width)
            for start in range(0, height, step)
        )
        answers = at_once(lambda part: self.ask("cells", sheet, part.name), parts)
        if None in answers:
            return None
        rows = (pair for answer in answers for pair in zip(*answer, strict=True))
        return [list(map(read_cell, values, kinds)) for values, kinds in rows]

    def ask(self, *question: str) -> Any:
        if question not in self._answers:
            raise Unanswered([question])
        return self._answers[question]


def at_once(read: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Maps `read` over the items, and asks all their questions in one round."""
    results, questions = [], list[Sequence[str]]()
    for item in items:
        try:
            results.append(read(item))
        except Unanswered as unanswered:
            questions += unanswered.questions
    if questions:
        raise Unanswered(questions)
    return results


def check_limit(cells: int, argument: str) -> None:
    if cells > MOST_CELLS:
        # Not #NUM!, which can carry no message.
        raise Refusal(
            VALUE,
            f"{argument} has {cells:,} cells, and this add-in's limit is {MOST_CELLS:,}. Use fewer "
            "rows or columns, or run xlreg fit on the saved file.",
        )


def read_cell(value: Cell, kind: str) -> Cell:
    # The value of a linked data type, such as a stock, is #VALUE!.
    if kind in ("Error", "RichValue"):
        return CellError(str(value))
    return None if kind == "Empty" else value
