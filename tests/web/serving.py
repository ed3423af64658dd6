"""Starts the browser and the servers, for tests and benchmarks."""

import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright


def chromium():
    """A context that runs the browser. Where there is none, the test is skipped at this call."""
    return _launched(shutil.which("chromium") or pytest.skip("chromium is not on the path"))


@contextmanager
def _launched(program):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@contextmanager
def running(*arguments):
    """A Python process whose first line of output is its `address`."""
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().strip()
            yield process
        finally:
            process.terminate()


def opened(*arguments):
    return running("-m", "xlreg", "open", "--no-browser", *arguments)


class Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        # As on GitHub Pages.
        self.send_header("Cache-Control", "max-age=600")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder, handler=Files):
    """Serves a folder below the root, as a project's GitHub Pages are, and yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def redrawn(page, charts=""):
    """Waits for a new result, with those of its charts that match a selector."""
    page.evaluate("() => { window.before = document.querySelector('.result > section'); }")
    yield
    page.wait_for_function(
        """(charts) => document.querySelector('.result > section') !== window.before
            && !document.querySelector(`.result-stale${charts}`)""",
        arg=charts,
    )


def choose(page, file):
    with page.expect_file_chooser() as dialog:
        page.locator("#choose").click()
    dialog.value.set_files(file)


def connected(page, address):
    """Loads the page with its transport alone, as `window.ask`."""
    page.route("**/main.js", lambda route: route.fulfill(content_type="text/javascript"))
    page.goto(address)
    page.evaluate("async () => { window.ask = (await import('./transport.js')).connect(); }")
    return page
