"""What the pokers share: the record of a hand, who is told which card, and the words for the betting.

The record is kept from the actions alone, so a match whose cards were drawn elsewhere is told in the same way.
A seat's stake is all that it has put in the pot in this hand.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from ....engine import ALL, Secret, Table, Twins
from ...libraries import UNIT, in_units
from ...poker import chips
from ..presentation import Presentation, State

_PRIVATE, _PUBLIC = "card", "board"  # the purposes of the draws


@dataclass(slots=True)
class Hand:
    """One deal and its betting. A card is the library's chance action, which rises with the rank."""

    number: int  # from 1
    stakes: list[int]
    settled: int  # the stake from which this betting round began
    private: list[int] = field(default_factory=list[int])  # all of seat 0's, then all of seat 1's, and so on
    public: list[int] = field(default_factory=list[int])
    folded: list[int] = field(default_factory=list[int])
    is_over: bool = False


def _holder(seat: int, *_: int) -> list[int]:
    return [seat]


def _shown_down(twins: Twins) -> Iterable[int]:
    """A card is public once its hand has come to a showdown, unless its holder had folded."""
    _, holder, number, _ = twins.draw
    told = [data for turn in twins.base for _, data in turn.events if data.get("hand") == number]
    has_folded = any(data.get("move") == "fold" and data["seat"] == holder for data in told)
    return (
        ()
        if has_folded
        else [seat for data in told if "shown" in data for seat in range(len(data["payoffs"]))]
    )


class Poker(Presentation, ABC):
    secrets = (Secret.draw(_PRIVATE, known_to=_holder, until=_shown_down), Secret.public(_PUBLIC))
    default_words = "a check (or a fold, if you face a bet)"

    private_cards: ClassVar[int] = 1  # for each seat
    # What the public cards of a round are called, by how many are then face up.
    public_deals: ClassVar[Mapping[int, str]] = {}

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        self.hand = self.new_hand(1)
        self.totals = [0] * table.seats  # of the finished hands, in the unit of the scores

    @abstractmethod
    def card_name(self, card: int) -> str: ...

    @abstractmethod
    def stake_after(self, seat: int, action: int) -> int | None:
        """None if the action folds."""

    @abstractmethod
    def heading(self) -> str:
        """Where the hand stands, as every seat knows it."""

    def new_hand(self, number: int) -> Hand:
        return Hand(number, [1] * self.table.seats, settled=1)

    def opening(self) -> str:
        return "Each seat puts an ante of 1 chip in the pot."

    def payoffs(self, state: State) -> Sequence[float] | None:
        """What each seat won or lost in the hand, if it has just ended."""
        return state.returns() if state.is_terminal() else None

    def showings(self, state: State) -> Sequence[str]:
        """By seat, what it would show at the showdown that has just been played."""
        return [self.cards_of(seat) for seat in range(self.table.seats)]

    def standing(self, seat: int) -> str:
        return f"stake {self.hand.stakes[seat]}"

    def draw(self, state: State, number: int) -> int:
        hand = self.hand
        seat, place = divmod(len(hand.private), self.private_cards)
        is_private = seat < self.table.seats
        name = (
            (_PRIVATE, seat, hand.number, place) if is_private else (_PUBLIC, hand.number, len(hand.public))
        )
        # Each hand has a deck of its own, or the leak test would run out of undealt cards to swap in.
        undealt = {f"{hand.number}:{card}": card for card in state.legal_actions()}
        return undealt[self.table.chance.card(list(undealt), *name)]

    def tell_draw(self, state: State, action: int) -> None:
        hand = self.hand
        if not hand.private:
            self.table.tell("news", ALL, text=self.opening())
        seat, place = divmod(len(hand.private), self.private_cards)
        if seat < self.table.seats:
            hand.private.append(action)
            if place + 1 == self.private_cards:
                cards = self.cards_of(seat)
                self.table.tell("news", (seat,), text=f"Seat {seat} is dealt {cards}.", cards=cards)
            return
        hand.public.append(action)
        if deal := self.public_deals.get(len(hand.public)):
            earlier = max((count for count in self.public_deals if count < len(hand.public)), default=0)
            hand.public[earlier:] = sorted(hand.public[earlier:], reverse=True)
            hand.settled = max(hand.stakes)
            cards = self._names(hand.public[earlier:])
            self.table.tell("news", ALL, text=f"The {deal} is {cards}.", cards=cards)

    def move_name(self, state: State, seat: int, action: int) -> str:
        stake, highest = self.stake_after(seat, action), max(self.hand.stakes)
        if stake is None:
            return "fold"
        if stake == highest:
            return "call" if self.to_call(seat) else "check"
        return "bet" if highest == self.hand.settled else "raise"

    def to_call(self, seat: int) -> int:
        return max(self.hand.stakes) - self.hand.stakes[seat]

    def passive_action(self, state: State, seat: int) -> int:
        """The library lists a fold first, and where there is no bet to face, a check."""
        return state.legal_actions(seat)[0]

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        hand = self.hand
        ((seat, action),) = actions.items()
        move, stake = self.move_name(state, seat, action), self.stake_after(seat, action)
        text = f"Seat {seat} {move}s"
        if stake is None:
            hand.folded.append(seat)
        elif move != "check":
            more = stake - max(hand.stakes)
            text += {"call": "", "bet": f" {more}", "raise": f" by {more}"}[
                move
            ] + f", for a stake of {stake}"
            hand.stakes[seat] = stake
        self.table.tell(
            "news", ALL, text=f"{text}.", hand=hand.number, seat=seat, move=move, stake=hand.stakes[seat]
        )

    def tell_effects(self, state: State) -> None:
        if (returns := self.payoffs(state)) is None:
            return
        hand, payoffs = self.hand, [in_units(points) for points in returns]
        hand.is_over = True
        self.totals = [total + payoff for total, payoff in zip(self.totals, payoffs, strict=True)]
        left = [seat for seat in range(self.table.seats) if seat not in hand.folded]
        won = "Chips: " + ", ".join(f"{signed(n)} for seat {seat}" for seat, n in enumerate(payoffs)) + "."
        if len(left) == 1:
            self.table.tell("news", ALL, text=f"Seat {left[0]} takes the pot. {won}", payoffs=payoffs)
        else:
            showings = self.showings(state)
            shown = "; ".join(f"seat {seat} has {showings[seat]}" for seat in left)
            self.table.tell(
                "news", ALL, text=f"Showdown: {shown}. {won}", hand=hand.number, shown=left, payoffs=payoffs
            )
        if not state.is_terminal():
            self.hand = self.new_hand(hand.number + 1)

    def position(self, state: State, seat: int) -> str:
        lines = [f"You hold {self.cards_of(seat)}."]
        lines += [
            f"Seat {each}{' (you)' if each == seat else ''}: {self._standing_or_fold(each)}."
            for each in range(self.table.seats)
        ]
        if state.current_player() == seat:
            cost = self.to_call(seat)
            lines.append(f"A call costs you {chips(cost)} more." if cost else "You face no bet.")
        return "\n".join([*self._public_lines(), *lines])

    def board(self, state: State) -> str:
        seats = [
            f"Seat {seat}  {self.cards_of(seat)}  {self._standing_or_fold(seat)}"
            for seat in range(self.table.seats)
        ]
        return "\n".join([*self._public_lines(), *seats])

    def _public_lines(self) -> list[str]:
        hand = self.hand
        public = f" Face up: {self._names(hand.public)}." if hand.public else ""
        heading = "The hand is over." if hand.is_over else self.heading()
        return [heading, f"The pot holds {chips(sum(hand.stakes))}.{public}"]

    def _standing_or_fold(self, seat: int) -> str:
        return ("folded, " if seat in self.hand.folded else "") + self.standing(seat)

    def cards_of(self, seat: int) -> str:
        own = self.hand.private[seat * self.private_cards :][: self.private_cards]
        return self._names(sorted(own, reverse=True))

    def _names(self, cards: Iterable[int]) -> str:
        return " ".join(map(self.card_name, cards))


def signed(units: int) -> str:
    """Chips won or lost. A split pot can leave a fraction, which is shown to two decimals."""
    return f"{units / UNIT:+.2f}".rstrip("0").rstrip(".") if units else "0"
