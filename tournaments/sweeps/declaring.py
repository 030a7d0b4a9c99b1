"""Begin a sweep, or recognise the one that is in a folder.

Every run is planned before any is played, and the folder appears with all the plans or not at all. So the runs
share their seed, their tasks and their models' defaults, however much later the last one is played.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...engine import InputError
from ...engine.activity import counted
from ...records.collections import (
    SWEEP,
    SWEEP_FORMAT,
    SWEEP_SIGNATURE,
    DeclaredRun,
    SweepRecord,
    is_sweep,
    read_sweep,
)
from ...records.plan import plan_digest, read_plan
from ...records.saved import reading
from ...records.signing import PLAN_NAMESPACE, Key, sign
from ...replays import Damage, commitments, disk
from ...replays.drafts import LOCK
from ...replays.folder import RunFolder
from ...workers.pool import open_workers
from ..judging.defaults import JudgeDefaults
from ..judging.running import check_judges_on, judge_plugins
from ..judging.setup import build_judges
from ..play.extending import as_before, extension_of
from ..play.opening import Draft, check_no_packet, open_run, prepared
from ..play.preflight import check_agents, check_budgets, fitted_to_servers
from .expanding import Member, Sweep


def declared_in(out: Path, sweep: Sweep) -> SweepRecord | None:
    """None if `out` is free. Raises InputError unless it is, or holds every run of this very sweep."""
    check_no_packet(RunFolder(out))
    if not is_sweep(out):
        _check_free(out)
        return None
    try:
        record = read_sweep(out)
        for run in record.runs:
            if not (folder := RunFolder(out / run.name)).plan.exists():
                raise Damage("incomplete", f"the run {run.name} is missing")
            if plan_digest(folder) != run.plan:
                raise Damage("corrupt", f"{run.name} is not the run that {SWEEP} declares")
    except Damage as damage:
        raise InputError(
            f"{out} is damaged, and is left as it is: {damage}. Restore it from a copy, or choose another --out."
        ) from None
    if changes := "".join(f"\n  {change}" for change in _changes(record.options, sweep.values)):
        raise InputError(
            f"{out} holds another sweep, and is left as it is:{changes}\n"
            "Choose another --out, or restore the spec."
        )
    return record


def continuing(sweep: Sweep, out: Path, extend: bool) -> Sweep:
    """What each run in `out` is continued with. Further deals pass over a run that its stopping rule has settled.

    Raises InputError if any run cannot take the extension, so that none is extended unless all can be.
    """
    members: list[Member] = []
    for member in sweep.members:
        with reading(out / member.name):
            plan, spec = read_plan(folder := RunFolder(out / member.name)), member.spec
            if plan.stages[-1].is_settled and len(spec.agents) == len(plan.spec.agents):
                spec = as_before(spec, plan.spec)
            if extend:
                extension_of(folder, spec)
        members.append(member._replace(spec=spec))
    return replace(sweep, members=members)


def _check_free(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out needs a new or empty folder.")
    if others := sorted(path.name for path in out.glob("*") if path.name != LOCK):
        held = "a run that is no sweep" if RunFolder(out).plan.exists() else f"other files ({others[0]})"
        raise InputError(f"{out} holds {held}, and is left as it is. Choose a new or empty folder for --out.")


def _changes(old: dict[str, list[int]], new: dict[str, list[int]]) -> Iterator[str]:
    for name in old | new:
        if old.get(name) != new.get(name):
            yield f"sweep.{name} was {old.get(name, 'not set')} and is now {new.get(name, 'not set')}"
    if old == new and list(old) != list(new):
        yield f"the options of [sweep] were in the order {', '.join(old)}"


def declare(sweep: Sweep, out: Path, key: Key | None, scheduler: str | None) -> SweepRecord:
    """Plan every run in the free folder `out`. Nothing is written unless the agents and judges can be reached."""
    first = _checked_draft(sweep, scheduler)
    assert first.secrets is not None
    settled = {"deals": first.spec.deals, "agents": first.spec.agents}
    with disk.new_folder(out) as draft:
        runs: list[DeclaredRun] = []
        for name, options, spec in counted(sweep.members, "Planning", "runs"):
            # Equal commitments mark two runs as copies of the same play, so each run has a salt of its own.
            secrets = first.secrets.model_copy(update={"seed_salt": commitments.new_salt()})
            folder = RunFolder(draft / name)
            with folder.locked():
                open_run(
                    folder, replace(first, spec=spec.model_copy(update=settled), secrets=secrets, key=key)
                )
            runs.append(DeclaredRun(name=name, options=options, plan=plan_digest(folder)))
        record = SweepRecord(format=SWEEP_FORMAT, game=first.spec.game, options=sweep.values, runs=runs)
        RunFolder(draft).forbid_conversion()
        disk.publish_json(draft / SWEEP, record.model_dump())
        if key:
            disk.publish(draft / SWEEP_SIGNATURE, _signature(record, key))
    disk.sync_folder(out.resolve().parent)
    return record


def _checked_draft(sweep: Sweep, scheduler: str | None) -> Draft:
    """A plan cannot be changed, so a misspelt model must be found before there is one."""
    spec = sweep.common
    judges = build_judges(spec.judges or (), spec, defaults=JudgeDefaults(reach=True, warn=False))
    draft = prepared(Draft(spec))
    with open_workers(scheduler, spec.game, judge_plugins(judges)) as workers:
        check_judges_on(workers, judges, spec.limits)
        spec = fitted_to_servers(draft.spec, workers)
        workers.require(partial(check_agents, spec), partial(check_budgets, spec))
    return replace(draft, spec=spec)


def _signature(record: SweepRecord, key: Key) -> bytes:
    return sign(record.digest.encode(), key, PLAN_NAMESPACE).encode()


def check_signed_by(key: Key, record: SweepRecord, out: Path) -> None:
    file = out / SWEEP_SIGNATURE
    if not file.is_file():
        raise InputError(
            f"{out} began without a signature, so it can no longer be signed. "
            "Continue it without --sign, or choose another --out."
        )
    # Ed25519 is deterministic, so the same key gives the same text.
    if file.read_bytes().split() != _signature(record, key).split():
        raise InputError(f"{file} is not this key's signature. Give the same key, or leave out --sign.")
