"""One Bradley-Terry fit over several games, in which each game has the same weight.

A game has one or more tables, such as one for each set of options, which share its weight equally. A table's
wins are scaled so that they amount to the same number of direct meetings between an average pair of its players.
Where all tables have the same players on a balanced schedule, that gives every game the same total of wins.
Equal totals alone would not do elsewhere: a game with many other players, or one whose contestants meet only
through reference agents, would have less say in the gap between two players.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, cast

import numpy as np

from ..method import CURRENT
from .bradley_terry import Wins, rate_cells
from .clusters import Floats, Ints, alphabetical
from .comparisons import Cells, check_players
from .fit import components, fit
from .intervals import MIN_CLUSTERS, RESAMPLES, resample_numbers
from .ranking import Ratings


class Table(NamedTuple):
    """What each player won from each other one in each cluster, a tie being half a win for both."""

    names: list[str]
    clusters: list[str]  # The tables of one game may share some, and those are then resampled together.
    cluster: Ints  # This and the next two hold places in the lists above.
    winner: Ints
    loser: Ints
    won: Floats

    @classmethod
    def of(cls, wins: Mapping[tuple[str, str, str], float]) -> "Table":
        """`wins` is by cluster, winner and loser."""
        keys = sorted(key for key, won in wins.items() if won)
        names = {name: place for place, name in enumerate(sorted({n for key in keys for n in key[1:]}))}
        clusters = {name: place for place, name in enumerate(dict.fromkeys(key[0] for key in keys))}
        rows = np.array([(clusters[c], names[a], names[b]) for c, a, b in keys], dtype=np.int64).reshape(
            -1, 3
        )
        won = np.array([wins[key] for key in keys], dtype=np.float64)
        return cls(list(names), list(clusters), rows[:, 0], rows[:, 1], rows[:, 2], won)

    def totals(self) -> Floats:
        """What each player won from each other one in all."""
        totals = np.zeros((len(self.names),) * 2)
        np.add.at(totals, (self.winner, self.loser), self.won)
        return totals

    def strengths(self) -> dict[str, float]:
        """The fit of this table alone."""
        found = fit(self.totals(), np.zeros(len(self.names))).strengths
        return dict(zip(self.names, found.tolist(), strict=True))

    def clusters_of(self) -> dict[str, int]:
        """In how many clusters each player was compared."""
        present = np.zeros((len(self.clusters), len(self.names)), dtype=np.bool_)
        present[self.cluster, self.winner] = present[self.cluster, self.loser] = True
        return dict(zip(self.names, present.sum(axis=0).tolist(), strict=True))


def _meetings(table: Table, in_other_games: set[str]) -> float:
    """How many direct meetings the table is worth, for an average pair of the players that other games have too.

    If each meeting measures a gap with variance 1, then all of them measure it with a variance that equals the
    effective resistance between the two players, in a network where each meeting conducts 1.
    """
    size, won = len(table.names), table.totals()
    met = (won + won.T) / won.sum()
    groups = components(met > 0)
    together = groups[:, None] == groups
    # Adding `together` makes the Laplacian invertible, and changes no resistance within a group.
    inverse = cast(Floats, np.linalg.inv(np.diag(met.sum(axis=1)) - met + together))
    resistance = np.diag(inverse)[:, None] + np.diag(inverse) - 2 * inverse
    pairs = together & ~np.eye(size, dtype=np.bool_)
    shared = np.array([name in in_other_games for name in table.names])
    among_shared = pairs & shared[:, None] & shared
    return float(np.mean(1 / resistance[among_shared if among_shared.any() else pairs]) * table.won.sum())


def _scales(games: Sequence[Sequence[Table]]) -> list[list[float]]:
    """Every game is scaled down to the smallest, so that a virtual tie weighs what it would in that game."""
    played = Counter(name for game in games for name in {name for table in game for name in table.names})
    shared = {name for name, times in played.items() if times > 1}
    meetings = [[_meetings(table, shared) for table in game] for game in games]
    smallest = min(map(sum, meetings))
    return [[smallest / len(game) / each for each in game] for game in meetings]


def _cells(table: Table, scale: float, names: list[str], kinds: Mapping[str, int], total: int) -> Cells:
    players = np.array([names.index(name) for name in table.names], dtype=np.int64)
    kind = np.array([kinds[cluster] for cluster in table.clusters], dtype=np.int64)[table.cluster]
    ones, copies = np.ones(len(kind), dtype=np.int64), np.ones(total, dtype=np.int64)
    a, b = players[table.winner], players[table.loser]
    return Cells(names, a, b, 2 * ones, ones, kind, table.won * scale, copies, total)


def _joined(parts: Sequence[Cells]) -> Cells:
    columns = ("a", "b", "halves", "counts", "kind", "weight")
    return parts[0]._replace(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in columns})


def _resampled(parts: Sequence[Cells], sizes: Sequence[int], resamples: int) -> Iterator[Floats]:
    """Each game's clusters are drawn apart from the others', and each table keeps its total weight."""
    # One stream serves all games: two of the same size must not get the same draws.
    random = np.random.RandomState(0)
    tables = [(Wins(part), float(part.weight.sum())) for part in parts]
    for _ in resample_numbers(resamples):
        draws = np.concatenate(
            [np.bincount(random.randint(size, size=size), minlength=size) for size in sizes]
        )
        wins = np.zeros((len(parts[0].names),) * 2)
        for table, weight in tables:
            drawn = table.given(draws)
            if total := drawn.sum():
                wins += drawn * (weight / total)
        yield wins


def rate_equally(
    games: Sequence[Sequence[Table]], resamples: int = RESAMPLES, unit: str = "cluster"
) -> Ratings:
    """Every game needs a table, and every table a win.

    A table with few clusters weighs as much as any other, yet its resamples cannot show how uncertain it is. So
    a player's interval rests on the table in which it has fewest, and a table with too few leaves nobody one.
    """
    tables = [table for game in games for table in game]
    names = sorted({name for table in tables for name in table.names}, key=alphabetical)
    check_players(len(names))
    clusters = [sorted({cluster for table in game for cluster in table.clusters}) for game in games]
    sizes = [len(each) for each in clusters]
    parts: list[Cells] = []
    for game, scales, own, start in zip(
        games, _scales(games), clusters, accumulate([0, *sizes[:-1]]), strict=True
    ):
        kinds = {cluster: kind for kind, cluster in enumerate(own, start)}
        parts += [
            _cells(table, scale, names, kinds, sum(sizes)) for table, scale in zip(game, scales, strict=True)
        ]
    held = [table.clusters_of() for table in tables]
    fewest = np.array([min(each[name] for each in held if name in each) for name in names], dtype=np.int64)
    if (smallest := min(len(table.clusters) for table in tables)) < MIN_CLUSTERS:
        fewest = np.minimum(fewest, smallest)
    counts = np.array([sum(each.get(name, 0) for each in held) for name in names], dtype=np.int64)
    drawn = _resampled(parts, sizes, resamples)
    return rate_cells(_joined(parts), drawn, resamples, (counts, fewest), unit, CURRENT)
