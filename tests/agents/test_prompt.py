"""A seat's prompts share the work on their common beginning, and are what they would be without that."""

from dataclasses import replace

import pytest

from darkforest.agents.prompt import prompt_for
from darkforest.engine import Answer, Match, View
from darkforest.engine.view import Feed
from darkforest.games.dark_forest import DARK_FOREST_2 as GAME
from darkforest.providers.messages import Prefix, Prompt, Turn

AWKWARD = 'a "quote", \\, \n, é and \U0001f332'


def views_of_seat_0(rounds=6):
    views = []

    def answer(view):
        if view.seat == 0:
            views.append(view)
        note = {2: "first", 4: "second"}.get(len(views))
        return Answer({"action": "grow", "say": AWKWARD, "to": (view.seat + 1) % 4}, note)

    Match(GAME, GAME.header(bytes(32), list("abcd"), 0, rounds=rounds)).play(answer)
    return views


def alone(view):
    """The same view, with nothing kept from earlier ones."""
    feed = Feed()
    feed.frames = view.frames
    return View(view.request, view.seats, view.options, feed)


def test_each_event_is_narrated_once():
    narrated = []

    def narrate(event, seat):
        narrated.append(id(event))
        return GAME.narrate(event, seat)

    game, views = replace(GAME, narrate=narrate), views_of_seat_0()
    for view in views:
        prompt_for(game, view)
    assert narrated == [id(event) for event in views[-1].events if event.kind != "order"]


def test_a_prompt_does_not_depend_on_those_that_were_built_before_it():
    views, terse = views_of_seat_0(), replace(GAME, narrate=lambda event, seat: event.kind)
    asked = [(GAME, 0, None), (GAME, 1, None), (GAME, 4, None), (GAME, 4, None), (GAME, 2, None)]
    asked += [(GAME, 3, "Be bold."), (terse, 4, "Be bold."), (GAME, 5, None)]
    for game, number, instructions in asked:
        prompt = prompt_for(game, views[number], instructions)
        assert prompt == prompt_for(game, alone(views[number]), instructions)
        assert prompt.digest() == replace(prompt, prefix=None).digest()


def test_a_view_has_the_note_of_its_own_time():
    views = views_of_seat_0()
    notes = ["", "", "first", "first", "second", "second"]
    assert [view.note for view in views] == notes
    assert [view.note for view in reversed(views)] == notes[::-1]


@pytest.mark.parametrize(
    ("system", "turns"),
    [
        ("rules", [("user", AWKWARD + "\ud83c")]),
        ("rules", [("user", AWKWARD + "\ud83c\udf32 more"), ("assistant", "x"), ("user", "y")]),
        ("other rules", [("user", AWKWARD + "\ud83c")]),
        ("rules", [("user", "another " + AWKWARD)]),
        ("rules", [("assistant", AWKWARD + "\ud83c")]),
        (None, []),
    ],
)
def test_a_prefix_never_changes_a_digest(system, turns):
    prompt = Prompt(system, tuple(Turn(*turn) for turn in turns), {"b": 1, "a": 2})
    prefix = Prefix.of("rules").plus(AWKWARD).plus("\ud83c")
    assert replace(prompt, prefix=prefix).digest() == prompt.digest()
