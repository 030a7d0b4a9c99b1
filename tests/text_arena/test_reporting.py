"""What reports, the stopping rule and PettingZoo make of rejected moves and of matches without a score."""

import pytest

import darkforest
from darkforest.training.pettingzoo import AECEnv
from support.runs import cli, model
from support.server import Server

GAME = "textarena:TicTacToe-v0"


def test_a_move_that_the_game_rejects_is_not_reported_as_accepted(tmp_path):
    with Server(lambda request: "No idea.") as server:
        darkforest.run(
            {"game": GAME, "deals": 1, "agents": [model(server.url), {"bot": "random"}]}, tmp_path / "run"
        )
    shown = cli("report", tmp_path / "run")
    (row,) = (line for line in shown.out.splitlines() if "4 illegal" in line)
    assert " 0% " in row and "rejected most of m's moves" in shown.out + shown.err


def test_stopping_early_is_refused(tmp_path):
    agents = [{"bot": "random", "name": name} for name in "ab"]
    with pytest.raises(darkforest.InputError, match="may end without one"):
        darkforest.run({"game": GAME, "deals": 20, "agents": agents, "stopping": {}}, tmp_path / "run")


def test_an_episode_without_a_score_is_truncated_and_no_draw():
    env = AECEnv(GAME, options={"move_limit": 2})
    env.reset(seed=1)
    env.step("[0]")
    env.step("[1]")
    assert all(env.truncations.values()) and not any(env.terminations.values())
    env.step(None)
    env.step(None)
    assert not env.agents
