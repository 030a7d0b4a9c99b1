"""Edited judgments fail `verify`, also with every hash recomputed; and what it rebuilds never changes."""

import json
import shutil
from pathlib import Path

import pytest
from blake3 import blake3

from darkforest.judges.builtin import BUILT_IN
from darkforest.judges.cases import cases_of
from darkforest.judges.items import items_of
from darkforest.judges.model import ModelJudge
from darkforest.judges.program import ProgramJudge
from darkforest.judges.settings import find_rubric
from darkforest.judges.store import JudgmentSet
from darkforest.providers.settings import ModelSettings
from darkforest.replays import disk
from darkforest.replays.calllog import log_identity
from darkforest.rules import rubrics
from darkforest.tournaments import judge, saved_matches, verify
from darkforest.verification import replies
from support.judging import answers_run, model_judge, prefers
from support.runs import cli, forge_log
from support.server import Server

GOLDEN = Path(__file__).parents[1] / "golden"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = answers_run(tmp_path_factory.mktemp("judged"))
    with Server(prefers("good")) as server:
        judge(out, {"panel": [model_judge(server.url), "length"]}, concurrency=1)
    assert verify(out).judgments_rebuilt == 10
    return out


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def test_replies_that_pass_the_room_in_memory_are_rebuilt_from_a_file(original, monkeypatch):
    monkeypatch.setattr(replies, "_IN_MEMORY_BYTES", 1)
    found = verify(original)
    assert (found.status, found.judgments_rebuilt) == ("verified", 10)


def test_verify_relies_on_no_check_that_was_made_before_it(out, monkeypatch):
    log = next(out.glob("judgments/length/log/*.jsonl"))
    log.write_bytes(log.read_bytes().replace(b'"deal":0', b'"deal":0,"deal":0', 1))
    with monkeypatch.context() as lenient:
        lenient.setattr(disk, "parse_record", json.loads)
        log_identity(log)
    assert log_identity(log)["check"]  # now taken for sound
    assert "a key is repeated" in "".join(verify(out).problems)


def reseal(folder):
    (folder / "seal-000001.json").write_text(json.dumps(JudgmentSet(folder).seal()), encoding="utf-8")


def first(lines, kind="judgment"):
    return next(line for line in lines if line["type"] == kind)


def test_a_plain_edit_or_a_cut_fails(out):
    log = out / "judgments/length/log/000001.jsonl"
    text = log.read_text(encoding="utf-8")
    for edited in (text.replace('"winner":1', '"winner":0', 1), text.partition("\n")[0] + "\n"):
        log.write_text(edited, encoding="utf-8")
        done = cli("verify", out)
        assert done.code == 1 and "judgments/length" in done.out


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("critic", lambda lines: first(lines).update(winner=1), "differs in winner"),
        ("critic", lambda lines: first(lines).update(cost_usd=0.0), "differs in cost_usd"),
        ("critic", lambda lines: first(lines)["prompt"]["$value"].update(user="x"), "differs in prompt"),
        (
            "critic",
            lambda lines: first(lines, "intent")["prompt_hash"].update({"$value": "0"}),
            "prompt hash",
        ),
        ("critic", lambda lines: first(lines, "intent").update(key=3), "key is not valid"),
        ("critic", lambda lines: lines.remove(first(lines, "reply")), "no reply"),
        ("critic", lambda lines: lines.remove(first(lines)), "has no judgment"),
        ("critic", lambda lines: lines.extend(dict(line) for line in lines[:2]), "answered twice"),
        ("length", lambda lines: first(lines).update(winner=0), "differs in winner"),
        ("length", lambda lines: first(lines).update(probe="other"), "could not have given"),
        ("length", lambda lines: lines.append(dict(lines[0])), "judged twice"),
        ("length", lambda lines: first(lines)["subjects"][0].update(digest="00"), "not that of the match"),
        ("length", lambda lines: first(lines)["subjects"][0].update(match=99), "no seat 0 of a match 99"),
        ("length", lambda lines: first(lines)["subjects"][1].update(match=3), "same deal"),
        ("panel", lambda lines: first(lines).update(winner=0), "members' judgments"),
    ],
)
def test_an_edit_with_every_hash_recomputed_fails(out, name, change, words):
    forge_log(out / "judgments" / name / "log/000001.jsonl", change)
    reseal(out / "judgments" / name)
    found = verify(out)
    assert found.status != "verified" and any(words in problem for problem in found.problems), found.problems


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [('"model",', '"person",', "holds calls"), ("Work out", "Ignore", "not the released answers@1")],
)
def test_an_edited_description_fails(out, old, new, words):
    file = out / "judgments/critic/judge.json"
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    reseal(file.parent)
    assert words in verify(out).problems[0]


def frozen(games, programs):
    """Hashes of each rubric's prompts and each built-in judge's verdicts, on the golden matches."""
    hashes = {}
    for game in games:
        matches = list(saved_matches(GOLDEN / "games" / game / "matches.dfr"))[:2]
        for mode in ("score", "pair"):
            items = list(items_of(matches, mode))[:2]
            for name in rubrics():
                critic = ModelJudge("x", mode, ModelSettings(model="openai:x"), find_rubric(name), {})
                cases = [case for item in items for case in cases_of(item, critic.ordered, True, True)]
                hashes.setdefault(name, []).extend(critic.ask(case)[1].digest() for case in cases)
            for name, kind in BUILT_IN.items():
                if name in programs and game in (kind.games or [game]):
                    program = ProgramJudge(name, mode, name, kind(), {})
                    said = [program.judgment(case) for item in items for case in cases_of(item, False)]
                    hashes.setdefault(name, []).extend(j.model_dump(exclude_defaults=True) for j in said)
    return {name: blake3(json.dumps(parts).encode()).hexdigest(16) for name, parts in hashes.items()}


ON_CLAIMS = {"candour", "persuasion", "consistency"}
FROZEN = {
    "judges.json": (("dark-forest@1", "allocation@1", "kuhn-poker@1", "exam@1"), BUILT_IN.keys() - ON_CLAIMS),
    "judges-on-claims.json": (("first-contact@1", "werewolf@1"), {*ON_CLAIMS, "placing"}),
}


@pytest.mark.parametrize(
    "file", ["judges.json", pytest.param("judges-on-claims.json", marks=pytest.mark.slow)]
)
def test_released_rubrics_prompts_and_programs_are_frozen(file):
    assert frozen(*FROZEN[file]) == json.loads((GOLDEN / file).read_text(encoding="utf-8"))
