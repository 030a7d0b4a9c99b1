"""What one viewpoint has been told of a hand of poker or Liar's Dice. What no event has shown is left out."""

from typing import Any

from ...games.poker import MOVES
from .told import Told


class Hand:
    def __init__(self, told: Told) -> None:
        self.cards: dict[int, str] = _held(told, "card", "card", "showdown", "cards")
        self.stakes: list[int] = [told.options.get("ante", 1)] * 2
        self.last = ["", ""]  # each seat's latest move in this round of betting
        self.board: str | None = None
        self.moves: list[tuple[int | None, str]] = []  # a seat and its move, or None and the board's card
        for kind, _, data in told.events:
            if kind in MOVES:
                seat: int = data["seat"]
                self.stakes[seat], self.last[seat] = data["stake"], kind
                self.moves.append((seat, kind))
            elif kind == "board":
                self.last, self.board = ["", ""], data["card"]
                self.moves.append((None, data["card"]))


def dice_faces(told: Told) -> dict[int, int]:
    return _held(told, "die", "face", "challenge", "dice")


def result_words(told: Told, seat: int) -> str:
    """Empty until the viewpoint has been told the scores."""
    ending = told.last("outcome") or told.last("showdown")
    if ending is None:
        return ""
    score = ending["scores"][seat]
    return f"wins {score:d}" if score > 0 else f"loses {-score:d}" if score else "ties"


def _held(told: Told, dealt: str, key: str, shown: str, keys: str) -> dict[int, Any]:
    held: dict[int, Any] = {}
    for kind, to, data in told.events:
        if kind == dealt and not isinstance(to, str):
            held[to[0]] = data[key]
        elif kind == shown:
            held.update(enumerate[Any](data[keys]))
        elif kind == "state":
            held.update({seat: data["deal"][f"p{seat}"] for seat in (0, 1)})
    return held
