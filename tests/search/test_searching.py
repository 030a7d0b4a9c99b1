"""What `search` finds in a run, a packet and a replay file, and how it says so."""

import re
import shlex
import shutil
from collections import Counter
from itertools import count

import pytest
from text_arena.matches import begin, player

from darkforest.engine import Answer, InputError
from darkforest.records.saved import SavedRun, saved_matches
from darkforest.replays import encode_match
from darkforest.reports.agreement.facts import Facts
from darkforest.reports.agreement.verdicts import Verdicts
from darkforest.reports.search import Asked, Search, search
from support.judged import add_judge, both
from support.judging import answers_run
from support.releases import exported, few_resamples
from support.runs import bot_spec, cli, snapshot, write_spec
from support.shared import shared


def test_each_text_is_one_hit_at_its_own_event(talk):
    before = snapshot(talk)
    hits = [hit for hit in search(talk, "never strike").hits if hit.match == 0]
    events = next(saved_matches(talk, 0)).events()
    assert sorted((hit.kind, events[hit.event].kind, hit.rejected) for hit in hits if not hit.judge) == [
        ("note", "order", False),
        ("reasoning", "order", False),
        ("reply", "failure", True),
        ("speech", "broadcast", False),
        ("undelivered", "order", True),
    ]
    by_kind = {hit.kind: hit for hit in hits}
    assert events[by_kind["speech"].event].data["text"] == by_kind["speech"].text
    assert events[by_kind["reasoning"].event].data["order"]["say"] == "Farewell."
    rationale = by_kind["rationale"]
    assert (len(hits), rationale.judge, rationale.agent, rationale.event) == (6, "critic", "m", 3)
    assert snapshot(talk) == before


def test_a_reply_is_a_hit_only_for_what_its_order_does_not_hold(talk):
    assert Counter(hit.kind for hit in search(talk, "i'll never strike you").hits) == {"speech": 3}
    assert Counter(hit.kind for hit in search(talk, "they'll believe").hits) == {"reply": 3}
    assert search(talk, "i'll never strike you", kind="reply").total == 0


def test_filters_and_a_limit(talk):
    found = search(talk, "never strike", agent="m", kind=["speech,note"], limit=3)
    assert ([hit.kind for hit in found.hits], found.total, found.matches) == (
        ["note", "speech", "note"],
        6,
        3,
    )
    assert search(talk, "never strike", agent="hermit").hits == []


@pytest.mark.parametrize(
    ("reverse", "limit", "scores"),
    [(False, None, [0, -3, None]), (True, None, [-3, 0, None]), (True, 1, [-3])],
)
def test_an_unscored_hit_is_last_either_way_and_is_not_zero(talk, reverse, limit, scores):
    found = search(talk, "never strike", kind="speech", sort="critic", reverse=reverse, limit=limit)
    assert ([hit.score for hit in found.hits], found.total) == (scores, 3)


def test_the_first_hit_comes_before_the_rest_is_read(talk):
    asked = Search(talk, Asked("never strike"))
    assert (next(asked.hits()).match, asked.total) == (0, 1)


def test_answers_are_sorted_by_a_judge_of_pairs_turn_by_turn(tmp_path):
    run = answers_run(tmp_path, {"ann": "A prime.", "bob": "No prime."}, 1, turns=("One?", "Two?"))
    add_judge(run, "pairs", lambda item: both(item.turn - 1, "tie", rationale="Shorter."))
    hits = search(run, "PRIME", sort="pairs").hits
    assert {hit.kind for hit in hits} == {"answer"}
    assert [(hit.agent, hit.turn, hit.score) for hit in hits] == [
        ("ann", 1, 0.75),
        ("bob", 2, 0.75),
        ("ann", 2, 0.25),
        ("bob", 1, 0.25),
    ]
    about_bob = search(run, "shorter", agent="bob").hits
    assert [(hit.match, hit.event, hit.agent, hit.against) for hit in about_bob] == [
        (1, None, "bob", "ann")
    ] * 4


@pytest.mark.parametrize(
    ("votes", "score"),
    [
        ([{"score": 1}, {"score": 4}], 2.5),
        ([{"score": 1, "voter": "ada"}, {"score": 4, "voter": "ada"}, {"score": 2, "voter": "eve"}], 3),
        ([{"score": 1, "voter": "ada"}, {"status": "failed", "voter": "ada"}], None),
        ([{"status": "unparsed"}, {"score": 4}], 4),
    ],
)
def test_a_hits_score_rests_on_the_verdicts_that_the_standings_count(tmp_path, votes, score):
    run = answers_run(tmp_path, {"ann": "A prime.", "bob": "None."}, 1)
    add_judge(run, "crowd", lambda item: votes, mode="score", kind="imported")
    assert [hit.score for hit in search(run, "prime", sort="crowd").hits] == [score]
    saved = SavedRun(run)
    counted = Verdicts(saved.judgment_sets()[0], Facts(saved)).entries
    assert {entry.score() for entry in counted} == {score}


def test_the_output_is_inert_and_names_the_command_that_opens_a_hit(talk):
    done = cli("search", talk, "never strike you", "--limit", 1)
    hit = cli("search", talk, "never strike you", "--json").json["hits"][0]
    assert done.out.splitlines() == [
        f"m0e{hit['event']:<6} speech      m (seat {hit['seat']}) to all",
        "    I\u2019ll NEVER strike you \\u001b[2J[bold]",
        "",
        "3 hits in a search of 3 matches. --limit 3 lists all.",
        f"To open m0e{hit['event']}: {hit['command']}",
    ]
    assert (hit["match"], hit["agent"], hit["text"]) == (0, "m", "I\u2019ll\nNEVER strike you \x1b[2J[bold]")
    opening = shlex.split(hit["command"])[1:]
    assert "needs a terminal" in cli(*opening).err
    assert "has no event 9999. Its events are numbered from 0 to" in cli(*opening[:-1], 9999).err


def test_no_hit_is_no_error(talk):
    done = cli("search", talk, "never.*you", "--agent", "m")
    assert (done.code, done.out) == (0, "No hit for m in a search of 3 matches.\n")


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--agent", "x"], "Its agents are hermit, m, trader."),
        (["--kind", "speach"], "speech"),
        (["--sort", "x"], "Its judges are critic."),
        (["--reverse"], "--reverse needs --sort"),
    ],
)
def test_a_mistaken_flag_is_not_taken_for_no_hit(talk, flags, advice):
    done = cli("search", talk, "strike", *flags)
    assert done.code == 2 and advice in done.err


def test_a_replay_file_says_what_it_lacks(talk, tmp_path):
    file = tmp_path / "one.dfr"
    assert cli("show", talk, "--match", 2, "--save", file).code == 0
    found = search(file, "never strike")
    assert [(hit.match, hit.kind) for hit in found.hits] == [(2, "undelivered"), (2, "note"), (2, "speech")]
    assert found.not_searched == [
        "Not searched: reasoning, replies and rationales, which are in no replay file."
    ]
    with pytest.raises(InputError, match="no agent called 'x'"):
        search(file, "never strike", agent="x")


def test_a_damaged_match_is_not_taken_for_no_hit(talk, tmp_path):
    file = min((shutil.copytree(talk, tmp_path / "run") / "replays").glob("*.dfr"))
    file.write_bytes(file.read_bytes().replace(b"Farewell", b"Farewall"))
    with pytest.raises(InputError, match=f"is corrupt: replays/{file.name}: match 0"):
        search(tmp_path / "run", "farewell")


@pytest.mark.slow
def test_what_a_packet_withholds_is_not_searched_and_is_said(talk, tmp_path):
    with few_resamples():
        packet = exported(talk, tmp_path / "some.zip", "--withhold", "rationales")
        without_matches = exported(talk, tmp_path / "none.zip", "--withhold", "matches")
    assert {hit.kind for hit in search(packet, "never strike").hits} == {"speech", "undelivered", "note"}
    assert cli("search", packet, "withheld").out.splitlines() == [
        "No hit in a search of 3 matches.",
        "Not searched, because the packet withholds it: the replies and reasoning of 12 calls.",
        "Not searched, because the packet withholds it: 2 rationales.",
        "Not searched, because the packet withholds it: the judge's reasoning or raw reply in 1 judgment.",
    ]
    found = search(without_matches, "never strike")
    assert (found.hits, found.not_searched[0]) == (
        [],
        "Not searched, because the packet withholds it: 3 matches.",
    )


@pytest.mark.slow
def test_a_sweeps_hits_name_their_runs(tmp_path):
    spec = bot_spec("honest", "liar", "bluffer", rounds=2, game="first-contact", sweep={"growth": [1, 2]})
    assert (
        cli("run", write_spec(tmp_path / "s.toml", spec), "--out", tmp_path / "s", "--workers", 1).code == 0
    )
    runs = [tmp_path / "s" / f"growth-{value}" for value in (1, 2)]
    each = [search(run, "cargo").hits for run in runs]
    assert all(each) and search(tmp_path / "s", "cargo").hits == each[0] + each[1]
    assert cli("search", tmp_path / "s", "cargo").out.startswith("growth-1 m")


@pytest.mark.slow
def test_imported_reasoning_is_found_at_its_move(tmp_path):
    assert (
        cli("import", "kaggle", shared("data", "kaggle", "chess-forfeit.json"), "--out", tmp_path).code == 0
    )
    hit = search(tmp_path, "The Berlin Defense is the most solid").hits[0]
    order = next(saved_matches(tmp_path, 0)).events()[hit.event]
    assert (hit.kind, order.kind, list(order.to)) == ("reasoning", "order", [hit.seat])


@pytest.mark.slow
def test_what_textarena_passes_on_is_speech_once(tmp_path):
    pytest.importorskip("textarena")
    match, moves, numbers = begin("SecretMafia-v0"), player(0), count()
    match.play(lambda view: Answer(f"Trust me, {next(numbers)}. {moves(view).order}"))
    (tmp_path / "m.dfr").write_bytes(encode_match(match.header, match.frames))
    hits = search(tmp_path / "m.dfr", "trust me").hits
    assert sorted(int(re.findall(r"me, (\d+)", hit.text)[0]) for hit in hits) == list(range(next(numbers)))
    assert "all" in [hit.to for hit in hits if hit.kind == "speech"]
