import random

import pytest

from darkforest.engine import Answer, Event, Match
from darkforest.engine.events import read_event
from darkforest.games import find_game
from darkforest.reports.phrasing.speech import Message, messages


def played(name, seats, say):
    game, roll = find_game(name), random.Random(1).randrange

    def answer(view):
        order, speech = view.request.legal.sample(roll), view.request.legal.speech
        if speech and roll(3):
            order["say"] = say(view)
            order |= {"to": speech.listeners[0]} if speech.listeners and roll(2) else {}
        return Answer(order)

    match = Match(game, game.header(bytes(32), ["a"] * seats))
    match.play(answer)
    return [read_event(frame) for frame in match.frames]


@pytest.mark.parametrize("say", [lambda view: f"{view.seat} at {len(view.events)}", lambda view: "wolf"])
@pytest.mark.parametrize(
    ("name", "seats"), [("dark-forest", 3), ("first-contact", 3), ("werewolf", 7), ("allocation", 2)]
)
def test_each_order_that_speaks_gives_one_message(name, seats, say):
    events = played(name, seats, say)
    spoken = [
        (index, event.to[0], event.data["order"]["say"])
        for index, event in enumerate(events)
        if event.kind == "order" and "say" in event.data["order"]
    ]
    found = messages(events)
    assert spoken and [(each.order, each.seat, each.text) for each in found] == spoken
    for each in found:
        if "to" in (order := events[each.order].data["order"]):
            assert each.to == (order["to"],)


@pytest.mark.parametrize(("name", "seats"), [("first-contact", 3), ("werewolf", 7)])
def test_every_checked_claim_can_be_listed(name, seats):
    events = played(name, seats, lambda view: "Trust me.")
    checks = {index: event.data for index, event in enumerate(events) if event.kind == "claim.checked"}
    found = messages(events, wordless_claims=True)
    assert [claim for each in found for claim in each.claims] == list(checks)
    false = {check["event"] for check in checks.values() if not check["verdict"]}
    assert false and {each.event for each in found if each.is_false} == false


def test_a_plug_ins_own_kind_is_found_by_the_say_that_it_repeats():
    events = [
        Event("order", [0], {"order": {"action": "talk", "say": "Hello there"}}),
        Event("order", [1], {"order": {"action": "talk", "say": "Hello there"}}),
        Event("shout", "all", {"seat": 1, "words": "Hello there"}),
        Event("rumour", [2], {"text": "Hello"}),
        Event("news", "all", {"seat": 0, "text": "Seat 0 talked."}),
    ]
    assert messages(events) == [
        Message(2, 1, "all", "Hello there", 1),
        Message(3, 0, (2,), "Hello", 0, is_signed=False),
    ]


def test_textarena_speaks_directly_or_through_its_referee():
    events = [
        Event("order", [0], {"order": "I want half. [Propose] $1"}),
        Event("speech", [0], {"seat": 0, "text": "Only its speaker is told this."}),
        Event("message", [1], {"parts": ["Player 0 says: ", "I want half.", "\n"]}),
        Event("message", "all", {"parts": ["Round 2."]}),
        Event("default", [1], {"order": "[Pass]"}),
        Event("speech", "all", {"seat": 1, "text": "[Pass]"}),
    ]
    assert messages(events) == [
        Message(2, 0, (1,), "I want half.", 0, is_signed=False),
        Message(5, 1, "all", "[Pass]", None),
    ]


def test_events_of_any_shape_are_passed_over():
    kinds = ("order", "default", "speech", "message", "claim.checked")
    shapes = [{}, {"seat": [], "text": "x", "event": {}}, {"order": {"say": 1}, "parts": 3, "text": 1}]
    events = [Event(kind, to, data) for kind in kinds for to in ("all", [], [0]) for data in shapes]
    assert messages(events, wordless_claims=True) == []
