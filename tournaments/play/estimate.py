"""What a run, or the rest of one, would take. Nobody is called, and nothing is written."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...engine import InputError
from ...engine.wording import count, dollars, some
from ...exams.build import build_exam
from ...judges.base import NamedJudge
from ...judges.model import ModelBacked
from ...providers.adapters import request_route, sent_with_every_call
from ...providers.sent import request_settings
from ...providers.settings import ModelSettings
from ...records.amendments import spec_for
from ...records.holdouts import usable_holdout
from ...records.lineups import copies_warnings
from ...records.plan import draft_plan, new_secrets
from ...records.saved import SavedRun, reading
from ...records.schedule import Schedule
from ...records.spec import Agent, BotAgent, ModelAgent, Spec, capped
from ...replays.folder import RunFolder
from ..judging.defaults import JudgeDefaults
from ..judging.setup import build_judges, check_judges
from .extending import check_extendable, extension_of
from .opening import Draft, check_no_packet, continued
from .preflight import check_budgets
from .pricing import Demand, Measured, cost_of, has_own_cap, likely_reply, total_of
from .rehearsal import Load, Rehearsal, judging_load
from .remaining import Need, Remaining

# A guess is warned of if replies at their cap would cost this many times as much.
FAR_TOO_LOW = 5
# Rehearsing a panel's replies at their caps would take minutes, so one step of the way there is scaled up.
_STEPS_TO_CAP = 64


@dataclass(frozen=True)
class AgentEstimate:
    name: str
    matches: int
    calls: int
    input_tokens: int
    output_tokens: int  # with replies of a likely length
    cost_usd: float | None
    max_tokens: int | None  # the cap that is sent
    cost_at_caps_usd: float | None = None  # if every reply runs to the cap, and every further try is used
    measured: bool = False  # whether the replies' length is that of the run so far, and so no guess
    may_be_far_too_low: bool = False  # it may reason at length, and the replies' length is a guess
    model: str = ""
    url: str = ""  # where its calls go
    api: str = ""  # the wire format
    structured: bool = True
    request: dict[str, Any] = field(default_factory=dict[str, Any])  # these two are as on a receipt
    sent: dict[str, Any] = field(default_factory=dict[str, Any])


@dataclass(frozen=True)
class Estimate:
    game: str
    matches: int  # those that are still to be played
    calls: int
    cost_usd: float | None  # None if a model's price is unknown, or a program plays
    max_cost_usd: float | None  # the spec's budget
    agents: list[AgentEstimate]  # the models
    judges: list[AgentEstimate] = field(default_factory=list[AgentEstimate])  # the spec's model judges
    cost_at_caps_usd: float | None = None
    scheduled: int = 0  # matches, the saved ones included
    continues: bool = False  # whether it is for the rest of a run that has begun
    spent_usd: float = 0.0  # by that run so far, as far as it is known
    unknown_calls: int = 0  # that run's calls whose cost is not known
    warnings: list[str] = field(default_factory=list[str])
    references: list[str] = field(default_factory=list[str])  # a gauntlet's, the game's default included


def estimate(
    spec: Spec | Mapping[str, Any] | str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    extend: bool = False,
) -> Estimate:
    """The calls and the cost of a run and its judges. The length of replies is a guess, which `trial` measures.

    If the folder `out` holds a run, only what is left of it is counted, by the tokens that it has used so far.
    A spec that would not continue that run raises InputError, unless it may `extend` the run.
    """
    folder = None if out is None else RunFolder(Path(out))
    loaded = spec_for(spec, folder.path if folder else None)
    if extend and folder is None:
        raise InputError("--extend needs --out, the folder of the run that is to be extended.")
    if extend and folder is not None:
        check_extendable(folder)
    if folder is None or not folder.plan.exists():
        loaded = capped(loaded)
        judges = checked_models(loaded, build_judges(loaded.judges or (), loaded))
        return _estimate(*planned(loaded), judges, None)
    check_no_packet(folder)
    run = SavedRun(folder.path)
    with reading(folder.path):
        if extend and (extended := extension_of(folder, loaded)):
            plan, loaded = extended
        else:
            plan, _, loaded = continued(folder, Draft(loaded))
        defaults = JudgeDefaults(folder.judgments)
        judges = checked_models(loaded, build_judges(loaded.judges or (), plan.spec, defaults=defaults))
        return _estimate(loaded, plan.schedule, judges, Remaining(run, plan))


def planned(spec: Spec) -> tuple[Spec, Schedule]:
    """The schedule of a new run, without a use of its holdout."""
    holdout, kept = usable_holdout(spec), new_secrets(spec)
    # Not under a holdout's secret: this is no counted use, so it may tell nothing of those tasks.
    spec, tasks, _ = build_exam(spec, bytes.fromhex(kept.seed), holdout)
    return spec, draft_plan(spec, tasks=tasks)[0].schedule


def checked_models(spec: Spec, judges: list[NamedJudge]) -> list[ModelBacked]:
    """The judges that are models. Raises InputError for any setting or budget that cannot work."""
    check_budgets(spec)
    check_judges(judges, spec.limits, reach=False)
    return [judge for judge in judges if isinstance(judge, ModelBacked)]


def _estimate(spec: Spec, schedule: Schedule, judges: list[ModelBacked], rest: Remaining | None) -> Estimate:
    rehearsal = Rehearsal(spec, schedule, likely_reply)
    needs = _needs(rehearsal, judges, rest)
    read_at_caps = _read_at_caps(rehearsal, judges, rest, needs)
    tries = 1 + schedule.retries
    callers = [(agent.name, agent, tries) for agent in spec.models]
    callers += [(judge.info.name, judge.settings, 1) for judge in judges]
    rows = [
        _row(*caller, need, read) for caller, need, read in zip(callers, needs, read_at_caps, strict=True)
    ]
    matches = rest.matches if rest else schedule.matches
    programs = program_costs(spec.agents) if matches else []
    cost = total_of([*(row.cost_usd for row in rows), *programs])
    spent = rest.spend.cost_usd if rest else 0.0
    return Estimate(
        game=spec.game,
        matches=matches,
        calls=sum(row.calls for row in rows),
        cost_usd=cost,
        max_cost_usd=spec.limits.max_cost_usd,
        agents=rows[: len(spec.models)],
        judges=rows[len(spec.models) :],
        cost_at_caps_usd=total_of([*(row.cost_at_caps_usd for row in rows), *programs]),
        scheduled=schedule.matches,
        continues=rest is not None,
        references=list(spec.references or ()),
        spent_usd=spent,
        unknown_calls=rest.spend.unknown_cost if rest else 0,
        warnings=[
            *_guess_warnings(rows),
            *budget_warnings(spec, cost, spent),
            *_on_design(spec, matches),
            *_on_newcomers(spec, rest.newcomers if rest else (), rows),
            *_on_batches(rest.waiting if rest else 0),
        ],
    )


def _needs(rehearsal: Rehearsal, judges: list[ModelBacked], rest: Remaining | None) -> list[Need]:
    """Those of the models, and then those of the judges."""
    models, schedule = rehearsal.spec.models, rehearsal.schedule
    sample = ((rest and rest.deals_played()) or rehearsal.whole_deals()) if judges else []
    if rest:
        of_agents = [rest.of_agent(agent, rehearsal) for agent in models]
        return of_agents + [rest.of_judge(judge, sample) for judge in judges]

    def guessed(settings: ModelSettings, matches: int, load: Load) -> Need:
        return Need(matches, Demand(load.calls, load.tokens, load.calls * likely_reply(settings)), Measured())

    scheduled = schedule.matches_of()
    needs = [guessed(agent, scheduled.get(agent.name, 0), rehearsal.load_of(agent)) for agent in models]
    for judge in judges:
        load = judging_load(judge, sample, schedule.matches / len(sample))
        needs.append(guessed(judge.settings, schedule.matches, load))
    return needs


def _read_at_caps(
    rehearsal: Rehearsal, judges: list[ModelBacked], rest: Remaining | None, needs: list[Need]
) -> list[float]:
    """The input tokens if every reply runs to its cap. In a peer review, replies become parts of later prompts."""
    read = [need.demand.input for need in needs]
    if not rehearsal.is_pooled or all(map(has_own_cap, rehearsal.spec.models)):
        return read

    def one_step_longer(settings: ModelSettings) -> int:
        return likely_reply(settings) + (_cap(settings) - likely_reply(settings)) // _STEPS_TO_CAP

    longer = _needs(Rehearsal(rehearsal.spec, rehearsal.schedule, one_step_longer), judges, rest)
    gains = [max(need.demand.input - before, 0) for need, before in zip(longer, read, strict=True)]
    return [before + _STEPS_TO_CAP * gain for before, gain in zip(read, gains, strict=True)]


def _cap(settings: ModelSettings) -> int:
    return settings.max_tokens or likely_reply(settings)


def _row(name: str, settings: ModelSettings, tries: int, need: Need, read_at_cap: float) -> AgentEstimate:
    matches, demand, measured = need
    cap = settings.adapter.reply_cap(settings)
    cost = cost_of(settings, demand, measured)
    at_cap = Demand(demand.calls, read_at_cap, demand.calls * (cap or 0))
    cost_at_cap = cost_of(settings, at_cap) if cap or not demand.calls else None
    # Where there is no price, the tokens are compared.
    has_room = cap is None or at_cap.output >= FAR_TOO_LOW * demand.output
    if cost is not None and cost_at_cap is not None:
        has_room = cost > 0 and cost_at_cap >= FAR_TOO_LOW * cost
    is_guess = demand.calls > 0 and not measured.calls
    return AgentEstimate(
        name=name,
        matches=matches,
        calls=round(demand.calls),
        input_tokens=round(demand.input),
        output_tokens=round(demand.output),
        cost_usd=cost,
        max_tokens=cap,
        cost_at_caps_usd=None if cost_at_cap is None else cost_at_cap * tries,
        measured=measured.calls > 0,
        may_be_far_too_low=is_guess and has_room and settings.reasoning != "none",
        model=settings.model,
        url=settings.url + request_route(settings),
        api=settings.api,
        structured=settings.structured,
        request=request_settings(settings),
        sent=sent_with_every_call(settings),
    )


def _guess_warnings(rows: list[AgentEstimate]) -> list[str]:
    if not (names := [row.name for row in rows if row.may_be_far_too_low]):
        return []
    return [
        "This estimate may be five times too low, or more. The length of a reply is a guess, and "
        f"{some(names)} may reason at length, which is billed as output. To measure it, use --trial."
    ]


def _on_batches(waiting: int) -> list[str]:
    are = count(waiting, "request is", "requests are")
    return (
        [f"{are} already in a batch. These figures include that, and it is not sent again."]
        if waiting
        else []
    )


def _on_newcomers(spec: Spec, newcomers: Sequence[str], rows: list[AgentEstimate]) -> list[str]:
    own = [row for row in rows[: len(spec.models)] if row.name in newcomers]
    if not spec.stopping or not any(row.calls for row in own):
        return []
    return [
        f"Of the cost, {dollars(total_of([row.cost_usd for row in own]))} is for {some([row.name for row in own])}. "
        "A contestant that is out plays on only if the stopping rule needs more of its deals."
    ]


def _on_design(spec: Spec, matches: int) -> list[str]:
    at_most = "These figures are for every deal. With [stopping], the run ends sooner if its answer is known sooner."
    return [*([at_most] if spec.stopping and matches else []), *copies_warnings(spec)]


def program_costs(agents: Iterable[Agent]) -> list[float | None]:
    """What a program spends is not known."""
    return [None for agent in agents if not isinstance(agent, BotAgent | ModelAgent)]


def budget_warnings(spec: Spec, cost: float | None, spent: float = 0.0) -> list[str]:
    budget = spec.limits.max_cost_usd
    if budget is None or not cost or spent + cost <= budget:
        return []
    used = f", of which {dollars(spent)} is spent" if spent else ""
    return [f"The budget is {dollars(budget)}{used}, so the run may stop before its end."]


def guess_for(spec: Spec, schedule: Schedule) -> tuple[float, float]:
    """The dollars and tokens of one match, before any has ended. Only a budget needs them."""
    if not spec.limits.has_budget:
        return 0.0, 0.0
    rehearsal = Rehearsal(spec, schedule, likely_reply)
    usd = tokens = 0.0
    for agent in spec.models:
        load = rehearsal.load_of(agent)
        # Too high a guess only delays further matches until the first has ended, while too low a guess spends
        # the budget on matches that are never finished.
        demand = Demand(load.calls, load.tokens, load.calls * _cap(agent))
        usd += cost_of(agent, demand) or 0
        tokens += demand.input + demand.output
    return usd / schedule.matches, tokens / schedule.matches
