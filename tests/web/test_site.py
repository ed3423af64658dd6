"""`xlreg site`: what it downloads, which files it may replace, and its use with no connection."""

import hashlib
import io
import json
import re
import shutil
import tarfile
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.web.serving import choose, hosted, redrawn
from xlreg.web.site import downloads
from xlreg.web.site.downloads import SiteError
from xlreg.web.site.writing import RECORD, write_site

ROOT = Path(__file__).parents[2]
IS_KEPT = "() => navigator.serviceWorker.controller"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_pinned_libraries_suit_the_project():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    allowed = {each.name.lower(): each.specifier for each in map(Requirement, needed)}
    pins = dict(re.findall(r"(?m)^(\S+)==(\S+)", (downloads.HERE / "wheels.txt").read_text()))
    assert pins.keys() - allowed.keys() == {"et-xmlfile"}
    assert [
        name for name, version in pins.items() if version not in allowed.get(name, [version])
    ] == []


def test_it_has_at_most_twenty_megabytes_beside_the_manual(site_folder):
    files = contents(site_folder)
    assert sum(len(files[name]) for name in files if not name.startswith("manual/")) <= 20e6
    # A first visit downloads all that the service worker lists.
    assert b"manual/" not in files["offline.js"]


def test_it_replaces_and_removes_only_its_own_files(tmp_path):
    write_site(tmp_path, {"index.html": b"1", "old/a.js": b"1", "old/b.js": b"1"})
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "old/b.js").write_bytes(b"edited")
    write_site(tmp_path, {"index.html": b"2"})
    assert contents(tmp_path) == {"index.html": b"2", "CNAME": b"mine", "old/b.js": b"edited"}


@pytest.mark.parametrize("name", ["index.html", "page", "page/a.js", "page/a.js/inner", RECORD])
def test_a_file_in_the_way_stops_it_before_it_writes(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(SiteError, match="name another folder"):
        write_site(tmp_path, {"first.js": b"1", "index.html": b"1", "page/a.js": b"1"})
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"mine"]


def test_it_touches_nothing_outside_its_folder(tmp_path):
    site, mine = tmp_path / "site", tmp_path / "mine.txt"
    mine.write_bytes(b"mine")
    site.mkdir()
    record = {"xlreg": {"../mine.txt": hashlib.sha256(b"mine").hexdigest()}}
    (site / RECORD).write_text(json.dumps(record))
    write_site(site, {"index.html": b"1"})
    assert mine.exists()
    (site / "page").symlink_to(tmp_path)
    with pytest.raises(SiteError):
        write_site(site, {"page/a.js": b"1"})


def test_with_no_npm_it_downloads_from_the_users_registry_once_and_checks_the_hash(
    tmp_path, monkeypatch
):
    tarball = tmp_path / "registry" / "pyodide" / "-" / f"pyodide-{downloads.PYODIDE}.tgz"
    tarball.parent.mkdir(parents=True)
    with tarfile.open(tarball, "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("package/pyodide.mjs"), io.BytesIO())
    monkeypatch.setattr(shutil, "which", lambda _: None)
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with hosted(tmp_path / "registry") as address:
        (tmp_path / "npmrc").write_text(f"; a comment\nregistry = {address}\n")
        assert downloads.npm_registry() == address.rstrip("/")
        with pytest.raises(SiteError, match="not the expected one"):
            downloads.pyodide()
        digest = hashlib.sha256(tarball.read_bytes()).hexdigest()
        monkeypatch.setattr(downloads, "PYODIDE_SHA256", digest)
        downloads.pyodide()
    assert contents(downloads.pyodide()) == {"pyodide.mjs": b""}


def test_it_follows_an_update_and_then_works_with_no_host(page, faults, site_folder, tmp_path):
    folder = Path(shutil.copytree(site_folder, tmp_path / "xlreg"))
    with hosted(folder) as address:
        page.goto(address)
        page.wait_for_function(IS_KEPT)

        old = (folder / "index.html").read_bytes()
        new = old.replace(b"<h1>", b'<h1 id="newer">')
        hashes = (hashlib.sha256(each).hexdigest() for each in (old, new))
        (folder / "index.html").write_bytes(new)
        (folder / "offline.js").write_text((folder / "offline.js").read_text().replace(*hashes))
        page.evaluate(
            "() => { navigator.serviceWorker.oncontrollerchange = () => (window.isNew = 1); }"
        )
        page.evaluate("async () => { await (await navigator.serviceWorker.ready).update(); }")
        page.wait_for_function("() => window.isNew")
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    assert page.locator("#newer").count() == 1
    with redrawn(page):
        choose(page, ROOT / "workbooks" / "staff.csv")
    assert page.locator(".result h2").inner_text() == "salary by years and department"


def test_it_says_so_if_python_cannot_be_loaded(page, faults, site_folder, tmp_path):
    folder = Path(shutil.copytree(site_folder, tmp_path / "xlreg"))
    (folder / "python" / "pyodide.asm.wasm.gzip").unlink()
    with hosted(folder) as address:
        page.goto(address)
        assert "reload the page" in page.get_by_text("could not start").inner_text()
    page.close()
    faults.clear()
