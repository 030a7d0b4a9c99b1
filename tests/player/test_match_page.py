import json
import shutil

import pytest

from darkforest import ExportBlocked, write_match_html
from darkforest.engine import InputError
from darkforest.engine.inert import inert
from darkforest.engine.packing import pack
from darkforest.records.saved import SavedRun
from darkforest.replays import encode_match
from darkforest.reports.browsing.details import detail_of
from darkforest.reports.browsing.library import Library
from darkforest.reports.browsing.match_records import records_of
from darkforest.reports.browsing.story import Story
from darkforest.reports.player.embedding import MATCH_LIMIT, Embedded, LeftOut, embed
from darkforest.reports.player.page import render_match
from darkforest.tournaments import run
from darkforest.tournaments.imports import import_run
from support.judged import add_judge
from support.pages import Without
from support.runs import GROW, bot_spec, cli, model
from support.server import Server, completion, error
from support.shared import shared


def replay_of(out, match):
    return next(each for each in SavedRun(out).matches() if each.header.match == match)


def test_a_decision_has_its_note_reasoning_and_exact_prompt(hostile, played):
    library, story = Library(hostile.out), Story(replay_of(hostile.out, hostile.match))
    page = played(render_match(library, hostile.match))
    records = records_of(library, story)
    own = [index for index, decision in story.decisions.items() if decision.view.seat == 0]
    passages = page.passages(0)
    assert [each["Prompt"] for each in passages] == [inert(detail_of(story, records, i).prompt) for i in own]
    assert (passages[1]["Note"], passages[1]["Reasoning"]) == tuple(
        inert(hostile.texts[kind]) for kind in ("note", "reasoning")
    )
    assert passages[1]["Speech"] == f"To seat 1: {inert(hostile.texts['speech'])}"
    assert page.data["cited"] == {str(hostile.spoken): "<i>JUDGE"}
    assert page.data["heading"]["status"] == "verified"
    # The second prompt is stored as a difference, and the path of the model's file not at all.
    assert json.dumps(page.data["texts"]).count("INSTRUCTIONS") == 1
    assert "small.gguf" in page.all_text()
    assert "somebody" not in page.all_text()


@pytest.mark.parametrize(
    ("kind", "mark"),
    [
        ("reasoning", "REASONING"),
        ("replies", '\n   "order"'),
        ("instructions", "INSTRUCTIONS"),
        ("rationales", "RATIONALE"),
    ],
)
def test_what_the_release_withholds_gives_way_to_its_reason(hostile, played, kind, mark):
    whole, without = (
        played(render_match(Library(hostile.out), hostile.match, release)).all_text()
        for release in (Without(), Without(kind))
    )
    assert (mark in whole, mark in without) == (True, False)
    assert f"Withheld: no {kind}." in without


def test_a_raw_reply_goes_with_the_reasoning_that_it_may_hold(hostile, played):
    page = render_match(Library(hostile.out), hostile.match, Without("reasoning", "voters"))
    assert played(page).passages(0)[0]["Raw"] == "Withheld: no reasoning."
    assert "VOTER" not in page


@pytest.mark.slow
@pytest.mark.parametrize("thinking", ["<think>INLINE</think>", "<|channel|>analysis INLINE<|channel|>final"])
def test_thinking_in_a_replys_text_is_reasoning_and_stays_out_unless_included(tmp_path, played, thinking):
    out, file, packet = tmp_path / "run", tmp_path / "match.html", tmp_path / "packet.zip"
    with Server(lambda request: completion(thinking + GROW)) as server:
        run(bot_spec(model(server.url), "hermit", "trader", rounds=1), out)
    assert cli("export", out, "--out", packet, "--include", "replies").code == 0

    def page(source, *include):
        write_match_html(source, 0, file, include=include)
        return played(file.read_text(encoding="utf-8"))

    assert page(out, "reasoning").passages(0)[0]["Reasoning"] == "INLINE"
    for without in (page(out), page(out, "replies"), page(packet)):
        assert "INLINE" not in without.all_text()


def test_a_match_that_is_withheld_with_its_deal_says_so(liars, tmp_path):
    with pytest.raises(InputError) as refused:
        write_match_html(liars, 1, tmp_path / "match.html", withhold=["match:0"])
    assert str(refused.value).endswith(
        "request. Matches 0, 1, 2 share deal 0, and a deal is withheld whole. "
        "Leave out --html to read it as text, or change --withhold."
    )


def test_tasks_are_suggested_where_they_are_why_a_match_is_withheld(liars):
    release = Without()
    release.why_kind = lambda kind: "they hold the tasks, which are withheld"
    with pytest.raises(InputError, match=r"as text, or give --include tasks\.$"):
        render_match(Library(liars), 0, release)


def test_a_withheld_match_is_refused_and_nothing_is_written(liars, tmp_path):
    assert embed(Library(liars), 0, Without("matches")) == LeftOut("no matches")
    with pytest.raises(InputError, match="match 0 cannot go into a page: at the publisher's"):
        write_match_html(liars, 0, tmp_path / "match.html", withhold=["matches"])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_review_reads_a_judges_name_too(hostile, tmp_path):
    with pytest.raises(ExportBlocked):
        write_match_html(hostile.out, hostile.match, tmp_path / "match.html", patterns=["JUDGE"])
    write_match_html(hostile.out, hostile.match, tmp_path / "match.html", patterns=["JURY"])
    assert "JUDGE" in (tmp_path / "match.html").read_text(encoding="utf-8")


def test_a_viewpoint_has_its_own_events_and_only_the_truth_marks_lies(liars, played):
    page, events = played(render_match(Library(liars), 0)), replay_of(liars, 0).events()
    lies = [e.data["event"] for e in events if e.kind == "claim.checked" and not e.data["verdict"]]
    assert lies
    assert [step.event for step in page.views["Truth"] if step.flag is not None and step.talk] == lies
    for seat in range(3):
        steps = page.views[f"Seat {seat}"]
        assert [step.event for step in steps] == [i for i, e in enumerate(events) if e.reaches(seat)]
        assert {(step.flag, step.audience) for step in steps} == {(None, None)}
        assert not any("false" in page.text(step.look) for step in steps)
        shown = {page.data["decisions"][str(s.decision)]["seat"] for s in steps if s.decision is not None}
        assert shown == {seat}


@pytest.mark.slow
def test_parts_are_left_out_in_turn_and_the_limit_is_never_passed(liars, played):
    library, said = Library(liars), []
    found = embed(library, 0)
    while isinstance(found, Embedded):
        said.append("".join(played(found.html).notices).partition("bytes: ")[2].partition(".")[0])
        limit = found.size * 3 // 4
        found = embed(library, 0, limit=limit)
        assert isinstance(found, LeftOut) or found.size == len(found.html.encode()) <= limit
    assert said[0] == ""
    assert any("prompts" in each for each in said)
    assert "the seats' perspectives" in said[-1]
    assert found.too_large


def test_a_damaged_match_plays_as_far_as_it_is_sound_and_has_no_result(liars, tmp_path, played):
    replay = replay_of(liars, 0)
    frames = list(replay.frames)
    forged = next(index for index, event in enumerate(replay.events()) if event.kind == "offer")
    frames[forged] = pack(("offer", "all", {"seat": "<b>"}))
    (tmp_path / "forged.dfr").write_bytes(encode_match(replay.header, frames))
    page = played(render_match(Library(tmp_path / "forged.dfr"), 0))
    assert page.views["Truth"][-1].event == forged - 1
    assert page.notices[0].startswith("This match is corrupt: ")
    assert [seat["points"] for seat in page.data["heading"]["seats"]] == ["", "", ""]


@pytest.mark.slow
def test_the_command_writes_a_page_from_a_run_and_from_a_replay_file(liars, tmp_path, played):
    cli("show", liars, "--match", 1, "--save", tmp_path / "one.dfr")
    for source in (liars, tmp_path / "one.dfr"):
        file = tmp_path / source.stem / "match.html"
        assert cli("show", source, "--match", 1, "--html", file, "--json").json["file"] == str(file)
        seats = played(file.read_text(encoding="utf-8")).data["heading"]["seats"]
        assert [seat["points"] for seat in seats] == [*map(str, replay_of(liars, 1).outcome().points)]


@pytest.mark.parametrize(
    ("flags", "name", "words"),
    [
        ((), "match.html", "--html needs --match"),
        (("--match", 0, "--seat", 1), "match.html", "goes without --seat"),
        (("--match", 99), "match.html", "holds no match 99"),
        (("--match", 0), "kept.txt", "is left as it is"),
    ],
)
def test_bad_flags_are_refused_and_no_file_changes(liars, tmp_path, flags, name, words):
    (tmp_path / "kept.txt").write_text("kept")
    done = cli("show", liars, *flags, "--html", tmp_path / name)
    assert (done.code, words in " ".join(done.err.split())) == (2, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept.txt", "kept")]


@pytest.mark.slow
def test_a_page_from_a_packet_holds_nothing_that_the_packet_withholds(hostile, tmp_path, played):
    packet = tmp_path / "packet.zip"
    assert cli("export", hostile.out, "--out", packet, "--withhold", "rationales").code == 0
    page = played(render_match(Library(packet), hostile.match))
    assert "SPEECH" in page.all_text()
    assert not any(mark in page.all_text() for mark in ("REASONING", "RATIONALE", "VOTER"))


@pytest.mark.slow
def test_an_error_is_withheld_on_request(tmp_path, played):
    with Server(lambda request: error(400, "SECRET: maximum context length exceeded")) as server:
        run(bot_spec(model(server.url), "hermit", "trader", rounds=1), tmp_path / "run")
    whole, without = (
        played(render_match(Library(tmp_path / "run"), 0, release)).all_text()
        for release in (Without(), Without("errors"))
    )
    assert ("SECRET" in whole, "SECRET" in without, "Withheld: no errors." in without) == (True, False, True)


@pytest.mark.slow
def test_an_imported_prompt_is_withheld_with_the_reasoning(tmp_path, played):
    import_run("kaggle", shared("data", "kaggle", "connect-four.json"), tmp_path / "run")
    page = played(render_match(Library(tmp_path / "run"), 0, Without("reasoning")))
    assert {text for each in page.passages(0) for text in each.values()} == {"Withheld: no reasoning."}


@pytest.mark.slow
def test_480_rounds_fit_whole_with_a_board_for_each_round(tmp_path, played):
    run(bot_spec(*({"bot": "hermit", "name": name} for name in "abc"), rounds=480), tmp_path / "run")
    found = embed(Library(tmp_path / "run"), 0)
    page = played(found.html)
    assert (page.notices, len(page.data["decisions"]), len(page.views)) == ([], 3 * 480, 5)
    assert len({step.board for step in page.views["Truth"]}) > 480
    assert found.size < MATCH_LIMIT / 4


@pytest.mark.slow
def test_rounds_are_called_what_the_board_calls_them(tmp_path, played):
    agents = [{"bot": "random", "name": name} for name in "abcde"]
    run(
        {"game": "werewolf", "deals": 1, "seed": 1, "options": {"seats": 5}, "agents": agents},
        tmp_path / "run",
    )
    page, events = played(render_match(Library(tmp_path / "run"), 0)), replay_of(tmp_path / "run", 0).events()
    first = {events[step.event].kind: step for step in reversed(page.views["Truth"])}
    for kind, name in (("night", "Night 1"), ("speakers", "Day 1")):
        assert page.data["rounds"][first[kind].round] == name
        assert name in page.text(first[kind].board)


def test_a_verdict_that_a_later_one_replaces_is_marked(liars, tmp_path, played):
    out = shutil.copytree(liars, tmp_path / "run")
    votes = [{"score": 1, "voter": "ada"}, {"score": 2, "voter": "eve"}, {"score": 3, "voter": "ada"}]
    add_judge(out, "crowd", lambda item: votes * (item.subjects[0].seat == 0), mode="score", kind="imported")
    (judge,) = played(render_match(Library(out), 0)).data["judges"]
    assert [each["remarks"] for each in judge["verdicts"]] == [
        "voter ada; replaced by a later verdict",
        "voter eve",
        "voter ada",
    ]
