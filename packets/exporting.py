"""Make a release packet. The same run, choices and release of darkforest always give the same bytes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from ..engine import InputError
from ..engine.activity import counted
from ..engine.wording import shell
from ..judges.store import extent_of
from ..records import signing
from ..records.progress import OnProgress, ignore
from ..records.saved import SavedRun, reading
from ..replays.archive import write_archive
from ..replays.clutter import names_in, some_of
from ..replays.disk import pretty
from ..replays.drafts import is_being_written, scratch
from ..replays.packet import is_packet
from ..reports.method import CURRENT, EDITION
from ..tournaments import verify
from ..tournaments.play.closing import can_close
from .manifest import (
    FORMAT,
    MANIFEST,
    RULEBOOK,
    SIGNATURE,
    Accepted,
    Manifest,
    Published,
    Withheld,
    file_of,
    files_in,
    rulebook_of,
)
from .policy import Policy, words_of
from .redacting import Redaction
from .review import Review
from .summary import EDITIONS
from .tables import as_json, attestable, due, packet_tables, resampling


class Withholding(TypedDict):
    what: str
    count: int
    why: str


@dataclass(frozen=True)
class Exported:
    packet: Path
    bytes: int
    root: str
    packet_root: str
    matches: int  # included in full
    withheld: int  # matches
    withholdings: list[Withholding]
    accepted: list[str]
    signed_by: str | None  # the key's fingerprint
    warnings: list[str]
    status: str = "exported"  # a blocked export raises ExportBlocked instead


def export(
    run: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    include: Iterable[str] = (),
    withhold: Iterable[str] = (),
    accept: Iterable[str] = (),
    patterns: Iterable[str] = (),
    sign: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    on_progress: OnProgress = ignore,
) -> Exported:
    """Write the packet of a closed run that verifies. Raises ExportBlocked while the review has a finding."""
    out, accepted = Path(out), set(words_of(accept))
    saved = closed_run(Path(run), out)
    policy = Policy(saved.plan, include, withhold)
    key = None if sign is None else signing.load_key(sign)
    with reading(saved.path):
        review = Review(saved, patterns)
    with reading(saved.path), scratch() as place:
        drafted = write_draft(saved, place / "packet", policy, review, accepted, workers, on_progress)
        manifest = drafted.manifest
        files = [(name, place / "packet" / name) for name in manifest.files]
        write_packet(out, [*sealing(manifest.stored(), key), *files])
    return Exported(
        packet=out,
        bytes=out.stat().st_size,
        root=manifest.root,
        packet_root=manifest.packet_root,
        matches=manifest.included.get("matches", 0),
        withheld=sum(each.count for each in manifest.withheld if each.what == "matches"),
        withholdings=[
            {"what": each.what, "count": each.count, "why": each.why} for each in manifest.withheld
        ],
        accepted=[each.id for each in manifest.accepted],
        signed_by=key.fingerprint if key else None,
        warnings=[*drafted.warnings, *unused_warnings([drafted], accepted, policy.findings)],
    )


class Drafted(NamedTuple):
    manifest: Manifest
    warnings: list[str]
    found: set[str]  # the ids of the findings in what goes out
    met: set[str]  # and of those for which something was withheld


def write_draft(
    saved: SavedRun,
    draft: Path,
    policy: Policy,
    review: Review,
    accepted: set[str],
    workers: int | None,
    on_progress: OnProgress,
) -> Drafted:
    """Verify the run, and fill the new folder `draft` with the files that its packet's manifest lists."""
    judged = _extent_of_judgments(saved)
    found = verify(saved.path, workers=workers, on_progress=on_progress)
    if found.status != "verified":
        raise InputError(f"{saved.path} is {found.status}, so it is not exported: {found.problems[0]}.")
    # Tables are computed from this draft, so they can hold nothing that it withholds.
    draft.mkdir()
    redaction = Redaction(saved, draft, policy, review)
    redaction.write()
    tables = _write_tables(saved, draft, review)
    if _extent_of_judgments(saved) != judged:
        raise InputError(
            f"a judge wrote to {saved.path} during the export, so nothing was exported. "
            "Try again when it has ended."
        )
    passed = review.settle(accepted, seed_withheld=policy.why("seed") is not None)
    manifest = Manifest(
        format=FORMAT,
        product=f"darkforest {version('darkforest')}",
        edition=EDITION,
        root=str(found.root),
        included=dict(sorted(redaction.included.items())),
        withheld=[Withheld(what=w, count=n, why=why) for (w, why), n in sorted(redaction.withheld.items())],
        accepted=[Accepted(id=each.id, what=each.kind, places=each.places) for each in passed],
        tables=[Published(name=name, attested=way, rows=packet_tables()[name].rows) for name, way in tables],
        resampling=resampling(),
        files={},
    )
    for name, content in EDITIONS[manifest.edition](manifest, tables).items():
        (draft / name).write_bytes(content)
    manifest = manifest.model_copy(update={"files": files_in(draft)})
    ignored = [f"Ignored, and not exported: {some_of(found.ignored)}."] if found.ignored else []
    return Drafted(manifest, [*_cautions(saved, manifest), *ignored], set(review.found), redaction.met)


def unused_warnings(drafts: Iterable[Drafted], accepted: set[str], withheld: set[str]) -> list[str]:
    for each in drafts:
        accepted, withheld = accepted - each.found, withheld - each.met
    return [f"No outgoing text has the finding {each[:100]}." for each in sorted(accepted | withheld)]


def closed_run(run: Path, out: Path) -> SavedRun:
    """Raises InputError unless `run` can be exported to `out`."""
    if is_packet(run):
        raise InputError(f"{run} is a packet already. Export the run folder that it came from.")
    saved = SavedRun(run)
    if saved.root is None and is_being_written(run):
        raise InputError(f"{run} is being played by another process. Export it when that has ended.")
    if saved.root is None:
        closing = (
            f" Or end it at its last whole deal: darkforest close {shell(run)}" if can_close(run) else ""
        )
        raise InputError(
            f"{run} is not finished, so it cannot be exported. Run it again to continue.{closing}"
        )
    if os.path.lexists(out):
        raise _taken(out)
    if out.resolve().is_relative_to(run.resolve()):
        raise InputError(f"{out} is inside the run. Choose a place outside {run}.")
    return saved


def _extent_of_judgments(saved: SavedRun) -> list[object]:
    folder = saved.folder.judgments
    return [(name, extent_of(folder / name)) for name in names_in(folder)]


def _taken(out: Path) -> InputError:
    return InputError(f"{out} exists already, and is left as it is. Give --out a new file name.")


def _write_tables(saved: SavedRun, draft: Path, review: Review) -> dict[tuple[str, bool], Any]:
    (draft / MANIFEST).write_bytes(pretty({"format": FORMAT}))  # so that the draft opens as a packet
    (draft / RULEBOOK).write_bytes(rulebook := rulebook_of(saved.plan.spec))
    review.note(review.in_value(rulebook.decode()), RULEBOOK, False)
    (draft / "tables").mkdir()
    public = SavedRun(draft, with_reader=False)
    tables: dict[tuple[str, bool], Any] = {}
    for name, attested in counted(due(public), "Computing", "tables"):
        table, file = packet_tables()[name], file_of(name, attested)
        if (computed := table.compute(saved if attested else public, CURRENT)) is not None:
            tables[name, attested] = data = as_json(attestable(computed) if attested else computed)
            # What a table repeats from the record goes when it is withheld there.
            review.note(
                [each for each in review.in_value(data) if each.id not in review.found], f"{file}.json", False
            )
            (draft / f"{file}.json").write_bytes(pretty(data))
    return tables


def sealing(manifest: dict[str, Any], key: signing.Key | None) -> list[tuple[str, bytes]]:
    """The two files that no manifest lists: itself, as it is stored, and the signature of its packet_root."""
    entries = [(MANIFEST, pretty(manifest))]
    if key:
        signature = signing.sign(manifest["packet_root"].encode(), key, signing.PACKET_NAMESPACE)
        entries.append((SIGNATURE, signature.encode()))
    return entries


def write_packet(out: Path, entries: Iterable[tuple[str, bytes | Path]]) -> None:
    try:
        write_archive(out, entries)
    except OSError as error:
        if isinstance(error, FileExistsError) and out.exists():
            raise _taken(out) from None
        raise InputError(
            f"{out} could not be written: {error.strerror}. Check the path and the disk."
        ) from None


def _cautions(saved: SavedRun, manifest: Manifest) -> list[str]:
    source = saved.plan.record.seed_source
    if source in ("spec", "origin") and any(each.what == "matches" for each in manifest.withheld):
        seed = "came from the spec" if source == "spec" else "is the original run's, and may be from its spec"
        return [
            f"The seed {seed}. Whoever guesses it can deal the withheld matches again, and test guesses at "
            "their contents against their digests. Leave `seed` out of a spec for a secret one."
        ]
    return []
