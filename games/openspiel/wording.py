"""An OpenSpiel game's rulebook, events and situation in words. Prompts are built from these, so they are frozen."""

from collections.abc import Mapping
from string import Template
from typing import Any

from ...engine import Event, View
from ...engine.events import in_points
from ..libraries import UNIT
from ..quoting import quote
from .listing import Entry
from .play import FORFEIT
from .presentations import presentation_of
from .views import newest_view

RULEBOOK = "rulebook"  # the option that holds a user's own

_FORFEITS = f'If you order "{FORFEIT}", or fail to give a legal order, you lose the match at once.'
_PLAYED_FOR = "If you fail to give a legal order, {} is played for you, and the match goes on."


def write_rulebook(entry: Entry, ours: str | None, options: Mapping[str, Any], seats: int) -> str | None:
    """The user's rulebook if there is one, and otherwise ours. What a failure costs is ours to say in both."""
    shown = presentation_of(entry.name)
    if options[RULEBOOK].strip():
        rules = options[RULEBOOK]
    elif ours is not None:
        rules = Template(ours).substitute(
            {**options, "seats": seats, **shown.rulebook_values(options, seats)}
        )
    else:
        return None
    return (
        f"{rules.strip()}\n\n{_FORFEITS if options.get(FORFEIT) else _PLAYED_FOR.format(shown.default_words)}"
    )


def narrate(event: Event, seat: int | None) -> str | None:
    kind, _, data = event
    match kind:
        case "move":
            return "" if data["seat"] == seat else f"Seat {data['seat']} played {quote(data['move'])}."
        case "chance":
            return f"Chance gave {quote(data['outcome'])}."
        case "news":
            return data["text"]
        case "view" if seat is None:
            return (
                f"Its view: {quote(data['text'])}"
                if "text" in data
                else f"Its view adds: {quote(data['more'])}"
            )
        case "view" | "position" | "state":
            return ""
        case "forfeit":
            return f"Seat {data['seat']} forfeited the match."
        case "result":
            scores = ", ".join(f"seat {each}: {n}" for each, n in enumerate(in_points(data["scores"], UNIT)))
            return f"The match is over. Scores: {scores}." + (
                f"\n{data['board']}".rstrip() if data["board"] else ""
            )
        case _:
            return None


def situation(view: View) -> str:
    return newest_view(view.events).rstrip()
