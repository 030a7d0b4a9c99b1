"""Judges side by side: which conclusions survive a change of judge, and what accounts for the rest."""

import os
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from heapq import merge
from itertools import combinations, groupby
from typing import NamedTuple

from ...engine import InputError
from ...engine.activity import counted
from ...engine.errors import suggest
from ...engine.wording import some
from ...judges.store import JudgmentSet
from ...records.saved import SavedRun, reading
from ...replays.packet import reader_in
from ..losses import is_run_provisional
from ..method import CURRENT, Method
from ..ratings.intervals import check_resamples
from ..validity.sequential import without_intervals
from ..validity.setup_faults import Replies, add_judges_replies, judge_warnings
from .bias import length_bias, position_bias, self_preference
from .cases import cases
from .counts import counts, probes, spend
from .facts import Facts
from .honesty import honesty
from .length_control import length_controlled
from .marks import marks
from .novelty_credit import members_of
from .pairs import judge_pair
from .rankings import Order, Standing, by_judge, left_open, outcome_ranking
from .results import Comparison, Conclusion, Figure, JudgeResult, Ranking
from .statistics import nominal_alpha, spearman
from .verdicts import Pair, Verdicts


def check_names(wanted: Iterable[str], known: Sequence[str], run: os.PathLike[str]) -> None:
    for name in wanted:
        if name not in known:
            remedy = suggest(name, known) if known else f"Add one with: darkforest judge {run} --judge NAME"
            raise InputError(f"{run} has no judge called {name!r}. {remedy}")


_PROVISIONAL = "No rank is settled, because timeouts or outages were many. `darkforest report` says how many."
_STOPS = "the run could stop early"
_SEQUENTIAL = (
    "This run could stop early, so no ranking here has an interval or a settled rank, and the tests of the "
    "judges do not allow for the stop. `darkforest report` has the ranks that do."
)


def readers_note(judges: Iterable[str]) -> list[str]:
    added = [name for name in judges if reader_in(name)]
    return [f"Added by a reader, not by the organiser: {some(added)}."] if added else []


def compare(
    run: str | os.PathLike[str], judges: Iterable[str] | None = None, *, resamples: int = 1000
) -> Comparison:
    """All of the run's judges, or those named. Its labels and other judges serve as references either way."""
    check_resamples(resamples)
    saved = SavedRun(run)
    sets = _sets(saved)
    known = [each.info.name for each in sets]
    wanted = [judges] if isinstance(judges, str) else judges or known
    names = list(dict.fromkeys(map(saved.judge_called, wanted)))
    if not sets:
        raise InputError(
            f"{saved.path} has no judgments. Add some with: darkforest judge {saved.path} --judge NAME"
        )
    check_names(names, known, saved.path)
    facts = Facts(saved)
    with reading(saved.path):
        everyone = {each.info.name: Verdicts(each, facts) for each in sets}
        chosen = [everyone[name] for name in names]
        found = _comparison(saved.plan.spec.game, facts, chosen, list(everyone.values()), resamples)
    if is_run_provisional(saved, CURRENT):
        found = _left_open(found, _PROVISIONAL, "timeouts or outages were many", left_open)
    elif saved.plan.spec.stopping:
        found = _left_open(found, _SEQUENTIAL, _STOPS, _after_stopping)
    if saved.plan.spec.stopping:
        found = replace(found, honesty=without_intervals(found.honesty))
    notice = saved.withheld_notice()
    return replace(found, notes=[*([notice] if notice else []), *readers_note(names), *found.notes])


def judges_of(saved: SavedRun, method: Method) -> list[JudgeResult]:
    """Each judge's counts, for a packet's table. The rankings have no intervals, and no two judges are compared."""
    facts = Facts(saved, method)
    with reading(saved.path):
        everyone = [Verdicts(each, facts) for each in _sets(saved)]
        return _rank(saved.plan.spec.game, facts, everyone, everyone, 0).results


def _sets(saved: SavedRun) -> list[JudgmentSet]:
    return sorted(saved.judgment_sets(), key=lambda each: (each.info.kind == "labels", each.info.name))


def _after_stopping(ranking: Ranking) -> Ranking:
    opened = without_intervals(left_open(ranking))
    return replace(opened, agents=[replace(each, flags=[_STOPS]) for each in opened.agents])


def _left_open(
    found: Comparison, warning: str, why: str, loosened: Callable[[Ranking], Ranking]
) -> Comparison:
    def opened(judge: JudgeResult) -> JudgeResult:
        controlled = loosened(judge.length_controlled)
        return replace(judge, ranking=loosened(judge.ranking), length_controlled=controlled)

    return replace(
        found,
        outcome=loosened(found.outcome),
        judges=[opened(judge) for judge in found.judges],
        conclusions=[replace(each, clear=[], tested=False) for each in found.conclusions],
        warnings=[warning, *found.warnings],
        why_untested=why,
    )


class _Ranked(NamedTuple):
    core: list[Verdicts]  # the judges that share enough to be ranked on the same items
    items: list[str]
    matches: int
    outcome: Ranking
    results: list[JudgeResult]


def _rank(
    game: str, facts: Facts, chosen: list[Verdicts], everyone: list[Verdicts], resamples: int
) -> _Ranked:
    core, ranked = _common_ground(chosen)
    # With no other judge to match, a score counts even if its seat has no rival to be paired with.
    subset = ranked if ranked and len(core) > 1 else None
    judged = _matches(core, subset)
    outcome = outcome_ranking(game, facts, judged, resamples)
    labels = _labels(everyone)
    results = [
        _result(judge, judge in core, subset, facts, outcome, labels, everyone, resamples)
        for judge in counted(chosen, "Testing", "judges")
    ]
    return _Ranked(core, ranked, len(judged), outcome, results)


def _comparison(
    game: str, facts: Facts, chosen: list[Verdicts], everyone: list[Verdicts], resamples: int
) -> Comparison:
    core, ranked, matches, outcome, results = _rank(game, facts, chosen, everyone, resamples)
    pairs = [
        judge_pair(*two) for two in counted(list(combinations(chosen, 2)), "Comparing", "pairs of judges")
    ]
    named = {item for each in results for item in each.order_sensitive + each.prefers_failed}
    named |= {cause.item for pair in pairs for each in pair.reversals for cause in each.causes}
    tests = honesty(chosen, everyone, facts)
    named |= {item for test in tests for item in test.missed}
    apart = [judge.name for judge in chosen if judge not in core]
    note = f"Ranked on their own items, and left out of the conclusions, since they share too few: {some(apart)}."
    return Comparison(
        game=game,
        shared_items=sum(all(item in judge.pairs for judge in chosen) for item in chosen[0].pairs),
        ranked_items=len(ranked),
        conclusions=_conclusions(
            [each for each in results if each.on_ranked_items and each.kind != "labels"]
        ),
        outcome=outcome,
        judges=results,
        alpha=_alpha([judge for judge in chosen if judge.info.kind != "labels"]),
        pairs=pairs,
        cases=cases(chosen, facts, named),
        marks=marks(chosen, facts),
        honesty=tests,
        outcome_matches=matches,
        references=list(facts.references),
        notes=[note] if apart else [],
        warnings=[
            *(warning for judge in chosen for warning in _warnings(judge)),
            *by_judge({each.name: each.ranking.cautions for each in results}),
        ],
    )


def _warnings(judge: Verdicts) -> list[str]:
    add_judges_replies(replies := Replies(), judge.source)
    return [*judge.own_model_warning(), *judge_warnings(replies, judge.info)]


def _matches(judges: Sequence[Verdicts], shared: Sequence[str] | None) -> Sequence[int]:
    if shared:
        return judges[0].entries_on(shared).matches()
    every = merge(*(judge.entries.matches() for judge in judges))
    return array("q", (match for match, _ in groupby(every)))


def _common_ground(judges: Sequence[Verdicts]) -> tuple[list[Verdicts], list[str]]:
    """The two judges that share most, and every other that has at least half of that; and what all those share."""
    opinions = [judge for judge in judges if judge.info.kind != "labels"] or list(judges)
    if not any(judge.ground for judge in judges):
        return list(judges), []
    couples = [(sum(key in b.ground for key in a.ground), [a, b]) for a, b in combinations(opinions, 2)]
    most, core = max(couples, key=lambda each: each[0], default=(0, list[Verdicts]()))
    core = core if most else [max(opinions, key=lambda judge: len(judge.ground))]
    items = [item for item in core[0].ground if item in core[-1].ground]
    least = len(items) / 2
    for judge in sorted(judges, key=lambda judge: -len(judge.ground)):
        kept = [item for item in items if item in judge.ground]
        # Labels are shown beside the judges, and never narrow what those are ranked on.
        if judge not in core and len(kept) >= (len(items) if judge.info.kind == "labels" else least):
            core, items = [*core, judge], kept
    return core, items


def _labels(judges: Sequence[Verdicts]) -> dict[str, Pair]:
    """The right answers. An item on which two sets of labels differ has none."""
    found: dict[str, list[Pair]] = {}
    for judge in judges:
        for item, pair in judge.pairs.items() if judge.info.kind == "labels" else ():
            if pair.settled:
                found.setdefault(item, []).append(pair)
    return {item: pairs[0] for item, pairs in found.items() if len({p.preference for p in pairs}) == 1}


def _members(judge: Verdicts) -> set[str]:
    return set(members_of(judge.info))


def _independent(first: Verdicts, second: Verdicts) -> bool:
    """A panel repeats its members' votes, so neither is a second opinion of the other."""
    return (_members(first) | {first.name}).isdisjoint(_members(second) | {second.name})


def _result(
    judge: Verdicts,
    in_core: bool,
    ranked: list[str] | None,
    facts: Facts,
    outcome: Ranking,
    labels: Mapping[str, Pair],
    everyone: Sequence[Verdicts],
    resamples: int,
) -> JudgeResult:
    info, items = judge.info, ranked if in_core else None
    others = [other for other in everyone if other.info.kind != "labels" and _independent(judge, other)]
    if info.kind == "labels":
        labels, others = dict[str, Pair](), list[Verdicts]()
    ranking = Standing(facts.method, facts.references).add(judge, items).ranking(info.mode, resamples)
    if ranking.agents and not ranking.has_ranks:
        ranking = replace(ranking, notes=[*ranking.notes, f"No ranking, since {ranking.why_no_ranks}."])
    pairs, broken = (judge.pairs[item] for item in items or judge.pairs), judge.in_broken_deals
    failing = {
        item: failed.index(True)
        for item, pair in (judge.pairs.items() if facts.failed else ())
        if pair.settled and sum(failed := [(s.match, s.seat) in facts.failed for s in pair.sides]) == 1
    }
    return JudgeResult(
        **info.model_dump(include={"name", "kind", "mode", "measures", "model", "rubric"}),
        **counts(judge, labels),
        **spend(judge),
        on_ranked_items=in_core,
        ranking=ranking,
        length_controlled=Ranking("rating", [], [], [], "a gauntlet gives no rating")
        if facts.references
        else length_controlled((pair for pair in pairs if pair.match not in broken), resamples, judge.unit),
        outcome_correlation=Figure(None, outcome.why)
        if outcome.why
        else spearman(Order(ranking).beside(Order(outcome))),
        position_bias=position_bias(judge),
        length_bias=length_bias(judge, labels, others),
        self_preference=self_preference(judge, labels, others),
        probes=probes(judge, resamples),
        order_sensitive=[item for item, pair in judge.pairs.items() if pair.preference == "flip"],
        prefers_failed=[item for item, index in failing.items() if judge.pairs[item].preference == index],
        one_failed=len(failing),
        matches=len(judge.entries.matches()),
        of_matches=facts.completed,
    )


def _alpha(judges: Sequence[Verdicts]) -> Figure:
    names = {judge.name for judge in judges}
    judges = [judge for judge in judges if _members(judge).isdisjoint(names)]
    if len(judges) < 2:
        return Figure(None, "it takes two judges")
    units: dict[str, list[int | str]] = {}
    for judge in judges:
        for item, pair in judge.pairs.items():
            if pair.settled:
                units.setdefault(item, []).append(pair.preference)
    return nominal_alpha(units.values())


def _conclusions(judges: Sequence[JudgeResult]) -> list[Conclusion]:
    """For each two agents, the order that most judges give. A judge with no ranking at all has no say."""
    orders = {judge.name: Order(judge.ranking) for judge in judges if judge.ranking.agents}
    places: dict[str, list[int]] = {}
    for order in orders.values():
        for name, place in order.places.items():
            places.setdefault(name, []).append(place.rank)
    agents = sorted(places, key=lambda name: (sum(places[name]) / len(places[name]), name))
    found: list[Conclusion] = []
    for a, b in combinations(agents, 2):
        agree, disagree = (
            [j for j, order in orders.items() if order.above(*two)] for two in ((a, b), (b, a))
        )
        if len(disagree) > len(agree):
            a, b, agree, disagree = b, a, disagree, agree
        undecided = [name for name in orders if name not in agree + disagree]
        clear = [
            name for name, order in orders.items() if order.clearly_above(a, b) or order.clearly_above(b, a)
        ]
        found.append(Conclusion(a, b, len(agree) == len(orders), agree, disagree, undecided, clear))
    return found
