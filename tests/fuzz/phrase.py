"""`search` passes over bytes without decoding them, so it must never pass over a text that holds the phrase.

The input is a JSON list of a text and of where the phrase starts and ends in it.
"""

import json

from darkforest.engine import InputError
from darkforest.engine.packing import pack
from darkforest.reports.search.matching import Phrase

_TEXTS = (
    "I \u2018promise\u2019 peace\u00a0\u2014 truly,\nStra\u00dfe \ufb01ve",
    '{"say": "cafe\\u0301 \\"now\\"\\n\\ud83d\\ude00"}',
    "\u0130stanbul \u03a3\u039f\u03a6\u039f\u03a3 \u4f60\u597d so\u00adft",
)


def seeds():
    return [json.dumps([text, start, start + 12]).encode() for text in _TEXTS for start in (0, 9)]


def mutate(data, mutator):
    text, _, _ = json.loads(data or seeds()[0])
    text = mutator.text(text)[:2000].encode(errors="replace").decode()
    start = mutator.random.randint(0, len(text))
    return json.dumps([text, start, start + mutator.random.randint(1, 20)]).encode()


def check(data):
    """Returns how often the text holds the phrase."""
    if not data:
        return None
    text, start, end = json.loads(data)
    try:
        phrase = Phrase(text[start:end])
    except InputError:
        return None
    if found := phrase.count(text):
        logged = json.dumps({"body": json.dumps({"text": text})})
        stored = (pack(text), json.dumps(text, ensure_ascii=False).encode(), logged.encode())
        assert all(map(phrase.may_be_in, stored))
        assert "".join(phrase.excerpt(text)) == text
        phrase.excerpt(text).clipped(40)
    phrase.count(text, is_raw=True)
    return found
