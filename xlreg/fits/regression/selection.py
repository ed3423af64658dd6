"""Choosing terms, by refitting a regression on some of its columns."""

from collections.abc import Callable, Iterator

from xlreg.data.design.design import Design
from xlreg.fits.descriptions import Section, footnote
from xlreg.fits.family import Candidates
from xlreg.fits.regression.linear_predictor import LinearPredictor
from xlreg.messages.notes import Note
from xlreg.messages.wording import counted, listed
from xlreg.models.arrays import Mask
from xlreg.models.stepwise import StepFit, stepwise
from xlreg.options import CONST, Option, Options, one_of

SELECT = Option(
    "select",
    "none",
    one_of("none", "stepwise"),
    "Choose the columns",
    "stepwise adds and drops whole columns by BIC, starting from none. Terms left out show 0.",
    applies_when=("method", "ols", "ml", "firth"),
)
TOO_KIND = (
    "The terms were selected on these same rows, so the tests are too kind: p-values are too small "
    "and intervals too narrow. REG_COMPARE tests the selection on rows that it has not seen."
)


def is_selected(options: Options) -> bool:
    return options[SELECT] != "none"


def selected_columns(
    design: Design, options: Options, trial: Callable[[Mask], StepFit]
) -> Mask | None:
    """The columns of the matrix x that select= chooses. None for all."""
    if not is_selected(options):
        return None
    wholes = [columns for _, columns in design.encoding.wholes]
    return stepwise(design.x, wholes, options[CONST], design.encoding.degrees, trial)


def stepwise_candidate(name: str, options: Options) -> Candidates:
    """REG_COMPARE tries a selection only when it is asked to."""
    return {name: {SELECT.name: options[SELECT]}} if is_selected(options) else {}


def selection_note(design: Design, how: str, is_in: Mask) -> Note:
    wholes = design.encoding.wholes
    kept = [name for name, columns in wholes if is_in[columns].any()]
    names = f": {listed(kept)}" if kept else ""
    text = f"{how} kept {len(kept)} of {counted(len(wholes), 'column')}{names}."
    return Note("selected", f"{text} A term left out shows 0.")


def selection_title(options: Options) -> str:
    return "with stepwise selection" if is_selected(options) else ""


def selection_notes(own: LinearPredictor, options: Options) -> Iterator[Note]:
    if is_selected(options):
        yield selection_note(own.design, "Stepwise selection by BIC", own.columns)
        yield Note("search", TOO_KIND)


def selection_footnote(options: Options) -> list[Section]:
    return [footnote(TOO_KIND)] if is_selected(options) else []
