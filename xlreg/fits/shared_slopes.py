"""Whether groups share their slopes: the F test of parallel lines against a line for each."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from xlreg.fits.capabilities import LeastSquares
from xlreg.fits.f_test import FTest
from xlreg.fits.fit import Fit
from xlreg.models.linear import fit_linear


def shared_slopes(fits: Sequence[Fit[Any]]) -> FTest | None:
    """None unless there are two groups, each fitted by plain least squares on the same terms."""
    cores = [fit.core for fit in fits]
    squares = (each.capability(LeastSquares) for each in cores)
    models = [each.classic_line for each in squares if each and each.classic_line]
    if not 2 <= len(models) == len(cores):
        return None
    const, blocks = models[0].const, []
    for core in cores:
        design = core.design
        block = np.column_stack(
            [*(term.values(design.x) for term in design.encoding.terms), design.y]
        )
        # Taking out each group's means gives it an intercept of its own, with no column for it.
        block = block - block[0] if const else block
        blocks.append(block - const * np.average(block, axis=0, weights=design.weights))
    pooled, weights = np.vstack(blocks), np.concatenate([each.design.row_weights for each in cores])
    parallel = fit_linear(pooled[:, :-1], pooled[:, -1], const=False, weights=weights)
    apart, residual_df = sum(each.ss_residual for each in models), sum(each.df for each in models)
    df = parallel.df - const * len(cores) - residual_df
    gain = math.nan if all(each.is_exact for each in models) else parallel.ss_residual - apart
    return FTest.of(gain, df, apart, residual_df)
