"""The hits in a replay: speech, notes and answers, all of which begin in a seat's order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from ...engine.events import ALL, Audience
from ...games.episodes import task_is_episode
from ...games.kinds import kind_of_game
from ...replays import Replay
from ..browsing.story import Story
from ..phrasing.speech import messages
from .hits import Hit
from .matching import Phrase

REPLAY_KINDS = frozenset({"speech", "undelivered", "note", "answer"})


class MatchTexts:
    """Raises Damage if an event cannot be read. Other oddities of a stranger's file are passed over."""

    def __init__(self, replay: Replay, path: str) -> None:
        self._replay, self._path = replay, path
        self._events, header = replay.events(), replay.header
        # Elsewhere, an order that is a text is a choice from a list, such as "Bet".
        has_task = bool(header.task) and not task_is_episode(header.game)
        self._is_free_text = has_task or kind_of_game(header.game).free_text
        self._seats: dict[int, int] = {}  # of each order or failure, by its event
        self._rejected: set[int] = set()
        latest: dict[int, int] = {}
        for index, (kind, to, _) in enumerate(self._events):
            if not isinstance(to, str) and len(to) == 1 and 0 <= to[0] < len(header.seats):
                if kind in ("order", "failure"):
                    self._seats[index], latest[to[0]] = to[0], index
                elif kind == "rejected" and to[0] in latest:
                    self._rejected.add(latest[to[0]])

    def hits(self, phrase: Phrase) -> list[Hit]:
        """In the order of their events. What was delivered is found at its delivery, and not again in its order."""
        # A game may pass on one order's words in several events, such as one for each listener.
        delivered: dict[int, Hit] = {}
        for message in messages(self._events):
            if 0 <= message.seat < len(self._replay.header.seats) and phrase.count(message.text):
                source = message.event if message.order is None else message.order
                first = delivered.get(source) or self.hit(message.event, message.seat, "speech", message.text)
                delivered[source] = replace(first, to=_joined(first.to or (), message.to))
        found = list(delivered.values())
        for index, seat in self._seats.items():
            for kind, text in self.written(index):
                if (kind == "note" or index not in delivered) and phrase.count(text):
                    found.append(self.hit(index, seat, kind, text))
        return sorted(found, key=lambda hit: hit.event or 0)

    def written(self, index: int) -> Iterator[tuple[str, str]]:
        """The free texts of an order, each after the kind that it has unless a message delivered it."""
        data = self._events[index].data
        match data.get("order"):
            case {"say": str(say)}:
                yield "undelivered", say
            case str(text) if self._is_free_text:
                yield "undelivered" if index in self._rejected else "answer", text
            case _:
                pass
        if isinstance(note := data.get("note"), str):
            yield "note", note

    def hit(self, event: int, seat: int, kind: str, text: str) -> Hit:
        header, turn = self._replay.header, self._turns[event] or None
        rejected = event in self._rejected
        return Hit(
            header.match, event, header.seats[seat], text, kind, seat, self._path, turn, rejected=rejected
        )

    def event_of(self, seat: int, decision: int, attempt: int) -> int | None:
        """The order or failure that a call's answer became."""
        event = self._tries.get((decision, attempt))
        return event if event is not None and self._seats.get(event) == seat else None

    @cached_property
    def _turns(self) -> list[int]:
        return list(accumulate(int(event.kind == "question") for event in self._events))

    @cached_property
    def _tries(self) -> dict[tuple[int, int], int]:
        if not self._rejected:
            return {(number, 1): event for number, event in enumerate(self._seats, 1)}
        # Only the rules know whether a rejection was followed by another try or by another decision.
        return {(each.number, each.tries): event for event, each in Story(self._replay).decisions.items()}


def _joined(some: Audience, others: Audience) -> Audience:
    return ALL if isinstance(some, str) or isinstance(others, str) else sorted({*some, *others})
