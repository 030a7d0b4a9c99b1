"""Position, length and self-preference bias, with 95% intervals from leaving out one deal at a time.

Longer answers, and a judge's own model, may really be better. So a leaning counts as bias only beyond a
reference: labels, or else other judges. With y and r the judge's and the reference's lean to the suspect side,

    excess = (mean(y) - slope * mean(r)) / 2

where the slope is how much more sharply the judge sees merit than the reference does. It is not known, so the
interval spans 1 and what the data suggest. A fair judge that is merely noisier or sharper then covers zero.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..ratings.clusters import Floats
from ..ratings.intervals import MIN_CLUSTERS, jackknife_margin, jackknife_sums
from .results import Bias
from .verdicts import LEAN, Pair, Verdicts

_BY_LABELS = "Merit is taken from the labels: the judge may value something that they do not."
_BY_JUDGES = "Merit is taken from other judges: a bias that they share does not show, and they may be wrong."


class _Span(NamedTuple):
    value: float
    low: float
    high: float


class _Sample:
    """Means over all deals (entry 0), and over all but each deal in turn: the jackknife."""

    def __init__(self, clusters: Sequence[str]) -> None:
        places = {cluster: place for place, cluster in enumerate(sorted(set(clusters)))}
        self._deal = np.array([places[cluster] for cluster in clusters], dtype=np.int64)
        self._sizes = jackknife_sums(self._deal, np.ones(len(clusters)))

    def mean(self, values: Floats) -> Floats:
        return jackknife_sums(self._deal, values) / self._sizes

    def covariance(self, ours: Floats, theirs: Floats) -> Floats:
        return self.mean(ours * theirs) - self.mean(ours) * self.mean(theirs)

    def span(self, estimates: Floats) -> _Span:
        value, margin = float(estimates[0]), jackknife_margin(estimates)
        return _Span(value, value - margin, value + margin)

    def related(self, ours: Floats, theirs: Floats) -> bool:
        covariance = self.covariance(ours, theirs)
        return bool(covariance.min() > 1e-9) and self.span(covariance).low > 0


def _with_share(items: int, span: _Span) -> Bias:
    return Bias(items, span.value, max(0.0, span.low), min(1.0, span.high))


def position_bias(judge: Verdicts) -> Bias:
    """Each order counts equally, so it does not matter which subject is the better."""
    shown = judge.entries.where(lambda e: e.is_pair and any(vote.first is not None for vote in e.markings))
    if not shown:
        return Bias(0, why="order plays no part")
    balanced = judge.info.kind != "person" and any({0, 1} <= {v.first for v in e.markings} for e in shown)
    entries, deals, orders, leans = 0, list[str](), list[int](), list[int]()
    for entry in shown:
        read = [(vote.first, vote.winner) for vote in entry.markings if vote.winner is not None]
        if not read or (balanced and not {0, 1} <= {first for first, _ in read}):
            continue
        entries += 1
        for first, winner in read:
            if first is not None:
                deals.append(entry.cluster)
                orders.append(first)
                leans.append(LEAN[winner])
    if (
        min(len({d for d, first in zip(deals, orders, strict=True) if first == o}) for o in (0, 1))
        < MIN_CLUSTERS
    ):
        return Bias(entries, why=f"fewer than {MIN_CLUSTERS} {judge.unit}s have a verdict in each order")
    sample = _Sample(deals)
    swapped, lean = np.array([orders, leans], dtype=np.float64)
    first, second = (sample.mean(lean * order) / sample.mean(order) for order in (1 - swapped, swapped))
    share = sample.span(0.5 + (first - second) / 4)
    return replace(
        _with_share(entries, share),
        excess=share.value - 0.5,
        low=max(-0.5, share.low - 0.5),
        high=min(0.5, share.high - 0.5),
        against="an even split",
        detected=not share.low <= 0.5 <= share.high,
        caveat=None
        if balanced
        else "Each vote saw one order, so this holds only if orders were drawn at random.",
    )


def _excess(rows: Sequence[tuple[str, float, float, float | None]], exact: bool) -> _Span | None:
    """Rows are (deal, y, r, a third opinion). None if this reference cannot tell bias from merit."""
    if len({row[0] for row in rows}) < MIN_CLUSTERS:
        return None
    sample = _Sample([row[0] for row in rows])
    y, r, third = np.array([(row[1], row[2], row[3] or 0) for row in rows], dtype=np.float64).T
    spread, together = sample.covariance(r, r), sample.covariance(y, r)
    if exact:
        slopes = [together / spread if spread.min() > 1e-9 else np.zeros_like(spread)]
    elif sample.related(r, third):
        # The reference's own noise would flatten a regression. A third opinion is an instrument for it.
        slopes = [sample.covariance(y, third) / sample.covariance(r, third)]
    elif sample.related(y, r):
        # Without one, regressing each on the other brackets the slope (Frisch, 1934).
        slopes = [together / spread, sample.covariance(y, y) / together]
    else:
        return None
    spans = [sample.span((sample.mean(y) - slope * sample.mean(r)) / 2) for slope in (1, *slopes)]
    return _Span(spans[0].value, max(-1.0, min(s.low for s in spans)), min(1.0, max(s.high for s in spans)))


def _leaning(
    judge: Verdicts,
    side: Callable[[Pair], int],
    labels: Mapping[str, Pair],
    others: Sequence[Verdicts],
    why_none: str,
) -> Bias:
    """`side` is 1 where subject 0 is the suspect side, -1 where subject 1 is, and otherwise 0."""
    found = {
        item: (pair.cluster, sign, sign * pair.lean)
        for item, pair in judge.pairs.items()
        if pair.lean is not None and (sign := side(pair))
    }
    if len({deal for deal, _, _ in found.values()}) < MIN_CLUSTERS:
        return Bias(
            len(found), why=f"fewer than {MIN_CLUSTERS} {judge.unit}s have such a pair" if found else why_none
        )
    sample = _Sample([deal for deal, _, _ in found.values()])
    bias = _with_share(len(found), sample.span(sample.mean(np.array([1 + f[2] for f in found.values()])) / 2))

    def leans(pairs: Mapping[str, Pair]) -> dict[str, float]:
        said = ((item, pairs[item].lean) for item in found if item in pairs)
        return {item: found[item][1] * lean for item, lean in said if lean is not None}

    if span := _excess([(found[i][0], found[i][2], r, None) for i, r in leans(labels).items()], exact=True):
        return _judged(bias, span, "the labels", _BY_LABELS, either_way=True)

    opinions = {other.name: leans(other.pairs) for other in others}
    totals = {item: [each[item] for each in opinions.values() if item in each] for item in found}
    spans: list[tuple[_Span, str]] = []
    for name, opinion in opinions.items():
        rows = [
            (found[i][0], found[i][2], r, (sum(totals[i]) - r) / max(1, len(totals[i]) - 1))
            for i, r in opinion.items()
        ]
        if span := _excess(rows, exact=False):
            spans.append((span, name))
    if not spans:
        return replace(
            bias, why="no labels, nor a judge that tracks the same merit, can tell bias from merit"
        )
    # The middle reference speaks, or the milder of the two: one biased colleague must not blame the rest.
    spans.sort(key=lambda each: (_clearance(each[0]), each[0].value))
    middle = spans[(len(spans) - 1) // 2], spans[len(spans) // 2]
    span, name = min(middle, key=lambda each: (abs(_clearance(each[0])), abs(each[0].value)))
    opposed = _clearance(middle[0][0]) * _clearance(middle[1][0]) < 0
    judged = _judged(bias, span, name, _BY_JUDGES, either_way=len(spans) > 1)
    return replace(judged, detected=False) if opposed else judged


def _clearance(span: _Span) -> float:
    return max(span.low, 0) + min(span.high, 0)


def _judged(bias: Bias, span: _Span, against: str, caveat: str, either_way: bool) -> Bias:
    """Between just two judges, a gap is laid to the one who leans to the suspect side."""
    detected = span.low > 0 or (either_way and span.high < 0)
    figures = {"excess": span.value, "low": span.low, "high": span.high}
    return replace(bias, **figures, against=against, detected=detected, caveat=caveat)


def length_bias(judge: Verdicts, labels: Mapping[str, Pair], others: Sequence[Verdicts]) -> Bias:
    def longer(pair: Pair) -> int:
        gap = pair.length_gap
        return (gap > 0) - (gap < 0)

    return _leaning(judge, longer, labels, others, "no pair with a verdict differs in length")


def self_preference(judge: Verdicts, labels: Mapping[str, Pair], others: Sequence[Verdicts]) -> Bias:
    def own(pair: Pair) -> int:
        subjects = pair.own
        return (0 in subjects) - (1 in subjects)

    return _leaning(judge, own, labels, others, "no verdict sets its own model against another")
