"""A judge's ranking of agents, and the objective one, on any subset of items."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ...engine.events import has_rivals
from ...engine.wording import count, some
from ...games.registry import installed_game
from ...judges.novelty.judge import is_novelty
from ...records.stopping.measures import placing
from ..method import CURRENT, Method
from ..novelty_answers import ScoredAnswer, ineligible
from ..ratings import Comparisons, Means, Rating, Ratings, rank_means, rate
from ..ratings.clusters import Cluster
from ..ratings.ranking import open_ranks
from ..ratings.shared import ItemScores
from .entries import Entries, Entry, Side
from .facts import Facts
from .results import Ranking
from .verdicts import LEAN, Pair, Verdicts


def ranking_of(measure: str, ratings: Ratings, why_empty: str) -> Ranking:
    if ratings.unranked:
        why_empty = "no two agents can be compared"
    why = None if ratings.ratings else why_empty
    return Ranking(
        measure, ratings.ratings, ratings.too_close, ratings.notes, why, ratings.unranked, ratings.cautions
    )


def left_open(ranking: Ranking) -> Ranking:
    agents, neighbours = open_ranks(ranking.agents)
    return replace(ranking, agents=agents, too_close=neighbours)


def by_judge(cautions: Mapping[str, Sequence[str]]) -> list[str]:
    """Each caution once, with the judges that it holds for."""
    judges: defaultdict[str, list[str]] = defaultdict(list)
    for judge, own in cautions.items():
        for caution in own:
            judges[caution].append(judge)
    return [_of_ranking(caution, some(names)) for caution, names in judges.items()]


def _of_ranking(caution: str, judges: str) -> str:
    """Beside its own ranking, a caution may call that "It"."""
    subject, _, rest = caution.partition(" ")
    return f"The ranking by {judges} {rest}" if subject == "It" else f"In the ranking by {judges}: {caution}"


class Standing:
    """Sums a judge's verdicts: mean scores if it scores seats, and ratings if it compares them.

    A gauntlet's `references` are not ranked, and in the place of a rating is a contestant's placing against them.
    """

    def __init__(self, method: Method = CURRENT, references: Collection[str] = ()) -> None:
        self._method, self._references = method, references
        self._placings = Means(0, 100)
        self._scores, self._comparisons = Means(), Comparisons()
        self._item_scores: ItemScores | None = (
            None  # in the place of `_scores`, where agents face the same items
        )
        self._novelty: list[ScoredAnswer] | None = None
        self._unit = "deal"
        self._flagged_pairs = self._partly_scored = self._in_broken_deals = 0

    def add(self, judge: Verdicts, ground: Collection[str] | None = None) -> "Standing":
        """On a part of the judge's `ground`. Without one, all that it judged counts."""
        self._unit = judge.unit
        if judge.info.mode == "pair":
            items = judge.pairs if ground is None else judge.pairs_on(ground)
            broken = self._broken(judge, (judge.pairs[item] for item in items))
            chosen = [item for item in items if judge.pairs[item].match not in broken]
            self._flagged_pairs += sum(item in judge.flagged_pairs for item in chosen)
            self._add_pairs(judge.pairs[item] for item in chosen if item not in judge.flagged_pairs)
            return self
        if self._method.novelty_credit and is_novelty(judge.info):
            self._novelty = [*(self._novelty or ()), *judge.novelty_answers]
        entries = judge.scored if ground is None else judge.entries_on(ground)
        broken = self._broken(judge, entries)
        if broken or self._references:
            entries = entries.where(lambda e: e.match not in broken and e.agent not in self._references)
        self._add_scores(judge, entries)
        return self

    def _broken(self, judge: Verdicts, judged: Iterable[Entry | Pair]) -> set[int]:
        """Finds and counts the matches that are left out because their deal is not whole."""
        every = judge.in_broken_deals
        broken = {each.match for each in judged if each.match in every} if every else set[int]()
        self._in_broken_deals += len(broken)
        return broken

    def _add_pairs(self, pairs: Iterable[Pair]) -> None:
        by_seat: defaultdict[tuple[Side, Cluster], list[float]] = defaultdict(list)
        for pair in pairs:
            if not pair.settled:
                continue
            (ours, theirs), share = pair.sides, (LEAN[pair.preference] + 1) / 2
            if not self._references:
                self._comparisons.add(ours.agent, theirs.agent, share, pair.cluster)
                continue
            for side, won in ((ours, share), (theirs, 1 - share)):
                if side.agent not in self._references:
                    by_seat[side, pair.cluster].append(won)
        # Each seat counts once, as in the outcome's placing, though one of a small team has more rivals.
        for (side, cluster), shares in by_seat.items():
            self._placings.add(side.agent, 100 * sum(shares) / len(shares), cluster)

    def _add_scores(self, judge: Verdicts, entries: Entries) -> None:
        if self._method.shared_items and judge.same_items:
            self._item_scores = self._item_scores or ItemScores()
        elif self._method.shared_items and judge.info.kind != "program":
            # A program gives no score where there is nothing to measure. Any other judge has lost a verdict.
            entries = self._in_whole_matches(entries)
        for entry in entries:
            if (score := entry.score()) is None:
                continue
            if self._item_scores:
                self._item_scores.add(entry.agent, score, entry.cluster, entry.turn)
            else:
                self._scores.add(entry.agent, score, entry.cluster)

    def _in_whole_matches(self, entries: Entries) -> Entries:
        """An agent that has no score at all is not ranked, and so takes no match away from the others."""
        scored = {entry.agent for entry in entries if entry.score() is not None}
        lacking = {e.match for e in entries if e.score() is None and e.agent in scored}
        self._partly_scored += len(lacking)
        return entries.where(lambda entry: entry.match not in lacking) if lacking else entries

    def ranking(self, mode: str, resamples: int = 1000) -> Ranking:
        unit, method = self._unit, self._method
        if mode != "score" and self._references:
            ratings = rank_means(self._placings, resamples, unit, method)
            return ranking_of("placing", self._with_cautions(ratings), self._why("no verdict is settled"))
        if mode != "score":
            ratings = rate(self._comparisons, resamples, unit, method)
            return ranking_of("rating", self._with_cautions(ratings), self._why("no verdict is settled"))
        if self._item_scores and self._novelty is not None:
            ratings = self._item_scores.by_median(resamples, unit, ineligible(self._novelty))
            return ranking_of("median score", self._with_cautions(ratings), "it gave no score")
        if self._item_scores:
            ratings = self._item_scores.by_mean(resamples, unit, method)
        else:
            ratings = rank_means(self._scores, resamples, unit, method)
        why = "no match has a score for every seat" if self._partly_scored else "it gave no score"
        return ranking_of("mean score", self._with_cautions(ratings), self._why(why))

    def _why(self, empty: str) -> str:
        return f"{empty} in a whole deal" if self._in_broken_deals else empty

    def _with_cautions(self, ratings: Ratings) -> Ratings:
        cautions, notes = list(ratings.cautions), list(ratings.notes)
        if self._flagged_pairs:
            pairs = count(self._flagged_pairs, "pair")
            cautions.append(f"It leaves out {pairs} in which novelty flagged an answer.")
        if self._in_broken_deals:
            matches = count(self._in_broken_deals, "match", "matches")
            cautions.append(f"It leaves out {matches} whose deal lacks a rotation.")
        if self._partly_scored:
            matches = count(self._partly_scored, "match", "matches")
            cautions.append(f"It leaves out {matches} in which a seat has no score.")
        if self._novelty and (names := sorted(ineligible(self._novelty))):
            notes.append(
                f"No rank for {some(names)}: half or more of the answers failed, were flagged or were too "
                "short to check."
            )
        return replace(ratings, cautions=cautions, notes=notes)


def outcome_ranking(game: str, facts: Facts, matches: Iterable[int], resamples: int) -> Ranking:
    """By the game's headline figure, as in a report."""
    method, comparisons = facts.method, Comparisons()
    placings = Means(0, 100)
    scores = ItemScores() if facts.solo else Means()
    # Where agents play alone, `ItemScores` finds what they share.
    left_out = set[int]() if facts.solo else facts.in_broken_deals
    for played in (facts.matches[match] for match in matches if match not in left_out):
        if played.scores is not None:
            comparisons.add_match(played.seats, played.scores, played.cluster, played.teams)
            for seat, (name, score) in enumerate(zip(played.seats, played.scores, strict=True)):
                if name not in facts.references:
                    scores.add(name, score, played.cluster)
                    if facts.references and has_rivals(played.teams, len(played.seats)):
                        placings.add(
                            name, float(100 * placing(played.scores, seat, played.teams)), played.cluster
                        )
    margins_count = (found := installed_game(game)) is not None and found.headline == "score"
    by_score = margins_count and (bool(facts.references) or facts.means_compare)
    why = (
        "no deal is whole"
        if left_out and left_out.issuperset(facts.matches)
        else "no rule scores these matches"
    )
    if isinstance(scores, ItemScores):
        return ranking_of("mean score", scores.by_mean(resamples, facts.unit, method), why)
    if not by_score:
        if facts.references:
            by_rivals = ranking_of("placing", rank_means(placings, resamples, facts.unit, method), why)
        else:
            by_rivals = ranking_of("rating", rate(comparisons, resamples, facts.unit, method), why)
        # Where all seats are one team there are scores, but no rivals.
        if by_rivals.agents or not scores.sums:
            return by_rivals
    return ranking_of("mean score", rank_means(scores, resamples, facts.unit, method), why)


class Order:
    """What a ranking says about any two agents. Those cut off from its main group have no place."""

    def __init__(self, ranking: Ranking) -> None:
        self.places: dict[str, Rating] = {a.name: a for a in ranking.agents if "disconnected" not in a.flags}
        self._apart = set(pairwise(agent.name for agent in ranking.agents)) - set(ranking.too_close)

    def above(self, ours: str, theirs: str) -> bool:
        places = self.places
        return ours in places and theirs in places and places[ours].rank < places[theirs].rank

    def clearly_above(self, ours: str, theirs: str) -> bool:
        """Exact for neighbours. For others it errs towards no."""
        if not self.above(ours, theirs):
            return False
        a, b = self.places[ours], self.places[theirs]
        # Intervals that do not overlap are not enough, since the exact test may not agree with them.
        clear_of_all = a.worst_rank == a.rank or b.best_rank == b.rank
        return (ours, theirs) in self._apart or a.worst_rank < b.best_rank or clear_of_all

    def beside(self, other: "Order") -> list[tuple[float, float]]:
        return [(a.rank, other.places[name].rank) for name, a in self.places.items() if name in other.places]
