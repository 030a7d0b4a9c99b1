# pyright: reportMissingTypeStubs=false, reportUnknownMemberType=false, reportUnknownVariableType=false
"""Values to bytes and back. Matches are compared and hashed as bytes, so this mapping is frozen."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import msgpack

# One reused packer: building one costs more than packing an event.
pack: Callable[[Any], bytes] = msgpack.Packer().pack

# Makes a named tuple from all of its fields, in half the time of its own constructor.
new_tuple: Callable[..., Any] = tuple[Any, ...].__new__

MAX_DEPTH = 32

_ARRAY = b"\xdd"  # a 32-bit count follows
_TEXT = frozenset[Any]({str})
_SCALARS = frozenset[Any]({type(None), bool, int, str})


def _refuse_extension(code: int, data: bytes) -> NoReturn:
    raise ValueError("extension types are not allowed")


def unpack(data: bytes) -> Any:
    """Decode exactly one value. Raises ValueError for anything else."""
    try:
        return msgpack.unpackb(data, ext_hook=_refuse_extension, max_ext_len=0)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise ValueError("not one msgpack value") from error


def unpack_each(frames: Sequence[bytes]) -> list[Any]:
    """Decode values that `pack` made, in one call: as the items of an array."""
    return unpack(_ARRAY + len(frames).to_bytes(4) + b"".join(frames))


def is_plain(value: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether a decoded value may stand in an event: no floats, no bytes, text keys, bounded depth."""
    kind = type(value)
    if kind is dict and _TEXT.issuperset(map(type, value)):
        value = value.values()
    elif kind is not list:
        return kind in _SCALARS
    # Most lists and tables hold only scalars, and this settles them without a call for each.
    return depth > 0 and (
        _SCALARS.issuperset(map(type, value))
        or all([is_plain(item, depth - 1) for item in value if type(item) not in _SCALARS])  # noqa: C419
    )
