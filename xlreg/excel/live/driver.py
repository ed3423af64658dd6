"""A running Excel as the writer of sheets needs it, with what xlwings leaves to each system."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

import xlwings
from xlwings.main import ChartAxis

from xlreg.buttons.failures import log_failure
from xlreg.buttons.host import HostError
from xlreg.formula.addresses import Box
from xlreg.report.sheets.description import Place, Printing
from xlreg.report.sheets.panel import address

# In points.
SIDE_MARGIN = 29
_WHILE_WRITING = {"screen_updating": False, "enable_events": False, "calculation": "manual"}


def cells(sheet: xlwings.Sheet, box: Box) -> xlwings.Range:
    return sheet.range(address(box))


def succeeds(step: Callable[..., None], *arguments: object) -> bool:
    """Runs a step that Excel may refuse, and logs it if it does."""
    try:
        step(*arguments)
    except Exception as fault:
        log_failure(fault)
        return False
    return True


class ExcelDriver(ABC):
    def __init__(self, app: xlwings.App) -> None:
        self.app = app

    @cached_property
    def book(self) -> xlwings.Book:
        """Fixed at first use, since on macOS the user can change windows while Python works."""
        if not len(self.app.books) or self.app.books.active.api is None:
            raise HostError("Open a workbook first.")
        return self.app.books.active

    def range(self, place: Place) -> xlwings.Range:
        return cells(self.book.sheets[place.sheet], place.box)

    @contextmanager
    def busy(self) -> Iterator[None]:
        """Pauses Excel's screen, events and calculation, and restores each whatever else fails."""
        with ExitStack() as restoring:
            for name, value in _WHILE_WRITING.items():
                restoring.enter_context(self.app.properties(**{name: value}))
            # False hands the status bar back to Excel.
            restoring.callback(setattr, self.app, "status_bar", False)
            self.app.status_bar = "xlreg is writing a sheet..."
            yield

    def set_array_formula(self, target: xlwings.Range, formula: str) -> None:
        target.formula_array = formula

    def add_name(self, sheet: xlwings.Sheet, name: str, formula: str) -> None:
        sheet.names.add(name, formula)

    def set_number_format(self, target: xlwings.Range, pattern: str) -> None:
        target.number_format = pattern

    def set_axis_format(self, axis: ChartAxis, pattern: str) -> None:
        axis.number_format = pattern

    @abstractmethod
    def counts_from_1904(self) -> bool: ...

    @abstractmethod
    def count_from_1904(self) -> None: ...

    @abstractmethod
    def local_formula(self, cell: xlwings.Range) -> str:
        """The cell's formula in the user's language, with the user's separators."""

    @abstractmethod
    def set_local_format(self, target: xlwings.Range, pattern: str) -> None: ...

    @abstractmethod
    def set_rule_format(self, rule: xlwings.ConditionalFormat, pattern: str) -> None: ...

    @abstractmethod
    def add_series(self, chart: xlwings.Chart) -> None: ...

    @abstractmethod
    def set_series_ranges(
        self, series: xlwings.ChartSeries, x: xlwings.Range, y: xlwings.Range
    ) -> None: ...

    @abstractmethod
    def dash_series(self, series: xlwings.ChartSeries) -> None: ...

    @abstractmethod
    def show_name(self, series: xlwings.ChartSeries) -> None:
        """Writes its name under its one point."""

    @abstractmethod
    def add_whiskers(
        self, series: xlwings.ChartSeries, less: xlwings.Range, more: xlwings.Range
    ) -> None: ...

    @abstractmethod
    def make_logarithmic(self, axis: ChartAxis) -> None: ...

    @abstractmethod
    def lower_labels(self, axis: ChartAxis) -> None:
        """Moves the labels to the chart's edge, clear of bars that run both ways."""

    @abstractmethod
    def set_up_page(self, sheet: xlwings.Sheet, printing: Printing) -> None:
        """All but the print area."""

    @abstractmethod
    def freeze_rows(self, count: int) -> None:
        """Of the active sheet."""

    @abstractmethod
    def is_protected(self, sheet: xlwings.Sheet) -> bool: ...

    @abstractmethod
    def remove_legend_entry(self, chart: xlwings.Chart, number: int) -> None: ...
