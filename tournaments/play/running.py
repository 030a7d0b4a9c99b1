"""Play a spec into a run folder, or continue the run that is there."""

import logging
import os
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...agents.bots import GROUP as BOT_GROUP
from ...agents.person import Person
from ...engine import InputError
from ...providers.errors import StopKind, StopReason
from ...records.amendments import amend, spec_for
from ...records.lineups import copies_warnings
from ...records.logs import read_calls
from ...records.manifest import summary
from ...records.plan import Plan, read_plan
from ...records.progress import OnProgress, Progress, ignore
from ...records.schedule import overlap
from ...records.signing import load_key
from ...records.spec import BotAgent, Spec
from ...replays import Damage
from ...replays.calllog import CallLog
from ...replays.folder import RunFolder
from ...replays.written import save_indexed
from ...workers.background import interruptible
from ...workers.cluster.connection import Cluster, ClusterLost
from ...workers.cluster.leases import Leases
from ...workers.pool import Workers, open_workers
from ...workers.stopping import INTERRUPTED, disk_stop, run_until_stopped
from ..judging.defaults import JudgeDefaults
from ..judging.running import check_judges_on, judge_as_planned, judge_plugins
from ..judging.setup import build_judges
from ..judging.spending import spent_in
from .batches import BotTournament, batches
from .extending import check_extendable, extend_run
from .match_runner import Assignment, MatchRunner
from .monitoring import Monitor
from .on_cluster import play_on
from .opening import Draft, check_no_packet, check_unused, open_run, prepared
from .players import check_players, due_to_play
from .preflight import batch_warnings, check_batches, fitted_to_servers
from .results import RunResult as RunResult
from .results import check_calls_kept, result_of


def run(
    spec: Spec | Mapping[str, Any] | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    workers: int | None = 1,
    sign: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    extend: bool = False,
    on_progress: OnProgress = ignore,
) -> RunResult:
    """Play every match of `spec` that the folder `out` does not hold yet, then run the spec's judges.

    `workers` processes share a tournament of bots; None means every core. Bad input raises InputError before
    play. A budget, an outage or Ctrl-C is told by `stopped`, and the same call continues the run.
    `sign` is a private SSH key that signs the plan before play. `scheduler` is the address of a Dask cluster,
    whose workers then play and judge in the place of local ones. With `extend`, the spec may add agents or deals
    to the closed run in `out`, and only what is new is played.
    """
    spec = spec_for(spec, Path(out))
    key = None if sign is None else load_key(sign)
    folder = RunFolder(Path(out))
    if extend:
        check_extendable(folder)
    if will_play := extend or not folder.manifest.exists():
        check_batches(spec, on_cluster=scheduler is not None)  # before the wait for a scheduler
    judges = build_judges(
        (will_play and spec.judges) or [], spec, defaults=JudgeDefaults(reach=True, warn=False)
    )
    for judge in judges:
        if judge.info.mode == "pair" and len(spec.agents) == 1:
            raise InputError(
                f'{judge.info.name!r} compares pairs, and there is one agent. Set mode = "score".'
            )
    game = spec.game.partition("@")[0]
    bots = [(BOT_GROUP, f"{game}.{agent.bot}") for agent in spec.agents if isinstance(agent, BotAgent)]
    with open_workers(scheduler, spec.game, (*bots, *judge_plugins(judges)), workers) as pool:
        check_judges_on(pool, judges, spec.limits)
        result = play_draft(Draft(spec, key=key, extend=extend), Path(out), pool, on_progress)
        if not spec.judges or result.root is None:
            return result
        judging = judge_as_planned(result.out, spec, on_progress, pool)
    return replace(result, stopped=judging.stopped, stop_kind=judging.stop_kind, judging=judging)


def play_draft(draft: Draft, out: Path, workers: Workers, on_progress: OnProgress) -> RunResult:
    """Begin or continue the run in `out`, and close it if every match is then played. No judge is asked."""
    folder = RunFolder(out)
    if draft.spec.has_person and draft.person is None:
        raise InputError("a person played in this match, and only `darkforest play` can ask one. Replace it.")
    try:
        check_no_packet(folder)
        is_new = not folder.plan.exists()
        if is_new:
            check_unused(folder)
            draft = prepared(draft)
            draft = replace(draft, spec=fitted_to_servers(draft.spec, workers))
            if draft.spec.models and not draft.origin:
                for warning in (*copies_warnings(draft.spec), *batch_warnings(draft.spec)):
                    logging.getLogger("darkforest").warning("%s", warning)  # while nothing is paid for yet
            # `prepared` has tried the tools on this machine, so only other machines need to try them.
            check_players(workers, draft.spec, draft.tasks if workers.is_remote else ())
        with folder.locked(), interruptible():
            if draft.extend:
                extend_run(folder, draft.spec, workers)
            if not folder.manifest.exists():
                workers.require_shared(folder.path)
            plan, seed, spec = open_run(folder, draft)
            if plan.stages[-1].closing and not draft.extend:
                logging.getLogger("darkforest").warning(
                    "%s was closed early, so nothing more is played. To take it up again, give --extend.", out
                )
            stopped = None
            if not folder.manifest.exists():
                if not is_new:
                    # A damaged run could never verify, so find that out before paying for more of it.
                    Leases(folder.calls).adopt_all()
                    check_calls_kept(folder, plan)
                    if plan.missing(folder):
                        check_players(workers, due_to_play(spec, plan, folder), plan.schedule.tasks)
                player = _Player(folder, seed, spec, workers, on_progress, draft.person)
                stopped = player.play(plan)
                plan = read_plan(folder) if spec.stopping else plan
            return result_of(folder, plan, stopped)
    except Damage as damage:
        raise InputError(
            f"{folder.path} is damaged, and is left as it is: {damage}. "
            "Restore the file from a copy, or choose another --out."
        ) from None
    except OSError as error:
        problem = f"{folder.path} could not be written: {error.strerror or error}"
        if (stopped := disk_stop(error, problem)) is None:
            raise InputError(f"{problem}. Check the path and its permissions.") from None
        rotations = 1 if draft.origin or draft.person else draft.spec.seats
        total = draft.spec.deals * rotations
        done = decisions = 0
        if folder.plan.exists():
            plan = read_plan(folder)
            total, decisions = plan.schedule.matches, summary(folder, plan.schedule.counts)[1]
            done = total - sum(map(len, plan.missing(folder)))
        return RunResult(
            folder.path, total, done, decisions, None, None, stopped.message, stop_kind=stopped.kind
        )


@dataclass(frozen=True)
class _Player:
    """One start of a run."""

    folder: RunFolder
    seed: bytes
    spec: Spec
    workers: Workers
    on_progress: OnProgress
    person: Person | None

    def play(self, plan: Plan) -> StopReason | None:
        """Returns why play stopped, if something stopped it."""
        bots = {agent.name: agent.bot for agent in self.spec.agents if isinstance(agent, BotAgent)}
        only_bots = len(bots) == len(self.spec.agents) and plan.record.origin is None
        monitor = Monitor(self.folder, plan)
        try:
            with closing(CallLog(self.folder.calls)) as log:
                if not only_bots:
                    amend(self.folder, log, plan, self.spec)
                while gaps := monitor.due():
                    plan = monitor.plan
                    if only_bots:
                        self._play_bots(plan, gaps, bots, log)
                    elif stopped := self._ask_agents(plan, gaps, log):
                        return stopped
                    if overlap(gaps, plan.missing(self.folder)):
                        break
            return None
        except KeyboardInterrupt:
            return INTERRUPTED
        except ClusterLost as lost:
            return lost.reason
        except BrokenExecutor:
            return StopReason(
                StopKind.WORKERS_LOST, "a worker process died. If memory ran out, use fewer --workers"
            )

    def _ask_agents(self, plan: Plan, gaps: list[range], log: CallLog) -> StopReason | None:
        folder, spec = self.folder, self.spec
        assignment = Assignment.of(folder, plan, spec, gaps)
        if spec.judges and len(plan.stages) > 1:
            # Before the extension, the judges had spent from the same budget.
            assignment = replace(assignment, spend=spent_in(folder.path, spec))
        # A runner takes all that it was not given for done.
        later = sum(map(len, plan.missing(folder))) - sum(map(len, gaps))

        def tell(progress: Progress) -> None:
            self.on_progress(progress._replace(done=progress.done - later))

        if isinstance(self.workers, Cluster):
            return play_on(self.workers, folder, assignment, self.seed, spec, tell)
        past = read_calls(folder.calls)
        runner = MatchRunner(assignment, self.seed, spec, log, past, folder.save_matches, self.person)
        return run_until_stopped(runner.play(), runner.stop, lambda: tell(runner.progress()))

    def _play_bots(self, plan: Plan, gaps: list[range], bots: Mapping[str, str], log: CallLog) -> None:
        tournament, total = BotTournament(plan.schedule, self.seed, bots), plan.schedule.matches
        done = total - sum(map(len, plan.missing(self.folder)))
        self.on_progress(Progress(done, total))
        playing = self.workers.map_in_order(tournament.play, list(batches(gaps, total)), sum(map(len, gaps)))
        with closing(playing) as played:
            for matches, data, uses, index in played:
                for use in uses:
                    log.write(use, {})
                save_indexed(self.folder, matches, data, index)
                done += len(matches)
                self.on_progress(Progress(done, total))
