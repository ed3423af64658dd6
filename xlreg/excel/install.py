"""Puts the add-in where Excel loads it, and takes it away again."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from xlreg.addin.errors import AddinError
from xlreg.excel import mac_launch
from xlreg.excel.build import build, build_for_mac
from xlreg.excel.launch import EXCEL_LOG, PYTHON_LOG, log_folder, this_python
from xlreg.report.xlsx.addin_link import ADDIN_FILE

_MAC_STARTUP = "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized"


def on_mac() -> bool:
    return sys.platform == "darwin"


def installed_path() -> Path:
    """Excel opens what is in this folder whenever it starts, and by default trusts its macros."""
    if on_mac():
        return Path.home() / _MAC_STARTUP / "Excel" / ADDIN_FILE
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_FILE)


def wanted_files() -> dict[Path, bytes]:
    """What an installation for this Python consists of."""
    if on_mac():
        return {mac_launch.script_path(): mac_launch.script(), installed_path(): build_for_mac()}
    return {installed_path(): build(this_python())}


def install(files: dict[Path, bytes]) -> bool:
    """Whether anything had to change."""
    changed = False
    for path, content in files.items():
        # Excel would try to open a half-written file, so it is written one folder up.
        draft = path.parent.with_name(f"{path.name}.new")
        try:
            if not path.is_file() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(content)
                draft.replace(path)
                changed = True
        except PermissionError:
            raise _refused(path) from None
        finally:
            with suppress(OSError):
                draft.unlink()
    return changed


def uninstall() -> bool:
    """Whether the add-in was there. Its logs go too."""
    was_there = installed_path().exists()
    if on_mac():
        others = [mac_launch.script_path(), mac_launch.log_path()]
    else:
        others = [log_folder() / EXCEL_LOG, log_folder() / PYTHON_LOG]
    for path in (installed_path(), *others):
        delete(path)
    # The logs' folder stays if anyone has put something else in it.
    with suppress(OSError):
        others[-1].parent.rmdir()
    return was_there


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except PermissionError:
        raise _refused(path) from None


def _refused(path: Path) -> AddinError:
    if on_mac():
        return AddinError(
            f"macOS will not let xlreg change {path}. Allow Terminal to use other apps' data in "
            "System Settings > Privacy & Security, and run this command again."
        )
    return AddinError(
        f"Windows will not let xlreg change {path}, most likely because Excel has it open. "
        "Save your work, close every Excel window and run this command again."
    )
