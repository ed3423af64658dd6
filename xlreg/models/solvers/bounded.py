"""Least squares with limits on the coefficients, by Lawson and Hanson's active set."""

import numpy as np

from xlreg.models.arrays import Floats


def bounded_least_squares(
    matrix: Floats,
    target: Floats,
    low: Floats | float = 0.0,
    high: Floats | float = np.inf,
    start: Floats | None = None,
) -> Floats:
    """The x within limits that brings `matrix @ x` nearest the target. The columns are independent.

    A coefficient that rests on its limit equals it exactly. The answer to a similar problem, as
    `start`, saves the steps that would find which ones do.
    """
    size = matrix.shape[1]
    x = np.clip(np.ones(size) if start is None else start, low, high)
    is_free = np.ones(size, dtype=bool) if start is None else (x > low) & (x < high)
    rounding = 1e-15 * np.linalg.norm(matrix, axis=0) * np.linalg.norm(target)
    for _ in range(50 * size):
        goal = np.where(is_free, 0, x)
        goal[is_free] = np.linalg.lstsq(matrix[:, is_free], target - matrix @ goal)[0]
        allowed = np.clip(goal, low, high)
        if len(beyond := np.flatnonzero(goal != allowed)):
            # Only as far as the first coefficient that reaches its limit, which is then held there.
            shares = (allowed - x)[beyond] / (goal - x)[beyond]
            first = beyond[shares.argmin()]
            x = np.clip(x + shares.min() * (goal - x), low, high)
            x[first], is_free[first] = allowed[first], False
            continue
        x = goal
        pulls = (target - matrix @ x) @ matrix
        can_move = ~is_free & np.where(pulls > 0, x < high, x > low)
        gains = np.where(can_move, np.abs(pulls) - rounding, 0)
        if gains.max() <= 0:
            break
        is_free[gains.argmax()] = True
    return x
