"""An OpenSpiel game: the board in text, as the referee has it or as a seat was last shown it, and the last moves."""

from rich.text import Text

from ...games.openspiel.views import newest_view
from ...games.openspiel.wording import narrate
from ..look import line
from .scene import Scene, cut, flow, lines

_MAX_ROWS = 40
_MOVES = 4


def draw(scene: Scene) -> Text:
    board = (scene.last("state") or {}).get("board", "") if scene.referee else newest_view(scene.events)
    rows = (board or (scene.last("result") or {}).get("board") or "").rstrip().split("\n")
    told = (narrate(event, None) for event in scene.events if event.kind not in ("view", "result"))
    latest = [words for words in told if words][-_MOVES:]
    return lines(
        [
            *flow(map(scene.label, range(scene.seats)), scene.width),
            *(line(row, scene.width) for row in rows[:_MAX_ROWS]),
            *([Text(f"and {len(rows) - _MAX_ROWS:,} more lines", "dim")] if rows[_MAX_ROWS:] else []),
            *(cut(words, scene.width, "dim") for words in latest),
        ]
    )
