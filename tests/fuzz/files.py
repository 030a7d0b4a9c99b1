"""Inputs that are a line with a file's name, and then its content."""

import csv
import io
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

CASES = Path(__file__).parent.parent / "cases"


def named(name, content):
    return f"{name}\n".encode() + content


def name_and_content(data):
    name, _, content = data.partition(b"\n")
    return name.decode(errors="replace"), content


def changed_file(data, mutator):
    name, content = name_and_content(data)
    return named(name, _changed(name, content, mutator))


def _changed(name, content, mutator):
    if mutator.one_in(10):
        return mutator.bytes(content)
    if name.endswith(".json"):
        return mutator.json(content)
    if name.endswith(".jsonl"):
        lines = content.splitlines() or [b""]
        at = mutator.random.randrange(len(lines))
        lines[at : at + (not mutator.one_in(6))] = [mutator.json(lines[at])]
        return b"\n".join(lines)
    # An input that was changed before may be no table or archive any more, in any way.
    with suppress(Exception):
        if name.endswith(".csv"):
            return _changed_cells(content, mutator)
        if name.endswith((".xlsx", ".eval")):
            return _changed_entry(content, mutator)
        if name.endswith((".xml", ".rels", ".md")):
            return mutator.text(content.decode()).encode(errors="replace")
    return mutator.bytes(content)


def _changed_cells(content, mutator):
    rows, out = mutator.value(list(csv.reader(io.StringIO(content.decode())))), io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode(errors="replace")


def _changed_entry(content, mutator):
    with ZipFile(io.BytesIO(content)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    name = mutator.random.choice(list(entries))
    return zipped(entries | {name: _changed(name, entries[name], mutator)})


def zipped(entries):
    with ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return out.getvalue()
