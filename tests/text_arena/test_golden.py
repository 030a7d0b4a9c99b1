"""Version 1 of the family never changes: not its events, its prompts or its rules data."""

import json

import pytest
from golden.games.record import hashes, playthrough
from golden.textarena.record import HERE, NAMES
from text_arena.matches import game

from darkforest.replays import read_matches


@pytest.mark.parametrize("name", NAMES)
def test_a_released_game_is_unchanged(name):
    with (HERE / name / "matches.dfr").open("rb") as stream:
        replays = list(read_matches(stream))
    assert playthrough(game(name), replays) == (HERE / name / "playthrough.txt").read_bytes().decode()
    assert hashes(game(name), replays) == json.loads((HERE / name / "hashes.json").read_bytes())
