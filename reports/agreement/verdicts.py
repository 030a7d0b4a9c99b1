"""A judge's set, reduced to what statistics need. Text stays on disk.

An item has a settled preference only if every order was read and all say the same. A flip, a split vote and
a verdict that is missing stay what they are: none becomes a tie, a loss or a zero.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from sys import intern
from typing import NamedTuple, cast

from ...engine.events import are_rivals
from ...judges.items import item_id, subject_id
from ...judges.judgment import Judgment
from ...judges.replacing import Replacements
from ...judges.store import JudgmentSet
from ..novelty_answers import ScoredAnswer, answers_in
from .facts import Facts
from .novelty_credit import NoveltyCredit

Preference = int | str
# From the side of subject 0. Only settled preferences are here.
LEAN: dict[Preference, int] = {0: 1, 1: -1, "tie": 0}
# Shared by all that have none: an empty one for each takes more room than the verdict.
_NO_DIMENSIONS: dict[str, float | str] = {}
_NOBODY = frozenset[int]()


class Side(NamedTuple):
    match: int
    seat: int
    agent: str
    length: int


class Vote(NamedTuple):
    number: int  # of the judgment in its set, from 0
    first: int | None
    status: str
    winner: Preference | None
    score: float | None
    dimensions: dict[str, float | str]
    bad_cites: bool


@dataclass(slots=True)
class Entry:
    """All that one judge said about one item."""

    sides: tuple[Side, ...]
    deal: int
    turn: int | None
    cluster: str
    own: frozenset[int]
    votes: list[Vote]
    credit: float | None = None  # stands in for the score, where that rests on novelty that earns nothing

    @property
    def read(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.status == "ok"]

    def score(self, dimension: str | None = None) -> float | None:
        if dimension is None and self.credit is not None:
            return self.credit
        said = (vote.score if dimension is None else vote.dimensions.get(dimension) for vote in self.read)
        scores = [score for score in said if isinstance(score, int | float)]
        return sum(scores) / len(scores) if scores else None


class Pair(NamedTuple):
    """A judge's view of two seats, whether it compared them or scored each."""

    sides: tuple[Side, ...]
    cluster: str
    own: frozenset[int]
    preference: Preference
    lean: float | None  # the mean of its verdicts, from 1 for subject 0 to -1; None if one is missing
    entries: tuple[Entry, ...]

    @property
    def settled(self) -> bool:
        return self.preference in LEAN


def vote_of(judgment: Judgment, number: int) -> Vote:
    first = judgment.order[0] if judgment.order and len(judgment.order) == 2 else None
    dimensions = cast(dict[str, float | str], judgment.dimensions) or _NO_DIMENSIONS
    said = intern(judgment.status), judgment.winner, judgment.score
    return Vote(number, first, *said, dimensions, bool(judgment.bad_cites))


def _own(judgment: Judgment) -> frozenset[int]:
    named, everyone = judgment.details.get("own"), range(len(judgment.subjects))
    if isinstance(named, list):
        return frozenset(index for index in everyone if index in named)
    return frozenset(everyone if "own model" in judgment.flags and len(everyone) == 1 else ())


def _majority(winners: Sequence[Preference]) -> Preference:
    (best, most), *rest = Counter(winners).most_common(2)
    return "split" if rest and rest[0][1] == most else best


def _higher(ours: float, theirs: float) -> Preference:
    return "tie" if ours == theirs else int(theirs > ours)


def _id(sides: Sequence[Side], turn: int | None) -> str:
    return item_id([subject_id(side.match, side.seat) for side in sides], turn)


class Verdicts:
    """Raises Damage where the set is unsound, or is about other matches than the run's."""

    def __init__(self, source: JudgmentSet, facts: Facts) -> None:
        self.source, self.info, self.name = source, source.info, source.info.name
        self.entries: dict[str, Entry] = {}
        self.probes: dict[tuple[str, str, int | None, int], Vote] = {}  # by probe, item, first and target
        self._solo, self.unit = facts.solo, facts.unit
        self._peer = facts.in_peer_review(self.name)
        self.same_items, self.references = facts.same_items, facts.references
        self._facts = facts
        # Pairs with an answer that novelty flagged. The verdict does not say which, so it enters no ranking.
        self.flagged_pairs: set[str] = set()
        credit = NoveltyCredit(self.info, facts.sets) if facts.method.novelty_credit else None
        replacements = Replacements()
        for number, judgment in enumerate(source.judgments()):
            cluster, vote, item = facts.bound(judgment, self.name), vote_of(judgment, number), judgment.item
            if cluster is None:
                continue
            if judgment.probe is not None:
                target = int(judgment.details.get("target") == 1)
                self.probes[judgment.probe, item, vote.first, target] = vote
                continue
            if item not in self.entries:
                sides = tuple(Side(s.match, s.seat, intern(s.agent), s.length) for s in judgment.subjects)
                self.entries[item] = Entry(
                    sides, judgment.deal, judgment.turn, cluster, _own(judgment) or _NOBODY, []
                )
            entry = self.entries[item]
            if credit and credit.affects(judgment):
                if len(entry.sides) == 1:
                    entry.credit = credit.score(judgment)
                elif judgment.status == "ok":
                    self.flagged_pairs.add(item)
            replaced = replacements.add(judgment, number)
            entry.votes = [old for old in entry.votes if old.number not in replaced] + [vote]

    def in_broken_deal(self, sides: Sequence[Side]) -> bool:
        """Whether their deal lacks a rotation, and so enters no ranking. Agents that play alone have none."""
        return not self.same_items and sides[0].match in self._facts.in_broken_deals

    def by_order(self, entry: Entry, dimension: str | None = None) -> dict[int | None, Preference]:
        """Its word in each order. People's votes are pooled, since two voters who differ are no flip."""
        groups: defaultdict[int | None, list[Preference]] = defaultdict(list)
        unread: dict[int | None, Preference] = {}
        for vote in entry.votes:
            order = None if self.info.kind == "person" else vote.first
            winner = vote.winner if dimension is None else vote.dimensions.get(dimension)
            if vote.status == "ok" and winner in LEAN:
                groups[order].append(winner if isinstance(winner, str) else int(winner))
            else:
                unread[order] = "unparsed" if vote.status == "ok" else vote.status
        return unread | {order: _majority(winners) for order, winners in groups.items()}

    def preference(self, entries: Sequence[Entry], dimension: str | None = None) -> Preference:
        """Of one entry about a pair, or of two that each score a seat."""
        if len(entries) == 2:
            ours, theirs = (entry.score(dimension) for entry in entries)
            if ours is not None and theirs is not None:
                return _higher(ours, theirs)
            return next((e.votes[-1].status for e in entries if not e.read), "unparsed")
        said = list(self.by_order(entries[0], dimension).values())
        if unsettled := [each for each in said if each not in LEAN]:
            return unsettled[0]
        return said[0] if len(set(said)) == 1 else "flip"

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        found = dict(self._implied())
        for item, entry in self.entries.items():
            if len(entry.sides) == 2:
                leans = [LEAN[vote.winner] for vote in entry.votes if vote.winner is not None]
                lean = sum(leans) / len(leans) if len(leans) == len(entry.votes) else None
                preference = self.preference([entry])
                found[item] = Pair(entry.sides, entry.cluster, entry.own, preference, lean, (entry,))
        return dict(sorted(found.items(), key=lambda each: (each[1].sides, each[0])))

    @cached_property
    def scored(self) -> dict[str, Entry]:
        return {item: entry for item, entry in self.entries.items() if len(entry.sides) == 1}

    @property
    def ground(self) -> Collection[str]:
        """What two judges must both have judged for their rankings to compare.

        That is its pairs. In a gauntlet it is the contestants' seats, since no contestant's figure rests on another.
        """
        return self._by_seat if self.references else self.pairs

    def entries_on(self, ground: Iterable[str]) -> list[str]:
        """The keys of `entries` behind a part of its `ground`."""
        if self.references:
            return [item for seat in ground for item in self._by_seat[seat]]
        if not self.scored:
            return list(ground)
        return list(dict.fromkeys(_id(e.sides, e.turn) for item in ground for e in self.pairs[item].entries))

    @cached_property
    def _by_seat(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for item, entry in sorted(self.entries.items(), key=lambda each: (each[1].sides, each[0])):
            for side in entry.sides:
                if side.agent not in self.references:
                    found.setdefault(_id([side], entry.turn), []).append(item)
        return found

    @cached_property
    def novelty_answers(self) -> list[ScoredAnswer]:
        """Only for a novelty judge that gives scores."""
        return answers_in(self.source)

    @property
    def matches(self) -> int:
        return len({side.match for entry in self.entries.values() for side in entry.sides})

    @cached_property
    def dimensions(self) -> set[str]:
        return {name for entry in self.entries.values() for vote in entry.votes for name in vote.dimensions}

    def _implied(self) -> Iterator[tuple[str, Pair]]:
        """The pairs that a judge of pairs would have been given, under the same ids.

        A gauntlet's contestants never meet, so two of them are also a pair where they had the same seat of one deal.
        """
        tables: defaultdict[tuple[int, int | None, int | None], list[Entry]] = defaultdict(list)
        for entry in self.scored.values():
            (side,) = entry.sides
            tables[entry.deal if self._solo else side.match, None, entry.turn].append(entry)
            if self.references and side.agent not in self.references:
                tables[entry.deal, side.seat, entry.turn].append(entry)
        for (_, seat, turn), table in tables.items():
            for two in combinations(sorted(table, key=lambda entry: entry.sides), 2):
                sides = two[0].sides + two[1].sides
                teams = self._facts.matches[sides[0].match].teams if seat is None else ()
                if sides[0].agent != sides[1].agent and (
                    not teams or are_rivals(teams, sides[0].seat, sides[1].seat)
                ):
                    own = frozenset(index for index in (0, 1) if two[index].own)
                    preference = self.preference(two)
                    pair = Pair(sides, two[0].cluster, own, preference, LEAN.get(preference), two)
                    yield _id(sides, turn), pair

    def own_model_warning(self) -> list[str]:
        if self._peer:  # by design, and its report measures the effect
            return []
        own = [entry.sides[index].agent for entry in self.entries.values() for index in entry.own]
        agents = ", ".join(sorted(set(own)))
        return [f"{self.name} judged its own model ({agents}), and may favour it."] if own else []
