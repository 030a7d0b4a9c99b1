"""What a step records of each try that a seat had at its move. Whatever it leaves out stays unknown."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from ....engine.storable import clean_text
from ....inputs.nested import at_path
from ....providers.extract import last_object
from ....providers.messages import UsageRecord
from ..messages import fields_of, listed
from .episodes import SeatStep, printable

_FINAL_ANSWER = re.compile(r"Final Answer:[ *`]*([^\n]*)", re.IGNORECASE)
_MAX_MOVE = 60  # characters. Anything longer is prose, and an order is published where a reply is not.
_FAILURE_BY_FINISH = {"length": "truncated", "content_filter": "refusal"}
_FAILURE_BY_CATEGORY = {"TRUNCATED": "truncated", "EMPTY": "malformed", "UNPARSABLE": "malformed"}


@dataclass(frozen=True)
class Try:
    reply: str | None = None
    reasoning: str | None = None  # where the source keeps it apart from the reply
    prompt: str | None = None
    model: str | None = None
    finish: str | None = None
    usage: UsageRecord = field(default_factory=UsageRecord)
    latency_s: float | None = None
    # Of a try that was rejected: the move that it named, or else its kind of failure.
    named: str | None = None
    failure: str = "malformed"

    @property
    def size(self) -> int:
        return sum(len(text or "") for text in (self.reply, self.reasoning, self.prompt))


def tries_in(step: SeatStep, *, was_played: bool, seconds: object = None) -> list[Try]:
    """Oldest first. All but the last were rejected. `seconds` is the move's duration, if the step does not say."""
    action = fields_of(step.action)
    details = [fields_of(call) for call in listed(action.get("call_details"))]
    returns = list(map(_decoded, listed(action.get("generate_returns"))))
    if details and len(details) != len(returns):
        returns = [dict[str, Any]()] * len(details)
    calls = [older | newer for older, newer in zip(returns, details or returns, strict=True)]
    *earlier, last = list(map(_from_call, calls)) or [Try()]
    if last.latency_s is None and not earlier:
        last = replace(last, latency_s=_seconds(step.info.get("timeTaken"), seconds))
    if (thoughts := _text(action.get("thoughts"))) and thoughts not in (last.reasoning or last.reply or ""):
        # Thoughts that only repeat the reply must not stand before a model's separate reasoning.
        parts = (last.reasoning, None if last.reasoning and thoughts == last.reply else thoughts)
        last = replace(last, reasoning="\n\n".join(filter(None, parts)))
    # The engine gives no further try after a reply that was cut off or refused, so those count as malformed.
    earlier = [replace(each, named=_move_in(each.reply)) for each in earlier]
    return [*earlier, last if was_played else _given_up(last, step)]


def _given_up(last: Try, step: SeatStep) -> Try:
    action = fields_of(step.action)
    failure = (
        {"TIMEOUT": "timeout", "ERROR": "crash"}.get(step.status)
        or _FAILURE_BY_CATEGORY.get(str(action.get("failureCategory")))
        or _FAILURE_BY_FINISH.get(last.finish or "")
    )
    if failure:
        return replace(last, failure=failure)
    # -1 is what a harness submits when it has no move.
    submitted = None if step.submission in (None, -1) else _short(f"action {step.submission}")
    return replace(last, named=submitted or _short(action.get("actionString")) or _move_in(last.reply))


def _from_call(call: dict[str, Any]) -> Try:
    """A `call_details` entry, a `generate_returns` one, or both merged."""
    sent, received = (fields_of(call.get(f"{part}_for_logging")) for part in ("request", "response"))
    chunks = listed(received.get("response_chunks"))
    finishes = (at_path(fields_of(each), "choices.0.finish_reason") for each in (received, *chunks[-2:]))
    return Try(
        reply=_text(call.get("response"), call.get("main_response")),
        reasoning=_text(call.get("main_response_and_thoughts")),
        prompt=_text(call.get("prompt"), "\n\n".join(map(_message, listed(sent.get("messages"))))),
        model=_label(call.get("model"), sent.get("model")),
        finish=_label(call.get("finish_reason"), received.get("finish_reason"), *finishes),
        usage=_usage(call),
        latency_s=_seconds(call.get("duration_secs"), call.get("duration_success_only_secs")),
    )


def _usage(call: dict[str, Any]) -> UsageRecord:
    read, written, reasoning, total = (
        count if type(count := call.get(f"{kind}_tokens")) is int and 0 <= count < 2**40 else None
        for kind in ("prompt", "generation", "reasoning", "total")
    )
    # Some providers count a model's reasoning only in the total. Our output includes it.
    if read is not None and written is not None and total is not None and total > read + written:
        reasoning, written = reasoning or total - read - written, total - read
    elif written is not None and reasoning is not None and reasoning > written:
        written += reasoning
    return {"input": read, "output": written, "reasoning": reasoning}


def _move_in(reply: str | None) -> str | None:
    """The move in either of the forms that Kaggle's harnesses ask for."""
    if answers := _FINAL_ANSWER.findall(reply or ""):
        return _short(answers[-1].strip(" *`.$"))
    said = last_object(reply or "") or {}
    return _short(next((str(said[key]) for key in ("move", "action", "bid") if key in said), None))


def _decoded(call: object) -> dict[str, Any]:
    try:
        return fields_of(json.loads(call) if isinstance(call, str) else call)
    except (ValueError, RecursionError):
        return {}


def _message(message: object) -> str:
    content = fields_of(message).get("content")
    return _text(content) or "\n".join(_text(fields_of(part).get("text")) or "" for part in listed(content))


def _text(*candidates: object) -> str | None:
    text = next((each for each in candidates if isinstance(each, str) and each.strip()), None)
    return text and clean_text(text, len(text))


def _label(*candidates: object) -> str | None:
    return (text := _text(*candidates)) and printable(text[:200])


def _short(move: object) -> str | None:
    return text if (text := _text(move)) and len(text) <= _MAX_MOVE else None


def _seconds(*candidates: object) -> float | None:
    numbers = (each for each in candidates if isinstance(each, int | float) and not isinstance(each, bool))
    return next((float(each) for each in numbers if 0 <= each <= 1e9), None)
