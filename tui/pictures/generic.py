"""Any game, even one that is not installed: each seat's last order, and the latest event of each kind."""

from typing import Any

from rich.text import Text

from ...games import quote
from ...reports.knowledge.summary import Summary, brief
from .scene import FALSE, Scene, cut, lines

MAX_ROWS = 12


def draw(scene: Scene) -> Text:
    summary = Summary(scene)
    orders, latest = summary.orders, summary.latest
    rows: list[Text] = []
    for seat in range(min(scene.seats, MAX_ROWS)):
        said = [f"{what} {quote(value)}" for what, value in summary.result(seat).items()]
        if count := summary.false_claims(seat):
            said.append(f"{FALSE} {count} false claim{'s' * (count > 1)}")
        said += [f"last ordered {brief(orders[seat])}"] if seat in orders else []
        label = scene.label(seat)
        rows.append(Text.assemble(label, "  ", cut(", ".join(said), scene.width - label.cell_len - 2)))
    if scene.seats > MAX_ROWS:
        rows.append(Text(f"and {scene.seats - MAX_ROWS} more seats", "dim"))
    rows += _section("Hidden state", scene.last("state") or {}, scene.width)
    rows += _section("Latest of each kind", latest, scene.width)
    return lines(rows)


def _section(title: str, values: dict[str, Any], width: int) -> list[Text]:
    shown = [(cut(key, 14, "cyan"), value) for key, value in list(values.items())[-MAX_ROWS:]]
    if not shown:
        return []
    room = max(key.cell_len for key, _ in shown) + 2
    return [
        Text(title, "dim"),
        *(
            Text.assemble(key, " " * (room - key.cell_len), cut(brief(value), width - room))
            for key, value in shown
        ),
    ]
