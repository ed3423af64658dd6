"""Writes functions.md from the catalog: `python docs/build_reference.py`."""

from itertools import zip_longest
from pathlib import Path

from xlreg.formula.cells import Cell, Grid, quoted
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.options import MODELS, OWNERS
from xlreg.options import Option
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
# Beside it, for the recipes.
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

OPENING = """\
<!-- Written by build_reference.py. Edit the catalog or the options, then run it. -->
# Function reference

The first functions each fit one kind of model, and return its coefficients. The others, from
`REG_PREDICT` on, work with any model, and the option `model` says which. The same cells always give
the same result.
[Your data](data.md) says how cells are read, and [Results and methods](methods.md) what each figure
means. In Python the functions are `xlreg.REG_LINEST` and so on, with the same arguments.

The examples use this table, in A1:E11. Years and salaries are from Han and Kamber's *Data Mining*;
the rest is made up. Results are shown to four digits.
"""
OPTIONS = """\
## Options

Give options as text, such as `"degree=2; se=hc3"`, or as a range of two columns, names and values.
Case and outer spaces do not count, and a number may have a decimal comma. An option that is unknown
or does not apply is refused. `REG_EXPLAIN` takes them all.
"""


def sample_sheet() -> Grid:
    rows: Grid = [[] for _ in SALES.cells]
    for cells in (SAMPLE, STANDARDS, SALES.cells):
        for row, own in zip_longest(rows, cells, fillvalue=[None] * len(cells[0])):
            row += [*own, None]
    return rows


def evaluate(formula: str, rows: Grid | None = None) -> Grid:
    book = Workbook.of_rows("Sample", rows or sample_sheet())
    return Evaluator(book).typed(book.sheet(None), formula).cells.tolist()


def shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{float(f'{cell:.4g}'):g}"
    return cell.replace("|", r"\|") if isinstance(cell, str) else quoted(cell)


def table(rows: Grid, headings: list[str] | None = None) -> str:
    headings = headings or [""] * len(rows[0])
    lines = [headings, ["---"] * len(headings), *([shown(cell) for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def option_row(option: Option[object]) -> list[Cell]:
    scopes = {
        "blocks": "the fitting functions",
        "views": "REG_PREDICT to REG_WORKING",
        "predictions": "REG_PREDICT",
    }
    scopes |= {"intervals": "REG_PREDICT, REG_INVERSE", "calibration": "REG_CALIBRATION"}
    scopes |= {"comparison": "REG_COMPARE", "explanation": "REG_EXPLAIN"}
    scopes |= {"anova": "REG_ANOVA", "means": "REG_MEANS"}
    models = [] if len(OWNERS[option]) == len(MODELS) else OWNERS[option]
    scope = ", ".join(filter(None, [scopes.get(option.scope), *models]))
    default = f"; default {option.default:g}" if type(option.default) in (int, float) else ""
    return [f"`{option.name}`", scope or "all", f"{option.kind}{default}", option.help]


def reference() -> str:
    parts = [OPENING, table(SAMPLE[1:], list(map(str, SAMPLE[0])))]
    for function in FUNCTIONS.values():
        arguments = function.arguments
        names = ", ".join(each.name if each.required else f"[{each.name}]" for each in arguments)
        parts += [
            f"## {function.name}\n",
            f"`{function.name}({names})`\n",
            f"{function.summary}\n",
            "".join(f"- `{each.name}`: {each.help}\n" for each in arguments),
            f"`{function.example}`\n",
            table(evaluate(function.example)),
        ]
    headings = ["Option", "For", "Values, default first", "Meaning"]
    return "\n".join([*parts, OPTIONS, table(list(map(option_row, OWNERS)), headings)])


if __name__ == "__main__":
    Path(__file__).with_name("functions.md").write_text(reference(), encoding="utf-8", newline="\n")
