"""The route on macOS, with no Mac: its VBA, its shell command, its AppleScript terms."""

import importlib
import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, create_autospec

import pyopenvba
import pytest
import xlwings
from click.testing import CliRunner
from xlwings import mac_dict

from tests.excel.simulated_excel import InProcess, SimulatedExcel
from xlreg import CellError
from xlreg.buttons.actions import ACTIONS, press
from xlreg.cli.addin import command
from xlreg.excel import mac_launch
from xlreg.excel.build import build_for_mac
from xlreg.report.sheets.description import Printing

# Excel's AppleScript dictionary as xlwings ships it, and appscript's own words.
TERMS = {
    entry[0]
    for kind in ("classes", "enums", "properties", "elements", "commands")
    for entry in getattr(mac_dict, kind)
} | {"get", "set", "end"}


class Reference:
    """An appscript reference that takes only real terms, and notes the commands sent."""

    def __init__(self, sent, path=""):
        vars(self).update(sent=sent, path=path)

    def __getattr__(self, term):
        assert term in TERMS
        return Reference(self.sent, f"{self.path}.{term}")

    def __getitem__(self, key):
        return Reference(self.sent, f"{self.path}[{key}]")

    def __call__(self, *_, **named):
        assert named.keys() <= {"new", "at", "show_series_name", "show_value"}
        self.sent.append(self.path)


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setitem(sys.modules, "appscript", SimpleNamespace(k=Reference([])))
    return importlib.import_module("xlreg.excel.live.mac")


@pytest.fixture
def osascript(monkeypatch):
    run = MagicMock(return_value=subprocess.CompletedProcess([], 0, "größe\n", ""))
    monkeypatch.setattr(subprocess, "run", run)
    return run


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "Zoë O'Neil & 张 $HOME"
    monkeypatch.setattr(Path, "home", lambda: home)
    return home


@pytest.fixture
def mac_excel(tmp_path):
    (tmp_path / "xlreg.xlam").write_bytes(build_for_mac())
    assert pyopenvba.check_file(tmp_path / "xlreg.xlam").issues == ()
    return SimulatedExcel(tmp_path / "xlreg.xlam", InProcess())


def test_the_script_is_told_nothing_but_the_button(mac_excel):
    for button in mac_excel.callbacks:
        mac_excel.press(button)
    script = mac_launch.script_path().name
    assert mac_excel.windows.commands == [(script, "press", button) for button in ACTIONS]
    assert not mac_excel.app.dialogs


def test_a_missing_script_is_a_plain_message(mac_excel):
    mac_excel.windows.start_failure = "Invalid procedure call"
    mac_excel.press("help")
    ((_, message, _, _),) = mac_excel.app.dialogs
    assert "xlreg addin doctor" in message


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sh")
def test_the_scripts_command_starts_this_python_from_any_path(home, monkeypatch):
    python = home / 'my "env"' / "python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$@"\n', encoding="utf-8")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    (line,) = re.findall("do shell script (.*)", mac_launch.script().decode("ascii"))
    pieces = re.findall(r'"((?:\\.|[^"\\])*)"|character id (\d+)|quoted form of buttonId', line)
    whole = re.fullmatch(r'(?:(?:"(?:\\.|[^"\\])*"|\([\w ]+\))(?: & |$))+', line)
    assert whole
    shell = "".join(
        chr(int(number)) if number else re.sub(r"\\(.)", r"\1", text) for text, number in pieces
    )
    subprocess.run(["sh", "-c", shell.replace("on_mac ", "on_mac 'tree'")], check=True)
    log, deadline = mac_launch.log_path(), time.monotonic() + 10
    while not (log.exists() and log.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert log.read_text(encoding="utf-8") == "-E -P -m xlreg.excel.ribbon.on_mac tree\n"


def test_install_doctor_and_uninstall_say_what_works(home, monkeypatch, osascript):
    def run(name):
        result = CliRunner().invoke(command, [name])
        return result.exit_code, result.output

    monkeypatch.setattr("xlreg.cli.addin._system", lambda: "darwin")
    monkeypatch.setattr("xlreg.excel.install.on_mac", lambda: True)
    assert run("doctor")[0] == 1
    status, told = run("install")
    assert (status, "write values" in told, "=REG_LINEST(" in told) == (0, True, False)
    assert {path.parent.name: path.name for path in home.rglob("xlreg*")} == {
        "com.microsoft.Excel": "xlreg.applescript",
        "Excel": "xlreg.xlam",
    }
    status, told = run("doctor")
    assert (status, "unchecked Excel itself was not tried" in told) == (0, True)
    osascript.return_value = subprocess.CompletedProcess([], 1, "", "Trace\nNo module appscript\n")
    assert "problem   Python does not start as the ribbon starts it. No module" in run("doctor")[1]
    assert "Removed" in run("uninstall")[1]
    assert list(home.rglob("xlreg*")) == []


def test_charts_and_formats_use_only_terms_that_excel_has(mac):
    sent = []
    api = Reference(sent)
    part = SimpleNamespace(api=api, impl=SimpleNamespace(api=api))
    chart, desktop = SimpleNamespace(api=(None, api), legend=part), mac.Mac(None)
    desktop.local_formula(part)
    desktop.set_local_format(part, "0,0")
    desktop.set_rule_format(part, "0.0")
    desktop.add_series(chart)
    desktop.set_series_ranges(part, part, part)
    desktop.dash_series(part)
    desktop.show_name(part)
    desktop.remove_legend_entry(chart, 4)
    assert (len(sent), sent[-1]) == (10, ".legend_entries[4].delete")


def test_pages_and_panes_use_only_terms_that_excel_has(mac):
    sent = []
    part = SimpleNamespace(api=Reference(sent), page_setup=SimpleNamespace(api=Reference(sent)))
    desktop = mac.Mac(None)
    desktop.book = part
    desktop.set_up_page(part, Printing(heading_row=1, breaks=[40]))
    desktop.freeze_rows(1)
    assert not desktop.is_protected(part)
    assert {".rows[40].page_break.set", ".windows[1].split_row.set"} <= set(sent)


@pytest.mark.parametrize(
    ("values", "shown", "cells"),
    [
        (2, "2", [[2.0]]),
        (["", "#N/A", False], ["", "#N/A", "FALSE"], [[None, "#N/A", False]]),
        ([[1.5], [Ellipsis], [""]], [["##"], ["#N/A"], ["##"]], [[1.5], ["#N/A"], ["#VALUE!"]]),
    ],
)
def test_errors_are_told_from_blanks_and_from_text(mac, monkeypatch, values, shown, cells):
    source = MagicMock()
    source.api.value2.get.return_value, source.api.string_value.get.return_value = values, shown
    monkeypatch.setattr(mac.Mac, "range", lambda *_: source)
    if len(cells) > 1:
        cells = [cells[0], *([CellError(code)] for (code,) in cells[1:])]
    assert mac.Mac(None).read(None) == cells


def test_a_question_is_an_argument_and_never_part_of_the_script(mac, osascript):
    assert mac.Mac(None).ask('-e "y"', "größe") == "größe"
    *script, question, default = osascript.call_args.args[0]
    assert (question, default, script[-1]) == ('-e "y"', "größe", "xlreg")
    osascript.return_value = subprocess.CompletedProcess([], 1, "", "User canceled. (-128)")
    assert mac.Mac(None).ask("Which?", "") is None


@pytest.mark.parametrize("button", ["check", "explain", "links"])
def test_the_buttons_for_formulas_say_that_they_need_windows(mac, osascript, button):
    press(mac.Mac(SimpleNamespace(books=[])), button, Path())
    assert "cannot calculate on a Mac" in osascript.call_args.args[0][-1]


def test_a_refusal_to_control_excel_names_the_setting(mac, osascript, monkeypatch):
    app = create_autospec(xlwings.App, instance=True)
    app.books = MagicMock(__len__=MagicMock(side_effect=RuntimeError("OSERROR: -1743")))
    monkeypatch.setattr(xlwings, "apps", SimpleNamespace(active=app))
    importlib.import_module(mac_launch.MODULE).main("linear")
    assert "Automation" in osascript.call_args.args[0][-1]
