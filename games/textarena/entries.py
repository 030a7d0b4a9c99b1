"""The list of TextArena's games that may be played, read from `rules/textarena/1/games.toml`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...engine import DecimalOption, FlagOption, Option, TextOption
from ...engine.options import AnyOption
from ...rules import load_part

# Ours. Every other option is an argument of the environment.
MOVE_LIMIT = "move_limit"

# How an option's stored text becomes the argument that TextArena takes.
_FORMS: Mapping[str, Callable[[str], Any]] = {
    "text": str,
    "decimal": float,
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
    forms: Mapping[str, str]
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict[str, Mapping[str, Any]])
    action: str = "brackets"
    shows: str = "all"
    echoes: Sequence[str] = ()
    rejection: str = ""
    unreadable: str = ""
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
    return load_part("textarena", 1, "games")


@cache
def entries() -> dict[str, Entry]:
    return {name: _entry(name, dict(table)) for name, table in data()["games"].items()}


def _entry(name: str, table: dict[str, Any]) -> Entry:
    given: dict[str, Any] = table.pop("options", {})
    forms: dict[str, str] = {key: given[key]["form"] for key in given if isinstance(given[key], dict)}
    given = given | {MOVE_LIMIT: table.pop(MOVE_LIMIT, data()[MOVE_LIMIT])}
    options = {key: _option(value, data()["help"][key]) for key, value in given.items()}
    stem = name.removesuffix("-v0")
    seats: list[int] = table.pop("seats")
    return Entry(
        name,
        module=(module := table.pop("module", stem)),
        class_name=table.pop("class", f"{module}Env"),
        seats=Option(seats[0], min(seats), max(seats)),
        options=options,
        forms=forms,
        **table,
    )


def _option(given: Any, help: str) -> AnyOption:
    match given:
        case bool():
            return FlagOption(given, help)
        case [int(default), int(low), int(high)]:
            return Option(default, low, high, help)
        case {"form": "decimal"}:
            return DecimalOption(given["default"], given["low"], given["high"], help)
        case _:
            return TextOption(
                given["default"], given.get("choices", ()), help, pattern=given.get("pattern", "")
            )
