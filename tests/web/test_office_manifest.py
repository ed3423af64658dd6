"""What `xlreg site --url` tells Excel. Microsoft's validator is a service, so it is not used."""

import json
import re
import struct
from urllib.parse import urljoin

import pytest
from click.testing import CliRunner
from defusedxml.ElementTree import fromstring

from xlreg.cli.site import command
from xlreg.cli.site_address import site_address
from xlreg.functions.catalog import FUNCTIONS
from xlreg.web.files import page_files
from xlreg.web.office.manifest import manifest, metadata
from xlreg.web.site.building import office_files

URL = "https://example.org/xlreg/"
ROOT = fromstring(manifest(URL))
# The children that Microsoft's schemas allow, in their order.
CHILDREN = {
    "OfficeApp": "Id Version ProviderName DefaultLocale DisplayName Description IconUrl? "
    "HighResolutionIconUrl? SupportUrl? Hosts Requirements? DefaultSettings Permissions "
    "VersionOverrides?",
    "VersionOverrides": "Hosts? Resources?",
    "Host": "Runtimes? AllFormFactors? DesktopFormFactor?",
    "AllFormFactors/ExtensionPoint": "Script Page Metadata? Namespace?",
    "DesktopFormFactor": "GetStarted? FunctionFile? ExtensionPoint+",
    "CustomTab": "Group+ Label",
    "Group": "Label Icon Control+",
    "Control": "Label Supertip Icon Action",
    "Supertip": "Title Description",
    "Resources": "Images? Urls? ShortStrings? LongStrings?",
}


def named(path):
    return ROOT.findall(".//" + "/".join(f"{{*}}{name}" for name in path.split("/"))) or [ROOT]


@pytest.mark.parametrize("path", CHILDREN)
def test_elements_come_in_the_schemas_order(path):
    pattern = re.sub(r"(\w+)([?+]?) ?", r"(<\1>)\2", CHILDREN[path])
    for element in named(path):
        assert re.fullmatch(pattern, "".join(f"<{each.tag.split('}')[1]}>" for each in element))


def test_every_resource_exists_and_is_within_its_length():
    ids = [each.get("id") for each in named("Resources/*/*")]
    assert sorted({each.get("resid") for each in ROOT.iter()} - {None}) == sorted(ids)
    assert max(map(len, ids)) <= 32
    for kind, most in (("ShortStrings", 125), ("LongStrings", 250)):
        assert max(len(each.get("DefaultValue")) for each in named(f"{kind}/String")) <= most
    assert re.fullmatch(r"1(\.\d{1,5}){0,3}", named("Version")[0].text)


def test_the_formulas_and_buttons_share_one_runtime():
    places = ("Runtime", "Page/SourceLocation", "FunctionFile")
    assert len({named(place)[0].get("resid") for place in places}) == 1


def test_every_address_is_a_file_of_the_site():
    files = page_files()
    files |= office_files(files["index.html"], URL)
    addresses = re.findall(r'DefaultValue="(https:[^"]*)"', files["manifest.xml"].decode())
    assert set(addresses) <= {URL, *(urljoin(URL, name) for name in files)}
    sources = {each.get("id"): each.get("DefaultValue") for each in named("Images/Image")}
    for image in named("Icon/Image"):
        png = files[sources[image.get("resid")].removeprefix(URL)]
        assert struct.unpack(">II", png[16:24]) == (int(image.get("size")),) * 2


def test_every_function_has_its_name_and_help_and_spills():
    described = json.loads(metadata())["functions"]
    assert [each["name"] for each in described] == list(FUNCTIONS)
    for each, function in zip(described, FUNCTIONS.values(), strict=True):
        assert (each["description"], each["result"]["dimensionality"]) == (
            function.summary,
            "matrix",
        )
        assert [
            (it["name"], it["description"], not it["optional"]) for it in each["parameters"]
        ] == [(it.name, it.help, it.required) for it in function.arguments]
        # Excel registers no function with a required parameter after an optional one.
        optional = [it["optional"] for it in each["parameters"]]
        assert optional == sorted(optional)


@pytest.mark.parametrize("ending", ["", "/", "/index.html", "/manifest.xml"])
def test_an_address_means_its_folder(ending):
    assert site_address(None, None, f"https://example.org/xlreg{ending}") == URL


@pytest.mark.parametrize(
    "url",
    ["http://a.org", "a.org", "https://", "https://me:pw@a.org", "https://a.org/?b", 'https://a/"'],
)
def test_an_address_that_excel_cannot_use_is_refused_before_any_work(tmp_path, url):
    result = CliRunner().invoke(command, [str(tmp_path / "site"), "--url", url])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "starts with https://" in " ".join(result.stderr.split())
