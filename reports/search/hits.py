"""What a search finds, and the kinds of text that it tells apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...engine.events import Audience
from ...engine.ids import Moment
from .matching import Phrase

KINDS = {
    "speech": "messages that reached another seat",
    "undelivered": "words that reached nobody",
    "note": "seats' private notes",
    "answer": "answers and other orders in free text",
    "reasoning": "models' reasoning",
    "reply": "raw replies, beyond their orders",
    "rationale": "judges' rationales",
}


@dataclass(frozen=True, slots=True)
class Hit:
    """One text that holds the phrase, however often."""

    match: int
    event: int | None  # None for a rationale that cites no event, and for a call of a match that is not saved
    agent: str  # who wrote it. Of a rationale, whom it is about
    text: str  # whole
    kind: str
    seat: int
    path: str  # of its run
    turn: int | None = None  # how many questions had been asked, in a game that asks any
    to: Audience | None = None  # of speech: "all", or the seats that received it
    rejected: bool = False  # whether the order that it belongs to was rejected
    judge: str | None = None  # of a rationale
    against: str | None = None  # the other agent, of a rationale on a pair
    score: float | None = None  # of its seat, by the judge that the hits are sorted by

    def place(self) -> str:
        """The id that judges cite."""
        return Moment(self.match, self.event).id()

    def source(self) -> str:
        """Whose words these are, and who heard them."""
        if self.judge is not None:
            return f"{self.judge} on {self.agent}" + (f" and {self.against}" if self.against else "")
        words = f"{self.agent} (seat {self.seat})"
        if self.to is not None:
            words += " to all" if isinstance(self.to, str) else f" to {_seats(self.to)}"
        return f"{words}, in a rejected order" if self.rejected else words

    def score_words(self) -> str:
        return "unscored" if self.score is None else f"{self.score:.4g}"


def _seats(seats: Sequence[int]) -> str:
    return f"seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}"


@dataclass(frozen=True)
class Asked:
    """The arguments of `search`, which says what each means."""

    text: str
    agent: str | None = None
    kind: str | Iterable[str] | None = None
    sort: str | None = None
    reverse: bool = False
    limit: int | None = None


class Wanted(NamedTuple):
    phrase: Phrase
    agent: str | None
    kinds: frozenset[str]

    def admits(self, hit: Hit) -> bool:
        return hit.kind in self.kinds and self.agent in (None, hit.agent)


# A reader of one source gives these: the match that it has reached, and what it found there, if anything.
Step = tuple[int, Sequence[Hit]]
