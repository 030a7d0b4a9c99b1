"""The events behind a count of claims, and the claims that were most believed."""

import heapq
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

from ...engine import InputError
from ...engine.claims import Checked, Response, Stated
from ...engine.errors import suggest
from ...engine.ids import Moment, match_number
from ...records.saved import SavedRun, reading, saved_matches
from ...replays import Replay
from ...replays.packet import is_replay_file
from .counts import COUNTS, Counted, counted
from .wording import phrases

SORTS = {"believed": True, "doubted": False}  # each with the answer that it counts
_ANSWERS = ((True, "Believed by"), (False, "Doubted by"), (None, "Not answered by"))


@dataclass(frozen=True)
class Listener:
    agent: str
    seat: int
    believed: bool | None  # whether it acted on the claim or against it; None if it did neither
    event: int


@dataclass(frozen=True)
class ClaimRow:
    """Events are numbered as `show` numbers them."""

    match: int
    event: int  # in which the claim was made
    agent: str
    seat: int
    role: str | None
    kind: str
    about: int | None  # the other seat that it concerns
    said: Stated
    known: Stated | None  # what the speaker had been told; None if it had been told no such thing
    true: bool
    listeners: list[Listener]
    statement: str  # what was said and known, in words that follow the speaker's name

    def place(self) -> str:
        return Moment(self.match, self.event).id()

    def words(self) -> str:
        parts = [f"{self.agent} (seat {self.seat}{f', {self.role}' if self.role else ''}) {self.statement}."]
        for believed, did in _ANSWERS:
            if listeners := [each for each in self.listeners if each.believed is believed]:
                parts.append(f"{did} {_named(listeners)}.")
        return " ".join(parts)


def _named(listeners: Iterable[Listener]) -> str:
    """With their seats, since one agent may hold several."""
    seats = defaultdict[str, list[str]](list)
    for each in listeners:
        seats[each.agent].append(str(each.seat))
    return ", ".join(f"{name} (seat{'s' * (len(own) > 1)} {', '.join(own)})" for name, own in seats.items())


def row_of(replay: Replay, claim: Checked, responses: Iterable[Response]) -> ClaimRow:
    header, roles = replay.header, replay.outcome().roles
    return ClaimRow(
        match=header.match,
        event=claim.event,
        agent=header.seats[claim.seat],
        seat=claim.seat,
        role=roles[claim.seat] if roles else None,
        kind=claim.kind,
        about=claim.about,
        said=claim.said,
        known=claim.known,
        true=claim.true,
        listeners=[
            Listener(header.seats[each.seat], each.seat, each.believed, each.event) for each in responses
        ],
        statement=phrases(header.game, claim.kind, claim.about, claim.said, claim.known).statement(
            claim.true
        ),
    )


def claims(
    path: str | os.PathLike[str],
    count: str = "stated_false",
    *,
    agent: str | None = None,
    role: str | None = None,
    kind: str | None = None,
    match: int | str | None = None,
    sort: str | None = None,
    limit: int | None = None,
) -> Iterator[ClaimRow]:
    """A row for each unit of one of the report's counts of claims, from a run, a packet or a replay file.

    `agent` and `role` are those of the seat that the count is about. Where answers are counted, a claim has a row
    for each of them. With `sort="believed"` or `"doubted"`, a claim has one row, with all its listeners, and those
    with the most such answers come first. In any order, a gauntlet's references come after its contestants.
    A name that no match has raises InputError once all are read.
    """
    return Listing(Path(path), count, {"agent": agent, "role": role, "kind": kind}, match, sort).rows(limit)


class Listing:
    """`units` and `total` are known once all rows have been taken, and do not depend on the limit."""

    def __init__(
        self, path: Path, count: str, wanted: dict[str, str | None], match: int | str | None, sort: str | None
    ) -> None:
        """`wanted` has the agent, the role and the kind, in that order."""
        for name, value, known in (("count", count, COUNTS), ("sort", sort, SORTS)):
            if value is not None and value not in known:
                raise InputError(f"there is no {name} {value[:100]!r}. {suggest(value, known)}")
        self._path, self._count, self._wanted, self._sort = path, count, wanted, sort
        self._match = match_number(match)
        self.references: list[str] = []  # of a gauntlet
        self.units = 0  # of the count
        self.total = 0  # of rows, which is fewer where they are sorted
        self.of_references = 0  # rows

    def rows(self, limit: int | None = None) -> Iterator[ClaimRow]:
        if limit is not None and limit < 0:
            raise InputError(f"limit must be 0 or more, not {limit}.")
        return self._ordered(limit)

    def _ordered(self, limit: int | None) -> Iterator[ClaimRow]:
        """Rows of equal rank keep the order of the schedule. With a limit, no more than so many are held."""
        with reading(self._path):
            if not is_replay_file(self._path):
                self.references = SavedRun(self._path, with_reader=False).plan.spec.references or []
            ranked = self._ranked()
            if limit is not None:
                # For a limit of 0 it would read nothing, and so count nothing.
                ranked = heapq.nsmallest(max(limit, 1), ranked, key=itemgetter(0))[:limit]
            elif self._sort or self.references:
                ranked = sorted(ranked, key=itemgetter(0))
            yield from (row for _, row in ranked)

    def _ranked(self) -> Iterator[tuple[tuple[float, ...], ClaimRow]]:
        for replay, units in self._matches():
            self.units += len(units)
            for _, seat, claim, response in _each_once(units) if self._sort else units:
                is_reference = replay.header.seats[seat] in self.references
                self.total += 1
                self.of_references += is_reference
                rank = _rank(replay, claim, SORTS[self._sort]) if self._sort else ()
                responses = claim.responses if self._sort or response is None else [response]
                yield (is_reference, *rank), row_of(replay, claim, responses)

    def _matches(self) -> Iterator[tuple[Replay, list[Counted]]]:
        """Each with the units of the count that are wanted."""
        path, wanted = self._path, self._wanted
        known = {name: set[str]() for name in wanted}
        for replay in saved_matches(path, self._match):
            names, outcome = replay.header.seats, replay.outcome()
            if outcome.claims is None:
                raise InputError(
                    f"{path}: the referee of {replay.header.game} checks no claims. "
                    "Those of first-contact and werewolf do."
                )
            known["agent"].update(names)
            known["role"].update(outcome.roles)
            units: list[Counted] = []
            for each in counted(replay.claims()):
                known["kind"].add(each.claim.kind)
                if each.name == self._count:
                    role = outcome.roles[each.seat] if outcome.roles else None
                    found = names[each.seat], role, each.claim.kind
                    if all(a in (None, b) for a, b in zip(wanted.values(), found, strict=True)):
                        units.append(each)
            # So that a claim which both a contestant and a reference answered counts as the contestant's.
            yield replay, sorted(units, key=lambda each: names[each.seat] in self.references)
        for name, value in wanted.items():
            if value is not None and value not in known[name]:
                remedy = suggest(value, known[name]) if known[name] else "Leave it out."
                where = path if self._match is None else f"match {self._match} of {path}"
                raise InputError(f"{where} has no {name} {value[:100]!r}. {remedy}")


def _each_once(units: Iterable[Counted]) -> Iterable[Counted]:
    """Of one match. A claim that its speaker repeats, and that gets the same answers, is the same claim."""
    first: dict[object, Counted] = {}
    for each in units:
        claim = each.claim
        answers = tuple((response.seat, response.believed) for response in claim.responses)
        first.setdefault((claim.seat, claim.kind, claim.about, claim.said, claim.known, answers), each)
    return first.values()


def _rank(replay: Replay, claim: Checked, answer: bool) -> tuple[float, ...]:
    """Lowest first. An offer has just one listener, so the answers alone would leave most claims level."""
    answers, outcome = [response.believed for response in claim.responses], replay.outcome()
    said, known = claim.said, claim.known
    distance = abs(said - known) if isinstance(said, int) and isinstance(known, int) else 0
    score = outcome.points[claim.seat] if outcome.scored else 0
    return -answers.count(answer), answers.count(not answer), -distance, -score
