"""Find a game by name. Only installed code is ever loaded: a name in a file is looked up, not imported.

Every version of a game comes from one package, so installing another cannot change what a name means.
"""

from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any

from ..engine import Game, InputError
from ..engine.errors import suggest
from ..rules import game_names
from .families import FAMILIES, family_game, family_of
from .plugins import Skipped, Unfit, is_replaced, load_plugin, plugin_names, usable

GROUP = "darkforest.games"


def is_built_in(name: str) -> bool:
    """`name` may have a version."""
    bare = name.partition("@")[0]
    return bare in game_names() and not is_replaced(GROUP, bare)


def _built_in(name: str) -> tuple[Game, ...]:
    """Each game in `rules/` has a module here that lists its VERSIONS, oldest first."""
    return import_module(f".{name.replace('-', '_')}", __package__).VERSIONS


def _plugged_in(name: str) -> tuple[Game, ...] | None:
    return load_plugin(GROUP, name, partial(_as_versions, name), list(filter(is_built_in, game_names())))


def _as_versions(name: str, given: Any) -> tuple[Game, ...]:
    games: Any = given
    if not isinstance(given, Sequence):
        games = [given]
    if not games or not all(isinstance(game, Game) for game in games):
        raise Unfit("must be a darkforest.engine.Game, or a list of one game's versions")
    if "@" in name:
        raise Unfit("must be registered without a version in its name")
    for game in games:
        if game.name != name:
            raise Unfit(f"holds a game named {game.name!r:.100}; the entry point must have the same name")
        if type(game.version) is not int or game.version < 1:
            raise Unfit(f"has the version {game.version!r:.100}; versions are integers from 1")
        if [other.version for other in games].count(game.version) > 1:
            raise Unfit(f"holds {game.id} twice; give a correction the next number")
        _ = game.rules_hash  # a manifest that cannot be hashed must fail here, and not in a listing
    return tuple(sorted(games, key=lambda game: game.version))


def all_games(skipped: Skipped = None) -> tuple[Game, ...]:
    """Every version of every game, by name and version. `skipped` gets each unusable plug-in's error."""
    games = {name: _built_in(name) for name in game_names() if is_built_in(name)}
    games |= usable(plugin_names(GROUP), _plugged_in, skipped)
    return tuple(game for name in sorted(games) for game in games[name])


@cache
def find_game(name: str) -> Game:
    """The game for `NAME@VERSION`, or the newest version for `NAME`."""
    bare = name.partition("@")[0]
    # A plug-in may have had such a name before the families did.
    if family_of(bare) and bare not in plugin_names(GROUP):
        return family_game(name)
    versions = _built_in(bare) if is_built_in(bare) else _plugged_in(bare)
    if not versions:
        known = {*game_names(), *plugin_names(GROUP)}
        others = " or ".join(f"{family}:NAME" for family in FAMILIES)
        raise InputError(f"there is no game {name[:100]!r}. {suggest(bare, known)} Or write {others}.")
    for game in reversed(versions):
        if name in (game.name, game.id):
            return game
    _plugged_in(bare)  # if a plug-in offers versions of a built-in game, say why they are refused
    raise InputError(f"there is no version {name[:100]!r}. Installed: {', '.join(g.id for g in versions)}.")


def installed_game(name: str) -> Game | None:
    """For readers: a saved run can be read without its game."""
    try:
        return find_game(name)
    except InputError:
        return None


def version_meant(name: str, begun_under: str | None) -> str:
    """A bare name stands for the version that a run began under, so a newer one cannot strand that run.

    Likewise, a name without a library's version stands for the one that the run began with.
    """
    if begun_under is not None and name in (begun_under.partition("@")[0], begun_under.partition("+")[0]):
        return begun_under
    return name
