import pytest

from darkforest.reports import write_html
from darkforest.tournaments import run
from darkforest.tournaments.imports import import_run
from support.pages import JUDGE, NAME, RATIONALE, SPEECH, chromium, marked_up_run, opened
from support.shared import shared

pytestmark = pytest.mark.slow
A4_TEXT_WIDTH = 695  # CSS pixels


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def printed_views(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
    return page.locator(".view:visible").count()


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marked")
    write_html(marked_up_run(folder / "run"), folder / "page.html")
    return folder / "page.html"


def test_markup_shows_as_text(browser, marked):
    with opened(browser, marked) as page:
        assert all(text in page.inner_text("#cases") for text in (NAME, SPEECH, RATIONALE))
        assert NAME in page.locator("#standings svg text").all_text_contents()
        assert page.locator("main script, main img").count() == 0


def test_the_selector_changes_the_ranking_by_mouse_and_keys_and_all_views_print(browser, marked):
    with opened(browser, marked) as page:
        ranking = page.locator(".view:visible tbody th")
        assert ranking.all_inner_texts() == [NAME, "hermit", "未定価"]
        page.click("label:text-is('stern')")
        assert ranking.all_inner_texts() == ["未定価", "hermit", NAME]
        page.keyboard.press("ArrowLeft")
        assert page.inner_text(".view:visible h3").startswith(JUDGE)
        assert printed_views(page) == 2


def test_the_policy_stops_a_planted_script_and_the_watch_notices(browser, marked, tmp_path):
    planted = "<script>document.title = 'ran'</script></main>"
    file = tmp_path / "planted.html"
    file.write_text(marked.read_text(encoding="utf-8").replace("</main>", planted), encoding="utf-8")
    with (
        pytest.raises(AssertionError, match=r"Content Security Policy|script"),
        opened(browser, file) as page,
    ):
        title = page.title()
    assert title.endswith("a darkforest report")


def test_twelve_judges_and_the_labels_each_have_a_view(browser, tmp_path):
    import_run("llmbar", shared("data", "llmbar", "Natural"), tmp_path / "run")
    write_html(tmp_path / "run", tmp_path / "page.html")
    with opened(browser, tmp_path / "page.html") as page:
        page.click("label:text-is('GPT-4/Vanilla')")
        assert page.inner_text(".view:visible h3").startswith("GPT-4/Vanilla")
        rows = page.locator("#judges tr:has(th:text-is('GPT-4/Vanilla'))")
        assert "93 of 100" in " ".join(rows.all_inner_texts())
        assert printed_views(page) == 13


def test_seventy_long_names_fit_the_paper(browser, tmp_path):
    agents = [{"name": f"{'a-long-family-name-' * 3}{n}", "bot": "random"} for n in range(70)]
    run({"game": "kuhn-poker", "deals": 70, "seed": 1, "agents": agents}, tmp_path / "run", workers=1)
    write_html(tmp_path / "run", tmp_path / "page.html")
    with opened(browser, tmp_path / "page.html") as page:
        assert page.locator("#standings tbody tr").count() == 70
        assert printed_views(page) == 0
