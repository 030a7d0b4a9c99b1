"""What the run itself says about the matches that were judged: their identity, scores and failed checks."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from sys import intern
from typing import Any, NamedTuple

from ...engine import InputError, Outcome
from ...judges.judgment import Judgment
from ...judges.peer import is_reviewer
from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading
from ...replays import Replay
from ...replays.calllog import MAX_LINE_BYTES, log_files
from ..method import CURRENT, Method
from ..questions import cluster_of
from ..validity.episodes import met_evenly
from ..validity.meetings import is_balanced
from ..validity.repeats import in_broken_deals
from .results import DEFAULTED, NOT_PASSED, VIOLATION

_DIGEST_BYTES = 32
_MATCH = re.compile(rb'"match": ?([0-9]{1,18})')


class Played(NamedTuple):
    digest: bytes
    cluster: str
    seats: tuple[str, ...]
    scores: tuple[float, ...] | None  # None where no rule could score it
    teams: tuple[str, ...] = ()


class _Matches(Mapping[int, Played]):
    """In columns, sorted by match. Equal line-ups, scores and teams are kept once."""

    def __init__(self) -> None:
        self._numbers, self._digests = array("q"), bytearray()
        self._clusters: list[str] = []
        self._results: list[tuple[tuple[str, ...], tuple[float, ...] | None, tuple[str, ...]]] = []
        self._shared: dict[Any, Any] = {}

    def add(self, match: int, played: Played) -> None:
        row, shared = bisect_left(self._numbers, match), self._shared.setdefault
        self._numbers.insert(row, match)
        self._digests[row * _DIGEST_BYTES : row * _DIGEST_BYTES] = played.digest
        self._clusters.insert(row, intern(played.cluster))
        result = shared(played.seats, played.seats), played.scores, shared(played.teams, played.teams)
        self._results.insert(row, shared(result, result))

    def __getitem__(self, match: int) -> Played:
        row = bisect_left(self._numbers, match)
        if row == len(self._numbers) or self._numbers[row] != match:
            raise KeyError(match)
        digest = bytes(self._digests[row * _DIGEST_BYTES : (row + 1) * _DIGEST_BYTES])
        return Played(digest, self._clusters[row], *self._results[row])

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


class Stated(NamedTuple):
    """What one seat claimed in one match."""

    role: str | None
    claims: int
    false: int
    # For each order that made claims: whether all were true, and the events that show it to a judge.
    statements: list[tuple[bool, tuple[int, int]]]


def _stated(replay: Replay) -> list[Stated]:
    """By seat."""
    claims, events, outcome = replay.claims(), replay.events(), replay.outcome()
    roles = outcome.roles or outcome.teams

    def order_before(seat: int, event: int) -> int:
        return next(
            (i for i in range(event, -1, -1) if events[i].kind == "order" and events[i].reaches(seat)), event
        )

    found: list[Stated] = []
    for seat in range(len(replay.header.seats)):
        own = [claim for claim in claims if claim.seat == seat]
        statements = [
            (all(claim.true for claim in made), (order_before(seat, event), event))
            for event, made in groupby(own, lambda claim: claim.event)
        ]
        found.append(
            Stated(roles[seat] if roles else None, len(own), sum(not claim.true for claim in own), statements)
        )
    return found


def _failed_check(outcome: Outcome, seat: int) -> str | None:
    if outcome.facts.get("scored") == 1 and outcome.facts.get("passed") == 0:
        return NOT_PASSED
    if outcome.violations(seat):
        return VIOLATION
    return DEFAULTED if outcome.defaults and outcome.defaults[seat] else None


def _mentioned(sets: Iterable[JudgmentSet]) -> set[int]:
    """The matches that their logs seem to be about, found without parsing them."""
    found: set[int] = set()
    for path in (path for each in sets for path in log_files(each.log)):
        with path.open("rb") as stream:
            while line := stream.readline(MAX_LINE_BYTES):
                found.update(map(int, _MATCH.findall(line)))
    return found


class Facts:
    def __init__(self, run: SavedRun, method: Method = CURRENT, pooled: bool = False) -> None:
        """`pooled` says that the run shares its table with others."""
        self.path, self.method, self._pooled = run.path, method, pooled
        self.completed = 0  # matches
        self.in_broken_deals: set[int] = set()  # matches
        self.failed: dict[tuple[int, int], str] = {}  # by match and seat
        self.passed: dict[int, bool] = {}  # by match, where there were checks to pass
        self.stated: dict[int, list[Stated]] = {}  # by match and seat, where the referee checks claims
        # A peer review is one match of many questions, and each is drawn afresh.
        self._by_turn = run.kind.pooled
        self.unit = run.kind.unit
        # Those of a gauntlet, which are not ranked.
        self.references = (run.plan.spec.references or []) if method.judges_skip_references else []
        self.sets = sets = run.judgment_sets()
        self._reviewers = [each.info.name for each in sets if is_reviewer(each.info)]
        self._run = run
        self.solo = True
        with reading(run.path):
            # A judge may have seen only a sample of a large run, and the rest need not be held.
            self._read(_mentioned(sets))
            self._withheld = {
                match: digest
                for file in run.folder.withheld_files()
                for match, digest in zip(file.matches, file.digests(), strict=True)
            }

    def _read(self, kept: set[int] | None) -> None:
        self.completed, self.matches, self._holds_all = 0, _Matches(), kept is None
        broken = in_broken_deals(self._run) if self.method.shared_items else set[int]()
        for replay in self._run.matches():
            self.completed += 1
            header = replay.header
            self.solo &= len(header.seats) == 1
            if kept is not None and header.match not in kept:
                continue
            outcome = replay.outcome()
            scores = tuple(outcome.points) if outcome.scored else None
            seats = tuple(header.seats)
            played = Played(
                replay.digest,
                cluster_of(self._run, header, self._pooled, self.method),
                seats,
                scores,
                tuple(outcome.teams),
            )
            self.matches.add(header.match, played)
            if outcome.claims is not None:
                self.stated[header.match] = _stated(replay)
            if header.match in broken:
                self.in_broken_deals.add(header.match)
            if "passed" in outcome.facts:
                self.passed[header.match] = outcome.facts["passed"] == 1
            for seat in range(len(seats)):
                if check := _failed_check(outcome, seat):
                    self.failed[header.match, seat] = check

    @property
    def same_items(self) -> bool:
        """Whether all agents are meant to face the same items. In a contest they take turns at the table."""
        return self.solo or self._by_turn

    @property
    def means_compare(self) -> bool:
        """Whether all agents met the same field, without which a mean score ranks nobody."""
        return is_balanced(self._run) and met_evenly(self._run)

    def in_peer_review(self, judge: str) -> bool:
        """Whether it is a reviewer, or their panel."""
        return any(name == judge or name.startswith(f"{judge}/") for name in self._reviewers)

    def bound(self, judgment: Judgment, judge: str) -> str | None:
        """The judgment's cluster; None if its match is withheld or set aside. Raises InputError if it is another run's."""
        asides = self._run.plan.stages[-1].set_aside
        if asides and any(each.match in aside for aside in asides for each in judgment.subjects):
            return None
        clusters: list[str] = []
        for subject in judgment.subjects:
            if subject.match in self._withheld and self._withheld[subject.match].hex() == subject.digest:
                continue
            played = self.matches.get(subject.match)
            if played is None and not self._holds_all:
                self._read(None)  # the judge is still at work
                played = self.matches.get(subject.match)
            seated = played and played.seats[subject.seat : subject.seat + 1] == (subject.agent,)
            if not (played and seated and played.digest.hex() == subject.digest):
                raise InputError(
                    f"{self.path}: {judge!r} judged a match {subject.match} that is not this run's. Move its "
                    f"folder out of judgments/, or for details: darkforest verify {self.path}"
                )
            clusters.append(played.cluster)
        if self._withheld and any(subject.match in self._withheld for subject in judgment.subjects):
            return None
        return intern(f"{clusters[0]}/{judgment.turn}") if self._by_turn else clusters[0]
