"""What an imported episode records of each try at a decision: its reasoning, its tokens and its time."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from ...engine.wording import UNKNOWN
from ...games.episodes import task_is_episode
from ...providers.messages import Usage
from ...providers.reading.thinking import reasoning_of
from ...records.logs import ImportedLine, LogLine, checked
from ...records.saved import SavedRun
from ...replays import Replay
from ...replays.commitments import WITHHELD
from ...replays.packet import is_replay_file
from .logs import LogIndex


class ImportedTry(NamedTuple):
    """A text is None if the episode lacks it, and WITHHELD if a packet does."""

    seat: int
    model: str | None
    finish: str | None
    usage: Usage
    latency_s: float | None
    reasoning: str | None
    reply: str | None
    prompt: str | None


ImportedTries = Mapping[tuple[int, int], ImportedTry]  # by decision and try
NO_TRIES: ImportedTries = MappingProxyType({})


def call_facts(model: str | None, latency_s: float | None, usage: Usage) -> dict[str, str]:
    """For any call, ours or imported."""
    counts = {"input": usage.input, "output": usage.output, "reasoning": usage.reasoning}
    return {
        "Model": model or UNKNOWN,
        "Latency": UNKNOWN if latency_s is None else f"{latency_s:.2f} s",
        "Tokens": ", ".join(f"{kind} {UNKNOWN if n is None else f'{n:,}'}" for kind, n in counts.items()),
    }


def tries_among(records: Iterable[LogLine], match: int) -> ImportedTries:
    """`records` are as a LogIndex gives them."""
    found: dict[tuple[int, int], ImportedTry] = {}
    for record in records:
        if record["type"] == "imported" and "key" in record and (key := record["key"])["match"] == match:
            reasoning, raw = _text(record, "reasoning"), _text(record, "raw")
            found[key["decision"], key["try"]] = ImportedTry(
                key["seat"],
                record.get("model"),
                record.get("finish"),
                Usage.from_record(record["usage"]),
                record["latency_s"],
                reasoning_of(reasoning, raw),
                raw or reasoning,
                _text(record, "prompt"),
            )
    return found


def saved_tries(path: str | os.PathLike[str], replay: Replay) -> ImportedTries:
    """Empty for a match that was played here, and for one that was cut out of its run."""
    header = replay.header
    if not (header.origin and task_is_episode(header.game)) or is_replay_file(Path(path)):
        return NO_TRIES
    records = LogIndex(SavedRun(path, with_reader=False).folder.calls).records(header.match)
    return tries_among(checked(each for each in records if each.get("type") == "imported"), header.match)


def _text(record: ImportedLine, field: str) -> str | None:
    if field in record.get("withheld", ()):
        return WITHHELD
    return text if isinstance(text := record.get(field), str) else None
