"""The likelihood of a generalised linear model, and the search for its maximum."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from xlreg.models.arrays import Floats, row_blocks
from xlreg.models.solvers import least_squares
from xlreg.models.solvers.newton import Point, maximise, usual_tolerance
from xlreg.models.solvers.solution import Basis

SAMPLE_ROWS, SAMPLE_TOLERANCE = 10_000, 0.05


class Distribution(NamedTuple):
    """Functions of each row's linear predictor, and of y per unit of weight."""

    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    variance_slope: Callable[[Floats], Floats]
    deviance: Callable[[Floats, Floats], Floats]
    # In one go, for speed: minus the log-likelihood, y less the mean, and the variance.
    derivatives: Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True)
class GlmLikelihood:
    distribution: Distribution
    z: Floats
    y: Floats
    weights: Floats
    # The ridge penalty of each column of z.
    penalties: Floats | None = None
    firth: bool = False

    def _blocks(self) -> Iterator[slice]:
        # Twice the usual size, since each block takes many short calls.
        return row_blocks(len(self.y), self.z.shape[1] // 2)

    def evaluate(self, estimate: Floats) -> Point:
        linear, log_likelihood = np.empty(len(self.y)), 0.0
        gradient, information = np.zeros(len(estimate)), np.zeros((len(estimate), len(estimate)))
        for rows in self._blocks():
            block, weight = self.z[rows].T, self.weights[rows]
            eta = np.matmul(estimate, block, out=linear[rows])
            loss, residuals, variances = self.distribution.derivatives(eta, self.y[rows])
            log_likelihood -= float(weight @ loss)
            gradient += block @ (weight * residuals)
            scaled = block * np.sqrt(weight * variances)
            information += scaled @ scaled.T
        ridge = None if self.penalties is None else np.diag(self.penalties)
        point = Point.of(estimate, linear, log_likelihood, gradient, information, ridge)
        return self._with_firth(point) if self.firth and np.isfinite(point.objective) else point

    def largest_move(self, point: Point, step: Floats) -> float:
        moves = np.abs(self.z @ step)
        # Rows whose variance has rounded to 0 add nothing to the derivatives.
        moves[np.abs(point.linear) > 700] = 0
        return float(moves.max())

    def _with_firth(self, point: Point) -> Point:
        """The point with Firth's penalty added: half the log determinant of the information."""
        root, gradient = point.covariance_root, point.gradient.copy()
        slopes = self.weights * self.distribution.variance_slope(point.linear) / 2
        for rows in self._blocks():
            gradient += (slopes[rows] * ((self.z[rows] @ root) ** 2).sum(axis=1)) @ self.z[rows]
        # The columns of the root are orthogonal, so its determinant is the product of their norms.
        objective = point.objective - float(np.log(np.linalg.norm(root, axis=0)).sum())
        return replace(point, objective=objective, gradient=gradient, may_overshoot=True)

    def warm_start(self, tolerance: float | None = None) -> Floats:
        """Zeros, or for a long table the estimate from a sample, which saves most full passes.

        `tolerance` is that of the search that will follow, as for `maximise`.
        """
        zeros = np.zeros(self.z.shape[1])
        stride = min(sample_stride(*self.z.shape), 13)
        if stride == 1:
            return zeros
        z, y = np.asfortranarray(self.z[::stride]), self.y[::stride]
        sample = replace(self, z=z, y=y, weights=self.weights[::stride] * stride)
        point, converged = maximise(
            sample, sample.warm_start(SAMPLE_TOLERANCE), 12, SAMPLE_TOLERANCE
        )
        if not converged:
            return zeros
        return self._approached(sample, point, tolerance or usual_tolerance(len(self.y)))

    def _approached(self, sample: "GlmLikelihood", start: Point, tolerance: float) -> Floats:
        """A sample's estimate, moved towards that of all the rows while the steps shrink quickly.

        These are Newton's steps with the sample's information, which saves most of a pass's cost.
        """
        root = start.covariance_root
        before, estimate, last_move = start.estimate, start.estimate, math.inf
        while True:
            step = root @ (self._gradient(estimate) @ root)
            move = sample.largest_move(start, step)
            if not move < last_move:
                return before
            before, estimate, shrinkage = estimate, estimate + step, move / last_move
            # The next move would be about this one times the shrinkage.
            if shrinkage > 1 / 8 or 0 < move * shrinkage < tolerance / 4:
                return estimate
            last_move = move

    def _gradient(self, estimate: Floats) -> Floats:
        gradient = np.zeros(len(estimate)) if self.penalties is None else -self.penalties * estimate
        for rows in self._blocks():
            residuals = self.y[rows] - self.distribution.mean(self.z[rows] @ estimate)
            gradient += (self.weights[rows] * residuals) @ self.z[rows]
        return gradient


def sample_stride(rows: int, columns: int) -> int:
    """How many rows apart to sample. It is odd, so as not to follow classes that alternate."""
    stride = rows // max(SAMPLE_ROWS, 100 * columns)
    return 1 if stride < 3 else stride | 1


@dataclass(frozen=True)
class GlmSearch:
    """Where Newton's method has got to, and in which basis."""

    x: Floats
    basis: Basis
    likelihood: GlmLikelihood
    point: Point
    converged: bool

    @classmethod
    def run(
        cls, x: Floats, basis: Basis, likelihood: GlmLikelihood, start: Floats, steps: int
    ) -> Self:
        return cls(x, basis, likelihood, *maximise(likelihood, start, steps))

    @property
    def firth_objective(self) -> float:
        """Firth's objective, less the constant that the choice of basis adds to it."""
        kept = self.basis.kept[self.basis.terms.slots]
        return float(
            self.point.objective - np.log(np.abs(self.basis.centred[kept].diagonal())).sum()
        )

    def continued(self, steps: int, firth: bool) -> Self:
        likelihood = replace(self.likelihood, firth=firth)
        return self.run(self.x, self.basis, likelihood, self.point.estimate, steps)

    def rebased(self, steps: int) -> Self | None:
        """The search continued in a basis fitted to the working weights, unless that drops a term.

        One far row can make the first basis ill-conditioned for the rows that decide the fit.
        """
        trials, linear, old = self.likelihood.weights, self.point.linear, self.basis
        weights = np.fmax(
            trials / trials.max() * self.likelihood.distribution.variance(linear), 1e-200
        )
        terms = old.terms.recentred(self.x, weights)
        basis = least_squares.solve(terms, self.x, np.zeros(len(weights)), weights).basis
        if (basis.kept != old.kept).any():
            return None
        likelihood = replace(self.likelihood, z=basis.rows(self.x))
        return self.run(self.x, basis, likelihood, (weights * linear) @ likelihood.z, steps)

    def rebased_until_converged(self, steps: int) -> Self:
        search = self
        for _ in range(8):
            if search.converged or not (better := search.rebased(steps)):
                break
            search = better
        return search


def firth_maximum(x: Floats, basis: Basis, likelihood: GlmLikelihood) -> GlmSearch:
    """The higher of the maxima of Firth's objective from two starts.

    With a far row, the penalty makes a false peak at a nearly flat line. The unpenalised
    likelihood has none, so the best point on the way up it is the second start.
    """
    path = GlmSearch.run(x, basis, likelihood, likelihood.warm_start(), 0)
    starts = [path.continued(0, firth=True)]
    for _ in range(60):
        before = path.point.log_likelihood
        onward = path.continued(1, firth=False) if path.point.well_conditioned else path.rebased(1)
        if onward is None or not onward.point.log_likelihood > before + 1e-12:
            break
        path = onward
        trial = path.continued(0, firth=True)
        if trial.firth_objective > starts[-1].firth_objective:
            starts[1:] = [trial]
    peaks = [start.continued(500, firth=True).rebased_until_converged(500) for start in starts]
    return max(peaks, key=lambda peak: (peak.converged, peak.firth_objective))
