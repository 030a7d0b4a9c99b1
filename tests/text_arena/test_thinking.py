"""A model's inline thinking is no part of its move."""

import pytest
from text_arena.matches import MARK, begin

import darkforest
from darkforest.agents.reply import READER_VERSION, read_answer
from darkforest.engine import Answer, Text
from darkforest.providers.messages import Reply, Usage
from support.runs import model
from support.server import Server, completion


def read(text, legal, failure=None):
    return read_answer(Reply(text, None, failure, None, Usage(), None), legal, READER_VERSION, whole=True)


@pytest.mark.parametrize(
    ("text", "failure", "answer"),
    [
        ("<think>maybe [0]</think>\n[5]", None, Answer("[5]")),
        ("maybe [0]</think>\n[5]", None, Answer("[5]")),
        ("[THINK][0][/THINK]Hi {'a': 1} <Thinking>[1]</Thinking>[5]", None, Answer("Hi {'a': 1} [5]")),
        ("[5] <think>or [0]", None, Answer("[5]")),
        ("<think>maybe [0]", None, Answer("")),
        ("<think>maybe [0]", "truncated", Answer(failure="truncated")),
        ("<think>[0]</think>I take", "truncated", Answer(failure="truncated")),
        ("<think>[0]</think>[5], since", "truncated", Answer("[5], since")),
        (" I think [5]\n", None, Answer(" I think [5]\n")),
    ],
)
def test_thinking_is_not_the_move(text, failure, answer):
    assert read(text, begin("TicTacToe-v0").pending[0].view.request.legal, failure) == answer


@pytest.mark.parametrize("failure", [None, "truncated"])
def test_other_free_text_keeps_its_thinking(failure):
    assert read("<think>A</think> B", Text(100), failure) == Answer("<think>A</think> B")


def test_a_rival_never_reads_it_and_the_run_verifies(tmp_path):
    with Server(lambda _: completion(f"<think>I hold {MARK}, so [bet]</think>\n[check]")) as server:
        agents = [model(server.url), model(server.url) | {"name": "rival"}]
        darkforest.run({"game": "textarena:KuhnPoker-v0", "deals": 1, "agents": agents}, tmp_path / "run")
        prompts = repr([request.body["messages"] for request in server.requests])
    assert '"[check]"' in prompts and MARK not in prompts
    assert darkforest.verify(tmp_path / "run").status == "verified"
