"""Nodes side by side in padded arrays. Most nodes are small, and numpy's time goes on each call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from xlreg.models.arrays import Floats, Ints, Mask, row_blocks
from xlreg.models.tree.sample import Training

T = TypeVar("T")
N = TypeVar("N", bound=np.generic)

# An array of so many numbers stays in the processor's cache.
CELLS_AT_ONCE = 100_000
# More padding than this share of a full batch takes longer than starting another batch.
MOST_PADDING = 1 / 10


class Scaling(NamedTuple):
    """A standardised term is ((x - centre) / reach - mean) / size. Each is by term and node."""

    centre: Floats
    reach: Floats
    mean: Floats
    size: Floats


@dataclass(frozen=True)
class Batch:
    """Arrays by node and row. A short node is padded with copies of its first row, of weight 0."""

    data: Training
    # The nodes' positions in the list that they came from.
    members: list[int]
    counts: Ints
    rows: Ints
    is_real: Mask

    @classmethod
    def of(cls, data: Training, nodes: Sequence[Ints], members: Sequence[int] = (0,)) -> Self:
        """The batch of some of the `nodes`, each of which is given as its rows."""
        own = [nodes[at] for at in members]
        counts = np.array([len(rows) for rows in own], dtype=np.intp)
        is_real = np.arange(counts.max()) < counts[:, None]
        rows = padded(own, is_real)
        if len(own) > 1:
            rows = np.where(is_real, rows, rows[:, :1])
        return cls(data, list(members), counts, rows, is_real)

    def weights(self) -> Floats:
        weights = self.data.weights[self.rows]
        weights *= self.is_real
        return weights

    def shares(self) -> Floats:
        """Each row's share of its node's weight."""
        shares = self.weights()
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def values(self, predictors: list[int]) -> Floats:
        """The numbers or levels, by predictor, node and row."""
        return np.array([self.data.values[at][self.rows] for at in predictors])

    def deviations(self, weights: Floats) -> tuple[Floats, Floats]:
        """y less its weighted mean, exactly 0 where y is constant, and the units that it is in."""
        y = self.data.y[self.rows]
        units = np.ldexp(0.5, np.frexp(np.abs(y).max(axis=1))[1])
        y /= units[:, None]
        y -= y[np.arange(len(y)), weights.argmax(axis=1), None]
        y -= (np.vecdot(weights, y) / weights.sum(axis=1))[:, None]
        return y, units

    def weights_and_sds(self) -> list[tuple[float, float]]:
        """Each node's total weight, and its weighted population sd of y."""
        weights = self.weights()
        (y, units), totals = self.deviations(weights), weights.sum(axis=1)
        sds = units * np.sqrt(np.vecdot(weights, y * y) / totals)
        return list(zip(totals.tolist(), sds.tolist(), strict=True))

    def standardised(self, columns: Ints | None = None) -> tuple[Floats, Scaling]:
        """All the terms, or each node's `columns`. Arrays are by term, then by node, then by row.

        A term has weighted mean square 1 and, with an intercept, mean 0. So nothing that the
        search computes depends on a column's units.
        """
        x, const = self.data.x, self.data.const
        terms = np.empty((x.shape[1] if columns is None else len(columns), *self.rows.shape))
        for block in row_blocks(self.rows.shape[1], len(terms)):
            rows = self.rows[:, block]
            if columns is not None:
                terms[..., block] = x[rows, columns[..., None]]
            else:
                # `take` is three times as fast, but would first copy all of an x in another order.
                whole = x.take(rows, axis=0) if x.flags.c_contiguous else x[rows]
                terms[..., block] = whole.transpose(2, 0, 1)
        low, high = terms.min(axis=2), terms.max(axis=2)
        # Into [-1, 1] first: sums cannot overflow, and a constant term becomes exactly 0.
        centre = const * (low + (high / 2 - low / 2))
        reach = np.maximum(high - centre, centre - low)
        reach[reach == 0] = 1
        terms -= centre[..., None]
        terms /= reach[..., None]
        shares = self.shares()
        mean = const * np.vecdot(terms, shares)
        terms -= mean[..., None]
        size = np.sqrt(np.einsum("kbn,kbn,bn->kb", terms, terms, shares))
        size[size == 0] = 1
        terms /= size[..., None]
        return terms, Scaling(centre, reach, mean, size)


def in_batches(
    data: Training, nodes: Sequence[Ints], work: Callable[[Batch], Sequence[T]], extra_rows: int = 0
) -> list[T]:
    """What `work` gives for each node. Beside its rows, a node takes the room of `extra_rows`."""
    sizes = np.array([len(rows) + extra_rows for rows in nodes], dtype=np.intp)
    found: dict[int, T] = {}
    for members in map(np.ndarray.tolist, similar_sizes(sizes, data.x.shape[1])):
        found.update(zip(members, work(Batch.of(data, nodes, members)), strict=True))
    return [found[at] for at in range(len(nodes))]


def similar_sizes(sizes: Ints, width: int) -> Iterator[Ints]:
    """Groups of positions whose tables, of `sizes` rows and `width` columns, can share an array."""
    order, most_rows = np.argsort(-sizes, kind="stable"), CELLS_AT_ONCE // max(width, 1)
    while len(order):
        longest = sizes[order[0]]
        padding = np.cumsum(longest - sizes[order[: max(1, most_rows // longest)]])
        count = np.count_nonzero(padding <= MOST_PADDING * most_rows)
        yield order[:count]
        order = order[count:]


def chunks(count: int, cells_each: int) -> Iterator[slice]:
    """Slices of `count` columns or rows, each with as many as it pays to work on at once."""
    step = max(1, 2 * CELLS_AT_ONCE // cells_each)
    return (slice(start, start + step) for start in range(0, count, step))


def padded(parts: Sequence[NDArray[N]], is_real: Mask) -> NDArray[N]:
    """The arrays as the rows of one, with zeros wherever `is_real` is not."""
    if len(parts) == 1:
        return parts[0][None]
    whole = np.zeros(is_real.shape, dtype=parts[0].dtype)
    whole[is_real] = np.concatenate(parts)
    return whole
