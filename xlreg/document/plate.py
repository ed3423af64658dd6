"""A plate's result: its findings, its samples, its standard curve and the tables that check it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlreg.document.cells import Cells
from xlreg.document.charts import residual_plots, x_plots
from xlreg.document.charts.chart import Chart, Series
from xlreg.document.charts.chart_data import ChartData
from xlreg.document.charts.points import PlottedRows
from xlreg.document.colours import GREEN
from xlreg.document.fitted_data import FittedData
from xlreg.document.result import FitResult, TableReading
from xlreg.document.tables import SummaryTable
from xlreg.fits.refusing import refusing
from xlreg.formula.addresses import column_letters
from xlreg.formula.cells import Grid
from xlreg.functions.views.calibration import calibration_sections
from xlreg.functions.views.plate import Assay
from xlreg.functions.views.plate_findings import plate_findings, plate_notes, plate_opening
from xlreg.messages.notes import Note


@dataclass(frozen=True)
class PlateResult:
    assay: Assay
    # The readings, the layout and the dilutions, by their titles.
    grids: Mapping[str, Grid]
    origin: str
    title = "Amounts in the samples"

    @property
    def opening(self) -> str:
        return plate_opening(self.assay)

    @cached_property
    def findings(self) -> list[Note]:
        return plate_findings(self.assay)

    @cached_property
    def notes(self) -> list[Note]:
        return plate_notes(self.assay)

    @cached_property
    def samples(self) -> Grid:
        return self.assay.table(self.assay.by_name)

    def say(self, note: Note) -> str:
        return self.assay.voice.say(note.words)

    @cached_property
    def of_standards(self) -> FitResult:
        return FitResult(FittedData.of_known(self.assay.standards, {}), TableReading())

    @refusing()
    def tables(self) -> tuple[SummaryTable, list[SummaryTable]]:
        """The standards' recoveries, and the curve's summary with its test of fit."""
        voice = self.assay.voice
        _, test, standards = (
            SummaryTable.of(each, voice) for each in calibration_sections(self.assay.fit)
        )
        tests = [test] if isinstance(test.rows[1][1], float) else []
        return standards, [*self.of_standards.tables(voice), *tests]

    def bordered(self, title: str) -> Grid:
        """One of the grids, with the numbers of its columns and the letters of its rows."""
        rows = self.grids[title]
        numbers = [str(at + 1) for at in range(len(rows[0]))]
        return [["", *numbers], *([column_letters(at), *row] for at, row in enumerate(rows, 1))]

    @refusing()
    def charts(self) -> tuple[list[Chart[Cells]], ChartData]:
        """The curve with the samples' wells on it, its residuals, and the cells of both."""
        points = PlottedRows(self.of_standards.data, self.of_standards.row_fits, is_live=False)
        doses = x_plots.doses_of(points)
        curve = x_plots.curve(points, doses)
        standards, *fitted = curve.series
        series = [replace(standards, name="Standards"), *fitted]
        least = doses.shown.ends[0] if doses else 0
        wells = [
            (x, well.reading) for well, x in self.assay.reader.read_backs.items() if x >= least
        ]
        if wells:
            x, y = map(points.table.add, ("Read-back", "Reading"), np.array(wells).T)
            series.append(Series("Wells of samples", x, y, "points", GREEN))
        curve = replace(curve, title="Standard curve", series=tuple(series))
        return [curve, residual_plots.residuals(points, doses)], points.table
