"""Kuhn poker for any number of seats: one card each, from a deck with one to spare, and at most one bet."""

from collections.abc import Mapping
from typing import Any

from .poker import Poker

_BET = 1  # which is also the library's action for a call. Its other action checks or folds.


class KuhnPoker(Poker):
    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        return {"cards": seats + 1}

    def card_name(self, card: int) -> str:
        return f"card {card + 1}"

    def stake_after(self, seat: int, action: int) -> int | None:
        if action == _BET:
            return 2
        return None if self.to_call(seat) else 1

    def heading(self) -> str:
        return f"The deck has cards 1 to {self.table.seats + 1}."


PRESENTATION = KuhnPoker
