"""A forest: the mean of model trees, each grown on a bootstrap sample of the rows."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.predictors import Predictor
from xlreg.models.replicates import fixed_order, merge, replicate_groups
from xlreg.models.tree.finishing import fit_tree, fit_trees
from xlreg.models.tree.sample import power_of_two
from xlreg.models.tree.settings import TreeSettings
from xlreg.models.tree.structure import Tree

# Importance is measured on at most this many of the rows that a tree did not see.
MOST_SHUFFLED = 1000
# Trees of one kind grow together, which is faster, up to so many numbers in all their samples.
MOST_CELLS_TOGETHER = 500_000


@dataclass(frozen=True, eq=False)
class Forest:
    trees: tuple[Tree, ...]
    # For each tree, the rows that it did not see.
    unseen: tuple[Mask, ...]

    def predict(self, x: Floats) -> Floats:
        # As changes from the first tree, so that trees that agree give exactly their value.
        first, count = self.trees[0].predict(x), len(self.trees)
        return first + sum(tree.predict(x) / count - first / count for tree in self.trees[1:])

    def held_out(self, x: Floats) -> Floats:
        """Each known row's prediction by the trees that did not see it, or NaN if all did."""
        counts = np.sum(self.unseen, axis=0)
        predicted = np.where(counts > 0, 0.0, np.nan)
        for tree, rows in zip(self.trees, self.unseen, strict=True):
            predicted[rows] += tree.predict(x[rows]) / counts[rows]
        return predicted

    def importance(self, x: Floats, y: Floats, weights: Floats | None) -> Floats:
        """Each predictor's share of the rise in error on unseen rows when it is shuffled."""
        predictors, unit = self.trees[0].predictors, power_of_two(y)
        shares = np.ones(len(y)) if weights is None else weights / weights.max()
        order, random = fixed_order(x, y, weights), np.random.RandomState(0)
        rises, total = np.zeros(len(predictors)), 0.0
        for tree, unseen in zip(self.trees, self.unseen, strict=True):
            rows = random.permutation(order[unseen[order]])[:MOST_SHUFFLED]
            known, others = x[rows], x[np.roll(rows, 1)]
            before = shares[rows] @ (tree.predict(known) / unit - y[rows] / unit) ** 2
            total += before
            for at in tree.used_predictors:
                mixed, columns = known.copy(), predictors[at].columns
                mixed[:, columns] = others[:, columns]
                after = shares[rows] @ (tree.predict(mixed) / unit - y[rows] / unit) ** 2
                rises[at] += after - before
        rises[rises <= 1e-12 * total] = 0
        return rises / (rises.sum() or 1.0)


def fit_forest(
    x: Floats,
    y: Floats,
    predictors: tuple[Predictor, ...],
    settings: TreeSettings,
    count: int,
    *,
    const: bool = True,
    weights: Floats | None = None,
) -> Forest:
    """The forest. Its trees take the two kinds of split in turn, whose errors partly cancel."""
    groups, order = replicate_groups(x, y, predictors), fixed_order(x, y, weights)
    # From here on the rows are in that order, so that even the rounding is always the same.
    places = np.argsort(order) if groups is None else groups
    x, y, weights = x[order], y[order], np.ones(len(y)) if weights is None else weights[order]
    is_logit = settings.leaf == "logit"
    if groups is not None:
        examples, y, weights = merge(groups[order], y, weights, is_logit)
        x = x[examples]

    def has_split(settings: TreeSettings) -> bool:
        return len(fit_tree(x, y, predictors, settings, const=const, weights=weights).leaves) > 1

    # Deeper splits can only add to what the first one saves, so that one often settles it.
    is_flat = settings.max_depth == 0 or not (
        has_split(replace(settings, max_depth=1)) or has_split(settings)
    )

    def grown(draws: list[Ints], split: Literal["model", "sdr"]) -> list[Tree]:
        if not draws:
            return []
        kind = replace(settings, split=split, in_forest=True)
        samples = [_sample(drawn, weights, kind, is_flat) for drawn in draws]
        rows, own = (np.concatenate(each) for each in zip(*samples, strict=True))
        sizes = [len(each) for each, _ in samples]
        return fit_trees(x[rows], y[rows], predictors, kind, sizes, const=const, weights=own)

    random, trees, unseen = np.random.RandomState(0), [], []
    together = 2 * max(1, MOST_CELLS_TOGETHER // (x.size + len(y)))
    for start in range(0, count, together):
        draws = [random.randint(len(y), size=len(y)) for _ in range(min(together, count - start))]
        pairs = zip_longest(grown(draws[::2], "model"), grown(draws[1::2], "sdr"))
        trees += [tree for pair in pairs for tree in pair if tree]
        unseen += [np.bincount(drawn, minlength=len(y))[places] == 0 for drawn in draws]
    return Forest(tuple(trees), tuple(unseen))


def _sample(
    drawn: Ints, weights: Floats, settings: TreeSettings, is_flat: bool
) -> tuple[Ints, Floats]:
    """The rows that a tree grows on, and their weights.

    A row drawn twice counts as two observations, so trees grow deep. That pays where y has a
    shape to find. Where one tree finds none, the SDR trees take such a row once, with twice the
    weight. To a logistic leaf weights are observations too, so its trees take the row just once.
    """
    rows, times = np.unique(drawn, return_counts=True)
    if is_flat and settings.leaf == "logit":
        return rows, weights[rows]
    if is_flat and settings.split == "sdr":
        return rows, weights[rows] * times
    return drawn, weights[drawn]
