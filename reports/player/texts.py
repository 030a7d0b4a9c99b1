"""Every long or repeated text of a match, stored once, and where it can be as what differs from an earlier one.

A prompt repeats the whole history, and a board nearly repeats the one before. Stored whole, they would grow
with the square of a match's length. They are not compressed, so that a page can be searched before it is sent.
"""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate
from typing import NamedTuple, cast

Piece = str | tuple[int, int]  # new text, or a slice of the earlier text
Entry = str | list[int | Piece]  # a text, or the number of an earlier one followed by pieces

_TOKEN = re.compile(r"[^\n>]*[\n>]|[^\n>]+")  # up to the end of a line or of a tag
_WORTH_A_SLICE = 24  # characters


class TooLargeError(Exception):
    pass


class _Latest(NamedTuple):
    number: int
    tokens: list[str]


def as_json(value: object) -> str:
    """It may stand inside a script element: only `</` could end that, and only `<!` could keep it open."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return re.sub("<(?=!|/?script)", r"\\u003c", text, flags=re.IGNORECASE).replace("</", "<\\/")


class Texts:
    """It counts all of a match's bytes, so that work on a part stops as soon as that cannot fit."""

    def __init__(self, limit: int) -> None:
        self.entries: list[Entry] = []
        self.size, self._limit = 0, limit
        self._numbers: dict[bytes, int] = {}
        self._latest: dict[object, _Latest] = {}

    def charge(self, value: object) -> None:
        """Count a value that the page will hold. Raises TooLargeError past the limit."""
        self.size += len(as_json(value).encode()) + 1
        if self.size > self._limit:
            raise TooLargeError

    def add(self, text: str, series: object = None) -> int:
        """The text's number. It is stored as what differs from the latest of its `series`, if it has one."""
        key = sha256(text.encode()).digest()
        known = key in self._numbers
        number = self._numbers.setdefault(key, len(self.entries))
        before = self._latest.get(series)
        if known and (series is None or (before and before.number == number)):
            return number
        tokens = [] if series is None else _TOKEN.findall(text)
        if series is not None:
            self._latest[series] = _Latest(number, tokens)
        if not known:
            pieces = _pieces(before.tokens, tokens) if before else []
            sliced = before and any(isinstance(piece, tuple) for piece in pieces)
            self.entries.append([before.number, *pieces] if before and sliced else text)
            self.charge(self.entries[-1])
        return number

    def mark(self) -> tuple[int, int]:
        return len(self.entries), self.size

    def return_to(self, mark: tuple[int, int]) -> None:
        count, self.size = mark
        del self.entries[count:]
        self._numbers = {key: number for key, number in self._numbers.items() if number < count}
        self._latest.clear()


def _pieces(old: list[str], new: list[str]) -> list[Piece]:
    """One greedy pass. difflib finds smaller differences, but takes quadratic time on a repetitive history."""
    starts = list(accumulate(map(_units, old), initial=0))
    first = {token: place for place, token in reversed(list(enumerate(old)))}
    pieces: list[Piece] = []
    at = expected = 0
    while at < len(new):
        places = (expected, expected + 1, first.get(new[at], len(old)))
        run, start = max((_common(old, place, new, at), place) for place in places)
        if run and starts[start + run] - starts[start] >= _WORTH_A_SLICE:
            found: list[Piece] = [(starts[start], starts[start + run])]
            at, expected = at + run, start + run
        else:
            found = _edited(old[expected], starts[expected], new[at]) if expected < len(old) else [new[at]]
            at, expected = at + 1, expected + 1
        for piece in found:
            _append(pieces, piece)
    return pieces


def _edited(old: str, start: int, new: str) -> list[Piece]:
    """A long line, such as a list of stones, often changes only in one place."""
    head = _common(old, 0, new, 0)
    head *= head >= _WORTH_A_SLICE
    tail = _common(old[head:][::-1], 0, new[head:][::-1], 0)
    tail *= tail >= _WORTH_A_SLICE
    end, rest = start + _units(old), len(new) - tail
    pieces: list[Piece] = [(start, start + _units(new[:head]))] * bool(head)
    return [*pieces, new[head:rest], *[(end - _units(new[rest:]), end)] * bool(tail)]


def _append(pieces: list[Piece], piece: Piece) -> None:
    last = pieces[-1] if pieces else None
    if isinstance(last, str) and isinstance(piece, str):
        pieces[-1] = last + piece
    elif isinstance(last, tuple) and isinstance(piece, tuple) and last[1] == piece[0]:
        pieces[-1] = last[0], piece[1]
    elif piece:
        pieces.append(piece)


def _units(text: str) -> int:
    """A browser counts a text's places in UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _common(old: Sequence[str], place: int, new: Sequence[str], at: int) -> int:
    most, run = min(len(old) - place, len(new) - at), 0
    while run < most and old[place + run] == new[at + run]:
        run += 1
    return run


def text_of(entries: list[Entry], number: int) -> str:
    """A stored text, whole again. The script has a function that does the same."""
    chain: list[list[int | Piece]] = []
    while not isinstance(entry := entries[number], str):
        chain.append(entry)
        number = cast(int, entry[0])
    units = entry.encode("utf-16-le")
    for _, *pieces in reversed(chain):
        units = b"".join(
            units[2 * piece[0] : 2 * piece[1]] if isinstance(piece, tuple) else str(piece).encode("utf-16-le")
            for piece in pieces
        )
    return units.decode("utf-16-le")
