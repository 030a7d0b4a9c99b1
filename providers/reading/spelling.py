"""Which ways of writing a key, a word or a number mean the same. Free text never passes through here."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

# Both are listed, because Python's own idea of white space follows its Unicode version.
SPACES = " \t\r\n\f\v\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"
INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_VISIBLE = dict.fromkeys(map(ord, INVISIBLE))
_LOWER = {capital: capital + 32 for capital in range(ord("A"), ord("Z") + 1)}
_WRAPPERS = ("**", "__", "``", '""', "''", "\u201c\u201d", "\u2018\u2019")  # each an opener and its closer
_MOST_WRAPPERS = 6
_PHRASE = re.compile(r"([a-z]++(?:(?:[ _-]|\\_)[a-z]++)*+)[.!]?")
_JOINT = re.compile(r"[_-]|\\_")
# Three digits after a point may be thousands, as in 1.000.
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?P<fraction>\.(?![0-9]{3}\Z)[0-9]{1,15})?")


class Ambiguous(Exception):
    """The reply has two readings, and the reader never chooses between them."""


def trimmed(text: str) -> str:
    """Without padding, invisible characters, or the emphasis and quotation marks that enclose it."""
    text = text.translate(_VISIBLE).strip(SPACES)
    for _ in range(_MOST_WRAPPERS):
        if len(text) <= 2 or text[0] + text[-1] not in _WRAPPERS:
            break
        text = text[1:-1].strip(SPACES)
    return text


def folded(text: str) -> str:
    """Also in lower case, and with the words of `All-in` or `all_in` joined by a space."""
    if text.isascii() and text.isalpha():
        return text.lower()
    text = trimmed(text).translate(_LOWER)
    return _JOINT.sub(" ", phrase[1]) if (phrase := _PHRASE.fullmatch(text)) else text


def number_in(value: Any) -> int | float | None:
    """The number that a value is or spells, as an integer if it is whole. True and false are no numbers."""
    if isinstance(value, str) and (found := _NUMBER.fullmatch(trimmed(value))):
        value = float(found[0]) if found["fraction"] else int(found[0])
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    return value if type(value) is int else None


def with_keys(
    said: Mapping[str, Any], keys: Iterable[str], fold: Callable[[str], str] = folded
) -> dict[str, Any]:
    """`said`, with each of `keys` spelt as it is there. Raises Ambiguous if two spellings differ in value."""
    wanted = set(keys)
    if wanted.issuperset(said):
        return dict(said)
    meanings: dict[str, set[str]] = {}
    for key in wanted:
        meanings.setdefault(fold(key), set()).add(key)
    found: dict[str, Any] = {}
    for key, value in said.items():
        meant = {key} if key in wanted else meanings.get(fold(key), {key})
        name = min(meant)
        if len(meant) > 1 or (name in found and not is_same(found[name], value)):
            raise Ambiguous
        found[name] = value
    return found


def is_same(one: Any, other: Any) -> bool:
    """Python holds True equal to 1, and the rules do not."""
    return type(one) is type(other) and one == other
