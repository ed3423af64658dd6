"""Opens the zip archive of a workbook, or says what else the file is."""

import io
import posixpath
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from xlreg.workbook.errors import UnreadableFile

MEGABYTE = 1_000_000
MOST_UNPACKED = 1_000 * MEGABYTE
# Real sheets pack about tenfold. Small files may pack any better, since they do no harm.
MOST_PACKING = 100
HARMLESS_SIZE = 50 * MEGABYTE

SAVE_AS = "Open it in Excel and save it as an Excel Workbook (.xlsx)."
DAMAGED = "Get a fresh copy, or repair it with Excel's Open and Repair."

ENCRYPTED = "The workbook is encrypted. Open it and save a copy without the password."
_STRICT = re.compile(rb'"http://purl\.oclc\.org/ooxml/(\w+)/')
# How the two kinds of container begin.
COMPOUND_FILE = bytes.fromhex("D0CF11E0A1B11AE1")
ZIP_FILE = b"PK\x03\x04"


class Archive(zipfile.ZipFile):
    """Finds a part as Excel does: in any case, with either slash, and with %20 for a space."""

    @cached_property
    def _parts(self) -> dict[str, zipfile.ZipInfo]:
        return {_part_key(part.filename): part for part in self.infolist()}

    def __contains__(self, name: str) -> bool:
        return _part_key(name) in self._parts

    def getinfo(self, name: str) -> zipfile.ZipInfo:
        return self._parts[_part_key(name)]

    def xml(self, part: str) -> Element:
        # Only here, so that a text file does not wait for openpyxl to load.
        from openpyxl.xml.functions import fromstring

        root: Element = fromstring(self.read(part))
        return root

    def links(self, part: str, kind: str) -> dict[str, str]:
        """The parts of a kind that this one points to, by the link's id. The root is ""."""
        folder, name = posixpath.split(_part_key(part))
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join("/", folder, link.attrib["Target"].replace("\\", "/"))
            )
            for link in (self.xml(listing) if listing in self else ())
            if link.get("Type", "").endswith(kind) and link.get("TargetMode") != "External"
        }


def _part_key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def open_container(path: Path) -> Archive:
    """The parts of an .xlsx or .xlsm file, once it is known to be safe to unpack.

    Strict Open XML comes with the usual names in place of its own.
    """
    content = read_bytes(path)
    if not content.startswith(b"PK"):
        raise UnreadableFile(_what_else(content))
    archive = Archive(io.BytesIO(content))
    if "xl/workbook.bin" in archive:
        raise UnreadableFile(f"This is a binary workbook (.xlsb). {SAVE_AS}")
    if "[Content_Types].xml" not in archive or "_rels/.rels" not in archive:
        raise UnreadableFile(f"This is not an Excel workbook, though it may be .ods. {SAVE_AS}")
    try:
        return _made_usual(archive) if _STRICT.search(archive.read("_rels/.rels")) else archive
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as fault:
        raise UnreadableFile(f"The workbook is damaged. {DAMAGED}") from fault


def _made_usual(archive: Archive) -> Archive:
    stream, usual = io.BytesIO(), rb'"http://schemas.openxmlformats.org/\1/2006/'
    with zipfile.ZipFile(stream, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _STRICT.sub(usual, archive.read(name)))
    return Archive(stream)


def read_bytes(path: Path) -> bytes:
    """The content of a workbook of any format, unless it is too large to unpack."""
    try:
        if path.exists() and not path.is_file():
            raise UnreadableFile("This is not a file. Name a workbook.")
        _limit_size(path.stat().st_size, path.stat().st_size)
        content = path.read_bytes()
    except OSError as fault:
        raise UnreadableFile(f"The file cannot be opened: {fault.strerror}.") from fault
    if not content.startswith(b"PK"):
        return content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as fault:
        raise UnreadableFile(f"The file is cut short or damaged. {DAMAGED}") from fault
    # zipfile never unpacks more than a part declares, so the declared sizes can be trusted.
    _limit_size(sum(part.file_size for part in parts), len(content))
    return content


def _limit_size(unpacked: int, packed: int) -> None:
    if unpacked > min(MOST_UNPACKED, max(HARMLESS_SIZE, MOST_PACKING * packed)):
        raise UnreadableFile(
            f"The file is too large: it unpacks to {unpacked // MEGABYTE:,} MB. The limit is "
            f"{MOST_UNPACKED // MEGABYTE:,} MB, and {MOST_PACKING} times the file's own size. "
            "Copy the sheets that you need to a new workbook."
        )


def _what_else(content: bytes) -> str:
    if not content:
        return "The file is empty. Get a fresh copy."
    if not content.startswith(COMPOUND_FILE):
        return f"This is not an .xlsx or .xlsm workbook. {SAVE_AS}"
    if "EncryptedPackage".encode("utf-16-le") in content:
        return ENCRYPTED
    return f"This is an Excel 97-2003 workbook (.xls), or one that is encrypted. {SAVE_AS}"


@contextmanager
def reading_part(what: str) -> Iterator[None]:
    """Turns any failure to read `what` into UnreadableFile."""
    try:
        with warnings.catch_warnings():
            # openpyxl warns of features that it would lose on saving, which never happens here.
            warnings.simplefilter("ignore")
            yield
    except UnreadableFile:
        raise
    # zipfile, the XML parser and openpyxl have no common exception for bad input.
    except Exception as fault:
        raise UnreadableFile(f"{what} is damaged ({str(fault)[:100]}). {DAMAGED}") from fault
