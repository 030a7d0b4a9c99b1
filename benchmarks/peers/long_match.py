"""How the cost of a model's match grows with its length, although each prompt holds the whole history."""

from collections.abc import Callable, Iterator

from figures import Figure
from measure import RELEASE, Bench, Cost, Failed
from server import Server, running

SHORT, LONG = 120, 480
DEALS, SEATS = 4, 4  # each deal is played once with the model in each seat
# The newest version that the release has. Hermits never strike, so every match lasts for all of its rounds.
GAME = ("--game", "dark-forest@1", "--seats", SEATS, "--seed", 1)
AGENTS = ("--agent", "openai:bench", "--agent", "a=hermit", "--agent", "b=hermit", "--agent", "c=hermit")
REPLY = '{"order": {"action": "grow"}}'

Seconds = dict[str, float]  # of CPU, by command


def _commands(command: Callable[..., Cost], server: Server, deals: int, rounds: int) -> Seconds:
    out = f"rounds-{command.__name__}-{rounds}"
    # Calls in flight share their writes to disk, so both sides have as many as the release's one deal allows.
    size = ("--deals", deals, "--option", f"rounds={rounds}", "--concurrency", SEATS)
    playing = command("run", *GAME, *AGENTS, *size, "--base-url", server.url, "--out", out)
    if (calls := server.seen()["calls"]) != deals * SEATS * rounds:
        raise Failed(f"one call a round was due, and {deals * SEATS} matches of {rounds} rounds made {calls}")
    return {"run": playing.cpu_s, "verify": command("verify", out, "--workers", 1).cpu_s}


def _a_match(command: Callable[..., Cost], server: Server, deals: int) -> list[Seconds]:
    """The short and the long match. Start-up would hide the growth, so a run of one round is taken off."""
    *lengths, start_up = (_commands(command, server, deals, rounds) for rounds in (SHORT, LONG, 1))
    return [{name: (each[name] - start_up[name]) / (deals * SEATS) for name in each} for each in lengths]


def rounds(bench: Bench) -> Iterator[Figure]:
    with running(0, REPLY) as server:
        short, long = _a_match(bench.ours, server, bench.size(DEALS))
        released_short, released_long = _a_match(bench.release, server, 1)
    for name in long:
        work = f"`{name}`, a model's match of {LONG} rounds"
        yield Figure(f"{work}: CPU seconds", long[name], f"of {SHORT}", short[name], at_most=4.5)
        yield Figure(f"{work}: CPU seconds", long[name], f"release {RELEASE}", released_long[name])
        growth, released_growth = long[name] / short[name], released_long[name] / released_short[name]
        yield Figure(f"{work}: times the CPU of {SHORT}", growth, f"release {RELEASE}", released_growth)
