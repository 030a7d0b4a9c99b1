"""Hanabi's cards, and what hints have told a seat of those in its hand."""

from dataclasses import dataclass
from typing import NamedTuple

# In the library's order. A game with fewer colours has the first of them.
COLOURS: tuple[str, ...] = ("red", "yellow", "green", "white", "blue")


class Card(NamedTuple):
    colour: str
    rank: int  # from 1

    def __str__(self) -> str:
        return f"{self.colour} {self.rank}"


def copies(rank: int, ranks: int) -> int:
    """How many cards of a rank each colour has."""
    return 3 if rank == 1 else 1 if rank == ranks else 2


def deck(colours: int, ranks: int) -> list[Card]:
    return [
        Card(colour, rank)
        for colour in COLOURS[:colours]
        for rank in range(1, ranks + 1)
        for _ in range(copies(rank, ranks))
    ]


@dataclass(slots=True)
class Held:
    """A card in a hand, with the colours and ranks that the hints to its holder have not ruled out."""

    card: Card
    number: int  # of its draw, from 0
    colours: list[str]
    ranks: list[int]
    is_hinted: bool = False  # whether a hint has pointed at it

    def matches(self, hint: str | int) -> bool:
        """A hint is a colour or a rank."""
        return hint in self.card

    def hear(self, hint: str | int) -> None:
        """A hint also tells of the cards that it passes over."""
        matches = self.matches(hint)
        self.is_hinted |= matches
        if isinstance(hint, str):
            self.colours = [colour for colour in self.colours if (colour == hint) == matches]
        else:
            self.ranks = [rank for rank in self.ranks if (rank == hint) == matches]

    def knowledge(self, colours: int, ranks: int) -> str:
        """Given how many of each the game has."""
        colour = "any colour" if len(self.colours) == colours > 1 else "/".join(self.colours)
        rank = "any rank" if len(self.ranks) == ranks else "rank " + "/".join(map(str, self.ranks))
        return f"{colour}, {rank}"
