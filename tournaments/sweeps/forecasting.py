"""What a whole sweep would take: by a dry run of every value, or by a trial of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...engine.activity import counted
from ...engine.wording import count
from ...records.collections import options_text
from ...records.progress import OnProgress, ignore
from ..play.estimate import AgentEstimate, Estimate, budget_warnings, estimate, program_costs
from ..play.pricing import total_of
from ..play.trial import AgentTrial, Trial, trial
from .declaring import continuing, declared_in
from .expanding import Sweep


@dataclass(frozen=True)
class SweptEstimate(Estimate):
    options: dict[str, int] = field(kw_only=True)  # the swept ones


@dataclass(frozen=True)
class SweepEstimate(Estimate):
    """Counts and costs are sums over `runs`."""

    runs: list[SweptEstimate] = field(kw_only=True)


@dataclass(frozen=True)
class SweepTrial(Trial):
    """Counts and costs are for the whole sweep."""

    tried: dict[str, int] = field(kw_only=True)  # the swept options under which the calls were made


def estimate_sweep(sweep: Sweep, out: Path | None = None, *, extend: bool = False) -> SweepEstimate:
    begun = out if out and declared_in(out, sweep) else None
    sweep = continuing(sweep, begun, extend) if begun else sweep
    runs: list[SweptEstimate] = []
    for name, options, spec in counted(sweep.members, "Estimating", "runs"):
        part = estimate(spec, begun / name if begun else out, extend=extend)
        # The budget is the sweep's, so what one run's estimate says of it would mislead.
        of_budget = budget_warnings(spec, part.cost_usd, part.spent_usd)
        part = replace(part, warnings=[each for each in part.warnings if each not in of_budget])
        runs.append(SweptEstimate(**vars(part), options=options))
    cost, spent = total_of([run.cost_usd for run in runs]), sum(run.spent_usd for run in runs)
    warnings = dict.fromkeys(each for run in runs for each in run.warnings)
    return SweepEstimate(
        game=runs[0].game,
        matches=sum(run.matches for run in runs),
        calls=sum(run.calls for run in runs),
        cost_usd=cost,
        max_cost_usd=runs[0].max_cost_usd,
        agents=_by_name(row for run in runs for row in run.agents),
        judges=_by_name(row for run in runs for row in run.judges),
        cost_at_caps_usd=total_of([run.cost_at_caps_usd for run in runs]),
        scheduled=sum(run.scheduled for run in runs),
        continues=begun is not None,
        references=runs[0].references,
        spent_usd=spent,
        unknown_calls=sum(run.unknown_calls for run in runs),
        warnings=[*warnings, *budget_warnings(sweep.common, cost, spent)],
        runs=runs,
    )


def _by_name(rows: Iterable[AgentEstimate]) -> list[AgentEstimate]:
    named: dict[str, list[AgentEstimate]] = {}
    for row in rows:
        named.setdefault(row.name, []).append(row)
    return list(map(_summed, named.values()))


def _summed(rows: Sequence[AgentEstimate]) -> AgentEstimate:
    return replace(
        rows[0],
        matches=sum(row.matches for row in rows),
        calls=sum(row.calls for row in rows),
        input_tokens=sum(row.input_tokens for row in rows),
        output_tokens=sum(row.output_tokens for row in rows),
        cost_usd=total_of([row.cost_usd for row in rows]),
        cost_at_caps_usd=total_of([row.cost_at_caps_usd for row in rows]),
        measured=all(row.measured for row in rows if row.calls),
        may_be_far_too_low=any(row.may_be_far_too_low for row in rows),
    )


def try_sweep(sweep: Sweep, *, on_progress: OnProgress = ignore) -> SweepTrial:
    """Tries the run that sends the most, since its prompts are the likeliest to be too long for a model."""
    whole = estimate_sweep(sweep)
    rehearsed, member = max(
        zip(whole.runs, sweep.members, strict=True),
        key=lambda pair: sum(row.input_tokens for row in (*pair[0].agents, *pair[0].judges)),
    )
    tried = trial(member.spec, on_progress=on_progress)
    agents = list(map(_scaled, tried.agents, rehearsed.agents, whole.agents))
    judges = list(map(_scaled, tried.judges, rehearsed.judges, whole.judges))
    rows, programs = agents + judges, program_costs(member.spec.agents)
    cost = total_of([*(row.cost_usd for row in rows), *programs])
    of_budget = budget_warnings(member.spec, tried.cost_usd)
    scope = (
        f"Only {options_text(member.options)} was tried. The figures are for all "
        f"{count(len(sweep.members), 'run')} of the sweep, scaled from that one by a rehearsal of each."
    )
    scaled = replace(
        tried,
        matches=whole.matches,
        calls=sum(row.calls for row in rows),
        cost_usd=cost,
        cost_low_usd=total_of([*(row.cost_low_usd for row in rows), *programs]),
        cost_high_usd=total_of([*(row.cost_high_usd for row in rows), *programs]),
        agents=agents,
        judges=judges,
        warnings=[
            *([scope] if rows else []),
            *(each for each in tried.warnings if each not in of_budget),
            *budget_warnings(member.spec, cost),
        ],
    )
    return SweepTrial(**vars(scaled), tried=member.options)


def _scaled(row: AgentTrial, part: AgentEstimate, whole: AgentEstimate) -> AgentTrial:
    """A measured row of one run, grown as the rehearsed `part` of that run grows to the `whole`."""
    calls = whole.calls / part.calls if part.calls else 1.0
    read = whole.input_tokens / part.input_tokens if part.input_tokens else calls
    price = whole.cost_usd / part.cost_usd if whole.cost_usd and part.cost_usd else calls

    def cost(usd: float | None) -> float | None:
        return None if usd is None else usd * price

    return replace(
        row,
        calls=round(row.calls * calls),
        input_tokens=None if row.input_tokens is None else round(row.input_tokens * read),
        output_tokens=None if row.output_tokens is None else round(row.output_tokens * calls),
        cost_usd=cost(row.cost_usd),
        cost_low_usd=cost(row.cost_low_usd),
        cost_high_usd=cost(row.cost_high_usd),
    )
