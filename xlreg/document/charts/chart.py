"""A chart as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

# What gives a series its values: cells in a result, and the place of those cells in a report.
V = TypeVar("V", covariant=True)
W = TypeVar("W")


@dataclass(frozen=True)
class Series(Generic[V]):
    """Values to draw. `dots` are small points. `bars` and the flat `beams` have labels as x.

    A `label` is one unseen point, under which its name is written. `ends` are short dashes, which
    only the Office add-in draws, in place of whiskers.
    """

    name: str
    x: V
    y: V
    look: Literal["points", "dots", "line", "dashes", "bars", "beams", "label", "ends"]
    colour: str
    in_legend: bool = True
    # How far each y's interval reaches below it and above it.
    whiskers: tuple[V, V] | None = None
    # Where each point is a row of the data, its position among the cells of y, from 0.
    rows: Sequence[int] = ()


@dataclass(frozen=True)
class Axis:
    """An axis, with its labels at the chart's edge. An end that is None follows the data."""

    title: str
    number_format: str = "General"
    low: float | None = None
    high: float | None = None
    # From one label to the next.
    step: float | None = None
    is_log: bool = False


@dataclass(frozen=True)
class Chart(Generic[V]):
    """A scatter chart, unless its series are bars or beams."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series[V], ...]

    @property
    def has_legend(self) -> bool:
        return sum(series.in_legend for series in self.series) > 1

    def mapped(self, convert: Callable[[V], W]) -> "Chart[W]":
        """The same chart, with the values of each series converted."""
        series = []
        for each in self.series:
            x, y, ends = convert(each.x), convert(each.y), each.whiskers
            whiskers = ends and (convert(ends[0]), convert(ends[1]))
            look = each.look, each.colour, each.in_legend
            series.append(Series(each.name, x, y, *look, whiskers, each.rows))
        return Chart(self.title, self.x, self.y, tuple(series))
