"""Pairwise results, summed by cluster as they stream past. Sums are exact, so order cannot matter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...engine import InputError
from ...engine.events import are_rivals
from .clusters import BLOCKS, Cluster, Clusters, Floats, Ints, alphabetical, places_of

MAX_PLAYERS = 1000  # a fit's time grows with the cube

_UNIT = 720_720  # a weight of 1; every 1/n up to 1/16 is exact
_ALONE = BLOCKS  # the slot of comparisons that are each a cluster of their own
_SHAPE = (BLOCKS + 1, MAX_PLAYERS, MAX_PLAYERS, 3)  # slot, a, b, half-points for a
_BUFFER = 16_384


@dataclass(frozen=True, slots=True)
class HeadToHead:
    """Unweighted counts, from the side of `name`."""

    name: str
    opponent: str
    wins: int
    ties: int
    losses: int


class Cells(NamedTuple):
    """The sums in a canonical order, with players numbered by name and a < b."""

    names: list[str]
    a: Ints
    b: Ints
    halves: Ints  # 2 where a won, 1 for a tie, 0 where b won
    counts: Ints
    kind: Ints  # the kind of cluster that the cell belongs to
    weight: Floats  # in one cluster of that kind
    copies: Ints  # for each kind, how many identical clusters there are
    clusters: int  # before any folding

    def head_to_head(self) -> list[HeadToHead]:
        """Every pair that met, from both sides."""
        table = np.zeros((len(self.names), len(self.names), 3), dtype=np.int64)
        np.add.at(table, (self.a, self.b, 2 - self.halves), self.counts)
        np.add.at(table, (self.b, self.a, self.halves), self.counts)
        met: list[list[int]] = np.argwhere(table.any(axis=2)).tolist()
        return [HeadToHead(self.names[a], self.names[b], *table[a, b].tolist()) for a, b in met]


def check_players(players: int) -> None:
    if players > MAX_PLAYERS:
        raise InputError(f"there are over {MAX_PLAYERS:,} players, which is the limit. Rate fewer.")


def _summed(rows: Ints) -> Ints:
    """Rows of (slot, a, b, halves, count, weight), sorted, with one for each of the first four."""
    if not len(rows):
        return rows
    keys = np.asarray(np.ravel_multi_index(tuple(rows[:, :4].T), _SHAPE))
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    summed = rows[order[starts]]
    summed[:, 4:] = np.add.reduceat(rows[order, 4:], starts)
    return summed


def _half_points(ours: float, theirs: float) -> int:
    if ours == theirs:
        return 1
    return 2 if ours > theirs else 0


def _pairs(
    seats: Sequence[str], scores: Sequence[float], teams: Sequence[str]
) -> list[tuple[str, str, int, int]]:
    if len(seats) != len(scores):
        raise ValueError("there is not one score for each seat")
    weight = round(1 / max(len(seats) - 1, 1) * _UNIT)
    return [
        (seats[a], seats[b], _half_points(scores[a], scores[b]), weight)
        for a, b in combinations(range(len(seats)), 2)
        if seats[a] != seats[b] and are_rivals(teams, a, b)
    ]


class Comparisons:
    """What `rate` fits. A player against itself is skipped. Past 4,096 clusters, they share blocks."""

    def __init__(self, *, in_order: bool = False) -> None:
        """`in_order` is as for `Clusters`."""
        self._players: dict[str, int] = {}
        self._clusters = Clusters(in_order)
        self._rows: Ints = np.zeros((0, 6), dtype=np.int64)
        self._waiting: list[int] = []

    def add(self, a: str, b: str, result: float, cluster: Cluster, weight: float = 1) -> None:
        """`result` is for `a`: 1, 0.5 or 0."""
        if result not in (0, 0.5, 1) or not 1e-6 <= weight <= 1e6:
            raise ValueError(f"a result is 1, 0.5 or 0 and a weight 1e-6 to 1e6, not {result} and {weight}")
        if a == b:
            return
        self._add(a, b, int(2 * result), cluster, round(weight * _UNIT))

    def add_match(
        self, seats: Sequence[str], scores: Sequence[float], cluster: Cluster, teams: Sequence[str] = ()
    ) -> None:
        """Every pair of rivals, weighted so that without teams a seat's pairs add up to one comparison."""
        for a, b, halves, weight in _pairs(seats, scores, teams):
            self._add(a, b, halves, cluster, weight)

    def add_batch(
        self, results: Iterable[tuple[Sequence[str], Sequence[float], Sequence[str], Sequence[Cluster]]]
    ) -> None:
        """As `add_match` with these seats, scores and teams, once for each of their clusters."""
        pairs = [
            (pair, clusters)
            for seats, scores, teams, clusters in results
            for pair in _pairs(seats, scores, teams)
        ]
        slot_of, moved = self._clusters.slots(clusters for _, clusters in pairs)
        self._move(moved)
        for (a, b, halves, weight), clusters in pairs:
            rows = [0, self._player(a), self._player(b), halves, 1, weight] * len(clusters)
            rows[::6] = map(slot_of.__getitem__, clusters)
            self._wait(rows)

    def _add(self, a: str, b: str, halves: int, cluster: Cluster, weight: int) -> None:
        self._wait([self._slot(cluster), self._player(a), self._player(b), halves, 1, weight])

    def _wait(self, rows: list[int]) -> None:
        self._waiting += rows
        if len(self._waiting) > 6 * _BUFFER and len(self._waiting) > self._rows.size // 2:
            self._flush()

    def add_many(
        self,
        a: Sequence[str],
        b: Sequence[str],
        results: Sequence[float] | Floats,
        clusters: Sequence[Cluster] | None = None,
    ) -> None:
        """Columns of comparisons of weight 1. Without `clusters`, each is a cluster of its own."""
        halves = 2 * np.asarray(results, dtype=np.float64)
        if not np.isin(halves, (0, 1, 2)).all():
            raise ValueError("a result is 1, 0.5 or 0")
        if not len(a) == len(b) == len(halves) == len(a if clusters is None else clusters):
            raise ValueError("the columns differ in length")
        kept = [row for row in range(len(a)) if a[row] != b[row]]
        rows = np.full((len(kept), 6), (_ALONE, 0, 0, 0, 1, _UNIT), dtype=np.int64)
        if clusters is not None:
            slots, moved = self._clusters.slots([(clusters[row] for row in kept)])
            self._move(moved)
            rows[:, 0] = [slots[clusters[row]] for row in kept]
        for column, names in ((1, a), (2, b)):
            numbers = {name: self._player(name) for name in dict.fromkeys(names[row] for row in kept)}
            rows[:, column] = [numbers[names[row]] for row in kept]
        rows[:, 3] = halves[kept]
        self._rows = _summed(np.concatenate([self._rows, rows]))

    def cells(self) -> Cells:
        self._flush()
        rows = self._rows.copy()
        clustered = rows[:, 0] != _ALONE
        rows[clustered, 0] = self._clusters.places()[rows[clustered, 0]]
        rows[:, 1:3] = places_of(list(self._players))[rows[:, 1:3]]
        turned = rows[:, 1] > rows[:, 2]
        rows[turned, 1:3] = rows[turned, 2:0:-1]
        rows[turned, 3] = 2 - rows[turned, 3]
        slot, a, b, halves, count, weight = _summed(rows).T.copy()
        alone = slot == _ALONE
        starts = alone | (np.diff(slot, prepend=-1) != 0)
        copies = np.where(alone, count, 1)
        return Cells(
            names=sorted(self._players, key=alphabetical),
            a=a,
            b=b,
            halves=halves,
            counts=count,
            kind=np.cumsum(starts, dtype=np.int64) - 1,
            weight=weight / copies / _UNIT,
            copies=copies[starts],
            clusters=self._clusters.count + int(count[alone].sum()),
        )

    def _player(self, name: str) -> int:
        if name not in self._players:
            check_players(len(self._players) + 1)
            self._players[name] = len(self._players)
        return self._players[name]

    def _slot(self, cluster: Cluster) -> int:
        slot, moved = self._clusters.slot(cluster)
        self._move(moved)
        return slot

    def _move(self, moved: list[int] | None) -> None:
        if moved:
            self._flush()
            self._rows[:, 0] = np.array([*moved, _ALONE])[self._rows[:, 0]]

    def _flush(self) -> None:
        waiting = np.array(self._waiting, dtype=np.int64).reshape(-1, 6)
        self._rows, self._waiting = _summed(np.concatenate([self._rows, waiting])), []
