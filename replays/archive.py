"""A packet's container: a zip file that is written the same way every time, and read as a stranger's.

Everything is checked against the directory before one byte is unpacked, and no entry is read past the size
that it declares. Only deflate is accepted, since the other methods let a file choose how much memory it takes.
A packet that ordinary tools have zipped again opens too: in an enclosing folder, with backslashes, or with clutter.
"""

import io
import os
import re
import shutil
import stat
import struct
import zlib
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..engine import InputError
from ..engine.activity import counted
from . import disk
from .clutter import is_clutter
from .dfr import Damage
from .drafts import Draft, clear_drafts
from .shortages import raise_if_shortage

MAX_ENTRIES = 100_000
MAX_DIRECTORY_BYTES = 10 * 2**20
# Any archive may unpack to the allowance. Past it, to so many times its own size, and fewer if it is large.
ALLOWANCE_BYTES = 32 * 2**20
MAX_RATIO = 200
LARGE_BYTES = 16 * 2**30
MAX_LARGE_RATIO = 10

_CHUNK = 2**20
_PART = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.@+-]{0,119}(?<!\.)")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)
_BY_HAND = "If you trust its sender, unpack it with another tool, and give the folder"

Content = bytes | Path | Iterable[bytes]


class _Entry(NamedTuple):
    name: str  # within the packet's folder. A folder's ends in a slash
    info: ZipInfo


def is_archive(path: Path) -> bool:
    """By its first bytes, whatever it is called. No replay file starts so: the frame would be too long."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    except OSError as error:
        raise_if_shortage(error)
        return False


def write_archive(path: Path, entries: Iterable[tuple[str, Content]]) -> None:
    """Write the entries in the order given. The file appears whole or not at all, and replaces none.

    Raises FileExistsError, or InputError for an archive that `unpack` would refuse.
    """
    clear_drafts(path.parent)
    with Draft(path.parent) as deflated, Draft(path.parent) as partly_stored:
        listed, written = _write(deflated, entries), deflated
        if stored := _to_store(listed, deflated.stat().st_size):
            with ZipFile(deflated) as source:
                again = ((info.filename, _contents(source, info)) for info in listed)
                _write(written := partly_stored, again, stored, listed)
        try:
            with _Bounded(written) as stream, ZipFile(stream) as archive:
                _checked(archive.infolist(), written)
        except Damage as damage:
            problem = damage.reason.removesuffix(f". {_BY_HAND}")
            raise InputError(f"{path} was not written, since no reader would open it: {problem}.") from None
        disk.put_in_place(written, path)


def _write(
    path: Path,
    entries: Iterable[tuple[str, Content]],
    stored: Container[str] = (),
    earlier: Iterable[ZipInfo] = (),
) -> list[ZipInfo]:
    sizes = {info.filename: info.file_size for info in earlier}
    with path.open("wb") as stream:
        with ZipFile(stream, "w") as archive:
            for name, content in counted(entries, "Packing", "files"):
                info = ZipInfo(name)  # dated 1980
                info.compress_type = ZIP_STORED if name in stored else ZIP_DEFLATED
                info.create_system, info.external_attr = 3, (stat.S_IFREG | 0o644) << 16
                # zipfile must know beforehand whether an entry needs 64-bit sizes.
                info.file_size = content.stat().st_size if isinstance(content, Path) else sizes.get(name, 0)
                with archive.open(info, "w") as entry:
                    for chunk in _chunks(content):
                        entry.write(chunk)
        stream.flush()
        os.fsync(stream.fileno())
    return archive.infolist()


def _least_size(total: int) -> int:
    """Of an archive that may unpack to `total` bytes."""
    if total <= ALLOWANCE_BYTES:
        return 0
    return -(-total // (MAX_RATIO if total <= LARGE_BYTES else MAX_LARGE_RATIO))


def _to_store(entries: list[ZipInfo], archive_bytes: int) -> set[str]:
    """The entries to leave uncompressed, so that very repetitive contents are not taken for a zip bomb."""
    lacking = _least_size(sum(info.file_size for info in entries)) - archive_bytes
    gains = sorted((info.file_size - info.compress_size, info.filename) for info in entries)
    chosen: set[str] = set()
    while lacking > 0:
        gain, name = gains.pop(min(bisect_left(gains, (lacking, "")), len(gains) - 1))
        chosen.add(name)
        lacking -= gain
    return chosen


def _contents(archive: ZipFile, info: ZipInfo) -> Iterator[bytes]:
    with archive.open(info) as stream:
        yield from iter(lambda: stream.read(_CHUNK), b"")


def _chunks(content: Content) -> Iterable[bytes]:
    if isinstance(content, Path):
        with content.open("rb") as stream:
            yield from iter(lambda: stream.read(_CHUNK), b"")
    elif isinstance(content, bytes):
        yield content
    else:
        yield from content


def unpack(path: Path, folder: Path) -> list[str]:
    """Fill an empty folder with plain files, and return the names of the clutter that was left out.

    Raises Damage if the archive is unsafe or damaged, and InputError if it is not just one packet.
    """
    try:
        with _Bounded(path) as stream, ZipFile(stream) as archive:
            entries, ignored = _checked(archive.infolist(), path)
            _check_not_a_run(path, {entry.name for entry in entries})
            total = sum(entry.info.file_size for entry in entries)
            if total > shutil.disk_usage(folder).free:
                raise InputError(
                    f"{path} unpacks to {total:,} bytes, and there is no room for them in {folder}. "
                    "Set TMPDIR to a folder on a larger disk."
                )
            for name, info in counted(entries, "Unpacking", "files"):
                if not name.endswith("/"):
                    _unpack_entry(archive, info, folder.joinpath(*name.split("/")))
            return ignored
    except (BadZipFile, EOFError, zlib.error, NotImplementedError, ValueError, OverflowError) as error:
        reason = ascii(str(error)[:120])[1:-1] or "it ends early"
        raise Damage("corrupt", f"the archive is damaged or cut short ({reason})") from None


def _unpack_entry(archive: ZipFile, info: ZipInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(info) as source, target.open("xb") as copy:
        shutil.copyfileobj(source, copy, _CHUNK)
        if copy.tell() != info.file_size:
            raise _refusal(info, "is not of the size that it declares")


class _Bounded(io.FileIO):
    """zipfile reads the whole directory at once, however large the archive says that it is."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_DIRECTORY_BYTES:
            raise _past_limit("lists too many entries: its directory is over 10 MiB")
        return super().read(-1 if size is None else size)


def _check_not_a_run(path: Path, names: set[str]) -> None:
    # Only a packet has a rulebook. With one, this is a packet that has lost its packet.json.
    if "plan.json" in names and not names & {"packet.json", "rulebook.md"}:
        raise InputError(
            f"{path} is a zipped run folder, and no packet. Unpack it, and give the folder. "
            "A run's folder holds private text, so to publish one, use: darkforest export"
        )


def _checked(listed: list[ZipInfo], path: Path) -> tuple[list[_Entry], list[str]]:
    """The entries to unpack, and the names of the clutter."""
    if len(listed) > MAX_ENTRIES:
        raise _past_limit(f"lists too many entries: the limit is {MAX_ENTRIES:,}")
    entries, ignored = _sorted_out(listed, path)
    archive_bytes = path.stat().st_size
    seen: dict[str, str] = {}  # as a file system that ignores case sees it: as spelt, a folder with its slash
    for entry in entries:
        info = entry.info
        if problem := _fault(entry, archive_bytes):
            raise _refusal(info, problem)
        if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise _past_limit("is encrypted, or compressed with something other than deflate")
        for name in _with_parents(entry.name):
            key = name.rstrip("/").lower()
            if key in seen and (seen[key] != name or not name.endswith("/")):
                raise _refusal(info, f"is a duplicate: the archive already has {seen[key]!a}")
            seen[key] = name
        if len(seen) > MAX_ENTRIES:
            raise _past_limit(f"lists too many entries: the limit is {MAX_ENTRIES:,}")
    total = sum(entry.info.file_size for entry in entries)
    if archive_bytes < _least_size(total):
        raise _past_limit(f"is over-compressed: its {archive_bytes:,} bytes unpack to {total:,}")
    return entries, ignored


def _sorted_out(listed: list[ZipInfo], path: Path) -> tuple[list[_Entry], list[str]]:
    """Take the enclosing folder off each name, and set the clutter aside. Neither is ever written to the disk."""
    # `filename` is cut at a NUL. Some Windows tools write backslashes, and tar writes "./" before each name.
    names = [info.orig_filename.replace("\\", "/").removeprefix("./") for info in listed]
    top = _enclosing_folder(names)
    entries: list[_Entry] = []
    ignored: dict[str, None] = {}
    for name, info in zip(names, listed, strict=True):
        if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
            raise _refusal(info, "would escape the packet's folder")
        # Other tools cut a name at a NUL, or prefer its second one. Clutter could then replace a file of the packet.
        if "\0" in name:
            raise _refusal(info, "has a name that is not safe on every system")
        if any(_in_ascii(other) != _in_ascii(info.orig_filename) for other in _unicode_names(info)):
            raise _past_limit(f"gives the entry {name[:100]!a} a second, different name")
        if not name or (name.endswith("/") and top.startswith(name)):
            continue
        parts = name.removeprefix(top).split("/")
        if depth := next((n for n, part in enumerate(parts, 1) if part != "." and is_clutter(part)), 0):
            ignored["/".join(parts[:depth])] = None
        elif name.startswith(top):
            entries.append(_Entry(name.removeprefix(top), info))
        else:
            raise InputError(
                f"{path} holds {name[:100]!a} beside the folder {top[:100]!a}. Unpack it, and give that folder."
            )
    return entries, list(ignored)


def _unicode_names(info: ZipInfo) -> Iterator[str]:
    """Those in Info-ZIP's Unicode Path fields, which `zipfile` does not read before Python 3.12."""
    at = 0
    while at + 4 <= len(info.extra):
        kind, size = struct.unpack_from("<HH", info.extra, at)
        if kind == 0x7075 and size > 5:
            yield info.extra[at + 9 : at + 4 + size].decode(errors="replace")
        at += 4 + size


def _in_ascii(name: str) -> bytes:
    """The part of a name that is the same in every encoding."""
    return name.replace("\\", "/").encode("ascii", "ignore")


def _enclosing_folder(names: list[str]) -> str:
    """With its slash, or empty if the record is at the archive's top."""
    for file in ("packet.json", "plan.json"):
        if found := [name.removesuffix(file) for name in names if name.rpartition("/")[2] == file]:
            return min(found, key=lambda folder: (folder.count("/"), len(folder)))
    return ""


def _with_parents(name: str) -> list[str]:
    return [name[: found.end()] for found in re.finditer("[^/]+/?", name)]


def _fault(entry: _Entry, archive_bytes: int) -> str | None:
    name, info = entry
    parts = name.removesuffix("/").split("/")
    plain = all(_PART.fullmatch(part) and not _DEVICE.fullmatch(part) for part in parts)
    if not plain or len(parts) > 6 or len(name) > 200:
        return "has a name that is not safe on every system"
    reparse_point = info.external_attr & 0x400
    if reparse_point or stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link or a special file"
    if not 0 <= info.header_offset <= archive_bytes - info.compress_size:
        return "lies outside the archive"
    return None


def _past_limit(problem: str) -> Damage:
    """An honest packet that was zipped again can be past a limit too, so this is not called corrupt."""
    return Damage("incomplete", f"the archive {problem}. {_BY_HAND}")


def _refusal(info: ZipInfo, problem: str) -> Damage:
    return Damage("corrupt", f"the entry {info.orig_filename[:100]!a} {problem}")
