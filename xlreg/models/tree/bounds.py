"""How far beyond its known y a leaf's equation may be trusted."""

import numpy as np

from xlreg.models.arrays import Floats, Mask
from xlreg.models.linear import LinearFit
from xlreg.models.tree.sample import power_of_two
from xlreg.models.tree.structure import UNBOUNDED, Equation

# A test holds out a quarter of the rows and at least three, and leaves over twice as many to fit.
FEWEST_HELD, FEWEST_ROWS = 3, 10
# The equation's error on the held-out rows must be under this share of its error when clipped.
CLEAR_WIN = 1 / 2
# In standard deviations of y.
CLOSE_MARGIN = 2


def leaf_bounds(
    fit: LinearFit | Equation,
    x: Floats,
    y: Floats,
    weights: Floats | None,
    const: bool,
    is_root: bool,
) -> tuple[float, float]:
    """The lowest and highest y, each moved out as far as the equation has shown that it holds."""
    low, high = float(y.min()), float(y.max())
    if len(y) < FEWEST_ROWS and not is_root:
        return low, high
    if isinstance(fit, Equation):
        terms, is_exact = np.column_stack([np.ones((len(y), int(const))), fit.terms(x)]), False
    else:
        terms, is_exact = fit.basis.rows(x), fit.is_exact
    unit, rank = power_of_two(y), terms.shape[1]
    if rank == const:
        return low, high
    # Rounded, so that replicates, and rows that differ only by rounding, are held out together.
    fitted = fit.predict(x) / unit
    places = np.round((fitted - fitted.min()) / (np.ptp(fitted) or 1.0), 9)
    steps = np.unique(places)
    # A search can find a few rows that lie on a line by chance, but the root was not searched for.
    if is_exact and len(steps) >= rank + (2 if is_root else FEWEST_ROWS - 2):
        return -UNBOUNDED, UNBOUNDED
    if len(steps) < max(FEWEST_ROWS, 2 * rank):
        return low, high
    held = max(FEWEST_HELD, len(steps) // 4)
    roots = np.ones(len(y)) if weights is None else np.sqrt(weights / weights.max())
    below = _margin(terms, -y / unit, roots, places < steps[held])
    above = _margin(terms, y / unit, roots, places >= steps[-held])
    return max(low - below * unit, -UNBOUNDED), min(high + above * unit, UNBOUNDED)


def widened(low: float, high: float, y: Floats) -> tuple[float, float]:
    """The bounds of a close fit to a wide table, which has too few rows to pass that test."""
    unit = power_of_two(y)
    margin = CLOSE_MARGIN * float(np.std(y / unit)) * unit
    low, high = min(low, float(y.min()) - margin), max(high, float(y.max()) + margin)
    return max(low, -UNBOUNDED), min(high, UNBOUNDED)


def _margin(terms: Floats, y: Floats, roots: Floats, outer: Mask) -> float:
    """How far above the highest y to go, from refitting the equation without the `outer` rows."""
    inner = terms[~outer] * roots[~outer, None]
    estimate = np.linalg.lstsq(inner.T @ inner, (y * roots)[~outer] @ inner, rcond=1e-10)[0]
    predicted, bound = terms[outer] @ estimate, y[~outer].max()
    free, clipped = (
        float(np.linalg.norm((guess - y[outer]) * roots[outer]))
        for guess in (predicted, np.minimum(predicted, bound))
    )
    if free >= CLEAR_WIN * clipped:
        return 0.0
    # The test reached this far past the bound. The clearer the win, the more such steps it earns.
    reach = max(float(y.max() - bound), 0.0)
    return reach * (clipped / max(free, 1e-9 * clipped) - 1 / CLEAR_WIN)
