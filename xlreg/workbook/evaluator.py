"""Evaluates formulas on the saved values of one workbook."""

from collections import defaultdict
from types import NoneType
from typing import NamedTuple

import numpy as np

from xlreg.dates import counting_from
from xlreg.formula.addresses import Box
from xlreg.formula.parser import parse, too_deep
from xlreg.workbook.book import Cells, Formula, Workbook, Worksheet
from xlreg.workbook.builtins import (
    aggregates,
    arrays,
    calendar,
    criteria,
    logic,
    lookups,
    maths,
    operators,
    references,
    text,
)
from xlreg.workbook.errors import ErrorResult
from xlreg.workbook.evaluation.memo import Memo
from xlreg.workbook.evaluation.scenarios import EvaluationLog, Scenario
from xlreg.workbook.evaluation.scope import Evaluation, Mode, Scope
from xlreg.workbook.evaluation.tracing import TRACE
from xlreg.workbook.evaluation.values import Value, cells_of, first_cell, of_type
from xlreg.workbook.least_squares.noise import Noise
from xlreg.workbook.regression import addin, linest, pairs

REGRESSIONS = addin.FUNCTIONS | linest.FUNCTIONS | pairs.FUNCTIONS
_GROUPS = aggregates, arrays, calendar, criteria, logic, lookups, maths, operators, references, text
FUNCTIONS = REGRESSIONS | {name: f for group in _GROUPS for name, f in group.FUNCTIONS.items()}


class Evaluated(NamedTuple):
    cells: Cells
    log: EvaluationLog


class Evaluator:
    """Its methods raise CannotEvaluate on a formula that is beyond them."""

    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.memo = Memo()
        # With noise in their cells, the same ranges give other results.
        self._noisy_memos: dict[Noise, Memo] = defaultdict(Memo)

    def typed(self, sheet: Worksheet, text: str) -> Evaluated:
        """The result of a formula that is in no cell, as Excel 365 would spill it."""
        run = Evaluation(self.book, FUNCTIONS, self.memo, sheet, None, True, Scenario())
        return _evaluated(Scope(run, Mode.ARRAY), text)

    def value(self, sheet: Worksheet, text: str) -> Value:
        """A chart's reference to its data, with the cells not yet read."""
        run = Evaluation(self.book, FUNCTIONS, self.memo, sheet, None, True, Scenario())
        return Scope(run, Mode.ARRAY).value(parse(text))

    def stored(self, sheet: Worksheet, formula: Formula, scenario: Scenario) -> Evaluated:
        """The result of a formula that is saved in the workbook."""
        is_array = formula.kind != "plain"
        # ROW() in a Ctrl+Shift+Enter formula numbers all its rows.
        cell = formula.box if formula.kind == "array" else Box.sized(*formula.box[:2])
        memo = self._noisy_memos[scenario.input_noise] if scenario.input_noise else self.memo
        run = Evaluation(self.book, FUNCTIONS, memo, sheet, cell, is_array, scenario)
        scope = Scope(run, Mode.ARRAY if is_array else Mode.SINGLE, formula.shift)
        return _evaluated(scope, formula.text)


def _evaluated(scope: Scope, text: str) -> Evaluated:
    trace = scope.run.log.trace
    trace.input_noise = scope.run.scenario.input_noise
    token = TRACE.set(trace)
    try:
        # Overflow and 0/0 are caught by value, where they become error cells.
        with np.errstate(all="ignore"), counting_from(scope.run.book.day_zero):
            value = scope.one_value(scope.value(parse(text)))
        cells = cells_of(value if scope.run.is_array else first_cell(value))
    except ErrorResult as stop:
        cells = cells_of(stop.error)
    except RecursionError:
        raise too_deep() from None
    finally:
        TRACE.reset(token)
    # A formula's cell shows a blank as 0.
    if NoneType in map(type, cells.flat):
        cells = np.where(of_type(cells, NoneType), 0.0, cells)
    return Evaluated(cells, scope.run.log)
