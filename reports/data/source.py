"""The matches of a run, a packet or replay files, one at a time, each with its lines of the call log.

Every line of the log belongs to exactly one of them, even if its match has no result. So no cost is lost.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...records.call_index import CallIndex, MatchLine
from ...records.origins import Readjudication
from ...records.saved import SavedRun, loose_replays, saved_matches
from ...records.spec import Agent
from ...replays import Damage, Replay
from .columns import Columns, Row
from .spending import Spent

Status = Literal["completed", "withheld", "unfinished", "set_aside"]


@dataclass(frozen=True)
class LoggedMatch:
    number: int
    deal: int
    seats: Sequence[str]
    status: Status
    replay: Replay | None  # only of a completed one
    lines: Sequence[MatchLine]
    file: str | None = None  # of a replay that is in no run

    def place(self, seat: int) -> Row:
        task = (self.replay.header.task or {}).get("id") if self.replay else None
        return {
            "match": self.number,
            "deal": self.deal,
            "task": None if task is None else str(task),
            "seat": seat,
            "agent": self.seats[seat],
            "file": self.file,
        }

    def spent(self) -> Iterator[tuple[int, Spent]]:
        """Each line that bears a cost or a time, with its seat."""
        for line in self.lines:
            if line["type"] == "unfinished":
                continue
            if line["type"] == "imported":
                name, seat = line["agent"], line["key"]["seat"] if "key" in line else 0
            else:
                name, seat = line["key"]["agent"], line["key"]["seat"]
            if seat >= len(self.seats) or self.seats[seat] != name:
                raise Damage("corrupt", f"{line['file']} has a call that fits no seat of match {self.number}")
            yield seat, line


class Source:
    """Read it inside `reading`."""

    def __init__(self, path: Path, agent: str | None = None) -> None:
        self.path, self.agent = path, agent
        self._files = loose_replays(path)
        self.run = None if self._files else SavedRun(path)
        # Each file numbers its own matches, so in a folder of them only the two together name a match.
        self.columns: Columns = {"file": "text"} if self._files and path.is_dir() else {}
        self.agents: dict[str, Agent] = {a.name: a for a in self.run.plan.spec.agents} if self.run else {}
        self.is_readjudicated = bool(self.run and isinstance(self.run.plan.record.origin, Readjudication))
        # What a reader of the rows must be told.
        self.notes: dict[str, None] = {}
        if self.run and (notice := self.run.withheld_notice()):
            self.note(notice)
        if self.run and not self.run.root:
            self.note("The run is not closed, so its rows may change.")
        if agent is not None:
            names = self.agents or dict.fromkeys(
                name for each in self.replays() for name in each.header.seats
            )
            if agent not in names:
                raise InputError(f"{path} has no agent {agent!r}. {suggest(agent, names)}")

    def note(self, text: str) -> None:
        self.notes[text] = None

    def wants(self, name: str) -> bool:
        return self.agent in (None, name)

    def replays(self) -> Iterator[Replay]:
        return (replay for replay, _ in self._with_files())

    def _with_files(self) -> Iterator[tuple[Replay, str | None]]:
        if self.run:
            return ((replay, None) for replay in self.run.matches())
        loose = ((replay, file.name) for file in self._files for replay in saved_matches(file))
        return counted(loose, "Reading", "matches")

    def completed(self) -> Iterator[LoggedMatch]:
        """Those in which the chosen agent has a seat."""
        for replay, file in self._with_files():
            yield from self._completed(replay, file)

    def matches(self) -> Iterator[LoggedMatch]:
        """The completed ones, then the withheld ones, and then any other that was begun."""
        # A run that is being played may finish a match meanwhile, so what was read decides what is left.
        read: dict[int, int] = {}
        for replay, file in self._with_files():
            page, place = divmod(replay.header.match, 1024)
            read[page] = read.get(page, 0) | 1 << place
            yield from self._completed(replay, file)
        if self.run is None or self._calls is None:
            return
        schedule, withheld = self.run.plan.schedule, self.run.withheld_matches
        begun = (
            number
            for number in self._calls.matches()
            if not read.get(number // 1024, 0) >> number % 1024 & 1
            and not any(number in each for each in withheld)
        )
        for number in chain(*withheld, begun):
            if number >= schedule.numbers:
                raise Damage("corrupt", f"its call log names a match {number}, which is not in the plan")
            status: Status = "unfinished" if schedule.counts(number) else "set_aside"
            if any(number in each for each in withheld):
                status = "withheld"
            if any(map(self.wants, seats := schedule.seats(number))):
                yield LoggedMatch(number, schedule.deal(number), seats, status, None, self._lines(number))

    def _completed(self, replay: Replay, file: str | None) -> Iterator[LoggedMatch]:
        header = replay.header
        if any(map(self.wants, header.seats)):
            lines = self._lines(header.match)
            yield LoggedMatch(header.match, header.deal, header.seats, "completed", replay, lines, file)

    def _lines(self, match: int) -> list[MatchLine]:
        return list(self._calls.lines(match)) if self._calls else []

    @cached_property
    def _calls(self) -> CallIndex | None:
        if self.run is None:
            return None
        deque(self.run.calls(), maxlen=0)  # which checks the log against the manifest
        return CallIndex(self.run.folder.calls)
