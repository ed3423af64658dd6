"""The order in which terms earn a place in an equation."""

from dataclasses import dataclass

import numpy as np

from xlreg.models.arrays import Floats, Ints, row_blocks

# A term with less than this share of its variance to itself repeats the terms before it.
OWN_SHARE = 1e-9
# Gains this close are equal, and the first column wins, as it does among LINEST's collinear ones.
SAME_GAIN = 1e-6


@dataclass(frozen=True)
class Paths:
    """Arrays by node and step. Past a node's length, its basis and effects are 0."""

    lengths: Ints
    order: Ints
    # Step i combines the terms into the part of term order[i] that is new, scaled to length 1.
    basis: Floats
    # y's coefficient on each of those parts. Its square is the error that the term removes.
    effects: Floats

    def gains(self) -> Floats:
        """The error that the first 0, 1, 2... terms remove."""
        gains = np.zeros((len(self.effects), self.effects.shape[1] + 1))
        np.cumsum(self.effects**2, axis=1, out=gains[:, 1:])
        return gains


def forward_paths(
    terms: Floats, y: Floats, weights: Floats, most: Ints, ridge: float = 0.0
) -> Paths:
    """Forward selection: each step takes the term that lowers the weighted squared error most.

    `terms` is by term, node and row, and a node takes at most its `most` steps.
    """
    count, nodes = len(terms), np.arange(len(y))
    # A pivoted Cholesky factorisation. The same steps turn the identity beside it into its inverse.
    table = np.tile(np.eye(count, 2 * count, count), (len(y), 1, 1))
    gram = table[..., :count]
    gram += ridge * table[..., count:]
    for block in row_blocks(y.shape[1], count):
        scaled = (terms[..., block] * np.sqrt(weights[:, block])).swapaxes(0, 1)
        gram += scaled @ scaled.mT
    products = np.vecdot(terms, weights * y).T
    own = gram.diagonal(axis1=1, axis2=2).copy()
    least = OWN_SHARE * own + ridge * (own == ridge)

    steps = min(most.max(), count)
    factor, effects = np.zeros((len(y), steps, 2 * count)), np.zeros((len(y), steps))
    lengths, order = np.zeros(len(y), dtype=np.intp), np.zeros(effects.shape, dtype=np.intp)
    for step in range(steps):
        is_left = (own > least) & (step < most)[:, None]
        if not is_left.any():
            steps = step
            break
        # An infinite variance makes a step do nothing, in a node that has no term left.
        variances = np.where(is_left, own, np.inf)
        gains = products / variances * products
        is_best = is_left & (gains >= gains.max(axis=1, keepdims=True) * (1 - SAME_GAIN))
        order[:, step] = term = is_best.argmax(axis=1)
        lengths += is_left[nodes, term]
        length = np.sqrt(variances[nodes, term])
        known = factor[nodes, None, :step, term] @ factor[:, :step]
        factor[:, step] = (table[nodes, term] - known[:, 0]) / length[:, None]
        effects[:, step] = products[nodes, term] / length
        shared = factor[:, step, :count]
        products -= effects[:, step, None] * shared
        own -= shared * shared
        own[nodes, term] = 0
    return Paths(lengths, order[:, :steps], factor[:, :steps, count:], effects[:, :steps])
