"""How every 95% interval is computed: the bootstrap, the jackknife and Student's t.

A packet's tables are computed again when it is verified, so a published figure must keep its formula, down to
the order of its floating-point operations. That is why there are four variants:

- `bootstrap_margin`, for ratings, mean scores and exams;
- `jackknife_margin`, for a judge's position, length and self-preference bias;
- `student_margin`, for the effects in a peer review;
- `percentile_interval`, for the slope of novelty against length.

Each takes whole clusters as its unit. A new statistic should use `bootstrap_margin`.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...engine import InputError
from ...engine.activity import counted
from .clusters import Floats, Ints

MIN_CLUSTERS = 6  # Five that all agree still happen by chance one time in 16.
RESAMPLES = 1000
MIN_RESAMPLES, MAX_RESAMPLES = 20, 100_000
NORMAL_QUANTILE = 1.959964  # at 97.5%

_JACKKNIFE_BLOCKS = 60


def check_resamples(resamples: int) -> None:
    if resamples and not MIN_RESAMPLES <= resamples <= MAX_RESAMPLES:
        raise InputError(
            f"resamples is {resamples}. Give {MIN_RESAMPLES} to {MAX_RESAMPLES:,}, or 0 for no intervals."
        )


def resample_numbers(resamples: int) -> Iterator[int]:
    return counted(range(resamples), "Computing intervals", "resamples")


def resample(copies: Ints, resamples: int) -> Iterator[Ints]:
    """How often each kind of cluster is drawn, given how many identical copies of it there are."""
    # The legacy generator is the one whose stream NumPy keeps from release to release.
    random = np.random.RandomState(0)
    total = int(copies.sum())
    if total > 8 * len(copies):
        for _ in resample_numbers(resamples):
            yield random.multinomial(total, copies / total).astype(np.int64)
    else:
        kinds = np.repeat(np.arange(len(copies)), copies)
        for _ in resample_numbers(resamples):
            yield np.bincount(kinds[random.randint(total, size=total)], minlength=len(copies))


def resample_distinct(clusters: int, resamples: int) -> Iterator[Ints]:
    """How often each cluster is drawn, where no two are known to be identical."""
    return resample(np.ones(clusters, dtype=np.int64), resamples)


def bootstrap(clusters: int, statistic: Callable[[Ints], Floats]) -> tuple[Floats, Floats]:
    """The statistic, and a row of it for each resample. It is given how often each cluster is drawn."""
    observed = statistic(np.ones(clusters, dtype=np.int64))
    return observed, np.array([statistic(draws) for draws in resample_distinct(clusters, RESAMPLES)])


def bootstrap_multiplier(clusters: Ints) -> Floats:
    """How many of a bootstrap's standard errors make a margin, for each count of clusters.

    It is Student's t at 97.5% (Abramowitz and Stegun 26.7.5), times sqrt(n / (n - 1)), because the resamples
    of n clusters spread less than new samples would.
    """
    free = np.maximum(clusters, MIN_CLUSTERS) - 1.0
    t = NORMAL_QUANTILE + 2.372272 / free + 2.822500 / free**2 + 2.555852 / free**3 + 1.589536 / free**4
    return t * np.sqrt((free + 1) / free)


def _multiplier(clusters: int) -> float:
    return float(bootstrap_multiplier(np.array([clusters]))[0])


def bootstrap_margin(resampled: Floats, clusters: int) -> float:
    """Half the width of an interval. NaN stands for a resample that says nothing.

    Percentiles would be too narrow with few clusters (Hesterberg, 2015).
    """
    return _multiplier(clusters) * float(np.nanstd(resampled, ddof=1))


def percentile_interval(resampled: Sequence[float]) -> tuple[float, float]:
    """The middle 95% of the resamples. Replacing it would need a new edition of the novelty tables."""
    low, high = map(float, np.percentile(resampled, (2.5, 97.5)))
    return low, high


def jackknife_weights(clusters: int) -> Floats:
    """A row of weights with every cluster, then a row without each. Many clusters are left out in blocks."""
    blocks = min(clusters, _JACKKNIFE_BLOCKS)
    block: Ints = np.arange(clusters) % blocks
    return (np.arange(-1, blocks)[:, None] != block).astype(np.float64)


def jackknife_sums(cluster: Ints, values: Floats) -> Floats:
    """The sum of all values, then the sum without each cluster. `cluster` numbers each value's cluster.

    A statistic that is made of sums needs no rows of weights, and so no blocks.
    """
    return values.sum() - np.append(0, np.bincount(cluster, values))


def jackknife_error(replicates: Floats) -> float:
    """The standard error, from a statistic on all the data and then without each cluster or block."""
    left_out = replicates[1:]
    return math.sqrt((len(left_out) - 1) * float(np.var(left_out)))


def jackknife_margin(replicates: Floats) -> float:
    """Half the width of an interval for a share, from replicates that each leave out one cluster.

    It errs on the wide side, since it keeps the bootstrap's multiplier. Clusters that all agree have no
    spread, yet prove little, so the margin is at least half of what the rule of three gives.
    """
    clusters = len(replicates) - 1
    return max(_multiplier(clusters) * jackknife_error(replicates), 1.5 / clusters)


def student_margin(error: float, free: int) -> float:
    """Half the width of Student's interval, for an unbiased standard error with `free` degrees of freedom."""
    size = max(free + 1, MIN_CLUSTERS)
    # The last factor takes the bootstrap's correction out of the multiplier again.
    return error * _multiplier(size) * math.sqrt((size - 1) / size)


def student_upper_tail(t: float, free: int) -> float:
    """The chance of exceeding `t`, by the finite series of Abramowitz and Stegun 26.7.3 and 26.7.4."""
    angle, odd = math.atan(t / math.sqrt(free)), free % 2
    term = math.cos(angle) if odd else 1.0
    total = 0.0
    for power in range(odd, free - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
    return min(1.0, max(0.0, (1 - inside) / 2))
