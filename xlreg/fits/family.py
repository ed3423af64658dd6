"""What a family of models declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, NamedTuple

from xlreg.data.design.design import Design
from xlreg.data.design.response import ReadY
from xlreg.fits.fit import Fit, M
from xlreg.messages.notes import Refusal
from xlreg.models.arrays import Ints
from xlreg.options import Option, Options


class FunctionText(NamedTuple):
    name: str
    summary: str
    # A formula on the sample table of the function reference.
    example: str


class ButtonText(NamedTuple):
    label: str
    # One of Office's own pictures.
    image: str
    tip: str


@dataclass(frozen=True)
class Method(Generic[M]):
    """One way to fit: how the model is solved, and the kind of fit that then describes it."""

    fit: type[Fit[M]]
    # Raises NoAnswer or Refusal.
    solve: Callable[[Design, Options], M]
    _: KW_ONLY
    # Whether solving is a search, and so worth caching at any size.
    is_search: bool = False
    # Whether the model depends on the workbook's date system, which a host may be slow to tell.
    uses_calendar: bool = False
    # Short cuts for a search, from a model of the same rows under other weights, and from one of
    # a fold that has most of the same rows.
    solve_reweighted: Callable[[Design, Options, M], M] | None = None
    solve_fold: Callable[[Design, Options, M], M] | None = None


# By name, the options that make each model that REG_COMPARE should try.
Candidates = dict[str, dict[str, object]]
# From the rows of each group: by its position, its part of a joint fit or why it has none.
FitTogether = Callable[[Design, Sequence[Ints], Options], Mapping[int, Fit[Any] | Refusal]]


@dataclass(frozen=True)
class Family:
    name: str
    # None for a model that has only the views.
    function: FunctionText | None
    button: ButtonText | None
    options: tuple[Option[object], ...]
    read_y: ReadY
    method: Method[Any]
    candidates: Callable[[Design, Options], Candidates]
    _: KW_ONLY
    # By the value of method=, those that stand in for the usual one.
    other_methods: Mapping[str, Method[Any]] = field(default_factory=dict, hash=False)
    # Those that stand in for it where one of these options is given.
    methods_by_option: Mapping[Option[str], Method[Any]] = field(default_factory=dict, hash=False)
    # An option that implies this family, and that its function takes in place of const, as
    # REG_CURVE takes the curve.
    third_argument: Option[str] | None = None
    # Any other options that imply this family where no model is named.
    implied_by: tuple[Option[object], ...] = ()
    # Whether a y of several columns beside one column of x is replicates, under auto.
    takes_replicates: bool = False
    # Whether y is a class label, so that one probability is predicted for each class.
    takes_classes: bool = False
    # How it fits groups under shared=.
    fit_together: FitTogether | None = None
    # By name, the options that it is fitted with whatever was given.
    fixed_options: Mapping[str, object] = field(default_factory=dict, hash=False)

    def method_for(self, options: Options) -> Method[Any]:
        called_for = (each for option, each in self.methods_by_option.items() if options[option])
        usual = next(called_for, self.method)
        return self.other_methods.get(str(options.given.get("method")), usual)
