"""A released game of the family never changes: not its events, its prompts or its rules data."""

from dataclasses import replace

import pytest
from golden.games.families import FROZEN, hashes_of, released, replays, write_missing
from golden.games.record import hashes
from golden.openspiel.record import HERE, PROMPTS, cases, prompt_text

from darkforest.games import find_game
from support.runs import snapshot

RELEASED = released(HERE)


def has_readable_prompt(name):
    return " " not in name and bool(find_game(name).rulebook)


@pytest.fixture(scope="module")
def stored():
    return replays(HERE)


def test_every_game_has_a_golden_match_and_none_is_withdrawn():
    assert cases().keys() == RELEASED.keys(), (
        "for a new game, run in tests/: python -m golden.openspiel.record"
    )


@pytest.mark.parametrize(
    "name",
    [each if has_readable_prompt(each) else pytest.param(each, marks=pytest.mark.slow) for each in RELEASED],
)
def test_a_released_game_is_unchanged(name, stored):
    if has_readable_prompt(name):
        assert prompt_text(find_game(name), stored[name]) in PROMPTS.read_bytes().decode(), FROZEN
    assert hashes_of(stored[name]) == RELEASED[name], FROZEN


def test_a_changed_wording_is_caught(stored):
    game = find_game("openspiel:nim")
    assert hashes(replace(game, situation=None), [stored[game.id]]) != RELEASED[game.id]


def test_recording_adds_what_is_missing_and_overwrites_nothing(tmp_path):
    first, second = (find_game(f"openspiel:{name}").id for name in ("kuhn_poker", "nim"))
    plays = cases()
    assert write_missing(tmp_path, {first: plays[first]}) == [first]
    before = snapshot(tmp_path)
    both = {first: plays[second], second: plays[second]}
    assert write_missing(tmp_path, both) == [second]
    assert write_missing(tmp_path, both) == []
    assert before.items() < snapshot(tmp_path).items()
    again = {name: hashes_of(replay) for name, replay in replays(tmp_path).items()}
    assert again == released(tmp_path) == {name: RELEASED[name] for name in (first, second)}
