"""Thinking in a reply's text is reasoning, to search and to the data alike."""

import pytest

from darkforest.providers.reading.thinking import reasoning_of
from darkforest.reports.data import data
from darkforest.reports.search import search
from darkforest.tournaments import run
from support.judged import add_judge
from support.runs import GROW, bot_spec, model
from support.server import Server, completion


@pytest.mark.parametrize(
    ("beside", "text", "reasoning"),
    [
        (None, "Plain.", None),
        (None, "<think> </think>{}", None),
        (None, "<think>A</think>B[THINK]C[/THINK]D", "A\n\nC"),
        (None, "A</think>B", "A"),
        (None, "B<think>A", "A"),
        (None, '<think>{"order": 1}</think>{"say": "<think>B</think>"}', '{"order": 1}'),
        ("A", "<think>B</think>C", "A\n\nB"),
        ("A", "<think>A</think>C", "A"),
    ],
)
def test_what_a_replys_reasoning_is(beside, text, reasoning):
    assert reasoning_of(beside, text) == reasoning


def test_it_is_found_once_as_reasoning_and_fills_that_column(tmp_path):
    with Server(lambda request: completion(f"<think>I bluff.</think>Aloud. {GROW}")) as server:
        run(bot_spec(model(server.url), "hermit", "trader", rounds=1), tmp_path)
    verdict = {"score": 1, "raw": "<think>Hm.</think>1"}
    add_judge(tmp_path, "critic", lambda item: [verdict], mode="score", kind="imported")
    assert [(hit.kind, hit.text) for hit in search(tmp_path, "bluff").hits] == [("reasoning", "I bluff.")] * 3
    assert [hit.kind for hit in search(tmp_path, "aloud").hits] == ["reply"] * 3
    for table, reasoning in (("decisions", "I bluff."), ("chats", "I bluff."), ("judgments", "Hm.")):
        assert {row["reasoning"] for row in data(tmp_path, table, agent="m")} == {reasoning}
