"""Read the body of one response, whole or streamed, within the limit on its size."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from pydantic_core import from_json

from ..bodies import Json, at, parse
from .base import Assembler, UnreadableEvent, encoded
from .framing import JsonLines, ServerSentEvents

_STREAM_TYPES = ("text/event-stream", "application/x-ndjson")
_MAX_DEPTH = 100
_WAY_OUT = "if this server cannot stream, set stream = false (--no-stream)"


class Fault(NamedTuple):
    cause: str
    detail: str = ""


def framing_limit(max_bytes: int) -> int:
    """The most bytes that a stream may send from one piece of progress to the next.

    The Responses API repeats the whole reply four times at its end, and may escape characters in doing so.
    """
    return 8 * max_bytes + 2**20


class WholeReader:
    """A body that is one document. Nothing counts as progress until all of it has come."""

    pieces = 0
    ended = False

    def __init__(self, max_bytes: int) -> None:
        self.fault: Fault | None = None
        self._max_bytes = max_bytes
        self._received = bytearray()
        self._downloaded = 0

    def count_download(self, size: int) -> None:
        """Bytes before decompression. Some inflate to nothing, and so would never reach `feed`."""
        self._downloaded += size

    def feed(self, data: bytes) -> None:
        self._received += data
        if max(len(self._received), self._downloaded) > self._max_bytes:
            self.fault = Fault("too_large")

    def close(self) -> None:
        """The response has ended in order."""

    def text(self) -> str:
        return self._received[: self._max_bytes].decode("utf-8-sig", errors="replace")


class StreamReader:
    """A body of events. `text` holds the reply only if the stream was complete and `close` was reached."""

    def __init__(self, assembler: Assembler, max_bytes: int) -> None:
        self.fault: Fault | None = None
        self._assembler, self._max_bytes = assembler, max_bytes
        self._framing = JsonLines() if assembler.json_lines else ServerSentEvents()
        self._downloaded = self._inflated = 0  # since the last progress
        self._body: bytes | None = None

    @property
    def pieces(self) -> int:
        return self._assembler.pieces

    @property
    def ended(self) -> bool:
        """Whether the stream has said its last word, so that no more of it is needed."""
        return self._assembler.ended or bool(self._assembler.error)

    def count_download(self, size: int) -> None:
        self._downloaded += size

    def feed(self, data: bytes) -> None:
        before = self.pieces
        self._inflated += len(data)
        self._add(self._framing.feed(data))
        if self.pieces > before:
            self._downloaded = self._inflated = 0
        elif max(self._downloaded, self._inflated) > (limit := framing_limit(self._max_bytes)):
            self.fault = Fault("too_large", f"the stream sent over {limit:,} bytes that added nothing")

    def close(self) -> None:
        if not self.ended:
            self._add(self._framing.close())
        assembler = self._assembler
        unframed = bytes(self._framing.unframed)
        document = parse(unframed.decode(errors="replace")) if unframed else None
        assembler.error = assembler.error or at(document, "error")
        if self.fault or assembler.error:
            return
        if assembler.complete:
            self._keep(encoded(assembler.body()))
        elif document and not assembler.head:
            self._keep(unframed)  # one plain body, under the content type of a stream
        else:
            self.fault = Fault("connection_cut", f"the stream ended before the reply did; {_WAY_OUT}")

    def text(self) -> str:
        return (self._body or encoded(self._assembler.remains())).decode(errors="replace")

    def _keep(self, body: bytes) -> None:
        if len(body) > self._max_bytes:
            self.fault = Fault("too_large")
        else:
            self._body = body

    def _add(self, events: Iterable[bytes]) -> None:
        for data in events:
            try:
                self._add_event(data)
            except UnreadableEvent:
                # The event is not quoted, since it may hold a part of the key too short to be recognised.
                self.fault = Fault("no_completion", f"an event of the stream cannot be read; {_WAY_OUT}")
            if self._assembler.size > self._max_bytes:
                self.fault = Fault("too_large")
            if self.fault or self.ended:
                return

    def _add_event(self, data: bytes) -> None:
        if data == b"[DONE]":
            self._assembler.add_done()
            return
        self._assembler.add(_event_in(data))


def _event_in(data: bytes) -> Json:
    event: Any
    try:
        event = from_json(data)  # a third of the time of `json`, and there is an event for each token
    except ValueError:
        # It also refuses half of a character, whether in UTF-8 or escaped, which a token may end in.
        event = parse(data.decode(errors="replace"))
    if not isinstance(event, dict) or _is_too_deep(data, cast(Json, event)):
        raise UnreadableEvent
    return cast(Json, event)


def _is_too_deep(data: bytes, event: object) -> bool:
    """JSON that is nested almost too deeply to parse might be too deep to write again, inside the body."""
    if data.count(b"{") + data.count(b"[") <= _MAX_DEPTH:
        return False
    level = [event]
    for _ in range(_MAX_DEPTH):
        level = [child for value in level for child in _children(value)]
    return bool(level)


def _children(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return cast(Json, value).values()
    return cast(list[object], value) if isinstance(value, list) else ()


Reader = WholeReader | StreamReader


def reader_for(assembler: type[Assembler] | None, content_type: str, start: bytes, max_bytes: int) -> Reader:
    """A server may ignore the wish for a stream, and one that streams may give the wrong content type."""
    streams = content_type.lower().startswith(_STREAM_TYPES) or start.startswith((b"data:", b"event:"))
    return StreamReader(assembler(), max_bytes) if assembler and streams else WholeReader(max_bytes)
