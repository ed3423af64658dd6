"""The tables that a report adds where x has categories: REG_ANOVA, and REG_MEANS for each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xlreg.analysis.factors import Factor, factors_of
from xlreg.analysis.means.compared import compared_factor, comparisons_of
from xlreg.analysis.means.estimates import AdjustedMeans, has_means
from xlreg.data import limits
from xlreg.data.cells.quantities import folded
from xlreg.document.cells import Cells
from xlreg.document.fitted_data import FittedData
from xlreg.fits.descriptions import Section
from xlreg.functions.views.anova import anova_sections
from xlreg.functions.views.means import means_sections
from xlreg.functions.views.summary import stacked

MOST_FACTORS = 3
# Beside numbers, categories get these tables only in a fit as small as a designed study's.
FEW_SOURCES, FEW_LEVELS = 6, 6


class GroupTable(NamedTuple):
    sections: Sequence[Section]
    # The same as cells, with their formula.
    cells: Cells


def group_tables(data: FittedData) -> Iterator[GroupTable]:
    fit = data.fit
    if not has_means(fit):
        return
    compared, sources = [*comparisons_of(fit).values()], len(fit.core.design.encoding.wholes)
    if not compared and sources <= FEW_SOURCES:
        factors = (each for each in factors_of(fit.design) if each.is_column)
        compared = [compared_factor(fit, each) for each in factors if len(each.cells) <= FEW_LEVELS]
    if compared and sources <= limits.SOURCES:
        sections = anova_sections(fit, data.options)
        yield GroupTable(sections, Cells(stacked(sections), data.formula("REG_ANOVA")))
    for each in compared[:MOST_FACTORS]:
        for own in filter(None, each):
            if not own.has_too_many_pairs:
                yield means_table(data, own)


def means_table(data: FittedData, own: AdjustedMeans) -> GroupTable:
    options = {"focus": _named(data, own.factor), "variances": "auto"}
    options["within"] = _named(data, own.within) if own.within else ""
    sections = means_sections(own)
    return GroupTable(
        sections, Cells(stacked(sections), data.having(**options).formula("REG_MEANS"))
    )


def _named(data: FittedData, factor: Factor) -> str:
    """Its column's heading, or its position where an option could not name it so."""
    name, headings = factor.column.name, map(folded, data.fit.design.table.x_names)
    is_plain = ";" not in name and list(headings).count(folded(name)) == 1
    return name if is_plain else str(factor.column.place + 1)
