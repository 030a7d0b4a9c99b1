"""A TextArena game: the newest board and the last messages that the viewpoint was told."""

from rich.text import Text

from ...reports.knowledge.libraries import textarena_board, textarena_news
from ..look import line
from .scene import Scene, cut, flow, lines

_MAX_ROWS = 40
_MESSAGES = 5


def draw(scene: Scene) -> Text:
    board, news = textarena_board(scene), textarena_news(scene, _MESSAGES)
    rows = board.split("\n") if board else []
    return lines(
        [
            *flow(map(scene.label, range(scene.seats)), scene.width),
            *(line(row, scene.width) for row in rows[:_MAX_ROWS]),
            *([Text(f"and {len(rows) - _MAX_ROWS:,} more lines", "dim")] if rows[_MAX_ROWS:] else []),
            *(cut(words, scene.width, "dim") for words in news),
            *([] if board or news else [Text("Only the rules have been told so far.", "dim")]),
        ]
    )
