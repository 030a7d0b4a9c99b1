"""Breakthrough. Moves are named from their numbers, because the library writes row 10 as a colon."""

from collections.abc import Mapping
from typing import Any

from ..presentation import State
from .board_game import SquareToSquareGame
from .grid import Grid

_ROWS_FOR_TWO = 6  # on a shorter board, each side starts with one row of pieces


class Breakthrough(SquareToSquareGame):
    sides = ("Black", "White")
    symbols = ("B", "W")
    our_symbols = str.maketrans("bw", "BW")
    pieces = "pieces"

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {"home": "two rows" if options["rows"] >= _ROWS_FOR_TWO else "row"}

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        grid = self.grid(state)
        return {action: _name(grid, action) for action in actions}

    def diagram(self, state: State) -> list[str]:
        goals = f"Black moves down to row 1, and White up to row {self.table.options['rows']}."
        return [*super().diagram(state), goals]

    def ending(self, state: State, winner: int | None) -> str:
        assert winner is not None  # a side's foremost piece can always move
        if self.grid(state).count(self.symbols[1 - winner]):
            return f"{self.sides[winner]} has reached the far row."
        return f"{self.sides[1 - winner]} has no pieces left."


def _name(grid: Grid, action: int) -> str:
    """An action's digits are the square, one of three directions down or three up, and whether it captures."""
    square, direction = divmod(action // 2, 6)
    row, column = divmod(square, len(grid.rows[0]))
    target = grid.name(row + (1 if direction < 3 else -1), column + direction % 3 - 1)
    return f"{grid.name(row, column)}{'x' if action % 2 else '-'}{target}"


PRESENTATION = Breakthrough
