"""Grow a population: add a best response to it, weigh it again, and repeat.

A population keeps every policy that it has had. One with no weight is no longer played, but each search for a best
response starts from it again, and may bring it back.
"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from darkforest.agents.bots.policies.mixture import Population, read_population
from darkforest.agents.bots.policies.settings import Tactics

from .arena import Arena, Draws, Field
from .responses import best_response
from .weighing import Sample

STARTS = Path(__file__).parent / "starts"

TOTAL = 1000  # of the weights
LEAST = 8  # a lighter policy gets no weight
# The targets count wins, and a report rates placing.
WIN_WEIGHT = 0.6
# Against itself alone, a population would never learn to meet what none of its own members does.
OUTSIDER_SHARE = 0.25


class Search:
    """`matches` is roughly what each iteration plays. The same arguments always give the same populations."""

    def __init__(self, arena: Arena, starts: Sequence[Tactics], seed: str, matches: int) -> None:
        self.arena, self.matches, self.draws = arena, matches, Draws(seed)
        self.policies: list[Tactics] = []
        self.weights: dict[int, int] = {}  # by place in `policies`
        self._sample = Sample()
        self._bonus: list[float] = []  # by place: what it gains from its payoff among outsiders
        outsiders = [bot for name, bot in (*arena.bots.items(), *arena.exploits.items()) if name != "random"]
        self._field = Field(arena, [(1, bot) for bot in outsiders], WIN_WEIGHT, outsiders, 1)
        self._outsider_deals = self._field.deals(self.draws, max(4, matches // 50))
        for policy in starts:
            self.weights[self._place(policy)] = TOTAL // len(starts)
        self.reweigh(matches // 2)

    def population(self) -> list[tuple[int, Tactics]]:
        """The policies that are played, the heaviest first."""
        return sorted(
            ((w, self.policies[place]) for place, w in self.weights.items()), key=lambda each: -each[0]
        )

    def iterate(self) -> Tactics:
        """Returns the response that joined."""
        field = self._field._replace(population=self.population(), outsider_share=OUTSIDER_SHARE)
        response = best_response(field, self.policies, self.draws, self.matches * 4 // 5, self.arena.limits)
        place = self._place(response)
        self.weights[place] = self.weights.get(place, 0) + TOTAL // 4
        self.reweigh(self.matches // 5)
        return response

    def finish(self) -> None:
        """Give every policy another chance against the last weights, and settle them on a larger sample."""
        for place in range(len(self.policies)):
            self.weights.setdefault(place, LEAST)
        self.reweigh(self.matches)
        self.reweigh(self.matches // 2)

    def reweigh(self, matches: int) -> None:
        # Light policies are sampled above their weight, so that their payoffs are known too.
        sampled = {place: weight + TOTAL // 2 // len(self.weights) for place, weight in self.weights.items()}
        self._sample.add(self._field, self.policies, sampled, self.draws, matches)
        shares = self._sample.settle(self.weights, self._bonus)
        self.weights = {
            place: round(share * TOTAL) for place, share in shares.items() if share * TOTAL >= LEAST
        }

    def _place(self, policy: Tactics) -> int:
        if policy not in self.policies:
            self.policies.append(policy)
            payoff = self._field.payoff(policy, self._outsider_deals)
            self._bonus.append(payoff * OUTSIDER_SHARE / (1 - OUTSIDER_SHARE))
        return self.policies.index(policy)


def starting_policies(arena: Arena) -> list[Tactics]:

    return [policy for _, policy in read_population(STARTS / arena.file.name, arena.settings)]


def as_toml(population: Population, comment: str) -> str:
    """Every setting is written, so that a change of defaults cannot change a saved policy."""
    lines = [f"# {line}" for line in comment.splitlines()]
    for weight, policy in population:
        settings = ", ".join(f"{name} = {value}" for name, value in asdict(policy).items())
        lines += ["", "[[policies]]", f"weight = {weight}", f"settings = {{ {settings} }}"]
    return "\n".join(lines) + "\n"
