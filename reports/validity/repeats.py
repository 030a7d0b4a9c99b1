"""Find the play that several runs have in common, so that one table counts it once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from blake3 import blake3

from ...records.origins import Import, Rerun
from ...records.saved import SavedRun, reading
from ..questions import cluster_of

_Seating = tuple[str, tuple[str, ...]]  # a deal, and its seats
_Sample = tuple[frozenset[int], frozenset[str]]  # two runs, and a line-up that played in both


class _Play(NamedTuple):
    """Of several copies the least is kept: one that can be read, one in a whole deal, and then the earliest."""

    withheld: bool
    in_broken_deal: bool
    run: int
    match: int
    digest: bytes


def in_broken_deals(run: SavedRun) -> set[int]:
    """The matches of deals that lack some or their scores, and so gave some agents the better seats or cards.

    A deal that was whole before an extension stays so, while a newcomer has yet to finish it.
    """
    schedule = run.plan.schedule
    if isinstance(run.plan.record.origin, Rerun):
        return set()  # Its matches all repeat one deal, in the same seats.
    gaps = [*run.missing(), *run.withheld_matches, *([match] for match in run.unscored)]
    # The deals between a gap's ends have no match at all.
    return {match for gap in gaps for end in (gap[0], gap[-1]) for match in schedule.together_with(end)}


def _plays(runs: Sequence[SavedRun]) -> dict[_Seating, list[_Play]]:
    """A match's number depends on who else was in the run, and an import's seed is random, so neither counts."""
    found: defaultdict[_Seating, list[_Play]] = defaultdict(list)
    withheld = list(_withheld(runs))
    sought = {seal for _, _, seal in withheld}
    readable: dict[bytes, tuple[_Seating, bytes]] = {}
    for number, run in enumerate(runs):
        imported = isinstance(run.plan.record.origin, Import)
        with reading(run.path):
            broken = in_broken_deals(run)
            for replay in run.matches():
                header, digest = replay.header, blake3(b"".join(replay.frames)).digest(16)
                deal = cluster_of(run, header, pooled=True) if imported else header.seed.hex()
                play = _Play(False, header.match in broken, number, header.match, digest)
                found[deal, tuple(header.seats)].append(play)
                if replay.digest in sought:
                    readable[replay.digest] = (deal, tuple(header.seats)), digest
    # Of a withheld match there is only the digest in its seal, so it is known by a copy with the same seal.
    for number, match, seal in withheld:
        seats = tuple(runs[number].plan.schedule.seats(match))
        seating, digest = readable.get(seal, ((seal.hex(), seats), seal))
        found[seating].append(_Play(True, True, number, match, digest))
    return found


def _withheld(runs: Sequence[SavedRun]) -> Iterator[tuple[int, int, bytes]]:
    for number, run in enumerate(runs):
        with reading(run.path):
            for file in run.folder.withheld_files():
                yield from ((number, *each) for each in zip(file.matches, file.digests(), strict=True))


def _played_afresh(plays: dict[_Seating, list[_Play]]) -> Iterator[_Sample]:
    for (_, seats), copies in plays.items():
        digests: defaultdict[int, set[bytes]] = defaultdict(set)
        for play in copies:
            digests[play.run].add(play.digest)
        for a, b in combinations(digests, 2):
            if digests[a] - digests[b] and digests[b] - digests[a]:
                yield frozenset((a, b)), frozenset(seats)


class Repeats:
    """A match repeats another run's if it has the same deal, seats and events.

    Where a line-up played any shared deal differently in the two runs, its other matches agree only by chance,
    and all of them count. To drop just those that agree would double the weight of the unusual results.
    """

    def __init__(self, runs: Sequence[SavedRun]) -> None:
        self.pooled = len(runs) > 1
        self._first: dict[tuple[int, int], tuple[int, int]] = {}
        plays = _plays(runs if self.pooled else ())
        afresh = set(_played_afresh(plays))
        for (_, seats), copies in plays.items():
            kept: list[_Play] = []
            for play in sorted(copies):
                for other in kept:
                    sample = frozenset((other.run, play.run)), frozenset(seats)
                    if other.run != play.run and other.digest == play.digest and sample not in afresh:
                        self._first[play.run, play.match] = other.run, other.match
                        break
                else:
                    kept.append(play)

    def __len__(self) -> int:
        return len(self._first)

    def first(self, run: int, match: int) -> tuple[int, int]:
        """The run, by its place in the list, and the match whose copy of this play is the one that counts."""
        return self._first.get((run, match), (run, match))

    def is_repeat(self, run: int, match: int) -> bool:
        return (run, match) in self._first
