"""Judge a saved run. No contestant is asked, and nothing is written but the judges' own sets."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...inputs.validation import validated
from ...judges.base import NamedJudge, Scope
from ...judges.cases import sampled
from ...judges.model import ModelBacked, ModelJudge
from ...judges.panel import Panel
from ...judges.program import Judge, ProgramJudge
from ...judges.registry import GROUP
from ...judges.settings import JudgeSpec
from ...judges.store import Writer, existing, info_of, writing
from ...providers.call_records import CallRecord, JournalRecord
from ...providers.errors import StopKind, StopReason
from ...providers.settings import Limits
from ...records.amendments import with_raised_limits
from ...records.judge_spec import load_judges
from ...records.logs import is_seat_call
from ...records.progress import OnProgress, Progress, ignore
from ...records.saved import SavedRun, reading
from ...records.spec import Spec
from ...workers.cluster.connection import Cluster, ClusterLost
from ...workers.cluster.leases import Leases
from ...workers.cluster.worker_tasks import Plugins
from ...workers.pool import Workers, open_workers
from ...workers.stopping import INTERRUPTED, disk_stop, run_until_stopped
from .calls import journal_of, shared_in
from .coverage import deals_of_judge, unshared_warning
from .defaults import JudgeDefaults
from .judge_runner import JudgeRunner
from .on_cluster import ClusterJudgeRunner, can_be_sent, computed_on
from .setup import build_judges, check_batched_judges, check_judges
from .workload import JudgeResult, Workload

Source = str | os.PathLike[str] | Mapping[str, Any] | Judge
_QUOTED = 200  # characters of a reply that could not be read


@dataclass(frozen=True)
class Judging:
    run: Path
    deals: int  # those asked for: all, or the sample
    judges: list[JudgeResult]
    warnings: list[str]
    stopped: str | None  # why it ended early; the same call continues it
    beside: Path | None = None  # the folder that the sets are in, if the run is a packet
    # Which kind of stop that was. After some kinds, a limit or a setting must change before it can continue.
    stop_kind: StopKind | None = field(default=None, kw_only=True)
    # A gauntlet's references, if a model was not asked about the items that hold only those.
    skipped_references: list[str] = field(default_factory=list[str], kw_only=True)


def judge(
    run: str | os.PathLike[str],
    judge: Source | Sequence[Source],
    *,
    sample: int | None = None,
    seed: int | str = 0,
    deals_of: str | None = None,
    with_references: bool = False,
    one_order: bool = False,
    probes: bool = False,
    max_cost_usd: float | None = None,
    concurrency: int | None = None,
    timeout_s: float | None = None,
    max_reply_bytes: int | None = None,
    dry_run: bool = False,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore,
) -> Judging:
    """Add the judgments that the run does not hold yet.

    `judge` is a program's name, "peer", PROVIDER:MODEL, a TOML file, a dict of that shape, a Judge, or a list of
    those. `sample` counts deals. `deals_of` names a judge of the run, and keeps to the deals that it judged.
    In a gauntlet a model is asked only about items with a contestant, unless `with_references` is set.
    `max_cost_usd` holds for these judges together, earlier starts included.
    A packet is left as it is: the sets go beside it, and only the judges that are given here are ever asked.
    `scheduler` is the address of a Dask cluster, whose workers then do the judging.
    """
    judges: list[JudgeSpec | Judge] = []
    sources = [judge] if isinstance(judge, str | os.PathLike | Mapping | Judge) else judge
    for source in sources:
        judges += [source] if isinstance(source, Judge) else load_judges(source)
    if not judges:
        raise InputError("no judge is named, and none is ever chosen for you.")
    if sample is not None and (type(sample) is not int or sample < 1):
        raise InputError("--sample must be a number of deals, from 1.")
    given = {
        "max_cost_usd": max_cost_usd,
        "concurrency": concurrency,
        "timeout_s": timeout_s,
        "max_reply_bytes": max_reply_bytes,
    }
    limits = validated(
        Limits, {key: value for key, value in given.items() if value is not None}, lambda _: ""
    )
    saved = SavedRun(run)
    if with_references and not saved.plan.spec.references:
        raise InputError(f"--with-references is for a gauntlet, and {saved.path} is none. Leave it out.")
    deals = _deals(saved) if deals_of is None else deals_of_judge(saved, deals_of, _deals(saved))
    scope = Scope(sampled(deals, sample, seed), one_order, probes, with_references)
    defaults = JudgeDefaults(saved.additions.judgments, reach=not dry_run)
    built = build_judges(judges, saved.plan.spec, saved.label, saved.is_packet, defaults)
    check_batched_judges(built, on_cluster=scheduler is not None)
    judging = JudgingRun(saved, built, scope, limits, on_progress)
    paid = [each.info.name for each in built if isinstance(each, ModelJudge)]
    # It is logged, since the result's warnings come only when all is paid for.
    if paid and deals_of is None and (warning := unshared_warning(saved, set(scope.deals), paid)):
        logging.getLogger("darkforest").warning("%s", warning)
    with open_workers(None if dry_run else scheduler, saved.plan.spec.game, judge_plugins(built)) as workers:
        return judging.run(dry_run, workers)


def judge_plugins(judges: Sequence[NamedJudge]) -> Plugins:
    programs = (each.info.settings["program"] for each in judges if isinstance(each, ProgramJudge))
    return tuple((GROUP, str(name)) for name in programs)


def check_judges_on(workers: Workers, judges: Sequence[NamedJudge], limits: Limits) -> None:
    """Check on the machines that will call the judges. Only those need the keys."""
    if models := [judge for judge in judges if isinstance(judge, ModelBacked)]:
        check_batched_judges(models, workers.is_remote)
        check = partial(check_judges, models, limits)
        workers.require(check, partial(check, reach=False))


def judge_as_planned(run: Path, spec: Spec, on_progress: OnProgress, workers: Workers) -> Judging:
    """A spec's own judges. They share its limits, and its budget, with play."""
    saved = SavedRun(run)
    defaults = JudgeDefaults(saved.additions.judgments, reach=True)
    played = _with_streams(saved.plan.spec, spec)
    judges = build_judges(spec.judges or (), played, saved.label, saved.is_packet, defaults)
    scope = Scope(_deals(saved), one_order=False, probes=False)
    with reading(run):
        limits = with_raised_limits(saved.folder, saved.plan, spec).limits
    return JudgingRun(saved, judges, scope, limits, on_progress, after_play=True).run(False, workers)


def _with_streams(planned: Spec, spec: Spec) -> Spec:
    """A run may have resumed with another `stream`, and a model reviews as it was last asked to play."""
    changed = {agent.name: {"stream": agent.stream} for agent in spec.models if agent.stream is not None}
    agents = [agent.model_copy(update=changed.get(agent.name)) for agent in planned.agents]
    return planned.model_copy(update={"agents": agents})


def _deals(run: SavedRun) -> set[int]:
    """Reads every match, so a damaged run is refused before anything is paid for."""
    run.check_not_all_withheld()
    deals = {replay.header.deal for replay in run.matches()}
    if not deals:
        raise InputError(f"{run.path} holds no finished match to judge. Run it again to continue it.")
    return deals


def _one_match_a_deal(run: SavedRun) -> Iterator[int]:
    """A deal is withheld whole, so one of its matches can stand for it."""
    schedule = run.plan.schedule
    yield from {schedule.deal(match): match for match in chain(*schedule.stretches())}.values()


class JudgingRun:
    """One start of some judges on one run. They work one after another, under one budget."""

    def __init__(
        self,
        run: SavedRun,
        judges: list[NamedJudge],
        scope: Scope,
        limits: Limits,
        on_progress: OnProgress,
        after_play: bool = False,
    ) -> None:
        self._run, self._scope, self._limits = run, scope, limits
        self._on_progress, self._after_play = on_progress, after_play
        self._folder = run.additions.judgments  # the one place that says where sets go
        self._workloads: dict[str, Workload] = {}
        self._finished = 0
        self._notices: list[str] = []
        with reading(run.path):
            for each in judges:
                run.check_addable(each.info.name)
                if begun := info_of(self._folder, each.info.name):
                    each.adopt(begun)
                each.check_run(run.path, is_finished=run.root is not None)
                if (notice := each.notice_if_name_taken()) and self._is_name_taken(each):
                    self._notices.append(notice)
                    continue
                members = [workload.judge for workload in self._members_of(each)]
                self._workloads[each.info.name] = Workload(run, each, scope, self._folder, members)
        self._total = sum(workload.remaining for workload in self._workloads.values())

    def _is_name_taken(self, judge: NamedJudge) -> bool:
        try:
            existing(self._folder, judge.info)
        except InputError:
            return True
        return False

    def _members_of(self, judge: NamedJudge) -> list[Workload]:
        return [self._workloads[member.name] for member in judge.members] if isinstance(judge, Panel) else []

    def run(self, dry_run: bool, workers: Workers) -> Judging:
        workloads = list(self._workloads.values())
        for workload in workloads:
            workload.judge.check_cases(self._run.path, len(workload.wanted))
        if empty := [workload.judge.info.name for workload in workloads if not workload.wanted]:
            raise InputError(
                f"{empty[0]!r} compares pairs, and no two different agents met in these deals. Use --mode score."
            )
        due = [workload.judge for workload in workloads if workload.remaining]
        if dry_run:
            check_judges(due, self._limits, reach=False)
        with reading(self._run.path):
            stopped = None if dry_run else self._work(workloads, due, workers)
            results = [workload.result() for workload in workloads]
            if dry_run:
                for result, workload in zip(results, workloads, strict=True):
                    result.forecast = workload.forecast()
        # A stop that came after the last judgment left nothing to continue, so it is not reported.
        is_left = any(result.remaining for result in results)
        kind, message = stopped if stopped and is_left else (None, None)
        beside = self._run.additions.path if self._run.is_packet else None
        skips = not self._scope.with_references and any(isinstance(w.judge, ModelJudge) for w in workloads)
        return Judging(
            self._run.path,
            len(self._scope.deals),
            results,
            list(self._warnings(results)),
            message,
            beside,
            stop_kind=kind,
            skipped_references=list(self._run.plan.spec.references or ()) if skips else [],
        )

    def _work(self, workloads: list[Workload], due: list[NamedJudge], workers: Workers) -> StopReason | None:
        """Returns why it stopped early. One judge's outage does not keep the others from their work."""
        stopped = None
        try:
            check_judges_on(workers, due, self._limits)
            additions = self._run.writable()
            if any(isinstance(judge, ModelBacked) for judge in due):
                workers.require_shared(additions.path)
            self._adopt_leftovers(workloads)
            for workload in workloads:
                with writing(self._folder, workload.judge.info) as writer:
                    workload.refresh()  # now that no other process can add to it
                    if not workload.remaining:
                        continue
                    if not isinstance(workload.judge, ModelBacked):
                        self._compute(workload, writer, workers)
                    elif reason := self._ask(workload, workload.judge, writer, workers):
                        if reason.kind is StopKind.INTERRUPTED:
                            return reason
                        if stopped is None:
                            stopped = reason._replace(message=f"{workload.judge.info.name}: {reason.message}")
        except KeyboardInterrupt:
            return INTERRUPTED
        except ClusterLost as lost:
            return lost.reason
        except OSError as error:
            problem = f"{self._folder} could not be written: {error.strerror or error}"
            if (stopped := disk_stop(error, problem)) is None:
                raise InputError(f"{problem}. Check its permissions, or judge a copy of the run.") from None
        return stopped

    def _adopt_leftovers(self, workloads: list[Workload]) -> None:
        """The calls of a killed coordinator's workers. They count against the budget that all judges share."""
        for workload in workloads:
            if (stored := workload.stored) and (leases := Leases(stored.log)).are_left():
                with writing(self._folder, workload.judge.info):
                    leases.adopt_all()

    def _compute(self, workload: Workload, writer: Writer, workers: Workers) -> None:
        judge = workload.judge
        if isinstance(judge, Panel):
            sets = [member.stored for member in self._members_of(judge)]
            judge.load_votes(each.judgments() if each else () for each in sets)
        else:
            assert isinstance(judge, ProgramJudge)
            judge.keep_inputs(writer, _one_match_a_deal(self._run))
            judge.prepare(self._run.matches())
        judgments = (judge.judgment(case) for case in workload.open_cases())
        if isinstance(workers, Cluster) and isinstance(judge, ProgramJudge):
            if can_be_sent(judge):
                judgments = computed_on(workers, judge, workload.open_cases())
            else:
                self._notices.append(
                    f"{judge.info.name} cannot be sent to a worker, so it ran on this machine."
                )
        with closing(judgments):
            for judgment in filter(None, judgments):
                writer.add(judgment)
                self._finished += 1
                self._on_progress(Progress(self._finished, self._total, unit="judgments"))

    def _ask(
        self, workload: Workload, judge: ModelBacked, writer: Writer, workers: Workers
    ) -> StopReason | None:
        terms = (self._limits, self._run.plan.spec.policy.outage_retries)
        if isinstance(workers, Cluster):
            runner = ClusterJudgeRunner(workers, judge, workload, writer, *terms, self._spent())
        else:
            stored = shared_in(writer.set)
            runner = JudgeRunner(judge, writer.log, *terms, self._journal(), workload.done, stored)
        stopped = run_until_stopped(
            runner.run(judge.stages(workload.backlog)),
            runner.stop,
            lambda: self._on_progress(runner.progress(self._finished, self._total)),
        )
        self._finished += runner.added
        return stopped

    def _spent(self) -> Iterator[CallRecord]:
        """The calls that count against the budget."""
        return (record for record in self._journal() if record["type"] != "submission")

    def _journal(self) -> Iterator[JournalRecord]:
        if self._after_play:
            yield from filter(is_seat_call, self._run.calls())
        for workload in self._workloads.values():
            if isinstance(workload.judge, ModelBacked) and (stored := workload.stored):
                yield from journal_of(stored)

    def _unread_example(self, name: str) -> str:
        stored = self._workloads[name].stored
        with reading(self._run.path):
            replies = (j.raw for j in stored.judgments() if j.status == "unparsed") if stored else ()
            reply = next(filter(None, replies), None)
        if not (stored and reply):
            return ""
        # A verdict is read from the end of a reply.
        return f" One reply ends {reply[-_QUOTED:]!r}. Each is the `raw` of a judgment in {stored.log}"

    def _warnings(self, results: list[JudgeResult]) -> Iterator[str]:
        if self._run.root is None:
            yield "The run is not finished. Judge it again when it is, to cover its other matches."
        if notice := self._run.withheld_notice():
            yield notice
        yield from self._notices
        for each in results:
            if 2 * (unread := each.statuses.get("unparsed", 0)) > each.judgments:
                yield (
                    f"{each.name}: {unread:,} of its {each.judgments:,} replies hold no verdict that can be read. "
                    "Check its settings for structured output, or choose a more capable model."
                    + self._unread_example(each.name)
                )
        for name, workload in self._workloads.items():
            yield from workload.judge.warnings()
            if self._scope.probes and (why := workload.judge.why_unprobed):
                yield f"{name} is not probed: {why}."
            elif self._scope.probes and not any(probe for _, _, probe in workload.wanted):
                yield f"{name} is not probed: it is shown no text that a contestant wrote."
