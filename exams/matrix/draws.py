"""One item's chance, and the slots in the texts of `rules/matrix/`.

`{a=3..9}` and `{a=x|y}` draw a value and show it, `{a~3..9}` only draws it, `{a}` shows it again, and `{:a*2}`
shows an expression. A variant makes the same draws as its question, so the two differ in one way only.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from ... import rules
from ...engine import Chance
from ...engine.chance import derive

T = TypeVar("T")
Values = dict[str, Any]
VERSION = 1
REDACTED = "[REDACTED]"

_DRAWN = re.compile(r"\{(\w+)([=~])([^{}]+)\}")
_SHOWN = re.compile(r"\{(\w+)\}|\{:([^{}]+)\}")
# Names are made up, so that no fact can be answered from memory and no real person appears.
_STARTS = "Bal Cor Dav Fen Gal Hal Jor Kel Lum Mar Nev Or Pel Quin Ros Sel Tam Ul Var Wen Yar Zel".split()  # noqa: SIM905
_ENDS = "ani eth ira osk una ik emo ith ado ule esh oni".split()  # noqa: SIM905
_OTHER_NAMES = [start + end for start in _STARTS for end in ("ford", "wick", "ton", "by", "dale", "mere")]


def bank(category: str) -> dict[str, Any]:
    return rules.load_part("matrix", VERSION, category)


@cache
def _compiled(expression: str) -> Callable[..., Any]:
    from jinja2 import Environment, StrictUndefined

    return Environment(undefined=StrictUndefined).compile_expression(expression, undefined_to_none=False)


def evaluate(expression: str, values: Values) -> Any:
    return _compiled(expression)(abs=abs, min=min, **values)


@cache
def slots(text: str) -> dict[str, Sequence[int | str]]:
    """What each slot can hold."""
    found: dict[str, Sequence[int | str]] = {}
    for name, _, domain in _DRAWN.findall(text):
        low, dots, high = domain.partition("..")
        listed = [int(each) if each.lstrip("-").isdigit() else each for each in domain.split("|")]
        found[name] = range(int(low), int(high) + 1) if dots else listed
    return found


def show(text: str, values: Values) -> str:
    text = _DRAWN.sub(lambda slot: f"{{{slot[1]}}}" if slot[2] == "=" else "", text)
    return _SHOWN.sub(lambda slot: str(values[slot[1]] if slot[1] else evaluate(slot[2], values)), text)


class Draws:
    """The draws of item `number` of a sub-task. `padding` is how many characters the long variant adds."""

    def __init__(self, seed: bytes, subject: str, number: int, variant: str | None, padding: int) -> None:
        self._chance = Chance(derive(seed, "matrix", VERSION, subject))
        self._number = number
        self._count = 0
        self._names = [start + self.pick(_ENDS) for start in self.sample(_STARTS, 5)]
        self.variant = variant
        self.padding = padding
        self.who = self.name(0)

    def _next(self) -> tuple[str, int, int]:
        self._count += 1
        return "item", self._number, self._count

    def name(self, index: int) -> str:
        return f"[NAME-{index + 1}]" if self.variant == "redacted" else self._names[index]

    def in_turn(self, entries: Sequence[T], purpose: str = "scenario") -> T:
        """No entry comes again until the sub-task's items have used them all."""
        lap, place = divmod(self._number, len(entries))
        return self._chance.sample(entries, place + 1, purpose, lap)[-1]

    def pick(self, entries: Sequence[T]) -> T:
        return self._chance.pick(entries, *self._next())

    def between(self, low: int, high: int) -> int:
        return self.pick(range(low, high + 1))

    def sample(self, entries: Sequence[T], count: int) -> list[T]:
        return self._chance.sample(entries, count, *self._next())

    def shuffled(self, entries: Sequence[T]) -> list[T]:
        return self.sample(entries, len(entries))

    def values(self, *texts: str) -> Values:
        return {"who": self.who} | {
            name: self.pick(domain) for name, domain in slots(" ".join(texts)).items()
        }

    def distractors(self, but: object = None) -> list[str]:
        """`padding` characters of facts about names that no question uses, on any topic `but` one."""
        topics = [topic for topic in bank("retrieval")["topics"] if topic != but]
        lines: list[str] = []
        size = 0
        while size < self.padding:
            # One draw a line, cut into its parts: a long variant has a hundred lines.
            rest, place = divmod(self.between(0, 2**60), len(topics))
            rest, name = divmod(rest, len(_OTHER_NAMES))
            rest, sentence = divmod(rest, 2)
            low, high = topics[place][4:]
            lines.append(fact(topics[place][sentence], _OTHER_NAMES[name], low + rest % (high - low + 1)))
            size += len(lines[-1]) + 8  # room for a passage's label
        return lines


def fact(sentence: str, name: str, number: int) -> str:
    return sentence.replace(" N ", f" {number} ").replace("X", name)
