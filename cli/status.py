"""The status of a command, on standard error: a bar on a terminal, and in a log a line now and then.

A thread draws it, so that work which reports nothing still shows that it goes on.
"""

import threading
import time
from collections.abc import Generator
from contextlib import contextmanager
from typing import NamedTuple

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from ..engine import activity
from ..engine.activity import Step
from .output import unbreakable, warn

_DRAW_EVERY_S = 0.1
_QUIET_S = 1  # A command that is printing, or ends sooner, needs no status.
_LOG_EVERY_S = 30


class Headline(NamedTuple):
    """A command's main work. Until that is done, it is shown in the place of the passes within it."""

    step: Step
    details: str


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


class Status:
    def __init__(self, console: Console) -> None:
        self.headline: Headline | None = None
        self._console = console
        self._live: Live | None = None
        self._lock = threading.RLock()
        self._pauses = 0
        self._started = self._printed = self._logged = time.monotonic()
        self._first_seen = (Step(""), 0, self._started)  # the step, how far it was, and when

    @contextmanager
    def paused(self) -> Generator[None]:
        """The lock is not held meanwhile, since a screen's other threads may have to warn."""
        with self._lock:
            self._pauses += 1
        try:
            self.erase()
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self._printed = time.monotonic()

    def erase(self) -> None:
        with self._lock:
            if live := self._live:
                self._live = None
                with unbreakable():
                    live.stop()

    def draw(self, now: float) -> None:
        with self._lock:
            if self._pauses:
                return
            step, details = self._shown()
            words = self._words(step, now)
            if not self._console.is_terminal:
                if now - self._logged >= _LOG_EVERY_S:
                    self._logged = now
                    warn(f"{step.doing} {words}. {details}".rstrip())
            elif self.headline or now - self._printed >= _QUIET_S:
                row = Table.grid(padding=(0, 1))
                row.add_row(Text(step.doing), ProgressBar(step.total, step.done, width=20), Text(words))
                # Spend has a line of its own, so that all of it fits in 80 columns.
                self._show(Group(row, *([Text(details)] if details else [])))

    def _show(self, picture: Group) -> None:
        with unbreakable():
            if self._live is None:
                self._live = Live(
                    console=self._console,
                    transient=True,
                    auto_refresh=False,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
                self._live.start()
            self._live.update(picture, refresh=True)

    def _shown(self) -> Headline:
        headline = self.headline
        if headline and headline.step.done != headline.step.total:
            return headline
        return Headline(activity.current() or Step("Working"), headline.details if headline else "")

    def _words(self, step: Step, now: float) -> str:
        if step is not self._first_seen[0]:
            self._first_seen = (step, step.done, now)
        _, done_then, then = self._first_seen
        so_far = f"{_clock(now - self._started)} so far"
        if step.total is None:
            return f"{step.done:,} {step.unit}, {so_far}" if step.unit else so_far
        counted = f"{step.done:,}/{step.total:,} {step.unit}"
        if step.done <= done_then:
            return f"{counted}, {so_far}"
        return f"{counted}, {_clock((step.total - step.done) * (now - then) / (step.done - done_then))} left"


_statuses: list[Status] = []


def set_headline(headline: Headline | None) -> None:
    for status in _statuses:
        status.headline = headline


@contextmanager
def status_shown() -> Generator[None]:
    status, ended = Status(Console(stderr=True)), threading.Event()

    def keep_drawing() -> None:
        while not ended.wait(_DRAW_EVERY_S):
            status.draw(time.monotonic())

    drawer = threading.Thread(target=keep_drawing, name="status", daemon=True)
    _statuses.append(status)
    drawer.start()
    try:
        with activity.displayed(status.paused):
            yield
    finally:
        ended.set()
        drawer.join()
        _statuses.remove(status)
        status.erase()
