"""A potency assay with its lots side by side, on the page and in the command that it gives."""

import json
import shlex

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner

from tests.families.test_shared import BATCH, DOSES, STANDARD
from tests.page.shop import as_csv
from xlreg.cli.main import xlreg

TABLE = as_csv({"Dose": DOSES, "Standard": np.array(STANDARD), "Batch": np.array(BATCH)})
# From the estimates of R's nls: the doses that give a reading of 1 on each curve.
READ_BACK = np.array([9.4441929, 80.66613]) * (0.9077828 / 1.3927124) ** (1 / 0.9844106)


@pytest.fixture
def assay(user):
    user.open(TABLE).edit("more y", "2").edit("option", "curve", "4pl")
    assert user.controls()["The same in every group"]["widget"] == "checks"
    return user.edit("option", "shared", "a, b, d")


def test_the_page_leads_with_the_test_the_potency_and_the_ec50s(assay):
    content = assay.view()["content"]
    assert "of Batch is 0.117 (0.100 to 0.137)" in content["findings"][1]["text"]
    headings = [table["heading"][1] for table in content["leading"]]
    assert headings == ["F", "Relative potency", "EC50"]
    assert "y_columns=separate" in assay.view("save")["repeating"]["formula"]["text"]


def test_a_row_is_shown_as_skipped_only_if_no_column_has_a_reading(user):
    text = TABLE.replace("0.374", "").replace("0.759", "").replace("0.274", "")
    rows = user.open(text).edit("more y", "2").view("data")["preview"]["rows"]
    assert [row["number"] for row in rows if row["reason"] == "A value is missing"] == ["7"]


def test_a_typed_reading_is_read_off_each_curve(assay):
    assay.edit("predicting", "readings").edit("typed", [{"Batch": "1"}])
    table = assay.view("predict")["predictions"]
    doses = [float(row[table["heading"].index("Dose")]) for row in table["rows"]]
    assert doses == pytest.approx(READ_BACK, rel=1e-3)


def test_two_compounds_are_pooled_only_on_request(user):
    user.open(TABLE).edit("more y", "2").edit("option", "y_columns", "auto")
    assert "differ too much" in user.view()["problem"]["text"]
    assert "16 rows" in user.edit("option", "y_columns", "replicates").view()["content"]["opening"]


def test_the_command_reads_back_by_group_and_its_live_report_passes_the_check(
    assay, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text(TABLE)
    (tmp_path / "new.csv").write_text("Value,Column\n1,Standard\n1,Batch\n9,Batch\n")
    command = shlex.split(assay.view("save")["repeating"]["commands"][0]["text"])[1:]
    more = ["--predict", "new.csv", "--json", "--live", "--out", "report.xlsx"]
    record = json.loads(CliRunner().invoke(xlreg, [*command, *more], catch_exceptions=False).stdout)
    assert record["predictions"][:2] == pytest.approx(READ_BACK, rel=1e-6)
    assert record["outside"] == [False, False, True]
    first_page = openpyxl.load_workbook("report.xlsx", data_only=True).worksheets[0]
    assert any("Relative potency" in row for row in first_page.values)
    assert CliRunner().invoke(xlreg, ["check", "--strict", "report.xlsx"]).exit_code == 0
