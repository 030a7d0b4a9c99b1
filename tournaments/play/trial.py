"""Try a spec on a few real calls: what is wrong with it, and what its whole run would cost. Nothing is written."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...engine.wording import some
from ...judges.model import ModelBacked
from ...providers.messages import Usage
from ...providers.prices import at_price, price_of
from ...providers.retries import Timeouts
from ...providers.spend import Spend
from ...records.amendments import spec_for
from ...records.holdouts import usable_holdout
from ...records.progress import OnProgress, Progress, ignore
from ...records.saved import reading
from ...records.schedule import Schedule
from ...records.spec import Agent, ModelAgent, Spec
from ...replays import Replay
from ...replays.folder import RunFolder
from ...workers.background import run_in_background
from ...workers.processes import LocalWorkers
from ..judging.defaults import JudgeDefaults
from ..judging.setup import build_judges
from .estimate import budget_warnings, checked_models, planned, program_costs
from .extending import check_extendable, extension_of
from .preflight import fitted_to_servers, program_problems
from .pricing import Demand, Measured, cost_of, likely_reply, total_of
from .rehearsal import Load, Rehearsal, judging_load, replay_of
from .trial_calls import ModelTrial, Subject, TrialCaller, reach
from .trial_findings import answered_as, demand_of, faults_of, problems_of, seat_problems, warnings_of
from .trial_judging import JudgeTrial


@dataclass(frozen=True)
class AgentTrial:
    """One model or judge. The figures from `calls` on are for the whole run, and None where they are unknown."""

    name: str
    model: str
    ok: bool  # whether it has no problem
    replies: int  # in the trial
    understood: int  # those of them that gave a legal order, an answer or a verdict
    failures: dict[str, int]  # the others, by kind
    answered_as: dict[str, int]  # the model names in the replies
    longest_reply_tokens: int | None
    max_tokens: int | None  # the cap that is sent
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    cost_low_usd: float | None  # if every reply were as short as its shortest
    cost_high_usd: float | None  # and if every one were as long as its longest
    problems: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Trial:
    game: str
    matches: int  # of the whole run, as are the calls and the three costs
    calls: int
    cost_usd: float | None  # None if a price or a model's tokens are unknown, or a program plays
    cost_low_usd: float | None
    cost_high_usd: float | None
    max_cost_usd: float | None  # the spec's budget
    agents: list[AgentTrial]  # the models
    judges: list[AgentTrial]  # the spec's model judges
    problems: list[str]  # what would stop the run or spoil its results
    warnings: list[str]
    trial_calls: int  # what the trial itself sent
    trial_cost_usd: float | None  # None if the cost of any of those calls is unknown


def trial(
    spec: Spec | Mapping[str, Any] | str | os.PathLike[str],
    *,
    extending: str | os.PathLike[str] | None = None,
    on_progress: OnProgress = ignore,
) -> Trial:
    """Ask each model and judge of `spec` a few times, and price the whole run from the tokens that they used.

    The calls are real, and the spec's budget holds for them. Whatever goes wrong with a model or a judge is
    listed in `problems`, and the others are still tried. A spec that cannot be run raises InputError.
    With `extending`, a run's folder, only the agents that `spec` adds to that run are tried and priced.
    """
    folder = None if extending is None else RunFolder(Path(extending))
    spec = spec_for(spec, folder.path if folder else None)
    if (holdout := usable_holdout(spec)) and holdout.tasks is not None:
        raise InputError(
            f"a trial would send questions of the holdout {holdout.name!r} to the models, without counting a use. "
            "Try a copy of the spec that has other questions and no holdout."
        )
    if folder:
        return _try_newcomers(folder, spec, on_progress)
    spec, schedule = planned(fitted_to_servers(spec, LocalWorkers(1)))
    judges = build_judges(spec.judges or (), spec, defaults=JudgeDefaults(reach=True))
    return _TrialRun(spec, schedule, spec.agents, checked_models(spec, judges)).run(on_progress)


def _try_newcomers(folder: RunFolder, spec: Spec, on_progress: OnProgress) -> Trial:
    check_extendable(folder)
    with reading(folder.path):
        extended = extension_of(folder, spec, LocalWorkers(1))
    if extended is None or not (names := extended.plan.stages[-1].newcomers):
        raise InputError(
            f"the spec adds no agent to {folder.path}, so there is nobody new to try. --dry-run prices the rest "
            "of a run by the calls that it has made."
        )
    plan, spec = extended
    newcomers = [agent for agent in spec.agents if agent.name in names]
    tried = _TrialRun(spec, plan.schedule, newcomers, checked_models(spec, [])).run(on_progress)
    scope = (
        f"The calls and costs are those of {some(names)} alone. For the other agents' new matches, the judges "
        "and what is left of the budget, use --extend --dry-run."
    )
    matches = sum(map(len, plan.missing(folder)))
    return replace(tried, matches=matches, warnings=[scope, *tried.warnings])


@dataclass
class _Part:
    """A subject, and what the whole run would send it."""

    subject: Subject
    load: Load = field(default_factory=Load)
    problems: list[str] = field(default_factory=list[str])


class _TrialRun:
    """Tries `agents`. Stand-ins play for the spec's others."""

    def __init__(
        self, spec: Spec, schedule: Schedule, agents: Sequence[Agent], judges: list[ModelBacked]
    ) -> None:
        self._spec, self._schedule, self._agents, self._spend = spec, schedule, agents, Spend()
        self._rehearsal = Rehearsal(spec, schedule, likely_reply)
        models = (agent for agent in agents if isinstance(agent, ModelAgent))
        self._models = [(agent, _Part(Subject(agent.name, agent))) for agent in models]
        self._judges = [(judge, _Part(Subject(judge.info.name, judge.settings))) for judge in judges]
        self._subjects = [part.subject for _, part in (*self._models, *self._judges)]
        self._finished = 0

    def run(self, on_progress: OnProgress) -> Trial:
        of_programs = [f"Agent {name!r}: {why}" for name, why in program_problems(self._spec, self._agents)]
        run_in_background(self._ask(), lambda: on_progress(self._progress()))
        return self._result(of_programs)

    def _progress(self) -> Progress:
        spend = self._spend
        counts = spend.calls, sum(spend.failures.values()), spend.cost_usd
        unknown = spend.unknown_cost - spend.unanswered
        return Progress(self._finished, len(self._subjects), *counts, unknown, unit="models")

    async def _ask(self) -> None:
        await asyncio.gather(*(reach(subject, self._spec) for subject in self._subjects))
        played = await self._ask_models()
        self._finished = len(self._models)
        if self._judges:
            await self._ask_judges(played)

    async def _ask_models(self) -> list[Replay]:
        spec, rehearsal = self._spec, self._rehearsal
        timeouts = Timeouts.TIME_CONTROL if spec.policy.timeouts == "forfeit" else Timeouts.OUTAGE
        async with TrialCaller(spec, self._spend, timeouts) as caller:
            asking = ModelTrial(rehearsal, caller, (part.subject for _, part in self._models))
            played = await asking.play() if self._models else []
            # From here on the stand-ins imitate the models, so the prompts are measured afresh.
            rehearsal.longest_views.clear()
            for agent, part in self._models:
                part.load = rehearsal.load_of(agent)
            await asyncio.gather(*(asking.ask_longest(agent.name) for agent, _ in self._models))
        return played

    async def _ask_judges(self, played: list[Replay]) -> None:
        rehearsal = self._rehearsal
        sample = rehearsal.whole_deals()
        # A pair may span the matches of a deal, so the deals of the real decisions are made whole.
        real = {replay.header.match: replay for replay in played}
        numbers = rehearsal.matches_in(sorted({replay.header.deal for replay in played}))
        shown = [real.get(number) or replay_of(rehearsal.play(number)) for number in numbers] or sample

        async def ask(judge: ModelBacked, part: _Part) -> None:
            asking = JudgeTrial(judge, part.subject, caller)
            await asking.judge(shown, rehearsal.is_pooled)
            await asking.ask_longest(sample)
            part.load = judging_load(judge, sample, self._schedule.matches / len(sample))
            prompts = list(judge.prompts_on(sample))
            if too_long := sum(map(judge.cannot_fit, prompts)):
                part.problems.append(
                    f"{too_long:,} of {len(prompts):,} rehearsed prompts cannot fit its context_tokens, and would "
                    "not be sent. Give it a larger context."
                )
            elif not part.subject.calls and not part.subject.stopped:
                part.problems.append(
                    'it found nothing to judge. If there is only one agent, set mode = "score".'
                )
            self._finished += 1

        async with TrialCaller(self._spec, self._spend, Timeouts.OUTAGE) as caller:
            await asyncio.gather(*(ask(*each) for each in self._judges))

    def _result(self, of_programs: list[str]) -> Trial:
        spec, scheduled = self._spec, self._schedule.matches_of()
        agents = [self._row(part, scheduled.get(agent.name, 0)) for agent, part in self._models]
        judges = [self._row(part, 0) for _, part in self._judges]
        rows, programs = agents + judges, program_costs(self._agents)
        named = [(f"Agent {row.name!r}", row) for row in agents] + [
            (f"Judge {row.name!r}", row) for row in judges
        ]
        cost = total_of([*(row.cost_usd for row in rows), *programs])
        return Trial(
            game=spec.game,
            matches=self._schedule.matches,
            calls=sum(row.calls for row in rows),
            cost_usd=cost,
            cost_low_usd=total_of([*(row.cost_low_usd for row in rows), *programs]),
            cost_high_usd=total_of([*(row.cost_high_usd for row in rows), *programs]),
            max_cost_usd=spec.limits.max_cost_usd,
            agents=agents,
            judges=judges,
            problems=[f"{who}: {each}" for who, row in named for each in row.problems] + of_programs,
            warnings=[f"{who}: {each}" for who, row in named for each in row.warnings]
            + budget_warnings(spec, cost),
            trial_calls=self._spend.calls,
            trial_cost_usd=None if self._spend.unknown_cost else self._spend.cost_usd,
        )

    def _row(self, part: _Part, matches: int) -> AgentTrial:
        """`matches` are those in which it has a seat."""
        subject, demand = part.subject, demand_of(part.subject, part.load)
        cost, failures = _cost(subject, demand), faults_of(subject)
        problems, warnings = [*problems_of(subject), *part.problems], list(warnings_of(subject))
        if demand and matches:
            problems += seat_problems(self._spec.limits, matches, demand, cost)
        if demand and cost is None:
            warnings.append(
                "its price is unknown. Give it price = { input = ..., output = ... }, in USD per million tokens."
            )
        if subject.settings.batch:
            warnings.append(
                "the trial made ordinary calls at the full price, and did not try the batch API. "
                "The cost of the whole run is at the batch rate."
            )
        return AgentTrial(
            name=subject.name,
            model=subject.settings.model,
            ok=not problems,
            replies=len(subject.calls),
            understood=len(subject.calls) - failures.total(),
            failures=dict(failures),
            answered_as=dict(answered_as(subject)),
            longest_reply_tokens=subject.longest_reply,
            max_tokens=subject.settings.max_tokens,
            calls=round(demand.calls if demand else part.load.calls),
            input_tokens=round(demand.input) if demand else None,
            output_tokens=round(demand.output) if demand else None,
            cost_usd=cost,
            cost_low_usd=_cost(subject, demand_of(subject, part.load, min)),
            cost_high_usd=_cost(subject, demand_of(subject, part.load, max)),
            problems=problems,
            warnings=warnings,
        )


def _cost(subject: Subject, demand: Demand | None) -> float | None:
    if demand is None:
        # Without any count of tokens, only a free model's cost is known.
        price = price_of(subject.settings)
        return at_price(price, Usage()) if price else None
    measured = Measured()
    for call in subject.calls:
        # What an ordinary call was charged says nothing about the price of a batch.
        measured.add(call.reply.usage, None if subject.settings.batch else call.reply.cost_usd)
    return cost_of(subject.settings, demand, measured)
