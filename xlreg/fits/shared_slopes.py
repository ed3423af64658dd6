"""Whether groups share their slopes: the F test of parallel lines against a line for each."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlreg.fits.capabilities import LeastSquares
from xlreg.fits.f_test import FTest
from xlreg.fits.fit import Fit
from xlreg.models.arrays import Floats
from xlreg.models.inference import f_p_value
from xlreg.models.linear import LinearFit, fit_linear
from xlreg.models.solvers.centring import CentredTerms
from xlreg.models.unequal_variances import LEAST_SHARE, UNEQUAL_CHANCE, bartlett_p

# The pooled test stands unless unequal scatter inflates its F by this factor.
MOST_INFLATION = 1.25


def shared_slopes(fits: Sequence[Fit[Any]]) -> FTest | None:
    """None unless there are two groups, each fitted by plain least squares on the same terms."""
    cores = [fit.core for fit in fits]
    squares = (each.capability(LeastSquares) for each in cores)
    models = [each.classic_line for each in squares if each and each.classic_line]
    if not 2 <= len(models) == len(cores):
        return None
    const, blocks, degrees = models[0].const, [], cores[0].design.encoding.degrees
    # Centred, since the plain powers of a date would lose the digits that tell them apart.
    terms = CentredTerms.of(np.vstack([each.design.x for each in cores]), const, None, degrees)
    for core in cores:
        design = core.design
        block = np.column_stack((terms.matrix(design.x)[const:].T, design.y))
        # Taking out each group's means gives it an intercept of its own, with no column for it.
        block = block - block[0] if const else block
        blocks.append(block - const * np.average(block, axis=0, weights=design.weights))
    pooled, weights = np.vstack(blocks), np.concatenate([each.design.row_weights for each in cores])
    parallel = fit_linear(pooled[:, :-1], pooled[:, -1], const=False, weights=weights)
    apart, residual_df = sum(each.ss_residual for each in models), sum(each.df for each in models)
    df = parallel.df - const * len(cores) - residual_df
    gain = math.nan if all(each.is_exact for each in models) else parallel.ss_residual - apart
    pooled_test = FTest.of(gain, df, apart, residual_df)
    if not pooled_test.p >= 0:
        return pooled_test
    roots = [np.sqrt(each.design.row_weights)[:, None] for each in cores]
    weighted = [block * root for block, root in zip(blocks, roots, strict=True)]
    return _with_separate_variances(weighted, models, df) or pooled_test


def _with_separate_variances(
    blocks: Sequence[Floats], models: Sequence[LinearFit], df: int
) -> FTest | None:
    """Johansen's form of Welch's test, or None where the pooled test is not too eager.

    Each block has a group's weighted and centred terms, and last its y.
    """
    own_df = np.array([each.df for each in models], dtype=float)
    variances = np.array([each.sigma * each.sigma for each in models])
    if own_df.min() < 1 or not bartlett_p(variances, own_df) < UNEQUAL_CHANCE:
        return None
    variances = np.maximum(variances / np.average(variances, weights=own_df), LEAST_SHARE)
    # Box's ratio: where the slopes are the same, the pooled F is about this on average.
    if variances @ np.einsum("gii->g", _unshared(blocks)) / df < MOST_INFLATION:
        return None
    scale = sum(each.ss_residual for each in models) / own_df.sum()
    even = [block / math.sqrt(own * scale) for block, own in zip(blocks, variances, strict=True)]
    rows, unshared = np.vstack(even), _unshared(even)
    parallel = fit_linear(rows[:, :-1], rows[:, -1], const=False).ss_residual
    apart = np.array([each.ss_residual for each in models]) @ (1 / (variances * scale))
    traces, of_squares = np.einsum("gii->g", unshared), np.einsum("gij,gji->g", unshared, unshared)
    correction = float((of_squares + traces**2) @ (1 / own_df)) / 2
    f = max(parallel - apart, 0.0) / (df + 2 * correction - 6 * correction / (df + 2))
    residual_df = df * (df + 2) / (3 * correction)
    return FTest(f, df, residual_df, f_p_value(f, df, residual_df), is_pooled=False)


def _unshared(blocks: Sequence[Floats]) -> Floats:
    """For each group, the share of its own slopes' information that a common slope leaves."""
    sizes = np.abs(np.vstack(blocks)[:, :-1]).max(axis=0)
    terms = [block[:, :-1] / np.where(sizes > 0, sizes, 1) for block in blocks]
    grams = np.array([each.T @ each for each in terms])
    whole = np.linalg.pinv(grams.sum(axis=0), hermitian=True)
    return np.asarray((np.linalg.pinv(grams, hermitian=True) - whole) @ grams)
