"""What every fit is. Anything that only some fits can do is in `capabilities`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from xlreg.data.design.design import Design
from xlreg.fits.clusters import cluster_name
from xlreg.fits.descriptions import Part, Section
from xlreg.formula.cells import Grid
from xlreg.messages.notes import Note
from xlreg.models.arrays import Floats
from xlreg.models.results import Diagnostics
from xlreg.options import BOUNDS, CONST, KNOWN_ERROR, LEVEL, WEIGHTING, Options

M = TypeVar("M")
C = TypeVar("C")
# Each new row's weight, read only if it is needed.
NewWeights = Callable[[], Floats | float]


@dataclass(frozen=True, eq=False)
class Fit(ABC, Generic[M]):
    """A model with the data and the names that give it meaning. Nothing here assumes terms."""

    design: Design
    options: Options
    # Frozen arrays, which may come from a cache.
    model: M

    def capability(self, kind: type[C]) -> C | None:
        """The fit as one of the kinds in `capabilities`, or None if it cannot do that."""
        return self if isinstance(self, kind) else None

    @property
    def core(self) -> "Fit[Any]":
        """The fit on the columns and the y that the model itself sees, as its parts name them."""
        return self

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """The estimates and statistics: one part, or one for each leaf, group or class."""

    @property
    @abstractmethod
    def equations(self) -> Sequence[str]:
        """Each part's equation as text."""

    @property
    @abstractmethod
    def is_probability(self) -> bool:
        """Whether it predicts the chance of an outcome."""

    @abstractmethod
    def predict(self, x: Floats) -> Floats: ...

    @abstractmethod
    def why_no_interval(self, interval: str) -> str | None:
        """None if `bounds` gives this interval, which is "confidence" or "prediction"."""

    @abstractmethod
    def bounds(self, x: Floats, new_weights: NewWeights | None) -> tuple[Floats, Floats]:
        """The interval of the mean or, with `new_weights`, of one new value."""

    @abstractmethod
    def diagnose(self, tails: float) -> Diagnostics:
        """What each row does to the fit. It is an outlier if its chance is under `tails`."""

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return self.diagnose(outlier_chance(self))

    @abstractmethod
    def describe(self) -> tuple[Grid, Sequence[Section]]:
        """The named figures that open the summary, and the sections that follow them."""

    @abstractmethod
    def warnings(self) -> Iterator[Note]:
        """What the method itself has to say. Checks of the fit's form are in `analysis`."""


def outlier_chance(fit: Fit[Any]) -> float:
    """A row is an outlier if a clean table would hold one so far out with chance 1 - level."""
    return (1 - fit.options[LEVEL]) / len(fit.design.y)


def titled(name: str, fit: Fit[Any], *details: str) -> str:
    """A fit's title, from the name of its method and any details of the family's own."""
    design, rule = fit.design, fit.options[WEIGHTING]
    weighted = "weighted" + (f" by {rule}" if rule != "none" else "")
    if (errors := design.table.roles.get(KNOWN_ERROR)) is not None:
        weighted = f"with error bars from {design.table.x_names[errors]}"
    parts = [
        f"{name} of {design.outcome}",
        weighted if design.weights is not None else "",
        "" if fit.options[CONST] else "with no intercept",
        f"in clusters by {cluster_name(design)}" if cluster_name(design) else "",
        f"with the limits {fit.options[BOUNDS]}" if fit.options[BOUNDS] else "",
        *details,
    ]
    return ", ".join(filter(None, parts))
