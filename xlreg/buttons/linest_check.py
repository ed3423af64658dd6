"""Check against LINEST: a sheet on which the built-in LINEST repeats the selected formula's fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from xlreg.buttons.explain import refusal_of, selected_calls
from xlreg.buttons.host import Host, HostError, free_sheet_name
from xlreg.document.cells import Cells
from xlreg.fits.capabilities import linest_forms
from xlreg.fits.descriptions import LinestForm
from xlreg.formula.cells import Cell, Grid, quoted
from xlreg.functions.options import PLATE, SHOW
from xlreg.functions.views.block import block
from xlreg.functions.views.plate import Assay
from xlreg.messages.wording import counted, listed
from xlreg.models.arrays import Floats
from xlreg.report.sheets import styles
from xlreg.report.sheets.description import Place
from xlreg.report.sheets.panel import Pages, Panel

TOLERANCE = 1e-6
TOP = 5
_ROWS = ("Coefficient", "Standard error", "R², standard error of y", "F, df", "Sums of squares")


@dataclass(frozen=True)
class LinestRepeat:
    """Least squares for LINEST, and xlreg's figures for those of its rows that must agree."""

    name: str
    terms: list[str]
    x: Floats
    y: Floats
    const: bool
    ours: Grid

    def differences(self, theirs: Grid) -> Iterator[bool]:
        """Whether each figure differs. One near zero is judged by the scale of the data."""
        y_norm = np.linalg.norm(self.y)
        lengths = [*np.linalg.norm(self.x, axis=0)[::-1], np.sqrt(len(self.y))]
        sizes = [[y_norm / length for length in lengths]] * 2
        sizes += [[1.0, y_norm], [1.0, 0.0], [len(self.y) * self.y.var()] * 2]
        for rows in zip(self.ours, theirs, sizes, strict=False):
            for one, other, size in zip(*rows, strict=False):
                if isinstance(one, float):
                    slack = TOLERANCE * abs(one) + TOLERANCE**2 * size
                    yield not (isinstance(other, float) and abs(one - other) <= slack)


def check_against_linest(host: Host) -> list[str]:
    calls = selected_calls(host)
    if refusal := refusal_of(calls):
        raise HostError(f"There is no fit to check. {refusal}")
    if calls[-1].name == "REG_COMPARE":
        raise HostError("REG_COMPARE makes many fits. Select a formula that makes one.")
    if not (known := calls[-1].known):
        raise HostError(f"There is no fit to check. {calls[-1].rows[0][0]}")
    fit = Assay(known).fit if known.options[SHOW] == PLATE else known.fit
    repeats = list(map(_repeat_of, linest_forms(fit)))
    panel = Pages(is_live=True).open(free_sheet_name(host, "LINEST check"))
    places = list(_lay_out(panel, repeats, host.program))
    remarks = host.write_sheets([panel.sheet])
    outcomes = [
        list(repeat.differences(host.read(place)))
        for repeat, place in zip(repeats, places, strict=True)
    ]
    figures = counted(sum(map(len, outcomes)), "figure")
    differing = [each.name for each, found in zip(repeats, outcomes, strict=True) if any(found)]
    if not differing:
        return [f"{host.program}'s LINEST agrees with xlreg to six digits, in {figures}.", *remarks]
    return [
        f"{host.program}'s LINEST differs from xlreg in {sum(map(sum, outcomes))} of {figures}, "
        f"for {listed(differing).lower()}. The sheet {panel.name} shows both.",
        "LINEST loses digits or drops terms where columns are nearly collinear, as high powers "
        "are. If yours are not, trust neither result until you know why.",
        *remarks,
    ]


def _repeat_of(form: LinestForm) -> LinestRepeat:
    part, x, y, weights, agreeing = form
    name = next((f"{key} {quoted(cell)}" for key, cell in part.labels.items()), "The fit")
    intercept, *slopes = part.estimates
    terms, const = [each.name for each in slopes if each.kept], intercept.error is not None
    if weights is not None or not terms:
        # LINEST takes no weights, so each row is scaled, and the intercept becomes a column.
        if const:
            x, terms = np.column_stack([np.ones(len(y)), x]), ["Intercept", *terms]
        roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
        x, y, const = x * roots[:, None], y * roots, False
        agreeing = [row for row in agreeing if row < 2]
    if not terms or not np.isfinite(x).all():
        raise HostError(f"{name} has no terms that LINEST could be given.")
    shown = [each.kept for each in reversed(part.estimates)]
    ours: Grid = []
    for at, row in enumerate(block(part, True)[: max(agreeing) + 1]):
        figures = list(compress(row, shown)) if at < 2 else row[:2]
        ours.append(figures if at in agreeing else [""] * len(figures))
    return LinestRepeat(name, terms, x, y, const, ours)


def _lay_out(panel: Panel, repeats: list[LinestRepeat], program: str) -> Iterator[Place]:
    """Yields the cells of each LINEST. Its rows lie to the right, as values."""
    panel.title(
        f"xlreg against {program}'s LINEST",
        "LINEST works on the copy to the right: the rows and terms that xlreg fitted, each row "
        "times the square root of any weight.",
        "For a fit by likelihood, y is the working response. The copy does not follow your data.",
    )
    widest = max(len(repeat.terms) for repeat in repeats) + 1
    panel.widths(1, [34, *[styles.NUMBER_WIDTH + 4] * (2 * widest + 1)])
    top = data_top = TOP
    for repeat in repeats:
        names: list[Cell] = [f"y ({repeat.name.lower()})", *repeat.terms]
        panel.headings(data_top, widest + 3, names)
        numbers = np.column_stack([repeat.y, repeat.x]).tolist()
        data = panel.values(data_top + 1, widest + 3, numbers)
        x = Place(data.sheet, data.box._replace(left=data.box.left + 1))
        text = (
            f"LINEST({panel.ref(data.column(0))},{panel.ref(x)},{str(repeat.const).upper()},TRUE)"
        )
        headings: list[Cell] = [*reversed(repeat.terms), *["Intercept"] * repeat.const]
        for source, height in (("xlreg", len(repeat.ours)), ("LINEST", len(_ROWS))):
            panel.headings(top, 1, [f"{repeat.name}: {source}", *headings])
            panel.lines(top + 1, list(_ROWS[:height]), styles.NOTE)
            if source == "xlreg":
                panel.values(top + 1, 2, repeat.ours)
            else:
                blank: Grid = [[None] * (len(repeat.terms) + 1)] * height
                place = panel.put(top + 1, 2, Cells(blank, text))
                panel.fade_gaps(place)
                yield place
            top += height + 2
        data_top += len(numbers) + 2
