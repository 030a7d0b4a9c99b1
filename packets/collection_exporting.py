"""Make one packet of several runs. It holds each run's ordinary packet, unpacked, in a folder of its own.

They are not archives within an archive, so the limits on entries and compression hold for the whole.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ..engine import InputError
from ..engine.errors import suggest
from ..records import signing
from ..records.collections import (
    MAX_RUNS,
    SWEEP,
    SWEEP_SIGNATURE,
    SweepRecord,
    is_sweep,
    joint_root,
    member_names,
    read_sweep,
    runs_in,
)
from ..records.findings import Verification
from ..records.plan import read_secrets
from ..records.progress import OnProgress
from ..records.saved import SavedRun, reading
from ..replays.disk import pretty
from ..replays.drafts import scratch
from ..reports.method import CURRENT, EDITION
from ..verification.sweeps import check_declared
from .collection_format import (
    COLLECTION_FORMAT,
    COMBINED,
    README,
    CollectionManifest,
    PackedRun,
    combined_table,
    readme,
)
from .exporting import Drafted, Exported, closed_run, sealing, unused_warnings, write_draft, write_packet
from .manifest import files_in
from .policy import Policy, words_of
from .redacting import withhold_deals_with_findings
from .review import ExportBlocked, Objection, Review
from .tables import as_json, resampling

SAME_DEAL = "another run of this packet withholds the same deal"


@dataclass(frozen=True)
class ExportedRun:
    name: str  # within the packet
    source: Path
    root: str
    packet_root: str
    matches: int
    withheld: int


@dataclass(frozen=True)
class ExportedCollection(Exported):
    """The counts are sums, and the roots cover all runs."""

    runs: list[ExportedRun] = field(kw_only=True)


class _Member(NamedTuple):
    name: str
    saved: SavedRun
    policy: Policy
    review: Review


def export_collection(
    paths: Sequence[Path],
    out: Path,
    include: Iterable[str],
    withhold: Iterable[str],
    accept: Iterable[str],
    patterns: Iterable[str],
    sign: str | os.PathLike[str] | None,
    workers: int | None,
    on_progress: OnProgress,
) -> ExportedCollection:
    """As `export`. Every choice holds for every run, but `NAME/match:3` withholds a match of one."""
    accepted = set(words_of(accept))
    runs, sweep = _runs(paths, out)
    key = None if sign is None else signing.load_key(sign)
    members = _members(runs, words_of(include), words_of(withhold), patterns)
    _withhold_shared_deals(members)
    with reading(paths[0]), scratch() as draft:
        drafts = _write_members(members, draft, accepted, key, workers, on_progress)
        if sweep:
            _write_declaration(sweep, paths[0], draft)
        _write_combined(members, draft)
        manifest = CollectionManifest(
            format=COLLECTION_FORMAT,
            product=f"darkforest {version('darkforest')}",
            edition=EDITION,
            root=str(joint_root(sweep, [each.manifest.root for each in drafts])),
            runs=list(map(_packed, members, drafts)),
            resampling=resampling(),
            files={},
        )
        (draft / README).write_bytes(readme(manifest, sweep is not None))
        manifest = manifest.model_copy(update={"files": files_in(draft)})
        write_packet(
            out, [*sealing(manifest.stored(), key), *((name, draft / name) for name in manifest.files)]
        )
    undeclared = [
        f"{path} is exported among other runs, so the packet lacks its {SWEEP}, which shows that no value is "
        "missing. To publish that too, export the sweep alone."
        for path in paths
        if is_sweep(path) and not sweep
    ]
    unused = unused_warnings(drafts, accepted, members[0].policy.findings)
    return _result(out, manifest, members, drafts, key, [*undeclared, *unused])


def _runs(paths: Sequence[Path], out: Path) -> tuple[dict[str, SavedRun], SweepRecord | None]:
    """By their names in the packet, which come from the record, since the name of a folder may be private."""
    sweep = None
    if len(paths) == 1:
        with reading(paths[0]):
            sweep = read_sweep(paths[0])
    folders = [run for path in paths for run in (runs_in(path) if is_sweep(path) else [path])]
    if len(folders) > MAX_RUNS:
        raise InputError(
            f"a packet holds at most {MAX_RUNS} runs, and these are {len(folders):,}. Make several."
        )
    if unbegun := [folder for folder in folders if sweep and not SavedRun(folder).folder.stretches()]:
        raise InputError(
            f"{unbegun[0]} has no match yet, and a sweep is exported only with every value. Run the sweep again "
            f"to continue. Or name its closed runs one by one, which publishes them without {SWEEP}."
        )
    runs = [closed_run(folder, out) for folder in folders]
    games = [re.sub("[^a-z0-9]+", "-", run.plan.spec.game.partition("@")[0].lower()) for run in runs]
    names = member_names([f"{number}-{game}" for number, game in enumerate(games, 1)])
    return dict(zip([run.name for run in sweep.runs] if sweep else names, runs, strict=True)), sweep


def _members(
    runs: dict[str, SavedRun], include: list[str], withhold: list[str], patterns: Iterable[str]
) -> list[_Member]:
    patterns = [patterns] if isinstance(patterns, str) else list(patterns)
    chosen = [word.rpartition("/") for word in withhold]
    for name, slash, what in chosen:
        if slash and name not in runs:
            raise InputError(
                f"--withhold {name[:100]}/...: the packet has no such run. {suggest(name, runs)}"
            )
        if slash and not what.startswith("match:"):
            raise InputError(
                f"--withhold {name}/{what[:100]}: only matches are withheld run by run, as in {name}/match:3. "
                "Leave out the run's name."
            )
    members: list[_Member] = []
    salt = None
    for name, saved in runs.items():
        try:
            policy = Policy(saved.plan, include, [what for run, _, what in chosen if run in ("", name)])
        except InputError as error:
            raise InputError(f"{saved.path}: {error}") from None
        with reading(saved.path):
            # With one salt a text has one id, and cannot be withheld in one run and accepted in another.
            salt = salt or read_secrets(saved.folder).seed_salt
            members.append(_Member(name, saved, policy, Review(saved, patterns, salt)))
    return members


def _withhold_shared_deals(members: Sequence[_Member]) -> None:
    """Runs with one seed have the same deals, so each would give away a deal that only another withholds.

    A run that withholds any deal withholds its seed too.
    """
    by_seed: defaultdict[str, list[_Member]] = defaultdict(list)
    for member in members:
        with reading(member.saved.path):
            by_seed[read_secrets(member.saved.folder).seed].append(member)
    for group in (group for group in by_seed.values() if len(group) > 1):
        hidden = [each for each in group if each.policy.why("matches")]
        if hidden and (shown := [each for each in group if each not in hidden]):
            raise InputError(
                f"{hidden[0].saved.path} withholds its matches ({hidden[0].policy.why('matches')}), and "
                f"{shown[0].saved.path} has the same seed, so it would give their deals away. "
                "Publish the matches of both, which for an exam takes --include tasks, or give --withhold matches."
            )
        for _, saved, policy, review in group:
            # A redaction finds these too, but only when other runs of the packet may have been written already.
            with reading(saved.path):
                withhold_deals_with_findings(saved, policy, review)
        deals = {deal for member in group for deal in member.policy.deals}
        for member in group:
            member.policy.deals = dict.fromkeys(deals, SAME_DEAL) | member.policy.deals


def _write_members(
    members: Sequence[_Member],
    draft: Path,
    accepted: set[str],
    key: signing.Key | None,
    workers: int | None,
    on_progress: OnProgress,
) -> list[Drafted]:
    """Raises ExportBlocked with the findings of all runs, so that one further command can settle them."""
    drafts: list[Drafted] = []
    blocking: dict[str, Objection] = {}
    for name, saved, policy, review in members:
        try:
            with reading(saved.path):
                drafts.append(
                    write_draft(saved, draft / name, policy, review, accepted, workers, on_progress)
                )
        except ExportBlocked as blocked:
            for each in blocked.findings:
                first = blocking.setdefault(each.id, replace(each, place=f"{name}, {each.place}", places=0))
                first.places += each.places
                first.can_withhold &= each.can_withhold
                first.can_accept &= each.can_accept
            continue
        for file, content in sealing(drafts[-1].manifest.stored(), key):
            (draft / name / file).write_bytes(content)
    if blocking:
        raise ExportBlocked(list(blocking.values()))
    return drafts


def _write_declaration(sweep: SweepRecord, source: Path, draft: Path) -> None:
    found = Verification()
    check_declared(source, sweep, [run.name for run in sweep.runs], found, None)
    if found.problems:
        raise InputError(f"{source} is {found.status}, so it is not exported: {found.problems[0]}.")
    (draft / SWEEP).write_bytes(pretty(sweep.model_dump()))
    if (signature := source / SWEEP_SIGNATURE).is_file():
        # The check has shown that it holds a signature and nothing else.
        (draft / SWEEP_SIGNATURE).write_bytes(signing.read_signature(signature).encode())


def _write_combined(members: Sequence[_Member], draft: Path) -> None:
    try:
        table = combined_table([draft / member.name for member in members], CURRENT)
    except InputError as error:
        problem = str(error)
        # Longest first, since one name may begin with another.
        for name, saved, *_ in sorted(members, key=lambda member: -len(member.name)):
            problem = problem.replace(str(draft / name), str(saved.path))
        raise InputError(f"these runs have no table in common, so nothing was exported: {problem}") from None
    (draft / COMBINED).write_bytes(pretty(as_json(table)))


def _packed(member: _Member, drafted: Drafted) -> PackedRun:
    spec, manifest = member.saved.plan.spec, drafted.manifest
    return PackedRun(
        name=member.name,
        game=spec.game,
        options=spec.options,
        root=manifest.root,
        packet_root=manifest.packet_root,
        size_chosen_after_results=member.saved.plan.was_resized,
    )


def _result(
    out: Path,
    manifest: CollectionManifest,
    members: Sequence[_Member],
    drafts: Sequence[Drafted],
    key: signing.Key | None,
    warnings: list[str],
) -> ExportedCollection:
    runs: list[ExportedRun] = []
    withheld = Counter[tuple[str, str]]()
    for member, (own, *_) in zip(members, drafts, strict=True):
        withheld.update({(each.what, each.why): each.count for each in own.withheld})
        hidden = sum(each.count for each in own.withheld if each.what == "matches")
        shown = own.included.get("matches", 0)
        runs.append(ExportedRun(member.name, member.saved.path, own.root, own.packet_root, shown, hidden))
    return ExportedCollection(
        packet=out,
        bytes=out.stat().st_size,
        root=manifest.root,
        packet_root=manifest.packet_root,
        matches=sum(run.matches for run in runs),
        withheld=sum(run.withheld for run in runs),
        withholdings=[{"what": what, "count": n, "why": why} for (what, why), n in sorted(withheld.items())],
        accepted=sorted({finding.id for each in drafts for finding in each.manifest.accepted}),
        signed_by=key.fingerprint if key else None,
        warnings=[*dict.fromkeys(warning for each in drafts for warning in each.warnings), *warnings],
        runs=runs,
    )
