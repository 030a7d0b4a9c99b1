"""Teams and false claims in the viewer, and attachments in the order form, for built-in games and plug-ins."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from darkforest.engine import Action, Actions, Attachment, Flag, Integer, OneOf, Request
from darkforest.reports.browsing.match_list import Row
from darkforest.reports.browsing.query import Query, select
from darkforest.reports.browsing.teams import team_words
from darkforest.tui.entry import OrderForm
from darkforest.tui.look import ForestApp
from darkforest.tui.play import PlayApp
from support.plugin import plugin
from support.runs import cli
from support.screens import drive, press, screen_text
from support.viewing import view, words

RELAY = """
from darkforest.engine import ALL, Choice, Game, Option, Outcome, Request

def play(table):
    table.state()
    said = yield Request(0, Choice((1,)), 1)
    table.tell("boast", ALL, said=said)
    table.check_claim(0, "speed", said=said, known=0)
    table.state()
    return Outcome([1, 5, 2, 4], teams=["red", "blue"] * 2, roles=["lead", "lead", "last", "last"])

VERSIONS = (Game("relay", 1, play, "Run.", Option(4, 4, 4), checks_claims=True),)
"""


def test_a_team_wins_if_a_member_outscores_every_rival_as_in_the_report():
    assert team_words([0, 1, 1], "abb", ["wolf", "seer", "doctor"], "xyz") == [
        "Team b won.",
        "Team b scored 1: seat 1 y (seer), seat 2 z (doctor).",
        "Team a scored 0: seat 0 x (wolf).",
    ]
    assert team_words([2, 1, 3], "abb", (), "xyz")[:2] == [
        "Team b won.",
        "Team b: seat 1 y (scored 1), seat 2 z (scored 3).",
    ]
    assert team_words([3, 1, 3], "abb", (), "xyz")[0] == "No team outscored all its rivals."


@pytest.mark.parametrize(("agent", "order"), [(None, [1, 0]), ("x", [1, 0]), ("z", [0, 1])])
def test_a_margin_is_over_rivals_and_not_over_team_mates(agent, order):
    rows = [
        Row(Path(), 0, match, seats=tuple("xyz"), scores=scores, teams=tuple("aab"))
        for match, scores in enumerate([(3, 1, 1), (9, 9, 0)])
    ]
    library = SimpleNamespace(rows=lambda tick: rows)
    assert [row.match for row in select(library, Query(agent=agent, sort="margin"), print)] == order


@pytest.mark.slow
def test_a_plug_in_without_a_picture_shows_its_teams_and_false_claims(tmp_path):
    async def script(user):
        assert re.search(r"blue won: \w 5, \w 4 red: \w 1, \w 2", words(await user.press()))
        assert "✗ Claim 1 is false" in await user.press("enter", "b")
        screen = words(await user.press("G"))
        assert 'team "red", role "lead", scored 1, ✗ 1 false claim' in screen and "Team blue won." in screen

    with plugin(tmp_path, RELAY, games={"relay": "VERSIONS"}):
        agents = [word for name in "abcd" for word in ("--agent", f"{name}=random")]
        assert cli("run", "--game", "relay", *agents, "--deals", 1, "--out", tmp_path / "run").code == 0
        view(tmp_path / "run", script)


@pytest.mark.slow
def test_werewolf_is_stepped_by_nights_days_and_false_claims(tmp_path):
    async def script(user):
        screen = await user.press("b")
        match = user.app.screen
        events = match.story.events
        false = [n for n, e in enumerate(events) if e.kind == "claim.checked" and not e.data["verdict"]]
        assert match.cursor == false[0] and f"✗ {len(false)} false claims" in screen
        assert f"✗ Seat {events[false[0]].data['seat']} claimed" in screen
        await user.press("n")
        assert match.cursor == false[1]
        screen = await user.press("0", "b")
        assert match.cursor == false[1] and "✗" not in screen and "false" not in screen
        screen = await user.press("r", "]")
        assert "day 1 · event" in screen and "answers to claims" in screen and "Votes: " in screen
        assert "night 1 · event" in await user.press("[")
        assert "After day 1" in await user.press(":", *"day 1", "enter")
        last = len(match.story.round_ends) - 1
        assert f"{'night' if last % 2 else 'day'} {(last + 1) // 2} · event" in await user.press("G", "left")

    agents = ("--agent", "a=random", "--agent", "b=random")
    assert cli("run", "--game", "werewolf", *agents, "--deals", 1, "--seed", 1, "--out", tmp_path).code == 0
    view(tmp_path, script, (160, 50), match=0)


ATTACHMENTS = (
    Attachment("bid", {"amount": Integer(1, 9), "firm": Flag()}),
    Attachment("mood", OneOf(("calm", "grim"), default="calm")),
    Attachment("flag", Flag()),
    Attachment("shut", Flag(), closed="not now"),
)


def enter(legal, *keys):
    """The orders that these keys send, and the screen after them."""
    sent = []

    class Form(ForestApp):
        CSS_PATH = PlayApp.CSS_PATH

        def compose(self):
            yield OrderForm(SimpleNamespace(request=Request(0, legal, None), note=""), "")

        def on_order_form_sent(self, event):
            sent.append(event.answer.order)

    async def script(pilot):
        await press(pilot, *keys)
        return screen_text(pilot.app)

    return sent, drive(Form(), script)


def test_attachments_are_left_out_without_a_key():
    sent, screen = enter(Actions((Action("go"), Action("stay")), None, ATTACHMENTS), "g", "enter")
    assert sent == [{"action": "go"}]
    assert "bid amount" in screen and "firm" not in screen and "shut" not in screen


def test_attachments_of_every_kind_are_added_to_a_single_action():
    keys = ("7", "enter", "y", "down", "g", "down", "right", "enter")
    sent, screen = enter(Actions((Action("go"),), None, ATTACHMENTS), *keys)
    assert sent == [{"action": "go", "bid": {"amount": 7, "firm": True}, "mood": "grim", "flag": False}]
    assert "Your order: go" in screen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (("7", "ctrl+s"), "firm: choose one first"),
        (("0", "enter"), "bid amount must be an integer from 1 to 9"),
        (("enter",), "press Enter again"),
    ],
)
def test_an_unfinished_attachment_or_a_stray_enter_sends_nothing(keys, said):
    sent, screen = enter(Actions((Action("go"),), None, ATTACHMENTS), *keys)
    assert sent == [] and said in screen
