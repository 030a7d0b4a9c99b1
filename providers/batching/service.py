"""The requests to one model's batch API. All but `create` are free, and are repeated after a passing fault."""

import asyncio
import re
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from .. import faults
from ..bodies import at, list_at, parse, text_at
from ..keys import read_access, scrub
from ..settings import Limits, ModelSettings
from ..transport import Connection, Exchange
from . import notices
from .anthropic import AnthropicBatches
from .base import BatchFormat, Item, Post, State
from .journal import Submission
from .openai import OpenAIBatches

FORMATS: Mapping[str, BatchFormat] = {"openai": OpenAIBatches(), "anthropic": AnthropicBatches()}

FIRST_POLL_S = 0.1
LONGEST_POLL_S = 60.0
# A provider may still be reading a request whose response was lost, and it takes longer over a large one. So a
# batch counts as never created only if it stays off the list for this long, and as much again for each call.
SETTLE_S = 15.0
SETTLE_PER_CALL_S = 0.01
# A wait of hours should outlast a short loss of the network, so a poll has this many times the retries of a call.
_POLL_RETRY_FACTOR = 4
_MOST_PAGES = 1000
_MAX_BYTES = 16 * 2**20  # of any response that holds no results
_CUSTOM_ID = re.compile(r'"custom_id"\s*:\s*"([^"]*)"')

_T = TypeVar("_T")


class Failed(Exception):
    """A request to the batch API itself failed. `detail` holds no key."""

    def __init__(self, cause: str, detail: str = "", got: Exchange | None = None) -> None:
        super().__init__(detail)
        self.cause, self.detail = cause, detail
        self.status = got.status if got else None
        self._headers: Mapping[str, str] = got.headers if got else {}
        # A 408 or a 5xx may come from a gateway that lost the provider's answer.
        is_turned_away = 300 <= (self.status or 0) < 500 and self.status not in (408, 409)
        self.may_have_acted = got is not None and got.sent and not is_turned_away

    def retry_delay(self, retry: int) -> float | None:
        """None if sending it again cannot help."""
        if self.cause in faults.STOPS:
            return None
        return faults.retry_delay(retry, self._headers, "", limited=self.cause == "rate_limit")


def _pauses() -> Iterator[float]:
    pause = FIRST_POLL_S
    while True:
        yield pause
        pause = min(pause * 1.5, LONGEST_POLL_S)


class BatchService:
    """One request at a time. Each method raises Failed, and any but `create` may be cancelled at no loss."""

    def __init__(self, settings: ModelSettings, limits: Limits, retries: int) -> None:
        self.settings, self.format = settings, FORMATS[settings.provider]
        self.connection = Connection(settings.url)
        self._limits, self._retries = limits, retries
        self._headers, self._secrets = read_access(settings)

    async def upload(self, name: str, items: Sequence[Item]) -> str | None:
        """The id of the input file, where the provider wants one."""
        if (post := self.format.upload(self.settings, name, items)) is None:
            return None
        return await self._repeated(self.settings.url + post.route, self._id_in, self._retries, post)

    async def create(self, submission: Submission, items: Sequence[Item]) -> str:
        """The batch's id. It is sent once, because a second request could create a second batch."""
        post = self.format.create(self.settings, submission.name, items, submission.file_id)
        return await self._once(self.settings.url + post.route, self._id_in, post)

    async def collect(self, submission: Submission) -> tuple[State, dict[str, Exchange]]:
        """The batch once it has ended, and its results by call. No timeout applies to the wait as a whole."""
        state = await self._ended(submission.batch_id or "")
        if state.is_archived:
            raise Failed("not_found", "the provider has deleted its results")
        limit = _MAX_BYTES + len(submission.calls) * self._limits.max_reply_bytes
        results: dict[str, Exchange] = {}
        for url in state.results:
            results |= await self._fetch(url, self._responses_in, limit)
        if len(results) < (state.answered or 0):
            # The rest would pass for unanswered, and be paid for again.
            problem = (
                f"it has {len(results):,} results, and the provider counts {state.answered:,} as completed"
            )
            raise Failed("no_completion", problem)
        return state, results

    async def _ended(self, batch_id: str) -> State:
        url, pauses = f"{self.settings.url}{self.format.route}/{quote(batch_id, safe='')}", _pauses()
        while True:
            state = await self._fetch(url, lambda text: self.format.state(self.settings, parse(text)))
            if state.has_ended:
                return state
            await asyncio.sleep(next(pauses))

    async def find(self, submission: Submission, known: Container[str]) -> str | None:
        """The id of a batch that may have been created, or None if it was not. `known` holds our other batches."""
        deadline = time.monotonic() + SETTLE_S + SETTLE_PER_CALL_S * len(submission.calls)
        others: set[str] = set()
        announced: set[str] = set()
        pauses = _pauses()
        while True:
            is_settled, is_open = time.monotonic() >= deadline, False
            for state in await self._listed():
                if state.id in others or state.id in known:
                    continue
                is_ours = await self._is_ours(state, submission)
                if is_ours:
                    return state.id
                if is_ours is False:
                    others.add(state.id)
                    continue
                is_open = True
                if state.id not in announced:
                    announced.add(state.id)
                    notices.awaiting_candidate(self.settings, state.id)
            if is_settled and not is_open:
                return None
            pause = next(pauses)
            await asyncio.sleep(pause if is_settled else min(pause, max(deadline - time.monotonic(), 0)))

    async def _is_ours(self, state: State, submission: Submission) -> bool | None:
        """None if only its results can tell, and it has not ended."""
        if state.marks is not None:
            return any(mark and mark in (submission.name, submission.file_id) for mark in state.marks)
        if state.is_archived or state.size not in (None, len(submission.calls)):
            return False
        if not state.has_ended:
            return None
        # Any one result tells, so the rest of what may be a stranger's large file is not downloaded.
        limit = self._limits.max_reply_bytes + _MAX_BYTES
        first = await self._fetch(state.results[0], _CUSTOM_ID.search, limit, start_is_enough=True)
        return first[1] in submission.calls

    async def _listed(self) -> list[State]:
        found: list[State] = []
        query: dict[str, object] = {"limit": self.format.page_size}
        for _ in range(_MOST_PAGES):
            url = f"{self.settings.url}{self.format.route}?{urlencode(query)}"
            page, has_more = await self._fetch(url, self._page_in)
            found += page
            if not (page and has_more):
                return found
            query[self.format.cursor] = page[-1].id
        raise Failed("no_completion", "the list of batches has no end")

    def _page_in(self, text: str) -> tuple[list[State], bool] | None:
        """An entry that cannot be read might be ours, so it spoils the page."""
        body = parse(text)
        entries = list_at(body, "data")
        page = [state for entry in entries if (state := self.format.state(self.settings, entry))]
        is_whole = isinstance(at(body, "data"), list) and len(page) == len(entries)
        is_whole = is_whole and all(self._is_fit_to_log(state.id) for state in page)
        return (page, at(body, "has_more") is not False) if is_whole else None

    def _id_in(self, text: str) -> str | None:
        found = text_at(parse(text), "id") or ""
        return found if self._is_fit_to_log(found) else None

    def _is_fit_to_log(self, given_id: str) -> bool:
        is_plain = re.fullmatch(r"[!-~]{1,500}", given_id) is not None
        return is_plain and scrub(given_id, self._secrets, completion=True) == given_id

    def _responses_in(self, text: str) -> dict[str, Exchange] | None:
        """None if a line is no result. Its call would otherwise pass for unanswered, and be paid for again."""
        found: dict[str, Exchange] = {}
        # `splitlines` would also break at characters that JSON allows inside a string.
        for line in filter(str.strip, text.split("\n")):
            result: Any = parse(line)
            if (call := text_at(result, "custom_id")) is None:
                return None
            found[call] = self.format.response(result)
        return found

    async def _fetch(
        self,
        url: str,
        read: Callable[[str], _T | None],
        max_bytes: int = _MAX_BYTES,
        start_is_enough: bool = False,
    ) -> _T:
        retries = _POLL_RETRY_FACTOR * self._retries
        return await self._repeated(url, read, retries, None, max_bytes, start_is_enough)

    async def _repeated(
        self,
        url: str,
        read: Callable[[str], _T | None],
        retries: int,
        post: Post | None,
        max_bytes: int = _MAX_BYTES,
        start_is_enough: bool = False,
    ) -> _T:
        for retry in range(retries):
            try:
                return await self._once(url, read, post, max_bytes, start_is_enough)
            except Failed as failure:
                if (delay := failure.retry_delay(retry)) is None:
                    raise
            await asyncio.sleep(delay)
        return await self._once(url, read, post, max_bytes, start_is_enough)

    async def _once(
        self,
        url: str,
        read: Callable[[str], _T | None],
        post: Post | None,
        max_bytes: int = _MAX_BYTES,
        start_is_enough: bool = False,
    ) -> _T:
        """`read` gives None for a body that is not what was asked for."""
        headers = self._headers | ({"content-type": post.content_type} if post else {})
        body = post.body if post else None
        got = await self.connection.exchange(url, headers, body, self._limits.timeout_s, max_bytes)
        fault = None if start_is_enough and got.fault == "too_large" else got.fault
        start = got.text[: faults.KEPT_OF_AN_ERROR]
        if (got.status or 0) >= 300:
            cause = faults.cause_of(got.status or 0, start, parse(start), got.headers)
            raise Failed(cause, self.printable(start), got)
        if fault:
            raise Failed(fault, self.printable(got.error), got)
        if (found := read(got.text)) is None:
            raise Failed("no_completion", "the response is not what the batch API sends", got)
        return found

    def printable(self, words: str) -> str:
        """A server's words, as one line without the key."""
        return faults.scrubbed_error_text(words, self._secrets)
