"""Play the runs of a sweep one after another, or continue them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...engine import InputError
from ...engine.wording import dollars
from ...providers.errors import StopKind, StopReason
from ...providers.spend import Spend
from ...records.collections import SweepRecord, joint_replay_root, joint_root, options_text
from ...records.manifest import summary
from ...records.progress import OnProgress, Progress, ignore
from ...records.saved import SavedRun, reading
from ...records.signing import load_key
from ...records.spec import RunLimits
from ...replays.folder import RunFolder, locked
from ...workers.stopping import INTERRUPTED
from ..judging.spending import spent_in
from ..play.extending import check_extendable
from ..play.running import RunResult, run
from .budget import dollars_used, tokens_used, with_what_is_left
from .declaring import check_signed_by, continuing, declare, declared_in
from .expanding import Sweep


@dataclass(frozen=True)
class SweptRun(RunResult):
    options: dict[str, int] = field(kw_only=True)  # the swept ones


@dataclass(frozen=True)
class SweepResult(RunResult):
    """The counts are sums, and the roots cover all runs. Each run has its own `judging`, and the sweep has none."""

    runs: list[SweptRun] = field(kw_only=True)


def run_sweep(
    sweep: Sweep,
    out: Path,
    *,
    workers: int | None = 1,
    sign: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    extend: bool = False,
    on_progress: OnProgress = ignore,
) -> SweepResult:
    """As `run`. The first run that stops early stops the sweep, since what stopped it would stop the next."""
    key = None if sign is None else load_key(sign)
    try:
        if (record := declared_in(out, sweep)) is None:
            if extend:
                check_extendable(RunFolder(out))
            record = declare(sweep, out, key, scheduler)
        if key:
            check_signed_by(key, record, out)
        # Two processes would each spend what is left of the budget.
        with locked(out):
            sweep = continuing(sweep, out, extend)
            played, stop = _play(
                sweep, out, partial(run, workers=workers, scheduler=scheduler, extend=extend), on_progress
            )
    except OSError as error:
        raise InputError(
            f"{out} could not be written: {error.strerror or error}. Check the path and its permissions."
        ) from None
    results = played + [_as_saved(out / member.name) for member in sweep.members[len(played) :]]
    return _summed(out, record, results, stop)


def _play(
    sweep: Sweep, out: Path, play: Callable[..., RunResult], on_progress: OnProgress
) -> tuple[list[RunResult], StopReason | None]:
    played: list[RunResult] = []
    try:
        spends = [spent_in(out / member.name, member.spec) for member in sweep.members]
        sizes = [SavedRun(out / member.name).plan.schedule.matches for member in sweep.members]
        for index, (name, options, spec) in enumerate(sweep.members):
            others = spends[:index] + spends[index + 1 :]
            progress = _WholeProgress(on_progress, played, sum(sizes[index + 1 :]), others)
            spec = with_what_is_left(spec, others)
            result = play(spec, out / name, on_progress=progress)
            played.append(result)
            if result.stopped is not None:
                note = (
                    _budget_note(sweep.common.limits, others) if result.stop_kind is StopKind.BUDGET else ""
                )
                message = f"at {options_text(options)}: {result.stopped.rstrip('.')}{note}"
                return played, StopReason(result.stop_kind or StopKind.ERROR, message)
            if progress.was_stopping and len(played) < len(sweep.members):
                return played, INTERRUPTED  # the calls in flight finished this run, so it tells of no stop
            spends[index] = spent_in(out / name, spec)
    except KeyboardInterrupt:
        return played, INTERRUPTED
    return played, None


class _WholeProgress:
    """Tells one run's progress as a part of the sweep's."""

    def __init__(
        self, on_progress: OnProgress, before: Sequence[RunResult], later: int, others: Sequence[Spend]
    ) -> None:
        self.was_stopping = False
        self._on_progress, self._others = on_progress, others
        self._done = sum(result.matches for result in before)
        self._total = self._done + later

    def __call__(self, state: Progress) -> None:
        self.was_stopping |= state.stopping
        if state.unit == "matches":
            state = state._replace(done=state.done + self._done, total=state.total + self._total)
        self._on_progress(
            state._replace(
                calls=state.calls + sum(each.calls for each in self._others),
                cost_usd=state.cost_usd + sum(each.cost_usd for each in self._others),
                unknown_calls=state.unknown_calls + sum(each.unknown_cost for each in self._others),
            )
        )


def _budget_note(limits: RunLimits, others: Sequence[Spend]) -> str:
    """A run's message names the part of the budget that it was given, which is in no spec."""
    parts: list[str] = []
    if limits.max_cost_usd is not None:
        parts.append(f"{dollars(dollars_used(others))} of {dollars(limits.max_cost_usd)}")
    if limits.max_tokens is not None:
        parts.append(f"{tokens_used(others):,} of {limits.max_tokens:,} tokens")
    return f". The spec's budget is for the whole sweep, whose other runs have used {' and '.join(parts)}"


def _as_saved(path: Path) -> RunResult:
    """Of a run that this start did not reach."""
    saved = SavedRun(path)
    with reading(path):
        manifest, decisions = summary(saved.folder, saved.plan.schedule.counts)
    replay_root = manifest["replay_root"] if saved.root else None
    stopped = None if saved.root else "the sweep stopped before it came to this run"
    scheduled = saved.plan.schedule.matches
    matches = scheduled - sum(map(len, saved.plan.missing(saved.folder)))
    return RunResult(path, scheduled, matches, decisions, saved.root, replay_root, stopped)


def _summed(out: Path, record: SweepRecord, results: list[RunResult], stop: StopReason | None) -> SweepResult:
    return SweepResult(
        out=out,
        scheduled=sum(each.scheduled for each in results),
        matches=sum(each.matches for each in results),
        decisions=sum(each.decisions for each in results),
        root=joint_root(record, [each.root for each in results]),
        replay_root=joint_replay_root([each.replay_root for each in results]),
        stopped=stop.message if stop else None,
        stop_kind=stop.kind if stop else None,
        runs=[
            SweptRun(**vars(result), options=declared.options)
            for result, declared in zip(results, record.runs, strict=True)
        ],
    )
