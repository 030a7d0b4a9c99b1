"""A model's reply as an answer for the engine. Nothing but the order and the note is taken from it.

A run is read with the version that its plan records, and `verify` reads it again, so each version is frozen.
Version 1 takes valid JSON as it stands. Version 2 also takes what a fair person would: see `providers/reading/`.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from ..engine import Actions, Answer, Text
from ..engine.orders import Illegal, Legal
from ..providers.extract import last_object
from ..providers.messages import Reply
from ..providers.reading.finding import Found, find_object
from ..providers.reading.fitting import Schema, fitted, forms_of, object_forms, tags_of
from ..providers.reading.spelling import Ambiguous, folded, is_same, with_keys
from ..providers.reading.thinking import without_thinking

READER_VERSION = 2  # of a new run

_Found = TypeVar("_Found")
_WRAPPER = ("order", "note")


def read_answer(reply: Reply, legal: Legal, version: int, whole: bool = False) -> Answer:
    """The order in a reply, or the failure that the reply amounts to. With `whole`, its text is the order."""
    if whole and isinstance(legal, Text) and legal.move:
        # Such an order is played and shown to rivals as it stands. An exam keeps the thinking, for its grader.
        reply = replace(reply, text=without_thinking(reply.text))
        if reply.failure and not re.search(legal.move, reply.text):
            return Answer(failure=reply.failure)
    if version == 1 or whole or reply.failure not in (None, "truncated"):
        return answer_from(reply, whole)
    answer = _fair_answer(reply, legal)
    return Answer(failure=reply.failure or "malformed") if answer is None else answer


def answer_from(reply: Reply, whole: bool = False) -> Answer:
    """Version 1."""
    if reply.failure not in (None, "truncated"):
        return Answer(failure=reply.failure)
    if whole:
        # What was written before the token cap stands. If nothing was, the cap is why there is no answer.
        return (
            Answer(failure=reply.failure) if reply.failure and not reply.text.strip() else Answer(reply.text)
        )
    if reply.failure:
        found = _before_padding(reply.text, last_object, lambda said: "order" in said)
    else:
        found = last_object(reply.text)
    return Answer(failure=reply.failure or "malformed") if found is None else answer_in(found)


def answer_in(found: dict[str, Any]) -> Answer:
    """The order and note of a reply's object, which may be the bare order or {"order": ...}."""
    order: Any = found.pop("order", found)
    if isinstance(order, dict):
        # Models put "say" beside the order, and "note" inside it. Both are plain enough.
        order = found = found | cast(dict[str, Any], order)
    note = found.get("note")
    return Answer(order, note if isinstance(note, str) else None)


def _before_padding(
    text: str, find: Callable[[str], _Found | None], is_wrapper: Callable[[_Found], bool]
) -> _Found | None:
    """The order of a reply that hit the token cap, if only white space was cut off.

    Under a schema, small models pad up to the cap, at times before they close the wrapper.
    An object followed by more words is a draft.
    """
    body = text.rstrip().removesuffix("```").rstrip()
    if body.endswith("}") and (found := find(body)) is not None:
        return found
    if body.endswith(("}", '"')) and body != text:
        closed = find(body + "}")
        return closed if closed and is_wrapper(closed) else None
    return None


def _fair_answer(reply: Reply, legal: Legal) -> Answer | None:
    if (found := _fair_object(reply)) is None:
        return None
    schema, as_written = _schema_of(legal), answer_in(dict(found.said))
    try:
        answer = _fitted_answer(found.said, schema)
    except Ambiguous:
        return None
    # Compared as text, since Python holds 1.0 equal to 1.
    if found.is_aside and repr(answer) != repr(as_written):
        # What is a legal order exactly as it is written needs no reading, and counts as it does in version 1.
        return as_written if _is_legal(as_written, legal) else None
    # Braces in prose, or the prompt's {"order": ORDER}, are no attempt at an order, and so no violation.
    may_be_prose = found.has_bare_word or (found.is_repaired and not _names_an_order(found.said, schema))
    return None if may_be_prose and not _is_legal(answer, legal) else answer


def _fair_object(reply: Reply) -> Found | None:
    def is_wrapper(found: Found) -> bool:
        return "order" in map(folded, found.said)

    if reply.failure:
        return _before_padding(reply.text, find_object, is_wrapper)
    if found := find_object(reply.text):
        return found
    # A model that has closed its order often forgets to close the wrapper too.
    body = reply.text.rstrip(" \t\r\n`")
    closed = find_object(body + "}") if body.endswith("}") else None
    return (
        replace(closed, is_repaired=True) if closed and is_wrapper(closed) and not closed.is_aside else None
    )


def _schema_of(legal: Legal) -> Schema:
    """With the closed actions too, so that the referee can tell a seat why the one that it meant is closed."""
    if isinstance(legal, Actions):
        actions = [replace(action, closed=None) for action in legal.actions]
        attachments = [replace(attachment, closed=None) for attachment in legal.attachments]
        legal = replace(legal, actions=actions, attachments=attachments)
    return legal.schema()


def _fitted_answer(said: dict[str, Any], schema: Schema) -> Answer:
    forms = object_forms(schema)
    # A key that the order itself has, such as "Note", is not a misspelt key of the wrapper.
    own = {key for form in forms for key in form.get("properties", ())}
    beside = with_keys(said, [*_WRAPPER, *own.intersection(said)])
    order: Any = beside.pop("order", beside)
    if isinstance(order, dict):
        inside = cast(dict[str, Any], order)
        _refuse_conflict(beside, inside, own - {"note"} if forms else {"action"})
        order = beside = beside | with_keys(inside, ["note", *own.intersection(inside)])
        if not forms:
            order = _without_object(beside, schema)
    elif isinstance(order, str) and len(forms) == len(forms_of(schema)):
        order = _as_object(order, beside, forms, schema)
    note = beside.get("note")
    return Answer(fitted(order, schema), note if isinstance(note, str) else None)


def _refuse_conflict(beside: dict[str, Any], inside: dict[str, Any], keys: set[str]) -> None:
    """A field of the order may stand beside it or inside it, but not in both places with two values."""
    outer, inner = with_keys(beside, keys), with_keys(inside, keys)
    if any(
        folded(json.dumps(outer[key])) != folded(json.dumps(inner[key]))
        for key in keys & outer.keys() & inner.keys()
    ):
        raise Ambiguous


def _without_object(said: dict[str, Any], schema: Schema) -> Any:
    """{"action": "Bet"}, where the order is one of a list."""
    return with_keys(said, ["action"]).get("action", said) if "enum" in schema else said


def _as_object(word: str, beside: dict[str, Any], forms: list[Schema], schema: Schema) -> Any:
    """{"order": "scan", "target": 1}, where the order is an object whose one tag names its form."""
    tags = {tag for form in forms for tag in tags_of(form)}
    if len(tags) != 1:
        return word
    (tag,) = tags
    given = with_keys(beside, [tag])
    order = fitted(given | {tag: word}, schema)
    if tag in given and not is_same(fitted(given, schema)[tag], order[tag]):
        raise Ambiguous
    return order


def _names_an_order(said: dict[str, Any], schema: Schema) -> bool:
    required = (key for form in object_forms(schema) for key in form.get("required", ()))
    return not {"order", "action", *map(folded, required)}.isdisjoint(map(folded, said))


def _is_legal(answer: Answer, legal: Legal) -> bool:
    try:
        legal.check(legal.record(answer.order))
    except Illegal:
        return False
    return True
