"""A fit's categories, and the rows of terms at which its adjusted means are predicted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from xlreg.data.design.design import Design
from xlreg.formula.cells import Cell
from xlreg.models.arrays import Floats, Ints
from xlreg.models.predictors import Predictor


@dataclass(frozen=True)
class Factor:
    """A column of labels that the terms use, or a term such as MONTH(Date)."""

    name: str
    # The user's column that it is, or is made from.
    column: Predictor
    # As `Predictor.factors` names it.
    text: str
    cells: Sequence[Cell] = field(compare=False)
    # Each fitted row's level.
    positions: Ints = field(compare=False)

    @property
    def is_column(self) -> bool:
        return bool(self.column.levels)


def factors_of(design: Design) -> list[Factor]:
    """In the order of the terms."""
    found = []
    for each in design.encoding.categories:
        column, text = (
            (each, "") if isinstance(each, Predictor) else (each.columns[0][1], each.text)
        )
        levels = design.encoding.levels_of(column)
        cells = levels.cells if levels else each.levels
        found.append(Factor(each.name, column, text, cells, each.values(design.x).astype(np.intp)))
    return list(dict.fromkeys(found))


def uses_numbers(design: Design) -> bool:
    """Whether some term uses a column that is no category."""
    encoding = design.encoding
    return any(encoding.degrees[each.first] for each in encoding.predictors if not each.levels)


def crossed(factors: Sequence[Factor]) -> Ints:
    """Each row's mix of their levels, numbered from 0."""
    cells = np.zeros(len(factors[0].positions), dtype=np.intp)
    for each in factors:
        cells = np.unique(cells * float(len(each.cells)) + each.positions, return_inverse=True)[1]
    return cells


def reference_rows(design: Design, settings: Mapping[Factor, Ints]) -> Floats:
    """Rows of the core's matrix x, in which these factors have these levels.

    Numbers are at their means, and each other factor weighs alike the levels that it has rows for.
    A product's mean over such a grid is the product of the means, so the grid is never made.
    """
    count, shares = len(next(iter(settings.values()))), dict[str | Predictor, Floats]()
    for each in factors_of(design):
        is_seen = np.bincount(each.positions, minlength=len(each.cells)) > 0
        own = np.tile(is_seen / is_seen.sum(), (count, 1))
        if each in settings:
            own = 1.0 * (settings[each][:, None] == np.arange(len(each.cells)))
        shares[each.text or each.column] = own
    plain, typed = np.tile(design.x.mean(axis=0), (count, 1)), design.encoding.typed
    if not typed:
        for column in (each for each in design.encoding.predictors if each in shares):
            plain[:, column.columns] = shares[column][:, column.has_baseline :]
        return plain
    rows = np.empty((count, typed.width))
    for term, made in zip(typed.predictors, typed.made, strict=True):
        if term.levels:
            rows[:, term.columns] = shares[made.factors[0][0].text][:, term.has_baseline :]
        else:
            rows[:, term.first] = math.prod(
                piece.values(plain) if level is None else shares[piece.text][:, level]
                for piece, level in made.factors
            )
    return rows
