"""Means with intervals, for scores, win shares and accuracies. All players share each resample."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..method import CURRENT, Method
from .clusters import Cluster, Clusters, Floats
from .intervals import check_resamples, resample_distinct
from .paired import Differences
from .ranking import Estimates, Ratings, rank

_UNIT = 2**80  # values are summed as integers, so that their order cannot matter


@dataclass(slots=True)
class _Sums:
    """One player's, by slot."""

    totals: defaultdict[int, int] = field(default_factory=lambda: defaultdict(int))
    counts: Counter[int] = field(default_factory=Counter[int])

    def moved(self, slots: list[int]) -> "_Sums":
        moved = _Sums()
        for old, total in self.totals.items():
            moved.totals[slots[old]] += total
            moved.counts[slots[old]] += self.counts[old]
        return moved


def _exact(value: float) -> int:
    return round(float(value) * _UNIT)


class Means:
    """What `rank_means` ranks. Past 4,096 clusters, they share blocks.

    Intervals are cut at `least` and `most`: give 0 and 1 for a share. `in_order` is as for `Clusters`.
    """

    def __init__(self, least: float = -math.inf, most: float = math.inf, *, in_order: bool = False) -> None:
        self.limits = least, most
        self.clusters = Clusters(in_order)
        self.sums: defaultdict[str, _Sums] = defaultdict(_Sums)

    def add(self, name: str, value: float, cluster: Cluster) -> None:
        exact = _exact(value)
        slot, moved = self.clusters.slot(cluster)
        self._move(moved)
        sums = self.sums[name]
        sums.totals[slot] += exact
        sums.counts[slot] += 1

    def add_batch(self, values: Sequence[tuple[str, float, Sequence[Cluster]]]) -> None:
        """Each player's value, once for each of its clusters."""
        slot_of, moved = self.clusters.slots(clusters for _, _, clusters in values)
        self._move(moved)
        for name, value, clusters in values:
            exact, sums, slots = _exact(value), self.sums[name], [*map(slot_of.__getitem__, clusters)]
            sums.counts.update(slots)
            totals = sums.totals
            for slot in slots:
                totals[slot] += exact

    def _move(self, moved: list[int] | None) -> None:
        if moved:
            self.sums.update({name: sums.moved(moved) for name, sums in self.sums.items()})


def _differences(totals: Floats, counts: Floats, a: int, b: int) -> Differences:
    """Each cluster's part of the gap between two means. With equal counts, that is the paired difference."""
    sizes = counts[:, a].sum(), counts[:, b].sum()
    common = (totals[:, a].sum() + totals[:, b].sum()) / sum(sizes)
    ours, theirs = ((totals[:, p] - common * counts[:, p]) / n for p, n in zip((a, b), sizes, strict=True))
    return Differences(ours - theirs, np.ones(len(totals), dtype=np.int64))


def rank_means(
    means: Means, resamples: int = 1000, unit: str = "cluster", method: Method = CURRENT
) -> Ratings:
    """Highest mean first, in `rating`. `unit` is what the notes call a cluster."""
    check_resamples(resamples)
    if not means.sums:
        return Ratings([], 0, resamples, [], None, [])
    names, places = sorted(means.sums), means.clusters.places()
    totals, counts = np.zeros((2, len(places), len(names)))
    for column, name in enumerate(names):
        sums = means.sums[name]
        totals[places[list(sums.totals)], column] = [total / _UNIT for total in sums.totals.values()]
        counts[places[list(sums.counts)], column] = list(sums.counts.values())
    exact = [sum(means.sums[name].totals.values()) for name in names]
    used = counts.any(axis=1)
    totals, counts = totals[used], counts[used]

    resampled = np.full((resamples, len(names)), np.nan)
    for row, draws in enumerate(resample_distinct(len(counts), resamples)):
        drawn = draws @ counts
        np.divide(draws @ totals, drawn, out=resampled[row], where=drawn > 0)

    sizes = counts.sum(axis=0).astype(np.int64)
    estimates = Estimates(
        names=names,
        values=np.array([total / (_UNIT * int(size)) for total, size in zip(exact, sizes, strict=True)]),
        resampled=resampled,
        counts=sizes,
        clusters=(counts > 0).sum(axis=0),
        groups=np.zeros(len(names), dtype=np.int64),
        flags=[[] for _ in names],
        unbounded=np.zeros(len(names), dtype=np.bool_),
        limits=means.limits,
        differences=partial(_differences, totals, counts) if method.exact_test else None,
    )
    return rank(estimates, means.clusters.count, unit)
