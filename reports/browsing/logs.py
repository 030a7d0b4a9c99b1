"""Find one match's records in a log without parsing the rest, as a log may be gigabytes long.

A line is not checked against the lines before it here. The standings do that, for the whole log.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...engine.activity import counted
from ...judges.store import JudgmentSet, sets_in
from ...records.saved import SavedRun
from ...replays import Damage, commitments, disk
from ...replays.calllog import MAX_LINE_BYTES, log_files

# Free text cannot look like this, since its quotes are escaped. A reader checks what it gets all the same.
MATCH = re.compile(rb'"match": ?([0-9]{1,18})')


class LogIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places: defaultdict[int, list[tuple[Path, int, int]]] = defaultdict(list)
        self._reached: dict[Path, tuple[int, int]] = {}  # bytes and lines
        self._lock = threading.Lock()

    def records(self, match: int) -> Iterator[dict[str, Any]]:
        """Those that mention `match`. Withheld fields are left out, and named under `withheld`."""
        with self._lock:
            for path in log_files(self._folder):
                self._catch_up(path)
            places = self._places.get(match, [])[:]
        for path, offset, line in places:
            name = f"{path.parent.name}/{path.name}"
            with path.open("rb") as stream:
                stream.seek(offset)
                record = record_in(stream.readline(MAX_LINE_BYTES), name, line)
            withheld = [key for key, value in record.items() if commitments.is_withheld(value)]
            kept = {key: value for key, value in record.items() if key not in withheld}
            yield kept | {"withheld": withheld}

    def _catch_up(self, path: Path) -> None:
        offset, line = self._reached.get(path, (0, 0))
        for data in counted(whole_lines(path, offset), "Indexing", "records"):
            line += 1
            for match in set(MATCH.findall(data)):
                self._places[int(match)].append((path, offset, line))
            offset += len(data)
        self._reached[path] = offset, line


def whole_lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """A last line without its end is still being written, or was when the run died."""
    with path.open("rb") as stream:
        stream.seek(offset)
        while (line := stream.readline(MAX_LINE_BYTES)).endswith(b"\n"):
            yield line


def record_in(data: bytes, file: str, line: int) -> dict[str, Any]:
    """A line with its sealed values opened, and with the place that a reader of the whole log would give it."""
    try:
        return commitments.opened(disk.parse_record(data)) | {"file": file, "line": line, "check": ""}
    except ValueError as error:
        raise Damage("corrupt", f"{file}, line {line} is not valid: {error}") from None


def judges_of(run: SavedRun) -> list[JudgmentSet]:
    """A run's seals are not checked, since that reads every log. A packet's are, as its reader's judges are added.

    Call it inside `reading`.
    """
    return run.judgment_sets() if run.is_packet else sets_in(run.folder.judgments)
