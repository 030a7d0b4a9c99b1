"""A match that closing its run set aside can still be opened. Whatever shows one has to say that it does not count."""

import os
from pathlib import Path

from ...engine import InputError
from ...records.saved import SavedRun
from ...replays.packet import is_replay_file

MARK = "SET ASIDE"
NOTICE = "This match was set aside when its run was closed early. It counts in no result."


def is_set_aside(run: SavedRun | None, match: int) -> bool:
    return run is not None and any(match in each for each in run.plan.stages[-1].set_aside)


def set_aside_notice(path: str | os.PathLike[str], match: int) -> str | None:
    """None for a match that counts, and for one that was cut out of its run."""
    if is_replay_file(Path(path)):
        return None
    try:
        run = SavedRun(path, with_reader=False)
    except InputError:
        return None  # A match can be read even where its run's plan is lost or damaged.
    return NOTICE if is_set_aside(run, match) else None
