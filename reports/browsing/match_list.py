"""Replay files as rows of a list. A file is read only as far as its rows are asked for, and only once."""

import threading
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import IO, NamedTuple

from ...replays import Damage, Replay, read_matches


class Row(NamedTuple):
    """One match in the list. Scores, failures, violations, teams and roles are by seat."""

    path: Path
    offset: int
    match: int
    deal: int = 0
    seats: tuple[str, ...] = ()  # empty if not even its header can be read
    scores: tuple[float, ...] | None = None
    decisions: int = 0
    failed: tuple[int, ...] = ()  # tries; empty if there were none
    violations: tuple[int, ...] = ()
    kinds: tuple[str, ...] = ()  # of failure
    task: str = ""
    origin: str = ""
    damage: Damage | None = None
    teams: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def _shared(seats: tuple[str, ...]) -> tuple[str, ...]:
    """A run has few line-ups, and may have a million rows."""
    return seats


def _row(path: Path, offset: int, replay: Replay, damage: Damage | None = None) -> Row:
    header = replay.header
    row = Row(
        path,
        offset,
        header.match,
        header.deal,
        _shared(tuple(header.seats)),
        task=str(header.task.get("id", "")) if header.task else "",
        origin=str(header.origin.get("kind")).upper() if header.origin else "",
        damage=damage,
    )
    if damage:
        return row
    try:
        outcome = replay.outcome()
    except Damage as found:
        return row._replace(damage=found)
    row = row._replace(
        scores=tuple(outcome.points) if outcome.scored else None,
        decisions=sum(outcome.decisions),
        teams=_shared(tuple(outcome.teams)),
        roles=_shared(tuple(outcome.roles)),
    )
    if not outcome.failures:
        return row
    return row._replace(
        failed=tuple(map(sum, zip(*outcome.failures.values(), strict=True))),
        violations=tuple(map(outcome.violations, range(len(header.seats)))),
        kinds=tuple(outcome.failures),
    )


def read_row(row: Row) -> Replay:
    """The row's match, or as much of it as there is. Raises Damage or OSError if there is nothing."""
    if row.damage and not row.seats:
        raise row.damage
    with row.path.open("rb") as stream:
        stream.seek(row.offset)
        try:
            return next(read_matches(stream))
        except Damage as damage:
            if row.damage and damage.partial:
                return damage.partial
            raise


class FileRows:
    """One replay file. `matches` are those that its name promises, if it is part of a run."""

    def __init__(self, path: Path, name: str, matches: range | None) -> None:
        self.path, self.name, self.matches = path, name, matches
        self.rows: list[Row] = []
        self.damage: Damage | None = None
        self.read_through = False
        self._offset = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.rows if self.read_through or self.matches is None else self.matches)

    def row(self, position: int) -> Row:
        self.read_to(position + 1)
        if position < len(self.rows):
            return self.rows[position]
        lost = self.damage or Damage("incomplete", "the file ends early")
        return Row(self.path, 0, self.matches[position] if self.matches else position, damage=lost)

    def read_to(self, count: int) -> None:
        if len(self.rows) >= count:
            return  # without the lock, so that drawing never waits for a reader further on
        with self._lock:
            if self.read_through:
                return
            try:
                with self.path.open("rb") as stream:
                    self._read(stream, count)
            except Damage as damage:
                self._stop(damage)
            except OSError as error:
                self._stop(Damage("incomplete", f"it cannot be read ({error.strerror})"))

    def _read(self, stream: IO[bytes], count: int) -> None:
        size = stream.seek(0, 2)
        start = stream.seek(self._offset)
        replays = read_matches(stream)
        while len(self.rows) < count and not self.read_through:
            try:
                replay = next(replays)
            except Damage:
                if start:  # the reader counts bytes from where it began, and the message must name the file's
                    stream.seek(0)
                    for _ in read_matches(stream):
                        pass
                raise
            if self.matches and replay.header.match not in self.matches[len(self.rows) :][:1]:
                raise Damage("corrupt", f"match {replay.header.match} is out of its place")
            self.rows.append(_row(self.path, self._offset, replay))
            self._offset = stream.tell()
            self.damage = self.damage or self.rows[-1].damage
            self.read_through = self._offset >= size
        if self.read_through and self.matches and len(self.rows) < len(self.matches):
            raise Damage("incomplete", f"the file ends before match {self.matches[len(self.rows)]}")

    def _stop(self, damage: Damage) -> None:
        if damage.partial:
            self.rows.append(_row(self.path, self._offset, damage.partial, damage))
        self.damage, self.read_through = damage, True


class Listing:
    """Every row of some replay files, in order. Only the rows that are asked for are read."""

    def __init__(self, files: Sequence[FileRows]) -> None:
        self._files = files
        self._starts = [0, *accumulate(map(len, files))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Row:
        file = bisect_right(self._starts, index) - 1
        return self._files[file].row(index - self._starts[file])

    def find(self, match: int) -> int | None:
        for start, file in zip(self._starts, self._files, strict=False):
            if file.matches is None:
                return position_of(file.rows[: len(self)], match)
            if match in file.matches[: len(file)]:
                return start + file.matches.index(match)
        return None


def position_of(rows: Listing | list[Row], match: int) -> int | None:
    if isinstance(rows, Listing):
        return rows.find(match)
    return next((index for index, row in enumerate(rows) if row.match == match), None)
