"""A TextArena game: the newest board and the last messages that the viewpoint was told."""

from rich.text import Text

from ...engine import Event
from ...games.textarena.wording import narrate
from ..look import line
from .scene import Scene, cut, flow, lines

_MAX_ROWS = 40
_MESSAGES = 5


def draw(scene: Scene) -> Text:
    told = [event for event in scene.events if event.kind == "message" and event.data["type"] != "prompt"]
    board = _newest_board(told)
    rows = _words(board).removeprefix("[GAME] ").strip("\n").expandtabs().split("\n") if board else []
    others = [
        event
        for event in scene.events
        if event.kind in ("message", "speech", "replaced", "result", "unscored")
        and event is not board
        and event.data.get("type") not in ("prompt", "game_board")
    ]
    return lines(
        [
            *flow(map(scene.label, range(scene.seats)), scene.width),
            *(line(row, scene.width) for row in rows[:_MAX_ROWS]),
            *([Text(f"and {len(rows) - _MAX_ROWS:,} more lines", "dim")] if rows[_MAX_ROWS:] else []),
            *(cut(_words(event), scene.width, "dim") for event in others[-_MESSAGES:]),
            *([] if board or others else [Text("Only the rules have been told so far.", "dim")]),
        ]
    )


def _newest_board(told: list[Event]) -> Event | None:
    """Some games mark no message as a board, and draw theirs in an ordinary message of several lines."""
    boards = [event for event in told if event.data["type"] == "game_board"]
    boards = boards or [event for event in told if event.data["parts"][0].strip().count("\n") > 1]
    return boards[-1] if boards else None


def _words(event: Event) -> str:
    return narrate(event, None) or ""
