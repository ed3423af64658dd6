"""A group's curve in a joint fit. Its errors, intervals and statistics are those of the whole."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from xlreg.data.design.design import Design
from xlreg.families.curve.curve import Curve
from xlreg.families.curve.joint_solving import SolvedJointly, solve_jointly
from xlreg.families.curve.solving import SolvedCurve
from xlreg.fits.capabilities import Checkable, LeastSquares, Linearised, Sharing, SharingResult
from xlreg.fits.descriptions import Interval, Part, Section, figures
from xlreg.fits.fit import C, Fit
from xlreg.formula.cells import Grid
from xlreg.formula.expression import parse_expression, substituted
from xlreg.formula.syntax import Node
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Floats, Ints
from xlreg.models.curve.equation import CurveEquation
from xlreg.models.curve.fitting import with_loose_named
from xlreg.models.curve.profile import profile_bounds
from xlreg.models.curve.result import CurveFit
from xlreg.models.inference import critical_value
from xlreg.options import LEVEL, Options


@dataclass(frozen=True, eq=False)
class _Whole:
    """What the groups of one joint fit have in common. Groups go by their places in it."""

    solved: SolvedJointly
    level: float
    # By expression, so that a shared parameter is profiled once and has one interval.
    _intervals: dict[Node, Interval] = field(default_factory=dict)

    @cached_property
    def fits(self) -> list[CurveFit]:
        problem, values = self.solved.fit.problem, self.solved.fit.values
        df, residual = len(problem.y) - problem.parameters, math.sqrt(problem.squares(values).sum())
        mean = np.average(problem.y, weights=problem.root_weights**2)
        total = float(np.linalg.norm((problem.y - mean) * problem.root_weights))
        sigma, is_exact = residual / math.sqrt(df) if df else 0.0, self.solved.is_exact
        return [
            CurveFit(problem.equation, own, root, df, sigma, total, residual, is_exact)
            for own, root in zip(values, problem.covariance_roots(values), strict=True)
        ]

    def in_group(self, group: int, expression: Node) -> Node:
        """The expression with each parameter under its name in the joint fit."""
        names = self.solved.fit.problem.equation.parameters
        return substituted(
            expression, {each: self.solved.fit.name_in(group, each) for each in names}
        )

    def intervals(self, expressions: Sequence[Node], groups: Sequence[int]) -> list[Interval]:
        """Profile intervals of expressions in the joint fit's names for these groups."""
        if new := [each for each in dict.fromkeys(expressions) if each not in self._intervals]:
            with np.errstate(all="ignore"):
                self._intervals.update(zip(new, self._profiled(new, groups), strict=True))
        return [self._intervals[each] for each in expressions]

    def _profiled(self, expressions: Sequence[Node], groups: Sequence[int]) -> list[Interval]:
        surface, estimates, names = self.solved.fit.surface(groups)
        quantities = [CurveEquation(each, (), names) for each in expressions]
        steps = [each.at(np.empty((1, 0)), estimates) for each in quantities]
        values = [float(each[-1]) for each in steps]
        fit = self.fits[0]
        if fit.is_exact or not fit.df:
            return [Interval(each, each, each) if fit.df else Interval(each) for each in values]
        gradients = np.array(
            [
                q.derivatives(own, names, (1,))[:, 0]
                for q, own in zip(quantities, steps, strict=True)
            ]
        )
        normal = surface.normal_equations(estimates[None])
        gradients /= normal.sizes
        variances = np.vecdot(gradients, np.linalg.solve(normal.gram[0], gradients.T).T)
        rise = critical_value(1 - self.level, fit.df) * fit.sigma
        bounds = profile_bounds(surface, estimates, quantities, rise * np.sqrt(variances), rise)
        return [Interval(value, *own) for value, own in zip(values, bounds.tolist(), strict=True)]


@dataclass(frozen=True, eq=False)
class SharedCurve(Curve, Sharing):
    whole: _Whole
    place: int

    def capability(self, kind: type[C]) -> C | None:
        # Tests of one group's residuals assume that it was fitted alone.
        return None if kind in (Checkable, LeastSquares) else super().capability(kind)

    @property
    def sharing(self) -> SharingResult:
        solved, fit = self.whole.solved, self.model.fit
        own = [name for name in fit.equation.parameters if name not in solved.shared]
        named = solved.form.named
        has_ec50 = bool(named and named.potency)
        statistics = {
            "R²": fit.statistics["r_squared"],
            "Standard error of y": fit.sigma,
            "Residual df": fit.df,
            "Residual SS": fit.residual**2,
        }
        return SharingResult(
            solved.shared,
            solved.test,
            statistics,
            is_parallel=has_ec50 and own == ["c"],
            is_of_ec50=has_ec50 and solved.shared == ("c",) and "g" not in own,
        )

    def potency(self, standard: Fit[object]) -> Interval:
        assert isinstance(standard, SharedCurve) and self.model.form.named
        groups, text = [standard.place, self.place], self.model.form.named.potency
        names = [self.whole.solved.fit.name_in(group, "c") for group in groups]
        expression = substituted(parse_expression(text), dict(zip(("s", "c"), names, strict=True)))
        [found] = self.whole.intervals([expression], groups)
        return (
            Interval(*(10**each for each in found)) if self.model.form.named.is_of_logs else found
        )

    def profiled(self, expressions: Sequence[Node]) -> list[Interval]:
        own = [self.whole.in_group(self.place, each) for each in expressions]
        return self.whole.intervals(own, [self.place])

    @cached_property
    def parts(self) -> list[Part]:
        [part], count = super().parts, self.whole.solved.fit.problem.parameters
        # The F of one curve counts only that curve's parameters.
        statistics, sigma = part.statistics, self.model.fit.sigma
        is_known = count > 1 and sigma and statistics["ss_regression"] >= 0
        f = statistics["ss_regression"] / (count - 1) / sigma**2 if is_known else math.nan
        return [replace(part, statistics={**statistics, "f_statistic": f})]

    def linearised(self, x: Floats) -> Linearised:
        share = self.whole.solved.fit.problem.parameters / len(self.whole.fits)
        return super().linearised(x)._replace(parameters=round(share))

    def describe(self) -> tuple[Grid, list[Section]]:
        design = self.design
        own = float(design.row_weights @ (design.y - self.predict(design.x)) ** 2)
        return figures({"Residual SS": own}), super().describe()[1]


def fit_together(
    design: Design, rows: Sequence[Ints], options: Options
) -> Mapping[int, SharedCurve | Refusal]:
    """By position, each group's part of the joint fit, or why it has none."""
    solved = solve_jointly(design, rows, options)
    whole, fits = _Whole(solved, options[LEVEL]), dict[int, SharedCurve | Refusal](solved.refusals)
    for place, (at, fit) in enumerate(zip(solved.kept, whole.fits, strict=True)):
        own = solved.design.subset(rows[at])
        fit = with_loose_named(fit, own.x[:, solved.form.columns], own.y, own.weights)
        fits[at] = SharedCurve(own, options, SolvedCurve(solved.form, fit), whole, place)
    return fits
