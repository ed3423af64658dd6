"""Kaplan-Meier curves by group, with their numbers at risk, and a check of their proportion."""

from dataclasses import replace

import numpy as np

from xlreg.analysis.survival import (
    MOST_CURVES,
    curve_column,
    curve_columns,
    risk_times,
)
from xlreg.document.cells import Cells, Template, literal
from xlreg.document.charts.chart import Axis, Chart, Series
from xlreg.document.charts.points import PlottedRows
from xlreg.document.colours import SERIES_COLOURS
from xlreg.document.tables import numbers_in
from xlreg.messages.wording import plain_name

AT_RISK_TITLE = "Median times, and the numbers at risk"
AT_RISK_REMARK = (
    "Those at risk have not had the event, and are still being followed. The curves and medians "
    "hold no other column equal."
)


class SurvivalPlots:
    def __init__(self, points: PlottedRows) -> None:
        self.points, self.table, data = points, points.table, points.data
        self.column = curve_column(points.fit)
        if points.is_live and len(curve_columns(points.fit)) > 1:
            # Or an edit could change which column the curves are by.
            data = data.having(focus=str(self.column.place + 1))
        self.steps = self.table.keep("Curves", data.having(show="curves").view("REG_EXPLAIN"))
        self.at_risk = self.table.keep("At risk", data.having(show="at_risk").view("REG_EXPLAIN"))

    def charts(self) -> list[Chart[Cells]]:
        times, shares, hazards = self.steps.column(0, 1), [], []
        headings, body = self.steps.part(slice(1)), self.steps.part(slice(1, None))
        for at, name in enumerate(map(str, filter(None, headings.rows[0][1:])), 1):
            # By name, since an edit may add or remove a group, and so move the others.
            formula = Template("INDEX({0},0,MATCH(TRUE,{1}={2},0))", body, headings, literal(name))
            share = self.table.add("Lasting", numbers_in(body.rows, at), formula)
            inside = np.where((share.numbers > 0) & (share.numbers < 1), share.numbers, np.nan)
            formula = Template("IF(({0}>0)*({0}<1),-LN({0}),NA())", share)
            hazard = self.table.add("Cumulative hazard", -np.log(inside), formula)
            shares.append(Series(name, times, share, "line", SERIES_COLOURS[at - 1]))
            hazards.append(replace(shares[-1], y=hazard))
        title = f"Kaplan-Meier curves, by {plain_name(self.column.name)}"
        count = (
            len(np.unique(self.column.values(self.points.design.x))) if self.column.levels else 0
        )
        title += f" (the {MOST_CURVES} largest of {count:,})" * (count > MOST_CURVES)
        lasting = Axis(f"Share yet to have {self.points.wording.event}", "0%", 0, 1)
        return [
            Chart(title, self._time_axis(), lasting, tuple(shares)),
            Chart(
                "Hazards: parallel if proportional",
                self._time_axis(),
                Axis("Cumulative hazard (log scale)", is_log=True),
                tuple(hazards),
            ),
        ]

    def _time_axis(self) -> Axis:
        """Its labels are the times of the numbers at risk, unless an edit could change those."""
        longest = float(self.points.design.y.max())
        step = float(risk_times(longest)[1])
        axis = Axis(self.points.y_name, low=0)
        return axis if self.points.is_live else replace(axis, high=longest + step / 10, step=step)
