"""The examples and the manual's page run, and the learner learns."""

import io
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import msgpack
import pytest

from darkforest import make_env

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "training"
learner = SimpleNamespace(**runpy.run_path(str(EXAMPLES / "kuhn_learner.py")))


def output_of(script, *arguments):
    command = [sys.executable, EXAMPLES / script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300).stdout


def test_the_learner_lowers_its_exploitability():
    env = make_env("kuhn-poker", seed=0)
    table = learner.train(env, 200)
    assert len(table) == 12
    assert learner.exploitability(env, {}) == pytest.approx(11 / 24)
    assert learner.exploitability(env, table) < 0.1


@pytest.mark.slow
def test_the_learners_script_comes_near_an_equilibrium():
    before, after = map(float, re.findall(r": (\S+)", output_of("kuhn_learner.py")))
    assert before == 0.4583
    assert after < 0.03


@pytest.mark.slow
def test_openspiel_measures_the_same_exploitability():
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms import exploitability

    env, game = make_env("kuhn-poker", seed=1), pyspiel.load_game("kuhn_poker")
    table, theirs = learner.train(env, 100), policy.TabularPolicy(game)
    for row in table.values():
        events = list(msgpack.Unpacker(io.BytesIO(row.state[1])))
        moves = "".join({"check": "p", "bet": "b"}.get(kind, "") for kind, _, _ in events)
        theirs.policy_for_key(f"{'JQK'.index(events[0][2]['card'])}{moves}")[:] = learner.shares(row.played)
    assert learner.exploitability(env, table) == pytest.approx(exploitability.exploitability(game, theirs))


@pytest.mark.slow
def test_the_pettingzoo_example_saves_replays_that_verify(tmp_path):
    lines = output_of("pettingzoo_loop.py", tmp_path).splitlines()
    assert lines[-2:] == ["leduc-poker.dfr verified", "dark-forest.dfr verified"]


def test_the_manuals_code_runs(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs" / "running" / "training.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), {})
    assert "verified" in capsys.readouterr().out
