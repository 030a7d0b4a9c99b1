"""What a reader of imported episodes must be told: results that the rules contradict, gaps, and uneven seating."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, compress

from ...engine import Header, Outcome
from ...engine.wording import count, some
from ...games.episodes import contradiction_words, recorded_result
from ...records.origins import Import, Unplayable
from ...records.plan import was_seated_elsewhere
from ...records.saved import SavedRun, reading

_LISTED = 5
_WHY: Mapping[Unplayable, str] = {
    "error": "ended in an error or a timeout that may be the platform's",
    "illegal": "held an action that the rules forbid",
    "unfinished": "stopped early without a reason",
}


def _seatings(runs: Sequence[SavedRun]) -> list[list[str]]:
    """Those that another arena chose."""
    schedules = (run.plan.schedule for run in runs if was_seated_elsewhere(run.plan.spec))
    return [schedule.seats(match) for schedule in schedules for match in range(schedule.matches)]


def met_evenly(run: SavedRun) -> bool:
    """Whether every two agents of these episodes met equally often, so that their means compare."""
    seatings = _seatings([run])
    met = Counter(frozenset(pair) for seats in seatings for pair in combinations(seats, 2))
    names = set(chain(*seatings))
    return len({met[frozenset(pair)] for pair in combinations(names, 2)}) <= 1


@dataclass(frozen=True)
class Contradiction:
    match: int
    seats: list[str]
    recorded: list[float | None]  # by the episode
    scores: list[float]  # by the rules


@dataclass
class Episodes:
    """How a run differs from the episodes that it was imported from."""

    left_out: dict[Unplayable, int]
    contradicted: list[Contradiction] = field(default_factory=list[Contradiction])
    unscored_forfeits: dict[str, int] = field(default_factory=dict[str, int])  # by agent

    def add(self, header: Header, outcome: Outcome) -> None:
        if (recorded := recorded_result(header, outcome)) and recorded.contradicted:
            found = Contradiction(header.match, list(header.seats), recorded.points, list(outcome.points))
            self.contradicted.append(found)
        forfeits = () if outcome.scored else outcome.conduct.get("forfeits", ())
        for name in compress(header.seats, forfeits):
            self.unscored_forfeits[name] = self.unscored_forfeits.get(name, 0) + 1


def before_matches(run: SavedRun) -> Episodes | None:
    """What the plan alone says. None unless the run is an import of episodes."""
    origin = run.plan.record.origin
    return Episodes(origin.left_out) if isinstance(origin, Import) and origin.left_out is not None else None


def episodes_of(run: SavedRun) -> Episodes | None:
    if found := before_matches(run):
        with reading(run.path):
            for replay in run.matches():
                found.add(replay.header, replay.outcome())
    return found


class EpisodeCautions:
    """For standings, which may pool several runs, and count an episode once."""

    def __init__(self, runs: Sequence[SavedRun]) -> None:
        self._runs = runs
        self._found = {number: found for number, run in enumerate(runs) if (found := before_matches(run))}

    def add(self, run: int, header: Header, outcome: Outcome) -> None:
        if run in self._found:
            self._found[run].add(header, outcome)

    def warnings(self) -> Iterator[str]:
        contradicted = [(run, each) for run, found in self._found.items() for each in found.contradicted]
        for run, each in contradicted[:_LISTED]:
            where = f" of run {run + 1}" if len(self._runs) > 1 else ""
            yield (
                f"The rules contradict the result of match {each.match}{where} ({' v '.join(each.seats)}): "
                f"{contradiction_words(each.recorded, each.scores)}. It is scored by the rules."
            )
        if (more := len(contradicted) - _LISTED) > 0:
            yield f"The rules contradict {count(more, 'more result')}. A run's own report lists them all."
        unscored, left_out = Counter[str](), Counter[Unplayable]()
        for found in self._found.values():
            unscored.update(found.unscored_forfeits)
            left_out.update(found.left_out)
        if unscored:
            who = some([f"{name} ({times:,})" for name, times in unscored.most_common()])
            yield (
                f"This game's rules give no result for a forfeit, so those of {who} are not scored. "
                "The standings may flatter whoever forfeited."
            )
        if left_out:
            reasons = "; ".join(f"{left_out[key]:,} {why}" for key, why in _WHY.items() if left_out[key])
            yield f"The import left out {count(left_out.total(), 'episode')}: {reasons}."
        if uneven := self._unevenly_seated():
            yield (
                f"Each episode was played once, and {some(uneven)} did not have every seat equally often. "
                "Ratings allow for who met whom, but not for the advantage of a seat, such as moving first."
            )

    def _unevenly_seated(self) -> list[str]:
        """A difference of up to a tenth of an agent's matches is passed over."""
        seatings = _seatings(self._runs)
        had = Counter(chain.from_iterable(map(enumerate, seatings)))
        by_seat = {name: [had[seat, name] for seat in range(len(seatings[0]))] for _, name in had}
        return sorted(name for name, times in by_seat.items() if (max(times) - min(times)) * 10 > sum(times))
