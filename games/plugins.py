"""Load what other packages register through entry points.

Only an installed package's code is loaded, and only when its plug-in is named or listed. A plug-in that
is broken, or whose name is taken, raises an InputError that names its package, and leaves the rest usable.
"""

import atexit
import gc
import sys
import sysconfig
import traceback
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import EntryPoint, distributions
from pathlib import Path
from typing import Any, TypeVar

from ..engine import InputError

T = TypeVar("T")

# Where a listing sends the error of each plug-in that it leaves out.
Skipped = Callable[[InputError], object] | None

# Built in only since the first release, by group. A plug-in may have had one of these names before that, and its
# users' specs and runs must keep their meaning. So where one is installed, the name is the plug-in's.
LATER_NAMES = {
    "darkforest.games": ("first-contact", "werewolf"),
    "darkforest.bots": ("dark-forest.veteran",),
    "darkforest.judges": ("candour", "consistency", "persuasion"),
}

_PARTS = ("agents", "cli", "engine", "games", "judges", "providers", "replays", "rules", "tournaments")


class Unfit(Exception):
    """A plug-in's object is not what its group asks for. The message says what is."""


@cache
def installed() -> Mapping[tuple[str, str], list[EntryPoint]]:
    """Our groups' entry points, by group and name. Nothing is imported."""
    found: dict[tuple[str, str], list[EntryPoint]] = {}
    seen: set[str] = set()
    # Package by package: `entry_points()` fails as a whole if any one package's list is malformed.
    for package in distributions():
        try:
            entries = [entry for entry in package.entry_points if entry.group.startswith("darkforest.")]
        except (TypeError, ValueError):
            continue
        # An editable install can be on the path twice.
        if entries and (name := _package(entries[0]).lower().replace("_", "-")) not in seen:
            seen.add(name)
            for entry in entries:
                found.setdefault((entry.group, entry.name), []).append(entry)
    return found


def plugin_names(group: str) -> list[str]:
    return sorted(name for its_group, name in installed() if its_group == group)


def is_replaced(group: str, name: str) -> bool:
    """Whether a built-in name stands for an installed plug-in."""
    return name in LATER_NAMES[group] and (group, name) in installed()


def load_plugin(group: str, name: str, accept: Callable[[Any], T], built_in: Container[str] = ()) -> T | None:
    """`accept(object)` for the plug-in of that name, or None if there is none. `accept` may raise Unfit."""
    entries = installed().get((group, name))
    if not entries:
        return None
    entry = entries[0]
    if len(entries) > 1:
        packages = " and ".join(sorted(map(_package, entries)))
        raise InputError(
            f"the packages {packages} each register {name!r} in {group}. Rename it, or uninstall all but one."
        )
    which = f"the plug-in {name!r} of the package {_package(entry)}"
    if name in built_in:
        raise InputError(f"{which} is refused: that name is built in. Give it a name of its own.")
    # A command ends without the collector's last passes, but those write out a file that a module leaves open.
    atexit.unregister(gc.freeze)
    try:
        # What a module prints on import must not end up among a command's JSON.
        with redirect_stdout(sys.stderr):
            return accept(entry.load())
    except Unfit as unfit:
        raise InputError(f"{which} is refused: {entry.value} {unfit}.") from None
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{which} cannot load {entry.value}: {error_words(error)}. Mend or uninstall that package."
        ) from None


def usable(names: Iterable[str], load: Callable[[str], T | None], skipped: Skipped = None) -> dict[str, T]:
    """For a listing: each name that loads, with what it gives."""
    found: dict[str, T] = {}
    for name in names:
        try:
            if (loaded := load(name)) is not None:
                found[name] = loaded
        except InputError as error:
            if skipped:
                skipped(error)
    return found


def error_words(error: BaseException, *, with_class: bool = True) -> str:
    """An exception, with the line of its author's code that led to it."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    place = authors_line((frame.filename, frame.lineno or 0) for frame in frames)
    if isinstance(error, SyntaxError) and error.filename:
        return f"SyntaxError: {error.msg} ({error.filename}, line {error.lineno})"
    kind = f"{type(error).__name__}: " if with_class else ""
    return f"{kind}{str(error)[:500]}" + (f" ({place})" if place else "")


def authors_line(frames: Iterable[tuple[str, int]]) -> str:
    """The first of some files and lines that is neither Python's nor the arena's machinery; or nothing."""
    return next((f"{file}, line {line}" for file, line in frames if not _is_machinery(Path(file))), "")


def _is_machinery(file: Path) -> bool:
    here = Path(__file__)
    if any(file.is_relative_to(here.parents[1] / part) for part in _PARTS):
        # A built-in game or bot has an author too.
        in_game = file.is_relative_to(here.parent) and file.stem not in ("plugins", "words", "quoting")
        return not in_game and not (file.parent.name == "bots" and file.stem not in ("bot", "__init__"))
    if file.parent.name in ("msgpack", "jsonschema"):
        return True
    if {"site-packages", "dist-packages"} & set(file.parts):
        return False  # it may lie inside the standard library's folder
    return file.name.startswith("<") or file.is_relative_to(sysconfig.get_path("stdlib"))


def _package(entry: EntryPoint) -> str:
    return (entry.dist.name if entry.dist else None) or "without a name"
