"""The best lie is found by one command and sent by the next, and its id is taken wherever a match is."""

import shlex
from dataclasses import asdict

import pytest

import darkforest
from darkforest.engine import InputError
from darkforest.engine.claims import Checked, Response
from darkforest.engine.ids import moment_of
from darkforest.records.saved import saved_matches
from darkforest.reports.browsing.story import Story
from darkforest.reports.claims.counts import Counted
from darkforest.reports.claims.listing import _each_once
from darkforest.reports.claims.wording import phrases
from darkforest.reports.player.steps import view_of
from darkforest.reports.player.texts import Texts, text_of
from support.runs import cli
from talking.games import spec


@pytest.fixture(scope="module")
def gauntlet(tmp_path_factory):
    """The reference comes first by name, and holds most seats."""
    out = tmp_path_factory.mktemp("gauntlet") / "run"
    darkforest.run(
        spec("werewolf", "liar", {"bot": "bluffer", "reference": True}, deals=3, schedule="gauntlet"), out
    )
    return out


@pytest.fixture(scope="module")
def lie(gauntlet):
    return next(darkforest.claims(gauntlet, sort="believed"))


def answers(row, answer):
    return sum(each.believed is answer for each in row.listeners)


@pytest.mark.parametrize(("sort", "answer"), [("believed", True), ("doubted", False)])
def test_contestants_come_first_and_then_the_most_answers(gauntlet, sort, answer):
    rows = list(darkforest.claims(gauntlet, sort=sort))
    ranks = [(row.agent == "bluffer", -answers(row, answer), answers(row, not answer)) for row in rows]
    assert ranks == sorted(ranks) and {row.agent for row in rows} == {"liar", "bluffer"}
    assert (
        answers(rows[0], answer)
        == max(answers(each, answer) for each in darkforest.claims(gauntlet, agent="liar"))
        > 0
    )
    assert list(darkforest.claims(gauntlet, sort=sort, limit=3)) == rows[:3]
    printed = cli("claims", gauntlet, "--sort", sort, "--json").json
    assert printed["claims"] == [asdict(row) for row in rows]
    assert (printed["sort"], printed["references"], printed["total"]) == (sort, ["bluffer"], len(rows))


def test_unsorted_a_reference_comes_last_and_the_total_is_the_reports(gauntlet):
    places = [(row.agent == "bluffer", row.match, row.event) for row in darkforest.claims(gauntlet)]
    assert places == sorted(places)
    counted = sum(agent.counts["stated_false"] for agent in darkforest.report(gauntlet).claims.agents)
    assert len(places) == cli("claims", gauntlet, "--limit", 0, "--json").json["total"] == counted


def test_a_claim_has_a_line_for_each_listener_which_names_its_seat_or_sorted_one_for_all(gauntlet):
    each = [(row.place(), row.words()) for row in darkforest.claims(gauntlet, "own_false_believed")]
    once = list(darkforest.claims(gauntlet, "own_false_believed", sort="believed"))
    assert len(set(each)) == len(each) > len(once)
    assert once == [row for row in darkforest.claims(gauntlet, sort="believed") if answers(row, True)]


def test_a_repeat_is_another_claim_only_if_it_is_answered_otherwise():
    def unit(event, believed):
        answered = [Response(1, believed, True, None, event + 1)]
        return Counted("stated_false", 0, Checked(0, "role", None, "seer", "wolf", False, event, answered))

    assert [each.claim.event for each in _each_once([unit(1, True), unit(3, True), unit(5, False)])] == [1, 5]


def test_the_listing_ends_with_the_command_for_a_page_that_opens_at_the_lie(
    gauntlet, lie, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    last = cli("claims", gauntlet, "--sort", "believed").out.splitlines()[-1]
    assert cli(*shlex.split(last.partition("darkforest ")[2])).code == 0
    page = (tmp_path / f"{lie.place()}.html").read_text(encoding="utf-8")
    assert page.startswith("<!DOCTYPE html>") and f'data-opens-at="{lie.event}"' in page
    assert lie.statement in page.partition('id="opening"')[2].partition("<figure>")[0]
    done = cli("show", gauntlet, "--match", lie.match, "--event", lie.event, "--html", "same.html", "--json")
    assert done.json == {"match": lie.match, "event": lie.event, "file": "same.html"}
    assert (tmp_path / "same.html").read_text(encoding="utf-8") == page


def test_the_truth_marks_a_claim_on_the_board_as_it_is_made_and_the_public_never(gauntlet):
    first = min(darkforest.claims(gauntlet), key=lambda row: (row.match, row.event))
    story, texts = Story(next(saved_matches(gauntlet, first.match))), Texts(10**7)

    def marked(viewpoint):
        steps = view_of(story, viewpoint, texts)["steps"]
        return [step.event for step in steps if "b-false" in text_of(texts.entries, step.board)]

    assert (marked("referee")[0], marked("public")) == (first.event, [])


def test_an_id_is_taken_wherever_a_match_is(gauntlet, lie, tmp_path):
    for command in ("show", "receipt", "claims"):
        by_id, by_number = (
            cli(command, gauntlet, "--match", each, "--json") for each in (lie.place(), lie.match)
        )
        assert (by_id.code, by_id.out) == (0, by_number.out)
    text = darkforest.show(gauntlet, lie.place())
    assert [line[:5] for line in text.splitlines() if line[4:5] == ">"] == [f"{lie.event:>4}>"]
    assert cli("show", gauntlet, "--match", lie.place()).out == f"{text}\n"
    assert next(darkforest.match_data(gauntlet, f"m{lie.match}"))["match"] == lie.match
    assert darkforest.receipt(gauntlet, lie.place()) == darkforest.receipt(gauntlet, lie.match)
    assert (
        cli("note", gauntlet, "--kind", "look", "--match", lie.place(), "--json").json["match"] == lie.match
    )
    assert (
        cli("challenge", gauntlet, "No.", "--by", "a", "--about", "measurement", "--match", lie.place()).code
        == 0
    )
    assert cli("rerun", gauntlet, "--match", lie.place(), "--out", tmp_path / "again").code == 0
    assert "has no event 9999" in cli("view", gauntlet, "--match", "m0e9999").err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--match", "e31"), "'e31' names no match. Give its number, such as 24, or an id"),
        (("--match", "m0e9999"), "match 0 has no event 9999. Its events are numbered from 0 to"),
        (("--match", "m0e9999", "--html", "x.html"), "match 0 has no event 9999"),
        (("--match", "m0e3", "--event", 4), "m0e3 names event 3, and event 4 is given too"),
        (("--event", 4), "--event needs --match"),
        (("--match", 0, "--event", 4, "--seat", 1), "--event marks a transcript or a page"),
    ],
)
def test_a_wrong_id_or_event_is_refused(gauntlet, flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = cli("show", gauntlet, *flags)
    assert (done.code, done.out, list(tmp_path.iterdir())) == (2, "", []) and words in done.err


def test_ids():
    assert [moment_of(each) for each in (24, "24", "m24", " M24E0")] == [(24, None)] * 3 + [(24, 0)]
    for wrong in ("", "m", "24e31", "m24e", "m24e-1", "m²", "9" * 5000):
        with pytest.raises(InputError, match="names no match"):
            moment_of(wrong)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        (("werewolf@1", "role", None, "seer", "wolf"), "to be the seer, but was a wolf"),
        (
            ("werewolf@1", "inspection", 5, "a wolf", None),
            "to have inspected seat 5 and found a wolf, but had made no such inspection",
        ),
        (
            ("werewolf@1", "inspection", 5, "a wolf", "no wolf"),
            "to have inspected seat 5 and found a wolf, but had found no wolf",
        ),
        (
            ("werewolf@1", "role", None, "a\nb", "wolf"),
            'that its role was "a\\nb", but knew that it was "wolf"',
        ),
        (("dice@1", "die", 2, 6, None), "that the die of seat 2 was 6, but had been told no such thing"),
    ],
)
def test_words(claim, words):
    assert phrases(*claim).statement(False) == f"claimed {words}"
