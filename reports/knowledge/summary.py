"""What can be said of any game's events, even where the game is not installed. No shape of data makes it raise."""

from typing import Any

from ...engine import Outcome
from ...engine.events import ENGINE_KINDS
from ...games import quote
from ..browsing.story import is_false_claim
from .told import Told


class Summary:
    def __init__(self, told: Told) -> None:
        self.orders: dict[int, Any] = {}  # each seat's last
        self.latest: dict[
            str, dict[str, Any]
        ] = {}  # the last event of each of the game's kinds, oldest first
        for kind, to, data in told.events:
            if kind in ("order", "default") and to and not isinstance(to, str):
                self.orders[to[0]] = data.get("order")
            elif kind not in ENGINE_KINDS:
                self.latest.pop(kind, None)
                self.latest[kind] = data
        self._outcome = _in_points(told.last("outcome") or {})
        self._false = [event.data.get("seat") for event in told.events if is_false_claim(event)]

    def result(self, seat: int) -> dict[str, Any]:
        """Its `team`, its `role` and what it `scored`, as far as the outcome gives them."""
        return {
            what: value
            for what, key in (("team", "teams"), ("role", "roles"), ("scored", "scores"))
            for value in _item(self._outcome.get(key), seat)
        }

    def false_claims(self, seat: int) -> int:
        return self._false.count(seat)


def _in_points(outcome: dict[str, Any]) -> dict[str, Any]:
    """Nothing may have checked its shape. The zeros of an unscored match are no result."""
    try:
        ending = Outcome(**outcome)
        return outcome | {"scores": ending.points if ending.scored else None}
    except (TypeError, AttributeError, ArithmeticError):
        return outcome


def _item(values: Any, index: int) -> list[Any]:
    match values:
        case [*_]:
            return list[Any](values)[index : index + 1]
        case _:
            return []


def brief(value: Any) -> str:
    given: Any = value
    if isinstance(value, dict):
        return ", ".join(f"{key} {quote(item)}" for key, item in given.items())
    return quote(value)
