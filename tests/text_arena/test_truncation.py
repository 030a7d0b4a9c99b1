"""Our own cap on a reply is no fault of the model's."""

import pytest

import darkforest
from support.runs import model
from support.server import Server, completion


@pytest.mark.parametrize(
    ("text", "finish", "failures"),
    [
        ("Let me think about the", "length", {"truncated"}),
        ("I play [banana], because", "length", {"illegal"}),
        ("I have no idea.", "stop", {"illegal"}),
    ],
)
def test_a_reply_that_is_cut_off_before_its_move_is_no_violation(tmp_path, text, finish, failures):
    with Server(lambda request: completion(text, finish)) as server:
        agents = [model(server.url), {"bot": "random"}]
        darkforest.run({"game": "textarena:TicTacToe-v0", "deals": 1, "agents": agents}, tmp_path / "run")
    (agent,) = (each for each in darkforest.report(tmp_path / "run").agents if each.name == "m")
    assert set(agent.failures) == failures and bool(agent.violations) == ("illegal" in failures)
    assert darkforest.verify(tmp_path / "run").status == "verified"
