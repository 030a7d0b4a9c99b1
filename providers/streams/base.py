"""What the assemblers share: adding fragments to a growing body, in linear time, and counting its size."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar, cast

from ..bodies import Json, at

# Fields that servers repeat whole in every fragment. Any other string is a part of a longer one.
_LABELS = frozenset({"role", "type", "id", "name", "format", "channel", "signature", "thoughtSignature"})


class UnreadableEvent(Exception):
    """An event that does not fit the format. To skip it might lose part of the reply."""


class _Text:
    """A string that is joined once, at the end. Joining at every fragment would take quadratic time."""

    __slots__ = ("parts",)

    def __init__(self) -> None:
        self.parts: list[str] = []


def _joined(text: _Text) -> str:
    return "".join(text.parts)


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_joined).encode


def encoded(value: Any) -> bytes:
    """As JSON. The halves of a surrogate pair that came apart are escaped, and so are read as one again."""
    return _encode(value).encode(errors="backslashreplace")


def fields_of(value: Any) -> Json:
    """A part of an event that must be an object, if it is there at all."""
    if value is not None and not isinstance(value, dict):
        raise UnreadableEvent
    return cast(Json, value or {})


def entries_of(value: Any) -> list[Any]:
    """A part of an event that must be a list, if it is there at all."""
    if value is not None and not isinstance(value, list):
        raise UnreadableEvent
    return cast("list[Any]", value or [])


def only_entry(value: Any) -> Json:
    """The one choice or candidate of an event. Several are never asked for, and must not be mixed."""
    entries = entries_of(value)
    entry = fields_of(entries[0]) if entries else {}
    if len(entries) > 1 or entry.get("index"):
        raise UnreadableEvent
    return entry


class Assembler(ABC):
    """One reply in one wire format. `add` takes its events in order, and raises UnreadableEvent."""

    # What a request must add to its body to be answered with a stream.
    request_fields: ClassVar[Mapping[str, Any]] = MappingProxyType({"stream": True})
    # Whether events are lines of JSON. Otherwise they are server-sent events.
    json_lines: ClassVar[bool] = False

    def __init__(self) -> None:
        self.head: Json = {}  # the top level of the body
        self.size = 0  # the bytes held so far, which the finished body has at least
        self.pieces = 0  # goes up with real progress, and never with a ping or an empty fragment
        self.finished = False  # the model has said why it stopped
        self.ended = False  # the terminal event has come, and nothing after it matters
        self.error: Any = None  # what an error event said

    @staticmethod
    def route(whole: str) -> str:
        """The route that streams, given the one that does not."""
        return whole

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @abstractmethod
    def body(self) -> Json:
        """The reply, once it is complete."""

    def add_done(self) -> None:
        """Take the line "[DONE]", which ends a stream even where the format has no use for it."""
        self.ended = True

    @property
    def complete(self) -> bool:
        return self.finished and self.ended

    def final_usage(self) -> Json:
        """The fields that give the usage, if it can no longer grow. A running count would understate a cost."""
        return {}

    def remains(self) -> Json:
        """The body of a stream that failed. It holds none of the text, so nothing can take it for an answer."""
        names = {name: self.head[name] for name in ("id", "model", "modelVersion") if name in self.head}
        return ({"error": self.error} if self.error else {}) | names | self.final_usage()

    def finish(self) -> None:
        if not self.finished:
            self.finished = True
            self.pieces += 1

    def update(self, held: Json, fields: Json, *skipped: str) -> None:
        """Take fields that each event gives whole. A blank value does not replace an earlier one."""
        for name, value in fields.items():
            if name in skipped:
                continue
            if name not in held:
                self.size += len(name) + len(encoded(value))
            elif value == held[name] or value is None or value == "":
                continue
            else:
                self.size += len(encoded(value)) - len(encoded(held[name]))
            held[name] = value

    def extend(self, held: Json, fragment: Json) -> None:
        """Add a fragment to the object that it continues: strings and lists grow, and objects are merged."""
        for name, value in fragment.items():
            if isinstance(value, str) and name not in _LABELS:
                text: _Text = self._slot(held, name, _Text)
                if value:
                    text.parts.append(value)
                    self.count_piece(value)
            elif isinstance(value, dict):
                self.extend(self._slot(held, name, dict), cast(Json, value))
            elif isinstance(value, list):
                self._extend_list(self._slot(held, name, list), cast(list[Any], value))
            elif value is not None and isinstance(held.get(name), _Text | dict | list):
                raise UnreadableEvent
            elif name not in held or held[name] != value:
                self.update(held, {name: value})

    def count_piece(self, text: str) -> None:
        self.size += len(text.encode(errors="replace"))
        self.pieces += 1

    def _slot(self, held: Json, name: str, kind: type[Any]) -> Any:
        if held.get(name) is None:
            self.size += 0 if name in held else len(name)
            held[name] = kind()
        if not isinstance(held[name], kind):
            raise UnreadableEvent
        return held[name]

    def _extend_list(self, held: list[Any], entries: list[Any]) -> None:
        for entry in entries:
            if at(entry, "index") is None:
                held.append(entry)
                self.size += len(encoded(entry))
                self.pieces += 1
                continue
            # An entry with an index, such as one of OpenRouter's reasoning_details, comes in fragments too.
            same_type = at(entry, "type") in (None, at(held, -1, "type"))
            if at(held, -1, "index") != entry["index"] or not same_type:
                held.append({})
            self.extend(held[-1], entry)
