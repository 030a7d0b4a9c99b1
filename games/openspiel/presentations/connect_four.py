"""Connect Four, with columns numbered from 1. The library numbers them from 0."""

from ..presentation import State
from .board_game import GridGame, Move
from .grid import EMPTY, Grid, listed


class ConnectFour(GridGame):
    sides = ("X", "O")

    def grid(self, state: State) -> Grid:
        rows = str(state).upper().split()
        return Grid(rows, [str(column + 1) for column in range(len(rows[0]))])

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        return {action: str(action + 1) for action in actions}

    def inventory(self, state: State) -> list[str]:
        columns = (
            f"Column {number}: {listed(discs)}." for number, discs in enumerate(self._columns(state), 1)
        )
        return ["The discs in each column, from the bottom up:", *columns]

    def effects(self, move: Move, after: State) -> list[str]:
        return [f"The disc lands in row {len(self._columns(after)[move.action])}."]

    def ending(self, state: State, winner: int | None) -> str:
        if winner is None:
            return "The board is full."
        return f"{self.sides[winner]} has {self.table.options['x_in_row']} in a line."

    def _columns(self, state: State) -> list[str]:
        return [
            "".join(column).rstrip(EMPTY) for column in zip(*reversed(self.grid(state).rows), strict=True)
        ]


PRESENTATION = ConnectFour
