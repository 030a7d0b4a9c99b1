"""Who plays the seats that the caller does not: a bot by name, a subclass of Bot, or a function."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from ..agents.bots import Bot, find_bot
from ..engine import Game, InputError
from ..engine.events import is_name
from .observation import Observation

Policy = Callable[[Observation], Any]
Opponent = str | type[Bot] | Policy


class Player(NamedTuple):
    """A seat's name in the replay, and what plays it. The caller's seats have neither a bot nor a policy."""

    name: str
    bot: type[Bot] | None = None
    policy: Policy | None = None


def pool_of(game: Game, opponents: Opponent | Sequence[Opponent] | None) -> list[Player]:
    """Empty if the caller plays every seat."""
    if opponents is None:
        return []
    given = cast(Sequence[object], opponents if isinstance(opponents, list | tuple) else [opponents])
    if not given:
        raise InputError("the list of opponents is empty. Leave out opponents to play every seat yourself.")
    return [_player(game, each) for each in given]


def _player(game: Game, given: object) -> Player:
    if isinstance(given, str):
        return Player(given, bot=find_bot(game, given))
    if isinstance(given, Bot):
        raise InputError(
            f"give the class {type(given).__name__} as an opponent, not an instance: each episode makes its own."
        )
    name = getattr(given, "__name__", type(given).__name__).strip("<>")
    name = name if is_name(name) else "opponent"
    if callable(given) and not isinstance(given, type):
        return Player(name, policy=given)
    if isinstance(given, type) and issubclass(given, Bot):
        return Player(name, bot=given)
    raise InputError(
        f"{given!r:.100} is no opponent. Give a bot's name, a subclass of darkforest.agents.Bot, "
        "a function from an observation to an order, or a list of those."
    )
