"""Imported episodes are reported, viewed and published like any run."""

import json
from zipfile import ZipFile

import pytest
from game_arena.invented import CHANCE, episode, of_every_kind, saved

import darkforest
from darkforest.judges.items import Subject
from darkforest.records.saved import SavedRun
from darkforest.reports.browsing.details import detail_of
from darkforest.reports.browsing.imported import saved_tries
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.match_records import records_of
from darkforest.reports.browsing.story import Story
from darkforest.reports.transcript import full_transcript
from support.runs import cli
from support.viewing import view, words

pytest.importorskip("pyspiel")

CONTRADICTION = (
    "The rules contradict the result of match 2 (ann v bob): the episode records the rewards 1, -1"
)


def imported(folder, *episodes):
    return darkforest.import_run("kaggle", saved(folder / "in", *episodes), folder / "run").out


def report(*runs):
    return cli("report", *runs, "--json").json


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("episodes"), *of_every_kind())


def test_the_report_scores_by_the_rules_and_says_what_differs(run):
    found = report(run)
    assert {agent["name"]: agent["violations"] for agent in found["agents"]} == {"ann": 1, "bob": 1}
    contradiction, left_out, seating = found["warnings"]
    assert contradiction.startswith(CONTRADICTION)
    assert left_out.startswith("The import left out 1 episode: 1 ended in an error")
    assert "did not have every seat equally often" in seating
    assert cli("show", run).out.count("[CONTRADICTED]") == 1


def test_each_try_is_shown_at_its_decision(run):
    replay = next(SavedRun(run).matches())
    lines = [line.strip() for line in full_transcript(replay, saved_tries(run, replay))]
    at = lines.index("| Reasoning: The corner.")
    assert "[decision 1]" in lines[at - 2]
    assert lines[at - 1] == "| Model: m-1. Latency: 1.50 s. Tokens: input 100, output 20, reasoning UNKNOWN."
    story = Story(replay)
    records = records_of(Library(run), story)
    rejected, played, *_ = (detail_of(story, records, index) for index in story.decisions)
    assert (rejected.reasoning, rejected.facts["Rejected"][:7]) == ("Final Answer: z9", "illegal")
    assert (played.reasoning, played.prompt) == ("The corner.\nFinal Answer: 0", "Your move.")


def test_show_has_the_reasoning(run):
    assert "| Reasoning: The corner." in cli("show", run, "--match", 0).out
    assert "The corner." in darkforest.show(run, 0, seat=0)
    assert "The corner." not in darkforest.show(run, 0, seat=1)
    second = cli("show", run, "--match", 0, "--json").json["tries"][1]
    assert (second["decision"], second["try"], second["reasoning"]) == (1, 2, "The corner.\nFinal Answer: 0")


def test_moves_are_not_what_a_seat_wrote(run):
    assert Subject(next(SavedRun(run).matches()), 0).texts() == []


@pytest.mark.parametrize(("include", "has_reasoning"), [(["replies"], False), (["reasoning"], True)])
@pytest.mark.slow
def test_a_packet_holds_the_matches_and_reasoning_only_on_request(run, tmp_path, include, has_reasoning):
    darkforest.export(run, packet := tmp_path / "packet.zip", include=include)
    found = darkforest.verify(packet)
    assert (found.status, found.matches, found.root) == ("verified", 3, SavedRun(run).root)
    with ZipFile(packet) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
        readme, table = archive.read("README.md").decode(), json.loads(archive.read("tables/episodes.json"))
    assert (b"The corner." in content, b"Your move." in content) == (has_reasoning, has_reasoning)
    assert "The rules contradict the result of match 2 (ann v bob)." in readme
    assert table["contradicted"] == [
        {"match": 2, "seats": ["ann", "bob"], "recorded": [1, -1], "scores": [-1, 1]}
    ]
    assert report(packet)["warnings"][0].startswith(CONTRADICTION)
    first = saved_tries(packet, next(SavedRun(packet).matches()))[1, 1]
    assert first.reasoning == ("Final Answer: z9" if has_reasoning else "WITHHELD")


def test_an_episode_that_two_imports_hold_counts_once(run, tmp_path):
    found = report(run, imported(tmp_path, episode(id=9), of_every_kind()[0]))
    (found,) = found["games"]
    assert [agent["completed"] for agent in found["agents"]] == [4, 4]
    assert "These runs overlap: 1 match repeats" in found["warnings"][-1]


@pytest.mark.slow
def test_where_pairs_met_unevenly_ranks_go_by_rating(tmp_path):
    def hand(number, *names):
        moves = [(CHANCE, 2), (CHANCE, 0), (0, 1), (1, 1)]
        return episode(moves, (2, -2), game="kuhn_poker", names=names, id=number)

    even = [hand(1, "a", "b"), hand(2, "b", "c"), hand(3, "c", "a")]
    assert report(imported(tmp_path / "even", *even))["headline"] == "score"
    assert report(imported(tmp_path / "uneven", *even, hand(4, "b", "a")))["headline"] == "rating"


@pytest.mark.slow
def test_the_viewer_opens_a_try_with_its_reasoning(run):
    async def script(user):
        await user.press("!")
        screen = words(await user.press("enter"))
        assert "Final Answer: z9" in screen and "Prompt (as the episode records it)" in screen

    view(run, script, size=(120, 50), match=0)
