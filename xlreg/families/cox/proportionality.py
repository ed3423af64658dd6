"""The score test of whether a hazard ratio changes with time, as in R's cox.zph."""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.families.cox.risk_sets import Hazards
from xlreg.models.arrays import Ints
from xlreg.models.inference import chi_squared_p_value
from xlreg.models.kaplan_meier import KaplanMeier
from xlreg.models.sandwich import cluster_sums
from xlreg.models.solvers.separation import term_columns
from xlreg.models.solvers.solution import Basis


class Proportionality:
    """Tests the terms' products with time, which is measured by the share that had the event.

    With `clusters`, the variance is that of the clusters' sums and not the likelihood's.
    """

    def __init__(self, hazards: Hazards, basis: Basis, clusters: Ints | None) -> None:
        sets = hazards.sets
        rows = np.arange(len(sets.times))
        curve = KaplanMeier.of(sets.times, np.isin(rows, sets.events), np.ones(len(rows)))
        trend = curve.lasting_until(sets.times[sets.events])
        trend -= trend.mean()
        # With all the events at one time there is no trend, but for rounding.
        trend *= len(sets.event_times) > 1
        mixed = hazards.information(trend)
        absorbed = np.linalg.solve(hazards.information(), mixed)
        self._gradient, self._sums = hazards.gradient(trend), None
        self._information = hazards.information(trend**2) - mixed @ absorbed
        if clusters is not None:
            self._sums = cluster_sums(hazards.scores(trend) - hazards.scores() @ absorbed, clusters)
            self._information = self._sums.T @ self._sums
        # Each kept term as a sum of the mixtures, and its column of x.
        self._terms = np.linalg.inv(basis.centred[basis.kept[basis.terms.slots]])[1:, 1:]
        self._columns = term_columns(basis)

    def test(self, columns: Sequence[int]) -> tuple[float, int, float]:
        """χ², df and p for these columns of the matrix x. NaN if there is too little to go by."""
        own = np.linalg.qr(self._terms[:, np.isin(self._columns, columns)])[0]
        gradient, information, df = (
            self._gradient @ own,
            own.T @ self._information @ own,
            own.shape[1],
        )
        sizes = np.linalg.eigvalsh(information)
        has_clusters = self._sums is None or len(self._sums) > df + 1
        if not (df and has_clusters and sizes[0] > 1e-12 * np.trace(self._information) > 0):
            return math.nan, df, math.nan
        statistic = float(gradient @ np.linalg.solve(information, gradient))
        return statistic, df, chi_squared_p_value(statistic, df)
