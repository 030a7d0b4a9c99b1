"""Chats for fine-tuning. Each holds what one seat was shown and what it answered, and nothing of another seat's.

A model in a tournament gets a fresh prompt for each try, so each try is a chat. Any other seat has one chat for
the whole match, which is the one that `make_env` shows a learner.
"""

from collections.abc import Iterator

from ...agents.chat import Message, chats_of
from ...records.reexecution import game_of
from ...records.spec import ImportedAgent, ModelAgent
from ...replays import Replay
from .columns import SEAT, SPEND, Columns, Row
from .exchanges import exchange_of
from .playback import Playback, lines_by_decision, lines_of_try, reexecuting
from .source import LoggedMatch, Source
from .spending import spend_of

COLUMNS: Columns = {
    **SEAT,
    "decision": "int",
    "try": "int",
    "prompt": "text",
    "messages": "chat",
    "reward": "float",
    "failure": "text",
    "reasoning": "text",
    **SPEND,
    "withheld": "texts",
}
_UNPROMPTED = (
    "Bots, programs and people are sent no prompt, and are left out. Name one as the agent for its chats."
)
_UNRECORDED = "A try has no chat if this run holds no prompt for it, as when it was played in another run."


def rows(source: Source) -> Iterator[Row]:
    prompted = {
        name for name, agent in source.agents.items() if isinstance(agent, ModelAgent | ImportedAgent)
    }
    # Beside real prompts, a chat that nobody was sent must be asked for.
    only_prompted = bool(prompted) and source.agent is None
    if only_prompted and len(prompted) < len(source.agents):
        source.note(_UNPROMPTED)
    for match in source.completed():
        assert match.replay
        outcome = match.replay.outcome()
        wanted = {seat: name for seat, name in enumerate(match.seats) if source.wants(name)}
        asked = [seat for seat, name in wanted.items() if name in prompted]
        others = [] if only_prompted else [seat for seat in wanted if seat not in asked]
        for chats, seats in ((_tries, asked), (_episodes, others)):
            for row in chats(source, match, match.replay, seats) if seats else ():
                seat: int = row["seat"]
                yield row | {"reward": float(outcome.points[seat]) if outcome.scored else None}


def _tries(source: Source, match: LoggedMatch, replay: Replay, seats: list[int]) -> Iterator[Row]:
    playback, lines = Playback(replay), lines_by_decision(match)
    for number, played in playback.decisions.items():
        agent = source.agents[match.seats[played.seat]]
        for attempt in played.tries if played.seat in seats else ():
            spent = lines_of_try(lines[number, played.seat], attempt.number)
            exchange = exchange_of(source, match, playback, attempt, spent)
            if exchange is None or exchange.prompt is None:
                if "over_budget" not in attempt.failures:
                    source.note(_UNRECORDED)
                continue
            reply: list[Message] = (
                [{"role": "assistant", "content": exchange.reply}] if exchange.reply else []
            )
            yield {
                **match.place(played.seat),
                "decision": number,
                "try": attempt.number,
                "prompt": exchange.prompt,
                "messages": exchange.shown + reply,
                "failure": next(iter(attempt.failures), None),
                "reasoning": exchange.reasoning,
                **spend_of(agent, spent),
                "withheld": exchange.withheld,
            }


def _episodes(source: Source, match: LoggedMatch, replay: Replay, seats: list[int]) -> Iterator[Row]:
    with reexecuting(replay):
        chats = chats_of(game_of(replay.header), replay.header, replay.frames)
    failures = replay.outcome().failures
    for seat in seats:
        spent = [line for own, line in match.spent() if own == seat]
        yield {
            **match.place(seat),
            "prompt": "episode",
            "messages": chats[seat],
            "failure": next((kind for kind, tries in failures.items() if tries[seat]), None),
            **spend_of(source.agents.get(match.seats[seat]), spent),
            "withheld": [],
        }
