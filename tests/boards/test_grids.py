"""The boards of OpenSpiel's games on a grid."""

import re

import pytest

from darkforest.engine import Event
from darkforest.games import find_game
from darkforest.games.openspiel.presentations.grid import Grid
from darkforest.reports.player import boards
from darkforest.reports.player.boards import board
from darkforest.reports.player.boards.grids import LOOKS, read_grid
from support.pictures import played, scripted, visible


@pytest.mark.parametrize(
    ("grid", "slant"),
    [
        (Grid(["X.O", ".X."], "abc"), 0),
        (Grid(["." * 10 + "X"] * 11, "abcdefghijk", counts_down=True), 1),
        (Grid(["O" + "." * 11] * 2, [str(column) for column in range(1, 13)]), 0),
    ],
)
def test_a_grid_is_read_back_from_its_text(grid, slant):
    text = "\n".join(["You are X.", "", *grid.lines(slant), "X is to move."])
    assert read_grid(text).squares() == grid.squares()
    assert read_grid("\n".join(grid.lines(slant)[:-2])) is None


def test_a_board_is_drawn_from_text_alone_and_an_unknown_piece_is_not_dropped():
    game = find_game("openspiel:connect_four")
    header = game.header(bytes(32), ["gull", "hob"])

    def drawn(*rows):
        text = "\n".join([*Grid(rows, "123").lines(), "X (seat 0) is to move."])
        return board(game, header, [Event("state", [], {"board": text})], "referee")

    markup = drawn("...", ".XO")
    assert '<path class="b-red" d="m1 1h0"/>' in markup and '<path class="b-yellow" d="m2 1h0"/>' in markup
    assert "<svg" not in drawn("...", ".X?")


def test_chess_marks_the_last_move_and_faces_its_player():
    pytest.importorskip("pyspiel")
    moves = iter(["f3", "e5", "g4", "Qh4#"])
    game, header, events = scripted("openspiel:chess", 2, lambda view: next(moves))
    referee, black = (board(game, header, visible(events, who), who) for who in ("referee", 0))
    assert "Black (seat 0) wins" in referee and "q on h4" in referee
    # From d8 to h4: the second place is counted from the first.
    assert re.search(r'b-moved" d="m120 0m[^"]*m160 160m', referee)
    assert 'x="0 40 80' in referee and 'x="280 240 200' in black
    assert "from 1 move ago" in board(game, header, visible(events[:5], 1), 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*LOOKS, "mancala", "nim", "goofspiel", "hanabi", "kuhn_poker"])
def test_every_prefix_draws(name, monkeypatch):
    pytest.importorskip("pyspiel")
    monkeypatch.setattr(boards.generic, "draw", lambda told: pytest.fail("the generic board was drawn"))
    game, header, events = played(
        f"openspiel:{name}", ["random"] * 2, **({"board_size": 9} if name == "go" else {})
    )
    for viewpoint in ("referee", "public", 0, 1):
        told = visible(events, viewpoint)
        for end in range(len(told) + 1):
            markup = board(game, header, told[:end], viewpoint)
            assert len(markup.encode()) < 6000
        assert ("<svg" in markup) == (name in LOOKS)
