"""A run and a set of judgments keep the reader and the masking that they began with."""

import json

import pytest

import darkforest
from darkforest.judges.versions import Versions
from darkforest.records import plan
from darkforest.records.saved import SavedRun
from darkforest.verification import calls
from support.judging import answers_run
from support.panels import prompt_of
from support.runs import model
from support.server import Server, error

pytestmark = pytest.mark.slow
LOOSE = '{"order": "bet"}'


def kuhn(url):
    agents = [model(url), {"bot": "random"}]
    common = {"policy": {"outage_retries": 0}, "limits": {"concurrency": 1}}
    return {"game": "kuhn-poker", "seed": 7, "deals": 2, "agents": agents} | common


def kinds_in(run):
    return {event.kind for replay in SavedRun(run).matches() for event in replay.events()}


def test_a_run_resumes_and_verifies_with_its_own_reader(tmp_path, monkeypatch):
    with Server(lambda request: LOOSE if request.number < 3 else error(500)) as server:
        with monkeypatch.context() as earlier:
            earlier.setattr(plan, "READER_VERSION", 1)
            assert darkforest.run(kuhn(server.url), tmp_path / "old").replay_root is None
        server.handler = lambda request: LOOSE
        for name in ("old", "new"):
            assert darkforest.run(kuhn(server.url), tmp_path / name).replay_root
            assert darkforest.verify(tmp_path / name).status == "verified"
    assert ["default" in kinds_in(tmp_path / name) for name in ("old", "new")] == [True, False]
    assert "Bet" not in {
        event.data["order"]
        for replay in SavedRun(tmp_path / "old").matches()
        for event in replay.events()
        if event.kind == "order" and replay.header.seats[event.to[0]] != "random"
    }
    # The old run's replies are really read again: under the other reader, they do not give its orders.
    honest = calls.read_answer
    monkeypatch.setattr(calls, "read_answer", lambda reply, legal, _, whole: honest(reply, legal, 2, whole))
    assert "the logged reply gives" in darkforest.verify(tmp_path / "old").problems[0]


def test_a_later_reader_asks_for_an_upgrade(tmp_path):
    darkforest.run({"game": "kuhn-poker", "deals": 1, "agents": [{"bot": "random"}]}, tmp_path)
    file = tmp_path / "plan.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"reader_version": 3}), "utf-8")
    found = darkforest.verify(tmp_path)
    assert (found.status, "upgrade darkforest" in found.problems[0]) == ("incomplete", True)


def judged(run, url, name, **more):
    return darkforest.judge(run, {"model": "openai:critic", "base_url": url, "name": name}, **more).judges[0]


def test_a_set_continues_and_verifies_with_its_own_versions(tmp_path, monkeypatch):
    answers_run(tmp_path, {"ann": "As ann, I say neon.", "bob": "Granite."}, 2)
    leaks = []

    def critic(request):
        leaks.append("As ann" in prompt_of(request))
        return '{"Winner": "A"}'

    with Server(critic) as server:
        with monkeypatch.context() as earlier:
            earlier.setattr(Versions.__new__, "__defaults__", (1, 1, 1))
            judged(tmp_path, server.url, "begun", sample=1)
        old, new = judged(tmp_path, server.url, "begun"), judged(tmp_path, server.url, "anew")
    assert (old.added, old.statuses, new.statuses) == (2, {"unparsed": 4}, {"ok": 4})
    assert leaks == [True] * 4 + [False] * 4
    settings = {each.info.name: each.info.settings for each in SavedRun(tmp_path).judgment_sets()}
    assert [settings[name].get("reader_version") for name in ("begun", "anew")] == [None, 2]
    found = darkforest.verify(tmp_path)
    assert (found.status, found.judgments_rebuilt) == ("verified", 8)


@pytest.mark.parametrize("later", [(3, 2), (2, 3), (2, 2, 3)])
def test_a_later_set_asks_for_an_upgrade(tmp_path, monkeypatch, later):
    answers_run(tmp_path, {"ann": "Neon.", "bob": "Granite."}, 1)
    with Server(lambda request: '{"winner": "A"}') as server:
        with monkeypatch.context() as future:
            future.setattr(Versions, "settings", lambda _: Versions(*later)._asdict())
            judged(tmp_path, server.url, "later")
        with pytest.raises(darkforest.InputError, match="upgrade darkforest"):
            judged(tmp_path, server.url, "later")
    found = darkforest.verify(tmp_path)
    assert (found.status, "upgrade darkforest" in found.problems[0]) == ("incomplete", True)
