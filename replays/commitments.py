"""Digests of JSON records in which any free text can later be withheld without changing the digest.

Such a value is stored *sealed*, as `{"$salt": ..., "$value": ...}`. It enters a digest only through its
salted commitment, `{"$withheld": ...}`, which is also what stands in its place once it is withheld.
"""

import json
import secrets
from collections.abc import Callable
from typing import Any, TypedDict, cast

from blake3 import blake3

WITHHELD = "WITHHELD"  # what is shown in the place of a withheld value

Sealed = TypedDict("Sealed", {"$salt": str, "$value": Any})
Withheld = TypedDict("Withheld", {"$withheld": str})

_NESTED = (dict, list)
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), allow_nan=False, check_circular=False
).encode


def new_salt() -> str:
    """Fresh randomness. Never derived from a seed, which may be guessable or published."""
    return secrets.token_hex(16)


def commitment(value: Any, salt: str) -> str:
    return blake3(_canonical([salt, value]).encode()).hexdigest()


def seal(value: Any) -> Sealed:
    return {"$salt": new_salt(), "$value": value}


def opened(record: Any) -> Any:
    """`record` with plain values in the place of sealed ones."""
    return _replace(record, lambda sealed: sealed["$value"])


def withhold(record: Any) -> Any:
    """`record` with commitments in the place of sealed values. Its digest is the same."""
    return _replace(record, lambda sealed: {"$withheld": commitment(sealed["$value"], sealed["$salt"])})


def is_withheld(value: Any) -> bool:
    return isinstance(value, dict) and cast("dict[str, Any]", value).keys() == {"$withheld"}


def withheld_in(record: Any) -> list[str]:
    """The keys of a table whose values are withheld."""
    table = cast(dict[str, Any], record) if isinstance(record, dict) else {}
    return [key for key, value in table.items() if is_withheld(value)]


def digest(record: Any) -> str:
    """BLAKE3 of `record` as canonical JSON, with commitments in the place of sealed values."""
    return blake3(_canonical(withhold(record)).encode()).hexdigest()


def _replace(value: Any, change: Callable[[dict[str, Any]], Any]) -> Any:
    # Most values are plain, and a call for each of them shows in the time to read a log.
    if isinstance(value, list):
        return [_replace(v, change) if isinstance(v, _NESTED) else v for v in cast("list[Any]", value)]
    if not isinstance(value, dict):
        return value
    table = cast("dict[str, Any]", value)
    if "$salt" in table and "$value" in table and len(table) == 2:
        return change(table)
    copy = dict(table)
    for key, item in table.items():
        if isinstance(item, _NESTED):
            copy[key] = _replace(item, change)
    return copy
