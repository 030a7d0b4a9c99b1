"""Open a saved run, packet or replay file for reading. Seals are checked; only `verify` re-executes.

A packet is never written to. What its reader adds is kept beside it, under the reader's own label.
"""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from blake3 import blake3

from ..engine import InputError, Outcome
from ..engine.activity import counted
from ..engine.wording import some
from ..games.kinds import Kind, kind_of_game
from ..judges.store import JudgmentSet, check_seals, folder_name, sets_in
from ..providers.batching.journal import waiting_in
from ..replays import Damage, Replay, commitments, disk, read_matches
from ..replays.archive import is_archive
from ..replays.calllog import log_files, log_identity, read_logs
from ..replays.clutter import is_clutter
from ..replays.folder import RunFolder, WithheldFile, named
from ..replays.packet import (
    begin_reading,
    beside,
    binding_of,
    folder_of,
    is_replay_file,
    new_reader,
    reader_in,
)
from ..replays.shortages import raise_if_shortage
from ..replays.written import endings_in, was_written_here
from .collections import check_one_run
from .history.reading import Reader, matches_by_deal
from .logs import LogLine, Note, checked, is_seat_call
from .plan import Plan, read_plan
from .spec import ModelAgent
from .withheld import ATTESTED, marked, marked_text, withheld_words


class DamagedRun(InputError):
    """`problem` is the message without its advice to run `verify`, for `verify` itself to report."""

    def __init__(self, problem: str, path: Path) -> None:
        super().__init__(problem, path)
        self.problem, self.path = problem, path

    def __str__(self) -> str:
        return f"{self.problem}. For details: darkforest verify {self.path}"


@contextmanager
def reading(path: Path) -> Generator[None]:
    """To a reader, a damaged record is bad input."""
    try:
        yield
    except Damage as damage:
        raise DamagedRun(f"{path} is {damage.status}: {damage}", path) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror}).") from None


def _holds_run(folder: RunFolder) -> bool:
    return folder.plan.exists() or folder.manifest.exists() or bool(folder.replay_files())


def _runs_inside(path: Path) -> list[str]:
    return sorted(str(plan.parent) for plan in path.glob("*/plan.json"))


def loose_replays(path: Path) -> list[Path]:
    """A replay file that stands alone, or those of a folder that holds no run, such as saved episodes, by name."""
    if is_replay_file(path):
        return [path]
    # A run's own replays say nothing of those that are missing, withheld or set aside.
    place = path.resolve()
    around = RunFolder(place.parent)
    is_of_run = around.replays == place and around.plan.exists()
    if is_of_run or _holds_run(RunFolder(path)) or _runs_inside(path):
        return []
    return sorted(file for file in path.glob("*.dfr") if not is_clutter(file.name))


def run_folder(path: Path) -> RunFolder:
    """Raises InputError unless `path` holds at least a part of a run. An archive is unpacked."""
    check_one_run(path)
    if is_archive(path) or is_archive(path.parent):
        try:
            return RunFolder(folder_of(path))
        except Damage as damage:
            advice = " Ask its sender for a sound packet." if damage.status == "corrupt" else ""
            raise InputError(f"{path} is refused: {damage}.{advice}") from None
        except OSError as error:
            raise_if_shortage(error)
            raise InputError(f"{path} could not be unpacked: {error.strerror}.") from None
    folder = RunFolder(path)
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Give the --out folder of a run.")
    if any(file.suffix == ".dfr" for file in loose_replays(path)):
        takers = (
            "show, view, search, data or verify" if path.is_file() else "data or verify, or one file to show"
        )
        raise InputError(f"{path} is not a run: it holds only replays. Give it to {takers}.")
    if not _holds_run(folder):
        inside = _runs_inside(path)
        remedy = f"It holds several: {some(inside)}" if inside[1:] else "Give the --out folder of a run"
        raise InputError(f"{path} is not a run: it has no plan.json. {remedy}.")
    return folder


class SavedRun:
    def __init__(self, path: str | os.PathLike[str], *, with_reader: bool = True) -> None:
        """Without `with_reader`, a packet is read as it was published."""
        self.path = Path(path)
        self.folder = run_folder(self.path)
        self.is_packet = self.folder.is_packet
        with reading(self.path):
            self.plan = read_plan(self.folder)
            closed = self.is_packet or self.folder.manifest.exists()
            self._manifest = disk.read_json(self.folder.manifest) if closed else None
            self._check(
                "plan", commitments.digest(disk.read_json(self.folder.plan)), "its plan is not the one"
            )
            self._check("history", self.folder.history_digests() or None, "its history is not the one")
            self.withheld_matches = self.plan.counted(file.matches for file in self.folder.withheld_files())
            if self.is_packet:
                self._check_packet()
                self.plan = _without_addresses(self.plan)
        self.withheld = sum(map(len, self.withheld_matches))
        self.readers_folder = beside(self.path) if self.is_packet and with_reader else None
        self.reader_name = self._reader_name(self.readers_folder) if self.readers_folder else None

    @cached_property
    def kind(self) -> Kind:
        return kind_of_game(self.plan.spec.game)

    def _check_packet(self) -> None:
        stated = {part: value for part, value in (self._manifest or {}).items() if part != "root"}
        self._check("root", commitments.digest(stated), "its root is not the one")
        reached = 0
        for file in self.folder.stretches():
            if not reached <= file.matches.start < file.matches.stop <= self.plan.schedule.numbers:
                raise Damage("corrupt", f"{file.name} overlaps another file, or lies outside the schedule")
            reached = file.matches.stop

    def _reader_name(self, folder: RunFolder) -> str:
        try:
            binding = binding_of(folder)
        except Damage as damage:
            raise InputError(f"{folder.path}: {damage}. Move that folder away.") from None
        if binding is not None and binding.root != self.root:
            raise InputError(
                f"{folder.path} holds a reader's work on another run than {self.path}. "
                "Move that folder away, or rename the packet."
            )
        return binding.reader if binding else new_reader()

    @property
    def root(self) -> str | None:
        """As the manifest states it. None until the run is closed."""
        return str(self._manifest.get("root")) if self._manifest else None

    @property
    def additions(self) -> RunFolder:
        """Where judgments, notes and challenges go: in a run, or beside a packet. It may not exist yet."""
        if self.is_packet and self.readers_folder is None:
            raise ValueError("a packet that was opened without its reader's folder cannot be added to")
        return self.readers_folder or self.folder

    def writable(self) -> RunFolder:
        """`additions`, made ready."""
        if (folder := self.readers_folder) is not None:
            try:
                begin_reading(folder, self.root, self.reader_name)
            except OSError as error:
                raise InputError(
                    f"{folder.path} could not be written: {error.strerror}. "
                    "Copy the packet to a folder that you can write to."
                ) from None
            if self._reader_name(folder) != self.reader_name:
                raise InputError(f"another process has just begun {folder.path}. Run the command again.")
        return self.additions

    def label(self, judge: str) -> str:
        """The name that a new judge is stored under. A reader's says whose it is, wherever it goes."""
        if self.reader_name is None or reader_in(judge) == self.reader_name:
            return judge
        return f"{self.reader_name}/{judge}"[:200]

    def judge_called(self, name: str) -> str:
        """A reader may leave out their own label, unless the packet has a judge of that name."""
        if self.readers_folder is None or (self.folder.judgments / folder_name(name)).exists():
            return name
        own = self.label(name)
        return own if (self.readers_folder.judgments / folder_name(own)).exists() else name

    def check_addable(self, judge: str) -> None:
        if self.is_packet and (self.folder.judgments / folder_name(judge)).exists():
            raise InputError(f"{self.path} holds a judge called {judge!r}. Give yours another name (--name).")

    def withheld_notice(self) -> str | None:
        if not self.withheld:
            return None
        return withheld_words(self.withheld, self.plan.schedule.matches, self.readable())

    def readable(self) -> int:
        """How many of the matches that count can be read."""
        return sum(map(len, self.plan.counted(file.matches for file in self.folder.replay_files())))

    def missing(self) -> list[range]:
        """The matches that count, and have no result."""
        return self.plan.missing(self.folder)

    def waiting_in_batches(self) -> int:
        """The agents' calls that were submitted in a batch, and are not collected."""
        if not any(agent.batch for agent in self.plan.spec.models):
            return 0
        return waiting_in(each for each in self.calls() if each["type"] == "submission" or is_seat_call(each))

    def check_not_all_withheld(self) -> None:
        if self.withheld and not self.folder.replay_files():
            raise InputError(f"{self.path}: {self.withheld_notice()}")

    def matches(self) -> Iterator[Replay]:
        """Those that count and are not withheld, deal by deal.

        At their end, raises InputError unless a closed run's are those of its manifest.
        """
        return self._matches(named)

    def endings(self) -> Iterator[Replay]:
        """The same matches, for a reader that needs no event before the final state. Those may be left out."""
        is_known = was_written_here(self.folder) and not self.is_packet
        return self._matches(endings_in) if is_known else self.matches()

    def _matches(self, read: Reader) -> Iterator[Replay]:
        hasher = blake3()
        with reading(self.path):
            replays = matches_by_deal(self.folder, self.plan.schedule, hasher.update, read)
            planned = self.plan.schedule.seats
            for replay in counted(replays, "Reading", "matches", self.plan.schedule.matches - self.withheld):
                if list(replay.header.seats) != planned(replay.header.match):
                    raise Damage("corrupt", "its seats are not those of the plan", replay)
                yield replay
            self._check("replay_root", hasher.hexdigest(), "its matches are not those")

    @cached_property
    def unscored(self) -> list[int]:
        """The matches that should have had a score, and ended without one."""
        with reading(self.path):
            replays = self.matches() if self.kind.may_lack_score else ()
            return [replay.header.match for replay in replays if not replay.outcome().scored]

    def first_outcome(self) -> list[Outcome]:
        """That of the first match that can be read, if any can. It shows what the game's outcomes hold."""
        with reading(self.path):
            return [replay.outcome() for replay in islice(self.matches(), 1)]

    def calls(self) -> Iterator[LogLine]:
        """Every record of the call log, with the same check at their end."""
        checks = {path.name: "" for path in log_files(self.folder.calls)}
        with reading(self.path):
            for record in counted(checked(read_logs(self.folder.calls)), "Reading", "records of calls"):
                checks[record["file"].partition("/")[2]] = record["check"]
                yield marked(record) if self.is_packet else record
            logs = {name: log_identity(self.folder.calls / name, last) for name, last in checks.items()}
            self._check("calls", logs, "its call log is not the one")

    def judgment_sets(self) -> list[JudgmentSet]:
        """Every judge's, with its seals checked. Read them inside `reading`."""
        with reading(self.path):
            found = sets_in(self.folder.judgments)
            for each in found:
                check_seals(each)
        return found + self._readers_sets(found)

    def _readers_sets(self, own: list[JudgmentSet]) -> list[JudgmentSet]:
        if (folder := self.readers_folder) is None:
            return []
        published = {each.info.name: each for each in own}
        added: list[JudgmentSet] = []
        with _reading_beside(folder):
            for each in sets_in(folder.judgments):
                name = each.info.name
                check_seals(each)
                if reader_in(name) != self.reader_name or each.path.name != folder_name(name):
                    raise Damage("corrupt", f"the judge {name!r} is not labelled as this reader's")
                if name not in published:
                    added.append(each)
                elif published[name].seal() != each.seal():  # the same one, if it was sent back and published
                    raise Damage("corrupt", f"the packet has other judgments under the name {name!r}")
        return added

    def _check(self, part: str, actual: Any, what: str) -> None:
        if self._manifest is not None and self._manifest.get(part) != actual:
            raise Damage("corrupt", f"{what} that manifest.json lists")

    def notes(self) -> Iterator[Note]:
        """The organiser's."""
        return (note for note in self._stored_notes() if note.get("reader") is None)

    def readers_notes(self) -> Iterator[Note]:
        """Those that were appended, then those beside the packet. They say nothing for the organiser."""
        appended = {note["check"]: note for note in self._stored_notes() if note.get("reader") is not None}
        yield from appended.values()
        if (folder := self.readers_folder) is not None:
            with _reading_beside(folder):
                for note in notes_in(folder):
                    if note["check"] not in appended:
                        yield {**note, "reader": self.reader_name}

    def _stored_notes(self) -> Iterator[Note]:
        with reading(self.path):
            yield from notes_in(self.folder)


def notes_in(folder: RunFolder) -> Iterator[Note]:
    for record in checked(read_logs(folder.notes)):
        if record["type"] != "intervention":
            raise Damage("corrupt", f"{record['file']}, line {record['line']} is not a note")
        yield {**record, "kind": marked_text(record["kind"]), "text": marked_text(record["text"])}


@contextmanager
def _reading_beside(folder: RunFolder) -> Generator[None]:
    with reading(folder.path):
        try:
            yield
        except Damage as damage:
            raise InputError(
                f"{folder.path}: {damage}. Move that folder away to read the packet alone."
            ) from None


def _without_addresses(plan: Plan) -> Plan:
    """A stranger's word on where to send a call, and with which key, reaches nothing that could act on it."""
    blank = {"base_url": None, "api_key_env": None, "headers": None, "headers_env": None}
    agents = [a.model_copy(update=blank) if isinstance(a, ModelAgent) else a for a in plan.spec.agents]
    return replace(plan, spec=plan.spec.model_copy(update={"agents": agents}))


def saved_matches(path: str | os.PathLike[str], match: int | None = None) -> Iterator[Replay]:
    """The matches of a run, packet or replay file; or just one, by its number."""
    path = Path(path)
    with reading(path):
        found = False
        for replay in _candidates(path, match):
            if match in (None, replay.header.match):
                found = True
                yield replay
        if match is not None and not found:
            raise InputError(f"{path} holds no match {match}. List its matches with: darkforest show {path}")


def _candidates(path: Path, match: int | None) -> Iterator[Replay]:
    if is_replay_file(path):
        with path.open("rb") as stream:
            yield from read_matches(stream)
    elif match is None:
        saved = SavedRun(path, with_reader=False)
        saved.check_not_all_withheld()
        yield from saved.matches()
    else:
        for file in run_folder(path).stretches():
            if match in file.matches:
                if isinstance(file, WithheldFile):
                    raise InputError(
                        f"match {match} is among those that are withheld from {path}. {ATTESTED}"
                    )
                yield from file.read()
