"""Reads `--url`."""

import re

import click

# A host, a port and a path, in the characters that an address holds as they are.
_ADDRESS = re.compile(r"https://[a-z0-9.-]+(:[0-9]{1,5})?(/[\w.~%+/-]*)?", re.ASCII | re.IGNORECASE)
_FILE = re.compile(r"(?<=[^/]/)(index\.html|office\.html|manifest\.xml)$")


def site_address(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """The address of the site's folder, with a slash at its end."""
    if url is None:
        return None
    if not _ADDRESS.fullmatch(url):
        raise click.BadParameter(
            "Excel needs an address such as https://example.org/xlreg/, which starts with "
            "https:// and has no password, space, ? or #."
        )
    return _FILE.sub("", url).rstrip("/") + "/"
