"""What a start of a run comes to, and the manifest that closes the run once nothing is missing."""

from dataclasses import dataclass, field
from pathlib import Path

from ...engine.activity import counted
from ...providers.errors import StopKind, StopReason
from ...records.logs import is_seat_line, read_calls
from ...records.manifest import summary
from ...records.plan import Plan
from ...replays import Damage, disk
from ...replays.folder import RunFolder
from ..judging.running import Judging


@dataclass(frozen=True)
class RunResult:
    out: Path
    scheduled: int  # without those that the stopping rule or an early closing called off
    matches: int  # completed
    decisions: int
    root: str | None  # both roots are None until every match is played
    replay_root: str | None
    stopped: str | None  # why it ended early; running it again continues it
    judging: Judging | None = None  # by the spec's own judges, once every match is played
    # Which kind of stop that was. After some kinds, a limit or a setting must change before it can continue.
    stop_kind: StopKind | None = field(default=None, kw_only=True)


def result_of(folder: RunFolder, plan: Plan, stopped: StopReason | None) -> RunResult:
    """Closes the run if it is complete. The caller holds the lock. Raises Damage."""
    manifest, decisions = summary(folder, plan.schedule.counts)
    total, missing = plan.schedule.matches, sum(map(len, plan.missing(folder)))
    if folder.manifest.exists():
        if disk.read_json(folder.manifest) != manifest:
            raise Damage(
                "corrupt",
                f"its files are not those that {folder.manifest.name} lists (see darkforest verify)",
            )
    elif missing or (stopped and plan.spec.stopping):  # A stop may have come before the last decision.
        kind, message = stopped or (None, None)
        return RunResult(folder.path, total, total - missing, decisions, None, None, message, stop_kind=kind)
    elif (held := manifest["matches"]) != total + sum(map(len, plan.stages[-1].set_aside)):
        raise Damage("corrupt", f"replays/ holds {held} matches, and {total} were scheduled")
    else:
        disk.publish_json(folder.manifest, manifest)
    roots = manifest["root"], manifest["replay_root"]
    return RunResult(folder.path, total, total - missing, decisions, *roots, None)


def check_calls_kept(folder: RunFolder, plan: Plan) -> None:
    """Raises Damage if a model's match is saved, and its calls are not."""
    logged = {record["key"]["match"] for record in read_calls(folder.calls) if is_seat_line(record)}
    # A rerun's models may have had all their turns in the part that is kept.
    models = {agent.name for agent in plan.spec.models if plan.record.origin is None}
    for replay in counted(folder.matches(), "Checking", "matches"):
        if models and replay.header.match not in logged:
            asked = zip(replay.header.seats, replay.outcome().decisions, strict=True)
            if any(decisions and name in models for name, decisions in asked):
                raise Damage("corrupt", "its calls are missing from calls/", replay)
