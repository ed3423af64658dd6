"""The numbers that a model is fitted on, with what they stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from xlreg.data.cells.levels import label
from xlreg.data.design.arguments import Table
from xlreg.data.design.encoding import Encoding
from xlreg.data.limits import check_size
from xlreg.formula.cells import VALUE, Cell
from xlreg.messages.notes import Refusal, Where
from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.options import EVENT_ROLE, Role


@dataclass(frozen=True)
class Design:
    x: Floats
    y: Floats
    # None if every row counts alike, as with a filter of 0 and 1.
    weights: Floats | None
    encoding: Encoding
    # The cells that stand for 0 and for 1, where y is a class or a proportion.
    binary_labels: tuple[Cell, Cell] | None
    table: Table
    # Which rows of the table are fitted.
    rows: Mask
    # The positions in the table of a subset's own rows.
    picked: Ints | None = field(default=None, kw_only=True)
    # The classes that 0, 1, 2 and so on stand for, where y is any number of classes.
    class_labels: tuple[Cell, ...] = ()
    has_ordered_classes: bool = field(default=False, kw_only=True)
    # Each row's number or level under the roles that only known rows have, such as a cluster.
    # Columns that new rows need too are in x, where the encoding knows their roles.
    by_role: Mapping[Role, Floats] = field(default_factory=dict, kw_only=True)

    @property
    def y_name(self) -> str:
        return self.table.y_name

    @property
    def rows_skipped(self) -> int:
        """Data rows left out for any reason. Titles and the empty rows around the data are not."""
        return self.table.extent.stop - self.table.extent.start - int(np.count_nonzero(self.rows))

    @property
    def outcome(self) -> str:
        """The name of y, with the class that counts as 1."""
        return (
            f"[{self.y_name} = {label(self.binary_labels[1])}]"
            if self.binary_labels
            else self.y_name
        )

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def events(self) -> Mask:
        """Where y is a time, whether it ended in the event. With no column for that, each did."""
        return self.by_role.get(EVENT_ROLE, np.ones(len(self.y))) > 0

    @property
    def x_range(self) -> tuple[float, float] | None:
        """The lowest and the highest x, where x is one column of numbers."""
        if self.encoding.levels != (None,) or self.encoding.history or self.encoding.made_groups:
            return None
        return float(self.x.min()), float(self.x.max())

    @property
    def is_subset(self) -> bool:
        return self.picked is not None

    @cached_property
    def positions(self) -> Ints:
        """Each fitted row's position in the table."""
        return np.flatnonzero(self.rows) if self.picked is None else self.picked

    @cached_property
    def absent_baselines(self) -> dict[str, str]:
        """By category, the baseline that none of these rows has, as can happen in a group."""
        own = self.encoding
        without = {each.name for each in own.fitted.predictors if not each.has_baseline}
        return {
            each.name: each.levels[0]
            for each in own.categories
            if each.name not in without and each.values(self.x).min() > 0
        }

    def has_levels_of(self, x: Floats) -> Mask:
        """For each of these other rows, whether some fitted row has each of its levels."""
        known = np.ones(len(x), dtype=bool)
        for each in self.encoding.categories:
            known &= np.isin(each.values(x), each.values(self.x))
        return known

    def count_different(self, values: Floats) -> int:
        """How many different values the rows have, counted afresh in each group of by=."""
        groups = self.encoding.groups_of(self.x)
        # As complex numbers, the pairs sort much faster than rows of a matrix do.
        return len(np.unique(values + 1j * groups if groups.any() else values))

    def places(self, chosen: Mask | Ints) -> Where:
        """Where some of the fitted rows lie."""
        return self.table.y.observations(self.positions[chosen])

    def subset(self, chosen: Mask | Ints) -> Self:
        """The numbers of some of the fitted rows, under the same encoding."""
        weights = None if self.weights is None else self.weights[chosen]
        x, y = self.x[chosen], self.y[chosen]
        by_role = {role: values[chosen] for role, values in self.by_role.items()}
        picked = self.positions[chosen]
        return replace(self, x=x, y=y, weights=weights, picked=picked, by_role=by_role)

    def with_shares(self, shares: Sequence[float]) -> Self:
        """With these values for the shares of carry-over that are fitted."""
        assert self.encoding.history
        history, x = self.encoding.history.with_shares(shares), self.x.copy()
        x[:, : history.width] = history.known[self.positions]
        return replace(self, x=x, encoding=replace(self.encoding, history=history))

    def at_degree(self, degree: int) -> Self:
        """With powers of each column of over two values. Through two, only a line can be told."""
        if degree == 1:
            return self
        if self.encoding.typed:
            raise Refusal(VALUE, "With terms there is no degree. List the powers: terms=x, x^2.")
        degrees = tuple(
            degree if own and ((column > column.min()) & (column < column.max())).any() else own
            for column, own in zip(self.x.T, self.encoding.degrees, strict=True)
        )
        check_size(len(self.y), sum(degrees))
        return replace(self, encoding=replace(self.encoding, degrees=degrees))
