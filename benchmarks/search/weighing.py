"""Weigh a population's policies by replicator dynamics, on payoffs estimated from every match among them so far.

Matches are played in batches, each with its seats drawn from the weights of the time. Importance sampling with the
balance heuristic (Veach and Guibas, 1995) lets all of them, and all four seats of each, count under later weights.
"""

from collections.abc import Sequence

import numpy as np

from darkforest.agents.bots.policies.settings import Tactics

from .arena import SEATS, Deal, Draws, Field

STEPS = 200
RATE = 1.5  # a policy's share grows by this many times its payoff above the mean
# Spread evenly in each step. It damps the cycles of the dynamics and keeps the mixture broad, at the price that a
# member may beat the mean by MUTATION / RATE.
MUTATION = 0.04


def _total(values: np.ndarray) -> float:
    """Added in order: `sum` may round differently on another machine, which would change a search's course."""
    return float(np.cumsum(values)[-1])


class Sample:
    """Matches among the policies of one population, which are known by their places in it."""

    def __init__(self) -> None:
        self._seatings: list[list[int]] = []
        self._payoffs: list[list[float]] = []
        # Each one's size, and the share of each policy.
        self._batches: list[tuple[int, dict[int, float]]] = []

    def add(
        self, field: Field, policies: Sequence[Tactics], weights: dict[int, int], draws: Draws, count: int
    ) -> None:
        places = [(weight, place) for place, weight in weights.items()]
        for _ in range(count):
            seating = [draws.weighted(places) for _ in range(SEATS)]
            first, *rivals = (policies[place] for place in seating)
            scores = field.play(first, Deal(rivals, 0, [draws.chance() for _ in range(SEATS + 1)])).scores
            self._seatings.append(seating)
            self._payoffs.append([field.value(scores, seat) for seat in range(SEATS)])
        self._batches.append((count, {place: weight / sum(weights.values()) for weight, place in places}))

    def settle(self, start: dict[int, int], bonus: Sequence[float]) -> dict[int, float]:
        """The mean shares over the later steps, for the policies in `start`. `bonus` adds to each one's payoff."""
        places = list(start)
        index = np.full(len(bonus), -1)
        index[places] = range(len(places))
        seatings = index[np.array(self._seatings)]
        kept = (seatings >= 0).all(axis=1)
        seats, payoffs = seatings[kept].T.copy(), np.array(self._payoffs)[kept].T.copy()
        expected = np.zeros(seats.shape[1])  # how often all the batches together would draw each seating
        for count, batch in self._batches:
            expected += count * _product(np.array([batch.get(place, 0.0) for place in places]), seats)
        shares = np.array(list(start.values())) / sum(start.values())
        extra, summed = np.array(bonus)[places], np.zeros(len(places))
        for step in range(STEPS):
            importance = _product(shares, seats) / expected
            gained, counted = np.zeros(len(places)), np.full(len(places), 1e-300)
            for seat in range(SEATS):
                gained += np.bincount(seats[seat], importance * payoffs[seat], len(places))
                counted += np.bincount(seats[seat], importance, len(places))
            fitness = gained / counted + extra
            growth = np.maximum(0.1, 1 + RATE * (fitness - _total(shares * fitness)))
            shares = shares * growth + MUTATION / len(places)
            shares /= _total(shares)
            if step >= STEPS // 3:
                summed += shares
        return dict(zip(places, (summed / _total(summed)).tolist(), strict=True))


def _product(shares: np.ndarray, seats: np.ndarray) -> np.ndarray:
    return shares[seats[0]] * shares[seats[1]] * shares[seats[2]] * shares[seats[3]]
