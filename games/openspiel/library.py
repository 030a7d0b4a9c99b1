"""Load a listed game from the library. This is the only module that imports it."""

import json
from collections.abc import Mapping
from functools import lru_cache
from importlib import import_module
from typing import Any

from ...engine import DecimalOption, InputError
from .listing import FAMILY, Entry
from .presentations import presentation_of

# The library has no type annotations.
SpielGame = Any
State = Any


def pyspiel() -> Any:
    return import_module("pyspiel")


def load_game(entry: Entry, options: Mapping[str, Any], seats: int, seed: int | None = None) -> SpielGame:
    """`seed` is for a game that draws for itself. Raises InputError if the library refuses the settings."""
    own = {
        name: float(options[name]) if isinstance(option, DecimalOption) else options[name]
        for name, option in entry.options.items()
    }
    parameters = {**entry.fixed, **presentation_of(entry.name).parameters(own, seats)}
    if entry.seats_as:
        parameters[entry.seats_as] = seats
    try:
        if seed is None:
            return _shared(entry.load, json.dumps(parameters))
        return pyspiel().load_game(entry.load, parameters | {"rng_seed": seed})
    except pyspiel().SpielError as error:
        # Its message begins with a place in its own source.
        reason = " ".join(str(error).rpartition(".cc:")[2].lstrip("0123456789").split())
        raise InputError(
            f"OpenSpiel refuses these options of {FAMILY}:{entry.name} with {seats} seats ({reason:.200}). "
            "Change them, or leave them at their defaults."
        ) from None


@lru_cache(maxsize=32)
def _shared(name: str, parameters: str) -> SpielGame:
    """A game without a random stream of its own never changes, so its matches can share it.

    The parameters come as JSON, since the cache needs a key and one of them may be another game's table.
    """
    game = pyspiel().load_game(name, json.loads(parameters))
    game.new_initial_state()  # which is where some games check their parameters
    return game
