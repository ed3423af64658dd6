"""Which columns of the matrix x stand for which of the user's columns."""

from dataclasses import dataclass

import numpy as np

from xlreg.models.arrays import Floats


@dataclass(frozen=True)
class Predictor:
    """A number, in one column of x, or a category, in a 0/1 column for each level."""

    name: str
    first: int
    levels: tuple[str, ...] = ()
    # The first level has no column of its own, except in the first category with no intercept.
    has_baseline: bool = True
    # Its place among the user's columns. None for one that is calculated from them.
    column: int | None = None
    # A category that is no term has just one column, with the position of each row's level.
    is_coded: bool = False
    # The item of terms= that it comes from, which may have made other predictors too.
    source: str = ""
    # That item's factors, as text.
    factors: frozenset[str] = frozenset()

    @property
    def place(self) -> int:
        """`column`, for one of the user's own columns."""
        assert self.column is not None
        return self.column

    @property
    def width(self) -> int:
        return len(self.levels) - self.has_baseline if self.has_indicators else 1

    @property
    def has_indicators(self) -> bool:
        return bool(self.levels) and not self.is_coded

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + self.width)

    def values(self, x: Floats) -> Floats:
        """Each row's number, or the position of its level in `levels`."""
        if not self.has_indicators:
            return x[:, self.first]
        return x[:, self.columns] @ np.arange(self.has_baseline, len(self.levels), dtype=float)

    def put(self, x: Floats, values: Floats) -> None:
        """Writes these numbers, or positions of levels, into its columns of x."""
        if self.has_indicators:
            x[:, self.columns] = values[:, None] == np.arange(self.has_baseline, len(self.levels))
        else:
            x[:, self.first] = values
