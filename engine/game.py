"""A game's manifest: its identity, options and rulebook, and the function that plays it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from string import Template
from types import MappingProxyType
from typing import Any, NamedTuple

from blake3 import blake3

from .errors import InputError, suggest
from .events import Event, Header, Outcome
from .options import AnyOption
from .options import Option as Option
from .orders import Legal, Request
from .packing import pack
from .secrets import Secret
from .table import Table
from .tools import Tool
from .view import View

# Yield one request to get its order; yield a list to get all their orders at once, by seat.
# Yield a tool to get its result.
Play = Generator[Request | Sequence[Request] | Tool, Any, Outcome]

NO_RULEBOOK = "This game has no rulebook."


class Conversation(NamedTuple):
    """A whole prompt in a game's own words. The turns alternate, and begin and end with the user's."""

    system: str | None
    turns: Sequence[str]


class Library(NamedTuple):
    """Another package, whose code applies a game's rules."""

    package: str  # as pip names it
    version: str


@dataclass(frozen=True)
class Game:
    """One version of a game. Once released, its behaviour and its words never change."""

    name: str
    version: int
    play: Callable[[Table], Play]
    rulebook: str
    seats: Option = field(default=Option(2, 2, 2))
    options: Mapping[str, AnyOption] = field(default_factory=dict[str, AnyOption])
    summary: str = ""
    # What the leak test changes, and who may then see a difference.
    secrets: Sequence[Secret] = ()
    # One of the game's events in words, for a seat or (None) an onlooker. None gives generic wording.
    narrate: Callable[[Event, int | None], str | None] | None = None
    # Where a seat stands now; it follows the history in a prompt.
    situation: Callable[[View], str] | None = None
    # The figure that standings are ordered by: "rating" where winning counts, "score" where margins do.
    headline: str = "rating"
    # What this version corrects in the one before it.
    erratum: str = ""
    # Marks a game that is played on tasks. It is the one that the conformance suite plays.
    example_task: Mapping[str, Any] | None = None
    # Replaces the usual prompt of rulebook and history. A model's whole reply then answers a `Text` request.
    conversation: Callable[[View], Conversation] | None = None
    # False where a second try would be a second chance, whatever a run's policy allows.
    retried: bool = True
    # Every order that some request allows, given the options and the number of seats. A model whose prompt cache
    # would be reset by a changing schema is sent this one throughout.
    all_orders: Callable[[Mapping[str, Any], int], Legal] | None = None
    # The lowest and the highest score of a seat, given the options. A run that is to stop early needs them if the
    # headline is "score".
    score_range: Callable[[Mapping[str, Any]], tuple[int, int]] | None = None
    # Whether it calls `Table.check_claim`. Its reports then have a section on claims, even where none was made.
    checks_claims: bool = False
    # An earlier version whose events and outcomes this one keeps, so that a judge written for it still applies.
    plays_like: int | None = None
    # Its version is part of the game's id, because another version may play otherwise.
    library: Library | None = None
    # Raises InputError for options and a number of seats that are each allowed, but do not go together.
    check_setup: Callable[[Mapping[str, Any], int], None] | None = None
    # For a rulebook that is more than `rulebook` with the options filled in. It gives None where there is none,
    # and models cannot play then.
    write_rulebook: Callable[[Mapping[str, Any], int], str | None] | None = None
    # The number of teams, if their seats alternate as in bridge. That many agents then each play for one team.
    alternating_teams: int = 0

    @cached_property
    def id(self) -> str:
        return f"{self.name}@{self.version}" + (f"+{self.library.version}" if self.library else "")

    @cached_property
    def rules_hash(self) -> bytes:
        """Covers what a seat is told and the numbers that the code reads, not how they are filed."""
        numbers = {"seats": self.seats, **self.options}
        limits = [[name, o.default, *o.limits()] for name, o in sorted(numbers.items())]
        return blake3(pack([self.id, self.rulebook, limits])).digest()

    @cached_property
    def defaults(self) -> Mapping[str, Any]:
        return MappingProxyType({name: option.default for name, option in self.options.items()})

    def settle(self, changed: Mapping[str, Any]) -> Mapping[str, Any]:
        """Every option's value, given those that were set. Raises InputError for a bad one."""
        if not changed:
            return self.defaults
        settled = dict(self.defaults)
        for name, value in changed.items():
            if name not in self.options:
                known = ["seats", *self.options]
                raise InputError(f"{self.id} has no option {name[:100]!r}. {suggest(name, known)}")
            settled[name] = _read(self.id, name, self.options[name], value)
        return MappingProxyType(settled)

    def changed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options that a header stores: those that differ from their defaults, each in its one form."""
        settled = self.settle(given)
        return {name: settled[name] for name in sorted(given) if settled[name] != self.defaults[name]}

    def check_seats(self, seats: Any) -> None:
        _read(self.id, "seats", self.seats, seats)

    def rulebook_for(self, options: Mapping[str, Any], seats: int) -> str:
        """The rulebook with the very numbers that the code plays by."""
        if self.write_rulebook:
            return (self.write_rulebook(options, seats) or NO_RULEBOOK).strip()
        values = {**options, "seats": seats}
        return _filled(self.rulebook, tuple(zip(values, map(str, values.values()), strict=True)))

    def lacks_rulebook(self, options: Mapping[str, Any]) -> bool:
        """Whether, under these settled options, a model would have to play without being told the rules."""
        return self.rulebook_for(options, self.seats.default) == NO_RULEBOOK

    def header(self, seed: bytes, seats: Sequence[str], retries: int = 1, **options: Any) -> Header:
        """The header of a single match outside any run."""
        return Header(
            self.id,
            self.rules_hash,
            dict(sorted(options.items())),
            seed,
            seats,
            retries,
            task=self.example_task,
        )


def _read(game: str, name: str, option: AnyOption, value: Any) -> Any:
    if (stored := option.read(value)) is None:
        raise InputError(f"{name} must be {option.words()} in {game}, not {value!r:.100}.")
    return stored


@lru_cache(maxsize=16)
def _filled(rulebook: str, values: tuple[tuple[str, str], ...]) -> str:
    """Remembered, since every seat's prompts and every judge's begin with it."""
    return Template(rulebook).safe_substitute(dict(values)).strip()
