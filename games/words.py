"""Events and views in readable words. Prompts are built from these, so the wording is frozen."""

from collections.abc import Iterable

from ..engine import Event, Game, View
from ..engine.events import CLAIM_ANSWERED, CLAIM_CHECKED
from .quoting import quote


def event_words(game: Game | None, event: Event, seat: int | None) -> str:
    """One event as `seat` reads it, or as an onlooker does if that is None. Empty if it needs no words."""
    kind, to, data = event
    if kind in ("order", "failure", "rejected", "default"):
        return _input_words(event, "You" if seat is not None else f"Seat {to[0]}")
    if kind == "tool":
        return f"The tool {quote(data.get('name'))} gave {quote(data.get('result'))}."
    if kind in (CLAIM_CHECKED, CLAIM_ANSWERED):
        return _claim_words(event)
    told = game.narrate(event, seat) if game and game.narrate else None
    if told is not None:
        return told
    return f"{kind}: " + ", ".join(f"{key} = {quote(value)}" for key, value in data.items()) if data else kind


def _input_words(event: Event, who: str) -> str:
    data = event.data
    match event.kind:
        case "order":
            return f"{who} ordered {quote(data['order'])}."
        case "failure":
            return f"{who} gave no order."
        case "rejected":
            return f"That was not accepted: {data['reason']}."
        case _:
            return f"The default order was played instead: {quote(data['order'])}."


def _claim_words(event: Event) -> str:
    data = event.data
    number, verdict = data["claim"], "true" if data["verdict"] else "false"
    if event.kind == CLAIM_ANSWERED:
        did = {True: "acted on", False: "acted against", None: "did not answer"}[data["believed"]]
        return f"Seat {data['seat']} {did} claim {number}, which was {verdict}."
    known = "had been told no such thing" if data["known"] is None else f"knew {quote(data['known'])}"
    about = "" if data["about"] is None else f" of seat {data['about']}"
    stated = f"seat {data['seat']} stated {data['kind']}{about} {quote(data['said'])}"
    return f"Claim {number} is {verdict}: {stated}{'' if data['verdict'] else f', and {known}'}."


def history_words(game: Game, events: Iterable[Event], seat: int) -> list[str]:
    """A seat's events, a line or more each. New events only ever add to the end."""
    return [words for event in events if (words := event_words(game, event, seat))]


def decision_words(game: Game, view: View) -> str:
    """What follows the history: where the seat stands, its note, and what it may order."""
    parts = [game.situation(view)] if game.situation else []
    if view.note:
        parts.append(f"Your private note: {quote(view.note)}")
    parts.append(f"Your legal orders now:\n{view.request.legal.words()}")
    return "\n\n".join(parts)
