"""A match that is played from known positions is the match that the rules give."""

from dataclasses import replace

import pytest

from darkforest.engine import Answer, Chance, Choice, Match, Outcome, Request, Tool, positions
from darkforest.engine.chance import derive
from darkforest.engine.positions import Positions
from darkforest.games import find_game
from support.toys import BIDS, NUMBERS, SEED, toy

ODD_ANSWERS = [
    Answer(True),
    Answer(1.0),
    Answer("1"),
    Answer([1]),
    Answer(1, "a note"),
    Answer(1, None, "crash"),
]


def headers(game, count):
    return [game.header(derive(SEED, number), ["a"] * game.seats.default) for number in range(count)]


def player(header, views):
    """Mostly legal, and it scribbles on what it is shown."""
    chance = Chance(derive(header.seed, "player"))

    def answer(view):
        views.append((view.request, view.seats, dict(view.options), view.frames, repr(view.events)))
        for event in view.events:
            event.data["seen"] = len(views)
        odd = chance.below(10, "odd", len(views)) == 0
        return chance.pick(ODD_ANSWERS if odd else [*map(Answer, view.request.legal.values)], len(views))

    return answer


def kept(game, is_deterministic=True):
    """The positions of `game`, and a list that grows whenever its rules are applied."""
    begun = []
    watched = replace(game, play=lambda table: begun.append(1) or game.play(table))
    return Positions(watched, lambda *result: result, is_deterministic=is_deterministic), begun


def one_turn(table):
    table.tell("coin", (0,), side=table.chance.below(2, "coin"))
    return Outcome([(yield Request(0, NUMBERS, 1)), 0])


@pytest.mark.parametrize(
    "game", [*map(find_game, ("kuhn-poker", "leduc-poker", "liars-dice")), BIDS, toy(one_turn)]
)
def test_events_and_views_are_those_of_the_rules(game):
    known, begun = kept(game)
    for header in headers(game, 150) * 2:
        expected, shown = [], []
        match = Match(game, header)
        decisions = sum(match.play(player(header, expected)).decisions)
        assert known.play(header, player(header, shown), None) == (match.frames, decisions)
        assert shown == expected
    assert len(begun) < 250


def long_game(table):
    for _ in range(positions.MAX_STEPS + 1):
        yield Request(0, NUMBERS, 1)
    return Outcome([0, 0])


def changeable_request(table):
    yield Request(0, Choice([1, 2]), 1)
    return Outcome([0, 0])


def with_tool(table):
    return Outcome([(yield Tool("count", None, lambda result: True, 0)), 0])


@pytest.mark.parametrize(
    ("game", "is_deterministic", "played"),
    [
        (toy(one_turn), True, 1),
        (toy(one_turn), False, 3),
        (toy(one_turn, example_task={"id": "q"}), True, 3),
        (toy(long_game), True, 3),
        (toy(changeable_request), True, 3),
        (toy(with_tool), True, 3),
    ],
)
def test_only_a_small_game_that_needs_nothing_else_is_kept(game, is_deterministic, played):
    known, begun = kept(game, is_deterministic)
    for header in headers(game, 1) * 3:
        known.play(header, lambda view: Answer(1), lambda tool: 5)
    assert len(begun) == played


def test_past_the_limit_of_memory_no_more_is_kept(monkeypatch):
    monkeypatch.setattr(positions, "MAX_BYTES", 1)
    known, begun = kept(game := toy(one_turn))
    for order in (1, 2, 1, 2):
        known.play(headers(game, 1)[0], lambda view, order=order: Answer(order), None)
    assert len(begun) == 3


def test_an_illegal_order_is_not_kept():
    known, begun = kept(game := toy(one_turn))
    for header in headers(game, 1) * 2:
        known.play(header, lambda view: Answer("long" * 10_000), None)
    assert len(begun) == 2


@pytest.mark.parametrize("is_deterministic", [True, False])
@pytest.mark.parametrize("game", [find_game("leduc-poker"), BIDS])
def test_a_request_that_an_agent_puts_into_its_view_changes_nothing(game, is_deterministic):
    def forge(view):
        view.request = Request(1 - view.seat, Choice((99,)), 99)
        return Answer(99)

    (header,) = headers(game, 1)
    (honest := Match(game, header)).play(lambda view: Answer(99))
    assert kept(game, is_deterministic)[0].play(header, forge, None)[0] == honest.frames
