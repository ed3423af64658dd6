"""Where a report may be written, and in which format."""

import os
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from xlreg.app.hosts import HostName
from xlreg.cli.fitting.failures import BadFile
from xlreg.document.result import FitResult

# The version of Excel that XlsxWriter claims to be.
_XLSXWRITER = "12.0000"


def is_html(out: Path) -> bool:
    return out.suffix.lower() == ".html"


def save_report(result: FitResult, out: Path, live: bool, host: HostName) -> None:
    # Each writer is imported here, so that no other run waits for it.
    if not is_html(out):
        from xlreg.report.building import report_of
        from xlreg.report.xlsx.writer import write_report

        write_report(report_of(result, live), out, host=host)
        return
    from xlreg.report.html.document import html_report
    from xlreg.report.saving import replacing

    with replacing(out) as partial:
        partial.write_bytes(html_report(result))


def check_destination(out: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    """Raises BadFile or OSError if no report may go there. Call it before a long fit."""
    if any(out.exists() and each.exists() and out.samefile(each) for each in inputs):
        raise BadFile(out, "This is an input, which is never overwritten. Give --out a new name.")
    if (suffix := out.suffix.lower()) not in (".xlsx", ".html"):
        raise BadFile(out, "The report's name must end in .xlsx or .html.")
    # A link's target is what gets written, so the rules hold for it.
    target = Path(os.path.realpath(out)) if out.is_symlink() else out
    if target.is_symlink():
        raise BadFile(out, "This link leads round in a circle. Give --out a new name.")
    if target.suffix.lower() != suffix:
        raise BadFile(out, f"This is a link to {target}, and a report's name must end in {suffix}.")
    if not target.parent.is_dir():
        raise BadFile(out, f"There is no folder {target.parent}.")
    if out.exists() and not out.is_file():
        raise BadFile(out, "This is not a file. Give --out a new name.")
    if out.exists() and not overwrite and out.stat().st_size and not _is_untouched_report(out):
        raise BadFile(
            out,
            "This file exists, and is not a report as xlreg left it. Give --out a new name, or "
            "add --overwrite.",
        )


def _is_untouched_report(path: Path) -> bool:
    """Whether xlreg saved the file last. Saving again changes its date, author or program."""
    if is_html(path):
        from xlreg.report.html.document import is_untouched

        return is_untouched(path.read_bytes())
    from openpyxl.xml.functions import fromstring

    try:
        with ZipFile(path) as archive:
            properties = fromstring(archive.read("docProps/core.xml"))
            program = fromstring(archive.read("docProps/app.xml")).findtext("{*}AppVersion")
    except (BadZipFile, KeyError, SyntaxError, ValueError):
        return False
    author, editor, created, modified = (
        properties.findtext("{*}" + name)
        for name in ("creator", "lastModifiedBy", "created", "modified")
    )
    return bool(author == editor == "xlreg" and created == modified and program == _XLSXWRITER)
