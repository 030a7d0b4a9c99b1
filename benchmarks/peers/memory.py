"""How each command's memory and time grow with the number of matches, and with that of judgments."""

import shutil
from collections.abc import Callable, Iterator

from bots import LEDUC
from figures import Figure
from measure import Bench, Cost

# The smaller sizes. A command starts at 70 to 140 MiB, so at ten times these it misses the bound if it keeps more
# than 200 to 400 bytes for each match, or twice that for each judgment.
MATCHES, JUDGMENTS = 20_000, 10_000
BOUND = 1.5

_Commands = dict[str, tuple[object, ...]]
_READING: _Commands = {
    "verify": ("verify", "large"),
    "report": ("report", "large"),
    "export": ("export", "large", "--out", "large.zip"),
}


def _measured(bench: Bench, commands: _Commands) -> dict[str, Cost]:
    costs = {name: bench.ours(*words, memory=True) for name, words in commands.items()}
    shutil.rmtree(bench.scratch / "large")
    (bench.scratch / "large.zip").unlink()
    return costs


def _played(bench: Bench, matches: int) -> dict[str, Cost]:
    return _measured(bench, {"run": (*LEDUC, "--deals", matches // 2, "--out", "large")} | _READING)


def _judged(bench: Bench, judgments: int) -> dict[str, Cost]:
    """A deal is two matches, and the judge scores both seats of each."""
    bench.ours(*LEDUC, "--deals", judgments // 4, "--out", "large", "--json")
    judging: _Commands = {"judge": ("judge", "large", "--judge", "placing"), "compare": ("compare", "large")}
    return _measured(bench, judging | _READING)


def _growth(
    bench: Bench, costs: Callable[[Bench, int], dict[str, Cost]], size: int, unit: str
) -> Iterator[Figure]:
    small, large = costs(bench, size), costs(bench, 10 * size)
    for name, cost in large.items():
        work, base, against = f"`{name}`, {10 * size:,} {unit}", small[name], f"at {size:,}"
        yield Figure(
            f"{work}: peak MiB", cost.peak_bytes / 2**20, against, base.peak_bytes / 2**20, at_most=BOUND
        )
        yield Figure(f"{work}: CPU seconds", cost.cpu_s, against, base.cpu_s, at_most=12)


def memory(bench: Bench) -> Iterator[Figure]:
    yield from _growth(bench, _played, 2 * bench.size(MATCHES // 2), "matches")
    yield from _growth(bench, _judged, 4 * bench.size(JUDGMENTS // 4), "judgments")
