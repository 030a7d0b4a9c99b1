"""Join a built-in game's code to its data in `rules/`."""

from collections.abc import Callable, Mapping
from typing import Any

from ..engine import DecimalOption, FlagOption, Game, Option, Play, Table, TextOption
from ..engine.options import AnyOption
from ..rules import load


def built_in(name: str, version: int, play: Callable[[Table], Play], **code: Any) -> Game:
    """`code` holds the manifest's other functions: secrets, narrate, situation, all_orders."""
    data = load(name, version)
    seats = Option(**data.pop("seats"))
    options = options_in(data.pop("options", {}))
    return Game(name, version, play, seats=seats, options=options, **data, **code)


def options_in(tables: Mapping[str, Mapping[str, Any]]) -> dict[str, AnyOption]:
    """Options as a TOML file of rules lists them. Each is of the kind of its default."""
    return {name: _option(**table) for name, table in tables.items()}


def _option(default: Any, **rest: Any) -> AnyOption:
    match default:
        case bool():
            return FlagOption(default, **rest)
        case int():
            return Option(default, **rest)
        case float():
            return DecimalOption(f"{default:g}", **rest)
        case _:
            return TextOption(default, **rest)
