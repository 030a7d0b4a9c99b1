"""Cut bytes into events, wherever the network happened to divide them.

Server-sent events follow https://html.spec.whatwg.org/multipage/server-sent-events.html. Bytes are decoded
only when an event is whole, so a character that was divided is never damaged.
"""

from codecs import BOM_UTF8
from collections.abc import Iterator


class JsonLines:
    """Each line that is not blank is an event."""

    def __init__(self) -> None:
        # What a server wrote outside any event. Gemini reports an error in this way once a stream has begun.
        self.unframed = bytearray()
        self._line = bytearray()
        self._after_return = False
        self._first = True

    def feed(self, data: bytes) -> Iterator[bytes]:
        return filter(None, self._events_in(self._lines_ended_by(data)))

    def close(self) -> Iterator[bytes]:
        """The last event, if the response ended in order but without the final line breaks."""
        return self.feed(b"\r\r")

    def _lines_ended_by(self, data: bytes) -> list[bytes]:
        if not data:
            return []
        if self._after_return:
            data = data.removeprefix(b"\n")
        self._after_return = data.endswith(b"\r")
        lines = data.splitlines()
        unfinished = lines.pop() if data and data[-1] not in b"\r\n" else b""
        if lines and self._line:
            lines[0] = bytes(self._line + lines[0])
            self._line.clear()
        if lines and self._first:
            lines[0], self._first = lines[0].removeprefix(BOM_UTF8), False
        self._line += unfinished
        return lines

    def _events_in(self, lines: list[bytes]) -> Iterator[bytes]:
        return map(bytes.strip, lines)


class ServerSentEvents(JsonLines):
    """An event is the `data` of the lines up to a blank one."""

    def __init__(self) -> None:
        super().__init__()
        self._data: list[bytes] = []
        self._name = b""

    def _events_in(self, lines: list[bytes]) -> Iterator[bytes]:
        for line in lines:
            if not line:
                data, name = b"\n".join(self._data).strip(), self._name
                self._data, self._name = [], b""
                if name != b"ping":
                    yield data
                continue
            field, _, value = line.partition(b":")
            if field == b"data":
                self._data.append(value.removeprefix(b" "))
            elif field == b"event":
                self._name = value.strip()
            elif field == b"error":  # older versions of llama.cpp
                self._data.append(b'{"error":%b}' % value)
            elif field not in (b"", b"id", b"retry"):
                self.unframed += line + b"\n"
