"""Which fits are comparisons of groups, and the means that their findings and charts rest on."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from cachetools import cached

from xlreg.analysis.factors import Factor, factors_of, uses_numbers
from xlreg.analysis.means.estimates import AdjustedMeans, has_means
from xlreg.analysis.means.variances import can_separate, needs_separate, scatters_unequally
from xlreg.data.design.design import Design
from xlreg.data.design.focus import focus_of
from xlreg.fits.fit import Fit
from xlreg.models.predictors import Predictor


class ComparedFactor(NamedTuple):
    overall: AdjustedMeans
    # Within each level of the first factor that it has a product with.
    within: AdjustedMeans | None

    @property
    def shown(self) -> AdjustedMeans:
        return self.within or self.overall


def compared_factor(fit: Fit[Any], factor: Factor) -> ComparedFactor:
    """Its means, with separate variances where the groups plainly scatter unequally."""
    is_separate = needs_separate(fit)
    # A copy, or a cache of these would keep the fit itself alive.
    fit = replace(fit)
    partner = _partner(fit.design, factor)
    within = partner and AdjustedMeans(fit, factor, partner, is_separate)
    return ComparedFactor(
        AdjustedMeans(fit, factor, None, is_separate),
        within if within and not within.has_too_many_pairs else None,
    )


def _partner(design: Design, factor: Factor) -> Factor | None:
    others = {each.text: each for each in factors_of(design) if each != factor}
    for term in design.encoding.fitted.predictors:
        if factor.text in term.factors and (shared := sorted(term.factors & others.keys())):
            return others[shared[0]]
    return None


@cached(WeakKeyDictionary(), key=lambda fit: fit)
def comparisons_of(fit: Fit[Any]) -> Mapping[Predictor, ComparedFactor]:
    """By column: the category that focus= names, or each one if the terms use nothing else."""
    focus = focus_of(fit.design, fit.options)
    if (not focus.levels if focus else uses_numbers(fit.design)) or not has_means(fit):
        return {}
    if scatters_unequally(fit) and not can_separate(fit):
        return {}
    factors = (each for each in factors_of(fit.design) if focus in (None, each.column))
    return {each.column: compared_factor(fit, each) for each in factors}
