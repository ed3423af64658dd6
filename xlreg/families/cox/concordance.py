"""Harrell's concordance: how often the row that had the event first was rated the riskier."""

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask


def concordant_pairs(
    times: Floats, events: Mask, weights: Floats, linear: Floats
) -> tuple[float, float]:
    """The weight of the pairs that are in order, with half of the ties, and that of all pairs.

    A pair is a row with the event, and one that is known to have lasted longer.
    """
    # Rounded, since rows that are alike may differ in the last digit of a product of matrices.
    ranks = np.unique(linear.round(11), return_inverse=True)[1]
    right, wrong = (_in_order(times, events, weights, own) for own in (ranks, ranks.max() - ranks))
    places = np.unique(times, return_inverse=True)[1]
    all_rows, with_event = np.bincount(places, weights), np.bincount(places, weights * events)
    pairs = float(with_event @ (all_rows[::-1].cumsum()[::-1] - with_event))
    return (pairs + right - wrong) / 2, pairs


def _in_order(times: Floats, events: Mask, weights: Floats, ranks: Ints) -> float:
    """The weight of the pairs whose earlier row has the higher rank. A pass for each bit."""
    # Events at one time are no pair, so the lower rank goes first.
    order = np.lexsort((ranks, ~events, times))
    ranks, weights, firsts = ranks[order], weights[order], (weights * events)[order]
    total = 0.0
    for bit in reversed(range(int(ranks.max()).bit_length())):
        # Rows whose ranks share all the higher bits lie in one run, still in order of time.
        is_set = (ranks >> bit) & 1 == 1
        starts = np.diff(ranks >> (bit + 1), prepend=-1) != 0
        before = np.append(0.0, np.cumsum(firsts * is_set))[:-1]
        before_run = np.maximum.accumulate(np.where(starts, before, 0))
        total += float((before - before_run) @ (weights * ~is_set))
        order = np.concatenate((np.flatnonzero(~is_set), np.flatnonzero(is_set)))
        ranks, weights, firsts = ranks[order], weights[order], firsts[order]
    return total
