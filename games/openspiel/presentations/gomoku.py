"""Gomoku, with points named by a letter and a number."""

from collections.abc import Mapping
from typing import Any

from ....engine import InputError
from ..presentation import State
from .board_game import GridGame
from .grid import Grid, listed

_SYMBOLS = str.maketrans("bw", "XO")
_WRAPS = (
    "The board wraps round: a line that leaves by one edge goes on from the opposite edge, in the same "
    "direction. This holds for diagonals too."
)


class Gomoku(GridGame):
    sides = ("Black", "White")

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        # On a board that wraps, the library would count a stone twice to make such a line.
        if options["connect"] > options["size"]:
            raise InputError(
                f"A line of {options['connect']} does not fit a gomoku board of size {options['size']}. "
                "Lower connect, or raise size."
            )
        return options

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {
            "edges": _WRAPS if options["wrap"] else "A line stops at the edge of the board.",
            "result": "LOSES, so try to avoid making one" if options["anti"] else "wins",
        }

    def grid(self, state: State) -> Grid:
        return Grid(str(state).translate(_SYMBOLS).split()[1:])

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        points = self.grid(state).names()
        return {action: points[action] for action in actions}

    def ending(self, state: State, winner: int | None) -> str:
        if winner is None:
            return "The board is full."
        grid, maker = self.grid(state), 1 - winner if self.table.options["anti"] else winner
        line = listed(grid.name(*point) for point in state.winning_line())
        return f"{self.sides[maker]} has made a line: {line}."


PRESENTATION = Gomoku
