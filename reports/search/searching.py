"""One search of a run, a sweep, a packet or a replay file. It holds a few matches at a time, and the hits it keeps.

The replays and each log are read side by side, match by match, so the first hits come early wherever they lie.
"""

import heapq
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...engine.wording import count, some
from ...judges.store import JudgmentSet
from ...records.collections import runs_in
from ...records.saved import SavedRun, reading
from ...replays import Damage, read_matches
from ...replays.folder import named
from ...replays.packet import is_replay_file
from ...replays.skimming import Sealed, skim
from ..browsing.logs import judges_of
from ..browsing.ticks import Tick
from .hits import KINDS, Asked, Hit, Step, Wanted
from .logs import CALL_KINDS, Logs
from .matching import Phrase
from .orders import REPLAY_KINDS, MatchTexts
from .scores import Scores

_STRIDE = 20  # steps between ticks


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int  # of hits, those beyond the limit included
    matches: int  # that were searched
    not_searched: list[str]  # sentences that say what could not be read, such as what a packet withholds


def search(
    path: str | os.PathLike[str],
    text: str,
    *,
    agent: str | None = None,
    kind: str | Iterable[str] | None = None,
    sort: str | None = None,
    reverse: bool = False,
    limit: int | None = None,
) -> Found:
    """Find `text` in what agents and judges wrote, in a run, a sweep, a packet or a replay file.

    `kind` is one or several of speech, undelivered, note, answer, reasoning, reply and rationale. Hits are in the
    order of their matches. `sort` names a judge, whose highest scores then come first, or its lowest with `reverse`.
    A hit that it has not scored comes last either way. Only `limit` hits are kept, but all are counted.
    """
    return Search(path, Asked(text, agent, kind, sort, reverse, limit)).found()


class Search:
    """For a caller that shows hits as they come. The counts are complete once `hits` has ended."""

    def __init__(self, path: str | os.PathLike[str], asked: Asked) -> None:
        if asked.reverse and asked.sort is None:
            raise InputError("--reverse needs --sort: the judge whose lowest scores are to come first.")
        if asked.limit is not None and asked.limit < 0:
            raise InputError("--limit must be 0 or more.")
        self.phrase = Phrase(asked.text)
        self.total = 0
        self._wanted = Wanted(self.phrase, asked.agent, _kinds(asked.kind))
        self._sort, self._reverse, self._limit = asked.sort, asked.reverse, asked.limit
        self._withheld = Counter[str]()
        self._path = Path(path)
        self.paths = runs_in(self._path)
        is_file = is_replay_file(self._path) and self.paths == [self._path]
        self._runs = [] if is_file else [SavedRun(each) for each in self.paths]
        # Listed once, so that a run in progress is searched as far as it is counted.
        self._files = {run: run.folder.replay_files() for run in self._runs}
        self.matches = sum(len(file.matches) for files in self._files.values() for file in files)
        if self._runs:
            self._check_agent({each.name for run in self._runs for each in run.plan.spec.agents})
        if self._sort is not None and not any(map(self._sorting_judge, self._runs)):
            remedy = (
                f"Its judges are {some(names, 20)}."
                if (names := judge_names(self._runs))
                else "Leave out --sort."
            )
            raise InputError(f"{path} has no judge called {self._sort!r}. {remedy}")

    def _check_agent(self, names: set[str]) -> None:
        if (agent := self._wanted.agent) is not None and agent not in names:
            raise InputError(
                f"{self._path} has no agent called {agent!r}. Its agents are {some(sorted(names), 20)}."
            )

    def _sorting_judge(self, run: SavedRun) -> JudgmentSet | None:
        name = None if self._sort is None else run.judge_called(self._sort)
        with reading(run.path):
            return next((each for each in judges_of(run) if each.info.name == name), None)

    def found(self) -> Found:
        hits = list(self.hits())
        if self._sort is None:
            runs = {str(run): number for number, run in enumerate(self.paths)}
            hits.sort(key=lambda hit: (runs[hit.path], hit.match, hit.event is None, hit.event))
        return Found(hits, self.total, self.matches, self.not_searched())

    def hits(self, tick: Tick = lambda progress: None) -> Iterator[Hit]:
        """Those that are kept. Sorted ones come only at the end. `tick` may raise, to end the search."""
        found = self._counted(tick)
        if self._sort is None:
            yield from islice(found, self._limit)
        elif self._limit is None:
            yield from sorted(found, key=self._rank)
        else:
            yield from heapq.nsmallest(self._limit, found, key=self._rank)
        for _ in found:
            pass  # the rest is only counted

    def _rank(self, hit: Hit) -> tuple[bool, float]:
        return hit.score is None, (hit.score or 0) * (1 if self._reverse else -1)

    def _counted(self, tick: Tick) -> Iterator[Hit]:
        for hit in self._in_runs(tick) if self._runs else self._in_file(tick):
            self.total += 1
            yield hit

    def _in_file(self, tick: Tick) -> Iterator[Hit]:
        def steps(stream: IO[bytes]) -> Iterator[Step]:
            for sealed in skim(stream):
                self.matches += 1
                yield self.matches, self._in_match(sealed, self._path)

        with reading(self._path), self._path.open("rb") as stream:
            yield from self._admitted(steps(stream), tick)
            if self._wanted.agent is not None and not self.total:
                stream.seek(0)
                self._check_agent({name for replay in read_matches(stream) for name in replay.header.seats})

    def _in_runs(self, tick: Tick) -> Iterator[Hit]:
        for run in self._runs:
            with reading(run.path):
                hits = self._admitted(heapq.merge(*self._sources(run), key=lambda step: step[0]), tick)
                yield from hits if self._sort is None else self._scored(hits, run, tick)

    def _scored(self, hits: Iterable[Hit], run: SavedRun, tick: Tick) -> Iterator[Hit]:
        with closing(Scores()) as scores:
            if judge := self._sorting_judge(run):
                scores.read(judge, tick)
            yield from (replace(hit, score=scores.of(hit)) for hit in hits)

    def _sources(self, run: SavedRun) -> Iterator[Iterator[Step]]:
        kinds, logs = self._wanted.kinds, Logs(run, self._files[run], self._wanted, self._withheld)
        if kinds & REPLAY_KINDS:
            yield self._replay_steps(run)
        if kinds & CALL_KINDS:
            yield logs.calls()
        if "rationale" in kinds:
            yield from map(logs.judgments, judges_of(run))

    def _replay_steps(self, run: SavedRun) -> Iterator[Step]:
        for file in self._files[run]:
            done = 0
            try:
                with file.path.open("rb") as stream:
                    for done, sealed in enumerate(skim(stream), 1):
                        yield file.matches.start + done - 1, self._in_match(sealed, run.path)
            except Damage as damage:
                raise Damage(damage.status, f"{file.name}: {damage}") from None
            if done != len(file.matches):
                deque(named(file), maxlen=0)  # raises Damage, and says which match is missing or too many

    def _in_match(self, sealed: Sealed, path: Path) -> Sequence[Hit]:
        if not self.phrase.may_be_in(sealed.undecoded_events()):
            return ()
        replay = sealed.replay()
        is_seated = self._wanted.agent in (None, *replay.header.seats)
        return MatchTexts(replay, str(path)).hits(self.phrase) if is_seated else ()

    def _admitted(self, steps: Iterable[Step], tick: Tick) -> Iterator[Hit]:
        for done, (match, hits) in enumerate(counted(steps, "Searching", "matches and records")):
            if done % _STRIDE == 0:
                tick(f"at match {match:,}")
            yield from filter(self._wanted.admits, hits)

    def not_searched(self) -> list[str]:
        if not self._runs:
            lacking = "Not searched: reasoning, replies and rationales, which are in no replay file."
            return [lacking] if self._wanted.kinds - REPLAY_KINDS else []
        withheld = (
            (sum(run.withheld for run in self._runs), "{}", "match", "matches"),
            (self._withheld["call"], "the replies and reasoning of {}", "call", "calls"),
            (self._withheld["rationale"], "{}", "rationale", "rationales"),
            (self._withheld["judge"], "the judge's reasoning or raw reply in {}", "judgment", "judgments"),
        )
        return [
            f"Not searched, because the packet withholds it: {words.format(count(number, *nouns))}."
            for number, words, *nouns in withheld
            if number
        ]


def judge_names(runs: Iterable[SavedRun]) -> list[str]:
    """Those by whose scores hits can be sorted."""
    names: set[str] = set()
    for run in runs:
        with reading(run.path):
            names.update(each.info.name for each in judges_of(run))
    return sorted(names)


def _kinds(given: str | Iterable[str] | None) -> frozenset[str]:
    """A flag may be repeated, or hold a list with commas."""
    lists = [given] if isinstance(given, str) else given or ()
    kinds = [word.strip().lower() for each in lists for word in each.split(",")]
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"--kind {kind[:100]}: there is no such kind of text. {suggest(kind, KINDS)}")
    return frozenset(kinds or KINDS)
