"""Liar's dice for two seats and one round. The highest face is wild."""

from collections.abc import Mapping
from typing import Any

from ....engine import ALL, Secret, Table
from ..presentation import Presentation, State

_DIE = "die"  # the purpose of the draws
_CHALLENGE = "challenge"

_HIGHER = {
    "reset-face": "a larger number with any face, or the same number with a higher face",
    "reset-quantity": "a higher face with any number, or the same face with a larger number",
}


def _roller(seat: int, _: int) -> list[int]:
    return [seat]


class LiarsDice(Presentation):
    # The challenge shows all the dice.
    secrets = (
        Secret.draw(
            _DIE,
            known_to=_roller,
            until=lambda twins: (0, 1) if _CHALLENGE in twins.base[-1].orders.values() else (),
        ),
    )

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        self._each: int = table.options["numdice"]
        self._wild: int = table.options["dice_sides"]
        self._rolled: list[int] = []  # all of seat 0's faces, and then seat 1's
        self._bid: tuple[int, int, int] | None = None  # the standing bid's seat, number and face

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        each = options["numdice"]
        return {
            "dice": "one die" if each == 1 else f"{each} dice",
            "all_dice": seats * each,
            "higher": _HIGHER[options["bidding_rule"]],
        }

    def draw(self, state: State, number: int) -> int:
        return self.table.chance.below(self._wild, _DIE, *divmod(len(self._rolled), self._each))

    def tell_draw(self, state: State, action: int) -> None:
        seat, place = divmod(len(self._rolled), self._each)
        self._rolled.append(action + 1)
        if place + 1 == self._each:
            self.table.tell(
                "news", (seat,), text=f"Seat {seat} rolls {self._faces(seat)}.", dice=self._dice(seat)
            )

    def move_name(self, state: State, seat: int, action: int) -> str:
        bid = _bid_in(state, seat, action)
        return _bid_words(*bid) if bid else _CHALLENGE

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        ((seat, action),) = actions.items()
        move = self.move_name(state, seat, action)
        if bid := _bid_in(state, seat, action):
            self._bid = (seat, *bid)
        did = f"bids {move}" if bid else "challenges the bid"
        self.table.tell("news", ALL, text=f"Seat {seat} {did}.", seat=seat, move=move)

    def tell_effects(self, state: State) -> None:
        if not state.is_terminal():
            return
        assert self._bid
        _, number, face = self._bid
        found = sum(die in (face, self._wild) for die in self._rolled)
        winner = state.returns().index(1)
        text = (
            f"Seat 0 has {self._faces(0)} and seat 1 has {self._faces(1)}. The count for face {face} is {found}, "
            f"and the bid was {number}. Seat {winner} wins."
        )
        self.table.tell("news", ALL, text=text, winner=winner)

    def position(self, state: State, seat: int) -> str:
        return f"You rolled {self._faces(seat)}. Face {self._wild} is wild.\n{self._standing_bid()}"

    def board(self, state: State) -> str:
        return "\n".join([*(f"Seat {seat}  {self._faces(seat)}" for seat in (0, 1)), self._standing_bid()])

    def _standing_bid(self) -> str:
        if self._bid is None:
            return "Nobody has bid yet."
        seat, number, face = self._bid
        return f"The last bid is seat {seat}'s: {_bid_words(number, face)}, among all {2 * self._each} dice."

    def _dice(self, seat: int) -> list[int]:
        return sorted(self._rolled[seat * self._each :][: self._each])

    def _faces(self, seat: int) -> str:
        return " ".join(map(str, self._dice(seat)))


def _bid_in(state: State, seat: int, action: int) -> tuple[int, int] | None:
    """The number and the face, which the library writes as "2-5". None for a challenge."""
    number, dash, face = state.action_to_string(seat, action).partition("-")
    return (int(number), int(face)) if dash else None


def _bid_words(number: int, face: int) -> str:
    return f"{number} of face {face}"


PRESENTATION = LiarsDice
