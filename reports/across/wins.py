"""Who won what from whom in the runs of one table, by deal or question."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby, permutations

import numpy as np
from blake3 import blake3

from ...engine.events import are_rivals
from ...records.saved import SavedRun
from ..questions import content_of
from ..ratings.clusters import Floats
from ..ratings.equal_games import Table
from ..validity.repeats import Repeats
from .play import Played, comparable_play

# A game with more deals than this has them hashed into as many blocks, which bounds the memory and the time of
# a resample. Blocks of independent deals are independent, so resampling them estimates the same variance.
BLOCKS = 512

_Lead = tuple[tuple[str, str], int | Fraction]  # two agents, and by how much the first outscored the second


def wins_in(runs: Sequence[SavedRun], *, by_margin: bool, in_blocks: bool) -> Table:
    """All tables of one game must agree on `in_blocks`, or a deal that they share would not be known as one."""
    seats = runs[0].plan.spec.seats
    if seats == 1:
        return _alone((played for own in _play(runs) for played in own), in_blocks)
    halves: Counter[tuple[str, str, str]] = Counter()
    for own in _play(runs):
        for cluster, deal in groupby(own, lambda played: played.cluster):
            block = _block(cluster, in_blocks)
            leads = _leads(deal)
            for (a, b), lead in _summed(leads) if by_margin else leads:
                if lead >= 0:
                    halves[block, a, b] += 2 if lead else 1
    # As in a game's own rating, a seat's pairs add up to one comparison.
    return Table.of({key: won / (2 * (seats - 1)) for key, won in halves.items()})


def _leads(deal: Iterable[Played]) -> Iterator[_Lead]:
    for played in deal:
        seats, scores = played.seats, played.scores
        for a, b in permutations(range(len(seats)), 2):
            if seats[a] != seats[b] and are_rivals(played.teams, a, b):
                yield (seats[a], seats[b]), scores[a] - scores[b]


def _summed(leads: Iterable[_Lead]) -> Iterable[_Lead]:
    """Where margins count, a deal is won on its total over the rotations, as in duplicate poker.

    Single hands would mislead: Kuhn poker's equilibrium wins fewer of them than random play, and more chips.
    """
    totals: defaultdict[tuple[str, str], int | Fraction] = defaultdict(int)
    for pair, lead in leads:
        totals[pair] += lead
    return totals.items()


def _play(runs: Sequence[SavedRun]) -> Iterator[Iterator[Played]]:
    """That of each run in turn. A match that several hold comes once."""
    repeats = Repeats(runs)

    def own(number: int) -> Iterator[Played]:
        play = comparable_play(runs[number], by_content=content_of)
        return (played for played in play if not repeats.is_repeat(number, played.match))

    return map(own, range(len(runs)))


def _block(cluster: str, in_blocks: bool) -> str:
    return str(int.from_bytes(blake3(cluster.encode()).digest(4)) % BLOCKS) if in_blocks else cluster


def _alone(play: Iterator[Played], in_blocks: bool) -> Table:
    """Agents that play alone meet once on each question or deal that both have."""
    results: defaultdict[str, defaultdict[str, list[int | Fraction]]] = defaultdict(lambda: defaultdict(list))
    graded = False
    for played in play:
        graded = played.passed is not None
        results[played.cluster][played.seats[0]].append(bool(played.passed) if graded else played.scores[0])
    shared = {cluster: results[cluster] for cluster in sorted(results) if len(results[cluster]) > 1}
    if not shared:
        return Table.of({})
    names = sorted({name for own in shared.values() for name in own})
    blocks: defaultdict[str, list[str]] = defaultdict(list)
    for cluster in shared:
        blocks[_block(cluster, in_blocks)].append(cluster)
    won = np.zeros((len(blocks), len(names), len(names)))
    for place, clusters in enumerate(blocks.values()):
        for own in map(shared.__getitem__, clusters):
            means = np.array([float(sum(own[n]) / len(own[n])) if n in own else np.nan for n in names])
            won[place] += _shares(means, graded)
    cluster, winner, loser = (each.astype(np.int64) for each in np.nonzero(won))
    return Table(names, list(blocks), cluster, winner, loser, won[cluster, winner, loser])


def _shares(means: Floats, graded: bool) -> Floats:
    """Each agent's share of one meeting with each other. NaN in `means` stands for an agent without a result.

    On a question, that is the mean over all pairs of their repeats, where two right or two wrong answers tie.
    """
    gaps = means[:, None] - means
    shares = np.nan_to_num((1 + (gaps if graded else np.sign(gaps))) / 2)
    np.fill_diagonal(shares, 0)
    return shares
