"""The installed games, as the `rules` command describes them."""

import logging
from dataclasses import dataclass

from ..agents.bots import bots_of
from ..engine import Game, InputError
from ..engine.errors import suggest
from ..engine.options import AnyOption
from ..engine.secrets import unknown_secrets
from ..games import all_games, find_game
from ..games.families import FAMILIES, Family
from ..games.libraries import install_command, installed_version, missing_library
from ..games.registry import is_built_in


@dataclass(frozen=True)
class GameRules:
    game: str
    summary: str
    rules_hash: str
    erratum: str | None
    rulebook: str  # with the default options
    options: dict[str, AnyOption]  # `seats` comes first
    bots: dict[str, str]  # each bot's name, and a line about it
    has_rulebook: bool = True  # If not, models cannot play unless the user supplies one.
    # Whether the leak test covers all its secrets, and it has passed. None for a plug-in: run `check_game`.
    leak_tested: bool | None = None
    needs: str | None = None  # what must be installed before it can be played here


@dataclass(frozen=True)
class GameFamily:
    family: str
    summary: str
    games: int
    with_rulebook: int
    leak_tested: int
    needs: str | None


def _skipped(error: Exception) -> None:
    """One broken plug-in must not hide the other games."""
    logging.getLogger("darkforest").warning("Left out: %s", error)


def _is_leak_tested(game: Game) -> bool | None:
    """The project's own tests run the leak test on each game that it ships."""
    if unknown_secrets(game.secrets, game.defaults, game.seats.default):
        return False
    return True if is_built_in(game.name) or game.library else None


def _described(game: Game) -> GameRules:
    bots = bots_of(game, _skipped)
    return GameRules(
        game=game.id,
        summary=game.summary,
        rules_hash=game.rules_hash.hex(),
        erratum=game.erratum or None,
        rulebook=game.rulebook_for(game.defaults, game.seats.default),
        options={"seats": game.seats, **game.options},
        bots={name: (bot.__doc__ or "").strip().partition("\n")[0] for name, bot in bots.items()},
        has_rulebook=not game.lacks_rulebook(game.defaults),
        leak_tested=_is_leak_tested(game),
        needs=missing_library(game),
    )


def game_rules(game: str) -> GameRules:
    """The rulebook, options and bots of `NAME@VERSION`, or of the newest version for `NAME`."""
    return _described(find_game(game))


def list_games(family: str | None = None) -> list[GameRules]:
    """Every version of every built-in game and plug-in; or the games of one family, such as "openspiel"."""
    if family is None:
        return [_described(game) for game in all_games(_skipped)]
    if family not in FAMILIES:
        raise InputError(f"there is no family {family[:100]!r}. {suggest(family, FAMILIES)}")
    return [game_rules(f"{family}:{name}") for name in FAMILIES[family].catalogue.names()]


def list_families() -> list[GameFamily]:
    """The families of other libraries' games, each with its counts."""
    return [_counted(family, list_games(family.name)) for family in FAMILIES.values()]


def _counted(family: Family, games: list[GameRules]) -> GameFamily:
    with_rulebook, tested = (
        sum(game.has_rulebook for game in games),
        sum(bool(game.leak_tested) for game in games),
    )
    needs = None if installed_version(family.library.package) else install_command(family.library)
    return GameFamily(family.name, family.summary, len(games), with_rulebook, tested, needs)
