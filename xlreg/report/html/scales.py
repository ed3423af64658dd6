"""How plotly is to read and label the values along one axis."""

from collections.abc import Sequence

from xlreg import dates
from xlreg.document.charts.chart import Axis
from xlreg.formula.cells import Cell
from xlreg.messages.rounding import brief
from xlreg.workbook.number_formats import kind_of_format


class Scale:
    """An axis of dates, times, shares or plain numbers. Its ends and ticks follow the zoom."""

    def __init__(self, axis: Axis, cells: Sequence[Cell]) -> None:
        numbers = [cell for cell in cells if isinstance(cell, float)]
        self.axis, self.low, self.high = axis, min(numbers, default=0.0), max(numbers, default=0.0)
        self.kind = kind_of_format(axis.number_format)
        if self.kind is dates.Date and not 1 <= self.low <= self.high < dates.LAST_DAY:
            self.kind = float
        self.date_format = dates.format_for(self.kind, numbers)
        self.is_share = "%" in axis.number_format
        self.is_clock = self.kind is dates.Time and 0 <= self.low <= self.high < 1

    def values(self, cells: Sequence[Cell]) -> list[Cell]:
        """The cells as plotly takes them, with None for a gap."""
        return [self._value(cell) if isinstance(cell, float) else None for cell in cells]

    def lengths(self, cells: Sequence[Cell]) -> list[Cell]:
        """Distances along the axis. Between dates, plotly counts milliseconds."""
        unit = (
            86_400_000
            if self.kind is dates.Date or self.is_clock
            else 24
            if self.kind is dates.Time
            else 1
        )
        return [unit * cell if isinstance(cell, float) else None for cell in cells]

    def _value(self, number: float) -> Cell:
        if self.kind is dates.Date:
            return dates.shown(number, self.date_format)
        if self.is_clock:
            # plotly knows a time only as part of some day.
            return dates.shown(dates.MARCH_1900 + number, dates.format_for(dates.Date, [0.5]))
        return 24 * number if self.kind is dates.Time else number

    def text(self, cell: Cell) -> str:
        if not isinstance(cell, float):
            return "none"
        if self.date_format:
            return str(dates.shown(cell, self.date_format))
        return f"{cell:.1%}" if self.is_share else brief(cell, self.high - self.low)

    @property
    def description(self) -> str:
        return f"{self.axis.title} from {self.text(self.low)} to {self.text(self.high)}"

    @property
    def layout(self) -> dict[str, object]:
        if self.is_clock:
            return {"type": "date", "tickformat": "%H:%M", "hoverformat": "%X"}
        if self.kind is dates.Date:
            return {"type": "date"}
        if self.is_share:
            # With room for the points at either end.
            whole = {"range": [-0.03, 1.03]} if (self.axis.low, self.axis.high) == (0, 1) else {}
            return {"type": "linear", "tickformat": "~%", "hoverformat": ".1%", **whole}
        size = max(-self.low, self.high)
        if self.axis.is_log:
            decades = {"dtick": 1} if 100 * self.low < size < 1e8 * self.low else {}
            powers = "none" if self.low > 1e-5 and size < 1e6 else "e"
            return {
                "type": "log",
                "exponentformat": powers,
                "minorloglabels": "complete",
                **decades,
            }
        # "B" writes 200k and 3M, but would write a millionth as µ.
        powers = "none" if 1e-4 < size < 1e5 else "B" if 1 < size < 1e14 else "e"
        unit = " h" if self.kind is dates.Time else ""
        hover = {"hoverformat": ",.0f"} if powers == "B" and self.high - self.low > 1e3 else {}
        return {"type": "linear", "exponentformat": powers, "ticksuffix": unit, **hover}
