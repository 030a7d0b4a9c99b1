"""Rank agents that each face items alone, such as questions, on the items that they share.

Items differ more than agents do, and those that go missing are seldom a fair sample: a server times out on the
hard ones. So all ranked agents are measured on the same items, each with the same weight for all of them.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean, median
from typing import Generic, TypeVar

from ...engine.wording import count, some
from ..method import CURRENT, Method
from .intervals import MIN_CLUSTERS
from .means import Means, rank_means
from .medians import rank_medians
from .ranking import Ratings

T = TypeVar("T", bound=Hashable)
Item = tuple[str, int | None]  # a cluster, and a turn within it

# An agent is left unranked where including it would leave the others less than this share of their items.
_LEAST_KEPT = 0.25


@dataclass(frozen=True)
class Overlap(Generic[T]):
    agents: list[str]  # those that can be compared
    items: set[T]  # that all of those have
    apart: list[str]  # those that share too few
    total: int  # items that anybody has

    def sentences(self, unit: str) -> list[str]:
        """Empty where every agent has every item."""
        found: list[str] = []
        if self.agents and len(self.items) < self.total:
            found.append(
                f"Agents are compared only on the {len(self.items):,} of {count(self.total, unit)} that they "
                "share. The rest may be harder or easier."
            )
        if self.apart:
            others = "the others" if self.agents else "each other"
            found.append(f"Cannot compare {some(self.apart)} with {others}: they share too few {unit}s.")
        return found


def overlap_of(held: Mapping[str, Collection[T]]) -> Overlap[T]:
    """Starts from the two agents that share most, and adds each other one that leaves enough."""
    own = {name: set(held[name]) for name in sorted(held) if held[name]}
    everything = set[T]().union(*own.values())
    if all(len(items) == len(everything) for items in own.values()):
        return Overlap(list(own), everything, [], len(everything))
    first, second = max(combinations(own, 2), key=lambda two: len(own[two[0]] & own[two[1]]))
    agents, items = {first, second}, own[first] & own[second]
    enough = min(MIN_CLUSTERS, math.ceil(max(map(len, own.values())) / 2))
    if len(items) < enough:
        return Overlap([], set(), list(own), len(everything))
    enough = max(enough, _LEAST_KEPT * len(items))
    for name in sorted(own, key=lambda name: -len(own[name] & items)):
        if len(kept := items & own[name]) >= enough:
            agents.add(name)
            items = kept
    return Overlap(sorted(agents), items, sorted(own.keys() - agents), len(everything))


class ItemScores:
    """Each agent's values by item. Unlike `Means`, it holds every item in memory."""

    def __init__(self, least: float = -math.inf, most: float = math.inf) -> None:
        self._limits = least, most
        self._values: defaultdict[str, dict[Item, tuple[float, ...]]] = defaultdict(dict)

    def add(self, name: str, value: float, cluster: str, turn: int | None = None) -> None:
        own = self._values[name]
        own[cluster, turn] = (*own.get((cluster, turn), ()), value)

    def add_batch(self, values: Iterable[tuple[str, float, Iterable[str]]]) -> None:
        for name, value, clusters in values:
            for cluster in clusters:
                self.add(name, value, cluster)

    def overlap(self, without: Collection[str] = ()) -> Overlap[Item]:
        return overlap_of({name: own for name, own in self._values.items() if name not in without})

    def own(self, name: str) -> list[float]:
        return [value for values in self._values[name].values() for value in values]

    def shared(self, overlap: Overlap[Item]) -> Iterator[tuple[str, float, str]]:
        """Each agent, value and cluster. An item counts as often as the agent with the fewest repeats has it."""
        for item in overlap.items:
            repeats = min(len(self._values[name][item]) for name in overlap.agents)
            for name in overlap.agents:
                values = self._values[name][item]
                for value in values if len(values) == repeats else [fmean(values)] * repeats:
                    yield name, value, item[0]

    def _everything(self) -> Iterator[tuple[str, float, str]]:
        for name, own in self._values.items():
            for (cluster, _), values in own.items():
                yield from ((name, value, cluster) for value in values)

    def by_mean(self, resamples: int = 1000, unit: str = "question", method: Method = CURRENT) -> Ratings:
        means = Means(*self._limits)
        overlap = self.overlap() if method.shared_items else None
        for name, value, cluster in self._everything() if overlap is None else self.shared(overlap):
            means.add(name, value, cluster)
        ranked = rank_means(means, resamples, unit, method)
        if overlap is None:
            return ranked
        unranked = {name: fmean(self.own(name)) for name in overlap.apart}
        return replace(ranked, unranked=unranked, cautions=overlap.sentences(unit))

    def by_median(self, resamples: int, unit: str, without: Collection[str]) -> Ratings:
        """Those in `without` get a figure but no rank, and do not narrow what the others are ranked on."""
        overlap = self.overlap(without)
        ranked = rank_medians(self.shared(overlap), self._limits, resamples, unit)
        unranked = {
            name: median(self.own(name)) for name in sorted(self._values.keys() - set(overlap.agents))
        }
        return replace(ranked, unranked=unranked, cautions=overlap.sentences(unit))
