"""How each command's memory and time grow with the size of a run."""

import shutil
from collections.abc import Iterator

from bots import LEDUC, leduc_matches
from figures import Figure
from measure import Bench, Cost


def _life_of_a_run(bench: Bench, matches: int) -> dict[str, Cost]:
    commands = {
        "run": (*LEDUC, "--deals", matches // 2, "--out", "large"),
        "verify": ("verify", "large"),
        "report": ("report", "large"),
        "export": ("export", "large", "--out", "large.zip"),
    }
    costs = {name: bench.ours(*words, memory=True) for name, words in commands.items()}
    shutil.rmtree(bench.scratch / "large")
    (bench.scratch / "large.zip").unlink()
    return costs


def memory(bench: Bench) -> Iterator[Figure]:
    matches = leduc_matches(bench)
    small, large = _life_of_a_run(bench, matches), _life_of_a_run(bench, 10 * matches)
    for name, cost in large.items():
        work, base, against = f"`{name}`, {10 * matches:,} matches", small[name], f"at {matches:,}"
        yield Figure(
            f"{work}: peak MiB", cost.peak_bytes / 2**20, against, base.peak_bytes / 2**20, at_most=2
        )
        yield Figure(f"{work}: seconds", cost.wall_s, against, base.wall_s, at_most=12)
