"""A run, a packet or a replay file, opened for browsing. Opening takes the same time whatever its size.

The slow parts (`standings`, `rows`, `disputed`) are meant for another thread. Each reports to a `Tick`,
which may raise to end it.
"""

import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from ...engine import InputError
from ...engine.activity import WATCHER
from ...records.saved import SavedRun, reading, run_folder
from ...records.withheld import ATTESTED
from ...replays.archive import is_archive
from ...replays.folder import RunFolder
from ..agreement import disputed_items
from ..reporting import with_corrections
from ..sources import Results, Run
from ..standings import standings
from .logs import LogIndex
from .match_list import FileRows, Listing, Row, read_row
from .scoreboard import Scoreboard, of_results, of_rows
from .ticks import Tick

_STRIDE = 200  # matches between ticks


class Library:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Raises InputError if there is nothing to show."""
        self.path = Path(path)
        self.run: SavedRun | None = None  # None for a replay file, or a run without a sound plan
        self.folder: RunFolder | None = None
        self.files: list[FileRows] = []
        self.judges: list[str] = []  # their names, once `disputed` has been called
        self.compared: tuple[str, ...] | None = None  # the judges that `disputed` compares; None for all
        self._disputes: dict[tuple[str, ...] | None, frozenset[int]] = {}  # by those judges
        self._unopened = ""
        self._stamp: object = None
        self._logs: dict[Path, LogIndex] = {}
        self._comparing = threading.Lock()
        if self.path.is_file() and not is_archive(self.path):
            self.files = [file := FileRows(self.path, self.path.name, None)]
            file.read_to(_STRIDE)
            if not file.rows and file.damage:
                with reading(self.path):
                    raise file.damage
        else:
            self._open_run()
            if self._unopened and not self.files:
                raise InputError(self._unopened)

    def _open_run(self) -> None:
        try:
            self.run, self._unopened = SavedRun(self.path), ""
            self.folder = self.run.folder
        except InputError as error:
            self.run, self._unopened = None, str(error)
            self.folder = self.folder or run_folder(self.path)
        self._stamp = self._changes(self.folder)
        known = {file.path: file for file in self.files}
        self.files = [
            known[file.path] if file.path in known else FileRows(file.path, file.name, file.matches)
            for file in self.folder.replay_files()
            if file.matches
        ]

    @staticmethod
    def _changes(folder: RunFolder) -> object:
        """A run's files are only added or appended to, so their names and sizes tell of any change."""
        logs = [*folder.calls.glob("*.jsonl"), *folder.judgments.glob("*/log/*.jsonl")]
        with suppress(OSError):
            names = os.listdir(folder.replays) if folder.replays.exists() else []  # noqa: PTH208
            saved = {name for name in names if not name.startswith(".")}
            return (
                saved,
                folder.entries(),
                folder.manifest.exists(),
                {path: path.stat().st_size for path in logs},
            )
        return None

    def refresh(self) -> bool:
        """Take in what has been played or judged since. Returns whether there was any."""
        if self.folder is None or self._changes(self.folder) == self._stamp:
            return False
        self._open_run()
        self._disputes = {}
        return True

    def listing(self) -> Listing:
        return Listing(self.files)

    def find(self, match: int) -> Row:
        """Raises InputError unless at least the match's header can be read."""
        if self.folder is None and self.listing().find(match) is None:
            self.rows(lambda progress: None)
        listing = self.listing()
        if self.run and any(match in each for each in self.run.withheld_matches):
            raise InputError(f"match {match} is among those that are withheld from {self.path}. {ATTESTED}")
        if (index := listing.find(match)) is None:
            raise InputError(f"{self.path} holds no match {match}. Leave out --match to list its matches.")
        row = listing[index]
        with reading(self.path):
            read_row(row)
        return row

    def log(self, folder: Path) -> LogIndex:
        return self._logs.setdefault(folder, LogIndex(folder))

    def agents(self) -> list[str]:
        if self.run:
            return [agent.name for agent in self.run.plan.spec.agents]
        return sorted({name for file in self.files for row in file.rows[:] for name in row.seats})

    def summary(self) -> str:
        count = len(self.listing())
        if self.run is None:
            more = "+" if self.folder is None and not self.files[0].read_through else ""
            return f"{count:,}{more} {'match' if count == 1 else 'matches'}"
        total, aside = self.run.plan.schedule.matches, sum(map(len, self.run.plan.stages[-1].set_aside))
        count = min(count, self.run.readable()) if aside else count
        held = f"{count:,}" if count == total else f"{count:,} of {total:,}"
        held += " match" if total == 1 else " matches"
        held += f", {self.run.withheld:,} withheld" if self.run.withheld else ""
        held += f", {aside:,} set aside" if aside else ""
        state = f"root {self.run.root[:12]}" if self.run.root else "unfinished, following"
        return f"{self.run.plan.spec.game} · {held} · {state}"

    def why_empty(self) -> str:
        if self.run and self.run.withheld:
            return "The matches are withheld from this packet."
        return "No match has been saved yet." if self.run and not self.run.root else "No match was completed."

    def origin(self) -> str:
        origin = self.run.plan.record.origin if self.run else None
        return origin.label() if origin else ""

    def problems(self) -> list[str]:
        """The damage that has been met so far."""
        found = [f"{file.name} is {file.damage.status}: {file.damage}." for file in self.files if file.damage]
        return [self._unopened, *found] if self._unopened else found

    def rows(self, tick: Tick) -> list[Row]:
        files = self.files
        found: list[Row] = []
        for file in files:
            while not file.read_through:
                tick(f"{len(found) + len(file.rows):,} matches read")
                file.read_to(len(file.rows) + _STRIDE)
            found += file.rows
        return found

    def standings(self, tick: Tick) -> Scoreboard:
        """Raises InputError if the run is damaged: a ranking of its sound part would pass for the run's."""
        run = self.run
        if run is None:
            return of_rows(self.rows(tick))
        WATCHER.set(tick)
        return of_results(Results(with_corrections(standings([run]), run), [Run(run)]))

    def disputed(self, tick: Tick) -> frozenset[int]:
        """The matches on which the compared judges differ, or one flips with the order. Raises InputError for damage."""
        with self._comparing:
            # Taken before the run: what is found of a run that is replaced meanwhile is then dropped with it.
            known, run, compared = self._disputes, self.run, self.compared
            if run is None:
                return frozenset()
            if compared not in known:
                WATCHER.set(tick)
                sets = run.judgment_sets()
                self.judges = sorted(each.info.name for each in sets)
                items = disputed_items(run, [s for s in sets if compared is None or s.info.name in compared])
                known[compared] = frozenset(int(n) for item in items for n in re.findall(r"m(\d+)s", item))
            return known[compared]
