"""The Bradley-Terry fit, in natural-log strengths. `wins[i, j]` is what i won from j.

The maximum-likelihood fit is finite only if everyone can be reached from everyone along a chain of wins
(Ford, 1957). Then it is used as it is. Otherwise a prior touches only the pairs that break the condition.
"""

from typing import NamedTuple, cast

import numpy as np

from .clusters import Bools, Floats, Ints

PRIOR = "one virtual tie, shared among the one-sided pairings of each such player or tier"


class Fit(NamedTuple):
    strengths: Floats
    tiers: Ints  # equal where chains of wins lead both ways
    groups: Ints  # equal where any chain of comparisons connects


def _reached(edges: Bools, start: int) -> Bools:
    reached = new = np.arange(len(edges)) == start
    while new.any():
        new = edges[new].any(axis=0) & ~reached
        reached = reached | new
    return reached


def components(edges: Bools) -> Ints:
    """Strongly connected components, each labelled by its first member."""
    if (edges[0, 1:] & edges[1:, 0]).all():  # as in most resamples, and much quicker to see
        return np.zeros(len(edges), dtype=np.int64)
    labels = np.full(len(edges), -1, dtype=np.int64)
    while (labels < 0).any():
        first = int(labels.argmin())
        labels[_reached(edges, first) & _reached(edges.T, first)] = first
    return labels


def _virtual_ties(met: Bools, tiers: Ints) -> Floats:
    one_sided = met & (tiers[:, None] != tiers)
    pairings = np.bincount(tiers, one_sided.sum(axis=1))[tiers]
    return one_sided / np.maximum(np.minimum.outer(pairings, pairings), 1)


def fit(wins: Floats, start: Floats) -> Fit:
    """Each group of players keeps the mean that it has in `start`, since no data can move it."""
    groups = tiers = components(wins > 0)
    if tiers.any():
        met = wins + wins.T > 0
        groups = components(met)
        wins = wins + _virtual_ties(met, tiers) / 2
    return Fit(_newton(wins, groups, start), tiers, groups)


def _chances(strengths: Floats) -> Floats:
    return 1 / (1 + np.exp((strengths - strengths[:, None]).clip(-700, 700)))


def _newton(wins: Floats, groups: Ints, strengths: Floats) -> Floats:
    games = wins + wins.T
    together = groups[:, None] == groups
    chances = _chances(strengths)
    likelihood = float((wins * np.log(chances)).sum())
    for _ in range(500):
        # Written as a difference of upsets, which keeps its precision in a lopsided pairing.
        upsets = wins * chances.T
        gradient = upsets.sum(axis=1) - upsets.sum(axis=0)
        information = games * chances * chances.T
        # Adding `together` removes the one flat direction of each group, and leaves the step's mean at 0.
        curvature = np.diag(information.sum(axis=1) + 1e-12) - information + together
        step = cast(Floats, np.linalg.solve(curvature, gradient))
        longest = float(np.abs(step).max())
        if longest < 1e-6:  # convergence is quadratic, so this step leaves an error near 1e-12
            return strengths + step
        step *= min(1, 4 / longest)
        while True:
            chances = _chances(strengths + step)
            reached = float((wins * np.log(chances)).sum())
            if reached >= likelihood - 1e-12 * abs(likelihood):
                break
            step /= 2
        strengths, likelihood = strengths + step, reached
    raise ArithmeticError("the Bradley-Terry fit did not converge")
