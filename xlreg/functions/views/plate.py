"""REG_PLATE: each sample's amount, from a plate's readings and its layout."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from xlreg.analysis.samples import SampleAmount, SampleReader
from xlreg.data.cells.columns import told_habits
from xlreg.data.cells.grids import number_cell
from xlreg.data.cells.quantities import folded
from xlreg.data.plates import Plate, read_plate
from xlreg.fits.refusing import refusing
from xlreg.formula.cells import NA, Cell, Grid
from xlreg.functions.known import Known
from xlreg.functions.options import SHOW
from xlreg.messages.notes import Refusal, Voice, Where
from xlreg.messages.wording import bound_headings, counted, numbered, shortened
from xlreg.options import LEVEL


class WellVoice(Voice):
    """Names the wells, for the rows of the fit to a plate's standards."""

    def __init__(self, plate: Plate) -> None:
        super().__init__()
        self.wells = [well.name for well, _ in plate.standards]

    def place(self, where: Where) -> str:
        # The first row is the header.
        names = [self.wells[row - 1] for row in where.rows]
        return numbered(names, "well") if names else "the standards"


class Assay:
    """A plate, the fit to its standards, and its samples' amounts."""

    def __init__(self, known: Known) -> None:
        """`known` has the readings as y, the layout as x and the dilutions as weights."""
        self.plate = read_plate(known.y, known.x, known.weights, told_habits(known.options))
        self.voice = WellVoice(self.plate)
        y = [("Reading",), *((well.reading,) for well, _ in self.plate.standards)]
        x = [("Amount",), *((amount,) for _, amount in self.plate.standards)]
        options = known.options.having(header=True, totals="keep", show=SHOW.default)
        self.standards = Known(y, x, None, options)
        with self._naming_wells():
            self.fit = self.standards.fit
            self.reader = SampleReader(self.plate, self.fit)
            self.samples = list(self.reader.amounts())

    @contextmanager
    def _naming_wells(self) -> Iterator[None]:
        try:
            with refusing():
                yield
        except Refusal as refusal:
            reason = f"The standards give no curve. {self.voice.say(refusal.words)}"
            raise Refusal(refusal.error, reason, remedy=refusal.remedy) from None

    @cached_property
    def by_name(self) -> list[SampleAmount]:
        """The samples in the order in which a reader looks for them, with S2 before S10."""
        return sorted(self.samples, key=lambda each: re.sub(r"\d+", _padded, folded(each.name)))

    def table(self, samples: Sequence[SampleAmount]) -> Grid:
        bounds = bound_headings(self.fit.options[LEVEL])
        headings: list[Cell] = ["Sample", "Wells", "Mean reading", "Amount", *bounds, "CV %"]
        return [[*headings, "Remark"], *map(_row, samples)]


def plate(known: Known) -> Grid:
    assay = Assay(known)
    return assay.table(assay.samples)


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)


def _row(sample: SampleAmount) -> list[Cell]:
    readings = [well.reading for well in sample.wells]
    figures = len(readings), np.mean(readings), sample.amount, sample.low, sample.high, sample.cv
    counts = {
        "above the standards": sample.above,
        "below the standards": sample.below,
        "where the curve gives two amounts": sample.ambiguous,
    }
    remarks = (f"{counted(count, 'well')} {where}" for where, count in counts.items() if count)
    cells = (number_cell(float(each), NA) for each in figures)
    return [shortened(sample.name), *cells, "; ".join(remarks)]
