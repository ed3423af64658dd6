"""A fitted curve, with standard errors by the delta method."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from xlreg.formula.syntax import Node
from xlreg.models.arrays import Floats
from xlreg.models.curve.equation import CurveEquation


@dataclass(frozen=True)
class CurveFit:
    equation: CurveEquation
    estimates: Floats
    # A row for each parameter. Times error_sd, its products with itself are the covariances.
    covariance_root: Floats
    df: int
    sigma: float
    # The square root of the weighted sum of squares about the mean, and about the curve.
    total: float
    residual: float
    is_exact: bool
    # Parameters that the data settle only poorly.
    loose: tuple[str, ...] = ()
    # Parameters that give a slightly closer fit as they run off.
    escaping: tuple[str, ...] = ()
    # Other estimates that draw the very same curve.
    twin: Floats | None = None
    # Whether the weights are one over known variances, so that nothing is scaled by sigma.
    has_known_errors: bool = False

    @property
    def error_sd(self) -> float:
        """The standard deviation of a y of weight 1."""
        return 1.0 if self.has_known_errors else self.sigma

    @property
    def test_df(self) -> float:
        return math.inf if self.has_known_errors else self.df

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(
            self.error_sd * np.hypot.reduce(self.covariance_root, axis=1, initial=0.0)
        )

    @property
    def statistics(self) -> dict[str, float]:
        total, residual = np.float64(self.total), np.float64(self.residual)
        r_squared = float(1 - (residual / total) ** 2) if total else float(self.is_exact)
        df_model = len(self.estimates) - 1
        explained = float((total - residual) * (total + residual))
        f = math.nan
        if df_model > 0 and self.sigma and r_squared >= 0:
            f = float((total - residual) / self.sigma * (total + residual) / self.sigma) / df_model
        return {
            "r_squared": r_squared,
            "sigma": self.sigma,
            "f_statistic": f,
            "df": self.df,
            "ss_regression": explained,
            "ss_residual": float(residual**2),
        }

    @property
    def exchanged(self) -> list[str]:
        """The parameters that take one another's values in the twin."""
        if self.twin is None:
            return []
        is_same = np.isclose(self.twin[:, None], self.estimates, atol=0)
        return list(compress(self.equation.parameters, is_same.any(axis=1) & ~is_same.diagonal()))

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self.equation.at(x, self.estimates)[-1] + np.zeros(len(x)))

    def slope(self, x: Floats) -> Floats:
        """How the curve rises with x, where all its inputs name one column."""
        values = self.equation.at(x, self.estimates)
        return np.asarray(self.equation.derivatives(values, self.equation.inputs, (len(x),)).sum(0))

    def unit_errors(self, x: Floats, equation: CurveEquation | None = None) -> Floats:
        """The standard error of the curve at each row, over error_sd."""
        equation = equation or self.equation
        values = equation.at(x, self.estimates)
        jacobian = equation.derivatives(values, equation.parameters, (len(x),))
        errors = np.hypot.reduce(self.covariance_root.T @ jacobian, axis=0, initial=0.0)
        return np.where(np.isfinite(values[-1]), errors, np.nan)

    def derived(self, expression: Node) -> tuple[float, float]:
        """The value and standard error of an expression in the parameters."""
        equation, no_x = CurveEquation(expression, (), self.equation.parameters), np.empty((1, 0))
        value = equation.at(no_x, self.estimates)[-1]
        return float(value), self.error_sd * float(self.unit_errors(no_x, equation)[0])
