"""What a joint fit found: whether the groups can share its parameters, and then any potencies."""

from collections.abc import Iterator

from xlreg.analysis.group_findings import p_in_brackets, quoted_by_group
from xlreg.fits.capabilities import SharingResult, quoted_by
from xlreg.fits.grouped import Grouped
from xlreg.messages.notes import Note
from xlreg.messages.rounding import about, with_bounds
from xlreg.messages.wording import listed, plain_name
from xlreg.options import LEVEL

MOST_POTENCIES = 3


def sharing_sentences(fit: Grouped, sharing: SharingResult, room: int) -> Iterator[str | Note]:
    p, column = sharing.test.p, plain_name(fit.column.name)
    test = p_in_brackets(p) if p >= 0 else ""
    what = "the EC50" if sharing.is_of_ec50 else listed(sharing.shared, 20)
    if p < 1 - fit.options[LEVEL]:
        verb = "differs" if len(sharing.shared) == 1 else "differ, taken together,"
        text = f"From one {column} to another, {what} {verb} by more than chance{test}."
        if sharing.is_parallel:
            text = f"The curves are not parallel{test}, so no one potency holds at every dose."
        yield Note("caution", text)
        advice = "This fit forces the sharing, so do not quote its figures. Share fewer parameters."
        yield Note("caution", advice)
        return
    if not p >= 0:
        claim = "the curves are parallel" if sharing.is_parallel else f"the groups share {what}"
        yield Note("caution", f"These data cannot test whether {claim}, so the fit assumes it.")
    elif sharing.is_parallel:
        yield f"The curves show no clear departure from being parallel{test}."
    else:
        yield f"The data show no clear difference in {what} from one {column} to another{test}."
    if fit.potencies:
        yield _on_potencies(fit)
    if sharing.is_of_ec50:
        yield f"The EC50 that they share is {''.join(with_bounds(*quoted_by(fit.first)['EC50']))}."
    elif not fit.potencies and len(fit.groups) < room and _first_figures_differ(fit):
        yield from quoted_by_group(fit, room - 1)


def _first_figures_differ(fit: Grouped) -> bool:
    return len({next(iter(quoted_by(each).values())).value for each in fit.groups.values()}) > 1


def _on_potencies(fit: Grouped) -> str:
    potencies, start = fit.potencies, f"Relative to {plain_name(fit.standard)}, the"
    if len(potencies) <= MOST_POTENCIES:
        each = (
            f"of {plain_name(name)} is {''.join(with_bounds(*own))}"
            for name, own in potencies.items()
        )
        return f"{start} potency {listed(list(each))}."
    ends = (end(potencies, key=lambda name: potencies[name].value) for end in (min, max))
    low, high = (f"{about(potencies[name].value, 3)} for {plain_name(name)}" for name in ends)
    return f"{start} potencies run from {low} to {high}."
