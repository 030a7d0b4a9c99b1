"""Allocation: how the standing offer splits each resource, against true or estimated demand, and the offers."""

from typing import Any

from markupsafe import Markup

from ....games.allocation import RESOURCES, SEATS
from ...knowledge.bargain import holdings, known_demands, party, payment_words
from ...knowledge.told import Told
from .markup import NOTHING, Content, Drawing, badge, chips, colour, join, seat_label, table, tag
from .shapes import WIDTH, canvas, group, path, stamps, text

_ROW = 72  # the height of one resource
_MARGIN = 14
_OFFERS = 8  # the latest that are listed


def draw(told: Told) -> Drawing:
    offers, held = told.every("offer"), holdings(told)
    demands = next(iter(known_demands(told).values()), None)
    rows: list[Markup] = []
    sentences: list[str] = []
    for place, resource in enumerate(RESOURCES):
        units = [held[seat][place] for seat in SEATS]
        needs = [demands[seat][place] for seat in SEATS] if demands else None
        rows.append(
            group(
                "", (0, place * _ROW), text("name", (WIDTH // 2, 22), resource), *_split(told, units, needs)
            )
        )
        sentences.append(f"Of {resource}, seat 0 gets {units[0]:d} and seat 1 gets {units[1]:d}.")
    sides = tag("p", "sides", *(tag("span", "", seat_label(told, seat)) for seat in SEATS))
    keys = ("■ needed", "□ spare", "▬ demand" if told.referee else "▬ demand, as you estimate it")
    parts = [
        sides,
        canvas("split", _ROW * len(RESOURCES) + 4, " ".join(sentences), *rows),
        tag("p", "key", *(tag("span", "", key) for key in keys)) if demands else NOTHING,
    ]
    return Drawing(_title(told, offers), parts, [_history(offers), chips(_payoffs(told), "Payoffs")])


def _split(told: Told, units: list[int], needs: list[int] | None) -> list[Markup]:
    """Seat 0's units run from the left and seat 1's from the right, so demands that conflict overlap."""
    total = max(told.options["total_units"], 1)
    step = (WIDTH - 2 * _MARGIN) // total
    left = (WIDTH - step * total) // 2
    cell = f"h{step - 5}v22h{5 - step}z"
    sides: list[Markup] = []
    for seat in SEATS:
        count = min(units[seat], total)
        need = count if needs is None else min(needs[seat], total)
        cells = [(left + 2 + step * (total - 1 - unit if seat else unit), 31) for unit in range(count)]
        edge, words = WIDTH - left if seat else left, f"gets {units[seat]:d}"
        parts = [path("unit", stamps(cells[:need], cell)), path("spare", stamps(cells[need:], cell))]
        if needs:
            words += f", needs {'' if told.referee else '≈'}{needs[seat]:d}"
            parts.append(path("need", f"M{edge} {60 + 6 * seat}h{need * step * (-1 if seat else 1)}"))
        sides.append(tag("g", colour(seat), *parts, text("end" if seat else "start", (edge, 22), words)))
    return [*sides, path("divide", f"M{left + step * min(units[0], total)} 27v30")]


def _title(told: Told, offers: list[dict[str, Any]]) -> str:
    if walk := told.last("walk"):
        return f"No deal: {party(told, walk['seat'])} walked away"
    if not offers:
        return "No offer yet"
    standing = "Deal" if told.last("accept") else f"Offer {len(offers)} by {party(told, offers[-1]['seat'])}"
    return f"{standing} · {payment_words(told, offers[-1])}"


def _history(offers: list[dict[str, Any]]) -> Markup:
    """From seat 0's side throughout, so that the two seats' offers can be compared."""
    rows: list[list[Content]] = []
    for number, offer in list(enumerate(offers, 1))[-_OFFERS:]:
        shares = (" / ".join(f"{units:d}" for units in offer["holdings"][seat]) for seat in SEATS)
        pay = offer["pay"] if offer["seat"] == 0 else -offer["pay"]
        rows.append([join([f"{number} by ", badge(offer["seat"])]), *shares, f"{pay:d}"])
    return table(["Offer", "Seat 0 gets", "Seat 1 gets", "0 pays 1"], rows) if rows else NOTHING


def _payoffs(told: Told) -> list[Content]:
    if not (paid := told.last("payoffs")):
        return []
    each = (join([badge(seat), f"{paid['payoffs'][seat]:d}"]) for seat in SEATS)
    return [*each, f"best possible sum {paid['best_joint_gain']:d}"]
