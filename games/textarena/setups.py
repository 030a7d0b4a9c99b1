"""Options that are each within their bounds, but with which an environment would raise, hang or be unplayable."""

from collections.abc import Callable, Mapping
from typing import Any

from ...engine import InputError
from .entries import Entry

# What must hold of the options and the number of seats, and the same in words.
_Need = tuple[Callable[[Mapping[str, Any], int], bool], str]

_ROOM_TO_START: _Need = (
    lambda o, seats: (o["width"] - 2) * (o["height"] - 2) >= seats,
    "a cell away from the edge for each seat; raise width or height",
)
_NEEDS: Mapping[str, _Need] = {
    "ColonelBlotto-v0": (
        lambda o, _: o["num_total_units"] >= o["num_fields"],
        "num_total_units of at least num_fields",
    ),
    "FrozenLake-v0": (
        lambda o, _: o["num_holes"] <= (o["size"] - 1) ** 2,
        "num_holes of at most (size - 1) squared",
    ),
    "Golf-v0": (lambda o, _: o["num_cards"] % o["num_columns"] == 0, "num_cards that num_columns divides"),
    "GuessTheNumber-v0": (lambda o, _: o["min_number"] < o["max_number"], "min_number below max_number"),
    "IteratedUltimatumGame-v0": (lambda o, _: o["max_turns"] % 2 == 0, "an even max_turns"),
    "Mastermind-v0": (
        lambda o, _: o["duplicate_numbers"] or o["code_length"] <= o["num_numbers"],
        "code_length of at most num_numbers, or duplicate_numbers",
    ),
    "MemoryGame-v0": (lambda o, _: o["grid_size"] % 2 == 0, "an even grid_size"),
    "Minesweeper-v0": (
        lambda o, _: o["num_mines"] <= o["rows"] * o["cols"] - 9,
        "9 cells more than num_mines, since the first move and its neighbours are safe",
    ),
    "Othello-v0": (lambda o, _: o["board_size"] % 2 == 0, "an even board_size"),
    "Poker-v0": (
        lambda o, _: o["small_blind"] <= o["big_blind"] < o["starting_chips"],
        "small_blind of at most big_blind, and starting_chips above both",
    ),
    "Snake-v0": _ROOM_TO_START,
    "Sokoban-v0": (
        lambda o, _: o["num_boxes"] <= int(o["dim_room"][0]) - 3,
        "num_boxes of at most 3, 4 or 5 in a room of 6+6, 7+7 or 8+8",
    ),
    "Surround-v0": _ROOM_TO_START,
    "Taboo-v0": (lambda _, seats: seats % 2 == 0, "an even number of seats"),
    "TruthAndDeception-v0": (
        lambda o, _: o["max_turns"] % 2 == 0,
        "an even max_turns, so that the guesser moves last",
    ),
}


def check_setup(entry: Entry, options: Mapping[str, Any], seats: int) -> None:
    if entry.name in _NEEDS:
        holds, words = _NEEDS[entry.name]
        if not holds(options, seats):
            raise InputError(f"textarena:{entry.name} needs {words}.")
