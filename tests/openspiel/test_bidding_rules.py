"""The rulebooks of Goofspiel and liar's dice, against the library."""

import re

import pytest

from openspiel.card_games import play, position

pytest.importorskip("pyspiel")


def bids(*cards):
    return [f"bid {card}" for card in cards]


@pytest.mark.parametrize("points_order", ["random", "descending", "ascending"])
@pytest.mark.parametrize("imp_info", [False, True])
def test_goofspiel_shows_the_librarys_prizes_and_points(points_order, imp_info):
    played = play("goofspiel", 3, num_cards=7, points_order=points_order, imp_info=imp_info)
    for state, view in played.decisions:
        shown = position(view)
        prizes, points = (line.split(":")[1].split() for line in str(state).strip().split("\n")[-2:])
        assert f"Round {len(prizes)} of 7. The prize is {prizes[-1]}." in shown
        assert re.findall(r"(\d+) for seat", shown) == points
        hands = [hand.split() for hand in re.findall(r"hand: (.*)", str(state))]
        others = [] if imp_info else hands[: view.seat] + hands[view.seat + 1 :]
        assert [hand.split() for hand in re.findall(r"cards: (.*)\.", shown)] == [hands[view.seat], *others]
    assert re.findall(r"(\d+) for seat", played.news()[-1]) == str(played.states[-1]).split()[-3:]


def test_a_tied_prize_is_lost_and_the_last_round_plays_itself():
    played = play("goofspiel", order=bids(3, 3, 2, 1), num_cards=3, points_order="descending", imp_info=True)
    assert played.news(1) == [
        "Seat 1 bids 3.",
        "Round 1: the highest bids tie, so nobody takes the prize of 3.",
        "Seat 1 bids 1.",
        "Round 2: seat 0 takes the prize of 2.",
        "Each seat has one card left, which is bid for it.",
        "Seat 1 bids 2.",
        "Round 3: seat 1 takes the prize of 1.",
        "Points: 2 for seat 0, 1 for seat 1.",
    ]
    assert played.scores == [1, -1]


@pytest.mark.parametrize(
    ("orders", "scores"),
    [
        (bids(1, 1, 1, 2, 2, 2), [0, 0, 0]),
        (bids(3, 2, 2, 1, 1, 1), [1, -0.5, -0.5]),
        (bids(3, 1, 1, 2, 3, 2), [-0.5, -0.5, 1]),
    ],
)
def test_the_winners_of_goofspiel_share_one_point_and_the_losers_its_loss(orders, scores):
    assert play("goofspiel", 3, order=orders, num_cards=3, points_order="ascending").scores == scores


@pytest.mark.parametrize(
    ("bid", "found", "winner"), [("3 of face 2", 3, 0), ("4 of face 2", 3, 1), ("2 of face 4", 1, 1)]
)
def test_the_highest_face_is_wild(bid, found, winner):
    played = play("liars_dice", order=[bid, "challenge"], draws=[3, 1, 0, 1], numdice=2, dice_sides=4)
    assert played.news(1)[0] == "Seat 1 rolls 1 2."
    assert f"is {found}, and the bid was {bid[0]}. Seat {winner} wins." in played.news(1)[-1]
    assert played.scores[winner] == 1


@pytest.mark.parametrize(
    ("rule", "higher"),
    [
        ("reset-face", ("1 of face 3", "2 of face 1", "2 of face 2", "2 of face 3")),
        ("reset-quantity", ("2 of face 2", "1 of face 3", "2 of face 3")),
    ],
)
def test_which_bids_are_higher(rule, higher):
    played = play("liars_dice", order=["1 of face 2", "2 of face 3"], dice_sides=3, bidding_rule=rule)
    first, second, third = (view.request.legal.values for _, view in played.decisions)
    assert "challenge" not in first
    assert (second, third) == ((*higher, "challenge"), ("challenge",))


def test_a_forfeit_shows_no_dice():
    played = play("liars_dice", order=["1 of face 2"], draws=[0, 5], forfeit=True)
    assert played.news(0) == ["Seat 0 rolls 1.", "Seat 0 bids 1 of face 2."]
    assert played.scores == [1, -1]
