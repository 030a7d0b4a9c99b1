"""Each event as one line, for a seat ("you") or an onlooker. Prompts are built from these: frozen.

A line uses its own event alone, and an agent's text appears only inside `quote`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ....engine import Event
from ...quoting import quote
from .village import DOCTOR, SEER, VILLAGE

Data = Mapping[str, Any]

# Words under any other key are dropped with that key, and their writer should learn why nobody heard them.
_NO_WORDS = ' (your order had no "say")'


def narrate(event: Event, seat: int | None) -> str | None:
    """None for a kind that is not this game's."""
    line = _line(event.kind, event.data, seat)
    return line and line[0].upper() + line[1:]


def _line(kind: str, data: Data, reader: int | None) -> str | None:
    def name(seat: int | None) -> str:
        return "nobody" if seat is None else "you" if seat == reader else f"seat {seat}"

    who = name(data.get("seat"))
    match kind:
        case "cast":
            wolves = "1 wolf" if data["wolves"] == 1 else f"{data['wolves']} wolves"
            villagers = "1 villager" if data["villagers"] == 1 else f"{data['villagers']} villagers"
            return f"the roles are {wolves}, 1 seer, 1 doctor and {villagers}."
        case "role":
            return f"{who} {'are' if who == 'you' else 'is'} {with_article(data['role'])}."
        case "pack":
            return f"the wolves are {' and '.join(map(name, data['seats']))}."
        case "night":
            return f"night {data['day']} begins."
        case "whisper" if data["text"] is None:
            return f"{who} whispered nothing{_NO_WORDS * (who == 'you')}."
        case "whisper":
            # A speaker has just read its own words in its order; twice would double their cost.
            return "you whispered to the pack." if who == "you" else f"{who} whispered: {quote(data['text'])}"
        case "hunt":
            pairs = zip(data["seats"], data["targets"], strict=True)
            named = "; ".join(f"{name(seat)} named {name(target)}" for seat, target in pairs)
            return f"{named}. The wolves attacked {name(data['target'])}."
        case "inspection":
            return f"{who} inspected {name(data['target'])}: {finding(data['wolf'])}."
        case "dawn":
            return f"day {data['day']} dawns: {who} died in the night."
        case "speakers":
            return f"the living speak in this order: seats {listed(data['seats'])}."
        case "speech":
            return _speech(data, who, reader)
        case "votes":
            pairs = zip(data["seats"], data["targets"], strict=True)
            cast = (f"{name(s)} {'abstained' if t is None else f'for {name(t)}'}" for s, t in pairs)
            return f"votes: {'; '.join(cast)}."
        case "exile" if data["seat"] is None:
            return "nobody was exiled."
        case "exile":
            was = "were" if who == "you" else "was"
            return f"{who} {was} exiled, and {was} {with_article(data['role'])}."
        case "end":
            return f"the {data['winner']} {'wins' if data['winner'] == VILLAGE else 'win'}. {_roles(data)}"
        case "state":
            return f"{_roles(data)} Living: seats {listed(data['living'])}."
        case _:
            return None


def _speech(data: Data, who: str, reader: int | None) -> str:
    claims: list[str] = []
    if data["role"] is not None:
        claims.append(f"to be {with_article(data['role'])}")
    if (inspection := data["inspection"]) is not None:
        target = "you" if inspection["target"] == reader else f"seat {inspection['target']}"
        claims.append(f"to have inspected {target} and found {finding(inspection['wolf'])}")
    parts = [f"claimed {' and '.join(claims)}"] if claims else []
    if data["text"] is None:
        return f"{who} {parts[0] if parts else 'said nothing' + _NO_WORDS * (who == 'you')}."
    # The quoted text comes last, so that nothing can seem to follow from it.
    parts.append("spoke." if who == "you" else f"said: {quote(data['text'])}")
    return f"{who} {', and '.join(parts)}"


def _roles(data: Data) -> str:
    return f"Roles: {', '.join(f'seat {seat} {role}' for seat, role in enumerate(data['roles']))}."


def with_article(role: str) -> str:
    return f"the {role}" if role in (SEER, DOCTOR) else f"a {role}"


def finding(wolf: bool) -> str:
    return "a wolf" if wolf else "no wolf"


def listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
