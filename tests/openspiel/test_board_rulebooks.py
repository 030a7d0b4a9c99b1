"""The board games' rulebooks say what the library does, above all where it departs from the usual rules."""

import random
import re
from decimal import Decimal

import pytest

from openspiel.board_games import BoardMatch

pytest.importorskip("pyspiel")

FIRST, SECOND, DRAW = [1, -1], [-1, 1], [0, 0]


def random_moves(name, seed, **options):
    """A random match, given after each of its moves."""
    played, roll = BoardMatch(name, seed=seed, **options), random.Random(seed)
    while not played.match.outcome:
        yield played.play([roll.choice(played.legal)])


def random_match(name, seed, **options):
    *_, played = random_moves(name, seed, **options)
    return played


STALEMATE = "e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6"
KO = "B3 C3 A2 D2 B1 C1 E5 B2 C2"


@pytest.mark.parametrize(
    ("name", "options", "orders", "scores", "ending"),
    [
        ("chess", {}, "f3 e5 g4 Qh4#", FIRST, "Checkmate. Black (seat 0) wins."),
        ("chess", {}, "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#", SECOND, "Checkmate. White (seat 1) wins."),
        ("chess", {}, "Nf3 Nf6 Ng1 Ng8 " * 2, DRAW, "has stood three times"),
        ("chess", {}, STALEMATE, DRAW, "Stalemate."),
        ("go", {}, "pass pass", SECOND, "Black has 0 points, and White has 7.5,"),
        ("go", {"komi": 0}, "pass pass", DRAW, "Both sides have passed."),
        ("go", {"board_size": 5}, "C3 pass pass", FIRST, "Black has 25 points"),
        # One dead stone makes the whole of Black's territory neutral.
        ("go", {"board_size": 5}, "C3 A1 B2 pass pass", SECOND, "Black has 2 points, and White has 8.5,"),
        ("go", {"handicap": 4, "komi": 0}, "K10 pass pass", SECOND, "Black has 4 points, and White has 5,"),
        ("go", {"board_size": 2}, "A1 B2 B1 A2 A1 B1 A1", DRAW, "repeats an earlier position"),
        ("go", {"board_size": 2}, "A1 pass A2 pass B1 B2 A1 pass", SECOND, "The limit of 8 moves"),
        ("connect_four", {}, "1 2 1 2 1 2 1", FIRST, "X has 4 in a line."),
        ("connect_four", {"x_in_row": 3}, "1 4 1 5 7 6", SECOND, "O has 3 in a line."),
        ("tic_tac_toe", {}, "a1 a2 b2 a3 c3", FIRST, "X has three in a line."),
        ("tic_tac_toe", {}, "b2 a1 a3 c1 b1 b3 a2 c2 c3", DRAW, "The board is full."),
        ("othello", {}, "e6 f4 e3 f6 g5 d6 e7 f5 c5", FIRST, "Discs: Black 13, White 0."),
        (
            "hex",
            {"num_cols": 3, "num_rows": 2},
            "b1 c1 a2",
            FIRST,
            "Black has joined the top and bottom rows.",
        ),
        ("hex", {"num_cols": 2, "num_rows": 2}, "a1 b1 b2 a2", SECOND, "White has joined the left and right"),
        (
            "breakthrough",
            {"rows": 4},
            "a4-a3 h1-h2 a3-a2 h2-h3 a2xb1",
            FIRST,
            "Black has reached the far row.",
        ),
        (
            "breakthrough",
            {"rows": 4, "columns": 2},
            "a4-a3 b1-b2 b4-b3 b2xa3 b3-b2 a1xb2",
            SECOND,
            "Black has no pieces left.",
        ),
        ("gomoku", {}, "a1 a2 b1 b2 c1 c2 e1 e2 f1 f2 d1", FIRST, "Black has made a line"),
        ("gomoku", {"connect": 3, "anti": True}, "a1 a2 b1 b2 c1", SECOND, "Black has made a line"),
        ("gomoku", {"size": 5, "connect": 3, "wrap": True}, "e5 a3 a1 b3 b2", FIRST, "Black has made a line"),
        ("nim", {"pile_sizes": "2"}, ["take 2 from pile 1"], SECOND, "Player A has taken the last"),
        ("nim", {"pile_sizes": "2", "is_misere": False}, ["take 2 from pile 1"], FIRST, "Player A has taken"),
    ],
)
def test_a_known_game_ends_as_the_rulebook_says(name, options, orders, scores, ending):
    played = BoardMatch(name, orders, **options)
    assert played.scores == scores
    assert ending in played.news[-1]


def test_white_is_seat_1_in_chess():
    assert BoardMatch("chess").position.startswith("You are White (seat 1).")


def test_a_chess_position_gives_the_rights_that_the_pieces_do_not_show():
    played = BoardMatch("chess", "e4 h5 e5 Rh6 Na3 a6 Rb1 d5")
    assert "Castling rights: White O-O; Black O-O-O.\nEn passant square: d6." in played.position
    assert "FEN: rnbqkbn1/1pp1ppp1/p6r/3pP2p/8/N7/PPPP1PPP/1RBQKBNR w Kq d6 0 5" in played.position
    assert played.play("exd6").news[-1] == "White captures the pawn on d5 en passant."
    assert "is in check" not in played.position
    assert "White is in check." in played.play("Re6+").position


def test_chess960_tells_its_back_rank_and_which_rook_may_castle():
    played = BoardMatch("chess", chess960=True)
    assert played.history[-1] == 'Chance gave "the back rank NRKRBQNB".'
    assert "Castling rights: White O-O; Black O-O-O." in played.play("b4 d5 Rb2 Rd6").position


def test_castling_in_chess960_ends_on_the_usual_squares():
    played = BoardMatch("chess", "d4 d5 Rd3 Rd6 O-O-O", chess960=True)
    assert "White: king c1; queen f1; rooks d3, d1;" in played.position


@pytest.mark.slow
def test_chess_is_drawn_without_a_claim_by_fifty_moves_and_by_too_few_pieces():
    endings = set()
    for seed in range(20):
        played = random_match("chess", seed)
        placement, *_, quiet, _ = str(played.state).split()
        ending = played.news[-1].partition(".")[0]
        endings.add(ending.split()[0])
        assert (quiet == "100") == ("50 moves" in ending)
        if ending.startswith("Too few"):
            assert re.fullmatch("n|b*", re.sub("[^qrbnp]", "", placement.lower()))
    assert {"Each", "Too"} <= endings


def test_go_counts_captures_and_bars_ko_for_one_move():
    played = BoardMatch("go", KO, board_size=5)
    assert played.news[-1] == "Black captures B2."
    assert "Stones captured by Black: 1. By White: 0." in played.position
    assert "(ko or suicide): B2, A1." in played.position
    assert not {"B2", "A1"} & set(played.legal)
    assert played.play("E4 D5 B2").news[-1] == "White captures C2."


def test_go_bars_the_suicide_of_a_group():
    assert "A2" not in BoardMatch("go", "B1 A1 B2 pass A3", board_size=5).legal


def test_go_warns_that_a_second_pass_ends_the_match():
    assert "Another pass now ends" in BoardMatch("go", "pass").position
    assert "Another pass now ends" not in BoardMatch("go", "pass D4").position


@pytest.mark.parametrize("handicap", range(10))
def test_go_has_the_handicap_stones_that_its_rulebook_names(handicap):
    played = BoardMatch("go", handicap=handicap)
    start = re.search("from the bottom. (.*)", played.game.rulebook_for(played.options, 2))[1]
    stones = re.findall(r"[A-T]\d+", re.search("Black's stones: .*", played.position)[0])
    assert sorted(re.findall(r"[A-T]\d+", start)) == sorted(stones)
    assert (len(stones), played.view.seat) == ((handicap, 1) if handicap > 1 else (0, 0))
    assert start.endswith(f"{('Black', 'White')[played.view.seat]} moves first.")


@pytest.mark.parametrize("matches", [30, pytest.param(600, marks=pytest.mark.slow)])
def test_the_count_that_go_tells_gives_the_result_of_the_library(matches):
    for seed in range(matches):
        played = random_match("go", seed % 256, board_size=2 + seed % 5, komi=seed % 7 - 3)
        if count := re.search(r"Black has (\d+) points, and White has (-?\d+)", played.news[-1]):
            assert played.scores[0] == Decimal(count[1]).compare(Decimal(count[2]))
        else:
            assert played.scores == DRAW


def test_a_pass_in_othello_is_legal_only_when_it_is_forced():
    played = BoardMatch("othello", "d3 c3 b3 b2 f5 a3 a1")
    assert "pass" not in played.legal
    assert played.play("c1").legal == ["pass"]


def test_othello_tells_the_discs_that_are_turned_over():
    played = BoardMatch("othello")
    assert "Black's discs: e4, d5.\nWhite's discs: d4, e5." in played.position
    assert played.play("d3").news[-1] == "Black turns over d4."


def test_checkers_forces_a_capture():
    played = BoardMatch("checkers", "c3-d4 b6-a5 d4-c5")
    assert played.legal == ["d6xb4"]
    assert played.play("d6xb4").news[-1] == "Black captures the man on c5."


def test_checkers_asks_for_each_jump_and_draws_after_forty_quiet_moves():
    seen = set()
    for seed in range(12):
        for played in random_moves("checkers", seed):
            news = played.news[-1]
            if "must jump again" in played.board:
                seen.add("again")
                seat, end = played.told("move", "seat")[-1], played.told("move", "move")[-1][-2:]
                assert news.endswith(f"must jump again with the piece on {end}.") and "becomes" not in news
                assert played.view.seat == seat
                assert all(order.startswith(f"{end}x") for order in played.legal)
            elif "becomes a king" in news:
                seen.add("king")
        moves = played.told("move", "move")
        assert (played.scores == DRAW) == all("-" in move for move in moves[-40:])
        if played.scores == DRAW:
            seen.add("draw")
            assert "x" in moves[-41]
    assert seen == {"again", "king", "draw"}


def sow(pits, stores, seat, pit):
    """The rulebook's move. Returns who moves next, and how many of the rival's seeds were captured."""
    places = [(pits[seat], n) for n in range(6)] + [(stores, seat)] + [(pits[1 - seat], n) for n in range(6)]
    seeds, pits[seat][pit] = pits[seat][pit], 0
    for step in range(1, seeds + 1):
        row, last = places[(pit + step) % 13]
        row[last] += 1
    taken = pits[1 - seat][5 - last] if row is pits[seat] and row[last] == 1 else 0
    if taken:
        stores[seat] += taken + 1
        pits[seat][last] = pits[1 - seat][5 - last] = 0
    return seat if row is stores else 1 - seat, taken


@pytest.mark.parametrize("matches", [10, pytest.param(250, marks=pytest.mark.slow)])
def test_mancala_sows_captures_and_counts_as_its_rulebook_says(matches):
    for seed in range(matches):
        pits, stores, seat = [[4] * 6, [4] * 6], [0, 0], 0
        for played in random_moves("mancala", seed):
            assert played.told("move", "seat")[-1] == seat
            mover, (seat, taken) = seat, sow(pits, stores, seat, int(played.told("move", "move")[-1]) - 1)
            is_over = not all(map(any, pits))
            news = played.news[-2 if is_over else -1]
            assert bool(played.match.outcome) == is_over
            assert news.endswith(f"Stores: South {stores[0]}, North {stores[1]}.")
            assert re.findall(r"captures (\d+)", news) == [str(taken)] * bool(taken)
            assert ("moves again" in news) == (seat == mover and not is_over)
        south, north = (sum(pits[side]) + stores[side] for side in (0, 1))
        assert f"South has {south} and North has {north}." in played.news[-1]
        assert played.scores[0] == (south > north) - (south < north)


def test_a_swap_in_hex_mirrors_the_stone_and_keeps_the_colours():
    assert "swap" not in BoardMatch("hex", "b1").legal
    assert "swap" not in BoardMatch("hex", "b1 c1 d1", swap=True).legal
    played = BoardMatch("hex", "b1 swap", swap=True)
    assert played.news[-1] == "Black's stone on b1 is replaced by a white stone on a2."
    assert played.position.startswith("You are Black (seat 0).") and "b1" in played.legal


@pytest.mark.parametrize(("rows", "pieces"), [(5, "a5, b5"), (6, "a6, b6, a5, b5")])
def test_a_short_breakthrough_board_starts_with_one_row(rows, pieces):
    played = BoardMatch("breakthrough", rows=rows, columns=2)
    assert f"Black's pieces: {pieces}." in played.position
    assert ("top two rows" in played.game.rulebook_for(played.options, 2)) == (rows == 6)


def test_breakthrough_captures_only_diagonally_and_never_by_force():
    played = BoardMatch("breakthrough", "a4-a3 a1-a2 b4-b3 b1-b2", rows=4, columns=3)
    assert played.legal == ["c4-c3", "a3xb2", "b3xa2", "b3-c2"]
