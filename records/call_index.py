"""Where each match's calls stand in a run's logs, at eight bytes a record. No reply is kept in memory."""

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TypeGuard

from ..engine.activity import counted
from ..replays import Damage, commitments, disk
from ..replays.calllog import MAX_LINE_BYTES, log_files, placed_records
from .logs import ImportedLine, LogLine, SeatLine, UnfinishedLine, checked_line, is_seat_line

_PAGE = 16  # matches that share an array, since an array of its own would cost a match more than its records

MatchLine = SeatLine | ImportedLine | UnfinishedLine


class CallIndex:
    def __init__(self, folder: Path, check: Callable[[Iterator[LogLine]], None] | None = None) -> None:
        """Reads every log once, and gives its records to `check` on the way. Raises Damage if one is not sound."""
        self._files = log_files(folder)
        self._starts: list[int] = []  # of each file, as if they stood end to end
        self._pages: dict[int, array[int]] = {}
        records = counted(self._indexing(), "Verifying" if check else "Indexing", "records of calls")
        if check:
            check(records)
        deque(records, maxlen=0)

    def _indexing(self) -> Iterator[LogLine]:
        position = 0
        for path in self._files:
            self._starts.append(start := position)
            for offset, stored in placed_records(path):
                record = checked_line(stored)
                position = start + offset + 1
                if _is_match_line(record):
                    page, place = divmod(_match_of(record), _PAGE)
                    self._pages.setdefault(page, array("Q")).append((start + offset) * _PAGE + place)
                yield record

    def records(self, match: int) -> Iterator[SeatLine]:
        """Its intents, replies and turns, oldest first, with their sealed values opened."""
        return filter(is_seat_line, self.lines(match))

    def matches(self) -> Iterator[int]:
        """Those that have any line, in order."""
        for page in sorted(self._pages):
            yield from sorted({page * _PAGE + entry % _PAGE for entry in self._pages[page]})

    def lines(self, match: int) -> Iterator[MatchLine]:
        """Its `records`, and among them its imported answers and the ends of its unfinished attempts."""
        page, place = divmod(match, _PAGE)
        positions = [entry // _PAGE for entry in self._pages.get(page, ()) if entry % _PAGE == place]
        for index, group in groupby(positions, lambda position: bisect_right(self._starts, position) - 1):
            path = self._files[index]
            with path.open("rb") as stream:
                for position in group:
                    stream.seek(position - self._starts[index])
                    yield _read_again(stream.readline(MAX_LINE_BYTES), path, match)


def _is_match_line(record: LogLine) -> TypeGuard[MatchLine]:
    return is_seat_line(record) or record["type"] in ("imported", "unfinished")


def _match_of(record: MatchLine) -> int:
    if record["type"] == "imported" or record["type"] == "unfinished":
        return record["match"]
    return record["key"]["match"]


def _read_again(line: bytes, path: Path, match: int) -> MatchLine:
    """Only its shape is checked here. The manifest is computed afterwards, from the whole log."""
    name = f"{path.parent.name}/{path.name}"
    try:
        record = checked_line(commitments.opened(disk.parse_record(line)) | {"file": name, "line": 0})
        if _is_match_line(record) and _match_of(record) == match:
            return record
    except (ValueError, TypeError, Damage):
        pass
    raise Damage("corrupt", f"{name} was changed while it was being read")
