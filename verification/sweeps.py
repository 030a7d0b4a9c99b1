"""Verify a sweep: each of its runs, and that they are the runs that were declared before play."""

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..engine import InputError
from ..engine.activity import counted
from ..engine.wording import some
from ..games import find_game
from ..records import signing
from ..records.collections import (
    SWEEP,
    SWEEP_SIGNATURE,
    SweepRecord,
    joint_replay_root,
    joint_root,
    options_text,
    read_sweep,
)
from ..records.findings import Verification
from ..records.plan import Plan, plan_digest, read_plan
from ..records.progress import OnProgress, ignore
from ..replays import Damage
from ..replays.clutter import names_in
from ..replays.folder import RunFolder
from .retesting import retest
from .verifying import check_expected, expected_root, verify


@dataclass
class SweepVerification(Verification):
    """The counts are sums, and the roots cover all runs."""

    runs: dict[str, Verification] = field(default_factory=dict[str, Verification])  # by name


def verify_sweep(
    path: Path,
    *,
    expect: str | None = None,
    signers: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore,
) -> SweepVerification:
    """`path` is a sweep's folder. With `signers`, the sweep and every plan must be signed by one of them."""
    expect, found = expected_root(expect), SweepVerification()
    try:
        record = read_sweep(path)
        for run in record.runs:
            if not RunFolder(path / run.name).plan.exists():
                found.flag("incomplete", f"{run.name}, the run for {options_text(run.options)}, is missing")
                continue
            found.runs[run.name] = part = verify(
                path / run.name,
                signers=signers,
                workers=workers,
                scheduler=scheduler,
                on_progress=on_progress,
            )
            add_member(found, run.name, part)
        check_declared(path, record, found.runs, found, signers)
        if len(found.runs) == len(record.runs):
            add_roots(path, record, found.runs, found)
        found.ignored += [
            name for name in names_in(path) if name not in (SWEEP, SWEEP_SIGNATURE, *found.runs)
        ]
    except Damage as damage:
        found.flag(damage.status, str(damage))
    if signers is not None and found.plan_signature is None:
        found.flag("incomplete", "the sweep is not signed, and --signers asks for a signature")
    if expect is not None:
        check_expected(expect, found)
    return found


def add_member(found: Verification, name: str, part: Verification) -> None:
    """Count one run's findings into those of the whole. Each problem names its run."""
    found.merge(replace(part, problems=[f"{name}: {problem}" for problem in part.problems]))
    found.withheld += part.withheld
    found.ignored += [f"{name}/{each}" for each in part.ignored]


def retest_members(path: Path, checked: Mapping[str, Verification], found: Verification) -> None:
    """As `retest`, for each run of a sweep or packet. If the whole is damaged, nothing is run."""
    is_sound = found.status in ("verified", "partial")
    for name, part in checked.items() if is_sound else ():
        part.programs_run = retest(path / name, part)
        for problem in part.problems:
            found.flag(part.status, f"{name}: {problem}")
    found.programs_run = sum(part.programs_run or 0 for part in checked.values())
    if is_sound:
        found.formulas_compared = sum(part.formulas_compared or 0 for part in checked.values())


def check_declared(
    folder: Path,
    record: SweepRecord,
    present: Container[str],
    found: Verification,
    signers: str | os.PathLike[str] | None,
) -> None:
    """`folder` is a sweep's own or its unpacked packet, and `present` names the runs that were found in it."""
    first: tuple[str, Plan] | None = None
    seeds: dict[int, tuple[bytes, str]] = {}  # by deal: its seed, and the first run that shows it
    for run in (run for run in record.runs if run.name in present):
        member = RunFolder(folder / run.name)
        # What cannot be read, or is not installed, is among the run's own problems already.
        with suppress(Damage, InputError):
            plan = read_plan(member).up_to(0)
            first = first or (run.name, plan)
            options = {**find_game(plan.spec.game).defaults, **plan.spec.options}
            if plan_digest(member) != run.plan:
                found.flag("corrupt", f"{run.name} is not the run that {SWEEP} declares")
            elif plan.spec.game != record.game or not run.options.items() <= options.items():
                found.flag(
                    "corrupt", f"{run.name} is no run of {record.game} with {options_text(run.options)}"
                )
            elif differing := _differences(first[1], plan, record.options):
                found.flag("corrupt", f"{first[0]} and {run.name} also differ in {some(differing)}")
            # A packet may withhold the run's seed, but every match shows that of its deal.
            for header in (replay.header for replay in counted(member.matches(), "Comparing", "matches")):
                seed, other = seeds.setdefault(header.deal, (header.seed, run.name))
                if seed != header.seed and other != run.name:
                    found.flag("corrupt", f"{other} and {run.name} were not played on the same deals")
                    break
    if (file := folder / SWEEP_SIGNATURE).is_file():
        text = signing.read_signature(file)
        signed = signing.check(record.digest.encode(), text, signing.PLAN_NAMESPACE, signers)
        found.plan_signature = signed.words()
        if signed.failed:
            found.flag("corrupt", f"{SWEEP_SIGNATURE}: {signed.words()}")


def _differences(one: Plan, other: Plan, swept: Container[str]) -> list[str]:
    """What two plans differ in, apart from the swept options and the range of scores that follows from those."""

    def parts(plan: Plan) -> Mapping[str, object]:
        options = {name: value for name, value in plan.spec.options.items() if name not in swept}
        stated = plan.spec.model_dump(exclude={"stopping": {"score_range"}})
        return stated | {"options": options, "tasks": list(plan.schedule.tasks)}

    ours, theirs = parts(one), parts(other)
    return [name for name in ours if ours[name] != theirs[name]]


def add_roots(
    folder: Path, sweep: SweepRecord | None, parts: Mapping[str, Verification], found: Verification
) -> None:
    """The roots over all runs, and those that a sweep had before each of its extensions."""
    found.root = joint_root(sweep, [part.root for part in parts.values()])
    found.replay_root = joint_replay_root([part.replay_root for part in parts.values()])
    if sweep is None or found.status not in ("verified", "partial"):
        return
    for stages in _before_each_extension([read_plan(RunFolder(folder / name)) for name in parts]):
        then = list(zip(parts.values(), stages, strict=True))
        root = joint_root(sweep, [[*part.earlier_roots, part.root][stage] for part, stage in then])
        played = joint_replay_root(
            [[*part.earlier_replay_roots, part.replay_root][stage] for part, stage in then]
        )
        found.earlier_roots.append(str(root))
        found.earlier_replay_roots.append(str(played))


def _before_each_extension(plans: Sequence[Plan]) -> Iterator[list[int]]:
    """The stage at which each run then stood. One that was settled or finished may sit an extension out.

    An extension of the sweep gives its runs one size, and takes them in their order. Times are to the second, so
    they only tell which runs sat one out. Each run's own order comes from its history.
    """
    waiting = [
        [(s.extension.time, (len(s.spec.agents), s.spec.deals)) for s in plan.stages if s.extension]
        for plan in plans
    ]
    stages = [0] * len(plans)
    while any(waiting):
        yield list(stages)
        (_, size), first = min((own[0], run) for run, own in enumerate(waiting) if own)
        later: list[str] = []  # when the runs that it has taken were next extended, by which time it was over
        for run, own in enumerate(waiting):
            if run >= first and own and own[0][1] == size and all(own[0][0] <= time for time in later):
                own.pop(0)
                stages[run] += 1
                later += [time for time, _ in own[:1]]
