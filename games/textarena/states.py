"""An environment's state as plain data that is the same in every process."""

from collections.abc import Collection, Mapping
from enum import Enum
from numbers import Integral, Real
from typing import Any

from ...engine.storable import storable

_DEPTH = 8


def plain_state(game_state: Any) -> dict[str, Any]:
    """TextArena's `game_state`. Some environments keep more, such as a solution, in attributes of their own."""
    return _plain(game_state or {}, _DEPTH)


def _plain(value: Any, depth: int) -> Any:
    item: Any = value
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, bool | str):
        return storable(value)
    if isinstance(value, Integral):
        return storable(int(value))
    if isinstance(value, Real):
        # Rounded, since `sum` gives other last digits from Python 3.12.
        return f"{float(value):.6g}"
    if depth == 0:
        return type(value).__name__
    if isinstance(value, Mapping):
        return {str(_plain(key, depth - 1)): _plain(part, depth - 1) for key, part in item.items()}
    if isinstance(value, Collection):
        parts = [_plain(part, depth - 1) for part in item]
        return sorted(parts, key=str) if isinstance(value, set | frozenset) else parts
    return _plain(vars(item), depth - 1) if hasattr(item, "__dict__") else type(item).__name__
