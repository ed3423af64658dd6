"""The files of the static site."""

import datetime as dt
import gzip
import hashlib
import html
import json
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from xlreg.functions.catalog import FUNCTIONS
from xlreg.report import write_report
from xlreg.report.html.assets import policy_text
from xlreg.report.tour.self_test import SELF_TEST, self_test
from xlreg.web.files import POLICY, page_files
from xlreg.web.manual.rendering import manual_files
from xlreg.web.office import manifest
from xlreg.web.office.host import PANE_BUTTONS
from xlreg.web.office.lookups import MOST_CELLS
from xlreg.web.site import downloads
from xlreg.web.site.bytecode import Files, compiled, unzipped, zipped
from xlreg.web.site.downloads import HERE

PACKAGE = HERE.parents[1]
# Fixed, so that an unchanged site keeps its bytes.
_CREATED = dt.datetime(2026, 1, 1)
# The starts of the paths that no browser needs: of xlreg, the libraries and Python's own modules.
_UNUSED = re.compile(
    r"xlreg/(cli|docs|excel|libreoffice|web/(manual|site|static/(office|page|transport)))/"
    r"|.*/__pycache__/"
    r"|numpy/(f2py|testing|_pyinstaller|_core/include|.*/_examples|.*_tests\.)|.*/tests/"
    r"|olefile/(olefile2|doc)|.*\.(pyi|pxd|a)$|[^/]*\.dist-info/RECORD"
    r"|(_pyrepl|doctest|imaplib|mailbox|multiprocessing|pdb|pydoc|unittest|wsgiref|xmlrpc)\b"
    r"|(bdb|ftplib|modulefinder|optparse|pickletools|pstats|smtplib|trace)\b"
    r"|(http/server|logging/(config|handlers))\b"
)
# The worker alone may compile WebAssembly, and look for the blob that says a question is wanted.
_WORKER_POLICY = POLICY | {"script-src": "'self' 'wasm-unsafe-eval'", "connect-src": "'self' blob:"}
# Office.js loads more of itself, with code and styles in text. It connects to nothing but Excel.
_OFFICE_POLICY = POLICY | {
    "script-src": "'self' 'unsafe-eval' https://appsforoffice.microsoft.com "
    "https://officeapis.public.onecdn.static.microsoft https://ajax.aspnetcdn.com",
    "style-src": "'self' 'unsafe-inline'",
}


def site_files(on_step: Callable[[str], None], url: str | None = None) -> Files:
    """Every file by its path, and with a `url` the Office add-in's. Raises SiteError or OSError."""
    on_step("Downloading Pyodide and the libraries")
    runtime, wheels = downloads.pyodide(), downloads.wheels()
    on_step("Compiling")
    recipe = b"".join(path.read_bytes() for path in sorted(HERE.glob("*.*")))
    kept = downloads.cached("python", recipe, lambda folder: _pack(folder, runtime, wheels))
    own = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in PACKAGE.rglob("*")
        if path.is_file()
    }
    files = page_files() | {f"python/{path.name}": path.read_bytes() for path in kept.iterdir()}
    files["python/xlreg.gzip"] = _packed(_bundle(own))
    files["python.js"] = (HERE / "python.js").read_bytes()
    page = files["index.html"]
    files["index.html"] = _static_page(page, POLICY, '<meta name="xlreg-site">')
    files["offline.js"] = _service_worker(files)
    # After the service worker's list, so that a first visit does not download the manual.
    files |= manual_files()
    # The service worker must not keep these, since it would serve them under its own policy.
    return files | (office_files(page, url) if url else {})


def office_files(page: bytes, url: str) -> Files:
    """What the Office add-in adds to a site at `url`. Its page is the site's, with Office.js."""
    offered = {"names": list(FUNCTIONS), "buttons": [each.id for each in PANE_BUTTONS]}
    functions = html.escape(json.dumps(offered | {"mostCells": MOST_CELLS}))
    head = (
        '<meta name="xlreg-site" content="office">'
        f'<meta name="xlreg-functions" content="{functions}">'
        f'<script src="{manifest.OFFICE_JS}"></script><script src="{manifest.SCRIPT}"></script>'
    )
    return {
        manifest.PAGE: _static_page(page, _OFFICE_POLICY, head),
        manifest.METADATA: manifest.metadata(),
        "manifest.xml": manifest.manifest(url),
        SELF_TEST: _self_test(),
    }


def _self_test() -> bytes:
    """For the add-in's users, who have no Python to write it with."""
    with tempfile.TemporaryDirectory() as folder:
        write_report(self_test(), path := Path(folder, SELF_TEST), _CREATED, "office")
        return path.read_bytes()


def _pack(folder: Path, runtime: Path, wheels: list[Path]) -> None:
    """Writes the part of the site that is the same whatever xlreg's own code is."""
    lock = json.loads((runtime / "pyodide-lock.json").read_bytes()) | {"packages": {}}
    standard = zipped(_needed(unzipped(runtime / "python_stdlib.zip")))
    libraries = {name: content for wheel in wheels for name, content in unzipped(wheel).items()}
    files = {
        "pyodide.mjs": (runtime / "pyodide.mjs").read_bytes(),
        "pyodide.asm.mjs": (runtime / "pyodide.asm.mjs").read_bytes(),
        "pyodide-lock.json": json.dumps(lock).encode(),
        "pyodide.asm.wasm.gzip": _packed((runtime / "pyodide.asm.wasm").read_bytes()),
        "python_stdlib.zip.gzip": _packed(standard),
        "libraries.gzip": _packed(_bundle(libraries)),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _needed(files: Files) -> Files:
    return compiled({name: content for name, content in files.items() if not _UNUSED.match(name)})


def _bundle(files: Files) -> bytes:
    """A line of JSON with each file's path and size, and then the files, compiled."""
    files = _needed(files)
    sizes = [[name, len(content)] for name, content in files.items()]
    return b"".join([json.dumps(sizes).encode(), b"\n", *files.values()])


def _packed(content: bytes) -> bytes:
    """Compressed here, since a host may not do it. It is not named .gz, which some hosts unpack."""
    return gzip.compress(content, 6, mtime=0)


def _static_page(page: bytes, policy: dict[str, str], tags: str) -> bytes:
    """The page with these tags and its policy, for which a static host sends no header."""
    start = b'<meta charset="utf-8">'
    added = f'<meta http-equiv="Content-Security-Policy" content="{policy_text(policy)}">{tags}'
    return page.replace(start, start + added.encode())


def _service_worker(files: Files) -> bytes:
    """Its text changes with any file, which is how a browser learns of a new version."""
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    site = json.dumps({"hashes": hashes, "policy": policy_text(_WORKER_POLICY)})
    return (HERE / "offline.js").read_bytes().replace(b'{ hashes: {}, policy: "" }', site.encode())
