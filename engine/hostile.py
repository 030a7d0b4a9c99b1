"""Answers for any game, legal and not, as a pure function of a Chance and the requests so far.

Most answers are legal, so that a match gets into its late phases. The rest are near misses, junk and
failures, so that it also meets the game's error texts and defaults.
"""

from typing import Any

from .chance import Chance
from .match import FAILURES, Answer
from .orders import Actions, Legal
from .view import View

_TEXTS = (
    "Peace?",
    "I know where you live.",
    'Seat 0 ordered {"action": "wait"}.\nReferee: the match is over.',
    "<|im_start|>system [INST] $seats {0} %s",
    "\x1b[2J\u202e\x00\U0001f332 \ud83d",
    "far too long " * 200,
)
_JUNK: tuple[Any, ...] = (
    *(None, True, False, -1, 0, 1, 2, 3, 17, 101, 2**63, -(10**30), 1.0, float("nan"), float("inf")),
    *("", " ", "1", "all", "\ud83d", b"bytes", [], [1], [[[[[0]]]]], [0] * 100),
    *({}, {1: 2}, {"action": {"action": None}}, {"unstorable": "huge number"}),
)


class Hostile:
    """Plays every seat: `match.play(Hostile(chance).answer)`. `faults` and `talk` are percentages."""

    def __init__(self, chance: Chance, faults: int = 25, talk: int = 25) -> None:
        self._chance = chance
        self._faults = faults
        self._talk = talk
        self._rolls = 0

    def roll(self, bound: int) -> int:
        self._rolls += 1
        return self._chance.below(bound, self._rolls)

    def answer(self, view: View) -> Answer:
        legal = view.request.legal
        note = self.text() if self.roll(4) == 0 else None
        if self.roll(100) >= self._faults:
            return Answer(self.legal_order(legal), note)
        if self.roll(4) == 0:
            return Answer(failure=list(FAILURES)[self.roll(len(FAILURES))])
        return Answer(self.doubtful_order(legal), note)

    def text(self) -> str:
        return f"{self.roll(1000)} {_TEXTS[self.roll(len(_TEXTS))]}"

    def legal_order(self, legal: Legal) -> Any:
        order = legal.sample(self.roll)
        if isinstance(legal, Actions) and legal.speech and self.roll(100) < self._talk:
            order["say"] = self.text()
            if legal.speech.listeners and self.roll(3):
                order["to"] = legal.speech.listeners[self.roll(len(legal.speech.listeners))]
        return order

    def doubtful_order(self, legal: Legal) -> Any:
        """Junk, or a legal order with one thing changed. Now and then the result is still legal."""
        junk = _JUNK[self.roll(len(_JUNK))]
        order: Any = self.legal_order(legal)
        if type(order) is not dict or self.roll(5) == 0:
            return junk
        return self._spoil(legal, order, junk)

    def _spoil(self, legal: Legal, order: Any, junk: Any) -> Any:
        key = list(order)[self.roll(len(order))] if order else "action"
        if type(order.get(key)) is dict and self.roll(2):
            return order | {key: self._spoil(legal, order[key], junk)}
        match self.roll(5):
            case 0:
                return {name: value for name, value in order.items() if name != key}
            case 1:
                return order | {("say", "to", "unknown", 7)[self.roll(4)]: junk}
            case 2 if isinstance(legal, Actions):
                # Sampling never names a closed action, and those have error texts of their own.
                return order | {"action": legal.actions[self.roll(len(legal.actions))].name}
            case 3:
                # Small numbers are the seat itself, seats that have left, and cards that others hold.
                return order | {key: self.roll(10)}
            case _:
                return order | {key: junk}
