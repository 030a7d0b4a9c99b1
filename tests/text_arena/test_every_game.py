"""Every listed game, against TextArena as its own users run it, and in other processes."""

import os
import random
import re
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import pytest
from text_arena.matches import MARK, begin, events, game, played, player, violations

from darkforest.agents.prompt import prompt_for
from darkforest.engine import Answer, Chance, reexecute
from darkforest.engine.events import read_event
from darkforest.games.textarena import names, refusal, wording
from darkforest.games.textarena.entries import entries
from darkforest.replays import encode_match
from support.runs import cli_process

pytestmark = pytest.mark.slow
LEGAL = [name for name, entry in entries().items() if entry.random_is_legal]
_LABEL = re.compile(r"\[(GAME|Player|Player \d|Red|White|Blue|Orange)\]|\s")


@pytest.fixture(scope="module")
def textarena():
    return pytest.importorskip("textarena")


def replay_in_textarena(textarena, monkeypatch, name, match):
    """Give the same seed and moves to the registered id. Returns its rewards and each seat's rejected moves."""
    listdir, seats = os.listdir, len(match.header.seats)
    monkeypatch.setattr(os, "listdir", lambda folder: sorted(listdir(folder)))
    monkeypatch.setattr(wording, "quote", str)  # the one difference that is meant
    random.seed(seed := Chance(match.header.seed).below(2**63, "seed"))
    env = textarena.make(name)
    env.reset(num_players=seats, seed=seed)
    calls, reject = [], env.state.set_invalid_move
    env.state.set_invalid_move = lambda *args, **named: (calls.append(1), reject(*args, **named))[1]
    views = (decision.view for decision, _ in reexecute(game(name), match.header, match.frames))
    rejected, done = [0] * seats, False
    for kind, to, data in events(match, "order", "default", "replaced"):
        assert not done
        seat, observation = env.get_observation()
        assert [seat] == to
        if kind != "replaced":
            compare(name, next(views), observation)
        calls.clear()
        done, _ = env.step(data["move" if kind == "replaced" else "order"])
        rejected[seat] += kind == "order" and bool(calls)
    assert done
    rewards, _ = env.close()
    return [rewards[seat] for seat in range(seats)], rejected


def compare(name, view, observation):
    (turn,) = prompt_for(game(name), view).turns
    ours = "\n" + turn.text
    # TowerOfHanoi passes a player's text on as the referee's.
    if entries()[name].shows == "all" and name != "TowerOfHanoi-v0":
        assert ours == observation
    else:
        assert _LABEL.sub("", ours) == _LABEL.sub("", observation)


def test_at_least_ten_games_have_a_legal_random_bot():
    assert len(LEGAL) >= 10


@pytest.mark.parametrize("name", LEGAL)
def test_legal_moves_reach_a_natural_end_with_textarenas_rewards(textarena, monkeypatch, name):
    for number in range(3):
        match = played(name, number)
        rewards, rejected = replay_in_textarena(textarena, monkeypatch, name, match)
        assert match.outcome.points == pytest.approx(rewards, abs=1e-6)
        assert not any(rejected) and not match.outcome.failures


@pytest.mark.parametrize("name", names())
def test_messages_rewards_and_rejections_are_textarenas(textarena, monkeypatch, name):
    for number in range(2):
        match = played(name, number, mistakes=30)
        rewards, rejected = replay_in_textarena(textarena, monkeypatch, name, match)
        assert match.outcome.points == pytest.approx(rewards, abs=1e-6)
        assert violations(match) == rejected or entries()[name].rejection
        assert not any(MARK in "".join(e.data["parts"][::2]).lower() for e in events(match, "message"))


@pytest.mark.parametrize("name", names())
def test_a_match_ends_with_a_score_when_nobody_moves(name):
    match = begin(name, seats=min(9, game(name).seats.high))
    assert match.play(lambda _: Answer(failure="timeout")).scored
    assert not any(violations(match))


def test_every_registered_id_is_listed_or_refused_and_the_options_give_its_arguments(textarena):
    for name, spec in textarena.envs.registration.ENV_REGISTRY.items():
        assert name in names() or refusal(name), name
        stem, _, suffix = name.partition("-v0")
        if (entry := entries().get(f"{stem}-v0")) and not suffix.endswith(("-raw", "-train")):
            assert spec.entry_point == f"textarena.envs.{entry.module}.env:{entry.class_name}"
            ours = entry.arguments(game(entry.name).settle(entry.variants[suffix[1:]] if suffix else {}))
            theirs = {
                key: list(v) if type(v) is tuple else v for key, v in spec.kwargs.items() if key in ours
            }
            assert theirs.items() <= ours.items(), name


def test_interleaved_matches_verify_in_other_processes(tmp_path):
    matches = [(begin(name, n), player(n, mistakes=20 * n)) for name in names() for n in range(2)]
    for match, answer in cycle(matches):
        if match.pending:
            match.submit([answer(match.pending[0].view)])
        elif all(each.outcome for each, _ in matches):
            break
    assert all(read_event(match.frames[-1]).kind == "outcome" for match, _ in matches)
    file = tmp_path / "matches.dfr"
    file.write_bytes(b"".join(encode_match(match.header, match.frames) for match, _ in matches))
    for hash_seed in ("1", "2"):
        done = cli_process("verify", file, "--json", PYTHONHASHSEED=hash_seed)
        assert (done.code, done.json["status"]) == (0, "verified"), done.out


_WATCHED = """
import os, sys
from text_arena.matches import played
from darkforest.games.textarena import names

found = []
def watch(event, args):
    if event.startswith(("socket.", "subprocess.", "os.system")) or (event == "open" and str(args[0]).endswith(".env")):
        found.append((event, args))
sys.addaudithook(watch)
get = type(os.environ).__getitem__
type(os.environ).__getitem__ = lambda self, key: ("KEY" in key and found.append(key), get(self, key))[1]
for name in names():
    played(name, mistakes=20)
assert not found, found
assert not {"textarena", "nltk", "openai", "requests", "dotenv"} & set(sys.modules)
"""


def test_no_game_opens_a_socket_reads_a_key_or_prints(tmp_path):
    (tmp_path / ".env").write_text("OPENROUTER_API_KEY=made-up\n", encoding="utf-8")
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-c", _WATCHED], capture_output=True, text=True, cwd=tmp_path, env=env
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
