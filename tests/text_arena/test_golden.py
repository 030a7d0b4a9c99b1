"""Version 1 of the family never changes: not its events, its prompts or its rules data."""

import json
from dataclasses import replace

import pytest
from golden.games.families import FROZEN, hashes_of, released, replays
from golden.games.record import hashes, playthrough
from golden.textarena.record import HERE, NAMES, cases
from text_arena.matches import game

from darkforest.replays import read_matches

RELEASED = released(HERE)


@pytest.fixture(scope="module")
def stored():
    return replays(HERE)


def test_every_game_has_a_golden_match_and_none_is_withdrawn():
    assert cases().keys() == RELEASED.keys(), (
        "for a new game, run in tests/: python -m golden.textarena.record"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", RELEASED)
def test_a_released_game_is_unchanged(name, stored):
    assert hashes_of(stored[name]) == RELEASED[name], FROZEN


def test_a_changed_wording_is_caught(stored):
    nim = game("Nim-v0")
    assert hashes(nim, [stored[nim.id]]) == RELEASED[nim.id]
    assert hashes(replace(nim, conversation=None), [stored[nim.id]]) != RELEASED[nim.id]


@pytest.mark.parametrize("name", NAMES)
def test_a_readable_playthrough_is_unchanged(name):
    with (HERE / name / "matches.dfr").open("rb") as stream:
        matches = list(read_matches(stream))
    assert playthrough(game(name), matches) == (HERE / name / "playthrough.txt").read_bytes().decode(), FROZEN
    assert hashes(game(name), matches) == json.loads((HERE / name / "hashes.json").read_bytes()), FROZEN
