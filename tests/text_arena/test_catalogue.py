"""Names, options and refusals, none of which needs the library."""

import subprocess
import sys

import pytest
from text_arena.matches import game

from darkforest.engine import InputError
from darkforest.games.libraries import check_playable
from darkforest.games.textarena import names
from darkforest.games.textarena.entries import data, entries
from darkforest.games.textarena.setups import check_setup


def test_every_game_builds_with_defaults_that_it_allows():
    assert len(names()) == 62
    for name in names():
        found = game(name)
        assert found.id == f"textarena:{name}@1+0.7.4"
        assert all(option.read(option.default) == option.default for option in found.options.values())
        assert found.headline == ("score" if found.seats.high == 1 else "rating")
        check_playable(found, {}, found.seats.default)


def test_every_variant_is_given_by_options_that_are_allowed():
    for name, entry in entries().items():
        for changed in entry.variants.values():
            check_playable(game(name), changed, entry.seats.default)


def test_no_help_is_left_over():
    assert set(data()["help"]) == {name for entry in entries().values() for name in entry.options}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Wordle-v0", "it downloads word lists from NLTK"),
        ("Wordle-v0-long-hardcore-raw", "it downloads word lists from NLTK"),
        ("Debate-v0", "it calls a model through OpenRouter"),
        ("Tak-v0-hard", "it raises an error when a seat wins"),
        ("Sudoku-v0-easy", "it is textarena:Sudoku-v0 with clues = 70, so play that"),
        ("Nim-v0-medium-train", 'it is textarena:Nim-v0 with piles = "4+2+3+7", in other wrappers'),
        ("TicTacToe-v0-raw", "it is textarena:TicTacToe-v0, in other wrappers"),
        ("TicTacToe-v0-huge", "Did you mean 'textarena:TicTacToe-v0'?"),
        ("../agents/basic_agents", "there is no game"),
    ],
)
def test_a_name_that_is_not_listed_is_refused_with_the_reason(name, reason):
    with pytest.raises(InputError) as refused:
        game(name)
    assert reason in str(refused.value)


@pytest.mark.parametrize(
    ("name", "options", "seats", "words"),
    [
        ("Taboo-v0", {"data_path": "/etc/passwd"}, 4, "has no option 'data_path'"),
        ("Taboo-v0", {"categories": "things+"}, 4, "categories must be text that matches"),
        ("Taboo-v0", {}, 5, "an even number of seats"),
        ("Nim-v0", {"piles": "0+3"}, 2, "piles must be text that matches"),
        ("Sudoku-v0", {"clues": 0}, 1, "an integer from 20 to 80"),
        ("Minesweeper-v0", {"num_mines": 56}, 1, "9 cells more than num_mines"),
        ("Snake-v0", {}, 10, "raise width or height"),
        ("Sokoban-v0", {"num_boxes": 5}, 1, "num_boxes of at most"),
    ],
)
def test_a_set_up_that_would_read_a_file_raise_or_hang_is_refused(name, options, seats, words):
    with pytest.raises(InputError, match=words):
        check_setup(entries()[name], game(name).settle(options), seats)


def test_building_a_game_reads_nothing_of_the_library():
    script = """
import sys
sys.addaudithook(lambda event, args: event == "open" and "-packages/textarena/" in str(args[0]) and sys.exit(args[0]))
from darkforest.games import find_game
assert find_game("textarena:Nim-v0@1+0.1").rules_hash
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
