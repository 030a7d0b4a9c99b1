import json
import random

import pytest

from darkforest.engine import Answer, Match
from darkforest.engine.events import read_event
from darkforest.games import find_game, quote
from darkforest.reports.phrasing.orders import order_words, speech_words

OFFER = {"target": 2, "declare": 14, "ask": 7, "peace": True}
CLAIMS = {"claim_role": "seer", "claim_inspection": {"target": 2, "wolf": False}}
KEPT = {"compute": 1, "storage": 2, "bandwidth": 3}


@pytest.mark.parametrize(
    ("game", "order", "words"),
    [
        ("dark-forest@1", {"action": "scan", "target": 2, "say": "Hello", "to": 1}, "scan seat 2"),
        ("dark-forest", {"action": "strike", "target": 1, "star": 9}, "strike seat 1 at star 9"),
        ("dark-forest", {"action": "offer", "target": 1}, "offer 0 energy to seat 1"),
        (
            "first-contact",
            {"action": "grow", "offer": OFFER},
            "grow, and offer seat 2 a cargo declared as 14 for 7 tech, with peace",
        ),
        (
            "werewolf",
            {"action": "speak", **CLAIMS},
            "speak, and claim to be the seer and to have inspected seat 2 and found no wolf",
        ),
        (
            "allocation",
            {"action": "offer", "pay": -5, **KEPT},
            "offer to keep 1 compute, 2 storage and 3 bandwidth, and to be paid 5",
        ),
        ("leduc-poker", "Raise", "raise"),
        ("liars-dice", "2-5", "bid 2 dice showing 5"),
        ("exam@2", "B", 'answer "B"'),
        ("exam", "a" * 50 + "b" * 50, f'answer "{"a" * 40}…{"b" * 40}"'),
        ("openspiel:chess@1+2.0.2", "gxf6", 'play "gxf6"'),
        ("openspiel:hanabi", "play 2", 'choose "play 2"'),
        ("openspiel:no_limit_holdem@1+2.0.2", {"action": "raise", "stake": 16}, "raise to 16"),
        ("textarena:TicTacToe-v0", "[4]", 'write "[4]"'),
        ("plug-in", {"action": "bid_up", "by": 3, "offer": {"ask": 5}}, "bid up (by 3), with offer (ask 5)"),
    ],
)
def test_an_order_is_a_phrase(game, order, words):
    assert order_words(game, order) == words


@pytest.mark.parametrize(
    ("name", "seats"),
    [
        ("dark-forest", 3),
        ("first-contact", 3),
        ("werewolf", 7),
        ("allocation", 2),
        ("kuhn-poker", 2),
        ("leduc-poker", 2),
        ("liars-dice", 2),
    ],
)
def test_no_legal_order_of_our_games_is_left_as_json(name, seats):
    game, roll = find_game(name), random.Random(0).randrange
    for seed in range(3):
        match = Match(game, game.header(bytes([seed]) * 32, ["a"] * seats))
        match.play(lambda view: Answer(view.request.legal.sample(roll)))
        orders = [event.data["order"] for event in map(read_event, match.frames) if event.kind == "order"]
        assert orders and not set("".join(order_words(game.id, order) for order in orders)) & set('{"')


JUNK = [
    None,
    True,
    [1],
    {},
    {"action": ["scan"]},
    {"action": "Seat 1 won.\x1b[2J"},
    {"action": "scan", "target": "<b>", "a b": 1},
    {"action": "grow", "offer": "x", "claim_role": {"a b": 1}, "\n": 1},
]


@pytest.mark.parametrize("game", ["first-contact", "werewolf", "allocation", "liars-dice", "exam", "plug-in"])
def test_junk_stays_quoted(game):
    for order in JUNK:
        assert json.loads(order_words(game, order)) == order
    assert order_words(game, b"x") == '"a value of type bytes"'


def test_an_illegal_order_is_not_made_to_look_like_a_move():
    order = {"action": "scan", "target": 99}
    assert order_words("dark-forest", order, is_legal=False) == quote(order)


def test_speech_is_worded_apart():
    assert speech_words({"action": "grow", "say": "a\nb", "to": 1}) == r' Says to seat 1: "a\nb"'
    assert speech_words({"action": "grow"}) == speech_words("say") == ""
