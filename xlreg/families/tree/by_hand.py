"""A tree's first split as it is chosen by hand, by standard deviation reduction (SDR)."""

from collections.abc import Iterable

import numpy as np

from xlreg.data.cells.grids import number_cell
from xlreg.data.design.design import Design
from xlreg.fits.descriptions import Entry, Section, footnote
from xlreg.fits.rules import condition_words
from xlreg.messages.notes import Words
from xlreg.messages.wording import shortened
from xlreg.models.arrays import Ints
from xlreg.models.tree import Branch, Condition, LevelSet, Tree
from xlreg.models.tree.batch import Batch
from xlreg.models.tree.cuts import first_best
from xlreg.models.tree.sample import Training
from xlreg.models.tree.sdr import sdr_cuts

HEADINGS = ("Branch", "Rows", "Mean", "sd", "Share × sd", "SDR")
FORMULA = "SDR = sd of all rows - Σ (share of the rows × sd of the branch), with sd as STDEV.P"


def split_by_hand(design: Design, tree: Tree) -> list[Section]:
    """Every column's best cut with its arithmetic, and the split that the tree took."""
    predictors = design.encoding.predictors
    data = Training.of(design.x, design.y, design.weights, predictors, const=True, is_share=False)
    everyone = np.arange(len(design.y))
    root = Batch.of(data, [everyone])
    [(total, whole)] = root.weights_and_sds()
    whole *= data.unit

    def figures(rows: Ints) -> tuple[float, float, float, float]:
        """The count, mean, sd, and share times sd."""
        [(weight, sd)] = Batch.of(data, [rows]).weights_and_sds()
        mean = np.average(data.y[rows], weights=data.weights[rows]) * data.unit
        return len(rows), mean, sd * data.unit, weight / total * sd * data.unit

    def worked(at: int, branches: Iterable[Condition]) -> tuple[list[list[Entry]], float]:
        """A row for each branch, with the SDR beside the first, and that SDR."""
        rows: list[list[Entry]] = []
        after = 0.0
        for branch in branches:
            numbers = figures(everyone[branch.holds(data.values[at])])
            rows.append(["", condition_words(branch, design), *map(number_cell, numbers)])
            after += numbers[-1]
        sdr = max(whole - after, 0.0)
        rows[0] = [shortened(predictors[at].name), *rows[0][1:], number_cell(sdr)]
        return rows, sdr

    in_two: list[list[Entry]] = []
    by_level: list[list[Entry]] = []
    offers = []
    for at, predictor in enumerate(predictors):
        cut = sdr_cuts(root, [at])[0] if whole else None
        if cut is None:
            in_two.append(
                [shortened(predictor.name), f"No cut: {'x' if whole else 'y'} is constant"]
            )
            continue
        left, right = cut.conditions(data, everyone)
        rows, sdr = worked(at, (left, right))
        in_two += rows
        offers.append((sdr, left))
        if predictor.levels:
            # One group may lack some of the levels.
            seen = np.unique(predictor.values(design.x)).astype(int).tolist()
            levels = (LevelSet(at, (level,)) for level in seen)
            by_level += worked(at, levels)[0]

    choice: list[list[Entry]] = []
    if offers:
        sdr, best = offers[first_best(np.array([sdr for sdr, _ in offers]), whole)]
        choice.append(["Greatest SDR", condition_words(best, design), number_cell(sdr)])
        choice.append(["The tree's first split", _first_split(design, tree, best)])
    start = [[shortened(design.outcome), "all rows", *map(number_cell, figures(everyone)[:3])]]
    return [
        Section(["Before the split", *HEADINGS[:4]], start),
        footnote(FORMULA),
        Section(["Each column's best cut", *HEADINGS], in_two),
        *([Section(["One branch for each level", *HEADINGS], by_level)] if by_level else []),
        *([Section(["Of the cuts in two"], choice)] if choice else []),
    ]


def _first_split(design: Design, tree: Tree, by_sdr: Condition) -> Words:
    root = tree.nodes[0]
    if not isinstance(root, Branch):
        if tree.settings.prune:
            return ("None: pruning or a stopping rule leaves one leaf. Try prune=false.",)
        return ("None: a stopping rule leaves one leaf.",)
    words = condition_words(root.left_if, design)
    if root.left_if == by_sdr:
        return words
    return (
        *words,
        ", since its two equations predict better. "
        "With split=sdr and prune=false, the tree takes the greatest SDR.",
    )
