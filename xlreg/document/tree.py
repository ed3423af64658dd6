"""What each node of a drawn tree says."""

from typing import NamedTuple

import numpy as np

from xlreg import dates
from xlreg.data.cells.levels import label
from xlreg.data.design.design import Design
from xlreg.document.fitted_data import FittedData
from xlreg.fits.rules import condition_words
from xlreg.messages.rounding import brief, percent
from xlreg.messages.wording import counted
from xlreg.models.arrays import Floats
from xlreg.models.tree import Branch, Condition, Leaf, Tree
from xlreg.workbook.number_formats import kind_of_format


class NodeText(NamedTuple):
    depth: int
    # What leads to the node from its parent.
    condition: str
    # Such as "40 rows, average 3.2".
    rows: str


def branch_text(condition: Condition, data: FittedData) -> str:
    return data.voice.say(condition_words(condition, data.fit.core.design))


def node_texts(data: FittedData, tree: Tree) -> list[NodeText]:
    """In the order of `tree.nodes`."""
    design, texts = data.fit.design, []
    starts = {0: (0, "All rows")}
    for at, average in enumerate(_averages(tree, design, data.fit.core.design.x)):
        node, (depth, condition) = tree.nodes[at], starts[at]
        rows = f"{counted(node.rows, 'row')}, {_average_text(average, data)}"
        texts.append(NodeText(depth, condition, rows))
        if isinstance(node, Branch):
            for side, test in ((node.left, node.left_if), (node.right, node.right_if)):
                starts[side] = depth + 1, branch_text(test, data)
    return texts


def _average_text(average: float, data: FittedData) -> str:
    design = data.fit.design
    if design.binary_labels:
        return f"{percent(average)} are {label(design.binary_labels[1])}"
    if pattern := dates.format_for(kind_of_format(data.y_date_format or ""), design.y):
        return f"average {dates.shown(average, pattern)}"
    return f"average {brief(average, float(np.ptp(design.y)))}"


def _averages(tree: Tree, design: Design, x: Floats) -> list[float]:
    """Each node's mean of y. x holds the columns that the tree splits."""
    weights = design.row_weights
    leaf_of = tree.leaf_of(x)
    of_leaves = [np.bincount(leaf_of, each) for each in (weights * design.y, weights)]
    sums = np.zeros((len(tree.nodes), 2))
    sums[[isinstance(node, Leaf) for node in tree.nodes]] = np.transpose(of_leaves)
    for at, node in reversed(list(enumerate(tree.nodes))):
        if isinstance(node, Branch):
            sums[at] = sums[node.left] + sums[node.right]
    return [float(total / weight) for total, weight in sums]
