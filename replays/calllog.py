"""The call log: JSON Lines that are only ever appended, and the journal from which a run resumes.

Each start of a run writes a file of its own, so nothing is ever appended after a torn line. Each line's
`check` covers the line and all before it in its file.
"""

import asyncio
import json
import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any, TypedDict

from blake3 import blake3

from ..engine import InputError
from ..engine.activity import counted
from . import commitments, disk
from .clutter import names_in
from .dfr import Damage

MAX_LINE_BYTES = 64 * 2**20

_LOG_NAME = re.compile(r"[0-9]{6}\.jsonl")
_TYPE = re.compile(rb'\{"type":"(\w+)"')
_encode = json.JSONEncoder(separators=(",", ":")).encode
_decode = json.JSONDecoder().decode  # only for bytes that `disk.parse_record` has accepted

# Checking a line costs several times what parsing it does, and a report passes over a log many times. So this
# process keeps the hash of each block of lines that it has found sound, with its last check and line number. A name,
# size or date is never trusted: bytes that differ have another hash, and are checked.
_sound: dict[bytes, tuple[str, int]] = {}
_BLOCK_BYTES = 2**18
_MAX_BLOCKS = 2**16  # 16 GiB of logs, in 20 MB

Types = tuple[str, ...] | None


class LogIdentity(TypedDict):
    """What a manifest or a seal holds of one log file."""

    check: str
    torn_bytes: int


class CallLog:
    """Appends to a new file in `folder`, made when the first record comes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._descriptor: int | None = None
        self._check = ""
        self._waiting: list[asyncio.Future[None]] = []
        self._syncing: asyncio.Task[None] | None = None
        self._broken: OSError | None = None

    def write(self, record: Mapping[str, object], private: Mapping[str, object]) -> None:
        """Hand a record to the operating system, where it survives a kill. `private` is sealed."""
        if self._broken:
            raise self._broken
        line = dict(record) | {key: commitments.seal(v) for key, v in private.items() if v is not None}
        line["check"] = check = commitments.digest([self._check, line])
        data = encode_line(line)
        if len(data) > MAX_LINE_BYTES:
            # Written, it would make the whole log unreadable, with every call that was paid for.
            raise InputError(
                f"{self._folder}: a record is over the limit of 64 MiB. Set max_tokens, or lower max_reply_bytes."
            )
        try:
            if self._descriptor is None:
                self._descriptor = self._open()
            disk.write_all(self._descriptor, data)
        except OSError:
            self._abandon_file()
            raise
        self._check = check

    async def append(self, record: Mapping[str, object], private: Mapping[str, object]) -> None:
        """Write a record and wait until it is on the disk. Concurrent writers share one fsync."""
        self.write(record, private)
        synced = asyncio.get_running_loop().create_future()
        self._waiting.append(synced)
        if self._syncing is None or self._syncing.done():
            self._syncing = asyncio.create_task(self._sync())
        await synced

    async def _sync(self) -> None:
        """Wakes a whole group at once. A lock would let one writer through for each turn of the loop."""
        while self._waiting:
            # A record written while the disk is at work may miss this fsync, so it waits for the next.
            group, self._waiting = self._waiting, []
            failure: Exception | None = None
            try:
                if self._descriptor is not None:
                    # A duplicate, since the file may be abandoned while the thread still waits for the disk.
                    await asyncio.to_thread(_sync_and_close, os.dup(self._descriptor))
            except Exception as error:
                failure = error
            failure = failure or self._broken
            for synced in group:
                if synced.cancelled():
                    continue
                if failure:
                    synced.set_exception(failure)
                else:
                    synced.set_result(None)

    def close(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            _sync_and_close(descriptor)

    def _open(self) -> int:
        self._folder.mkdir(parents=True, exist_ok=True)
        number = max((int(path.stem) for path in log_files(self._folder)), default=0) + 1
        descriptor = disk.create(self._folder / f"{number:06d}.jsonl")
        disk.sync_folder(self._folder)
        return descriptor

    def _abandon_file(self) -> None:
        """The file may end in half a line. Replies still in flight get a new one, if there is room."""
        self._check = ""
        try:
            self.close()
        except OSError as error:
            self._broken = error


def encode_line(record: Mapping[str, object]) -> bytes:
    return (_encode(record) + "\n").encode()


def _sync_and_close(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_log_name(name: str) -> bool:
    return _LOG_NAME.fullmatch(name) is not None


def log_files(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder) if is_log_name(name)]


def read_log(path: Path, types: Types = None) -> Iterator[dict[str, Any]]:
    """A file's records with their sealed values opened, and their `file` and `line`. Shapes are not checked.

    With `types`, only the records of those types are given, though all are checked.

    Raises Damage at a line that was changed. A last line without its line end was being written when the
    run died, and was never acted on.
    """
    return (record for _, record in placed_records(path, types))


def placed_records(path: Path, types: Types = None) -> Iterator[tuple[int, dict[str, Any]]]:
    """What `read_log` gives, each after the byte at which its line starts."""
    reader = _Reader(path)
    for offset, line in reader.lines(types):
        record = commitments.opened(line)
        record["file"], record["line"] = reader.name, reader.number
        yield offset, record


def stored_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """A file's records as they are stored, each after its line's number. Raises Damage as `read_log` does."""
    reader = _Reader(path)
    return ((reader.number, line) for _, line in reader.lines())


def log_identity(path: Path, check: str | None = None) -> LogIdentity:
    """Its last check, and the size of a torn last line: that too may not come or go unnoticed.

    Give `check` if the file's records have just been read, so that it is those that are identified.
    """
    reader = _Reader(path)
    deque(counted(reader.lines(only_new=True), "Checking", f"records of {reader.name}"), maxlen=0)
    return {"check": reader.check if check is None else check, "torn_bytes": reader.torn_bytes}


def read_logs(folder: Path, types: Types = None) -> Iterator[dict[str, Any]]:
    """Every record of a folder's logs, oldest first."""
    for path in log_files(folder):
        yield from read_log(path, types)


def forget_checks() -> None:
    """Have every line checked afresh when it is next read."""
    _sound.clear()


class _Reader:
    """One pass over a log. It reads and hashes every byte, and checks each block that it has not met before."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = f"{path.parent.name}/{path.name}"
        self.number = self.torn_bytes = 0
        self.check = ""

    def lines(self, types: Types = None, only_new: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
        """Those of the given types, or all, each after the byte at which it starts.

        With `only_new`, a block that is known to be sound is not parsed.
        """
        offset = 0
        for block in self._blocks():
            # The check before a block is hashed with it, since its lines are sound only in that place.
            key = blake3(f"{self.check}\n".encode()).update(block).digest()
            known = _sound.get(key)
            if not (known and only_new):
                yield from self._lines_in(block, offset, types, is_sound=known is not None)
            if known:
                self.check, self.number = known
            elif len(_sound) < _MAX_BLOCKS:
                _sound[key] = self.check, self.number
            offset += len(block)

    def _lines_in(
        self, block: bytes, offset: int, types: Types, is_sound: bool
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        for data in BytesIO(block):
            start, offset = offset, offset + len(data)
            self.number += 1
            # A sound line repeats no key, so one that begins with its type has no other.
            if is_sound and types and (begun := _TYPE.match(data)) and begun[1].decode() not in types:
                continue
            line = _decode(data.decode()) if is_sound else self._checked(data)
            if types is None or commitments.opened(line.get("type")) in types:
                yield start, line

    def _blocks(self) -> Iterator[bytes]:
        """Of whole lines, or ending in as much of an overlong one as a line may hold."""
        with self._path.open("rb") as stream:
            while not self.torn_bytes and (block := stream.read(_BLOCK_BYTES)):
                if begun := len(block) - block.rfind(b"\n") - 1:
                    block += (rest := stream.readline(max(MAX_LINE_BYTES - begun, 0)))
                    if not rest.endswith(b"\n") and begun + len(rest) < MAX_LINE_BYTES:
                        self.torn_bytes = begun + len(rest)
                        block = block[: -self.torn_bytes]
                yield block

    def _checked(self, data: bytes) -> dict[str, Any]:
        try:
            line = disk.parse_record(data)
        except ValueError as error:
            raise Damage("corrupt", f"{self.name}, line {self.number} is not valid: {error}") from None
        unchecked = line.copy()
        stated = unchecked.pop("check", None)
        self.check = commitments.digest([self.check, unchecked])
        if stated != self.check:
            raise Damage(
                "corrupt", f"{self.name}, line {self.number} was changed, or a line before it was removed"
            )
        return line
