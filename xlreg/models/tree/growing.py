"""Growing trees from the root down, a whole level at a time, and pruning from the leaves up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Ints
from xlreg.models.replicates import replicate_groups
from xlreg.models.tree.batch import Batch, in_batches
from xlreg.models.tree.cuts import TIE, Cut, first_best
from xlreg.models.tree.model_split import ModelSearch, model_cuts
from xlreg.models.tree.node_fit import RIDGE, NodeFit, node_fits
from xlreg.models.tree.sample import Training
from xlreg.models.tree.sdr import sdr_cuts
from xlreg.models.tree.settings import TreeSettings
from xlreg.models.tree.structure import Equation

# A tree that will be pruned stops growing after so many splits in a row that save
# under half their charge. SDR takes no notice of the equations, so it may need several tries.
PATIENCE = {"sdr": 3, "model": 1, "auto": 1}
# Nor does it divide a node with less than this share of the rows.
LEAST_SHARE = 1 / 500
# A side's estimate of its error is mixed with its parent's, which counts for this many rows.
PARENT_ROWS = 4
# The best fit of two equations may be chance, so expected error picks among a few columns' cuts.
# A table of more rows does without, since that doubles the time.
SHORTLIST = 3
MOST_ROWS_FOR_SHORTLIST = 50_000
# Added to a split's charge. The model split looks at the very errors that judge it.
SURCHARGE, SDR_SURCHARGE = 5.0, -4.0
# A table of up to so many rows pays this share more, and a larger one less in proportion.
SMALL_ROWS, SMALL_SURCHARGE = 100, 0.5


@dataclass(slots=True)
class Node:
    depth: int
    terms: Ints
    equation: Equation | None
    is_exact: bool
    is_close: bool
    # The squared error or deviance of the node's own equation, and as expected on new rows.
    error: float
    cost: float
    # Measured only once the node is in the tree, as most are tried and dropped.
    weight: float = 0.0
    sd: float = 0.0
    # What its split must save to be kept.
    charge: float = 0.0
    # Its cut, and the positions of its sides among the nodes. A leaf has neither.
    cut: Cut | None = None
    sides: tuple[int, ...] = ()


@dataclass(slots=True)
class _OpenNode:
    """A node that may yet be split, with the arrays that are dropped once that is settled."""

    node: Node
    rows: Ints
    # The same rows in the table that has one row for each group of replicates.
    distinct: Ints
    fit: NodeFit
    # The position of its tree's root, and the splits in a row above it that saved little.
    root: int = 0
    idle: int = 0


class _Split(NamedTuple):
    cut: Cut
    sides: list[_OpenNode]
    cost: float
    charge: float


def grow(data: Training, tables: list[Ints], settings: TreeSettings) -> list[Node]:
    """A tree on each table's rows. The roots come first, and every node before its sides."""
    grower = _Grower(data, settings)
    level = [replace(each, root=at) for at, each in enumerate(grower.open_nodes(tables, 0))]
    nodes = [each.node for each in level]
    while level:
        sizes = in_batches(data, [each.rows for each in level], Batch.weights_and_sds)
        for each, (weight, sd) in zip(level, sizes, strict=True):
            each.node.weight, each.node.sd = weight, sd
        parents = [
            each
            for each in level
            if not grower.stops(each, nodes[each.root].sd)
            and not grower.is_hopeless(each, len(tables[each.root]))
        ]
        level = []
        for parent, best in grower.best_splits(parents):
            node = parent.node
            node.charge = best.charge + best.cost - sum(side.node.cost for side in best.sides)
            node.cut, node.sides = best.cut, (len(nodes), len(nodes) + 1)
            idle = 0 if node.cost - best.cost > best.charge / 2 else parent.idle + 1
            for side in best.sides:
                side.root, side.idle = parent.root, idle
                nodes.append(side.node)
                level.append(side)
    return nodes


def prune(nodes: list[Node]) -> None:
    """Keeps a split only where all that lies below it saves more than the split is charged."""
    for node in reversed(nodes):
        divided = node.charge + sum(nodes[at].cost for at in node.sides)
        if node.sides and divided < node.cost * (1 - TIE):
            node.cost = divided
        else:
            node.cut, node.sides = None, ()


class _Grower:
    """Finds and scores the splits of the nodes at one depth.

    SDR and the stopping rules see every row. Equations are judged with replicates as one.
    """

    def __init__(self, data: Training, settings: TreeSettings) -> None:
        self.data, self.is_logit = data, settings.leaf == "logit"
        # With no pruning, nothing could judge between the two kinds of cut. With logistic leaves
        # they compete under split=sdr already.
        as_sdr = settings.split == "auto" and (self.is_logit or not settings.prune)
        self.settings = replace(settings, split="sdr") if as_sdr else settings
        merges = settings.prune and not settings.in_forest
        self.groups = replicate_groups(data.x, data.y, data.predictors) if merges else None
        self.merged = data if self.groups is None else data.merged(self.groups, self.is_logit)

    def open_nodes(self, nodes: list[Ints], depth: int) -> list[_OpenNode]:
        groups = self.groups
        distinct = nodes if groups is None else [np.unique(groups[rows]) for rows in nodes]
        fits = node_fits(self.merged, distinct, self.settings, are_roots=not depth)
        return [self._opened(*each, depth) for each in zip(nodes, distinct, fits, strict=True)]

    def _opened(self, rows: Ints, distinct: Ints, fit: NodeFit, depth: int) -> _OpenNode:
        data, groups = self.data, self.groups
        error = fit.error
        if groups is not None and not self.is_logit:
            within = data.y[rows] - self.merged.y[groups[rows]]
            error += float(data.weights[rows] @ within**2)
        terms = fit.order[: fit.size + fit.added]
        node = Node(depth, terms, fit.equation, fit.is_exact, fit.is_close, error, fit.cost)
        return _OpenNode(node, rows, distinct, fit)

    def stops(self, current: _OpenNode, root_sd: float) -> bool:
        settings = self.settings
        return (
            len(current.rows) < settings.min_rows
            or current.node.depth == settings.max_depth
            or current.node.sd == 0
            or (current.node.is_exact and settings.split == "model")
            or current.node.sd < settings.sd_fraction * root_sd * (1 - TIE)
        )

    def is_hopeless(self, current: _OpenNode, root_rows: int) -> bool:
        """Whether to save the time of growing what would be pruned away."""
        # Constant leaves cannot see a pattern that only shows after two splits.
        patience = PATIENCE[self.settings.split] + (self.settings.leaf == "constant")
        is_idle, is_tiny = current.idle == patience, len(current.rows) < LEAST_SHARE * root_rows
        return self.settings.prune and (current.node.is_exact or is_idle or is_tiny)

    def best_splits(self, parents: list[_OpenNode]) -> Iterator[tuple[_OpenNode, _Split]]:
        """Each of the nodes that has a cut, with its best split."""
        if not parents:
            return
        offers = list(zip(parents, self._cuts(parents), strict=True))
        rows = [
            parent.rows[chosen]
            for parent, cuts in offers
            for cut in cuts
            for chosen in (cut.goes_left, ~cut.goes_left)
        ]
        sides = iter(self.open_nodes(rows, parents[0].node.depth + 1))
        for parent, cuts in offers:
            splits = [self._split(parent, cut, [next(sides), next(sides)]) for cut in cuts]
            if len(splits) > 1:
                scores = -np.array([one.cost + one.charge for one in splits])
                yield parent, splits[first_best(scores, parent.node.cost)]
            elif splits:
                yield parent, splits[0]

    def _cuts(self, parents: list[_OpenNode]) -> list[list[Cut]]:
        """For each node, the cuts whose sides are worth fitting."""
        settings, split = self.settings, self.settings.split
        by_sdr: list[Cut | None] = [None] * len(parents)
        if split != "model":
            by_sdr = in_batches(self.data, [each.rows for each in parents], sdr_cuts)
        kept = [[cut] if cut and split == "sdr" else [] for cut in by_sdr]
        # The sd of a yes/no y depends on its mean alone, so SDR is blind to a change of slope.
        if split == "sdr" and not (self.is_logit and settings.prune):
            return kept
        has_shortlist = settings.prune and len(self.data.y) <= MOST_ROWS_FOR_SHORTLIST
        wanted = SHORTLIST if has_shortlist and split != "sdr" and not settings.in_forest else 1
        searches = [
            self._search(parent, cut if split == "auto" else None)
            for parent, cut in zip(parents, by_sdr, strict=True)
        ]
        found = model_cuts(self.merged, searches, RIDGE if self.is_logit else 0.0, wanted)
        return [
            cuts + [self._on_all_rows(parent, cut) for cut in own]
            for parent, cuts, own in zip(parents, kept, found, strict=True)
        ]

    def _search(self, parent: _OpenNode, rival: Cut | None) -> ModelSearch:
        least, count = -math.inf, len(parent.distinct)
        if rival and parent.node.depth and self.settings.leaf == "linear":
            # Two equations gain less on new rows than on their own, so this is the most hopeful.
            charge = self._charge("model", count, parent.node.depth)
            least = charge / (count + charge)
        rival = rival and self._on_distinct_rows(parent, rival)
        return ModelSearch(parent.distinct, parent.fit, rival, least)

    def _on_all_rows(self, parent: _OpenNode, cut: Cut) -> Cut:
        if self.groups is None:
            return cut
        places = parent.distinct.searchsorted(self.groups[parent.rows])
        return replace(cut, goes_left=cut.goes_left[places])

    def _on_distinct_rows(self, parent: _OpenNode, cut: Cut) -> Cut:
        if self.groups is None:
            return cut
        places = parent.distinct.searchsorted(self.groups[parent.rows])
        return replace(cut, goes_left=np.bincount(places, cut.goes_left) > 0)

    def _split(self, parent: _OpenNode, cut: Cut, sides: list[_OpenNode]) -> _Split:
        node, count = parent.node, len(parent.distinct)
        # In a tiny table, the full shrinkage would rule out even a perfect first split.
        parent_rows = PARENT_ROWS if node.depth else min(PARENT_ROWS, count / 10)
        goes_left = self._on_distinct_rows(parent, cut).goes_left
        right, left = np.bincount(goes_left, parent.fit.losses()).tolist()
        cost = 0.0
        for side, loss in zip(sides, (left, right), strict=True):
            unsplit = node.cost * (loss / (left + right or 1.0))
            shrinkage = parent_rows / (len(side.distinct) - 1 + parent_rows)
            cost += (1 - shrinkage) * side.node.cost + shrinkage * unsplit
        variance = 1.0 if self.is_logit else cost / count
        return _Split(cut, sides, cost, self._charge(cut.found_by, count, node.depth) * variance)

    def _charge(self, found_by: str, count: int, depth: int) -> float:
        """What a split of so many rows must save, in error variances."""
        settings = self.settings
        # On pure noise, the best of m cuts saves about 2 log m times the error variance.
        by_chance = 2 * math.log(count * len(self.data.predictors))
        if settings.split == "sdr" and found_by == "sdr":
            # The first split gives up the single equation, so it is held to the stricter standard.
            return max(by_chance + (SDR_SURCHARGE if depth else SURCHARGE), 1.0)
        if self.is_logit or settings.in_forest:
            return by_chance + SURCHARGE
        # That rests on normal errors of a known variance. In a small table the variance is a rough
        # guess, and a few wild rows can pay for a split by themselves.
        return (by_chance + SURCHARGE) * (
            1 + SMALL_SURCHARGE * min(1, SMALL_ROWS / len(self.merged.y))
        )
