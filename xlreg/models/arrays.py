"""Array types and helpers, such as blocks of rows that fit the processor's cache."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    size = min(4096, max(1024, 40_000 // max(columns, 1)))
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def x_log_x(values: Floats) -> Floats:
    """Each value times its logarithm, which is 0 at 0."""
    return np.asarray(values * np.log(np.where(values == 0, 1, values)))


def distinct_values(values: NDArray[Any]) -> NDArray[Any]:
    """np.unique for a line of values with no NaN, in a fraction of the time on a short one."""
    if len(values) < 2:
        return values
    ordered = np.sort(values)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def extremes(x: Floats) -> tuple[Floats, Floats]:
    """The lowest and the highest value of each column."""
    rows, columns = x.shape
    # numpy reduces long rows several times faster than short ones.
    if rows < 4096 and columns <= 16:
        turned = np.ascontiguousarray(x.T)
        return turned.min(axis=1), turned.max(axis=1)
    if rows < 4096 or not columns or not x.flags.c_contiguous:
        return x.min(axis=0), x.max(axis=0)
    body = x[: rows - rows % 64].reshape(-1, 64 * columns)
    low, high = x[-64:].flatten(), x[-64:].flatten()
    # A block is still in the cache when it is read the second time.
    for block in np.array_split(body, 1 + body.size // 60_000):
        np.minimum(low, block.min(axis=0, initial=np.inf), out=low)
        np.maximum(high, block.max(axis=0, initial=-np.inf), out=high)
    return low.reshape(64, columns).min(axis=0), high.reshape(64, columns).max(axis=0)


def is_monotone(values: NDArray[Any] | Sequence[Any]) -> bool:
    """Whether these numbers, dates or texts never fall, or never rise."""
    before, after = np.asarray(values[:-1]), np.asarray(values[1:])
    return bool((after >= before).all() or (after <= before).all())
