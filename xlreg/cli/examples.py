"""`xlreg examples`."""

from pathlib import Path

import click

from xlreg.app.hosts import HOSTS, HostName
from xlreg.report.tour import write_examples


@click.command("examples")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--host",
    type=click.Choice(HOSTS, case_sensitive=False),
    default="excel",
    show_default=True,
    help="The program whose add-in the formulas will call.",
)
@click.option("--values", is_flag=True, help="Write an edition that needs no add-in.")
def command(folder: Path, host: HostName, values: bool) -> None:
    """Write the example workbooks to FOLDER. A file that is already there is kept."""
    try:
        written = write_examples(folder, host, values)
    except OSError as fault:
        raise click.BadParameter(
            f"{folder} cannot be written: {fault.strerror}.", param_hint="FOLDER"
        ) from None
    for path, is_new in written.items():
        click.echo(f"Wrote {path}" if is_new else f"Kept {path}, which is already there")
    if not all(written.values()):
        click.echo("A kept file may be another edition. For a fresh one, name a new folder.")
