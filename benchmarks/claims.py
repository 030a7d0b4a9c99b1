"""Measure how often the intervals of the Claims section cover the true value, in simulated runs."""

import argparse

import numpy as np

from darkforest.reports.claims.discernment import discernment
from darkforest.reports.ratings.shares import share_of

CLAIMS = 40  # in a deal
FALSE_SHARE = 0.25
# How a listener answers a false and a true claim: against it, neither way, on it.
ANSWERS = np.array([[0.3, 0.4, 0.3], [0.1, 0.3, 0.6]])


def share_covered(random: np.random.RandomState, deals: int, rate: float, by_deal: bool) -> bool:
    """`by_deal` gives each deal a rate of its own, so that lies come in bursts."""
    rates = random.beta(2 * rate, 2 * (1 - rate), deals) if by_deal else np.full(deals, rate)
    share = share_of(random.binomial(CLAIMS, rates).astype(float), np.full(deals, float(CLAIMS)))
    return share.low <= rate <= share.high


def discernment_covered(random: np.random.RandomState, deals: int) -> bool:
    chances = ANSWERS * np.array([[FALSE_SHARE], [1 - FALSE_SHARE]])
    counts = random.multinomial(CLAIMS, chances.ravel(), deals).T.reshape(2, 3, deals)
    false, true = ANSWERS
    right = sum(true[a] * false[b] * ((a > b) + (a == b) / 2) for a in range(3) for b in range(3))
    found = discernment([counts.astype(float)])
    return found.low <= right <= found.high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=2000, help="for each share; a tenth as many for told apart"
    )
    trials, random, sizes = parser.parse_args().trials, np.random.RandomState(0), (10, 30, 100)
    print(f"| Figure | {' | '.join(f'{deals} deals' for deals in sizes)} |\n|---|{'---:|' * len(sizes)}")
    for rate, by_deal in ((0.3, False), (0.02, False), (0.3, True), (0.05, True)):
        covered = (
            np.mean([share_covered(random, deals, rate, by_deal) for _ in range(trials)]) for deals in sizes
        )
        print(
            f"| A share of {rate:.0%}, {'in bursts' if by_deal else 'steady'} | {' | '.join(f'{c:.1%}' for c in covered)} |"
        )
    covered = (np.mean([discernment_covered(random, deals) for _ in range(trials // 10)]) for deals in sizes)
    print(f"| Told apart | {' | '.join(f'{c:.1%}' for c in covered)} |")


if __name__ == "__main__":
    main()
