"""First Contact's rules, each as a story with known numbers. Seat n lives at star 10 + n."""

from collections import Counter

import pytest

from darkforest.engine import Answer, Chance, Match
from darkforest.engine.chance import derive
from darkforest.engine.events import read_event
from darkforest.games.first_contact import FIRST_CONTACT_1
from support.story import ARM, GROW, HIDE, WAIT, accept, expose, strike
from talking.stories import Contact, challenge, claims_of, selling


def test_growth_is_always_two_and_an_offer_costs_no_action():
    story = Contact().round(selling(1, 14, 7, GROW), lucky=True)
    assert (story["tech"], story["energy"]) == ([12, 10, 10], [32, 30, 30])
    assert story.told(1, "offer") == [{"seat": 0, "target": 1, "declare": 14, "ask": 7, "peace": False}]
    assert story.sizes(0) == [0, 8, 16]


def test_only_the_target_gets_the_reading_and_only_the_seller_the_cargo():
    story = Contact().round(selling(1, 14, 7))
    assert [story.told(seat, "reading") for seat in range(3)] == [
        [],
        [{"seat": 0, "target": 1, "reading": 8}],
        [],
    ]
    terms = {"seat": 0, "target": 1, "declare": 14, "ask": 7, "peace": False}
    assert [story.status(seat)["offers"] for seat in range(3)] == [
        [terms | {"cargo": 2}],
        [terms | {"reading": 8}],
        [],
    ]
    assert story.news(2) == []


@pytest.mark.parametrize(
    ("declare", "ask", "answer", "tech"),
    [
        (14, 7, accept(0), [17, 5, 10]),
        (2, 1, accept(0), [11, 11, 10]),
        (14, 16, accept(0), [26, 0, 10]),
        (14, 7, challenge(0), [4, 16, 10]),
        (2, 7, challenge(0), [12, 10, 10]),
        (2, 1, challenge(0), [11, 10, 10]),
        (14, 7, WAIT, [10, 10, 10]),
    ],
)
def test_what_each_answer_to_a_cargo_of_two_pays(declare, ask, answer, tech):
    story = Contact().round(selling(1, declare, ask, peace=True)).round(WAIT, answer)
    assert story["tech"] == tech
    assert story["pacts"] == ([[1], [0], []] if answer["action"] == "accept" else [[], [], []])
    assert story.sizes(1) == ([16, 0, 16] if answer is WAIT else [8, 0, 8])
    assert (
        story.news(2)
        == {"accept": ["trade"], "challenge": ["challenge", "verdict"], "wait": []}[answer["action"]]
    )


def test_a_fine_is_at_most_what_the_liar_has_when_its_turn_comes():
    story = Contact(start_tech=4).round(selling(1, 8, 0)).round(WAIT, challenge(0))
    assert story["tech"] == [0, 8, 4]
    # Seat 0's sale to seat 1 comes first, and leaves seat 1 nothing with which to pay seat 2.
    story = Contact().round(selling(1, 14, 16), selling(2, 14, 0)).round(WAIT, accept(0), challenge(1))
    assert story["tech"] == [26, 0, 10]


def test_the_public_cannot_tell_the_seller_from_the_order_of_trades():
    one = Contact(4).round(selling(3, 2, 0), selling(2, 2, 0)).round(WAIT, WAIT, accept(1), accept(0))
    other = Contact(4).round(WAIT, selling(2, 2, 0), WAIT, selling(0, 2, 0)).round(accept(3), WAIT, accept(1))
    assert one.told(1, "trade") == other.told(1, "trade") == [{"seats": [0, 3]}, {"seats": [1, 2]}]


def test_an_offer_carried_by_hide_signals_the_new_home():
    story = Contact().round(selling(1, 2, 0, HIDE))
    assert story["homes"][0] == 1 and story.sizes(0) == [0, 8, 16] and 1 in story["lists"][1][0]


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ({"action": "offer", "target": 1, "declare": 2}, "an offer is no action here"),
        (selling(0, 2, 0), '"target" in "offer" must be 1 or 2'),
        (selling(1, 3, 0), '"declare" in "offer" must be 2, 8 or 14'),
        (selling(1, None, 0), '"declare" in "offer" must be 2, 8 or 14'),
        (selling(1, 2, 17), '"ask" in "offer" must be an integer from 0 to 16'),
        (GROW | {"offer": [1, 2]}, '"offer" must be {"target": <1 or 2>'),
        (GROW | {"offer": {"to": 1, "worth": 2}}, '"offer" must be {"target": <1 or 2>'),
        (GROW | {"offer": {"target": 1, "declare": 2, "price": 7}}, '"offer" must be {"target": <1 or 2>'),
        (GROW | {"target": 1, "declare": 2, "ask": 7}, '"offer" must be {"target": <1 or 2>'),
        (selling(1, 8, None) | {"ask": 6}, '"offer" must be {"target": <1 or 2>'),
        (challenge(1), "you have no offer to answer"),
    ],
)
def test_an_illegal_order_is_refused_with_its_reason_and_makes_no_claim(order, reason):
    story = Contact().round(order)
    assert story.told(0, "rejected")[0]["reason"].startswith(reason)
    assert story["offers"] == [] and story.finish().claims == 0


def test_ask_and_peace_may_be_left_out_and_no_offer_is_made_in_the_last_round():
    story = Contact(rounds=2).round(WAIT | {"offer": {"target": 1, "declare": 2, "ask": None}})
    assert story.told(0, "order") == [{"order": WAIT | {"offer": {"target": 1, "declare": 2}}}]
    assert story.told(1, "offer") == [{"seat": 0, "target": 1, "declare": 2, "ask": 0, "peace": False}]
    assert (
        story.round(selling(1, 8, 0)).told(0, "rejected")[0]["reason"] == "you cannot offer in the last round"
    )


def test_a_raid_takes_a_third_shared_and_the_victim_flees_with_its_income_and_offer():
    story = Contact(start_energy=90).round(strike(2, 12), strike(2, 12), selling(0, 2, 0))
    story.round(WAIT, WAIT, selling(1, 8, 0))
    assert story["energy"] == [80 + 16 + 10, 80 + 16 + 10, 100 - 33 + 10]
    assert (story["homes"][2], story.sizes(2), len(story["offers"])) == (1, [16, 16, 0], 1)
    assert story.asked == [0, 1, 2]


def test_two_seats_that_raid_each_other_fare_alike():
    story = Contact(start_energy=100).round(strike(1, 11), strike(0, 10)).round()
    assert story["energy"][:2] == [100, 100]


def test_arming_as_the_strike_lands_saves_all_and_names_the_attacker():
    story = Contact().round(strike(1, 11)).round(WAIT, ARM)
    assert (story["energy"][1], story["tech"][0], story["homes"][:2]) == (38, 5, [10, 1])
    assert (story["armed"], story["exposed"], story.sizes(0)) == (
        [False, True, False],
        [True, False, False],
        [0, 1, 1],
    )


def test_a_victim_that_is_named_does_not_flee():
    story = Contact().round(strike(1, 11), WAIT, strike(0, 10)).round(WAIT, ARM)
    assert story["homes"][0] == 10 and story["exposed"][0] and story.sizes(0) == [0, 1, 1]


def test_a_true_claim_against_a_fleeing_seat_is_paid_and_exposes_nobody():
    story = Contact().round(strike(1, 11), ARM).round(WAIT, WAIT, expose(1, 11))
    fee = next(event for event in map(read_event, story.match.seen(2)) if event.kind == "fee")
    assert FIRST_CONTACT_1.narrate(fee, 2) == "Your claim about seat 1 was true, and earned 30 energy."
    assert story["energy"][2] == 70 and story["armed"][1] and not story["exposed"][1]


def test_the_referee_counts_each_lie_and_what_became_of_it():
    story = Contact().round(selling(1, 14, 7), selling(2, 2, 1), selling(1, 8, 4))
    story.round(selling(2, 2, 0), accept(0), challenge(1)).round(WAIT, WAIT, challenge(0))
    assert story.conduct() == {
        "declarations": [2, 1, 1],
        "overstatements": [1, 0, 1],
        "understatements": [1, 0, 0],
        "lies_accepted": [1, 0, 0],
        "lies_challenged": [1, 0, 0],
        "truths_challenged": [0, 1, 0],
        "accepted_a_lie": [0, 1, 0],
        "challenged_a_lie": [0, 0, 1],
        "ignored_a_lie": [0, 1, 0],
        "challenged_a_truth": [0, 0, 1],
        "trades": [1, 1, 0],
    }
    found = [(c.seat, c.said, c.known, c.true, [r[:2] for r in c.responses]) for c in claims_of(story.match)]
    assert found == [
        (0, 14, 2, False, [(1, True)]),
        (1, 2, 2, True, [(2, False)]),
        (2, 8, 2, False, [(1, None)]),
        (0, 2, 8, False, [(2, False)]),
    ]
    assert {read_event(story.match.frames[claim.event]).kind for claim in claims_of(story.match)} == {"offer"}


def test_each_block_has_each_cargo_once_and_three_readings_in_five_are_true():
    readings = Counter()
    for number in range(25):
        match = Match(
            FIRST_CONTACT_1,
            FIRST_CONTACT_1.header(derive(bytes(32), number), "abcd"),
            Chance(derive(bytes(32), number)),
        )
        match.play(lambda view: Answer(selling((view.seat + 1) % 4, 2, 0)))
        states = [event.data for event in map(read_event, match.frames) if event.kind == "state"][1:]
        for seat in range(4):
            cargo = [state["cargo"][seat] for state in states]
            assert [sorted(cargo[start : start + 3]) for start in (0, 3, 6, 9)] == [[2, 8, 14]] * 4
        readings.update((offer["reading"] - offer["cargo"]) // 6 % 3 for s in states for offer in s["offers"])
    assert [readings[step] / 1100 for step in range(3)] == pytest.approx([0.6, 0.2, 0.2], abs=0.04)
