"""Analyse, from the click to the report. The page's process is played by this one."""

import json
import subprocess
import sys
from concurrent.futures import Future
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import xlwings

from tests.analysing import (
    FIRST,
    HEADINGS,
    LATER,
    ROWS,
    add,
    leave_out_staff,
    slopes,
    written_slopes,
)
from tests.dated import SALES
from tests.excel.com_excel import windows_engine
from tests.page.user import User as PageUser
from tests.plates import bordered, elisa
from tests.web.serving import chromium
from xlreg.buttons.workbook_session import WorkbookSession
from xlreg.excel import page_process
from xlreg.web import server


@pytest.fixture
def analyse(user, monkeypatch):
    """Presses the button, and returns the input of the process that it starts."""
    monkeypatch.setattr(windows_engine().App, "pid", 7)
    monkeypatch.setattr(xlwings, "apps", {7: user.desktop.app})
    monkeypatch.setattr(page_process, "leave_other_excels_alone", int)
    monkeypatch.setattr(page_process, "gc", SimpleNamespace(collect=int))
    monkeypatch.setattr(page_process, "sys", SimpleNamespace(platform="win32"))
    user.excel.fill("A1", [HEADINGS, *FIRST])

    def press(on):
        with monkeypatch.context() as only_now:
            only_now.setattr(subprocess, "Popen", start := MagicMock())
            assert user.press("analyse", on=on) == ""
        assert start.call_args.args[0][0] == sys.executable
        assert start.call_args.args[0][-1] == page_process.__name__
        return start().stdin.__enter__().write.call_args.args[0]

    return press


@pytest.fixture
def opened(analyse, monkeypatch):
    """Presses the button, and returns someone who talks to its session with no browser."""

    def serve(_, session):
        visitor.session = session

    def press(on="A1"):
        page_process.main(analyse(on))
        return read_again(visitor)

    visitor = PageUser()
    monkeypatch.setattr(page_process.ExcelReach, "browse", lambda *_: True)
    monkeypatch.setattr(server.PageServer, "serve", serve)
    monkeypatch.setattr(WorkbookSession, "close", lambda _: None)
    yield press
    visitor.session.uploads.close()


def read_again(visitor):
    return visitor.edit("file", visitor.ask("start")["file"])


def added(visitor, live=False):
    reply = visitor.ask("add", live=live, ranked=False)
    return (reply.get("notice") or reply["problem"])["text"]


def written(user, count):
    return written_slopes(user.rows("Linear Coefficients"), count)


def test_a_selection_becomes_a_report_that_is_refreshed(user, analyse, monkeypatch):
    def browse(address):
        try:
            with launched as browser:
                page = browser.new_page()
                page.set_default_timeout(120_000)
                page.goto(address)
                leave_out_staff(page)
                said.set_result(add(page))
        except Exception as fault:
            said.set_exception(fault)

    said, launched = Future(), chromium()
    user.com.browse = browse
    monkeypatch.setattr(server, "FIRST_WAIT", 60)
    monkeypatch.setattr(server, "LAST_WAIT", 2)
    page_process.main(analyse("B3"))
    assert '"Linear"' in said.result(60)
    assert any("REG_" in formula for formula in user.formulas("Linear Coefficients"))
    assert written(user, 2) == pytest.approx(slopes(FIRST))

    user.excel.fill("A16", LATER)
    assert "Refreshed" in user.press("refresh")
    assert written(user, 3) == pytest.approx(slopes(ROWS))


def test_several_columns_become_one_live_report_that_is_refreshed(user, opened):
    def slope_of_sales():
        rows = user.rows("Linear Coefficients")
        return next(cell for row in rows if "sales" in row for cell in row if type(cell) is float)

    visitor = opened().edit("x", ["price"]).edit("more y", "2")
    assert '"Linear"' in added(visitor, live=True)
    assert slope_of_sales() == pytest.approx(slopes([[*r[:2], "", r[3]] for r in FIRST])[0])
    user.excel.fill("A16", LATER)
    assert "Refreshed" in user.press("refresh")
    assert slope_of_sales() == pytest.approx(slopes([[*r[:2], "", r[3]] for r in ROWS])[0])


def test_values_go_to_the_tables_workbook_and_not_to_the_active_one(user, opened):
    own, visitor = user.application.ActiveWorkbook, opened("A1:A15,C1:D15")
    other = user.application.Workbooks.Add()
    assert own.Name in added(visitor)
    assert (other.Worksheets.Count, user.application.ActiveWorkbook.Name) == (1, own.Name)
    assert written(user, 2) == pytest.approx(slopes(FIRST))
    assert not any("REG_" in each for name in user.sheet_names for each in user.formulas(name))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('Range("D5").Value = 1', "changed or moved"),
        ('Range("D16").Value = 1', "changed or moved"),
        ("Rows(1).Insert", "changed or moved"),
        ('ActiveSheet.Name = "Shops"', "renamed"),
        ("Workbooks.Add\nWorkbooks(1).Close False", "has been closed"),
    ],
)
def test_nothing_is_written_after_a_change(user, opened, change, words):
    visitor = opened()
    user.excel.run(change)
    assert words in added(visitor)
    assert len(user.sheet_names) == 1


def test_a_busy_or_ended_excel_is_told_of(user, opened):
    visitor = opened()
    user.com.lacks.add("Interactive")
    assert "Excel is busy" in added(visitor)
    xlwings.apps.clear()
    assert "has been closed" in added(visitor)


def test_reading_again_follows_a_table_that_moved_and_grew_and_keeps_the_settings(user, opened):
    visitor = opened().edit("x", ["price", "region"])
    assert read_again(visitor).described["notice"]["text"] == "The table has not changed."
    user.excel.fill("A16", LATER)
    user.excel.run("Rows(1).Insert\nColumns(1).Insert")
    assert "E20 · 18 rows, 4 columns" in read_again(visitor).described["size"]
    estimates = [value for name, value in visitor.estimates().items() if name != "Intercept"]
    assert estimates == pytest.approx(slopes(ROWS), abs=2e-3)


def test_a_part_of_a_table_does_not_grow(user, opened):
    visitor = opened("A1:D11")
    user.excel.fill("A16", LATER)
    assert "A1:D11 · 10 rows" in read_again(visitor).described["size"]
    assert "A1:D9 · 8 rows" in visitor.edit("range", "A1:F9").described["size"]
    assert "outside the selection" in visitor.edit("range", "H1:J9").view()["problem"]["text"]


def test_the_page_sees_dates_and_no_hidden_column(user, opened):
    user.excel.fill("E1", [["day"], *([45000.0 + 7 * at] for at in range(14))])
    user.excel.run('Range("E2:E15").NumberFormat = "dd.mm.yyyy"\nColumns(2).Hidden = True')
    visitor = opened().edit("y", "sales")
    kinds = {each["name"]: each["kind"] for each in visitor.described["form"]["x"]}
    assert kinds == {"price": "numbers", "region": "labels", "day": "dates"}
    visitor.edit("x", ["day"]).edit("predicting", "forecast")
    # 45000 is 15 March 2023, and the forecast starts 14 weeks later.
    assert visitor.view("predict")["predictions"]["rows"][0][0] == "2023-06-21"


def test_every_tab_and_download_works_on_a_selection(opened):
    visitor = opened().edit("x", ["price"])
    for name in ("result", "data", "compare", "predict", "test"):
        assert "problem" not in visitor.view(name)
    assert visitor.view("save")["repeating"]["formula"]["text"].startswith(
        "=REG_SUMMARY(D1:D15,A1:A15"
    )
    for name in ("report.xlsx", "report.html", "analysis.json"):
        assert "problem" not in visitor.ask("download", name=name)
    saved = visitor.download.decode()
    assert visitor.edit("x", ["staff"]).edit("saved", saved).analysis["x"] == ["price"]


def test_predictions_weights_and_rows_left_out_reach_the_workbook(user, opened):
    visitor = opened().edit("weights", "staff").edit("rows", [2], False)
    new = visitor.upload("shop,price,region,staff\nQuay,12,East,1\nMill,4,North,1\n")
    visitor.edit("predicting", "file").edit("new file", new)
    assert "is now in" in visitor.ask("add", live=False, ranked=True)["notice"]["text"]
    assert written(user, 2) == pytest.approx(slopes(FIRST[1:], weighted=True))
    cells = [cell for row in user.rows("Linear New rows") for cell in row]
    assert cells.index("Mill") < cells.index("Quay")
    assert '"Linear 2"' in added(visitor)


def test_the_question_names_as_many_visible_columns_as_fit(user):
    user.excel.fill("A1", [HEADINGS, *FIRST])
    user.excel.run("Columns(2).Hidden = True")
    user.press("linear", on="A1")
    assert "Columns: price, region, sales\n" in user.com.questions[0][0]
    user.excel.fill("E1", [[f"measure {at}" for at in range(40)], *[[1.0, 2.0] * 20] * 14])
    assert user.press("linear", on="A1") == ""
    assert "sales, measure 0, " in user.com.questions[1][0]
    assert " more\n" in user.com.questions[1][0]


def test_the_question_takes_the_word_values(user):
    user.excel.fill("A1", [HEADINGS, *FIRST])
    user.press("linear", "sales; Values; terms=price, region", on="A1")
    assert written(user, 2) == pytest.approx(slopes(FIRST))
    assert not any("REG_" in each for name in user.sheet_names for each in user.formulas(name))


def test_the_page_follows_a_workbook_that_counts_from_1904(user, opened):
    user.excel.workbook.counts_from_1904 = True
    user.excel.fill("H1", SALES)
    user.excel.run('Range("H2:H57").NumberFormat = "yyyy-mm-dd"')
    shown = json.dumps(opened("H2").view("result"))
    assert "7 days to 3 March 2024" in shown and "highest on Mondays" in shown


def test_a_plate_is_added_as_values(user, opened):
    user.excel.fill("H1", bordered(elisa(2, [100.0])[0]))
    visitor, pairs = opened("J3"), {"replicates": "1x2", "order": "down"}
    visitor.edit("mark", "standards", [0, 0, 6, 1], pairs | {"amounts": "1000", "divisor": "2.5"})
    visitor.edit("mark", "samples", [0, 2, 0, 3], pairs | {"names": ""})
    assert 'starts on the sheet "Assay". It holds values' in added(visitor)
    [sample] = [row for row in user.rows("Assay") if row[0] == "S1"]
    assert sample[4] < 100 < sample[5]
