"""Twin matches differ in all that seat 0 may not know. Its screens must be the same at every step."""

import json
from functools import partial

import pytest

from darkforest.engine import Match
from darkforest.engine.chance import derive
from darkforest.engine.packing import pack
from darkforest.games import find_game
from darkforest.records.plan import seed_from
from darkforest.replays import encode_match
from darkforest.reports.browsing import story
from darkforest.tui.viewer.match import MatchScreen
from support.judged import add_judge
from support.pictures import scripted
from support.runs import bot_spec, cli, forge_log, forge_manifest, model, write_spec
from support.screens import screen_text
from support.server import Server, completion
from support.viewing import view


def twin_seed():
    """One that deals seat 0 what seed 0 does, and the others something else."""
    game = find_game("dark-forest")

    def start(seed):
        return Match(game, game.header(derive(seed_from(seed), "deal", 0), "abc", rounds=2))

    first = start(0)
    return next(
        seed
        for seed in range(1, 500)
        if (other := start(seed)).seen(0) == first.seen(0) and other.frames[0] != first.frames[0]
    )


def play(folder, seed, secret, action):
    def reply(request):
        prompt = request.body["messages"][-1]["content"]
        if "You are seat 0" in prompt:
            return completion('{"order": {"action": "wait"}, "note": "mine"}', reasoning_content="my thought")
        if secret == "beta" and "not accepted" not in prompt:
            return "No order, which shifts the referee's numbers."
        return completion(json.dumps({"order": {"action": action}, "note": secret}), reasoning_content=secret)

    with Server(reply) as server:
        agents = [model(server.url, name) for name in ("me", f"{secret}-1", f"{secret}-2")]
        spec = write_spec(folder / "spec.toml", bot_spec(*agents, rounds=2, seed=seed))
        assert cli("run", spec, "--out", folder / "run").code == 0
    out = folder / "run"
    forge_log(out / "calls/000001.jsonl", lambda lines: [each.update(latency_s=1.0) for each in lines])
    forge_manifest(out)
    verdict = {"score": len(secret), "rationale": secret, "cites": [f"m0e{len(secret) - 4}"]}
    add_judge(out, "judge", lambda item: [verdict], "score")
    return out


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return [
        play(tmp_path_factory.mktemp("twin"), 0, "alpha", "grow"),
        play(tmp_path_factory.mktemp("twin"), twin_seed(), "beta", "wait"),
    ]


def screens(out, steps=50, size=(80, 24)):
    async def script(user):
        seen = [await user.press("o", "c")]  # the judges' keys do nothing here
        match = user.app.screen
        for _ in range(steps):
            if match.story.decisions.get(match.cursor):
                seen += [await user.press("enter"), await user.press("escape")]
            before = match.cursor
            await user.press("right")
            if match.cursor == before:
                break
            seen.append(screen_text(user.app))
        return [*seen, await user.press("C")]

    return view(out, script, size, match=0, seat=0)


@pytest.mark.parametrize("size", [(80, 24), pytest.param((160, 50), marks=pytest.mark.slow)])
def test_a_seat_sees_no_secret_of_another_at_any_step(twins, size):
    first, second = (screens(twin, size=size) for twin in twins)
    assert first == second
    assert len(first) > 6 and "my thought" in "".join(first)
    assert "alpha" not in "".join(first)


@pytest.mark.slow
def test_a_planted_leak_of_events_is_found(twins, monkeypatch):
    monkeypatch.setattr(story, "reaches", lambda event, viewpoint: event.kind == "state" or event.reaches(0))
    assert screens(twins[0], 0) != screens(twins[1], 0)


@pytest.mark.slow
def test_a_planted_leak_of_names_is_found(twins, monkeypatch):
    monkeypatch.setattr(MatchScreen, "_heading", lambda self: self.story.header.seats[1])
    assert screens(twins[0], 0) != screens(twins[1], 0)


def barter(view, honest):
    """Seats 1 and 2 make each other offers, which lapse."""
    status = view.last("status").data
    if view.seat == 0 or status["round"] == 2:
        return {"action": "grow"}
    declare = status["cargo"] if honest else {2: 8, 8: 14, 14: 2}[status["cargo"]]
    return {"action": "grow", "offer": {"target": 3 - view.seat, "declare": declare}}


def village(view, honest):
    """The seer always says the same of seat 0, whomever it has inspected. The doctor's choice saves nobody."""
    action = view.request.legal.actions[0]
    if action.name == "speak" and view.last("role").data["role"] == "seer":
        return {"action": "speak", "claim_inspection": {"target": 0, "wolf": False}}
    targets = action.fields["target"].values if action.fields else [None]
    picks = {"kill": -1, "inspect": 0 if honest else 1, "protect": 0 if honest else 1}
    return {"action": action.name, "target": targets[picks.get(action.name, -1)]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seats", "order", "options"),
    [("first-contact", 3, barter, {"rounds": 2}), ("werewolf", 5, village, {"laps": 1})],
)
def test_a_seat_cannot_tell_a_match_with_false_claims_from_one_without(tmp_path, name, seats, order, options):
    seen, false = [], []
    for honest in (True, False):
        _, header, events = scripted(name, seats, partial(order, honest=honest), **options)
        (path := tmp_path / f"{honest}.dfr").write_bytes(
            encode_match(header, [pack(tuple(e)) for e in events])
        )
        seen.append(screens(path))
        false.append(any(map(story.is_false_claim, events)))
    assert false == [False, True]
    assert seen[0] == seen[1] and len(seen[0]) > 6
