"""What one viewpoint has been told of another arena's game: the newest board, as text, and the latest news."""

from itertools import islice

from ...engine import Event
from ...games.openspiel import wording as openspiel
from ...games.openspiel.views import newest_view
from ...games.textarena import wording as textarena
from .told import Told


def openspiel_board(told: Told) -> str:
    """As the referee has it, or as a seat was last shown it. The public is shown only the last of a match."""
    board = (told.last("state") or {}).get("board", "") if told.referee else newest_view(told.events)
    return board or (told.last("result") or {}).get("board") or ""


def openspiel_news(told: Told, most: int) -> list[str]:
    events = (event for event in reversed(told.events) if event.kind not in ("view", "result"))
    return list(islice(filter(None, (openspiel.narrate(event, None) for event in events)), most))[::-1]


def textarena_board(told: Told) -> str:
    board = _newest_board(told)
    return _words(board).removeprefix("[GAME] ").strip("\n").expandtabs() if board else ""


def textarena_news(told: Told, most: int) -> list[str]:
    board = _newest_board(told)
    others = [
        event
        for event in told.events
        if event.kind in ("message", "speech", "replaced", "result", "unscored")
        and event is not board
        and event.data.get("type") not in ("prompt", "game_board")
    ]
    return [_words(event) for event in others[-most:]]


def _newest_board(told: Told) -> Event | None:
    """Some games mark no message as a board, and draw theirs in an ordinary message of several lines."""
    messages = [event for event in told.events if event.kind == "message" and event.data["type"] != "prompt"]
    boards = [event for event in messages if event.data["type"] == "game_board"]
    boards = boards or [event for event in messages if event.data["parts"][0].strip().count("\n") > 1]
    return boards[-1] if boards else None


def _words(event: Event) -> str:
    return textarena.narrate(event, None) or ""
