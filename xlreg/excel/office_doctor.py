"""Looks for the reasons why the Office add-in does not work, and names the fix."""

import json
import re
import ssl
from collections.abc import Iterator
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from xlreg.addin.diagnosis import Finding, Status, judged
from xlreg.excel.sideloading import clash, is_sideloaded, manifest_path
from xlreg.report.tour.self_test import SELF_TEST
from xlreg.web.office.manifest import METADATA, manifest

_INSTALL = "Close Excel and run: xlreg addin install --host office --url"
_URL = re.compile(rb'<SupportUrl DefaultValue="(https://[!#-~]+/)"')
# A host may allow other origins only when one asks.
_FROM_EXCEL = {"Origin": "https://excel.officeapps.live.com"}


def examine() -> Iterator[Finding]:
    installed = manifest_path().read_bytes() if is_sideloaded() else b""
    if not (found := _URL.search(installed)):
        yield Finding(Status.PROBLEM, f"The Office add-in is not installed. {_INSTALL} ADDRESS")
        return
    url = found[1].decode()
    yield judged(
        installed == manifest(url),
        f"The Office add-in is installed and up to date, for {url}",
        f"The Office add-in was installed by another version of xlreg. {_INSTALL} {url}",
    )
    both = clash()
    yield judged(not both, "xlreg's other add-in, xlreg.xlam, is not installed.", both or "")
    yield examine_site(url)
    yield Finding(
        Status.UNCHECKED, f"Excel itself was not tried. To try it, open {url}{SELF_TEST} in it."
    )


def examine_site(url: str) -> Finding:
    address = url + METADATA
    publish = f"Publish the folder that this command writes: xlreg site FOLDER --url {url}"
    try:
        with urlopen(Request(address, headers=_FROM_EXCEL), timeout=20) as answer:
            allowed = answer.headers["Access-Control-Allow-Origin"]
            count = len(json.load(answer)["functions"])
    except (HTTPError, ValueError, LookupError, TypeError):
        return Finding(Status.PROBLEM, f"{address} does not list the functions. {publish}")
    except (OSError, HTTPException) as fault:
        # Python may lack a certificate that the system trusts.
        if isinstance(getattr(fault, "reason", None), ssl.SSLCertVerificationError):
            untrusted = "Python does not trust the site's certificate. See that a browser opens"
            return Finding(Status.UNCHECKED, f"{untrusted} {address} with no warning.")
        return Finding(Status.PROBLEM, f"{url} does not answer. Check it, and your connection.")
    return judged(
        allowed is not None,
        f"The site answers, and lists {count} functions.",
        f"Excel may be unable to read {address}. Have the site's host send it with the header "
        "Access-Control-Allow-Origin: *",
    )
