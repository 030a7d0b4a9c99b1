"""A released game of the family never changes: not its events, its prompts or its rules data."""

import json
from dataclasses import replace

import pytest
from golden.games.record import hashes
from golden.openspiel.record import HASHES, PROMPTS, prompt_text, replays

from darkforest.games import find_game
from darkforest.games.openspiel import names
from darkforest.records.reexecution import game_of

RELEASED = json.loads(HASHES.read_bytes())
FROZEN = "a released game has changed; undo that, and add the change as a new version of the family"


@pytest.fixture(scope="module")
def stored():
    return replays()


def test_every_game_has_a_golden_match_and_none_is_withdrawn():
    assert [find_game(f"openspiel:{name}").id for name in names()] == list(RELEASED)


@pytest.mark.parametrize(
    "name",
    [each if find_game(each).rulebook else pytest.param(each, marks=pytest.mark.slow) for each in RELEASED],
)
def test_a_released_game_is_unchanged(name, stored):
    game = game_of(stored[name].header)
    assert not game.rulebook or prompt_text(game, stored[name]) in PROMPTS.read_bytes().decode(), FROZEN
    assert hashes(game, [stored[name]]) == RELEASED[name], FROZEN


def test_a_changed_wording_is_caught(stored):
    game = find_game("openspiel:nim")
    assert hashes(replace(game, situation=None), [stored[game.id]]) != RELEASED[game.id]
