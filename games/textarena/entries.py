"""The list of TextArena's games that may be played, read from `rules/textarena/1/games.toml`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...engine import Option
from ...engine.options import AnyOption
from ...rules import load_part
from ..families import VERSION
from ..manifest import options_in

# Ours. Every other option is an argument of the environment.
MOVE_LIMIT = "move_limit"

# How an option's stored text becomes the argument that TextArena takes.
_FORMS: Mapping[str, Callable[[str], Any]] = {
    "integers": lambda text: [int(part) for part in text.split("+")],
    "names": lambda text: text.split("+"),
}


@dataclass(frozen=True)
class Entry:
    """One game. The head of `games.toml` explains the fields."""

    name: str
    summary: str
    module: str
    class_name: str
    seats: Option
    options: Mapping[str, AnyOption]
    forms: Mapping[str, str] = field(default_factory=dict[str, str])
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict[str, Mapping[str, Any]])
    action: str = "brackets"
    shows: str = "all"
    echoes: Sequence[str] = ()
    rejection: str = ""
    asks_eliminated: bool = False
    default: str = ""
    several_moves: bool = False
    teams: str = ""
    moves: Sequence[str] = ()
    random_is_legal: bool = False

    def arguments(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Settled options as the environment's keyword arguments."""
        own = {name: value for name, value in options.items() if name != MOVE_LIMIT}
        return own | {name: _FORMS[form](own[name]) for name, form in self.forms.items()}


def data() -> dict[str, Any]:
    return load_part("textarena", VERSION, "games")


@cache
def entries() -> dict[str, Entry]:
    return {name: _entry(name, dict(table)) for name, table in data()["games"].items()}


def _entry(name: str, table: dict[str, Any]) -> Entry:
    given: dict[str, Any] = dict(table.pop("options", {}))
    given.setdefault(MOVE_LIMIT, data()[MOVE_LIMIT])
    options = options_in({key: each | {"help": data()["help"][key]} for key, each in given.items()})
    stem = name.removesuffix("-v0")
    seats: list[int] = table.pop("seats")
    return Entry(
        name,
        module=(module := table.pop("module", stem)),
        class_name=table.pop("class", f"{module}Env"),
        seats=Option(seats[0], min(seats), max(seats)),
        options=options,
        **table,
    )
