"""The bots of each game, by name: the built-in ones, and those that packages register as `GAME.BOT`."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ...engine import Game, InputError
from ...engine.errors import suggest
from ...games.families import family_of
from ...games.plugins import Skipped, Unfit, is_replaced, load_plugin, plugin_names, usable
from ...games.registry import find_game, is_built_in
from .bot import Bot, RandomBot

GROUP = "darkforest.bots"
_REFERENCES = {"dark-forest": "veteran", "first-contact": "veteran", "werewolf": "bluffer"}
_FAMILY_REFERENCE = "mcts-100"  # in those games of a family that have it


def bots_of(game: Game, skipped: Skipped = None) -> dict[str, type[Bot]]:
    """Every bot that loads. `skipped` gets each unusable plug-in's error."""
    return _built_in(game) | usable(_registered(game), partial(_plugged_in, game), skipped)


def find_bot(game: Game, name: str) -> type[Bot]:
    bot = _built_in(game).get(name) or _plugged_in(game, name)
    if bot is None:
        known = {*_built_in(game), *_registered(game)}
        raise InputError(f"{game.name} has no bot {name[:100]!r}. {suggest(name, known)}")
    return bot


def default_reference(game: str) -> str | None:
    """The bot that a gauntlet's contestants meet if its spec names no reference. `game` may have a version."""
    if family_of(game):
        return _FAMILY_REFERENCE if _FAMILY_REFERENCE in _built_in(find_game(game)) else None
    return _REFERENCES.get(game.partition("@")[0]) if is_built_in(game) else None


def _built_in(game: Game) -> dict[str, type[Bot]]:
    """Every game has "random". The others are in the module here that has the name of the game or its family.

    A built-in game's module lists them as BOTS, and a family's gives them by `bots_for(game)`.
    """
    family = family_of(game.name) if game.library else None
    module = f"{__name__}.{family.name if family else game.name.replace('-', '_')}"
    bots: dict[str, type[Bot]] = {"random": RandomBot}
    if (family or is_built_in(game.name)) and find_spec(module):
        bots |= import_module(module).bots_for(game) if family else import_module(module).BOTS
    return {name: bot for name, bot in bots.items() if not is_replaced(GROUP, f"{game.name}.{name}")}


def _registered(game: Game) -> list[str]:
    prefix = f"{game.name}."
    return [name.removeprefix(prefix) for name in plugin_names(GROUP) if name.startswith(prefix)]


def _plugged_in(game: Game, name: str) -> type[Bot] | None:
    taken = [f"{game.name}.{own}" for own in _built_in(game)]
    return load_plugin(GROUP, f"{game.name}.{name}", _as_bot, taken)


def _as_bot(given: Any) -> type[Bot]:
    if not (isinstance(given, type) and issubclass(given, Bot)):
        raise Unfit("must be a subclass of darkforest.agents.Bot")
    return given
