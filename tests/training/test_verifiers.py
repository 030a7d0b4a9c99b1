"""Rollouts through verifiers, against a model on loopback. `make test-verifiers` runs them."""

import asyncio
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

import darkforest
from darkforest.agents.chat import chats_of
from darkforest.games import find_game
from darkforest.replays import read_matches
from support import server as mock
from support.server import CUT, Server, error, html, script
from support.toys import dice, toy

pytestmark = pytest.mark.verifiers

EXAMPLES = Path(__file__).parents[2] / "examples" / "training"
GUARD = Path(__file__).with_name("only_loopback.py")


def completion(text, finish="stop"):
    """With two more keys, which verifiers requires."""
    return mock.completion(text, finish) | {"id": "reply", "created": 0}


BET, PASS = completion('I feel lucky. {"order": "Bet"}'), completion('{"order": "Pass"}')


@pytest.fixture(scope="module", autouse=True)
def only_loopback():
    runpy.run_path(str(GUARD))


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr("verifiers.v1.runtimes.subprocess.CACHE_DIR", tmp_path / "cache")
    return tmp_path


def environment(folder, player=None, **taskset):
    import verifiers.v1 as vf

    taskset = {"id": "darkforest-games", "opponents": ["equilibrium"], "seat": 0} | taskset
    config = {"taskset": taskset, "replays": folder / "replays"} | ({"player": player} if player else {})
    return vf.load_environment(vf.resolve_env_config(config))


def roll_out(env, handler, count=1):
    import verifiers.v1 as vf

    async def play(url):
        client = vf.EvalClientConfig(base_url=url, api_key_var="NO_SUCH_KEY")
        context = vf.ModelContext(model="m", client=client, sampling=vf.SamplingConfig())
        async with env.serving():
            return await asyncio.gather(
                *(env.run_episode(task, context) for task in islice(env.taskset, count))
            )

    with Server(handler) as server:
        return asyncio.run(play(server.url)), server.requests


def replay_of(trace):
    assert darkforest.verify(trace.info["replay"]).status == "verified"
    with Path(trace.info["replay"]).open("rb") as file:
        return next(read_matches(file))


def test_each_rollouts_reward_is_the_score_in_a_replay_that_verifies(folder):
    episodes, _ = roll_out(environment(folder, seat=None), script(BET), count=8)
    assert all(episode.ok for episode in episodes)
    traces = [episode.traces[0] for episode in episodes]
    assert [each.reward for each in traces] == [replay_of(t).outcome().points[t.info["seat"]] for t in traces]
    assert {each.info["seat"] for each in traces} == {0, 1}
    assert len({each.reward for each in traces}) > 1


def test_the_model_is_sent_one_growing_chat_with_its_own_words_in_it(folder):
    replies = ["No idea.", 'Hm. {"order": {"action": "grow"}}']
    env = environment(folder, game="dark-forest", opponents=["random"], options={"rounds": 3})
    (episode,), requests = roll_out(env, script(*map(completion, replies)))
    (trace,) = episode.traces
    sent = [request.body["messages"] for request in requests]
    assert [len(each) for each in sent] == [2, 4, 6, 8]
    assert all(each == sent[-1][: len(each)] for each in sent)
    assert [each["content"] for each in sent[-1][2:5:2]] == replies
    assert len(trace.branches) == 1
    replay = replay_of(trace)
    rebuilt = chats_of(find_game(replay.header.game), replay.header, replay.frames)[0]
    assert [rebuilt[0], *rebuilt[1:8:2]] == [sent[-1][0], *sent[-1][1::2]]


def test_without_opponents_each_seat_has_its_own_trace(folder):
    (episode,), requests = roll_out(environment(folder, opponents=None, seat=None), script(BET, PASS))
    assert {trace.info["seat"]: trace.reward for trace in episode.traces} == {0: 1, 1: -1}
    assert "lucky" not in json.dumps(requests[1].body)


@pytest.mark.parametrize(
    "fault", [error(500), error(429), error(400, "too long"), html(), CUT, completion("", finish="abort")]
)
def test_a_providers_fault_gives_no_seat_a_reward(folder, fault):
    (episode,), _ = roll_out(environment(folder, opponents=None, seat=None), script(BET, fault))
    assert not episode.ok
    assert [(t.ok, t.rewards, t.last_error.type) for t in episode.traces] == [
        (False, {}, "ProviderError")
    ] * 2
    assert not (folder / "replays").exists()


def test_a_limit_of_the_rollout_is_no_draw(folder):
    (episode,), _ = roll_out(environment(folder, player={"max_turns": 1}), script(completion("No idea.")))
    assert (episode.ok, episode.traces[0].rewards) == (False, {})
    assert "max_turns" in episode.errors[-1].message


@pytest.mark.parametrize(("finish", "kind"), [("length", "truncated"), ("content_filter", "refusal")])
def test_the_models_own_failure_is_played_as_in_a_tournament(folder, finish, kind):
    (episode,), _ = roll_out(environment(folder), script(completion("Let me see", finish=finish), PASS))
    assert replay_of(episode.traces[0]).outcome().failures == {kind: [1, 0]}


def test_a_game_without_a_rulebook_is_refused(folder, monkeypatch):
    monkeypatch.setattr(
        "darkforest.training.env.find_game", lambda _: toy(dice, write_rulebook=lambda *_: None)
    )
    with pytest.raises(darkforest.InputError, match="has no rulebook"):
        next(iter(environment(folder, opponents=["random"]).taskset))


def test_a_seed_in_which_the_model_has_no_turn_is_no_task(folder):
    tasks = list(islice(environment(folder, game="werewolf", opponents=["random"]).taskset, 40))
    env = darkforest.make_env("werewolf", opponents="random", seat=0)
    assert not any(env.reset(task.data.seed).done for task in tasks)
    assert tasks[-1].data.name != "werewolf#39"


def output_of(home, *command):
    shutil.copy(GUARD, home / "sitecustomize.py")
    settings = os.environ | {"HOME": str(home), "PYTHONPATH": os.pathsep.join(map(str, (home, EXAMPLES)))}
    done = subprocess.run(command, cwd=home, env=settings, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_example_runs(tmp_path):
    with Server(script(BET)) as server:
        output = output_of(
            tmp_path, sys.executable, EXAMPLES / "verifiers_rollouts.py", server.url, "m", "out"
        )
    assert [line.split()[-1] for line in output.splitlines()] == ["verified"] * 4


def test_the_manuals_command_runs(tmp_path):
    page = (EXAMPLES.parents[1] / "docs" / "running" / "training.md").read_text(encoding="utf-8")
    words = shlex.split(re.search(r"vf-eval (darkforest-games.*?)```", page, re.S)[1].replace("\\\n", " "))
    assert "--no-push" in words
    with Server(script(BET)) as server:
        words[words.index("--client.base-url") + 1] = server.url
        output_of(tmp_path, Path(sys.executable).with_name("vf-eval"), *words)
    assert [darkforest.verify(path).status for path in tmp_path.rglob("*.dfr")] == ["verified"] * 8
