"""Verify a packet, offline: the run within it, every file, every published number, and its signature."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from ..engine import InputError
from ..engine.activity import counted
from ..records import signing
from ..records.findings import Verification
from ..records.plan import now
from ..records.progress import OnProgress, ignore
from ..records.saved import SavedRun
from ..replays import Damage, commitments, disk
from ..replays.calllog import log_files, read_log
from ..replays.clutter import names_in, walk
from ..replays.drafts import clear_drafts, scratch
from ..replays.folder import RunFolder
from ..replays.packet import begin_reading, beside, clutter_in_archive, folder_of, is_packet, root_read
from ..replays.shortages import raise_if_shortage
from ..reports.method import EARLIEST_EDITION, METHODS
from ..verification.judgments import check_judgments
from ..verification.verifying import check_expected, expected_root, flagging, verify_folder
from .collection_format import CollectionManifest
from .manifest import (
    ALLOWED,
    MANIFEST,
    RULEBOOK,
    SIGNATURE,
    Manifest,
    converted_files,
    file_of,
    files_in,
    read_manifest,
    rulebook_of,
    with_line_ends,
)
from .questions import answers
from .results import CollectionVerification, PacketVerification
from .summary import EDITIONS, Tables
from .tables import Recount, due, packet_tables, resampling

_WHOLE = ("matches", "seed", "judgments", "verifications")  # withheld without a commitment in their place


def verify_packet(
    path: str | os.PathLike[str],
    *,
    expect: str | None = None,
    signers: str | os.PathLike[str] | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    on_progress: OnProgress = ignore,
) -> PacketVerification:
    """`expect` is any of the three roots, and `signers` an allowed-signers or .pub file, obtained elsewhere."""
    path, expect = Path(path), expected_root(expect)
    if not is_packet(path):
        raise InputError(f"{path} is not a packet. `darkforest export` makes one.")
    with ExitStack() as stack:
        return _verified(path, expect, signers, workers, scheduler, on_progress, stack)


def _verified(
    path: Path,
    expect: str | None,
    signers: str | os.PathLike[str] | None,
    workers: int | None,
    scheduler: str | None,
    on_progress: OnProgress,
    stack: ExitStack,
) -> PacketVerification:
    found, saved, manifest = PacketVerification(), None, None
    with flagging(found):
        folder = folder_of(path)
        files = files_in(folder)
        found.ignored = list(clutter_in_archive(path)) if path.is_file() else walk(folder)[1]
        manifest, stated = read_manifest(folder)
        converted = converted_files(folder, files, manifest.files)
        # With a folder beside it, someone unpacked it by hand and has added to it. Its tables are about what it
        # holds itself.
        if converted or beside(folder).path.exists():
            folder = restored(folder, stack.enter_context(scratch()) / "packet", converted)
            files, found.converted = files_in(folder), list(converted)
        found.packet_root, found.stated_root = manifest.packet_root, manifest.root
        found.edition = manifest.edition
        verify_folder(RunFolder(folder), found, workers, on_progress, signers, scheduler)
        if found.status == "verified":
            saved = SavedRun(folder, with_reader=False)
            _check_claims(saved, manifest, found)
            _count_reports(saved, found)
            _check_reader(path, saved, found)
        _check_files(files, manifest, stated, found)
        check_signature(folder, signers, found)
    conclude(found, expect)
    found.questions = answers(found, saved, manifest)
    return found


def conclude(found: PacketVerification, expect: str | None) -> None:
    """Compare the expected root, and settle the status."""
    whose, of = (
        ("runs, their", " of every run") if isinstance(found, CollectionVerification) else ("run, its", "")
    )
    if expect is not None and expect == found.packet_root:
        found.expected = f"every file of the packet: the {whose} judgments, notes and tables"
    elif expect is not None:
        check_expected(expect, found, f" and its packet_root {found.packet_root}")
        if found.expected:
            found.expected += f"{of}, but not the judgments, notes or tables"
    if found.status == "verified" and found.withheld:
        found.status = "partial"


def restored(folder: Path, copy: Path, line_ends: dict[str, bytes]) -> Path:
    for name in walk(folder)[0]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        with (copy / name).open("xb") as stream:
            stream.writelines(with_line_ends(folder / name, line_ends.get(name)))
    return copy


def _check_files(files: dict[str, str], manifest: Manifest, stated: object, found: Verification) -> None:
    tables = {
        f"{file_of(each.name, each.attested)}.{extension}"
        for each in manifest.tables
        for extension in (("json", "csv") if each.rows else ("json",))
    }
    check_files(files, manifest, stated, found, lambda name: name in tables or bool(ALLOWED.fullmatch(name)))


def check_files(
    files: dict[str, str],
    manifest: Manifest | CollectionManifest,
    stated: object,
    found: Verification,
    belongs: Callable[[str], bool],
    reported: tuple[str, ...] = (),
) -> None:
    """`stated` is the packet root in the manifest. The problems in the `reported` folders are listed already."""
    if stated != manifest.packet_root:
        found.flag(
            "corrupt", f"{MANIFEST} was changed: its own contents give the packet_root {manifest.packet_root}"
        )
    for name in files | manifest.files:
        if name.startswith(reported):
            continue
        if name not in files:
            found.flag("incomplete", f"{name[:200]} is missing")
        elif name not in manifest.files or not belongs(name):
            found.flag("corrupt", f"{name[:200]} is no part of this packet")
        elif files[name] != manifest.files[name]:
            found.flag("corrupt", f"{name} is not the file that {MANIFEST} lists")


def check_signature(folder: Path, signers: str | os.PathLike[str] | None, found: PacketVerification) -> None:
    if (folder / SIGNATURE).is_file():
        text = signing.read_signature(folder / SIGNATURE)
        signed = signing.check(str(found.packet_root).encode(), text, signing.PACKET_NAMESPACE, signers)
        found.signature, found.signer = signed.words(), signed.signer
        if signed.failed:
            found.flag("corrupt", f"{SIGNATURE}: {signed.words()}")
    elif signers is not None:
        found.flag("incomplete", "the packet is not signed, and --signers asks for a signature")


def _start(file: Path, size: int) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        return stream.read(size)


def holds(file: Path, content: bytes) -> bool:
    return _start(file, len(content) + 1) == content


def _check_claims(saved: SavedRun, manifest: Manifest, found: PacketVerification) -> None:
    """All that the packet says about the record, which has verified."""
    folder = saved.folder.path
    if manifest.root != found.root:
        found.flag(
            "corrupt", f"{MANIFEST} states the root {manifest.root}, but the record gives {found.root}"
        )
    if not holds(folder / RULEBOOK, rulebook_of(saved.plan.spec)):
        found.flag("corrupt", f"{RULEBOOK} is not the rulebook that the matches were played under")
    for problem in _undeclared(saved, manifest):
        found.flag("corrupt", f"{MANIFEST} {problem}")
    if manifest.edition not in EDITIONS:
        found.flag("incomplete", "its tables and README.md are of a later edition; upgrade darkforest")
        return
    # An entry of the history is as recent as a plan of format 2.
    if manifest.edition < (
        earliest := EARLIEST_EDITION[2 if saved.plan.history else saved.plan.record.format]
    ):
        found.flag(
            "corrupt",
            f"{MANIFEST} names edition {manifest.edition}, whose method was replaced before this run was "
            f"planned. Its tables must be of edition {earliest} or later: ask the organiser to export it again",
        )
        return
    try:
        tables = _check_tables(saved, manifest, found)
    except InputError as error:
        raise_if_shortage(error)
        found.flag("corrupt", f"the tables cannot be recomputed: {error}")
        return
    _check_summary(folder, manifest, tables, found)


def _check_summary(folder: Path, manifest: Manifest, tables: Tables, found: Verification) -> None:
    if any((each.name, each.attested) not in tables for each in manifest.tables):
        return  # as has been reported
    try:
        proper = EDITIONS[manifest.edition](manifest, tables)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        found.flag("corrupt", "a published table is not of its proper shape")
        return
    for file, content in proper.items():
        if not holds(folder / file, content):
            found.flag("corrupt", f"{file} does not say what the JSON tables and {MANIFEST} say")


def _check_tables(
    saved: SavedRun, manifest: Manifest, found: PacketVerification
) -> dict[tuple[str, bool], Any]:
    """Returns them as published. Which may be attested is decided by the record, and not by the manifest."""
    listed, proper = dict.fromkeys((each.name, each.attested) for each in manifest.tables), due(saved)
    known, method = packet_tables(), METHODS[manifest.edition]
    required = {name for name, table in known.items() if table.required(saved)}
    found.same_resampling = manifest.resampling == resampling()
    recount, tables = Recount(found.same_resampling), dict[tuple[str, bool], Any]()
    wanted = listed | dict.fromkeys(each for each in proper if each[0] in required)
    for name, attested in counted(wanted, "Recomputing", "tables"):
        file = f"{file_of(name, attested)}.json"
        if name not in known:
            found.flag("incomplete", f"{file} is a table of a later release; upgrade darkforest")
        elif (name, attested) not in proper:
            found.flag("corrupt", f"{file} is not a table that a packet of these matches has")
        elif (name, attested) not in listed:
            found.flag("incomplete", f"{file} is missing")
        else:
            tables[name, attested] = data = disk.read_json(saved.folder.path / file)
            (found.attested if attested else found.recomputed).append(file)
            for difference in (
                () if attested else recount.differences(data, known[name].compute(saved, method))
            ):
                found.flag("corrupt", f"{file}: {difference}")
    found.numbers, found.unpublished = recount.numbers, sorted(recount.left_out)
    return tables


def _undeclared(saved: SavedRun, manifest: Manifest) -> Iterator[str]:
    """A withholding that the manifest does not own up to."""
    folder, stated = saved.folder, Counter[str]()
    for each in manifest.withheld:
        stated[each.what if each.what in _WHOLE else "values"] += each.count
    sets = [folder.judgments / name for name in names_in(folder.judgments)]
    logs = [folder.calls, folder.notes, folder.challenges, *(each / "log" for each in sets)]
    files = [folder.plan, folder.tasks, *folder.entries(), *(each / "judge.json" for each in sets)]
    files += [file for each in logs for file in log_files(each)]
    values = sum(
        _withheld_values(record)
        for file in filter(Path.is_file, files)
        for record in counted(_records(file), "Counting what is withheld in", "records")
    )
    actual = {"matches": saved.withheld, "seed": int(not folder.secrets.exists()), "values": values}
    for what, number in actual.items():
        if number != stated[what]:
            yield f"declares {stated[what]:,} withheld ({what}), but {number:,} are"


def _records(file: Path) -> Iterable[dict[str, Any]]:
    return read_log(file) if file.suffix == ".jsonl" else [commitments.opened(disk.read_json(file))]


def _withheld_values(value: Any) -> int:
    if commitments.is_withheld(value):
        return 1
    items = cast("Any", value).values() if isinstance(value, dict) else value
    return sum([_withheld_values(item) for item in items if isinstance(item, (dict, list))])


def _count_reports(saved: SavedRun, found: PacketVerification) -> None:
    for file in saved.folder.verifications.glob("[!.]*.json"):
        found.reports += 1
        found.reports_with_problems += bool(disk.read_json(file).get("problems"))


def _check_reader(path: Path, saved: SavedRun, found: PacketVerification) -> None:
    """Judgments beside the packet are a reader's own, so they do not change the packet's status."""
    reader = beside(path)
    if reader.judgments.is_dir():
        own = Verification()
        check_judgments(saved.folder, saved.plan.spec, own, reader)
        found.reader_judgments, found.reader_problems = own.judgments, own.problems


def save_verification(path: str | os.PathLike[str], found: PacketVerification) -> Path:
    """Keep the report, discrepancies included, in the reader's folder beside the packet."""
    reader, root = beside(Path(path)), found.stated_root
    if root is None:
        raise InputError(f"{path} names no run, so there is nothing to file a report under. Use --json.")
    record = asdict(found) | {"root": root, "found_root": found.root, "time": now()}
    on_history = ("earlier_roots", "earlier_replay_roots", "stops_recomputed", "stops_unchecked", "set_aside")
    for key in ("programs_run", "formulas_compared", "ignored", "converted", *on_history):
        del record[key]  # these are no part of the stored format
    file = reader.verifications / f"{commitments.digest(record)[:16]}.json"
    try:
        begin_reading(reader, root)
        if root_read(reader) != root:
            raise InputError(f"{reader.path} is about another run. Move it away, or rename the packet.")
        clear_drafts(reader.verifications)
        if not file.exists():
            disk.publish_json(file, record)
    except (OSError, Damage) as error:
        raise InputError(
            f"{reader.path} could not be written: {getattr(error, 'strerror', error)}."
        ) from None
    return file
