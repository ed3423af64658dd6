"""How the add-in starts this Python. All of it is fixed when the add-in is built."""

import ctypes
import os
import site
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from xlreg.addin.bundle import is_bundled, move, repair
from xlreg.addin.errors import AddinError

EXCEL_LOG = "excel.log"
PYTHON_LOG = "python.log"
# xlwings' DLL copies the command into a buffer of 2,048 bytes, and a longer one ends Excel.
LONGEST_COMMAND = 2000
# The folders that Python and pywin32 need, which hold the user's name.
_FOLDER_VARIABLES = ("APPDATA", "PYTHONUSERBASE", "TEMP", "TMP", "USERPROFILE")


@dataclass(frozen=True)
class Launch:
    command: str
    dll_folder: Path
    log_folder: Path


def this_python() -> Launch:
    python, logs = Path(sys.executable), log_folder()
    if sys.platform != "win32":
        return Launch(launch_command(python, logs, {}), Path(sys.prefix), logs)
    # pythonw opens no console window.
    python = _path_for_dll(python.with_name("pythonw.exe"))
    # The DLL passes the environment on in the system's code page too, which spoils other letters.
    non_ansi = {
        name: os.environ[name]
        for name in _FOLDER_VARIABLES
        if not _fits_code_page(os.environ.get(name, ""))
    }
    return Launch(launch_command(python, logs, non_ansi), _dll_folder(), logs)


def launch_command(python: Path, logs: Path, environment: dict[str, str]) -> str:
    """The command line that starts xlwings' server. The DLL fills in $(CLSID)."""
    log = str(logs / PYTHON_LOG)
    steps = [
        "import os, site, sys",
        # Excel's current folder is often a workbook's.
        "os.chdir(sys.base_prefix)",
        f"os.environ.update({environment!a})",
        # The log comes before any package, so that it shows why one does not load.
        f"os.makedirs({str(logs)!a}, exist_ok=True)",
        f"sys.stdout = sys.stderr = open({log!a}, 'a', 1, 'utf-8')",
        "site.main()",
        "import xlreg.excel.udfs, xlwings",
        "xlwings.serve('$(CLSID)')",
    ]
    # -E and -P keep PYTHONPATH and the current folder off the import path. -I does both, and also
    # hides what `pip install --user` installed. -S puts site.main() off until above.
    isolation = ["-I"] if is_bundled() else ["-E", "-P"]
    flags = subprocess.list2cmdline([*isolation, "-S", "-c", "; ".join(steps)])
    command = f'"{python}" {flags}'
    if len(command.encode()) > LONGEST_COMMAND:
        raise AddinError(
            f"The paths of Python ({python}) and of your user folder are too long for Excel to "
            "start it. " + move("a short folder, such as C:\\xlreg")
        )
    return command


def log_folder() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or Path.home()) / "xlreg"


def is_store_python() -> bool:
    """Whether this Python is the Microsoft Store edition, which Windows keeps apart from Excel."""
    return "WindowsApps" in Path(sys.base_prefix).parts


def dll_name() -> str:
    """The DLL for this process. Excel picks its own, which lies in the same folder."""
    return f"xlwings{64 if sys.maxsize > 2**32 else 32}-{metadata.version('xlwings')}.dll"


def _dll_folder() -> Path:
    """Where pip put xlwings' DLLs: in the environment, the user's folder or Python's own."""
    for folder in (sys.prefix, site.getuserbase(), sys.base_prefix):
        if Path(folder, dll_name()).is_file():
            return Path(folder)
    if sysconfig.get_platform() == "win-arm64":
        raise AddinError(
            "This Python is for Arm64, for which xlwings has no DLL. Install the x64 Python from "
            "python.org (Windows installer, 64-bit), which runs on Arm too, and install xlreg "
            "with that."
        )
    raise AddinError(
        f"{dll_name()} is missing from {sys.prefix}. An antivirus program may have removed it. "
        + repair(
            f'To get it back, run: "{sys.executable}" -m pip install --force-reinstall --no-deps '
            f"xlwings=={metadata.version('xlwings')}"
        )
    )


def _fits_code_page(text: str) -> bool:
    return text.encode("mbcs", "replace").decode("mbcs") == text


def _path_for_dll(python: Path) -> Path:
    """The DLL takes its command in the system's code page, which a short (8.3) name fits."""
    if sys.platform != "win32" or _fits_code_page(str(python)):
        return python
    short = ctypes.create_unicode_buffer(32768)
    ctypes.windll.kernel32.GetShortPathNameW(str(python.parent), short, len(short))
    if not short.value or not _fits_code_page(short.value):
        raise AddinError(
            f"Excel cannot start Python from {python.parent}, because of letters in that path. "
            + move("a folder with a plain name, such as C:\\xlreg")
        )
    return Path(short.value, python.name)
