"""The whole chain but Excel: the installed add-in's VBA, xlwings' DLL and Windows Python."""

import os
import signal
import time
from contextlib import suppress

import pytest

from tests.excel import wine as setup
from tests.excel.sample import NA, TABLE, sample_call
from tests.excel.simulated_excel import ERROR_BASE, OMITTED, SimulatedExcel
from tests.excel.wine import CHECKOUT, RealWindows, User, Wine, windows_path
from xlreg import CellError
from xlreg.functions.catalog import FUNCTIONS

pytestmark = pytest.mark.skipif(
    not setup.is_ready(), reason="Wine and a Windows Python are absent: run .ci/setup-wine"
)

FORMULA = "REG_LINEST(Array(3#, 5#, 7#))"
FIT = [pytest.approx([2, 1])]
FAILED = [[CellError("#VALUE!")]]
RULES = (
    r"HKLM\SOFTWARE\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
)


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    wine = Wine(tmp_path_factory.mktemp("prefix"))
    yield wine
    wine.close()


@pytest.fixture(scope="module")
def user(wine, tmp_path_factory):
    """Has xlreg in a virtual environment, under a name that Windows' code page cannot spell."""
    user = User(wine, tmp_path_factory.mktemp("users") / "Zoë O'Neil & 张")
    user.run("-m", "venv", "--system-site-packages", "--without-pip", user.profile / "env")
    user.python = user.profile / "env/Scripts/python.exe"
    user.pip_install(CHECKOUT)
    assert "Installed" in user.xlreg_addin("install")
    return user


@pytest.fixture(scope="module")
def workbook_folder(tmp_path_factory):
    """Holds modules that leave a mark if they are imported in place of the real ones."""
    folder = tmp_path_factory.mktemp("downloads")
    for name in ("xlreg", "xlwings", "numpy", "sitecustomize"):
        code = "open(__file__ + '.imported', 'w').close()"
        (folder / f"{name}.py").write_text(code, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def windows(user, workbook_folder):
    path = windows_path(workbook_folder)
    with RealWindows(user, folder=workbook_folder, PYTHONPATH=path) as windows:
        yield windows


@pytest.fixture
def excel(user, windows):
    return SimulatedExcel(user.addin, windows)


def servers(wine):
    return wine.processes(b"xlwings.serve")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_gives_its_headless_result(excel, name):
    excel.fill("A1", TABLE)
    formula, expected = sample_call(name)
    assert excel.formula(formula) == [
        [pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else cell for cell in row]
        for row in expected
    ]


@pytest.mark.parametrize("code", ["#DIV/0!", "#SPILL!"])
def test_an_error_in_the_data_is_the_result(excel, code):
    excel.fill("A1", [[3.0], [5.0], [CellError(code)], [9.0]])
    assert excel.formula("REG_LINEST([A1:A4])") == [[CellError(code)]]


def test_unions_whole_columns_and_whole_rows_cross(excel):
    excel.fill("A1", [[3.0, 1.0, 4.0], [5.0, 2.0, 1.0], [9.0, 4.0, 7.0], [11.0, 5.0, 2.0]])
    assert excel.formula("REG_LINEST([A:A],[C:C,B:B])") == [pytest.approx([2, 0, 1], abs=1e-12)]
    excel.fill("A9", [[3.0, 5.0, None, 9.0], [1.0, 2.0, 3.0, 4.0]])
    assert excel.formula("REG_PREDICT([9:9],[10:10])") == [pytest.approx([3, 5, 7, 9])]
    assert excel.formula("REG_PREDICT([9:9],[10:10],[B10])") == [[pytest.approx(5)]]
    assert excel.formula("REG_PREDICT([9:9],[10:10],[C9])") == [[NA]]


def test_a_result_of_more_than_65536_rows_crosses(excel, windows):
    assert excel.formula(FORMULA) == FIT
    rows = 70_000
    x = {"bounds": [[1, rows], [1, 1]], "items": [float(i) for i in range(rows)]}
    y = x | {"items": [2 * value + 1 for value in x["items"]]}
    x["items"][-1] = {"error": ERROR_BASE + 2042}
    args = {"bounds": [[0, 2]], "items": [y, x, {"error": OMITTED}]}
    result = windows.invoke("CallUDF", "xlreg.excel.udfs", "REG_PREDICT", args)
    assert result["bounds"] == [[0, rows - 1], [0, 0]]
    assert result["items"][-2:] == [pytest.approx(y["items"][-2]), "#2042"]


def test_nothing_is_imported_from_the_current_folder_or_pythonpath(excel, workbook_folder):
    assert excel.formula(FORMULA) == FIT
    assert list(workbook_folder.glob("*.imported")) == []


def test_one_python_serves_all_and_the_next_call_replaces_it_if_it_dies(user, wine):
    others = servers(wine)
    with RealWindows(user) as windows:
        excel = SimulatedExcel(user.addin, windows)
        assert excel.formula(FORMULA) == FIT
        first = servers(wine) - others
        assert excel.formula(FORMULA) == FIT
        assert servers(wine) - others == first != set()
        for process in first:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        while servers(wine) & first:
            time.sleep(0.05)
        assert excel.formula(FORMULA) == FIT
    assert not excel.app.dialogs


def test_a_button_crosses_xlwings_server_and_no_excel_is_looked_for_at_exit(user):
    """A dictionary is the COM object that stands for Excel. The hook stops any program's start."""
    code = """if True:
        import sys, xlwings, xlreg.excel.udfs
        from win32com.client import Dispatch
        from xlwings.com_server import XLPython
        from xlreg.excel.ribbon import on_windows

        def refuse(event, details):
            if event == "subprocess.Popen":
                print("started", details[1])
                raise PermissionError

        sys.addaudithook(refuse)
        xlwings._xlwindows.App.pid = 1
        on_windows.press = lambda pc, button, log: print(button, pc.addin, pc.app.api.Count)
        excel = Dispatch("Scripting.Dictionary")._oleobj_
        print(XLPython().CallUDF(on_windows.__name__, "pressed", ("tree", excel, "a.xlam")))
    """
    assert user.run("-c", code).split() == ["tree", "a.xlam", "0", "True"]


def test_doctor_passes_a_good_installation_and_says_that_excel_is_absent(user):
    report = user.xlreg_addin("doctor")
    assert "ok        Python starts and answers" in report
    assert "ok        The add-in is installed and up to date" in report
    assert "unchecked Excel was not found" in report


def test_install_can_be_repeated_and_says_when_excel_holds_the_file(user):
    built = user.addin.read_bytes()
    user.addin.write_bytes(b"an older add-in")
    holder = user.start(
        "-c", "import sys; f = open(sys.argv[1]); print(flush=True); input()", user.addin
    )
    holder.stdout.readline()
    for command in ("install", "uninstall"):
        assert "close every Excel window" in user.xlreg_addin(command, status=1)
    holder.communicate("\n")
    assert "Installed" in user.xlreg_addin("install")
    assert user.addin.read_bytes() == built


def test_the_office_add_in_is_registered_and_removed(user):
    office = ("--host", "office")
    assert "names clash" in user.xlreg_addin("install", *office, "--url", "https://127.0.0.1:1")
    code = r"""import winreg
key = winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"SOFTWARE\Microsoft\Office\16.0\Wef\Developer")
for at in range(winreg.QueryInfoKey(key)[1]):
    name, path, _ = winreg.EnumValue(key, at)
    print(f"<Id>{name}</Id>" in open(path).read())"""
    assert user.run("-c", code).split() == ["True"]
    assert "Removed" in user.xlreg_addin("uninstall", *office)
    assert user.run("-c", code) == ""


def test_a_user_install_works_then_breaks_and_is_removed(wine, tmp_path):
    user = User(wine, tmp_path / "Иван Петров")
    user.pip_install("--user", CHECKOUT, *(setup.HOME / "wheels").glob("xlwings-*"))
    user.xlreg_addin("install")
    with RealWindows(user) as windows:
        assert SimulatedExcel(user.addin, windows).formula(FORMULA) == FIT

    (udfs,) = user.profile.glob("Roaming/Python/*/site-packages/xlreg/excel/udfs.py")
    udfs.write_text("import a_lost_package", encoding="utf-8")
    with RealWindows(user) as windows:
        excel = SimulatedExcel(user.addin, windows)
        assert excel.formula(FORMULA) == FAILED
    assert len(excel.app.dialogs) == 1
    assert "a_lost_package" in (user.logs / "python.log").read_text(encoding="utf-8")

    rule = "D4F940AB-401B-4EFC-AADC-AD5F3C50688A"
    wine.registry("add", RULES, "/v", rule, "/d", "1")
    report = user.xlreg_addin("doctor", status=1)
    wine.registry("delete", RULES)
    assert "problem   Python does not answer" in report
    assert "problem   Microsoft Defender" in report

    assert "Removed" in user.xlreg_addin("uninstall")
    assert list(user.addin.parent.iterdir()) == []
    assert not user.logs.exists()
