"""Errors that follow their neighbours or that groups share, and how to whiten the rows for them."""

import math
from functools import lru_cache

import numpy as np

from xlreg.models.arrays import Floats, Ints, Mask
from xlreg.models.inference import f_p_value
from xlreg.models.sandwich import cluster_sums
from xlreg.models.term_tests import Regression

# Each model of drift is an AR(1) process, filtered by a second one, plus white noise. A row holds
# both correlations, the noise's variance over that of a step, and the model's prior weight.
_DRIFTS = np.array(
    [
        *((rho, 0, 0, 8) for rho in (0.2, 0.35, 0.5, 0.6, 0.7, 0.8)),
        *((rho, 0, 0, 3) for rho in (0.87, 0.93, 0.97)),
        (1, 0, 0, 20),
        *((rho, 0, noise, 2) for rho in (0.8, 0.93, 1) for noise in (0.5, 2, 8, 40)),
        *((1, 0, noise, 1) for noise in (300, 3000)),
        *((rho, second, 0, 2) for rho in (0.8, 1) for second in (0.35, 0.65, 0.9)),
    ]
)
FEWEST_ROWS = 8


def drift_spectrum(fit: Regression, prior: float) -> Floats | None:
    """The errors' variance at each frequency of a cosine transform. None if they are independent.

    It is the mean over the models of drift, each weighted by its prior and its restricted
    likelihood. So it allows both for the bias of a fitted correlation and for its uncertainty.
    `prior` is the chance of any drift before the rows are seen.
    """
    rows, df = len(fit.y), fit.df
    if rows < FEWEST_ROWS or df < 4 or not _may_drift(fit):
        return None
    starts, counts, spectra = _bands(rows)
    waves = _transformed(np.column_stack([fit.basis, fit.residuals]))[:rows]
    waves = (waves * np.exp(-0.5j * np.pi * np.arange(rows) / rows)[:, None]).real
    waves[0] /= math.sqrt(2)
    grams = np.array([band.T @ band for band in np.split(waves, starts[1:])])
    inverses = np.vstack([np.ones(len(starts)), 1 / spectra])
    weighted = np.tensordot(inverses, grams, 1)
    of_terms = np.linalg.slogdet(weighted[:, :-1, :-1])[1]
    log_squares = np.linalg.slogdet(weighted)[1] - of_terms
    deviances = df * log_squares + of_terms - np.log(inverses) @ counts
    priors = np.append(1 - prior, prior * _DRIFTS[:, 3] / _DRIFTS[:, 3].sum())
    chances = priors * np.exp((deviances.min() - deviances) / 2)
    if not chances[0] < chances.sum() / 2:
        return None
    variances = chances * np.exp(log_squares - log_squares[chances.argmax()])
    knots, at_knots = _knots(rows)
    spectrum = np.interp(np.arange(rows + 1), knots, variances[0] + variances[1:] @ at_knots)
    return np.asarray(spectrum / np.exp(np.log(spectrum).mean()))


def _may_drift(fit: Regression) -> bool:
    """A quick look at neighbours and at long swings, which spares most tables the rest."""
    residuals, basis, rows = fit.residuals, fit.basis, len(fit.y)
    if residuals @ residuals < fit.squares:
        return False
    bias = float(np.vdot(basis[1:], basis[:-1])) / fit.df
    neighbours = float(residuals[1:] @ residuals[:-1]) / fit.squares + bias
    swings = float(np.sum(np.cumsum(residuals) ** 2))
    return neighbours > max(1.3 / math.sqrt(rows), 0.03) or swings > 0.5 * rows * fit.squares


@lru_cache(16)
def _bands(rows: int) -> tuple[Ints, Ints, Floats]:
    """Each band of frequencies' start and size, and each model's spectrum in it."""
    edges = np.unique(np.append(np.geomspace(1, rows, 40).round(), 0)).astype(np.intp)
    return edges[:-1], np.diff(edges), _spectra((edges[:-1] + edges[1:] - 1) / 2, rows)


@lru_cache(16)
def _knots(rows: int) -> tuple[Floats, Floats]:
    """The frequencies between which a spectrum is interpolated, and each model's at them."""
    knots = np.append(0, np.unique(np.geomspace(1, rows, 200).round()))
    return knots, _spectra(knots, rows)


def _spectra(frequencies: Floats | Ints, rows: int) -> Floats:
    # A random walk is held just short of 1, which gives its level a finite variance.
    first, second = np.minimum(_DRIFTS[:, :1], 1 - 0.5 / rows), _DRIFTS[:, 1:2]
    swing = 4 * np.sin(np.pi / 2 * frequencies / rows) ** 2
    filters = ((1 - first) ** 2 + first * swing) * ((1 - second) ** 2 + second * swing)
    return np.asarray(1 / filters + _DRIFTS[:, 2:3])


def _transformed(columns: Floats) -> np.ndarray:
    """The Fourier transform of each column followed by its mirror image."""
    return np.fft.rfft(np.hstack([columns.T, columns.T[:, ::-1]])).T


def without_drift(columns: Floats, spectrum: Floats) -> Floats:
    """The columns, filtered so that errors with this spectrum become independent."""
    waves = _transformed(columns) / np.sqrt(spectrum)[:, None]
    return np.fft.irfft(waves.T)[:, : len(columns)].T


def same_within(columns: Floats, groups: Ints) -> Mask:
    """Which columns have one value in all the rows of each group."""
    delegates = np.zeros(groups.max() + 1, dtype=np.intp)
    delegates[groups] = np.arange(len(groups))
    return np.asarray((columns == columns[delegates[groups]]).all(axis=0))


def shared_variance(
    fit: Regression, roots: Floats, groups: Ints, between: int
) -> tuple[float, float]:
    """The p of the groups' residuals being alike, and the variance they share over a row's own.

    `roots` are those of the rows' weights, and `between` counts the terms that are `same_within`.
    """
    sizes = np.bincount(groups, roots**2)
    df_between = len(sizes) - between
    df_within = fit.df - df_between
    if df_between < 1 or df_within < 2:
        return 1.0, 0.0
    usual_size = float(sizes.sum() - sizes @ sizes / sizes.sum()) / max(len(sizes) - 1, 1)
    if not (usual_size > 0 and fit.squares > 0):
        return 1.0, 0.0
    squares = float(np.sum(np.bincount(groups, roots * fit.residuals) ** 2 / sizes))
    f = squares / df_between / (max(fit.squares - squares, 1e-12 * squares, 1e-300) / df_within)
    # A few wild residuals can make F large, but not the products of each group's pairs.
    scores = roots * fit.residuals / math.sqrt(fit.squares)
    first, second, fourth = (np.bincount(groups, scores**power) for power in (1, 2, 4))
    is_shared = np.sum(first**2 - second) > math.sqrt(2 * max(np.sum(second**2 - fourth), 0))
    return f_p_value(f, df_between, df_within) if is_shared else 1.0, max(f - 1, 0) / usual_size


def without_shared(columns: Floats, roots: Floats, groups: Ints, ratio: float) -> Floats:
    """Weighted columns, less as much of each group's mean as makes its errors independent."""
    sizes = np.bincount(groups, roots**2)
    means = cluster_sums(columns * roots[:, None], groups) / sizes[:, None]
    shares = 1 - 1 / np.sqrt(1 + ratio * sizes)
    return np.asarray(columns - roots[:, None] * (shares[:, None] * means)[groups])
