"""No-limit Texas hold'em: the library's `repeated_poker`, with full stacks and the next dealer in each hand.

With two seats and the default blinds and stack, its actions are those of Kaggle Game Arena's heads-up poker.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ....engine import Action, Actions, InputError, Integer
from ..presentation import Menu, State
from .poker import Hand, Poker, signed

# Any higher action raises the seat's stake to that number.
_FOLD, _CALL = 0, 1
_RANKS, _SUITS = "23456789TJQKA", "cdhs"
# The library stores this many moves of a betting round, and keeps room for every seat to answer a raise.
_MOVES_IN_A_ROUND = 64

_HEADS_UP = (
    "The dealer posts the small blind, and the other seat the big blind. "
    "The dealer acts first before the flop, and last in the later rounds."
)
_MORE_SEATS = (
    "The seat after the dealer posts the small blind, and the next the big blind. Before the flop, the seat after "
    "the big blind acts first. In the later rounds, the first seat after the dealer that has not folded does."
)
_MORE_HANDS = (
    " In each later hand the next seat is the dealer, the whole deck is shuffled again, "
    "and every stack is back at {stack}, whatever was won or lost."
)


class NoLimitHoldem(Poker):
    private_cards = 2
    public_deals: ClassVar[Mapping[int, str]] = {3: "flop", 4: "turn", 5: "river"}

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        small, big, stack = options["small_blind"], options["big_blind"], options["stack"]
        if not small <= big < stack:
            raise InputError(
                f"openspiel:no_limit_holdem needs small_blind <= big_blind < stack, not {small}, {big} and {stack}. "
                "Change one of these options."
            )
        # `repeated_poker` takes only the sizes of the blinds and the first dealer from this, and seats the rest.
        hand = {
            "name": "universal_poker",
            "betting": "nolimit",
            "bettingAbstraction": "fullgame",
            "blind": " ".join(map(str, [big, small, *[0] * (seats - 2)])),
            "firstPlayer": "2 1 1 1",
            "numBoardCards": "0 3 1 1",
            "numHoleCards": 2,
            "numPlayers": seats,
            "numRanks": len(_RANKS),
            "numRounds": 4,
            "numSuits": len(_SUITS),
            "stack": " ".join([str(stack)] * seats),
        }
        return {"max_num_hands": options["hands"], "universal_poker_game_string": hand}

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        is_single = options["hands"] == 1
        return {
            "length": "one hand" if is_single else f"{options['hands']} hands",
            "later_hands": "" if is_single else _MORE_HANDS.format(**options),
            "last_seat": seats - 1,
            "blinds": _HEADS_UP if seats == 2 else _MORE_SEATS,
            "most_moves": _MOVES_IN_A_ROUND - seats + 1,
        }

    def card_name(self, card: int) -> str:
        rank, suit = divmod(card, len(_SUITS))
        return _RANKS[rank] + _SUITS[suit]

    def stake_after(self, seat: int, action: int) -> int | None:
        return {_FOLD: None, _CALL: max(self.hand.stakes)}.get(action, action)

    def new_hand(self, number: int) -> Hand:
        _, small, big = self._dealer_and_blinds(number)
        blinds = {small: self.table.options["small_blind"], big: self.table.options["big_blind"]}
        return Hand(number, [blinds.get(seat, 0) for seat in range(self.table.seats)], settled=0)

    def opening(self) -> str:
        hand = self.hand
        dealer, small, big = self._dealer_and_blinds(hand.number)
        return (
            f"Hand {hand.number}: seat {dealer} is the dealer. Seat {small} posts the small blind of "
            f"{hand.stakes[small]}, and seat {big} the big blind of {hand.stakes[big]}."
        )

    def heading(self) -> str:
        hand = self.hand
        when = f"on the {self.public_deals[len(hand.public)]}" if hand.public else "before the flop"
        dealer = self._dealer_and_blinds(hand.number)[0]
        return f"Hand {hand.number} of {self.table.options['hands']}, {when}. Seat {dealer} is the dealer."

    def standing(self, seat: int) -> str:
        left = self.table.options["stack"] - self.hand.stakes[seat]
        score = f", score so far {signed(self.totals[seat])}" if self.hand.number > 1 else ""
        return f"{super().standing(seat)}, {f'{left} left to bet' if left else 'all in'}{score}"

    def menu(self, state: State, seat: int) -> Menu:
        raises = [action for action in state.legal_actions(seat) if action > _CALL]
        is_facing = self.to_call(seat) > 0
        no_bet = None if is_facing else "you face no bet, so you can check for nothing"
        forms = (
            Action("fold", closed=no_bet),
            Action("check", closed="you face a bet, so you cannot check" if is_facing else None),
            Action("call", closed=no_bet),
            Action("raise", {"stake": Integer(raises[0], raises[-1])})
            if raises
            else Action("raise", closed="no further raise is possible"),
        )

        def order_of(action: int) -> dict[str, Any]:
            if action > _CALL:
                return {"action": "raise", "stake": action}
            return {"action": "fold" if action == _FOLD else "call" if is_facing else "check"}

        return Menu(Actions(forms), _action_of, order_of)

    def payoffs(self, state: State) -> Sequence[float] | None:
        """The library begins the next hand at once, so the end of one shows only in a new dealer."""
        if not state.is_terminal() and state.dealer() == self._dealer_and_blinds(self.hand.number)[0]:
            return None
        return state.to_dict()["hand_returns"][self.hand.number - 1]

    def showings(self, state: State) -> Sequence[str]:
        kinds = json.loads(state.to_dict()["prev_universal_poker_json"])["best_hand_rank_types"]
        return [f"{self.cards_of(seat)} ({kind.lower()})" for seat, kind in enumerate(kinds)]

    def _dealer_and_blinds(self, number: int) -> tuple[int, int, int]:
        """The seats of the dealer, the small blind and the big blind in a hand. The last seat deals first."""
        seats = self.table.seats
        dealer = (number - 2) % seats
        small = dealer if seats == 2 else (dealer + 1) % seats
        return dealer, small, (small + 1) % seats


def _action_of(order: Mapping[str, Any]) -> int:
    if order["action"] == "raise":
        return order["stake"]
    return _FOLD if order["action"] == "fold" else _CALL


PRESENTATION = NoLimitHoldem
