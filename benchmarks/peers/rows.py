"""The measurements by name. A cost is a whole command's, start-up included, unless its module takes that off."""

from collections.abc import Iterator
from statistics import median

from bots import leduc, size, verify, workers
from calls import calls, streams
from figures import Figure
from long_match import rounds
from measure import Bench
from memory import memory
from publishing import publishing

HELP_RUNS = 5


def start_up(bench: Bench) -> Iterator[Figure]:
    # The first pair may have to compile its modules, and is left out.
    pairs = [(bench.ours("--help").wall_s, bench.peer("inspect_help").wall_s) for _ in range(1 + HELP_RUNS)]
    ours, theirs = map(median, zip(*pairs[1:], strict=True))
    yield Figure("`--help`: seconds", ours, "Inspect", theirs, at_most=0.2)


ROWS = {
    "leduc": leduc,
    "verify": verify,
    "workers": workers,
    "calls": calls,
    "streams": streams,
    "rounds": rounds,
    "help": start_up,
    "publishing": publishing,
    "memory": memory,
    "size": size,
}
ONCE = ("help", "memory", "size")  # `help` takes a median of its own, and bytes hardly vary
