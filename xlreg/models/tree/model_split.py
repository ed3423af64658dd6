"""The splits whose two equations fit best, found from running sums of squares and products."""

from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask, row_blocks
from xlreg.models.tree.batch import Batch, chunks, in_batches, padded, similar_sizes
from xlreg.models.tree.cuts import (
    TIE,
    Cut,
    every_level_set,
    first_best,
    first_bests,
    likely_level_sets,
)
from xlreg.models.tree.node_fit import NodeFit
from xlreg.models.tree.sample import Training

# Both sides refit the node's best terms, up to these limits. The rest keep the node's slopes.
MOST_TERMS = 24
ROWS_FOR_A_TERM = 6
MOST_LEVELS_TRIED_IN_FULL = 6
# Each column is first tried at this many thresholds, and the best columns are then refined.
GRID = 16
COLUMNS_REFINED = 3
# Each round of refining cuts so many gaps into quarters.
ROUNDS, GAPS_A_ROUND = 10, 6
# Among more rows than this, a cut with under this share of the best gain is out of the running.
MANY_ROWS, CLOSE_GAIN = 256, 0.85


class ModelSearch(NamedTuple):
    """A node whose cuts are wanted."""

    rows: Ints
    fit: NodeFit
    # A cut of another kind, and the least gain that could pay.
    rival: Cut | None
    least: float


class _Scans(NamedTuple):
    """The thresholds of several columns in several nodes. A scan is one column in one node."""

    # By scan, the rows of the sides' table in order of value.
    order: Ints
    # For each cut that leaves both sides enough rows, the flat place in `order` of its right side.
    cuts: Ints
    # Rising positions in `cuts`, with the sums of the rows left of each and both sides' errors.
    tried: Ints
    grams: Floats
    errors: Floats

    @property
    def owners(self) -> Ints:
        """The scan that each tried cut belongs to."""
        return np.asarray(self.cuts[self.tried] // self.order.shape[1])

    def only(self, is_kept: Mask) -> "_Scans":
        """With the tried cuts of only some scans."""
        own = is_kept[self.owners]
        return _Scans(self.order, self.cuts, self.tried[own], self.grams[own], self.errors[:, own])


def model_cuts(
    data: Training, searches: list[ModelSearch], ridge: float, wanted: int
) -> list[list[Cut]]:
    """For each node up to `wanted` cuts, best first, each the best one of its column.

    A rival comes before them. But among many rows, chance cannot explain a much lower gain, so
    there a cut that falls behind is dropped, which saves fitting its sides. So is any cut
    whose gain is under the least that could pay.
    """

    def cuts(batch: Batch) -> list[list[Cut]]:
        own = [searches[at] for at in batch.members]
        return _best_cuts(_Sides(batch, [each.fit for each in own], ridge), own, wanted)

    # Each column has its sums at every threshold, and the work makes a few copies of them.
    extra_rows = 4 * GRID * min(data.x.shape[1], MOST_TERMS)
    return in_batches(data, [each.rows for each in searches], cuts, extra_rows)


def _best_cuts(sides: "_Sides", searches: list[ModelSearch], wanted: int) -> list[list[Cut]]:
    batch, data = sides.batch, sides.batch.data
    has_rival = np.array([each.rival is not None for each in searches])
    must_be_close = (batch.counts > MANY_ROWS) & (has_rival | (wanted == 1))
    could_pay = np.array([each.least for each in searches])
    # By node and predictor: the gain on the grid, the same once refined, and its threshold.
    rough, gains, thresholds = np.full((3, len(searches), len(data.predictors)), -np.inf)
    lefts: dict[tuple[int, int], Mask] = {}

    def least() -> Floats:
        close = CLOSE_GAIN * rough.max(axis=1, initial=0) - TIE
        return np.where(must_be_close, np.maximum(could_pay, close), could_pay)

    def shortlist() -> Mask:
        return np.asarray((_places(rough, COLUMNS_REFINED) >= 0) & (rough >= least()[:, None]))

    def cut(node: int, at: int) -> Cut:
        if data.predictors[at].levels:
            return Cut(at, lefts[node, at], "model")
        return Cut(at, data.values[at][searches[node].rows] < thresholds[node, at], "model")

    categories = [at for at, each in enumerate(data.predictors) if each.levels]
    for at, (node, search) in product(categories, enumerate(searches)):
        values, y = data.values[at][search.rows], data.y[search.rows]
        gains[node, at], lefts[node, at] = sides.best_levels(node, values, y)
        rough[node, at] = gains[node, at]
    numeric = [at for at, each in enumerate(data.predictors) if not each.levels]
    for chunk in chunks(len(numeric), batch.rows.size + GRID * sides.gram.size // 4):
        columns = numeric[chunk]
        scans = sides.scans(columns)
        rough[:, columns], _ = sides.best(scans, columns)
        # Whatever leads so far is refined now, so that no scan has to be kept.
        scans = sides.refined(scans.only(shortlist()[:, columns].T.ravel()))
        gains[:, columns], thresholds[:, columns] = sides.best(scans, columns)
        del scans

    found, least_gains = [], least()
    for node, places in enumerate(_places(np.where(shortlist(), gains, -np.inf), wanted).tolist()):
        cuts = [cut(node, places.index(place)) for place in range(max(places) + 1)]
        rival = searches[node].rival
        if rival and sides.gain(node, rival.goes_left) >= least_gains[node]:
            cuts = [rival, *(each for each in cuts if not each.is_same(rival))]
        found.append(cuts)
    return found


def _places(gains: Floats, count: int) -> Ints:
    """In each row, 0, 1, 2... for up to `count` of the greatest finite gains, and else -1."""
    gains, places, rows = gains.copy(), np.full(gains.shape, -1), np.arange(len(gains))
    for place in range(count):
        best = first_bests(gains, 1.0)
        is_finite = gains[rows, best] > -np.inf
        places[rows[is_finite], best[is_finite]] = place
        gains[rows, best] = -np.inf
    return places


def _refitted_terms(data: Training, rows: Ints, fit: NodeFit) -> Ints:
    """The terms whose slopes may differ between the two sides."""
    most = max(1, len(rows) // ROWS_FOR_A_TERM)
    if min(most, len(fit.order)) <= MOST_TERMS:
        return fit.order[:most]
    # A slope that changes sign does nothing for one equation, but its errors grow with the term.
    best, rest = np.split(fit.order, [MOST_TERMS * 3 // 4])
    terms = Batch.of(data, [rows]).standardised(rest[:, None])[0][:, 0]
    excess = fit.weights * fit.residuals**2
    excess = excess / (excess.sum() or 1.0) - fit.weights / fit.weights.sum()
    growth = np.einsum("kn,kn,n->k", terms, terms, excess)
    count = MOST_TERMS - len(best)
    return np.append(best, rest[_places(growth[None], count)[0].argsort()[-count:]])


class _Sides:
    """Scores a cut by its gain: the share of the node's error that two equations remove."""

    def __init__(self, batch: Batch, fits: list[NodeFit], ridge: float) -> None:
        self.batch, const = batch, batch.data.const
        chosen = [
            _refitted_terms(batch.data, rows[:count], fit)
            for rows, count, fit in zip(batch.rows, batch.counts, fits, strict=True)
        ]
        sizes = np.array([len(each) for each in chosen])
        is_chosen = np.arange(sizes.max()) < sizes[:, None]
        columns = padded(chosen, is_chosen).T
        # A row holds the regressors, then the residual. The last row is 0, to pad ranges with.
        self.table = np.zeros((batch.rows.size + 1, const + len(columns) + 1))
        by_node = self.table[:-1].reshape(*batch.rows.shape, -1)
        by_term = np.moveaxis(by_node, 2, 0)
        by_term[:const] = 1
        for chunk in chunks(len(columns), batch.rows.size):
            by_term[const:-1][chunk] = batch.standardised(columns[chunk])[0]
        by_term[const:-1][~is_chosen.T] = 0
        by_term[-1] = padded([fit.residuals for fit in fits], batch.is_real)
        by_node *= np.sqrt(padded([fit.weights for fit in fits], batch.is_real))[..., None]
        lengths = np.linalg.norm(by_term[-1], axis=1, keepdims=True)
        by_term[-1] /= np.where(lengths > 0, lengths, 1.0)
        self.gram = by_node.mT @ by_node
        # A side needs a row more than it has coefficients.
        self.fewest = const + sizes + 1
        # The tiny ridge lets a side's terms be constant or collinear.
        self.damping = 1e-11 * np.maximum(self.gram.diagonal(axis1=1, axis2=2), 1e-200)
        self.damping[:, const:-1] += ridge

    def gain(self, node: int, goes_left: Mask) -> float:
        rows = node * self.batch.rows.shape[1] + np.flatnonzero(goes_left)
        left = self._sums(rows, np.array([0, len(rows)]))
        return float(1 - self._errors(left, np.array([node])).sum())

    def scans(self, columns: list[int]) -> _Scans:
        """Tries a grid of thresholds in each of these predictors. Scans go by column, then node."""
        batch, (nodes, width) = self.batch, self.batch.rows.shape
        values = batch.values(columns)
        # So that the padding comes last.
        values[:, ~batch.is_real] = np.inf
        order = values.argsort()
        order += np.arange(0, nodes * width, width)[:, None]
        values.sort()
        is_cut = np.zeros(values.shape, dtype=bool)
        is_cut[..., 1:] = values[..., 1:] != values[..., :-1]
        del values
        for node, (count, fewest) in enumerate(zip(batch.counts, self.fewest, strict=True)):
            is_cut[:, node, :fewest] = is_cut[:, node, max(count - fewest + 1, 0) :] = False
        cuts, counts = np.flatnonzero(is_cut), np.count_nonzero(is_cut, axis=2).ravel()

        # Even steps through each scan's cuts. A scan with few of them repeats its last.
        (owners,) = counts.nonzero()
        firsts, last = (counts.cumsum() - counts)[owners, None], counts[owners, None] - 1
        steps = np.minimum(GRID, last)
        grid = np.arange(steps.max(initial=0) + 1)
        tried = firsts + np.minimum(grid, steps) * last // np.maximum(steps, 1)
        grams = self._sums(order, np.column_stack([owners * width, cuts[tried]]))
        is_new = grid <= steps
        tried, grams = tried[is_new], _running(grams)[is_new]
        errors = self._errors(grams, cuts[tried] // width % nodes)
        return _Scans(order.reshape(-1, width), cuts, tried, grams, errors)

    def refined(self, scans: _Scans) -> _Scans:
        """Fills in the gaps that could hold a better threshold."""
        for _ in range(ROUNDS):
            order, cuts, tried, grams, errors = scans
            gaps = _open_gaps(scans)
            if not len(gaps):
                break
            starts, ends = tried[gaps, None], tried[gaps + 1, None]
            quarters = starts + (ends - starts) * np.arange(4) // 4
            added = _running(self._sums(order, cuts[quarters]))
            # A narrow gap has fewer than three new thresholds.
            is_new = quarters[:, 1:] > quarters[:, :-1]
            new, new_grams = quarters[:, 1:][is_new], (grams[gaps, None] + added)[is_new]
            new_errors = self._errors(new_grams, cuts[new] // order.shape[1] % len(self.gram))
            tried = np.concatenate([tried, new])
            rising = tried.argsort()
            grams = np.concatenate([grams, new_grams])[rising]
            errors = np.concatenate([errors, new_errors], axis=1)[:, rising]
            scans = _Scans(order, cuts, tried[rising], grams, errors)
        return scans

    def best(self, scans: _Scans, columns: list[int]) -> tuple[Floats, Floats]:
        """By node and column, the greatest gain or -inf, and the lowest value right of its cut."""
        owners, (left, right) = scans.owners, scans.errors
        ranks = _ranks_within(owners)
        gains = np.full((len(scans.order), ranks.max(initial=0) + 1), -np.inf)
        rows = np.zeros(gains.shape, dtype=np.intp)
        gains[owners, ranks] = 1 - (left + right)
        rows[owners, ranks] = self.batch.rows.take(scans.order.take(scans.cuts[scans.tried]))
        # Near an exact bend, one row changes the error by very little.
        best = np.arange(len(gains)), first_bests(gains, np.maximum(1 - gains.max(axis=1), 1e-3))
        by_column = zip(columns, rows[best].reshape(len(columns), -1), strict=True)
        thresholds = np.array([self.batch.data.values[at][own] for at, own in by_column])
        return gains[best].reshape(thresholds.shape).T, thresholds.T

    def best_levels(self, node: int, values: Floats, y: Floats) -> tuple[float, Mask]:
        """The gain of the best set of levels, or -inf if none leaves enough rows, and its rows."""
        _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
        order = node * self.batch.rows.shape[1] + values.argsort()
        grams = self._sums(order, np.append(0, counts.cumsum()))
        if len(counts) <= MOST_LEVELS_TRIED_IN_FULL:
            sets = every_level_set(len(counts))
        else:
            # Levels may differ in their means, or in the slope along which they differ most.
            scores = grams[:, -1, : self.fewest[node] - 1] / counts[:, None]
            slopes = np.linalg.svd(scores, full_matrices=False)[0].T[:1]
            sets = likely_level_sets(np.bincount(level, y) / counts, *slopes)
        sizes, fewest = sets @ counts, self.fewest[node]
        sets = sets[(sizes >= fewest) & (sizes <= len(level) - fewest)]
        if not len(sets):
            return -np.inf, level == 0
        gains = 1 - self._errors(np.tensordot(sets, grams, 1), np.full(len(sets), node)).sum(axis=0)
        best = first_best(gains, 1.0)
        return gains[best], (sets[best] == sets[best, 0])[level]

    def _sums(self, order: Ints, ends: Ints) -> Floats:
        """The sums of squares and products of the rows of flat `order`, from end to next end."""
        starts, lengths = ends[..., :-1].ravel(), np.diff(ends).ravel()
        width = self.table.shape[1]

        def sums(ranges: Ints, block: slice) -> Floats:
            steps = np.arange(block.start, block.stop)
            rows = order.take(starts[ranges, None] + steps, mode="clip")
            rows[steps >= lengths[ranges, None]] = -1
            part = self.table.take(rows, axis=0)
            return part.mT @ part

        grams, (filled,) = np.zeros((len(starts), width, width)), lengths.nonzero()
        for ranges in (filled[each] for each in similar_sizes(lengths[filled], width)):
            blocks = row_blocks(lengths[ranges[0]], width)
            grams[ranges] = reduce(np.add, (sums(ranges, block) for block in blocks))
        return grams.reshape(*ends.shape[:-1], ends.shape[-1] - 1, width, width)

    def _errors(self, left: Floats, nodes: Ints) -> Floats:
        """The error of the left side's equation, and of the right's, for each cut's sums."""
        errors = np.empty((2, len(left)))
        for chunk in chunks(len(left), 8 * self.gram[0].size):
            own = nodes[chunk]
            both = np.array([left[chunk], self.gram[own] - left[chunk]])
            diagonals = np.einsum("...ii->...i", both)
            diagonals += self.damping[own]
            # The last pivot of a Cholesky factor is the root of the residual sum of squares.
            errors[:, chunk] = np.square(np.linalg.cholesky(both)[..., -1, -1])
        return errors


def _running(grams: Floats) -> Floats:
    """Turns the sums of neighbouring ranges, along the second axis, into running sums."""
    for at in range(1, grams.shape[1]):
        grams[:, at] += grams[:, at - 1]
    return grams


def _ranks_within(groups: Ints) -> Ints:
    """0, 1, 2... within each group, given as rising numbers."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def _open_gaps(scans: _Scans) -> Ints:
    """Each scan's most promising gaps between thresholds, of those that could hold a better one.

    A side's error only grows with its rows. So within a gap the total is at least the left
    error at its start plus the right error at its end.
    """
    tried, owners, (left, right) = scans.tried, scans.owners, scans.errors
    totals, least = left + right, np.full(len(scans.order), np.inf)
    np.minimum.at(least, owners, totals)
    is_wide = (tried[1:] > tried[:-1] + 1) & (owners[1:] == owners[:-1])
    (gaps,) = (is_wide & (left[:-1] + right[1:] <= least[owners[1:]] + TIE)).nonzero()
    # Rounded, so that of equal gaps the first are taken.
    totals_nearby = np.round(np.minimum(totals[:-1], totals[1:])[gaps] / (1e-3 * TIE))
    gaps = gaps[np.lexsort((totals_nearby, owners[gaps]))]
    return np.asarray(gaps[_ranks_within(owners[gaps]) < GAPS_A_ROUND])
