"""The tables of a result: the summary's, with the kind of each column, and each row's fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self, TypeVar

import numpy as np

from xlreg.data.cells.grids import rectangle
from xlreg.document.cells import Cells
from xlreg.fits.descriptions import FigureKind, Section
from xlreg.formula.cells import NA, Cell, Grid
from xlreg.messages.notes import Voice
from xlreg.models.arrays import Floats

# Columns of REG_RESIDUALS.
FITTED, RESIDUAL, STUDENTIZED, OUTLIER = 0, 1, 2, 5

T = TypeVar("T")


@dataclass(frozen=True)
class SummaryTable:
    """A section of the summary as cells. The first row holds the headings."""

    rows: Grid
    # That of the section: "table", "text" or "footnote".
    kind: str
    column_kinds: Sequence[FigureKind]
    # By name, for a list of statistics, whose one column holds figures of several kinds.
    row_kinds: Mapping[Cell, FigureKind]
    # Whether a report repeats it under the findings.
    leads: bool = False

    @classmethod
    def of(cls, section: Section, voice: Voice) -> Self:
        kinds = section.kind, section.column_kinds, section.row_kinds
        return cls(section.grid(voice), *kinds, section.leads)

    @property
    def has_columns(self) -> bool:
        """Whether each column has a heading, and holds figures of one kind."""
        return self.kind == "table" and len(self.column_kinds) > 1

    @property
    def is_list(self) -> bool:
        return self.kind == "table" and not self.has_columns

    def without_gaps(self) -> Self:
        """The table, less the columns of figures that the fit does not give."""
        if not self.has_columns:
            return self
        rows, kinds = without_gaps(rectangle(self.rows), self.column_kinds)
        return replace(self, rows=rows, column_kinds=kinds)


def without_gaps(rows: Grid, by_column: Sequence[T]) -> tuple[Grid, list[T]]:
    """The rows and what is known of each column, less the columns that hold only #N/A."""
    kept = [not is_all_gaps(column) for column in zip(*rows, strict=True)]
    return [list(compress(row, kept)) for row in rows], list(compress(by_column, kept))


def is_all_gaps(column: Sequence[Cell]) -> bool:
    """Whether a heading stands over nothing but #N/A, as p does after the lasso."""
    return NA in column[1:] and all(cell in (NA, "") for cell in column[1:])


@dataclass(frozen=True)
class RowFits:
    """REG_RESIDUALS, which is as tall as y, and the weights in the same rows."""

    cells: Cells
    weights: Cells | None

    def numbers(self, column: int) -> Floats:
        return numbers_in(self.cells.rows, column)


def numbers_in(rows: Grid, column: int) -> Floats:
    """A column's numbers, with NaN for any other cell."""
    cells = (row[column] for row in rows)
    return np.array([cell if isinstance(cell, float) else np.nan for cell in cells])
