"""Any reply becomes an order or a failure, and its match can be stored, verified and shown.

An input is JSON: a `game`, the `replies` that its seats give in turn, whether they were `cut` off, and a `task`.
Only a task may be refused, and only before play.
"""

import json
from itertools import cycle

from darkforest.agents.reply import READER_VERSION, read_answer
from darkforest.engine import InputError, Match, Text
from darkforest.engine.packing import is_plain, pack
from darkforest.engine.tools import rehearsed
from darkforest.games import find_game
from darkforest.providers.messages import Reply, Usage

from .replay import check_stored, golden_matches

_RULES = {
    "max_sentences": 2, "min_paragraphs": 1, "max_bullets": 3, "max_words_per_line": 9, "includes": ["sea", "!"],
    "once": "sea", "in_order": ["a", "b"], "speakers": ["Al", "Bo"], "line_endings": ["sea", "tea"],
    "acrostic": "ab", "rhyme": "AA", "avoids_letters": "z", "matches": r"(?im)^(a|b[c-e\d]+){1,3}\b.*$",
    "precedes": [["a", "b"]],
}  # fmt: skip
_SCHEMA = {
    "type": "object",
    "properties": {
        "n": {"type": ["integer", "null"], "multipleOf": 0.5, "minimum": 0, "not": {"const": 3}},
        "tags": {
            "items": {"pattern": "^a+$", "maxLength": 5},
            "uniqueItems": True,
            "contains": {"enum": ["a"]},
        },
    },
    "additionalProperties": {"oneOf": [True, {"prefixItems": [False]}]},
}
# What the golden tasks do not reach.
CHECKS = [
    (
        {"kind": "constraints", "rules": [{"rule": k, "value": v} for k, v in _RULES.items()]},
        "Al: a sea\nBo: b tea",
    ),
    ({"kind": "schema", "schema": json.dumps(_SCHEMA)}, '{"n": 2e1, "tags": ["a", "aa"], "x": [1]}'),
    ({"kind": "numeric", "answer": "25%", "tolerance": "1%"}, "So the answer is about 1 1/2 x 10^3 million."),
    (
        {"kind": "choice", "answer": "B", "options": 3},
        "b) Venus\nActually, it's (C), or maybe A. B is correct",
    ),
]
# What only version 2 of the reader takes.
_LOOSE = {
    "dark-forest@1": [
        "A <think> tag. {'Order': 'Scan', target: '1', /* why not */ \u201csay\u201d: \"\\(1\\)\",}",
        '{"order": {"Action": "**offer**", "target": 1.0, "peace": True, "to": None} // done\n}',
    ],
    "first-contact@1": ["{'order': 'Grow', 'Offer': {'Target': '1', declare: 14.0, 'peace': None,}}"],
    "werewolf@1": [
        '{"action": "Speak", "claim_role": "SEER", "claim_inspection": {"target": "1", "wolf": "true"}}'
    ],
    "kuhn-poker@1": ['{"action": "bet\u200b"}', "{order: pass}"],
}


def seeds():
    cases = [{"game": "exam@1", "replies": [r], "task": {"turns": ["?"], "checks": [c]}} for c, r in CHECKS]
    for matches in golden_matches():
        for replay in matches[:1] + [each for each in matches if each.header.match >= 200]:
            given = [event.data for event in replay.events() if event.kind == "order"][:4]
            task = replay.header.task
            replies = [each["order"] if task else json.dumps(each | {"note": "Wait."}) for each in given]
            cases.append({"game": replay.header.game, "replies": replies, "task": task})
    cases += [{"game": game, "replies": replies, "task": None} for game, replies in _LOOSE.items()]
    return [json.dumps({"cut": False} | case).encode() for case in cases]


def mutate(data, mutator):
    case = json.loads(data if data.startswith(b'{"cut"') and data.endswith(b"}") else seeds()[0])
    if case["task"] and mutator.one_in(3):
        case["task"] = mutator.value(case["task"])
    else:
        at = mutator.random.randrange(len(case["replies"]))
        case["replies"][at] = mutator.text(case["replies"][at])
    case["cut"] ^= mutator.one_in(20)
    changed = json.dumps(case).encode()
    return changed if len(changed) < 200_000 else data


def check(data):
    """Returns the outcome, if the task could be played."""
    if not data:
        return None
    case = json.loads(data)
    game, task = find_game(case["game"]), case["task"]
    if not _fits_a_header(task):
        return None
    options = {"rounds": 2} if game.name == "dark-forest" else {}
    header = game.header(bytes(32), ["model"] * game.seats.default, **options)._replace(task=task)
    try:
        match = Match(game, header, tools=rehearsed)
    except InputError:
        return None
    failure = "truncated" if case["cut"] else None
    replies = cycle(Reply(text, None, failure, None, Usage(), None) for text in case["replies"])
    whole = game.conversation is not None
    outcome = match.play(
        lambda view: read_answer(
            next(replies), view.request.legal, READER_VERSION, whole and isinstance(view.request.legal, Text)
        )
    )
    check_stored(match)
    assert game.name != "exam" or 0 <= outcome.scores[0] <= 100
    return outcome


def _fits_a_header(task):
    try:
        return task is None or (isinstance(task, dict) and is_plain(task) and bool(pack(task)))
    except (ValueError, OverflowError):
        return False
