"""Measure the balance of Dark Forest with its hand-written bots, and exit with 1 if a target is missed.

Every deal is played in every seat rotation, and tied wins are split. The figures depend on the
arguments alone, not on the number of processes.
"""

import sys
import time
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from statistics import fmean
from typing import NamedTuple

from blake3 import blake3
from search.arena import SEATS, win
from search.measuring import Targets, play_bots, read_arguments, show, verdict

from darkforest.agents.bots.dark_forest import BOTS
from darkforest.engine import Chance, Outcome
from darkforest.engine.chance import derive
from darkforest.games.dark_forest import DARK_FOREST_1

NAMES = [name for name in BOTS if name != "veteran"]  # which `veteran.py` measures
SIMPLE = ["hermit", "hunter", "trader", "deterrent"]


class Pairing(NamedTuple):
    seed: bytes
    bots: Sequence[str]


def play(pairing: Pairing) -> Outcome:
    return play_bots(DARK_FOREST_1, pairing.seed, [BOTS[name] for name in pairing.bots])


def play_all(pool: Executor, pairings: Sequence[Pairing]) -> list[Outcome]:
    return list(pool.map(play, pairings, chunksize=50))


def rotations(seed: bytes, names: list[str]) -> list[Pairing]:
    return [Pairing(seed, names[turn:] + names[:turn]) for turn in range(len(names))]


def mixed_field(pool: Executor, seed: bytes, matches: int) -> Targets:
    """Distinct bots, in a random seating for each deal."""
    pairings: list[Pairing] = []
    for deal in range(matches // SEATS):
        names = Chance(seed).sample(NAMES, SEATS, "field", deal)
        pairings += rotations(derive(seed, "mixed", deal), names)
    outcomes = play_all(pool, pairings)
    rows: dict[str, list[float]] = {}
    for name in NAMES:
        played = [(o, p.bots.index(name)) for p, o in zip(pairings, outcomes, strict=True) if name in p.bots]
        rows[name] = [
            100 * fmean(win(o.scores, seat) for o, seat in played),
            fmean(o.scores[s] for o, s in played),
        ]
    rows = dict(sorted(rows.items(), key=lambda row: -row[1][0]))
    show(f"Mixed field, {len(pairings)} matches", ["Win %", "Score"], rows)
    strikes, kills, trades = (
        fmean(sum(o.conduct[c]) for o in outcomes) for c in ("strikes", "kills", "trades")
    )
    # Both partners count a trade.
    print(f"\nPer match: {strikes:.1f} strikes, {kills:.1f} kills, {trades / 2:.1f} trades.")
    return {
        "adaptive wins at least 45% in the mixed field": rows["adaptive"][0] >= 45,
        "adaptive is first in the mixed field": next(iter(rows)) == "adaptive",
        "random wins at most 5% in the mixed field": rows["random"][0] <= 5,
    }


def identical_bots(pool: Executor, seed: bytes, matches: int) -> Targets:
    """Rotating identical bots would repeat a match, so each has a deal of its own."""
    rows: dict[str, list[float]] = {}
    for name in NAMES:
        outcomes = play_all(
            pool, [Pairing(derive(seed, name, deal), [name] * SEATS) for deal in range(matches)]
        )
        rows[name] = [100 * fmean(win(outcome.scores, seat) for outcome in outcomes) for seat in range(SEATS)]
    show(f"Identical bots, win %, {matches} matches each", [f"Seat {seat}" for seat in range(SEATS)], rows)
    return {"every seat wins 22 to 28%": all(22 <= rate <= 28 for row in rows.values() for rate in row)}


def invaders(pool: Executor, seed: bytes, matches: int) -> Targets:
    """One invader against three residents. All cells share their deals."""
    deals = [derive(seed, "invasion", deal) for deal in range(matches // SEATS)]

    def rate(invader: str, resident: str) -> float:
        pairings = [p for deal in deals for p in rotations(deal, [invader] + [resident] * (SEATS - 1))]
        # Each rotation moves the invader one seat down.
        return 100 * fmean(win(o.scores, -index % SEATS) for index, o in enumerate(play_all(pool, pairings)))

    rows = {invader: [rate(invader, resident) for resident in NAMES] for invader in NAMES}
    show(f"Invader (row) against three residents, win %, {len(deals) * SEATS} matches each", NAMES, rows)
    columns = [NAMES.index(name) for name in SIMPLE]
    best = [max(rows[name][column] for name in SIMPLE) for column in columns]
    dominant = any([rows[name][column] for column in columns] == best for name in SIMPLE)
    return {f"none of {', '.join(SIMPLE)} is the best of them against all four": not dominant}


def main() -> int:
    arguments = read_arguments(__doc__)
    seed, started = blake3(arguments.seed.encode()).digest(), time.perf_counter()
    targets: Targets = {}
    with ProcessPoolExecutor(arguments.processes) as pool:
        for measure, matches in ((mixed_field, 6000), (identical_bots, 4000), (invaders, 1000)):
            targets |= measure(pool, seed, matches * arguments.percent // 100)
    print(f"\n{time.perf_counter() - started:.0f} s")
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
