"""What contestants are compared on: one number from 0 to 1 for each deal. Frozen, like the rule that reads it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from ...engine import Outcome
from ...engine.events import Score, rival_scores
from ...games.kinds import kind_of_game
from ...replays import Damage, Replay
from ..spec import Spec

Measure = Literal["accuracy", "score", "placing"]


def placing(scores: Sequence[Score], seat: int, teams: Sequence[str] = ()) -> Fraction:
    """The share of its rivals that a seat outscored. A tie counts as half, and so does having no rival."""
    own, rivals = scores[seat], rival_scores(scores, teams, seat) or [scores[seat]]
    return Fraction(sum((own > other) + (own >= other) for other in rivals), 2 * len(rivals))


def measure_of(spec: Spec) -> Measure:
    """Of a run that has `[stopping]`. It follows from the plan, whether or not the game is installed."""
    if kind_of_game(spec.game).graded:
        return "accuracy"
    return "score" if spec.stopping and spec.stopping.score_range else "placing"


@dataclass
class _Sum:
    total: Fraction = Fraction()
    seats: int = 0
    matches: int = 0


class DealScores:
    """The measure of a run that has `[stopping]`. Matches may be added in any order."""

    def __init__(self, spec: Spec) -> None:
        assert spec.stopping is not None
        self._range, self._rotations = spec.stopping.score_range, spec.seats
        self.measure = measure_of(spec)
        # Each contestant's values from deal 0 up to the first deal that it has not played whole.
        self.values: dict[str, list[float]] = {name: [] for name in spec.contestants}
        self.clipped = 0  # scores outside the declared range
        self._waiting: defaultdict[tuple[str, int], _Sum] = defaultdict(_Sum)

    def add(self, replay: Replay) -> None:
        """Raises Damage if the match has no outcome."""
        seats, outcome = replay.header.seats, replay.outcome()
        if len(outcome.scores) != self._rotations or (len(seats) == 1 and self.measure == "placing"):
            raise Damage("corrupt", "its scores are not those of the planned game", replay)
        for name in self.values.keys() & seats:
            held = [seat for seat, each in enumerate(seats) if each == name]
            own, values = self._waiting[name, replay.header.deal], self.values[name]
            own.total += sum(self._value(outcome, seat) for seat in held)
            own.seats += len(held)
            own.matches += 1
            while (due := self._waiting.get((name, len(values)))) and due.matches == self._rotations:
                del self._waiting[name, len(values)]
                values.append(float(due.total / due.seats))

    def _value(self, outcome: Outcome, seat: int) -> Fraction:
        if self.measure == "accuracy":
            return Fraction(outcome.facts.get("passed") == 1)
        if self._range is None:
            return placing(outcome.scores, seat, outcome.teams)
        (low, high), score = self._range, outcome.exact_points[seat]
        self.clipped += not low <= score <= high
        return Fraction(min(max(score, low), high) - low, high - low)

    @property
    def scale(self) -> tuple[float, float]:
        """What 0 and 1 stand for in a report: a share of answers, the game's own scores, or points of placing."""
        if self.measure == "accuracy":
            return 0, 1
        return (self._range[0], self._range[1]) if self._range else (0, 100)
