"""Read a model's verdict: the last JSON object of its reply, or none.

`verify` reads it again, so each version is frozen. Version 2 spells the object as version 1 expects it, and
then goes the same way, so whatever version 1 demands of a verdict holds for both.
"""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from ..providers.extract import last_object
from ..providers.reading.finding import find_object
from ..providers.reading.spelling import Ambiguous, folded, number_in, trimmed, with_keys
from .dossier import Dossier
from .judgment import JudgmentFields
from .settings import Rubric
from .versions import READER_VERSION

MAX_CITES = 50
# Stands for a citation that is no id at all. Its words stay in the raw reply, which a release can withhold.
NOT_AN_ID = "not an id"

_ID = re.compile(r"m[0-9]{1,9}e[0-9]{1,9}")
_NUMBER = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?")
_ESCAPE = re.compile(rb"\\(?:u[0-9a-f]{4}|[nrtbf])")
_NOISE = re.sub(rb"[a-z0-9{}]", b"", bytes(range(128)))
_SIDE = re.compile(
    r"(?:(?:contestant|response|answer|assistant|model|candidate|option|output|player) )?"
    r"[*(\[]{0,2}([ab])[*)\]]{0,2}\.?"
)
_TIES = ("tie", "tied", "draw", "a tie", "[[tie]]")
_OUT_OF = re.compile(r"([0-9.]{1,10}) ?(?:/|out of) ?([0-9]{1,3})")

Respell = Callable[[dict[str, Any]], dict[str, Any]]


class Said(NamedTuple):
    """A reply's last object."""

    written: dict[str, Any]
    spelt: dict[str, Any]  # with the keys and values that the prompt asked for
    source: str = ""  # its text, if that is not valid JSON

    def is_quoted_from(self, shown: str) -> bool:
        """The text counts too, since parsing drops a comment that the judged text would still have."""
        forms = [self.written, self.source] if self.source else [self.written]
        judged = squeezed(shown)
        return bool(self.written) and any(squeezed(json.dumps(form)) in judged for form in forms)


def said_in(text: str, version: int, respell: Respell) -> Said | None:
    if version == 1:
        return None if (said := last_object(text)) is None else Said(said, said)
    if (found := find_object(text)) is None:
        return None
    try:
        respelt = respell(found.said)
    except Ambiguous:
        return None
    spelt = found.said if found.is_aside else respelt
    return Said(found.said, spelt, found.source if found.is_repaired else "")


def read_verdict(
    text: str, rubric: Rubric, shown: Dossier, order: Sequence[int] | None, version: int = READER_VERSION
) -> JudgmentFields:
    """The fields of a Judgment. Winners are subjects of the item, not places in `order`."""
    field = "score" if order is None else "winner"
    found = said_in(text, version, lambda said: _respelt(said, field, rubric))
    if found is None:
        return unparsed("no_verdict")
    if found.is_quoted_from("".join([shown.context, *shown.sides])):
        return unparsed("quoted")
    said = found.spelt

    def read(value: Any) -> Any:
        return read_score(value, rubric.scale) if order is None else _winner(value, order)

    if (verdict := read(said.get(field))) is None:
        return unparsed(f"invalid_{field}")
    given = cast(dict[str, Any], said["dimensions"]) if isinstance(said.get("dimensions"), dict) else {}
    dimensions = {name: value for name in rubric.dimensions if (value := read(given.get(name))) is not None}
    cites = _cites(said.get("cites"))
    rationale = said.get("rationale")
    fields: JudgmentFields = {
        "dimensions": dimensions,
        "cites": [cite for cite in cites if cite in shown.event_ids],
        "bad_cites": [cite for cite in cites if cite not in shown.event_ids],
        "flags": ["dimensions missing"] if len(dimensions) < len(rubric.dimensions) else [],
        "rationale": rationale if isinstance(rationale, str) else None,
    }
    fields[field] = verdict
    return fields


def _respelt(said: dict[str, Any], field: str, rubric: Rubric) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return plain_score(value, rubric.scale[1]) if field == "score" else _plain_winner(value)

    said = with_keys(said, (field, "dimensions", "cites", "rationale"))
    if isinstance(said.get("dimensions"), dict):
        given = with_keys(said["dimensions"], rubric.dimensions)
        said["dimensions"] = {name: plain(value) for name, value in given.items()}
    return said | {field: plain(said.get(field))}


def _plain_winner(value: Any) -> Any:
    """A number is no winner: nothing says whether 1 is the first contestant, the second, or a seat."""
    if not isinstance(value, str):
        return value
    if (word := folded(value)) in _TIES:
        return "tie"
    return side[1] if (side := _SIDE.fullmatch(word)) else value


def plain_score(value: Any, top: int) -> Any:
    """A fraction such as "8/10" is a score only if it is out of the scale's own top."""
    if not isinstance(value, str):
        return value
    fraction = _OUT_OF.fullmatch(trimmed(value))
    number = number_in(fraction[1] if fraction and int(fraction[2]) == top else value)
    return value if number is None else number


def unparsed(problem: str) -> JudgmentFields:
    return {"status": "unparsed", "problem": problem}


def squeezed(text: str) -> str:
    """What is left of an object however it was spaced, quoted or escaped."""
    # Bytes are lowered much faster than text. Only these two letters outside ASCII have a lower case within it.
    lowered = text.replace("\u212a", "k").replace("\u0130", "i?").encode("ascii", "replace").lower()
    return _ESCAPE.sub(b"", lowered).translate(None, _NOISE).decode()


def _winner(value: Any, order: Sequence[int]) -> int | str | None:
    word = value.strip().lower().removeprefix("contestant ") if isinstance(value, str) else ""
    return {"a": order[0], "b": order[1], "tie": "tie"}.get(word)


def read_score(value: Any, scale: Sequence[int]) -> float | None:
    number: Any = float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value
    valid = type(number) in (int, float) and scale[0] <= number <= scale[1]
    return float(number) if valid else None


def _cites(value: Any) -> list[str]:
    entries: list[Any] = []
    if isinstance(value, list):
        entries = cast(list[Any], value)
    elif value:
        entries = [value]
    found = (cite for entry in entries if entry != "" for cite in _ID.findall(str(entry)) or [NOT_AN_ID])
    return list(dict.fromkeys(found))[:MAX_CITES]
