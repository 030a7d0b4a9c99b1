"""A row for each thing that one seat said to others."""

from collections.abc import Iterator

from ..phrasing.speech import messages
from .columns import CLAIMS, SEAT, SPEND, Columns, Row
from .playback import Playback, lines_by_decision
from .source import Source
from .spending import spend_of

COLUMNS: Columns = {
    **SEAT,
    "decision": "int",
    "event": "int",
    "kind": "text",
    "public": "bool",
    "to": "ints",
    "to_agents": "texts",
    "text": "text",
    **CLAIMS,
    **SPEND,
}


def rows(source: Source) -> Iterator[Row]:
    for match in source.completed():
        assert match.replay
        playback, lines = Playback(match.replay), lines_by_decision(match)
        events, counted = playback.events, set[int]()
        for message in messages(events):
            seat = message.seat
            if not (0 <= seat < len(match.seats) and source.wants(name := match.seats[seat])):
                continue
            event = events[message.event]
            to = [other for other in range(len(match.seats)) if other != seat and event.reaches(other)]
            row = match.place(seat) | {
                "event": message.event,
                "kind": event.kind,
                "public": isinstance(message.to, str),
                "to": to,
                "to_agents": [match.seats[other] for other in to],
                "text": message.text,
            }
            if played := playback.behind(seat, message.event):
                # Of several messages from one order, the first bears its cost and claims, so none counts twice.
                is_first = played.number not in counted
                counted.add(played.number)
                row |= {"decision": played.number}
                row |= playback.claim_columns(played.verdicts if is_first else [])
                row |= spend_of(source.agents.get(name), lines[played.number, seat] if is_first else [])
            yield row
