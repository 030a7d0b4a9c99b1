"""Which listed game an episode is of, and with which options.

Nothing in a file reaches the library as it stands. Its game string is parsed here, the options on our allow-list are
read from it, and every other parameter must have the value that the game then has anyway.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ....engine import Game, InputError
from ....games import find_game
from ....games.libraries import check_playable, missing_library
from ....games.openspiel.library import SpielGame, load_game
from ....games.openspiel.listing import FAMILY, Entry, entry, listed
from ....games.openspiel.play import FORFEIT
from ....inputs.nested import at_path
from ..messages import fields_of
from .episodes import Contents, NotImported

_MAX_GAME_STRING = 2000
_MAX_DEPTH = 3
_GAME_STRING = re.compile(r"(\w{1,60})(?:\((.*)\))?", re.DOTALL | re.ASCII)
_HAND = "universal_poker_game_string."

# Parameters that change neither the legal actions nor the result. Hanabi's `seed` deals no card, since
# Kaggle draws at its chance nodes.
_WITHOUT_EFFECT = frozenset(
    {"ansi_color_output", "egocentric", "egocentric_obs_tensor", "plain_obs_tensor", "string_rep", "seed"}
    | {f"{_HAND}calcOddsNumSims"}
)
# Values that the library uses, but does not report among a game's parameters.
_UNREPORTED: Mapping[str, Mapping[str, object]] = {
    "hanabi": {
        "colors": 5,
        "ranks": 5,
        "max_information_tokens": 8,
        "max_life_tokens": 3,
        "random_start_player": False,
    },
    "no_limit_holdem": {f"{_HAND}{name}": "" for name in ("boardCards", "handReaches", "maxRaises")}
    | {f"{_HAND}potSize": 0},
}


class Setting(NamedTuple):
    game: Game
    entry: Entry
    seats: int
    options: dict[str, Any]  # those that differ from the defaults

    @property
    def key(self) -> str:
        """Episodes that share it belong in one run."""
        return repr((self.game.id, self.seats, self.options))

    def load(self) -> SpielGame:
        return load_game(self.entry, self.game.settle(self.options), self.seats)


def setting_of(contents: Contents) -> Setting:
    """Raises NotImported if it is not on the allow-list, and InputError if the library is not installed."""
    name, parameters = _stated(contents)
    if name == "universal_poker" and parameters.get("bettingAbstraction") == "fullgame":
        # Kaggle's is a single hand of its repeated poker.
        hand = {_HAND + key: value for key, value in parameters.items()}
        name, parameters = "repeated_poker", hand | {"max_num_hands": 1}
    if name not in listed():
        name = next((ours for ours in listed() if entry(ours).load == name), name)
    try:
        game = find_game(f"{FAMILY}:{name}")
    except InputError as error:
        raise NotImported("unsupported", str(error)) from None
    if needed := missing_library(game):
        raise InputError(needed)
    if (listing := entry(name)).seeded:
        raise NotImported("unsupported", f"{game.name} draws for itself, and no episode records those draws.")
    try:
        seats, given = _seats_and_options(listing, parameters)
        given |= {FORFEIT: True} if FORFEIT in game.options else {}
        check_playable(game, given, seats)
    except InputError as error:
        raise NotImported("unsupported", f"its parameters are not supported: {error}") from None
    setting = Setting(game, listing, seats, game.changed(given))
    _check_others(setting, parameters)
    return setting


def _stated(contents: Contents) -> tuple[str, dict[str, Any]]:
    """The game's name and parameters. A nested game's have dots in their names."""
    told = contents.configuration
    strings = (told.openSpielGameString, contents.info.openSpielGameStringResolved)
    asked, resolved = (dict(_flat(_parsed(text))) if text else {} for text in strings)
    stated = (contents.name.removeprefix("open_spiel").lstrip("_"), told.openSpielGameName)
    # A proxy is the same game, with other words for its states.
    names = {
        str(name).removesuffix("_proxy")
        for name in (*stated, asked.pop("name", None), resolved.pop("name", None))
        if name
    }
    if len(names) != 1 or not re.fullmatch(r"\w{1,60}", name := min(names), re.ASCII):
        found = ", ".join(repr(each[:60]) for each in sorted(names)) or "none"
        raise NotImported("unsupported", f"does not name one game (it names {found}). Download it again.")
    # Kaggle fills this table with its defaults, so only what differs from them overrides the game string.
    table = dict(_flat(told.openSpielGameParameters or {}))
    defaults = at_path(contents.specification, "configuration.openSpielGameParameters.default")
    usual = dict(_flat(fields_of(defaults))) if defaults is not None else table
    chosen = {key: value for key, value in table.items() if usual.get(key) != value}
    chosen |= {"max_num_hands": told.setNumHands} if told.setNumHands else {}
    return name, (table if defaults is None and not resolved else {}) | asked | chosen | resolved


def _parsed(text: str, depth: int = 0) -> dict[str, Any]:
    """A game string such as `go(board_size=9,komi=7.5)`, in the shape of the library's parameters."""
    found = _GAME_STRING.fullmatch(text.strip()) if len(text) <= _MAX_GAME_STRING else None
    if found is None or depth > _MAX_DEPTH:
        raise NotImported("unsupported", f"its game string {text[:60]!r} is not of the form name(key=value).")
    pairs = (part.partition("=") for part in _parts(found[2] or ""))
    return {key.strip(): _value(value, depth) for key, _, value in pairs if key.strip()} | {"name": found[1]}


def _parts(text: str) -> Iterator[str]:
    """What stands between the commas that are outside all brackets."""
    depth = start = 0
    for index, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            yield text[start:index]
            start = index + 1
    yield text[start:]


def _value(text: str, depth: int) -> object:
    if text.endswith(")"):
        return _parsed(text, depth + 1)
    if text in ("True", "true", "False", "false"):
        return text.lower() == "true"
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text


def _flat(parameters: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in parameters.items():
        if isinstance(value, dict) and prefix.count(".") < _MAX_DEPTH:
            yield from _flat(fields_of(parameters[key]), f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _seats_and_options(listing: Entry, parameters: Mapping[str, Any]) -> tuple[int, dict[str, Any]]:
    if listing.load == "repeated_poker":
        return _of_holdem(parameters)
    seats = parameters.get(listing.seats_as or "", listing.seats.default)
    # The library takes a square board's size for whichever of its sides is not given.
    sides = {"num_cols", "num_rows"} if "board_size" in parameters else set[str]()
    given = {**dict.fromkeys(sides, parameters.get("board_size")), **parameters}
    return seats, {name: given[name] for name in listing.options if name in given}


def _of_holdem(parameters: Mapping[str, Any]) -> tuple[int, dict[str, Any]]:
    """The inverse of its presentation's `parameters`. What it cannot express is refused by `_check_others`."""
    blinds, stacks = (
        sorted(map(int, re.findall("[0-9]{1,9}", str(parameters.get(_HAND + name)))))
        for name in ("blind", "stack")
    )
    if len(blinds) < 2 or not stacks:
        raise InputError("they give no blinds, or no stacks.")
    options = {"small_blind": blinds[-2], "big_blind": blinds[-1], "stack": stacks[0]}
    return len(stacks), options | {"hands": parameters.get("max_num_hands")}


def _check_others(setting: Setting, parameters: Mapping[str, Any]) -> None:
    name = setting.entry.name
    ours = {**_UNREPORTED.get(name, {}), **dict(_flat(setting.load().get_parameters()))}
    if name == "hanabi":
        ours.setdefault("hand_size", 5 if setting.seats < 4 else 4)
    if "num_rows" in ours and "board_size" in parameters:
        ours["board_size"] = parameters["board_size"]  # it has gone into the two sides
    for key, value in parameters.items():
        if key not in _WITHOUT_EFFECT and key not in setting.entry.options and ours.get(key, ()) != value:
            allowed = f"is played only with {ours[key]!r:.60}" if key in ours else "has no such parameter"
            raise NotImported(
                "unsupported",
                f"its parameter {key[:60]!r} is {value!r:.60}, but {setting.game.name} {allowed}. "
                f"`darkforest rules {setting.game.name}` lists what may differ.",
            )
