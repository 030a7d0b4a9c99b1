"""What an agent gets: the events addressed to its seat, and the request. Nothing else."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from .events import Event
from .orders import Request
from .packing import unpack_each

_T = TypeVar("_T")


class Feed:
    """One seat's events.

    They are decoded from the logged bytes, once and only if read. So a seat sees exactly what the replay
    holds, and shares no object with the game or with a rival.
    """

    __slots__ = ("_events", "folds", "frames")

    def __init__(self) -> None:
        self.frames: list[bytes] = []
        self._events: list[Event] = []
        # For each function given to `fold`: its arguments, how many events it has had, and its result.
        self.folds: dict[object, tuple[tuple[object, ...], int, Any]] = {}

    def first(self, count: int) -> list[Event]:
        events = self._events
        if len(events) < count:
            events += map(Event._make, unpack_each(self.frames[len(events) : count]))
        return events[:count]


class View:
    """What one seat knows at one decision. It stays the same when the match moves on."""

    __slots__ = ("_count", "_feed", "options", "request", "seat", "seats")

    def __init__(self, request: Request, seats: int, options: Mapping[str, Any], feed: Feed) -> None:
        self.seat = request.seat
        self.seats = seats
        self.options = options
        self.request = request
        self._feed = feed
        self._count = len(feed.frames)

    @property
    def events(self) -> list[Event]:
        """All that this seat has been told, its own earlier orders included, oldest first."""
        return self._feed.first(self._count)

    @property
    def frames(self) -> list[bytes]:
        """The same events as the bytes that the replay holds."""
        return self._feed.frames[: self._count]

    def last(self, kind: str) -> Event | None:
        """The newest event of a kind."""
        return next((event for event in reversed(self.events) if event.kind == kind), None)

    @property
    def note(self) -> str:
        """The private note that this seat last kept."""
        return fold(self, _newest_note)


def fold(view: View, extend: Callable[..., _T], *arguments: object) -> _T:
    """What `extend(None, view.events, *arguments)` gives, without reading an event again at each decision.

    The result for a seat's earlier view takes the place of None, and only the events since then are passed. So
    `extend` must give the same however the events are divided, and must not change the earlier result.
    """
    folds, events = view._feed.folds, view.events  # pyright: ignore[reportPrivateUsage]
    given, count, result = folds.get(extend) or (arguments, 0, None)
    if given != arguments or count > len(events):
        count, result = 0, None
    result = extend(result, events[count:], *arguments)
    folds[extend] = arguments, len(events), result
    return result


def _newest_note(earlier: str | None, events: list[Event]) -> str:
    notes = (e.data["note"] for e in reversed(events) if e.kind == "order" and "note" in e.data)
    return next(notes, earlier or "")
