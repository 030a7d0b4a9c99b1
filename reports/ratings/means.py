"""Means with intervals, for scores, win shares and accuracies. All players share each resample."""

import math
from collections import defaultdict
from functools import lru_cache, partial

import numpy as np

from ..method import CURRENT, Method
from .clusters import Cluster, Clusters, Floats
from .intervals import check_resamples, resample_distinct
from .paired import Differences
from .ranking import Estimates, Ratings, rank

_UNIT = 2**80  # values are summed as integers, so that their order cannot matter


def _empty() -> list[int]:
    return [0, 0]


@lru_cache(maxsize=1024)
def _exact(value: float) -> int:
    return round(float(value) * _UNIT)


class Means:
    """What `rank_means` ranks. Past 4,096 clusters, they share blocks.

    Intervals are cut at `least` and `most`: give 0 and 1 for a share. `in_order` is as for `Clusters`.
    """

    def __init__(self, least: float = -math.inf, most: float = math.inf, *, in_order: bool = False) -> None:
        self.limits = least, most
        self.clusters = Clusters(in_order)
        self.sums: defaultdict[tuple[int, str], list[int]] = defaultdict(_empty)  # total and count

    def add(self, name: str, value: float, cluster: Cluster) -> None:
        exact = _exact(value)
        slot, moved = self.clusters.slot(cluster)
        if moved:
            earlier, self.sums = self.sums, defaultdict(_empty)
            for (old, player), (total, count) in earlier.items():
                cell = self.sums[moved[old], player]
                cell[0] += total
                cell[1] += count
        cell = self.sums[slot, name]
        cell[0] += exact
        cell[1] += 1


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
    names = sorted({name for _, name in means.sums})
    columns, places = {name: column for column, name in enumerate(names)}, means.clusters.places()
    totals, counts = np.zeros((2, len(places), len(names)))
    exact = dict.fromkeys(names, 0)
    for (slot, name), (total, count) in means.sums.items():
        totals[places[slot], columns[name]] = total / _UNIT
        counts[places[slot], columns[name]] = count
        exact[name] += total
    used = counts.any(axis=1)
    totals, counts = totals[used], counts[used]

    resampled = np.full((resamples, len(names)), np.nan)
    for row, draws in enumerate(resample_distinct(len(counts), resamples)):
        drawn = draws @ counts
        np.divide(draws @ totals, drawn, out=resampled[row], where=drawn > 0)

    sizes = counts.sum(axis=0).astype(np.int64)
    estimates = Estimates(
        names=names,
        values=np.array([exact[name] / (_UNIT * int(sizes[columns[name]])) for name in names]),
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
