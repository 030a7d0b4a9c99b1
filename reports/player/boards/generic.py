"""Any game, even one that is not installed: a card for each seat, and the latest event of each kind."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from ....games import quote
from ...knowledge.summary import Summary, brief
from ...knowledge.told import Told
from .markup import NOTHING, Content, Drawing, clip, colour, false_mark, note, seat_label, tag

MAX_SEATS, MAX_ROWS = 12, 8


def draw(told: Told) -> Drawing:
    summary = Summary(told)
    parts = [
        seat_cards(told, summary),
        facts("Hidden state", told.last("state") or {}),
        facts("Latest event of each kind", summary.latest),
    ]
    return Drawing(progress(told), parts)


def progress(told: Told) -> str:
    if told.last("outcome") is not None:
        return "The match is over"
    return "The match so far" if told.events else "Nothing has been told yet"


def seat_cards(told: Told, summary: Summary) -> Markup:
    cards: list[Markup] = []
    for seat in range(min(told.seats, MAX_SEATS)):
        lines: list[Content] = [f"{what} {_short(value, 40)}" for what, value in summary.result(seat).items()]
        if count := summary.false_claims(seat):
            lines.append(false_mark(f"{count} false claim{'s' * (count > 1)}"))
        if seat in summary.orders:
            lines.append(f"last ordered {_short(summary.orders[seat], 70)}")
        cards.append(tag("div", colour(seat), seat_label(told, seat), *(tag("p", "", n) for n in lines)))
    more = note(f"and {told.seats - MAX_SEATS:,} more seats") if told.seats > MAX_SEATS else NOTHING
    return tag("div", "seats", *cards, more)


def facts(heading: str, values: Mapping[str, Any]) -> Markup:
    rows = [
        tag("dt", "", clip(str(key), 24)) + tag("dd", "", _short(value, 130))
        for key, value in list(values.items())[-MAX_ROWS:]
    ]
    if len(values) > MAX_ROWS:
        heading += f" ({MAX_ROWS} of {len(values):,})"
    return note(heading) + tag("dl", "", *rows) if rows else NOTHING


def _short(value: Any, most: int) -> str:
    return clip(value if isinstance(value, str) and value.strip() else brief(value) or quote(value), most)
