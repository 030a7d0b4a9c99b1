"""What is searched in each game, and how a policy is scored against a field of rivals."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

from darkforest.agents import Bot
from darkforest.agents.bots import dark_forest, first_contact
from darkforest.agents.bots.policies.dark_forest import ForestPolicy
from darkforest.agents.bots.policies.first_contact import ContactPolicy
from darkforest.agents.bots.policies.mixture import FOLDER
from darkforest.agents.bots.policies.settings import ContactSettings, ForestSettings, Tactics
from darkforest.engine import Chance, Game, Outcome
from darkforest.games.dark_forest import DARK_FOREST_2
from darkforest.games.first_contact import FIRST_CONTACT_1

from . import contact_exploits, forest_exploits
from .light import PRIME, LightChance, play_light

T = TypeVar("T")
Entrant = Tactics | type[Bot]  # a policy of the family, or any bot

Choices = Mapping[str, Sequence[int]]  # the values that each setting may take

SEATS = 4

# Until rivals trade with each other, make and accept no offer. Without this, generosity creeps in whenever no member of
# the population makes offers, and a lone trader then wins most matches. Nor is it safe to accept from a rival that is
# behind: it can fall behind on purpose, and two trades then give away the partner's home.
NO_GIFTS: Choices = {
    "accept_until": (0,),
    "offer_until": (0,),
    "busy_trades": (2,),
    "busy_traders": (3,),
}


class Arena(NamedTuple):
    game: Game
    family: Any
    settings: type[Tactics]
    file: Path  # of the veteran's population
    bots: Mapping[str, type[Bot]]  # the built-in ones, without the veteran
    exploits: Mapping[str, type[Bot]]  # the hand-written strategies that tuning may meet
    limits: Choices  # what the veteran's policies are held to. A fresh best response is free of them

    def seat(self, entrant: Entrant, chance: Chance) -> Bot:
        return self.family(chance, entrant) if isinstance(entrant, Tactics) else entrant(chance)


def _arena(
    game: Game, family: Any, settings: type[Tactics], bots: Any, exploits: Any, limits: Choices
) -> Arena:
    file = FOLDER / f"{game.name}.toml"
    older = {name: bot for name, bot in bots.BOTS.items() if name != "veteran"}
    return Arena(game, family, settings, file, older, exploits.TUNING, limits)


FOREST = _arena(DARK_FOREST_2, ForestPolicy, ForestSettings, dark_forest, forest_exploits, NO_GIFTS)
CONTACT = _arena(FIRST_CONTACT_1, ContactPolicy, ContactSettings, first_contact, contact_exploits, {})
ARENAS = {arena.game.name: arena for arena in (FOREST, CONTACT)}


class Draws(Random):
    """Built on `random()` alone, the one method whose stream Python promises to keep from release to release."""

    def below(self, bound: int) -> int:
        return int(self.random() * bound)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def weighted(self, population: Sequence[tuple[int, T]]) -> T:
        roll = self.random() * sum(weight for weight, _ in population)
        for weight, policy in population:
            roll -= weight
            if roll < 0:
                return policy
        return population[-1][1]

    def chance(self) -> LightChance:
        return LightChance(1 + self.below(PRIME - 1), 1 + self.below(PRIME - 1))


def win(scores: Sequence[int], seat: int) -> float:
    """Tied wins are split."""
    return (scores[seat] == max(scores)) / scores.count(max(scores))


def placing(scores: Sequence[int], seat: int) -> float:
    """The share of rivals outscored. A tie counts half."""
    below = sum(score < scores[seat] for score in scores)
    return (below + (scores.count(scores[seat]) - 1) / 2) / (len(scores) - 1)


class Deal(NamedTuple):
    """A match with one seat free. Policies that are compared play the same deals, so their luck is shared."""

    rivals: list[Entrant]
    seat: int
    chances: list[LightChance]  # each seat's, and then the game's


class Field(NamedTuple):
    """The rivals that a policy meets, and what it plays for."""

    arena: Arena
    population: Sequence[tuple[int, Entrant]]  # each with its weight
    win_weight: float  # the rest of the payoff is placing
    outsiders: Sequence[Entrant] = ()
    outsider_share: float = 0  # of the deals, in which one outsider takes one to three seats

    def deals(self, draws: Draws, count: int) -> list[Deal]:
        deals = []
        for number in range(count):
            rivals: list[Entrant] = []
            if draws.random() < self.outsider_share:
                rivals = [draws.pick(self.outsiders)] * (1 + draws.below(SEATS - 1))
            rivals += [draws.weighted(self.population) for _ in range(SEATS - 1 - len(rivals))]
            deals.append(Deal(rivals, number % SEATS, [draws.chance() for _ in range(SEATS + 1)]))
        return deals

    def play(self, entrant: Entrant, deal: Deal) -> Outcome:
        entrants = [*deal.rivals[: deal.seat], entrant, *deal.rivals[deal.seat :]]
        bots = [self.arena.seat(each, deal.chances[seat]) for seat, each in enumerate(entrants)]
        return play_light(self.arena.game, bots, deal.chances[-1])

    def value(self, scores: Sequence[int], seat: int) -> float:
        return self.win_weight * win(scores, seat) + (1 - self.win_weight) * placing(scores, seat)

    def payoff(self, entrant: Entrant, deals: Sequence[Deal]) -> float:
        total = 0.0
        for deal in deals:
            total += self.value(self.play(entrant, deal).scores, deal.seat)
        return total / len(deals)
