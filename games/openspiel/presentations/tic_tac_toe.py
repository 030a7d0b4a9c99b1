"""Tic-tac-toe, with squares named as on a chessboard."""

from ..presentation import State
from .board_game import GridGame
from .grid import Grid


class TicTacToe(GridGame):
    sides = ("X", "O")
    pieces = "marks"

    def grid(self, state: State) -> Grid:
        return Grid(str(state).upper().split())

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        squares = self.grid(state).names()
        return {action: squares[action] for action in actions}

    def ending(self, state: State, winner: int | None) -> str:
        return "The board is full." if winner is None else f"{self.sides[winner]} has three in a line."


PRESENTATION = TicTacToe
