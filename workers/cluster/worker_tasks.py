"""What a worker does with any task: see that it is fit for this run, and only then do the work.

The check travels with every task, so it also holds for a worker that joins in the middle of a run.
"""

import pickle
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from blake3 import blake3

from ...engine import InputError
from ...games import find_game
from ...games.plugins import installed
from ...replays import disk

# Code that only displays or publishes results may differ between machines.
_FOLDERS = (
    "agents",
    "engine",
    "exams",
    "games",
    "inputs",
    "judges",
    "providers",
    "records",
    "replays",
    "rules",
    "tournaments",
    "verification",
    "workers",
)

# Each is a group of entry points and a name in it.
Plugins = tuple[tuple[str, str], ...]


class Unfit(InputError):
    """This worker cannot do this run's work. The coordinator adds its address."""


@cache
def _source() -> str:
    """Installs from a git URL all have one version number, so the code itself is compared too."""
    root, hasher = Path(__file__).parents[2], blake3()
    for name in sorted(p.relative_to(root).as_posix() for f in _FOLDERS for p in (root / f).rglob("*.py")):
        hasher.update(name.encode() + b"\0" + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return hasher.hexdigest(6)


def installed_versions(game: str, plugins: Plugins) -> dict[str, str]:
    """What decides a result here, in words that do not depend on the platform or the Python version."""
    found = {"darkforest": f"{version('darkforest')} (code {_source()})"}
    for group, name in plugins:
        packages = (entry.dist for entry in installed().get((group, name), ()))
        described = sorted(f"{package.name} {package.version}" for package in packages if package)
        found[f"the plug-in {name!r}"] = " and ".join(described) or "not installed"
    try:
        rules = find_game(game).rules_hash.hex()
    except InputError:
        rules = "not installed"
    return found | {f"the rules hash of {game}": rules}


def check_versions(game: str, plugins: Plugins, wanted: dict[str, str]) -> None:
    for what, found in installed_versions(game, plugins).items():
        if found != wanted.get(what):
            raise InputError(
                f"{what} is {found} there, and {wanted.get(what)} here. "
                "Install the same on every machine, and restart the workers."
            )


def file_digest(path: Path) -> bytes | None:
    try:
        return bytes.fromhex(disk.file_digest(path))
    except OSError:
        return None


def check_same_file(path: Path, digest: bytes | None) -> None:
    """Raises Unfit unless `path` holds the bytes that the coordinator sees there."""
    if file_digest(path) != digest:
        raise Unfit(
            f"it does not see {path.parent} as this machine does. "
            "Put the run on storage that every worker has at that same path."
        )


def check_writable(folder: Path) -> None:
    trial = folder / (disk.TEMPORARY + secrets.token_hex(8))
    try:
        trial.touch()
        trial.unlink()
    except OSError as error:
        raise InputError(
            f"it cannot write to {folder} ({error.strerror}). Run the workers as the same user."
        ) from None


@dataclass(frozen=True)
class WorkerTask:
    """Unpickling it does the work.

    So a task is just `pickle.loads` of some bytes: the scheduler needs no darkforest, and a worker that
    lacks it fails that task in the ordinary way.
    """

    checks: tuple[tuple[str, bytes], ...]  # pickled, each under a name that is used once
    work: bytes
    item: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return perform, (self.checks, self.work, self.item)


_passed: set[str] = set()
_last = threading.local()


def perform(checks: tuple[tuple[str, bytes], ...], work: bytes, item: bytes) -> bytes:
    """The pickled result, or the pickled InputError: Dask would print that as a crash in the worker's log."""
    try:
        for name, check in checks:
            if name not in _passed:
                try:
                    pickle.loads(check)()
                except InputError as error:
                    raise Unfit(str(error)) from None
                _passed.add(name)
        return pickle.dumps(_loaded(work)(pickle.loads(item)))
    except Unfit as error:
        return pickle.dumps(Unfit(f"the worker {this_worker()} cannot take part: {error}"))
    except InputError as error:
        return pickle.dumps(InputError(str(error)))


def _loaded(work: bytes) -> Callable[[Any], Any]:
    """Kept for the next batch, but by each thread for itself: a judge or a checker of calls has a state."""
    if getattr(_last, "work", None) != work:
        _last.loaded = pickle.loads(work)
        _last.work = work
    return _last.loaded


def this_worker() -> str:
    return import_module("distributed").get_worker().address
