"""Figures from the real engine, for the commands that report balance.

An invader takes each seat in turn, and tied wins are split. The figures depend on the arguments alone, not on the number of
processes. No search for a veteran uses these seeds.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from math import fsum
from typing import NamedTuple

from blake3 import blake3

from darkforest.agents import Bot
from darkforest.agents.bots.policies.mixture import read_population
from darkforest.agents.bots.policies.settings import Tactics
from darkforest.engine import Answer, Chance, Game, Match, Outcome
from darkforest.engine.chance import derive

from .arena import ARENAS, SEATS, Draws, Entrant, Field, placing, win
from .responses import best_response

Targets = dict[str, bool]  # whether each was met


class Pairing(NamedTuple):
    game: str
    seed: bytes
    entrants: Sequence[Entrant]


class Result(NamedTuple):
    win: float  # in percent, as is placing
    placing: float
    matches: int


def play_bots(game: Game, seed: bytes, makers: Sequence[Callable[[Chance], Bot]]) -> Outcome:
    bots = [make(Chance(derive(seed, "bot", seat))) for seat, make in enumerate(makers)]
    match = Match(game, game.header(derive(seed, "match"), ["bot"] * len(bots)))
    outcome = match.play(lambda view: Answer(bots[view.seat].act(view)))
    if outcome.failures:
        raise RuntimeError(f"a bot among {makers} gave an illegal order, with seed {seed.hex()}")
    return outcome


def play(pairing: Pairing) -> Outcome:
    arena = ARENAS[pairing.game]
    return play_bots(arena.game, pairing.seed, [partial(arena.seat, each) for each in pairing.entrants])


def respond(game: str, known: Sequence[Tactics], win_weight: float, seed: str, matches: int) -> Tactics:
    """A best response to three veterans, with the whole family to choose from."""
    arena = ARENAS[game]
    field = Field(arena, read_population(arena.file, arena.settings), win_weight)
    return best_response(field, known, Draws(f"response {seed}"), matches)


class Meter(NamedTuple):
    """Sizes are given as at 100 percent."""

    game: str
    pool: Executor
    seed: str
    percent: int

    def size(self, matches: int) -> int:
        return max(SEATS, matches * self.percent // 100 // SEATS * SEATS)

    def outcomes(self, seatings: Sequence[Sequence[Entrant]]) -> list[Outcome]:
        """Each seating gets a deal of its own. The nth deal is the same in every call."""
        seed = blake3(self.seed.encode()).digest()
        pairings = [Pairing(self.game, derive(seed, "deal", n), each) for n, each in enumerate(seatings)]
        return list(self.pool.map(play, pairings, chunksize=25))

    def invade(self, invader: Entrant, resident: Entrant, matches: int) -> Result:
        """One invader, which takes each seat in turn, against three residents."""
        count = self.size(matches)
        seatings = [
            [invader if seat == n % SEATS else resident for seat in range(SEATS)] for n in range(count)
        ]
        scores = [(outcome.scores, n % SEATS) for n, outcome in enumerate(self.outcomes(seatings))]
        return Result(
            *(100 * fsum(figure(*each) for each in scores) / count for figure in (win, placing)), count
        )

    def responses(
        self, starts: Mapping[str, Sequence[Tactics]], win_weight: float, matches: int
    ) -> dict[str, Tactics]:
        """One search from each list of starting policies."""
        searches = {
            name: self.pool.submit(
                respond, self.game, known, win_weight, f"{self.seed} {name}", self.size(matches)
            )
            for name, known in starts.items()
        }
        return {name: search.result() for name, search in searches.items()}


def show(title: str, head: Sequence[str], rows: Mapping[str, Sequence[float]]) -> None:
    print(f"\n{title}\n\n| Bot | {' | '.join(head)} |\n|---|{'---:|' * len(head)}")
    for name, row in rows.items():
        cells = (f"{value:,}" if isinstance(value, int) else f"{value:.1f}" for value in row)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def show_results(title: str, results: Mapping[str, Result]) -> None:
    show(title, ["Win %", "Placing", "Matches"], results)


def read_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", default="report", help="any text; tune bots on another than the default")
    parser.add_argument("--percent", type=int, default=100, help="play this share of the matches, 1 to 10000")
    parser.add_argument("--processes", type=int, choices=(1, 2), default=2)
    arguments = parser.parse_args()
    if not 1 <= arguments.percent <= 10_000:
        parser.error("--percent must be from 1 to 10000")
    return arguments


def verdict(targets: Targets) -> int:
    """Print each target, and return the exit code."""
    print()
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'} {target}")
    return 0 if all(targets.values()) else 1
