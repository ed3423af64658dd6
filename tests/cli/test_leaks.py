"""Marked texts and numbers that a fit does not need must be in nothing that `xlreg fit` gives."""

import json
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.cli.test_fit import LINE, fitted, in_scratch_folder, run, saved, saved_book  # noqa: F401
from tests.cli.test_html_report import content_in
from xlreg.app.request import FileTable, Request
from xlreg.app.running import run as run_request
from xlreg.messages.notes import Refusal
from xlreg.report import build_report, write_report
from xlreg.report.building import report_of
from xlreg.workbook.check import check

EDITIONS = pytest.mark.parametrize("live", [[], ["--live"]], ids=["values", "live"])
PATIENTS = (
    "Patient,Email,x,Diagnosis,Debt\nP1,a@secret.org,3,secretitis,987654\nP2,b@secret.org,4,,1\n"
)


def everything(*arguments):
    """What is printed for people and for programs, and every part of the report, in lower case."""
    texts = []
    for more in (["--json"], ["--out", "report.html"], ["--out", "report.xlsx"]):
        own = [each for each in arguments if each != "--live" or "report.xlsx" in more]
        result = run(*own, *more)
        assert result.exit_code == 0, result.stderr
        texts += [result.stdout, result.stderr]
    # The rest of the file is the same scripts for any data.
    texts.append(json.dumps(content_in("report.html"), ensure_ascii=False))
    with zipfile.ZipFile("report.xlsx") as archive:
        texts += [archive.read(name).decode() for name in archive.namelist()]
    return "\n".join(texts).lower()


def assert_unmarked(text):
    assert "secret" not in text
    # Not within the digits of some result.
    assert not any(f"{start}987654" in text for start in '> "[')


def sheet_rows(name):
    sheet = openpyxl.load_workbook("report.xlsx", data_only=True)[name]
    return [list(row) for row in sheet.iter_rows(values_only=True)]


@EDITIONS
def test_only_the_first_column_names_a_new_row(live):
    arguments = saved(LINE), "--y", "y", "--predict", saved(PATIENTS, "new.csv")
    text = everything(*arguments, *live)
    assert_unmarked(text)
    assert "diagnosis" not in text
    assert sheet_rows("New rows")[1][:3] == ["P1", 3, pytest.approx(4)]
    assert fitted(*arguments)["ids"] == {"Patient": ["P1", "P2"]}
    assert ["2", "P1", "3", "4"] in map(str.split, run(*arguments).stdout.splitlines())


def test_no_other_column_stands_in_for_a_first_that_the_fit_reads():
    new = saved("x,Email\n3,a@secret.org\n", "new.csv")
    assert_unmarked(everything(saved(LINE), "--y", "y", "--predict", new))


def test_ids_take_the_place_of_the_first_column():
    new = saved("Email,Ward,x,Bed\na@secret.org,East,3,B7\nb@secret.org,West,4,B12\n", "new.csv")
    ids = [part for name in ("bed", "Ward", "x", "Bed") for part in ("--id", name)]
    arguments = saved(LINE), "--y", "y", "--predict", new, *ids
    assert_unmarked(everything(*arguments))
    assert [row[:3] for row in sheet_rows("New rows")[:2]] == [
        ["Bed", "Ward", "x"],
        ["B7", "East", 3],
    ]
    assert fitted(*arguments)["ids"]["Ward"] == ["East", "West"]


def test_a_wrong_id_is_refused():
    new = saved(PATIENTS, "new.csv")
    result = run(saved(LINE), "--y", "y", "--predict", new, "--id", "Patent")
    assert (result.exit_code, 'Did you mean "Patient"?' in result.stderr) == (2, True)
    result = run(saved(LINE), "--y", "y", "--id", "x")
    assert (result.exit_code, "needs --predict" in result.stderr) == (2, True)


def with_hidden_column(letter, rows):
    book = openpyxl.load_workbook(saved_book("new.xlsx", New=rows))
    book.active.column_dimensions[letter].hidden = True
    book.save("new.xlsx")
    return saved(LINE), "--y", "y", "--predict", "new.xlsx"


def test_a_hidden_first_column_is_shown_only_if_it_is_named():
    arguments = with_hidden_column("A", [["Secret name", "x"], ["secret a", 3], ["secret b", 4]])
    assert_unmarked(everything(*arguments))
    assert fitted(*arguments, "--id", "column A")["ids"] == {
        "Secret name": ["secret a", "secret b"]
    }


def test_a_hidden_column_that_the_fit_needs_must_be_named():
    arguments = with_hidden_column("B", [["Name", "x"], ["a", 3], ["b", 4]])
    result = run(*arguments)
    assert (result.exit_code, '--id "column B"' in result.stderr) == (2, True)
    for naming in (["--id", "column B"], ["--x", "x"]):
        assert fitted(*arguments, *naming)["predictions"] == pytest.approx([4, 4.6])


def shops():
    """The first, a middle and the last row have no weight, and marks in every other column."""
    random, count = np.random.default_rng(3), 63
    frame = pd.DataFrame({"area": random.uniform(1, 9, count).round(2)})
    frame["town"] = random.choice(["Aston", "Bury"], count)
    frame["rent"] = (20 + 3 * frame.area + random.normal(0, 2, count)).round()
    frame["sold"] = random.choice(["yes", "no"], count)
    frame["kind"] = random.choice(["flat", "house", "loft"], count)
    frame["use"] = 1.0
    frame.loc[[0, 30, 62]] = [987654, "Secretville", 987654, "secret", "secret", 0]
    frame.loc[40] = [987654, "Secretville", 987654, "no", "secret", np.nan]
    frame.assign(deposit=frame.rent).to_csv("shops.csv", index=False)
    return frame[frame.use > 0]


@EDITIONS
@pytest.mark.parametrize(
    "arguments",
    [
        "--y rent",
        "--y rent --x town",
        "--y rent --options by=town",
        "--y rent --options method=deming",
        "--y rent --options transform=log;terms=LN(area)",
        "--y rent --model curve --options curve=power",
        "--y rent --x town --model poisson",
        "--y rent --x town --model tree",
        "--y rent --model forest",
        "--y sold --x town --model logit --options positive=yes",
        "--y kind --x town --model multinomial",
        "--y rent --y deposit --options y_columns=separate",
    ],
)
def test_rows_of_no_weight_are_not_copied(arguments, live):
    shops()
    common = "shops.csv", "--x", "area", "--weights", "use"
    assert_unmarked(everything(*common, *arguments.split(), *live))
    assert not live or check("report.xlsx").exit_code() == 0


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("y", ["rent", "kind"])
def test_nor_does_a_comparison_of_models_copy_them(y, live):
    shops()
    request = Request(FileTable(Path("shops.csv")), y, ("area", "town"), "use", compare=True)
    write_report(report_of(run_request(request), live), Path("report.xlsx"))
    assert sheet_rows("Data")[1] == ["n/a", "n/a", 0, "n/a"]
    assert_unmarked(str(sheet_rows("Data")).lower())
    assert not live or check("report.xlsx").exit_code() == 0


@EDITIONS
def test_the_other_rows_keep_their_places_and_their_fit(live):
    oracle = smf.ols("rent ~ area", shops()).fit()
    everything("shops.csv", "--y", "rent", "--x", "area", "--weights", "use", *live)
    _, *rows = sheet_rows("Data")
    assert rows[0][:3] == ["n/a", 0, "n/a"]
    assert [rows[at][3] for at in oracle.fittedvalues.index] == pytest.approx(
        list(oracle.fittedvalues)
    )


def test_a_blank_still_repeats_a_cell_in_a_row_of_weight_0():
    table = "team,y,use\nA,987654,0\n,1,1\n,3,1\nB,987654,0\n,6,1\n,8,1\n"
    options = "--weights", "use", "--options", "missing=above", "--live"
    assert_unmarked(everything(saved(table), "--y", "y", *options))
    assert [row[3] for row in sheet_rows("Data") if row[1] == 1] == pytest.approx([2, 2, 7, 7])
    assert check("report.xlsx").exit_code() == 0


def test_a_live_report_is_refused_if_its_copy_would_be_read_in_another_way():
    # Only the row of weight 0 shows that the comma is the decimal mark.
    x = [["x"], ["0,5"], ["1,250"], ["2,250"], ["3,250"], ["4,250"]]
    y, weights = [["y"], [9], [2], [4], [5], [9]], [["w"], [0], [1], [1], [1], [1]]
    with pytest.raises(Refusal, match="report of values"):
        build_report(y, x, weights, live=True)
    write_report(build_report(y, x, weights), Path("report.xlsx"))
    assert [row[3] for row in sheet_rows("Data")[2:]] == pytest.approx([1.7, 3.9, 6.1, 8.3])


@EDITIONS
def test_a_column_that_no_term_uses_is_not_copied(live):
    known = "x,y,note,debt\n" + "".join(f"{row},secret,987654\n" for row in LINE.split()[1:])
    new = saved("x,note,debt\n3,secret,987654\n", "new.csv")
    columns = "--x", "note", "--x", "x", "--x", "debt", "--options", "terms=x"
    assert_unmarked(everything(saved(known), "--y", "y", *columns, "--predict", new, *live))
    assert sheet_rows("New rows")[1][:2] == [3, pytest.approx(4)]
    assert not live or check("report.xlsx").exit_code() == 0


@EDITIONS
def test_nothing_around_the_table_is_copied_nor_is_the_folders_name(live):
    Path("secret").mkdir()
    rows = [[f"secret {x}", x, y] for x, y in enumerate([2, 4, 5, 4, 5], 1)]
    table = [["Secret title"], [], ["Name", "x", "y"], *rows, [], ["Source: secret survey"]]
    book = openpyxl.load_workbook(saved_book("book.xlsx", Rents=table, Other=[["secret", 987654]]))
    book.properties.creator = book.properties.title = "secret"
    book.save("secret/book.xlsx")
    new = saved("x\n3\n", "secret/new.csv")
    paths = Path("secret/book.xlsx").resolve(), "--predict", Path(new).resolve()
    assert_unmarked(everything(*paths, "--y", "y", *live))
