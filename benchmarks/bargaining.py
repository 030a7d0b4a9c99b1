"""Play Allocation's bots against each other, and set their mean payoffs beside the design's figures.

Every cell plays the same deals, each twice with the roles swapped. The figures depend on the arguments alone.
"""

import argparse
from statistics import fmean, stdev
from typing import Any

from search.measuring import play_bots

from darkforest.agents.bots import bots_of
from darkforest.engine import Outcome
from darkforest.engine.chance import derive
from darkforest.games.allocation import ALLOCATION_1

BOTS = bots_of(ALLOCATION_1)
NAMES = ["random", "pushover", "fair", "conceder", "hardball"]
# From the prototype with which the game was designed: the row's mean payoff over 1,000 matches.
DESIGN = {
    "random": [-9.8, -8.6, -13.5, -15.3, -15.6],
    "pushover": [-6.0, 14.0, 13.8, 6.9, 4.8],
    "fair": [19.3, 14.5, 14.3, 11.0, 6.3],
    "conceder": [23.2, 21.6, 17.5, 14.0, 5.9],
    "hardball": [25.3, 23.6, 14.1, 10.9, 1.5],
}


def play(seed: bytes, names: tuple[str, str]) -> Outcome:
    return play_bots(ALLOCATION_1, seed, [BOTS[name] for name in names])


def total(outcomes: list[Outcome], fact: str) -> int:
    return sum(outcome.facts[fact] for outcome in outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    given: Any = parser.parse_args()
    if given.deals < 2:
        parser.error("--deals must be at least 2")
    seeds = [derive(bytes(32), "bargaining", given.seed, deal) for deal in range(given.deals)]
    played = {(a, b): [play(seed, (a, b)) for seed in seeds] for a in NAMES for b in NAMES}

    print("Row's mean payoff ± its standard error over deals (the design's figure)\n")
    print(f"| | {' | '.join(NAMES)} |\n|---|{'---:|' * len(NAMES)}")
    for row in NAMES:
        cells = []
        for column, design in zip(NAMES, DESIGN[row], strict=True):
            pairs = zip(played[row, column], played[column, row], strict=True)
            payoffs = [(first.scores[0] + second.scores[1]) / 2 for first, second in pairs]
            cells.append(f"{fmean(payoffs):.1f} ± {stdev(payoffs) / len(seeds) ** 0.5:.1f} ({design})")
        print(f"| {row} | {' | '.join(cells)} |")

    fair = played["fair", "fair"]
    print(f"\nMean best joint gain: {total(fair, 'best_joint_gain') / len(seeds):.1f} (32.7)")
    opener, second = (fmean(outcome.scores[seat] for outcome in fair) for seat in (0, 1))
    print(f"Between fair bots: opener {opener:.1f} (11.7), second seat {second:.1f} (16.9)")
    for name, deals, share in (("fair", "almost always", "87%"), ("hardball", "10%", "9%")):
        both = played[name, name]
        print(
            f"Two {name} bots: deal {total(both, 'deal') / len(seeds):.0%} ({deals}), "
            f"surplus share {total(both, 'joint_gain') / total(both, 'best_joint_gain'):.0%} ({share})"
        )


if __name__ == "__main__":
    main()
