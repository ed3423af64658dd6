"""In a comparison of groups, a pooled variance may neither make a link nor hide one."""

from dataclasses import replace

import numpy as np

from xlreg.analysis.factors import factors_of
from xlreg.analysis.means.compared import ComparedFactor
from xlreg.analysis.means.variances import can_separate
from xlreg.analysis.verdicts.reference import ReferenceFit
from xlreg.models.term_tests import SANDWICH_DF
from xlreg.models.unequal_variances import LEAST_SHARE

FEW_ROWS = 6
# Where nothing shows unequal scatter, separate variances overrule a test only if so much weaker.
LENIENCY = 4


def without_false_drift(
    reference: ReferenceFit, compared: ComparedFactor, is_in_time: bool
) -> ReferenceFit:
    """Unequal scatter can pass for drift, so drift must still show once that is evened out."""
    if not (compared.overall.is_separate and reference.is_dependent) or reference.shared:
        return reference
    plain, factors = reference.independent, factors_of(compared.overall.fit.design)
    levels = np.column_stack([each.column.values(plain.x) for each in factors])
    cells = np.unique(levels, axis=0, return_inverse=True)[1].ravel()
    squares = plain.regression.residuals**2
    shares = np.bincount(cells, squares) / np.bincount(cells) / squares.mean()
    weights = plain.response.weights / np.maximum(shares, LEAST_SHARE)[cells]
    even = replace(plain, response=plain.response._replace(weights=weights))
    even = even if reference.order_terms is None else even.with_order(has_trend=True)
    even = even if reference.spectrum is None else even.with_drift(is_in_time)
    return reference if even.is_dependent else plain


def unpooled_p(reference: ReferenceFit, compared: ComparedFactor, usual_p: float) -> float | None:
    """The p that should stand for the usual one, or None if that is safe."""
    shown, has_sandwich = compared.shown, reference.regression.df >= SANDWICH_DF
    if shown.is_separate:
        pairs_p = _clearest_p(compared)
        # The sandwich's test of all the levels can see many small gaps that no pair shows.
        return None if pairs_p is None else min(pairs_p, 5 * usual_p if has_sandwich else 1.0)
    if has_sandwich or not can_separate(shown.fit) or len({each.rows for each in shown.means}) == 1:
        return None
    # So few rows cannot show unequal scatter, which misleads where the sizes differ too.
    separate = replace(shown, is_separate=True)
    lenient_p = (_clearest_p(ComparedFactor(separate, None)) or 0.0) / LENIENCY
    return lenient_p if all(separate.p_values >= 0) and lenient_p > usual_p else None


def _clearest_p(compared: ComparedFactor) -> float | None:
    """That of the clearest pair, allowing for the others. None if none has a test."""
    families = [*filter(None, compared)]
    chances = [
        p * len(families) * (len(each.within.cells) if each.within else 1)
        for each in families
        for p in each.p_values.tolist()
        if p >= 0
    ]
    # Satterthwaite's df are too kind to a variance from a few rows.
    has_few = any(1 < each.rows < FEW_ROWS for each in compared.shown.means)
    return min(min(chances) * (2 if has_few else 1), 1.0) if chances else None
