"""What can be counted for one judge, over all of its items: faults, orders, labels, probes and spend."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TypedDict

from ...providers.spend import Spend
from ...replays import Damage
from ..ratings import Means, rank_means
from .entries import Preference, Vote
from .results import Probe
from .verdicts import LEAN, Pair, Verdicts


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
    statuses, bad_citations = Counter[str](), 0
    for vote in judge.entries.markings():
        statuses[vote.status] += 1
        bad_citations += vote.bad_cites
    twice = Counter[Preference]()  # of the pairs that it saw in both orders
    marked: defaultdict[str | int | None, Counter[bool]] = defaultdict(Counter[bool])  # against the labels
    for item, pair in judge.pairs.items():
        orders = judge.by_order(pair.entries[0]) if len(pair.rows) == 1 else {}
        said: dict[str | int | None, Preference] = {"all": pair.preference}
        if 0 in orders and 1 in orders:
            twice[pair.preference] += 1
            said["twice"] = pair.preference
        if item in labels:
            for way, preference in (*said.items(), *orders.items()):
                marked[way][preference == labels[item].preference] += 1

    def correct(way: str | int) -> int | None:
        return marked[way][True] if marked[way] else None

    return {
        "items": len(judge.entries),
        "verdicts": statuses.total(),
        "unparsed": statuses["unparsed"],
        "failed": statuses["failed"],
        "too_long": statuses["too_long"],
        "bad_citations": bad_citations,
        "own_model": sum(bool(entry.own) for entry in judge.entries),
        "both_orders": twice.total() or None,
        "order_consistent": sum(twice[settled] for settled in LEAN) if twice else None,
        "flips": twice["flip"] if twice else None,
        "labelled": marked["all"].total() or None,
        "correct": correct("all"),
        "correct_both_orders": correct("twice"),
        "correct_original_order": correct(0),
        "correct_swapped_order": correct(1),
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
    probed = {item for _, item, _, _ in judge.probes}
    entries = {item: entry for entry in judge.entries if (item := entry.item) in probed} if probed else {}
    for (name, item, first, target), after in judge.probes.items():
        entry = entries.get(item)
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
