"""A mixed strategy: a population of policies with weights, of which each match draws one."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from ....engine import Chance, View
from ..bot import Bot
from .settings import Tactics
from .tactics import TacticalBot

Population = Sequence[tuple[int, Tactics]]  # each policy with its weight

FOLDER = Path(__file__).parent


@cache
def read_population(file: Path, settings: type[Tactics]) -> Population:
    policies = tomllib.loads(file.read_text(encoding="utf-8"))["policies"]
    return [(policy["weight"], settings(**policy["settings"])) for policy in policies]


def draw_policy(population: Population, chance: Chance, *name: str | int) -> Tactics:
    roll = chance.below(sum(weight for weight, _ in population), *name)
    for weight, policy in population:
        roll -= weight
        if roll < 0:
            return policy
    raise ValueError("a population needs a policy with a positive weight")


class Mixture(Bot):
    """The draw is its own, so rivals cannot know which policy they face until it shows in play."""

    family: ClassVar[type[TacticalBot[Any, Any]]]
    settings: ClassVar[type[Tactics]]
    file: ClassVar[str]  # in this folder

    def __init__(self, chance: Chance) -> None:
        super().__init__(chance)
        self._bot = self.family(
            chance, draw_policy(read_population(FOLDER / self.file, self.settings), chance, "policy")
        )

    def act(self, view: View) -> Any:
        return self._bot.act(view)
