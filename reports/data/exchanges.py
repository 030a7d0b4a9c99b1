"""What a model was sent at one try, and what it replied. A prompt is rebuilt, and must have the logged hash."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ...agents.chat import Message
from ...agents.prompt import prompt_for
from ...games.episodes import task_is_episode
from ...providers.messages import Prompt
from ...providers.reading.thinking import reasoning_of
from ...providers.spend import read_reply
from ...records.logs import ImportedLine
from ...records.spec import ImportedAgent, ModelAgent
from ...replays import Damage
from ...replays.commitments import is_withheld
from ..browsing.match_records import instructions_withheld
from .playback import Playback, Try
from .source import LoggedMatch, Source
from .spending import Spent


@dataclass
class Exchange:
    shown: list[Message]
    prompt: Literal["verified", "unchecked", "imported"] | None  # None if what was shown is not known
    reply: str | None = None
    reasoning: str | None = None
    withheld: list[str] = field(default_factory=list[str])


def exchange_of(
    source: Source, match: LoggedMatch, playback: Playback, attempt: Try, lines: Sequence[Spent]
) -> Exchange | None:
    """`lines` are those of this try. None if no text was sent for it, or if this run holds no record of one."""
    agent = source.agents.get(match.seats[attempt.view.seat])
    if isinstance(agent, ModelAgent):
        return _asked(match.number, playback, attempt, agent, lines, source.is_readjudicated)
    if not isinstance(agent, ImportedAgent):
        return None
    if task_is_episode(playback.game.id):
        return next((_episode(line) for line in lines if line["type"] == "imported"), None)
    answer = playback.events[attempt.event].data.get("order")
    shown = _messages(prompt_for(playback.game, attempt.view))
    return Exchange(shown, "unchecked", answer if isinstance(answer, str) else None)


def _messages(prompt: Prompt) -> list[Message]:
    system: list[Message] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    return system + [{"role": turn.role, "content": turn.text} for turn in prompt.turns]


def _asked(
    match: int,
    playback: Playback,
    attempt: Try,
    agent: ModelAgent,
    lines: Sequence[Spent],
    is_readjudicated: bool,
) -> Exchange | None:
    hashes = {line["call"]: line["prompt_hash"] for line in lines if line["type"] == "intent"}
    replies = [line for line in lines if line["type"] == "reply" if line["failure"] != "outage"]
    if not replies:
        return None
    prompt = prompt_for(playback.game, attempt.view, agent.instructions)
    digest, is_partial = prompt.digest(), instructions_withheld(agent)
    # The first answer to this very prompt is the one that was played.
    used = next((each for each in replies if hashes.get(each["call"]) == digest), None)
    exchange = Exchange(_messages(prompt), "verified" if used else "unchecked")
    if is_readjudicated and not used:
        # The model was asked under the original's rules, whose prompt these rules do not give.
        used, exchange = replies[0], Exchange([], None)
    elif is_partial:
        exchange.shown = [message for message in exchange.shown if message["role"] != "system"]
        exchange.withheld.append("instructions")
    used = used or next((r for r in replies if is_partial or is_withheld(hashes.get(r["call"]))), None)
    if used is None:
        if "over_budget" in attempt.failures:
            return None  # Nothing was sent. The replies are those of an attempt that took another course.
        raise Damage("corrupt", f"match {match}, event {attempt.event}: the logged prompt is not this seat's")
    if is_withheld(hashes.get(used["call"])):
        exchange.withheld.append("prompt_hash")
    if is_withheld(used.get("body")):
        exchange.withheld += ["reply", "reasoning"]
    else:
        reply = read_reply(used)
        exchange.reply, exchange.reasoning = reply.text or None, reasoning_of(reply.reasoning, reply.text)
    return exchange


def _episode(line: ImportedLine) -> Exchange:
    # Its `raw` is stored only where the reply is not the same text as the reasoning.
    raw, reasoning = line.get("raw"), line.get("reasoning")
    parts = {"prompt": line.get("prompt"), "reply": reasoning if raw is None else raw, "reasoning": reasoning}
    texts = {name: part for name, part in parts.items() if isinstance(part, str)}
    shown: list[Message] = [{"role": "user", "content": texts["prompt"]}] if "prompt" in texts else []
    withheld = [name for name, part in parts.items() if is_withheld(part)]
    return Exchange(
        shown,
        "imported" if shown or "prompt" in withheld else None,
        texts.get("reply"),
        reasoning_of(texts.get("reasoning"), texts.get("reply")),
        withheld,
    )
