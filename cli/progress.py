"""Turns what a run, a judge or a check reports of itself into the command's status."""

from collections.abc import Generator
from contextlib import contextmanager

import typer

from ..engine.activity import Step
from ..engine.wording import count, spend
from ..records.progress import OnProgress, Progress
from ..workers.cluster.connection import ClusterLost
from .output import STOPPED_EARLY, warn
from .status import Headline, set_headline


def _details(state: Progress) -> str:
    if not state.calls and not state.failures:
        return ""
    cost = spend(state.cost_usd, state.unknown_calls)
    return f"{count(state.calls, 'call')}, {state.failures:,} failed, spend {cost}"


@contextmanager
def on_cluster(scheduler: str | None) -> Generator[None]:
    """Losing a cluster, or giving up the wait for one, is an early stop: neither bad input nor a failed check."""
    try:
        yield
    except (ClusterLost, KeyboardInterrupt) as stop:
        if scheduler is None:
            raise
        warn(f"Stopped early: {str(stop) or 'interrupted'}.\nNothing is lost. Give the same command again.")
        raise typer.Exit(STOPPED_EARLY) from None


@contextmanager
def progress_bar(verb: str) -> Generator[OnProgress]:
    step = Step(verb)
    told_stopping = False

    def show(state: Progress) -> None:
        nonlocal step, told_stopping
        # A run goes on to its judges, and a packet of several to its next run. Each has a pace of its own.
        doing, unit = ("Judging", "done") if state.unit == "judgments" else (verb, state.unit)
        if unit != step.unit or state.done < step.done:
            step = Step(doing, unit)
        step.done, step.total = state.done, state.total
        set_headline(Headline(step, _details(state)))
        if state.stopping and not told_stopping:
            told_stopping = True
            warn("Stopping once the calls in flight are saved. Ctrl-C abandons them.")

    try:
        yield show
    finally:
        set_headline(None)
