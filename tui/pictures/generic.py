"""Any game, even one that is not installed: each seat's last order, and the latest event of each kind."""

from typing import Any

from rich.text import Text

from ...engine import Outcome
from ...engine.events import ENGINE_KINDS
from ...games import quote
from ...reports.browsing.story import is_false_claim
from .scene import FALSE, Scene, cut, lines

MAX_ROWS = 12


def draw(scene: Scene) -> Text:
    orders: dict[int, Any] = {}
    latest: dict[str, dict[str, Any]] = {}
    for kind, to, data in scene.events:
        if kind in ("order", "default") and to and not isinstance(to, str):
            orders[to[0]] = data.get("order")
        elif kind not in ENGINE_KINDS:
            latest.pop(kind, None)
            latest[kind] = data
    outcome = _in_points(scene.last("outcome") or {})
    false = [event.data.get("seat") for event in scene.events if is_false_claim(event)]
    rows: list[Text] = []
    for seat in range(min(scene.seats, MAX_ROWS)):
        said = [
            f"{what} {quote(value)}"
            for what, key in (("team", "teams"), ("role", "roles"), ("scored", "scores"))
            for value in _item(outcome.get(key), seat)
        ]
        said += [f"{FALSE} {count} false claim{'s' * (count > 1)}"] if (count := false.count(seat)) else []
        said += [f"last ordered {_brief(orders[seat])}"] if seat in orders else []
        label = scene.label(seat)
        rows.append(Text.assemble(label, "  ", cut(", ".join(said), scene.width - label.cell_len - 2)))
    if scene.seats > MAX_ROWS:
        rows.append(Text(f"and {scene.seats - MAX_ROWS} more seats", "dim"))
    rows += _section("Hidden state", scene.last("state") or {}, scene.width)
    rows += _section("Latest of each kind", latest, scene.width)
    return lines(rows)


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


def _section(title: str, values: dict[str, Any], width: int) -> list[Text]:
    shown = [(cut(key, 14, "cyan"), value) for key, value in list(values.items())[-MAX_ROWS:]]
    if not shown:
        return []
    room = max(key.cell_len for key, _ in shown) + 2
    return [
        Text(title, "dim"),
        *(
            Text.assemble(key, " " * (room - key.cell_len), cut(_brief(value), width - room))
            for key, value in shown
        ),
    ]


def _brief(value: Any) -> str:
    given: Any = value
    if isinstance(value, dict):
        return ", ".join(f"{key} {quote(item)}" for key, item in given.items())
    return quote(value)
