"""Looks for the reasons why the ribbon does not work on macOS, and names the fix."""

import subprocess
from collections.abc import Iterator

from xlreg.addin.diagnosis import Finding, Status, judged
from xlreg.excel import mac_launch
from xlreg.excel.install import wanted_files
from xlreg.excel.sideloading import clash


def examine() -> Iterator[Finding]:
    for path, content in wanted_files().items():
        yield judged(
            path.is_file() and path.read_bytes() == content,
            f"Installed and up to date: {path}",
            f"{path.name} is missing, or was made for another Python or xlreg. Quit Excel and "
            "run: xlreg addin install",
        )
    if both := clash():
        yield Finding(Status.PROBLEM, both)
    command = mac_launch.python_command("-c", f"import {mac_launch.MODULE}")
    started = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    cause = started.stderr.strip().rpartition("\n")[2]
    yield judged(
        started.returncode == 0,
        "Python starts as the ribbon starts it.",
        f"Python does not start as the ribbon starts it. {cause}. Install xlreg again with pip.",
    )
    yield Finding(
        Status.UNCHECKED,
        "Excel itself was not tried. Press Help on its Regression tab, and allow it when macOS "
        f"asks. The buttons' log is {mac_launch.log_path()}",
    )
