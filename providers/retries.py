"""Decide whether a call that failed is sent again, and after how long a wait.

A rate limit or a silent server concerns every call to that model, so those failures are counted for all of them
together, and the calls give up together. Otherwise each would sit out the same waits, one after another.
"""

from enum import Enum, auto

from . import faults
from .attempt import Result
from .backoff import Backoff, Send
from .settings import ModelSettings

# A call that timed out was probably paid for and took long, so it is sent again only this often.
TIMEOUT_RETRIES = 1
# A call that was turned away cost nothing, so it may be sent this many times as often while others get through.
TURNED_AWAY_FACTOR = 4
_BUSY = (503, 529)


class Timeouts(Enum):
    """What a model's timeout is."""

    OUTAGE = auto()  # `timeout_s` bounds the server's silence
    # It bounds the whole reply, which fails unless it waited behind other calls of ours.
    TIME_CONTROL = auto()
    ALWAYS_FORFEIT = auto()  # the reply fails even then, as in plans of format 1


class Retries:
    """The sends of one call. `allowed` is the policy's `outage_retries`."""

    def __init__(self, backoff: Backoff, settings: ModelSettings, allowed: int, timeouts: Timeouts) -> None:
        self.sends = 0
        self.delay_s: float | None = 0.0  # the wait before the next send; None if there is to be none
        self._backoff, self._settings = backoff, settings
        self._allowed, self._policy = allowed, timeouts
        self._failures = self._timeouts = self._lowered_caps = 0
        self._cause: str | None = None
        self._answers_before = backoff.answers[settings.model]

    @property
    def others_were_answered(self) -> bool:
        """Whether the model has answered another call since this one was asked for."""
        return self._backoff.answers[self._settings.model] > self._answers_before

    @property
    def is_futile(self) -> bool:
        """Whether the model's calls together have used up the retries for the cause of this one's last failure."""
        rounds = self._backoff.rounds(self._settings.model, self._cause or "")
        return rounds > (TIMEOUT_RETRIES if self._cause == "timeout" else self._allowed)

    def note(self, send: Send, result: Result) -> None:
        """Take in what came of a send. Under a time control, this makes a timeout in `result` the model's own."""
        record = result.record
        self.sends += 1
        self._cause = record["cause"]
        if record["failure"] != "outage":
            self._backoff.note_answer(send, result.first_piece_s)
            return
        if result.lower_cap:
            self._lowered_caps += 1
            self.delay_s = 0.0
            return
        self.delay_s = faults.retry_delay(self._failures, result.headers, result.private["body"])
        if self._cause == "rate_limit":
            self._note_rate_limit(send, result)
        elif self._cause == "timeout":
            self._note_timeout(send, result)
        elif not (record["status"] in _BUSY and self._backoff.note_turned_away(send)):
            self._failures += 1
        if self.is_futile:
            self._backoff.reset()
        is_used_up = (
            self._cause in faults.STOPS
            or self._failures > self._allowed
            or self._timeouts > TIMEOUT_RETRIES
            or self.sends - self._lowered_caps > TURNED_AWAY_FACTOR * self._allowed
        )
        if is_used_up or self.is_futile:
            self.delay_s = None

    def _note_rate_limit(self, send: Send, result: Result) -> None:
        backoff = self._backoff
        backoff.note_turned_away(send)
        backoff.count_round(send, "rate_limit")
        earlier_rounds = backoff.rounds(send.model, "rate_limit") - 1
        self.delay_s = faults.retry_delay(
            earlier_rounds, result.headers, result.private["body"], limited=True
        )
        if self.delay_s is not None and not self.is_futile:
            backoff.pause(send.ended + self.delay_s)

    def _note_timeout(self, send: Send, result: Result) -> None:
        has_deadline = self._policy is not Timeouts.OUTAGE
        # A provider's own service does not make one call wait for another. Without a deadline for the whole, a
        # reply that has begun can only have stalled.
        may_queue = not self._settings.hosted and (has_deadline or result.first_piece_s is None)
        self._failures += 1
        if not (has_deadline or self.others_were_answered):
            self._backoff.count_round(send, "timeout")
        is_excusable = may_queue and self._policy is not Timeouts.ALWAYS_FORFEIT
        if is_excusable and self._backoff.note_timeout(send, result.first_piece_s):
            return
        self._timeouts += 1
        if has_deadline:
            result.record["failure"] = "timeout"
