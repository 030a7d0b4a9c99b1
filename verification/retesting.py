"""Test a record's programs and compare its formulas again, to check the recorded results. Only on request."""

import os
from itertools import chain
from pathlib import Path
from typing import Any

from ..engine import Tool, reexecute
from ..exams.tools import run_tool
from ..games import quote
from ..records.findings import Verification
from ..records.reexecution import game_of
from ..records.saved import loose_replays, saved_matches
from ..replays import Replay


def retest(path: str | os.PathLike[str], found: Verification) -> int:
    """Returns how many programs ran. `found` is the record's verification: a damaged one runs nothing."""
    if found.status not in ("verified", "partial") or not found.matches:
        return 0
    ran = found.formulas_compared = 0
    for replay in chain.from_iterable(map(saved_matches, loose_replays(Path(path)) or [path])):
        for tool, recorded in _tool_uses(replay):
            result = run_tool(tool)
            if tool.name == "math":
                found.formulas_compared += 1
                differs, what = result["equal"] != recorded["equal"], "comparison now gives"
            else:
                ran += 1
                differs, what = result != recorded, "tests now give"
            if differs:
                found.flag(
                    "incomplete" if _is_explicable(result, recorded) else "corrupt",
                    f"match {replay.header.match}: its {what} {quote(result)[:300]}, "
                    f"but the record holds {quote(recorded)[:300]}",
                )
    return ran


def _is_explicable(result: Any, recorded: Any) -> bool:
    """A slower or faster machine, or another version of a library, can explain a difference without any forgery."""
    timed = "time" in (result.get("stopped"), recorded.get("stopped"))
    return timed or result.get("library") != recorded.get("library")


def _tool_uses(replay: Replay) -> list[tuple[Tool, Any]]:
    uses: list[tuple[Tool, Any]] = []
    header = replay.header
    for _ in reexecute(
        game_of(header), header, replay.frames, lambda tool, result: uses.append((tool, result))
    ):
        pass
    return uses
