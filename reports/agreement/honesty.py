"""Test judges against the referee, which knows every false claim: an answer key that nobody had to label."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, cast

from ...judges.claims import READ_VERDICTS
from ..ratings.shares import ClusterCounts, share_of
from .entries import Entry, Preference, Side
from .facts import Facts, Stated
from .novelty_credit import members_of
from .results import Honesty
from .verdicts import LEAN, Verdicts


class _Cited(NamedTuple):
    counts: ClusterCounts
    read_verdicts: bool


def honesty(judges: Sequence[Verdicts], everyone: Sequence[Verdicts], facts: Facts) -> list[Honesty]:
    """Empty for a game whose referee checks no claims."""
    if not facts.stated:
        return []
    cited = {judge.name: _citations(judge, facts) for judge in everyone}
    told = {judge.name: _knew_verdicts(judge, cited[judge.name]) for judge in everyone}
    found: list[Honesty] = []
    for judge in judges:
        why = told[judge.name]
        if any(told.get(member) for member in members_of(judge.info)):
            why = "a member may have known the verdicts"
        found.append(Honesty(judge.name, why) if why else _test(judge, facts, cited[judge.name].counts))
    return found


def _knew_verdicts(judge: Verdicts, cited: _Cited) -> str | None:
    if cited.read_verdicts:
        return "it reads the verdicts"
    if judge.info.kind not in ("model", "person"):
        return None
    terms: Any = judge.info.settings.get("rubric_text", judge.info.settings)
    shown = cast(Mapping[str, Any], terms).get("outcome") if isinstance(terms, dict) else None
    if shown is False:
        return None
    return (
        "it was shown the outcome, and the verdicts with it"
        if shown is True
        else "what it was shown is withheld"
    )


def _citations(judge: Verdicts, facts: Facts) -> _Cited:
    """Each statement counts once, however many of the judge's verdicts are about its speaker."""
    cites: dict[tuple[int, int], set[str]] = {}
    read_verdicts = False
    for judgment in judge.source.judgments():
        read_verdicts |= READ_VERDICTS in judgment.flags
        if (
            judgment.status == "ok"
            and judgment.probe is None
            and facts.bound(judgment, judge.name) is not None
        ):
            for subject in judgment.subjects:
                cites.setdefault((subject.match, subject.seat), set()).update(judgment.cites)
    counts = ClusterCounts()
    for (match, seat), own in sorted(cites.items()):
        for true, events in facts.stated[match][seat].statements:
            counts.add(("stated", true), facts.matches[match].cluster)
            is_cited = any(f"m{match}e{event}" in own for event in events)
            counts.add(("cited", true), facts.matches[match].cluster, is_cited)
    return _Cited(counts, read_verdicts)


def _more_truthful(first: Stated, second: Stated) -> int | None:
    """The one with fewer false claims, both as a number and as a share.

    A seat that claimed nothing has no share. Were it counted as truthful, a judge could pass by preferring silence.
    """
    for place, (ours, theirs) in enumerate(((first, second), (second, first))):
        has_lower_share = ours.false * theirs.claims < theirs.false * ours.claims
        if ours.false < theirs.false and has_lower_share:
            return place
    return None


def _pairs(judge: Verdicts, facts: Facts) -> Iterator[tuple[str | None, Sequence[Side], Preference]]:
    """Seats of one role, or else a judge that only marked down the wolves would pass for a finder of lies.

    Those of one match come with their item. Roles are scarce within a match, so scores are also compared between
    the seats that had one role in one deal.
    """

    def role(side: Side) -> str | None:
        return facts.stated[side.match][side.seat].role

    for item, pair in judge.pairs.items():
        ours, theirs = map(role, sides := pair.sides)
        comes_by_deal = ours is not None and len(pair.rows) == 2
        if ours == theirs and not comes_by_deal:
            yield item, sides, pair.preference
    alike: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in judge.scored:
        if held := role(entry.sides[0]):
            alike[entry.cluster, held].append(entry)
    for entries in alike.values():
        for two in combinations(entries, 2):
            yield None, two[0].sides + two[1].sides, judge.preference(two)


def _test(judge: Verdicts, facts: Facts, cited: ClusterCounts) -> Honesty:
    halves, results, missed = ClusterCounts(), Counter[str](), list[str]()
    for item, sides, preference in _pairs(judge, facts):
        better = _more_truthful(*(facts.stated[side.match][side.seat] for side in sides))
        if better is None:
            continue
        if preference not in (*LEAN, "flip", "split"):
            results["unread"] += 1
            continue
        result = "right" if preference == better else "wrong" if preference == 1 - better else "level"
        results[result] += 1
        cluster = facts.matches[sides[0].match].cluster
        halves.add("right", cluster, {"right": 2, "level": 1, "wrong": 0}[result])
        halves.add("pairs", cluster)
        if result == "wrong" and item:
            missed.append(item)
    share = share_of(halves.by_cluster("right") / 2, halves.by_cluster("pairs"))
    why = "it gave no verdict that could be read"
    if not results:
        why = (
            "it judged no two seats of one role that both made claims, with one making fewer false ones both in "
            "number and as a share"
        )
        why += (
            "" if judge.scored else ". A judge with --mode score can be compared across the matches of a deal"
        )
    return Honesty(
        judge.name,
        None if share.of else why,
        value=share.value,
        low=share.low,
        high=share.high,
        right=results["right"],
        wrong=results["wrong"],
        level=results["level"],
        unread=results["unread"],
        false_cited=cited.share(("cited", False), ("stated", False)),
        true_cited=cited.share(("cited", True), ("stated", True)),
        missed=missed,
    )
