"""Tournaments of bots: Leduc against the peers, `verify`, file sizes and a second worker."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from figures import Figure
from measure import RELEASE, Bench, Cost, Failed

MATCHES = 100_000
FOREST_DEALS = 2_000

# With the game's version and the seed fixed, the release must play the very same matches.
LEDUC = ("run", "--game", "leduc-poker@1", "--seed", 1, "--agent", "a=random", "--agent", "b=random")
FOREST_BOTS = ("hermit", "hunter", "trader", "deterrent")
FOREST = ("run", "--game", "dark-forest@1", "--seats", 4, *(f"--agent={bot}" for bot in FOREST_BOTS))


def leduc_matches(bench: Bench) -> int:
    return 2 * bench.size(MATCHES // 2)


def _leduc_into(bench: Bench, out: str) -> tuple[object, ...]:
    return (*LEDUC, "--deals", leduc_matches(bench) // 2, "--workers", 1, "--out", out)


@cache
def _our_leduc(bench: Bench) -> Cost:
    return bench.ours(*_leduc_into(bench, "leduc"))


@cache
def _peer_leduc(bench: Bench, peer: str) -> float:
    """Decisions per CPU second. Saving all games in one file is each peer's fastest way."""
    cost = bench.peer(peer, leduc_matches(bench), f"{peer}.jsonl")
    return json.loads(bench.output)["decisions"] / cost.cpu_s


def _check_same_matches(bench: Bench, *runs: str) -> None:
    manifests = (json.loads((bench.scratch / run / "manifest.json").read_bytes()) for run in runs)
    if len({manifest["replay_root"] for manifest in manifests}) != 1:
        raise Failed(f"{' and '.join(runs)} hold different matches")


def leduc(bench: Bench) -> Iterator[Figure]:
    cost = _our_leduc(bench)
    textarena = _peer_leduc(bench, "textarena")
    # The peers compute no statistics. With --json we do not either: it plays, saves and hashes.
    bare = bench.ours(*_leduc_into(bench, "leduc-bare"), "--json")
    decisions = json.loads(bench.output)["decisions"]
    release = bench.release(*_leduc_into(bench, "leduc-release"))
    _check_same_matches(bench, "leduc", "leduc-bare", "leduc-release")
    work, ours = f"Leduc, {leduc_matches(bench):,} matches: decisions per CPU second", decisions / cost.cpu_s
    yield Figure(work, ours, "TextArena", textarena, at_least=1)
    yield Figure(work, ours, f"release {RELEASE}", decisions / release.cpu_s)
    yield Figure(work, ours, "OpenSpiel", _peer_leduc(bench, "openspiel"))
    yield Figure(
        "The same with `--json`, which prints no standings", decisions / bare.cpu_s, "TextArena", textarena
    )


def verify(bench: Bench) -> Iterator[Figure]:
    playing = _our_leduc(bench)
    checking = bench.ours("verify", "leduc", "--workers", 1)
    yield Figure("`verify` of that run: CPU seconds", checking.cpu_s, "playing it", playing.cpu_s, at_most=1)


def size(bench: Bench) -> Iterator[Figure]:
    _our_leduc(bench)
    _peer_leduc(bench, "textarena")
    bench.ours("export", "leduc", "--out", "leduc.zip")
    matches = leduc_matches(bench)
    folder = sum(path.stat().st_size for path in (bench.scratch / "leduc").rglob("*") if path.is_file())
    packet, theirs = ((bench.scratch / name).stat().st_size for name in ("leduc.zip", "textarena.jsonl"))
    work = "Bytes per Leduc match"
    yield Figure(
        f"{work}, on disk", folder / matches, "TextArena", theirs / matches, at_most=1000, absolute=True
    )
    yield Figure(f"{work}, in a packet", packet / matches, at_most=200, absolute=True)


def _side_by_side(bench: Bench, deals: int) -> float:
    """The seconds in which two separate runs, on one worker each, play these deals between them."""

    def play(seed: int, deals: int) -> Cost:
        (scratch := bench.scratch / f"side-{seed}").mkdir()
        return Bench(scratch, 1).ours(
            *FOREST, "--seed", seed, "--deals", deals, "--workers", 1, "--out", "forest"
        )

    with ThreadPoolExecutor(2) as threads:
        costs = list(threads.map(play, (1, 2), (deals // 2, deals - deals // 2)))
    bench.costs += costs
    return max(cost.wall_s for cost in costs)


def workers(bench: Bench) -> Iterator[Figure]:
    deals = bench.size(FOREST_DEALS)
    forest, matches = (*FOREST, "--seed", 1, "--deals", deals), len(FOREST_BOTS) * deals
    one = bench.ours(*forest, "--workers", 1, "--out", "forest-1").wall_s
    two = bench.ours(*forest, "--workers", 2, "--out", "forest-2").wall_s
    separate = _side_by_side(bench, deals)
    release = bench.release(*forest, "--workers", 2, "--out", "forest-release").wall_s
    _check_same_matches(bench, "forest-1", "forest-2", "forest-release")
    work, ours = f"Dark Forest, {matches:,} matches, two workers: matches a second", matches / two
    yield Figure(work, ours, "two separate runs", matches / separate, at_least=0.9)
    yield Figure(work, ours, "one worker", matches / one)
    yield Figure(work, ours, f"release {RELEASE}", matches / release)
