"""A real Chromium, and the page served in both ways."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.web.serving import chromium, hosted, opened

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`${event.violatedDirective} blocked ${event.blockedURI}`))"""


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def faults():
    """What went wrong in the browser. A test that expects a fault takes it out."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, faults, serve):
    """A new profile. An error, a breach of the policy or a request to elsewhere is a fault.

    It takes `serve` so that it closes before its servers do.
    """

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")):
            faults.append(f"A request for {request.url}")

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("request", check)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        yield context.new_page()


@pytest.fixture
def serve():
    """Runs `xlreg open` with the arguments given, and returns its address."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(opened(*arguments)).address


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted") / "xlreg"
    command = [sys.executable, "-m", "xlreg", "site", folder, "--url", "https://example.org/xlreg"]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture(scope="session")
def site(site_folder):
    """The static site's address."""
    with hosted(site_folder) as address:
        yield address


@pytest.fixture(params=["local", "static"])
def address(request, serve):
    return serve() if request.param == "local" else request.getfixturevalue("site")


@pytest.fixture
def axe():
    """Gives the serious findings of axe-core on a page."""
    if not AXE.exists():
        pytest.skip("axe-core is absent: run npm install")

    def findings(page):
        page.evaluate(AXE.read_text(encoding="utf-8"))
        # Its own copy of the styles would breach the page's policy.
        found = page.evaluate("axe.run({preload: false})")["violations"]
        serious = (each for each in found if each["impact"] in ("serious", "critical"))
        return [(each["id"], [node["html"] for node in each["nodes"][:3]]) for each in serious]

    return findings
