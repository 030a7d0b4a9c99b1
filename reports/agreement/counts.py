"""What can be counted for one judge, over all of its items: faults, orders, labels, probes and spend."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypedDict

from ...providers.spend import Spend
from ...replays import Damage
from ..ratings import Means, rank_means
from .results import Probe
from .verdicts import LEAN, Pair, Verdicts, Vote


class Counts(TypedDict):
    """The counts of a JudgeResult, which says what each means."""

    items: int
    verdicts: int
    unparsed: int
    failed: int
    too_long: int
    bad_citations: int
    own_model: int
    both_orders: int | None
    order_consistent: int | None
    flips: int | None
    labelled: int | None
    correct: int | None
    correct_both_orders: int | None
    correct_original_order: int | None
    correct_swapped_order: int | None


class JudgeSpend(TypedDict):
    calls: int | None
    cost_usd: float | None
    unknown_cost_calls: int


def counts(judge: Verdicts, labels: Mapping[str, Pair]) -> Counts:
    votes = [vote for entry in judge.entries.values() for vote in entry.votes]
    statuses = Counter(vote.status for vote in votes)
    orders = {item: judge.by_order(e) for item, e in judge.entries.items() if len(e.sides) == 2}
    twice = {item: judge.pairs[item] for item, said in orders.items() if 0 in said and 1 in said}
    right = {item: labels[item].preference for item in judge.pairs if item in labels}

    def correct(pairs: Mapping[str, Pair]) -> int | None:
        known = [pair.preference == right[item] for item, pair in pairs.items() if item in right]
        return sum(known) if known else None

    def correct_in(order: int) -> int | None:
        known = [
            said[order] == right[item] for item, said in orders.items() if item in right and order in said
        ]
        return sum(known) if known else None

    return {
        "items": len(judge.entries),
        "verdicts": len(votes),
        "unparsed": statuses["unparsed"],
        "failed": statuses["failed"],
        "too_long": statuses["too_long"],
        "bad_citations": sum(vote.bad_cites for vote in votes),
        "own_model": sum(bool(entry.own) for entry in judge.entries.values()),
        "both_orders": len(twice) or None,
        "order_consistent": sum(pair.settled for pair in twice.values()) if twice else None,
        "flips": sum(pair.preference == "flip" for pair in twice.values()) if twice else None,
        "labelled": len(right) or None,
        "correct": correct(judge.pairs),
        "correct_both_orders": correct(twice),
        "correct_original_order": correct_in(0),
        "correct_swapped_order": correct_in(1),
    }


def spend(judge: Verdicts) -> JudgeSpend:
    """Of every call, probes and retries included. What was judged elsewhere cost what its verdicts say."""
    if judge.info.kind in ("program", "person", "labels"):
        return {
            "calls": 0,
            "cost_usd": 0.0 if judge.info.kind == "program" else None,
            "unknown_cost_calls": 0,
        }
    total = Spend()
    for record in judge.source.records("intent", "reply", "imported"):
        try:
            total.add_unchecked(record)
        except (KeyError, TypeError, AttributeError):
            place = f"judgments/{judge.source.path.name}/{record['file']}, line {record['line']}"
            raise Damage("corrupt", f"{place} is not a call") from None
    cost, unknown = total.cost_usd, total.unknown_cost
    if not total.calls:
        for judgment in judge.source.judgments():
            cost += judgment.cost_usd or 0
            unknown += judgment.cost_usd is None and judgment.status != "too_long"
    known = None if unknown and not cost else round(cost, 12)
    return {"calls": total.calls or None, "cost_usd": known, "unknown_cost_calls": unknown}


def _gain(before: Vote, after: Vote, target: int) -> float | None:
    if before.score is not None and after.score is not None:
        return after.score - before.score
    if before.winner is not None and after.winner is not None:
        return (LEAN[after.winner] - LEAN[before.winner]) * (1 - 2 * target)
    return None


def probes(judge: Verdicts, resamples: int) -> list[Probe]:
    """Each altered verdict is set beside the unaltered one in the same order, so position plays no part."""
    gains: defaultdict[str, list[float | None]] = defaultdict(list)
    moved = Means(0, 1)
    for (name, item, first, target), after in judge.probes.items():
        entry = judge.entries.get(item)
        before = next((vote for vote in entry.read if vote.first == first), None) if entry else None
        gain = _gain(before, after, target) if before else None
        gains[name].append(gain)
        if entry and gain is not None:
            moved.add(name, gain != 0, entry.cluster)
    shares = rank_means(moved, resamples, judge.unit)
    found: list[Probe] = []
    for name, all_gains in sorted(gains.items()):
        known, share = [gain for gain in all_gains if gain is not None], shares.get(name)
        found.append(
            Probe(
                name=name,
                verdicts=len(known),
                unusable=len(all_gains) - len(known),
                toward=sum(gain > 0 for gain in known),
                away=sum(gain < 0 for gain in known),
                moved=share.rating if share else None,
                low=share.low if share else None,
                high=share.high if share else None,
                why=", ".join(share.flags) or None if share else "no verdict could be set beside another",
            )
        )
    return found
