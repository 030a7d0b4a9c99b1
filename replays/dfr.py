"""The replay file: length-prefixed msgpack frames, holding whole matches of header, events and seal.

The reader streams, bounds what it allocates, and tells a file that ends early from one that was changed.
It frames the bytes itself, since msgpack's streaming reader drops a torn tail without a word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from struct import Struct
from typing import IO, Any, Literal, NamedTuple

from blake3 import blake3

from ..engine import Event, Header, InputError, Outcome
from ..engine.claims import Checked, claims_in
from ..engine.events import CLAIM_ANSWERED, CLAIM_CHECKED, ENGINE_VERSION, fits_seats, read_event
from ..engine.packing import is_plain, new_tuple, pack, unpack

FORMAT_VERSION = 1
MAX_FRAME_BYTES = 16 * 2**20
MAX_MATCH_BYTES = 64 * 2**20
MAX_EVENTS = 1_000_000

_pack_length = Struct(">I").pack
_read_length = int.from_bytes
_EVENT_MARK = 0x93  # an array of three; headers and seals are maps
_HEADER_MARK = pack("dfr")
_CLAIM_MARKS = tuple(pack((kind, 0, 0))[:-2] for kind in (CLAIM_CHECKED, CLAIM_ANSWERED))
_VERSIONS = (FORMAT_VERSION, ENGINE_VERSION)
_SHORT_OUTCOME = 128  # bytes

# Every header's keys, in their order, and the type of each value. Then `origin` and `task` may follow.
_HEADER_TYPES = {
    "dfr": int, "engine": int, "game": str, "rules": bytes, "options": dict,
    "seed": bytes, "seats": list, "retries": int, "match": int, "deal": int,
}  # fmt: skip
_header_fields = itemgetter(*[*_HEADER_TYPES][2:])
_HEADER_SHAPES: dict[tuple[str, ...], tuple[type, ...]] = {
    (*_HEADER_TYPES, *more): (*_HEADER_TYPES.values(), *[dict] * len(more))
    for more in ((), ("origin",), ("task",), ("origin", "task"))
}


@dataclass(slots=True)
class Replay:
    """One match as it is stored. `digest` is its identity."""

    header: Header
    frames: Sequence[bytes]
    digest: bytes
    _events: list[Event] | None = field(default=None, repr=False, compare=False)

    def events(self) -> list[Event]:
        """Decoded once, and shared by all who ask: read them, and change nothing."""
        if self._events is None:
            self._events = [self._event(index) for index in range(len(self.frames))]
        return self._events[:]

    def outcome(self) -> Outcome:
        """The outcome as recorded. Only re-execution shows that the rules agree."""
        last = self.frames[-1] if self.frames else b""
        if len(last) <= _SHORT_OUTCOME and _holds_outcome(last, len(self.header.seats)):
            return Outcome(**unpack(last)[2])
        event = self._event(len(self.frames) - 1) if self.frames else None
        if event is None or event.kind != "outcome" or not _is_outcome(event.data, len(self.header.seats)):
            raise Damage("corrupt", "its last event is not an outcome", self)
        return Outcome(**event.data)

    def claims(self) -> list[Checked]:
        """Those that the referee checked, each with its listeners' answers. No other event is decoded."""
        places = (index for index, frame in enumerate(self.frames) if frame.startswith(_CLAIM_MARKS))
        try:
            return claims_in(((index, self._event(index)) for index in places), len(self.header.seats))
        except ValueError as error:
            raise Damage("corrupt", str(error), self) from None

    def final_state(self) -> dict[str, Any] | None:
        events = (self._event(index) for index in reversed(range(len(self.frames))))
        return next((event.data for event in events if event.kind == "state"), None)

    def _event(self, index: int) -> Event:
        try:
            return read_event(self.frames[index])
        except ValueError:
            raise Damage("corrupt", f"event {index} cannot be read", self) from None


class Damage(Exception):
    """A record that ends early (incomplete) or is not what was written (corrupt).

    `partial` is the match that it was found in, as far as that could be read.
    """

    def __init__(
        self, status: Literal["incomplete", "corrupt"], reason: str, partial: Replay | None = None
    ) -> None:
        super().__init__(status, reason)
        self.status: Literal["incomplete", "corrupt"] = status
        self.reason = reason
        self.partial = partial

    def __str__(self) -> str:
        return f"match {self.partial.header.match}: {self.reason}" if self.partial else self.reason


class Events(NamedTuple):
    """A match's events as they are stored."""

    data: bytes
    number: int
    longest: int  # in bytes


def encode_events(frames: Sequence[bytes]) -> Events:
    data = b"".join([_pack_length(len(frame)) + frame for frame in frames])
    return Events(data, len(frames), max(map(len, frames), default=0))


def seal_match(header: Header, events: Events) -> tuple[bytes, bytes]:
    """A match as it is stored, and then its seal. Raises InputError for one that the reader would refuse for its size."""
    first, (data, number, longest) = _pack_header(header), events
    body = _pack_length(len(first)) + first + data
    too_long = len(first) > MAX_FRAME_BYTES or longest > MAX_FRAME_BYTES
    if too_long or len(body) > MAX_MATCH_BYTES or number > MAX_EVENTS:
        raise InputError(
            f"match {header.match} of {header.game} is past the limits of a replay: 16 MiB a task or event, and "
            "64 MiB or 1,000,000 events in all. Shorten its task, or lower the game's options."
        )
    seal = _pack_seal(number, blake3(body).digest())
    return body, _pack_length(len(seal)) + seal


def encode_match(header: Header, frames: Sequence[bytes]) -> bytes:
    """A whole match as it is stored. Raises InputError for one that the reader would refuse for its size."""
    return b"".join(seal_match(header, encode_events(frames)))


def read_matches(stream: IO[bytes]) -> Iterator[Replay]:
    """Yield each match whose seal holds. Raises Damage where the stream stops being sound."""
    offset = 0
    while prefix := stream.read(4):
        replay, size = _read_match(stream, prefix, offset)
        offset += size
        yield replay
    if offset == 0:
        raise Damage("incomplete", "the file is empty")


def _read_match(stream: IO[bytes], prefix: bytes, start: int) -> tuple[Replay, int]:
    read = stream.read
    length = _read_length(prefix)
    if not 0 < length <= MAX_FRAME_BYTES or len(frame := read(length)) < length:
        raise _bad_frame(prefix, start, None)
    frames: list[bytes] = []
    replay = Replay(_unpack_header(frame, start), frames, b"")
    stored = [prefix, frame]
    size = 4 + length
    for _ in range(MAX_EVENTS + 1):
        prefix = read(4)
        length = _read_length(prefix)
        if not 0 < length <= MAX_FRAME_BYTES or len(frame := read(length)) < length:
            raise _bad_frame(prefix, start + size, replay)
        if frame[0] != _EVENT_MARK:
            replay.digest = blake3(b"".join(stored)).digest()
            if frame != _pack_seal(len(frames), replay.digest):
                raise Damage("corrupt", f"its bytes do not match its seal (byte {start + size})", replay)
            return replay, size + 4 + length
        frames.append(frame)
        stored.append(prefix)
        stored.append(frame)
        size += 4 + length
        if size > MAX_MATCH_BYTES:
            break
    raise Damage("corrupt", "it is past the limit of 64 MiB or 1,000,000 events", None)


def _bad_frame(prefix: bytes, offset: int, partial: Replay | None) -> Damage:
    """Why no whole frame could be read at `offset`."""
    if len(prefix) < 4:
        return Damage("incomplete", f"the file ends at byte {offset + len(prefix)}, unsealed", partial)
    if 0 < _read_length(prefix) <= MAX_FRAME_BYTES:
        return Damage("incomplete", f"the file ends inside the frame at byte {offset}", partial)
    what = "a frame has an impossible length" if offset else "this is not a replay file"
    return Damage("corrupt", f"{what} (byte {offset})", partial)


def _pack_seal(events: int, digest: bytes) -> bytes:
    return pack({"events": events, "digest": digest})


def _pack_header(header: Header) -> bytes:
    game, rules, options, seed, seats, retries, match, deal, origin, task = header
    data: dict[str, Any] = {
        "dfr": FORMAT_VERSION,
        "engine": ENGINE_VERSION,
        "game": game,
        "rules": rules,
        "options": dict(sorted(options.items())) if options else {},
        "seed": seed,
        "seats": seats,
        "retries": retries,
        "match": match,
        "deal": deal,
    }
    if origin is not None:
        data["origin"] = origin
    if task is not None:
        data["task"] = task
    return pack(data)


def _unpack_header(frame: bytes, offset: int) -> Header:
    try:
        data: Any = unpack(frame) if frame[1:5] == _HEADER_MARK else None
        if data["dfr"] > FORMAT_VERSION or data["engine"] > ENGINE_VERSION:
            raise Damage("incomplete", "the header names a later format or engine; upgrade darkforest")
        values = tuple(data.values())
        if _HEADER_SHAPES[tuple(data)] == tuple(map(type, values)) and values[:2] == _VERSIONS:
            header = header_of(data)
            # Packing it again refuses a repeated key, and any encoding but the shortest.
            if _is_header(header) and pack(data) == frame:
                return header
    except (ValueError, KeyError, TypeError):
        pass
    raise Damage("corrupt", f"there is no valid match header at byte {offset}")


def header_of(data: dict[str, Any]) -> Header:
    """From a decoded header whose keys are known to be right."""
    return new_tuple(Header, _header_fields(data) + (data.get("origin"), data.get("task")))  # noqa: RUF005


def _is_header(header: Header) -> bool:
    """Given that each part is of the right type."""
    _, rules, options, seed, seats, retries, match, deal, origin, task = header
    return (
        len(rules) == len(seed) == 32
        and retries >= 0
        and match >= 0
        and deal >= 0
        and {*map(type, seats)} == {str}
        and (not options or (is_plain(options) and list(options) == sorted(options)))
        and (origin is None or (is_plain(origin) and type(origin.get("from_decision", 0)) is int))
        and (task is None or is_plain(task))
    )


@lru_cache(maxsize=1024)
def _holds_outcome(frame: bytes, seats: int) -> bool:
    """Remembered, since a small game has few outcomes, and checking one costs more than reading it."""
    try:
        event = read_event(frame)
    except ValueError:
        return False
    return event.kind == "outcome" and _is_outcome(event.data, seats)


def _is_outcome(data: dict[str, Any], seats: int) -> bool:
    tables: list[Any] = [data.get(name, {}) for name in ("conduct", "failures", "facts")]
    if not data.keys() <= set(Outcome.__slots__) or any(type(table) is not dict for table in tables):
        return False
    conduct, failures, facts = tables
    scores = data.get("scores")
    rows: list[Any] = [scores, data.get("decisions"), data.get("defaults", scores)]
    rows += [*conduct.values(), *failures.values()]
    by_seat = [int] * seats
    return (
        {type(row) for row in rows} == {list}
        and all([type(value) for value in row] == by_seat for row in rows)
        and all(type(value) is int for value in facts.values())
        and fits_seats(data.get("teams", ()), data.get("roles", ()), seats)
        and type(data.get("claims", 0)) is int
        and type(unit := data.get("unit", 1)) is int
        and unit > 0
    )
