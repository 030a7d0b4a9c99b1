"""Any value can be stored, and a request's check, schema and samples agree."""

from enum import IntEnum, StrEnum
from itertools import product

import pytest
from hypothesis import given
from jsonschema import Draft202012Validator

from darkforest.engine import Action, Actions, Chance, Choice, Flag, Illegal, Integer, OneOf, Speech
from darkforest.engine.hostile import Hostile
from darkforest.engine.orders import verdict
from darkforest.engine.packing import is_plain, pack, unpack
from darkforest.engine.storable import MAX_BYTES, storable
from support.values import VALUES, near_orders

FIELDS = {"count": Integer(1, 3), "suit": OneOf(["red", "black"], "red"), "blind": Flag(False)}
FORMS = [Action("pass"), Action("bid", FIELDS), Action("call", closed="nobody has bid")]
ACTIONS = Actions(FORMS, Speech(5, [1, 2]))
LEGALS = [ACTIONS, Actions(FORMS), Actions(FORMS, Speech(5, [])), Choice(["pass", "bid"]), Choice([0, 1])]


@given(VALUES)
def test_a_stored_value_is_plain_and_is_stored_again_as_the_same_bytes(value):
    stored = pack(storable(value))
    assert is_plain(unpack(stored))
    assert pack(storable(unpack(stored))) == stored


@given(VALUES | near_orders(["pass", "bid", "call"], [*FIELDS, "say", "to"]))
def test_a_recorded_order_is_recorded_again_as_the_same_bytes(order):
    for legal in LEGALS:
        stored = pack(legal.record(order))
        assert pack(legal.record(unpack(stored))) == stored
        assert repr(verdict(legal, unpack(stored))) == repr(verdict(legal, order))


def test_size_is_capped():
    text = "\U0001f332" * 100_000
    endless = []
    endless.append(endless)
    for value in (text, [text] * 32, [[text] * 32] * 32, {str(n): text for n in range(32)}, endless):
        assert len(pack(storable(value))) <= MAX_BYTES
        assert (
            len(pack(ACTIONS.record({"action": "bid", "count": value, "unknown": value}))) <= MAX_BYTES + 30
        )


def test_the_stored_form_is_canonical():
    one, bid = IntEnum("Count", "ONE").ONE, StrEnum("Name", "BID").BID
    assert pack(storable({"b": (one,), "a": "\ud83d"})) == pack({"a": "\ufffd", "b": [1]})
    recorded = ACTIONS.record({"why": "secret", "count": one, "suit": None, "action": bid})
    assert pack(recorded) == pack({"action": "bid", "count": 1})


@pytest.mark.parametrize("value", [True, 1.0, "1", [1], 2**64 + 1, float("nan")])
def test_a_lookalike_never_turns_into_a_legal_number(value):
    assert isinstance(verdict(Choice([0, 1]), value), Illegal)
    assert (
        str(verdict(ACTIONS, {"action": "bid", "count": value})) == '"count" must be an integer from 1 to 3'
    )


def test_check_fills_defaults_cuts_speech_and_names_what_is_open():
    order = {"action": "bid", "count": 2, "say": "abcdefg", "to": 1}
    assert verdict(ACTIONS, order) == order | {"suit": "red", "blind": False, "say": "abcde"}
    assert verdict(ACTIONS, {"action": "pass", "count": 9, "say": " \n", "to": 9}) == {"action": "pass"}
    assert str(verdict(ACTIONS, {"action": "call"})) == "nobody has bid"
    assert str(verdict(ACTIONS, {"action": "fold"})) == '"action" must be "pass" or "bid"'
    assert "call" not in ACTIONS.words()


def candidates():
    """Every combination of good, bad and absent (None) fields."""
    values = {
        "action": ["pass", "bid", "call", None],
        "count": [0, 1, 3, 4, True, None],
        "suit": ["black", "blue", None],
        "blind": [True, 1, None],
    }
    for speech in ({}, {"say": "hi"}, {"say": 1}, {"say": "hi", "to": 2}, {"say": "hi", "to": 0}):
        for chosen in product(*values.values()):
            yield {
                key: value for key, value in zip(values, chosen, strict=True) if value is not None
            } | speech
    yield from ("pass", "call", 0, 1, 2, True, None, [])


@pytest.mark.parametrize("legal", LEGALS)
def test_the_schema_allows_exactly_the_orders_that_check_takes_whole(legal):
    Draft202012Validator.check_schema(legal.schema())
    schema, verdicts = Draft202012Validator(legal.schema()), set()
    for order in candidates():
        checked = verdict(legal, order)
        # Check is the more lenient only in that it drops unused fields.
        whole = not isinstance(checked, Illegal) and (type(order) is not dict or set(order) <= set(checked))
        assert schema.is_valid(order) == whole, order
        verdicts.add(whole)
    assert verdicts == {True, False}


@pytest.mark.parametrize("legal", LEGALS)
def test_sampled_orders_are_legal_and_doubtful_ones_mostly_not(legal):
    hostile = Hostile(Chance(bytes(32)), talk=50)
    assert not any(isinstance(verdict(legal, hostile.legal_order(legal)), Illegal) for _ in range(200))
    assert sum(isinstance(verdict(legal, hostile.doubtful_order(legal)), Illegal) for _ in range(200)) > 100
