"""Other arenas' games, named FAMILY:NAME.

A name is looked up in its family's list, and nothing is imported from a library until a match is played.
So a name in a stranger's file can load only a game that is listed.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from typing import Protocol, cast

from ..engine import Game, InputError
from ..engine.game import Library
from .libraries import installed_version

# The version of our side of every family: the events, the wording and the options of its games.
VERSION = 1
# It may come from a stranger's file, and is shown in a command for the user to run.
_LIBRARY_VERSION = re.compile(r"[0-9][0-9a-z.+]{0,39}")


class Catalogue(Protocol):
    """What the package of a family offers."""

    def names(self) -> list[str]:
        """The games that may be loaded, without the family's prefix."""
        ...

    def refusal(self, name: str) -> str | None:
        """Why a game of the library is not among them, as what follows its name in a sentence."""

    def build(self, name: str, library: Library) -> Game: ...


@dataclass(frozen=True)
class Family:
    name: str  # also that of its package here, and of its extra
    summary: str
    library: Library  # the version that its games were tested with

    @property
    def catalogue(self) -> Catalogue:
        return cast(Catalogue, import_module(f".{self.name}", __package__))


FAMILIES: Mapping[str, Family] = {
    family.name: family
    for family in (
        Family("openspiel", "Board and card games from OpenSpiel.", Library("open_spiel", "2.0.2")),
        Family("textarena", "Text games from TextArena.", Library("textarena", "0.7.4")),
    )
}


def family_of(name: str) -> Family | None:
    prefix, colon, _ = name.partition(":")
    return FAMILIES.get(prefix) if colon else None


def family_game(name: str) -> Game:
    """The game for FAMILY:NAME, which may go on as @VERSION+LIBRARY_VERSION. By default, the installed library's."""
    bare, at, versions = name.partition("@")
    prefix, _, own = bare.partition(":")
    family = FAMILIES[prefix]
    if own not in (names := family.catalogue.names()):
        if reason := family.catalogue.refusal(own):
            raise InputError(
                f"{bare[:100]} is refused: it {reason}. `darkforest rules {prefix}` lists the games."
            )
        by_lower = {each.lower(): each for each in names}
        near = get_close_matches(own[:100].lower(), by_lower, n=1)
        guess = f"Did you mean '{prefix}:{by_lower[near[0]]}'? " if near else ""
        raise InputError(
            f"there is no game {bare[:100]!r}. {guess}`darkforest rules {prefix}` lists the games."
        )
    ours, plus, theirs = versions.partition("+")
    if (at and ours != str(VERSION)) or (plus and not _LIBRARY_VERSION.fullmatch(theirs)):
        raise InputError(f"there is no version {name[:100]!r}. Installed: {family_game(bare).id}.")
    package, tested = family.library
    return family.catalogue.build(own, Library(package, theirs or installed_version(package) or tested))
