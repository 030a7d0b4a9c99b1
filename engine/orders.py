"""Requests and their legal orders: one source for validation, the JSON schema and the prompt's wording.

A refusal's reason is built from the request alone, so it can tell a seat nothing that its request did not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from .fields import Field, OneOf, Roll
from .storable import clean_text, storable

# What is stored of an attachment whose meaning was lost with its unknown keys. No rule accepts it.
_MISWRITTEN = {"unstorable": "not in the form asked for"}


class Illegal(Exception):
    """An order that the rules forbid. The message goes to that seat, and into the replay."""


class Legal(Protocol):
    """The legal orders of one request."""

    def record(self, order: Any) -> Any:
        """Any submitted value in its stored form, without unknown keys. Idempotent."""

    def check(self, order: Any) -> Any:
        """A recorded order as the game receives it, or raise Illegal."""

    def schema(self) -> dict[str, Any]: ...
    def words(self) -> str: ...
    def sample(self, roll: Roll) -> Any: ...


def verdict(legal: Legal, order: Any) -> Any:
    """The order as a game would receive it, or the Illegal that refuses it."""
    try:
        return legal.check(legal.record(order))
    except Illegal as illegal:
        return illegal


def accepts(legal: Legal, order: Any) -> bool:
    return not isinstance(verdict(legal, order), Illegal)


class Request(NamedTuple):
    """What one seat is asked. `default` stands in for an order that fails."""

    seat: int
    legal: Legal
    default: Any


def _scalar(order: Any) -> Any:
    """A text, integer or boolean as it is stored; None for anything else, which may hide unknown keys."""
    return storable(order) if isinstance(order, str | int) and type(storable(order)) is not dict else None


@dataclass(frozen=True, slots=True)
class Choice:
    """The order is one item of a list."""

    values: Sequence[str] | Sequence[int]

    def record(self, order: Any) -> Any:
        if type(order) is str and order in self.values:
            return order
        return _scalar(order)

    def check(self, order: Any) -> Any:
        if (type(order) is str or type(order) is int) and order in self.values:
            return order
        raise Illegal(f"the order must be {self.words()}")

    def schema(self) -> dict[str, Any]:
        return OneOf(self.values).schema()

    def words(self) -> str:
        return OneOf(self.values).words()

    def sample(self, roll: Roll) -> Any:
        return self.values[roll(len(self.values))]


@dataclass(frozen=True, slots=True)
class Action:
    """One form of order. While `closed` gives a reason, it is not legal."""

    name: str
    fields: Mapping[str, Field] = field(default_factory=dict[str, Field])
    closed: str | None = None

    def check(self, order: Mapping[str, Any]) -> dict[str, Any]:
        if self.closed:
            raise Illegal(self.closed)
        return {"action": self.name} | _checked(self.fields, order)


def _checked(fields: Mapping[str, Field], given: Mapping[str, Any], place: str = "") -> dict[str, Any]:
    checked: dict[str, Any] = {}
    for key, kind in fields.items():
        checked[key] = given.get(key, kind.default)
        if not kind.allows(checked[key]):
            raise Illegal(f'"{key}"{place} must be {kind.words()}')
    return checked


def _is_object(stored: Any) -> bool:
    return type(stored) is dict and "unstorable" not in stored


def _blanks(fields: Mapping[str, Field]) -> list[str]:
    return [f'"{key}": <{kind.words()}>' for key, kind in fields.items()]


@dataclass(frozen=True, slots=True)
class Attachment:
    """An optional part of any order, under the key `name`: one field, or an object of several.

    While `closed` gives a reason, an order that has it is not legal.
    """

    name: str
    holds: Field | Mapping[str, Field]
    closed: str | None = None

    def record(self, value: Any) -> Any:
        stored = storable(value, 1)
        if not (_is_object(stored) and isinstance(self.holds, Mapping)):
            return stored
        known = {key: stored[key] for key in self.holds if stored.get(key) is not None}
        # Where one key is unknown and a field is missing, a default must not stand in for what was meant.
        has_others = any(part is not None and key not in known for key, part in stored.items())
        return dict(_MISWRITTEN) if has_others and len(known) < len(self.holds) else known

    def is_misplaced(self, stored: Any, order: Mapping[str, Any], keys: Sequence[str]) -> bool:
        """Whether its fields stand beside the action: one that `stored` lacks, or without it all that it requires.

        `keys` are the order's own, and mean what they always do.
        """
        if not isinstance(self.holds, Mapping):
            return False
        stray = [key for key in self.holds if key not in keys and order.get(key) is not None]
        if _is_object(stored) and stored:
            return any(key not in stored for key in stray)
        required = (key for key, kind in self.holds.items() if kind.default is None)
        return bool(stray) and all(order.get(key) is not None for key in required)

    def check(self, value: Any) -> Any:
        if self.closed:
            raise Illegal(self.closed)
        if not isinstance(self.holds, Mapping):
            return _checked({self.name: self.holds}, {self.name: value})[self.name]
        if not _is_object(value):
            raise Illegal(f'"{self.name}" must be {self.words()}, or left out')
        return _checked(self.holds, value, f' in "{self.name}"')

    def schema(self) -> dict[str, Any]:
        if not isinstance(self.holds, Mapping):
            return self.holds.schema()
        # Fields with a default are required too: the object recurs in every form of order, and providers
        # allow a schema only so many optional fields.
        return {
            "type": "object",
            "properties": {key: kind.schema() for key, kind in self.holds.items()},
            "required": list(self.holds),
            "additionalProperties": False,
        }

    def words(self) -> str:
        if isinstance(self.holds, Mapping):
            return "{" + ", ".join(_blanks(self.holds)) + "}"
        return f"<{self.holds.words()}>"

    def sample(self, roll: Roll) -> Any:
        if isinstance(self.holds, Mapping):
            return {key: kind.sample(roll) for key, kind in self.holds.items()}
        return self.holds.sample(roll)


@dataclass(frozen=True, slots=True)
class Speech:
    """Any order may add `say`, cut to `limit` code points, and `to`, if there are `listeners` to name."""

    limit: int
    listeners: Sequence[int] | None = None

    def check(self, order: Mapping[str, Any]) -> dict[str, Any]:
        say = order.get("say", "")
        if type(say) is not str:
            raise Illegal('"say" must be text')
        # The blanks are listed because Python's own idea of white space follows its Unicode version.
        if not say[: self.limit].strip(" \t\r\n"):
            return {}
        if self.listeners is None or "to" not in order:
            return {"say": say[: self.limit]}
        if not OneOf(self.listeners).allows(order["to"]):
            allowed = f"{OneOf(self.listeners).words()}, or " if self.listeners else ""
            raise Illegal(f'"to" must be {allowed}left out')
        return {"say": say[: self.limit], "to": order["to"]}

    def properties(self) -> dict[str, Any]:
        say = {"say": {"type": "string", "maxLength": self.limit}}
        return say | {"to": OneOf(self.listeners).schema()} if self.listeners else say

    def words(self) -> str:
        to = f' and "to" ({OneOf(self.listeners).words()})' if self.listeners else ""
        return f'Any order may add "say" (text, up to {self.limit} characters){to}.'


@dataclass(frozen=True, slots=True)
class Actions:
    """The order is an object whose `action` names one of several forms. A null field counts as left out."""

    actions: Sequence[Action]
    speech: Speech | None = None
    attachments: Sequence[Attachment] = ()

    def open(self) -> list[Action]:
        return [action for action in self.actions if not action.closed]

    def open_attachments(self) -> list[Attachment]:
        return [attachment for attachment in self.attachments if not attachment.closed]

    def record(self, order: Any) -> Any:
        given: Any = order
        if not isinstance(order, dict):
            return _scalar(order)
        keys = ["action", *(key for action in self.actions for key in action.fields)]
        if self.speech:
            keys += ("say", "to")
        recorded = {key: storable(given[key], 1) for key in keys if given.get(key) is not None}
        for attachment in self.attachments:
            stored = attachment.record(given.get(attachment.name))
            if attachment.is_misplaced(stored, given, [*keys, *(each.name for each in self.attachments)]):
                recorded[attachment.name] = dict(_MISWRITTEN)
            elif stored not in (None, "", {}):  # An empty one counts as left out, as empty speech does.
                recorded[attachment.name] = stored
        return recorded

    def check(self, order: Any) -> dict[str, Any]:
        given: Any = order
        if not isinstance(order, dict):
            raise Illegal('the order must be an object with an "action"')
        for action in self.actions:
            if action.name == given.get("action"):
                checked = action.check(given)
                for attachment in self.attachments:
                    if attachment.name in given:
                        checked[attachment.name] = attachment.check(given[attachment.name])
                return checked | self.speech.check(given) if self.speech else checked
        raise Illegal(f'"action" must be {OneOf([action.name for action in self.open()]).words()}')

    def schema(self) -> dict[str, Any]:
        optional = {attachment.name: attachment.schema() for attachment in self.open_attachments()}
        optional |= self.speech.properties() if self.speech else {}
        forms = [
            {
                "type": "object",
                "properties": {"action": OneOf([action.name]).schema()}
                | {key: kind.schema() for key, kind in action.fields.items()}
                | optional,
                "required": ["action", *(key for key, kind in action.fields.items() if kind.default is None)],
                "additionalProperties": False,
            }
            for action in self.open()
        ]
        return {"anyOf": forms}

    def words(self) -> str:
        forms = ([f'"action": "{action.name}"', *_blanks(action.fields)] for action in self.open())
        lines = ["{" + ", ".join(form) + "}" for form in forms]
        lines += [f'Any order may add "{each.name}": {each.words()}.' for each in self.open_attachments()]
        return "\n".join([*lines, self.speech.words()] if self.speech else lines)

    def sample(self, roll: Roll) -> dict[str, Any]:
        actions = self.open()
        action = actions[roll(len(actions))]
        order = {"action": action.name} | {key: kind.sample(roll) for key, kind in action.fields.items()}
        return order | {each.name: each.sample(roll) for each in self.open_attachments() if roll(2)}


@dataclass(frozen=True, slots=True)
class Text:
    """The order is free text, kept up to `limit` code points. Random play picks one of `guesses`."""

    limit: int
    guesses: Sequence[str] = "ABCD"
    # A pattern that every move holds. A reply that our cap cut off before one is a truncation, and not a bad move.
    move: str = ""

    def record(self, order: Any) -> Any:
        return clean_text(str.__str__(order), self.limit) if isinstance(order, str) else None

    def check(self, order: Any) -> str:
        if type(order) is not str:
            raise Illegal("the order must be text")
        return order

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def words(self) -> str:
        return f"any text, up to {self.limit} characters"

    def sample(self, roll: Roll) -> str:
        return self.guesses[roll(len(self.guesses))]
