"""`xlreg addin`: build, install, remove and examine the add-in of each host."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from click.core import ParameterSource

from xlreg.addin.diagnosis import Status
from xlreg.addin.errors import AddinError
from xlreg.app.hosts import HOSTS, HostName
from xlreg.cli.site_address import site_address

# Each command imports its own work, so that `xlreg --help` does not load xlwings and pyOpenVBA.

NO_EXCEL = (
    "The add-in needs Excel for Windows or macOS. On this system `xlreg fit`, `xlreg eval`, "
    "`xlreg check` and the Python functions work, and so does --host libreoffice."
)
ON_MAC = (
    "On macOS the buttons of this add-in write values. REG_ formulas need Excel for Windows, "
    "LibreOffice Calc, or the Office add-in, which is --host office."
)
NO_OFFICE = (
    "This needs Excel for Windows or macOS. In Excel on the web, choose Home > Add-ins > More "
    "Settings > Upload My Add-in, and give it the site's manifest.xml."
)
_EXTENSION = "the xlreg extension for LibreOffice"
_SUFFIXES = {"excel": ".xlam", "libreoffice": ".oxt"}


_HOST = click.option(
    "--host",
    type=click.Choice(HOSTS, case_sensitive=False),
    default=lambda: "excel" if _has_excel() else "libreoffice",
    help="The spreadsheet program, or office for the add-in that Excel loads from a site. "
    "Default: excel on Windows and macOS, and else libreoffice.",
)


@click.group("addin")
def command() -> None:
    """Install, check or remove the add-in for Excel or LibreOffice Calc."""


@command.command()
@_HOST
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. Default: xlreg.xlam for Excel, and xlreg.oxt for LibreOffice.",
)
@click.pass_context
def build(context: click.Context, host: HostName, out: Path | None) -> None:
    """Write the add-in to a file, without installing it."""
    if host == "office":
        raise click.UsageError("Write the Office add-in with: xlreg site FOLDER --url ADDRESS")
    if out and context.get_parameter_source("host") is ParameterSource.DEFAULT:
        host = next((name for name in HOSTS if _SUFFIXES.get(name) == out.suffix.lower()), host)
    out = out or Path(f"xlreg{_SUFFIXES[host]}")
    if out.suffix.lower() != _SUFFIXES[host]:
        raise click.BadParameter(
            "an add-in's name must end in .xlam for Excel, and in .oxt for LibreOffice.",
            param_hint="--out",
        )
    with _plain_errors():
        out.write_bytes(_built(host))
    click.echo(
        f"Wrote {out}. To use the add-in, run `xlreg addin install` on each computer, since a "
        "copy would not find its Python."
    )
    _say_what_works(host)


def _built(host: HostName) -> bytes:
    if host == "libreoffice":
        from xlreg.libreoffice.build import build as build_extension

        return build_extension()
    from xlreg.excel.build import build, build_for_mac
    from xlreg.excel.launch import this_python

    return build_for_mac() if _system() == "darwin" else build(this_python())


@command.command()
@_HOST
@click.option(
    "--url",
    metavar="HTTPS_ADDRESS",
    callback=site_address,
    help="With --host office, the address of a site that `xlreg site --url` wrote.",
)
def install(host: HostName, url: str | None) -> None:
    """Build the add-in for this Python or site, and put it where the program loads it."""
    if (host == "office") != bool(url):
        raise click.UsageError("Give --host office and --url together, or neither.")
    with _plain_errors():
        if url:
            changed, what, next_step = _install_in_office(url)
        else:
            changed, what, next_step = (
                _install_in_excel if host == "excel" else _install_in_calc
            )()
        click.echo(f"{'Installed' if changed else 'Already up to date'}: {what}")
        click.echo(next_step)
        if host != "libreoffice":
            from xlreg.excel.sideloading import clash

            if both := clash():
                click.echo(both, err=True)
    _say_what_works(host)


def _install_in_office(url: str) -> tuple[bool, str, str]:
    from xlreg.excel.sideloading import manifest_path, sideload

    _need_excel("Nothing was installed.", NO_OFFICE)
    next_step = (
        "Start Excel, or restart it. Then open a workbook, and choose Home > Add-ins > xlreg."
    )
    return sideload(url), str(manifest_path()), next_step


def _install_in_excel() -> tuple[bool, str, str]:
    from xlreg.excel.install import install, installed_path, wanted_files

    _need_excel("Nothing was installed.")
    formulas = ", or type =REG_LINEST( in a cell" * (_system() == "win32")
    next_step = f"Start Excel, or restart it. Then open the Regression tab{formulas}."
    return install(wanted_files()), str(installed_path()), next_step


def _install_in_calc() -> tuple[bool, str, str]:
    from xlreg.libreoffice.install import install

    next_step = "Start LibreOffice Calc, or restart it. Then choose Regression > Examples."
    return install(), _EXTENSION, next_step


@command.command()
@_HOST
def uninstall(host: HostName) -> None:
    """Remove the add-in and its logs."""
    with _plain_errors():
        if host == "libreoffice":
            from xlreg.libreoffice.install import uninstall as remove_extension

            removed = remove_extension() and _EXTENSION
        elif host == "office":
            from xlreg.excel.sideloading import manifest_path, remove

            removed = _has_excel() and remove() and str(manifest_path())
        else:
            from xlreg.excel.install import installed_path, uninstall

            removed = _has_excel() and uninstall() and str(installed_path())
    click.echo(f"Removed {removed}" if removed else "The add-in is not installed.")
    if not _has_excel():
        _say_what_works(host)


@command.command()
@_HOST
def doctor(host: HostName) -> None:
    """Find out why the add-in does not work, and what to do."""
    if host == "libreoffice":
        from xlreg.libreoffice.doctor import examine
    elif host == "office":
        _need_excel("There is no add-in to check.", NO_OFFICE)
        from xlreg.excel.office_doctor import examine
    elif _system() == "darwin":
        from xlreg.excel.mac_doctor import examine
    else:
        _need_excel("There is no add-in to check.")
        from xlreg.excel.doctor import examine

    problems = 0
    with _plain_errors():
        for finding in examine():
            click.echo(f"{finding.status:<10}{finding.text}")
            problems += finding.status is Status.PROBLEM
    click.echo(f"\nProblems found: {problems or 'none'}.")
    _say_what_works(host)
    if problems:
        sys.exit(1)


def _system() -> str:
    """A function, so that mypy checks the branches of every system."""
    return sys.platform


def _has_excel() -> bool:
    return _system() in ("win32", "darwin")


def _need_excel(outcome: str, reason: str = NO_EXCEL) -> None:
    if not _has_excel():
        raise click.ClickException(f"{outcome} {reason}")


def _say_what_works(host: HostName) -> None:
    if host == "excel" and _system() != "win32":
        click.echo(ON_MAC if _has_excel() else NO_EXCEL, err=True)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except AddinError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.UsageError(f"Cannot use {error.filename}: {error.strerror}.") from None
