"""Hanabi. The library shows a seat only the present table, so the moves and hints are told from our own record.

A hand's cards are numbered from 1, oldest first. That is the library's order too.
"""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import fill
from typing import Any, Literal, NamedTuple

from ....engine import ALL, InputError, Secret, Table, Turn, Twins
from ..presentation import Presentation, State
from .hanabi_cards import COLOURS, Card, Held, copies, deck

_CARD = "card"  # the purpose of the draws
_MOST_SEATS = 5


class _Use(NamedTuple):
    verb: Literal["play", "discard"]
    place: int  # in the hand, from 0


class _Hint(NamedTuple):
    listener: int
    value: str | int  # a colour or a rank


def _all_but_holder(holder: int, _: int) -> list[int]:
    return [seat for seat in range(_MOST_SEATS) if seat != holder]


def _used_or_hinted_apart(twins: Twins) -> Iterable[int]:
    """The holder learns of a card when it uses it, or when a hint points at it in one match only."""
    _, holder, number = twins.draw

    def pointed_at(turn: Turn) -> list[list[int]]:
        return [data["places"] for _, data in turn.events if data.get("listener") == holder]

    is_used = any(data.get("draw") == number for _, data in twins.base[-1].events)
    return [int(holder)] if is_used or pointed_at(twins.base[-1]) != pointed_at(twins.twin[-1]) else []


def _hand_size(options: Mapping[str, Any], seats: int) -> int:
    return options["hand_size"] or (5 if seats < 4 else 4)


class Hanabi(Presentation):
    secrets = (Secret.draw(_CARD, known_to=_all_but_holder, until=_used_or_hinted_apart),)
    default_words = (
        "a cautious move (you discard your oldest card that no hint has pointed at, or card 1 if there is none; "
        "if you may not discard, you hint the rank of the next seat's card 1)"
    )

    def __init__(self, table: Table, hides: bool) -> None:
        super().__init__(table, hides)
        options = table.options
        self._colours = COLOURS[: options["colors"]]
        self._ranks: int = options["ranks"]
        self._size = _hand_size(options, table.seats)
        cards = deck(len(self._colours), self._ranks)
        # The engine's decks need a name for each copy.
        self._named = {str(index): card for index, card in enumerate(cards)}
        self._deck = table.deck(list(self._named))
        self._drawn = 0
        self._hands = [list[Held]() for _ in range(table.seats)]
        self._fireworks = dict.fromkeys(self._colours, 0)
        self._discards: list[Card] = []
        self._tokens: int = options["max_information_tokens"]
        self._lives: int = options["max_life_tokens"]
        self._last_turns = table.seats  # counted down once the deck is empty

    @staticmethod
    def parameters(options: dict[str, Any], seats: int) -> Mapping[str, Any]:
        size, cards = _hand_size(options, seats), len(deck(options["colors"], options["ranks"]))
        # With hands of one card, the last turn can leave a seat no move but a play, so no default would be safe.
        if size == 1:
            raise InputError("openspiel:hanabi needs a hand_size of 2 or more, or 0 for the usual size.")
        # The library would end the process.
        if size * seats > cards:
            raise InputError(
                f"openspiel:hanabi cannot deal {seats} hands of {size} from a deck of {cards} cards. "
                "Lower hand_size, or raise colors or ranks."
            )
        return options | {"hand_size": size}

    @staticmethod
    def rulebook_values(options: Mapping[str, Any], seats: int) -> Mapping[str, object]:
        colours, ranks = options["colors"], options["ranks"]
        return {
            "colours": ", ".join(COLOURS[:colours]),
            "each_colour": ", ".join(
                str(rank) for rank in range(1, ranks + 1) for _ in range(copies(rank, ranks))
            ),
            "cards": len(deck(colours, ranks)),
            "dealt": _hand_size(options, seats),
            "best": colours * ranks,
        }

    def draw(self, state: State, number: int) -> int:
        card = self._named[self._deck.deal(_CARD, self._seat_to_draw(), self._drawn)]
        return self._colours.index(card.colour) * self._ranks + card.rank - 1

    def tell_draw(self, state: State, action: int) -> None:
        colour, rank = divmod(action, self._ranks)
        seat, card = self._seat_to_draw(), Card(self._colours[colour], rank + 1)
        hand = self._hands[seat]
        hand.append(Held(card, self._drawn, list(self._colours), list(range(1, self._ranks + 1))))
        self._drawn += 1
        if self._drawn > self._size * self.table.seats:
            self._tell_cards(seat, "draws", [card], "a card")
        elif len(hand) == self._size:
            self._tell_cards(seat, "is dealt", [held.card for held in hand], f"{self._size} cards")
        if not self._undrawn():
            self.table.tell("news", ALL, text="The deck is empty. Every seat has one more turn.")

    def _tell_cards(self, seat: int, did: str, cards: Sequence[Card], unseen: str) -> None:
        others = [each for each in range(self.table.seats) if each != seat]
        names = [str(card) for card in cards]
        self.table.tell("news", others, text=f"Seat {seat} {did} {', '.join(names)}.", seat=seat, cards=names)
        self.table.tell("news", (seat,), text=f"Seat {seat} {did} {unseen}.", seat=seat)

    def move_name(self, state: State, seat: int, action: int) -> str:
        move = self._move(seat, action)
        if isinstance(move, _Use):
            return f"{move.verb} {move.place + 1}"
        return f"hint seat {move.listener} {_hint_words(move.value)}"

    def passive_action(self, state: State, seat: int) -> int:
        """What players do by convention when they know nothing. A play could cost the others their whole score."""
        unhinted = [place for place, held in enumerate(self._hands[seat]) if not held.is_hinted]
        listener = (seat + 1) % self.table.seats
        if self._tokens < self.table.options["max_information_tokens"]:
            move = _Use("discard", min(unhinted, default=0))
        else:
            move = _Hint(listener, self._hands[listener][0].card.rank)
        return next(action for action in state.legal_actions(seat) if self._move(seat, action) == move)

    def tell_moves(self, state: State, actions: Mapping[int, int]) -> None:
        ((seat, action),) = actions.items()
        if not self._undrawn():
            self._last_turns -= 1
        move = self._move(seat, action)
        if isinstance(move, _Hint):
            self._tell_hint(seat, move)
            return
        held = self._hands[seat].pop(move.place)
        effect = self._play(held.card) if move.verb == "play" else self._discard(held.card)
        self.table.tell(
            "news",
            ALL,
            text=f"Seat {seat} {move.verb}s its card {move.place + 1}, a {held.card}.{effect}",
            seat=seat,
            move=self.move_name(state, seat, action),
            card=str(held.card),
            draw=held.number,
        )

    def _tell_hint(self, seat: int, hint: _Hint) -> None:
        self._tokens -= 1
        hand = self._hands[hint.listener]
        for held in hand:
            held.hear(hint.value)
        places = [place for place, held in enumerate(hand, 1) if held.matches(hint.value)]
        *others, last = places
        which = f"cards {', '.join(map(str, others))} and {last} are" if others else f"card {last} is"
        text = f"Seat {seat} hints that seat {hint.listener}'s {which} {_hint_words(hint.value)}."
        self.table.tell(
            "news", ALL, text=text, seat=seat, listener=hint.listener, hint=hint.value, places=places
        )

    def _play(self, card: Card) -> str:
        if card.rank != self._fireworks[card.colour] + 1:
            self._lives -= 1
            self._discards.append(card)
            return " It does not fit, and a life is lost."
        self._fireworks[card.colour] += 1
        if card.rank < self._ranks:
            return " It fits."
        if self._tokens == self.table.options["max_information_tokens"]:
            return " It completes the firework."
        self._tokens += 1
        return " It completes the firework, and a hint token comes back."

    def _discard(self, card: Card) -> str:
        self._tokens += 1
        self._discards.append(card)
        return ""

    def position(self, state: State, seat: int) -> str:
        lines = [*self._public_lines(), "Your cards, as far as hints have shown them:"]
        lines += [f"  {place}: {self._knowledge(held)}" for place, held in enumerate(self._hands[seat], 1)]
        for other in range(self.table.seats):
            if other != seat:
                lines += self._hand_lines(other)
        return "\n".join(lines)

    def board(self, state: State) -> str:
        hands = [line for seat in range(self.table.seats) for line in self._hand_lines(seat)]
        return "\n".join([*(fill(line, 78, subsequent_indent="  ") for line in self._public_lines()), *hands])

    def _public_lines(self) -> list[str]:
        options = self.table.options
        discards = [
            f"{colour} {' '.join(ranks)}"
            for colour in self._colours
            if (ranks := [str(card.rank) for card in sorted(self._discards) if card.colour == colour])
        ]
        left = self._undrawn()
        return [
            "Fireworks: " + ", ".join(f"{colour} {top}" for colour, top in self._fireworks.items()) + ".",
            f"Hint tokens: {self._tokens} of {options['max_information_tokens']}. Lives: {self._lives}.",
            f"Cards in the deck: {left}."
            + ("" if left else f" Turns left, for all seats: {self._last_turns}."),
            f"Discarded: {'; '.join(discards) or 'nothing'}.",
        ]

    def _hand_lines(self, seat: int) -> list[str]:
        cards = (
            f"  {place}: {held.card} ({self._knowledge(held)})"
            for place, held in enumerate(self._hands[seat], 1)
        )
        return [f"Seat {seat}'s cards (with what hints have shown it):", *cards]

    def _knowledge(self, held: Held) -> str:
        return held.knowledge(len(self._colours), self._ranks)

    def _move(self, seat: int, action: int) -> _Use | _Hint:
        """The library numbers the discards, the plays, the hints of a colour and then those of a rank."""
        if action < 2 * self._size:
            return _Use("discard" if action < self._size else "play", action % self._size)
        seats, hint = self.table.seats, action - 2 * self._size
        of_colours = (seats - 1) * len(self._colours)
        if hint < of_colours:
            passed, colour = divmod(hint, len(self._colours))
            return _Hint((seat + 1 + passed) % seats, self._colours[colour])
        passed, rank = divmod(hint - of_colours, self._ranks)
        return _Hint((seat + 1 + passed) % seats, rank + 1)

    def _seat_to_draw(self) -> int:
        return next(seat for seat, hand in enumerate(self._hands) if len(hand) < self._size)

    def _undrawn(self) -> int:
        return len(self._named) - self._drawn


def _hint_words(value: str | int) -> str:
    return value if isinstance(value, str) else f"rank {value}"


PRESENTATION = Hanabi
