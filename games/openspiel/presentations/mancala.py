"""Kalah. Each side numbers its own pits from 1 to 6, in the direction of sowing."""

from collections.abc import Iterable

from ..presentation import State
from .board_game import BoardGame, Move
from .grid import listed

_PITS = 6
_ROUND = 2 * _PITS + 1  # the places that a side sows into: all but the rival's store


class Mancala(BoardGame):
    sides = ("South", "North")

    def move_names(self, state: State, seat: int, actions: list[int]) -> dict[int, str]:
        return {action: str(_pit(action)) for action in actions}

    def diagram(self, state: State) -> list[str]:
        (south, south_store), (north, north_store) = _side(state, 0), _side(state, 1)
        numbers = range(1, _PITS + 1)
        return [
            f"North's pit  {_row(reversed(numbers), ' {:>2} ')}  seat 1 sows leftwards",
            f"seeds        {_row(reversed(north), '[{:>2}]')}",
            f"seeds        {_row(south, '[{:>2}]')}",
            f"South's pit  {_row(numbers, ' {:>2} ')}  seat 0 sows rightwards",
            f"North's store, at the left: {north_store}. South's store, at the right: {south_store}.",
        ]

    def inventory(self, state: State) -> list[str]:
        lines: list[str] = []
        for seat, side in enumerate(self.sides):
            pits, store = _side(state, seat)
            held = listed(f"{seeds} in pit {pit}" for pit, seeds in enumerate(pits, 1))
            lines.append(f"{side}'s seeds: {held}, and {store} in its store.")
        return lines

    def effects(self, move: Move, after: State) -> list[str]:
        side, rival, pit = self.sides[move.seat], self.sides[1 - move.seat], _pit(move.action)
        (was, stored), (now, store) = _side(move.before, move.seat), _side(after, move.seat)
        seeds = was[pit - 1]
        last = (pit - 1 + seeds) % _ROUND  # 0 to 5 are its own pits, and 6 is its store
        told = [f"{side} sows {seeds} {'seed' if seeds == 1 else 'seeds'}."]
        if last < _PITS and not now[last]:
            sown_into_store = (pit + seeds + _PITS) // _ROUND
            taken = store - stored - sown_into_store - 1
            told.append(
                f"The last lands in its empty pit {last + 1}, and captures {taken} from {rival}'s pit {_PITS - last}."
            )
        if after.current_player() == move.seat:
            told.append(f"The last lands in its store, so {side} moves again.")
        return [*told, f"Stores: South {_side(after, 0)[1]}, North {_side(after, 1)[1]}."]

    def ending(self, state: State, winner: int | None) -> str:
        sides = [_side(state, seat) for seat in (0, 1)]
        empty = [side for side, (pits, _) in zip(self.sides, sides, strict=True) if not any(pits)]
        reason = f"{empty[0]}'s pits are empty." if empty else "The limit on moves is reached."
        south, north = (sum(pits) + store for pits, store in sides)
        return f"{reason} With the seeds left in its own pits, South has {south} and North has {north}."


def _pit(action: int) -> int:
    return action % (_PITS + 1)


def _side(state: State, seat: int) -> tuple[list[int], int]:
    """A side's pits and its store. The library lists North's store, South's pits and store, and North's pits."""
    places = [int(seeds) for seeds in state.observation_tensor(0)]
    return (places[1:7], places[7]) if seat == 0 else (places[8:14], places[0])


def _row(numbers: Iterable[int], form: str) -> str:
    return " ".join(map(form.format, numbers))


PRESENTATION = Mancala
