"""Hanabi's rulebook and views, against the library."""

import re

import pytest

from darkforest.engine import InputError
from darkforest.games import find_game
from darkforest.games.libraries import check_playable
from openspiel.card_games import play, position

pytest.importorskip("pyspiel")

COLOURS = {"R": "red", "Y": "yellow", "G": "green", "W": "white", "B": "blue"}
# A line of a hand as the library prints it: the card, what hints named, and the colours and ranks left.
HELD = re.compile(r"(\w)(\w) \|\| \w\w\|([A-Z]+)(\d+)")


def fitting(state, seat):
    """The numbers of a seat's cards that could be played now."""
    heights = dict(re.findall(r"(\w)(\d)", str(state).split("\n")[2]))
    hand = HELD.findall(str(state).split("-----")[seat])
    return [n for n, (colour, rank, *_) in enumerate(hand, 1) if int(rank) == int(heights[colour]) + 1]


def sees_its_cards(state, view):
    """Plays what fits, and otherwise gives a hint or leaves the move to the default."""
    hints = [order for order in view.request.legal.values if order.startswith("hint")]
    if places := fitting(state, view.seat):
        return f"play {places[0]}"
    return hints[state.move_number() % len(hints)] if hints and state.move_number() % 3 else None


@pytest.mark.parametrize(
    ("seats", "options"),
    [
        (2, {}),
        (4, {"max_information_tokens": 2}),
        (3, {"colors": 3, "ranks": 3, "hand_size": 2}),
        (2, {"colors": 1}),
        (5, {"ranks": 2}),
    ],
)
def test_a_position_says_what_the_librarys_observation_does(seats, options):
    colours, ranks = options.get("colors", 5), options.get("ranks", 5)
    for state, view in play("hanabi", seats, order=sees_its_cards, **options).decisions:
        shown, observed = position(view), state.observation_string(view.seat)
        lives, tokens, undrawn = re.findall(r"(?:tokens|size): (\d+)", observed)
        assert re.search(
            rf"tokens: {tokens} of \d+\. Lives: {lives}\.\nCards in the deck: {undrawn}\.", shown
        )
        heights = [f"{COLOURS[letter]} {n}" for letter, n in re.findall(r"(\w)(\d)", observed.split("\n")[2])]
        assert f"Fireworks: {', '.join(heights)}." in shown
        piles = re.findall(r"([a-z]+) ([\d ]+)", shown.split("\n")[3])
        discards = [f"{colour[0].upper()}{rank}" for colour, pile in piles for rank in pile.split()]
        assert sorted(discards) == sorted(observed.split("Discards:")[1].split())
        # The library lists the others from the next seat on, and we from seat 0.
        hands = {
            (view.seat + n) % seats: HELD.findall(hand) for n, hand in enumerate(observed.split("-----"))
        }
        expected = []
        for seat in sorted(hands, key=lambda seat: (seat != view.seat, seat)):
            for colour, rank, letters, digits in hands[seat]:
                known = "any colour" if len(letters) == colours > 1 else "/".join(map(COLOURS.get, letters))
                known += ", any rank" if len(digits) == ranks else f", rank {'/'.join(digits)}"
                expected.append(known if seat == view.seat else f"{COLOURS[colour]} {rank} ({known})")
        assert re.findall(r"  \d: (.*)", shown) == expected


def test_each_order_is_the_librarys_move_of_that_name():
    for state, view in play("hanabi", 4, order=sees_its_cards).decisions[:12]:
        for order, action in zip(view.request.legal.values, state.legal_actions(), strict=True):
            match order.split():
                case ["hint", _, seat, *value]:
                    what = f"rank {value[1]}" if value[1:] else f"color {value[0][0].upper()}"
                    expected = f"(Reveal player +{(int(seat) - view.seat) % 4} {what})"
                case [verb, place]:
                    expected = f"({verb.title()} {int(place) - 1})"
            assert state.action_to_string(action) == expected


def test_a_small_match_as_one_seat_reads_it():
    orders = ["hint seat 1 rank 1", "play 1", "play 2", "discard 2", "play 1"]
    options = {"colors": 2, "ranks": 2, "hand_size": 2}
    played = play("hanabi", order=orders, draws=[3, 1, 0, 0, 2, 2, 0, 2], **options)
    assert played.news(1)[:12] == [
        "Seat 0 is dealt yellow 2, red 2.",
        "Seat 1 is dealt 2 cards.",
        "Seat 0 hints that seat 1's cards 1 and 2 are rank 1.",
        "Seat 1 plays its card 1, a red 1. It fits.",
        "Seat 1 draws a card.",
        "Seat 0 plays its card 2, a red 2. It completes the firework, and a hint token comes back.",
        "Seat 0 draws yellow 1.",
        # With all the tokens back, the discard is refused.
        "Seat 1 plays its card 1, a red 1. It does not fit, and a life is lost.",
        "Seat 1 draws a card.",
        # From here on, the seats give no orders.
        "Seat 0 hints that seat 1's cards 1 and 2 are rank 1.",
        "Seat 1 discards its card 1, a yellow 1.",
        "Seat 1 draws a card.",
    ]
    assert played.scores == [2, 2]


def test_losing_the_last_life_scores_nothing():
    played = play("hanabi", order=["play 1"] * 2, draws=[0, 1, 2, 0, 0], hand_size=2, max_life_tokens=1)
    assert "Fireworks: red 1" in position(played.decisions[-1][1])
    assert played.scores == [0, 0]


@pytest.mark.parametrize("seats", [2, 5])
def test_seats_that_always_fail_lose_no_life_and_each_has_a_last_turn(seats):
    played = play("hanabi", seats, order=[])
    assert "Life tokens: 3" in str(played.states[-1])
    assert played.scores == [0] * seats
    last = [re.findall(r"Turns left, for all seats: (\d)", position(view)) for _, view in played.decisions]
    assert last[-seats - 1 :] == [[], *([str(n)] for n in range(seats, 0, -1))]


def test_a_partner_that_always_fails_leaves_the_others_their_points():
    played = play("hanabi", order=lambda state, view: None if view.seat else sees_its_cards(state, view))
    assert played.scores[0] == sum("It fits" in line or "It completes" in line for line in played.news()) > 0


def test_the_default_keeps_a_card_that_a_hint_pointed_at():
    played = play(
        "hanabi", order=["hint seat 1 red"], draws=[2, 2, 0, 3, 1, 0, 0, 2], colors=2, ranks=2, hand_size=2
    )
    assert played.decisions[1][1].request.default == "discard 2"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"colors": 1, "ranks": 2}, "cannot deal 2 hands of 5 from a deck of 4"),
        ({"hand_size": 1}, "2 or more"),
    ],
)
def test_hands_that_cannot_be_played_are_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        check_playable(find_game("openspiel:hanabi"), options, 2)
