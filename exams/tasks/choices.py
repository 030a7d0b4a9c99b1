"""A row's options, and which one its key names. A key that could name two is refused, never guessed."""

import re
from collections.abc import Sequence
from typing import Any, cast

from ...engine.wording import count
from ...games.exam import LETTERS
from ...inputs.task_cells import TaskCells

_COLUMN = re.compile(r"([a-k])|(?:option|choice|answer|opt)_?(?:([a-z])|(\d{1,2}))")
_WRONG = re.compile(r"(?:incorrect_answer|wrong_answer|distractor)_?\d{1,2}")
_LETTER = re.compile(r"[(\[]?([A-Za-z])[.)\]]?")
_LABELLED = re.compile(r"\(?([A-Za-z])[.):]\s+(\S.*)", re.DOTALL)
_NUMBER = re.compile(r"([0-9]{1,9})(?:\.0)?")


def wrong_answers(row: TaskCells) -> list[str]:
    """GPQA's columns of incorrect answers."""
    return sorted(filter(_WRONG.fullmatch, row.values))


def is_mmlu_pro(row: TaskCells, format: str | None) -> bool:
    """By the format that was named, or by a column that only its files have."""
    return format == "mmlu-pro" or "cot_content" in row.values


def read_options(row: TaskCells, format: str | None) -> list[str]:
    """Empty for an open question. With GPQA's columns, the right answer comes first."""
    if wrong := wrong_answers(row):
        names = ["answer", *wrong]
        if missing := [name for name in names if not row.text(name)]:
            raise row.error(f"{missing[0].replace('_', ' ')} is missing. Fill it in, or remove the row.")
        options = [row.text(name) for name in names]
    elif row.get("options") is not None:
        options = _from_cell(row)
        while is_mmlu_pro(row, format) and options[-1:] == ["N/A"]:
            options.pop()  # some releases pad every question to ten
    else:
        options = _from_columns(row, format)
    if not options and (format in ("mmlu", "mmlu-pro", "gpqa") or _needs_options(row, format)):
        raise row.error('has no options. Add them, or set format = "plain" to mix in open questions.')
    if format == "mmlu":
        options += [""] * (4 - len(options))
    if len(options) > len(LETTERS) or len(options) == 1:
        raise row.error(
            f"has {count(len(options), 'option')}. Give 2 to {len(LETTERS)}, in the columns A to J or as "
            'a list such as ["yes", "no"].'
        )
    if "" in options:
        raise row.error(f"option {LETTERS[options.index('')]} is missing. Fill it in, or remove the row.")
    return options


def _may_vary(row: TaskCells, format: str | None) -> bool:
    return format == "plain" or row.column("check") is not None


def _needs_options(row: TaskCells, format: str | None) -> bool:
    has_columns = row.column("options") is not None or bool(option_columns(row))
    return has_columns and not _may_vary(row, format) and bool(_LETTER.fullmatch(str(row.get("answer"))))


def _from_cell(row: TaskCells) -> list[str]:
    if isinstance(value := row.get("options"), dict):
        by_letter = {key.upper(): text for key, text in cast(dict[str, Any], value).items()}
        if not by_letter.keys() <= set(LETTERS):
            raise row.error('options must be a list, or an object such as {"A": "yes", "B": "no"}.')
        return [row.as_text(by_letter.get(letter), "options") for letter in LETTERS[: len(by_letter)]]
    options = row.listed("options")
    if options is None:
        text = row.text("options")
        if text.startswith(('["', "['")):
            raise row.error('options is not a valid list. Write it as JSON, such as ["yes", "no"].')
        options = [part.strip() for part in text.split("\n" if "\n" in text else "|")]
    labelled = [found for option in options if (found := _LABELLED.fullmatch(option))]
    if len(labelled) == len(options) and LETTERS.startswith("".join(f[1] for f in labelled).upper()):
        return [found[2] for found in labelled]
    return options


def option_columns(row: TaskCells) -> list[str | None]:
    """The headings of the options in order, with None for one that is skipped."""
    places: dict[int, str] = {}
    for heading in row.values:
        if found := _COLUMN.fullmatch(heading):
            letter, number = found[1] or found[2], found[3]
            place = int(number) if number else ord(letter) - ord("a") + 1
            if places.setdefault(place, heading) != heading:
                raise row.error(f"{places[place]} and {heading} could be the same option. Rename one.")
    if len(places) < 2:
        return []
    return [places.get(place) for place in range(min(1, *places), max(places) + 1)]


def _from_columns(row: TaskCells, format: str | None) -> list[str]:
    options = [row.text(heading) if heading else "" for heading in option_columns(row)]
    if len(options) == 4 and any(options) and not options[-1] and not _may_vary(row, format):
        raise row.error(
            f"option {LETTERS[options.index('')]} is missing. Fill it in, or set "
            'format = "plain" if some questions have fewer options.'
        )
    while options and not options[-1]:
        options.pop()
    return options


def resolve_keys(rows: Sequence[tuple[TaskCells, list[str]]], format: str | None) -> list[int]:
    """The right option's place in each row. A file's keys are read together, as one row settles another."""
    keys = [_key(row) for row, _ in rows]
    pairs = list(zip(rows, keys, strict=True))
    if pairs and all(_NUMBER.fullmatch(key) for key in keys):
        places = _numbered(rows, keys, format)
    else:
        has_letters = has_text = False
        for (_, options), key in pairs:
            is_letter, is_text = _by_letter(key, options) is not None, _by_text(key, options) is not None
            if is_letter and not is_text:
                has_letters = True
            elif is_text and not is_letter:
                has_text = True
        places = [_named(row, key, options, has_letters, has_text) for (row, options), key in pairs]
    for ((row, _), key), place in zip(pairs, places, strict=True):
        index = row.text("answer_index")
        if is_mmlu_pro(row, format) and index not in ("", str(place), f"{place}.0"):
            # The published test set has such a row, and must load as it is.
            row.place.warn(f"the key {key[:40]!r} and answer_index {index[:40]!r} disagree. The key counts.")
    return places


def _key(row: TaskCells) -> str:
    keys = row.texts("answer") if isinstance(row.get("answer"), list) else [row.text("answer")]
    if len(keys) > 1:
        raise row.error("has several keys. Give the letter of the one right option.")
    if key := keys[0] or row.text("answer_index"):
        return key
    raise row.error("has options but no key. Put the right option's letter in the column answer.")


def _by_letter(key: str, options: list[str]) -> int | None:
    found = _LETTER.fullmatch(key) or _LABELLED.fullmatch(key)
    place = ord(found[1].upper()) - ord("A") if found else len(options)
    if found is None or place >= len(options):
        return None
    return place if found.re is _LETTER or found[2].casefold() == options[place].casefold() else None


def _by_text(key: str, options: list[str]) -> int | None:
    for wanted, texts in ((key, options), (key.casefold(), [option.casefold() for option in options])):
        if texts.count(wanted) == 1:
            return texts.index(wanted)
    return None


def _by_number(key: str, options: list[str], first: int) -> int | None:
    found = _NUMBER.fullmatch(key)
    return int(found[1]) - first if found and 0 <= int(found[1]) - first < len(options) else None


def _out_of_range(row: TaskCells, key: str, options: list[str]) -> Exception:
    last = LETTERS[len(options) - 1]
    return row.error(f"the key {key[:40]!r} names no single option. Write a letter from A to {last}.")


def _named(row: TaskCells, key: str, options: list[str], has_letters: bool, has_text: bool) -> int:
    letter, text = _by_letter(key, options), _by_text(key, options)
    if letter is not None and not has_text:
        return letter
    # Among letters, a stray number could be a position as well as an option's text.
    rivals = [letter, *(_by_number(key, options, first) for first in (0, 1))] if has_letters else []
    place = letter if text is None else text
    if place is None:
        raise _out_of_range(row, key, options)
    if others := [rival for rival in rivals if rival is not None and rival != place]:
        both = f"{LETTERS[place]} or {LETTERS[others[0]]}"
        raise row.error(f"the key {key[:40]!r} could mean option {both}. Write every key as a letter.")
    return place


def _numbered(rows: Sequence[tuple[TaskCells, list[str]]], keys: list[str], format: str | None) -> list[int]:
    pairs = [(key, options) for key, (_, options) in zip(keys, rows, strict=True)]
    readings = {"count from 0": [_by_number(key, options, 0) for key, options in pairs]}
    if format != "mmlu" and not is_mmlu_pro(rows[0][0], format):
        readings["count from 1"] = [_by_number(key, options, 1) for key, options in pairs]
        readings["be the options' text"] = [_by_text(key, options) for key, options in pairs]
    fitting = {name: cast(list[int], places) for name, places in readings.items() if None not in places}
    if not fitting:
        at = min(readings.values(), key=lambda places: places.count(None)).index(None)
        raise _out_of_range(rows[at][0], *pairs[at])
    for at, places in enumerate(zip(*fitting.values(), strict=True)):
        if len(set(places)) > 1:
            raise rows[at][0].error(
                f"the key {keys[at]} is ambiguous: this file's keys could {' or '.join(fitting)}. Write them "
                'as letters, or set format = "mmlu" if they count from 0.'
            )
    return next(iter(fitting.values()))
