"""A judge's judgments in columns, a row for each. An object for each would take several times the memory.

An `Entry` is a view of the rows about one item, and is made when it is asked for.
"""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby, repeat
from math import isnan, nan
from sys import intern
from typing import NamedTuple, cast

import numpy as np

from ...judges.items import item_id, subject_id
from ...judges.judgment import Judgment
from ..ratings.clusters import Ints

Preference = int | str
_NONE = -1  # in a column of whole numbers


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


class Marking(NamedTuple):
    """The part of a judgment that takes few values, so that rows can share it."""

    first: int | None
    status: str
    winner: Preference | None
    dimensions: dict[str, float | str]
    bad_cites: bool
    agents: tuple[str, ...]
    own: tuple[int, ...]  # the subjects that are the judge's own model


def _first(judgment: Judgment) -> int | None:
    return judgment.order[0] if judgment.order and len(judgment.order) == 2 else None


def vote_of(judgment: Judgment, number: int) -> Vote:
    return Vote(number, _first(judgment), intern(judgment.status), judgment.winner, judgment.score)


def _own(judgment: Judgment) -> tuple[int, ...]:
    named, subjects = judgment.details.get("own"), len(judgment.subjects)
    if isinstance(named, list):
        return tuple(index for index in range(subjects) if index in named)
    return (0,) if "own model" in judgment.flags and subjects == 1 else ()


def _mean(scores: Sequence[float]) -> float | None:
    return sum(scores) / len(scores) if scores else None


def _next_alike(columns: Sequence[Ints]) -> Ints:
    """For each row, the next that equals it in every column."""
    order = np.lexsort(columns)
    alike = np.logical_and.reduce([np.diff(column[order]) == 0 for column in columns])
    following = np.full(len(order), _NONE, dtype=np.int64)
    following[order[:-1][alike]] = order[1:][alike]
    return following


def _ints(column: "array[int]") -> Ints:
    return np.frombuffer(column, dtype=np.int64)


def _column(values: Ints) -> "array[int]":
    return array("q", values.astype(np.int64, copy=False).tobytes())


class Columns:
    """Is given one set's judgments in their order, and then closed."""

    def __init__(self) -> None:
        self.numbers, self.deals, self.turns = array("q"), array("q"), array("q")
        # By subject. The second's are `_NONE` in a judgment of one seat.
        self.matches, self.seats, self.lengths = ((array("q"), array("q")) for _ in range(3))
        self.scores = array("d")  # NaN where there is none
        self.clusters: list[str] = []
        self.markings: list[Marking] = []
        self.means = array("d")  # in an item's first row, its score over all its rows
        self._following = array("q")  # the next row about the same item
        self._replaced: Collection[int] = ()
        self._credits: dict[int, float | None] = {}
        self._shared: dict[object, Marking] = {}

    def add(self, judgment: Judgment, number: int, cluster: str) -> None:
        subjects = judgment.subjects
        self.numbers.append(number)
        self.deals.append(judgment.deal)
        self.turns.append(_NONE if judgment.turn is None else judgment.turn)
        for place in (0, 1):
            subject = subjects[place] if place < len(subjects) else None
            self.matches[place].append(subject.match if subject else _NONE)
            self.seats[place].append(subject.seat if subject else _NONE)
            self.lengths[place].append(subject.length if subject else _NONE)
        self.scores.append(nan if judgment.score is None else judgment.score)
        self.clusters.append(cluster)
        verdict = _first(judgment), judgment.status, judgment.winner
        rest = bool(judgment.bad_cites), tuple([subject.agent for subject in subjects]), _own(judgment)
        key = (*verdict, *rest, *judgment.dimensions.items())
        if (marking := self._shared.get(key)) is None:
            dimensions = cast(dict[str, float | str], judgment.dimensions)
            marking = self._shared[key] = Marking(*verdict, dimensions, *rest)
        self.markings.append(marking)

    def credit(self, score: float | None) -> None:
        """Stands in for the score of the item just added, where that rests on novelty that earns nothing."""
        self._credits[len(self.numbers) - 1] = score

    def close(self, replaced: Collection[int]) -> "Entries":
        """The items, in the order of their first judgments. `replaced` are the numbers of those that do not count."""
        self._replaced, self._shared = replaced, {}
        following = _next_alike(self.keys())
        self._following = _column(following)
        is_first = np.ones(len(following), dtype=np.bool_)
        is_first[following[following != _NONE]] = False
        firsts = _column(np.flatnonzero(is_first))
        self.means = array("d", [nan]) * len(following)
        for first in firsts:
            if self.matches[1][first] == _NONE and (score := self._score(first)) is not None:
                self.means[first] = score
        return Entries(self, firsts)

    def _score(self, first: int) -> float | None:
        credit, row = None, first
        while self._credits and row != _NONE:
            credit, row = self._credits.get(row, credit), self._following[row]
        if credit is not None:
            return credit
        return _mean([score for row in self.counted(first) if not isnan(score := self.scores[row])])

    def keys(self) -> list[Ints]:
        """The columns that tell items apart."""
        return [_ints(column) for column in (*self.matches, *self.seats, self.turns)]

    def counted(self, row: int) -> list[int]:
        """The rows of the item that begins at `row`, without those that were replaced."""
        found: list[int] = []
        while row != _NONE:
            if self.numbers[row] not in self._replaced:
                found.append(row)
            row = self._following[row]
        return found

    def side(self, row: int, place: int) -> Side:
        agent = self.markings[row].agents[place]
        return Side(self.matches[place][row], self.seats[place][row], agent, self.lengths[place][row])

    def subject(self, row: int, place: int) -> str:
        return subject_id(self.matches[place][row], self.seats[place][row])

    def vote(self, row: int) -> Vote:
        first, status, winner = self.markings[row][:3]
        score = self.scores[row]
        return Vote(self.numbers[row], first, status, winner, None if isnan(score) else score)


class Entry:
    """All that one judge said about one item. `match`, `seat` and `agent` are those of its first side."""

    __slots__ = ("columns", "row")

    def __init__(self, columns: Columns, row: int) -> None:
        self.columns, self.row = columns, row

    @property
    def item(self) -> str:
        return item_id(
            [self.columns.subject(self.row, place) for place in range(len(self.agents))], self.turn
        )

    @property
    def sides(self) -> tuple[Side, ...]:
        first = self.columns.side(self.row, 0)
        return (first, self.columns.side(self.row, 1)) if self.is_pair else (first,)

    @property
    def is_pair(self) -> bool:
        return self.columns.matches[1][self.row] != _NONE

    @property
    def match(self) -> int:
        return self.columns.matches[0][self.row]

    @property
    def seat(self) -> int:
        return self.columns.seats[0][self.row]

    @property
    def agent(self) -> str:
        return self.columns.markings[self.row].agents[0]

    @property
    def agents(self) -> tuple[str, ...]:
        return self.columns.markings[self.row].agents

    @property
    def own(self) -> tuple[int, ...]:
        return self.columns.markings[self.row].own

    @property
    def deal(self) -> int:
        return self.columns.deals[self.row]

    @property
    def turn(self) -> int | None:
        turn = self.columns.turns[self.row]
        return None if turn == _NONE else turn

    @property
    def cluster(self) -> str:
        return self.columns.clusters[self.row]

    @property
    def markings(self) -> list[Marking]:
        """One for each of its `votes`."""
        return [*map(self.columns.markings.__getitem__, self.columns.counted(self.row))]

    @property
    def numbers(self) -> list[int]:
        """Of its `votes`."""
        return [*map(self.columns.numbers.__getitem__, self.columns.counted(self.row))]

    @property
    def votes(self) -> list[Vote]:
        return [*map(self.columns.vote, self.columns.counted(self.row))]

    @property
    def read(self) -> list[Vote]:
        return [vote for vote in self.votes if vote.status == "ok"]

    def score(self, dimension: str | None = None) -> float | None:
        if dimension is None:
            score = self.columns.means[self.row]
            return None if isnan(score) else score
        said = [each.dimensions.get(dimension) for each in self.markings if each.status == "ok"]
        return _mean([score for score in said if isinstance(score, int | float)])


class Entries:
    """Some of one judge's items, by their first rows."""

    def __init__(self, columns: Columns, rows: Iterable[int]) -> None:
        self._columns, self._rows = columns, array("q", rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Entry]:
        return map(Entry, repeat(self._columns), self._rows)

    def where(self, keep: Callable[[Entry], object]) -> "Entries":
        return Entries(self._columns, (entry.row for entry in self if keep(entry)))

    def at(self, rows: Iterable[int]) -> "Entries":
        """Each once, where it first comes."""
        wanted = _ints(array("q", rows))
        return Entries(self._columns, _column(wanted[np.sort(np.unique(wanted, return_index=True)[1])]))

    def markings(self) -> Iterator[Marking]:
        """Of all their votes."""
        columns = self._columns
        return (columns.markings[row] for first in self._rows for row in columns.counted(first))

    def matches(self) -> Sequence[int]:
        """Those of all their sides, each once and in order."""
        rows = _ints(self._rows)
        found = np.union1d(*(_ints(column)[rows] for column in self._columns.matches))
        return _column(found[found != _NONE])

    def by_deal(self) -> Iterator[Iterator[Entry]]:
        return self._grouped(self._columns.deals)

    def by_match(self) -> Iterator[Iterator[Entry]]:
        return self._grouped(self._columns.matches[0])

    def _grouped(self, column: "array[int]") -> Iterator[Iterator[Entry]]:
        rows = _ints(self._rows)
        ordered = _column(rows[np.argsort(_ints(column)[rows], kind="stable")])
        return (map(Entry, repeat(self._columns), group) for _, group in groupby(ordered, column.__getitem__))

    def beside(self, other: "Entries") -> Iterator[tuple[Entry, Entry]]:
        """Two judges' entries on each item that both have, in the order of these."""
        ours, theirs = _ints(self._rows), _ints(other._rows)
        keys = zip(self._columns.keys(), other._columns.keys(), strict=True)
        following = _next_alike([np.concatenate([a[ours], b[theirs]]) for a, b in keys])[: len(ours)]
        shared = following != _NONE
        found = Entries(other._columns, _column(theirs[following[shared] - len(ours)]))
        return zip(Entries(self._columns, _column(ours[shared])), found, strict=True)
