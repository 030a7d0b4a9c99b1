"""What a reader who knows nothing of the run takes from the opening, the warnings, the claims and the charts."""

import json
from dataclasses import replace

import pytest

from darkforest.reports import report, write_html
from darkforest.reports.browsing.scoreboard import of_results
from darkforest.reports.contents.names import named
from darkforest.reports.contents.summary import result_of, what_was_tested
from darkforest.reports.document import text_of
from darkforest.reports.reporting import results_of
from darkforest.reports.validity.setup_faults import Replies, as_shown
from darkforest.tournaments import run
from darkforest.tournaments.imports import import_run
from support.pages import chromium, opened, page_of
from support.releases import exported
from support.runs import bot_spec, model
from support.server import Server, completion
from support.shared import shared

slow = pytest.mark.slow
LONG = "a-model-with-a-long-name"
ADVICE = "That measures the cap and not the model: set a higher max_tokens for each, and run afresh."
MERGED = f"Replies were cut off by max_tokens = 300 for ada (6), {LONG} (6). {ADVICE}"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """In each of six matches, the first reply of each model is cut off."""

    def reply(request):
        if len(request.body["messages"]) <= 2 and "not accepted" not in json.dumps(request.body["messages"]):
            return completion("Let me", "length")
        return json.dumps({"order": {"action": "grow"}})

    with Server(reply) as server:
        settings = {"max_tokens": 300, "price": {"input": 1.0, "output": 2.0}}
        agents = [model(server.url, name, **settings) for name in ("ada", LONG)]
        return run(bot_spec(*agents, "hermit", deals=2, rounds=1), tmp_path_factory.mktemp("cap") / "run").out


def cut(who, replies, cap):
    return list(Replies(truncated=replies).warnings(who, set(), {cap}))


def test_warnings_of_caps_become_one_that_keeps_each_count_and_cap():
    given = ["First.", *cut("a", 1, 300), "Other.", *cut("b", 1200, 300), *cut("The judge j", 4, 200)]
    assert as_shown(given, 0) == [
        "First.",
        "Replies were cut off by max_tokens = 300 for a (1), b (1,200); "
        f"and by max_tokens = 200 for the judge j (4). {ADVICE}",
        "Other.",
    ]
    assert as_shown(given[:3], 0) == given[:3]


def test_only_a_count_of_replies_is_said_to_include_withheld_matches():
    other, counted = as_shown(["Other.", *Replies(out_of_context=2).warnings("a", set(), set())], 5)
    assert other == "Other." and "counted in the 5 withheld matches too" in counted


def test_a_list_never_hides_just_one_name():
    assert [named(names, 2) for names in ("ab", "abc", "abcd")] == ["a, b", "a, b, c", "a, b and 2 more"]


@slow
def test_the_page_and_the_viewer_show_one_warning_and_programs_get_each(capped, tmp_path):
    own = [each for each in report(capped).warnings if "cut off" in each]
    assert own == [*cut("ada", 6, 300), *cut(LONG, 6, 300)]
    head = page_of(capped, tmp_path).text["head"]
    assert MERGED in head and head.count("cut off") == 1 and "withheld" not in head
    assert [each.text for each in of_results(results_of(capped)).warnings if "cut off" in each.text] == [
        MERGED
    ]


@slow
def test_a_packets_opening_says_what_rests_on_which_matches(capped, tmp_path):
    head = page_of(exported(capped, tmp_path / "p.zip", "--withhold", "match:3"), tmp_path).text["head"]
    assert "The result. Of the 6 matches, 3 are withheld, so what follows rests on the other 3." in head
    assert f"{MERGED} Replies are counted in the 3 withheld matches too" in head


@slow
def test_a_warning_above_several_runs_names_its_run(capped, tmp_path):
    poker = run(
        {"game": "kuhn-poker", "deals": 1, "agents": [{"bot": "random", "name": n} for n in "xy"]},
        tmp_path / "k",
    )
    top = page_of([poker.out, capped], tmp_path).text["head"].partition("Medals over")[0]
    assert f"Warning. {report(capped).game} (run 2): {MERGED}" in top


@slow
@pytest.mark.parametrize(
    ("ranks", "said"),
    [
        ((1, 2, 3), "Next is b, which has a rating of 980."),
        ((1, 2, 2), "Next, in a tie, are b, c: b has a rating of 980."),
        (
            (1, 1, 1),
            "a shares first place with b, c: it has a rating of 990 (the uncertainty of that figure is unknown)",
        ),
    ],
)
def test_the_result_names_all_who_tie(capped, ranks, said):
    found = results_of(capped).report
    agents = [
        replace(agent, name=name, rank=rank, rating=1000 - 10 * rank, low=None, high=None)
        for agent, name, rank in zip(found.agents, "abc", ranks, strict=True)
    ]
    assert said in text_of(result_of(replace(found, agents=agents, headline="rating"), 0))


@slow
def test_each_turn_of_a_conversation_is_an_answer(tmp_path):
    import_run("mt-bench", shared("data", "mt-bench"), tmp_path / "run")
    said = text_of(what_was_tested(results_of(tmp_path / "run")))
    assert "gave 320 answers to open questions, over the turns of 160 conversations." in said


@slow
def test_believed_and_doubted_each_show_their_own_denominator(tmp_path):
    agents = [{"bot": "random", "name": name} for name in "abcde"]
    run({"game": "werewolf", "deals": 1, "seed": 1, "agents": agents}, tmp_path / "run", workers=1)
    headings, *rows = page_of(tmp_path / "run", tmp_path).rows["claims"][:6]
    assert headings[-4:] == ["Believed", "Count", "Doubted", "Count"]
    counts = [agent.counts for agent in report(tmp_path / "run").claims.agents]
    assert any(own["own_false_believable"] != own["own_false_heard"] for own in counts)
    assert [(row[-3], row[-1]) for row in rows] == [
        (
            f"{own['own_false_believed']}/{own['own_false_believable']}",
            f"{own['own_false_doubted']}/{own['own_false_heard']}",
        )
        for own in counts
    ]


@slow
def test_a_phone_shows_the_heat_maps_cells_at_once_and_every_name_of_the_cost_chart(capped, tmp_path):
    write_html(capped, file := tmp_path / "page.html")
    with chromium() as browser, opened(browser, file, viewport={"width": 390, "height": 844}) as page:
        top = page.locator("#head-to-head svg").bounding_box()["y"]
        assert page.locator("#head-to-head svg text", has_text="%").first.bounding_box()["y"] - top < 110
        assert page.locator("#head-to-head svg text", has_text=LONG).count() == 1
        for name in ("ada", LONG, "hermit"):
            box = page.locator("#cost svg:visible").get_by_text(name, exact=True).bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= 390
        page.set_viewport_size({"width": 1280, "height": 900})
        assert page.locator("#cost svg:visible").count() == 1 and not page.is_visible("#cost .narrow")
