"""A judge's set, reduced to what statistics need. Text stays on disk.

An item has a settled preference only if every order was read and all say the same. A flip, a split vote and
a verdict that is missing stay what they are: none becomes a tie, a loss or a zero.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations, groupby
from operator import attrgetter
from sys import intern

import numpy as np

from ...engine.events import are_rivals
from ...judges.items import item_id, subject_id
from ...judges.replacing import Replacements
from ...judges.store import JudgmentSet
from ..novelty_answers import ScoredAnswer, answers_in
from .entries import Columns, Entries, Entry, Preference, Side, Vote, vote_of
from .facts import Facts
from .novelty_credit import NoveltyCredit

# From the side of subject 0. Only settled preferences are here.
LEAN: dict[Preference, int] = {0: 1, 1: -1, "tie": 0}


class Pair:
    """A judge's view of two seats, whether it compared them or scored each. The rest stays in its columns."""

    __slots__ = ("_columns", "_first", "_second", "lean", "preference")

    def __init__(self, entries: Sequence[Entry], preference: Preference, lean: float | None) -> None:
        self._columns, self._first = entries[0].columns, entries[0].row
        self._second = entries[1].row if len(entries) == 2 else None
        self.preference = preference
        self.lean = lean  # the mean of its verdicts, from 1 for subject 0 to -1; None if one is missing

    @property
    def settled(self) -> bool:
        return self.preference in LEAN

    @property
    def rows(self) -> tuple[int, ...]:
        """Of one entry about both seats, or of one about each."""
        return (self._first,) if self._second is None else (self._first, self._second)

    @property
    def entries(self) -> tuple[Entry, ...]:
        first = Entry(self._columns, self._first)
        return (first,) if self._second is None else (first, Entry(self._columns, self._second))

    @property
    def sides(self) -> tuple[Side, Side]:
        side, first = self._columns.side, self._first
        return side(first, 0), side(first, 1) if self._second is None else side(self._second, 0)

    @property
    def match(self) -> int:
        """Of its first side."""
        return self._columns.matches[0][self._first]

    @property
    def cluster(self) -> str:
        return self._columns.clusters[self._first]

    @property
    def agents(self) -> tuple[str, ...]:
        markings = self._columns.markings
        return markings[self._first].agents + (() if self._second is None else markings[self._second].agents)

    @property
    def own(self) -> tuple[int, ...]:
        markings = self._columns.markings
        is_second_own = self._second is not None and markings[self._second].own
        return markings[self._first].own + ((1,) if is_second_own else ())

    @property
    def length_gap(self) -> int:
        """How much more subject 0 wrote."""
        ours, theirs = self._columns.lengths
        return ours[self._first] - (theirs[self._first] if self._second is None else ours[self._second])


def _majority(winners: Sequence[Preference]) -> Preference:
    if len(winners) == 1:
        return winners[0]
    (best, most), *rest = Counter(winners).most_common(2)
    return "split" if rest and rest[0][1] == most else best


def _higher(ours: float, theirs: float) -> Preference:
    return "tie" if ours == theirs else int(theirs > ours)


class Verdicts:
    """Raises Damage where the set is unsound, or is about other matches than the run's."""

    def __init__(self, source: JudgmentSet, facts: Facts) -> None:
        self.source, self.info, self.name = source, source.info, source.info.name
        self.probes: dict[tuple[str, str, int | None, int], Vote] = {}  # by probe, item, first and target
        self._solo, self.unit = facts.solo, facts.unit
        self._peer = facts.in_peer_review(self.name)
        self.same_items, self.references = facts.same_items, facts.references
        self._facts = facts
        # Pairs with an answer that novelty flagged. The verdict does not say which, so it enters no ranking.
        self.flagged_pairs: set[str] = set()
        credit = NoveltyCredit(self.info, facts.sets) if facts.method.novelty_credit else None
        columns, replacements, replaced = Columns(), Replacements(), set[int]()
        for number, judgment in enumerate(source.judgments()):
            if (cluster := facts.bound(judgment, self.name)) is None:
                continue
            if judgment.probe is not None:
                vote, target = vote_of(judgment, number), int(judgment.details.get("target") == 1)
                self.probes[intern(judgment.probe), judgment.item, vote.first, target] = vote
                continue
            columns.add(judgment, number, cluster)
            if credit and credit.affects(judgment):
                if len(judgment.subjects) == 1:
                    columns.credit(credit.score(judgment))
                elif judgment.status == "ok":
                    self.flagged_pairs.add(judgment.item)
            replaced |= replacements.add(judgment, number)
        self.entries = columns.close(replaced)

    @property
    def in_broken_deals(self) -> Collection[int]:
        """The matches whose deal lacks a rotation, and so enters no ranking. Agents that play alone have none."""
        return () if self.same_items else self._facts.in_broken_deals

    def by_order(self, entry: Entry, dimension: str | None = None) -> dict[int | None, Preference]:
        """Its word in each order. People's votes are pooled, since two voters who differ are no flip."""
        groups: defaultdict[int | None, list[Preference]] = defaultdict(list)
        unread: dict[int | None, Preference] = {}
        for vote in entry.markings:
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
            ours, theirs = entries[0].score(dimension), entries[1].score(dimension)
            if ours is not None and theirs is not None:
                return _higher(ours, theirs)
            return next((e.votes[-1].status for e in entries if not e.read), "unparsed")
        said = list(self.by_order(entries[0], dimension).values())
        if unsettled := [each for each in said if each not in LEAN]:
            return unsettled[0]
        return said[0] if len(set(said)) == 1 else "flip"

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """In the order of their sides."""
        items, pairs = list[str](), list[Pair]()
        for item, pair in chain(self._implied(), self._compared()):
            items.append(item)
            pairs.append(pair)
        # One match at a time, since the sides of all pairs would take more memory than the pairs.
        by_match = np.argsort(np.fromiter((pair.match for pair in pairs), np.int64), kind="stable")
        return {
            items[place]: pairs[place]
            for _, places in groupby(map(int, by_match), lambda place: pairs[place].match)
            for place in sorted(places, key=lambda place: (pairs[place].sides, items[place]))
        }

    @cached_property
    def scored(self) -> Entries:
        return self.entries.where(lambda entry: not entry.is_pair)

    @property
    def ground(self) -> Collection[str]:
        """What two judges must both have judged for their rankings to compare.

        That is its pairs. In a gauntlet it is the contestants' seats, since no contestant's figure rests on another.
        """
        return self._by_seat if self.references else self.pairs

    def entries_on(self, ground: Iterable[str]) -> Entries:
        """Those behind a part of its `ground`."""
        if self.references:
            return self.entries.at(row for seat in ground for row in self._by_seat[seat])
        return self.entries.at(row for item in ground for row in self.pairs[item].rows)

    def pairs_on(self, ground: Collection[str]) -> Collection[str]:
        """The keys of `pairs` behind a part of its `ground`."""
        return [entry.item for entry in self.entries_on(ground)] if self.references else ground

    @cached_property
    def _by_seat(self) -> dict[str, list[int]]:
        """The rows of the entries about each."""
        found: dict[str, list[int]] = {}
        for entries in self.entries.by_match():
            for sides, _, turn, row in sorted((e.sides, e.item, e.turn, e.row) for e in entries):
                for side in sides:
                    if side.agent not in self.references:
                        found.setdefault(item_id([subject_id(side.match, side.seat)], turn), []).append(row)
        return found

    @cached_property
    def novelty_answers(self) -> list[ScoredAnswer]:
        """Only for a novelty judge that gives scores."""
        return answers_in(self.source)

    @cached_property
    def dimensions(self) -> set[str]:
        return {name for vote in self.entries.markings() for name in vote.dimensions}

    def _compared(self) -> Iterator[tuple[str, Pair]]:
        for entry in self.entries:
            if entry.is_pair:
                votes = entry.markings
                leans = [LEAN[vote.winner] for vote in votes if vote.winner is not None]
                lean = sum(leans) / len(leans) if len(leans) == len(votes) else None
                yield entry.item, Pair([entry], self.preference([entry]), lean)

    def _implied(self) -> Iterator[tuple[str, Pair]]:
        """The pairs that a judge of pairs would have been given, under the same ids.

        A gauntlet's contestants never meet, so two of them are also a pair where they had the same seat of one deal.
        """
        for entries in self.scored.by_deal() if self._solo else self.scored.by_match():
            yield from self._among(entries, by_seat=False)
        if self.references:
            for entries in self.scored.by_deal():
                yield from self._among((e for e in entries if e.agent not in self.references), by_seat=True)

    def _among(self, entries: Iterable[Entry], by_seat: bool) -> Iterator[tuple[str, Pair]]:
        tables: defaultdict[tuple[int | None, int | None], list[Entry]] = defaultdict(list)
        for entry in entries:
            tables[entry.seat if by_seat else None, entry.turn].append(entry)
        for (_, turn), table in tables.items():
            table.sort(key=attrgetter("match", "seat"))
            seated = [(entry, entry.agent, subject_id(entry.match, entry.seat)) for entry in table]
            teams = () if by_seat else self._facts.matches[table[0].match].teams
            for (first, ours, our_id), (second, theirs, their_id) in combinations(seated, 2):
                if ours != theirs and (not teams or are_rivals(teams, first.seat, second.seat)):
                    preference = self.preference((first, second))
                    pair = Pair((first, second), preference, LEAN.get(preference))
                    yield item_id([our_id, their_id], turn), pair

    def own_model_warning(self) -> list[str]:
        if self._peer:  # by design, and its report measures the effect
            return []
        own = {entry.agents[index] for entry in self.entries for index in entry.own}
        agents = ", ".join(sorted(own))
        return [f"{self.name} judged its own model ({agents}), and may favour it."] if own else []
