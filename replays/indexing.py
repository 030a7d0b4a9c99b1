"""Write a replay file together with an index, by which its writer can read how each match ended without parsing it.

An index takes 12 bytes a match. It is never stored.
"""

from array import array
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from blake3 import blake3

from ..engine import Header
from ..engine.events import start_of
from ..engine.packing import unpack_each
from .dfr import Events, Replay, encode_events, header_of, seal_match

_PREFIX = 4  # bytes that give a frame's length
_DIGEST = 32
_SHORT = 256  # bytes
_STATE_MARK = start_of("state")
_read_length = int.from_bytes


class Playthrough(NamedTuple):
    """What happened in a match, ready to be stored under any header."""

    events: Events
    decisions: int
    ending: int  # bytes from the final state on, or those of the outcome if there is no state


def playthrough(frames: Sequence[bytes], decisions: int) -> Playthrough:
    states = (place for place in reversed(range(len(frames))) if frames[place].startswith(_STATE_MARK))
    ending = frames[next(states, -1) :]
    return Playthrough(encode_events(frames), decisions, sum(map(len, ending)) + _PREFIX * len(ending))


class Index(NamedTuple):
    checksum: bytes  # of the whole file
    decisions: int
    sizes: Sequence[int]  # three for each match: up to its ending, its ending, and its seal

    def over(self, data: bytes) -> "Indexed | None":
        """None unless `data` is the file that this index was made with."""
        return Indexed(data, self) if blake3(data).digest() == self.checksum else None


class IndexedWriter:
    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._sizes = array("I")
        self._decisions = 0

    def add(self, header: Header, played: Playthrough) -> None:
        body, seal = parts = seal_match(header, played.events)
        self._parts += parts
        self._sizes.extend((len(body) - played.ending, played.ending, len(seal)))
        self._decisions += played.decisions

    def finish(self) -> tuple[bytes, Index]:
        data = b"".join(self._parts)
        return data, Index(blake3(data).digest(), self._decisions, self._sizes)


class Indexed:
    """A file that is known to be as it was written."""

    def __init__(self, data: bytes, index: Index) -> None:
        self.decisions = index.decisions
        self._data = data
        self._cuts = [0, *accumulate(index.sizes)]

    def digests(self) -> list[bytes]:
        return [self._data[end - _DIGEST : end] for end in self._cuts[3::3]]

    def endings(self) -> Iterator[Replay]:
        """Each match, with only its events from the final state on."""
        data, cuts = self._data, self._cuts
        headers = [
            data[at + _PREFIX : at + _PREFIX + _read_length(data[at : at + _PREFIX])] for at in cuts[:-1:3]
        ]
        endings = [data[start:end] for start, end in zip(cuts[1::3], cuts[2::3], strict=True)]
        frames = [_shared_frames(ending) if len(ending) <= _SHORT else _frames(ending) for ending in endings]
        return map(Replay, map(header_of, unpack_each(headers)), frames, self.digests())


def _frames(data: bytes) -> Sequence[bytes]:
    frames: list[bytes] = []
    end = 0
    while end < len(data):
        start = end + _PREFIX
        end = start + _read_length(data[end:start])
        frames.append(data[start:end])
    return tuple(frames)


# A small game's endings recur, and equal frames are counted faster if they are the same object.
_shared_frames = lru_cache(maxsize=8192)(_frames)
