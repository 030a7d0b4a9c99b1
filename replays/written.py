"""What this process knows of the replay files that it has just written, so that it need not parse them again.

That knowledge is used only once the file has been read again, and has the hash that it was written with. So it can
make closing a run and reporting on it faster, and cannot change what they find. `verify` does not use it.
"""

from collections.abc import Iterator
from pathlib import Path

from .dfr import Replay
from .folder import ReplayFile, RunFolder, named
from .indexing import Index, Indexed

MAX_FILES = (
    4000  # which hold up to two million matches. Later files are parsed, so that memory stays bounded.
)

# For one run at a time, so that memory does not grow with the number of runs.
_indexes: dict[Path, dict[range, Index]] = {}


def save_indexed(folder: RunFolder, matches: range, data: bytes, index: Index) -> None:
    folder.save_matches(matches, data)
    if folder.replays not in _indexes:
        _indexes.clear()
    if len(known := _indexes.setdefault(folder.replays, {})) < MAX_FILES:
        known[matches] = index


def was_written_here(folder: RunFolder) -> bool:
    return folder.replays in _indexes


def as_written(file: ReplayFile) -> Indexed | None:
    """None unless this process wrote the file, and it is unchanged."""
    index = _indexes.get(file.path.parent, {}).get(file.matches)
    return None if index is None else index.over(file.path.read_bytes())


def endings_in(file: ReplayFile) -> Iterator[Replay]:
    """Its matches, with at least their events from the final state on. Raises Damage, naming the file."""
    known = as_written(file)
    return named(file) if known is None else known.endings()
