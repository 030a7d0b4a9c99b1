"""Nim, with orders in plain words."""

from collections.abc import Mapping
from typing import Any

from ..presentation import State
from .board_game import BoardGame, Move
from .grid import listed


class Nim(BoardGame):
    sides = ("Player A", "Player B")

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        sizes = options["pile_sizes"].split(";")
        return {
            "piles": listed(f"{size} in pile {pile}" for pile, size in enumerate(sizes, 1)),
            "result": "LOSES" if options["is_misere"] else "WINS",
        }

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        piles = len(_piles(state))
        return {action: f"take {action // piles + 1} from pile {action % piles + 1}" for action in actions}

    def diagram(self, state: State) -> list[str]:
        result = "loses" if self.table.options["is_misere"] else "wins"
        piles = (f"Pile {pile}: {size}" for pile, size in enumerate(_piles(state), 1))
        return [*piles, f"Whoever takes the last object {result}."]

    def effects(self, move: Move, after: State) -> list[str]:
        return [f"The piles now hold {listed(_piles(after))}."]

    def ending(self, state: State, winner: int | None) -> str:
        return f"{self.sides[state.full_history()[-1].player]} has taken the last object."


def _piles(state: State) -> list[str]:
    return str(state).split()[1:]


PRESENTATION = Nim
