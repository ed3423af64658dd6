"""The two files that describe the add-in to Excel."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from string import Template
from xml.sax.saxutils import escape, quoteattr

from xlreg.functions.catalog import FUNCTIONS
from xlreg.functions.function import Function
from xlreg.report.xlsx.addin_link import OFFICE_ID
from xlreg.web.office.host import PANE_BUTTONS

# Microsoft allows no copy of it.
OFFICE_JS = "https://appsforoffice.microsoft.com/lib/1/hosted/office.js"
PAGE, SCRIPT, METADATA = "office.html", "office/register.js", "functions.json"
_RANGE = {"type": "any", "dimensionality": "matrix"}
_OPTIONS = {"cancelable": True, "requiresAddress": True, "requiresParameterAddresses": True}
_ICON = "<Icon>{}</Icon>".format(
    "".join(f'<bt:Image size="{size}" resid="Icon{size}"/>' for size in (16, 32, 80))
)
_CONTROL = (
    '<Control xsi:type="Button" id="xlreg.{id}"><Label resid="{id}.Label"/>'
    '<Supertip><Title resid="{id}.Label"/><Description resid="{id}.Tip"/></Supertip>{icon}'
    '<Action xsi:type="ExecuteFunction"><FunctionName>{id}</FunctionName></Action></Control>'
)


def manifest(url: str) -> bytes:
    """manifest.xml, for the site at `url`, which ends in a slash."""
    template = Template(Path(__file__).with_name("manifest.xml").read_text("utf-8"))
    # Office takes up to four numbers, and no version below 1.
    numbers = ["1", *re.findall("[0-9]+", version("xlreg"))[:3]]
    return template.substitute(
        id=OFFICE_ID,
        version=".".join(numbers),
        url=escape(url, {'"': "&quot;"}),
        page=PAGE,
        script=SCRIPT,
        metadata=METADATA,
        icon=_ICON,
        controls="".join(_CONTROL.format(id=each.id, icon=_ICON) for each in PANE_BUTTONS),
        labels="".join(_string(f"{each.id}.Label", each.label) for each in PANE_BUTTONS),
        tips="".join(_string(f"{each.id}.Tip", each.tip) for each in PANE_BUTTONS),
    ).encode()


def metadata() -> bytes:
    """functions.json, with every function of the catalog."""
    functions = [_described(function) for function in FUNCTIONS.values()]
    return json.dumps({"allowErrorForDataTypeAny": True, "functions": functions}, indent=1).encode()


def _string(name: str, text: str) -> str:
    return f'<bt:String id="{name}" DefaultValue={quoteattr(text)}/>'


def _described(function: Function) -> dict[str, object]:
    return {
        "id": function.name,
        "name": function.name,
        "description": function.summary,
        "parameters": [
            {"name": each.name, "description": each.help, "optional": not each.required, **_RANGE}
            for each in function.arguments
        ],
        "result": _RANGE,
        "options": _OPTIONS,
    }
