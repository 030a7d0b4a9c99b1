"""Goofspiel, with the bids shown after each round or, under `imp_info`, never.

The library plays the last round itself, in the step that plays the one before it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ....engine import ALL, Secret, Table, Twins
from ..presentation import Presentation, State

_PRIZE = "prize"  # the purpose of the draws

_PRIZES = {
    "random": "The prizes are shuffled, and nobody knows their order. Each is shown as its round begins.",
    "descending": "The prizes come in falling order, from {num_cards} in the first round to 1 in the last.",
    "ascending": "The prizes come in rising order, from 1 in the first round to {num_cards} in the last.",
}
_OPEN_BIDS = "After each round, every seat is told all the bids."
_HIDDEN_BIDS = (
    "You are never told another seat's bids. After each round, every seat is told only who took the prize, "
    "or that nobody did."
)
_TWO_SEATS = "The seat with more points scores 1, and the other -1. With equal points, both score 0."
_MORE_SEATS = (
    "The seats with the most points share a score of 1 equally, and the other seats share a score of -1 equally. "
    "If all have the same points, all score 0."
)
_BY_POINTS = {
    "point_difference": "Each seat scores its points less the mean of all seats' points.",
    "total_points": "Each seat scores its points.",
}


def _prize_goes_elsewhere(twins: Twins) -> Iterable[int]:
    """All that the others may learn of a hidden bid is who takes each prize."""
    base, twin = (
        [data["taker"] for _, data in turns[-1].events if "taker" in data]
        for turns in (twins.base, twins.twin)
    )
    return twins.base[-1].orders if base != twin else ()


class Goofspiel(Presentation):
    secrets = (
        Secret.public(_PRIZE),
        Secret.order("bid", until=_prize_goes_elsewhere).only_if(lambda options, _: options["imp_info"]),
    )

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        self._cards = range(1, table.options["num_cards"] + 1)
        self._played: list[tuple[int, Sequence[int]]] = []  # each round's prize, and its bids by seat
        # Those not yet bid for. The first is the prize of this round.
        self._prizes = sorted(self._cards, reverse=table.options["points_order"] == "descending")
        self._points = [0] * table.seats

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {
            "prizes": _PRIZES[options["points_order"]].format(**options),
            "bids": _HIDDEN_BIDS if options["imp_info"] else _OPEN_BIDS,
            "scores": _BY_POINTS.get(options["returns_type"])
            or f"{_TWO_SEATS if seats == 2 else _MORE_SEATS} The size of a lead does not matter.",
        }

    def draw(self, state: State, number: int) -> int:
        return self.table.chance.pick(state.legal_actions(), _PRIZE, number)

    def tell_draw(self, state: State, action: int) -> None:
        prize = action + 1
        self._prizes = [prize, *(other for other in self._prizes if other != prize)]
        self.table.tell("news", ALL, text=f"The prize of round {self._round()} is {prize}.", prize=prize)

    def move_name(self, state: State, seat: int, action: int) -> str:
        return f"bid {action + 1}"

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        self._tell_round([action + 1 for action in actions.values()])
        if len(self._prizes) == 1:
            self.table.tell("news", ALL, text="Each seat has one card left, which is bid for it.")
            self._tell_round([self._hand(seat)[0] for seat in actions])
            self.table.tell("news", ALL, text=self._points_line(), scores=self._points)

    def _tell_round(self, bids: Sequence[int]) -> None:
        number, prize = self._round(), self._prizes.pop(0)
        self._played.append((prize, bids))
        for seat, bid in enumerate(bids):
            self.table.tell(
                "news", (seat,) if self.hides else ALL, text=f"Seat {seat} bids {bid}.", seat=seat, bid=bid
            )
        highest = max(bids)
        if bids.count(highest) == 1:
            taker = bids.index(highest)
            self._points[taker] += prize
            text = f"Round {number}: seat {taker} takes the prize of {prize}."
        else:
            taker, text = None, f"Round {number}: the highest bids tie, so nobody takes the prize of {prize}."
        self.table.tell("news", ALL, text=text, taker=taker)

    def position(self, state: State, seat: int) -> str:
        if not self._prizes:
            return self._points_line()
        rivals = [] if self.hides else [each for each in range(self.table.seats) if each != seat]
        hands = [f"Seat {each}'s cards: {_listed(self._hand(each))}." for each in rivals]
        later = f"Prizes still to come: {_listed(sorted(self._prizes[1:]))}."
        own = f"Your cards: {_listed(self._hand(seat))}."
        return "\n".join([self._heading(), later, self._points_line(), own, *hands])

    def board(self, state: State) -> str:
        """A column for each round, and then the points."""
        rows = {"Prize": [prize for prize, _ in self._played]}
        rows |= {f"Seat {seat}": [bids[seat] for _, bids in self._played] for seat in range(self.table.seats)}
        lines = [f"{name:6}" + "".join(f"{n:3}" for n in row) for name, row in rows.items()]
        table = [f"{line}{end:>9}" for line, end in zip(lines, ["Points", *self._points], strict=True)]
        return "\n".join([self._heading(), *table] if self._prizes else table)

    def _heading(self) -> str:
        return f"Round {self._round()} of {len(self._cards)}. The prize is {self._prizes[0]}."

    def _hand(self, seat: int) -> list[int]:
        gone = [bids[seat] for _, bids in self._played]
        return [card for card in self._cards if card not in gone]

    def _points_line(self) -> str:
        return "Points: " + ", ".join(f"{n} for seat {seat}" for seat, n in enumerate(self._points)) + "."

    def _round(self) -> int:
        return len(self._played) + 1


def _listed(cards: Iterable[int]) -> str:
    return " ".join(map(str, cards))


PRESENTATION = Goofspiel
