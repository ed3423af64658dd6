"""Gives Excel the Office add-in's manifest, and takes it away again. See web/office."""

import sys
from contextlib import suppress
from pathlib import Path

from xlreg.addin.errors import AddinError
from xlreg.excel import install as files
from xlreg.excel.launch import is_store_python, log_folder
from xlreg.report.xlsx.addin_link import OFFICE_ID
from xlreg.web.office.manifest import manifest

_MAC_FOLDER = "Library/Containers/com.microsoft.Excel/Data/Documents/wef"
# Each value here names an add-in by its id, and holds the path of its manifest.
_KEY = r"Software\Microsoft\Office\16.0\WEF\Developer"


def manifest_path() -> Path:
    return (Path.home() / _MAC_FOLDER if files.on_mac() else log_folder()) / "xlreg-manifest.xml"


def is_sideloaded() -> bool:
    path = manifest_path()
    return path.is_file() and (files.on_mac() or _registered() == str(path))


def sideload(url: str) -> bool:
    """Whether anything had to change."""
    if is_store_python():
        raise AddinError(
            "Python is the Microsoft Store edition, whose settings Excel cannot see. Install "
            "Python from python.org, and install xlreg with that."
        )
    was_there = is_sideloaded()
    changed = files.install({manifest_path(): manifest(url)})
    _register(str(manifest_path()))
    return changed or not was_there


def remove() -> bool:
    """Whether any part of it was there."""
    path = manifest_path()
    was_there = path.exists() or _registered() is not None
    _register(None)
    files.delete(path)
    if not files.on_mac():
        with suppress(OSError):
            path.parent.rmdir()
    return was_there


def clash() -> str | None:
    """What to tell a user who has both add-ins."""
    if not (is_sideloaded() and files.installed_path().exists()):
        return None
    harm = "Excel has two Regression tabs" if files.on_mac() else "REG_ formulas may give #REF!"
    return (
        f"Both of xlreg's add-ins are installed, and their names clash, so {harm}. Close Excel, "
        "and remove one: xlreg addin uninstall --host excel, or --host office"
    )


def _registered() -> str | None:
    if sys.platform != "win32":
        return None
    import winreg

    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            return str(winreg.QueryValueEx(key, OFFICE_ID)[0])
    except OSError:
        return None


def _register(path: str | None) -> None:
    if sys.platform != "win32" or path == _registered():
        return
    import winreg

    try:
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _KEY) as key:
            if path:
                winreg.SetValueEx(key, OFFICE_ID, 0, winreg.REG_SZ, path)
            else:
                winreg.DeleteValue(key, OFFICE_ID)
    except OSError:
        raise AddinError(
            rf"Windows will not let xlreg change HKEY_CURRENT_USER\{_KEY}. Ask your IT department."
        ) from None
