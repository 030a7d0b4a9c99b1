"""Play a run that has models or programs on a cluster: each batch has a runner of its own."""

from dataclasses import replace
from functools import partial
from typing import Any

from ...providers.errors import StopReason
from ...providers.spend import Spend
from ...records.logs import SeatLine, checked_line, is_billed, is_seat_line, read_calls
from ...records.progress import OnProgress
from ...records.spec import Spec
from ...replays.calllog import CallLog
from ...replays.folder import RunFolder
from ...workers.cluster.connection import Cluster
from ...workers.cluster.dispatch import Dispatch
from ...workers.cluster.execution import Batch, BatchResult
from ...workers.stopping import run_until_stopped
from .match_runner import Assignment, MatchRunner
from .match_writer import consecutive


def play_on(
    cluster: Cluster,
    folder: RunFolder,
    assignment: Assignment,
    seed: bytes,
    spec: Spec,
    on_progress: OnProgress,
) -> StopReason | None:
    """Returns why play stopped, if something stopped it."""
    total, gaps = assignment.schedule.matches, assignment.gaps
    left = sum(map(len, gaps))
    tracker, spend = _MatchTracker(folder, total - left), Spend()
    for record in read_calls(folder.calls):
        if is_billed(record):
            spend.add(record)
        if is_seat_line(record) and any(record["key"]["match"] in gap for gap in gaps):
            tracker.keep(record)
    dispatch = Dispatch(cluster, folder.calls, spec.limits, assignment.spend or spend, tracker)
    return run_until_stopped(
        dispatch.run(partial(_BatchRunner, assignment, seed, spec), assignment.playable(dispatch.stop), left),
        dispatch.stop,
        lambda: on_progress(dispatch.progress(tracker.done, total)),
    )


class _MatchTracker:
    """The coordinator's `Tracker` of matches."""

    def __init__(self, folder: RunFolder, done: int) -> None:
        self.done = done
        self._folder = folder
        self._logged: dict[int, list[SeatLine]] = {}  # of the unfinished matches

    def note(self, record: dict[str, Any]) -> None:
        if is_seat_line(line := checked_line(record)):
            self.keep(line)

    def keep(self, record: SeatLine) -> None:
        self._logged.setdefault(record["key"]["match"], []).append(record)

    def past(self, units: list[int]) -> list[SeatLine]:
        return [record for match in units for record in self._logged.get(match, ())]

    def close(self, units: list[int], report: BatchResult | None) -> list[int]:
        if report is None:
            return sorted(units)
        left = set(units)
        for matches, data in report.replays:
            self._folder.save_matches(matches, data)
            self.done += len(matches)
            left.difference_update(matches)
            for match in matches:
                self._logged.pop(match, None)
        return sorted(left)


class _BatchRunner:
    def __init__(self, assignment: Assignment, seed: bytes, spec: Spec, batch: Batch, log: CallLog) -> None:
        self.spend = batch.spend
        self._replays: list[tuple[range, bytes]] = []
        assignment = replace(
            assignment, gaps=consecutive(batch.units), spend=batch.spend, is_share=not batch.whole
        )
        spec = spec.model_copy(update={"limits": batch.limits})
        self._runner = MatchRunner(assignment, seed, spec, log, batch.past, self._keep)
        self.work, self.stop = self._runner.play, self._runner.stop

    def _keep(self, matches: range, data: bytes) -> None:
        self._replays.append((matches, data))

    def done(self) -> int:
        return sum(len(matches) for matches, _ in self._replays)

    def result(self) -> BatchResult:
        stop = self.stop
        return BatchResult(
            stop.reason, stop.last_outage, stop.outages, self._runner.failures, self._replays, stop.down
        )
