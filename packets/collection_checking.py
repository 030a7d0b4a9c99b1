"""Verify a packet of several runs, offline: each run's packet, the list of runs, and the combined table."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..engine import InputError
from ..records.collections import SWEEP, SWEEP_SIGNATURE, read_sweep
from ..records.plan import read_plan
from ..records.progress import OnProgress, ignore
from ..replays import Damage, disk
from ..replays.clutter import walk
from ..replays.drafts import scratch
from ..replays.folder import RunFolder
from ..replays.packet import beside, clutter_in_archive, folder_of
from ..replays.shortages import raise_if_shortage
from ..reports.method import METHODS
from ..verification.sweeps import add_member, add_roots, check_declared
from ..verification.verifying import expected_root, flagging
from .checking import check_files, check_signature, conclude, holds, restored, verify_packet
from .collection_format import (
    COMBINED,
    FIRST_EDITION,
    README,
    CollectionManifest,
    combined_table,
    read_collection,
    readme,
)
from .manifest import MANIFEST, converted_files, files_in
from .questions import answers, share_of, sound_answers
from .results import CollectionVerification, PacketVerification, Question
from .tables import Recount, resampling

_Signers = str | os.PathLike[str] | None


def verify_collection(
    path: Path,
    *,
    expect: str | None = None,
    signers: _Signers = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore,
) -> CollectionVerification:
    """As `verify_packet`. What a reader keeps beside the packet is checked when one run is verified by itself."""
    expect, found = expected_root(expect), CollectionVerification()
    check = partial(
        verify_packet, signers=signers, workers=workers, scheduler=scheduler, on_progress=on_progress
    )
    with flagging(found), scratch() as place:
        _check(path, place / "packet", check, signers, found)
    conclude(found, expect)
    found.questions = _answers(found)
    return found


def _check(
    path: Path,
    spare: Path,
    check: Callable[[Path], PacketVerification],
    signers: _Signers,
    found: CollectionVerification,
) -> None:
    folder = folder_of(path)
    files, (manifest, stated) = files_in(folder), read_collection(folder)
    found.packet_root, found.stated_root, found.edition = (
        manifest.packet_root,
        manifest.root,
        manifest.edition,
    )
    converted = converted_files(folder, files, manifest.files)
    # The tables are about what the packet itself holds, so they are computed away from a reader's judgments.
    if converted or beside(folder).path.exists():
        folder = restored(folder, spare, converted)
        files, found.converted = files_in(folder), list(converted)
    for run in manifest.runs:
        if RunFolder(folder / run.name).is_packet:
            found.runs[run.name] = part = check(folder / run.name)
            _add(found, run.name, part)
        else:
            found.flag("incomplete", f"the run {run.name} is missing")
    found.ignored = list(clutter_in_archive(path)) if path.is_file() else walk(path)[1]
    if found.status == "verified":
        _check_runs(folder, manifest, signers, found)
    if found.status == "verified":
        _check_combined(folder, manifest, found)
    _check_files(files, manifest, stated, found)
    check_signature(folder, signers, found)


def _add(found: CollectionVerification, name: str, part: PacketVerification) -> None:
    add_member(found, name, part)
    found.numbers += part.numbers
    found.recomputed += [f"{name}/{file}" for file in part.recomputed]
    found.attested += [f"{name}/{file}" for file in part.attested]
    found.unpublished = sorted({*found.unpublished, *part.unpublished})
    found.same_resampling &= part.same_resampling
    found.reports += part.reports
    found.reports_with_problems += part.reports_with_problems


def _check_runs(
    folder: Path, manifest: CollectionManifest, signers: _Signers, found: CollectionVerification
) -> None:
    """That these runs, each of which has verified, are the ones that the packet says it holds."""
    for run in manifest.runs:
        part, plan = found.runs[run.name], read_plan(RunFolder(folder / run.name))
        stated = (run.root, run.packet_root, run.game, run.options, run.size_chosen_after_results)
        actual = (part.root, part.packet_root, plan.spec.game, plan.spec.options, plan.was_resized)
        if stated != actual or manifest.edition != part.edition:
            found.flag("corrupt", f"{run.name} is not the run that {MANIFEST} lists")
    sweep = read_sweep(folder) if (folder / SWEEP).exists() else None
    if sweep:
        declared = [run.name for run in sweep.runs]
        for name in (name for name in declared if name not in found.runs):
            found.flag("incomplete", f"{SWEEP} declares the run {name}, which is missing")
        if list(found.runs) != [name for name in declared if name in found.runs]:
            found.flag("corrupt", f"{MANIFEST} does not list the runs that {SWEEP} declares, in their order")
        check_declared(folder, sweep, found.runs, found, signers)
    add_roots(folder, sweep, found.runs, found)
    if manifest.root != found.root:
        found.flag("corrupt", f"{MANIFEST} states the root {manifest.root}, but the runs give {found.root}")
    proper, file = readme(manifest, sweep is not None), folder / README
    if not file.is_file():
        found.flag("incomplete", f"{README} is missing")
    elif not holds(file, proper):
        found.flag("corrupt", f"{README} does not say what {MANIFEST} says")


def _check_combined(folder: Path, manifest: CollectionManifest, found: CollectionVerification) -> None:
    if manifest.edition < FIRST_EDITION:
        raise Damage("corrupt", f"{MANIFEST} names edition {manifest.edition}, which had no such packets")
    try:
        actual = combined_table([folder / run.name for run in manifest.runs], METHODS[manifest.edition])
    except InputError as error:
        raise_if_shortage(error)
        problem = str(error).replace(f"{folder}{os.sep}", "")
        raise Damage("corrupt", f"{COMBINED} cannot be recomputed: {problem}") from None
    found.same_resampling &= manifest.resampling == resampling()
    recount = Recount(manifest.resampling == resampling())
    for difference in recount.differences(disk.read_json(folder / COMBINED), actual):
        found.flag("corrupt", f"{COMBINED}: {difference}")
    found.numbers += recount.numbers
    found.recomputed.append(COMBINED)
    found.unpublished = sorted({*found.unpublished, *recount.left_out})


def _check_files(
    files: dict[str, str], manifest: CollectionManifest, stated: object, found: CollectionVerification
) -> None:
    runs = {run.name for run in manifest.runs}
    sound = {name for name, part in found.runs.items() if not part.problems}
    own = {README, COMBINED, *((SWEEP, SWEEP_SIGNATURE) if SWEEP in files else ())}
    within, reported = (tuple(f"{name}/" for name in names) for names in (runs, runs - sound))
    check_files(files, manifest, stated, found, lambda name: name in own or name.startswith(within), reported)


def _answers(found: CollectionVerification) -> list[Question]:
    """The four questions, for all runs together."""
    if found.status in ("incomplete", "corrupt"):
        return answers(found, None, None)
    judging = (
        f"`darkforest judge PACKET/{next(iter(found.runs))}`, and so on, can score {share_of(found)} again. "
        "Without --judge, it lists that run's judges and how many deals each saw."
    )
    attested = f"{COMBINED} counts no withheld match. The runs' tables that do are only attested."
    return sound_answers(found, judging, attested, _gaps(found))


def _gaps(found: CollectionVerification) -> list[str]:
    """What the runs lack. A line is given once, under the runs that it holds for."""
    runs_by_line: dict[str, list[str]] = {}
    for name, part in found.runs.items():
        for line in part.questions[3].details:
            # A run was checked by itself, and does not know that the root over all of them was expected.
            if not (found.expected and "--expect" in line):
                runs_by_line.setdefault(line, []).append(name)
    sections: dict[str, list[str]] = {}
    for line, names in sorted(runs_by_line.items(), key=lambda item: -len(item[1])):
        heading = "In each run:" if len(names) == len(found.runs) else f"In {', '.join(names)}:"
        sections.setdefault(heading, [heading]).append(f"  {line}")
    own = set(found.unpublished).difference(*(part.unpublished for part in found.runs.values()))
    lines = [f"Missing: {COMBINED} leaves out {', '.join(sorted(own))}."] if own else []
    return lines + [line for section in sections.values() for line in section]
