"""`xlreg site`."""

from pathlib import Path

import click

from xlreg.cli.printing import printable
from xlreg.cli.progress import working
from xlreg.cli.site_address import site_address
from xlreg.web.site.building import site_files
from xlreg.web.site.downloads import SiteError
from xlreg.web.site.writing import write_site


@click.command("site")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--url",
    metavar="HTTPS_ADDRESS",
    callback=site_address,
    help="Where the site will be. With it, the site also serves the Office add-in.",
)
def command(folder: Path, url: str | None) -> None:
    """Write the page to FOLDER as a static site, on which Python runs in the browser.

    Its users install nothing, and their data never leave their computers.
    """
    try:
        with working("Building the site") as rename:
            write_site(folder, files := site_files(rename, url))
    except (SiteError, OSError) as fault:
        raise click.ClickException("\n".join(map(printable, str(fault).splitlines()))) from None
    size = sum(map(len, files.values())) / 1e6
    where = f"at {url}" if url else "on any host with HTTPS."
    click.echo(printable(f"Wrote {folder}, of {size:.1f} MB. Put it {where}"))
    if url:
        click.echo(printable(f"Then give Excel the file {folder / 'manifest.xml'}"))
