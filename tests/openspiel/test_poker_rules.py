"""The rulebooks of hold'em, Kuhn poker and Leduc poker, against the library."""

import json
import re
from collections import Counter
from itertools import combinations

import pytest

from darkforest.engine import InputError
from darkforest.games import find_game
from darkforest.games.libraries import check_playable
from openspiel.card_games import chance_actions, patient, play, position

pytest.importorskip("pyspiel")

HOLDEM = "no_limit_holdem"
FOLD, CHECK, CALL = ({"action": name} for name in ("fold", "check", "call"))


def raise_to(stake):
    return {"action": "raise", "stake": stake}


def cards(text):
    return [4 * "23456789TJQKA".index(rank) + "cdhs".index(suit) for rank, suit in text.split()]


def stays(state, view):
    return CALL if view.request.default == FOLD else CHECK


def raise_limits(view):
    last = view.request.legal.actions[-1]
    return None if last.closed else (last.fields["stake"].low, last.fields["stake"].high)


def test_holdem_for_a_hundred_hands_is_kaggles_game():
    played = play(HOLDEM, order=[], hands=100)
    assert str(played.states[0].get_game()) == (
        "repeated_poker(max_num_hands=100,reset_stacks=True,rotate_dealer=True,universal_poker_game_string="
        "universal_poker(betting=nolimit,bettingAbstraction=fullgame,blind=2 1,firstPlayer=2 1 1 1,"
        "numBoardCards=0 3 1 1,numHoleCards=2,numPlayers=2,numRanks=13,numRounds=4,numSuits=4,stack=200 200))"
    )
    assert played.scores == [0, 0]


def test_a_hand_of_holdem_as_one_seat_reads_it():
    orders = [raise_to(6), CALL, raise_to(16), raise_to(200), CALL]
    played = play(HOLDEM, order=orders, draws=cards("2c Ah Kd Ks 3d 5s 4h Kc 9d"))
    assert played.news(0) == [
        "Hand 1: seat 1 is the dealer. Seat 1 posts the small blind of 1, and seat 0 the big blind of 2.",
        "Seat 0 is dealt Ah 2c.",
        "Seat 1 raises by 4, for a stake of 6.",
        "Seat 0 calls, for a stake of 6.",
        "The flop is 5s 4h 3d.",
        "Seat 0 bets 10, for a stake of 16.",
        "Seat 1 raises by 184, for a stake of 200.",
        "Seat 0 calls, for a stake of 200.",
        "The turn is Kc.",
        "The river is 9d.",
        "Showdown: seat 0 has Ah 2c (straight); seat 1 has Ks Kd (three of a kind). "
        "Chips: +200 for seat 0, -200 for seat 1.",
    ]
    assert [raise_limits(view) for _, view in played.decisions] == [
        (4, 200),
        (10, 200),
        (8, 200),
        (26, 200),
        None,
    ]


@pytest.mark.parametrize("seats", range(2, 7))
def test_holdem_shows_the_librarys_dealer_stakes_and_cards(seats):
    played = play(HOLDEM, seats, seats, order=patient(seats), hands=seats + 1, small_blind=3, big_blind=5)
    for state, view in played.decisions:
        whole, shown = state.to_dict(), position(view)
        hand = json.loads(whole["current_universal_poker_json"])
        assert f"Hand {whole['hand_number'] + 1} of" in shown
        assert f"Seat {whole['dealer']} is the dealer" in shown
        assert f"The pot holds {hand['pot_size']} chips" in shown
        assert [int(n) for n in re.findall(r"stake (\d+)", shown)] == hand["player_contributions"]
        seen = hand["board_cards"] + hand["player_hands"][view.seat]
        assert sorted(re.findall(r"\b[2-9TJQKA][cdhs]\b", shown)) == sorted(re.findall("..", seen))
        if whole["hand_number"]:
            totals = [sum(column) for column in zip(*whole["hand_returns"], strict=True)]
            assert [float(n) for n in re.findall(r"so far (\S+)\.", shown)] == pytest.approx(totals, abs=0.01)


@pytest.mark.parametrize(
    ("seats", "turns"), [(2, [1, 0, 0, 1]), (3, [2, 0, 1, 0, 1, 2]), (4, [2, 3, 0, 1, 0, 1, 2, 3])]
)
def test_who_acts_first_before_the_flop_and_after_it(seats, turns):
    asked = [view.seat for _, view in play(HOLDEM, seats, order=stays, hands=2).decisions]
    assert asked[: 2 * seats] == turns
    assert asked[4 * seats :][: 2 * seats] == [(seat + 1) % seats for seat in turns]


def test_an_all_in_may_be_less_than_a_full_raise():
    played = play(HOLDEM, 3, order=[raise_to(150), raise_to(200), FOLD, CALL])
    assert [raise_limits(view) for _, view in played.decisions] == [(4, 200), (200, 200), None, None]


@pytest.mark.parametrize(("seats", "moves"), [(2, 63), (6, 59)])
def test_a_round_has_only_so_many_raises(seats, moves):
    def least_raise(state, view):
        return raise_to(limits[0]) if (limits := raise_limits(view)) else FOLD

    played = play(HOLDEM, seats, order=least_raise)
    assert sum("raises" in line for line in played.news()) == moves
    game = find_game(f"openspiel:{HOLDEM}")
    assert f"once {moves} moves" in game.rulebook_for(game.settle({}), seats)


def test_a_split_pot_leaves_fractions_and_a_folded_hand_is_not_shown():
    draws = cards("2c 3d 2d 3h 2h 3s 2s 3c As Ks Qs Js Ts")
    played = play(HOLDEM, 4, order=[CALL, CALL, FOLD], draws=draws)
    assert played.scores == [-1, 0.333333, 0.333333, 0.333333]
    assert played.news(1)[-1].endswith("-1 for seat 0, +0.33 for seat 1, +0.33 for seat 2, +0.33 for seat 3.")
    assert "2c" not in " ".join(played.news(1))


def test_a_seat_that_always_fails_checks_or_folds():
    played = play(HOLDEM, order=lambda _, view: raise_to(4) if view.seat else None, hands=10)
    assert played.scores == [-15, 15]


@pytest.mark.parametrize("options", [{"small_blind": 3}, {"stack": 2}])
def test_blinds_that_do_not_fit_are_refused(options):
    with pytest.raises(InputError, match="small_blind <= big_blind < stack"):
        check_playable(find_game(f"openspiel:{HOLDEM}"), options, 2)


def strength(five):
    """A hand's place in the rulebook's order."""
    groups = sorted(
        ((count, rank) for rank, count in Counter(card // 4 for card in five).items()), reverse=True
    )
    shape, ranks = [count for count, _ in groups], [rank for _, rank in groups]
    ranks = [3, 2, 1, 0, -1] if ranks == [12, 3, 2, 1, 0] else ranks
    straight, flush = len(ranks) == 5 and ranks[0] - ranks[4] == 4, len({card % 4 for card in five}) == 1
    return straight and flush, shape == [4, 1], shape == [3, 2], flush, straight, shape, ranks


@pytest.mark.parametrize("hands", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_showdowns_follow_the_rulebooks_order_of_hands(hands):
    played = play(HOLDEM, 6, order=lambda _, view: raise_to(200) if raise_limits(view) else CALL, hands=hands)
    draws = chance_actions(played.states[-1])
    for number, returns in enumerate(played.states[-1].to_dict()["hand_returns"]):
        deal = draws[17 * number :][:17]
        best = [max(map(strength, combinations(deal[2 * seat :][:2] + deal[12:], 5))) for seat in range(6)]
        share = 1200 / best.count(max(best))
        assert returns == pytest.approx([share * (hand == max(best)) - 200 for hand in best])


def test_in_kuhn_poker_a_seat_that_checked_answers_a_later_bet():
    played = play("kuhn_poker", 3, order=["check", "bet", "fold", "call"], draws=[1, 0, 3])
    assert [view.request.legal.values for _, view in played.decisions] == [
        *[("check", "bet")] * 2,
        *[("fold", "call")] * 2,
    ]
    assert played.news(1)[-1] == (
        "Showdown: seat 0 has card 2; seat 1 has card 1. Chips: +3 for seat 0, -2 for seat 1, -1 for seat 2."
    )


def test_a_round_of_leduc_poker_has_one_bet_and_one_raise():
    played = play("leduc_poker", order=["bet", "raise", "call"] * 2, draws=[0, 5, 1])
    assert [view.request.legal.values for _, view in played.decisions] == [
        ("check", "bet"),
        ("fold", "call", "raise"),
        ("fold", "call"),
    ] * 2
    assert (
        played.news(0)[-1] == "Showdown: seat 0 has Jh; seat 1 has Ks. Chips: +13 for seat 0, -13 for seat 1."
    )


@pytest.mark.parametrize(("name", "seats"), [("kuhn_poker", 2), ("kuhn_poker", 5), ("leduc_poker", 4)])
def test_the_small_pokers_pay_as_their_rulebooks_say(name, seats):
    for seed in range(25):
        played = play(name, seats, seed)
        moves = {event.data["seat"]: event.data for event in played.events if "move" in event.data}
        stakes = [moves[seat]["stake"] for seat in range(seats)]
        ranks = [card // (1 if name == "kuhn_poker" else 2) for card in chance_actions(played.states[-1])]
        hands = {s: (ranks[s] in ranks[seats:], ranks[s]) for s in range(seats) if moves[s]["move"] != "fold"}
        winners = [seat for seat, hand in hands.items() if hand == max(hands.values())]
        assert played.scores == [
            (s in winners) * sum(stakes) / len(winners) - stakes[s] for s in range(seats)
        ]
