"""A run of a TextArena game, through the commands."""

import json

import pytest

from support.runs import cli, model, write_spec
from support.server import Server, completion


def first_free_cell(request):
    listed = request.body["messages"][-1]["content"].rpartition("Available Moves: '")[2]
    return completion(f"I take the first.\n{listed[:3]}")


def test_a_model_plays_and_its_run_resumes_verifies_is_judged_and_exported(tmp_path):
    out = tmp_path / "run"
    with Server(first_free_cell) as server:
        spec = {
            "game": "textarena:TicTacToe-v0",
            "deals": 2,
            "agents": [model(server.url), {"bot": "random"}],
        }
        run = ("run", write_spec(tmp_path / "spec.toml", spec), "--out", out, "--json")
        assert cli(*run).json
        calls = server.count
        assert (cli(*run).code, server.count) == (0, calls)
        assert "response_format" not in server.requests[0].body
    assert cli("verify", out).code == 0
    assert "TextArena's rewards are" in cli("show", out, "--match", 0).out

    verdict = completion(json.dumps({"reasoning": "Alike.", "winner": "tie", "evidence": []}))
    with Server(lambda _: verdict) as judge:
        done = cli("judge", out, "--judge", "openai:judge", "--base-url", judge.url, "--rubric", "strategy")
        shown = json.dumps([request.body["messages"] for request in judge.requests])
    assert done.code == 0, done.err
    assert "I take the first." in shown
    assert "rewards are" not in shown

    assert cli("export", out, "--out", tmp_path / "packet.zip").code == 0
    assert cli("verify", tmp_path / "packet.zip").code == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["TicTacToe-v0", "SecretMafia-v0", "Minesweeper-v0"])
def test_rules_check_fails_nothing_and_does_not_claim_a_leak_test(name):
    done = cli("rules", "check", f"textarena:{name}", "--matches", 6)
    assert done.code == 0, done.out
    assert "Not tested: leaks." in done.out
