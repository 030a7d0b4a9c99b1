"""Allocation: the standing offer against true or estimated demand, and the offers that led to it."""

from typing import Any

from rich.text import Text

from ...games.allocation import RESOURCES, SEATS
from ...reports.knowledge.bargain import Demands, holdings, known_demands, party, payment_words
from .scene import Scene, beside, cut, flow, lines, padded

_NEEDED, _SPARE, _SHORT = ("█", "green"), ("▒", "cyan"), ("○", "red")


def draw(scene: Scene) -> Text:
    offers, held, demands = scene.every("offer"), holdings(scene), known_demands(scene)
    basis = next(iter(demands.values()), Demands())

    names = [
        cell
        for seat in SEATS
        for cell in (scene.label(seat, 9 if scene.width < 60 else 18), *map(Text, RESOURCES))
    ]
    figures = [_figures("gets", dict(enumerate[Any](held))), *(_figures(*each) for each in demands.items())]
    room = scene.width - sum(padded(column)[0].cell_len + 1 for column in (names, *figures))
    bars: list[Text] = []
    for seat in SEATS:
        needs = basis.get(seat, [None] * len(RESOURCES))
        bars += [Text(), *(_bar(scene, *each, room) for each in zip(held[seat], needs, strict=True))]
    rows = beside(names, bars, *figures)
    history = _history(scene, offers)
    if history and rows[0].cell_len + 4 + max(row.cell_len for row in history) <= scene.width:
        history = [history[0], *history[1:][1 - len(rows) :]]
        rows = beside(rows, history + [Text()] * (len(rows) - len(history)), gap=4)
    elif history:
        rows += [history[0], *history[1:][-3:]]
    return lines(
        [*flow(_title(scene, offers), scene.width), *rows, *flow(_legend(scene, demands), scene.width)]
    )


def _figures(title: str, values: Demands) -> list[Text]:
    cells = [cell for seat in SEATS for cell in (Text(title, "dim"), *(Text(f"{n:d}") for n in values[seat]))]
    return padded(cells, right=True)


def _bar(scene: Scene, units: int, need: int | None, room: int) -> Text:
    total = max(scene.options["total_units"], 1)
    length = max(1, min(room, 2 * total if room >= 2 * total else total))
    bar = Text()
    for cell in range(length):
        unit = (cell + 0.5) * total / length
        wanted = unit < (units if need is None else need)
        if unit < units:
            bar.append(*(_NEEDED if wanted else _SPARE))
        else:
            bar.append(*(_SHORT if wanted else ("·", "dim")))
    return bar


def _title(scene: Scene, offers: list[dict[str, Any]]) -> list[Text]:
    if walk := scene.last("walk"):
        parts = [Text(f"No deal: {party(scene, walk['seat'])} walked", "bold red")]
    elif scene.last("accept"):
        parts = [Text("Deal", "bold green"), Text(payment_words(scene, offers[-1]))]
    elif offers:
        by = f"Offer {len(offers)} by {party(scene, offers[-1]['seat'])}"
        parts = [Text(by, "bold"), Text(payment_words(scene, offers[-1]))]
    else:
        parts = [Text("No offer yet", "bold")]
    if paid := scene.last("payoffs"):
        first, second = paid["payoffs"]
        parts.append(Text(f"payoffs {first:d} and {second:d}, best sum {paid['best_joint_gain']:d}"))
    return parts


def _history(scene: Scene, offers: list[dict[str, Any]]) -> list[Text]:
    """From one side throughout, so that the two seats' offers can be compared."""
    if len(offers) < 2:
        return []
    side = scene.me or 0
    rows = [
        [
            "#",
            "by",
            f"{party(scene, side)} get{'' if side == scene.me else 's'}",
            "and pays" if side != scene.me else "and pay",
        ]
    ]
    for number, offer in enumerate(offers, 1):
        units = " ".join(f"{each:2d}" for each in offer["holdings"][side])
        pay = offer["pay"] if offer["seat"] == side else -offer["pay"]
        rows.append([str(number), party(scene, offer["seat"]), units, f"{pay:d}"])
    table = beside(
        *(padded([cut(cell, 20) for cell in column], right=True) for column in zip(*rows, strict=True)), gap=2
    )
    table[0].stylize("dim")
    return table


def _legend(scene: Scene, demands: dict[str, Demands]) -> list[Text]:
    marks = {_NEEDED: "needed", _SPARE: "spare", _SHORT: "short"} if demands else {_NEEDED: "units held"}
    keys = [Text.assemble(mark, (f" {name}", "dim")) for mark, name in marks.items()]
    if demands:
        keys.append(
            Text("own, riv: its and the rival's estimate" if scene.referee else "need?: your estimate", "dim")
        )
    return keys
