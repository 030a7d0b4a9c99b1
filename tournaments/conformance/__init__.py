"""Run the suite that every game must pass. It always ends, and a fault in the game is a failed check.

The game runs in processes of its own, under different hash seeds.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal

from ...engine.activity import counted, step
from ...games import find_game
from ...games.libraries import check_playable
from ...games.plugins import authors_line
from .checks import CHECKS
from .jobs import DETERMINISM, CheckResult, Job

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in ', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Literal["passed", "failed", "not run", "not tested"]
    detail: str = ""  # what was covered, or what is wrong


@dataclass(frozen=True, slots=True)
class Conformance:
    game: str
    checks: list[Check]
    compared: dict[str, int]  # the leak test's decisions, by secret

    @property
    def passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)

    @property
    def failed(self) -> bool:
        """A game of which a check was not tested has neither passed nor failed."""
        return any(check.status == "failed" for check in self.checks)


def check_game(
    name: str,
    *,
    seats: int | None = None,
    options: Mapping[str, Any] | None = None,
    matches: int = 30,
    timeout_s: float = 10,
    hash_seeds: Sequence[int] = (1, 2, 3, 4),
) -> Conformance:
    """Check an installed game. `timeout_s` bounds one step of it, not the suite."""
    game = find_game(name)
    check_playable(game, options or {}, game.seats.default if seats is None else seats)
    job: Job = {
        "game": game.id,
        "seats": seats,
        "options": options,
        "matches": matches,
        "timeout_s": timeout_s,
        "suite": True,
    }
    with step(f"Checking {game.id}"):
        results = _examine(job, hash_seeds[0], [*CHECKS, DETERMINISM])
    checks = {result["name"]: Check(result["name"], result["status"], result["detail"]) for result in results}
    last = results[-1]
    if (last["name"], last["status"]) == (DETERMINISM, "passed"):
        checks[DETERMINISM] = _determinism(job, hash_seeds, last["detail"])
    compared = {secret: n for result in results for secret, n in result.get("compared", {}).items()}
    listed = [checks.get(each, Check(each, "not run")) for each in (*CHECKS, DETERMINISM)]
    return Conformance(game.id, listed, compared)


def _determinism(job: Job, hash_seeds: Sequence[int], first: list[list[str]]) -> Check:
    for hash_seed in counted(hash_seeds[1:], "Checking determinism", "processes"):
        (result,) = _examine({**job, "suite": False}, hash_seed, [DETERMINISM])
        if result["status"] != "passed":
            return Check(DETERMINISM, "failed", result["detail"])
        for matches in zip(first, result["detail"], strict=True):
            for one, other in zip_longest(*matches, fillvalue="nothing more"):
                if one != other:
                    lines = [
                        "the same seed and orders gave another match in another process",
                        f"  PYTHONHASHSEED={hash_seeds[0]}: {one:.400}",
                        f"  PYTHONHASHSEED={hash_seed}: {other:.400}",
                        "Look for a loop over a set, hash(), random, a clock, or state that outlives a match.",
                    ]
                    return Check(DETERMINISM, "failed", "\n".join(lines))
    return Check(DETERMINISM, "passed", f"the same events and prompts in {len(hash_seeds)} processes")


def _examine(job: Job, hash_seed: int, names: list[str]) -> list[CheckResult]:
    """One process's results. If it stopped early, the check that it was making has failed."""
    order = json.dumps(job)
    # -P: a file in the current folder must not stand in for a module.
    command = [sys.executable, "-P", "-m", f"{__package__}.process", order]
    env = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryFile() as errors:
        done = subprocess.run(
            command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        )
        # A game may have printed any amount before it stopped.
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 100_000))
        tail = errors.read().decode(errors="replace")
    results: list[CheckResult] = [json.loads(line) for line in done.stdout.split(b"\n")[:-1]]
    if len(results) < len(names) and not (results and results[-1].get("endless")):
        detail = _last_words(tail, done.returncode, job["timeout_s"])
        results.append({"name": names[len(results)], "status": "failed", "detail": detail})
    return results


def _last_words(errors: str, code: int, timeout_s: float) -> str:
    _, timed_out, stacks = errors.rpartition("Timeout (")
    if not timed_out:
        last = errors.strip().rpartition("\n")[2][:400]
        return f"the game's process died with exit code {code}" + (f": {last}" if last else "")
    place = authors_line((file, int(line)) for file, line in _FRAME.findall(stacks))
    stuck = f"one step took over {timeout_s:g} s" + (f" ({place})" if place else "")
    return f"{stuck}\nLook for a loop that never yields. If the game is only slow, raise --timeout-s."
