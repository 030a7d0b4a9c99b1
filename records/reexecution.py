"""What every reader needs to play a saved match again: its game, and words for a difference."""

from ..engine import Event, Game, Header, InputError, Mismatch
from ..games import find_game, quote
from ..games.episodes import task_is_episode
from ..games.libraries import check_playable, missing_library
from ..games.plugins import LATER_NAMES
from ..games.registry import GROUP
from ..replays import Damage

_NOT_PLAYED = ("import", "readjudication")


def game_of(header: Header) -> Game:
    """The installed game that a match was played under. Raises Damage if there is none."""
    try:
        game = find_game(header.game)
    except InputError as error:
        raise Damage("incomplete", f"cannot be re-executed: {error} Install its package.") from None
    if game.name in LATER_NAMES[GROUP] and game.rules_hash != header.rules:
        raise Damage(
            "incomplete",
            f"cannot be re-executed: its rules hash is not that of {game.id} as installed here. A plug-in may "
            "have that name too. Install the package that it was played with, or remove the one that it was not.",
        )
    if game.id != header.game or game.rules_hash != header.rules:
        raise Damage("corrupt", f"its rules hash is not that of {game.id} as installed here")
    if header.task and task_is_episode(header.game) and (header.origin or {}).get("kind") not in _NOT_PLAYED:
        raise Damage(
            "corrupt", "its header sets draws or moves in advance, which only an imported episode may"
        )
    if needed := missing_library(game):
        raise Damage("incomplete", f"cannot be re-executed: {needed}")
    try:
        check_playable(game, header.options, len(header.seats))
    except InputError as error:
        raise Damage("corrupt", f"its header is not valid: {error}") from None
    return game


def mismatch_words(mismatch: Mismatch) -> str:
    expected, found = mismatch.expected, mismatch.found
    if isinstance(expected, Event) and isinstance(found, Event) and expected[:2] == found[:2]:
        # Name the field: the whole of a state event would bury it.
        for key, value in expected.data.items():
            if key in found.data and quote(found.data[key]) != quote(value):
                place = f"event {mismatch.index} ({expected.kind}) differs in {quote(key)}"
                return f"{place}: expected {quote(value)[:400]}, found {quote(found.data[key])[:400]}"
    shown = [side if isinstance(side, str) else quote(side)[:400] for side in (expected, found)]
    return f"event {mismatch.index} differs: expected {shown[0]}, found {shown[1]}"
