"""The allow-list: which of the library's games may be loaded, and with which parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...engine import Option
from ...engine.options import AnyOption
from ...rules import load_part
from ..families import VERSION
from ..manifest import options_in

FAMILY = "openspiel"


@dataclass(frozen=True, eq=False)
class Entry:
    """One table of `rules/openspiel/1/games.toml`, which explains the keys."""

    name: str
    summary: str
    load: str
    seats: Option
    options: Mapping[str, AnyOption]
    seats_as: str | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict[str, Any])
    seeded: bool = False
    hidden: bool | str = False
    at_once: bool = False
    headline: str = "rating"
    teams: Sequence[str] = ()

    def hides(self, options: Mapping[str, Any]) -> bool:
        """Whether some draws or moves are kept from a seat."""
        return options[self.hidden] if isinstance(self.hidden, str) else self.hidden

    @property
    def can_forfeit(self) -> bool:
        """Only between two rivals is it plain who gains when one gives up."""
        return self.seats.default == self.seats.high == 2 and self.headline == "rating"


def listed() -> Mapping[str, Mapping[str, Any]]:
    return load_part(FAMILY, VERSION, "games")["games"]


def refused() -> Mapping[str, str]:
    return load_part(FAMILY, VERSION, "games")["refused"]


@cache
def entry(name: str) -> Entry:
    table: dict[str, Any] = {"load": name, "seats": [2, 2, 2], "options": {}, **listed()[name]}
    seats, options = Option(*table.pop("seats")), options_in(table.pop("options"))
    return Entry(name, seats=seats, options=options, **table)
