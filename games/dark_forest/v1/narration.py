"""Each event as one line, for a seat ("you") or an onlooker. Prompts are built from these: frozen.

A line uses its own event alone, and an agent's text appears only inside `quote`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ....engine import Event
from ...quoting import quote

Data = Mapping[str, Any]

# {seat} and {target} become "you" or "seat 2"; {whose} and {targets} become "your" or "seat 2's".
_LINES = {
    "growth": "{seat} gained {tech} tech.",
    "move": "{seat} moved to star {star}.",
    "refund": "{whose} offer to {target} lapsed.",
    "claim": "{seat} publicly claimed that {targets} home is star {star}.",
    "fee": "{whose} claim exposed {target} and earned {energy} energy.",
    "noticed": "{target} noticed a scan by {seat}.",
    "miss": "{whose} strike at {target}, star {star}, missed.",
    "near_miss": "a strike at star {star} missed {target}.",
    "destroyed": "a strike destroyed {seat} at star {star}.",
    "named": "a dead hand named {seat} as an attacker, living at star {star}.",
}


def narrate(event: Event, seat: int | None) -> str | None:
    """None for a kind that is not this game's."""
    line = _line(event.kind, event.data, seat)
    return line and line[0].upper() + line[1:]


def _line(kind: str, data: Data, reader: int | None) -> str | None:
    who, whom = _name(data.get("seat"), reader), _name(data.get("target"), reader)
    if kind in _LINES:
        names = {"seat": who, "whose": _possessive(who), "target": whom, "targets": _possessive(whom)}
        return _LINES[kind].format_map({**data, **names})
    match kind:
        case "status":
            return status_line(data, reader)
        case "state":
            return state_line(data, data["alive"])
        case "broadcast" | "message":
            listener = whom if kind == "message" else "all"
            # A speaker has just read its own words in its order; twice would double their cost.
            if data["seat"] == reader:
                return f"you spoke to {listener}."
            return f"{who} said to {listener}: {quote(data['text'])}"
        case "offer":
            return f"{who} offered {whom} {terms(data)}."
        case "trade":
            first, second = sorted(data["seats"], key=lambda seat: seat != reader)
            return f"{_name(first, reader)} and {_name(second, reader)} traded."
        case "terms":
            return f"{who} paid {data['price']} energy to {whom}{'; both promised peace' * data['peace']}."
        case "scan":
            armed = "armed" if data["armed"] else "unarmed"
            seen = f"energy {data['energy']}, tech {data['tech']}, {armed}, {whereabouts(data['stars'])}"
            return f"{who} scanned {whom}: {seen}."
        case "hit":
            result = "triggered its dead hand" if data["armed"] else f"took {data['loot']} energy"
            return f"{_possessive(who)} strike hit {whom} and {result}."
        case _:
            return None


def status_line(data: Data, reader: int | None, first: str = "") -> str:
    """List sizes are enough to show a reset; the stars that still matter are in the situation."""
    own = first + holdings(data["energy"], data["tech"], data["armed"], data["exposed"])
    whose = "" if data["seat"] == reader else f", seat {data['seat']}"
    sizes = " ".join(f"{rival}:{len(stars)}" for rival, stars in enumerate(data["lists"]) if stars)
    return f"round {data['round']}{whose}: {own}{f'; list sizes by seat {sizes}' if sizes else ''}."


def state_line(data: Data, alive: Iterable[bool]) -> str:
    parts: list[str] = []
    for seat, lives in enumerate(alive):
        own = holdings(*(data[key][seat] for key in ("energy", "tech", "armed", "exposed")))
        standing = f"at star {data['homes'][seat]}, {own}" if lives else "destroyed"
        parts.append(f"seat {seat} {standing}, score {data['scores'][seat]}")
    when = f"after round {data['round']}" if data["round"] else "at the start"
    return f"{when}: {'; '.join(parts)}."


def holdings(energy: int, tech: int, armed: bool, exposed: bool) -> str:
    return f"energy {energy}, tech {tech}{', armed' * armed}{', exposed' * exposed}"


def _name(seat: int | None, reader: int | None) -> str:
    return "you" if seat == reader else f"seat {seat}"


def _possessive(name: str) -> str:
    return "your" if name == "you" else f"{name}'s"


def terms(offer: Data) -> str:
    return f"a trade paying {offer['price']} energy, {'with' if offer['peace'] else 'without'} peace"


def whereabouts(stars: list[int]) -> str:
    return f"at star {stars[0]}" if len(stars) == 1 else f"at one of stars {listed(stars)}"


def listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
