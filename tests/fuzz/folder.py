"""A run's history and batch journal, a sweep's declaration and a packet of several runs get a status.

An input is the name of a golden example and of a file in it, and then that file's new content. The hashes above
the file are made to fit. What opens the folder without verifying it may raise only InputError.
"""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import darkforest
from darkforest.providers.batching.journal import waiting_in
from darkforest.records.collections import runs_in
from darkforest.records.saved import SavedRun
from darkforest.replays import Damage, commitments, disk
from darkforest.replays.folder import RunFolder
from support.runs import snapshot
from sweeps.specs import reseal

from . import GOLDEN
from .files import name_and_content, named
from .packet import without_intervals
from .sealing import changed_log

_CHANGED = {
    "stored/grown/run": ("history/000001-closing.json", "history/000002-extension.json"),
    "stored/stopped/run": ("history/000001-decision.json",),
    "stored/batched/run": ("calls/000001.jsonl",),
    "collections/sweep": ("sweep.json",),
    "collections/packet.zip": ("packet.json", "combined.json"),
}


@cache
def _files(example):
    if not example.endswith(".zip"):
        return snapshot(GOLDEN / example)
    with ZipFile(GOLDEN / example) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "packet.sig"}


def seeds():
    return [named(f"{each} {name}", _files(each)[name]) for each in _CHANGED for name in _CHANGED[each]]


def mutate(data, mutator):
    name, content = name_and_content(data)
    return named(name, changed_log(content, mutator) if name.endswith(".jsonl") else mutator.json(content))


def check(data):
    """Returns what was found."""
    label, content = name_and_content(data)
    example, _, name = label.partition(" ")
    if name not in _CHANGED.get(example, ()):
        return None
    with TemporaryDirectory() as place, without_intervals():
        for each, stored in (_files(example) | {name: content}).items():
            Path(place, each).parent.mkdir(parents=True, exist_ok=True)
            Path(place, each).write_bytes(stored)
        # What is too damaged to be sealed is verified as it is.
        with suppress(Damage, ValueError, TypeError, LookupError, AttributeError, OSError):
            _seal(RunFolder(Path(place)), name)
        found = darkforest.verify(place)
        assert (found.status in ("verified", "partial")) == (not found.problems)
        json.dumps(asdict(found), allow_nan=False)
        with suppress(*([darkforest.InputError] if found.problems else [])):
            for run in map(SavedRun, runs_in(Path(place))):
                next(run.matches(), None)
                waiting_in(each for each in run.calls() if each["type"] in ("intent", "reply", "submission"))
        return found


def _seal(run, changed):
    if changed == "combined.json":
        reseal(run.path)
    elif changed == "packet.json":
        (packet := disk.read_json(run.packet)).pop("packet_root", None)
        run.packet.write_text(json.dumps(packet | {"packet_root": commitments.digest(packet)}))
    elif run.plan.exists():
        run.manifest.write_text(json.dumps(run.manifest_for(digest for _, digest in run.digests())))
