"""Set two agents' results side by side, deal by deal. They need never have sat in one match."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ...records.saved import SavedRun
from ...records.stopping.measures import Measure, placing
from ..questions import question_of
from .play import Played, comparable_play, identity

Range = tuple[int, int]
_ITSELF = ""  # stands for an opponent that is a copy of the agent


class Pair(NamedTuple):
    """One cluster. The figures are exact means over the seats that each agent held, or over its repeats."""

    a: Fraction
    b: Fraction
    score: Fraction  # a's mean score less b's
    same_opponents: bool
    same_seats: bool


class Pairing(NamedTuple):
    pairs: list[Pair]  # in the order in which the first agent's clusters were scheduled
    only_a: int  # clusters in which the other agent has no result
    only_b: int


class _Seat(NamedTuple):
    value: Fraction
    score: int | Fraction
    seat: int
    opponents: tuple[str, ...]
    met: bool


@dataclass
class _Side:
    name: str
    seats: defaultdict[str, list[_Seat]] = field(default_factory=lambda: defaultdict(list))  # by cluster


def pair_up(
    a: str, b: str, runs: Sequence[tuple[SavedRun, bool, bool]], measure: Measure, score_range: Range | None
) -> Pairing:
    """Each run comes with whether it gives the results of `a`, and whether those of `b`.

    Where the measure is the score, one outside `score_range` counts as the nearer end.
    """
    first, second = _Side(a), _Side(b)
    for run, of_a, of_b in runs:
        identities = {agent.name: identity(agent) for agent in run.plan.spec.agents}
        # A long run repeats few results, so each is worked out and stored once.
        reader = _SeatReader(identities, measure, score_range, {a, b} if of_a and of_b else None)
        seats_in = lru_cache(4096)(reader.read)
        sides = [side for side, given in ((first, of_a), (second, of_b)) if given]
        for played in comparable_play(run, by_content=question_of if len(runs) > 1 else None):
            for side in sides:
                if side.name in played.seats:
                    side.seats[played.cluster] += seats_in(side.name, _result(played))
    pairs = [_pair(own, second.seats[key]) for key, own in first.seats.items() if key in second.seats]
    return Pairing(pairs, len(first.seats) - len(pairs), len(second.seats) - len(pairs))


class _Result(NamedTuple):
    seats: tuple[str, ...]
    scores: tuple[int | Fraction, ...]
    passed: bool | None
    teams: tuple[str, ...]


def _result(played: Played) -> _Result:
    return _Result(tuple(played.seats), tuple(played.scores), played.passed, tuple(played.teams))


@dataclass(frozen=True)
class _SeatReader:
    identities: Mapping[str, str]
    measure: Measure
    score_range: Range | None
    both: set[str] | None  # the two names, if this run gives the results of both

    def read(self, name: str, result: _Result) -> tuple[_Seat, ...]:
        return tuple(self._seats(name, result))

    def _seats(self, name: str, result: _Result) -> Iterator[_Seat]:
        seats, scores, passed, teams = result
        met = self.both is not None and self.both <= set(seats)
        opponents = tuple(sorted(_ITSELF if each == name else self.identities[each] for each in seats))
        for seat in (seat for seat, each in enumerate(seats) if each == name):
            if self.measure == "placing":
                value = 100 * placing(scores, seat, teams)
            elif self.measure == "accuracy":
                value = Fraction(bool(passed))
            else:
                low, high = self.score_range or (scores[seat], scores[seat])
                value = Fraction(min(max(scores[seat], low), high))
            yield _Seat(value, scores[seat], seat, opponents, met)


def _pair(ours: list[_Seat], theirs: list[_Seat]) -> Pair:
    # A reference agent plays a deal once for each contestant. Only its matches with this one are alike for both.
    if met := any(seat.met for seat in ours):
        ours, theirs = ([seat for seat in side if seat.met] for side in (ours, theirs))
    a, b = (sum((seat.value for seat in side), Fraction()) / len(side) for side in (ours, theirs))
    score_a, score_b = (Fraction(sum(seat.score for seat in side), len(side)) for side in (ours, theirs))
    return Pair(
        a,
        b,
        score_a - score_b,
        same_opponents=met or {seat.opponents for seat in ours} == {seat.opponents for seat in theirs},
        same_seats={seat.seat for seat in ours} == {seat.seat for seat in theirs},
    )
