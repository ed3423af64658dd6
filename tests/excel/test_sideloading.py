"""`xlreg addin --host office` as on a Mac. test_under_wine.py has Windows' registry."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.web.serving import Files, hosted
from xlreg.addin.diagnosis import Finding, Status
from xlreg.cli.addin import command
from xlreg.excel import mac_doctor
from xlreg.excel.install import installed_path
from xlreg.excel.office_doctor import examine_site
from xlreg.web.office.manifest import manifest, metadata

URL = "https://127.0.0.1:1/xlreg/"


@pytest.fixture
def wef(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr("xlreg.cli.addin._system", lambda: "darwin")
    monkeypatch.setattr("xlreg.excel.install.on_mac", lambda: True)
    # On Windows itself, the user's own registry is left alone.
    monkeypatch.setattr("xlreg.excel.sideloading._registered", lambda: None)
    monkeypatch.setattr("xlreg.excel.sideloading._register", lambda _: None)
    monkeypatch.setattr(
        "xlreg.excel.office_doctor.examine_site", lambda url: Finding(Status.OK, url)
    )
    return tmp_path / "Library/Containers/com.microsoft.Excel/Data/Documents/wef"


def run(action, *more, status=0):
    result = CliRunner().invoke(command, [action, "--host", "office", *more])
    assert result.exit_code == status, result.output
    return result.output


def test_install_doctor_and_uninstall(wef):
    assert "not installed" in run("doctor", status=1)
    assert "Installed" in run("install", "--url", URL)
    assert "Already up to date" in run("install", "--url", URL.rstrip("/"))
    (path,) = wef.iterdir()
    assert path.read_bytes() == manifest(URL)
    assert f"ok        {URL}\nunchecked Excel itself was not tried" in run("doctor")
    path.write_bytes(manifest(URL).replace(b"<Version>1", b"<Version>2"))
    assert f"--url {URL}" in run("doctor", status=1)
    (wef / "other.xml").touch()
    assert "Removed" in run("uninstall")
    assert "not installed" in run("uninstall")
    assert [each.name for each in wef.iterdir()] == ["other.xml"]


def test_both_doctors_and_install_warn_of_two_add_ins(wef):
    installed_path().parent.mkdir(parents=True)
    installed_path().touch()
    assert "names clash" in run("install", "--url", URL)
    assert "problem   Both" in run("doctor", status=1)
    assert any("names clash" in finding.text for finding in mac_doctor.examine())


def test_what_cannot_be_done_is_refused_with_the_way_on(wef, monkeypatch):
    assert "--url together" in run("install", status=2)
    assert "--url together" in run("install", "--host", "excel", "--url", URL, status=2)
    assert "xlreg site" in run("build", status=2)
    monkeypatch.setattr("xlreg.cli.addin._system", lambda: "linux")
    assert "Upload My Add-in" in run("install", "--url", URL, status=1)
    assert not wef.exists()


class SharedFiles(Files):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()


def test_doctor_says_what_is_wrong_with_a_site(tmp_path):
    with hosted(tmp_path, SharedFiles) as shared, hosted(tmp_path) as private:
        assert "xlreg site FOLDER" in examine_site(shared).text
        (tmp_path / "functions.json").write_text("<html>Sign in</html>")
        assert "xlreg site FOLDER" in examine_site(shared).text
        (tmp_path / "functions.json").write_bytes(metadata())
        assert examine_site(shared).status is Status.OK
        assert "Access-Control-Allow-Origin" in examine_site(private).text
    assert "does not answer" in examine_site(shared).text
