"""What every bot is, and the one that can play any game."""

import logging
from typing import Any, ClassVar

from ...engine import Answer, Chance, View
from ...engine.packing import new_tuple

# One traceback for each kind of bot is enough; the report counts the rest.
_reported: set[type] = set()


class Bot:
    """A program in a seat. A new one is made for every match, and works from its own view alone.

    `chance` is its own, derived one way from the run's seed: it says nothing about the match's draws.
    """

    # For a bot that thinks long: how many of its decisions in a match `rules check` asks for. None is all of them.
    checked_decisions: ClassVar[int | None] = None

    def __init__(self, chance: Chance) -> None:
        self.chance = chance
        self._rolls = 0

    def roll(self, bound: int) -> int:
        """A fresh random integer from 0 to `bound` - 1."""
        self._rolls += 1
        return self.chance.below(bound, self._rolls)

    def act(self, view: View) -> Any:
        """Return an order, or an `Answer` to keep a note with it."""
        raise NotImplementedError


class RandomBot(Bot):
    """Any legal order, at random."""

    def act(self, view: View) -> Any:
        return view.request.legal.sample(self.roll)


def bot_answer(bot: Bot, view: View) -> Answer:
    """A bot that raises loses the turn, not the tournament."""
    try:
        order = bot.act(view)
    except Exception:
        if type(bot) not in _reported:
            _reported.add(type(bot))
            logging.getLogger("darkforest").warning("%s crashed", type(bot).__name__, exc_info=True)
        return Answer(failure="crash")
    return order if isinstance(order, Answer) else new_tuple(Answer, (order, None, None))
