"""Ask models, and lose no paid call.

- An intent is durable before its request is sent, and a reply before it is used.
- A call that the journal shows as answered is never sent again.
- A call is sent only if its reservation fits the run's budget, beside all that is spent or reserved.
- A call once sent is awaited and logged, even if whoever asked for it is cancelled.
- A timeout is an outage, unless there is a time control and the model had the time to itself.
"""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar

from . import faults
from .attempt import Request, Result
from .backoff import Backoff
from .call_records import CallRecord, JournalRecord
from .context import Contexts
from .endpoint import Endpoint
from .errors import Outage, SetupError, Stop, StopKind, StopReason
from .hosts import origin
from .messages import Prompt, Reply
from .prices import Reservation, check_budget
from .retries import Retries, Timeouts
from .settings import Limits, ModelSettings
from .spend import Spend, read_reply
from .transport import Connection, Exchange

_T = TypeVar("_T")
_CLOSED = StopReason(StopKind.CLOSED, "stopped before this call was sent; run again to continue")
# The causes of an outage that say nothing about the prompt.
_OF_ANY_PROMPT = {"unreachable", "rate_limit", "not_sent", *faults.STOPS, *faults.OF_A_BATCH} - {"rejected"}


class Journal(Protocol):
    async def append(self, record: JournalRecord, private: Mapping[str, object]) -> None:
        """Durable on return. `private` holds what a release may withhold."""


@dataclass(slots=True)
class Call:
    request: Request
    prompt_hash: str
    in_flight: bool = False
    abandoned: bool = False


class Caller:
    """`past` yields the journal's calls, flat and in order. Replies are kept where `wanted(key)`."""

    def __init__(
        self,
        journal: Journal,
        limits: Limits,
        retries: int,
        past: Iterable[CallRecord] = (),
        wanted: Callable[[Any], bool] = lambda key: True,
        *,
        timeouts: Timeouts = Timeouts.OUTAGE,
    ) -> None:
        self.spend = Spend()
        self._journal, self._limits, self._retries = journal, limits, retries
        self._timeouts = timeouts
        self._endpoints: dict[str, Endpoint] = {}
        self._contexts = Contexts()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._in_flight = 0
        self._settled, self._halted = asyncio.Event(), asyncio.Event()
        self._stop: StopReason | None = None
        self._journal_error: Exception | None = None
        self._answered: dict[tuple[str, object], Reply] = {}
        self._failed_before: set[str] = set()
        hashes: dict[str, object] = {}
        for record in past:
            self.spend.add(record)
            if record["type"] == "intent" and wanted(record["key"]):
                hashes[record["call"]] = record.get("prompt_hash")
            elif record["type"] == "reply" and record["call"] in hashes:
                prompt_hash = hashes.pop(record["call"])
                if record["failure"] != "outage":
                    self._answered.setdefault((canonical(record["key"]), prompt_hash), read_reply(record))
                elif record["cause"] not in _OF_ANY_PROMPT:
                    self._failed_before.add(canonical(record["key"]))
        self._lost = self.spend.unanswered

    @property
    def unknown_calls(self) -> int:
        """The calls whose cost will stay unknown. Those in flight may yet tell theirs."""
        return self.spend.unknown_cost - (self.spend.unanswered - self._lost)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Waits for the calls in flight, unless it is itself being cancelled or interrupted."""
        self.halt()
        try:
            if self._tasks and (kind is None or issubclass(kind, Exception)):
                await asyncio.wait(self._tasks)
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            for endpoint in self._endpoints.values():
                await endpoint.close()

    def halt(self, reason: StopReason = _CLOSED) -> None:
        """Calls not yet sent raise Stop with the first reason given. Those in flight finish."""
        self._stop = self._stop or reason
        self._halted.set()
        self._settled.set()

    async def ask(self, settings: ModelSettings, prompt: Prompt, key: Mapping[str, object]) -> Reply:
        """Raises Outage, Stop, SetupError, or whatever the journal raised."""
        prompt_hash = prompt.digest()
        if self._answered and (reply := self._answered.get((canonical(key), prompt_hash))):
            return reply
        self._check()
        try:
            check_budget(settings, self._limits)
            call = Call(Request(settings, prompt, key), prompt_hash)
        except SetupError as error:
            self.halt(StopReason(StopKind.SETUP, str(error)))
            raise
        task = self._start(self._ask(call))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            call.abandoned = True
            if not call.in_flight:
                task.cancel()
            raise

    def _start(self, work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
        """A task that is awaited when the Caller closes."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # an abandoned call's failure is in the journal; asyncio need not print it

    def _endpoint(self, settings: ModelSettings) -> Endpoint:
        server = origin(settings.url)
        if server not in self._endpoints:
            self._endpoints[server] = Endpoint(server, self._limits)
        return self._endpoints[server]

    async def _ask(self, call: Call) -> Reply:
        endpoint = self._endpoint(call.request.settings)
        retries = Retries(endpoint.backoff, call.request.settings, self._retries, self._timeouts)
        # The slot is kept between retries, so a server that asks for a pause gets one.
        async with endpoint.slot() as connection:
            problem = ""
            while await self._admit(endpoint, call.request.reservation, retries):
                result = await self._send(call, connection, endpoint.backoff, retries)
                record, problem = result.record, result.problem
                if record["failure"] != "outage":
                    return read_reply({**record, "body": result.private["body"]})
                if self._journal_error:
                    raise self._journal_error
                if stop := self._stop_after(call, record["cause"], endpoint.backoff):
                    raise Stop(StopReason(stop, problem))
                if retries.delay_s is None or call.abandoned:
                    break
                if result.lower_cap:
                    call.request = call.request.with_cap(result.lower_cap)
                await self._pause(retries.delay_s)
        # Prompts that always fail come first in a resumed run, and must not pass for a server that is down.
        failed_before = canonical(call.request.key) in self._failed_before
        raise Outage(problem, is_isolated=retries.others_were_answered or failed_before)

    def _stop_after(self, call: Call, cause: str | None, backoff: Backoff) -> StopKind | None:
        """A model that answers other prompts has rejected this one alone, as a content policy does in any words."""
        is_known_to_answer = backoff.answers[call.request.settings.model] > 0
        if cause == "rejected" and (is_known_to_answer or canonical(call.request.key) in self._failed_before):
            return None
        return faults.STOPS.get(cause or "")

    async def _admit(self, endpoint: Endpoint, reservation: Reservation, retries: Retries) -> bool:
        """Returns True when the call may go, or False if a retry has become futile while it waited.

        The call must then be added to the spend before anything is awaited.
        """
        backoff = endpoint.backoff
        async with endpoint.gate:
            while not retries.is_futile:
                self._check()
                if (wait := max(endpoint.next_send, backoff.paused_until) - time.monotonic()) > 0:
                    await self._pause(wait)
                    continue
                over_budget = self._over_budget(reservation)
                if backoff.has_room and not over_budget:
                    if self._limits.requests_per_minute:
                        endpoint.next_send = time.monotonic() + 60 / self._limits.requests_per_minute
                    return True
                if over_budget and not self._in_flight:
                    self.halt(StopReason(StopKind.BUDGET, over_budget))
                else:
                    # A call that ends makes room at its server, and may cost less than was reserved for it.
                    self._settled.clear()
                    await self._settled.wait()
        return False

    async def _send(self, call: Call, connection: Connection, backoff: Backoff, retries: Retries) -> Result:
        intent = call.request.intent(retries.sends, retries.delay_s or 0.0)
        self.spend.add(intent)
        self._in_flight += 1
        call.in_flight = True
        send = backoff.begin(call.request.settings.model, time.monotonic())
        try:
            try:
                await self._append(intent, {"prompt_hash": call.prompt_hash})
                send.began = time.monotonic()  # a slow disk is no part of the server's time
                result = await self._exchange(call.request, intent["call"], connection)
            finally:
                backoff.end(send, time.monotonic())
            retries.note(send, result)
            if stop := self._stop_after(call, result.record["cause"], backoff):
                # Halt before awaiting the journal, because more calls would go out during that wait.
                self.halt(StopReason(stop, result.problem))
            await self._append(result.record, result.private)
            self.spend.add(result.record)
            return result
        finally:
            call.in_flight = False
            self._in_flight -= 1
            self._settled.set()

    async def _exchange(self, request: Request, call: str, connection: Connection) -> Result:
        if self._journal_error:
            return request.failed(call, Exchange(fault="not_sent"), 0.0)
        has_deadline = self._timeouts is not Timeouts.OUTAGE
        return await request.send(
            call, connection, self._limits, self._contexts, whole_reply_deadline=has_deadline
        )

    async def _append(self, record: JournalRecord, private: Mapping[str, object]) -> None:
        try:
            await self._journal.append(record, private)
        except Exception as error:
            self._journal_error = self._journal_error or error
            self.halt()
            raise

    async def _pause(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._halted.wait(), seconds)

    def _check(self) -> None:
        if self._journal_error:
            raise self._journal_error
        if self._stop is not None:
            raise Stop(self._stop)

    def _over_budget(self, need: Reservation) -> str | None:
        """The message for a budget that does not cover `need`. None if both budgets do."""
        spend, dollars, tokens = self.spend, self._limits.max_cost_usd, self._limits.max_tokens
        if dollars is not None and spend.cost_usd > dollars:
            return (
                f"the budget of ${dollars:g} is below the ${spend.cost_usd:.4f} that is already spent. "
                "Raise max_cost_usd to continue"
            )
        if dollars is not None and spend.cost_usd + spend.reserved_usd + (need.usd or 0) > dollars:
            return (
                f"the budget of ${dollars:g} is reached: ${spend.cost_usd:.4f} spent, "
                f"${spend.reserved_usd:.4f} held for calls of unknown cost, "
                f"and the next call may cost ${need.usd:.4f}. "
                f"Raise max_cost_usd to continue{need.advice(need.usd, dollars)}"
            )
        used = (spend.tokens.input or 0) + (spend.tokens.output or 0)
        if tokens is not None and used + spend.reserved_tokens + (need.tokens or 0) > tokens:
            return (
                f"the budget of {tokens:,} tokens is reached: {used:,} used, "
                f"{spend.reserved_tokens:,} held for calls of unknown usage, "
                f"and the next call may use {need.tokens:,}. "
                f"Raise max_tokens under [limits] to continue{need.advice(need.tokens, tokens)}"
            )
        return None


def canonical(key: Mapping[str, object]) -> str:
    return json.dumps(key, sort_keys=True)
