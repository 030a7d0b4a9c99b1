"""Durable writes and bounded JSON reads. A finished file appears whole or not at all, and only once."""

import hashlib
import json
import os
import shutil
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, cast

from blake3 import blake3

from ..engine import InputError
from .dfr import Damage
from .drafts import LOCK, Draft, clear_drafts
from .drafts import TEMPORARY as TEMPORARY
from .shortages import remedy_for

MAX_JSON_BYTES = 64 * 2**20

_NESTED = frozenset({dict, list})
_WRITE = os.O_WRONLY | getattr(os, "O_BINARY", 0)


def create(path: Path, mode: int = 0o666) -> int:
    """Open a file that must not exist yet."""
    return os.open(path, _WRITE | os.O_CREAT | os.O_EXCL, mode)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut. Windows cannot open a folder, and needs no such step."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def publish(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a new file atomically. Raises FileExistsError rather than replace one."""
    with Draft(path.parent, mode=mode) as temporary:
        descriptor = os.open(temporary, _WRITE)
        try:
            write_all(descriptor, data)
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        put_in_place(temporary, path)


def put_in_place(temporary: Path, path: Path) -> None:
    """Give a finished file its name, which must be free. The caller removes `temporary`."""
    try:
        os.link(temporary, path)
    except OSError:
        # Some file systems have no hard links. Renaming would replace, so look first.
        if path.exists():
            raise FileExistsError(f"{path} exists already") from None
        temporary.rename(path)
    sync_folder(path.parent)


@contextmanager
def new_folder(path: Path) -> Generator[Path]:
    """A place to build a folder in. It becomes `path`, which must be new or empty, only if all goes well."""
    parent = path.resolve().parent
    clear_drafts(parent)
    try:
        with Draft(parent, is_folder=True) as draft:
            yield draft
            if path.exists():
                (path / LOCK).unlink(missing_ok=True)
                path.rmdir()
            draft.rename(path)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. Check the path and the disk."
        ) from None


def check_replaceable(path: Path, suffix: str) -> None:
    """A file that is computed from a run may replace one of its own kind, and nothing else."""
    # A link is judged by what it leads to, since that is what would be replaced.
    if os.path.exists(path) and path.resolve().suffix.lower() != suffix:  # noqa: PTH110 (never raises)
        raise InputError(
            f"{path} exists and does not end in {suffix}, so it is left as it is. Choose another path."
        )


@contextmanager
def replacing(path: Path, suffix: str) -> Generator[Path]:
    """A place to write such a file in. It becomes `path` only if all goes well."""
    check_replaceable(path, suffix)
    try:
        target = Path(os.path.realpath(path))
        clear_drafts(target.parent)
        with Draft(target.parent) as draft:
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another path.") from None


def pretty(record: object) -> bytes:
    """As a JSON file of a run or packet holds it."""
    return (json.dumps(record, indent=1, allow_nan=False) + "\n").encode()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, cast(Any, blake3)).hexdigest()


def publish_json(path: Path, record: Mapping[str, object], mode: int = 0o666) -> None:
    publish(path, pretty(record), mode)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # With a repeated key, a reader of the file and the digest could see different values.
    table = dict(pairs)
    if len(table) != len(pairs):
        raise ValueError("a key is repeated")
    return table


def _finite(text: str) -> float:
    number = float(text)
    return number if abs(number) != float("inf") else _no_constant(text[:20])


_decode = json.JSONDecoder(parse_constant=_no_constant, parse_float=_finite, object_pairs_hook=_unique).decode


def _depth_within(value: Any, depth: int) -> bool:
    level: list[Any] = [value]
    for _ in range(depth):
        level = [
            item
            for outer in level
            for item in (outer.values() if hasattr(outer, "values") else outer)
            if type(item) in _NESTED
        ]
        if not level:
            return True
    return False


def parse_record(data: bytes) -> dict[str, Any]:
    """One JSON object, at most 64 levels deep. Raises ValueError for anything else."""
    try:
        record = _decode(data.decode())
    except RecursionError:
        record = None
    if not isinstance(record, dict) or not _depth_within(record, 64):
        raise ValueError("expected a JSON object at most 64 levels deep")
    if "$value" in record:
        # Opened, it could be anything at all, and every reader counts on an object.
        raise ValueError("a whole record cannot be sealed")
    return cast("dict[str, Any]", record)


def read_json(path: Path) -> dict[str, Any]:
    """A JSON file of a run. Raises Damage if it is missing or unreadable."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_JSON_BYTES + 1)
    except OSError as error:
        if remedy_for(error):
            raise  # a shortage says nothing of the file
        raise Damage("incomplete", f"{path.name} cannot be read: {error.strerror}") from None
    try:
        if len(data) > MAX_JSON_BYTES:
            raise ValueError("it is over 64 MiB")
        return parse_record(data)
    except ValueError as error:
        raise Damage("corrupt", f"{path.name} is not valid: {error}") from None
