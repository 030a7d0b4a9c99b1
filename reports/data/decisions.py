"""A row for each decision, with all its tries. One that was paid for and is in no replay has a row too."""

import json
from collections import Counter
from collections.abc import Iterator

from ...engine.events import VIOLATIONS
from ...replays import Replay
from ..phrasing.orders import order_words
from .columns import CLAIMS, FAILURE_KINDS, FAULTS, SEAT, SPEND, Columns, Row
from .exchanges import exchange_of
from .playback import DecisionKey, Playback, Played, lines_by_decision, lines_of_try
from .source import LoggedMatch, Source
from .spending import Spent, spend_of

COLUMNS: Columns = {
    **SEAT,
    "status": "text",
    "decision": "int",
    "event": "int",
    "tries": "int",
    "order": "json",
    "order_words": "text",
    "default": "bool",
    **FAULTS,
    **CLAIMS,
    **SPEND,
    "note": "text",
    "reply": "text",
    "reasoning": "text",
    "withheld": "texts",
}


def rows(source: Source) -> Iterator[Row]:
    for match in source.matches():
        lines = lines_by_decision(match)
        if match.replay:
            yield from _played(source, match, match.replay, lines)
        for (number, seat), spent in sorted(lines.items()):
            if source.wants(name := match.seats[seat]):
                yield {
                    **match.place(seat),
                    "status": "abandoned" if match.replay else match.status,
                    "decision": number,
                    **spend_of(source.agents.get(name), spent),
                    "withheld": ["match"] if match.status == "withheld" else [],
                }


def _played(
    source: Source, match: LoggedMatch, replay: Replay, lines: dict[DecisionKey, list[Spent]]
) -> Iterator[Row]:
    """Takes the lines that it uses out of `lines`."""
    playback = Playback(replay)
    for number, played in playback.decisions.items():
        name, spent, last = match.seats[played.seat], lines.pop((number, played.seat), []), played.tries[-1]
        if not source.wants(name):
            continue
        agent = source.agents.get(name)
        row = match.place(played.seat) | _order(playback, played) | spend_of(agent, spent)
        if said := exchange_of(source, match, playback, last, lines_of_try(spent, last.number)):
            row |= {"reply": said.reply, "reasoning": said.reasoning}
        withheld = [part for part in said.withheld if part in COLUMNS] if said else []
        yield row | {"status": "completed", "withheld": withheld}


def _order(playback: Playback, played: Played) -> Row:
    last = played.tries[-1].event
    order = playback.events[last if played.default is None else played.default].data["order"]
    failures = Counter(kind for each in played.tries for kind in each.failures)
    return {
        "decision": played.number,
        "event": last,
        "tries": len(played.tries),
        "order": json.dumps(order, ensure_ascii=False),
        "order_words": order_words(playback.game.id, order),
        "default": played.default is not None,
        "violations": sum(failures[kind] for kind in VIOLATIONS),
        **{f"failures.{kind}": failures[kind] for kind in FAILURE_KINDS},
        **playback.claim_columns(played.verdicts),
        "note": playback.events[last].data.get("note"),
    }
