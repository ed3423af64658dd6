"""A plate in a real browser, marked by mouse and by keyboard."""

import pytest
from playwright.sync_api import expect

import xlreg
from tests.plates import elisa, export
from tests.web.test_page import PASTE, press, settled


def test_an_export_is_pasted_marked_and_read(page, address, axe):
    readings, layout, dilutions = elisa(2, [100.0, 300], (5, 5))

    def well(name):
        return page.locator(f'td[title^="{name},"]')

    def keys(*names):
        for name in names:
            page.keyboard.press(name)
        settled(page)

    page.goto(address)
    page.locator("#paste").focus()
    page.evaluate(PASTE, export(readings))
    settled(page)
    well("A1").drag_to(well("G2"))
    page.get_by_label("First amount").fill("1000")
    page.get_by_label("Divide at each step").fill("2.5")
    keys("Enter")
    expect(well("G2")).to_be_focused()
    keys("ArrowDown", "Shift+ArrowLeft", "b")
    keys("Control+ArrowUp", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowDown")
    press(page, "Mark samples")
    page.get_by_label("First dilution").fill("5")
    keys("Enter")
    expect(well("B4")).to_contain_text("S2")
    assert axe(page) == []

    press(page, "See the result")
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="S2", exact=True))
    amount = xlreg.REG_PLATE(readings, layout, dilutions)[2][3]
    assert float(row.locator("td").nth(2).inner_text()) == pytest.approx(amount, abs=0.051)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
