"""Other arenas' games: the board in text, as the referee has it or as a seat was last shown it, and the last news."""

from rich.text import Text

from ...reports.knowledge.libraries import openspiel_board, openspiel_news, textarena_board, textarena_news
from ..look import line
from .scene import Scene, cut, flow, lines

_MAX_ROWS = 40
_MOVES, _MESSAGES = 4, 5


def openspiel(scene: Scene) -> Text:
    return lines(_rows(scene, openspiel_board(scene).rstrip().split("\n"), openspiel_news(scene, _MOVES)))


def textarena(scene: Scene) -> Text:
    board, news = textarena_board(scene), textarena_news(scene, _MESSAGES)
    nothing = [] if board or news else [Text("Only the rules have been told so far.", "dim")]
    return lines([*_rows(scene, board.split("\n") if board else [], news), *nothing])


def _rows(scene: Scene, board: list[str], news: list[str]) -> list[Text]:
    return [
        *flow(map(scene.label, range(scene.seats)), scene.width),
        *(line(row, scene.width) for row in board[:_MAX_ROWS]),
        *([Text(f"and {len(board) - _MAX_ROWS:,} more lines", "dim")] if board[_MAX_ROWS:] else []),
        *(cut(words, scene.width, "dim") for words in news),
    ]
