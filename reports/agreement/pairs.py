"""Two judges on the items that they share: how far they agree, and what accounts for a changed ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations

from .entries import Preference
from .rankings import Order, Standing
from .results import Agreement, Cause, Figure, JudgePair, Reversal
from .statistics import interval_alpha, kappa, kendall, nominal_alpha, spearman
from .verdicts import LEAN, Verdicts

INDIRECT_CAUSES = 20  # every item of either agent bears on a reversal, and a large field has many reversals


def _agreement(preferences: Iterable[tuple[Preference, Preference]]) -> Agreement:
    both = [(ours, theirs) for ours, theirs in preferences if ours in LEAN and theirs in LEAN]
    return Agreement(len(both), sum(a == b for a, b in both), kappa(both), nominal_alpha(both))


def _pulls(judge: Verdicts, items: Sequence[str]) -> list[float]:
    """What each item adds to subject 0's lead in this judge's ranking, in units of a typical verdict."""
    pulls: list[float] = []
    for pair in (judge.pairs[item] for item in items):
        scores = [score for entry in pair.entries if (score := entry.score()) is not None]
        pulls.append(scores[0] - scores[1] if len(scores) == 2 else LEAN.get(pair.preference, 0))
    sizes = [abs(pull) for pull in pulls if pull]
    typical = sum(sizes) / len(sizes) if sizes else 1
    return [pull / typical for pull in pulls]


def _reversals(
    first: Verdicts, second: Verdicts, items: Sequence[str], orders: list[Order]
) -> list[Reversal]:
    ours, theirs = orders
    turned = [(a, b) for a, b in permutations(ours.places, 2) if ours.above(a, b) and theirs.above(b, a)]
    if not turned:
        return []
    # By agent and item: how much better it fares there with the first judge than with the second.
    favour: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for item, one, other in zip(items, _pulls(first, items), _pulls(second, items), strict=True):
        if gap := round((one - other) / 4, 9):
            a, b = first.pairs[item].agents
            favour[a][item], favour[b][item] = gap, -gap
    found: list[Reversal] = []
    for above, below in turned:
        up, down = favour[above], favour[below]
        # In a gauntlet the seats that both had hold the whole gap, and any other pair would count one of them again.
        alike = [item for item in up if item in down] if first.references else []
        weights = {item: up.get(item, 0) - down.get(item, 0) for item in alike or up | down}
        supporting = sorted((item for item in weights if weights[item] > 0), key=lambda item: -weights[item])
        indirect = [item for item in supporting if item not in up or item not in down]
        left_out = set(indirect[INDIRECT_CAUSES:])
        causes = [Cause(item, weights[item]) for item in supporting if item not in left_out]
        found.append(Reversal(above, below, causes, len(supporting), len(weights) - len(supporting)))

    def distance(reversal: Reversal) -> int:
        return sum(abs(o.places[reversal.above].rank - o.places[reversal.below].rank) for o in orders)

    return sorted(found, key=lambda each: (-distance(each), each.opposing - each.supporting))


def _score_figures(first: Verdicts, second: Verdicts) -> tuple[Figure, Figure]:
    if not (first.scored and second.scored):
        undefined = Figure(None, "they do not both give scores")
        return undefined, undefined
    said = ((ours.score(), theirs.score()) for ours, theirs in first.scored.beside(second.scored))
    scores = [(a, b) for a, b in said if a is not None and b is not None]
    alike = first.info.scale is not None and first.info.scale == second.info.scale
    alpha = interval_alpha(scores) if alike else Figure(None, "their scores have no common scale")
    return spearman(scores, "seats"), alpha


def judge_pair(first: Verdicts, second: Verdicts) -> JudgePair:
    items = [item for item in first.pairs if item in second.pairs]
    both = [(first.pairs[item], second.pairs[item]) for item in items]
    ground = [key for key in first.ground if key in second.ground]
    orders = [
        Order(Standing(references=j.references).add(j, ground).ranking(j.info.mode, resamples=0))
        for j in (first, second)
    ]
    ranks = orders[0].beside(orders[1])
    score_spearman, score_alpha = _score_figures(first, second)
    return JudgePair(
        first=first.name,
        second=second.name,
        items=len(items),
        overall=_agreement((a.preference, b.preference) for a, b in both),
        dimensions={
            name: _agreement(
                (first.preference(a.entries, name), second.preference(b.entries, name)) for a, b in both
            )
            for name in sorted(first.dimensions & second.dimensions)
        },
        spearman=spearman(ranks),
        kendall=kendall(ranks),
        score_spearman=score_spearman,
        score_alpha=score_alpha,
        reversals=_reversals(first, second, items, orders),
    )
