"""A judge's logged replies by case. Their text goes to a private temporary file once it passes a few megabytes."""

import pickle
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from io import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import IO

from ..judges.cases import Key
from ..judges.rebuilding import LoggedReply

_IN_MEMORY_BYTES = 4 * 2**20


class Replies(Mapping[Key, LoggedReply]):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file  # only `add` writes to it, so no pickle of a stranger's is loaded
        self._offsets: dict[Key, int] = {}

    def add(self, key: Key, reply: LoggedReply) -> None:
        self._offsets[key] = self._file.seek(0, SEEK_END)
        pickle.dump(reply, self._file)

    def __getitem__(self, key: Key) -> LoggedReply:
        self._file.seek(self._offsets[key])
        return pickle.load(self._file)

    def __contains__(self, key: object) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[Key]:
        return iter(self._offsets)

    def __len__(self) -> int:
        return len(self._offsets)


@contextmanager
def kept_replies() -> Generator[Replies]:
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        yield Replies(file)
