"""Where judges part ways, as text: the conclusions, the rankings and the cases behind a change."""

import textwrap
from collections.abc import Sequence

from ..engine.inert import inert
from ..engine.wording import count, some
from ..reports.agreement.results import Case, Comparison, Conclusion, JudgePair, Ranking, Reversal
from ..reports.agreement.verdicts import LEAN
from ..reports.document import TableBlock, figure_columns, label_column
from ..reports.figures import figure, places_for, rank_range
from ..reports.ratings import Rating
from .output import say
from .tables import console, print_columns

SHOWN = 5  # of any list
_AGENTS = 12
_UNSETTLED = {
    "tie": "calls it a tie",
    "flip": "flips with the order",
    "split": "is split",
    "unparsed": "gave a verdict that could not be read",
    "failed": "gave no verdict: the call failed",
    "too_long": "gave no verdict: the item is too long",
}


def prose(text: str, indent: int = 0, lines: int | None = None) -> None:
    """Wrapped in a pipe too. An indented entry hangs, so that no line of a model's can pass for ours."""
    margins = {"initial_indent": " " * indent, "subsequent_indent": " " * (indent + 2 if indent else 0)}
    width, flat = max(min(console().width, 80), 30), inert(" ".join(text[:4000].split()))
    wrapper = textwrap.TextWrapper(width, max_lines=lines, placeholder=" ...", break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = margins.values()
    say(*wrapper.wrap(flat))


def more(total: int, shown: int = SHOWN, indent: int = 2) -> None:
    if total > shown:
        prose(f"... and {total - shown:,} more in --json.", indent)


def few(names: Sequence[str], shown: int = 3) -> str:
    return some(names, shown)


def print_disagreement(found: Comparison) -> None:
    """A short account for two judges: their rankings, and the case that most divides them."""
    for judge in found.judges[:2]:
        prose(f"{judge.name} measures: {judge.measures}")
    print_rankings(found)
    if not print_reversals(found, reversals=1, causes=1):
        say("", "These judges put no two agents in opposite orders.")


def _support(each: Conclusion) -> str:
    if each.survives:
        judges = len(each.agree)
        if len(each.clear) in (0, judges):
            return "beyond chance" if each.clear else f"but {each.unclear}"
        return f"beyond chance for {len(each.clear)} of {judges} judges"
    return each.sides()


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
            prose(f"{each.above} {'above' if each.agree else 'and'} {each.below}: {_support(each)}", 2)
        more(len(group))


def _cells(ranking: Ranking, agents: Sequence[str]) -> list[str]:
    places, by_name = places_for([a.rating for a in ranking.agents]), {a.name: a for a in ranking.agents}

    def cell(agent: Rating) -> str:
        rank = f" #{rank_range(agent)}" if ranking.has_ranks else ""
        return figure(agent.rating, agent.low, agent.high, places) + rank

    return [cell(by_name[name]) if name in by_name else "-" for name in agents]


def print_rankings(found: Comparison, controlled: bool = False) -> None:
    rankings = {} if controlled or found.outcome.why else {"Outcome": found.outcome}
    missing: dict[str, list[str]] = {}
    for judge in found.judges:
        ranking = judge.length_controlled if controlled else judge.ranking
        if ranking.why:
            missing.setdefault(ranking.why, []).append(judge.name)
        else:
            name = f"{judge.name} (judge)" if judge.name in rankings else judge.name
            rankings[name + ("" if judge.on_ranked_items else "*")] = ranking
    everyone = list(dict.fromkeys(agent.name for ranking in rankings.values() for agent in ranking.agents))
    agents = everyone[:_AGENTS]
    title = "Ratings as if both sides wrote equally much" if controlled else "Ratings or mean scores"
    say("", f"{title} (± 95% interval, # rank)")
    cells = {name: _cells(ranking, agents) for name, ranking in rankings.items()}
    if len(agents) < len(cells) > 4:
        rows = [[name, *row] for name, row in cells.items()]
        print_columns(TableBlock([label_column("Judge"), *figure_columns(*agents)], rows))
    elif cells:
        rows = list(zip(agents, *cells.values(), strict=True))
        print_columns(TableBlock([label_column("Agent"), *figure_columns(*cells)], rows))
    more(len(everyone), _AGENTS, 0)
    if any(not judge.on_ranked_items and f"{judge.name}*" in rankings for judge in found.judges):
        say("* On its own items.")
    if any(agent.low is None for ranking in rankings.values() for agent in ranking.agents):
        flags = {f for r in rankings.values() for agent in r.agents if agent.low is None for f in agent.flags}
        prose(f"Where there is no interval: {', '.join(sorted(flags)) or 'no resamples'}.")
    for name, ranking in rankings.items():
        if ranking.unranked:
            prose(f"Not ranked by {name}: {few(list(ranking.unranked))}.")
        if not ranking.has_ranks:
            prose(f"No rank by {name}: {ranking.why_no_ranks}.")
    for why, names in missing.items():
        prose(f"None for {few(names)}: {why}.")


def describe(case: Case) -> str:
    a, b = case.subjects
    turn = f", turn {case.turn}" if case.turn else ""
    if a.match == b.match:
        return f"match {a.match}{turn}, seats {a.seat} and {b.seat}: {a.agent} v {b.agent}"
    return f"matches {a.match} and {b.match}{turn}: {a.agent} v {b.agent}"


def print_failures(case: Case) -> None:
    for seat in case.subjects:
        if seat.failure:
            prose(seat.failure, 4)


def print_stance(judge: str, case: Case) -> None:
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
        prose(f'{about}"{said.rationale}"', 6, lines=2)


def print_case(case: Case, judges: Sequence[str]) -> None:
    prose(describe(case), 2)
    print_failures(case)
    for judge in judges:
        print_stance(judge, case)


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
        print_case(case, [case.spokesman(camp) for camp in camps(case)])
    more(len(disputed), shown)


def _print_reversal(found: Comparison, pair: JudgePair, reversal: Reversal, causes: int) -> None:
    say("")
    two = {reversal.above, reversal.below}
    cases = [found.cases[cause.item] for cause in reversal.causes]
    meetings = [case for case in cases if {seat.agent for seat in case.subjects} == two]
    if meetings:
        which = f" Of the {len(meetings):,} between these two that pull that way, the most weighty:"
    else:
        which = (
            f" None that pulls that way is between {reversal.above} and {reversal.below}, so the difference comes "
            "from how each fares against others. The most weighty:"
        )
    prose(
        f"{pair.first} puts {reversal.above} above {reversal.below}, and {pair.second} the reverse. Of their "
        f"{count(pair.items, 'shared item')}, {reversal.supporting:,} pull that way and {reversal.opposing:,} "
        "the other." + (which if cases else "")
    )
    for case in (meetings or cases)[:causes]:
        print_case(case, (pair.first, pair.second))


def print_reversals(found: Comparison, reversals: int = 2, causes: int = 2) -> int:
    """Those that most divide their judges, each pair of agents once. Returns how many there are in all."""
    every = [(pair, reversal) for pair in found.pairs for reversal in pair.reversals]
    clear = {frozenset((c.above, c.below)): c.clear for c in found.conclusions}

    def weight(pair: JudgePair, each: Reversal) -> tuple[int, int]:
        sure = clear.get(frozenset((each.above, each.below)), [])
        return (pair.first in sure) + (pair.second in sure), each.supporting - each.opposing

    chosen: dict[frozenset[str], tuple[JudgePair, Reversal]] = {}
    for pair, each in sorted(every, key=lambda both: weight(*both), reverse=True):
        chosen.setdefault(frozenset((each.above, each.below)), (pair, each))
    for pair, each in list(chosen.values())[:reversals]:
        _print_reversal(found, pair, each, causes)
    return len(every)
