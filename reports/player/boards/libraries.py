"""Other arenas' games, whose events hold the board as text. No library is needed to draw them."""

from collections.abc import Iterator
from textwrap import wrap

from markupsafe import Markup

from ....games.openspiel.presentations import presentation_of
from ....games.openspiel.presentations.board_game import BoardGame
from ....games.openspiel.presentations.grid import Grid
from ...knowledge.libraries import openspiel_board, openspiel_news, textarena_board, textarena_news
from ...knowledge.summary import Summary
from ...knowledge.told import Told
from . import generic
from .grids import LOOKS, draw_grid, read_grid
from .markup import NOTHING, Drawing, badge, chips, clip, join, note, passage, seat_label, tag

_TEXT = 1800  # characters of a board
_MOVES, _NEWS = 6, 4
_NARROW, _PROSE = 48, 90  # characters in a line. A longer line is no drawing, and may be wrapped.


def openspiel(told: Told) -> Drawing:
    name = told.game.name.partition(":")[2] if told.game else ""
    shown, summary = openspiel_board(told), Summary(told)
    presentation, grids = presentation_of(name), _grids(told)
    if name not in LOOKS or not issubclass(presentation, BoardGame) or not (grid := next(grids, None)):
        parts = [generic.seat_cards(told, summary), *_text(shown, openspiel_news(told, _NEWS))]
        return Drawing(
            generic.progress(told), [*parts, note("" if shown else "No board has been shown yet.")]
        )
    before = next((each for each in grids if each.rows != grid.rows), None)
    sides = [
        tag("span", "", seat_label(told, seat), tag("small", "", side, *_score(summary, seat)))
        for seat, side in enumerate(presentation.sides)
    ]
    # The diagram's last line says who is to move or who has won. A seat's is followed by lists of the pieces.
    diagram = next((part for part in shown.split("\n\n") if read_grid(part)), "")
    status = clip(diagram.rstrip().rpartition("\n")[2].removesuffix("."), 80)
    moves = [
        join([badge(move["seat"]), clip(str(move["move"]), 16)]) for move in told.every("move")[-_MOVES:]
    ]
    behind = _moves_since_shown(told)
    if forfeit := told.last("forfeit"):
        status = f"Seat {forfeit['seat']:d} forfeited the match"
    details = [
        tag("p", "sides", *sides),
        chips(moves, "Moves"),
        note(f"The board is from {behind} move{'s' * (behind > 1)} ago." if behind else ""),
    ]
    return Drawing(
        f"After move {len(told.every('move'))}" if behind else status,
        [draw_grid(LOOKS[name], grid, before, told.me)],
        details,
    )


def textarena(told: Told) -> Drawing:
    shown, news = textarena_board(told), textarena_news(told, _NEWS)
    parts = [generic.seat_cards(told, Summary(told)), *_text(shown, news)]
    return Drawing(generic.progress(told), [*parts, generic.facts("Hidden state", told.last("state") or {})])


def _text(board: str, news: list[str]) -> list[Markup]:
    kept = board.strip("\n") if len(board) <= _TEXT else passage(board, _TEXT)
    rows = [
        row for line in kept.split("\n") for row in (len(line) > _PROSE and wrap(line, _NARROW)) or [line]
    ]
    # It takes the focus so that a keyboard can scroll a wide one.
    drawn = tag("pre", "wide" * (max(map(len, rows)) > _NARROW), "\n".join(rows), tabindex=0)
    lines = tag("ol", "", *(tag("li", "", clip(words, 160)) for words in news))
    return [drawn if board.strip() else NOTHING, lines if news else NOTHING]


def _grids(told: Told) -> Iterator[Grid]:
    """Those that the viewpoint was shown, from the newest back."""
    for kind, _, data in reversed(told.events):
        if kind in ("result", "state" if told.referee else "position"):
            text = data.get("board") or data.get("text") or ""
            if grid := read_grid(text):
                yield grid


def _moves_since_shown(told: Told) -> int:
    count = 0
    for kind, _, _ in reversed(told.events):
        if kind in ("result", "state" if told.referee else "position"):
            break
        count += kind == "move"
    return count


def _score(summary: Summary, seat: int) -> list[str]:
    result = summary.result(seat)
    return [f", scored {result['scored']}"] if "scored" in result else []
