"""A row for each seat of each match that was begun."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...engine import Outcome
from ...engine.events import has_rivals
from ...replays import Replay
from ..questions import variant_of
from ..tally import sharing_first
from ..validity.repeats import in_broken_deals
from .columns import CLAIMS, FAILURE_KINDS, FAULTS, SEAT, SPEND, Columns, Row
from .source import Source
from .spending import Spent, spend_of

COLUMNS: Columns = {
    **SEAT,
    "status": "text",
    "variant": "text",
    "team": "text",
    "role": "text",
    "score": "float",
    "win": "float",
    "compared": "bool",
    "decisions": "int",
    "defaults": "int",
    **FAULTS,
    "failures.outage": "int",
    **CLAIMS,
    **SPEND,
}


def conduct_columns(source: Source) -> Columns:
    """Every match is looked at, since a game need not give each counter in each outcome."""
    return {f"conduct.{kind}": "int" for replay in source.replays() for kind in replay.outcome().conduct}


def rows(source: Source) -> Iterator[Row]:
    run = source.run
    # An exam's questions are answered alone, so a missing answer takes nobody else's out of the means.
    broken = in_broken_deals(run) if run and not run.kind.graded else set[int]()
    for match in source.matches():
        spent: defaultdict[int, list[Spent]] = defaultdict(list)
        for seat, line in match.spent():
            spent[seat].append(line)
        outages = Counter(n for line in match.lines if line["type"] == "unfinished" for n in line["outages"])
        results = _results(match.replay, match.number in broken) if match.replay else []
        for seat, name in enumerate(match.seats):
            if source.wants(name):
                yield {
                    **match.place(seat),
                    "status": match.status,
                    **(results[seat] if results else {"compared": False}),
                    # The log names the agent and not its seat, so the first seat that it holds takes them.
                    "failures.outage": outages.pop(name, 0) if run else None,
                    **spend_of(source.agents.get(name), spent[seat]),
                }


def _results(replay: Replay, is_in_broken_deal: bool) -> list[Row]:
    outcome, variant = replay.outcome(), variant_of(replay.header)
    claims = None if outcome.claims is None else replay.claims()
    results: list[Row] = []
    for seat, score in enumerate(outcome.points):
        row: Row = {
            "variant": variant,
            "team": outcome.teams[seat] if outcome.teams else None,
            "role": outcome.roles[seat] if outcome.roles else None,
            "score": score if outcome.scored else None,
            "win": _win(outcome, seat),
            "compared": outcome.scored and not variant and not is_in_broken_deal,
            "decisions": outcome.decisions[seat],
            "defaults": outcome.defaults[seat] if outcome.defaults else 0,
            "violations": outcome.violations(seat),
        }
        for kind in FAILURE_KINDS:
            row[f"failures.{kind}"] = outcome.failures[kind][seat] if kind in outcome.failures else 0
        if claims is not None:
            verdicts = [claim.true for claim in claims if claim.seat == seat]
            row |= {"claims": len(verdicts), "false_claims": verdicts.count(False)}
        results.append(row | {f"conduct.{kind}": by_seat[seat] for kind, by_seat in outcome.conduct.items()})
    return results


def _win(outcome: Outcome, seat: int) -> float | None:
    if not (outcome.scored and has_rivals(outcome.teams, len(outcome.points))):
        return None
    sharing = sharing_first(outcome, seat)
    return 1 / sharing if sharing else 0.0
