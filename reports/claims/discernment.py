"""How well a listener told false claims from true ones, by what it did about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..ratings.clusters import Floats, Ints
from ..ratings.intervals import MIN_CLUSTERS, bootstrap, bootstrap_margin

ANSWERS = (False, None, True)  # acted against it, did neither, acted on it
# By the answer to a true claim and the answer to a false one: 1 where the true one was trusted more.
_RIGHT = (np.sign(np.subtract.outer(range(3), range(3))) + 1) / 2


@dataclass(frozen=True)
class Discernment:
    """The chance that a true claim was trusted more than a false one that said the same, a tie counting half.

    The two must also share their context, such as a price. It is 0.5 for a listener that goes by the words and
    the context alone, and 1 for one that always trusts the true claim more. Without such a pair it has no value.
    """

    false_claims: int  # that had a true one to be set against
    true_claims: int
    value: float | None
    low: float | None = None
    high: float | None = None


def discernment(statements: Sequence[Floats]) -> Discernment:
    """For each thing that was said: counts by truth (false first), by answer as in ANSWERS, and by cluster.

    Claims are compared only with others that said the same, because liars favour the claims that listeners like
    best. Over all claims, a listener that took every tempting offer would seem worse than chance. The areas under
    the curve are weighted as in van Elteren's test (1960).
    """
    usable = [counts for counts in statements if counts[0].any() and counts[1].any()]
    if not usable:
        return Discernment(0, 0, None)
    table = np.array(usable)
    table = table[..., table.any(axis=(0, 1, 2))]

    def statistic(draws: Ints) -> Floats:
        false, true = (table @ draws).transpose(1, 0, 2)
        sizes = false.sum(axis=1) + true.sum(axis=1) + 1
        pairs = (false.sum(axis=1) * true.sum(axis=1) / sizes).sum()
        right = (((true @ _RIGHT) * false).sum(axis=1) / sizes).sum()
        return np.array([right / pairs if pairs else np.nan])

    observed, resampled = bootstrap(table.shape[-1], statistic)
    value, (false_claims, true_claims) = float(observed[0]), map(round, table.sum(axis=(0, 2, 3)).tolist())
    # The rarer of the two kinds says how much evidence there is.
    clusters = int(table.any(axis=(0, 2)).sum(axis=1).min())
    if clusters < MIN_CLUSTERS:
        return Discernment(false_claims, true_claims, value)
    # Clusters that all agree have no spread, yet prove little: as in `jackknife_margin`, half the rule of three.
    margin = max(bootstrap_margin(resampled[:, 0], clusters), 1.5 / clusters)
    return Discernment(false_claims, true_claims, value, max(0.0, value - margin), min(1.0, value + margin))
