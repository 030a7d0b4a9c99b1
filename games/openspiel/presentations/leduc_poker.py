"""Leduc poker for any number of seats: two suits, one more rank than there are seats, and two betting rounds."""

from collections.abc import Mapping
from typing import Any, ClassVar

from .poker import Poker

_FOLD, _CALL = 0, 1  # the third action bets or raises
# A deck has the highest of these ranks.
_RANKS, _SUITS = "789TJQK", "hs"


def _ranks(seats: int) -> str:
    return _RANKS[-seats - 1 :]


class LeducPoker(Poker):
    public_deals: ClassVar[Mapping[int, str]] = {1: "public card"}

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {"cards": len(_SUITS) * (seats + 1), "ranks": ", ".join(_ranks(seats))}

    def card_name(self, card: int) -> str:
        rank, suit = divmod(card, len(_SUITS))
        return _ranks(self.table.seats)[rank] + _SUITS[suit]

    def stake_after(self, seat: int, action: int) -> int | None:
        highest = max(self.hand.stakes)
        return {_FOLD: None, _CALL: highest}.get(action, highest + self._raise_size())

    def heading(self) -> str:
        return (
            f"Round {len(self.hand.public) + 1} of 2, in which a bet or raise is {self._raise_size()} chips."
        )

    def _raise_size(self) -> int:
        return 4 if self.hand.public else 2


PRESENTATION = LeducPoker
