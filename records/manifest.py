"""A run's manifest, from its files as they stand on disk.

Every byte is read again. But a file that still has the hash that it was written with is not parsed again.
"""

from collections.abc import Callable, Iterator

from ..engine.activity import counted
from ..replays.folder import RunFolder, RunManifest, named
from ..replays.written import as_written


def summary(folder: RunFolder, counts: Callable[[int], bool] = lambda match: True) -> tuple[RunManifest, int]:
    """The manifest of the folder as it stands, and the decisions in the matches that count. Raises Damage."""
    decisions = 0

    def digests() -> Iterator[bytes]:
        nonlocal decisions
        for file in counted(folder.replay_files(), "Checking", "replay files"):
            if (known := as_written(file)) and all(map(counts, file.matches)):
                decisions += known.decisions
                yield from known.digests()
                continue
            for replay in named(file):
                decisions += sum(replay.outcome().decisions) if counts(replay.header.match) else 0
                yield replay.digest

    return folder.manifest_for(digests()), decisions
