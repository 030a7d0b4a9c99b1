"""What holds for every board game: the drawing and the orders agree with the library's own state."""

import random
import re

import pytest

from darkforest.agents.prompt import prompt_for
from darkforest.agents.reply import read_answer
from darkforest.engine import Answer, Illegal, InputError
from darkforest.games.openspiel.presentations import presentation_of
from darkforest.games.registry import find_game
from darkforest.providers.messages import Reply, Usage
from openspiel.board_games import BoardMatch

pytest.importorskip("pyspiel")

QUICK = [
    ("chess", {}),
    ("chess", {"chess960": True}),
    ("go", {"board_size": 2, "komi": 0}),
    ("go", {"board_size": 7, "komi": -100}),
    ("connect_four", {}),
    ("connect_four", {"columns": 16, "rows": 4, "x_in_row": 8}),
    ("connect_four", {"columns": 4, "rows": 16, "x_in_row": 3}),
    ("tic_tac_toe", {}),
    ("othello", {}),
    ("checkers", {}),
    ("mancala", {}),
    ("hex", {}),
    ("hex", {"num_cols": 2, "num_rows": 2, "swap": True}),
    ("hex", {"num_cols": 19, "num_rows": 2}),
    ("hex", {"num_cols": 2, "num_rows": 19}),
    ("breakthrough", {}),
    ("breakthrough", {"columns": 2, "rows": 16}),
    ("breakthrough", {"columns": 16, "rows": 4}),
    ("gomoku", {}),
    ("gomoku", {"size": 5, "connect": 3, "wrap": True, "anti": True}),
    ("nim", {}),
    ("nim", {"pile_sizes": "1", "is_misere": False}),
    ("nim", {"pile_sizes": ";".join(["99"] * 10)}),
]
LARGE = [
    ("go", {}),
    ("go", {"handicap": 9, "komi": -99.999}),
    ("connect_four", {"columns": 16, "rows": 16, "x_in_row": 8}),
    ("hex", {"num_cols": 19, "num_rows": 19, "swap": True}),
    ("breakthrough", {"columns": 16, "rows": 16}),
    ("gomoku", {"size": 19, "connect": 8}),
]
# The symbol for each plane of the observation tensor, and whether the tensor begins with the row numbered 1.
PLANES = {
    "chess": ("KkQqRrBbNnPp.", True),
    "go": ("XO.", True),
    "connect_four": ("XO.", True),
    "tic_tac_toe": (".OX", False),
    "othello": (".XO", True),
    "checkers": ("wWbB.", False),
    "hex": ("OOOO.XXXX", True),
    "breakthrough": ("BW.", False),
    "gomoku": ("XO", False),
}


def drawn(board):
    """The labels of a drawing's columns, and its rows by number."""
    heading, *lines = board.splitlines()
    rows = [line.split() for line in lines if re.fullmatch(r" *(\d+)( +\S)+ \1", line)]
    assert lines[len(rows)].split() == heading.split()
    return heading.split(), {int(row[0]): row[1:-1] for row in rows}


def squares(board):
    labels, rows = drawn(board)
    return {f"{label}{n}": held for n, row in rows.items() for label, held in zip(labels, row, strict=True)}


def check_grid(name, played):
    (labels, rows), (symbols, from_one) = drawn(played.board), PLANES[name]
    places = [held for number in sorted(rows, reverse=not from_one) for held in rows[number]]
    tensor, size = played.state.observation_tensor(0), len(labels) * len(rows)
    assert len(tensor) % size == 0
    assert places == [
        next((symbol for plane, symbol in enumerate(symbols) if tensor[plane * size + place]), ".")
        for place in range(size)
    ]


def check_mancala(played):
    north, south = (re.findall(r"\[ ?(\d+)\]", line) for line in played.board.splitlines()[1:3])
    stores = re.findall(r"(?:left|right): (\d+)", played.board)
    assert [*north, *stores, *south] == re.findall(r"\d+", str(played.state))[:14]


def check_nim(played):
    assert re.findall(r"Pile \d+: (\d+)", played.board) == str(played.state).split()[1:]


def check_order(name, order, before, after):
    """An order changes the drawing where it says that it does."""
    if name == "nim":
        taken, pile = map(int, re.findall(r"\d+", order))
        was, now = (int(re.search(rf"Pile {pile}: (\d+)", board)[1]) for board in (before, after))
        assert was - now == taken
    elif name == "connect_four":
        (labels, was), (_, now) = drawn(before), drawn(after)
        assert [label for n in was for label, a, b in zip(labels, was[n], now[n], strict=True) if a != b] == [
            order
        ]
    elif name != "mancala" and (named := re.findall(r"[A-T]\d+" if name == "go" else r"[a-w]\d+", order)):
        was, now = squares(before), squares(after)
        assert was[named[-1]] != now[named[-1]] != "."
        assert len(named) == 1 or was[named[0]] != now[named[0]] == "."


def check_random_match(name, options, seed, most=10_000):
    played, roll = BoardMatch(name, seed=seed, **options), random.Random(seed)
    shown = presentation_of(name)
    assert "$" not in prompt_for(played.game, played.view).system
    for _ in range(most):
        board = played.board
        assert board.isascii() and max(map(len, board.splitlines())) <= 78
        if name in PLANES:
            check_grid(name, played)
        else:
            {"mancala": check_mancala, "nim": check_nim}[name](played)
        if played.match.outcome:
            assert played.scores == played.state.returns()
            result = {1: "(seat 0) wins.", -1: "(seat 1) wins.", 0: "is a draw."}[played.scores[0]]
            assert played.news[-1].endswith(result) and board.endswith(result)
            return
        seat, orders, actions = played.view.seat, played.legal, played.state.legal_actions()
        assert board in played.position and board.endswith(f"(seat {seat}) is to move.")
        assert len(set(map(shown.essence, orders))) == len(orders) == len(actions)
        index = roll.randrange(len(orders))
        played.play([orders[index]])
        assert played.state.history()[-1] == actions[index]
        check_order(name, orders[index], board, played.board)


@pytest.mark.parametrize(("name", "options"), QUICK, ids=str)
def test_the_drawing_and_the_orders_agree_with_the_library(name, options):
    check_random_match(name, options, 0, most=120)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), QUICK + LARGE, ids=str)
def test_they_agree_to_the_end_of_many_matches(name, options):
    for seed in range(1, 3 if (name, options) in LARGE else 11):
        check_random_match(name, options, seed)


@pytest.mark.parametrize("name", [name for name in PLANES if name != "connect_four"])
def test_the_lists_name_every_piece_once(name):
    played, roll = BoardMatch(name), random.Random(0)
    for _ in range(4):
        played.play([roll.choice(played.legal)])
    lists = re.sub("FEN: .*", "", played.position.rpartition("is to move.")[2])
    occupied = [square for square, held in squares(played.board).items() if held != "."]
    assert sorted(re.findall(r"\b[a-zA-Z]\d+", lists)) == sorted(occupied)


BOTH_CAPTURE = "d4 e5 Nc3 Bb4 Bd2 Bxc3"
ONLY_THE_PAWN = "d4 e5 Nc3 Bb4 e3 Bxc3+"
ONLY_THE_BISHOP = "d4 e5 Nc3 Bb4 Bd2 a6 b3 Bxc3"


@pytest.mark.parametrize(
    ("name", "orders", "written", "meant"),
    [
        ("connect_four", "", "3", "3"),
        ("connect_four", "", '"3"', "3"),
        ("connect_four", "", "0", None),
        ("mancala", "1", "6", "6"),
        ("go", "", '"d4"', "D4"),
        ("go", "", '"Pass"', "pass"),
        ("go", "", '"I4"', None),
        ("go", "D4", '"d4"', None),
        ("othello", "", '"D3"', "d3"),
        ("checkers", "", '"c3d4"', "c3-d4"),
        ("breakthrough", "", '"A7-A6"', "a7-a6"),
        ("nim", "", '"Take 2 from pile 3"', "take 2 from pile 3"),
        ("chess", "f3 e5 g4", '"Qh4"', "Qh4#"),
        ("chess", "e4 e5 Nf3 Nf6 Bc4 Bc5", '"0-0"', "O-O"),
        ("chess", "", '"nf3"', None),
        ("chess", BOTH_CAPTURE, '"bxc3"', "bxc3"),
        ("chess", BOTH_CAPTURE, '"Bxc3"', "Bxc3"),
        ("chess", BOTH_CAPTURE, '"BXC3"', None),
        ("chess", ONLY_THE_PAWN, '"Bxc3"', None),
        ("chess", ONLY_THE_BISHOP, '"bxc3"', None),
    ],
)
def test_a_reply_is_read_as_the_move_that_it_plainly_means(name, orders, written, meant):
    legal = BoardMatch(name, orders).view.request.legal
    reply = Reply(f'I have thought about it. {{"order": {written}}}', None, None, None, Usage(), None)
    order = legal.record(read_answer(reply, legal, 2).order)
    if meant is None:
        with pytest.raises(Illegal):
            legal.check(order)
    else:
        assert legal.check(order) == meant


def test_a_rival_is_told_a_move_in_its_proper_spelling():
    assert BoardMatch("go", "d4").history[-1] == 'Seat 0 played "D4".'


@pytest.mark.parametrize(
    ("name", "options", "remedy"),
    [
        ("go", {"board_size": 9, "handicap": 2}, "Set handicap to 0"),
        ("go", {"komi": "99.000001"}, "Round it"),
        ("hex", {"num_rows": 2, "swap": True}, "Make num_cols and num_rows equal"),
        ("gomoku", {"size": 5, "connect": 6, "wrap": True}, "Lower connect"),
    ],
)
def test_options_that_the_library_would_misplay_are_refused(name, options, remedy):
    game = find_game(f"openspiel:{name}")
    with pytest.raises(InputError, match=remedy):
        game.check_setup(game.settle(options), 2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 5, 9])
def test_a_seat_that_only_fails_at_go_does_worse_than_random_play(size):
    total = 0
    for seed in range(60):
        played, roll, idle = BoardMatch("go", board_size=size), random.Random(seed), seed % 2
        while not played.match.outcome:
            played.answer(
                Answer(failure="timeout") if played.view.seat == idle else Answer(roll.choice(played.legal))
            )
        assert set(played.told("default", "order")) == {"pass"}
        total += played.scores[idle]
    assert total < 0
