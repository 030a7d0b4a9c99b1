"""Spell a value as its JSON schema does. What the schema does not clearly name is left as it was written.

Nothing is rounded, clamped or replaced by its nearest match, so an illegal order stays illegal. A string that
the schema does not enumerate is free text, and is never touched.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from .spelling import Ambiguous, folded, is_same, number_in, trimmed, with_keys

Schema = Mapping[str, Any]

# In a notation, case may carry meaning: the chess move Bxc3 is not bxc3.
_NOTATION = re.compile("[0-9]")


class _Misfit(Exception):
    pass


def fitted(value: Any, schema: Schema) -> Any:
    """Raises Ambiguous if the value has two readings."""
    return _fit_or_keep(value, _without_references(schema))


def forms_of(schema: Schema) -> list[Schema]:
    """The alternatives that a schema allows, each of a single type."""
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return [form for each in alternatives if isinstance(each, dict) for form in forms_of(_table(each))]
    if isinstance(kinds := schema.get("type"), list):
        return [{**schema, "type": kind} for kind in cast(list[Any], kinds)]
    return [schema]


def object_forms(schema: Schema) -> list[Schema]:
    return [form for form in forms_of(_without_references(schema)) if _kind(form) == "object"]


def tags_of(form: Schema) -> list[str]:
    """The keys that tell one form of object from another, such as "action": each must have one value."""
    properties = _table(form.get("properties"))
    return [key for key in form.get("required", ()) if len(_listed(_table(properties.get(key))) or ()) == 1]


def _without_references(schema: Schema) -> Schema:
    # Few schemas have one, and searching the text is many times faster than walking the schema.
    return _inlined(schema, schema, ()) if "$ref" in repr(schema) else schema


def _inlined(part: Any, root: Schema, within: tuple[str, ...]) -> Any:
    """With each local `$ref` replaced by what it names. One that names itself again allows anything."""
    if isinstance(part, list):
        return [_inlined(each, root, within) for each in cast(list[Any], part)]
    if not isinstance(part, dict):
        return part
    table = _table(part)
    if not isinstance(reference := table.get("$ref"), str):
        return {key: _inlined(each, root, within) for key, each in table.items()}
    target: Any = root if reference.startswith("#/") and reference not in within else {}
    for step in reference.split("/")[1:]:
        target = _table(target).get(step)
    return _inlined(_table(target), root, (*within, reference))


def _fit_or_keep(value: Any, schema: Schema) -> Any:
    readings: list[Any] = []
    for form in forms_of(schema):
        with suppress(_Misfit):
            readings.append(_fit(value, form))
    if not readings:
        return value
    if all(is_same(reading, readings[0]) for reading in readings):
        return readings[0]
    if any(is_same(reading, value) for reading in readings):
        return value
    raise Ambiguous


def _fit(value: Any, form: Schema) -> Any:
    if (listed := _listed(form)) is not None:
        return _member(value, listed)
    match _kind(form):
        case "object" if isinstance(value, dict):
            return _object(_table(value), form)
        case "array" if isinstance(value, list):
            places = [_table(each) for each in form.get("prefixItems", ())]
            return [
                _fit_or_keep(item, places[index] if index < len(places) else _table(form.get("items")))
                for index, item in enumerate(cast(list[Any], value))
            ]
        case "integer" if type(number := number_in(value)) is int:
            return number
        case "number" if (number := number_in(value)) is not None:
            return number if isinstance(value, str) else value
        case "boolean":
            return _member(value, (True, False))
        case "string" if isinstance(value, str):
            return value
        case None:
            return value
        case _:
            raise _Misfit


def _object(said: dict[str, Any], form: Schema) -> dict[str, Any]:
    properties = _table(form.get("properties"))
    # The tags come first, so that nothing is held against an object by a form that it does not have.
    for tag in tags_of(form):
        _fit(with_keys(said, [tag]).get(tag), properties[tag])
    return {
        key: _fit_or_keep(value, _table(properties[key])) if key in properties else value
        for key, value in with_keys(said, properties).items()
    }


def _member(value: Any, listed: Sequence[Any]) -> Any:
    if any(is_same(value, each) for each in listed):
        return value
    words = [each for each in listed if isinstance(each, str)]
    # Where two of the values differ only in their spelling, so may a third that is not legal now.
    is_exact = len(set(map(folded, words))) < len(set(words))
    meant: list[Any] = []
    if isinstance(value, str):
        plain, word = trimmed(value), folded(value)
        meant += [each for each in listed if type(each) is bool and word == str(each).lower()]
        meant += [
            each
            for each in words
            if each == plain or (not is_exact and folded(each) == word and not _NOTATION.search(each))
        ]
    if not meant and (number := number_in(value)) is not None:
        meant += [each for each in listed if type(each) in (int, float) and each == number]
        meant += [each for each in words if type(value) is int and each == str(value)]
    if not meant:
        raise _Misfit
    if not all(is_same(each, meant[0]) for each in meant):
        raise Ambiguous
    return meant[0]


def _listed(form: Schema) -> Sequence[Any] | None:
    return [form["const"]] if "const" in form else form.get("enum")


def _kind(form: Schema) -> str | None:
    return form.get("type", "object" if "properties" in form else None)


def _table(value: Any) -> dict[str, Any]:
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}
