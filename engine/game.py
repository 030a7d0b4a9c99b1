"""A game's manifest: its identity, options and rulebook, and the function that plays it."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import Template
from types import MappingProxyType
from typing import Any, NamedTuple

from blake3 import blake3

from .errors import InputError, suggest
from .events import Event, Header, Outcome
from .orders import Legal, Request
from .packing import pack
from .secrets import Secret
from .table import Table
from .tools import Tool
from .view import View

# Yield one request to get its order; yield a list to get all their orders at once, by seat.
# Yield a tool to get its result.
Play = Generator[Request | Sequence[Request] | Tool, Any, Outcome]


class Conversation(NamedTuple):
    """A whole prompt in a game's own words. The turns alternate, and begin and end with the user's."""

    system: str | None
    turns: Sequence[str]


@dataclass(frozen=True, slots=True)
class Option:
    """An integer parameter of the rules. The rulebook refers to it as `$name`."""

    default: int
    low: int
    high: int
    help: str = ""


@dataclass(frozen=True)
class Game:
    """One version of a game. Once released, its behaviour and its words never change."""

    name: str
    version: int
    play: Callable[[Table], Play]
    rulebook: str
    seats: Option = field(default=Option(2, 2, 2))
    options: Mapping[str, Option] = field(default_factory=dict[str, Option])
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
    all_orders: Callable[[Mapping[str, int], int], Legal] | None = None
    # The lowest and the highest score of a seat, given the options. A run that is to stop early needs them if the
    # headline is "score".
    score_range: Callable[[Mapping[str, int]], tuple[int, int]] | None = None
    # Whether it calls `Table.check_claim`. Its reports then have a section on claims, even where none was made.
    checks_claims: bool = False
    # An earlier version whose events and outcomes this one keeps, so that a judge written for it still applies.
    plays_like: int | None = None

    @cached_property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def rules_hash(self) -> bytes:
        """Covers what a seat is told and the numbers that the code reads, not how they are filed."""
        numbers = {"seats": self.seats, **self.options}
        limits = [[name, o.default, o.low, o.high] for name, o in sorted(numbers.items())]
        return blake3(pack([self.id, self.rulebook, limits])).digest()

    @cached_property
    def defaults(self) -> Mapping[str, int]:
        return MappingProxyType({name: option.default for name, option in self.options.items()})

    def settle(self, changed: Mapping[str, Any]) -> Mapping[str, int]:
        """Every option's value, given those that were set. Raises InputError for a bad one."""
        if not changed:
            return self.defaults
        for name, value in changed.items():
            if name not in self.options:
                known = ["seats", *self.options]
                raise InputError(f"{self.id} has no option {name[:100]!r}. {suggest(name, known)}")
            _check(self.id, name, self.options[name], value)
        return MappingProxyType({**self.defaults, **changed})

    def check_seats(self, seats: Any) -> None:
        _check(self.id, "seats", self.seats, seats)

    def rulebook_for(self, options: Mapping[str, int], seats: int) -> str:
        """The rulebook with the very numbers that the code plays by."""
        return Template(self.rulebook).safe_substitute(options, seats=seats).strip()

    def header(self, seed: bytes, seats: Sequence[str], retries: int = 1, **options: int) -> Header:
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


def _check(game: str, name: str, option: Option, value: Any) -> None:
    if type(value) is not int or not option.low <= value <= option.high:
        span = option.low if option.low == option.high else f"an integer from {option.low} to {option.high}"
        raise InputError(f"{name} must be {span} in {game}, not {value!r:.100}.")
