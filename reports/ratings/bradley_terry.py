"""Bradley-Terry ratings: a tie is half a win, 400 points are odds of 10 to 1, and the mean is 1000.

Wherever the data have no finite fit, the result says so and names the prior.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...engine.wording import some
from ..method import CURRENT, Method
from .clusters import Bools, Floats, Ints
from .comparisons import Cells, Comparisons
from .fit import PRIOR, Fit, fit
from .intervals import check_resamples, resample
from .paired import Differences
from .ranking import Estimates, Ratings, rank

MEAN = 1000
SCALE = 400 / math.log(10)


class Wins:
    """The matrix of wins, for any number of draws of each kind of cluster."""

    def __init__(self, cells: Cells) -> None:
        self._size = size = len(cells.names)
        won = np.concatenate([cells.halves, 2 - cells.halves]) * np.tile(cells.weight, 2) / 2
        self._won = won[won > 0]
        self._pair = np.concatenate([cells.a * size + cells.b, cells.b * size + cells.a])[won > 0]
        self._kind = np.tile(cells.kind, 2)[won > 0]

    def given(self, draws: Ints) -> Floats:
        sums = np.bincount(self._pair, self._won * draws.astype(np.float64)[self._kind], self._size**2)
        return sums.astype(np.float64).reshape(self._size, self._size)


class _Residuals:
    """What two players won in each cluster, beyond what they would if both had one strength.

    Between two players alone that is wins less losses. It also compares two that only met third players.
    """

    def __init__(self, cells: Cells, strengths: Floats) -> None:
        self._strengths, self._copies = strengths, cells.copies
        player = np.concatenate([cells.a, cells.b])
        self._opponent = np.concatenate([cells.b, cells.a])
        self._won = np.concatenate([cells.halves, 2 - cells.halves]) / 2
        self._kind, self._weight = np.tile(cells.kind, 2), np.tile(cells.weight, 2)
        self._games = np.bincount(player, self._weight * cells.copies[self._kind])
        self._rows = np.split(np.argsort(player, kind="stable"), np.cumsum(np.bincount(player))[:-1])

    def differences(self, a: int, b: int) -> Differences:
        games = self._games[[a, b]]
        strengths = self._strengths.copy()
        strengths[[a, b]] = common = strengths[[a, b]] @ games / games.sum()
        rows = np.concatenate([self._rows[a], self._rows[b]])
        expected = (1 + np.tanh((common - strengths[self._opponent[rows]]) / 2)) / 2
        share = np.repeat([1 / games[0], -1 / games[1]], [len(self._rows[a]), len(self._rows[b])])
        kinds, places = np.unique(self._kind[rows], return_inverse=True)
        sums = np.bincount(places, (self._won[rows] - expected) * self._weight[rows] * share)
        return Differences(sums.astype(np.float64), self._copies[kinds])


def _in_largest(parts: Ints, groups: Ints) -> Bools:
    """Who is in the largest part of their group. Of equal parts, the first counts."""
    sizes = np.bincount(parts)[parts] * len(parts) - parts
    largest = np.zeros(len(parts), dtype=np.int64)
    np.maximum.at(largest, groups, sizes)
    return sizes == largest[groups]


def _flags(wins: Floats, whole: Fit) -> list[list[str]]:
    undefeated, winless = wins.sum(axis=0) == 0, wins.sum(axis=1) == 0
    in_main_tier = _in_largest(whole.tiers, whole.groups) & (np.bincount(whole.tiers)[whole.tiers] > 1)
    kinds = {
        "undefeated": undefeated,
        "winless": winless,
        "one-sided": ~in_main_tier & ~undefeated & ~winless,
        "disconnected": ~_in_largest(whole.groups, np.zeros_like(whole.groups)),
    }
    return [[flag for flag, has in kinds.items() if has[player]] for player in range(len(wins))]


def _notes(
    names: list[str], flags: list[list[str]], groups: int, with_prior: int, resamples: int
) -> list[str]:
    def flagged(flag: str) -> list[str]:
        return [name for name, own in zip(names, flags, strict=True) if flag in own]

    notes: list[str] = []
    causes = [f"{f}: {some(flagged(f))}" for f in ("undefeated", "winless", "one-sided") if flagged(f)]
    if causes:
        notes.append(
            f"No finite maximum-likelihood fit exists ({'; '.join(causes)}). Their distance from the rest "
            f"comes from a prior, in the data and in every resample: {PRIOR}."
        )
    elif with_prior:
        notes.append(
            f"In {with_prior:,} of {resamples:,} resamples a player or tier won or lost everything, so no "
            f"finite fit existed. Those use a prior: {PRIOR}."
        )
    if groups > 1:
        notes.append(
            f"No single fit exists: the players form {groups:,} groups that never met (disconnected: "
            f"{some(flagged('disconnected'))}). Each group is given a mean of {MEAN}, so ratings cannot be "
            "compared between groups."
        )
    return notes


def _per_player(cells: Cells) -> tuple[Ints, Ints]:
    """Each player's comparisons and clusters."""
    size, players = len(cells.names), np.concatenate([cells.a, cells.b])
    kind, member = np.divmod(np.unique(np.tile(cells.kind, 2) * size + players), size)
    return (
        np.bincount(players, np.tile(cells.counts, 2)).astype(np.int64),
        np.bincount(member, cells.copies[kind]).astype(np.int64),
    )


def rate(
    comparisons: Comparisons, resamples: int = 1000, unit: str = "cluster", method: Method = CURRENT
) -> Ratings:
    """`unit` is what the notes call a cluster, such as "deal". With 0 resamples there are no intervals."""
    check_resamples(resamples)
    cells = comparisons.cells()
    if not cells.names:
        return Ratings([], 0, resamples, [], None, [])
    drawn = map(Wins(cells).given, resample(cells.copies, resamples))
    ratings = rate_cells(cells, drawn, resamples, _per_player(cells), unit, method)
    return replace(ratings, head_to_head=cells.head_to_head())


def rate_cells(
    cells: Cells, drawn: Iterable[Floats], resamples: int, sizes: tuple[Ints, Ints], unit: str, method: Method
) -> Ratings:
    """`drawn` is the matrix of wins in each resample, and `sizes` are each player's comparisons and clusters."""
    size, wins = len(cells.names), Wins(cells).given(cells.copies)
    whole = fit(wins, np.zeros(size))

    resampled, with_prior = np.empty((resamples, size)), 0
    for row, wins_again in enumerate(drawn):
        again = fit(wins_again, whole.strengths)
        resampled[row] = again.strengths
        if again.tiers.any():
            with_prior += bool((again.tiers != again.groups).any())
            # A resample says nothing about those whom it cuts off from the rest.
            resampled[row, ~_in_largest(again.groups, whole.groups)] = np.nan

    flags = _flags(wins, whole)
    counts, clusters = sizes
    estimates = Estimates(
        names=cells.names,
        values=MEAN + SCALE * whole.strengths,
        resampled=MEAN + SCALE * resampled,
        counts=counts,
        clusters=clusters,
        groups=whole.groups,
        flags=flags,
        # Alone in a tier, a rating is the prior's, and no resample can show how far off it is.
        unbounded=np.bincount(whole.tiers)[whole.tiers] == 1,
        differences=_Residuals(cells, whole.strengths).differences if method.exact_test else None,
    )
    ranked = rank(estimates, cells.clusters, unit)
    return replace(
        ranked,
        notes=_notes(cells.names, flags, len(np.unique(whole.groups)), with_prior, resamples) + ranked.notes,
        prior=PRIOR if with_prior or (whole.tiers != whole.groups).any() else None,
    )
