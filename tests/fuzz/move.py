"""Any reply in a game of TextArena or OpenSpiel is a move or a failure, and its match can be stored and verified.

The input is that of `order`. Its replies are given once each, and not in turn, since these games can be long.
"""

import json

from darkforest.agents.reply import READER_VERSION, read_answer
from darkforest.engine import Chance, Match, Text
from darkforest.engine.hostile import Hostile
from darkforest.games import find_game, openspiel, textarena
from darkforest.providers.messages import Reply, Usage

from . import order
from .replay import check_stored

_REPLIES = 4
_SLOW = ("RushHour",)  # The library is slow to deal it, and the check deals a match many times.


def seeds():
    games = [f"textarena:{name}" for name in textarena.names() if not name.startswith(_SLOW)]
    return list(map(_seed, games + [f"openspiel:{name}" for name in openspiel.names()]))


def mutate(data, mutator):
    return order.mutate(data if data.endswith(b"}") else _seed("textarena:Nim-v0"), mutator)


def _seed(name):
    match, roll, replies = _begun(name), Hostile(Chance(bytes(32))).roll, []
    while match.pending and len(replies) < _REPLIES:
        answers = []
        for legal in (decision.view.request.legal for decision in match.pending):
            move = legal.sample(roll)
            replies.append(f"<think>No.</think>{move}" if _is_text(legal) else json.dumps({"order": move}))
            answers.append(_answer(replies[-1], None, legal))
        match.submit(answers)
    return json.dumps({"cut": False, "game": name, "replies": replies, "task": None}).encode()


def check(data):
    if not data:
        return
    case = json.loads(data)
    match, replies = _begun(case["game"]), case["replies"]
    failure = "truncated" if case["cut"] else None
    while 0 < len(match.pending) <= len(replies):
        match.submit([_answer(replies.pop(0), failure, each.view.request.legal) for each in match.pending])
    if match.outcome:
        check_stored(match)


def _begun(name):
    game = find_game(name)
    return Match(game, game.header(bytes(32), ["model"] * game.seats.default))


def _is_text(legal):
    return isinstance(legal, Text) and bool(legal.move)


def _answer(text, failure, legal):
    reply = Reply(text, None, failure, None, Usage(), None)
    return read_answer(reply, legal, READER_VERSION, _is_text(legal))
