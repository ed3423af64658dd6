"""REG_SUMMARY and REG_WORKING: sections with a heading row each, and an empty row between them."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached

from xlreg.analysis.carry_over import share_sections
from xlreg.analysis.survival import median_sections
from xlreg.data.cells.grids import rectangle, without_collection
from xlreg.fits.capabilities import ByHand
from xlreg.fits.descriptions import Section, figures
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import by_group
from xlreg.formula.cells import VALUE, Grid
from xlreg.functions.known import Known
from xlreg.messages.notes import Refusal, Voice
from xlreg.messages.wording import shortened


def summary(known: Known) -> Grid:
    return stacked(summary_sections(known.fit))


@cached(WeakKeyDictionary(), key=lambda fit: fit)
def summary_sections(fit: Fit[Any]) -> list[Section]:
    """What has a fixed size comes first, so that INDEX finds a figure whatever the terms."""
    used = figures({"Rows used": len(fit.design.y), "Rows skipped": fit.design.rows_skipped})
    own, sections = fit.describe()
    sections = [*sections, *share_sections(fit), *median_sections(fit)]
    return [Section([shortened(fit.title)], [*used, *own]), *sections]


def working(known: Known) -> Grid:
    fit = known.fit
    with without_collection():
        return stacked(by_group(fit, working_sections))


def working_sections(fit: Fit[Any]) -> Sequence[Section]:
    by_hand = fit.capability(ByHand)
    if sections := by_hand and by_hand.working():
        return sections
    raise Refusal(
        VALUE,
        "REG_WORKING needs a straight line in one column of numbers by least squares, or "
        "model=tree.",
    )


def stacked(sections: Sequence[Section]) -> Grid:
    voice = Voice()
    return rectangle([row for section in sections for row in ([], *section.grid(voice))][1:])
