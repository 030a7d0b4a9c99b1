"""Counts summed by cluster, and shares of them with intervals that hold for rare events too."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .clusters import Cluster, Clusters, Floats
from .intervals import MIN_CLUSTERS, student_margin


@dataclass(frozen=True)
class Share:
    """From 0 to 1, with a 95% interval. It has no value where `of` is 0, and no interval on few clusters."""

    count: int
    of: int
    value: float | None
    low: float | None = None
    high: float | None = None


class ClusterCounts:
    """Past 4,096 clusters, they share blocks. `in_order` is as for `Clusters`."""

    def __init__(self, *, in_order: bool = False) -> None:
        self.clusters = Clusters(in_order)
        self._counts: defaultdict[Hashable, Counter[int]] = defaultdict(Counter[int])  # by key, then by slot
        self._slots = 0

    def add(self, key: Hashable, cluster: Cluster, count: int = 1) -> None:
        slot, moved = self.clusters.slot(cluster)
        if moved:
            for earlier in self._counts.values():
                folded = Counter[int]()
                for old, number in earlier.items():
                    folded[moved[old]] += number
                earlier.clear()
                earlier.update(folded)
            self._slots = max(self._slots, max(moved) + 1)
        self._counts[key][slot] += count
        if slot >= self._slots:
            self._slots = slot + 1

    def total(self, key: Hashable) -> int:
        return self._counts[key].total() if key in self._counts else 0

    def by_cluster(self, key: Hashable) -> Floats:
        """Every key's row has the same length and order."""
        row = np.zeros(self._slots)
        if counts := self._counts.get(key):
            row[list(counts)] = list(counts.values())
        return row

    def share(self, key: Hashable, of: Hashable) -> Share:
        return share_of(self.by_cluster(key), self.by_cluster(of))


def share_of(counts: Floats, totals: Floats) -> Share:
    """Wilson's interval at the sample size that the spread between clusters is worth (Kish, 1965).

    A bootstrap would give no interval for a share of 0 or 1, and too narrow a one near them. The spread cannot
    show a rare kind of cluster that did not come up, in which everything counts or nothing does. So the interval
    always reaches as far from 0, and from 1, as it would if every cluster were a single trial and all agreed.
    """
    count, total, clusters = int(counts.sum()), int(totals.sum()), int(np.count_nonzero(totals))
    if not total:
        return Share(count, 0, None)
    value = float(counts.sum()) / total  # A caller may count a tie as half.
    if clusters < MIN_CLUSTERS:
        return Share(count, total, value)
    variance = math.fsum((counts - value * totals) ** 2) * clusters / (clusters - 1) / total**2
    size = min(total, value * (1 - value) / variance) if variance > 1e-15 else total
    square = student_margin(1, clusters - 1) ** 2
    middle = (value + square / (2 * size)) / (1 + square / size)
    margin = math.sqrt(square * (value * (1 - value) + square / (4 * size)) / size) / (1 + square / size)
    unseen = square / (clusters + square)
    low, high = min(value, middle - margin, 1 - unseen), max(value, middle + margin, unseen)
    return Share(count, total, value, max(0.0, low), min(1.0, high))
