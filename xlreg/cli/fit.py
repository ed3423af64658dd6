"""`xlreg fit`: fits the table in a file, prints a summary and writes a report."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from xlreg.app.files import blaming
from xlreg.app.hosts import HOSTS, HostName
from xlreg.app.request import FileTable, Request
from xlreg.app.running import run
from xlreg.cli.fitting.failures import BadFile, as_click_errors
from xlreg.cli.fitting.output import print_predictions, print_summary
from xlreg.cli.fitting.report_file import check_destination, is_html, save_report
from xlreg.cli.options import ENCODING
from xlreg.cli.printing import printable
from xlreg.cli.progress import working
from xlreg.data import limits
from xlreg.document.record import as_json
from xlreg.formula.addresses import LAST_ROW, Box
from xlreg.functions.options import MODELS

_FILE = click.Path(dir_okay=False, path_type=Path)


def _box(_: click.Context, __: click.Parameter, text: str | None) -> Box | None:
    """The cells of A1:C40, or of whole columns such as A:C."""
    whole = re.fullmatch(r"([A-Z]+):([A-Z]+)", (text or "").upper())
    try:
        return Box.named(f"{whole[1]}1:{whole[2]}{LAST_ROW}" if whole else text) if text else None
    except ValueError:
        raise click.BadParameter(f"{text} is not a range such as A1:C40.") from None


@click.command("fit")
@click.argument("file", type=_FILE)
@click.option(
    "--y",
    required=True,
    multiple=True,
    metavar="NAME",
    help="The column to explain. Repeat for replicates, or for a fit of each: see y_columns.",
)
@click.option(
    "--x",
    multiple=True,
    metavar="NAME",
    help="A column that explains it. Repeat for more. Default: the rest, but for names and ids.",
)
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    help="Default: linear, or forecast with --forecast.",
)
@click.option(
    "--options", multiple=True, metavar="TEXT", help='As in a formula: "degree=2; se=hc3".'
)
@click.option("--weights", metavar="NAME", help="The column of weights.")
@click.option("--sheet", metavar="NAME", help="Default: the first sheet that has the columns.")
@click.option(
    "--range",
    "box",
    metavar="A1:C40",
    callback=_box,
    help="Default: the first table that has the columns.",
)
@ENCODING
@click.option(
    "--leave-out",
    "left_out",
    type=click.IntRange(1, LAST_ROW),
    multiple=True,
    metavar="ROW",
    help="A row not to fit, by its number on the sheet. Repeat for more.",
)
@click.option(
    "--predict",
    "new",
    type=_FILE,
    help="A second file, with rows to predict for or readings to read back.",
)
@click.option(
    "--id",
    "ids",
    multiple=True,
    metavar="NAME",
    help="A column of the --predict file that names its rows. Repeat for more. Default: its first.",
)
@click.option(
    "--forecast",
    "periods",
    type=click.IntRange(1, limits.PERIODS),
    metavar="N",
    help="Predict the next N periods of the table's date or counter, with bounds.",
)
@click.option("--test", type=_FILE, help="A second file that has y too, to score the fit on.")
@click.option(
    "--out", type=_FILE, metavar="REPORT", help="Write a report with charts: .xlsx or .html."
)
@click.option("--live", is_flag=True, help="Put REG_ formulas in the report, for the add-in.")
@click.option(
    "--host",
    type=click.Choice(HOSTS, case_sensitive=False),
    default="excel",
    help="The program that will open a --live report. Default: excel.",
)
@click.option("--overwrite", is_flag=True, help="Let --out replace a file of your own.")
@click.option("--json", "for_programs", is_flag=True, help="Print JSON, in full precision.")
def command(
    file: Path,
    y: tuple[str, ...],
    x: tuple[str, ...],
    model: str | None,
    options: tuple[str, ...],
    weights: str | None,
    sheet: str | None,
    box: Box | None,
    encoding: str | None,
    left_out: tuple[int, ...],
    new: Path | None,
    ids: tuple[str, ...],
    periods: int | None,
    test: Path | None,
    out: Path | None,
    live: bool,
    host: HostName,
    overwrite: bool,
    for_programs: bool,
) -> None:
    """Fit a model to the table in a text file, such as a CSV file, or in a workbook.

    \b
    xlreg fit staff.csv --y salary --x years --out report.xlsx

    Exits with 0 on success, 1 if the fit is refused, and 2 on bad usage or an unreadable file.
    """
    _check_flags(live, out, new, ids, periods)
    if out:
        with _writing(out):
            check_destination(out, filter(None, (file, new, test)), overwrite)
    request = Request(
        FileTable(file, sheet, box, encoding),
        y[0],
        x,
        weights,
        model,
        ";".join(options),
        new_rows=FileTable(new, encoding=encoding) if new else None,
        ids=ids,
        forecast=periods,
        left_out=left_out,
        test_rows=FileTable(test, encoding=encoding) if test else None,
        more_y=y[1:],
    )
    with as_click_errors():
        result = run(request, step=_step)
        with working("Summarising"), blaming(file):
            tables, findings = result.tables(result.voice), result.findings(result.voice)
        if out:
            with _writing(out), blaming(out), working(f"Writing {out}"):
                save_report(result, out, live, host)

    notes = result.notes
    if for_programs:
        click.echo(as_json(result))
    else:
        notes = [note for note in notes if note not in findings]
        print_summary(findings, [*tables, result.score.table] if result.score else tables)
        if result.predictions and result.new_table:
            print_predictions(result.predictions, result.new_table)
        click.echo()
    for note in [*notes, f"Wrote {out}."] if out else notes:
        click.echo(printable(note), err=True)


def _check_flags(
    live: bool, out: Path | None, new: Path | None, ids: tuple[str, ...], periods: int | None
) -> None:
    if live and (not out or is_html(out)):
        raise click.UsageError("--live is for the report, so it needs --out REPORT.xlsx.")
    if new and periods:
        raise click.UsageError("Give --forecast or --predict, but not both.")
    if ids and not new:
        raise click.UsageError(
            "--id names a column of the second file, so it needs --predict FILE."
        )


@contextmanager
def _step(name: str) -> Iterator[None]:
    with working(name):
        yield
    # The rows last as long as the command does, so the garbage collector can pass them over.
    gc.freeze()


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise BadFile(
            out,
            f"The report cannot be written: {fault.strerror}. If it is open in Excel, close it.",
        ) from None
