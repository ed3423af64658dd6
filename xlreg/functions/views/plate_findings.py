"""What a plate shows, what to distrust in it, and what was decided."""

import math
from collections.abc import Iterator, Sequence

from xlreg.analysis.faults import OF_FORM
from xlreg.analysis.findings import findings
from xlreg.analysis.notes import notes_of
from xlreg.data.plates import Well
from xlreg.fits.refusing import refusing
from xlreg.functions.options import PLATE_OPTIONS
from xlreg.functions.views.calibration import calibration_sections
from xlreg.functions.views.plate import Assay
from xlreg.messages.notes import Note
from xlreg.messages.rounding import brief
from xlreg.messages.wording import counted, listed, numbered, plain_name

# The limits that are usual for immunoassays, in percent.
LEAST_RECOVERY, MOST_RECOVERY, MOST_CV = 80, 120, 20
_MOST_NAMES = 8
# The kinds of the fit's own findings that warn of its curve.
_OF_CURVE = "caution", *OF_FORM


def plate_opening(assay: Assay) -> str:
    plate = assay.plate
    wells = counted(len(plate.standards), "well")
    return (
        f"{assay.fit.title}, on {wells} of standards, for {counted(len(plate.samples), 'sample')}."
    )


@refusing()
def plate_findings(assay: Assay) -> list[Note]:
    """Those of the kind "finding" describe the plate, and the others warn of something."""
    on_curve = filter(_applies, (each for each in findings(assay.fit) if each.kind in _OF_CURVE))
    return [*_on_samples(assay), *_on_standards(assay), *_on_scatter(assay), *on_curve]


@refusing()
def plate_notes(assay: Assay) -> list[Note]:
    """How the amounts were made, and those of the fit's notes that a plate can act on."""
    notes = [
        Note(
            "method",
            "A sample's amount is the mean of its wells' read-backs, each times its dilution. "
            "A blank is a standard of amount 0, and is not subtracted.",
        )
    ]
    if unused := assay.plate.unused:
        notes.append(Note("unused", f"The layout leaves out the readings of {_wells(unused)}."))
    # Wells in the order of a plate follow their amounts, so a drift in that order says nothing.
    skipped = "header", "drift", "scatter", *_OF_CURVE
    return notes + [
        each for each in notes_of(assay.fit) if each.kind not in skipped and _applies(each)
    ]


def _applies(note: Note) -> bool:
    return not note.remedy or note.remedy[0] in PLATE_OPTIONS


def plate_sentences(assay: Assay) -> list[str]:
    notes = [*plate_findings(assay), *plate_notes(assay)]
    return [plate_opening(assay), *(assay.voice.say(each.words) for each in notes)]


def _on_samples(assay: Assay) -> Iterator[Note]:
    samples = assay.by_name
    if not samples:
        yield Note("no samples", "The layout has no samples.")
        return
    amounts = sorted(each.amount for each in samples if not math.isnan(each.amount))
    text = "No sample has a well inside the standards."
    if len(amounts) == 1:
        text = f"The one sample that is inside the standards has an amount of {brief(amounts[0])}."
    elif amounts:
        which = "all" if len(amounts) == len(samples) else f"{len(amounts)} of the"
        text = (
            f"The amounts of {which} {len(samples)} samples run from {brief(amounts[0])} to "
            f"{brief(amounts[-1])}."
        )
    yield Note("finding", text)
    lowest = min(amount for _, amount in assay.plate.standards if amount)
    warnings = {
        "Too strong for the standards, so dilute and measure again: {}.": [
            each for each in samples if each.above == len(each.wells)
        ],
        "Too weak for the standards: {}.": [
            each for each in samples if each.below == len(each.wells)
        ],
        "Only the wells inside the standards count towards the amount of {}.": [
            each
            for each in samples
            if 0 < each.above + each.below + each.ambiguous < len(each.wells)
        ],
        f"Read between the blank and the standard of {brief(lowest)}, so only rough: {{}}.": [
            each for each in samples if each.least < lowest
        ],
        f"The wells disagree, with a CV over {MOST_CV}%, in {{}}.": [
            each for each in samples if each.cv > MOST_CV
        ],
    }
    for sentence, own in warnings.items():
        if own:
            names = listed([plain_name(each.name) for each in own], _MOST_NAMES)
            yield Note("samples", sentence.format(names))


def _on_standards(assay: Assay) -> Iterator[Note]:
    table = calibration_sections(assay.fit)[-1]
    at = table.heading.index("Recovery %")
    pairs = (
        [each if isinstance(each, float) else math.nan for each in (row[0], row[at])]
        for row in table.rows
    )
    found = {amount: recovery for amount, recovery in pairs if amount}
    poor = [
        f"{brief(amount)} ({'no read-back' if math.isnan(each) else f'{each:.0f}%'})"
        for amount, each in found.items()
        if math.isnan(each) or not LEAST_RECOVERY <= round(each) <= MOST_RECOVERY
    ]
    if poor:
        yield Note(
            "recoveries",
            f"The recovery is outside {LEAST_RECOVERY} to {MOST_RECOVERY}% for the "
            f"{numbered(poor, 'standard')}, so trust amounts read near there less.",
        )
    else:
        span = f"{min(found.values()):.0f} to {max(found.values()):.0f}%"
        yield Note("finding", f"The standards read back at {span} of their amounts.")


def _on_scatter(assay: Assay) -> Iterator[Note]:
    if assay.reader.growth:
        seen = "Replicates scatter more at higher readings, and the bounds allow for that."
        if not assay.reader.can_judge_scatter:
            seen = (
                "There are too few replicates to show whether higher readings scatter more, so "
                "the bounds allow that they may."
            )
        yield Note(
            "scatter",
            f"{seen} For a closer fit at low readings, try weighting=1/y^2.",
            remedy=("weighting", "1/y^2"),
        )


def _wells(wells: Sequence[Well]) -> str:
    return numbered([well.name for well in wells], "well")
