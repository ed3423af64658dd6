"""The flags that several commands share."""

import click


def _known_encoding(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    try:
        b" ".decode(name or "ascii", errors="replace")
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{name} is not known. Try utf-8, cp1252 or cp932.") from None
    return name


ENCODING = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="The encoding of text files, such as cp932. Default: Unicode, or else this computer's "
    "Windows code page.",
)
