"""Mixes of levels that a product has a term for, and that no row has."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from xlreg.data.design.design import Design
from xlreg.fits.fit import Fit
from xlreg.messages.notes import Note
from xlreg.messages.wording import counted, plain_name
from xlreg.models.arrays import Floats, Mask

if TYPE_CHECKING:
    from xlreg.data.design.typed_terms import Piece


class Crossing:
    """The categories of one product, and the cells of their table that the known rows fill."""

    def __init__(self, pieces: "Sequence[Piece]", x: Floats) -> None:
        self.pieces, levels = pieces, [each.values(x) for each in pieces]
        self.levels = [np.unique(each) for each in levels]
        self.filled = np.unique(self._cells(levels))
        self.empty_count = math.prod(map(len, self.levels)) - len(self.filled)

    def _cells(self, levels: Sequence[Floats]) -> Floats:
        """A number for each mix of levels."""
        cells = np.zeros(())
        for piece, own in zip(self.pieces, levels, strict=True):
            cells = cells * len(piece.levels) + own
        return cells

    def is_filled(self, x: Floats) -> Mask:
        return np.isin(self._cells([each.values(x) for each in self.pieces]), self.filled)

    @property
    def first_empty(self) -> str:
        cell = next(each for each in product(*self.levels) if self._cells(each) not in self.filled)
        return " with ".join(
            f"{plain_name(piece.name)} = {plain_name(piece.levels[int(level)])}"
            for piece, level in zip(self.pieces, cell, strict=True)
        )


def in_filled_cells(crossings: Sequence[Crossing], settings: Sequence[Floats]) -> Mask:
    """Which rows of x no setting moves to an empty cell, whose prediction would be arbitrary."""
    filled = np.ones(len(settings[0]), dtype=bool)
    for crossing, rows in product(crossings, settings):
        filled &= crossing.is_filled(rows)
    return filled


def in_empty_cells(fit: Fit[Any], x: Floats) -> Mask:
    """The rows that have no prediction, as their cell's term had no rows to be fitted on."""
    filled = in_filled_cells(incomplete_crossings(fit.design), [x])
    if filled.all() or not any(note.kind == "dropped" for note in fit.warnings()):
        return np.zeros(len(x), dtype=bool)
    return ~filled


def incomplete_crossings(design: Design) -> list[Crossing]:
    typed = design.encoding.typed
    products = dict.fromkeys(
        tuple(piece for piece, _ in made.factors if piece.levels)
        for made in (typed.made if typed else ())
    )
    crossings = (Crossing(pieces, design.x) for pieces in products if len(pieces) > 1)
    return [each for each in crossings if each.empty_count]


def empty_cell_notes(design: Design) -> Iterator[Note]:
    for crossing in incomplete_crossings(design)[:1]:
        others = crossing.empty_count - 1
        more = f", or {counted(others, 'other such pairing')}" if others else ""
        yield Note(
            "empty cells",
            f"No row has {crossing.first_empty}{more}, so the data give no mean or prediction "
            "there.",
        )
