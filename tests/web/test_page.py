"""The page in a real browser, used as its users use it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.shop import NORTH, PRICE, ROWS, SALES, STAFF, WEST, as_csv, least_squares, shop
from tests.web.serving import running
from xlreg.page.files import MOST_BYTES

MARKUP = '<img src=x onerror="console.error(1)"><b>&amp;'
PASTE = """(text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    const init = { clipboardData, bubbles: true, cancelable: true };
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", init));
}"""
DROP = """([name, text, size]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text, new Uint8Array(size)], name));
    const init = { dataTransfer, bubbles: true, cancelable: true };
    document.body.dispatchEvent(new DragEvent("drop", init));
}"""
expect.set_options(timeout=30_000)


@pytest.fixture
def shown(page, serve):
    """The page, with the shop's table fitted."""
    page.goto(serve())
    drop(page, shop())
    settled(page)
    return page


def drop(page, text, name="shop.csv", padding=0):
    page.evaluate(DROP, [name, text, padding])


def settled(page):
    page.locator("#outcome:not([aria-busy])").wait_for(state="attached")
    page.locator("#work").wait_for()
    expect(page.locator("#outcome[aria-busy], .result-stale:visible")).to_have_count(0)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settled(page)


def estimates(page):
    settled(page)
    table = page.locator("#result table", has=page.get_by_text("Estimate", exact=True))
    return [float(each) for each in table.locator("tbody td:nth-child(2)").all_inner_texts()]


def near(*x, **rows):
    return pytest.approx(least_squares(SALES, *x, **rows), abs=2e-3)


def test_pasted_cells_are_fitted_and_each_change_follows(page, serve):
    page.goto(serve())
    page.locator("#paste").focus()
    page.evaluate(PASTE, shop().replace(",", "\t"))
    assert estimates(page) == near(PRICE, STAFF, NORTH, WEST)
    page.get_by_label("Shape of Unit price").select_option(label="Logarithm")
    page.get_by_label("Region", exact=True).uncheck()
    press(page, "Let one effect depend on another")
    press(page, "Add")
    assert estimates(page) == near(np.log(PRICE), STAFF, np.log(PRICE) * STAFF)
    press(page, "Undo")
    assert estimates(page) == near(np.log(PRICE), STAFF)


def test_the_keyboard_alone_leaves_a_row_out_and_puts_it_back(page, serve, tmp_path):
    def tab_to(locator):
        for _ in range(60):
            if locator.evaluate("(it) => it === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {locator}")

    (path := tmp_path / "t.csv").write_text(as_csv({"Price": PRICE, "Sales": SALES}))
    page.goto(serve(path))
    settled(page)
    tab_to(page.locator(".result-plot").first)
    page.keyboard.press("ArrowUp")
    tab_to(page.get_by_role("button", name="Leave it out"))
    page.keyboard.press("Enter")
    assert estimates(page) == near(PRICE, rows=np.arange(ROWS) != SALES.argmax())
    expect(page.locator("#result")).to_contain_text(f"Left out row {SALES.argmax() + 2}, by")
    tab_to(page.get_by_role("button", name="Put back"))
    page.keyboard.press("Enter")
    assert estimates(page) == near(PRICE)
    page.get_by_role("tab", name="Result").focus()
    page.keyboard.press("ArrowRight")
    box = page.get_by_label("Fit row 3", exact=True)
    tab_to(box)
    page.keyboard.press("Space")
    expect(page.locator("#preview")).to_contain_text("Left out by you")
    expect(box).to_be_focused()


def test_a_question_a_remedy_and_a_compared_model_are_buttons(page, serve):
    page.goto(serve())
    bent = [*(PRICE**2 + STAFF / 30).round(2)[1:], "lost"]
    drop(page, as_csv({"x": np.roll(PRICE, -1), "y": bent}))
    press(page, "Treat lost as missing")
    press(page, "Compare", "tab")
    press(page, "Quadratic")
    assert estimates(page)[2] == pytest.approx(1, abs=0.05)
    press(page, "Undo")
    page.locator(".result-findings button").first.click()
    settled(page)
    expect(page.locator(".result-findings button")).to_have_count(0)


def test_ratings_are_put_in_order_beside_the_question(page, serve):
    page.goto(serve())
    ratings = np.array(["low", "fair", "high"])[np.digitize(SALES, [140, 160])]
    drop(page, as_csv({"Price": PRICE, "Outcome": ratings}))
    page.get_by_label("Model", exact=True).select_option("ordinal")
    question = page.locator("#problem")
    question.get_by_label("Move low up").click()
    page.keyboard.press("Enter")
    question.get_by_text("Use this order").click()
    settled(page)
    expect(page.locator("#setup .order span")).to_have_text(["low", "fair", "high"])
    expect(page.locator(".result-opening")).to_contain_text("Ordinal")


def test_values_are_typed_and_pasted(shown):
    press(shown, "Predict", "tab")
    shown.get_by_label("Staff, new row 1").fill("12")
    shown.get_by_label("Unit price, new row 1").focus()
    shown.evaluate(PASTE, "3\t10\tWest\r\n4\t20\tEast\r\n")
    expect(shown.get_by_label("Region, new row 2")).to_have_value("East")
    shown.get_by_label("Staff, new row 2").fill("25")
    shown.keyboard.press("Enter")
    settled(shown)
    texts = shown.locator("#view tbody td:nth-child(2)").all_inner_texts()
    expected = [[1, 3, 10, 0, 1], [1, 4, 25, 0, 0]] @ least_squares(
        SALES, PRICE, STAFF, NORTH, WEST
    )
    assert list(map(float, texts)) == pytest.approx(expected, abs=0.06)


def test_a_saved_analysis_may_come_before_its_table(shown):
    shown.get_by_label("Region", exact=True).uncheck()
    press(shown, "Save", "tab")
    with shown.expect_download() as saving:
        shown.get_by_role("button", name="The analysis").click()
    shown.evaluate("sessionStorage.clear()")
    shown.reload()
    drop(shown, saving.value.path().read_text(), saving.value.suggested_filename)
    expect(shown.locator("#notice")).to_contain_text("Now choose the table")
    drop(shown, shop(slice(30)), "next.csv")
    assert estimates(shown) == near(PRICE, STAFF, rows=slice(30))


def test_a_reload_loses_nothing(page, address):
    page.goto(address)
    drop(page, shop())
    page.get_by_label("Region", exact=True).uncheck()
    # Before Python has answered.
    page.reload()
    assert estimates(page) == near(PRICE, STAFF)
    press(page, "Undo")
    assert estimates(page) == near(PRICE, STAFF, NORTH, WEST)


def test_a_large_file_is_asked_for_again_and_the_settings_stay(page, site):
    large = shop(Remark=["word " * 5000] * ROWS)
    page.goto(site)
    drop(page, large)
    press(page, "Tick none")
    page.get_by_role("checkbox", name="Staff", exact=True).check()
    settled(page)
    page.reload()
    expect(page.locator("#notice")).to_contain_text("Choose that file again")
    drop(page, large)
    assert estimates(page) == near(STAFF)


def held_back(page):
    """Holds the next request for a view, and gives a function that lets it through."""
    held = []

    def hold(route):
        is_wanted = not held and '"ask":"view"' in (route.request.post_data or "")
        held.append(route) if is_wanted else route.continue_()

    page.route("**/ask", hold)
    return lambda: held[0].continue_()


def test_a_late_answer_never_replaces_a_newer_one(shown):
    release = held_back(shown)
    shown.get_by_label("Region", exact=True).uncheck()
    expect(shown.locator("#progress")).to_be_visible()
    shown.get_by_role("checkbox", name="Staff", exact=True).uncheck()
    assert estimates(shown) == near(PRICE)
    release()
    shown.wait_for_timeout(500)
    assert estimates(shown) == near(PRICE)


def test_cancelling_leaves_no_old_result_on_show(shown):
    held_back(shown)
    shown.get_by_label("Region", exact=True).uncheck()
    press(shown, "Cancel")
    expect(shown.locator("#result")).to_be_hidden()
    expect(shown.locator("#progress")).to_be_hidden()
    press(shown, "Start again")
    assert estimates(shown) == near(PRICE, STAFF)


def test_an_option_that_is_declared_later_needs_no_javascript(page):
    code = """if True:
        from xlreg.cli.main import main
        from xlreg.functions.options import OWNERS
        from xlreg.options import Option, one_of
        mood = Option("mood", "calm", one_of("calm", "wild"), "Mood", "A test.", is_basic=True)
        OWNERS[mood] = ["linear"]
        main()"""
    with running("-c", code, "open", "--no-browser") as server:
        page.goto(server.address)
        drop(page, shop())
        page.get_by_label("Mood", exact=True).select_option(label="Wild")
        press(page, "Save", "tab")
        expect(page.locator("code").last).to_contain_text("mood=wild")


def test_a_wrong_setting_is_explained_and_taken_back(shown):
    shown.get_by_text("More settings").click()
    level = shown.get_by_label("Confidence level", exact=True)
    level.fill("95")
    level.press("Enter")
    expect(shown.locator("#notice")).to_contain_text("a number between 0 and 1")
    expect(level).to_have_value("")


def test_a_file_past_the_limit_is_never_sent(shown):
    shown.route("**/ask", lambda route: route.abort())
    drop(shown, "", padding=MOST_BYTES + 1)
    expect(shown.locator("#notice")).to_contain_text("limit of 100 MB")
    assert estimates(shown) == near(PRICE, STAFF, NORTH, WEST)


def test_users_text_stays_text(page, serve):
    page.goto(serve())
    levels = np.where(WEST, MARKUP, "<script>a</script>")
    drop(page, as_csv({MARKUP: PRICE, "<i>g": levels, "<a href=x>y": SALES}), f"{MARKUP}.csv")
    press(page, "Headings in the first row: Yes")
    for tab in ("Data", "Compare", "Predict", "Test", "Save", "Result"):
        press(page, tab, "tab")
        markup = "main :is(img, script, a:not([href^='manual/'])), #file img"
        assert page.locator(markup).count() == 0
    assert estimates(page) == near(PRICE, ~WEST)
    expect(page.locator("#file b")).to_have_text(f"{MARKUP}.csv")
    expect(page.get_by_role("checkbox", name=MARKUP, exact=True)).to_be_checked()


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1280, "light")])
def test_every_state_is_accessible_and_fits_its_width(page, serve, axe, width, scheme, request):
    def check():
        assert axe(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.goto(serve())
    page.locator("#examples button").first.wait_for()
    check()
    drop(page, "A title,2026\n\n" + shop().replace(str(SALES[3]), "lost", 1))
    settled(page)
    check()
    press(page, "Treat lost as missing")
    if width < 800:
        page.locator(".fold").click()
    page.get_by_text("More settings").click()
    press(page, "Let one effect depend on another")
    for tab in ("Result", "Data", "Compare", "Predict", "Save", "Test"):
        press(page, tab, "tab")
        check()
    drop(page, shop(), "later.csv")
    expect(page.locator("#view")).to_contain_text("typically miss")
    check()
    press(page, "Result", "tab")
    page.get_by_role("button", name="Open…").click()
    with page.expect_file_chooser() as dialog:
        page.get_by_role("button", name="Check a workbook").click()
    dialog.value.set_files(request.config.rootpath / "tests/workbook/audit/toolpak_stale.xlsx")
    expect(page.locator(".audit")).to_contain_text("Wrong")
    check()
