"""The manual as web pages, and the way to it from the form."""

import re
from urllib.parse import urldefrag, urljoin

from playwright.sync_api import expect

from tests.web.serving import redrawn
from xlreg.web.files import page_files
from xlreg.web.manual.rendering import manual_files


def test_no_link_picture_or_anchor_is_broken():
    files = page_files() | manual_files()
    pages = {name: files[name].decode() for name in files if name.endswith(".html")}
    assert "manual/index.html" in pages
    for name, page in pages.items():
        anchors = re.findall(r' id="(.*?)"', page)
        assert len(anchors) == len(set(anchors)), name
        for link in re.findall(r' (?:href|src)="(?!https:)(.*?)"', page):
            target, anchor = urldefrag(urljoin(name, link))
            assert target in files, (name, link)
            assert not anchor or f' id="{anchor}"' in pages[target], (name, link)


def test_the_forms_help_opens_the_manual_at_its_place(page, address, axe):
    page.goto(address)
    with redrawn(page):
        page.get_by_role("button", name="What drives sales?").click()
    places = {"Model": "Find what matters", "A fit for each": "One fit for each group"}
    for label, heading in places.items():
        page.get_by_label(f"About {label}").click()
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="More in the manual").click()
        expect(opened.value.locator(":target")).to_have_text(heading)
        page.get_by_label(f"About {label}").click()
    assert axe(opened.value) == []
