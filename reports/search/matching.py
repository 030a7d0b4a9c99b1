"""Whether a text holds a phrase, as a reader would judge it, and whether undecoded bytes could.

The phrase is literal. Case, the form of a quotation mark or dash, Unicode's alternative spellings, invisible
characters and the kind and amount of white space make no difference. Accents do.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ...engine import InputError

_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u2033", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
)
# Soft hyphens, joiners, marks of direction and variation selectors.
_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_BLANKS = re.compile(r"\s+")

_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/nrtf]')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}

_LOWER = bytes(range(256)).lower()
# Blanks and marks can be written in too many ways to test, and these letters may be the end of an escape.
_UNTESTED = bytes(code for code in range(128) if not chr(code).isalnum()) + b"bnrtfBNRTF"
_BEYOND_ASCII = re.compile(rb"[\xc2-\xf4][\x80-\xbf][\x80-\xf4]*")
# An order's JSON lies in a response's JSON, which lies in the log's, and each doubles the backslashes.
_NESTED_ESCAPES = re.compile(rb"\\u[0-9a-fA-F]{4}(?:\\{1,16}u[0-9a-fA-F]{4})*")
_ESCAPE_DEPTH = re.compile(rb"(\\\\{0,15})u[0-9a-fA-F]{4}")


def _decomposed(text: str) -> str:
    """Unicode's compatibility caseless form (section 3.13, D146), after our own substitutions."""
    text = unicodedata.normalize("NFD", _INVISIBLE.sub("", text).translate(_LOOKALIKES)).casefold()
    return unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()).translate(
        _LOOKALIKES
    )


def fold(text: str) -> str:
    """The same for any two texts that read alike."""
    text = text.lower() if text.isascii() else unicodedata.normalize("NFC", _decomposed(text))
    return _BLANKS.sub(" ", text)


def _from_utf16(digits: str) -> str:
    return bytes.fromhex(digits).decode("utf-16-be", "replace")


def readings(raw: str) -> list[str]:
    """A text that may hold JSON: as it stands, and with its escapes resolved."""

    def character(escape: re.Match[str]) -> str:
        letter = escape[0][1]
        return _from_utf16(escape[0].replace("\\u", "")) if letter == "u" else _ESCAPED.get(letter, letter)

    return [raw, _ESCAPE.sub(character, raw)] if "\\" in raw else [raw]


@lru_cache(maxsize=4096)
def _folded_character(data: bytes) -> bytes:
    return _BLANKS.sub(" ", _decomposed(data.decode(errors="ignore"))).encode()


def _folded_bytes(found: re.Match[bytes]) -> bytes:
    data = found[0]
    if data.startswith(b"\\"):
        data = _from_utf16(data.translate(None, b"\\u").decode()).encode()
    # A run of Chinese is as long as a paragraph, and would fill the cache with what never recurs.
    return _folded_character(data) if len(data) < 8 else _folded_character.__wrapped__(data)


class Excerpt(NamedTuple):
    before: str
    found: str
    after: str

    def clipped(self, width: int) -> "Excerpt":
        """On one line of about `width` characters, or more if the phrase alone takes them."""
        before, found, after = (_BLANKS.sub(" ", part) for part in self)
        before, after, room = before.lstrip(), after.rstrip(), max(width - len(found), 20)
        if len(before) > (lead := max(room // 3, room - len(after))):
            before = "…" + before[1 - lead :]
        if len(after) > (tail := room - len(before)):
            after = after[: tail - 1] + "…"
        return Excerpt(before, found, after)


class Phrase:
    def __init__(self, text: str) -> None:
        self._folded = fold(text).strip()
        if not self._folded:
            raise InputError("there is nothing to search for. Give a word or a phrase.")
        self._letters = _decomposed(self._folded).encode(errors="ignore").translate(_LOWER, _UNTESTED)

    def may_be_in(self, data: bytes) -> bool:
        """False only if no text in this msgpack or JSON holds the phrase. It is much faster than decoding."""
        if not data.isascii():
            data = _BEYOND_ASCII.sub(_folded_bytes, data)
        if b"\\u" in data:
            if len(set(_ESCAPE_DEPTH.findall(data))) > 1:
                return True  # Some escapes may be spelt out and others not, which only decoding tells.
            # The bytes as they were are kept, for a phrase that spells out an escape.
            data += _NESTED_ESCAPES.sub(_folded_bytes, data)
        return self._letters in data.translate(_LOWER, _UNTESTED)

    def count(self, text: str, *, is_raw: bool = False) -> int:
        """How often `text` holds the phrase. A raw text may hold it in JSON."""
        return max(fold(each).count(self._folded) for each in (readings(text) if is_raw else [text]))

    def excerpt(self, text: str) -> Excerpt:
        """`text`, cut in three at the first place where it holds the phrase."""
        for reading in readings(text):
            with suppress(ValueError):
                return self._cut(reading, fold(reading).index(self._folded))
        return Excerpt("", "", text)

    def _cut(self, text: str, place: int) -> Excerpt:
        def folded_length(end: int) -> int:
            return len(fold(text[:end]))

        ends = range(len(text) + 1)
        start = bisect_right(ends, place, key=folded_length) - 1
        end = bisect_left(ends, place + len(self._folded), key=folded_length)
        while end < len(text) and unicodedata.combining(text[end]):
            end += 1
        return Excerpt(text[:start], text[start:end], text[end:])
