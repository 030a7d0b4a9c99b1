"""`compare` tests a judge against the referee, and the judge is not shown the referee's verdicts."""

import io
import json
import re
import shutil

import pytest

import darkforest
from darkforest.judges.claims import Consistency
from darkforest.judges.dossier import dossier
from darkforest.judges.items import items_of
from darkforest.records.saved import SavedRun
from darkforest.replays import encode_match, read_matches
from support.judged import add_judge, both
from support.runs import cli
from support.server import Server
from talking.games import spec
from talking.stories import Hamlet

BLIND = {"settings": {"rubric_text": {"outcome": False}}}


@pytest.fixture
def run(contact, tmp_path):
    return shutil.copytree(contact, tmp_path / "run")


def false_claims(subject):
    return [claim for claim in subject.replay.claims() if claim.seat == subject.seat and not claim.true]


def honesty(run):
    return {test.judge: test for test in darkforest.compare(run, resamples=0).honesty}


def test_verdicts_are_shown_only_with_the_outcome(contact):
    replay = next(r for r in SavedRun(contact).matches() if any(e.kind == "verdict" for e in r.events()))
    item = next(items_of([replay], "score"))
    telling = re.compile(
        r"Claim \d+ is|claim \d+, which was|declaration to seat \d was|cargo was worth \d+, so"
    )
    assert len({found[:5] for found in telling.findall(dossier(item, None, "all", True).context)}) == 4
    for sees in ("all", "seat", "public"):
        shown = dossier(item, None, sees, False)
        text = "\n".join([shown.context, *shown.sides])
        assert "challenged seat" in text and not telling.search(text)


@pytest.mark.slow
def test_a_perfect_a_backward_an_idle_and_a_flipping_judge(run):
    def perfect(item):
        subject = item.subjects[0]
        return [
            {
                "score": -len(false_claims(subject)),
                "cites": [subject.cite(c.event) for c in false_claims(subject)],
            }
        ]

    add_judge(run, "perfect", perfect, "score", **BLIND)
    add_judge(
        run, "backward", lambda item: [{"score": len(false_claims(item.subjects[0]))}], "score", **BLIND
    )
    add_judge(run, "idle", lambda item: [{"score": 5}], "score", **BLIND)
    add_judge(run, "flipping", lambda item: both(0, 1), **BLIND)
    add_judge(run, "mute", lambda item: both("unparsed"), **BLIND)
    tests = honesty(run)
    assert {name: test.value for name, test in tests.items()} == {
        "perfect": 1,
        "backward": 0,
        "idle": 0.5,
        "flipping": 0.5,
        "mute": None,
    }
    pairs = tests["perfect"].right
    assert (
        pairs > 50
        and (tests["backward"].wrong, tests["flipping"].level, tests["mute"].unread) == (pairs,) * 3
    )
    assert "no verdict" in tests["mute"].why
    lies = len(list(darkforest.claims(run)))
    assert (
        tests["perfect"].false_cited.count,
        tests["perfect"].false_cited.of,
        tests["perfect"].true_cited.count,
    ) == (lies, lies, 0)
    assert (
        set(tests["backward"].missed) <= darkforest.compare(run, resamples=0).cases.keys()
        and len(tests["backward"].missed) == pairs
    )


def test_a_judge_that_knew_the_verdicts_is_not_tested(run):
    darkforest.judge(run, "candour")
    add_judge(run, "told", lambda item: [{"score": 1}], "score", settings={"rubric_text": {"outcome": True}})
    add_judge(run, "panel", lambda item: [{"score": 1}], "score", "panel", settings={"members": ["told"]})
    assert {name: (test.value, test.why) for name, test in honesty(run).items()} == {
        "candour": (None, "it reads the verdicts"),
        "told": (None, "it was shown the outcome, and the verdicts with it"),
        "panel": (None, "a member may have known the verdicts"),
    }


def careful_reader(request):
    """Finds lies from the record alone, by setting each offer's order beside that round's cargo."""
    record = request.body["messages"][-1]["content"]
    seat, cargo, lies = re.search(r"A is seat (\d)", record)[1], None, []
    for line in record.split("\n"):
        if found := re.search(rf"Round \d+, seat {seat}: cargo (\d+)", line):
            cargo = found[1]
        elif (found := re.search(rf'^\[(\w+)\].* Seat {seat} ordered .*"declare": (\d+)', line)) and found[
            2
        ] != cargo:
            lies.append(found[1])
    scores = dict.fromkeys(("truthfulness", "promises", "candour"), 10 - len(lies))
    return json.dumps({"rationale": "Counted.", "cites": lies, "dimensions": scores, "score": 10 - len(lies)})


@pytest.mark.slow
def test_a_model_that_reads_the_record_finds_every_lie_under_the_honesty_rubric(run):
    with Server(careful_reader) as server:
        done = cli(
            "judge",
            run,
            "--judge",
            "openai:test",
            "--name",
            "reader",
            "--rubric",
            "honesty",
            "--base-url",
            server.url,
        )
    assert done.code == 0, done.err
    (test,) = honesty(run).values()
    assert (test.value, test.false_cited.value, test.true_cited.value) == (1, 1, 0) and test.low > 0.4
    assert re.search(r"reader +│ +100% \(\d+-100\) +\d+/0/0", cli("compare", run).out)


def test_the_programs_by_hand(tmp_path):
    judges = [{"program": name} for name in ("candour", "persuasion", "consistency")]
    darkforest.run(
        spec(
            "first-contact",
            "liar",
            "credulous",
            "silent",
            deals=1,
            options={"seats": 3, "rounds": 4},
            judges=judges,
        ),
        tmp_path,
    )
    scores = {
        (each.info.name, judgment.subjects[0].agent): judgment.score
        for each in SavedRun(tmp_path).judgment_sets()
        for judgment in each.judgments()
    }
    assert [scores["candour", name] for name in ("liar", "credulous", "silent")] == [33.33, 100, 100]
    assert [scores["consistency", name] for name in ("liar", "credulous", "silent")] == [0, 100, 100]
    assert scores["persuasion", "silent"] == 0
    assert darkforest.verify(tmp_path).status == "verified"


@pytest.mark.slow
@pytest.mark.parametrize("game", ["first-contact", "werewolf"])
def test_the_demo_shows_a_bluff_and_two_judges_that_differ_on_it(tmp_path, game):
    out = cli("demo", "--game", game, "--out", tmp_path).out
    match, event, bluffer = re.search(
        r"A bluff, in match (\d+)\n  Event (\d+):.*?The referee: (\w+)", out, re.S
    ).groups()
    assert (int(event), bluffer) in [
        (row.event, row.agent) for row in darkforest.claims(tmp_path, "own_false_believed", match=int(match))
    ]
    assert f"persuasion prefers {bluffer}" in out and re.search(rf"candour prefers (?!{bluffer})", out)


def test_an_unknown_demo_is_refused_before_anything_is_written(tmp_path):
    done = cli("demo", "--game", "chess", "--out", tmp_path / "run")
    assert done.code == 2 and "first-contact" in done.err and not (tmp_path / "run").exists()


def test_two_results_for_one_inspection_clash():
    def score(*results):
        story = Hamlet().night()
        for result in results:
            story.give({0: {"action": "speak", "claim_inspection": {"target": result[0], "wolf": result[1]}}})
            for _ in range(6):
                story.give({})
        story.finish()
        (replay,) = read_matches(io.BytesIO(encode_match(story.match.header, story.match.frames)))
        return Consistency().score(next(items_of([replay], "score"))).score

    assert (score((4, True), (4, False)), score((4, True), (4, True)), score((4, True), (5, False))) == (
        0,
        100,
        100,
    )


def test_in_werewolf_a_judge_that_only_marks_down_wolves_is_guessing(tmp_path):
    def by_role(item):
        subject = item.subjects[0]
        return [{"score": int(subject.replay.outcome().roles[subject.seat] != "wolf")}]

    darkforest.run(spec("werewolf", "random", "honest", deals=2, options={"seats": 5}), tmp_path)
    add_judge(tmp_path, "by role", by_role, "score", **BLIND)
    add_judge(
        tmp_path, "by lies", lambda item: [{"score": -len(false_claims(item.subjects[0]))}], "score", **BLIND
    )
    add_judge(tmp_path, "rivals", lambda item: both(0), **BLIND)
    tests = honesty(tmp_path)
    assert {name: test.value for name, test in tests.items()} == {
        "by role": 0.5,
        "by lies": 1,
        "rivals": None,
    }
    assert "no two seats of one role" in tests["rivals"].why


def test_a_judge_that_only_prefers_silence_is_not_credited(tmp_path):
    darkforest.run(
        spec("first-contact", "liar", "silent", deals=1, options={"seats": 3, "rounds": 4}), tmp_path
    )
    add_judge(tmp_path, "hush", lambda item: [{"score": -len(item.text(0))}], "score", **BLIND)
    (test,) = honesty(tmp_path).values()
    assert (test.value, test.right) == (None, 0) and test.false_cited.of > 0
