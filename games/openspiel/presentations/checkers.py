"""Checkers, in algebraic notation. Each jump of a multiple capture is a move of its own in the library."""

from itertools import takewhile

from ..presentation import State
from .board_game import Move, SquareToSquareGame
from .grid import listed

_QUIET_LIMIT = 40


class Checkers(SquareToSquareGame):
    sides = ("White", "Black")
    symbols = ("w", "b")  # the men; a king is the capital
    our_symbols = str.maketrans("o8+*", "wWbB")

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        return {
            action: ("x" if _is_jump(action) else "-").join(_squares(state, seat, action))
            for action in actions
        }

    def diagram(self, state: State) -> list[str]:
        lines = [
            *self.grid(state).lines(),
            "White (seat 0) moves up the board: w is a man, and W a king.",
            "Black (seat 1) moves down the board: b is a man, and B a king.",
            f"Moves in a row without a capture: {_quiet_moves(state)}. At {_QUIET_LIMIT} the match is a draw.",
        ]
        return [*lines, *self._jumps_again(state)]

    def inventory(self, state: State) -> list[str]:
        grid = self.grid(state)
        return [
            f"{side}'s men: {listed(grid.holding(man))}. {side}'s kings: {listed(grid.holding(man.upper()))}."
            for side, man in zip(self.sides, self.symbols, strict=True)
        ]

    def effects(self, move: Move, after: State) -> list[str]:
        was, now = self.grid(move.before).squares(), self.grid(after).squares()
        start, end = _squares(move.before, move.seat, move.action)
        captures = [
            f"{self.sides[move.seat]} captures the {'king' if piece.isupper() else 'man'} on {square}."
            for square, piece in was.items()
            if piece != now[square] and square not in (start, end)
        ]
        crowning = [f"The man on {end} becomes a king."] if now[end] != was[start] else []
        return [*captures, *crowning, *self._jumps_again(after)]

    def ending(self, state: State, winner: int | None) -> str:
        if winner is None:
            return f"There have been {_QUIET_LIMIT} moves in a row without a capture."
        man = self.symbols[1 - winner]
        lacks = "legal move" if self.grid(state).count(man + man.upper()) else "pieces left"
        return f"{self.sides[1 - winner]} has no {lacks}."

    def _jumps_again(self, state: State) -> list[str]:
        seat, history = state.current_player(), state.full_history()
        if not history or history[-1].player != seat:
            return []
        _, end = _squares(state, seat, history[-1].action)
        return [f"{self.sides[seat]} must jump again with the piece on {end}."]


def _is_jump(action: int) -> bool:
    return action % 2 == 1


def _squares(state: State, seat: int, action: int) -> tuple[str, str]:
    name = state.action_to_string(seat, action)
    return name[:2], name[2:]


def _quiet_moves(state: State) -> int:
    return len(list(takewhile(lambda action: not _is_jump(action), reversed(state.history()))))


PRESENTATION = Checkers
