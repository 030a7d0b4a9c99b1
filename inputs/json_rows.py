"""The rows of JSON Lines, of a JSON array, or of the one list of rows that a JSON object wraps."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, cast

from ..engine import InputError
from .cells import Row, RowPlace
from .headings import Columns, column_key
from .totals import is_summary
from .userfiles import typing_slip

_GAP = re.compile(r"[\s,\ufeff]*")
_PUNCTUATION = re.compile(r"[\s,:]*")
_NEXT_ON_LINE = re.compile(r"[ \t,]*[^\s,\]]")
_USUAL_LISTS = ("examples", "data", "rows", "records", "items", "questions", "tasks", "instances")


class _Value(NamedTuple):
    line: int
    number: int | None  # from 1, if another value starts on the same line
    value: Any
    end: int


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["\'\u201c}]|\[\s*[\[{\]])', text))


def json_rows(path: Path, text: str, columns: Columns) -> Iterator[Row]:
    text = text.rstrip()
    array = re.match(r"\s*\[", text)
    values = _values(path, text, array.end() if array else 0, len(text) - 1 if array else None)
    if not array and (first := next(values, None)):
        name = _wrapped(path, first.value, columns) if first.end == len(text) else None
        values = chain([first], values) if name is None else _values(path, text, *_inside(text, name))
    keys: list[str] = []
    names: list[str] = []
    for line, number, value, _ in values:
        if not isinstance(value, dict):
            raise _place(path, line, number, {}).error(
                'a row must be a JSON object. Write {"column": value, ...}.'
            )
        if not (record := cast(dict[str, Any], value)):
            continue
        if is_new := list(record) != keys:
            keys, names = list(record), columns.names(record)
        row = dict(zip(names, record.values(), strict=True))
        if is_new and is_summary(record.values()):
            keys = []  # A total need not have every column, but the next row must.
            yield _place(path, line, number, {}), dict.fromkeys(columns.required) | row
            continue
        place = _place(path, line, number, row)
        if is_new:
            columns.checked(place, keys)
        yield place, row


def _place(path: Path, line: int, number: int | None, row: dict[str, Any]) -> RowPlace:
    return RowPlace.numbered(path, line, number, f"line {line}", row) if number else RowPlace(path, line)


def _values(path: Path, text: str, at: int, close: int | None) -> Iterator[_Value]:
    """From `at` to the bracket that is expected at `close`, or else to the end."""
    decode = json.JSONDecoder().raw_decode
    line, counted, number = 1, 0, 0
    while (at := cast(re.Match[str], _GAP.match(text, at)).end()) < len(text):
        if at == close and text[at] == "]":
            return
        breaks = text.count("\n", counted, at)
        line, counted, number = line + breaks, at, number + 1
        shared = number > 1 and not breaks
        try:
            value, at = decode(text, at)
        except (ValueError, RecursionError) as error:
            problem = "is nested too deeply or has a huge number. Remove it."
            if isinstance(error, json.JSONDecodeError):
                remedy = typing_slip(text[error.pos : error.pos + 1]) or "Correct or remove it."
                problem = f"is not valid JSON ({error}). {remedy}"
            raise _place(path, line, number if shared else None, {}).error(f"this row {problem}") from None
        shared = shared or bool(_NEXT_ON_LINE.match(text, at) and text.find("\n", counted, at) < 0)
        yield _Value(line, number if shared else None, value, at)
    if close is not None:
        raise RowPlace(path, line).error(
            "the JSON array never closes, so the file may be cut short. Save it again."
        )


def _wrapped(path: Path, only: Any, columns: Columns) -> str | None:
    """The field that holds the rows, unless the file's only object is itself a row."""
    fields = cast(dict[str, Any], only)
    lists: dict[str, Any] = {
        name: value[0]
        for name, value in fields.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    fitting = [name for name, first in lists.items() if columns.required and not columns.missing(first)]
    if columns.required and not columns.missing(fields):
        if fitting:
            RowPlace(path, 1).warn(
                f"was read as one row, though its list {fitting[0][:60]!r} could be the rows. If it is, save "
                "that list alone."
            )
        return None
    # A list that lacks a column is still the rows if it is named so, and the message then quotes its columns.
    found = fitting or [name for name in lists if column_key(name) in _USUAL_LISTS]
    if len(found) > 1:
        raise InputError(
            f"{path}: {found[0][:60]!r} and {found[1][:60]!r} could each be the list of rows. Save the one "
            "that you want in a file of its own."
        )
    return found[0] if found else None


def _inside(text: str, name: str) -> tuple[int, int]:
    """Where the items of the list `name` start and end in a valid object, so that each row keeps its line."""
    decode = json.JSONDecoder().raw_decode

    def skip(at: int) -> int:
        return cast(re.Match[str], _PUNCTUATION.match(text, at)).end()

    at, span = skip(text.index("{") + 1), (0, 0)
    while text[at] != "}":
        key, at = decode(text, at)
        _, end = decode(text, start := skip(at))
        if key == name:
            span = start + 1, end - 1
        at = skip(end)
    return span
