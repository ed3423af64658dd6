"""From data to a finished tree: the search, then a full regression in each leaf."""

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.errors import NoAnswer
from xlreg.models.likelihood import LikelihoodFit
from xlreg.models.linear import LinearFit, fit_linear
from xlreg.models.logistic import fit_logistic
from xlreg.models.predictors import Predictor
from xlreg.models.tree.bounds import leaf_bounds, steps_to_trust, widened
from xlreg.models.tree.conditions import Condition, narrowed, within
from xlreg.models.tree.growing import Node, grow, prune
from xlreg.models.tree.node_fit import RIDGE
from xlreg.models.tree.sample import Training
from xlreg.models.tree.settings import TreeSettings
from xlreg.models.tree.structure import UNBOUNDED, Branch, Equation, Leaf, Tree

# The nearest that a probability comes to 0 or 1, so that Excel's 15 digits still tell them apart.
LEAST_PROBABILITY = 1e-15


def fit_tree(
    x: Floats,
    y: Floats,
    predictors: tuple[Predictor, ...],
    settings: TreeSettings,
    *,
    const: bool = True,
    weights: Floats | None = None,
) -> Tree:
    """The tree. Weights are positive. For logistic leaves y is a share of `weights` trials."""
    return fit_trees(x, y, predictors, settings, [len(y)], const=const, weights=weights)[0]


def fit_trees(
    x: Floats,
    y: Floats,
    predictors: tuple[Predictor, ...],
    settings: TreeSettings,
    sizes: list[int],
    *,
    const: bool = True,
    weights: Floats | None = None,
) -> list[Tree]:
    """A tree for each of several tables, which lie one under another and have `sizes` rows.

    Only a forest may give more than one, since other trees merge the replicates of the whole.
    """
    if settings.leaf == "constant" and not const:
        raise NoAnswer("With leaf=constant a leaf holds only an intercept, so const must be TRUE.")
    data = Training.of(x, y, weights, predictors, const, settings.leaf == "logit")
    tables = np.split(np.arange(len(y)), np.cumsum(sizes)[:-1])
    grown = grow(data, tables, settings)
    if settings.prune:
        prune(grown)

    def leaf(node: Node, rows: Ints, path: tuple[Condition, ...]) -> Leaf:
        own = slice(None) if len(rows) == len(y) else rows
        table = x[own], y[own], None if weights is None else weights[own]
        solve = _logistic_leaf if settings.leaf == "logit" else _linear_leaf
        fit, lowest, highest = solve(*table, const, node, settings)
        return Leaf(fit, len(rows), lowest, highest, path)

    def tree(root: int) -> Tree:
        places = _places(grown, root)
        nodes: list[Branch | Leaf] = []
        waiting: list[tuple[Ints, tuple[Condition, ...]]] = [(tables[root], ())]
        for node in (grown[at] for at in places):
            rows, path = waiting.pop()
            if node.cut is None:
                nodes.append(leaf(node, rows, path))
                continue
            left_if, right_if = (within(path, each) for each in node.cut.conditions(data, rows))
            left, right = node.sides
            gains = _gains(node, grown[left], grown[right], data.unit)
            nodes.append(Branch(left_if, right_if, places[left], places[right], len(rows), *gains))
            waiting.append((rows[~node.cut.goes_left], narrowed(path, right_if)))
            waiting.append((rows[node.cut.goes_left], narrowed(path, left_if)))
        return Tree(tuple(nodes), predictors, settings)

    return [tree(root) for root in range(len(sizes))]


def _places(grown: list[Node], root: int) -> dict[int, int]:
    """Numbers the nodes that pruning left: each one, then its left side, then its right."""
    places: dict[int, int] = {}
    waiting = [root]
    while waiting:
        at = waiting.pop()
        places[at] = len(places)
        waiting += reversed(grown[at].sides)
    return places


def _gains(node: Node, left: Node, right: Node, unit: float) -> tuple[float, float]:
    """How far a split lowers the sd of y, and the share of the error that it removes."""
    share = left.weight / node.weight
    sd_reduction = float(max(node.sd - (share * left.sd + (1 - share) * right.sd), 0) * unit)
    if node.is_exact or not node.error:
        return sd_reduction, 0.0
    return sd_reduction, float(1 - (left.error + right.error) / node.error)


def _terms_to_use(width: int, node: Node, settings: TreeSettings) -> Mask:
    use = np.full(width, not settings.prune and settings.leaf != "constant")
    use[node.terms] = True
    return use


def _full_fit(
    x: Floats, y: Floats, weights: Floats | None, const: bool, node: Node, settings: TreeSettings
) -> LinearFit:
    use = _terms_to_use(x.shape[1], node, settings)
    fit = fit_linear(x, y, const=const, weights=weights, use=use)
    if node.is_exact and not fit.is_exact and settings.leaf == "linear":
        # The search sees about seven digits of y, and smaller terms may complete an exact fit.
        full = fit_linear(x, y, const=const, weights=weights)
        fit = full if full.is_exact and full.df else fit
    return fit


def _needs_full_fit(node: Node, y: Floats, const: bool) -> bool:
    """Whether the leaf may be exact on enough rows to have no bounds. Only a full fit can tell."""
    enough = steps_to_trust(const + len(node.terms), is_root=not node.depth)
    return node.is_exact and len(y) >= enough and len(np.unique(y)) >= enough


def _linear_leaf(
    x: Floats, y: Floats, weights: Floats | None, const: bool, node: Node, settings: TreeSettings
) -> tuple[LinearFit | Equation, float, float]:
    fit: LinearFit | Equation
    # Nobody reads a forest's equations, so the search's own will do.
    if settings.in_forest and node.equation is not None and not _needs_full_fit(node, y, const):
        fit = node.equation
    else:
        fit = _full_fit(x, y, weights, const, node, settings)
    if not settings.clip:
        return fit, -UNBOUNDED, UNBOUNDED
    if not settings.prune:
        # An unpruned tree is plain M5, which tests no bounds.
        return fit, float(y.min()), float(y.max())
    low, high = leaf_bounds(fit, x, y, weights, is_root=not node.depth)
    return fit, *(widened(low, high, y) if node.is_close else (low, high))


def _logistic_leaf(
    x: Floats, y: Floats, weights: Floats | None, const: bool, node: Node, settings: TreeSettings
) -> tuple[LikelihoodFit, float, float]:
    use = _terms_to_use(x.shape[1], node, settings)
    if const and (y.max() == 0 or y.min() == 1):
        # Ridge does not restrain the intercept, which one outcome alone sends to infinity.
        fit = fit_logistic(x, y, weights=weights, use=np.zeros_like(use), method="firth")
    else:
        fit = fit_logistic(
            x, y, const=const, weights=weights, use=use, method="ridge", penalty=RIDGE
        )
    fitted = fit.predict(x) if settings.clip else np.array([0.0, 1.0])
    low, high = np.clip([fitted.min(), fitted.max()], LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return fit, float(low), float(high)
