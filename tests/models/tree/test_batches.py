"""Nodes and trees that are worked on together, against the same ones alone."""

import tracemalloc

import numpy as np
import pytest

from tests.models.tree.samples import mixed, tree_of
from xlreg.models.predictors import Predictor
from xlreg.models.tree import TreeSettings, batch
from xlreg.models.tree.finishing import fit_trees

PREDICTORS = (Predictor("a", 0), Predictor("b", 1), Predictor("kind", 2, tuple("ABCD")))


def rules(tree):
    return [leaf.conditions for leaf in tree.leaves]


@pytest.mark.parametrize("split", ["auto", "sdr", "model"])
def test_padding_a_node_does_not_change_the_tree(split, monkeypatch):
    x, y = mixed(0, 300)
    options = {"levels": "ABCD", "split": split, "weights": np.arange(300) % 3 + 1.0}
    together = tree_of(x, y, **options)
    monkeypatch.setattr(batch, "CELLS_AT_ONCE", 1)
    assert len(together.leaves) > 2
    assert rules(tree_of(x, y, **options)) == rules(together)


@pytest.mark.parametrize("split", ["sdr", "model"])
@pytest.mark.parametrize("const", [True, False])
def test_a_forests_trees_are_those_of_their_own_rows_with_least_squares_leaves(split, const):
    tables = [mixed(seed, rows) for seed, rows in enumerate((150, 40, 90))]
    settings = TreeSettings(split=split, clip=False, in_forest=True)
    all_x, all_y = (np.concatenate(each) for each in zip(*tables, strict=True))
    trees = fit_trees(all_x, all_y, PREDICTORS, settings, [150, 40, 90], const=const)
    for tree, (x, y) in zip(trees, tables, strict=True):
        assert rules(tree) == rules(fit_trees(x, y, PREDICTORS, settings, [len(y)], const=const)[0])
        for leaf, rows in zip(tree.leaves, tree.rows_by_leaf(x), strict=True):
            terms = np.column_stack([np.full(len(rows), const), x[rows][:, leaf.columns]])
            assert tree.predict(x[rows]) == pytest.approx(
                terms @ np.linalg.lstsq(terms, y[rows])[0]
            )


def test_a_large_tree_holds_no_more_than_one_copy_of_x_at_a_time():
    random = np.random.default_rng(0)
    x = random.normal(size=(60_000, 20))
    y = x.sum(axis=1) + random.normal(size=len(x))
    tracemalloc.start()
    tree_of(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.2 * x.nbytes
