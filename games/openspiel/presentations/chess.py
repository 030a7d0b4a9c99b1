"""Chess, in standard algebraic notation. The library's player 0 is Black."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....engine import ALL
from ..presentation import State
from .board_game import GridGame, Move
from .grid import EMPTY, Grid, listed

_PIECES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
_GAPS = str.maketrans({str(count): EMPTY * count for count in range(1, 9)})
_QUIET_LIMIT = 100
_CHESS960 = (
    "This is Chess960. The pieces of the back rank start in one of 960 arrangements, drawn at random and the "
    "same for both sides, with the bishops on opposite colours and the king between the rooks. Castling ends "
    'on the usual squares: "O-O" uses the rook on the king\'s h-side, and puts the king on the g-file and the '
    'rook on the f-file; "O-O-O" uses the other rook, and puts the king on the c-file and the rook on the '
    "d-file. The FEN gives castling rights as the files of the rooks."
)


class _Fen(NamedTuple):
    placement: str
    to_move: str
    castling: str
    en_passant: str
    quiet_moves: str
    move_number: str


class Chess(GridGame):
    sides = ("Black", "White")

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {"start": _CHESS960 if options["chess960"] else "The pieces start on their usual squares."}

    def grid(self, state: State) -> Grid:
        return Grid(_fen(state).placement.translate(_GAPS).split("/"))

    @staticmethod
    def essence(order: str) -> str:
        """Case is kept: bxc3 is a pawn's move, and Bxc3 a bishop's."""
        return order.rstrip("+#").replace("0", "O").replace("=", "")

    def tell_draw(self, state: State, action: int) -> None:
        back_rank = self.grid(state.child(action)).rows[-1]
        self.table.tell("chance", ALL, action=action, outcome=f"the back rank {back_rank}")

    def diagram(self, state: State) -> list[str]:
        fen, grid = _fen(state), self.grid(state)
        return [
            *grid.lines(),
            "Capitals are White (seat 1), small letters Black (seat 0), and a dot is empty.",
            f"Castling rights: White {_castling(grid, fen, 1)}; Black {_castling(grid, fen, 0)}.",
            f"En passant square: {'none' if fen.en_passant == '-' else fen.en_passant}.",
            f"Half-moves since a capture or a pawn move: {fen.quiet_moves}. At {_QUIET_LIMIT} the match is a draw.",
            f"Times that this position has stood: {state.num_repetitions(state)}. At 3 the match is a draw.",
        ]

    def inventory(self, state: State) -> list[str]:
        """The FEN is here, because it can be wider than a diagram may be."""
        grid, lines = self.grid(state), [f"FEN: {state}"]
        for seat in (1, 0):
            held = {name: grid.holding(_symbol(letter, seat)) for letter, name in _PIECES.items()}
            kinds = (f"{name}{'s' * (len(at) > 1)} {listed(at)}" for name, at in held.items() if at)
            lines.append(f"{self.sides[seat]}: {'; '.join(kinds)}.")
        if not state.is_terminal() and self.last_move and self.last_move.name.endswith("+"):
            lines.append(f"{self.sides[state.current_player()]} is in check.")
        return lines

    def effects(self, move: Move, after: State) -> list[str]:
        if "x" not in move.name:
            return []
        now = self.grid(after).squares()
        return [
            f"{self.sides[move.seat]} captures the {_PIECES[piece.lower()]} on {square}"
            f"{' en passant' if now[square] == EMPTY else ''}."
            for square, piece in self.grid(move.before).squares().items()
            if piece not in (EMPTY, now[square]) and piece == _symbol(piece, 1 - move.seat)
        ]

    def ending(self, state: State, winner: int | None) -> str:
        if winner is not None:
            return "Checkmate."
        if state.is_repetition_draw():
            return "The same position has stood three times."
        if not state.board().has_legal_moves():
            return "Stalemate."
        if int(_fen(state).quiet_moves) >= _QUIET_LIMIT:
            return "Each side has made 50 moves without a capture or a pawn move."
        return "Too few pieces are left for a checkmate."


def _fen(state: State) -> _Fen:
    return _Fen(*str(state).split())


def _symbol(letter: str, seat: int) -> str:
    return letter.upper() if seat == 1 else letter.lower()


def _castling(grid: Grid, fen: _Fen, seat: int) -> str:
    """A right is K or Q, or in Chess960 the file of the rook."""
    rights = [right.lower() for right in fen.castling.strip("-") if right == _symbol(right, seat)]
    king_file = grid.holding(_symbol("k", seat))[0][0]
    return (
        " and ".join("O-O" if right != "q" and right > king_file else "O-O-O" for right in rights) or "none"
    )


PRESENTATION = Chess
