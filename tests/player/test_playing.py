"""The player in Chromium. `opened` fails a test if its page asks for anything or writes to the console."""

from contextlib import contextmanager

import pytest

from darkforest import claims, write_match_html
from darkforest.engine.inert import inert
from darkforest.reports.browsing.library import Library
from darkforest.reports.player.embedding import embed, player
from darkforest.reports.player.page import render_match
from support.pages import chromium, opened

pytestmark = pytest.mark.slow
# Every step of the chosen viewpoint: all that is not the truth's board, the seats' buttons or the verdicts.
WALK = """() => {
  const root = [...document.body.children].find((each) => each.shadowRoot).shadowRoot;
  const seen = [];
  root.getElementById("first").click();
  for (let place; place !== root.getElementById("place").textContent;) {
    place = root.getElementById("place").textContent;
    const shown = ["told", "now", "decision", "events", "talk", "marks"].map((id) => root.getElementById(id));
    for (const fold of root.querySelectorAll("#decision details")) { fold.open = true; fold.ontoggle(); }
    seen.push(...shown.map((each) => each.innerHTML));
    root.getElementById("next").click();
  }
  return seen.join();
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def playing(browser, tmp_path):
    @contextmanager
    def open_match(out, match=0, **context):
        file = tmp_path / "match.html"
        file.write_text(render_match(Library(out), match), encoding="utf-8")
        with opened(browser, file, **context) as page:
            yield page

    return open_match


def place(page):
    return int(page.inner_text("#place").split()[-3])


def visit(page, address):
    page.evaluate(
        """(address) => new Promise((done) => {
          addEventListener("hashchange", () => done(), { once: true });
          location.hash = address;
        })""",
        address,
    )


def test_keys_and_buttons_step_and_the_address_follows(playing, liars, played):
    truth = played(render_match(Library(liars), 0)).views["Truth"]
    ends = [step.event for step in truth if step.ends_round]
    with playing(liars) as page:
        for key, event in (
            ("ArrowRight", 1),
            ("Shift+ArrowRight", ends[1]),
            ("ArrowLeft", ends[1] - 1),
            ("End", truth[-1].event),
            ("Home", 0),
            ("f", next(step.event for step in truth if step.flag is not None)),
        ):
            page.keyboard.press(key)
            assert place(page) == event
        page.wait_for_url(f"**#m0e{event}")
        page.click("#tabs [value=talk]")
        assert "✗ Claim" in page.inner_text("#talk [aria-current]")
        page.click("#talk [data-event] >> nth=-1")
        assert place(page) == max(step.event for step in truth if step.talk)
        page.select_option("#speed", index=3)
        page.click("#play")
        page.wait_for_url(f"**#m0e{truth[-1].event}")
        page.wait_for_selector("#play[aria-pressed=false]")


def test_the_script_rebuilds_each_board_and_prompt_as_python_does(playing, hostile, played):
    data = played(render_match(Library(hostile.out), hostile.match))
    last = max(int(event) for event, each in data.data["decisions"].items() if each["seat"] == 0)
    with playing(hostile.out, hostile.match) as page:
        visit(page, f"m{hostile.match}e{last}")
        page.click("#decision summary:has-text('Prompt')")
        prompt = page.text_content("#decision details:has(summary:has-text('Prompt')) div")
        assert prompt == data.passages(0)[-1]["Prompt"]
        same = """(shown, markup) => {
          const wanted = document.createElement("div");
          wanted.innerHTML = markup;
          return shown.innerHTML === wanted.innerHTML;
        }"""
        assert page.locator("#truth .p-board").evaluate(same, data.text(data.views["Truth"][last].board))


def test_hostile_text_stays_text(playing, hostile):
    texts = {kind: inert(text) for kind, text in hostile.texts.items()}
    with playing(hostile.out, hostile.match) as page:
        page.click("#tabs [value=judges]")
        assert texts["rationale"] in page.inner_text("#judges")
        page.click(f"#judges a:text('m{hostile.match}e{hostile.spoken}') >> nth=0")
        assert page.inner_text("#now .p-said") == texts["speech"]
        assert page.inner_text("#now .p-cited") == "◆ Cited by <i>JUDGE"
        assert all(texts[kind] in page.inner_text("#decision") for kind in ("note", "reasoning"))
        assert hostile.name in page.inner_text("#viewpoints")
        assert "\u202e" not in page.evaluate(WALK) + page.content()
        for address in (hostile.markup, "m0e1'\"]<b>", "__proto__", "m999e1"):
            visit(page, address)
            assert place(page) == 0
        assert page.inner_text("#missing span") == "The match at #m999e1 is not in this page."
        visit(page, f"m{hostile.match}e{'9' * 400}")
        assert not page.is_visible("#missing")
        assert "Scores" in page.inner_text("#now")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_perspective_holds_nothing_that_it_was_not_told(playing, hostile):
    marks = ("NAME", "SPEECH", "NOTE", "REASONING", "INSTRUCTIONS", "JUDGE", "hermit")
    with playing(hostile.out, hostile.match) as page:
        seen = {}
        for key in "t012p":
            page.keyboard.press(key)
            shown = page.evaluate(WALK)
            seen[key] = [mark for mark in marks if mark in shown]
        assert seen == {"t": [*marks], "0": [*marks[1:5]], "1": ["SPEECH"], "2": [], "p": []}
        # Nor does it list what it has yet to be told.
        visit(page, f"m{hostile.match}e{hostile.spoken - 1}")
        page.keyboard.press("1")
        assert "SPEECH" not in page.inner_text("#events") + page.inner_text("#told")
        page.keyboard.press("ArrowRight")
        assert "SPEECH" in page.inner_text("#events")


def test_it_fits_a_phone_in_the_dark(playing, hostile):
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    with playing(hostile.out, hostile.match, **phone) as page:
        for key in ("c", "1"):
            page.keyboard.press(key)
            assert page.locator(".p-page").evaluate("(each) => each.scrollWidth") <= 390
        assert (
            page.locator("dialog").evaluate("(e) => getComputedStyle(e).backgroundColor") == "rgb(17, 21, 27)"
        )


def test_on_a_phone_the_present_event_is_shown_whole(playing, hostile):
    with playing(hostile.out, hostile.match, viewport={"width": 390, "height": 800}) as page:
        page.keyboard.press("c")
        top, whole, shown = page.locator("#now").evaluate(
            "(e) => [e.scrollTop, e.scrollHeight, e.clientHeight]"
        )
        assert (top, shown) == (0, whole)
        assert whole > 100  # more than the card's least height


def test_without_script_and_on_paper_it_is_a_transcript(playing, hostile):
    with playing(hostile.out, hostile.match, java_script_enabled=False) as page:
        assert inert(hostile.texts["speech"]) in page.inner_text(f"#m{hostile.match}e{hostile.spoken}")
        assert page.is_visible("#transcript")
    with playing(hostile.out, hostile.match, color_scheme="dark") as page:
        assert (page.is_visible("#transcript"), page.is_visible("dialog")) == (False, True)
        page.emulate_media(media="print")
        assert (page.is_visible("#transcript"), page.is_visible("dialog")) == (True, False)
        assert page.evaluate("getComputedStyle(document.body).colorScheme") == "light"


@pytest.mark.parametrize("way_back", ["Escape", "Back", "button"])
def test_over_a_report_it_returns_to_where_the_reader_was(browser, hostile, tmp_path, way_back):
    found, file = embed(Library(hostile.out), hostile.match, prefix="r2"), tmp_path / "report.html"
    policy = f"default-src 'none'; script-src {player().script_hash}; style-src {player().style_hash}"
    file.write_text(
        f'<!DOCTYPE html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'{"<p>Text" * 200}<a id="cite" href="#{found.address}e5">cite</a>{found.html}{player().html}',
        encoding="utf-8",
    )
    with opened(browser, file) as page:
        assert not page.is_visible("dialog")
        visit(page, "m99e1")
        assert page.inner_text("#missing span") == "The match at #m99e1 is not in this page."
        page.click("#missing button")
        assert not page.is_visible("#missing")
        page.go_back()
        page.locator("#cite").scroll_into_view_if_needed()
        before = page.evaluate("scrollY")
        page.click("#cite")
        page.wait_for_selector("dialog")
        assert place(page) == 5
        page.keyboard.press("ArrowRight")
        page.click("#tabs [value=judges]")
        page.click("#judges a >> nth=0")
        assert page.url.endswith(f"#{found.address}e{hostile.spoken}")
        if way_back == "Escape":
            page.keyboard.press("Escape")
        elif way_back == "Back":
            page.go_back()
        else:
            page.click("#close")
        page.wait_for_selector("dialog", state="hidden")
        assert before > 0
        assert (page.url, page.evaluate("[scrollY, document.activeElement.id]")) == (
            file.as_uri(),
            [before, "cite"],
        )


def test_a_page_opens_at_its_event_and_shows_all_of_it_unless_the_address_names_another(
    browser, liars, tmp_path
):
    lie, file = next(claims(liars, sort="believed")), tmp_path / "lie.html"
    write_match_html(liars, lie.place(), file)
    with opened(browser, file, viewport={"width": 1300, "height": 1000}) as page:
        assert place(page) == lie.event > 0 and lie.statement in page.inner_text("#now")
        # More lines than the strip has at its smallest.
        page.locator("#now .p-flag").evaluate("(flag) => flag.append('\\nmore'.repeat(5))")
        assert page.locator("#now").evaluate("(now) => now.scrollHeight === now.clientHeight")
        visit(page, f"#m{lie.match}e1")
        assert place(page) == 1
