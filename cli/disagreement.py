"""Where judges part ways, as text: the conclusions, and the cases behind a change."""

from collections.abc import Sequence

from ..engine.wording import count
from ..judges.items import cited_event
from ..reports.agreement.results import Case, Comparison, Conclusion, JudgePair, Reversal
from ..reports.agreement.verdicts import LEAN
from .output import program, say
from .prose import SHOWN, few, more, prose
from .rankings import print_rankings

_CITES = 4  # of one verdict
_UNSETTLED = {
    "tie": "calls it a tie",
    "flip": "flips with the order",
    "split": "is split",
    "unparsed": "gave a verdict that could not be read",
    "failed": "gave no verdict: the call failed",
    "too_long": "gave no verdict: the item is too long",
}


def print_disagreement(found: Comparison) -> None:
    """A short account for two judges: their rankings, and the case that most divides them."""
    for judge in found.judges[:2]:
        prose(f"{judge.name} measures: {judge.measures}")
    print_rankings(found)
    if not print_reversals(found, reversals=1, causes=1):
        say("", "These judges put no two agents in opposite orders.")


def _conclusion(each: Conclusion) -> str:
    pair, judges = f"{each.above} {'above' if each.agree else 'and'} {each.below}", len(each.agree)
    if not each.survives:
        return f"{pair}: {each.sides()}"
    if not each.clear:
        return f"{pair}: within chance" if each.tested else pair
    return f"{pair}: beyond chance" + (
        f" for {len(each.clear)} of {judges} judges" * (len(each.clear) < judges)
    )


def print_conclusions(found: Comparison) -> None:
    if not found.conclusions:
        say("", "No two agents are ranked, so there is no conclusion to test.")
        return
    first, total = found.conclusions[0], len(found.conclusions)
    alone = len(first.agree + first.disagree + first.undecided) == 1
    kept = sorted((c for c in found.conclusions if c.survives), key=lambda c: -len(c.clear))
    lost = sorted(
        (c for c in found.conclusions if not c.survives), key=lambda c: (not c.disagree, -len(c.clear))
    )
    disputed = [c for c in lost if c.agree or c.disagree]
    level = [c for c in lost if not (c.agree or c.disagree)]
    groups = {
        "Survives the change of judge": kept,
        "Depends on the judge": disputed,
        "No judge orders": level,
    }
    say("")
    if alone:
        groups = {"It orders": kept, "It leaves open": lost}
        prose("Only one judge ranks, so nothing is tested against another.")
    for title, group in groups.items():
        if group or not (alone or group is level):
            prose(f"{title}: {len(group):,} of {count(total, 'pair')} of agents")
        for each in group[:SHOWN]:
            prose(_conclusion(each), 2)
        more(len(group))


def describe(case: Case, seated: bool = False) -> str:
    """`seated` says that two matches are a gauntlet's, whose contestants had the same seat."""
    a, b = case.subjects
    turn = f", turn {case.turn}" if case.turn else ""
    if a.match == b.match:
        return f"match {a.match}{turn}, seats {a.seat} and {b.seat}: {a.agent} v {b.agent}"
    seat = f", both in seat {a.seat}" if seated else ""
    return f"matches {a.match} and {b.match}{turn}{seat}: {a.agent} v {b.agent}"


def print_failures(case: Case) -> None:
    for seat in case.subjects:
        if seat.failure:
            prose(seat.failure, 4)


def print_stance(judge: str, case: Case, whole: bool = False) -> None:
    """`whole` gives each rationale more room, and the events that it cites."""
    stance = case.judges[judge]
    chosen = stance.preference
    verdict = f"prefers {case.subjects[chosen].agent}" if isinstance(chosen, int) else _UNSETTLED[chosen]
    scores = [f"{said.score:.4g}" for said in stance.said if said.score is not None]
    prose(f"{judge} {verdict}" + (f" (scores {' v '.join(scores)})" if len(scores) == 2 else ""), 4)
    reasons = [said for said in stance.said if said.rationale]
    for said in reasons[: 2 if chosen == "flip" or stance.said[0].subject is not None else 1]:
        about = f"on {case.subjects[said.subject].agent}: " if said.subject is not None else ""
        # A rationale speaks of the first and the second, so it cannot be read without the order.
        about += f"shown {case.subjects[said.first].agent} first: " if said.first is not None else ""
        prose(f'{about}"{said.rationale}"', 6, lines=None if whole else 2)
        if whole and said.cites:
            prose(f"cites {few(said.cites, _CITES)}", 8)


def print_case(case: Case, judges: Sequence[str], seated: bool = False, whole: bool = False) -> None:
    prose(describe(case, seated), 2)
    print_failures(case)
    for judge in judges:
        print_stance(judge, case, whole)


def print_disputes(found: Comparison, shown: int = 2) -> None:
    """Judges that rank alike may still differ on single items. These are the ones that split them most evenly."""

    def camps(case: Case) -> list[list[str]]:
        """The largest first."""
        sides = ([j for j, stance in case.judges.items() if stance.preference == side] for side in LEAN)
        return sorted(filter(None, sides), key=len, reverse=True)

    disputed = [case for case in found.cases.values() if case.disputed]
    if disputed:
        say("")
        prose(f"Judges disagree on {count(len(disputed), 'item')}. Those that divide them most:")
    for case in sorted(disputed, key=lambda case: -len(camps(case)[1]))[:shown]:
        print_case(case, [case.spokesman(camp) for camp in camps(case)], bool(found.references))
    more(len(disputed), shown)


def _print_reversal(found: Comparison, pair: JudgePair, reversal: Reversal, causes: int) -> None:
    say("")
    above, below = reversal.above, reversal.below
    cases = [found.cases[cause.item] for cause in reversal.causes]
    meetings = [case for case in cases if case.agents == {above, below}]
    pulls = (
        f"Of their {count(pair.items, 'shared item')}, {reversal.supporting:,} pull that way and "
        f"{reversal.opposing:,} the other."
    )
    if not pair.items:
        why = "One scored the contestants and the other set them against references, so they share no item."
    elif not cases:
        why = pulls
    elif not meetings:
        why = (
            f"{pulls} None that pulls that way is between {above} and {below}, so the difference comes from how "
            "each fares against others. The most weighty:"
        )
    elif found.references:
        why = (
            f"Of the seats that both had in the same deal, {reversal.supporting:,} pull that way and "
            f"{reversal.opposing:,} the other. The most weighty:"
        )
    else:
        why = f"{pulls} Of the {len(meetings):,} between these two that pull that way, the most weighty:"
    prose(f"{pair.first} puts {above} above {below}, and {pair.second} the reverse. {why}")
    for case in (meetings or cases)[:causes]:
        print_case(case, (pair.first, pair.second), bool(found.references))


def main_reversals(found: Comparison) -> list[tuple[JudgePair, Reversal]]:
    """Each pair of agents once. First come those that have cases, and of them those that most divide their judges."""
    clear = {frozenset((c.above, c.below)): c.clear for c in found.conclusions}
    places = {judge.name: {a.name: a.rank for a in judge.ranking.agents} for judge in found.judges}

    def weight(pair: JudgePair, each: Reversal) -> tuple[bool, int, int, int]:
        sure = clear.get(frozenset((each.above, each.below)), [])
        own = [places[judge] for judge in (pair.first, pair.second)]
        apart = sum(abs(ranks.get(each.above, 0) - ranks.get(each.below, 0)) for ranks in own)
        certain = (pair.first in sure) + (pair.second in sure)
        return bool(each.causes), certain, apart, each.supporting - each.opposing

    every = [(pair, reversal) for pair in found.pairs for reversal in pair.reversals]
    chosen: dict[frozenset[str], tuple[JudgePair, Reversal]] = {}
    for pair, each in sorted(every, key=lambda both: weight(*both), reverse=True):
        chosen.setdefault(frozenset((each.above, each.below)), (pair, each))
    return list(chosen.values())


def print_reversals(found: Comparison, reversals: int = 2, causes: int = 2) -> int:
    """Returns the number of pairs of agents that two judges put in opposite orders."""
    every = main_reversals(found)
    for pair, each in every[:reversals]:
        _print_reversal(found, pair, each, causes)
    return len(every)


def _places(case: Case) -> list[str]:
    """Each of its matches, at the first event there that a judge cites."""
    cites = (cite for stance in case.judges.values() for said in stance.said for cite in said.cites)
    cited = [found for found in map(cited_event, cites) if found]
    return [
        next((f"m{match}e{event}" for where, event in cited if where == match), str(match))
        for match in dict.fromkeys(seat.match for seat in case.subjects)
    ]


def print_pair(found: Comparison, two: Sequence[str], limit: int, run: str) -> None:
    """`found` is narrowed to the `two` agents. `run` is its path, as it goes into a command."""
    say("")
    for each in found.conclusions:
        prose(f"{_conclusion(each)}." + (" Every judge says so." if each.survives and each.agree[1:] else ""))
    print_rankings(found, only=two)
    # A stable sort, so each kind stays in the order of its weight.
    cases = sorted(found.cases.values(), key=lambda case: (case.agents != set(two), not case.disputed))
    say("")
    if not cases:
        prose(f"No item on {two[0]} and {two[1]} divides these judges.")
        for pair in [pair for pair in found.pairs if not pair.items][:SHOWN]:
            prose(f"{pair.first} and {pair.second} share no item, so none could.")
        return
    direct = [case for case in cases if case.agents == set(two)]
    others = len(cases) - len(direct)
    prose(
        f"{count(len(direct), 'case')} between the two, in {sum(case.disputed for case in direct):,} of which the "
        "judges' preferences differ. Those come first, by their weight on a change of order."
        + f" Then come {others:,} with one of the two and another agent."
        * bool(others)
    )
    for case in cases[:limit]:
        say("")
        print_case(case, list(case.judges)[:SHOWN], bool(found.references), whole=True)
        if unshown := list(case.judges)[SHOWN:]:
            prose(f"Choose with --judge to see {few(unshown)}.", 4)
        say(*(f"    {program()} show {run} --match {place}" for place in _places(case)))
    if cases[limit:]:
        say("", f"... and {len(cases) - limit:,} more. --limit {len(cases)} shows all.")
