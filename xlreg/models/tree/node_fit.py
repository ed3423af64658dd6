"""The fit of one equation to a node: its terms, and its expected error on new rows."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from xlreg.models import binomial
from xlreg.models.arrays import Floats, Ints, Mask, row_blocks
from xlreg.models.binomial import BINOMIAL
from xlreg.models.solvers.glm import GlmLikelihood
from xlreg.models.solvers.newton import maximise
from xlreg.models.tree.batch import Batch, in_batches
from xlreg.models.tree.cuts import first_best, first_bests
from xlreg.models.tree.sample import Training
from xlreg.models.tree.selection import Paths, forward_paths
from xlreg.models.tree.settings import TreeSettings
from xlreg.models.tree.structure import Equation

# An error under this share of y's variation is as exact as the search can tell.
EXACT = 1e-14
# The share of each y that may be only rounding.
ROUNDING = 2 * math.ulp(1.0)
# A term must cut the error by this share, or else pass the BIC, to be worth reading.
LEAST_TERM_GAIN = 0.005
# REG_LOGIT's default penalty with method=ridge.
RIDGE = 1.0
# A table is wide from so many terms on, unless it has more than so many rows for each.
WIDE_TERMS, WIDE_ROWS_PER_TERM = 5, 20
# The adjusted R² of a close fit.
CLOSE_FIT = 0.85


class NodeFit(NamedTuple):
    # Every usable term, best first. The equation has the first `size` of them.
    order: Ints
    size: int
    # The squared error or the deviance, and what it would be on as many new rows.
    error: float
    cost: float
    is_exact: bool
    # The least-squares problem that a further split would improve on.
    residuals: Floats
    weights: Floats
    # A linear fit has its equation, and a logistic one each row's part in the deviance.
    equation: Equation | None = None
    deviances: Floats | None = None
    # For a wide table that stays one leaf: the terms to add, and whether a line fits it closely.
    added: int = 0
    is_close: bool = False

    def losses(self) -> Floats:
        """Each row's part in the error, in any unit."""
        return self.weights * self.residuals**2 if self.deviances is None else self.deviances


def node_fits(
    data: Training, nodes: list[Ints], settings: TreeSettings, are_roots: bool
) -> list[NodeFit]:
    """The fit to each node, which is given as its rows."""
    if settings.leaf == "logit":
        return [_logistic_fit(data, rows, settings) for rows in nodes]
    several = [rows for rows in nodes if len(rows) > 1]
    fit_batch = partial(_linear_fits, settings=settings, are_roots=are_roots)
    fits = iter(in_batches(data, several, fit_batch, extra_rows=data.x.shape[1]))
    return [next(fits) if len(rows) > 1 else _one_row_fit(data, rows) for rows in nodes]


def _one_row_fit(data: Training, rows: Ints) -> NodeFit:
    zero, none = np.zeros(1), np.zeros(0)
    intercept = data.const * data.y[rows[0]]
    equation = Equation(rows[:0], none, none, none, data.const, intercept, data.unit)
    return NodeFit(rows[:0], 0, 0.0, 0.0, True, zero, data.weights[rows], equation)


def _linear_fits(batch: Batch, settings: TreeSettings, are_roots: bool) -> list[NodeFit]:
    data, weights, counts = batch.data, batch.weights(), batch.counts[:, None]
    y, units = batch.deviations(weights)
    plain = data.y[batch.rows] / units[:, None]
    rounding = ROUNDING**2 * np.vecdot(weights, plain**2)
    y = y if data.const else plain
    means = plain[:, 0] - y[:, 0]
    del plain
    totals = np.vecdot(weights, y * y)
    floors = (EXACT * totals + rounding)[:, None]

    no_columns = np.zeros((0, len(y)), dtype=np.intp)
    terms, scaling = batch.standardised(no_columns if settings.leaf == "constant" else None)
    paths = forward_paths(terms, y, weights, batch.counts - 1 - data.const)
    # From here on arrays are by node and number of terms. A short path repeats its last step.
    lengths = paths.lengths[:, None]
    sizes = np.minimum(np.arange(paths.order.shape[1] + 1), lengths)
    df = counts - data.const - sizes
    errors = np.maximum(totals[:, None] - paths.gains(), floors)
    expected = np.maximum(_left_out_errors(batch, terms, paths, y, weights), floors)
    if settings.split == "sdr":
        # SDR makes small leaves, where leave-one-out is noisy. So it is averaged with
        # generalised cross-validation, which is steady but blind to far rows.
        expected = np.sqrt(expected) * np.sqrt(errors) * counts / df
    else:
        # The model split chose these rows to suit the terms, which flatters each of them.
        expected *= 1 + sizes / df
    if not are_roots:
        # With few rows to a term, some choice of terms fits by chance. Taking all is no choice.
        has_room_for_all = (sizes == lengths) & (counts >= 1.5 * (lengths + 1) + 2)
        expected[(sizes > np.maximum(counts / 3, 1)) & ~has_room_for_all] = np.inf

    # Terms that were picked from many look better than they are. That counts against a choice
    # of terms, and more against the cost, since pruning then picks among nodes too.
    optimism = _log_choices(sizes, terms.any(axis=2).sum(axis=0)[:, None]) / df
    costs = (expected * (1 + 3 * optimism)).min(axis=1) * units**2
    scores = expected * (1 + 2 * optimism)
    scores *= np.exp(sizes * np.minimum(LEAST_TERM_GAIN, np.log(counts) / counts))
    chosen = first_bests(-scores, scores.min(axis=1))
    effects = paths.effects * (sizes[:, 1:] <= chosen[:, None])
    slopes = np.einsum("bs,bsk->kb", effects, paths.basis)
    residuals = np.subtract(y, np.einsum("kb,kbn->bn", slopes, terms), out=y)
    del terms
    sums = np.vecdot(weights, residuals**2)
    error, is_exact = (sums * units**2).tolist(), (sums <= floors[:, 0]).tolist()

    # The equations, in terms that are only centred and scaled, and in the order of their paths.
    slopes /= scaling.size
    intercepts = means - (slopes * scaling.mean).sum(axis=0)
    in_order = paths.order, np.arange(len(y))[:, None]
    centres, reaches, slopes = scaling.centre[in_order], scaling.reach[in_order], slopes[in_order]

    fits = []
    for node, (count, length, size) in enumerate(np.c_[counts, lengths, chosen].tolist()):
        rows, used = (node, slice(count)), (node, slice(size))
        numbers = paths.order[used], centres[used], reaches[used], slopes[used]
        fit = NodeFit(
            paths.order[node, :length],
            size,
            error[node],
            float(costs[node]),
            is_exact[node],
            residuals[rows],
            weights[rows],
            Equation(*numbers, data.const, intercepts[node], units[node] * data.unit),
        )
        if are_roots and not (fit.is_exact or settings.in_forest):
            fit = _as_only_leaf(fit, errors[node], df[node])
        fits.append(fit)
    return fits


def _as_only_leaf(fit: NodeFit, errors: Floats, df: Ints) -> NodeFit:
    """A wide root's fit, with the terms that it needs to predict about as well as a line on all.

    Related columns stand in for each other, so forward selection can drop many that matter.
    """
    size, available, variance = fit.size, len(fit.order), errors[-1] / df[-1]
    if available < max(WIDE_TERMS, len(fit.residuals) / WIDE_ROWS_PER_TERM) or df[-1] < 3:
        return fit
    is_close = bool(variance < (1 - CLOSE_FIT) * errors[0] / df[0])
    # Until the dropped terms together have an F of at most 1, as noise would.
    while is_close and errors[size] - errors[-1] > (available - size) * variance:
        size += 1
    # Choosing most of the terms costs more than the rest do.
    size = available if 2 * size > available else size
    return fit._replace(added=size - fit.size, is_close=is_close)


def _logistic_fit(data: Training, rows: Ints, settings: TreeSettings) -> NodeFit:
    y, trials = data.y[rows], data.weights[rows]
    if data.const and (y.max() == 0 or y.min() == 1):
        # Firth's estimate adds half a trial of each outcome.
        losses = 2 * trials * math.log1p(0.5 / (trials.sum() + 0.5))
        error = losses.sum()
        return NodeFit(rows[:0], 0, error, error, True, np.zeros(len(y)), trials, deviances=losses)
    terms = Batch.of(data, [rows]).standardised()[0][:, 0]
    matrix = np.concatenate([np.ones((int(data.const), len(y))), terms])
    terms = matrix[data.const :]
    likelihood = GlmLikelihood(
        BINOMIAL, matrix.T, y, trials, np.where(np.arange(len(matrix)) >= data.const, RIDGE, 0)
    )
    point, _ = maximise(likelihood, np.zeros(len(matrix)), 50)

    # Near its maximum the likelihood is that of least squares on these residuals and weights.
    residuals, weights = _working_problem(point.linear, y, trials)
    if data.const:
        terms -= (terms @ weights / weights.sum())[:, None]
    working = (point.linear + residuals)[None]
    paths = forward_paths(terms[:, None], working, weights[None], np.array([len(terms)]), RIDGE)
    (order,) = paths.order
    sizes, size = np.arange(len(order) + 1), len(order)
    if settings.prune:
        # Ridge already shrinks weak terms, so only those with z under about 1 are dropped.
        size = first_best(paths.gains()[0] - sizes, len(y))
    optimism = _log_choices(sizes, len(order))[size]
    dropped = np.ones(len(terms), dtype=bool)
    dropped[order[:size]] = False
    terms[dropped] = 0
    start = point.estimate * matrix.any(axis=1)
    start[: data.const] = point.linear @ weights / weights.sum()
    point, _ = maximise(likelihood, start, 50)

    # One Newton step gives the log odds of a trial that is left out (Rad and Maleki's ALO).
    blocks = row_blocks(len(y), len(matrix))
    shifts = np.concatenate(
        [((matrix.T[at] @ point.covariance_root) ** 2).sum(axis=1) for at in blocks]
    )
    shifts *= np.minimum(trials, 1)
    shifts /= np.maximum(1 - shifts * binomial.variance(point.linear), 1e-6)
    fitted = binomial.probability(point.linear)
    if_yes = np.logaddexp(0, shifts * (1 - fitted) - point.linear)
    if_no = np.logaddexp(0, shifts * fitted + point.linear)
    cost = 2 * trials @ (y * if_yes + (1 - y) * if_no) + 2 * optimism
    losses = 2 * trials * binomial.log_loss(point.linear, y)
    residuals, weights = _working_problem(point.linear, y, trials)
    return NodeFit(order, size, losses.sum(), cost, False, residuals, weights, deviances=losses)


def _log_choices(sizes: Ints, available: Ints | int) -> Floats:
    """About the log of the number of ways to choose so many terms: 0 for none and for all."""
    return np.asarray(sizes * np.log(np.maximum(available, 1) / np.maximum(sizes, 1)), dtype=float)


def _working_problem(log_odds: Floats, y: Floats, trials: Floats) -> tuple[Floats, Floats]:
    # The floor keeps one confident error from outweighing all the other rows.
    variances = np.maximum(binomial.variance(log_odds), 1e-3)
    return (y - binomial.probability(log_odds)) / variances, trials * variances


def _left_out_errors(
    batch: Batch, terms: Floats, paths: Paths, y: Floats, weights: Floats
) -> Floats:
    """The squared error of clipped leave-one-out predictions, with the first 0, 1, 2... terms."""
    lowest, next_lowest = _two_lowest(y, batch.is_real)
    highest, next_highest = -_two_lowest(-y, batch.is_real)
    mean_leverage = batch.data.const / weights.sum(axis=1, keepdims=True)
    errors = np.zeros((paths.order.shape[1] + 1, len(y)))
    for block in row_blocks(y.shape[1], len(terms)):
        own = y[:, block]
        parts = np.zeros((len(errors), *own.shape))
        np.matmul(paths.basis, terms[..., block].swapaxes(0, 1), out=parts[1:].swapaxes(0, 1))
        leverage = parts * parts
        leverage[0] = mean_leverage
        parts[1:] *= paths.effects.T[..., None]
        parts[0] = -own
        # Several times faster than cumsum along this axis.
        for step in range(1, len(parts)):
            leverage[step] += leverage[step - 1]
            parts[step] += parts[step - 1]
        free = 1 - leverage * weights[:, block]
        row_errors = np.divide(parts, np.maximum(free, 1e-7), out=parts)
        if free[-1].min() < 1e-7:
            # A term that rests on one row is absent once that row is left out.
            for step in range(1, len(parts)):
                np.copyto(row_errors[step], row_errors[step - 1], where=free[step] < 1e-7)
        low = np.where(own < next_lowest, next_lowest, lowest)
        high = np.where(own > next_highest, next_highest, highest)
        np.maximum(row_errors, low - own, out=row_errors)
        np.minimum(row_errors, high - own, out=row_errors)
        errors += np.einsum("sbn,sbn,bn->sb", row_errors, row_errors, weights[:, block])
    return errors.T


def _two_lowest(y: Floats, is_real: Mask) -> Floats:
    """Each node's lowest y as one column, and its next lowest as another."""
    ordered = np.where(is_real, y, np.inf)
    ordered.partition(1)
    return ordered.T[:2, :, None].copy()
