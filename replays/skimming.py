"""Cut a replay file into its matches without framing their events, which is most of the cost of reading one.

A cut counts only if the seal there holds for the bytes before it. Anything else is left to the real reader.
"""

from collections import deque
from collections.abc import Iterator
from io import BytesIO
from typing import IO, NamedTuple

from blake3 import blake3

from ..engine.packing import pack
from .dfr import MAX_MATCH_BYTES, Damage, Replay, read_matches

_BLOCK = 2**17
_PREFIX = 4  # bytes that give a frame's length
_DIGEST = 32
_SEAL_MARK = pack({"events": 0, "digest": b""}).partition(b"events")[0] + b"events"
_LONGEST_SEAL = len(pack({"events": 2**32 - 1, "digest": bytes(_DIGEST)}))


class Sealed(NamedTuple):
    """One match as it is stored."""

    offset: int
    data: bytes

    def undecoded_events(self) -> bytes:
        """All that lies between the header and the seal's digest."""
        return self.data[_PREFIX + int.from_bytes(self.data[:_PREFIX]) : -_DIGEST]

    def replay(self) -> Replay:
        return next(read_matches(BytesIO(self.data)))


def skim(stream: IO[bytes]) -> Iterator[Sealed]:
    """Each match of a file, from its start. Raises Damage where `read_matches` finds its bytes unsound."""
    offset = start = 0
    buffer = b""
    while True:
        seal = buffer.find(_SEAL_MARK, start + _PREFIX)
        is_short = (seal < 0 or len(buffer) < seal + _LONGEST_SEAL) and len(buffer) - start < MAX_MATCH_BYTES
        if is_short and (block := stream.read(max(_BLOCK, len(buffer) - start))):
            buffer, start = buffer[start:] + block, 0
            continue
        if offset and start == len(buffer):
            return
        end = seal + int.from_bytes(buffer[seal - _PREFIX : seal])
        if seal >= 0 and blake3(buffer[start : seal - _PREFIX]).digest() == buffer[end - _DIGEST : end]:
            data, start = buffer[start:end], end
        else:
            data, buffer, start = _framed(stream, offset), b"", 0
        yield Sealed(offset, data)
        offset += len(data)


def _framed(stream: IO[bytes], offset: int) -> bytes:
    """The match at `offset`, in which something else may look like a seal."""
    stream.seek(offset)
    try:
        next(read_matches(stream))
    except Damage:
        stream.seek(0)  # the reader counts bytes from where it began, and the message must name the file's
        deque(read_matches(stream), maxlen=0)
        raise
    size = stream.tell() - offset
    stream.seek(offset)
    return stream.read(size)
