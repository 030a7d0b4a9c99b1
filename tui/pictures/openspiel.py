"""An OpenSpiel game: the board in text, as the referee has it or as a seat was last shown it, and the last moves."""

from rich.text import Text

from ...reports.knowledge.libraries import openspiel_board, openspiel_news
from ..look import line
from .scene import Scene, cut, flow, lines

_MAX_ROWS = 40
_MOVES = 4


def draw(scene: Scene) -> Text:
    rows, latest = openspiel_board(scene).rstrip().split("\n"), openspiel_news(scene, _MOVES)
    return lines(
        [
            *flow(map(scene.label, range(scene.seats)), scene.width),
            *(line(row, scene.width) for row in rows[:_MAX_ROWS]),
            *([Text(f"and {len(rows) - _MAX_ROWS:,} more lines", "dim")] if rows[_MAX_ROWS:] else []),
            *(cut(words, scene.width, "dim") for words in latest),
        ]
    )
