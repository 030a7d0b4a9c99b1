"""Send one request once, and turn whatever happens into a reply record: JSON-safe, and without the key.

The public part holds numbers and fixed codes. Of the server's own words it holds only a model's name.
"""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, Literal, NotRequired, TypedDict

from . import faults, overflows, prices
from .adapters import read_completion, read_usage, request_route, write_request
from .bodies import Completion, parse, text_at, whole
from .call_records import IntentRecord, ReplyRecord, price_record
from .context import Contexts
from .finishes import Finish, meaning_of
from .keys import is_only_echoed, read_access, scrub
from .logprobs import without_tokens
from .messages import Failure, Prompt, Usage
from .settings import Limits, ModelSettings
from .spend import NOT_BILLED
from .streams import ASSEMBLERS
from .transport import Connection, Exchange


class ServerWords(TypedDict):
    """The part of a reply record that is stored sealed."""

    body: str
    error: NotRequired[str]


@dataclass(frozen=True, slots=True)
class Result:
    record: ReplyRecord[Any]
    private: ServerWords
    headers: Mapping[str, str]
    problem: str = ""  # for the user, where there was no completion
    first_piece_s: float | None = None  # from sending to the first piece of the reply; None if none came
    lower_cap: int | None = None  # to send it again with, where the context had no room for the cap


class Request:
    """One prompt for one model, ready to be sent any number of times."""

    def __init__(
        self, settings: ModelSettings, prompt: Prompt, key: Mapping[str, object], is_cap_lowered: bool = False
    ) -> None:
        self.settings, self.prompt, self.key = settings, prompt, key
        self._is_cap_lowered = is_cap_lowered
        self._headers, self._secrets = read_access(settings)
        self.body = write_request(settings, prompt)
        self.reservation, self._tariff = prices.reserve(settings, self.body)

    def with_cap(self, cap: int) -> "Request":
        extra = {
            name: cap if name == "max_completion_tokens" else value
            for name, value in self.settings.extra.items()
        }
        settings = self.settings.model_copy(update={"max_tokens": cap, "extra": extra})
        return Request(settings, self.prompt, self.key, is_cap_lowered=True)

    def intent(self, retry: int, delay_s: float) -> IntentRecord[Any]:
        record: IntentRecord[Any] = {
            "type": "intent",
            "call": token_hex(12),
            "key": self.key,
            "model": self.settings.model,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "price": price_record(self._tariff.price) if self._tariff else None,
            "price_source": self._tariff.source if self._tariff else None,
            "reserved_tokens": self.reservation.tokens,
            "reserved_usd": self.reservation.usd,
            "retry": retry,
            "retry_delay_s": round(delay_s, 4),
        }
        if self._is_cap_lowered:
            record["max_tokens"] = self.settings.max_tokens
        return record

    async def send(
        self,
        call: str,
        connection: Connection,
        limits: Limits,
        contexts: Contexts,
        *,
        whole_reply_deadline: bool = True,
    ) -> Result:
        """`timeout_s` bounds the whole reply, or else the wait for each piece of a streamed one."""
        settings = self.settings
        if settings.batch:
            raise ValueError("a request that is priced for a batch cannot be sent alone")
        url = settings.url + request_route(settings)
        started = time.monotonic()
        got = await connection.exchange(
            url,
            self._headers,
            self.body,
            limits.timeout_s,
            limits.max_reply_bytes,
            ASSEMBLERS.get(settings.api),
            whole_reply_deadline,
        )
        return await self.read(call, got, time.monotonic() - started, connection, contexts)

    async def read(
        self, call: str, got: Exchange, latency_s: float | None, connection: Connection, contexts: Contexts
    ) -> Result:
        """What the response `got` amounts to, whether it came alone or among the results of a batch."""
        settings = self.settings
        if not got.fault and 200 <= (got.status or 0) < 300:
            # The reply is read from the text that is logged, so a resumed run reads the same.
            text = scrub(got.text, self._secrets, completion=True)
            text = text if text == got.text else without_tokens(settings.api, text)
            body = parse(text)
            said = read_completion(settings.api, body)
            finish = self._finish(said, body)
            if finish and finish.failure == "outage":
                got = self._unusable(got, finish.cause, f"finish reason {finish.reason}")
            elif self._lost_words_to_key(got.text, text, body):
                got = self._unusable(got, "key_in_reply", "it is not scored")
            elif said:
                usage = read_usage(settings.api, body)
                overflow = await contexts.overflow(
                    connection, settings, self._headers, self.prompt, usage, body
                )
                failure, cause = ("over_budget", overflow) if overflow else self._ending(said, finish)
                record = self._record(call, got, failure, cause, body, usage, latency_s)
                return Result(record, {"body": text}, got.headers, first_piece_s=got.first_piece_s)
        return self.failed(call, got, latency_s)

    def _finish(self, said: Completion | None, body: Any) -> Finish | None:
        """What the finish reason adds to a reply whose format finds nothing wrong with it but a lack of text."""
        is_explained = said is None or said.cause not in (None, "no_content")
        return None if is_explained else meaning_of(self.settings.adapter.finish_reasons(body))

    def _ending(
        self, said: Completion, finish: Finish | None
    ) -> tuple[Literal[Failure, "outage"] | None, str | None]:
        failure, cause = (
            (finish.failure or said.failure, finish.cause) if finish else (said.failure, said.cause)
        )
        return failure, "context_full" if cause == "output_cap" and self._is_cap_lowered else cause

    def _unusable(self, got: Exchange, cause: str, error: str) -> Exchange:
        """For a body that looks like a completion, and must not count as the model's answer."""
        return replace(got, fault=cause, error=error, text=without_tokens(self.settings.api, got.text))

    def _lost_words_to_key(self, received: str, scrubbed: str, body: Any) -> bool:
        """Whether removing the key may have changed what the model itself wrote."""
        if scrubbed == received:
            return False
        api, original = self.settings.api, parse(received)
        if (said := read_completion(api, original)) is None:
            return False
        # A key that is an ordinary word may also be one of the body's own names or numbers.
        kept = read_completion(api, body)
        is_intact = (
            kept and kept.failure == said.failure and read_usage(api, body) == read_usage(api, original)
        )
        return not (
            kept and is_intact and (kept.text == said.text or is_only_echoed(said.text or "", self._secrets))
        )

    def failed(self, call: str, got: Exchange, latency_s: float | None) -> Result:
        body, start = parse(got.text), got.text[: faults.KEPT_OF_AN_ERROR]
        # An error status says more than what became of its body.
        by_status = not got.fault or (got.status or 0) >= 300
        cause = faults.cause_of(got.status or 0, start, body, got.headers) if by_status else got.fault or ""
        lower_cap = None
        # The asker of a divisible prompt makes room by dividing it.
        if cause == "context_exceeded" and not self.prompt.is_divisible:
            lower_cap = overflows.lower_cap(
                faults.words_of(start, body), self.reservation.reply_cap, not self._is_cap_lowered
            )
            cause = "no_room_for_cap" if lower_cap else cause
        text = scrub(start, self._secrets)
        # The start of a reply that is too large is no error message.
        said = scrub(whole(got.error), self._secrets) or ("" if cause == "too_large" else text)
        error = faults.error_text(said, parse(text))
        usage = read_usage(self.settings.api, body)
        record = self._record(call, got, faults.ANSWERS.get(cause, "outage"), cause, body, usage, latency_s)
        problem = faults.explain(self.settings, cause, got.status, error)
        if cause == "rejected" and self.settings.stream:
            problem += (
                " If it is streaming that the server refuses, set stream = false (--no-stream) to continue."
            )
        return Result(
            record, {"body": text, "error": error}, got.headers, problem, got.first_piece_s, lower_cap
        )

    def _record(
        self,
        call: str,
        got: Exchange,
        failure: Literal[Failure, "outage"] | None,
        cause: str | None,
        body: Any,
        usage: Usage,
        latency_s: float | None,
    ) -> ReplyRecord[Any]:
        counted = usage != Usage()
        usd, source, price = prices.cost(self.settings, usage, body)
        turned_away = faults.is_turned_away(got.status or 0, body)
        if not counted and source != "provider" and (turned_away or not got.sent):
            usd, source, price = 0.0, NOT_BILLED, None
        model = text_at(body, "model") or text_at(body, "modelVersion") or ""
        model = scrub(model[:1000], self._secrets, completion=True)
        record: ReplyRecord[Any] = {
            "type": "reply",
            "call": call,
            "key": self.key,
            "api": self.settings.api,
            "status": got.status,
            "failure": failure,
            "cause": cause,
            "model": model if re.fullmatch(r"[!-~]{1,200}", model) else None,
            "usage": usage.record() if counted else None,
            "cost_usd": usd,
            "cost_source": source,
            "latency_s": None if latency_s is None else round(latency_s, 4),
        }
        if got.streamed and got.first_piece_s is not None:
            record["first_piece_s"] = round(got.first_piece_s, 4)
        # A long prompt's price can differ from the one reserved at.
        if price and self._tariff and price is not self._tariff.price:
            record["price"] = price_record(price)
        return record
