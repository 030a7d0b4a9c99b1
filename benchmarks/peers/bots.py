"""Tournaments of bots: Leduc against the peers, `verify`, file sizes and a second worker."""

import json
from collections.abc import Iterator
from functools import cache

from figures import Figure
from measure import Bench, Cost, Failed

from darkforest.replays.folder import RunFolder

MATCHES = 100_000
FOREST_DEALS = 2_000

LEDUC = ("run", "--game", "leduc-poker", "--agent", "a=random", "--agent", "b=random")
FOREST = ("run", "--game", "dark-forest", "--seats", 4, "--seed", 1)
FOREST_BOTS = ("hermit", "hunter", "trader", "deterrent")


def leduc_matches(bench: Bench) -> int:
    return 2 * bench.size(MATCHES // 2)


@cache
def _our_leduc(bench: Bench) -> Cost:
    return bench.ours(*LEDUC, "--deals", leduc_matches(bench) // 2, "--workers", 1, "--out", "leduc")


@cache
def _peer_leduc(bench: Bench, peer: str, out: str) -> float:
    """Decisions per CPU second."""
    cost = bench.peer(peer, leduc_matches(bench), out)
    return json.loads(bench.output)["decisions"] / cost.cpu_s


def leduc(bench: Bench) -> Iterator[Figure]:
    cost = _our_leduc(bench)
    decisions = sum(sum(match.outcome().decisions) for match in RunFolder(bench.scratch / "leduc").matches())
    work, ours = f"Leduc, {leduc_matches(bench):,} matches: decisions per CPU second", decisions / cost.cpu_s
    (bench.scratch / "games").mkdir()
    for how, out in (("a file a game", "games"), ("one file", "textarena.jsonl")):
        yield Figure(work, ours, f"TextArena, {how}", _peer_leduc(bench, "textarena", out), at_least=2)
    yield Figure(work, ours, "OpenSpiel", _peer_leduc(bench, "openspiel", "openspiel.jsonl"))
    # The peers compute no statistics. With --json we do not either: it plays, saves and hashes.
    bare = bench.ours(*LEDUC, "--deals", leduc_matches(bench) // 2, "--workers", 1, "--out", "bare", "--json")
    ours, theirs = (
        json.loads(bench.output)["decisions"] / bare.cpu_s,
        _peer_leduc(bench, "textarena", "games"),
    )
    yield Figure(
        "The same with `--json`, which prints no standings", ours, "TextArena, a file a game", theirs
    )


def verify(bench: Bench) -> Iterator[Figure]:
    playing = _our_leduc(bench)
    checking = bench.ours("verify", "leduc", "--workers", 1)
    yield Figure("`verify` of that run: CPU seconds", checking.cpu_s, "playing it", playing.cpu_s, at_most=1)


def size(bench: Bench) -> Iterator[Figure]:
    _our_leduc(bench)
    _peer_leduc(bench, "textarena", "textarena.jsonl")
    bench.ours("export", "leduc", "--out", "leduc.zip")
    matches = leduc_matches(bench)
    folder = sum(path.stat().st_size for path in (bench.scratch / "leduc").rglob("*") if path.is_file())
    packet, theirs = ((bench.scratch / name).stat().st_size for name in ("leduc.zip", "textarena.jsonl"))
    work = "Bytes per Leduc match"
    yield Figure(
        f"{work}, on disk", folder / matches, "TextArena", theirs / matches, at_most=1000, absolute=True
    )
    yield Figure(f"{work}, in a packet", packet / matches, at_most=200, absolute=True)


def workers(bench: Bench) -> Iterator[Figure]:
    deals = bench.size(FOREST_DEALS)
    agents = [word for bot in FOREST_BOTS for word in ("--agent", bot)]
    rates, roots = [], set()
    for count in (1, 2):
        cost = bench.ours(*FOREST, *agents, "--deals", deals, "--workers", count, "--out", f"forest-{count}")
        manifest = json.loads((bench.scratch / f"forest-{count}" / "manifest.json").read_bytes())
        rates.append(manifest["matches"] / cost.wall_s)
        roots.add(manifest["replay_root"])
    if len(roots) != 1:
        raise Failed("one worker and two played different matches")
    work = f"Dark Forest, {4 * deals:,} matches, two workers: matches a second"
    yield Figure(work, rates[1], "one worker", rates[0], at_least=1.7)
