"""Tests of what a fit leaves in its residuals: a pattern, growing scatter, or drift.

Near its estimates any smooth fit is a weighted linear problem, so one set of tests serves all.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.distributions import normal_quantile
from xlreg.models.inference import chi_squared_p_value, critical_value, f_p_value, p_value

# A direction with less than this share of a column's length is rounding.
_NEGLIGIBLE = 1e-7


class AddedTermsTest(NamedTuple):
    """What further columns would explain."""

    p: float = 1.0
    # Of the squared residuals, beyond what as many columns of noise would take.
    share: float = 0.0
    # The typical change in a fitted value.
    size: float = 0.0


class OneSidedTest(NamedTuple):
    """A one-sided test, and the size of what it found."""

    p: float
    size: float


@dataclass(frozen=True)
class WeightedResiduals:
    """Residuals and the fit's gradient, each row times `roots`, the root of its weight."""

    residuals: Floats
    gradient: Floats
    roots: Floats
    # Whether the variance of such a residual is known to be at least 1, as that of a count is.
    has_known_variance: bool = False

    @cached_property
    def _decomposed(self) -> tuple[Floats, Floats]:
        return _span(self.gradient, _lengths(self.gradient))

    @property
    def basis(self) -> Floats:
        return self._decomposed[0]

    @property
    def df(self) -> int:
        return len(self.residuals) - int(self.basis.shape[1])

    @cached_property
    def projected(self) -> Floats:
        """The residuals of a refit on these rows, weights and columns."""
        return np.asarray(self.residuals - self.basis @ (self.residuals @ self.basis))

    @cached_property
    def standardised(self) -> Floats:
        free = 1 - np.vecdot(self.basis, self.basis)
        return np.where(free > 1e-9, self.projected / np.sqrt(np.maximum(free, 1e-9)), 0.0)

    def rows(self, chosen: Mask | Ints) -> Self:
        return replace(
            self,
            residuals=self.residuals[chosen],
            gradient=self.gradient[chosen],
            roots=self.roots[chosen],
        )

    def with_columns(self, columns: Floats) -> Self:
        return replace(self, gradient=np.hstack([self.gradient, columns * self.roots[:, None]]))

    def reweighted(self, scatter: Floats) -> Self:
        """The residuals under weights of 1 over the square of each row's sd, `scatter`."""
        return replace(
            self,
            residuals=self.residuals / scatter,
            gradient=self.gradient / scatter[:, None],
            roots=self.roots / scatter,
        )

    def test_terms(self, columns: Floats, autocorrelation: float = 0.0) -> AddedTermsTest:
        """The F test of further columns, under AR(1) errors with this autocorrelation."""
        added, own = columns * self.roots[:, None], self
        if autocorrelation:
            added, own = _prewhitened(added, autocorrelation), self.prewhitened(autocorrelation)
        beyond, _ = _span(added - own.basis @ (own.basis.T @ added), _lengths(added))
        count, df = beyond.shape[1], own.df - beyond.shape[1]
        total, explained = (
            float(own.projected @ own.projected),
            float(np.sum((own.projected @ beyond) ** 2)),
        )
        if not count or df < 2 or not total:
            return AddedTermsTest()
        variance = max(total - explained, 1e-30 * total) / df
        p = f_p_value(explained / count / variance, count, df)
        if self.has_known_variance:
            p = max(p, chi_squared_p_value(explained, count))
        real = max(explained - count * variance, 0.0)
        return AddedTermsTest(p, real / total, math.sqrt(real / float(self.roots @ self.roots)))

    def forecast_error(self, start: int) -> float:
        """The root of the sum of squared errors from this row on, of a refit on the rows before."""
        known = np.linalg.lstsq(self.basis[:start], self.residuals[:start])[0]
        return float(np.linalg.norm(self.residuals[start:] - self.basis[start:] @ known))

    def prewhitened(self, autocorrelation: float) -> Self:
        """The residuals with this AR(1) autocorrelation removed (Prais and Winsten)."""
        return replace(
            self,
            residuals=_prewhitened(self.residuals, autocorrelation),
            gradient=_prewhitened(self.gradient, autocorrelation),
        )

    def test_autocorrelation(self) -> OneSidedTest:
        """The correlation of neighbours, less what fitting alone gives (Durbin and Watson)."""
        left, basis, df = self.projected, self.basis, self.df
        if df < 6 or not left.any():
            return OneSidedTest(1.0, 0.0)
        padded = np.pad(basis, ((1, 1), (0, 0)))
        neighbours = (padded[:-2] + padded[2:]) / 2
        inner = basis.T @ neighbours
        mean = -float(np.trace(inner)) / df
        squares = (len(left) - 1) / 2 - 2 * np.sum(neighbours**2) + np.sum(inner**2)
        deviation = math.sqrt(2 * max(squares - df * mean**2, 1e-9) / (df * (df + 2)))
        excess = float(left[1:] @ left[:-1] / (left @ left)) - mean
        return OneSidedTest(p_value(max(excess, 0) / deviation, math.inf) / 2, min(excess, 0.98))

    def test_variance(self, along: Floats) -> float:
        """The one-sided p of the scatter growing along these values.

        It goes by Fligner and Killeen's scores of ranks, so that no outlier can pass for growth.
        """
        scores, places = self._size_scores, shares_below(along)
        if self.df < 6 or not (np.ptp(scores) and np.ptp(places)):
            return 1.0
        z = float(np.corrcoef(scores, places)[0, 1]) * math.sqrt(len(scores) - 1)
        return p_value(max(z, 0), math.inf) / 2

    def scatter_ratio(self, along: Floats) -> float:
        """The residuals' mean size in the top third of these values, over that in the bottom."""
        sizes, places = np.abs(self.standardised), shares_below(along)
        bottom, top = np.quantile(places, [1 / 3, 2 / 3])
        return float(sizes[places >= top].mean() / max(sizes[places <= bottom].mean(), 1e-300))

    @cached_property
    def _size_scores(self) -> Floats:
        return np.asarray(normal_quantile((1 + shares_below(np.abs(self.standardised))) / 2))

    def likelihood_ratio(self, scatter: Floats) -> float:
        """Twice the log of the restricted likelihood of this scatter, over that of an even one."""
        other = self.reweighted(scatter)
        if other.df != self.df or self.df < 2:
            return -math.inf
        return self._deviance - other._deviance - 2 * float(np.log(scatter).sum())

    @cached_property
    def _deviance(self) -> float:
        volume = np.log(self._decomposed[1]).sum() + np.log(_lengths(self.gradient)).sum()
        return float(self.df * np.log(self.projected @ self.projected) + 2 * volume)

    def outliers(self, tails: float) -> Mask:
        """The rows whose studentized residual has a chance under `tails`."""
        squares = self.standardised**2
        others = np.maximum(self.projected @ self.projected - squares, 0) / max(self.df - 1, 1)
        variance = np.maximum(others, 1) if self.has_known_variance else others
        return np.asarray(squares > critical_value(tails, max(self.df - 1, 1)) ** 2 * variance)


def shares_below(values: Floats) -> Floats:
    """Each value's rank as a share between 0 and 1. Equal values get the same."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[places] / len(values))


def powers(values: Floats, degree: int) -> Floats:
    """Columns that span the polynomials up to this degree, without the constant."""
    scaled = 2 * (values - values.min()) / np.ptp(values) - 1
    return np.asarray(np.polynomial.legendre.legvander(scaled, degree)[:, 1:], dtype=float)


def indicators(values: Floats | Ints) -> Floats:
    return np.asarray(values[:, None] == np.unique(values), dtype=float)


def _lengths(columns: Floats) -> Floats:
    lengths = np.linalg.norm(columns, axis=0)
    return np.where(lengths > 0, lengths, 1.0)


def _span(columns: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of the columns, each over its length, and their singular values."""
    vectors, sizes, _ = np.linalg.svd(columns / lengths, full_matrices=False)
    return vectors[:, sizes > _NEGLIGIBLE], sizes[sizes > _NEGLIGIBLE]


def _prewhitened(rows: Floats, autocorrelation: float) -> Floats:
    return np.concatenate(
        [rows[:1] * math.sqrt(1 - autocorrelation**2), rows[1:] - autocorrelation * rows[:-1]]
    )
