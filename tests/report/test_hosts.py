"""Files bind to the add-in of the host that they were written for, or need none."""

import re
from zipfile import ZipFile

import openpyxl
import pytest
from click.testing import CliRunner

from tests.report.cases import CASES, report_of
from tests.report.support import plain, spills
from tests.report.test_live import NAMES, live_report
from xlreg import REG_LINEST, REG_SUMMARY
from xlreg.cli.main import xlreg
from xlreg.formula.addresses import Box
from xlreg.formula.tokens import renamed_calls
from xlreg.functions.catalog import FUNCTIONS
from xlreg.messages.wording import cell_pieces, lines, shortened
from xlreg.report import build_report, write_report
from xlreg.report.sheets.description import Source, Spill
from xlreg.workbook.check import check


def stored_calls(path):
    """How the file spells each call, without the function's own name."""
    with ZipFile(path) as package:
        sheets = "".join(package.read(n).decode() for n in package.namelist() if "/sheet" in n)
    formulas = " ".join(re.findall(r"<f[^>]*>([^<]*)</f>", sheets))
    return set(re.findall(r"((?:\[1\]!|_xldudf_)?)REG_", formulas))


def links(path):
    return openpyxl.load_workbook(path)._external_links


def test_a_file_for_excel_links_every_call_to_the_addin_in_the_startup_folder(tmp_path):
    write_report(plain(report_of("line", True)), tmp_path / "a.xlsx")
    assert stored_calls(tmp_path / "a.xlsx") == {"[1]!"}
    (link,) = links(tmp_path / "a.xlsx")
    assert link.file_link.Target == "xlreg.xlam"
    assert link.file_link.Type.endswith("/xlExternalLinkPath/xlStartup")
    assert {each.name for each in link.externalBook.definedNames} == set(FUNCTIONS)


def test_a_report_of_values_has_no_link(tmp_path):
    write_report(plain(report_of("line")), tmp_path / "a.xlsx")
    assert links(tmp_path / "a.xlsx") == []


@pytest.mark.parametrize(("host", "prefix"), [("libreoffice", ""), ("office", "_xldudf_")])
def test_a_file_for_another_host_has_its_spelling_and_no_link(host, prefix, tmp_path):
    write_report(plain(live_report("beside_tree")), tmp_path / "a.xlsx", host=host)
    assert (stored_calls(tmp_path / "a.xlsx"), links(tmp_path / "a.xlsx")) == ({prefix}, [])
    assert {each.status for each in check(tmp_path / "a.xlsx").results} == {"match"}


def test_the_edition_of_values_needs_no_addin_and_says_so(tmp_path):
    assert CliRunner().invoke(xlreg, ["examples", "--values", str(tmp_path)]).exit_code == 0
    assert [stored_calls(path) for path in tmp_path.iterdir()] == [set()] * 3
    book = openpyxl.load_workbook(tmp_path / "tour.xlsx")
    assert book._external_links == []
    assert all("needs no add-in" in sheet["A5"].value for sheet in book.worksheets[1:-1])
    assert check(tmp_path).exit_code() == 0


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("=[2]!REG_TREE(A1)+_xldudf_x_REG_LOGIT(B1)", "=REG_TREE(A1)+REG_LOGIT(B1)"),
        ("=_xldudf_REG_TREE(A1)+[1]!_xludf._xldudf_reg_logit(B1)", "=REG_TREE(A1)+REG_LOGIT(B1)"),
        (r"='C:\a b\xlreg.xlam'!REG_LINEST(A1)", "=REG_LINEST(A1)"),
        ("=INDEX(ORG.XLREG.FUNCTIONS.REGLINEST(A1),1)", "=INDEX(REG_LINEST(A1),1)"),
        ("='reg_tree(x)'!A1&\"reg_tree(\"&MY_REG_TREE(1)", None),
    ],
)
def test_only_calls_are_renamed(stored, expected):
    assert renamed_calls(stored) == (expected or stored)


@pytest.mark.parametrize("name", NAMES)
def test_chart_formulas_are_short_and_every_range_is_plain(name):
    """Older Excel takes a long array formula only as a name, where INDEX may give one value."""
    contents = (content for sheet in live_report(name).sheets for content in sheet.contents)
    texts = [content.text for content in contents if isinstance(content, Spill)]
    assert [text for text in texts if ":INDEX(" in text] == []
    assert [text for text in texts if "(INDEX($" in text and len(text) > 180] == []


@pytest.mark.parametrize("model", ["linear", "multinomial"])
def test_no_long_formula_holds_index_for_dates_in_digits_or_for_classes(model):
    y, x = CASES["sales"][:2]
    y = [["y"], *(["abc"[at % 3]] for at in range(60))] if model == "multinomial" else y
    boxes = Box(1001, 30, 1061, 30), (Box(1001, 31, 1061, 32),)
    source = Source("A name of thirty-one characters", *boxes, None)
    report = build_report(y, x, model=model, live=True, source=source)
    lengths = [len(content.text) for _, content in spills(report, "INDEX(")]
    assert 0 < max(lengths) <= 180


def test_no_text_in_a_result_is_longer_than_excel_counts():
    text = "a😀 " * 200 + "😀" * 300
    y, x = [["y"], [1], [3], [2], [5]], [[text], [1], [2], [3], [4]]
    results = [*REG_SUMMARY(y, x), *REG_LINEST(y, x, True, True, "labels=true")]
    texts = [shortened(text), *lines(text), *(c for row in results for c in row if type(c) is str)]
    assert max(len(each.encode("utf-16-le")) // 2 for each in texts) in (254, 255)
    assert "".join(cell_pieces(text)) == text
