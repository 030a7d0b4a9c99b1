"""From a match's number to its header: its deal, its seats and its seed.

Plain data that a worker process can be handed. Every seed is fixed by the run's seed and the match's
place in the schedule, so it does not matter who plays which match, or when.
"""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from ..engine import Header
from ..engine.chance import derive
from ..engine.events import OriginMark
from ..engine.packing import new_tuple


def overlap(some: Iterable[range], others: Sequence[range]) -> list[range]:
    """The stretches of matches that are in both."""
    shared = (range(max(a.start, b.start), min(a.stop, b.stop)) for a in some for b in others)
    return [each for each in shared if each]


@dataclass(frozen=True, slots=True)
class Schedule:
    """Deal d is played by line-up d modulo their number, once in each seat rotation."""

    game: str
    rules: bytes
    options: Mapping[str, Any]
    retries: int
    deals: int
    line_ups: Sequence[Sequence[str]]
    origin: OriginMark | None = None
    tasks: Sequence[Mapping[str, Any]] = ()  # deal d has task d modulo their number

    # Whether a bot's randomness goes by the deal and the seating, whatever the number of the match.
    seeds_by_deal: ClassVar[bool] = False

    @property
    def per_deal(self) -> int:
        return len(self.line_ups[0])

    @property
    def matches(self) -> int:
        return self.deals * self.per_deal

    @property
    def numbers(self) -> int:
        """Every match's number is below this. It exceeds `matches` where a run was closed early."""
        return self.matches

    def stretches(self) -> list[range]:
        """The numbers of the matches that count, in order. Within one stretch the deals ascend."""
        return [range(self.matches)]

    def counts(self, match: int) -> bool:
        """False for a match that was called off when the run was closed early."""
        return 0 <= match < self.matches

    def deal(self, match: int) -> int:
        return match // self.per_deal

    def first_match(self, deal: int) -> int:
        return deal * self.per_deal

    def matches_in(self, deal: int) -> list[int]:
        return list(range(self.first_match(deal), self.first_match(deal + 1)))

    def together_with(self, match: int) -> range:
        """The matches of its deal that were planned with it. They make a whole only together."""
        deal = self.deal(match)
        return range(self.first_match(deal), self.first_match(deal + 1))

    def task(self, deal: int) -> Mapping[str, Any] | None:
        return self.tasks[deal % len(self.tasks)] if self.tasks else None

    def seats(self, match: int) -> list[str]:
        deal, turn = divmod(match, self.per_deal)
        line_up = self.line_ups[deal % len(self.line_ups)]
        return [*line_up[turn:], *line_up[:turn]]

    def header(self, match: int, run_seed: bytes) -> Header:
        deal = self.deal(match)
        seed = _deal_seed(run_seed, deal)
        seats, task = self.seats(match), self.task(deal)
        return new_tuple(
            Header,
            (self.game, self.rules, self.options, seed, seats, self.retries, match, deal, self.origin, task),
        )

    def agent_seed(self, run_seed: bytes, match: int, seat: int) -> bytes:
        """A seat's own randomness, which says nothing about the deal."""
        return derive(run_seed, "agent", match, seat)

    def matches_of(self) -> dict[str, int]:
        """How many matches each agent is scheduled for."""
        counts: dict[str, int] = {}
        for index, line_up in enumerate(self.line_ups):
            for name in dict.fromkeys(line_up):
                times = len(range(index, self.deals, len(self.line_ups)))
                counts[name] = counts.get(name, 0) + times * self.matches_each()
        return counts

    def matches_each(self) -> int:
        """How many of a deal's matches one agent of its line-up is in."""
        return self.per_deal


@dataclass(frozen=True, slots=True)
class Repeats(Schedule):
    """One match of an earlier run, `deals` times over.

    Bots keep the randomness that they had then, so that play differs only where an agent does.
    """

    of_match: int = 0
    of_deal: int = 0
    rotation: int | None = None  # if it was a gauntlet's

    @property
    def per_deal(self) -> int:
        return 1

    def deal(self, match: int) -> int:
        return self.of_deal

    def agent_seed(self, run_seed: bytes, match: int, seat: int) -> bytes:
        if self.rotation is not None:
            return _gauntlet_seed(run_seed, self.of_deal, self.rotation, seat)
        return derive(run_seed, "agent", self.of_match, seat)


@dataclass(frozen=True, slots=True)
class Unrotated(Schedule):
    """Each deal once.

    A person would remember it in the next seat, a panel's seats are all alike, and an imported episode is over.
    """

    @property
    def per_deal(self) -> int:
        return 1


@dataclass(frozen=True, slots=True)
class Solos(Schedule):
    """Each agent of a deal's line-up plays that deal alone."""

    # The first match of each line-up within a cycle, and then the cycle's length.
    starts: Sequence[int] = ()

    @property
    def matches(self) -> int:
        return self.first_match(self.deals)

    def first_match(self, deal: int) -> int:
        cycles, rest = divmod(deal, len(self.line_ups))
        return cycles * self.starts[-1] + self.starts[rest]

    def deal(self, match: int) -> int:
        cycles, place = divmod(match, self.starts[-1])
        return cycles * len(self.line_ups) + bisect_right(self.starts, place) - 1

    def seats(self, match: int) -> list[str]:
        index = self.deal(match) % len(self.line_ups)
        return [self.line_ups[index][match % self.starts[-1] - self.starts[index]]]

    def matches_each(self) -> int:
        return 1


@dataclass(frozen=True, slots=True)
class Tables(Schedule):
    """Each deal is played by the next `tables` line-ups, each in every rotation. Newcomers catch up in this way."""

    tables: int = 1

    @property
    def per_deal(self) -> int:
        return self.tables * len(self.line_ups[0])

    def seats(self, match: int) -> list[str]:
        table, turn = divmod(match, len(self.line_ups[0]))
        line_up = self.line_ups[table % len(self.line_ups)]
        return [*line_up[turn:], *line_up[:turn]]

    def matches_of(self) -> dict[str, int]:
        one_a_deal = Schedule(self.game, self.rules, {}, 0, self.deals * self.tables, self.line_ups)
        return one_a_deal.matches_of()


@dataclass(frozen=True, slots=True)
class Gauntlet(Schedule):
    """Each contestant joins the deal's line-up, which holds only references, and plays every rotation with it.

    All contestants get the same rivals, with the same randomness, so no contestant's play depends on another.
    """

    contestants: Sequence[str] = ()
    seeds_by_deal: ClassVar[bool] = True

    @property
    def _size(self) -> int:
        return len(self.line_ups[0]) + 1

    @property
    def per_deal(self) -> int:
        return len(self.contestants) * self._size

    def seats(self, match: int) -> list[str]:
        deal, place = divmod(match, self.per_deal)
        contestant, turn = divmod(place, self._size)
        line_up = [self.contestants[contestant], *self.line_ups[deal % len(self.line_ups)]]
        return [*line_up[turn:], *line_up[:turn]]

    def agent_seed(self, run_seed: bytes, match: int, seat: int) -> bytes:
        return _gauntlet_seed(run_seed, self.deal(match), match % self._size, seat)

    def matches_of(self) -> dict[str, int]:
        return dict.fromkeys(self.contestants, self.deals * self._size) | Schedule.matches_of(self)


@lru_cache(maxsize=1)  # a deal's matches follow each other
def _deal_seed(run_seed: bytes, deal: int) -> bytes:
    return derive(run_seed, "deal", deal)


def _gauntlet_seed(run_seed: bytes, deal: int, rotation: int, seat: int) -> bytes:
    return derive(run_seed, "gauntlet", deal, rotation, seat)
