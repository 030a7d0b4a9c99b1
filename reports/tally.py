"""Sum outcomes by agent as the matches stream past. Sums are exact, so their order cannot matter."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from ..engine import Outcome
from ..engine.events import Score, are_rivals, has_rivals, rival_scores
from ..replays import Replay

_MAX_KINDS = 2048


@dataclass
class AgentTally:
    matches: int = 0
    seats: int = 0  # against rivals; more than `matches` where an agent plays against itself
    firsts: Counter[int] = field(default_factory=Counter[int])  # by how many shared the first place
    decisions: int = 0
    defaults: int = 0
    violations: int = 0
    failures: Counter[str] = field(default_factory=Counter[str])
    conduct: Counter[str] = field(default_factory=Counter[str])

    @property
    def wins(self) -> Fraction:
        return sum((Fraction(count, tied) for tied, count in self.firsts.items()), Fraction())


def has_won(scores: Sequence[Score], teams: Sequence[str], seat: int) -> bool:
    """Whether the seat outscored every rival. Without a rival there is no win."""
    rivals = rival_scores(scores, teams, seat)
    return bool(rivals) and scores[seat] > max(rivals)


def winning_team(scores: Sequence[Score], teams: Sequence[str]) -> str | None:
    """The team of a seat that won. No two teams can have one."""
    return next((team for seat, team in enumerate(teams) if has_won(scores, teams, seat)), None)


def sharing_first(outcome: Outcome, seat: int) -> int:
    """How many seats or teams share the first place with this one, itself included. 0 if a rival is ahead."""
    scores, teams = outcome.scores, outcome.teams
    rivals = [other for other in range(len(scores)) if are_rivals(teams, seat, other)]
    if any(scores[other] > scores[seat] for other in rivals):
        return 0
    return 1 + len({teams[other] if teams else other for other in rivals if scores[other] == scores[seat]})


class Tally:
    def __init__(self) -> None:
        self.matches = 0
        self.agents: defaultdict[str, AgentTally] = defaultdict(AgentTally)

    def add(self, seats: Sequence[str], outcome: Outcome, times: int) -> None:
        self.matches += times
        for name in dict.fromkeys(seats):
            self.agents[name].matches += times
        is_contest = has_rivals(outcome.teams, len(seats))
        for seat, name in enumerate(seats):
            agent = self.agents[name]
            if is_contest:
                agent.seats += times
            agent.decisions += times * outcome.decisions[seat]
            if is_contest and (sharing := sharing_first(outcome, seat)):
                agent.firsts[sharing] += times
            for counter, row in outcome.conduct.items():
                agent.conduct[counter] += times * row[seat]
            if outcome.failures:
                agent.violations += times * outcome.violations(seat)
                agent.defaults += times * outcome.defaults[seat] if outcome.defaults else 0
                agent.failures.update(
                    {kind: times * row[seat] for kind, row in outcome.failures.items() if row[seat]}
                )


class Endings:
    """Decodes and tallies once for all the matches that seat the same agents and end alike."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._kinds: dict[tuple[object, ...], Ending] = {}

    def add(self, replay: Replay) -> "Ending":
        """Raises Damage if it has no outcome."""
        key = (*replay.header.seats, *replay.frames[-1:])
        if (kind := self._kinds.get(key)) is None:
            if len(self._kinds) == _MAX_KINDS:
                self.flush()
            outcome = replay.outcome()
            kind = self._kinds[key] = Ending(replay.header.seats, outcome, outcome.scored)
        kind.times += 1
        return kind

    def flush(self) -> None:
        """The tally is complete only after this."""
        for kind in self._kinds.values():
            self._tally.add(kind.seats, kind.outcome, kind.times)
        self._kinds.clear()


@dataclass(slots=True, eq=False)
class Ending:
    """Shared by the matches that end in it: change nothing."""

    seats: Sequence[str]
    outcome: Outcome
    scored: bool
    times: int = 0
