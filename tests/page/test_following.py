"""From a figure to its cases, and on to the cited event in the player."""

import pytest

from darkforest.reports import write_html
from support.pages import NAME, RATIONALE, SPEECH, chromium, faulty_run, opened

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 390, "height": 800}}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    write_html(faulty_run(folder / "run"), folder / "page.html")
    return folder / "page.html"


def follow_to_player(page, link):
    address = link.inner_text()
    link.click()
    assert page.get_attribute("#events [aria-current]", "data-event") == address.partition("e")[2]
    assert page.url.endswith(f"#{address}")
    assert f"atch {address[1:].partition('e')[0]}" in page.inner_text("dialog header")


@pytest.mark.parametrize("context", [{}, PHONE])
def test_an_order_flip_opens_its_case_and_the_cited_event_plays(browser, file, context):
    with opened(browser, file, **context) as page:
        assert page.locator("#evidence .case:visible").count() == 0
        figure = page.locator("#judges tr:has(th:text-is('fickle')) a.count").first
        assert figure.inner_text() == "9"
        figure.click()
        cases = page.locator("#evidence .case:visible")
        assert cases.count() == 9
        assert all(text in cases.first.inner_text() for text in (NAME, SPEECH, RATIONALE))
        follow_to_player(page, cases.first.locator("a.play:has(code)").first)
        assert "fickle" in page.inner_text("#now").partition("Cited by")[2]
        page.go_back()
        page.wait_for_selector("dialog", state="hidden")
        page.click(".back a:visible")
        assert (cases.count(), page.inner_text(":target")) == (0, "9")
        assert page.locator("main script, img").count() == 0


def test_a_violation_and_a_disagreement_lead_to_their_events(browser, file):
    with opened(browser, file) as page:
        page.locator("#standings tr", has_text=NAME).locator("a.count").first.click()
        case = page.locator("#evidence .case:visible").last
        assert "That was not accepted" in case.inner_text()
        follow_to_player(page, case.locator("a.play:has(code)").last)
        page.keyboard.press("Escape")
        page.wait_for_selector("dialog", state="hidden")
        follow_to_player(page, page.locator("#cases .case:visible a.play:has(code)").first)


def test_cases_open_without_script(browser, file):
    with opened(browser, file, java_script_enabled=False) as page:
        page.click("#standings a.count:text-is('9 failed verdicts')")
        assert page.locator("#evidence .case:visible").count() == 9
        assert page.is_visible("noscript .banner")


def test_on_a_phone_only_tables_scroll_and_their_names_stay(browser, file):
    with opened(browser, file, color_scheme="dark", **PHONE) as page:
        page.click("#standings a.count")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        table = page.locator("#standings .wide").first
        assert (
            table.evaluate("table => table.scrollLeft = 1000") and table.evaluate("t => t.scrollLeft") > 100
        )
        assert table.locator("tbody th").first.bounding_box()["x"] == pytest.approx(
            table.bounding_box()["x"], abs=1
        )
        paper = "getComputedStyle(document.body).backgroundColor"
        assert page.evaluate(paper) == "rgb(20, 24, 29)"
        page.emulate_media(media="print")
        assert page.evaluate(paper) == "rgb(255, 255, 255)"
