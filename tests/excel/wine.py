"""A Windows user's account under Wine, on the Python that .ci/setup-wine installed."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.excel.simulated_excel import ComError

HOME = Path.home() / ".cache" / "xlreg-wine"
CHECKOUT = Path(__file__).resolve().parents[2]
BASE_PYTHON = HOME / "python" / "python.exe"
# Wine sets the user's folders itself, so a process inside it has to change them.
AS_USER = (
    "import json, os, subprocess, sys; os.environ.update(json.loads(sys.argv[1])); "
    "sys.exit(subprocess.call(sys.argv[2:]))"
)


def is_ready():
    return bool(shutil.which("wine")) and (HOME / "ready").exists()


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    """A registry and a Wine server of its own, so that runs cannot disturb each other."""

    def __init__(self, folder):
        for part in (HOME / "prefix").iterdir():
            if part.is_dir():
                (folder / part.name).symlink_to(part)
            else:
                shutil.copy2(part, folder)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder),
            "WINEDEBUG": "-all",
            # numpy crashes on Wine's own C runtime.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONIOENCODING": "utf-8",
        }
        # Started first, or Wine's services would hold the pipes of the first command open.
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "wineboot")

    def registry(self, *arguments):
        self._quietly("wine", "reg", *arguments, "/f")

    def processes(self, words):
        """The ids of this Wine's processes whose command holds these bytes."""
        found, prefix = set(), f"WINEPREFIX={self.environment['WINEPREFIX']}".encode()
        for process in Path("/proc").glob("[0-9]*"):
            try:
                command, variables = ((process / at).read_bytes() for at in ("cmdline", "environ"))
            except OSError:
                continue
            if words in command and prefix in variables.split(b"\0"):
                found.add(int(process.name))
        return found

    def close(self):
        self._quietly("wineserver", "--kill")

    def _quietly(self, *command):
        silence = subprocess.DEVNULL
        subprocess.run(command, env=self.environment, stdout=silence, stderr=silence, check=True)


class User:
    def __init__(self, wine, profile):
        self.wine, self.profile, self.python = wine, profile, BASE_PYTHON
        self.addin = profile / "Roaming/Microsoft/Excel/XLSTART/xlreg.xlam"
        self.logs = profile / "Local/xlreg"
        folders = {"APPDATA": "Roaming", "LOCALAPPDATA": "Local", "TEMP": "Temp", "TMP": "Temp"}
        self.variables = {"USERPROFILE": windows_path(profile)}
        for variable, name in folders.items():
            (profile / name).mkdir(parents=True, exist_ok=True)
            self.variables[variable] = windows_path(profile / name)

    def start(self, *arguments, program=None, folder=None, **variables):
        """The user's Python, or another program. Under Wine its streams must be pipes."""
        as_user = [BASE_PYTHON, "-I", "-S", "-c", AS_USER, json.dumps(self.variables | variables)]
        command = (program or self.python, *arguments)
        arguments = [windows_path(each) if isinstance(each, Path) else each for each in command]
        return subprocess.Popen(
            ["wine", *as_user, *arguments],
            cwd=folder or self.profile,
            env=self.wine.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *arguments, status=0, **variables):
        process = self.start(*arguments, **variables)
        printed = "".join(process.communicate(timeout=300))
        assert process.returncode == status, printed
        return printed

    def pip_install(self, *arguments):
        offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
        self.run("-m", "pip", "--isolated", "install", "--no-compile", *offline, *arguments)

    def xlreg_addin(self, *command, **expected):
        return self.run("-m", "xlreg", "addin", *command, **expected)


class RealWindows:
    """What `SimulatedExcel` needs of Windows, from a process that plays Excel's part."""

    def __init__(self, user, **where):
        self.process = user.start("-I", Path(__file__).with_name("com_client.py"), **where)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def load_library(self, path):
        return self._ask("load_library", path)

    def activate(self, command, mode):
        return self._ask("activate", command, mode)

    def invoke(self, method, *arguments):
        answer = self._ask("invoke", method, *arguments)
        if isinstance(answer, dict) and "failure" in answer:
            raise ComError(answer["failure"])
        return answer

    def _ask(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, self.process.stderr.read()
        return json.loads(answer)
