"""Verify replay files or a run, offline: no agent is asked, and no code that a file names is run."""

import os
import re
from bisect import bisect_left
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import pairwise
from pathlib import Path

from blake3 import blake3

from ..engine import InputError
from ..engine.activity import counted
from ..records.call_index import CallIndex
from ..records.challenges import challenges_of
from ..records.findings import Verification
from ..records.logs import checked
from ..records.origins import Import, Readjudication
from ..records.plan import Plan, read_plan, read_seed, stored_agents
from ..records.plan_signing import check_plan_signature
from ..records.progress import OnProgress, Progress, ignore
from ..records.saved import DamagedRun, SavedRun, loose_replays, run_folder
from ..records.schedule import overlap
from ..records.spec import BotAgent
from ..replays import Damage, commitments, disk, read_matches
from ..replays.calllog import forget_checks, read_logs
from ..replays.clutter import walk
from ..replays.drafts import is_being_written
from ..replays.folder import RunFolder, RunManifest, WithheldFile
from ..replays.packet import is_packet
from ..replays.shortages import raise_if_shortage
from ..tournaments.play.opening import script_of
from ..workers.processes import LocalWorkers
from .attempts import check_attempts
from .calls import CallChecker
from .history import EarlierRoots, check_decisions, check_stages
from .judgments import check_judgments
from .matches import RunChecker, check_matches
from .on_cluster import checked_on
from .retesting import retest


def verify(
    path: str | os.PathLike[str],
    *,
    expect: str | None = None,
    signers: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    run_tests: bool = False,
    on_progress: OnProgress = ignore,
) -> Verification:
    """Check every hash and re-execute every match. `expect` is a root or replay root obtained elsewhere.

    With `signers`, an allowed-signers or .pub file, the plan must be signed by one of them. `workers` and `scheduler`
    are as for `run`. Only with `run_tests` are submitted programs run again, in the sandbox.
    """
    path = Path(path)
    expect = expected_root(expect)
    if is_packet(path):
        raise InputError(f"{path} is a packet, whose tables need checking too: use darkforest.verify.")
    if files := loose_replays(path):
        if scheduler is not None:
            raise InputError(f"{path} is no run, and only a run is shared out. Leave out --scheduler.")
        found = _verify_files(files)
    else:
        found = Verification()
        verify_folder(run_folder(path), found, workers, on_progress, signers, scheduler)
        with suppress(PermissionError, FileNotFoundError):  # someone else's folder, or a passing one
            found.ignored = walk(path)[1]
    if run_tests:
        retest(path, found)
    if signers is not None and found.plan_signature is None:
        found.flag("incomplete", "there is no signed plan, and --signers asks for a signature")
    if expect is not None:
        check_expected(expect, found)
    return found


def check_expected(expect: str, found: Verification, others: str = "") -> None:
    if expect == found.replay_root:
        found.expected = "the matches alone"
    elif expect == found.root:
        found.expected = "the plan, matches, attempts and calls"
    elif expect in found.earlier_roots or expect in found.earlier_replay_roots:
        roots = found.earlier_roots if expect in found.earlier_roots else found.earlier_replay_roots
        found.expected = f"only what was played before extension {roots.index(expect) + 1}"
    elif found.root is None:
        found.flag("incomplete", f"there is no root to compare with the expected {expect}")
    else:
        found.flag("corrupt", f"expected the root {expect}, but this record's is {found.root}{others}")


def expected_root(expect: str | None) -> str | None:
    if expect is not None and not re.fullmatch("[0-9a-f]{64}", expect := expect.strip().lower()):
        raise InputError(
            "--expect needs a whole root: 64 hexadecimal digits, as `run` or `export` prints it."
        )
    return expect


def verify_folder(
    folder: RunFolder,
    found: Verification,
    workers: int | None,
    on_progress: OnProgress,
    signers: str | os.PathLike[str] | None,
    scheduler: str | None = None,
) -> None:
    """Check a run, or the run within an unpacked packet, and add to `found`."""
    forget_checks()
    if scheduler is not None:
        folder = RunFolder(folder.path.resolve())  # a worker has another working folder
    with flagging(found):
        _verify_run(folder, found, workers, scheduler, on_progress)
        if found.status == "verified":
            _check_challenges(folder, found)
        if signed := check_plan_signature(folder, signers):
            later = ". It covers no extension" if len(folder.manifests()) > 1 else ""
            found.plan_signature = signed.words() + later
            if signed.failed:
                found.flag("corrupt", f"plan.sig: {signed.words()}")


@contextmanager
def flagging(found: Verification) -> Generator[None]:
    """Damage or an unreadable file ends the checks, and is a finding."""
    try:
        yield
    except Damage as damage:
        found.flag(damage.status, str(damage))
    except OSError as error:
        raise_if_shortage(error)
        found.flag("incomplete", f"{error.filename} cannot be read: {error.strerror}")


def _check_challenges(folder: RunFolder, found: Verification) -> None:
    try:
        if folder.challenges.exists():
            challenges_of(SavedRun(folder.path, with_reader=False))
    except DamagedRun as error:
        found.flag("corrupt", error.problem)
    except InputError as error:
        raise_if_shortage(error)
        found.flag("corrupt", str(error))


def _verify_files(files: list[Path]) -> Verification:
    found, root = Verification(), blake3()
    for path in counted(files, "Verifying", "files"):
        try:
            with path.open("rb") as stream:
                part, digests = check_matches(str(path), read_matches(stream))
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
        found.merge(part)
        root.update(b"".join(digests))
    if found.status == "verified":
        found.root = found.replay_root = root.hexdigest()
    return found


def _verify_run(
    folder: RunFolder,
    found: Verification,
    workers: int | None,
    scheduler: str | None,
    on_progress: OnProgress,
) -> None:
    # A run in progress logs a match's calls, then saves the match, and writes the manifest last. Looking in the
    # opposite order finds everything that the part already seen depends on.
    is_closed = folder.manifest.exists()
    folder = folder.as_listed_now()
    is_closed = is_closed and folder.manifest.exists()  # An extension may have begun in between.
    plan = read_plan(folder)
    seed = call_checker = None
    excluded: set[int] = set()
    reported: list[Damage] = []

    def report(damage: Damage, consequence: str = "") -> None:
        reported.append(damage)
        found.flag(damage.status, f"{damage}{consequence}")

    origin = plan.record.origin
    found.origin = origin.label() if origin else None
    try:
        seed = None if folder.is_packet and not folder.secrets.exists() else read_seed(folder, plan)
    except Damage as damage:
        report(damage, ", so the deals cannot be checked against the plan")
    try:
        index = CallIndex(folder.calls, lambda calls: check_attempts(plan.schedule, calls, found))
        if isinstance(origin, Readjudication):
            # Its calls were made under the original's rules, and are checked there.
            excluded = {record["match"] for record in read_logs(folder.calls, ("excluded",))}
        elif isinstance(origin, Import):
            pass  # no call was ours
        elif folder.is_packet and not folder.replay_files():
            pass  # there is no view to rebuild a prompt from
        elif origin or not all(isinstance(agent, BotAgent) for agent in plan.spec.agents):
            call_checker = CallChecker(
                plan, index.records, script_of(folder, plan), _unbuildable(folder, plan)
            )
    except Damage as damage:
        report(damage, ", so the prompts cannot be checked")
    try:
        for _ in checked(read_logs(folder.notes)):
            pass
    except Damage as damage:
        report(damage)
    _check_coverage(folder, plan, excluded, found)
    _check_withheld(folder, plan, found)
    earlier = EarlierRoots(folder, plan)

    def digests() -> Iterator[bytes]:
        files = folder.replay_files()
        checker = RunChecker(plan.schedule, seed, call_checker, folder.is_packet and not plan.schedule.tasks)
        if scheduler is not None:
            checking = checked_on(scheduler, folder, checker, files)
        else:
            # The index of the call log would travel with every file, which costs more than processes gain.
            local = LocalWorkers(1 if call_checker else workers)
            checking = local.map_in_order(checker.check, files, plan.schedule.matches)
        with closing(checking) as parts:
            for file in folder.stretches():
                if isinstance(file, WithheldFile):
                    yield from earlier.add(file.matches, file.digests())
                    continue
                part, sealed = next(parts)
                found.merge(part)
                on_progress(Progress(found.matches, plan.schedule.matches - found.withheld))
                yield from earlier.add(file.matches, sealed)

    try:
        manifest = folder.manifest_for(digests())
    except Damage as damage:
        # The manifest is computed from files that were read above, so the same damage may be met again.
        if not any(damage.args == earlier.args for earlier in reported):
            raise
        return
    if found.status != "corrupt":  # or every judgment of a changed match would be reported too
        earlier.check(manifest, found)
        check_stages(folder, plan, found)
        check_decisions(folder, plan, is_closed, found)
        check_judgments(folder, plan.spec, found)
    if is_closed:
        found.root, found.replay_root = manifest["root"], manifest["replay_root"]
        _check_manifest(disk.read_json(folder.manifest), manifest, found)
    elif is_being_written(folder.path) or folder.manifest.exists():
        found.flag("incomplete", "the run is being played by another process. Try again when that has ended")
    else:
        found.flag(
            "incomplete", "there is no manifest.json: the run is not finished. Run it again to continue"
        )


def _unbuildable(folder: RunFolder, plan: Plan) -> set[str]:
    """The agents whose prompts cannot be rebuilt, since a packet withholds their instructions."""
    stored = stored_agents(folder)
    agents = zip(plan.spec.agents, stored, strict=True)
    return {agent.name for agent, entry in agents if "instructions" in commitments.withheld_in(entry)}


def _check_withheld(folder: RunFolder, plan: Plan, found: Verification) -> None:
    """A deal is withheld whole, so a publisher cannot hide just the seats in which an agent lost."""
    withheld, deal = plan.counted(file.matches for file in folder.withheld_files()), plan.schedule.deal
    found.withheld = sum(map(len, withheld))
    shown = plan.counted(file.matches for file in folder.replay_files()) if withheld else []
    hidden, open_ = (
        [range(deal(each[0]), deal(each[-1]) + 1) for each in side] for side in (withheld, shown)
    )
    for deals in overlap(hidden, open_):
        found.flag("corrupt", f"deal {deals[0]} is only partly withheld")


def _check_coverage(folder: RunFolder, plan: Plan, excluded: set[int], found: Verification) -> None:
    for name in folder.strangers():
        found.flag("corrupt", f"{name} is no part of this run")
    reached = 0
    for file in folder.stretches():
        if isinstance(file, WithheldFile) and file.matches.stop > plan.schedule.numbers:
            found.flag("corrupt", f"{file.name} lists matches that are not in the plan")
        if file.matches.start < reached:
            found.flag("corrupt", f"{file.name}: match {file.matches.start} is in the run twice")
        reached = max(reached, file.matches.stop)
    gaps = plan.missing(folder)
    if excluded:
        # By stretches, and never match by match: a stranger's plan may name a hundred million.
        ordered = sorted(excluded)
        cuts = [ordered[bisect_left(ordered, gap.start) : bisect_left(ordered, gap.stop)] for gap in gaps]
        for match in sorted(excluded.difference(*cuts)):
            found.flag(
                "corrupt", f"match {match} is logged as excluded, but is not an absent match of this run"
            )
        ends = [[gap.start - 1, *cut, gap.stop] for gap, cut in zip(gaps, cuts, strict=True)]
        gaps = [range(a + 1, b) for each in ends for a, b in pairwise(each) if a + 1 < b]
    if gaps:
        spans = [f"{gap[0]} to {gap[-1]}" if len(gap) > 1 else str(gap[0]) for gap in gaps]
        listed = ", ".join(spans[:10]) + (", ..." if len(spans) > 10 else "")
        count = f"{sum(map(len, gaps))} of {plan.schedule.matches} scheduled matches are missing"
        found.flag("incomplete", f"{count}: match {listed}")


_MANIFEST_PARTS = {
    "plan": "plan.json is not the plan that manifest.json lists",
    "calls": "the call log is not the one that manifest.json lists",
    "history": "history/ is not the one that the manifest lists",
    "matches": "the number of matches is not the one that manifest.json states",
    "replay_root": "the matches do not give the replay_root that manifest.json states",
}


def _check_manifest(stated: Mapping[str, object], actual: RunManifest, found: Verification) -> None:
    wrong = [part for part in _MANIFEST_PARTS if stated.get(part) != actual.get(part)]
    # Matches that are already reported as lost or changed explain these two.
    explained = ("matches", "replay_root") if found.status != "verified" else ()
    for part in wrong:
        if part not in explained:
            found.flag("corrupt", _MANIFEST_PARTS[part])
    if not wrong and stated != actual:
        found.flag("corrupt", f"manifest.json was changed: its own contents give the root {actual['root']}")
