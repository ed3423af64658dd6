"""Writes functions.md from the catalog: `python docs/build_reference.py`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from xlreg.formula.cells import Cell, Grid, quoted
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.function import Argument, Function
from xlreg.functions.options import MODELS, OWNERS
from xlreg.messages.wording import listed
from xlreg.options import Option
from xlreg.page.manual import option_place
from xlreg.report.tour.samples import SALES
from xlreg.workbook.book import Workbook
from xlreg.workbook.evaluator import Evaluator

SAMPLE: Grid = [
    ["Years", "Team", "Salary", "Accepted", "Claims"],
    [3, "Lab", 30, "no", 1],
    [8, "Field", 57, "yes", 5],
    [9, "Field", 64, "no", 9],
    [13, "Field", 72, "yes", 8],
    [3, "Field", 36, "no", 3],
    [6, "Lab", 43, "yes", 0],
    [11, "Lab", 59, "yes", 4],
    [21, "Lab", 90, "yes", 5],
    [1, "Lab", 20, "no", 0],
    [16, "Field", 83, "yes", 14],
]
STANDARDS: Grid = [
    ["Dose", "Well 1", "Well 2"],
    [0, 0.052, 0.049],
    [0.1, 0.094, 0.099],
    [0.3, 0.204, 0.196],
    [1, 0.548, 0.571],
    [3, 1.22, 1.18],
    [10, 1.93, 2.01],
    [30, 2.33, 2.25],
    [100, 2.41, 2.49],
]
PATIENTS: Grid = [
    ["Months", "Died", "Drug", "Clinic", "Rating"],
    [5, "yes", "old", "A", "poor"],
    [8, "yes", "old", "B", "fair"],
    [12, "yes", "old", "C", "poor"],
    [20, "no", "old", "D", "good"],
    [9, "yes", "new", "A", "fair"],
    [15, "yes", "new", "B", "good"],
    [24, "no", "new", "C", "poor"],
    [30, "yes", "new", "D", "good"],
]
# A longer result labels its own figures, and is not shown.
MOST_ROWS = 8

OPENING = """\
<!-- Written by build_reference.py. Edit the catalog or the options, then run it. -->
# Functions and options

The first functions each fit one kind of model, and return its coefficients in
[LINEST's layout](methods.md#the-layout-of-a-fit). In the others, from `REG_PREDICT` on, the option
`model` says which kind. The same cells always give the same result. Short results are shown here,
to four digits.

## The sample tables

The manual's formulas use these tables. Years and salaries are from Han and Kamber's *Data Mining*,
and the rest is made up. K1:M37 holds the date, price and sales of the
[tour's](reports.md#teach-with-the-examples) sheet Forecast.
"""
ARGUMENTS = """\
## Arguments

You may leave out an argument in square brackets. Several functions share these:
"""
OPTIONS = """\
## Options

Capitals and outer spaces do not count, and a number may have a decimal comma. An option that is
unknown or does not apply is refused. Each entry gives the option's label on the page, and then its
values, with the default first. A star marks those that are only for the functions from
`REG_PREDICT` on. `REG_EXPLAIN` takes them all.
"""
SCOPES = {
    "blocks": "the functions that return coefficients",
    "predictions": "REG_PREDICT",
    "intervals": "REG_PREDICT and REG_INVERSE",
    "calibration": "REG_CALIBRATION",
    "comparison": "REG_COMPARE",
    "explanation": "REG_EXPLAIN",
    "anova": "REG_ANOVA",
    "means": "REG_MEANS",
}


def sample_sheet() -> Grid:
    rows: Grid = [[] for _ in SALES.cells]
    for cells in (SAMPLE, STANDARDS, SALES.cells, PATIENTS):
        for row, own in zip_longest(rows, cells, fillvalue=[None] * len(cells[0])):
            row += [*own, None]
    return rows


def evaluate(formula: str, rows: Grid | None = None) -> Grid:
    book = Workbook.of_rows("Sample", rows or sample_sheet())
    return Evaluator(book).typed(book.sheet(None), formula).cells.tolist()


def shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{float(f'{cell:.4g}'):g}"
    return cell if isinstance(cell, str) else quoted(cell)


def grid(rows: Grid) -> str:
    """The cells in aligned columns, as a block of code."""
    texts = [[shown(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
    return "\n".join(["```", *lines, "```\n"])


def table(rows: Grid) -> str:
    """The cells as a table, which a reader can copy into a sheet."""
    headings, *body = ("| " + " | ".join(map(shown, row)) + " |\n" for row in rows)
    return "".join([headings, "|---" * len(rows[0]) + "|\n", *body])


def argument_list(arguments: Iterable[Argument]) -> str:
    return "".join(f"- `{each.name}`: {each.help}\n" for each in arguments)


def function_section(function: Function, shared: list[Argument]) -> list[str]:
    arguments, result = function.arguments, evaluate(function.example)
    names = ", ".join(each.name if each.required else f"[{each.name}]" for each in arguments)
    return [
        f"### {function.name}\n",
        f"`{function.name}({names})`\n",
        f"{function.summary}\n",
        argument_list(each for each in arguments if each not in shared),
        f"    {function.example}\n",
        grid(result) if len(result) <= MOST_ROWS else "",
    ]


def option_entry(option: Option[object]) -> str:
    star = r"\*" if option.scope == "views" else ""
    default = f"; default {option.default:g}" if type(option.default) in (int, float) else ""
    scope = f" For {SCOPES[option.scope]}." if option.scope in SCOPES else ""
    name = f"[`{option.name}`]({option_place(option.name)}){star}"
    return f"- {name} **{option.label}** ({option.kind}{default}).{scope} {option.help}\n"


def option_sections() -> list[str]:
    """The options, under the models that take them."""
    entries: dict[str, str] = defaultdict(str)
    for option, models in OWNERS.items():
        takers = "every model" if len(models) == len(MODELS) else listed(models, most=len(MODELS))
        entries[takers] += option_entry(option)
    return [f"### For {takers}\n\n{text}" for takers, text in entries.items()]


def reference() -> str:
    uses = Counter(each for function in FUNCTIONS.values() for each in function.arguments)
    commonest = {each.name: each for each, _ in reversed(uses.most_common())}
    shared = [each for each in uses if uses[each] > 1 and commonest[each.name] == each]
    parts = [OPENING]
    for place, cells in {"A1:E11": SAMPLE, "G1:I9": STANDARDS, "O1:S9": PATIENTS}.items():
        parts += [f"{place} holds:\n", table(cells)]
    links = ",\n".join(f"[{name}](#{name.lower()})" for name in FUNCTIONS)
    parts += [ARGUMENTS, argument_list(shared), "## Functions\n", f"{links}\n"]
    for function in FUNCTIONS.values():
        parts += function_section(function, shared)
    return "\n".join(filter(None, [*parts, OPTIONS, *option_sections()]))


if __name__ == "__main__":
    Path(__file__).with_name("functions.md").write_text(reference(), encoding="utf-8", newline="\n")
