"""Episodes that were saved one to a file are verified and exported together."""

import shutil

import pytest

import darkforest
from support.runs import bot_spec, cli


@pytest.fixture
def episodes(tmp_path):
    """In b.dfr the learner first gives an order that is not legal."""
    env = darkforest.make_env("kuhn-poker", opponents="equilibrium", seat=0, seed=0)
    rewards = {}
    for name, first in ("c.dfr", []), ("a.dfr", []), ("b.dfr", ["Fly"]):
        observation = env.reset()
        for order in [*first, "Bet"]:
            observation = env.step(order)
        rewards[name] = observation.reward
        env.save(tmp_path / "episodes" / name)
    (tmp_path / "episodes" / "._a.dfr").write_bytes(b"\0\5\26\7")
    return tmp_path / "episodes", rewards


def test_each_episode_is_a_chat_that_names_its_file_and_says_whether_a_try_failed(episodes):
    folder, rewards = episodes
    rows = list(darkforest.data(folder, "chats", agent="policy"))
    assert [(row["file"], row["reward"]) for row in rows] == sorted(rewards.items())
    assert [row["failure"] for row in rows] == [None, "illegal", None]
    assert [row["failure"] for row in darkforest.data(folder, "chats", agent="equilibrium")] == [None] * 3
    assert "file" not in next(darkforest.data(folder / "a.dfr", "chats"))


@pytest.mark.parametrize("table", ["seats", "decisions"])
def test_the_other_tables_name_the_file_too(episodes, table):
    assert {row["file"] for row in darkforest.data(episodes[0], table)} == set(episodes[1])


def test_a_folder_verifies_as_its_files_joined_and_a_flipped_byte_is_found(episodes, tmp_path):
    folder, rewards = episodes
    joined = tmp_path / "all.dfr"
    joined.write_bytes(b"".join((folder / name).read_bytes() for name in sorted(rewards)))
    found = darkforest.verify(folder, run_tests=True)
    assert (found.status, found.matches, found.root) == ("verified", 3, darkforest.verify(joined).root)
    data = bytearray((folder / "b.dfr").read_bytes())
    data[-40] ^= 1
    (folder / "b.dfr").write_bytes(data)
    found = darkforest.verify(folder)
    assert (found.status, found.root) == ("corrupt", None) and "b.dfr" in found.problems[0]


@pytest.mark.parametrize("part", [".", "a.dfr"])
def test_a_report_of_replays_names_the_commands_that_take_them(episodes, part):
    done = cli("report", episodes[0] / part)
    assert done.code == 2 and "it holds only replays" in done.err and "data or verify" in done.err


def test_a_replay_that_lies_among_runs_does_not_stand_for_them(episodes, tmp_path):
    runs = tmp_path / "runs"
    for name in ("one", "two"):
        darkforest.run(bot_spec(deals=1, rounds=1), runs / name)
    shutil.copy(episodes[0] / "a.dfr", runs)
    for done in (cli("verify", runs), cli("data", runs, "seats", "--out", tmp_path / "seats.csv")):
        assert done.code == 2 and "It holds several" in done.err


def test_a_runs_own_replays_do_not_stand_for_it(tmp_path):
    darkforest.run(bot_spec(deals=1, rounds=1), tmp_path / "run")
    done = cli("verify", tmp_path / "run" / "replays")
    assert done.code == 2 and "Give the --out folder of a run" in done.err
