"""A packet gets a status, and never an exception. An archive that unpacks can be packed again, and stays the same.

An input is an archive, or a golden packet's name, a file's name and that file's new content, a line each.
Then every hash above that file is made to fit.
"""

import json
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock
from zipfile import ZipFile

from darkforest.engine import InputError
from darkforest.judges.store import sets_in
from darkforest.packets.checking import verify_packet
from darkforest.packets.manifest import files_in
from darkforest.replays import Damage, commitments, disk
from darkforest.replays.archive import unpack, write_archive
from darkforest.replays.folder import RunFolder
from darkforest.reports.agreement.rankings import Standing
from darkforest.reports.ratings.bradley_terry import rate
from darkforest.reports.ratings.means import rank_means
from support.runs import snapshot

from . import GOLDEN
from .sealing import changed_log, changed_replay

# Files that would add time, and nothing new, as seeds: in any packet, and in any but the first two.
_ALIKE = ("tables/judges", "tables/standings-", *(f"replays/{match:08d}" for match in range(1, 8)))
_COMMON = ("secrets.", "manifest.", "tables/run", "tables/receipt", "tables/disclosure")


@cache
def _golden():
    packets = {}
    for path in [*sorted(GOLDEN.glob("packets/*.zip")), *sorted(GOLDEN.glob("stored/*/packet.zip"))]:
        with ZipFile(path) as archive:
            label = path.parent.name if path.stem == "packet" else path.name
            packets[label] = {name: archive.read(name) for name in archive.namelist()}
    return packets


def seeds():
    changes = [
        f"{packet}\n{name}\n".encode() + content
        for packet, files in _golden().items()
        for name, content in files.items()
        if name.endswith((".json", ".jsonl", ".dfr")) and not name.startswith(_ALIKE)
        if packet.endswith(".zip") or not name.startswith(_COMMON)
    ]
    return [(GOLDEN / "packets/rerun-1.zip").read_bytes(), *changes]


def mutate(data, mutator):
    if data.startswith(b"PK") or mutator.one_in(10):
        return _changed_archive(data if data.startswith(b"PK") else seeds()[0], mutator)
    packet, name, content = [*data.split(b"\n", 2), b"", b""][:3]
    if name.endswith(b".json"):
        content = mutator.json(content)
    else:
        content = (changed_log if name.endswith(b".jsonl") else changed_replay)(content, mutator)
    return b"\n".join([packet, name, content])


def _changed_archive(data, mutator):
    """Mostly in a header or the directory, which no CRC covers, and without moving what follows."""
    marks = [at for at in range(len(data) - 1) if data[at : at + 2] == b"PK"]
    if mutator.one_in(5) or not marks:
        return b"PK" + mutator.bytes(data[2:])
    at = mutator.random.choice(marks) + mutator.random.randrange(4, 60)
    return data[:at] + mutator.bytes(data[at : at + 4]).ljust(4, b"\xff")[:4] + data[at + 4 :]


def check(data):
    """Returns what was found, if it came as far as verifying."""
    with TemporaryDirectory() as place, without_intervals():
        (folder := Path(place, "packet")).mkdir()
        if not (_unpacked(data, folder) if data.startswith(b"PK") else _forged(data, folder)):
            return None
        found = verify_packet(folder)
        assert (found.status in ("verified", "partial")) == (not found.problems)
        json.dumps(asdict(found), allow_nan=False)
        return found


def without_intervals():
    """Resampling is nine tenths of the time. The tables then differ, but every one is still recomputed."""
    stack = ExitStack()
    for function in (rate, rank_means, Standing.ranking):
        stack.enter_context(mock.patch.object(function, "__defaults__", (0, *function.__defaults__[1:])))
    return stack


def _unpacked(data, folder):
    (archive := folder.with_name("first.zip")).write_bytes(data)
    try:
        unpack(archive, folder)
    except Damage:
        return False
    files = snapshot(folder)
    write_archive(archive := folder.with_name("second.zip"), files.items())
    (again := folder.with_name("again")).mkdir()
    unpack(archive, again)
    assert snapshot(again) == files
    return "packet.json" in files and files not in _golden().values()


def _forged(data, folder):
    packet, name, content = [*data.split(b"\n", 2), b"", b""][:3]
    files, name = _golden().get(packet.decode(errors="replace"), {}), name.decode(errors="replace")
    if name not in files:
        return False
    for each, stored in (files | {name: content}).items():
        # For speed, only the changed judge stays.
        if each.startswith("judgments/") and each.split("/")[:2] != name.split("/")[:2]:
            continue
        (folder / each).parent.mkdir(parents=True, exist_ok=True)
        (folder / each).write_bytes(stored)
    with suppress(Damage, InputError):
        _seal(RunFolder(folder), name)
    return True


def _seal(run, changed):
    if changed.startswith("judgments/") and "/seal-" not in changed:
        for judgments in sets_in(run.judgments):
            _write(judgments.seals()[-1], judgments.seal())
    packet = disk.read_json(run.packet)
    if changed not in ("manifest.json", "packet.json"):
        _write(run.manifest, manifest := run.manifest_for(digest for _, digest in run.digests()))
        packet["root"] = manifest["root"]
    if changed != "packet.json":
        packet["files"] = files_in(run.path)
    packet.pop("packet_root", None)
    _write(run.packet, packet | {"packet_root": commitments.digest(packet)})


def _write(file, record):
    file.write_text(json.dumps(record), encoding="utf-8")
