"""Hex, drawn as a rhombus that leans to the right."""

from collections.abc import Mapping
from typing import Any

from ....engine import InputError
from ..presentation import State
from .board_game import GridGame, Move
from .grid import Grid

_EDGES = ("the top and bottom rows", "the left and right columns")  # by seat
_SWAP = (
    'As its first move only, White may order "swap" instead. Black\'s stone is then removed, and a white stone '
    "is put on its mirror image, the cell with column and row exchanged: a black stone on b1 becomes a white "
    "one on a2. The seats keep their colours and their edges, and Black moves next."
)


class Hex(GridGame):
    sides = ("Black", "White")

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        # The library does not check this, and would write the mirrored stone outside its board.
        if options["swap"] and options["num_cols"] != options["num_rows"]:
            raise InputError("The swap rule of hex needs a square board. Make num_cols and num_rows equal.")
        return options

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {"swap_rule": _SWAP if options["swap"] else "There is no swap rule."}

    def grid(self, state: State) -> Grid:
        return Grid(str(state).upper().replace(" ", "").split(), counts_down=True)

    def diagram(self, state: State) -> list[str]:
        return [
            *self.grid(state).lines(slant=1),
            self.legend(),
            f"Black joins {_EDGES[0]}, and White {_EDGES[1]}.",
        ]

    def effects(self, move: Move, after: State) -> list[str]:
        if move.name != "swap":
            return []
        (black,), (white,) = self.grid(move.before).holding("X"), self.grid(after).holding("O")
        return [f"Black's stone on {black} is replaced by a white stone on {white}."]

    def ending(self, state: State, winner: int | None) -> str:
        assert winner is not None  # a full board always holds a chain
        return f"{self.sides[winner]} has joined {_EDGES[winner]}."


PRESENTATION = Hex
