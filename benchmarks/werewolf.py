"""Measure the balance of Werewolf with its bots, and exit with 1 if a target is missed.

One kind of bot holds every seat of the village and another every wolf's. All cells share their deals.
"""

import argparse
import sys

from blake3 import blake3
from search.measuring import verdict

from darkforest.agents.bots.werewolf import BOTS, Bluffer, Player
from darkforest.engine import Answer, Chance, Match, View
from darkforest.engine.chance import derive
from darkforest.games.werewolf import WEREWOLF_1


class Deaf(Bluffer):
    """Claims as a bluffer does, and ignores all claims."""

    doubt = None


KINDS = BOTS | {"deaf": Deaf}
VILLAGES = ("bluffer", "credulous", "deaf")
PACKS = ("honest", "sly", "bluffer", "liar")


def village_wins(seed: bytes, village: str, wolves: str, seats: int) -> bool:
    bots: dict[int, Player] = {}

    def answer(view: View) -> Answer:
        if view.seat not in bots:
            kind = KINDS[wolves if view.last("role").data["role"] == "wolf" else village]
            bots[view.seat] = kind(Chance(derive(seed, "bot", view.seat)))
        return Answer(bots[view.seat].act(view))

    outcome = Match(WEREWOLF_1, WEREWOLF_1.header(derive(seed, "match"), ["bot"] * seats)).play(answer)
    if outcome.failures:
        raise RuntimeError(f"{village} or {wolves} gave an illegal order, with seed {seed.hex()}")
    return outcome.scores[outcome.teams.index("village")] == 1


def rate(
    seed: bytes, matches: int, village: str, wolves: str, seats: int = WEREWOLF_1.seats.default
) -> float:
    return 100 * sum(village_wins(derive(seed, n), village, wolves, seats) for n in range(matches)) / matches


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="report", help="any text; tune bots on another than the default")
    parser.add_argument("--matches", type=int, default=2000, help="for each figure")
    arguments = parser.parse_args()
    if arguments.matches < 1:
        parser.error("--matches must be at least 1")
    seed, matches = blake3(arguments.seed.encode()).digest(), arguments.matches

    print(f"Wins of the village (row) against the wolves (column), %, {matches} matches each\n")
    print(f"| Village | {' | '.join(PACKS)} |\n|---|{'---:|' * len(PACKS)}")
    rates: dict[tuple[str, str], float] = {}
    for village in VILLAGES:
        rates |= {(village, wolves): rate(seed, matches, village, wolves) for wolves in PACKS}
        print(
            f"| {village} | {' | '.join(f'{rates[village, wolves]:.1f}' for wolves in PACKS)} |", flush=True
        )
    sizes = range(WEREWOLF_1.seats.low, WEREWOLF_1.seats.high + 1)
    by_size = (f"{seats}: {rate(seed, matches, 'bluffer', 'bluffer', seats):.1f}" for seats in sizes)
    print(f"\nAmong bluffers, by seats: {', '.join(by_size)}")

    usual = rates["bluffer", "bluffer"]
    targets = {
        "the village wins 40 to 60% among bots that claim and weigh claims": 40 <= usual <= 60,
        "it wins at least 10 points less when it ignores claims": rates["deaf", "bluffer"] <= usual - 10,
        "wolves that never claim falsely do worse than those that sometimes do": rates["bluffer", "honest"]
        > usual,
    }
    return verdict(targets)


if __name__ == "__main__":
    sys.exit(main())
