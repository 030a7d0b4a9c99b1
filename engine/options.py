"""The options of a game: integers, decimals, booleans and text.

Each kind reads a value into the one form that a header stores, so that two spellings of a setting are the
same rules. A command line has only text to give, so the kinds that are not integers also read their text form.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from .fields import OneOf
from .storable import clean_text

_DECIMAL = re.compile(r"-?[0-9]{1,12}(\.[0-9]{1,6})?")


@dataclass(frozen=True, slots=True)
class Option:
    """An integer parameter of the rules. The rulebook refers to it as `$name`."""

    default: int
    low: int
    high: int
    help: str = ""

    def read(self, value: Any) -> int | None:
        """The value as it is stored, or None if it is not allowed."""
        return value if type(value) is int and self.low <= value <= self.high else None

    def words(self) -> str:
        return str(self.low) if self.low == self.high else f"an integer from {self.low} to {self.high}"

    def limits(self) -> list[Any]:
        """What the rules hash covers beside the default."""
        return [self.low, self.high]


@dataclass(frozen=True, slots=True)
class DecimalOption:
    """A number that need not be whole. A replay holds no floats, so it is stored as text, such as "7.5"."""

    default: str
    low: int
    high: int
    help: str = ""

    def read(self, value: Any) -> str | None:
        written = f"{Decimal(repr(value)):f}" if type(value) in (int, float) else value
        if type(written) is not str or not _DECIMAL.fullmatch(written):
            return None
        number = Decimal(written) or Decimal()  # without the sign of -0
        return f"{number.normalize():f}" if self.low <= number <= self.high else None

    def words(self) -> str:
        return f"a number from {self.low} to {self.high}, with at most 6 decimals"

    def limits(self) -> list[Any]:
        return [self.low, self.high]


@dataclass(frozen=True, slots=True)
class FlagOption:
    """True or false."""

    default: bool
    help: str = ""

    def read(self, value: Any) -> bool | None:
        if type(value) is str:
            return {"true": True, "false": False}.get(value.lower())
        return value if type(value) is bool else None

    def words(self) -> str:
        return "true or false"

    def limits(self) -> list[Any]:
        return []


@dataclass(frozen=True, slots=True)
class TextOption:
    """One of `choices`; or without them, up to `limit` characters, all of which `pattern` matches if it is given."""

    default: str
    choices: Sequence[str] = ()
    help: str = ""
    limit: int = 200
    pattern: str = ""

    def read(self, value: Any) -> str | None:
        text = str(value) if type(value) is int else value
        if type(text) is not str or text != clean_text(text, self.limit):
            return None
        if self.choices:
            return text if text in self.choices else None
        return text if not self.pattern or re.fullmatch(self.pattern, text) else None

    def words(self) -> str:
        if self.choices:
            return OneOf(self.choices).words()
        return (
            f"text that matches {self.pattern}"
            if self.pattern
            else f"text of up to {self.limit:,} characters"
        )

    def limits(self) -> list[Any]:
        return [list(self.choices), self.limit, self.pattern]


AnyOption = Option | DecimalOption | FlagOption | TextOption
