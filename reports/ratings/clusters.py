"""Count clusters, and fold many of them into few blocks.

A cluster's block depends on its name alone, so it does not matter when the folding starts. Blocks of
independent clusters are independent, so resampling them estimates the same variance.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np
from blake3 import blake3
from numpy.typing import NDArray

BLOCKS = 4096
BATCH = 2048  # matches that are worth adding together

Cluster = int | str | tuple[int | str, ...]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


@lru_cache(maxsize=BATCH)  # several tables ask about the same deals in turn
def _block(cluster: Cluster) -> int:
    # A remainder would line blocks up with the schedule's cycle of line-ups.
    return int.from_bytes(blake3(ascii(cluster).encode()).digest(4)) % BLOCKS


class Clusters:
    """Gives each cluster a slot below BLOCKS: its own while they last, and then a shared one.

    `in_order` promises that none comes again once another has come. Then counting them takes no memory.
    """

    def __init__(self, in_order: bool = False) -> None:
        self._in_order = in_order
        self.count = 0
        self._own: dict[Cluster, int] | None = {}
        self._seen: dict[object, int] = {}
        self._last: tuple[Cluster, int] | None = None

    def slot(self, cluster: Cluster) -> tuple[int, list[int] | None]:
        """The slot, and, at the one call that starts the folding, where each earlier slot has moved."""
        if self._last and self._last[0] == cluster:
            return self._last[1], None
        if self._own is not None:
            if cluster not in self._own:
                self.count += 1
        elif self._in_order:
            self.count += 1
        else:
            self._note(cluster)
        moved = None
        if self._own is not None and self.count > BLOCKS:
            moved = [_block(earlier) for earlier in self._own]
            if not self._in_order:
                self.count = 0
                for earlier in (*self._own, cluster):
                    self._note(earlier)
            self._own = None
        slot = _block(cluster) if self._own is None else self._own.setdefault(cluster, len(self._own))
        self._last = cluster, slot
        return slot, moved

    def slots(self, groups: Iterable[Iterable[Cluster]]) -> tuple[dict[Cluster, int], list[int] | None]:
        """As `slot`, for all the clusters of a batch. `in_order` then holds between batches, and not within one."""
        slots: dict[Cluster, int] = dict.fromkeys(chain.from_iterable(groups), 0)
        if self._own is None and self._in_order:
            slots = dict(zip(slots, map(_block, slots), strict=True))
            # The last cluster may go on in this batch, and is counted already.
            self.count += len(slots) - (self._last is not None and self._last[0] in slots)
            self._last = next(reversed(slots.items()), self._last)
            return slots, None
        moved = None
        for cluster in slots:
            slots[cluster], now_moved = self.slot(cluster)
            moved = moved or now_moved
        return ({cluster: _block(cluster) for cluster in slots} if moved else slots), moved

    def _note(self, cluster: Cluster) -> None:
        """A numbered cluster, such as 7 or ("run", 7), costs one bit to remember."""
        *prefix, last = cluster if isinstance(cluster, tuple) else (cluster,)
        if isinstance(last, int):
            page, bit = (*prefix, last >> 10), 1 << (last & 1023)
        else:
            page, bit = cluster, 1
        seen = self._seen.get(page, 0)
        if not seen & bit:
            self._seen[page] = seen | bit
            self.count += 1

    def places(self) -> Ints:
        """For each slot, a place that does not depend on the order of arrival."""
        if self._own is None:
            return np.arange(BLOCKS, dtype=np.int64)
        return places_of([ascii(cluster) for cluster in self._own])


def alphabetical(name: str) -> tuple[str, str]:
    return name.casefold(), name


def places_of(names: list[str]) -> Ints:
    """Where each name stands once they are sorted."""
    order = np.array(sorted(range(len(names)), key=lambda i: alphabetical(names[i])), dtype=np.int64)
    return np.argsort(order).astype(np.int64)
