"""Othello, with row 1 at the top as in its own notation."""

from ..presentation import State
from .board_game import GridGame, Move
from .grid import EMPTY, Grid, listed

_SYMBOLS = str.maketrans("xo-", f"XO{EMPTY}", " 12345678")


class Othello(GridGame):
    sides = ("Black", "White")
    pieces = "discs"

    def grid(self, state: State) -> Grid:
        return Grid([row.translate(_SYMBOLS) for row in str(state).splitlines()[2:10]], counts_down=True)

    def diagram(self, state: State) -> list[str]:
        return [*super().diagram(state), self._counts(state)]

    def effects(self, move: Move, after: State) -> list[str]:
        now, own = self.grid(after).squares(), self.symbols[move.seat]
        turned = [
            square
            for square in self.grid(move.before).holding(self.symbols[1 - move.seat])
            if now[square] == own
        ]
        return [f"{self.sides[move.seat]} turns over {listed(turned)}."] if turned else []

    def ending(self, state: State, winner: int | None) -> str:
        return f"Neither side can place a disc. {self._counts(state)}"

    def _counts(self, state: State) -> str:
        black, white = map(self.grid(state).count, self.symbols)
        return f"Discs: Black {black}, White {white}."


PRESENTATION = Othello
