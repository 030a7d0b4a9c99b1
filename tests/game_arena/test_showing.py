"""`show` puts an imported try at its decision, and a judge does not take an episode's moves for answers."""

import json

import pytest
from game_arena.invented import of_every_kind, saved

import darkforest
from darkforest.judges.items import Subject
from darkforest.records.saved import SavedRun
from support.runs import cli

pytest.importorskip("pyspiel")


@pytest.fixture
def run(tmp_path):
    return darkforest.import_run("kaggle", saved(tmp_path / "in", *of_every_kind()), tmp_path / "run").out


def test_show_has_the_reasoning(run):
    assert "| Reasoning: The corner." in cli("show", run, "--match", 0).out
    assert "The corner." in darkforest.show(run, 0, seat=0)
    assert "The corner." not in darkforest.show(run, 0, seat=1)
    second = json.loads(cli("show", run, "--match", 0, "--json").out)["tries"][1]
    assert (second["decision"], second["try"], second["reasoning"]) == (1, 2, "The corner.\nFinal Answer: 0")


def test_moves_are_not_what_a_seat_wrote(run):
    assert Subject(next(SavedRun(run).matches()), 0).texts() == []
