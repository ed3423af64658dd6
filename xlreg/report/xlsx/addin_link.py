"""An XlsxWriter workbook whose first link, [1], is to the Excel add-in, as Excel saves it."""

from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.packager import Packager

from xlreg.functions.catalog import FUNCTIONS

ADDIN_FILE = "xlreg.xlam"
# The Office add-in's, whichever site serves it, so that a workbook needs no particular one.
OFFICE_ID = "3654e6eb-702a-462e-a840-0b3848f0df98"

_OPEN_XML = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_OPEN_XML}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_LINK = "externalLinks/externalLink1.xml"
# A file in Excel's startup folder, wherever that is, so the link holds no user's path.
_IN_STARTUP = "http://schemas.microsoft.com/office/2006/relationships/xlExternalLinkPath/xlStartup"
# For each of XlsxWriter's parts, a tag and what goes before it.
_ADDITIONS = {
    "[Content_Types].xml": (
        "</Types>",
        f'<Override PartName="/xl/{_LINK}" ContentType="application/'
        'vnd.openxmlformats-officedocument.spreadsheetml.externalLink+xml"/>',
    ),
    "xl/_rels/workbook.xml.rels": (
        "</Relationships>",
        f'<Relationship Id="addin" Type="{_RELATIONSHIPS}/externalLink" Target="{_LINK}"/>',
    ),
}


class LinkedWorkbook(Workbook):  # type: ignore[misc]
    def _write_sheets(self) -> None:
        super()._write_sheets()
        self.fh.write('<externalReferences><externalReference r:id="addin"/></externalReferences>')

    def _get_packager(self) -> Any:
        return _LinkPackager()


class _LinkPackager(Packager):  # type: ignore[misc]
    def _create_package(self) -> Any:
        files = super()._create_package()
        paths = {part: Path(path) for path, part, _ in files}
        for part, (tag, addition) in _ADDITIONS.items():
            text = paths[part].read_text("utf-8")
            paths[part].write_text(text.replace(tag, addition + tag), "utf-8")
        for part, text in _link_parts().items():
            Path(self._filename(part)).write_text(_DECLARATION + text, "utf-8")
        return self.filenames


def _link_parts() -> dict[str, str]:
    names = "".join(f'<definedName name="{name}"/>' for name in sorted(FUNCTIONS))
    return {
        f"xl/{_LINK}": (
            f'<externalLink xmlns="{_OPEN_XML}/spreadsheetml/2006/main">'
            f'<externalBook xmlns:r="{_RELATIONSHIPS}" r:id="rId1">'
            '<sheetNames><sheetName val="Sheet1"/></sheetNames>'
            f"<definedNames>{names}</definedNames>"
            '<sheetDataSet><sheetData sheetId="0"/></sheetDataSet></externalBook></externalLink>'
        ),
        "xl/externalLinks/_rels/externalLink1.xml.rels": (
            f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">'
            f'<Relationship Id="rId1" Type="{_IN_STARTUP}" Target="{ADDIN_FILE}" '
            'TargetMode="External"/></Relationships>'
        ),
    }
