"""The manual's examples run, and its generated page is current."""

import csv
import doctest
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from docs import build_reference
from tests import exact
from xlreg import CellError
from xlreg.cli.main import xlreg
from xlreg.formula.operations import OPERATIONS
from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.options import MODELS, NAMES
from xlreg.models.curve.named import NAMED
from xlreg.page.manual import model_place, option_place
from xlreg.web.manual.rendering import anchor

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_reference_is_what_the_catalog_gives():
    assert text("functions.md") == build_reference.reference(), "run docs/build_reference.py"


def formulas_in(page):
    """Each is set in from the margin, or stands on a line of its own, or in quotes of some kind."""
    pattern = r"^    (=.*)$|^(=REG_.*)$|`(=REG_[^`]*)`|^xlreg eval \S+ \"(=.*)\"$"
    found = re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE)
    return ["".join(each) for each in found]


def table_in(page, heading):
    """The cells of the page's table whose first line starts so."""
    block = heading + page.read_text(encoding="utf-8").split(heading, 1)[1].split("\n\n")[0]
    lines = [line for line in block.splitlines() if "---" not in line]
    return [[cell_of(each) for each in line.split("|")[1:-1]] for line in lines]


def cell_of(text):
    try:
        return float(text)
    except ValueError:
        return text.strip() or None


def csv_rows(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [[cell_of(each) for each in line] for line in csv.reader(lines)]


def sheet_for(page, request):
    """The cells that the page tells its reader to have, or None for the usual samples."""
    if page.name == "README.md":
        return [row[1:3] for row in table_in(page, "|       | A ")[1:]]
    if page.name == "commands.md":
        return csv_rows(ROOT / "workbooks" / "staff.csv")
    if page.name == "trees.md":
        return csv_rows(request.getfixturevalue("shared") / "datasets/regression/servo.csv")
    return None


@pytest.mark.parametrize(
    ("page", "formula"),
    [(page, formula) for page in PAGES for formula in formulas_in(page)],
    ids=lambda value: getattr(value, "name", value),
)
def test_no_example_is_refused(page, formula, request):
    first = build_reference.evaluate(formula, sheet_for(page, request))[0][0]
    assert not isinstance(first, CellError)
    assert not str(first).startswith("The result is #")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_formula_escapes_that_test(page):
    shown = page.read_text(encoding="utf-8").count("=REG_")
    assert shown == sum(each.count("=REG_") for each in formulas_in(page))


def test_the_readme_shows_the_exact_solution(request):
    page = ROOT / "README.md"
    shown = [row[4:] for row in table_in(page, "|       | A ")[1:]]
    _, *rows = sheet = sheet_for(page, request)
    truth = exact.least_squares([row[:1] for row in rows], [row[1] for row in rows])
    explained, df = truth.ss_total - truth.ss_residual, len(rows) - 2
    figures = [
        truth.coefficients[::-1],
        truth.standard_errors[::-1],
        [explained / truth.ss_total, truth.variance**0.5],
        [explained / truth.variance, df],
        [explained, truth.ss_residual],
    ]
    assert shown[1:] == [[float(f"{float(each):.4g}") for each in row] for row in figures]
    result = build_reference.evaluate(formulas_in(page)[0], sheet)
    assert build_reference.grid(result) == build_reference.grid(shown)


def test_the_first_example_shows_the_exact_solution():
    rows = build_reference.SAMPLE[1:]
    truth = exact.least_squares([[r[0], r[1] == "Lab"] for r in rows], [r[2] for r in rows])
    result = build_reference.evaluate(FUNCTIONS["REG_LINEST"].example)
    assert result[1] == [float(value) for value in truth.coefficients[::-1]]


def test_the_first_page_quotes_what_its_example_gives():
    before, after = (
        str(build_reference.evaluate(f'=REG_EXPLAIN(M1:M37, K1:L37, "{options}")'))
        for options in ("", "terms=date, MONTH(date), price")
    )
    quoted = r"(Each extra .*? sales)\..*miss by about (\d+), where they missed by (\d+)"
    effect, miss, first_miss = re.search(quoted, text("index.md"), re.DOTALL).groups()
    assert effect in after
    assert f"miss by about {miss}," in after
    assert f"miss by about {first_miss}," in before


def test_the_manual_keeps_to_its_length():
    assert sum(len(text(page.name).split()) for page in PAGES[1:]) <= 30_000


def test_the_contents_list_every_page():
    listed = re.findall(r"^- \[.*\]\((.*)\)$", text("index.md"), re.MULTILINE)
    assert sorted([*listed, "index.md"]) == [page.name for page in PAGES[1:]]


@pytest.mark.parametrize("name", ["open", "fit", "check", "eval", "examples", "site"])
def test_every_flag_of_a_command_is_documented(name):
    flags = re.findall(r"--[a-z-]+", CliRunner().invoke(xlreg, [name, "--help"]).output)
    assert flags
    assert set(flags) <= set(re.findall(r"--[a-z-]+", text("commands.md")))


def test_the_page_on_curves_has_every_name_and_function():
    page = text("curves.md")
    assert [name for name in NAMED if f"| `{name}` | `{NAMED[name].equation}` |" not in page] == []
    assert {name for name in OPERATIONS if name.isalnum()} <= set(re.findall(r"\w+", page))


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(ROOT / "docs" / "commands.md"), False, encoding="utf-8")
    assert tried and not failed
    [script] = re.findall(r"```python\n(from .*?)```", text("commands.md"), re.DOTALL)
    exec(script, {})
    assert (tmp_path / "report.xlsx").exists()


def sections(page):
    """The text under each heading, by the heading's anchor."""
    _, *parts = re.split(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(map(anchor, parts[::2]), parts[1::2], strict=True))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    pattern = r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)'
    for name, heading in re.findall(pattern, page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not heading or heading in sections(target)


def test_each_model_and_option_leads_to_a_section_that_names_it():
    places = {name: option_place(name) for name in NAMES}
    for name, place in (places | {name: model_place(name) for name in MODELS}).items():
        page, heading = place.split("#")
        section = sections(ROOT / "docs" / page)[heading]
        assert name in MODELS or heading == "options" or re.search(rf"\b{name}[=`]", section), name
