"""One rating over several games, each weighted equally.

A game's versions and option sets are one game. Exams are one game if they share a question, and otherwise each
is a game of its own.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ...engine.wording import count, some
from ...games.registry import installed_game
from ...records.saved import SavedRun
from ..ratings import Ratings
from ..ratings.equal_games import Table, rate_equally
from ..ratings.intervals import MIN_CLUSTERS
from ..results import Report
from ..validity.sequential import unsettled
from .play import questions_of
from .wins import BLOCKS, wins_in

Pooled = tuple[Report, Sequence[SavedRun]]  # a table of standings, and the runs behind it


@dataclass(frozen=True)
class OverallRating:
    name: str
    rating: float
    low: float | None
    high: float | None
    rank: int
    best_rank: int
    worst_rank: int
    games: int  # that it has a result in
    flags: list[str]


@dataclass(frozen=True)
class RatedGame:
    name: str
    tables: list[str]  # the rules of each, which share the game's weight equally
    agents: list[str]


@dataclass(frozen=True)
class Overall:
    ratings: list[OverallRating]  # best first
    games: list[RatedGame]
    left_out: list[str]  # the rules of each table that gives no medal
    too_close: list[tuple[str, str]]  # neighbours that the data do not separate
    notes: list[str]
    warnings: list[str]


class _Rated(NamedTuple):
    report: Report
    wins: Table


def overall_rating(tables: Sequence[Pooled], contests: Sequence[Report]) -> Overall | None:
    """Of the `tables`, only the `contests` count, which are those that give medals."""
    games = _by_game(tables)
    if len(games) < 2:
        return None
    rated = [own for game in games if (own := _rated([each for each in game if each[0] in contests]))]
    if not rated:
        return None
    # The resamples go to the games in this order, which must not depend on that of the runs.
    rated.sort(
        key=lambda game: (_name(game[0].report), sorted(w for each in game for w in each.wins.clusters))
    )
    counted = [each for game in rated for each in game]
    unit = " or ".join(sorted({each.report.unit for each in counted}))
    found = rate_equally([[each.wins for each in game] for game in rated], unit=unit.replace(" or", "s or"))
    if any(each.report.sequential for each in counted):
        found = unsettled(found, "A run that could stop early is among these")
    listed = sorted(map(_listed, rated), key=lambda game: game.name)
    played = Counter(name for game in listed for name in game.agents)
    left_out = [_rules(report) for report, _ in tables if all(report is not each.report for each in counted)]
    unrated = sorted({agent.name for report, _ in tables for agent in report.agents} - played.keys())
    return Overall(
        ratings=[
            OverallRating(
                r.name, r.rating, r.low, r.high, r.rank, r.best_rank, r.worst_rank, played[r.name], r.flags
            )
            for r in found.ratings
        ],
        games=listed,
        left_out=left_out,
        too_close=found.too_close,
        notes=[*_notes(counted, listed, left_out, unrated), *found.notes],
        warnings=list(_warnings(counted, found)),
    )


def _name(report: Report) -> str:
    return report.game.partition("@")[0]


def _by_game(tables: Sequence[Pooled]) -> list[list[Pooled]]:
    games: list[tuple[set[str], list[Pooled]]] = []
    for report, runs in tables:
        # Whatever shares one of these marks is the same game.
        marks = (questions_of(runs[0]) or {report.rules}) if report.kind.graded else {_name(report)}
        same = [game for game in games if game[0] & marks]
        games = [game for game in games if not game[0] & marks]
        members = [each for game in same for each in game[1]]
        games.append((marks.union(*(game[0] for game in same)), [*members, (report, runs)]))
    return [members for _, members in games]


def _rated(game: Sequence[Pooled]) -> list[_Rated]:
    in_blocks = any(report.deals > BLOCKS for report, _ in game)
    found = [
        _Rated(report, wins_in(runs, by_margin=_is_by_margin(report), in_blocks=in_blocks))
        for report, runs in game
    ]
    return [each for each in found if len(each.wins.won)]


def _listed(game: Sequence[_Rated]) -> RatedGame:
    name = _name(game[0].report)
    if task_sets := sorted({exam for each in game if (exam := each.report.which_exam)}):
        name += f" ({('; ' if any(',' in each for each in task_sets) else ', ').join(task_sets)})"
    agents = sorted({agent for each in game for agent in each.wins.names})
    return RatedGame(name, [_rules(each.report) for each in game], agents)


def _rules(report: Report) -> str:
    """A report's `rules` leave out the seats, in which two tables of one game may differ."""
    game = installed_game(report.game)
    seats = report.options["seats"]
    return (
        report.rules
        if game and seats == game.seats.default
        else f"{report.rules} with {count(seats, 'seat')}"
    )


def _notes(
    counted: Sequence[_Rated], games: Sequence[RatedGame], left_out: list[str], unrated: list[str]
) -> Iterator[str]:
    if shared := [f"{game.name} ({len(game.tables)})" for game in games if len(game.tables) > 1]:
        yield f"The tables of one game share its weight equally: {some(shared)}."
    if by_margin := sorted({_name(each.report) for each in counted if _is_by_margin(each.report)}):
        yield (
            f"In {some(by_margin)}, where margins decide the ranks, the higher total over a deal's rotations "
            "wins that deal. The size of the margin is ignored."
        )
    if unknown := sorted({each.report.game for each in counted if installed_game(each.report.game) is None}):
        yield f"Not installed, and so taken for games in which winning counts and margins do not: {some(unknown)}."
    if any(each.report.kind.graded for each in counted):
        yield "In an exam, a right answer beats a wrong one to the same question, and two that are alike tie."
    lacking = {
        name: [game.name for game in games if name not in game.agents]
        for name in sorted({name for game in games for name in game.agents})
    }
    if absent := [f"{name} (not in {some(missed, 3)})" for name, missed in lacking.items() if missed]:
        yield f"Rated only on the games that they played, which may suit them better or worse: {some(absent)}."
    if left_out:
        yield f"Left out, for want of wins that compare agents fairly: {some(left_out)}."
    if unrated:
        yield f"Not rated, for lack of a result that counts: {some(unrated)}."
    if small := [_rules(each.report) for each in counted if len(each.wins.clusters) < MIN_CLUSTERS]:
        yield f"Too small to show how uncertain its part is, so nobody has an interval: {some(small)}."


def _is_by_margin(report: Report) -> bool:
    game = installed_game(report.game)
    return not report.kind.graded and game is not None and game.headline == "score"


def _warnings(counted: Sequence[_Rated], found: Ratings) -> Iterator[str]:
    if apart := [rating.name for rating in found.ratings if "disconnected" in rating.flags]:
        yield (
            f"No game links {some(apart)} to the other agents, so their overall ratings cannot be compared with "
            "the others'. Enter one agent in the games of both."
        )
    for each in counted:
        if each.report.headline == "score" and (reversed_pairs := list(_reversed(each))):
            yield (
                f"The overall rating counts deals won, which in {_rules(each.report)} go against the scores "
                f"that rank it: {some(reversed_pairs, 3)}."
            )


def _reversed(table: _Rated) -> Iterator[str]:
    """Pairs whose order by score is settled, and is not their order by wins."""
    strengths = table.wins.strengths()
    for ahead, behind in combinations((agent for agent in table.report.agents if agent.name in strengths), 2):
        settled = ahead.worst_rank and behind.best_rank and ahead.worst_rank < behind.best_rank
        if settled and strengths[ahead.name] < strengths[behind.name] - 1e-9:
            yield f"{ahead.name} scores more than {behind.name} but wins less"
