"""M5's split: the greatest standard deviation reduction over every threshold."""

from collections.abc import Sequence

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.tree.batch import Batch, chunks
from xlreg.models.tree.cuts import Cut, every_level_set, first_best, first_bests, likely_level_sets

MOST_LEVELS_TRIED_IN_FULL = 10


def sdr_cuts(batch: Batch, among: Sequence[int] | None = None) -> list[Cut | None]:
    """Each node's best cut of all the predictors or `among` some, or None where none varies."""
    data = batch.data
    among = range(len(data.predictors)) if among is None else among
    weights = batch.shares()
    y, _ = batch.deviations(weights)
    y /= np.sqrt(np.vecdot(weights, y * y))[:, None]

    # A split's score is minus its sides' mean sd, as a share of the node's sd.
    scores = np.full((len(data.predictors), len(y)), -np.inf)
    thresholds = np.zeros(scores.shape)
    numeric = [j for j in among if not data.predictors[j].levels]
    # The work holds about six arrays of the size of the values.
    for group in (numeric[chunk] for chunk in chunks(len(numeric), 6 * y.size)):
        scores[group], thresholds[group] = _best_thresholds(batch.values(group), y, weights)
    sides = {}
    for j in (j for j in among if data.predictors[j].levels):
        for node, count in enumerate(batch.counts):
            own = data.values[j][batch.rows[node, :count]], y[node, :count], weights[node, :count]
            scores[j, node], sides[j, node] = _best_levels(*own)

    def cut(j: int, node: int) -> Cut | None:
        if scores[j, node] == -np.inf:
            return None
        if (j, node) in sides:
            return Cut(j, sides[j, node], "sdr")
        values = data.values[j][batch.rows[node, : batch.counts[node]]]
        return Cut(j, values <= thresholds[j, node], "sdr")

    return [cut(j, node) for node, j in enumerate(first_bests(scores.T, 1.0).tolist())]


def _best_thresholds(values: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each column and node, the best score and the highest value that goes left."""
    order = values.argsort()
    order += np.arange(0, y.size, y.shape[1])[:, None]
    values.sort()
    y, weights = y.take(order), weights.take(order)
    del order
    scores = -_running_sd(y[..., :-1], weights[..., :-1])
    scores -= _running_sd(y[..., :0:-1], weights[..., :0:-1])[..., ::-1]
    scores[values[..., 1:] == values[..., :-1]] = -np.inf
    first = first_bests(scores, 1.0)
    return scores.max(axis=-1), np.take_along_axis(values, first[..., None], axis=-1)[..., 0]


def _running_sd(y: Floats, weights: Floats) -> Floats:
    """Weight times sd, of the first 1, 2, 3... values of each row."""
    # Measured from its first value, a constant run has sd 0, not the root of a rounding error.
    squares = y - y[..., :1]
    sums = squares * weights
    squares *= sums
    sums.cumsum(axis=-1, out=sums)
    squares.cumsum(axis=-1, out=squares)
    squares *= weights.cumsum(axis=-1)
    squares -= np.square(sums, out=sums)
    sds: Floats = np.sqrt(np.abs(squares, out=squares), out=squares)
    return sds


def _best_levels(values: Floats, y: Floats, weights: Floats) -> tuple[float, Mask]:
    _, example, level = np.unique(values, return_index=True, return_inverse=True)
    if len(example) == 1:
        return -np.inf, level == 0
    sizes = np.bincount(level, weights)
    means = y[example] + np.bincount(level, weights * (y - y[example][level])) / sizes
    within = np.bincount(level, weights * (y - means[level]) ** 2)
    few = len(sizes) <= MOST_LEVELS_TRIED_IN_FULL
    sets = every_level_set(len(sizes)) if few else likely_level_sets(means)

    scores = np.zeros(len(sets))
    for side in (sets, 1 - sets):
        size = side @ sizes
        mean = side @ (sizes * means) / size
        between = (side * (means - mean[:, None]) ** 2) @ sizes
        scores -= np.sqrt(size * (side @ within + between))
    best = first_best(scores, 1.0)
    return scores[best], (sets[best] == sets[best, 0])[level]
