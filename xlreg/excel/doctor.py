"""Looks for each common reason why the add-in does not work on Windows, and names the fix."""

import ctypes
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from xlreg.addin.bundle import move, repair
from xlreg.addin.diagnosis import Finding, Status, judged
from xlreg.addin.errors import AddinError
from xlreg.excel.build import build
from xlreg.excel.install import installed_path
from xlreg.excel.launch import PYTHON_LOG, Launch, dll_name, is_store_python, this_python
from xlreg.excel.sideloading import clash
from xlreg.excel.trial import calculate_in_excel, com_cache
from xlreg.excel.trust import trust_center
from xlreg.report.xlsx.addin_link import ADDIN_FILE

# Defender's rules that block Office's child processes, and its macros' calls to Win32.
CHILD_PROCESS_RULE = "d4f940ab-401b-4efc-aadc-ad5f3c50688a"
WIN32_CALL_RULE = "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"
_DEFENDER = r"Microsoft\Windows Defender"
_RULES = rf"{_DEFENDER}\Windows Defender Exploit Guard\ASR\Rules"
_BLOCKING = ("1", "6")
_INSTALL = "Close Excel and run: xlreg addin install"


def examine() -> Iterator[Finding]:
    """Yields each finding as it is made, since starting Python and Excel takes a while."""
    yield from _surroundings()
    if both := clash():
        yield Finding(Status.PROBLEM, both)
    try:
        launch = this_python()
    except AddinError as error:
        yield Finding(Status.PROBLEM, str(error))
        return
    yield Finding(Status.OK, f"xlwings' DLL is in {launch.dll_folder}.")
    needed = [_installed(launch), _python_answers(launch)]
    yield from needed
    if _setting(r"Classes\Excel.Application\CLSID", "") is None:
        yield Finding(Status.UNCHECKED, "Excel was not found, so nothing was calculated in it.")
    elif any(finding.status is Status.PROBLEM for finding in needed):
        yield Finding(Status.UNCHECKED, "Excel is tried once the problems above are fixed.")
    else:
        yield from calculate_in_excel(installed_path(), launch.log_folder)


def _surroundings() -> Iterator[Finding]:
    packages = Path(os.environ["LOCALAPPDATA"], "Packages")
    yield judged(
        not any(packages.glob("Microsoft.Office.Desktop[._]*")),
        "Excel is not the Microsoft Store edition.",
        "Excel is the Microsoft Store edition, which cannot reach Python. Uninstall it, and "
        "install Office from your Microsoft account's page.",
    )
    yield judged(
        not is_store_python(),
        "Python is not the Microsoft Store edition.",
        "Python is the Microsoft Store edition, which Excel cannot reach. Install Python from "
        "python.org, and install xlreg with that.",
    )
    yield judged(
        not _defender_blocks(CHILD_PROCESS_RULE),
        "No Defender rule was found that stops Excel from starting Python.",
        "Microsoft Defender stops Office from starting other programs. Unless it has done so "
        f"already, ask your IT department to exclude pythonw.exe in {Path(sys.executable).parent} "
        f"from rule {CHILD_PROCESS_RULE}.",
    )
    yield judged(
        not _defender_blocks(WIN32_CALL_RULE),
        "No Defender rule was found that stops the add-in from loading xlwings' DLL.",
        "Microsoft Defender stops macros that call Windows, as the add-in does to reach Python. "
        f"Unless it has done so already, ask your IT department to exclude {installed_path()} "
        f"from rule {WIN32_CALL_RULE}.",
    )
    yield trust_center(lambda key, name: _setting(key, name, of_user=True) or _setting(key, name))
    # Cleaning up temporary files can leave a library's folder without its module.
    libraries = (folder for folder in com_cache().glob("*/*-*x*") if folder.is_dir())
    yield judged(
        all((folder / "__init__.py").is_file() for folder in libraries),
        "No damage was found in pywin32's cache.",
        "pywin32's cache is damaged, which breaks the buttons. Close Excel, and delete the folder "
        f"{com_cache()}. It is made again when it is needed.",
    )
    onedrive = os.environ.get("ONEDRIVE")
    yield judged(
        not (onedrive and Path(sys.prefix).is_relative_to(onedrive)),
        "Python is outside OneDrive. Workbooks may be anywhere.",
        f"Python is in OneDrive ({sys.prefix}), which can take its files off this PC. "
        + move("a folder outside OneDrive"),
    )
    copy = Path(os.environ["APPDATA"], "Microsoft", "AddIns", ADDIN_FILE)
    yield judged(
        not copy.exists(),
        "Excel's AddIns folder holds no second copy for formulas to link to.",
        f"There is a second copy of the add-in, which turns formulas into links. Delete {copy}. "
        "Where a formula shows a path, press Fix links on the Regression tab.",
    )


def _defender_blocks(rule: str) -> bool:
    """Group policy and PowerShell keep a value for each rule. Intune keeps one list."""
    states = [_setting(key, rule) for key in (rf"Policies\{_RULES}", _RULES)]
    listed = (_setting(rf"Policies\{_DEFENDER}\Policy Manager", "ASRRules") or "").lower()
    return any(state in states or f"{rule}={state}" in listed for state in _BLOCKING)


def _setting(key: str, name: str, of_user: bool = False) -> str | None:
    if sys.platform != "win32":
        return None
    import winreg

    access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
    root = winreg.HKEY_CURRENT_USER if of_user else winreg.HKEY_LOCAL_MACHINE
    try:
        with winreg.OpenKey(root, rf"SOFTWARE\{key}", 0, access) as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
    except OSError:
        return None


def _installed(launch: Launch) -> Finding:
    path = installed_path()
    if not path.is_file():
        return Finding(Status.PROBLEM, f"The add-in is not installed. {repair(_INSTALL)}")
    return judged(
        path.read_bytes() == build(launch),
        f"The add-in is installed and up to date: {path}",
        f"The add-in was built for another Python, or another xlreg or xlwings. {repair(_INSTALL)}",
    )


def _python_answers(launch: Launch) -> Finding:
    try:
        slope, intercept = _fit_through_dll(launch, y=(3.0, 5.0, 7.0))
    except Exception as error:
        cause = str(error).partition("\n")[0]
        return Finding(
            Status.PROBLEM,
            f"Python does not answer when started as Excel starts it. {cause} The details are in "
            f"{launch.log_folder / PYTHON_LOG}. {repair()}",
        )
    return judged(
        math.isclose(slope, 2) and math.isclose(intercept, 1),
        "Python starts and answers through xlwings' DLL.",
        f"Python fitted y = 2x + 1 as {slope}x + {intercept}. {repair()}",
    )


def _fit_through_dll(launch: Launch, y: tuple[float, ...]) -> tuple[float, float]:
    """Does what vba/windows/PythonLink.cls does."""
    if sys.platform != "win32":
        raise AddinError("xlwings' DLL is for Windows.")
    import pythoncom

    class ComVariant(ctypes.Structure):
        _fields_ = (("kind", ctypes.c_int64), ("value", ctypes.c_void_p), ("_", ctypes.c_int64))

    activate = ctypes.WinDLL(str(launch.dll_folder / dll_name())).XLPyDLLActivateAuto
    command, result = launch.command.encode("mbcs"), ComVariant()
    if activate(ctypes.byref(result), command, 1):
        raise AddinError(ctypes.wstring_at(result.value))
    try:
        server = pythoncom.ObjectFromAddress(result.value, pythoncom.IID_IDispatch)
        call = (server.GetIDsOfNames("CallUDF"), 0, pythoncom.DISPATCH_METHOD, True)
        slope, intercept = server.Invoke(*call, "xlreg.excel.udfs", "REG_LINEST", [[y]])
    finally:
        activate(ctypes.byref(ComVariant()), command, -1)
    return float(slope), float(intercept)
