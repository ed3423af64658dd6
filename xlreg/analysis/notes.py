"""All that there is to say of a fit besides its findings: what was read, and what to distrust."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from xlreg.analysis.checks import check
from xlreg.analysis.empty_cells import empty_cell_notes
from xlreg.analysis.faults import FAULTS
from xlreg.data.design.design import Design
from xlreg.data.design.notes import notes_on_columns, notes_on_rows
from xlreg.data.design.y_columns import pooling_notes
from xlreg.fits.capabilities import linearised
from xlreg.fits.clusters import cluster_notes
from xlreg.fits.fit import Fit
from xlreg.fits.grouped import Grouped, absent_baselines, one_group, survival_of
from xlreg.fits.known_errors import has_known_errors
from xlreg.fits.weighting import least_weighted_y, without_rule
from xlreg.messages.notes import Note
from xlreg.messages.rounding import about
from xlreg.messages.wording import counted, listed
from xlreg.options import WEIGHTING

# Among many sound groups some seem to have a fault, so one is named only if so large a share do.
COMMON_FAULT = 0.2


@cached(WeakKeyDictionary(), key=lambda fit: fit)
def notes_of(fit: Fit[Any]) -> list[Note]:
    with np.errstate(all="ignore"):
        rows = [*notes_on_rows(fit.design, fit.options), *_on_replicates(fit.design)]
        return [*rows, *_on_weights(one_group(fit)), *notes_on_columns(fit.design), *_cautions(fit)]


def _on_replicates(design: Design) -> Iterator[Note]:
    headings = design.table.y_headings
    if twice := [name for name in dict.fromkeys(headings) if headings.count(name) > 1]:
        text = f"Columns of y with the same heading are replicates in one group: {listed(twice)}."
        yield Note("replicates", text)
    if (count := design.table.replicates) > 1:
        text = f"y holds {count} replicates of each x, and each reading counts as a row."
        if skipped := design.rows_skipped:
            text += f" In all, {counted(skipped, 'reading')} had to be left out."
        yield Note("replicates", text)
    yield from pooling_notes(design.table)


def _on_weights(fit: Fit[Any]) -> Iterator[Note]:
    if (rule := fit.options[WEIGHTING]) != "none":
        which = ", with y as fitted" if "y" in rule else ""
        yield Note("weighting", f"Known and new rows are weighted by {rule}{which}.")
        if which and (least := least_weighted_y(fit.design)) > 0:
            yield Note(
                "blank",
                f"{fit.design.y_name} is about 0 where x is 0, as after a blank is subtracted, and "
                f"the rule has no weight for 0. Readings below {about(least, 3)}, the lowest that "
                "stands clear of the blank, get the same weight as that one.",
            )
    is_weighted = without_rule(fit.design).weights is not None and not survival_of(fit)
    if has_known_errors(fit.design):
        yield Note(
            "weighted",
            "The noise of a new point depends on its own error bar. Prediction intervals and the "
            "bounds of REG_INVERSE are #N/A without new_weights, each one over the squared error.",
        )
    elif is_weighted and (near := linearised(fit)) and not near.has_known_variance:
        yield Note(
            "weighted",
            "The fit is weighted, so the noise of a new point depends on its own weight. "
            "Prediction intervals and the bounds of REG_INVERSE are #N/A without new_weights.",
        )


def _cautions(fit: Fit[Any]) -> Iterator[Note]:
    """Any faults in the fit's form, and its own warnings."""
    for note in check(fit).beside(fit.warnings(), fit):
        yield from empty_cell_notes(fit.design) if note.kind == "dropped" else ()
        yield note
    if isinstance(fit, Grouped):
        yield from _of_groups(fit)
    else:
        yield from cluster_notes(fit.design)


def _of_groups(fit: Grouped) -> Iterator[Note]:
    """Each group's cautions once, with the groups that they are for unless that is all of them."""
    found: dict[str, list[tuple[str, Note]]] = defaultdict(list)
    for name, own in fit.groups.items():
        notes = [*(Note("no baseline", text) for text in absent_baselines(own)), *_cautions(own)]
        for note in (each for each in notes if each.kind != "outliers"):
            found[repr(note.words)].append((name, note))
    for alike in found.values():
        names, note = [name for name, _ in alike], alike[0][1]
        if note.kind in FAULTS and len(names) < COMMON_FAULT * len(fit.groups):
            continue
        start = f"For {fit.column.name} = {listed(names, 5)}: "
        words = note.words if len(names) == len(fit.model) else (start, *note.words)
        yield Note(note.kind, *words, remedy=note.remedy)
